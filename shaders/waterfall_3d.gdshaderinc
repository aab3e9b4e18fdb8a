// What the shaders of 3D waterfalls share. Their instances stand at the origin, so all places are in the world.

render_mode cull_disabled, depth_draw_never, world_vertex_coords, diffuse_lambert_wrap;

#include "light_volume.gdshaderinc"
#include "records.gdshaderinc"
#include "waterfall_style.gdshaderinc"

// A layer for each of the four time slices in which the water steps, and the number of instances up to the end of each.
uniform highp sampler2DArray records : filter_nearest, repeat_disable;
uniform ivec4 ends;
// The instances after those are of water that sleeps.
uniform highp sampler2D sleeping_records : filter_nearest, repeat_disable;
// For each time slice, how far its things are from their last step to their present one.
uniform vec4 phases;

const int SLEEPING = 4;
const vec3 UP = vec3(0.0, 1.0, 0.0);
// The size of one of a style's pixels, in metres.
const float PIXEL = 0.015;

// An instance's first vector, and its time slice, or `SLEEPING`.
ivec2 find_record(int index, int size) {
	int slice = int(index >= ends.x) + int(index >= ends.y) + int(index >= ends.z) + int(index >= ends.w);
	int start = slice == 0 ? 0 : ends[max(slice - 1, 0)];
	return ivec2((index - start) * size, slice);
}

float phase_of(ivec2 record) {
	return record.y == SLEEPING ? 1.0 : phases[min(record.y, 3)];
}

vec4 vector_at(ivec2 record, int slot) {
	vec4 vector;
	for (int part = 0; part < 4; part++) {
		ivec2 texel = vector_place(record.x + slot) + ivec2(part, 0);
		vector[part] = decode_float(
				record.y == SLEEPING ? texelFetch(sleeping_records, texel, 0) : texelFetch(records, ivec3(texel, record.y), 0));
	}
	return vector;
}

vec3 direction_or(vec3 vector, vec3 fallback) {
	return dot(vector, vector) > 1e-12 ? normalize(vector) : fallback;
}

vec3 toward_eye(vec3 point, mat4 inverse_view, mat4 projection) {
	return projection[3][3] > 0.5 ? inverse_view[2].xyz : normalize(inverse_view[3].xyz - point);
}

vec2 snap(vec2 metres) {
	return pixel_size > 0.0 ? (floor(metres / (pixel_size * PIXEL)) + 0.5) * pixel_size * PIXEL : metres;
}

// From 0 to 1 as `value` passes 0, over `spread` to each side in a soft style.
float band(float value, float spread) {
	float blur = max(spread * softness, 0.7 * fwidth(value) * float(pixel_size <= 0.0)) + 1e-5;
	return smoothstep(-blur, blur, value);
}

// Noise that goes to its mean where it is too fine for the screen.
float calm_noise(vec2 point) {
	vec2 size = fwidth(point) * float(pixel_size <= 0.0);
	return mix(value_noise(point), 0.5, smoothstep(0.5, 1.6, max(size.x, size.y)));
}
