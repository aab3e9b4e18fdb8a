// Adds up lightmaps for one texel, in linear light. The shader that this is put into declares `is_directional`,
// `earlier`, `vec4 table(int index)` and `SOURCE(slot)`. rust/lightmap/src/shaders.rs defines TABLE_WIDTH, SOURCES and
// FOR_EACH_SOURCE.
//
// The table starts with the terms' weights. A row is one cell of the atlas, in two vectors: its corner and size; its
// layer, flags, and where its entries start and end. An entry is three vectors: the index of a weight, a factor, a slot
// and a layer; the offset and scale from texels to texture coordinates; and the bounds of those.

const float MAX_HALF_FLOAT = 65504.0;
const int FROM_EARLIER = 1;
const int FROM_TARGET = 2;
const int IS_ENCODED = 4;

// A directional bake has four layers a slice: the light, then three directions encoded as 0.5 + a fraction of that
// light. Only the fractions times the light add up, so every atlas but the one that is shown holds those.
vec3 sums[4];

#define READ(slot) case slot: return textureLod(SOURCE(slot), uv, 0.0).rgb;

vec3 read_source(int slot, vec3 uv) {
	switch (slot) {
		FOR_EACH_SOURCE(READ)
	}
	return vec3(1.0);
}

void start_sum(ivec3 texel, int flags) {
	for (int layer = 0; layer < 4; layer++) {
		sums[layer] = vec3(0.0);
		if ((flags & FROM_EARLIER) != 0 && (layer == 0 || is_directional)) {
			sums[layer] = texelFetch(earlier, texel + ivec3(0, 0, layer), 0).rgb;
		}
	}
}

void add_entries(vec2 point, ivec2 entries) {
	for (int entry = entries.x; entry < entries.y; entry += 3) {
		vec4 head = table(entry);
		vec3 weight = table(int(head.x)).rgb * head.y;
		if (weight != vec3(0.0)) {
			vec4 mapping = table(entry + 1);
			vec4 bounds = table(entry + 2);
			vec3 uv = vec3(clamp(mapping.xy + mapping.zw * point, bounds.xy, bounds.zw), head.w);
			vec3 added = weight * read_source(int(head.z), uv);
			sums[0] += added;
			for (int layer = 1; is_directional && layer < 4; layer++) {
				sums[layer] += added * (read_source(int(head.z), uv + vec3(0, 0, layer)) - 0.5);
			}
		}
	}
}

vec4 stored(int layer, int flags) {
	if ((flags & IS_ENCODED) == 0) {
		return vec4(clamp(sums[layer], -MAX_HALF_FLOAT, MAX_HALF_FLOAT), 1.0);
	}
	// Two doors may each take away the same light.
	return vec4(layer == 0 ? clamp(sums[0], 0.0, MAX_HALF_FLOAT) : clamp(0.5 + sums[layer] / max(sums[0], 1e-8), 0.0, 1.0), 1.0);
}
