shader_type spatial;
render_mode cull_disabled, depth_draw_always, world_vertex_coords;

// A water surface that refracts, reflects, darkens with depth, and foams on crests and round what it touches.

#include "water_mesh.gdshaderinc"
#include "water_light.gdshaderinc"

uniform vec3 foam_color : source_color = vec3(0.93, 0.96, 0.98);
// How deep the water may be and still foam, in metres.
uniform float foam_width : hint_range(0.0, 3.0) = 0.2;
uniform float crest_foam : hint_range(0.0, 2.0) = 1.0;
uniform float ripple_strength : hint_range(0.0, 3.0) = 1.0;
// Steps of the search for what the surface mirrors on the screen. At 0 it mirrors only the sky.
uniform int reflection_steps : hint_range(0, 32) = 14;

uniform int mark_count;
// Two for each: x, z, radius and age; strength, and whether it is a wake.
uniform vec4 marks[96];

uniform int plunge_count;
// Where falls enter: x, z, radius, and the flow times its speed.
uniform vec4 plunges[16];

const float MARK_SECONDS = 4.0;
const float REFRACTIVE_INDEX = 1.33;

varying vec3 world_position;
varying vec2 rest;
// The standard deviations of the surface's height and of its slope.
varying flat vec2 sea_state;
varying flat float eye_depth;

void vertex() {
	vec2 at_rest;
	VERTEX = water_vertex(VERTEX, UV, UV2, MODEL_MATRIX, CAMERA_POSITION_WORLD, at_rest);
	world_position = VERTEX;
	rest = at_rest;
	vec2 variance = vec2(0.0);
	for (int index = 0; index < wave_count && UV2.x != WATER_BILGE; index++) {
		vec4 term = wave_terms[index];
		variance += 0.5 * term.z * term.z * vec2(1.0, dot(term.xy, term.xy));
	}
	sea_state = sqrt(variance);
	vec2 eye = CAMERA_POSITION_WORLD.xz;
	float over_eye = wave_displacement(eye - wave_displacement(eye, 0.0).xz, 0.0).y;
	eye_depth = UV2.x == WATER_GRID || UV2.x == WATER_GRID_SEAM ? water_level + over_eye - CAMERA_POSITION_WORLD.y : 0.0;
	// The water has a clock of its own, but the editor redraws only for shaders that name TIME.
	VERTEX.y += 0.0 * TIME;
}

vec2 ripple(vec2 uv) {
	return (texture(water_ripples, uv).xy - 0.5) * vec2(-1.0, 1.0);
}

// The slope of the ripples that are too fine for waves. `unrest` is from 0 for a pool to 1 for a gale.
vec2 ripples(vec2 place, float unrest) {
	float time = water_motion.w;
	vec2 broad = ripple(place * 0.03 + time * vec2(0.013, 0.004))
			+ ripple(TURN * place * 0.04 - time * vec2(0.011, 0.012)) * TURN;
	vec2 fine = ripple(place * 0.13 + time * vec2(0.03, 0.017))
			+ ripple(TURN * place * 0.21 - time * vec2(0.014, 0.043)) * TURN;
	fine += 0.6 * unrest * ripple(place * 0.53 + time * vec2(-0.05, 0.06));
	return ripple_strength * (broad * mix(0.04, 0.42, unrest) + fine * mix(0.2, 0.55, unrest));
}

// Crests foam where the waves squeeze the water, and leave the foam a little behind them.
float whitecaps(vec2 at_rest, vec2 state, float spacing) {
	float squeeze = 0.0;
	for (int index = 0; index < wave_count; index++) {
		vec4 term = wave_terms[index];
		squeeze += length(term.xy) * term.z * wave_share(term, 0.5 * spacing)
				* cos(dot(term.xy, at_rest) + term.w + 0.45);
	}
	float storm = smoothstep(0.008, 0.07, state.x * state.y);
	return crest_foam * max(storm * smoothstep(0.5, 3.0, squeeze / max(state.y, 1e-3)), smoothstep(0.4, 0.9, squeeze));
}

// The slope of the rings that bodies have made, and their foam.
vec3 rings(vec3 position, float spacing) {
	vec3 sum = vec3(0.0);
	for (int index = 0; index < mark_count; index++) {
		vec4 mark = marks[2 * index];
		vec4 kind = marks[2 * index + 1];
		vec2 offset = position.xz - mark.xy;
		float away = length(offset) + 1e-4;
		float size = 0.12 + 0.4 * mark.z + 0.1 * mark.w;
		float lead = (away - mark.z - sqrt(2.5 * size) * mark.w) / size;
		if (lead < 2.0) {
			float life = 1.0 - mark.w / MARK_SECONDS;
			float bell = exp(-lead * lead * (lead < 0.0 ? 0.3 : 1.5)) * life * life * smoothstep(0.0, 0.15, mark.w);
			float tilt = sin(5.0 * lead) * bell * (0.25 + 0.5 * kind.x) * (1.0 - 0.65 * kind.y)
					* (1.0 - smoothstep(0.1, 0.5, spacing / size));
			float patch = 1.0 - smoothstep(0.3, 1.0, away / (mark.z * (1.3 + kind.x * sqrt(mark.w))));
			sum += vec3(offset / away * tilt, patch * life * life * kind.x * mix(2.0 * life, 0.36, kind.y));
		}
	}
	return sum;
}

// The slope of the rings that run out from under falls, and their foam.
vec3 boil(vec3 position, float spacing) {
	vec3 sum = vec3(0.0);
	for (int index = 0; index < plunge_count; index++) {
		vec4 plunge = plunges[index];
		vec2 offset = position.xz - plunge.xy;
		float away = length(offset) + 1e-4;
		float size = 0.15 + 0.7 * pow(plunge.w, 0.35);
		float beyond = max(away - 0.35 * plunge.z, 0.0) / (size + 0.3 * plunge.z);
		if (beyond < 4.0) {
			vec2 outward = offset / away;
			float travel = 2.0 * beyond - 2.0 * water_motion.w;
			float churn = textureLod(water_cells, 0.09 * outward + 0.05 * vec2(travel, 0.5 * travel), 1.0).r;
			float tilt = sin(TAU * travel + 7.0 * churn) * 0.3 * exp(-0.6 * beyond) * (1.0 - 0.25 * beyond)
					* (1.0 - smoothstep(0.05, 0.25, spacing / size));
			float froth = (1.7 * exp(-3.0 * beyond) + 0.45 * exp(-0.5 * beyond) * (1.0 - 0.25 * beyond)) * (0.5 + churn);
			sum = vec3(sum.xy + outward * tilt, max(sum.z, froth * smoothstep(0.0, 0.02, plunge.w)));
		}
	}
	return sum;
}

// Lace that closes up as `amount` goes to 1.
float foam_pattern(vec2 place, float amount) {
	float time = water_motion.w;
	place += 0.5 * ripple(place * 0.11 + time * 0.012);
	place += 0.12 * ripple(place * 0.47 - time * 0.02);
	float lace = 0.5 * texture(water_cells, place * 0.13).r
			+ 0.35 * texture(water_cells, TURN * place * 0.41 + time * 0.02).r;
	float bubbles = texture(water_cells, place * 1.7).r;
	return smoothstep(0.0, 0.5, lace + 0.22 * bubbles + 0.75 * (1.0 - exp(-1.5 * amount)) - 0.62)
			* smoothstep(0.0, 0.3, amount);
}

// What a ray in view space meets on the screen, and how sure that is.
vec4 mirrored(vec3 from, vec3 direction, vec3 up, mat4 projection, mat4 inverse_projection) {
	direction += up * max(0.03 - dot(direction, up), 0.0);
	float near = 0.0;
	float far = 0.06 + 0.008 * length(from);
	float growth = pow(250.0, 1.0 / float(max(reflection_steps, 1)));
	vec4 found = vec4(0.0);
	bool is_closing_in = false;
	for (int attempt = 0; attempt < reflection_steps; attempt++) {
		float reach = is_closing_in ? 0.5 * (near + far) : far;
		vec3 point = from + direction * reach;
		vec4 clip = projection * vec4(point, 1.0);
		vec2 uv = 0.5 + 0.5 * clip.xy / clip.w;
		vec2 margin = min(uv, 1.0 - uv);
		vec3 drawn = behind(uv, inverse_projection);
		// What lies on the surface's other side is not mirrored in it.
		float sunk = dot(drawn - from, up) > 0.0 ? drawn.z - point.z : 0.0;
		if (clip.w <= 0.0 || min(margin.x, margin.y) < 0.0) {
			is_closing_in = true;
			far = reach;
		} else if (sunk > 0.0 && sunk < 2.0 * (far - near) + 0.4) {
			found = vec4(uv, 0.0, smoothstep(0.0, 0.06, min(margin.x, margin.y)));
			is_closing_in = true;
			far = reach;
		} else {
			near = reach;
			far *= is_closing_in ? 1.0 : growth;
		}
	}
	return vec4(scene_color(found.xy), found.w);
}

// Something in front of the water must not be bent into it, nor must its antialiased fringe.
bool is_behind(vec2 uv, vec2 fringe, float z, mat4 inverse_projection) {
	float nearest = 0.0;
	for (int corner = 0; corner < 4; corner++) {
		nearest = max(nearest, textureLod(depths, uv
				+ fringe * (vec2(ivec2(corner % 2, corner / 2)) * 2.0 - 1.0), 0.0).r);
	}
	return to_view(uv, nearest, inverse_projection).z < z;
}

void fragment() {
	bool is_river = round(UV2.x) == WATER_RIVER;
	vec2 state = sea_state;
	vec3 base = mat3(INV_VIEW_MATRIX) * NORMAL;
	vec2 base_slope = is_river ? -base.xz / base.y : vec2(0.0);
	float rapids = smoothstep(0.03, 0.35, length(base_slope));
	float unrest = is_river ? 0.35 + rapids : smoothstep(0.0, 0.45, sqrt(state.x * state.y * 3.0));
	vec2 place = is_river ? UV - vec2(0.0, water_motion.z) : rest - water_motion.xy;
	float spacing = length(fwidth(rest));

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

	vec3 straight = behind(SCREEN_UV, INV_PROJECTION_MATRIX);
	vec2 lens = swell + fine + 0.3 * marked.xy;
	vec2 bend = (mat3(VIEW_MATRIX) * vec3(lens.x, 0.0, lens.y)).xy * vec2(1.0, -1.0);
	vec2 bent_uv = SCREEN_UV + bend * 0.5 * min(distance(straight, VERTEX), 1.5) / max(length(VERTEX), 3.0);
	bent_uv = is_behind(bent_uv, 1.5 / VIEWPORT_SIZE, VERTEX.z, INV_PROJECTION_MATRIX) ? bent_uv : SCREEN_UV;
	vec3 bent = behind(bent_uv, INV_PROJECTION_MATRIX);
	vec3 bed = (INV_VIEW_MATRIX * vec4(bent, 1.0)).xyz;
	float lit = caustics(bed, world_position.y - bed.y);

	vec3 shore = (INV_VIEW_MATRIX * vec4(straight, 1.0)).xyz;
	float gap = mix(abs(world_position.y - shore.y), distance(world_position, shore), 0.35);
	float lapping = (0.5 + 0.15 * unrest)
			* (1.0 - smoothstep(0.0, 1.0, gap / max(foam_width * (1.0 + 2.5 * unrest), 1e-4)));
	float crests = state.x > 0.0 ? whitecaps(rest, state, spacing) : 0.0;
	float foam = foam_pattern(place, max(max(lapping, crests), max(0.55 * rapids, marked.z)));

	float metres = FRONT_FACING ? min(distance(bent, VERTEX), 1e4) : length(VERTEX);
	// What sloshes in a boat is murky, so that it is seen.
	metres += round(UV2.x) == WATER_BILGE ? 0.25 * water_clarity : 0.0;
	// Light comes through the thin water of a crest.
	float thin = smoothstep(-0.5, 2.5, (world_position.y - water_level) / max(state.x, 0.05)) * (1.0 - facing)
			* float(!is_river);
	vec3 glow = water_deep + water_shallow * (0.1 * thin * unrest + 0.16 * min(crests + marked.z, 1.0));
	vec3 outward = VIEW_MATRIX[1].xyz * (FRONT_FACING ? 1.0 : -1.0);
	vec4 mirror = mirrored(VERTEX, reflect(-VIEW, normal), outward, PROJECTION_MATRIX, INV_PROJECTION_MATRIX);
	if (FRONT_FACING) {
		float reflected = 0.02 + 0.98 * pow(1.0 - facing, 5.0);
		vec3 through = transmittance(metres + 0.1) * (1.0 - foam) * (1.0 - reflected);
		EMISSION = TO_OUTPUT(scene_color(bent_uv) * lit * through);
		ALBEDO = mix(TO_OUTPUT(glow * veil(metres + 0.1) * (1.0 - 0.6 * reflected)), foam_color, foam);
		NORMAL = normal;
		// Waves that are smaller than a pixel blur what it mirrors.
		ROUGHNESS = mix(0.05 + (0.06 + 0.2 * unrest) * smoothstep(0.02, 1.5, spacing), 0.8, foam);
		SPECULAR = 0.36;
		RADIANCE = mirror;
	} else {
		// From below the sky is seen through a round window, outside which the surface mirrors the deep.
		float window = smoothstep(-0.25, 0.1, facing - sqrt(1.0 - 1.0 / (REFRACTIVE_INDEX * REFRACTIVE_INDEX)));
		float clear = mix(0.08 + 0.6 * facing, 1.0, window);
		vec3 through = transmittance(0.5 * metres) * clear;
		vec3 back = transmittance(metres + 1.0) * mirror.a * (1.0 - clear);
		EMISSION = TO_OUTPUT((scene_color(bent_uv) * through + mirror.rgb * back) * (1.0 - 0.5 * foam));
		ALBEDO = TO_OUTPUT(water_deep * (1.0 - through.g - back.g) + 0.5 * foam * transmittance(metres));
		NORMAL = mat3(VIEW_MATRIX) * vec3(0.0, 1.0, 0.0);
		ROUGHNESS = 1.0;
		SPECULAR = 0.0;
	}
	// From below it gives way to the haze far off, which the air's fog does not tint.
	ALPHA = FRONT_FACING && eye_depth < 0.2 ? 1.0 : 1.0 - smoothstep(0.8, 4.0, length(VERTEX) / water_clarity);
	if (water_is_hidden(world_position, UV2)) {
		discard;
	}
}
