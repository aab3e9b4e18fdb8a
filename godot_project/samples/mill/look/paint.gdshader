shader_type spatial;
render_mode specular_disabled;

// Vertex colours with brush marks. Moss grows on what faces up, where their alpha is below 1.

#include "res://addons/setpiece/shaders/noise.gdshaderinc"
#include "color.gdshaderinc"

const vec3 MOSS = vec3(0.4, 0.53, 0.23);

varying vec3 place;
varying float upness;

void vertex() {
	place = VERTEX;
	upness = NORMAL.y;
}

void fragment() {
	vec2 slanted = place.xz + place.y * vec2(0.9, 2.3);
	float broad = value_noise(slanted * 1.1);
	float fine = value_noise(slanted * 5.3 + 3.0 * broad);
	float mossiness = upness * (1.0 - COLOR.a) + 0.55 * broad + 0.2 * fine;
	vec3 color = mix(COLOR.rgb, MOSS, smoothstep(0.98, 1.12, mossiness));
	ALBEDO = from_vertex_color(color * (0.86 + 0.13 * broad + 0.12 * fine));
	ROUGHNESS = 1.0;
}
