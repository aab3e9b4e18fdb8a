// What the surface and the view from under it share: how water colours what lies behind it.

#include "screen_color.gdshaderinc"
#include "screen_depth.gdshaderinc"
#include "water_optics.gdshaderinc"

uniform vec3 water_deep = vec3(0.002, 0.055, 0.13);
// How far the current has carried the water along x and z, how far a river has run, and the time.
uniform vec4 water_motion;
uniform sampler2D water_ripples : hint_normal, filter_linear_mipmap_anisotropic, repeat_enable;
uniform sampler2D water_cells : hint_default_black, filter_linear_mipmap, repeat_enable;

const mat2 TURN = mat2(vec2(0.8, 0.6), vec2(-0.6, 0.8));

// The bright net that ripples throw on what is `depth` under them, as a factor on its colour.
float caustics(vec3 bed, float depth) {
#ifdef WATER_LOW_QUALITY
	return 1.0;
#else
	float time = water_motion.w;
	vec2 place = bed.xz - water_motion.xy + 0.3 * bed.y;
	place += 0.55 * (texture(water_ripples, place * 0.05 + time * vec2(0.017, 0.009)).xy - 0.5);
	float one = texture(water_cells, place * 0.09 + time * vec2(0.013, 0.008)).r;
	float other = texture(water_cells, TURN * place * 0.12 - time * vec2(0.007, 0.016)).r;
	// The lines on which two patterns are equal wander and cross as focused light does.
	float net = pow(max(1.0 - 4.5 * abs(one - other), 0.0), 5.0) * (one + other) - 0.08;
	return 1.0 + 1.3 * net * smoothstep(0.0, 0.4, depth) * exp(-0.12 * max(depth, 0.0));
#endif
}
