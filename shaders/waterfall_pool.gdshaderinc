// One level slice of a pool.
// Vectors: (the left side's x at the bottom and the top, the right side's), (bottom, top, surface, the pool's depth),
// (whether the left and the right side stand in the open, unrest, swell).

vec2 pool_corner(vec2 unit, vec4 walls, vec4 heights) {
	float x = unit.x > 0.5 ? max(walls.z, walls.w) + margin() : min(walls.x, walls.y) - margin();
	return vec2(x, unit.y > 0.0 ? heights.x + 1.0 + pixel_size : heights.y - margin());
}

Place pool_place(vec2 point, vec4 walls, vec4 heights, vec4 state) {
	float share = clamp((heights.x - point.y) / max(heights.x - heights.y, 0.01), 0.0, 1.0);
	float unrest = state.z;
	float waves = value_noise(vec2(point.x * 0.055 + clock * 2.0, clock));
	waves += value_noise(vec2(point.x * 0.09 - clock * 3.0, 50.0 + clock * 2.0));
	float below = point.y - heights.z + (waves - 1.0) * min(mix(0.9, 2.6, unrest), 0.25 * heights.w);
	vec2 sides = vec2(point.x - mix(walls.x, walls.y, share), mix(walls.z, walls.w, share) - point.x);
	vec2 open = mix(vec2(1000.0), sides, state.xy);
	float rounding = min(12.0, heights.w);
	vec2 corner = rounding - vec2(min(open.x, open.y), below);
	float edge = rounding - length(max(corner, 0.0)) - min(max(corner.x, corner.y), 0.0);

	vec2 covered = sides + state.xy * 1000.0;
	float roof = heights.y > heights.z - 2.9 ? point.y - heights.y + 0.6 : 1000.0;
	float bound = min(min(covered.x, covered.y) + 0.6, min(heights.x - point.y + 0.6, roof));
	float depth = max(point.y - heights.z, 0.0);
	// The swell is part of the stream that leaves, and looks like it.
	float still_depth = max(depth - 0.8 * state.w, 0.0);
	float drift = 0.5 * value_noise(vec2(depth * 0.12, clock));
	float life = mix(0.5, 1.0, unrest) * exp(-still_depth / 30.0);
	float phase = point.x / 240.0 + 0.2 * drift;
	float alpha = smoothstep(0.3, 1.5, heights.w);
	return Place(edge, bound, depth * 1.1 + 3.0 * drift, phase, 0.0, 1.0 - exp(-still_depth / 55.0), life, alpha);
}
