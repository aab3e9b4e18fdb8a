shader_type spatial;
render_mode depth_draw_never;

// A bullet hole or a gash, on a copy of the skin. The view is traced into a hollow under it. Lengths are in radii of the
// wound, with x along it and z out of the skin. `decal.rs` says what the attributes hold.

#include "flesh.gdshaderinc"

uniform vec3 inside_color : source_color = vec3(0.62, 0.1, 0.1);
// In linear light. An alpha of 0 leaves it dry.
uniform vec4 liquid = vec4(0.0);
uniform float metallic = 0.0;

varying vec4 wound;
varying vec2 down;

void vertex() {
	wound = CUSTOM0;
	down = CUSTOM1.xy;
	POSITION = lifted((MODELVIEW_MATRIX * vec4(VERTEX, 1.0)).xyz, PROJECTION_MATRIX, 0.0012);
}

// How much of the trickles that run down from it is at a point.
float trickles(vec2 point, float half_length, vec2 seed) {
	float slope = length(down);
	vec2 way = down / max(slope, 1e-3);
	vec2 side = vec2(-way.y, way.x);
	float across = dot(point, side) + 0.5 * value_noise(seed + vec2(0.0, 0.45 * dot(point, way))) - 0.25;
	float width = 0.8 + half_length * abs(side.x);
	float source = clamp(across * side.x / max(side.x * side.x, 0.05), -half_length, half_length);
	float fallen = dot(point, way) - source * way.x;
	float lane = value_noise(seed + vec2(across * 1.3, 7.0));
	float reach = slope * 9.5 * smoothstep(0.25, 0.85, lane) * (1.0 - smoothstep(0.6 * width, width, abs(across)));
	return step(0.0, fallen) * smoothstep(0.0, 0.8, reach - fallen);
}

void fragment() {
	vec2 seed = 50.0 + 400.0 * vec2(wound.x, fract(wound.x * 37.0));
	float is_body = 1.0 - wound.y;
	vec3 size = vec3(1.0 + UV2.y, 1.0, mix(2.0, 1.2, min(UV2.y, 1.0)));
	float ragged = rough_noise(seed + UV * 1.7) - 0.5;
	// A gash narrows to points.
	float narrowing = 1.0 + min(UV2.y, 1.0) * 0.9 * pow(min(abs(UV.x) / size.x, 1.0), 2.0);
	vec2 start = vec2(UV.x, UV.y * narrowing) / size.xy * (1.0 + 0.5 * ragged);
	float radius = length(start);
	float outside = max(radius - 1.0, 0.0) * mix(1.0, size.x / narrowing, pow(abs(start.x) / max(radius, 1e-3), 6.0));
	float is_open = 1.0 - smoothstep(0.94, 1.0, radius);

	mat3 frame = mat3(TANGENT, BINORMAL, NORMAL);
	vec3 ray = normalize(-VIEW * frame / size);
	float toward = dot(vec3(start, 0.0), ray);
	vec3 wall = vec3(start, 0.0) + ray * (sqrt(max(toward * toward + 1.0 - radius * radius, 0.0)) - toward);
	float depth = abs(wall.z);
	float lumps = rough_noise(seed + wall.xy * size.xy * 3.0 + wall.z * 4.0);
	vec3 inside = mix(inside_color, vec3(0.02, 0.018, 0.016), wound.y) * mix(0.6, 1.3, lumps);
	inside = mix(inside, as_albedo(liquid.rgb), liquid.a * is_body * smoothstep(0.55, 0.95, depth));
	float shade = mix(1.0, 0.05, smoothstep(0.3, 1.0, depth));

	float soak = 1.0 - smoothstep(0.1, 1.5, outside + 1.6 * (rough_noise(seed + UV * 0.9 + 5.0) - 0.45));
	float wet = liquid.a * is_body * max(smoothstep(0.25, 0.6, soak), trickles(UV, UV2.y, seed));
	float lip = 1.0 - smoothstep(0.1, 0.45, outside + 0.3 * ragged);
	float bruise = 0.5 * (1.0 - smoothstep(0.0, 1.3, outside));
	vec3 lip_color = mix(inside_color * 0.55, vec3(0.06), wound.y);
	vec3 skin = mix(mix(lip_color * 0.3, as_albedo(liquid.rgb), wet), lip_color, lip * mix(0.3, 1.0, lumps));

	float height = 0.0016 * lip + 0.0003 * wet;
	vec3 hollow = normalize(frame * normalize(-wall / size + 0.25 * vec3(lumps - 0.5, ragged, 0.4)));
	NORMAL = normalize(mix(bumped(NORMAL, VERTEX, height), hollow, is_open));
	ALBEDO = mix(skin, inside * shade, is_open);
	SPECULAR = 0.4 * mix(max(wet, lip), shade, is_open);
	ROUGHNESS = mix(0.8, 0.28, max(wet, is_open * is_body));
	METALLIC = metallic * max(lip, is_open);
	RADIANCE = DIM_SKY * (1.0 - metallic);
	float is_near = smoothstep(-0.25, 0.0, wound.z) * (1.0 - smoothstep(0.7 * wound.w, wound.w, abs(UV2.x)));
	ALPHA = max(max(lip, 0.985 * wet), bruise) * is_near;
}
