shader_type spatial;

// Paper on a wooden lattice, between posts.

varying vec2 place;

void vertex() {
	place = VERTEX.xy;
}

float bars(float position, float spacing, float width) {
	float gap = abs(fract(position / spacing + 0.5) - 0.5) * spacing;
	return 1.0 - smoothstep(width - fwidth(position), width + fwidth(position), gap);
}

void fragment() {
	float lattice = max(bars(place.x, 0.3, 0.008), bars(place.y, 0.4, 0.008));
	float frame = max(bars(place.x, 1.8, 0.05), step(1.38, abs(place.y)));
	ALBEDO = mix(vec3(0.85, 0.8, 0.68), vec3(0.12, 0.06, 0.03), max(lattice, frame));
	ROUGHNESS = 0.9;
}
