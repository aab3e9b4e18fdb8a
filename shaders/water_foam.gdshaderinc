// The grain of foam and spray.

#include "constants.gdshaderinc"

// The wavelets; and lace, blotches, bubbles and streaks, each evenly spread from 0 to 1.
uniform sampler2DArray sea_patterns : filter_linear_mipmap_anisotropic, repeat_enable;

const mat2 FOAM_TURN = mat2(vec2(0.8, 0.6), vec2(-0.6, 0.8));

// The share of a pixel that foam covers, and how thick it is there. Thin foam is lace, which closes as `amount` nears 1.
// `spacing` is the metres in a pixel.
vec2 foam_at(vec2 place, float amount, float spacing) {
	vec4 coarse = texture(sea_patterns, vec3(0.035 * FOAM_TURN * place, 1.0));
	vec4 fine = texture(sea_patterns, vec3(0.155 * place + 0.04 * coarse.gr, 1.0));
#ifdef WATER_LOW_QUALITY
	vec4 finest = fine;
#else
	vec4 finest = texture(sea_patterns, vec3(0.585 * place * FOAM_TURN, 1.0));
#endif
	float grain = 0.5 + 0.5 * (coarse.r - 0.5) + 0.65 * (fine.r - 0.5) + 0.33 * (finest.r - 0.5) + 0.3 * (fine.g - 0.5);
	float excess = grain + 1.25 * amount - 1.1;
	// What a pixel cannot show of the grain softens its edge.
	float blur = 0.1 + 0.3 * smoothstep(0.03, 1.5, spacing);
	float thickness = clamp(excess * 1.6, 0.0, 1.0);
	float cover = smoothstep(-blur, blur + 0.22, excess) * smoothstep(0.0, 0.2, amount);
	return vec2(cover * mix(0.62 + 0.38 * finest.b, 1.0, thickness), thickness);
}
