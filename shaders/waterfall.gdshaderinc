// What the body and the foam of a waterfall share.

#include "records.gdshaderinc"
#include "waterfall_style.gdshaderinc"

// Four vectors for each of `count` instances.
uniform highp sampler2D instances : filter_nearest, repeat_disable;
uniform int count;

vec4 instance_vector(int index, int slot) {
	vec4 vector;
	for (int part = 0; part < 4; part++) {
		vector[part] = decode_float(texelFetch(instances, vector_place(4 * index + slot) + ivec2(part, 0), 0));
	}
	return vector;
}

vec2 snap(vec2 point) {
	return pixel_size > 0.0 ? (floor(point / pixel_size) + 0.5) * pixel_size : point;
}

// 1 inside a shape and 0 outside, by the distance to its edge. `blur` is the size of a pixel of the screen.
float coverage(float inside, float blur) {
	return pixel_size > 0.0 ? step(0.0, inside) : smoothstep(-0.6 * blur, 0.6 * blur, inside);
}
