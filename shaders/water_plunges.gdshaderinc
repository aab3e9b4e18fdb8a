// The boils where falls enter a volume.

#include "constants.gdshaderinc"

uniform int plunge_count;
// Where falls enter: x, z, radius, and the flow times its speed.
uniform vec4 plunges[SETPIECE_MAX_PLUNGES];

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
