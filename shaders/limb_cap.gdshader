shader_type spatial;

// A cut face: bundles of flesh round a bone, in a rind. Its UVs put the skin on the circle that fits the unit square.

#include "noise.gdshaderinc"

uniform vec3 flesh_color : source_color = vec3(0.72, 0.13, 0.16);
uniform vec3 rind_color : source_color = vec3(0.36, 0.04, 0.06);
uniform vec3 bone_color : source_color = vec3(0.95, 0.9, 0.78);
uniform float bone_size : hint_range(0.0, 1.0) = 0.3;
uniform float bone_glow : hint_range(0.0, 8.0) = 0.0;
uniform float metallic : hint_range(0.0, 1.0) = 0.0;
uniform float roughness : hint_range(0.0, 1.0) = 0.42;

void fragment() {
	vec2 offset = 2.0 * UV - 1.0;
	float radius = length(offset);
	float wobble = value_noise(UV * 5.0) - 0.5;
	float bundle = abs(sin(3.5 * atan(offset.y, offset.x + 1e-5) + 2.5 * wobble));
	vec3 flesh = flesh_color * mix(0.8, 1.15, value_noise(UV * 18.0)) * mix(0.55, 1.0, smoothstep(0.0, 0.3, bundle));
	flesh = mix(flesh, rind_color, smoothstep(0.74, 0.86, radius + 0.08 * wobble));
	flesh *= mix(0.55, 1.0, smoothstep(bone_size, bone_size + 0.12, radius));
	vec3 bone = mix(0.6 * mix(bone_color, flesh_color, 0.7), bone_color,
			smoothstep(0.35 * bone_size, 0.5 * bone_size + 1e-4, radius));
	float is_bone = 1.0 - smoothstep(bone_size - 0.03, bone_size, radius);
	ALBEDO = mix(flesh, bone, is_bone);
	EMISSION = bone * is_bone * bone_glow;
	METALLIC = metallic;
	ROUGHNESS = roughness;
}
