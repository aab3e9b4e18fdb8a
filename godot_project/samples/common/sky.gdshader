shader_type sky;

// A summer sky with a sun and a layer of clouds.

#include "res://addons/setpiece/shaders/noise.gdshaderinc"

uniform vec3 zenith : source_color = vec3(0.17, 0.4, 0.76);
uniform vec3 horizon : source_color = vec3(0.72, 0.83, 0.92);
uniform vec3 cloud_shade : source_color = vec3(0.62, 0.69, 0.8);
uniform float cover : hint_range(0.0, 1.0) = 0.45;

float billows(vec2 place) {
	float sum = 0.0;
	for (float scale = 1.0; scale < 40.0; scale *= 2.1) {
		sum += value_noise(place * scale + 37.0 * scale) / scale;
	}
	return sum / 1.9;
}

void sky() {
	float height = abs(EYEDIR.y);
	float to_sun = max(dot(EYEDIR, LIGHT0_DIRECTION), 0.0);
	COLOR = mix(zenith, horizon, pow(1.0 - height, 5.0))
			+ LIGHT0_COLOR * (0.25 * pow(to_sun, 24.0) + 4.0 * pow(to_sun, 3000.0));
	vec2 place = 1.3 * EYEDIR.xz / (height + 0.16);
	float thickness = billows(place) + cover - 1.0;
	float lit = clamp(0.6 + 4.0 * (billows(place) - billows(place * 0.97 + 0.1 * LIGHT0_DIRECTION.xz))
			- thickness, 0.0, 1.0);
	COLOR = mix(COLOR, mix(cloud_shade, vec3(1.05), lit),
			smoothstep(0.0, 0.16, thickness) * smoothstep(0.0, 0.09, height));
}
