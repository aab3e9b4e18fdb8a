shader_type spatial;

// Mown grass.

#include "res://addons/setpiece/shaders/noise.gdshaderinc"

uniform vec3 lush : source_color = vec3(0.22, 0.34, 0.14);
uniform vec3 dry : source_color = vec3(0.38, 0.46, 0.21);

varying vec2 place;

void vertex() {
	place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xz + 90.0;
}

void fragment() {
	float stripe = smoothstep(-0.3, 0.3, sin(3.5 * place.x));
	ALBEDO = mix(lush, dry, 0.15 * stripe + 0.4 * value_noise(0.6 * place) + 0.4 * value_noise(17.0 * place));
	ROUGHNESS = 1.0;
	SPECULAR = 0.1;
}
