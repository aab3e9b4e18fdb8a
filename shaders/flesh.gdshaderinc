// What caps, wounds and blood share.

#include "noise.gdshaderinc"

// Takes most of the reflection of the sky away, which would turn what is wet and dark red purple.
const vec4 DIM_SKY = vec4(0.0, 0.0, 0.0, 0.88);

// A linear colour as the renderer takes `ALBEDO`, and as it gives a `source_color`.
vec3 as_albedo(vec3 linear) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	return max(1.055 * pow(max(linear, 0.0), vec3(1.0 / 2.4)) - 0.055, 0.0);
#else
	return linear;
#endif
}

// Noise from 0 to 1 with detail at three scales.
float rough_noise(vec2 point) {
	return 0.57 * value_noise(point) + 0.29 * value_noise(point * 2.1 + 17.0) + 0.14 * value_noise(point * 4.3 + 41.0);
}

// Cells of unit size: the distance to the nearest wall, and a number from 0 to 1 for the cell.
vec2 cells(vec2 point) {
	vec2 low = floor(point - 0.5);
	vec3 nearest = vec3(9.0, 9.0, 0.0);
	for (int corner = 0; corner < 4; corner++) {
		vec2 cell = low + vec2(float(corner & 1), float(corner >> 1));
		float number = hash(cell + 512.0);
		float gap = distance(point, cell + 0.2 + 0.6 * vec2(number, fract(number * 61.0)));
		nearest = gap < nearest.x ? vec3(gap, nearest.x, number) : vec3(nearest.x, min(nearest.y, gap), nearest.z);
	}
	return vec2(nearest.y - nearest.x, nearest.z);
}

// Tilts a normal as a height in metres does. All is in view space.
vec3 bumped(vec3 normal, vec3 position, float height) {
	vec3 across = cross(dFdy(position), normal);
	vec3 along = cross(normal, dFdx(position));
	float area = dot(dFdx(position), across);
	vec3 slope = (dFdx(height) * across + dFdy(height) * along) * sign(area) / max(abs(area), 1e-14);
	return normalize(normal - slope / max(1.0, length(slope)));
}

// The clip position of a point that is drawn nearer by `metres`, and by more from afar, so that it covers what it lies on.
vec4 lifted(vec3 in_view, mat4 projection, float metres) {
	vec3 toward = projection[3][3] == 1.0 ? vec3(0.0, 0.0, 1.0) : -normalize(in_view);
	return projection * vec4(in_view + toward * metres * (1.0 + 0.4 * length(in_view)), 1.0);
}
