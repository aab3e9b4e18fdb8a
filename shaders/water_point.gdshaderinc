// What a surface tells `water_shading.gdshaderinc` of a point, and the patterns that all surfaces have.

varying vec3 world_position;
// Where the water lies with no waves.
varying vec2 rest;
// How far the camera is under the surface, and whether it is within the water's sides.
varying flat float eye_depth;
varying flat float is_eye_inside;

struct SurfacePoint {
	// The rise along x and z, and the part of it that bends the view.
	vec2 slope;
	vec2 lens;
	// From 0 for a pool to 1 for a gale.
	float unrest;
	float foam;
	vec3 foam_albedo;
	// The linear colour of the water itself, and what is added to that at a glancing view.
	vec3 body;
	vec3 backlight;
	// In metres: what is added to the way through the water, and the longest such way.
	float murk;
	float max_path;
	// From 0 where no transparent thing shows through it.
	float sight;
	// From 0 for a surface that mirrors nothing.
	float gloss;
	bool glows;
	// 0 beyond the waterline, and how much the ground is darkened there.
	float cover;
	float damp;
};

SurfacePoint plain_point() {
	return SurfacePoint(vec2(0.0), vec2(0.0), 0.0, 0.0, vec3(1.0), vec3(0.0), vec3(0.0), 0.0, 1e4, 1.0, 1.0, false, 1.0, 0.0);
}

vec2 ripple(vec2 uv) {
	return (texture(water_ripples, uv).xy - 0.5) * vec2(-1.0, 1.0);
}

// The slope of the ripples that are too fine for waves. `unrest` is from 0 for a pool to 1 for a gale.
vec2 ripples(vec2 place, float unrest) {
	float time = water_motion.w;
	vec2 broad = ripple(place * 0.03 + time * vec2(0.013, 0.004))
			+ ripple(TURN * place * 0.04 - time * vec2(0.011, 0.012)) * TURN;
	vec2 fine = ripple(place * 0.13 + time * vec2(0.03, 0.017))
			+ ripple(TURN * place * 0.21 - time * vec2(0.014, 0.043)) * TURN;
	fine += 0.6 * unrest * ripple(place * 0.53 + time * vec2(-0.05, 0.06));
	return broad * mix(0.04, 0.42, unrest) + fine * mix(0.2, 0.55, unrest);
}

// The pattern of foam, which is about 0.4 on average.
float lace(vec2 place) {
	float time = water_motion.w;
	place += 0.5 * ripple(place * 0.11 + time * 0.012);
	place += 0.12 * ripple(place * 0.47 - time * 0.02);
	return 0.5 * texture(water_cells, place * 0.13).r + 0.35 * texture(water_cells, TURN * place * 0.41 + time * 0.02).r
			+ 0.22 * texture(water_cells, place * 1.7).r;
}

// Lace that closes up as `amount` goes to 1.
float foam_cover(float pattern, float amount) {
	return smoothstep(0.0, 0.5, pattern + 0.75 * (1.0 - exp(-1.5 * amount)) - 0.62) * smoothstep(0.0, 0.3, amount);
}
