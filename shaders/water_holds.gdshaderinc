// The insides of the open boats that are afloat, in global coordinates.

const float HOLD_SPOKES = 64.0;
const float HOLD_LAYERS = 32.0;
const float MOST_HOLDS = 16.0;

uniform int hold_count;
// Five for each: the rows of a transform to a cube of ±1, a sphere about it, and its row in `hold_radii` and its level.
uniform vec4 holds[80];
uniform sampler2D hold_radii : filter_linear, repeat_enable;

bool is_in_hold(int hold, vec3 position) {
	vec4 point = vec4(position, 1.0);
	vec3 inside = vec3(dot(holds[5 * hold], point), dot(holds[5 * hold + 1], point), dot(holds[5 * hold + 2], point));
	if (any(greaterThan(abs(inside), vec3(1.0)))) {
		return false;
	}
	float row = holds[5 * hold + 4].x * HOLD_LAYERS + 0.5 + (0.5 + 0.5 * inside.y) * (HOLD_LAYERS - 1.0);
	vec2 uv = vec2(atan(inside.z, inside.x) / TAU + 0.5 / HOLD_SPOKES, row / (HOLD_LAYERS * MOST_HOLDS));
	return length(inside.xz) < textureLod(hold_radii, uv, 0.0).r;
}

// The level of the water in the hold that is at a position: far down if it is dry, and far up if there is none.
float level_in_boats(vec3 position) {
	float level = 1e9;
	for (int hold = 0; hold < hold_count; hold++) {
		level = min(level, is_in_hold(hold, position) ? holds[5 * hold + 4].y : 1e9);
	}
	return level;
}

bool is_in_a_boat(vec3 position) {
	return level_in_boats(position) < 1e8;
}
