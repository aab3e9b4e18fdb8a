// Undoes the engine's tone mappers. Each takes a mapped linear colour from 0 to 1.

const float MIDDLE_GREY = 0.18;
const mat3 UNDO_ACES_INPUT = mat3(
		vec3(1.76474, -0.67578, -0.08896), vec3(-0.14703, 1.16025, -0.01322), vec3(-0.03634, -0.16244, 1.19877));
const mat3 UNDO_ACES_OUTPUT = mat3(
		vec3(0.64304, 0.31119, 0.04578), vec3(0.05927, 0.93144, 0.00929), vec3(0.00596, 0.06393, 0.93012));
const mat3 UNDO_AGX_INSET = mat3(
		vec3(2.11447, -0.37050, -0.16593), vec3(-1.02738, 1.55293, -0.25472), vec3(-0.08709, -0.18242, 1.42065));
const mat3 UNDO_AGX_OUTSET = mat3(
		vec3(0.57077, 0.13062, 0.08907), vec3(0.37762, 0.84296, 0.18740), vec3(0.05161, 0.02642, 0.72353));

// The positive root of a x² + b x = c.
vec3 positive_root(vec3 a, vec3 b, vec3 c) {
	return 2.0 * c / max(b + sqrt(max(b * b + 4.0 * a * c, 0.0)), 1e-6);
}

vec3 before_reinhard(vec3 color, float white) {
	return positive_root(vec3(1.0 / (white * white)), 1.0 - color, color);
}

// Hable's curve is (0.88 x² + 0.06 x + 0.002) / (0.88 x² + 0.6 x + 0.06) - 1 / 30.
vec3 before_filmic(vec3 color, float white) {
	float square = 0.88 * white * white;
	vec3 ratio = color * ((square + 0.06 * white + 0.002) / (square + 0.6 * white + 0.06) - 1.0 / 30.0) + 1.0 / 30.0;
	return positive_root(0.88 * (1.0 - ratio), 0.06 - 0.6 * ratio, 0.06 * ratio - 0.002);
}

// Hill's fit, between the inverses of its two matrices.
vec3 before_aces(vec3 color, float white) {
	float top = 1.8 * white;
	color *= (top * (top + 0.0245786) - 0.000090537) / (top * (0.983729 * top + 0.432951) + 0.238081);
	color = color * UNDO_ACES_OUTPUT;
	color = positive_root(1.0 - 0.983729 * color, 0.0245786 - 0.432951 * color, 0.238081 * color + 0.000090537);
	return color * UNDO_ACES_INPUT / 1.8;
}

// A power toe below middle grey and a Reinhard shoulder above it, between the inverses of its two matrices.
vec3 before_agx(vec3 color, float white, float contrast) {
	color = UNDO_AGX_OUTSET * color;
	vec3 low = clamp(color, 1e-7, MIDDLE_GREY);
	vec3 toe = MIDDLE_GREY * pow(low / (1.0 - low) * (1.0 / MIDDLE_GREY - 1.0), vec3(1.0 / contrast));
	float headroom = 1.0 - MIDDLE_GREY;
	float slope = contrast * headroom;
	vec3 high = clamp(color - MIDDLE_GREY, 0.0, headroom);
	vec3 shoulder = positive_root(vec3(headroom / pow(white - MIDDLE_GREY, 2.0)), slope * (1.0 - high / headroom), high);
	return UNDO_AGX_INSET * (toe + shoulder);
}

// `mapper` is an Environment.ToneMapper.
vec3 before_tone_mapping(vec3 color, int mapper, float white, float contrast) {
	if (mapper == 1) {
		return before_reinhard(color, white);
	} else if (mapper == 2) {
		return before_filmic(color, white);
	} else if (mapper == 3) {
		return before_aces(color, white);
	} else if (mapper == 4) {
		return before_agx(color, white, contrast);
	}
	return color;
}
