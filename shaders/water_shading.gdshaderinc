// The shading of all standing and running 3D water. It refracts, reflects and darkens with depth, from above and below.
//
// Include it last. The shader before it places the vertices, and has these functions:
// - `SurfacePoint describe(vec3 normal, vec2 uv2, vec3 direction, float gap)`, given the global normal of the mesh and
//   direction of the view, and the distance to what is drawn behind;
// - `bool is_hidden(vec2 uv2, bool is_front)`;
// - `float floor_depth()`, for when there is no depth to read;
// - `float way_to_sides(vec3 direction, vec2 uv2)`, how far a global ray from the surface stays within the water's sides;
// - `float wetness_at(vec3 ground)`, how much it darkens a global point of the ground that hides it.

#include "fog.gdshaderinc"
#include "light_volume.gdshaderinc"
#include "water_reflections.gdshaderinc"

const float REFRACTIVE_INDEX = 1.33;
// The share of light that it mirrors when seen head-on.
const float REFLECTANCE = 0.0207;

// In metres. Waves of slope 1 would scatter what lies farther off than this beyond all recognition.
const float SCATTER_RANGE = 5.0;

// The nearest depth of the four that lie `fringe` from `uv`.
#define NEAREST_AROUND(uv, fringe) max(max(DEPTH_AT(uv + fringe), DEPTH_AT(uv - fringe)), \
		max(DEPTH_AT(uv + vec2(1.0, -1.0) * fringe), DEPTH_AT(uv - vec2(1.0, -1.0) * fringe)))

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
	bool is_diving = !FRONT_FACING && is_eye_inside > 0.5;
	vec3 sky = VIEW_MATRIX[1].xyz;
	// An orthogonal camera's rays are parallel.
	bool is_orthogonal = PROJECTION_MATRIX[3][3] > 0.5;
	vec3 ray = is_orthogonal ? vec3(0.0, 0.0, -1.0) : normalize(VERTEX);
	vec3 direction = mat3(INV_VIEW_MATRIX) * ray;
	// How far off a camera with the usual lens would stand to see the surface this large.
	float remoteness = (is_orthogonal ? 1.0 : length(VERTEX)) * 1.3 / abs(PROJECTION_MATRIX[1][1]);
	vec2 pixel = 1.0 / VIEWPORT_SIZE;
	// With MSAA, the middle of a pixel may lie outside a thin triangle, and its depth beyond the far plane.
	float own_depth = max(FRAGCOORD.z, 1e-7);

	// With no depth to read, the bed is taken to be the water's floor.
	float to_floor = FRONT_FACING ? max(floor_depth(), 0.01) / max(-dot(ray, sky), 0.02) : 10.0;
	float straight_depth = has_depth ? DEPTH_AT(SCREEN_UV) : to_depth(VERTEX + ray * to_floor, PROJECTION_MATRIX);
	vec4 around = vec4(DEPTH_AT(SCREEN_UV + pixel), DEPTH_AT(SCREEN_UV - pixel), DEPTH_AT(SCREEN_UV + vec2(1.0, -1.0) * pixel),
			DEPTH_AT(SCREEN_UV - vec2(1.0, -1.0) * pixel));
	float nearest_depth = has_depth ? max(straight_depth, max(max(around.x, around.y), max(around.z, around.w))) : 1.0;
	// Writing DEPTH turns the early depth test off, so water that is hidden, with its neighbours, is passed over here.
	bool is_covered = has_depth && all(lessThan(vec4(own_depth), around)) && own_depth < straight_depth;
	// A camera that is wholly on one side of the waves sees no face of the other, which MSAA would let through at crests.
	float lens_size = 0.1 + 2.0 * length(to_view(vec2(1.0), 1.0, INV_PROJECTION_MATRIX));
	is_covered = is_covered || (is_eye_inside > 0.5 && (FRONT_FACING ? eye_depth : -eye_depth) > lens_size);
	DEPTH = own_depth;
	ALPHA = 1.0;
	RADIANCE = vec4(0.0);
	LIGHT_VERTEX = VERTEX;
	vec3 straight = to_view(SCREEN_UV, straight_depth, INV_PROJECTION_MATRIX);
	vec3 shore = (INV_VIEW_MATRIX * vec4(straight, 1.0)).xyz;
	if (!is_covered) {
		float gap = has_depth ? mix(abs(world_position.y - shore.y), distance(world_position, shore), 0.35) : 1e4;
		SurfacePoint point = describe(mat3(INV_VIEW_MATRIX) * NORMAL, UV2, direction, gap);
		float foam = point.foam;
		vec3 up = normalize(vec3(-point.slope.x, 1.0, -point.slope.y));
		vec3 normal = mat3(VIEW_MATRIX) * (FRONT_FACING ? up : -up);
		// A facet that leans away from the eye would be hidden by the one before it, so a far sea is seen to lean
		// toward it.
		float lacking = point.lean + dot(normal, ray);
		normal = normalize(normal - ray * 0.5 * (lacking + length(vec2(lacking, point.lean - 0.04))));
		float facing = clamp(-dot(normal, ray), 0.0, 1.0);

		vec2 bent_uv = SCREEN_UV;
		vec3 bent = straight;
		float lit = 1.0;
		// Nothing is seen through so much water, bent or not.
		if (!FRONT_FACING || min(distance(straight, VERTEX), point.max_path) < 8.0 * water_clarity) {
			vec2 bend = (mat3(VIEW_MATRIX) * vec3(point.lens.x, 0.0, point.lens.y)).xy * vec2(1.0, -1.0) * (has_depth ? 0.5 : 0.15);
			bent_uv += bend * min(distance(straight, VERTEX), 1.5) / max(remoteness, 3.0);
			// Something in front of the water must not be bent into it, nor must its antialiased fringe.
			bent_uv = has_depth && NEAREST_AROUND(bent_uv, 1.5 * pixel) >= own_depth ? SCREEN_UV : bent_uv;
			bent = to_view(bent_uv, has_depth ? DEPTH_AT(bent_uv) : straight_depth, INV_PROJECTION_MATRIX);
			vec3 bed = (INV_VIEW_MATRIX * vec4(bent, 1.0)).xyz;
			lit = mix(caustics(bed, world_position.y - bed.y), 1.0, smoothstep(0.03, 0.15, remoteness * pixel.y));
		}

		vec3 calm = mat3(VIEW_MATRIX) * normalize(vec3(-point.calm_slope.x, 1.0, -point.calm_slope.y));
		float range = SCATTER_RANGE / max(point.scatter, 1e-4);
		float first = 0.1 + 0.02 * remoteness + 5.0 * point.scatter;
		Search search = begin_search(VERTEX, reflect(ray, calm), FRONT_FACING ? sky : -sky, first, reflection_steps);
		for (int attempt = 0; attempt < reflection_steps && has_depth && !is_over(search, range); attempt++) {
			aim_search(search, PROJECTION_MATRIX);
			advance_search(search, to_view(search.uv, DEPTH_AT(search.uv), INV_PROJECTION_MATRIX));
		}
		search.found.z *= 1.0 - smoothstep(0.0, range, distance(search.hit, VERTEX));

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
		vec4 fog = full_fog(camera, direction, EXPOSURE);
		vec3 refracted = without_fog(LIGHT_AT(bent_uv, camera), fog, air);
		vec3 mirrored = vec3(0.0);
		if (search.found.z > 0.0) {
			float to_mirrored = fog_amount(camera, search.hit, (INV_VIEW_MATRIX * vec4(search.hit, 1.0)).y);
			mirrored = without_fog(LIGHT_AT(search.found.xy, camera), fog, min(to_mirrored, air));
		}

		// From below it gives way to the haze far off.
		float way_under = min(is_orthogonal ? -VERTEX.z : length(VERTEX), way_to_sides(-direction, UV2));
		ALPHA = FRONT_FACING && eye_depth < 0.2 ? 1.0 : 1.0 - smoothstep(0.8, 4.0, way_under / water_clarity);
		// How far beyond the surface transparent things show. All waves on a ray agree on it, so they keep their order.
		float beyond = visibility(least_shown(FRAGCOORD.xy, camera, 0.35) / max(1.0 - grazing(-dot(ray, sky)), 1e-3));
		if (FRONT_FACING) {
			float metres = min(distance(bent, VERTEX), point.max_path) + point.murk;
			beyond *= point.sight;
			float reflected = mix(REFLECTANCE, 1.0, grazing(facing)) * point.gloss;
			vec3 through = lit * point.bed_shade * transmittance(metres + 0.1) * (1.0 - foam) * (1.0 - reflected);
			vec3 light = refracted * through;
			float opacity = 1.0;
			if (has_unknown_fog(camera)) {
				vec3 behind = without_fog(LIGHT_AT(SCREEN_UV, camera), fog, air);
				opacity -= min(blended_share(through, light, behind), 0.95 - 0.95 * reflected);
				light = (light - (1.0 - opacity) * behind) / opacity;
			}
			ALPHA *= opacity;
			EMISSION = to_emission(light, EXPOSURE);
			ALBEDO = to_albedo(mix(point.body * veil(metres + 0.1) * (1.0 - 0.6 * reflected), from_albedo(point.foam_albedo), foam)) / opacity;
			NORMAL = normal;
			if (is_orthogonal) {
				// The engine lights it as if seen from the camera's own position. This normal mirrors the same from there.
				vec3 to_camera = -normalize(VERTEX);
				NORMAL = normalize(to_camera + reflect(ray, normal));
				facing = clamp(dot(NORMAL, to_camera), 0.0, 1.0);
				vec3 sun = sun_count > 0 ? mat3(VIEW_MATRIX) * suns[0].xyz : sky;
				ALBEDO *= (0.3 + max(dot(normal, sun), 0.0)) / (0.3 + max(dot(NORMAL, sun), 0.0));
			}
			ROUGHNESS = mix(point.roughness, 0.8, foam);
			// The engine's reflectance is 0.16 times the square of this. It is raised by what the blending takes.
			SPECULAR = sqrt(max(reflected / opacity - grazing(facing), 0.0) / (1.0 - grazing(facing)) / 0.16);
			// Under a reflectance of 0.02, the engine dims the grazing light too.
			if (is_orthogonal && SPECULAR < 0.35) {
				SPECULAR = sqrt(reflected / opacity / (1.0 + 49.0 * grazing(facing)) / 0.16);
			}
			RADIANCE = vec4(mirrored, search.found.z);
			if (point.glows) {
				EMISSION += from_albedo_to_emission(ALBEDO, EXPOSURE);
				ALBEDO = vec3(0.0);
			}
			// Beyond the waterline it only darkens the ground.
			float damp = point.damp;
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
			// It blends sRGB values.
			damp = 1.0 - pow(1.0 - damp, 1.0 / 2.2);
#endif
			float cover = mix(damp, 1.0, point.cover);
			float share = point.cover / max(cover, 1e-4);
			ALPHA *= cover;
			EMISSION *= share;
			ALBEDO *= share;
			SPECULAR *= share;
			ROUGHNESS = mix(1.0, ROUGHNESS, share);
			RADIANCE = mix(vec4(0.0, 0.0, 0.0, 1.0), RADIANCE, share * point.gloss);
		} else {
			float metres = way_under;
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
	// Where it lies under a beach, it darkens that.
	float wetness = has_depth && own_depth < straight_depth && eye_depth <= 0.0 ? wetness_at(shore) : 0.0;
	if (wetness > 0.0) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
		wetness = 1.0 - pow(1.0 - wetness, 1.0 / 2.2);
#endif
		ALPHA = wetness;
		ALBEDO = vec3(0.0);
		EMISSION = vec3(0.0);
		NORMAL = sky;
		ROUGHNESS = 0.3;
		SPECULAR = 0.5;
		RADIANCE = vec4(0.0);
		LIGHT_VERTEX = straight;
		// A nearer wave comes first, and keeps the farther ones from darkening it again.
		DEPTH = straight_depth * (1.0 + 1e-4 * own_depth / straight_depth) + 1e-7;
	}
	// A diver sees it in the light at the eye, as the haze is.
	vec4 baked = baked_irradiance(is_diving ? vec3(0.0) : LIGHT_VERTEX, INV_VIEW_MATRIX);
	IRRADIANCE = baked;
	RADIANCE = with_sky_occlusion(RADIANCE, baked);
	if ((is_covered && wetness <= 0.0) || is_hidden(UV2, FRONT_FACING)) {
		discard;
	}
}
