// What the ground does to the waves at one place. `rust/water/src/layers/shoaling.rs` has the same formulas.

#include "constants.gdshaderinc"

uniform bool has_shore;
// For each direction, two layers whose sum is the phase that three wavelengths have gained, and the exposure. The last
// layer has the depth.
uniform highp sampler2DArray shore_map : filter_nearest, repeat_disable;
// The x and z of its first texel, the metres between texels, and how far the water has risen since it was made.
uniform vec4 shore_placement;
// For the wind's waves and the swell's: their direction in layers, their height and their wavenumber.
uniform vec4 shore_families[SETPIECE_SHORE_FAMILIES];
// For each wave: the weights of those wavelengths, and 1 for the swell's family.
uniform vec4 shore_weights[SETPIECE_MAX_WAVES];

struct Shoaling {
	// For each family: from a wave's weights to the phase that it has gained, and that phase's rise along x and z.
	mat3 wind_phases;
	mat3 swell_phases;
	// For each family, a factor on its height, and one on its sideways motion.
	vec2 gains;
	vec2 chops;
	// The second harmonic, as a fraction of the first.
	float skew;
	// In metres: the depth, the height that the waves come with, and the height at which they break.
	float depth;
	float offshore;
	float allowed;
	// The height that they would have, over that.
	float breaking;
};

Shoaling open_sea() {
	return Shoaling(mat3(0.0), mat3(0.0), vec2(1.0), vec2(1.0), 0.0, 100.0, 0.0, 78.0, 0.0);
}

// The four texels from `node` on. They are blended by hand, since a sampler's weights have only 8 bits.
mat4 shore_corners(ivec2 node, int layer) {
	return mat4(texelFetch(shore_map, ivec3(node, layer), 0), texelFetch(shore_map, ivec3(node + ivec2(1, 0), layer), 0),
			texelFetch(shore_map, ivec3(node + ivec2(0, 1), layer), 0), texelFetch(shore_map, ivec3(node + ivec2(1), layer), 0));
}

mat4 family_corners(ivec2 node, float layer) {
	mat4 sum = mat4(0.0);
	for (int part = 0; part < 4; part++) {
		int index = (2 * int(layer) + part) % (2 * SETPIECE_SHORE_DIRECTIONS);
		sum += shore_corners(node, index) * (part < 2 ? 1.0 - fract(layer) : fract(layer));
	}
	return sum;
}

Shoaling shoaling_at(vec2 place) {
	Shoaling shoaling = open_sea();
	if (has_shore) {
		vec2 last = vec2(textureSize(shore_map, 0).xy) - 1.0;
		vec2 cells = (place - shore_placement.xy) / shore_placement.z;
		vec2 within = clamp(cells, vec2(0.0), last);
		float openness = smoothstep(0.0, SETPIECE_SHORE_FADE, distance(cells, within));
		ivec2 node = ivec2(min(floor(within), last - 1.0));
		vec2 far = within - vec2(node);
		vec2 near = 1.0 - far;
		vec2 rise = vec2(equal(cells, within)) / shore_placement.z;
		vec4 blend = vec4(near.x * near.y, far.x * near.y, near.x * far.y, far.x * far.y);
		vec4 along_x = vec4(-near.y, near.y, -far.y, far.y) * rise.x;
		vec4 along_z = vec4(-near.x, -far.x, near.x, far.x) * rise.y;
		float depth = (shore_corners(node, 2 * SETPIECE_SHORE_DIRECTIONS) * blend).x + shore_placement.w;
		shoaling.depth = mix(depth, shoaling.depth, openness * openness);

		mat4 wind = family_corners(node, shore_families[0].x);
		mat4 swell = wind;
		if (shore_families[1].y > 0.0) {
			swell = family_corners(node, shore_families[1].x);
		}
		shoaling.wind_phases = transpose(mat3((wind * blend).xyz, (wind * along_x).xyz, (wind * along_z).xyz));
		shoaling.swell_phases = transpose(mat3((swell * blend).xyz, (swell * along_x).xyz, (swell * along_z).xyz));
		vec2 exposures = mix(vec2((wind * blend).w, (swell * blend).w), vec2(1.0), openness);
		vec2 heights = vec2(shore_families[0].y, shore_families[1].y) * exposures;
		vec2 shallowness = vec2(shore_families[0].z, shore_families[1].z) * max(shoaling.depth, 0.1);
		vec2 shoals = sqrt(sqrt(max(0.5 + 0.25 / shallowness, 1.0)));
		shoaling.chops = sqrt(min(shallowness, 1.0)) / shoals;
		shoaling.offshore = length(heights) + 1e-6;
		float height = length(heights * shoals) + 1e-6;
		shoaling.allowed = SETPIECE_BREAKING_RATIO * max(shoaling.depth, 0.0)
				+ SETPIECE_SWASH * shoaling.offshore * (1.0 - smoothstep(0.0, shoaling.offshore, abs(shoaling.depth)));
		shoaling.gains = exposures * shoals * min(shoaling.allowed / height, 1.0);
		shoaling.breaking = height / (shoaling.allowed + 1e-6);
		shoaling.skew = 0.3 * smoothstep(0.3, 1.0, shoaling.breaking);
	}
	return shoaling;
}
