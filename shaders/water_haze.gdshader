shader_type spatial;
render_mode cull_disabled, depth_draw_never, depth_test_disabled, shadows_disabled, specular_disabled, fog_disabled;

// The view from under water. It covers the screen while the camera is in or near the volume.

#include "water_diver.gdshaderinc"
#include "water_light.gdshaderinc"

void vertex() {
	mat4 box = box_space(MODEL_MATRIX);
	to_box = box;
	POSITION = vec4(is_near_water(CAMERA_POSITION_WORLD, box, INV_PROJECTION_MATRIX) ? UV : vec2(0.0), 0.5, 1.0);
}

void fragment() {
	Camera camera = camera_at(CAMERA_POSITION_WORLD);
	vec3 near = to_view(SCREEN_UV, 1.0, INV_PROJECTION_MATRIX);
	vec3 ray = PROJECTION_MATRIX[3][3] > 0.5 ? vec3(0.0, 0.0, -1.0) : normalize(near);
	vec3 lens = (INV_VIEW_MATRIX * vec4(near, 1.0)).xyz;
	vec3 direction = mat3(INV_VIEW_MATRIX) * ray;
	vec3 from = (to_box * vec4(lens, 1.0)).xyz;

	// With no depth to read, all is taken to be on the floor, or near enough to be seen.
	float depth = has_depth ? DEPTH_AT(SCREEN_UV) : 1.0;
	float away = has_depth ? distance(to_view(SCREEN_UV, depth, INV_PROJECTION_MATRIX), near)
			: 1.0 / length(vec2(min(direction.y, 0.0) / max(from.y + water_size.y, 0.01), 0.6 / water_clarity));
	vec3 seen = lens + direction * away;
	float metres = min(away, to_walls(from, mat3(to_box) * direction));

	vec3 color = LIGHT_AT(SCREEN_UV, camera) * caustics(seen, water_level - seen.y);
	float way_down = clamp(water_level - seen.y, 0.0, metres + water_clarity);
	EMISSION = to_emission(color * transmittance(0.5 * (metres + way_down)), EXPOSURE);
	ALBEDO = to_albedo(water_deep * veil(0.5 * metres) * (1.0 + 0.6 * min(direction.y, 0.0)));
	NORMAL = VIEW_MATRIX[1].xyz;
	LIGHT_VERTEX = near;
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
	if (lens.y > wave_height(lens.xz) || !is_in_box(from) || is_in_a_boat(lens)) {
		discard;
	}
}
