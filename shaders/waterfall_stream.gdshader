shader_type canvas_item;

// Lays a quad on one wet edge of an outline.
// Texels: (from, to), (offset to the water's top at each), (distance left, whole length, thickness, speed).

#include "waterfall.gdshaderinc"

// Room above the water for its ripples.
const float MARGIN = 3.0;

varying float height;
varying float distance_left;
varying flat vec4 stream;

void vertex() {
	vec4 ends = instance_texel(INSTANCE_ID, 0);
	vec4 tops = instance_texel(INSTANCE_ID, 1);
	stream = instance_texel(INSTANCE_ID, 2);
	height = mix(-1.0, stream.z + MARGIN, VERTEX.x);
	distance_left = stream.x - VERTEX.y * distance(ends.xy, ends.zw);
	VERTEX = mix(ends.xy, ends.zw, VERTEX.y) + mix(tops.xy, tops.zw, VERTEX.y) * height / stream.z;
}

void fragment() {
	float phase = -distance_left / stream.w - clock;
	float to_top = stream.z - height + min(0.3 * stream.z, 3.2) * ripple(phase, 0.0);
	vec4 water = water_color(height, phase, to_top);
	// Water is white where it has just landed.
	float churn = (1.0 - smoothstep(0.0, 2.5 * stream.z, stream.y - distance_left)) * smoothstep(0.0, stream.z, distance_left);
	water = mix(water, highlight_color, 0.7 * churn);
	COLOR = vec4(water.rgb, water.a * coverage(to_top) * coverage(height));
}
