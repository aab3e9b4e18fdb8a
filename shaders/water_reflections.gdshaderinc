// Searches the screen for what a surface mirrors. The caller loops, since only fragment() may read the depth.

// All is in view space.
struct Search {
	vec3 from;
	vec3 direction;
	// The side of the surface that is mirrored.
	vec3 up;
	// What is mirrored lies between these distances, once the search is closing in.
	float near;
	float far;
	float growth;
	bool is_closing_in;
	// The point that is being tried: its distance, its z, and its place on the screen.
	float reach;
	float z;
	vec2 uv;
	// The best so far: its place on the screen and how sure that is, and the point that is drawn there.
	vec3 found;
	vec3 hit;
};

Search begin_search(vec3 from, vec3 direction, vec3 up, int steps) {
	direction += up * max(0.03 - dot(direction, up), 0.0);
	float growth = pow(250.0, 1.0 / float(max(steps, 1)));
	return Search(from, direction, up, 0.0, 0.06 + 0.008 * length(from), growth, false, 0.0, 0.0, vec2(0.0), vec3(0.0),
			from);
}

// Chooses the next point to try.
void aim_search(inout Search search, mat4 projection) {
	search.reach = search.is_closing_in ? 0.5 * (search.near + search.far) : search.far;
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
	float sunk = dot(drawn - search.from, search.up) > 0.0 ? drawn.z - search.z : 0.0;
	bool is_hit = margin >= 0.0 && sunk > 0.0 && sunk < 2.0 * (search.far - search.near) + 0.4;
	if (is_hit) {
		search.found = vec3(search.uv, smoothstep(0.0, 0.06, margin));
		search.hit = drawn;
	}
	if (is_hit || margin < 0.0) {
		search.is_closing_in = true;
		search.far = search.reach;
	} else {
		search.near = search.reach;
		search.far *= search.is_closing_in ? 1.0 : search.growth;
	}
}
