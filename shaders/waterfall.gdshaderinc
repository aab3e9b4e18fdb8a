// What the body and the foam of a waterfall share. The addon puts a header before each, by the style.

#include "noise.gdshaderinc"

const int INSTANCES_PER_ROW = 64;

// Four texels for each of `count` instances.
uniform highp sampler2D instances : filter_nearest, repeat_disable;
uniform int count;
// Seconds. It stops while the game is paused, and wraps at 1000.
uniform float clock;

// The properties of WaterfallStyle.
uniform vec4 color : source_color;
uniform vec4 deep_color : source_color;
uniform vec4 highlight_color : source_color;
uniform vec4 foam_color : source_color;
uniform vec4 outline_color : source_color;
uniform float outline_width;
uniform float softness;
uniform float refraction;
uniform float crust;
uniform float pixel_size;
uniform float foam;
uniform float spray;
uniform float mist;

vec4 instance_texel(int index, int texel) {
	return texelFetch(instances, ivec2(4 * (index % INSTANCES_PER_ROW) + texel, index / INSTANCES_PER_ROW), 0);
}

vec2 snap(vec2 point) {
	return pixel_size > 0.0 ? (floor(point / pixel_size) + 0.5) * pixel_size : point;
}

// 1 inside a shape and 0 outside, by the distance to its edge. `blur` is the size of a pixel of the screen.
float coverage(float inside, float blur) {
	return pixel_size > 0.0 ? step(0.0, inside) : smoothstep(-0.6 * blur, 0.6 * blur, inside);
}
