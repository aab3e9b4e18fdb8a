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
	float broken = (joint == 1 ? max(in_air.x, in_air.y) : is_airborne) * smoothstep(6.0, 13.0, speed);
	float rope = broken * float(is_rope(labels.x, labels.y));
	float swell = rope * min(sqrt(fullness), 1.2) * min(0.0022 * speed * speed + 0.2, 1.8);
	// Water that is whiter than its speed would make it has struck something.
	float tossed = smoothstep(0.0, 0.4, froth - 0.13 * speed);
	tossed *= smoothstep(0.1, 0.4, labels.z + share * SETPIECE_FIXED_DT);
	float torn = max(0.7 * tossed * is_airborne, joint == 1 ? max(loose.x, loose.y) * 0.85 : looseness);

	// In the air it is a flat tube, of which the outline is drawn, so that it does not vanish when seen edge-on.
	vec3 eye = toward_eye(point, INV_VIEW_MATRIX, PROJECTION_MATRIX);
	vec3 across = direction_or(cross(cross(normal, side), eye), side);
	vec3 chord_across = direction_or(cross(end.xyz - start.xyz, eye), across);
	float thickness = is_airborne * min(sqrt(fullness), 1.2) * (0.06 + 0.64 * froth) * (1.0 - 0.5 * broken);
	thickness = min(thickness, is_at_lip && joint == 0 ? 0.008 : 8.0 * half_width);
	vec2 seen = vec2(dot(side, across), dot(normal, across));
	// Unless it is seen from its side, the outline is slid along the line of sight into the sheet, where all strands meet.
	float flatness = smoothstep(0.25, 0.55, max(abs(seen.x), 1.2 - 1.5 * abs(dot(side, eye))));
	vec2 radii = vec2(half_width, thickness * (1.0 - 0.6 * flatness * (1.0 - torn))) + swell * (0.6 + 0.8 * dice.z);
	float reach = max(length(radii * seen), 1e-6);
	vec2 rim = radii * radii * seen / reach;
	float breadth = max(reach / max(abs(seen.x), 0.55), radii.x);
	vec3 outline = mix(side * rim.x + normal * rim.y, side * (seen.x < 0.0 ? -breadth : breadth), flatness);
	vec3 offset = is_airborne > 0.5 ? outline : side * half_width;
	// The joints must agree on which side is which, or the strip is twisted.
	float is_flat = is_airborne > 0.5 ? step(0.99, flatness) * (1.0 - max(loose.x, loose.y)) : 1.0;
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
	vec3 shift = offset * edge * hand + outline / reach * swell * dot(snaking * vec2(1.6, 2.0), seen);

	offside = vec2(edge, edge * hand * dot(direction_or(offset, side), side));
	label = vec2(labels.x + dot(shift, side) * labels.y / max(half_width, 1e-4) + dot(shift, normal), age - clock);
	float radius = mix(half_width, mix(reach, breadth, flatness * (1.0 - looseness)), is_airborne);
	own = vec2(edge * hand * radius * (1.0 + 0.35 * torn) + 40.0 * dice.x, half_width / max(labels.y, 1e-4));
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

#include "waterfall_3d_ribbon_look.gdshaderinc"
