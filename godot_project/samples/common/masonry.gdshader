shader_type canvas_item;

// Courses of stone in the item's colour.

#include "res://addons/setpiece/shaders/noise.gdshaderinc"

uniform vec2 stone_size = vec2(56.0, 28.0);

varying vec2 point;

void vertex() {
	point = (MODEL_MATRIX * vec4(VERTEX, 0.0, 1.0)).xy;
}

void fragment() {
	vec2 grid = point / stone_size;
	grid.x += 0.5 * floor(grid.y) + 500.0;
	vec2 inset = fract(grid) * stone_size;
	float to_joint = min(min(inset.x, stone_size.x - inset.x), min(inset.y, stone_size.y - inset.y));
	float shade = mix(0.88, 1.1, hash(floor(grid))) + 0.1 * (1.0 - smoothstep(3.0, 4.0, inset.y));
	COLOR.rgb *= mix(0.66, shade, smoothstep(0.8, 1.8, to_joint));
}
