shader_type spatial;

// A cube as a wooden crate: boards inside a frame, with a brace across.

#include "res://addons/setpiece/shaders/noise.gdshaderinc"

uniform vec3 wood : source_color = vec3(0.85, 0.63, 0.36);

varying vec2 place;

void vertex() {
	vec3 facing = abs(NORMAL);
	place = (facing.y > 0.7 ? VERTEX.xz : (facing.z > facing.x ? VERTEX.xy : VERTEX.zy)) / dot(facing, abs(VERTEX));
}

void fragment() {
	float blur = length(fwidth(place)) + 0.01;
	float to_batten = min(0.76 - max(abs(place.x), abs(place.y)), 0.7 * abs(place.x - place.y) - 0.11);
	float board = place.y * 2.6 + 10.0;
	float boards = mix(0.8, 1.0, hash(vec2(floor(board), 2.0)))
			* mix(0.55, 1.0, smoothstep(0.0, 4.0 * blur, 0.5 - abs(fract(board) - 0.5)));
	float shade = mix(0.62, boards * mix(0.45, 1.0, smoothstep(0.0, 0.09, to_batten)),
			smoothstep(-blur, blur, to_batten));
	ALBEDO = wood * shade * mix(0.88, 1.06, value_noise(place * vec2(2.0, 24.0) + 40.0));
	ROUGHNESS = 0.75;
}
