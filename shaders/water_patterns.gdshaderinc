// The whitecaps, rings and boils of a volume's surface, whose shader declares their parameters.

#include "constants.gdshaderinc"

uniform int mark_count;
// For each: x, z, radius and age; strength, and whether it is a wake.
uniform vec4 marks[SETPIECE_DECAL_VECTORS];

uniform int plunge_count;
// Where falls enter: x, z, radius, and the flow times its speed.
uniform vec4 plunges[SETPIECE_MAX_PLUNGES];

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
		vec4 mark = marks[SETPIECE_VECTORS_PER_DECAL * index];
		vec4 kind = marks[SETPIECE_VECTORS_PER_DECAL * index + 1];
		vec2 offset = position.xz - mark.xy;
		float away = length(offset) + 1e-4;
		float size = 0.12 + 0.4 * mark.z + 0.1 * mark.w;
		float lead = (away - mark.z - sqrt(2.5 * size) * mark.w) / size;
		if (lead < 2.0) {
			float life = 1.0 - mark.w / SETPIECE_DECAL_SECONDS;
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
