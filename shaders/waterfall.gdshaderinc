// What the body and the foam of a waterfall share. The addon puts a header before each, by the style.

#include "waterfall_style.gdshaderinc"

// Four texels for each of `count` instances.
uniform highp sampler2D instances : filter_nearest, repeat_disable;
uniform int count;

vec4 instance_texel(int index, int texel) {
	return texelFetch(instances, texel_place(4 * index + texel), 0);
}

vec2 snap(vec2 point) {
	return pixel_size > 0.0 ? (floor(point / pixel_size) + 0.5) * pixel_size : point;
}

// 1 inside a shape and 0 outside, by the distance to its edge. `blur` is the size of a pixel of the screen.
float coverage(float inside, float blur) {
	return pixel_size > 0.0 ? step(0.0, inside) : smoothstep(-0.6 * blur, 0.6 * blur, inside);
}
