// Places the vertices of a WaterVolume's surface, and keeps it out of boats and dry zones.
// Use `render_mode world_vertex_coords`.

#include "water_dry.gdshaderinc"
#include "water_holds.gdshaderinc"
#include "waves.gdshaderinc"

const float WATER_GRID = SETPIECE_VERTEX_GRID;
const float WATER_BILGE = SETPIECE_VERTEX_BILGE;
const float WATER_RIVER = SETPIECE_VERTEX_RIVER;
const float FINEST_CELL = SETPIECE_FINEST_CELL;
const float CELLS_TO_EDGE = float(SETPIECE_CELLS_TO_EDGE);

uniform vec3 water_size;
// Whether other water goes on where it ends.
uniform bool is_tile;

// Whether to discard a fragment at a global position.
bool water_is_hidden(vec3 position, vec2 uv2) {
	return round(uv2.x) == WATER_BILGE ? !is_in_hold(int(round(uv2.y)), position)
			: is_in_a_boat(position) || is_in_dry_space(position);
}

// From the water's own x and z, in metres, to the world's.
mat2 water_axes(mat4 model) {
	vec2 heading = normalize(model[0].xz);
	return mat2(heading, vec2(-heading.y, heading.x));
}

// Each ring snaps to its own cells, so that no vertex swims. Toward its edge it turns into the next.
vec2 grid_point(vec2 cell, float level, bool is_seam, vec2 eye) {
	float size = FINEST_CELL * exp2(level);
	float snap = is_seam ? size : 2.0 * size;
	vec2 point = floor(eye / snap) * snap + cell * size;
	vec2 away = abs(point - eye) / size;
	return point - mod(cell, 2.0) * size * (is_seam ? 0.0 : smoothstep(32.0, CELLS_TO_EDGE - 3.0, max(away.x, away.y)));
}

// A vertex of the grid in the water's own x and z, and the distance between the vertices there.
vec3 grid_vertex(vec2 uv, vec2 uv2, mat4 model, vec3 camera) {
	vec2 edge = water_size.xz / 2.0;
	vec2 eye = clamp((camera.xz - model[3].xz) * water_axes(model), -edge, edge);
	vec2 point = grid_point(uv, floor(uv2.y), fract(uv2.y) == SETPIECE_GRID_SEAM, eye);
	vec2 away = abs(clamp(point, -edge, edge) - eye);
	return vec3(point, max(FINEST_CELL, max(away.x, away.y) / 26.0));
}

// The global position of a vertex. Pass VERTEX, UV, UV2, MODEL_MATRIX and CAMERA_POSITION_WORLD.
vec3 water_vertex(vec3 vertex, vec2 uv, vec2 uv2, mat4 model, vec3 camera, out vec2 rest) {
	if (uv2.x == WATER_BILGE) {
		int hold = int(uv2.y);
		int first = SETPIECE_VECTORS_PER_HOLD * hold;
		rest = holds[first + 3].xz + uv * holds[first + 3].w;
		float level = holds[first + 4].y;
		return hold < hold_count && level > 0.1 * SETPIECE_DRY_HOLD_LEVEL ? vec3(rest.x, level, rest.y) : camera;
	}
	if (uv2.x != WATER_GRID) {
		float spacing = uv2.x == WATER_RIVER && wake_level_count == 0 ? water_size.x / 16.0 : 0.15;
		rest = wave_rest(vertex.xz, spacing);
		return vertex + vec3(0.0, wave_displacement(rest, spacing).y, 0.0);
	}
	mat2 axes = water_axes(model);
	vec2 middle = model[3].xz;
	vec2 edge = water_size.xz / 2.0;
	vec3 flat_vertex = grid_vertex(uv, uv2, model, camera);
	vec2 point = flat_vertex.xy;
	float spacing = flat_vertex.z;
	rest = middle + axes * point;
	vec3 moved = vec3(rest.x, model[3].y, rest.y) + wave_displacement(rest, spacing);
	// The waves do not pull the water from its walls.
	vec2 local = (moved.xz - middle) * axes;
	vec2 held = mix(clamp(local, -edge, edge), edge * sign(point), greaterThan(abs(point), edge - 0.5 * spacing));
	if (held != local) {
		moved.xz = middle + axes * held;
		rest = wave_rest(moved.xz, spacing);
		moved.y = model[3].y + wave_displacement(rest, spacing).y;
	}
	return moved;
}
