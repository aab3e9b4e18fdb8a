shader_type spatial;
render_mode cull_disabled, specular_disabled;

// Plants in their vertex colours. Alpha marks the leaves, whose tint varies from place to place.

#include "res://addons/setpiece/shaders/noise.gdshaderinc"

varying vec3 facing;

void vertex() {
	vec2 place = MODEL_MATRIX[3].xz + 500.0;
	float dryness = 0.6 * value_noise(0.09 * place) + 0.4 * hash(7.0 * place);
	COLOR.rgb *= mix(vec3(1.0), mix(vec3(0.78, 0.92, 0.95), vec3(1.25, 1.1, 0.9), dryness), COLOR.a);
	facing = mat3(MODELVIEW_MATRIX) * NORMAL;
}

void fragment() {
	ALBEDO = OUTPUT_IS_SRGB ? COLOR.rgb : pow(max(COLOR.rgb, 0.0), vec3(2.2));
	// Both sides of a leaf are lit alike.
	NORMAL = normalize(facing);
	ROUGHNESS = 1.0;
}
