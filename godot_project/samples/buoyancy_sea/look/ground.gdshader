shader_type spatial;

// Rippled sand low down, grass above it, and rock where it is steep.

#include "res://addons/setpiece/shaders/noise.gdshaderinc"

uniform vec3 sand : source_color = vec3(0.84, 0.75, 0.57);
uniform vec3 lush : source_color = vec3(0.22, 0.35, 0.14);
uniform vec3 dry : source_color = vec3(0.5, 0.53, 0.25);
uniform vec3 dark_rock : source_color = vec3(0.29, 0.28, 0.27);
uniform vec3 pale_rock : source_color = vec3(0.58, 0.54, 0.47);

varying vec3 place;
varying vec3 facing;

void vertex() {
	place = VERTEX;
	facing = NORMAL;
}

void fragment() {
	vec3 up = normalize(facing);
	vec2 point = place.xz + 300.0 + place.y * vec2(0.6, -0.8);
	float nearness = 1.0 - smoothstep(0.05, 0.3, length(fwidth(place)));
	float patches = value_noise(0.06 * point);
	float mottle = 0.6 * value_noise(0.35 * point) + 0.4 * value_noise(1.3 * point);
	float grain = (value_noise(13.0 * point) - 0.5) * nearness;

	float ripple = sin(13.0 * place.z + 9.0 * value_noise(0.8 * point) + 14.0 * mottle) * nearness;
	float wrack = 1.0 - smoothstep(0.0, 0.06, abs(place.y - 0.8 - 0.25 * mottle));
	wrack *= smoothstep(0.5, 0.8, value_noise(3.0 * point));
	vec3 beach = sand * (0.86 + 0.1 * patches + 0.1 * mottle + 0.1 * grain) * (1.0 - 0.55 * wrack);
	beach *= 1.0 - 0.5 * smoothstep(0.6, 0.8, patches + 0.3 * mottle - 0.15) * (1.0 - smoothstep(-4.5, -2.5, place.y));

	vec3 grass = mix(lush, dry, 0.55 * patches + 0.35 * mottle + 0.4 * (1.0 - smoothstep(2.0, 5.0, place.y)));
	float grassy = smoothstep(1.9, 2.3, place.y + 1.3 * (mottle - 0.5) + 0.3 * grain);

	float strata = value_noise(vec2(0.15 * point.x, 1.4 * place.y + 3.0 * mottle + 60.0));
	vec3 rock = mix(dark_rock, pale_rock, 0.6 * strata + 0.4 * mottle + 0.2 * grain);
	rock *= mix(0.55, 1.0, smoothstep(0.0, 0.12, fract(3.0 * strata + mottle)));
	float bare = 1.0 - smoothstep(0.73, 0.76, up.y + 0.2 * (mottle - 0.5) - 0.13 * (1.0 - grassy));

	ALBEDO = mix(mix(beach, grass * (1.0 + 0.4 * grain), grassy), rock, bare);
	ROUGHNESS = 0.95;
	SPECULAR = 0.15;
	vec3 tilt = mix(vec3(0.03, 0.0, 0.07) * ripple * (1.0 - grassy), vec3(strata - 0.5, 0.0, mottle - 0.5), bare);
	NORMAL = mat3(VIEW_MATRIX) * normalize(up + tilt);
}
