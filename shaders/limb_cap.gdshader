shader_type spatial;

// A cut face: flesh round a bone. Its UVs put the skin on the circle that fits the unit square.

#include "noise.gdshaderinc"

uniform vec3 flesh_color : source_color = vec3(0.72, 0.13, 0.16);
uniform vec3 bone_color : source_color = vec3(0.95, 0.9, 0.78);
uniform float bone_size : hint_range(0.0, 1.0) = 0.3;

void fragment() {
	float radius = 2.0 * distance(UV, vec2(0.5));
	vec3 flesh = flesh_color * mix(0.75, 1.15, value_noise(UV * 12.0)) * mix(1.0, 0.45, smoothstep(0.72, 0.9, radius));
	vec3 bone = bone_color * mix(0.6, 1.0, smoothstep(0.3 * bone_size, 0.5 * bone_size, radius));
	ALBEDO = mix(bone, flesh, smoothstep(bone_size - 0.03, bone_size, radius));
	ROUGHNESS = 0.5;
}
