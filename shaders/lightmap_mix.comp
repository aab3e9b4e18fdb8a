// Forward+ and Mobile: each work group fills one cell with a sum of up to SOURCES textures.

layout(local_size_x = 8, local_size_y = 8, local_size_z = 1) in;

layout(IMAGE_FORMAT, set = 0, binding = 0) uniform restrict image2DArray target;
layout(set = 0, binding = 1, std430) restrict readonly buffer Table {
	vec4 vectors[];
};
layout(set = 0, binding = 2) uniform sampler2DArray earlier;
#define SOURCE(slot) source_##slot
#define DECLARE(slot) layout(set = 0, binding = 3 + slot) uniform sampler2DArray SOURCE(slot);
FOR_EACH_SOURCE(DECLARE)

// Godot 4.7 wants this block's exact size, and earlier versions a multiple of 16 bytes.
layout(push_constant, std430) uniform Parameters {
	int first_row;
	bool is_directional;
	ivec2 padding;
};

vec4 table(int index) {
	return vectors[index];
}

#include "lightmap_sum.inc"

void main() {
	int row = first_row + 2 * int(gl_WorkGroupID.x);
	ivec4 rect = ivec4(table(row));
	ivec4 cell = ivec4(table(row + 1));
	for (int y = int(gl_LocalInvocationID.y); y < rect.w; y += 8) {
		for (int x = int(gl_LocalInvocationID.x); x < rect.z; x += 8) {
			ivec3 texel = ivec3(rect.xy + ivec2(x, y), cell.x);
			start_sum(texel, cell.y);
			for (int layer = 0; layer < 4; layer++) {
				if ((cell.y & FROM_TARGET) != 0 && (layer == 0 || is_directional)) {
					sums[layer] = imageLoad(target, texel + ivec3(0, 0, layer)).rgb;
				}
			}
			add_entries(vec2(texel.xy) + 0.5, cell.zw);
			for (int layer = 0; layer < 4; layer++) {
				if (layer == 0 || is_directional) {
					imageStore(target, texel + ivec3(0, 0, layer), stored(layer, cell.y));
				}
			}
		}
	}
}
