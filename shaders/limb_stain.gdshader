shader_type spatial;
render_mode depth_draw_never;

// The blood round a cut, on a copy of the skin and the clothes. `decal.rs` says what the attributes hold.

#include "flesh.gdshaderinc"

// In linear light.
uniform vec3 liquid = vec3(0.16, 0.003, 0.004);
uniform float age = 0.0;
uniform float seconds = 60.0;

varying vec4 place;

void vertex() {
	place = CUSTOM0;
	POSITION = lifted((MODELVIEW_MATRIX * vec4(VERTEX, 1.0)).xyz, PROJECTION_MATRIX, 0.0008);
}

void fragment() {
	vec3 point = place.xyz + 4.0;
	float streaks = value_noise(point.xz * 150.0 + point.y * 9.0);
	float blots = rough_noise(point.xy * 60.0 + point.z * 47.0);
	float specks = smoothstep(0.8, 0.86, value_noise(point.xy * 330.0 + point.z * 260.0));
	float reach = mix(0.35, 1.0, 1.0 - exp(-1.2 * age)) * (0.08 + 0.5 * streaks * streaks + 0.45 * blots);
	float thickness = smoothstep(0.0, 0.3, reach - place.w);
	float cover = max(smoothstep(-0.02, 0.03, reach - place.w), specks * (1.0 - smoothstep(0.3, 0.95, place.w)));
	float dried = smoothstep(0.15, 0.6, age / seconds);
	ALBEDO = as_albedo(liquid * mix(1.5, 0.7, thickness) * mix(1.0, 0.5, dried));
	NORMAL = bumped(NORMAL, VERTEX, 0.0004 * thickness * blots);
	ROUGHNESS = mix(0.27, 0.7, dried);
	SPECULAR = 0.35;
	RADIANCE = DIM_SKY;
	ALPHA = cover * mix(0.9, 0.99, thickness) * (1.0 - smoothstep(0.8, 1.0, age / seconds));
}
