// Reads the cells of the water on the ground and in pools. `rust/waterfall_3d/src/patch.rs` has the layout.

#include "records.gdshaderinc"

uniform highp sampler2D patches : filter_nearest, repeat_disable;
uniform highp sampler2DArray patch_water : filter_nearest, repeat_disable;
uniform highp sampler2DArray patch_shapes : filter_nearest, repeat_disable;

const int SIDE = SETPIECE_PATCH_SIDE;

struct Cell {
	// Its column of texels and the slot of its patch, which is negative if it does not exist.
	ivec2 address;
	float level;
	float ground;
	vec2 velocity;
	float foam;
	// A bit for each side that the surface goes on over: west, east, south and north.
	int joined;
};

float patch_number(int tile, int number) {
	return decode_float(texelFetch(patches, vector_place(tile * SETPIECE_VECTORS_PER_PATCH + number / 4) + ivec2(number % 4, 0), 0));
}

ivec3 texel_of(ivec2 address, int planes, int plane) {
	return ivec3(address.x, address.y % SETPIECE_PATCHES_PER_PAGE * planes + plane, address.y / SETPIECE_PATCHES_PER_PAGE);
}

vec4 shape_of(Cell cell, int plane) {
	return texelFetch(patch_shapes, texel_of(cell.address, 3, plane), 0);
}

Cell no_cell() {
	return Cell(ivec2(0, -1), 0.0, 0.0, vec2(0.0), 0.0, 0);
}

// `column` may lie in a patch beside this one.
Cell cell_at(int tile, int slot, ivec2 column) {
	ivec2 beyond = (column + SIDE) / SIDE;
	int neighbour = 3 * beyond.y + beyond.x;
	if (neighbour != 4) {
		slot = int(patch_number(tile, 8 + neighbour - int(neighbour > 4)));
	}
	ivec2 local = column + SIDE - beyond * SIDE;
	Cell cell = no_cell();
	if (slot >= 0) {
		cell.address = ivec2(local.y * SIDE + local.x, slot);
		cell.ground = decode_float(shape_of(cell, 0));
		cell.level = decode_float(texelFetch(patch_water, texel_of(cell.address, 2, 0), 0));
		vec4 flow = round(255.0 * texelFetch(patch_water, texel_of(cell.address, 2, 1), 0));
		vec2 root = (flow.xy - 128.0) / 127.0;
		cell.velocity = root * abs(root) * SETPIECE_MAX_DRAWN_SPEED;
		cell.foam = flow.z * flow.z * (SETPIECE_MAX_FOAM / 65025.0);
		cell.joined = int(flow.w);
	}
	return cell.ground < 1e30 ? cell : no_cell();
}

bool exists(Cell cell) {
	return cell.address.y >= 0;
}

// `way` is 0 to 3, as the bits are.
bool is_joined(Cell cell, int way) {
	return ((cell.joined >> way) & 1) == 1;
}
