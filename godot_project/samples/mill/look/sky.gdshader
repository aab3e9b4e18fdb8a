shader_type sky;

// Dusk: an amber afterglow under streaks of cloud, the first stars, and ranges of hills.

#include "res://addons/setpiece/shaders/noise.gdshaderinc"

// Colours are mixed in sRGB, as a painter would.
const vec3 ZENITH = vec3(0.3, 0.42, 0.66);
const vec3 BLUE = vec3(0.17, 0.29, 0.53);
const vec3 MAUVE = vec3(0.48, 0.43, 0.6);
const vec3 ROSE = vec3(0.88, 0.54, 0.43);
const vec3 AMBER = vec3(1.0, 0.68, 0.35);
const vec3 HILLS = vec3(0.22, 0.28, 0.46);
const vec2 SUNSET = vec2(0.0, -1.0);

float billows(vec2 place) {
	return 0.55 * value_noise(place) + 0.27 * value_noise(place * 2.3) + 0.12 * value_noise(place * 5.1)
			+ 0.06 * value_noise(place * 11.0);
}

void sky() {
	float height = EYEDIR.y + 0.02;
	float bearing = atan(EYEDIR.x, -EYEDIR.z);
	float glow = pow(0.5 + 0.5 * dot(normalize(EYEDIR.xz + 1e-5), SUNSET), 5.0);
	float rise = height / (0.075 + 0.105 * glow);
	vec3 horizon = mix(ROSE, AMBER, glow);
	vec3 color = mix(horizon * (1.0 + 0.15 * glow), ROSE, smoothstep(0.1, 0.45, rise));
	color = mix(color, MAUVE, smoothstep(0.25, 0.65, rise));
	color = mix(color, BLUE, smoothstep(0.45, 1.05, rise));
	color = mix(color, ZENITH, smoothstep(0.25, 0.6, height));

	vec2 stars = vec2(bearing, height) * 110.0;
	float star = step(0.975, hash(floor(stars))) * (1.0 - smoothstep(0.0, 0.2, length(fract(stars) - 0.5)));
	color += star * smoothstep(0.7, 1.2, rise);

	vec2 streaks = vec2(bearing * 4.5 + 20.0, height * 42.0 + bearing * 2.5);
	float cloud = billows(streaks);
	float underside = clamp(0.45 + 5.0 * (cloud - billows(streaks - vec2(0.0, 0.25))), 0.0, 1.0);
	vec3 cloud_color = mix(mix(MAUVE, BLUE, 0.35), mix(AMBER * 1.1, ROSE, smoothstep(0.2, 0.8, rise)), underside);
	color = mix(color, cloud_color, 0.8 * smoothstep(0.54, 0.68, cloud) * (1.0 - smoothstep(0.1, 0.3, height)));

	for (float range = 0.0; range < 3.0; range++) {
		float crest = 0.005 - 0.024 * range + 0.085 * billows(vec2(bearing * (5.0 + range) + 30.0, 7.0 * range + 2.0));
		vec3 hill = mix(mix(MAUVE, horizon, 0.3), HILLS, 0.25 + 0.33 * range);
		hill = mix(hill, mix(MAUVE, horizon, 0.15), 0.55 * smoothstep(0.0, 0.06, crest - height));
		color = mix(color, hill, (1.0 - smoothstep(-0.0006, 0.0006, height - crest)));
	}
	color = mix(color, HILLS * 0.6, (1.0 - smoothstep(-0.3, -0.08, height)));
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	COLOR = color;
#else
	COLOR = pow(color, vec3(2.2));
#endif
}
