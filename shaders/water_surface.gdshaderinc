// The surface of a WaterVolume, with waves and wakes, foam on crests and round what it touches, and wet sand.

#include "fog.gdshaderinc"
#include "water_mesh.gdshaderinc"
#include "water_light.gdshaderinc"
#include "water_sea.gdshaderinc"

uniform vec3 foam_color : source_color = vec3(0.93, 0.96, 0.98);
// How deep the water may be and still foam, in metres.
uniform float foam_width : hint_range(0.0, 3.0) = 0.2;
uniform float crest_foam : hint_range(0.0, 2.0) = 1.0;
uniform float ripple_strength : hint_range(0.0, 3.0) = 1.0;
#ifdef WATER_LOW_QUALITY
const int reflection_steps = 0;
#else
// Steps of the search for what the surface mirrors on the screen. At 0 it mirrors only the sky.
uniform int reflection_steps : hint_range(0, 32) = 14;
#endif

#include "water_plunges.gdshaderinc"
#include "water_point.gdshaderinc"

// Where a river goes on as a fall, or far away.
uniform vec3 river_brink = vec3(1e9);
uniform bool shows_wake_foam = true;

// How much water darkens sand.
const float WETNESS = 0.4;

// A river's metres across and along. Godot 4.4 has only half precision for UV on Mobile.
varying vec2 course;
// The middle of the surface, and its own x axis.
varying flat vec4 box;

void vertex() {
	vec3 camera = CAMERA_POSITION_WORLD;
	// An orthogonal camera may stand at any distance, so the detail goes where it looks.
	if (PROJECTION_MATRIX[3][3] > 0.5 && INV_VIEW_MATRIX[2].y > 0.05 && UV2.x == WATER_GRID) {
		camera -= INV_VIEW_MATRIX[2].xyz * max(camera.y - water_level, 0.0) / INV_VIEW_MATRIX[2].y;
	}
	vec3 cell = grid_vertex(UV, UV2, MODEL_MATRIX, camera);
	vec2 at_rest = MODEL_MATRIX[3].xz + water_axes(MODEL_MATRIX) * clamp(cell.xy, -water_size.xz / 2.0, water_size.xz / 2.0);
	vec3 still = vec3(at_rest.x, MODEL_MATRIX[3].y, at_rest.y);
	// Most of the grid is beside or behind the camera, and needs no waves.
	vec4 clip = PROJECTION_MATRIX * VIEW_MATRIX * vec4(still, 1.0);
	float margin = (4.0 * cell.z + 8.0 * sea_state.x + 2.0) * (1.5 + abs(PROJECTION_MATRIX[0][0]));
	if (UV2.x == WATER_GRID && abs(clip.x) > clip.w + margin) {
		VERTEX = still;
	} else {
		VERTEX = water_vertex(VERTEX, UV, UV2, MODEL_MATRIX, camera, at_rest);
	}
	world_position = VERTEX;
	rest = at_rest;
	course = CUSTOM0.xy;
	box = vec4(MODEL_MATRIX[3].xz, water_axes(MODEL_MATRIX)[0]);
	vec2 eye = CAMERA_POSITION_WORLD.xz;
	vec2 aside = abs((eye - MODEL_MATRIX[3].xz) * water_axes(MODEL_MATRIX));
	is_eye_inside = float(UV2.x == WATER_RIVER || all(lessThan(aside, water_size.xz / 2.0)));
	eye_depth = UV2.x == WATER_GRID && is_eye_inside > 0.5 ? water_level - CAMERA_POSITION_WORLD.y : 0.0;
	if (eye_depth != 0.0 && abs(eye_depth) < 5.0 * sea_state.x + 1.0) {
		eye_depth += wave_displacement(eye - wave_displacement(eye, 0.0).xz, 0.0).y;
	}
	// From a dry dock, the surface is seen from either side.
	eye_depth *= float(!is_in_dry_space(CAMERA_POSITION_WORLD));
	// The water has a clock of its own, but the editor redraws only for shaders that name TIME.
	VERTEX.y += 0.0 * TIME;
}

float floor_depth() {
	return water_size.y;
}

bool is_hidden(vec2 uv2, bool is_front) {
	return water_is_hidden(world_position, uv2);
}

// How far a ray from the surface runs within the water's sides.
float way_to_sides(vec3 direction, vec2 uv2) {
	mat2 axes = mat2(box.zw, vec2(-box.w, box.z));
	vec2 heading = direction.xz * axes;
	vec2 metres = (water_size.xz / 2.0 - (world_position.xz - box.xy) * axes * sign(heading)) / max(abs(heading), 1e-6);
	return is_tile || round(uv2.x) == WATER_RIVER ? 1e9 : max(min(metres.x, metres.y), 0.0);
}

// How wet the ground is at a point over the water: up to where the waves run.
float wetness_at(vec3 ground) {
	float height = ground.y - water_level;
	float wetness = 0.0;
	if (has_shore && height < 0.05 + 2.0 * sea_state.x && height > -4.0 * sea_state.x && !is_in_dry_space(ground)) {
		Shoaling shoaling = shoaling_at(ground.xz);
		float reach = (0.03 + 0.42 * shoaling.offshore) * (0.8 + 0.3 * textureLod(sea_patterns, vec3(0.015 * ground.xz, 1.0), 2.0).g);
		// A hull, or whoever stands on the beach, is not the ground.
		float is_ground = 1.0 - smoothstep(0.1, 0.2, (abs(height + shoaling.depth) - 0.03 * shore_placement.z));
		wetness = WETNESS * is_ground * (1.0 - smoothstep(0.7 * reach, reach, height));
	}
	return wetness;
}

// A wave that is too high for its depth breaks down its front, and leaves its foam behind.
float surf(WaveSum sum, Shoaling shoaling) {
	float height = 2.0 * length(sum.signal) / max(shoaling.allowed, 1e-3);
	float age = fract((0.75 - atan(sum.signal.y, sum.signal.x + 1e-9)) / TAU);
	float bore = smoothstep(0.0, 0.06, age) * exp(-4.5 * age) * 1.5 * smoothstep(0.65, 1.15, height);
	return (bore + 0.22 * smoothstep(0.9, 2.0, shoaling.breaking)) * smoothstep(0.45, 0.9, shoaling.breaking)
			* smoothstep(0.05, 0.35, shoaling.offshore);
}

// The sunlight that comes through a crest toward the eye.
float translucency(vec3 direction, vec2 slope) {
	float toward_sun = sun_count > 0 ? max(dot(direction.xz, suns[0].xz), 0.0) : 0.0;
	return (0.25 + 1.5 * toward_sun * toward_sun * toward_sun) * smoothstep(-0.05, 0.4, dot(slope, direction.xz));
}

SurfacePoint describe(vec3 base, vec2 uv2, vec3 direction, float gap) {
	bool is_river = round(uv2.x) == WATER_RIVER;
	float is_open = float(round(uv2.x) != WATER_BILGE);
	mat2 pixel = mat2(dFdx(rest), dFdy(rest));
	float spacing = max(length(pixel[0]), length(pixel[1]));
	// As the anisotropic filter has it.
	float sharp_spacing = max(min(length(pixel[0]), length(pixel[1])), spacing / 4.0);
	vec2 base_slope = is_river ? -base.xz / base.y : vec2(0.0);
	float rapids = smoothstep(0.03, 0.35, length(base_slope));
	vec2 place = is_river ? course - vec2(0.0, water_motion.z) : rest - water_motion.xy;

	Shoaling shoaling = shoaling_at(rest);
	WaveSum sum = no_waves();
	Breaking breaking = Breaking(vec4(0.0), vec4(0.0), vec4(0.0));
	float unseen = 0.0;
	for (int index = 0; index < wave_count; index++) {
		vec4 term = wave_terms[index];
		float share = 0.0;
		if (length(term.xy * pixel) < 2.0) {
			LocalWave wave = local_wave(index, rest, shoaling);
			share = is_open * (1.0 - smoothstep(0.6, 2.0, length(wave.wavenumber * pixel)));
			add_wave(sum, wave, share);
			if (sea_breaking[index].x > 0.0) {
				add_breaking(breaking, index, wave.turn, share);
			}
		}
		unseen += term.z * term.z * dot(term.xy, term.xy) * (1.0 - share * share);
	}
	unseen *= 0.5 * shoaling.gains.x * shoaling.gains.x;
	vec2 swell = slope_of(sum, shoaling);
	float shelter = min(shoaling.gains.x, 1.0) * is_open;
	float windiness = is_river ? 0.0 : smoothstep(0.5, 2.5, sea_wind.z);
	float unrest = is_river ? 0.35 + rapids : smoothstep(0.0, 12.0, sea_wind.z) * shelter;

	vec4 wake = wake_at(world_position.xz, 1.5 * sharp_spacing) * is_open;
	// The steep crests of a wake break.
	float steep_foam = 0.6 * smoothstep(0.16, 0.5, length(wake.yz)) * smoothstep(0.0, 0.2, wake.x);
	// Wavelets break up the light on a wake more than they would on a real one, so it is shaded as if it were steeper.
	wake.yz *= 1.0 + 0.8 * windiness;
	float wake_foam = shows_wake_foam ? 0.92 * pow(clamp(wake.w, 0.0, 1.1), 0.6) + steep_foam : 0.0;
	vec4 fine = vec4(0.0);
	float crests = 0.0;
	float far_crests = 0.0;
	if (windiness < 1.0) {
		fine.xy = ripples(place, unrest) * (1.0 - windiness);
		if (is_river) {
			vec2 ahead = vec2(sin(uv2.y), cos(uv2.y));
			fine.xy = vec2(ahead.y, -ahead.x) * fine.x + ahead * fine.y;
		}
	}
	if (windiness > 0.0) {
		float gusts = gusts_at(place, water_motion.w, spacing);
		// Churned water is smooth, so a ship's track shows long after its foam.
		float smoothness = 0.6 * smoothstep(0.0, 0.15, wake_foam);
		fine += windiness * wavelets(rest, pixel, sharp_spacing, shelter, (0.7 + 0.6 * gusts) * (1.0 - smoothness));
		crests = crest_foam * whitecap_amount(breaking, breaking_threshold(gusts) - 2.2 * fine.z + 3.0 * (1.0 - shelter));
		far_crests = crest_foam * sea_wind.w * shelter * shelter * smoothstep(0.05, 0.3, spacing / sea_state.w) * 2.0 * gusts;
		if (has_shore) {
			crests = max(crests, crest_foam * surf(sum, shoaling));
		}
	}
	fine *= vec4(vec3(ripple_strength), ripple_strength * ripple_strength);
	vec3 boiled = boil(world_position, spacing);
	float lapping = is_open * (0.42 + 0.2 * unrest) * (1.0 - smoothstep(0.0, 1.0, gap / max(foam_width * (0.6 + 1.5 * unrest), 1e-4)));
	float amount = max(max(crests, wake_foam), max(0.5 * rapids, 1.0 - exp(-boiled.z)));
	vec2 foam = vec2(0.0);
	if (amount + lapping > 0.01) {
		foam = foam_at(place + 0.15 * fine.xy, pixel, max(amount, lapping) + 0.3 * min(amount, lapping), sharp_spacing);
	}
	// Light comes through the thin water of a crest.
	float rise = (world_position.y - water_level) / max(2.0 * sea_state.x * max(shoaling.gains.x, shoaling.gains.y), 0.25);
	float thin = smoothstep(-0.6, 1.4, rise + 1.5 * fine.z) * float(!is_river) * min(4.0 * (sea_state.x + abs(wake.x)), 1.0);

	SurfacePoint point = plain_point();
	point.slope = base_slope + swell + wake.yz + fine.xy + boiled.xy;
	point.lens = swell + wake.yz + fine.xy + 0.3 * boiled.xy;
	point.calm_slope = base_slope + 0.6 * (swell + wake.yz) + 0.3 * (fine.xy + boiled.xy);
	point.scatter = sqrt(sea_state.y + sea_state.z) * shelter * windiness;
	point.roughness = mix(calm_roughness(unrest, spacing), 0.8 * sqrt(sqrt(unseen + fine.w + 0.01 * sea_state.z * shelter)), windiness);
	point.lean = 0.04 + 0.9 * sqrt(unseen + fine.w) + 0.2 * unrest * smoothstep(0.2, 8.0, spacing) * (1.0 - windiness);
	point.foam = min(foam.x + far_crests, 1.0);
	point.foam_albedo = foam_color * mix(0.78, 1.0, foam.y);
	float bubbles = smoothstep(0.0, 0.9, amount) + 0.2 * smoothstep(0.0, 0.5, wake.x);
	// A face that leans toward the eye shows the dark deep, and one that leans away the light just under the surface.
	float leaning = dot(3.2 * wake.yz + 1.3 * swell + 0.9 * fine.xy, normalize(direction.xz + 1e-4)) * length(direction.xz);
	point.body = water_deep * exp2(-clamp(1.6 * leaning, -0.9, 1.5)) + water_shallow * (0.2 * bubbles + 0.13 * thin * thin * translucency(direction, swell + wake.yz + 0.6 * fine.xy));
	// What sloshes in a boat is murky, so that it is seen, and so is water that is full of bubbles.
	point.murk = water_clarity * (0.25 * (1.0 - is_open) + 0.6 * bubbles * min(gap, 1.0));
	// The view leaves a river at its brink, however far off the ground behind is. Its fall would show through it dithered.
	float to_brink = max(distance(world_position, river_brink) - 0.5 * water_size.x, 0.0);
	point.max_path = min(water_size.y + 2.0 * to_brink, way_to_sides(direction, uv2));
	point.sight = smoothstep(1.0, 5.0, to_brink);
	point.bed_shade = has_shore ? 1.0 - WETNESS * (1.0 - smoothstep(0.2, 2.0, gap)) * float(shoaling.depth < 2.0 + shoaling.offshore) : 1.0;
	return point;
}

#include "water_shading.gdshaderinc"
