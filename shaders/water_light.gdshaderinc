// What the surface and the view from under it share: how water colours what lies behind it.

#include "screen_depth.gdshaderinc"

uniform vec3 water_shallow = vec3(0.15, 0.71, 0.75);
uniform vec3 water_deep = vec3(0.002, 0.055, 0.13);
uniform float water_clarity = 5.0;
// How far the current has carried the water along x and z, how far a river has run, and the time.
uniform vec4 water_motion;
uniform sampler2D water_ripples : hint_normal, filter_linear_mipmap_anisotropic, repeat_enable;
uniform sampler2D water_cells : hint_default_black, filter_linear_mipmap, repeat_enable;

uniform sampler2D screen : hint_screen_texture, filter_linear, repeat_disable;

const mat2 TURN = mat2(vec2(0.8, 0.6), vec2(-0.6, 0.8));

vec3 scene_color(vec2 uv) {
	return FROM_SCREEN(textureLod(screen, uv, 0.0).rgb);
}

// The share of a view through so many metres that shows the water's own colour.
float veil(float metres) {
	return 1.0 - exp(-0.9 * metres / water_clarity);
}

// The share of each colour that gets through.
vec3 transmittance(float metres) {
	return pow(max(water_shallow, 1e-3), vec3(min(1.6 * metres / water_clarity, 30.0))) * (1.0 - veil(metres));
}

// The bright net that ripples throw on what is `depth` under them, as a factor on its colour.
float caustics(vec3 bed, float depth) {
	float time = water_motion.w;
	vec2 place = bed.xz - water_motion.xy + 0.3 * bed.y;
	place += 0.55 * (texture(water_ripples, place * 0.05 + time * vec2(0.017, 0.009)).xy - 0.5);
	float one = texture(water_cells, place * 0.09 + time * vec2(0.013, 0.008)).r;
	float other = texture(water_cells, TURN * place * 0.12 - time * vec2(0.007, 0.016)).r;
	// The lines on which two patterns are equal wander and cross as focused light does.
	float net = pow(max(1.0 - 4.5 * abs(one - other), 0.0), 5.0) * (one + other) - 0.08;
	return 1.0 + 1.3 * net * smoothstep(0.0, 0.4, depth) * exp(-0.12 * max(depth, 0.0));
}
