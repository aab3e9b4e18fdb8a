// One strand of a sheet, from one row to the next. It fades toward the middle of its neighbours as they fade toward
// it, and all share one pattern, so together they are seen as a sheet. In a long fall some strands swell into ropes
// of clumps, and water that is loose or has been tossed about is torn into gobs.
//
// Vectors 0 to 4 are as it was a step ago, and 5 to 9 as it is: the start and the end, each with its half width; their
// sides, each with its fullness; the knee between them, with its share of the time. 10 and 11 are the ends' normals
// with their froth, plus 2 in the air, 4 if it was a loose end and 8 if it is. 12 is the place across the source, the
// spacing there, the age and whether it travels with its water.

#include "waterfall_3d.gdshaderinc"

// The strip is this much wider than the strand, so that its edge has room to wander.
const float SLACK = 1.3;
// Ropes are at least this far apart at the source, in metres, so that more strands do not cover a pixel more often.
const float ROPE_SPACING = 0.4;
const float CLUMPS_PER_SECOND = 3.0;

// Metres across the source, and the time at which this water left it.
varying vec2 label;
// Across the strand in half widths, and along the sheet's own side.
varying vec2 offside;
// The fullness, the froth, whether it is in the air, and how near it is to a loose end.
varying vec4 state;
// Metres across the strand itself, and how much wider that has become since the source.
varying vec2 own;
// How far the fall has broken up, how much of a rope this is, how torn it is, and how nearly edge-on.
varying vec4 decay;
// Three random numbers of this strand.
varying flat vec3 dice;
// Below 1 while it fades in or out.
varying flat float presence;
varying vec3 sheet_side;
varying vec3 sheet_normal;

vec4 blended(ivec2 record, int slot, float phase) {
	return mix(vector_at(record, slot), vector_at(record, slot + 5), phase);
}

// A side may have turned over in the step. A strand that fades keeps its fullness, to which the eye is not linear.
vec4 blended_side(ivec2 record, int slot, float phase) {
	vec4 before = vector_at(record, slot);
	vec4 now = vector_at(record, slot + 5);
	before.xyz *= dot(before.xyz, now.xyz) < 0.0 ? -1.0 : 1.0;
	vec4 side = mix(before, now, phase);
	return vec4(side.xyz, min(before.w, now.w) > 0.0 ? side.w : max(before.w, now.w));
}

// At a joint of a strand in free fall.
float speed_at(int joint, vec3 start, vec4 knee, vec3 end) {
	bool is_first = joint == 0 || (joint == 1 && knee.w >= 0.5);
	float seconds = max(is_first ? knee.w : 1.0 - knee.w, 0.01) * SETPIECE_FIXED_DT;
	vec3 velocity = (is_first ? knee.xyz - start : end - knee.xyz) / seconds;
	return length(velocity - UP * SETPIECE_SPRAY_GRAVITY * 0.5 * SETPIECE_FIXED_DT * float(joint - 1));
}

bool is_rope(float across, float spacing) {
	return floor((across + 0.51 * spacing) / ROPE_SPACING) != floor((across - 0.49 * spacing) / ROPE_SPACING);
}

void vertex() {
	ivec2 record = find_record(INSTANCE_ID, SETPIECE_VECTORS_PER_RIBBON);
	vec4 labels = vector_at(record, 12);
	float phase = phase_of(record);
	vec4 start = blended(record, 0, phase);
	vec4 end = blended(record, 1, phase);
	vec4 start_side = blended_side(record, 2, phase);
	vec4 end_side = blended_side(record, 3, phase);
	presence = mix(float(vector_at(record, 3).w > 0.0), float(vector_at(record, 8).w > 0.0), phase);
	vec4 knee = blended(record, 4, phase);
	vec4 start_normal = vector_at(record, 10);
	vec4 end_normal = vector_at(record, 11);
	end_side.xyz *= dot(start_side.xyz, end_side.xyz) < 0.0 ? -1.0 : 1.0;

	int joint = int(round(VERTEX.y));
	float share = joint == 1 ? knee.w : 0.5 * float(joint);
	vec3 point = joint == 0 ? start.xyz : (joint == 1 ? knee.xyz : end.xyz);
	vec3 side = direction_or(mix(start_side.xyz, end_side.xyz, share), vec3(1.0, 0.0, 0.0));
	ivec2 bits = ivec2(vec2(start_normal.w, end_normal.w) / 2.0);
	vec2 in_air = vec2(bits % 2);
	vec2 loose = mix(vec2(bits / 2 % 2), vec2(bits / 4), phase);
	bool is_at_lip = labels.z == 0.0;
	loose.x *= float(!is_at_lip);
	float froth = mix(mod(start_normal.w, 2.0), mod(end_normal.w, 2.0), share);
	float looseness = joint == 1 ? 0.0 : (joint == 0 ? loose.x : loose.y);
	// Water that lands or leaves an edge is on the ground at its knee.
	bool is_start = joint == 0 || (joint == 1 && in_air.x < in_air.y);
	vec3 normal = is_start ? start_normal.xyz : end_normal.xyz;
	float is_airborne = is_start ? in_air.x : in_air.y;
	float fullness = mix(start_side.w, end_side.w, share);
	float half_width = mix(start.w, end.w, share);
	float lane = floor(2.0 * labels.x / max(labels.y, 1e-4) + 0.25);
	dice = vec3(hash(vec2(lane, 1.0)), hash(vec2(lane, 2.0)), hash(vec2(lane, 3.0)));

	float speed = speed_at(joint, start.xyz, knee, end.xyz);
	float broken = (joint == 1 ? max(in_air.x, in_air.y) : is_airborne) * smoothstep(5.0, 13.0, speed);
	float rope = broken * float(is_rope(labels.x, labels.y));
	float swell = rope * min(sqrt(fullness), 1.2) * min(0.0022 * speed * speed + 0.2, 1.8);
	// Water that is whiter than its speed would make it has struck something.
	float tossed = smoothstep(0.0, 0.4, froth - 0.13 * speed) * smoothstep(0.1, 0.4, labels.z + share * SETPIECE_FIXED_DT);
	float torn = max(0.7 * tossed * is_airborne, joint == 1 ? max(loose.x, loose.y) * 0.85 : looseness);

	// In the air it is a flat tube, of which the outline is drawn, so that it does not vanish when seen edge-on.
	vec3 eye = toward_eye(point, INV_VIEW_MATRIX, PROJECTION_MATRIX);
	vec3 across = direction_or(cross(cross(normal, side), eye), side);
	vec3 chord_across = direction_or(cross(end.xyz - start.xyz, eye), across);
	float thickness = is_airborne * min(sqrt(fullness), 1.2) * (0.06 + 0.64 * froth) * (1.0 - 0.5 * broken);
	thickness = min(thickness, is_at_lip && joint == 0 ? 0.008 : 8.0 * half_width);
	vec2 seen = vec2(dot(side, across), dot(normal, across));
	float flatness = smoothstep(0.25, 0.55, abs(seen.x));
	vec2 radii = vec2(half_width, thickness * (1.0 - 0.6 * flatness * (1.0 - torn))) + swell * (0.6 + 0.8 * dice.z);
	float reach = max(length(radii * seen), 1e-6);
	vec2 rim = radii * radii * seen / (reach * reach);
	// Unless it is edge-on, the outline is slid along the line of sight into the sheet, where all strands meet exactly.
	vec3 lateral = mix(side * rim.x + normal * rim.y, side * sign(seen.x) / max(abs(seen.x), 0.25), flatness);
	vec3 offset = is_airborne > 0.5 ? lateral * reach : side * half_width;
	// The joints must agree on which side is which, or the strip is twisted.
	float is_flat = is_airborne > 0.5 ? step(0.55, abs(seen.x)) * (1.0 - max(loose.x, loose.y)) : 1.0;
	float agreement = mix(dot(offset, chord_across) * dot(start_side.xyz, chord_across), dot(offset, side), is_flat);
	float hand = agreement < 0.0 ? -1.0 : 1.0;
	float edge = SLACK * VERTEX.x;

	// A loose end faces the eye and is as long as it is wide, so that it is round from any side.
	float girth = max(reach, min(0.7 * thickness, 3.0 * half_width));
	vec3 facing = chord_across * girth * (dot(offset, chord_across) < 0.0 ? -1.0 : 1.0);
	offset = mix(offset, facing, is_airborne * looseness) * (1.0 + 0.35 * torn);
	vec3 outward = point - knee.xyz;
	vec3 cap = mix(direction_or(outward, vec3(0.0)) * min(0.12, 1.5 * start.w),
			cross(eye, chord_across) * float(joint - 1) * girth * (0.6 + dice.x), is_airborne);
	point += looseness * ((0.2 + 0.8 * dice.y) * outward + cap);
	share += looseness * float(joint - 1) * (0.1 + 0.4 * dice.y + min(length(cap) / 0.25, 1.0));
	float age = labels.z + (share - labels.w * (1.0 - phase)) * SETPIECE_FIXED_DT;
	vec2 snaking = vec2(value_noise(vec2(2.0 * (age - clock), 900.0 * dice.x)), dice.y) - 0.5;
	vec3 shift = offset * edge * hand + lateral * swell * dot(snaking * vec2(1.6, 2.0), seen);

	offside = vec2(edge, edge * hand * dot(direction_or(offset, side), side));
	label = vec2(labels.x + dot(shift, side) * labels.y / max(half_width, 1e-4) + dot(shift, normal), age - clock);
	float girth_seen = mix(half_width, reach, is_airborne);
	own = vec2(edge * hand * girth_seen * (1.0 + 0.35 * torn) + 40.0 * dice.x, half_width / max(labels.y, 1e-4));
	state = vec4(fullness, froth, is_airborne, looseness);
	decay = vec4(broken, rope, torn, 1.0 - flatness);
	sheet_side = side;
	sheet_normal = normal;
	NORMAL = normal;
	// It is drawn a little nearer than it is, so that uneven ground does not cut it.
	VERTEX = point + shift + eye * (0.01 + 0.25 * half_width);
	// The water has a clock of its own, but the editor redraws only for shaders that name TIME.
	VERTEX.y += 0.0 * TIME;
}

// From 1 at the head of a falling clump to 0 at the end of its tail. `lag` holds it back, in clumps.
float clump(float time, float lag) {
	float tail = fract(-time * CLUMPS_PER_SECOND - lag);
	return smoothstep(0.0, 0.2, tail) * (1.0 - tail) * 1.25;
}

void fragment() {
	float fullness = max(state.x, 0.0);
	float broken = decay.x;
	float rope = decay.y;
	float torn = decay.z;
	// Air takes longer to get into a thick sheet.
	float heavy = smoothstep(0.15, 0.7, fullness) * state.z;
	float froth = pow(clamp(state.y, 1e-3, 1.0), 1.0 + 1.8 * heavy);
	float glass = heavy * (1.0 - smoothstep(0.0, 0.45, froth));
	// A flat style needs more of its colour to read as water.
	froth *= mix(0.6, 1.0, softness) * min(foam, 1.5);
	vec2 place = snap(label * vec2(1.0, 2.0)) * vec2(1.0, 0.5);
	float broad = calm_noise(place * vec2(3.5, 3.0));
	float sway = calm_noise(place * vec2(5.0, 7.0) + 31.0);
	// Where the sheet has spread, the shared pattern is too coarse, and each strand adds its own.
	vec2 fine = mix(vec2(0.0), vec2(0.6, 0.85), smoothstep(1.3, 3.0, own.y));
	vec2 inner = vec2(snap(own).x, place.y);
	float streak = mix(calm_noise(place * vec2(15.0, 6.0) + vec2(1.5 * sway, 2.0 * broad)),
			calm_noise(inner * vec2(13.0, 6.0) + vec2(1.5 * sway, 2.0 * broad)), fine.x);
	float thread = mix(calm_noise(place * vec2(41.0, 15.0) + vec2(3.0 * sway, 3.0 * streak)),
			calm_noise(inner * vec2(36.0, 13.0) + vec2(3.0 * sway, 3.0 * streak)), fine.y);
	float lump = calm_noise(place * vec2(4.5, 26.0) + vec2(sway, 1.5 * broad));
	float curd = calm_noise(place * vec2(12.0, 64.0) + vec2(1.5 * lump, 2.0 * streak));
	float gob = calm_noise(inner * vec2(17.0, 56.0) + vec2(1.5 * lump, streak));
	float grain = calm_noise(inner * vec2(52.0, 110.0) + vec2(0.0, 5.0 * streak));
	float pattern = (0.24 * broad + 0.36 * streak + 0.32 * thread + 0.08 * grain - 0.5) * (1.0 + 0.5 * fine.x);
	// Seen from afar the rest is too fine, and a large fall would be one flat white.
	float bulk = (value_noise(place * vec2(0.9, 2.0) + 57.0) - 0.5) * smoothstep(0.05, 0.4, fullness);
	pattern = pattern * (1.0 - 0.45 * glass) + 0.25 * bulk;
	pattern += 0.3 * torn * (gob - 0.5);

	float wander = 0.5 * (sway + streak - 1.0) + 0.25 * (thread - 0.5);
	float inside = 1.0 - abs(offside.x + wander * sign(offside.x * offside.y));
	inside -= state.w * state.w * (1.5 - thread - 0.5 * streak);
	float weight = band(inside - mix(0.3, 0.5, softness), 0.4);

	// From 0 on its axis to 1 at the strip's border.
	float out_of = length(vec2(offside.x / SLACK, state.w));
	float ragged = 0.55 * (gob - 0.5) + 0.35 * (lump - 0.5) + 0.3 * (grain - 0.5) + 0.2 * (thread - 0.5);
	float gobs = band(0.26 - 0.3 * torn * torn + 0.2 * (1.0 - state.w) - 0.62 * out_of + ragged, 0.09);
	gobs = max(gobs, band(grain + 0.5 * gob - 1.08 - 0.25 * out_of * out_of, 0.04));
	weight = mix(weight, gobs, smoothstep(0.0, 0.6, torn));

	// The whole sheet falls in surges, which come to points, and each rope has clumps of its own.
	float cord = value_noise(place * vec2(1.3, 1.0) + vec2(0.6 * broad, 11.0));
	float surge = clump(place.y, -1.6 * cord - 2.2 * bulk + 0.35 * broad + 0.2 * streak + 0.12 * lump + 0.07 * curd);
	float dense = 0.62 * surge * (0.5 + broad) + 0.6 * cord + 0.4 * bulk - 0.12;
	dense += 0.3 * (lump + curd - 1.0) + 0.2 * (streak + thread - 1.0) + 0.15 * (grain - 0.5);
	float head = clump(place.y, 7.0 * dice.y + 1.1 * out_of * out_of + 0.3 * sway + 0.25 * streak + 0.1 * lump);
	float mass = 0.6 * head + 0.6 * dense + 0.25 * (gob + grain - 1.0);
	dense = mix(dense, 1.4 * mass - 0.45, 0.6 * rope * decay.w);
	float veil = 0.1 * softness * (1.0 - out_of) * (0.4 + streak + gob);
	weight = mix(weight, max(band(mass - 0.44 - 0.55 * out_of * out_of, 0.36), veil), rope);
	weight *= 1.0 - smoothstep(0.88, 1.0, mix(max(abs(offside.x) / SLACK, state.w), out_of, max(rope, torn)));

	float plenty = fullness / (fullness + 0.02);
	float whiteness = 0.36 * froth - 0.24 - 0.08 * (1.0 - plenty) + 0.35 * broken * (dense - mix(0.5, 0.22, softness)) * min(foam, 1.0);
	float white = band(pattern * (1.0 - 0.5 * broken * softness) + whiteness - 0.07 * torn, 0.13);
	vec4 body = mix(deep_color, color, band(pattern + 0.1 - 0.12 * glass, 0.2));
	// Light that has come through thick water is greener.
	body.rgb *= mix(vec3(1.0), vec3(0.75, 1.0, 0.78), glass * smoothstep(0.5, 1.0, softness));
	body = mix(body, highlight_color, band(pattern + 0.3 * froth - 0.16, 0.16));
	float streaked = softness * 0.4 * (1.0 - smoothstep(0.2, 0.65, thread)) * (1.2 - sway);
	body = mix(body, mix(foam_color, color, streaked * (1.0 - 0.7 * broken)), white);
	// What lies between and behind the clumps is in their shade.
	float shade = softness * (0.85 * broken * (1.0 - smoothstep(0.0, 0.85, dense)) + 0.4 * torn * (1.0 - lump) * (1.0 - grain));
	body.rgb = mix(body.rgb, mix(deep_color.rgb, highlight_color.rgb, 0.18), shade);
	body.rgb = mix(body.rgb, outline_color.rgb, band(crust * (1.0 - froth) - 0.5 * (broad + sway), 0.08));

	// Thin and fast water is torn into threads.
	float whole = band(pattern + 0.5 * plenty - 0.2 - 0.17 * froth * state.z - 0.6 * broken * (mix(0.25, 0.6, softness) - dense), 0.16);
	whole = mix(whole, mix(0.5, 1.0, plenty), max(rope, 0.7 * torn)) * smoothstep(0.0, 0.002, fullness);
	vec3 normal = normalize(mat3(VIEW_MATRIX) * sheet_normal);
	normal *= dot(normal, VIEW) < 0.0 ? -1.0 : 1.0;
	normal = mix(normal, VIEW, max(0.8 * torn, 0.6 * rope));
	vec3 side = mat3(VIEW_MATRIX) * sheet_side;
	vec2 bumps = vec2(streak + thread - 1.0, sway + mix(curd, gob, torn) - 1.0) * (0.45 - 0.25 * glass + 0.4 * torn);
	normal = normalize(normal + side * bumps.x + cross(side, normal) * bumps.y);
	float glancing = pow(1.0 - clamp(dot(normal, VIEW), 0.0, 1.0), 3.0);
	float thinness = mix(0.55, 1.0, plenty) * (1.0 - 0.6 * torn * smoothstep(-0.25, 0.2, -ragged));
	float opacity = mix(body.a, 1.0, 0.4 * glancing) * mix(1.0, thinness, softness) * whole;
	ALPHA = 1.0 - pow(max(1.0 - opacity, 1e-3), weight);
	ALPHA = presence * mix(opacity * weight, ALPHA, softness * (1.0 - max(rope, torn)));
	ALBEDO = body.rgb;
	// White water scatters the light that falls on it from any side.
	NORMAL = normalize(mix(normal, VIEW_MATRIX[1].xyz, 0.6 * max(white, broken)));
	BACKLIGHT = 0.3 * body.rgb * state.z;
	ROUGHNESS = mix(0.14, 0.85, max(white, broken));
	SPECULAR = 0.6 * softness;
}
