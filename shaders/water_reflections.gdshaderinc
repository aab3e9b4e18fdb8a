// Searches the screen for what a surface mirrors. The caller loops, since only fragment() may read the depth.
//
// The ray is followed in strides that grow. Wherever something is drawn, the next try is where the ray has that thing's
// depth, if that comes sooner. So a thing is found up to its outline, also between two strides.

// All is in view space.
struct Search {
	vec3 from;
	vec3 direction;
	// The side of the surface that is mirrored.
	vec3 up;
	// Nothing nearer than the first is tried again. The second is the end of the last stride.
	float near;
	float far;
	float growth;
	// The point that is being tried: its distance, its z, and its place on the screen.
	float reach;
	float z;
	vec2 uv;
	// The best so far: its place on the screen and how sure that is, and the point that is drawn there.
	vec3 found;
	vec3 hit;
};

// `first` is the length of the first stride.
Search begin_search(vec3 from, vec3 direction, vec3 up, float first, int steps) {
	direction += up * max(0.03 - dot(direction, up), 0.0);
	return Search(from, direction, up, 0.0, first, pow(1500.0, 1.0 / float(max(steps, 1))), first, 0.0, vec2(0.0), vec3(0.0), from);
}

// Whether it has found something for sure, has left the screen, or has gone beyond `range`.
bool is_over(Search search, float range) {
	return search.found.z > 0.99 || search.reach > range || any(greaterThan(abs(search.uv - 0.5), vec2(0.5)));
}

// Places the next point to try.
void aim_search(inout Search search, mat4 projection) {
	vec3 point = search.from + search.direction * search.reach;
	vec4 clip = projection * vec4(point, 1.0);
	search.z = point.z;
	search.uv = clip.w > 0.0 ? 0.5 + 0.5 * clip.xy / clip.w : vec2(-1.0);
}

// `drawn` is what the screen has at `search.uv`.
void advance_search(inout Search search, vec3 drawn) {
	vec2 margins = min(search.uv, 1.0 - search.uv);
	float margin = min(margins.x, margins.y);
	// What lies on the surface's other side is not mirrored in it.
	bool is_mirrored = margin > 0.0 && dot(drawn - search.from, search.up) > 0.0;
	float behind = drawn.z - search.z;
	// A ray that is behind a thing has most likely gone into it.
	float error = abs(behind) / ((behind > 0.0 ? 0.3 : 0.05) + (behind > 0.0 ? 0.12 : 0.03) * search.reach);
	float sureness = is_mirrored ? (1.0 - smoothstep(1.0, 3.0, error)) * smoothstep(0.0, 0.06, margin) : 0.0;
	if (sureness > search.found.z) {
		search.found = vec3(search.uv, sureness);
		search.hit = drawn;
	}
	float level = search.reach + behind / (abs(search.direction.z) > 1e-3 ? search.direction.z : 1e-3);
	search.near = behind < 0.0 ? max(search.near, search.reach) : search.near;
	float stride = search.far * search.growth;
	if (is_mirrored && error > 1.0 && level > 1.02 * search.near && level < stride) {
		search.near = min(level, search.reach);
		search.reach = level * 1.01;
	} else {
		search.near = search.far;
		search.far = stride;
		search.reach = stride;
	}
}
