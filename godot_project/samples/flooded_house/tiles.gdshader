shader_type spatial;

// Tiles or bricks in two colours, laid out in the world.

#include "res://addons/setpiece/shaders/noise.gdshaderinc"

uniform vec3 first : source_color = vec3(0.9);
uniform vec3 second : source_color = vec3(0.3);
uniform vec3 grout : source_color = vec3(0.55, 0.53, 0.49);
uniform vec2 size = vec2(0.6, 0.45);
// How far each row is shifted, in tiles.
uniform float stagger = 0.0;

varying vec2 place;

void vertex() {
	vec3 point = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz + 90.0;
	vec3 facing = abs(MODEL_NORMAL_MATRIX * NORMAL);
	place = facing.y > 0.7 ? point.xz : (facing.z > facing.x ? point.xy : point.zy);
}

void fragment() {
	vec2 grid = place / size;
	grid.x += stagger * floor(grid.y);
	vec2 to_joints = (0.5 - abs(fract(grid) - 0.5)) * size;
	vec2 blur = fwidth(place) + 0.006;
	vec2 joint = (1.0 - smoothstep(vec2(0.0), blur, to_joints)) * min(0.02 / blur, 1.0);
	vec3 tile = mix(first, second, mod(floor(grid.x) + floor(grid.y), 2.0)) * mix(0.85, 1.05, hash(floor(grid)));
	ALBEDO = mix(tile, grout, max(joint.x, joint.y));
	ROUGHNESS = 0.7;
}
