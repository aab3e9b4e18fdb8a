// A point in a piece of water. Distances are in pixels, and positive inside.
struct Place {
	// To the nearest edge that is open to the air, and to the nearest that a solid or other water covers.
	float edge;
	float bound;
	// Where it is in the pattern: across the flow, and in seconds along it. The pattern depends on when water
	// passed, so it scrolls with the water and stretches as that speeds up.
	float lane;
	float phase;
	// Each from 0 to 1: how white it is with air, how deep, how much of the pattern shows, and how opaque it is.
	float froth;
	float depth;
	float life;
	float alpha;
};

// Room around the water for its ripples, its outline and its pixels.
float margin() {
	return 3.0 + outline_width + pixel_size;
}

float ripple(float width, float phase, float lane) {
	return min(0.28 * width, 3.2) * (value_noise(vec2(lane, phase * 11.0)) - 0.5);
}

// An end is a number: above 0 the length over which it rounds off, otherwise how far it reaches into what follows.
float cap_length(float cap) {
	return abs(cap) + margin();
}

// `past` is how far beyond the end a point is. Returns that as a part of its distance from the water's spine.
float cap_distance(float cap, float past, float radius) {
	return max(past, 0.0) * (cap > 0.0 ? radius / cap : 1.0);
}

float cap_bound(float cap, float past) {
	return cap > 0.0 ? 1000.0 : 1.2 - cap - past;
}
