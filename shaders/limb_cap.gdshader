shader_type spatial;

// A cut face. A limb has muscle round its bone, the trunk has organs before its spine, and the head has a brain in its
// skull. `cap_vertex.rs` says what the attributes hold.

#include "flesh.gdshaderinc"

uniform vec3 flesh_color : source_color = vec3(0.6, 0.09, 0.1);
uniform vec3 rind_color : source_color = vec3(0.33, 0.03, 0.04);
uniform vec3 bone_color : source_color = vec3(0.93, 0.86, 0.72);
uniform float bone_size : hint_range(0.0, 1.0) = 0.3;
uniform float bone_glow : hint_range(0.0, 8.0) = 0.0;
uniform float metallic : hint_range(0.0, 1.0) = 0.0;
uniform float roughness : hint_range(0.0, 1.0) = 0.32;
// How much of fibres, fat and organs shows.
uniform float detail : hint_range(0.0, 1.0) = 1.0;

varying vec4 from_bone;
varying vec3 from_middle;

void vertex() {
	from_bone = CUSTOM0;
	from_middle = CUSTOM1.xyz;
	POSITION = lifted((MODELVIEW_MATRIX * vec4(VERTEX, 1.0)).xyz, PROJECTION_MATRIX, 0.0002 * (1.0 + CUSTOM1.w));
}

float band(float value, float from, float to, float softness) {
	return smoothstep(from - softness, from + softness, value) * (1.0 - smoothstep(to - softness, to + softness, value));
}

void fragment() {
	vec2 point = UV2 + 3.0;
	float wobble = value_noise(point * 70.0) - 0.5;
	vec2 warped = point + 0.012 * vec2(wobble, value_noise(point * 55.0 + 9.0) - 0.5);
	float depth = length(from_middle) + 0.07 * wobble * detail;
	float in_trunk = smoothstep(0.3, 0.7, from_bone.w) * detail;
	float in_head = smoothstep(0.3, 0.7, -from_bone.w) * detail;

	vec2 bundle = cells(warped * 48.0);
	float fibres = value_noise(point * 520.0);
	float height = smoothstep(0.0, 0.5, bundle.x) + 0.25 * fibres;
	vec3 color = flesh_color * mix(0.7, 1.15, bundle.y) * mix(0.8, 1.15, fibres);
	vec3 fat = mix(bone_color, flesh_color, 0.55) * 0.8;
	color = mix(color, fat, 0.4 * (1.0 - smoothstep(0.0, 0.09, bundle.x)) * smoothstep(0.25, 0.7, 0.5 + wobble));

	float to_bone = length(from_bone.xyz) + 0.05 * wobble * detail;
	vec2 organ = cells(warped * 27.0 + 5.0);
	float plump = smoothstep(0.0, 0.45, organ.x);
	vec3 organs = mix(rind_color * 0.9, mix(flesh_color, bone_color, 0.16), organ.y * organ.y) * mix(0.12, 1.0, plump);
	float in_cavity = in_trunk * (1.0 - smoothstep(0.68, 0.72, depth)) * smoothstep(1.4, 1.6, to_bone / max(bone_size, 0.01));
	color = mix(color, organs, in_cavity);
	height = mix(height, 3.0 * plump - 2.0, in_cavity);

	float fold = smoothstep(0.0, 0.14, abs(value_noise(warped * 95.0) - 0.5));
	float in_skull = in_head * (1.0 - smoothstep(0.75, 0.78, depth));
	color = mix(color, mix(rind_color, mix(flesh_color, bone_color, 0.33), 0.25 + 0.75 * fold), in_skull);
	height = mix(height, 1.5 * fold - 1.0, in_skull);

	color = mix(color, fat, 0.55 * band(depth, 0.86, 0.92, 0.025) * (1.0 - in_head));
	color = mix(flesh_color, color, detail);
	color = mix(color, rind_color, smoothstep(0.91, 0.96, depth));

	float has_rod = step(1e-3, bone_size) * (1.0 - smoothstep(0.1, 0.4, -from_bone.w));
	color *= mix(1.0, mix(0.45, 1.0, smoothstep(bone_size, bone_size + 0.1, to_bone)), has_rod);
	float in_rod = has_rod * (1.0 - smoothstep(bone_size - 0.025, bone_size, to_bone));
	float in_marrow = in_rod * (1.0 - smoothstep(0.45 * bone_size, 0.6 * bone_size + 1e-4, to_bone));
	float is_bone = max(in_rod, in_head * band(depth, 0.79, 0.89, 0.015));
	vec3 bone = mix(bone_color, 0.5 * mix(bone_color, flesh_color, 0.85), in_marrow * mix(0.7, 1.0, fibres));
	float smear = detail * smoothstep(0.5, 0.8, rough_noise(point * 40.0 + 3.0));

	ALBEDO = mix(mix(color, bone, is_bone), rind_color, 0.6 * smear);
	EMISSION = bone * in_rod * bone_glow;
	NORMAL = bumped(NORMAL, VERTEX, 0.0012 * detail * mix(height, 1.5 - in_marrow, is_bone));
	METALLIC = metallic;
	RADIANCE = DIM_SKY * detail * (1.0 - metallic);
	ROUGHNESS = mix(roughness, 0.5 * roughness, smear) + 0.2 * is_bone;
}
