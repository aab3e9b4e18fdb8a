// What the wind does to a sea beside its waves: wavelets, and crests that break. `rust/water/src/sea_state.rs` has the
// figures. Include `waves.gdshaderinc` first.

#include "water_foam.gdshaderinc"

// Where the wind blows to, its speed, and the fraction of the sea that is under whitecaps.
uniform vec4 sea_wind;
// The deviation of the height, the mean square slope of the waves and of all that is finer, and the length of breakers.
uniform vec4 sea_state;
// For each wave: its weight in the sum that is high where crests break, and the turn of its phase in one step of that.
uniform vec4 sea_breaking[SETPIECE_MAX_WAVES];
// For each octave: its axis over its size, and its offset; then the turn of its phase, its slope and its wavelength.
uniform vec4 sea_octaves[SETPIECE_WAVELET_VECTORS];

// An octave is drawn while its wavelength is between so many pixels.
const float FEWEST_PIXELS = 1.6;
#ifdef WATER_LOW_QUALITY
const float MOST_PIXELS = 28.0;
#else
const float MOST_PIXELS = 110.0;
#endif

// The sum that is high where crests break, at twelve moments: now, and each a step longer ago.
struct Breaking {
	vec4 recent;
	vec4 earlier;
	vec4 earliest;
};

// Adds a wave, by Chebyshev's recurrence for the cosines of evenly spaced angles.
void add_breaking(inout Breaking sum, int index, vec2 turn, float share) {
	vec3 term = sea_breaking[index].xyz;
	turn *= term.x * share;
	float twice = 2.0 * term.y;
	vec4 four = vec4(turn.x, turn.x * term.y - turn.y * term.z, 0.0, 0.0);
	four.z = twice * four.y - four.x;
	four.w = twice * four.z - four.y;
	sum.recent += four;
#ifndef WATER_LOW_QUALITY
	vec4 next;
	next.x = twice * four.w - four.z;
	next.y = twice * next.x - four.w;
	next.z = twice * next.y - next.x;
	next.w = twice * next.z - next.y;
	sum.earlier += next;
	float double_step = twice * twice - 2.0;
	sum.earliest += (double_step * double_step - 2.0) * next - four;
#endif
}

// Gusts at a place, from 0 to 1. They change slowly.
float gusts_at(vec2 place, float time, float spacing) {
	return textureLod(sea_patterns, vec3(0.002 * place + time * vec2(0.001, 0.0), 1.0), log2(max(spacing, 1.0))).g;
}

// The height that the sum must pass for the whitecaps to cover their share of the sea.
float breaking_threshold(float gusts) {
	return 0.98 * sqrt(-2.0 * log(max(sea_wind.w, 1e-9))) - 0.33 - 1.1 * (gusts - 0.5);
}

// The foam of crests that are breaking, and of those that broke a while ago.
float whitecap_amount(Breaking sum, float threshold) {
	vec4 foam = smoothstep(-0.35, 0.55, sum.recent - threshold) * vec4(1.0, 0.86, 0.68, 0.56);
#ifndef WATER_LOW_QUALITY
	foam = max(foam, smoothstep(-0.6, 0.5, sum.earlier - threshold) * vec4(0.47, 0.41, 0.36, 0.32));
	foam = max(foam, smoothstep(-0.8, 0.5, sum.earliest - threshold) * vec4(0.28, 0.24, 0.19, 0.12));
#endif
	return max(max(foam.x, foam.y), max(foam.z, foam.w));
}

// The slope of the wavelets, how high their crests are, and the mean square slope of those that a pixel cannot show.
// `pixel` has the steps in `place` to the next pixels, and `shelter` is 1 on the open sea.
vec4 wavelets(vec2 place, mat2 pixel, float spacing, float shelter, float gusts) {
	vec4 sum = vec4(0.0);
	for (int octave = 0; octave < SETPIECE_WAVELET_OCTAVES; octave++) {
		vec4 motion = sea_octaves[2 * octave + 1];
		// The wind raises the shortest at once, also behind a wall.
		float local = 1.0 / (1.0 + motion.w);
		float slope = motion.z * mix(shelter, 1.0, 0.6 * local * local) * mix(1.0, gusts, local);
		float pixels = motion.w / spacing;
		float seen = smoothstep(FEWEST_PIXELS, 2.0 * FEWEST_PIXELS, pixels);
		sum.w += slope * slope * (1.0 - seen * seen);
		// So near that an octave is very large, the waves themselves stand for it.
		slope *= seen * (1.0 - smoothstep(0.45 * MOST_PIXELS, MOST_PIXELS, pixels));
		if (slope > 0.002) {
			vec4 placement = sea_octaves[2 * octave];
			mat2 to_pattern = mat2(vec2(placement.x, -placement.y), placement.yx);
			vec4 texel = textureGrad(sea_patterns, vec3(to_pattern * place + placement.zw, 0.0), to_pattern * pixel[0],
					to_pattern * pixel[1]);
			texel = (texel - 128.0 / 255.0) * (2.0 * SETPIECE_WAVELET_RANGE * slope);
			float crest = texel.z * motion.x - texel.x * motion.y;
			vec2 tilt = (texel.xy * motion.x + texel.zw * motion.y) * to_pattern * (motion.w * SETPIECE_WAVELETS_PER_PATTERN);
			// Crests are narrow and troughs wide, and they bend and steepen the octaves that ride on them.
			sum.xy += tilt * max(1.0 + 5.0 * crest + 1.2 * sum.z, 0.3);
			sum.z += crest;
			place -= tilt * (0.3 * motion.w);
		}
	}
	return sum;
}
