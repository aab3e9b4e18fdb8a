// The waves that bodies have made. `rust/water/src/layers/wakes/atlas.rs` describes the texture.

#include "constants.gdshaderinc"

uniform int wake_level_count;
// The size of each level's cells, and the global x and z from which they are counted.
uniform float wake_cells[SETPIECE_MAX_WAKE_LEVELS];
uniform vec2 wake_origin;
uniform highp sampler2D wake_atlas : filter_linear, repeat_disable;

ivec2 wake_slot_corner(int slot) {
	return ivec2(slot % SETPIECE_WAKE_SLOTS_PER_ROW, slot / SETPIECE_WAKE_SLOTS_PER_ROW) * (SETPIECE_WAKE_TILE_SIDE + 1);
}

// Their height, its rise along x and z, and their foam. Waves too short for samples `spacing` apart are left out.
vec4 wake_at(vec2 place, float spacing) {
	vec4 sum = vec4(0.0);
	if (wake_level_count > 0) {
		vec2 texel = 1.0 / vec2(textureSize(wake_atlas, 0));
		for (int level = 0; level < wake_level_count; level++) {
			vec2 nodes = (place - wake_origin) / wake_cells[level];
			vec2 tile = floor(nodes / float(SETPIECE_WAKE_TILE_SIDE));
			ivec2 key = ivec2(tile);
			vec3 entry = texelFetch(wake_atlas, wake_slot_corner(level) + (key & ivec2(SETPIECE_WAKE_TILE_SIDE - 1)), 0).xyz;
			if (entry.z > 0.0 && ivec2(entry.xy) == (key & ivec2(SETPIECE_WAKE_KEY_PERIOD - 1))) {
				vec2 within = nodes - tile * float(SETPIECE_WAKE_TILE_SIDE) + 0.5;
				float share = 1.0 - smoothstep(1.0, 2.5, spacing / wake_cells[level]);
				sum += textureLod(wake_atlas, (vec2(wake_slot_corner(int(entry.z))) + within) * texel, 0.0) * vec4(vec3(share), 1.0);
			}
		}
	}
	return sum;
}
