shader_type spatial;

// Square tiles, laid out in world space.

#include "res://addons/setpiece/shaders/noise.gdshaderinc"

uniform vec3 tile_color : source_color = vec3(0.72, 0.88, 0.92);
uniform float tile_size = 0.4;

varying vec2 place;

void vertex() {
	vec3 world = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz / tile_size;
	vec3 facing = abs(NORMAL);
	place = facing.y > 0.7 ? world.xz : (facing.z > facing.x ? world.xy : world.zy);
}

void fragment() {
	vec2 joint = smoothstep(0.47 - fwidth(place), vec2(0.5), abs(fract(place) - 0.5));
	ALBEDO = tile_color * mix(0.86, 1.0, hash(floor(place))) * (1.0 - 0.35 * max(joint.x, joint.y));
	ROUGHNESS = 0.6;
}
