shader_type spatial;

// Wooden boards, laid out in the mesh's own space.

#include "res://addons/setpiece/shaders/noise.gdshaderinc"

uniform vec3 wood : source_color = vec3(0.72, 0.52, 0.33);
uniform float board_width = 0.18;
uniform float board_length = 1.7;

varying vec2 place;

void vertex() {
	vec3 facing = abs(NORMAL);
	place = facing.y > 0.7 ? VERTEX.xz : (facing.z > facing.x ? VERTEX.xy : VERTEX.zy);
}

void fragment() {
	float row = floor(place.y / board_width);
	vec2 boards = vec2(place.x / board_length + hash(vec2(row, 1.0)), place.y / board_width);
	vec2 to_gap = (0.5 - abs(fract(boards) - 0.5)) * vec2(board_length, board_width);
	vec2 blur = fwidth(place) + 0.004;
	vec2 gap = (1.0 - smoothstep(vec2(0.0), blur, to_gap)) * 0.008 / (blur + 0.004);
	float grain = value_noise(vec2(place.x * 2.5 + row * 9.0, place.y * 45.0));
	ALBEDO = wood * mix(0.8, 1.1, hash(floor(boards))) * mix(0.88, 1.05, grain) * (1.0 - 0.8 * max(gap.x, gap.y));
	ROUGHNESS = 0.75;
}
