// The convex spaces that WaterDryZones keep the water out of, in global coordinates.

#include "constants.gdshaderinc"

uniform int dry_vector_count;
// For each: a sphere about it, its number of faces, and then each face's normal and its distance from that middle.
uniform vec4 dry_vectors[SETPIECE_DRY_VECTORS];

// How far a ray that starts in a dry space runs until it leaves that. 0 if it starts in none.
float way_out_of_dry_space(vec3 from, vec3 direction) {
	float way = 0.0;
	for (int first = 0; first < dry_vector_count; first += 2 + int(dry_vectors[first + 1].x)) {
		vec3 offset = from - dry_vectors[first].xyz;
		if (length(offset) < dry_vectors[first].w) {
			float exit = 1e9;
			for (int face = first + 2; face < first + 2 + int(dry_vectors[first + 1].x); face++) {
				float gap = dry_vectors[face].w - dot(dry_vectors[face].xyz, offset);
				exit = min(exit, gap / max(dot(dry_vectors[face].xyz, direction), 1e-9));
			}
			way = max(way, exit);
		}
	}
	return way;
}

bool is_in_dry_space(vec3 position) {
	return way_out_of_dry_space(position, vec3(0.0, 1.0, 0.0)) > 0.0;
}

// How far a ray runs through the dry spaces that it starts in, and on through those that overlap them.
float way_through_dry_spaces(vec3 from, vec3 direction) {
	float way = 0.0;
	for (int space = 0; space < min(dry_vector_count, 4); space++) {
		float more = way_out_of_dry_space(from + direction * way, direction);
		way += more > 0.0 ? more + 0.002 : 0.0;
	}
	return way;
}
