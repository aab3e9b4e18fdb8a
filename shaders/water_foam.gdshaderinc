// The grain of foam and spray.

#include "constants.gdshaderinc"

// The wavelets; and lace, blotches, bubbles and streaks, each evenly spread from 0 to 1.
uniform sampler2DArray sea_patterns : filter_linear_mipmap_anisotropic, repeat_enable;

const mat2 FOAM_TURN = mat2(vec2(0.8, 0.6), vec2(-0.6, 0.8));

vec4 foam_pattern(mat2 to_pattern, vec2 place, mat2 pixel) {
	return textureGrad(sea_patterns, vec3(to_pattern * place, 1.0), to_pattern * pixel[0], to_pattern * pixel[1]);
}

// The share of a pixel that foam covers, and how thick it is there. Thin foam is lace, which closes as `amount` nears 1.
// `pixel` has the steps in `place` to the next pixels.
vec2 foam_at(vec2 place, mat2 pixel, float amount, float spacing) {
	vec4 coarse = foam_pattern(0.035 * FOAM_TURN, place, pixel);
	vec4 fine = foam_pattern(mat2(0.155), place + 0.25 * coarse.gr, pixel);
#ifdef WATER_LOW_QUALITY
	vec4 finest = fine;
#else
	vec4 finest = foam_pattern(0.585 * transpose(FOAM_TURN), place, pixel);
#endif
	float grain = 0.5 + 0.42 * (coarse.r - 0.5) + 0.62 * (fine.r - 0.5) + 0.45 * (finest.r - 0.5) + 0.25 * (fine.g - 0.5);
	float excess = grain + 1.15 * amount - 1.0;
	float thickness = clamp(excess * 1.2, 0.0, 1.0);
	float cover = smoothstep(-0.2, 0.55, excess) * smoothstep(0.0, 0.2, amount);
	// From so far that a pixel cannot show the grain, it is the mean of that.
	cover = mix(cover, min(amount * amount * (1.7 - 0.7 * amount), 1.0), smoothstep(0.05, 0.7, spacing));
	return vec2(cover * mix(0.6 + 0.4 * finest.b, 1.0, thickness), thickness);
}
