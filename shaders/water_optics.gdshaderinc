// How water dims what lies behind it.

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

// Transparent things are drawn after the water, and leave no depth to tint them by. So the water writes, for each
// pixel, a depth beyond which they are hidden, such that the share of pixels in which one shows is the mean
// transmittance. This is that distance, where the surface lets `share` of the light through.
float visibility(vec2 pixel, float share, bool is_dithered) {
	// Jimenez's interleaved gradient noise.
	float noise = fract(52.9829189 * fract(dot(floor(pixel), vec2(0.06711056, 0.00583715))));
	float least = is_dithered ? clamp(mix(-0.05, 1.05, noise), 0.04, 0.8) : 0.1;
	float extinction = 0.9 - 1.6 * log(clamp(dot(water_shallow, vec3(1.0 / 3.0)), 1e-3, 1.0));
	return max(log(max(share, 1e-3) / least), 0.0) * water_clarity / extinction;
}
