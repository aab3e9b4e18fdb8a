shader_type spatial;
render_mode cull_disabled, depth_draw_never, depth_test_disabled, shadows_disabled, specular_disabled, fog_disabled;

// The view into the water from within and from the side. The first card covers the screen while the camera is in or
// near the volume. The other four are its sides, for a camera farther off.

#include "fog.gdshaderinc"
#include "light_volume.gdshaderinc"
#include "water_diver.gdshaderinc"
#include "water_light.gdshaderinc"

// No crest reaches higher up a side.
uniform float water_headroom = 1.0;

void vertex() {
	mat4 box = box_space(MODEL_MATRIX);
	to_box = box;
	bool is_near = is_near_water(CAMERA_POSITION_WORLD, box, INV_PROJECTION_MATRIX);
	POSITION = vec4(is_near && UV2.x == 0.0 ? UV : vec2(0.0), 0.5, 1.0);
	vec2 outward = vec2(UV2.x < 2.5 ? 1.0 : 0.0, UV2.x < 2.5 ? 0.0 : 1.0) * (2.0 * mod(UV2.x, 2.0) - 1.0);
	vec2 eye = (box * vec4(CAMERA_POSITION_WORLD, 1.0)).xz;
	vec2 back = (mat3(box) * INV_VIEW_MATRIX[2].xyz).xz;
	float facing = dot(outward, PROJECTION_MATRIX[3][3] > 0.5 ? back : eye - outward * water_size.xz / 2.0);
	if (!is_near && UV2.x > 0.0 && facing > 0.0) {
		vec2 corner = (outward + abs(outward.yx) * UV.x) * water_size.xz / 2.0;
		vec4 point = vec4(corner.x, UV.y > 0.0 ? water_headroom : -water_size.y, corner.y, 1.0);
		POSITION = PROJECTION_MATRIX * VIEW_MATRIX * inverse(box) * point;
	}
}

void fragment() {
	Camera camera = camera_at(CAMERA_POSITION_WORLD);
	vec3 near = to_view(SCREEN_UV, 1.0, INV_PROJECTION_MATRIX);
	vec3 ray = PROJECTION_MATRIX[3][3] > 0.5 ? vec3(0.0, 0.0, -1.0) : normalize(near);
	vec3 lens = (INV_VIEW_MATRIX * vec4(near, 1.0)).xyz;
	vec3 direction = mat3(INV_VIEW_MATRIX) * ray;
	vec3 heading = mat3(to_box) * direction;
	// The view meets the water at the lens, at a side, or where it leaves a dry space.
	float way_in = way_into_box((to_box * vec4(lens, 1.0)).xyz, heading);
	way_in += way_through_dry_spaces(lens + direction * way_in, direction);
	vec3 entry = lens + direction * way_in;
	vec3 from = (to_box * vec4(entry, 1.0)).xyz;
	float pixel = abs(dFdy(entry.y)) + 1e-5;

	// With no depth to read, all is taken to be on the floor, or near enough to be seen.
	float depth = has_depth ? DEPTH_AT(SCREEN_UV) : 1.0;
	float away = has_depth ? distance(to_view(SCREEN_UV, depth, INV_PROJECTION_MATRIX), near) - way_in
			: 1.0 / length(vec2(min(direction.y, 0.0) / max(from.y + water_size.y, 0.01), 0.6 / water_clarity));
	bool is_wet = away > 0.002 * way_in && is_in_box(from) && from.y < water_headroom;
	if (is_wet) {
		float immersion = wave_height(entry.xz) - entry.y;
		vec3 seen = entry + direction * away;
		float metres = min(away, to_walls(from, heading));
		float lit = away > metres + 0.05 && way_in > 0.0 ? 1.0 : caustics(seen, water_level - seen.y);
		float way_down = clamp(water_level - entry.y - direction.y * metres, 0.0, metres + water_clarity);
		vec3 through = transmittance(0.5 * (metres + way_down));
		// Seen from outside, the surface is a bright line, under which the light falls off.
		float line = way_in > 0.0 ? 1.0 - smoothstep(pixel, 3.0 * pixel, immersion) : 0.0;
		float glow = way_in > 0.0 ? 0.25 * exp(-2.0 * immersion / water_clarity) : 0.0;
		vec3 body = (water_deep + water_shallow * glow) * veil(0.5 * metres) * (1.0 + 0.6 * min(direction.y, 0.0));
		// The fog before a side stays as it is.
		float air = way_in > 0.0 ? fog_amount(camera, near + ray * way_in, entry.y) : 0.0;
		vec3 fog = air * full_fog(camera, direction, EXPOSURE).rgb;
		vec3 behind = LIGHT_AT(SCREEN_UV, camera);
		EMISSION = to_emission(mix(max(behind - fog, 0.0) * lit * through, vec3(0.0), 0.5 * line) + min(fog, behind), EXPOSURE);
		ALBEDO = to_albedo(mix(body, 0.5 + 0.5 * water_shallow, 0.5 * line) * (1.0 - air));
		is_wet = immersion > 0.0 && !is_in_a_boat(entry);
	}
	NORMAL = VIEW_MATRIX[1].xyz;
	LIGHT_VERTEX = near + ray * way_in;
	IRRADIANCE = baked_irradiance(LIGHT_VERTEX, INV_VIEW_MATRIX);
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
	if (!is_wet) {
		discard;
	}
}
