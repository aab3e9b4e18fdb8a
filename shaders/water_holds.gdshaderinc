// The insides of the open boats that are afloat, in global coordinates.

#include "constants.gdshaderinc"

const float HOLD_SPOKES = float(SETPIECE_HOLD_SPOKES);
const float HOLD_LAYERS = float(SETPIECE_HOLD_LAYERS);

uniform int hold_count;
// For each: the rows of a transform to a cube of ±1, a sphere about it, and its row in `hold_radii` and its level.
uniform vec4 holds[SETPIECE_HOLD_VECTORS];
uniform sampler2D hold_radii : filter_linear, repeat_enable;

// Whether a position is in a hold that is so much wider, and so much higher, as fractions of its size.
bool is_at_hold(int hold, vec3 position, vec2 margin) {
	int first = SETPIECE_VECTORS_PER_HOLD * hold;
	vec4 point = vec4(position, 1.0);
	vec3 inside = vec3(dot(holds[first], point), dot(holds[first + 1], point), dot(holds[first + 2], point));
	inside.xz /= 1.0 + margin.x;
	if (any(greaterThan(abs(inside), vec3(1.0, 1.0 + margin.y, 1.0)))) {
		return false;
	}
	inside.y = clamp(inside.y, -1.0, 1.0);
	float row = holds[first + 4].x * HOLD_LAYERS + 0.5 + (0.5 + 0.5 * inside.y) * (HOLD_LAYERS - 1.0);
	vec2 uv = vec2(atan(inside.z, inside.x) / TAU + 0.5 / HOLD_SPOKES, row / (HOLD_LAYERS * float(SETPIECE_MAX_HOLDS)));
	return length(inside.xz) < textureLod(hold_radii, uv, 0.0).r;
}

bool is_in_hold(int hold, vec3 position) {
	return is_at_hold(hold, position, vec2(0.0));
}

// The level of the water in the hold that is at a position: far down if it is dry, and far up if there is none.
float level_in_boats(vec3 position) {
	float level = 1e9;
	for (int hold = 0; hold < hold_count; hold++) {
		level = min(level, is_in_hold(hold, position) ? holds[SETPIECE_VECTORS_PER_HOLD * hold + 4].y : 1e9);
	}
	return level;
}

bool is_at_a_boat(vec3 position, vec2 margin) {
	bool is_at = false;
	for (int hold = 0; hold < hold_count; hold++) {
		is_at = is_at || is_at_hold(hold, position, margin);
	}
	return is_at;
}

bool is_in_a_boat(vec3 position) {
	return is_at_a_boat(position, vec2(0.0));
}
