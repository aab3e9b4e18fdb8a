shader_type spatial;
render_mode cull_disabled, depth_draw_always, unshaded, fog_disabled;

// Fades transparent things with their distance from a camera in the water. It writes depth alone: see `least_shown`.

#include "water_diver.gdshaderinc"
#include "water_optics.gdshaderinc"

// How far the near plane is under the surface.
varying float immersion;

void vertex() {
	mat4 box = box_space(MODEL_MATRIX);
	to_box = box;
	vec3 lens = (INV_VIEW_MATRIX * vec4(to_view(0.5 + 0.5 * UV, 1.0, INV_PROJECTION_MATRIX), 1.0)).xyz;
	immersion = wave_height(lens.xz) - lens.y;
	POSITION = vec4(is_near_water(CAMERA_POSITION_WORLD, box, INV_PROJECTION_MATRIX) && UV2.x == 0.0 ? UV : vec2(0.0), 0.5, 1.0);
}

void fragment() {
	vec3 near = to_view(SCREEN_UV, 1.0, INV_PROJECTION_MATRIX);
	vec3 ray = PROJECTION_MATRIX[3][3] > 0.5 ? vec3(0.0, 0.0, -1.0) : normalize(near);
	vec3 lens = (INV_VIEW_MATRIX * vec4(near, 1.0)).xyz;
	vec3 from = (to_box * vec4(lens, 1.0)).xyz;
	vec3 direction = mat3(to_box) * (mat3(INV_VIEW_MATRIX) * ray);
	// The haze counts half of the way to a thing, and half of its depth. Here the depth counts for no more than the way,
	// so that what is near stays whole.
	float counted = visibility(least_shown(FRAGCOORD.xy, camera_at(CAMERA_POSITION_WORLD), 0.1));
	float metres = clamp((2.0 * counted - immersion) / max(1.0 - direction.y, 1e-3), counted, 2.0 * counted);
	DEPTH = max(to_depth(near + ray * metres, PROJECTION_MATRIX), 0.0);
	ALPHA = 0.0;
	bool leaves_water = metres > to_walls(from, direction) || metres * direction.y > immersion;
	if (immersion < 0.0 || leaves_water || !is_in_box(from) || is_in_a_boat(lens) || is_in_dry_space(lens)) {
		discard;
	}
}
