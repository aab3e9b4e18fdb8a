shader_type spatial;
render_mode cull_disabled, depth_draw_always, world_vertex_coords;

// A water surface that refracts, reflects, darkens with depth, and foams on crests and round what it touches.

#include "fog.gdshaderinc"
#include "water_mesh.gdshaderinc"
#include "water_light.gdshaderinc"

uniform vec3 foam_color : source_color = vec3(0.93, 0.96, 0.98);
// How deep the water may be and still foam, in metres.
uniform float foam_width : hint_range(0.0, 3.0) = 0.2;
uniform float crest_foam : hint_range(0.0, 2.0) = 1.0;
uniform float ripple_strength : hint_range(0.0, 3.0) = 1.0;
// Steps of the search for what the surface mirrors on the screen. At 0 it mirrors only the sky.
uniform int reflection_steps : hint_range(0, 32) = 14;

#include "water_patterns.gdshaderinc"
#include "water_reflections.gdshaderinc"

const float REFRACTIVE_INDEX = 1.33;
// The share of light that it mirrors when seen head-on.
const float REFLECTANCE = 0.0207;

varying vec3 world_position;
varying vec2 rest;
// A river's metres across and along. Godot 4.4 has only half precision for UV on Mobile.
varying vec2 course;
// The standard deviations of the surface's height and of its slope.
varying flat vec2 sea_state;
varying flat float eye_depth;
// Whether the camera is within the water's sides.
varying flat float is_eye_inside;

// The nearest depth of the four that lie `fringe` from `uv`.
#define NEAREST_AROUND(uv, fringe) max(max(DEPTH_AT(uv + fringe), DEPTH_AT(uv - fringe)), \
		max(DEPTH_AT(uv + vec2(1.0, -1.0) * fringe), DEPTH_AT(uv - vec2(1.0, -1.0) * fringe)))

void vertex() {
	vec2 at_rest;
	VERTEX = water_vertex(VERTEX, UV, UV2, MODEL_MATRIX, CAMERA_POSITION_WORLD, at_rest);
	world_position = VERTEX;
	rest = at_rest;
	course = CUSTOM0.xy;
	vec2 variance = vec2(0.0);
	for (int index = 0; index < wave_count && UV2.x != WATER_BILGE; index++) {
		vec4 term = wave_terms[index];
		variance += 0.5 * term.z * term.z * vec2(1.0, dot(term.xy, term.xy));
	}
	sea_state = sqrt(variance);
	vec2 eye = CAMERA_POSITION_WORLD.xz;
	float over_eye = wave_displacement(eye - wave_displacement(eye, 0.0).xz, 0.0).y;
	eye_depth = UV2.x == WATER_GRID || UV2.x == WATER_GRID_SEAM ? water_level + over_eye - CAMERA_POSITION_WORLD.y : 0.0;
	vec2 aside = abs((eye - MODEL_MATRIX[3].xz) * water_axes(MODEL_MATRIX));
	is_eye_inside = float(UV2.x == WATER_RIVER || all(lessThan(aside, water_size.xz / 2.0)));
	// The water has a clock of its own, but the editor redraws only for shaders that name TIME.
	VERTEX.y += 0.0 * TIME;
}

// The share of light that the surface mirrors beyond REFLECTANCE, by Schlick's approximation.
float grazing(float facing) {
	return pow(1.0 - clamp(facing, 0.0, 0.9999), 5.0);
}

// The share of the air that a diver sees. It shows through a round window, outside which the surface mirrors the deep.
float from_below(float facing) {
	float critical = sqrt(1.0 - 1.0 / (REFRACTIVE_INDEX * REFRACTIVE_INDEX));
	return mix(0.08 + 0.6 * facing, 1.0, smoothstep(-0.25, 0.1, facing - critical));
}

// The share of the screen that is left for the blending to show. The engine then gives that share no second fog, which
// is how fog that cannot be predicted is applied once. It is one number, so `through` is rounded to grey.
float blended_share(vec3 through, vec3 refracted, vec3 straight) {
	float share = 0.5 * (min(min(through.r, through.g), through.b) + max(max(through.r, through.g), through.b));
#if CURRENT_RENDERER == RENDERER_MOBILE
	// It cannot blend a negative colour.
	vec3 most = refracted / max(straight, 1e-4);
	share = min(share, min(min(most.r, most.g), most.b));
#endif
	return share;
}

void fragment() {
	Camera camera = camera_at(CAMERA_POSITION_WORLD);
	bool is_river = round(UV2.x) == WATER_RIVER;
	bool is_diving = !FRONT_FACING && is_eye_inside > 0.5;
	vec3 sky = VIEW_MATRIX[1].xyz;
	// An orthogonal camera's rays are parallel.
	vec3 ray = PROJECTION_MATRIX[3][3] > 0.5 ? vec3(0.0, 0.0, -1.0) : -VIEW;
	vec2 pixel = 1.0 / VIEWPORT_SIZE;
	float spacing = length(fwidth(rest));
	// With MSAA, the middle of a pixel may lie outside a thin triangle, and its depth beyond the far plane.
	float own_depth = max(FRAGCOORD.z, 1e-7);

	// With no depth to read, the bed is taken to be the water's floor.
	float to_floor = FRONT_FACING ? max(water_size.y, 0.01) / max(-dot(ray, sky), 0.02) : 10.0;
	float straight_depth = has_depth ? DEPTH_AT(SCREEN_UV) : to_depth(VERTEX + ray * to_floor, PROJECTION_MATRIX);
	float nearest_depth = has_depth ? max(straight_depth, NEAREST_AROUND(SCREEN_UV, pixel)) : 1.0;
	// Writing DEPTH turns the early depth test off, so water that is hidden, with its neighbours, is passed over here.
	bool is_covered = has_depth && own_depth < min(min(DEPTH_AT(SCREEN_UV + pixel), DEPTH_AT(SCREEN_UV - pixel)),
			min(DEPTH_AT(SCREEN_UV + vec2(1.0, -1.0) * pixel), DEPTH_AT(SCREEN_UV - vec2(1.0, -1.0) * pixel)))
			&& own_depth < straight_depth;
	// A camera that is wholly on one side of the waves sees no face of the other, which MSAA would let through at crests.
	float lens_size = 0.1 + 2.0 * length(to_view(vec2(1.0), 1.0, INV_PROJECTION_MATRIX));
	is_covered = is_covered || (is_eye_inside > 0.5 && (FRONT_FACING ? eye_depth : -eye_depth) > lens_size);
	DEPTH = own_depth;
	LIGHT_VERTEX = VERTEX;
	if (!is_covered) {
		vec2 state = sea_state;
		vec3 base = mat3(INV_VIEW_MATRIX) * NORMAL;
		vec2 base_slope = is_river ? -base.xz / base.y : vec2(0.0);
		float rapids = smoothstep(0.03, 0.35, length(base_slope));
		float unrest = is_river ? 0.35 + rapids : smoothstep(0.0, 0.45, sqrt(state.x * state.y * 3.0));
		vec2 place = is_river ? course - vec2(0.0, water_motion.z) : rest - water_motion.xy;

		vec2 swell = state.x > 0.0 ? wave_slope(rest, spacing) : vec2(0.0);
		vec2 fine = ripples(place, unrest);
		if (is_river) {
			vec2 ahead = vec2(sin(UV2.y), cos(UV2.y));
			fine = vec2(ahead.y, -ahead.x) * fine.x + ahead * fine.y;
		}
		vec3 marked = rings(world_position, spacing) + boil(world_position, spacing);
		vec2 slope = base_slope + swell + fine + marked.xy;
		vec3 up = normalize(vec3(-slope.x, 1.0, -slope.y));
		vec3 normal = mat3(VIEW_MATRIX) * (FRONT_FACING ? up : -up);
		// A facet that leans away from the eye would be hidden by the one before it, so a far sea is seen to lean
		// toward it.
		float least_facing = 0.04 + 0.2 * unrest * smoothstep(0.2, 8.0, spacing);
		normal = normalize(normal + VIEW * max(least_facing - dot(normal, VIEW), 0.0));
		float facing = clamp(dot(normal, VIEW), 0.0, 1.0);

		vec3 straight = to_view(SCREEN_UV, straight_depth, INV_PROJECTION_MATRIX);
		vec2 lens = swell + fine + 0.3 * marked.xy;
		vec2 bend = (mat3(VIEW_MATRIX) * vec3(lens.x, 0.0, lens.y)).xy * vec2(1.0, -1.0) * (has_depth ? 0.5 : 0.15);
		vec2 bent_uv = SCREEN_UV + bend * min(distance(straight, VERTEX), 1.5) / max(length(VERTEX), 3.0);
		// Something in front of the water must not be bent into it, nor must its antialiased fringe.
		bent_uv = has_depth && NEAREST_AROUND(bent_uv, 1.5 * pixel) >= own_depth ? SCREEN_UV : bent_uv;
		float bent_depth = has_depth ? DEPTH_AT(bent_uv) : straight_depth;
		vec3 bent = to_view(bent_uv, bent_depth, INV_PROJECTION_MATRIX);
		vec3 bed = (INV_VIEW_MATRIX * vec4(bent, 1.0)).xyz;
		float lit = caustics(bed, world_position.y - bed.y);

		vec3 shore = (INV_VIEW_MATRIX * vec4(straight, 1.0)).xyz;
		float gap = mix(abs(world_position.y - shore.y), distance(world_position, shore), 0.35);
		float lapping = float(has_depth) * (0.5 + 0.15 * unrest)
				* (1.0 - smoothstep(0.0, 1.0, gap / max(foam_width * (1.0 + 2.5 * unrest), 1e-4)));
		float crests = state.x > 0.0 ? whitecaps(rest, state, spacing) : 0.0;
		float foam = foam_pattern(place, max(max(lapping, crests), max(0.55 * rapids, marked.z)));

		Search search = begin_search(VERTEX, reflect(-VIEW, normal), FRONT_FACING ? sky : -sky, reflection_steps);
		for (int attempt = 0; attempt < reflection_steps && has_depth; attempt++) {
			aim_search(search, PROJECTION_MATRIX);
			advance_search(search, to_view(search.uv, DEPTH_AT(search.uv), INV_PROJECTION_MATRIX));
		}

		// The engine fogs all that is written here, so the screen's colours are first rid of that much of their fog.
		float air = fog_amount(camera, VERTEX, world_position.y);
		if (is_diving) {
			// As in the haze, no fog lies over the water's own colour: it is lit at the eye, or above a height fog.
			float rise = camera.fog_extras.y == 0.0 ? 0.0 : camera.fog_extras.x - CAMERA_POSITION_WORLD.y;
			rise *= float(fog_amount(camera, sky * rise, camera.fog_extras.x)
					< fog_amount(camera, vec3(0.0), CAMERA_POSITION_WORLD.y));
			LIGHT_VERTEX = 0.01 * ray + sky * rise;
			air = 0.0;
		}
		vec4 fog = full_fog(camera, mat3(INV_VIEW_MATRIX) * -VIEW, EXPOSURE);
		vec3 refracted = without_fog(LIGHT_AT(bent_uv, camera), fog, air);
		float to_mirrored = fog_amount(camera, search.hit, (INV_VIEW_MATRIX * vec4(search.hit, 1.0)).y);
		vec3 mirrored = without_fog(LIGHT_AT(search.found.xy, camera), fog, min(to_mirrored, air));

		// From below it gives way to the haze far off.
		ALPHA = FRONT_FACING && eye_depth < 0.2 ? 1.0 : 1.0 - smoothstep(0.8, 4.0, length(VERTEX) / water_clarity);
		// How far beyond the surface transparent things show. All waves on a ray agree on it, so they keep their order.
		float beyond = visibility(least_shown(FRAGCOORD.xy, camera, 0.35) / max(1.0 - grazing(-dot(ray, sky)), 1e-3));
		if (FRONT_FACING) {
			// What sloshes in a boat is murky, so that it is seen.
			float metres = min(distance(bent, VERTEX), 1e4) + (round(UV2.x) == WATER_BILGE ? 0.25 * water_clarity : 0.0);
			// Light comes through the thin water of a crest.
			float thin = smoothstep(-0.5, 2.5, (world_position.y - water_level) / max(state.x, 0.05)) * (1.0 - facing)
					* float(!is_river);
			vec3 glow = water_deep + water_shallow * (0.1 * thin * unrest + 0.16 * min(crests + marked.z, 1.0));
			float reflected = mix(REFLECTANCE, 1.0, grazing(facing));
			vec3 through = lit * transmittance(metres + 0.1) * (1.0 - foam) * (1.0 - reflected);
			vec3 light = refracted * through;
			float opacity = 1.0;
			if (has_unknown_fog(camera)) {
				vec3 behind = without_fog(LIGHT_AT(SCREEN_UV, camera), fog, air);
				opacity -= min(blended_share(through, light, behind), 0.95 - 0.95 * reflected);
				light = (light - (1.0 - opacity) * behind) / opacity;
			}
			ALPHA *= opacity;
			EMISSION = to_emission(light, EXPOSURE);
			ALBEDO = mix(to_albedo(glow * veil(metres + 0.1) * (1.0 - 0.6 * reflected)), foam_color, foam) / opacity;
			NORMAL = normal;
			// Waves that are smaller than a pixel blur what it mirrors.
			ROUGHNESS = mix(0.05 + (0.06 + 0.2 * unrest) * smoothstep(0.02, 1.5, spacing), 0.8, foam);
			// The engine's reflectance is 0.16 times the square of this. It is raised by what the blending takes.
			SPECULAR = sqrt((reflected / opacity - grazing(facing)) / (1.0 - grazing(facing)) / 0.16);
			RADIANCE = vec4(mirrored, search.found.z);
		} else {
			float metres = length(VERTEX);
			float clear = from_below(facing);
			vec3 through = transmittance(0.5 * metres) * clear;
			vec3 back = transmittance(metres + 1.0) * search.found.z * (1.0 - clear);
			EMISSION = to_emission((refracted * through + mirrored * back) * (1.0 - 0.5 * foam), EXPOSURE);
			ALBEDO = to_albedo(water_deep * (1.0 - through.g - back.g) + 0.5 * foam * transmittance(metres));
			NORMAL = sky;
			ROUGHNESS = 1.0;
			SPECULAR = 0.0;
			RADIANCE = vec4(0.0);
			float rising = max(dot(ray, sky), 0.02);
			float window = from_below(rising) * transmittance(0.5 * (eye_depth > 0.0 ? eye_depth / rising : metres)).g;
			beyond = window > least_shown(FRAGCOORD.xy, camera, 0.1) ? 1e4 : beyond;
		}
		// It stops just short of what is opaque, or the surface would fail the depth test. A nearer wave stops sooner.
		float opaque = min(nearest_depth, own_depth);
		float farthest = mix(opaque, own_depth, 0.002 * opaque / own_depth + 1e-4);
		DEPTH = clamp(to_depth(VERTEX + ray * beyond, PROJECTION_MATRIX), farthest, own_depth);
	}
	if (is_covered || water_is_hidden(world_position, UV2)) {
		discard;
	}
}
