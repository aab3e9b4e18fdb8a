#version 450

// Writes the weighted sum of up to four lightmap atlases, in linear light.

layout(local_size_x = 8, local_size_y = 8, local_size_z = 1) in;

layout(rgba16f, set = 0, binding = 0) uniform restrict image2DArray blended;
layout(set = 0, binding = 1) uniform sampler2DArray source_0;
layout(set = 0, binding = 2) uniform sampler2DArray source_1;
layout(set = 0, binding = 3) uniform sampler2DArray source_2;
layout(set = 0, binding = 4) uniform sampler2DArray source_3;

layout(push_constant, std430) uniform Parameters {
	// For each source, of its red, green and blue.
	vec4 weights[4];
	// The layer of `blended` that the sources' first layer goes to.
	uint first_layer;
	bool is_directional;
	// Whether to add to what an earlier pass wrote.
	bool adds;
	uint padding;
} parameters;

const float LARGEST_HALF_FLOAT = 65504.0;

// A directional bake has four layers a slice: the light, then three directions stored as
// 0.5 + a share of that light. Only the shares times the light add up.
vec3 light = vec3(0.0);
vec3 directions[3] = vec3[](vec3(0.0), vec3(0.0), vec3(0.0));

void add_source(sampler2DArray source, vec3 weight, ivec3 texel) {
	if (weight == vec3(0.0)) {
		return;
	}
	vec3 added = weight * texelFetch(source, texel, 0).rgb;
	light += added;
	for (int axis = 0; parameters.is_directional && axis < 3; axis++) {
		directions[axis] += added * (texelFetch(source, texel + ivec3(0, 0, axis + 1), 0).rgb - 0.5);
	}
}

void main() {
	ivec3 texel = ivec3(gl_GlobalInvocationID) * ivec3(1, 1, parameters.is_directional ? 4 : 1);
	ivec3 target = texel + ivec3(0, 0, parameters.first_layer);
	if (any(greaterThanEqual(texel.xy, imageSize(blended).xy))) {
		return;
	}
	if (parameters.adds) {
		light = imageLoad(blended, target).rgb;
		for (int axis = 0; parameters.is_directional && axis < 3; axis++) {
			directions[axis] = light * (imageLoad(blended, target + ivec3(0, 0, axis + 1)).rgb - 0.5);
		}
	}
	add_source(source_0, parameters.weights[0].rgb, texel);
	add_source(source_1, parameters.weights[1].rgb, texel);
	add_source(source_2, parameters.weights[2].rgb, texel);
	add_source(source_3, parameters.weights[3].rgb, texel);

	imageStore(blended, target, vec4(min(light, LARGEST_HALF_FLOAT), 1.0));
	for (int axis = 0; parameters.is_directional && axis < 3; axis++) {
		imageStore(blended, target + ivec3(0, 0, axis + 1), vec4(0.5 + directions[axis] / max(light, 1e-8), 1.0));
	}
}
