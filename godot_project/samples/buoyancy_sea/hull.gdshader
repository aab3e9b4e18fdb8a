shader_type spatial;

// Overlapping planks. UV.x is 0 outside, 1 inside and 2 on the rail; UV.y runs from the keel to the gunwale.

#include "res://addons/setpiece/shaders/noise.gdshaderinc"

uniform vec3 paint : source_color = vec3(0.95, 0.94, 0.9);
uniform vec3 stripe : source_color = vec3(0.1, 0.3, 0.52);
uniform vec3 bottom : source_color = vec3(0.66, 0.16, 0.12);
uniform vec3 wood : source_color = vec3(0.76, 0.54, 0.32);

varying vec3 place;

void vertex() {
	place = VERTEX;
}

void fragment() {
	bool is_floor = UV.x > 0.5 && place.y < -0.155;
	float plank = is_floor ? place.x * 6.0 + 20.5 : UV.y * 11.0 - 0.01;
	float lap = mix(0.55, 1.0, smoothstep(0.0, 0.1 + fwidth(plank), 1.0 - fract(plank)));
	float grain = mix(0.85, 1.05, value_noise(vec2(place.z * 2.0 + 50.0, plank * 7.0)));
	vec3 outside = place.y < 0.02 ? bottom : (plank > 10.0 ? stripe : paint);
	float rib = is_floor ? 1.0 : mix(0.68, 1.0, smoothstep(0.1, 0.14, fract(place.z * 2.2)));
	vec3 inside = wood * grain * rib * mix(0.85, 1.05, hash(vec2(floor(plank), 3.0)));
	ALBEDO = UV.x > 1.5 ? wood * 0.55 * grain : (UV.x > 0.5 ? inside : outside) * lap;
	ROUGHNESS = UV.x > 0.5 ? 0.7 : 0.35;
}
