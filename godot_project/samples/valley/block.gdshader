shader_type spatial;

// A box of rough stonework. The pattern moves with the box.

#include "res://addons/setpiece/shaders/noise.gdshaderinc"

uniform vec3 stone : source_color = vec3(0.56, 0.52, 0.45);
uniform vec3 moss : source_color = vec3(0.27, 0.32, 0.17);
uniform vec2 stone_size = vec2(0.7, 0.5);

varying vec2 place;
varying flat float chance;

void vertex() {
	vec3 facing = abs(NORMAL);
	place = facing.y > 0.7 ? VERTEX.xz : (facing.z > facing.x ? VERTEX.xy : VERTEX.zy);
	// Boxes of different sizes get different stones.
	chance = floor(50.0 * hash(vec2(997.0 * abs(VERTEX.z), 1.0)));
}

void fragment() {
	vec2 grid = place / stone_size + 40.0;
	grid.x += 0.5 * floor(grid.y);
	vec2 to_joints = (0.5 - abs(fract(grid) - 0.5)) * stone_size;
	float mottle = 0.6 * value_noise(2.5 * place + chance) + 0.4 * value_noise(12.0 * place + chance);
	float to_joint = min(to_joints.x, to_joints.y) - 0.025 * mottle;
	float shade = mix(0.7, 1.1, hash(floor(grid) + chance)) * mix(0.75, 1.15, mottle);
	shade *= mix(0.5, 1.0, smoothstep(-0.01, 0.025 + length(fwidth(place)), to_joint));
	ALBEDO = mix(stone, moss, 0.7 * smoothstep(0.5, 0.8, mottle - to_joint)) * shade;
	ROUGHNESS = 0.9;
	SPECULAR = 0.2;
}
