shader_type spatial;
render_mode cull_disabled, depth_draw_always, world_vertex_coords;

// The surface of a WaterfallRoot3D's rivers, lakes and pools. Each cell is a square, whose corners take the mean of the
// cells that meet there and are joined to it. So the surface is smooth, and ends at a wall or a brink.

#include "water_holds.gdshaderinc"
#include "water_light.gdshaderinc"
#include "water_patches.gdshaderinc"
#include "water_point.gdshaderinc"

// The style's linear colours: the body, the highlight, the foam and the crust.
uniform vec4 style_colors[SETPIECE_STYLE_COLORS];
// Its softness, crust, pixel size and foam.
uniform vec4 style_surface;
uniform bool style_glows;
// A camera that is in this water or just over it, and the height of the surface there.
uniform vec4 diver = vec4(1e30);

const int reflection_steps = 12;
// The patterns are carried along for this many seconds, and then start again. It divides the clock's period.
const float CARRY_TIME = 1.0;
// In metres. The surface reaches this far into a wall.
const float OVERLAP = 0.01;
// The size of one of a style's pixels, in metres.
const float PIXEL = 0.015;

// The velocity, the foam, and the depth, which is negative on a bank.
varying vec4 water;
// The rise of the surface along x and z, how damp the ground is, and whether other water lies under it.
varying vec4 lie;
// How far within each of the cell's walls a point is.
varying vec4 wall_gaps;
// The least depth that is drawn, and the size of a cell.
varying flat vec2 scale;

// The level of the highest water beside a dry cell, or far down if there is none.
float shore_level(int tile, Cell cell, ivec2 column, float wet_depth) {
	float level = -1e30;
	for (int way = 0; way < 4; way++) {
		if (is_joined(cell, way)) {
			Cell next = cell_at(tile, cell.address.y, column + (way < 2 ? ivec2(2 * way - 1, 0) : ivec2(0, 2 * way - 5)));
			level = exists(next) && next.level - next.ground > wet_depth ? max(level, next.level) : level;
		}
	}
	return level;
}

// The change over one cell, toward a corner, of what is known of the four cells there.
vec2 gradient(vec4 values, vec4 known) {
	vec4 pairs = known.xzxy * known.ywzw;
	vec4 rises = (values.ywzw - values.xzxy) * pairs;
	return vec2(rises.x + rises.y, rises.z + rises.w) / max(vec2(pairs.x + pairs.y, pairs.z + pairs.w), 1.0);
}

void vertex() {
	int tile = INSTANCE_ID;
	int slot = int(patch_number(tile, 3));
	int number = int(round(VERTEX.z));
	ivec2 column = ivec2(number % SIDE, number / SIDE);
	ivec2 toward = ivec2(VERTEX.x > 0.0 ? 1 : -1, VERTEX.y > 0.5 ? 1 : -1);
	ivec2 ways = ivec2(0, 2) + (toward + 1) / 2;
	float wet_depth = 2.0 * patch_number(tile, 6) + 1e-4;
	Cell cells[4] = { cell_at(tile, slot, column), no_cell(), no_cell(), no_cell() };
	Cell own = cells[0];
	bool is_dry = own.level - own.ground <= wet_depth;
	float shore = exists(own) && is_dry ? shore_level(tile, own, column, wet_depth) : own.level;
	// A dry cell that touches water only at a corner has too little of it to show.
	bool is_drawn = exists(own) && (own.level > own.ground || shore > -1e29 || own.joined != 0);

	water = vec4(0.0);
	lie = vec4(0.0);
	wall_gaps = vec4(1.0);
	vec3 position = vec3(0.0);
	if (is_drawn) {
		cells[1] = is_joined(own, ways.x) ? cell_at(tile, slot, column + ivec2(toward.x, 0)) : no_cell();
		cells[2] = is_joined(own, ways.y) ? cell_at(tile, slot, column + ivec2(0, toward.y)) : no_cell();
		cells[3] = is_joined(cells[1], ways.y) || is_joined(cells[2], ways.x) ? cell_at(tile, slot, column + toward) : no_cell();
		vec2 step_x = vec2(patch_number(tile, 4), patch_number(tile, 5));
		mat2 axes = mat2(step_x, vec2(-step_x.y, step_x.x));
		float size = length(step_x);

		vec4 present = vec4(0.0);
		vec4 grounds = vec4(0.0);
		vec4 levels = vec4(0.0);
		vec4 foams = vec4(0.0);
		vec3 flow = vec3(0.0);
		for (int index = 0; index < 4; index++) {
			present[index] = float(exists(cells[index]));
			foams[index] = cells[index].foam;
			grounds[index] = cells[index].ground;
			levels[index] = cells[index].level;
			flow += present[index] * vec3(cells[index].velocity, cells[index].foam) * float(cells[index].level - cells[index].ground > wet_depth);
		}
		vec4 cell_depths = levels - grounds;
		vec4 wet = present * step(wet_depth, cell_depths);
		float count = dot(present, vec4(1.0));
		float wet_count = dot(wet, vec4(1.0));
		float ground = dot(grounds, present) / count;
		float level = ground;
		float depth = clamp(shore - ground, -size, 0.0) - wet_depth;
		if (wet_count > 0.0) {
			// The water stays level into a bank, where the ground itself cuts it, and thins out toward lower ground.
			float mean = dot(levels, wet) / wet_count;
			levels = mix(min(grounds, vec4(mean)), levels, wet);
			level = dot(levels, present) / count;
			depth = dot(max(levels - grounds, vec4(-0.6 * dot(cell_depths, wet) / wet_count)), present) / count;
			flow /= wet_count;
			lie.xy = axes * (gradient(levels, present) * vec2(toward)) / (size * size);
			// Foam runs out from under a fall.
			flow.xy -= axes * (gradient(foams, wet) * vec2(toward)) * (2.5 * smoothstep(0.2, 1.2, flow.z) / size);
		}
		vec4 bytes = round(255.0 * shape_of(own, 1));
		vec4 extents = bytes / 200.0 + OVERLAP / size;
		vec4 tilts = (round(255.0 * shape_of(own, 2)) - 128.0) / 60.0;
		vec4 open = vec4(float(is_joined(own, 0)), float(is_joined(own, 1)), float(is_joined(own, 2)), float(is_joined(own, 3)));
		vec4 reach = mix(extents + 0.5 * abs(tilts), vec4(0.5), open);
		vec2 offset = vec2(reach[ways.x], reach[ways.y]) * vec2(toward);
		vec4 outward = vec4(-offset.x, offset.x, -offset.y, offset.y);
		wall_gaps = mix(extents + tilts * vec4(-offset.y, offset.y, offset.x, -offset.x) - outward + 1e-3, vec4(1.0), open);
		water = vec4(flow, depth);
		lie.zw = vec2(dot(min(cell_depths / wet_depth, 1.0), present) / count, mod(bytes.x, 2.0));
		scale = vec2(wet_depth, size);

		vec2 place = vec2(patch_number(tile, 0), patch_number(tile, 2)) + axes * (vec2(column) + offset);
		position = vec3(place.x, patch_number(tile, 1) + level, place.y);
		world_position = position;
		rest = place;
		// Thin water is drawn a little nearer than it is, so that ground which is not quite as its collider does not cut it.
		vec3 eye = PROJECTION_MATRIX[3][3] > 0.5 ? INV_VIEW_MATRIX[2].xyz : normalize(CAMERA_POSITION_WORLD - position);
		float lift = (0.004 + 0.06 * size) * (1.0 - smoothstep(0.05 * size, 0.4 * size, depth));
		// So is a bank, whose damp ground would be hidden next to the water.
		lift += clamp(ground - level, 0.0, 0.5 * size);
		position += eye * min(lift / max(abs(eye.y), 0.15), 0.5 * distance(CAMERA_POSITION_WORLD, position));
	}
	VERTEX = position;
	NORMAL = vec3(0.0, 1.0, 0.0);
	is_eye_inside = float(distance(CAMERA_POSITION_WORLD, diver.xyz) < 1.0);
	eye_depth = is_eye_inside > 0.5 ? diver.w - CAMERA_POSITION_WORLD.y : 0.0;
	// The water has a clock of its own, but the editor redraws only for shaders that name TIME.
	VERTEX.y += 0.0 * TIME;
}

float floor_depth() {
	return water.w;
}

bool is_hidden(vec2 uv2, bool is_front) {
	bool is_dry = water.w < 0.0 && lie.z < 0.02;
	return is_dry || any(lessThan(wall_gaps, vec4(0.0))) || (!is_front && is_eye_inside < 0.5) || is_in_a_boat(world_position);
}

// From 0 to 1 as `value` passes 0: sharply in a flat style, and over `spread` to each side in a soft one.
float band(float value, float spread) {
	float blur = max(spread * style_surface.x, 0.01);
	return smoothstep(-blur, blur, value);
}

// The pattern of foam, which is about 0.4 on average.
float lace(vec2 place) {
	float time = water_motion.w;
	place += 0.5 * ripple(place * 0.11 + time * 0.012);
	place += 0.12 * ripple(place * 0.47 - time * 0.02);
	return 0.5 * texture(water_cells, place * 0.13).r + 0.35 * texture(water_cells, TURN * place * 0.41 + time * 0.02).r
			+ 0.22 * texture(water_cells, place * 1.7).r;
}

// Lace that closes up as `amount` goes to 1.
float foam_cover(float pattern, float amount) {
	return smoothstep(0.0, 0.5, pattern + 0.75 * (1.0 - exp(-1.5 * amount)) - 0.62) * smoothstep(0.0, 0.3, amount);
}

float clot(vec2 place) {
	return 0.4 + 1.1 * ripple(place * 0.06).x + 0.6 * ripple(TURN * place * 0.17).y;
}

float way_to_sides(vec3 direction, vec2 uv2) {
	return 1e9;
}

float wetness_at(vec3 ground) {
	return 0.0;
}

SurfacePoint describe(vec3 base, vec2 uv2, vec3 direction, float gap) {
	float spacing = length(fwidth(rest));
	float softness = style_surface.x;
	float pixel = style_surface.z * PIXEL;
	vec2 place = pixel > 0.0 ? (floor(rest / pixel) + 0.5) * pixel : rest;
	vec2 velocity = water.xy;
	float speed = length(velocity);
	float depth = max(water.w, 0.0);
	float rapids = smoothstep(0.8, 4.0, speed) * smoothstep(0.0, 0.15, depth);
	float unrest = min(0.3 * smoothstep(0.0, 1.0, speed) + 0.6 * rapids + 0.6 * water.z, 1.0);

	// Two copies of each pattern travel with the water, and each fades out before it starts again.
	float phase = water_motion.w / CARRY_TIME + 1.3 * textureLod(water_cells, place * 0.023, 1.0).r;
	vec2 ages = fract(phase + vec2(0.0, 0.5));
	vec2 weights = 1.0 - abs(2.0 * ages - 1.0);
	vec2 one = place - velocity * (ages.x - 0.5) * CARRY_TIME;
	vec2 other = place - velocity * (ages.y - 0.5) * CARRY_TIME + vec2(3.7, 1.3);
	// A mean of two patterns has less contrast than either.
	weights /= length(weights);
	vec2 fine = ripples(one, unrest) * weights.x + ripples(other, unrest) * weights.y;
	// Rapids have waves that stand still over the bed.
	vec2 standing = rapids * (0.9 * ripple(place * 0.045) + 0.5 * ripple(TURN * place * 0.1 + 0.03 * fine));
	float pattern = 0.4 + (lace(one) - 0.4) * weights.x + (lace(other) - 0.4) * weights.y;

	float lapping = (0.12 + 0.45 * smoothstep(0.2, 2.0, speed)) * (1.0 - smoothstep(0.0, 0.12, gap)) * smoothstep(0.03, 0.2, depth);
	// Deep water with so steep a face is tumbling, as in a doorway or where a dam was.
	float tumbling = 0.7 * smoothstep(0.7, 2.5, length(lie.xy)) * smoothstep(0.1, 0.4, depth);
	float amount = (0.5 * water.z * water.z + 0.9 * water.z + 0.1 * rapids + lapping + tumbling) * style_surface.w;
	// White water is in streaks and clots, however much there is.
	float clots = 0.4 + (clot(one) - 0.4) * weights.x + (clot(other) - 0.4) * weights.y;
	float foam = foam_cover(pattern + 0.75 * (clots - 0.4) * min(2.0 * amount, 1.0), amount);

	SurfacePoint point = plain_point();
	point.lens = (fine + standing) * smoothstep(-0.03, 0.06, depth);
	point.slope = lie.xy / max(length(lie.xy), 1.0) + point.lens * softness;
	point.calm_slope = point.slope - 0.65 * point.lens * softness;
	point.roughness = calm_roughness(unrest, spacing);
	point.lean += 0.2 * unrest * smoothstep(0.2, 8.0, spacing);
	point.foam = mix(step(0.3, foam), foam, softness) * style_colors[2].a;
	point.foam_albedo = to_albedo(style_colors[2].rgb * mix(1.0, 0.62 + 0.38 * smoothstep(0.45, 1.2, pattern + clots), softness));
	point.slope += 0.5 * foam * softness * fine;
	// An opaque style shows its own colours. In a clear one, bubbles light the water from within.
	float opacity = pow(style_colors[0].a, 4.0);
	vec3 painted = mix(style_colors[0].rgb, water_deep, band(1.0 - exp(-1.2 * depth) - 0.5 + 0.2 * (pattern - 0.4), 0.5));
	painted = mix(painted, style_colors[1].rgb, (1.0 - softness) * band(pattern + 0.2 * amount - 0.62, 0.1));
	painted = mix(painted, style_colors[3].rgb, band(style_surface.y - 0.4 * unrest - 1.3 * pattern, 0.08) * float(style_surface.y > 0.0));
	float bubbles = min(0.8 * amount, 1.0);
	point.body = mix(mix(water_deep, 0.55 * style_colors[0].rgb, bubbles), painted, opacity);
	point.murk = water_clarity * (bubbles * min(4.0 * depth, 1.0) + 0.05 * min(20.0 * depth, 1.0));
	point.max_path = 0.05 + 12.0 * depth + 1e4 * lie.w;
	point.gloss = softness * float(!style_glows);
	point.glows = style_glows;
	// Where it runs out over a lake, it fades into that.
	float edge = mix(scale.x * (1.0 + 1.5 * softness), 0.15, lie.w);
	point.cover = smoothstep(0.25 * scale.x, edge, water.w + scale.x * (pattern - 0.4));
	point.cover *= mix(1.0, smoothstep(0.0, 0.02, gap), softness);
	point.damp = 0.42 * smoothstep(0.02, 0.7, lie.z) * (1.0 - lie.w);
	return point;
}

#include "water_shading.gdshaderinc"
