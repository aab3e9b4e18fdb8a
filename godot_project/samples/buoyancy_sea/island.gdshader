shader_type spatial;

// Raises a plane into an island: sand at the shore, rock where it is steep, and grass on top.

#include "res://addons/setpiece/shaders/noise.gdshaderinc"

uniform vec3 sand : source_color = vec3(0.87, 0.79, 0.6);
uniform vec3 rock : source_color = vec3(0.47, 0.44, 0.42);
uniform vec3 grass : source_color = vec3(0.33, 0.52, 0.22);

varying vec3 place;

float ground(vec2 point) {
	float rough = value_noise(point * 0.09 + 20.0) + 0.45 * value_noise(point * 0.27 + 40.0)
			+ 0.15 * value_noise(point * 0.8 + 90.0);
	float away = length(point);
	float cliff = 1.0 - smoothstep(12.0, 20.0, away + 9.0 * (rough - 0.8));
	return 3.4 - 0.13 * away - 16.0 * smoothstep(36.0, 70.0, away) + 7.0 * cliff
			+ 1.2 * (rough - 0.8) * smoothstep(3.0, 9.0, away);
}

void vertex() {
	VERTEX.y = ground(VERTEX.xz);
	place = VERTEX;
}

void fragment() {
	float height = ground(place.xz);
	vec3 normal = normalize(vec3(height - ground(place.xz + vec2(0.2, 0.0)), 0.2, height
			- ground(place.xz + vec2(0.0, 0.2))));
	NORMAL = normalize(mat3(VIEW_MATRIX) * mat3(MODEL_MATRIX) * normal);
	vec3 soil = mix(sand, grass * mix(0.75, 1.15, value_noise(place.xz * 0.5 + 60.0)), smoothstep(1.6, 2.2, height));
	ALBEDO = mix(rock * mix(0.65, 1.1, value_noise(vec2(place.x * 0.4, height * 2.0) + 70.0)), soil,
			smoothstep(0.72, 0.84, normal.y));
	ROUGHNESS = 0.95;
}
