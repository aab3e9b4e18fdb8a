shader_type spatial;
render_mode cull_disabled, depth_draw_never, depth_test_disabled, shadows_disabled, specular_disabled, fog_disabled;

// The view from under water. It covers the screen while the camera is in or near the volume.

#include "water_mesh.gdshaderinc"
#include "water_light.gdshaderinc"

varying flat mat4 to_box;

void vertex() {
	mat2 axes = water_axes(MODEL_MATRIX);
	to_box = inverse(mat4(vec4(axes[0].x, 0.0, axes[0].y, 0.0), vec4(0.0, 1.0, 0.0, 0.0),
			vec4(axes[1].x, 0.0, axes[1].y, 0.0), MODEL_MATRIX[3]));
	vec3 eye = (to_box * vec4(CAMERA_POSITION_WORLD, 1.0)).xyz;
	float margin = 2.0 * length(to_view(vec2(1.0), 1.0, INV_PROJECTION_MATRIX));
	bool is_near = all(lessThan(abs(eye.xz), water_size.xz / 2.0 + margin)) && eye.y > -water_size.y - margin
			&& CAMERA_POSITION_WORLD.y < wave_height(CAMERA_POSITION_WORLD.xz) + margin;
	POSITION = vec4(is_near ? UV : vec2(0.0), 0.5, 1.0);
}

void fragment() {
	vec3 lens = (INV_VIEW_MATRIX * vec4(to_view(SCREEN_UV, 1.0, INV_PROJECTION_MATRIX), 1.0)).xyz;
	vec3 seen = (INV_VIEW_MATRIX * vec4(behind(SCREEN_UV, INV_PROJECTION_MATRIX), 1.0)).xyz;
	vec3 from = (to_box * vec4(lens, 1.0)).xyz;
	vec3 direction = normalize(mat3(to_box) * (seen - lens));
	vec2 to_walls = (water_size.xz / 2.0 - from.xz * sign(direction.xz)) / max(abs(direction.xz), 1e-6);
	float metres = min(distance(seen, lens), min(to_walls.x, to_walls.y));

	vec3 color = scene_color(SCREEN_UV) * caustics(seen, water_level - seen.y);
	float way_down = clamp(water_level - seen.y, 0.0, metres + water_clarity);
	EMISSION = TO_OUTPUT(color * transmittance(0.5 * (metres + way_down)));
	ALBEDO = TO_OUTPUT(water_deep * veil(0.5 * metres) * (1.0 + 0.6 * min(direction.y, 0.0)));
	NORMAL = mat3(VIEW_MATRIX) * vec3(0.0, 1.0, 0.0);
	LIGHT_VERTEX = (VIEW_MATRIX * vec4(lens, 1.0)).xyz;
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
	bool is_in_box = all(lessThan(abs(from.xz), water_size.xz / 2.0)) && from.y > -water_size.y;
	if (!is_in_box || lens.y > wave_height(lens.xz) || is_in_a_boat(lens)) {
		discard;
	}
}
