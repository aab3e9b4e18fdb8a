shader_type spatial;
render_mode cull_disabled, depth_draw_always, world_vertex_coords;

// The surface of a WaterVolume, with waves, and foam on crests and round what it touches.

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
#include "water_point.gdshaderinc"

// Where a river goes on as a fall, or far away.
uniform vec3 river_brink = vec3(1e9);

// A river's metres across and along. Godot 4.4 has only half precision for UV on Mobile.
varying vec2 course;
// The standard deviations of the surface's height and of its slope.
varying flat vec2 sea_state;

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
	eye_depth = UV2.x == WATER_GRID ? water_level + over_eye - CAMERA_POSITION_WORLD.y : 0.0;
	vec2 aside = abs((eye - MODEL_MATRIX[3].xz) * water_axes(MODEL_MATRIX));
	is_eye_inside = float(UV2.x == WATER_RIVER || all(lessThan(aside, water_size.xz / 2.0)));
	// The water has a clock of its own, but the editor redraws only for shaders that name TIME.
	VERTEX.y += 0.0 * TIME;
}

float floor_depth() {
	return water_size.y;
}

bool is_hidden(vec2 uv2, bool is_front) {
	return water_is_hidden(world_position, uv2);
}

SurfacePoint describe(vec3 base, vec2 uv2, float spacing, float gap) {
	bool is_river = round(uv2.x) == WATER_RIVER;
	vec2 state = sea_state;
	vec2 base_slope = is_river ? -base.xz / base.y : vec2(0.0);
	float rapids = smoothstep(0.03, 0.35, length(base_slope));
	float unrest = is_river ? 0.35 + rapids : smoothstep(0.0, 0.45, sqrt(state.x * state.y * 3.0));
	vec2 place = is_river ? course - vec2(0.0, water_motion.z) : rest - water_motion.xy;
	vec2 swell = state.x > 0.0 ? wave_slope(rest, spacing) : vec2(0.0);
	vec2 fine = ripple_strength * ripples(place, unrest);
	if (is_river) {
		vec2 ahead = vec2(sin(uv2.y), cos(uv2.y));
		fine = vec2(ahead.y, -ahead.x) * fine.x + ahead * fine.y;
	}
	vec3 marked = rings(world_position, spacing) + boil(world_position, spacing);
	float lapping = (0.5 + 0.15 * unrest) * (1.0 - smoothstep(0.0, 1.0, gap / max(foam_width * (1.0 + 2.5 * unrest), 1e-4)));
	float crests = state.x > 0.0 ? whitecaps(rest, state, spacing) : 0.0;
	// Light comes through the thin water of a crest.
	float thin = smoothstep(-0.5, 2.5, (world_position.y - water_level) / max(state.x, 0.05)) * float(!is_river);

	SurfacePoint point = plain_point();
	point.slope = base_slope + swell + fine + marked.xy;
	point.lens = swell + fine + 0.3 * marked.xy;
	point.unrest = unrest;
	point.foam = foam_cover(lace(place), max(max(lapping, crests), max(0.55 * rapids, marked.z)));
	point.foam_albedo = foam_color;
	point.body = water_deep + water_shallow * 0.16 * min(crests + marked.z, 1.0);
	point.backlight = water_shallow * 0.1 * thin * unrest;
	// What sloshes in a boat is murky, so that it is seen.
	point.murk = round(uv2.x) == WATER_BILGE ? 0.25 * water_clarity : 0.0;
	// The view leaves a river at its brink, however far off the ground behind is. Its fall would show through it dithered.
	float to_brink = max(distance(world_position, river_brink) - 0.5 * water_size.x, 0.0);
	point.max_path = water_size.y + 2.0 * to_brink;
	point.sight = smoothstep(1.0, 5.0, to_brink);
	return point;
}

#include "water_shading.gdshaderinc"
