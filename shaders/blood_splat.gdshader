shader_type spatial;
render_mode depth_draw_never;

// A splat or a pool, on a quad from -1 to 1 in radii. The custom data has its seed, its radius in metres, how far it has
// run down a wall in radii, and how dry it is. The colour's alpha fades it.

#include "flesh.gdshaderinc"

varying vec4 splat;
varying vec2 point;

void vertex() {
	splat = INSTANCE_CUSTOM;
	VERTEX.xy *= 2.0;
	VERTEX.y += VERTEX.y > 0.0 ? splat.z : 0.0;
	point = VERTEX.xy;
	POSITION = lifted((MODELVIEW_MATRIX * vec4(VERTEX, 1.0)).xyz, PROJECTION_MATRIX, 0.003 + 0.03 * splat.y);
}

void fragment() {
	vec2 seed = 50.0 + 400.0 * vec2(splat.x, fract(splat.x * 37.0));
	float radius = length(point);
	float is_pool = smoothstep(0.04, 0.12, splat.y);
	vec2 way = point / max(radius, 1e-3);
	float lobes = 0.62 + 0.5 * value_noise(seed + way * 1.2) + 0.2 * value_noise(seed + point * 3.1);
	float spines = pow(value_noise(seed + way * 5.0 + 20.0), 4.0) * (0.45 + 0.35 * way.y) * (1.0 - is_pool);
	float inside = lobes + spines - radius;

	vec2 cell = floor(point * 2.5);
	float number = hash(cell + floor(seed));
	float gap = length(fract(point * 2.5) - 0.3 - 0.4 * vec2(number, fract(number * 53.0))) / 2.5;
	float satellite = 0.11 * (2.0 - length(cell + 0.5) / 2.5) * smoothstep(0.55, 1.0, fract(number * 17.0));
	inside = max(inside, satellite * (1.0 - 0.75 * is_pool) - gap - 0.005);

	float lane = clamp(floor(point.x * 1.6 + 0.5), -1.0, 1.0);
	float end = splat.z * hash(vec2(lane, 3.0) + floor(seed)) + 0.2;
	float wander = 0.12 * (value_noise(seed + vec2(lane * 9.0, point.y * 0.7)) - 0.5);
	float run = length(vec2(point.x - lane / 1.6 + wander, point.y - clamp(point.y, 0.0, end)));
	inside = splat.z > 0.0 ? max(inside, 0.07 + 0.06 * (1.0 - smoothstep(0.0, 0.5, end - point.y)) - run) : inside;

	float thickness = 1.0 - exp(-max(inside, 0.0) * splat.y / 0.005);
	// The thin rim is paler by letting the ground through, so that it does not show where splats overlap.
	ALBEDO = as_albedo(COLOR.rgb * (0.66 + 0.2 * value_noise(seed + point * splat.y * 9.0)) * mix(1.0, 0.5, splat.w));
	NORMAL = bumped(NORMAL, VERTEX, (0.0011 + 0.0012 * is_pool * value_noise(seed + point * splat.y * 16.0)) * thickness * (1.0 - splat.w));
	ROUGHNESS = mix(0.14, 0.7, splat.w);
	SPECULAR = 0.3;
	RADIANCE = DIM_SKY;
	ALPHA = COLOR.a * clamp(inside / max(fwidth(inside), 1e-4) + 0.5, 0.0, 1.0) * mix(0.85, 1.0, thickness);
}
