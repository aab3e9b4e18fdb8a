#include "noise.gdshaderinc"

const int INSTANCES_PER_ROW = 64;

// Three texels for each instance. Each shader says what they hold.
uniform highp sampler2D instances : filter_nearest, repeat_disable;
// Seconds. It stops while the game is paused, and wraps at 1000.
uniform float clock;
uniform vec4 color : source_color;
uniform vec4 highlight_color : source_color;
uniform vec4 foam_color : source_color;

vec4 instance_texel(int index, int texel) {
	return texelFetch(instances, ivec2(3 * (index % INSTANCES_PER_ROW) + texel, index / INSTANCES_PER_ROW), 0);
}

// 1 inside a shape and 0 outside, by a distance to its edge in pixels.
float coverage(float inside) {
	return smoothstep(-0.6, 0.6, inside);
}

// The patterns depend on when water passed a lip, so they scroll with it and stretch as it speeds up.
float ripple(float phase, float lane) {
	return value_noise(vec2(lane, phase * 11.0)) - 0.5;
}

// `across` is in pixels, and `to_edge` is the distance to the nearest free edge.
vec4 water_color(float across, float phase, float to_edge) {
	float broad = value_noise(vec2(across * 0.16, phase * 7.0));
	float fine = value_noise(vec2(across * 0.42 + 40.0, phase * 13.0));
	vec4 body = vec4(color.rgb * mix(0.84, 1.08, smoothstep(0.35, 0.55, broad)), color.a);
	body = mix(body, highlight_color, 0.55 * smoothstep(0.6, 0.66, fine));
	body = mix(body, foam_color, smoothstep(0.76, 0.8, 0.65 * fine + 0.35 * broad));
	return mix(body, highlight_color, 1.0 - coverage(to_edge - 1.5));
}
