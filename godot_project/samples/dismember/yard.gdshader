shader_type spatial;

// A round yard of trodden sand, in a meadow.

#include "res://addons/setpiece/shaders/noise.gdshaderinc"

uniform vec3 sand : source_color = vec3(0.76, 0.62, 0.42);
uniform vec3 earth : source_color = vec3(0.6, 0.45, 0.3);
uniform vec3 grass : source_color = vec3(0.36, 0.5, 0.2);
uniform float radius = 12.5;

varying vec2 place;

void vertex() {
	place = VERTEX.xz;
}

void fragment() {
	float patches = 0.6 * value_noise(place * 0.5) + 0.3 * value_noise(place * 1.7) + 0.1 * value_noise(place * 7.0);
	float grit = mix(value_noise(place * 38.0), 0.5, smoothstep(0.01, 0.05, length(fwidth(place))));
	vec3 ground = mix(earth, sand, smoothstep(0.25, 0.65, patches)) * mix(0.88, 1.1, grit);
	vec3 meadow = grass * mix(0.65, 1.25, patches) * mix(0.8, 1.2, grit);
	ALBEDO = mix(ground, meadow, smoothstep(-0.3, 0.3, length(place) - radius + 4.0 * (patches - 0.5) + grit - 0.5));
	ROUGHNESS = 1.0;
	SPECULAR = 0.1;
}
