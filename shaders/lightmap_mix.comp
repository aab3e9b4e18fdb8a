#version 450

// Forward+ and Mobile: each work group fills one tile with the sum of up to six sources.

layout(local_size_x = 8, local_size_y = 8, local_size_z = 1) in;

layout(IMAGE_FORMAT, set = 0, binding = 0) uniform restrict image2DArray blended;
layout(set = 0, binding = 1) uniform sampler2D table;
layout(set = 0, binding = 2) uniform sampler2DArray source_0;
layout(set = 0, binding = 3) uniform sampler2DArray source_1;
layout(set = 0, binding = 4) uniform sampler2DArray source_2;
layout(set = 0, binding = 5) uniform sampler2DArray source_3;
layout(set = 0, binding = 6) uniform sampler2DArray source_4;
layout(set = 0, binding = 7) uniform sampler2DArray source_5;

layout(push_constant, std430) uniform Parameters {
	vec4 weights[6];
	int first_tile;
	int stride;
	bool is_directional;
	// Whether to add to what an earlier pass wrote.
	bool adds;
	float background;
	// To a multiple of 16 bytes, which is what is sent.
	int padding[3];
};

#include "lightmap_sum.inc"

Lookup lookups[6];

void fill(ivec3 target) {
	start_sum();
	if (adds) {
		light = imageLoad(blended, target).rgb;
		for (int axis = 0; is_directional && axis < 3; axis++) {
			directions[axis] = light * (imageLoad(blended, target + ivec3(0, 0, axis + 1)).rgb - 0.5);
		}
	}
	vec2 texel = vec2(target.xy) + 0.5;
	add_source(source_0, weights[0], lookups[0], texel);
	add_source(source_1, weights[1], lookups[1], texel);
	add_source(source_2, weights[2], lookups[2], texel);
	add_source(source_3, weights[3], lookups[3], texel);
	add_source(source_4, weights[4], lookups[4], texel);
	add_source(source_5, weights[5], lookups[5], texel);

	imageStore(blended, target, stored_light());
	for (int axis = 0; is_directional && axis < 3; axis++) {
		imageStore(blended, target + ivec3(0, 0, axis + 1), stored_direction(axis));
	}
}

void main() {
	int tile = first_tile + int(gl_WorkGroupID.x);
	ivec4 rect = ivec4(table_entry(tile, 0));
	int layer = int(table_float(tile, stride - 1, 0));
	for (int slot = 0; slot < 6; slot++) {
		lookups[slot] = look_up(tile, weights[slot]);
	}
	for (int y = int(gl_LocalInvocationID.y); y < rect.w; y += 8) {
		for (int x = int(gl_LocalInvocationID.x); x < rect.z; x += 8) {
			fill(ivec3(rect.xy + ivec2(x, y), layer));
		}
	}
}
