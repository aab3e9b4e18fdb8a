shader_type canvas_item;

// Bends a strip along one fall's arc.
// Texels: (origin, velocity), (gravity, duration, width, side), (normal where it lands, unused).

#include "waterfall.gdshaderinc"

// Room beside the water for its rippling edges.
const float MARGIN = 3.0;

varying float across;
varying float age;
varying float width_here;
varying flat vec4 fall;
varying float height_above_landing;
varying flat float overrun;

void vertex() {
	vec4 start = instance_texel(INSTANCE_ID, 0);
	fall = instance_texel(INSTANCE_ID, 1);
	vec2 landing_normal = instance_texel(INSTANCE_ID, 2).xy;
	vec2 gravity = vec2(0.0, fall.x);
	vec2 landing = start.xy + (start.zw + 0.5 * gravity * fall.y) * fall.y;
	bool lands = landing_normal != vec2(0.0);

	// It runs a little past the landing, and is cut off along a line that leans toward the surface.
	// The surface's own line would tear a fall that meets a steep face or a corner.
	vec2 impact = start.zw + gravity * fall.y + vec2(0.0, 0.01);
	vec2 cut_normal = normalize(0.6 * landing_normal - normalize(impact));
	overrun = lands ? 0.4 * fall.z / max(length(impact), 50.0) : 0.0;
	age = pow(VERTEX.y, 1.6) * (fall.y + overrun);
	vec2 center = start.xy + (start.zw + 0.5 * gravity * age) * age;
	vec2 direction = normalize(start.zw + gravity * age + vec2(0.0, 0.01));
	vec2 outward = vec2(direction.y, -direction.x) * (fall.w < 0.0 ? -1.0 : 1.0);

	// A stream lies on top of its surface, so a spill starts beside its path and moves onto it.
	float lift = abs(fall.w) * 0.5 * (1.0 - smoothstep(0.0, max(min(fall.y, 0.6), 0.2), age));
	width_here = fall.z * mix(1.0, 0.78, smoothstep(0.0, 0.7, age));
	across = (VERTEX.x - 0.5) * (width_here + 2.0 * MARGIN);
	VERTEX = center + outward * (across + lift * width_here);

	height_above_landing = dot(VERTEX - landing, cut_normal);
	fall.x = lands ? 1.0 : 0.0;
}

void fragment() {
	float phase = age - clock;
	float sway = min(0.3 * fall.z, 3.2);
	float inner = 0.5 * width_here + across + sway * ripple(phase, 7.0) * smoothstep(0.0, 0.15, age);
	float outer = 0.5 * width_here - across + sway * ripple(phase, 0.0);
	float to_edge = min(inner, outer);
	vec4 water = water_color(across + 0.5 * width_here, phase, min(inner + 2.0 - 2.0 * smoothstep(0.0, 0.1, age), outer));

	float fade_in = fall.w == 0.0 ? smoothstep(0.0, min(0.14, 0.3 * fall.y), age) : 1.0;
	float fade_out = max(fall.x, 1.0 - smoothstep(0.75 * fall.y, fall.y, age));
	float uncut = fall.x > 0.0 && age > fall.y - 2.0 * overrun ? coverage(height_above_landing) : 1.0;
	COLOR = vec4(water.rgb, water.a * coverage(to_edge) * uncut * fade_in * fade_out);
}
