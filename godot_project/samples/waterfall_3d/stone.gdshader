shader_type spatial;

// Courses of dressed stone, laid out in the world, with moss in the joints.

#include "res://addons/setpiece/shaders/noise.gdshaderinc"

uniform vec3 stone : source_color = vec3(0.72, 0.62, 0.5);
uniform vec3 moss : source_color = vec3(0.2, 0.27, 0.12);
uniform vec2 stone_size = vec2(0.9, 0.45);

varying vec3 point;
varying vec3 facing;

void vertex() {
	point = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
	facing = abs(MODEL_NORMAL_MATRIX * NORMAL);
}

void fragment() {
	vec2 place = (facing.y > 0.7 ? point.xz : (facing.z > facing.x ? point.xy : point.zy)) + 90.02;
	vec2 grid = place / stone_size;
	grid.x += 0.5 * floor(grid.y);
	vec2 to_joints = (0.5 - abs(fract(grid) - 0.5)) * stone_size;
	float to_joint = min(to_joints.x, to_joints.y);
	float mottle = 0.6 * value_noise(2.5 * place) + 0.4 * value_noise(13.0 * place);
	float shade = mix(0.72, 1.08, hash(floor(grid))) * mix(0.8, 1.15, mottle);
	shade *= mix(0.45, 1.0, smoothstep(0.0, 0.014 + length(fwidth(place)), to_joint));
	float growth = value_noise(0.55 * place) + 0.35 * mottle - 1.3 * to_joint - 0.035 * point.y;
	ALBEDO = mix(stone * shade, moss * mix(0.7, 1.2, mottle), 0.8 * smoothstep(0.66, 0.98, growth));
	ROUGHNESS = 0.9;
}
