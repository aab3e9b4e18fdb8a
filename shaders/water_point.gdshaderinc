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
	// The slope that it mirrors things on the screen by. Less of the finest is in it, or they would be speckled.
	vec2 calm_slope;
	// The root mean square slope of the waves that break up what it mirrors, the more the farther off that is.
	float scatter;
	// For the waves that a pixel cannot show: the roughness, and the least that the surface is seen to lean to the eye.
	float roughness;
	float lean;
	float foam;
	vec3 foam_albedo;
	// The linear colour of the water itself, and a factor on that of its bed.
	vec3 body;
	float bed_shade;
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
	return SurfacePoint(vec2(0.0), vec2(0.0), vec2(0.0), 0.0, 0.05, 0.04, 0.0, vec3(1.0), vec3(0.0), 1.0, 0.0, 1e4, 1.0, 1.0,
			false, 1.0, 0.0);
}

// The roughness of water with no wind on it. Ripples that are smaller than a pixel blur what it mirrors.
float calm_roughness(float unrest, float spacing) {
	return 0.05 + (0.06 + 0.2 * unrest) * smoothstep(0.02, 1.5, spacing);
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
