shader_type sky;

// An afternoon sky whose clouds thicken and darken into a storm.

#include "res://addons/setpiece/shaders/noise.gdshaderinc"

uniform float overcast : hint_range(0.0, 1.0) = 0.0;
uniform vec3 horizon : source_color = vec3(0.76, 0.83, 0.89);
uniform vec3 zenith : source_color = vec3(0.16, 0.38, 0.72);
uniform vec3 fair_shade : source_color = vec3(0.58, 0.65, 0.76);
uniform vec3 fair_light : source_color = vec3(1.0, 0.97, 0.92);
uniform vec3 storm_shade : source_color = vec3(0.17, 0.2, 0.25);
uniform vec3 storm_light : source_color = vec3(0.46, 0.5, 0.55);

float billows(vec2 place) {
	float sum = 0.0;
	for (float scale = 1.0; scale < 50.0; scale *= 2.1) {
		place = mat2(vec2(0.8, 0.6), vec2(-0.6, 0.8)) * place;
		sum += value_noise(place * scale + 37.0 * scale) / scale;
	}
	return sum / 1.9;
}

void sky() {
	float height = abs(EYEDIR.y);
	float to_sun = max(dot(EYEDIR, LIGHT0_DIRECTION), 0.0);
	vec3 glow = LIGHT0_COLOR * (0.22 * pow(to_sun, 6.0) + 0.4 * pow(to_sun, 80.0)) * (1.0 - 0.8 * overcast);
	vec3 clear = mix(mix(zenith, storm_light, overcast), horizon, pow(1.0 - height, 6.0));
	clear += LIGHT0_COLOR * 6.0 * pow(to_sun, 4000.0) * (1.0 - overcast);

	vec2 place = 1.2 * EYEDIR.xz / (height + 0.18);
	float density = billows(place);
	float thickness = density - mix(0.55, 0.1, sqrt(overcast));
	float lit = 0.75 + 3.5 * (density - billows(place * 0.97 + 0.12 * LIGHT0_DIRECTION.xz)) * (1.0 - 0.6 * overcast)
			- 2.0 * max(density - mix(0.55, 0.33, overcast), 0.0);
	vec3 shade = mix(fair_shade, storm_shade, 1.0 - pow(1.0 - overcast, 2.0));
	vec3 light = mix(1.15 * fair_light, storm_light, 1.0 - pow(1.0 - overcast, 2.0));
	COLOR = mix(clear, mix(shade, light, clamp(lit, 0.0, 1.0)), smoothstep(0.0, 0.14, thickness));
	COLOR = mix(horizon, COLOR + glow, smoothstep(0.0, 0.09, height));
}
