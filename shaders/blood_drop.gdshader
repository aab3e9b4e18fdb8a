shader_type spatial;

// A drop, or a length of a jet: a unit sphere whose halves are drawn apart along y. The custom data has that length and
// the radius of the far end, both over the radius of the near end.

#include "flesh.gdshaderinc"

void vertex() {
	if (VERTEX.y > 0.0) {
		VERTEX = VERTEX * INSTANCE_CUSTOM.y + vec3(0.0, INSTANCE_CUSTOM.x, 0.0);
	}
}

void fragment() {
	ALBEDO = as_albedo(COLOR.rgb * mix(1.7, 0.8, abs(dot(NORMAL, VIEW))));
	BACKLIGHT = COLOR.rgb;
	ROUGHNESS = 0.16;
	SPECULAR = 0.4;
	RADIANCE = DIM_SKY;
}
