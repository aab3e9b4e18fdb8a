// The waves that bodies have made. `rust/water/src/layers/wakes/atlas.rs` describes the texture.

#include "constants.gdshaderinc"

uniform int wake_level_count;
// The size of each level's cells, and the global x and z from which they are counted.
uniform float wake_cells[SETPIECE_MAX_WAKE_LEVELS];
uniform vec2 wake_origin;
uniform highp sampler2D wake_atlas : filter_linear, repeat_disable;

ivec2 wake_slot_corner(int slot) {
	return ivec2(slot % SETPIECE_WAKE_SLOTS_PER_ROW, slot / SETPIECE_WAKE_SLOTS_PER_ROW) * SETPIECE_WAKE_SLOT_SIDE;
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
			vec2 entry = texelFetch(wake_atlas, wake_slot_corner(level) + (key & ivec2(31)), 0).xy;
			if (entry.x > 0.0 && int(entry.y) == (((key.y >> 5) & 31) << 5 | ((key.x >> 5) & 31))) {
				vec2 uv = (vec2(wake_slot_corner(int(entry.x))) + nodes - tile * float(SETPIECE_WAKE_TILE_SIDE) + 1.5) * texel;
				vec2 middle = textureLod(wake_atlas, uv, 0.0).xy;
				float share = 1.0 - smoothstep(1.0, 2.5, spacing / wake_cells[level]);
				sum.xw += middle * vec2(share, 1.0);
				if (share > 0.0) {
					vec3 aside = vec3(0.5 * texel, 0.0);
					sum.yz += vec2(textureLod(wake_atlas, uv + aside.xz, 0.0).x - textureLod(wake_atlas, uv - aside.xz, 0.0).x,
							textureLod(wake_atlas, uv + aside.zy, 0.0).x - textureLod(wake_atlas, uv - aside.zy, 0.0).x)
							* (share / wake_cells[level]);
				}
			}
		}
	}
	return sum;
}
