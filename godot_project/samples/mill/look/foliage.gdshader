shader_type spatial;
render_mode cull_disabled, specular_disabled, diffuse_lambert_wrap, world_vertex_coords;

// Leaves that sway by their colour's alpha, and are lit alike from both sides.

#include "color.gdshaderinc"

varying vec3 outward;

void vertex() {
	float gust = sin(TIME * 1.3 + VERTEX.x * 0.6 + VERTEX.z * 0.4) + 0.4 * sin(TIME * 2.9 + VERTEX.x * 2.1);
	VERTEX.xz += vec2(0.035, 0.015) * gust * COLOR.a;
	outward = mat3(VIEW_MATRIX) * NORMAL;
}

void fragment() {
	NORMAL = normalize(outward);
	ALBEDO = from_vertex_color(COLOR.rgb);
	ROUGHNESS = 0.6;
}
