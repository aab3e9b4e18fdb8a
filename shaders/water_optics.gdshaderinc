// How water dims what lies behind it.

#include "cameras.gdshaderinc"

uniform vec3 water_shallow = vec3(0.15, 0.71, 0.75);
uniform float water_clarity = 5.0;

// The share of a view through so many metres that shows the water's own colour.
float veil(float metres) {
	return 1.0 - exp(-0.9 * metres / water_clarity);
}

// The share of each colour that gets through.
vec3 transmittance(float metres) {
	return pow(max(water_shallow, 1e-3), vec3(min(1.6 * metres / water_clarity, 30.0))) * (1.0 - veil(metres));
}

// How many metres let `share` of the light through, as the mean of its colours.
float visibility(float share) {
	float extinction = 0.9 - 1.6 * log(clamp(dot(water_shallow, vec3(1.0 / 3.0)), 1e-3, 1.0));
	return max(-log(share), 0.0) * water_clarity / extinction;
}

// Transparent things are drawn after the water, and leave no depth to tint them by. So the water writes a depth that
// hides them wherever less than this share of their light arrives. It is dithered, so they fade. Depth of field would
// show the dither, and gets the share `undithered`.
float least_shown(vec2 pixel, Camera camera, float undithered) {
	// Bayer's matrix of 8 by 8.
	float noise = 1.0 / 128.0;
	for (int bit = 0; bit < 3; bit++) {
		ivec2 bits = ivec2((int(pixel.x) >> bit) & 1, (int(pixel.y) >> bit) & 1);
		noise += float(2 * (bits.x ^ bits.y) + bits.y) / float(4 << (2 * bit));
	}
	// What gets 80% of its light through is left whole.
	return camera.effects.y > 0.5 ? undithered : mix(0.03, 0.8, pow(noise, 0.75));
}
