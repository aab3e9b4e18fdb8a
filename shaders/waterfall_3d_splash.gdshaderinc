// What rises where one strand lands: mist, jets and puffs of foam, and flying drops. Each sprite lives and starts again
// by the clock.
//
// The vectors are the point and the fullness, a step ago and now; the normal and the strand's width; and the velocity,
// with a seed.

#include "waterfall_3d.gdshaderinc"
#include "screen_depth.gdshaderinc"

// The kinds of sprite. A cloud is the slow, tall mist of a large fall.
const int CLOUD = 0;
const int MIST = 1;
const int JET = 2;
const int PUFF = 3;
const int DROPS = 4;
// By kind. Each fits the clock's period a whole number of times.
const float LIVES_PER_SECOND[5] = { 0.125, 0.4, 0.7, 2.0, 1.5 };

// Compatibility blends in sRGB, where a thin veil is much fainter.
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
const float MIST_GAIN = 1.8;
#else
const float MIST_GAIN = 1.0;
#endif

varying flat int kind;
// Its age from 0 to 1, a seed, its size, and how large the fall is, from 0 for a brook to 1 for a river off a cliff.
varying flat vec4 sprite;
varying flat float strength;
varying vec2 corner;
// Over the surface that was struck.
varying float height;

int kind_of(int index) {
	return index < 2 ? index : (index < 4 ? JET : (index < 8 ? PUFF : DROPS));
}

// 1 for about `share` of the lanes, evenly spread, and 0 for the rest.
float is_chosen(float seed, float share) {
	return 1.0 - smoothstep(share, 1.3 * share + 1e-4, fract(mod(seed, 64.0) * 0.618));
}

void vertex() {
	ivec2 record = find_record(INSTANCE_ID, SETPIECE_VECTORS_PER_SPLASH);
	vec4 struck = vector_at(record, 2);
	vec4 motion = vector_at(record, 3);
	vec4 now = mix(vector_at(record, 0), vector_at(record, 1), phase_of(record));
	int index = int(round(VERTEX.z));
	kind = kind_of(index);
	float name = motion.w * float(SETPIECE_SPRITES_PER_SPLASH) + float(index);
	float lives = LIVES_PER_SECOND[kind];
	float time = clock * lives + hash(vec2(name, 0.0));
	float life = mod(floor(time), SETPIECE_PATTERN_PERIOD * lives);
	float age = fract(time);
	vec4 dice = vec4(hash(vec2(name, life + 1.0)), hash(vec2(name, life + 3001.0)), hash(vec2(name, life + 6001.0)),
			hash(vec2(name, life + 9001.0)));

	vec3 normal = struck.xyz;
	float into = max(-dot(motion.xyz, normal), 0.0);
	vec3 along = motion.xyz + normal * into;
	vec3 tangent = normalize(cross(normal, abs(normal.x) < 0.9 ? vec3(1.0, 0.0, 0.0) : UP));
	vec3 outward = tangent * cos(TAU * dice.x) + cross(normal, tangent) * sin(TAU * dice.x);
	float vigor = min(pow(max(now.w * into, 1e-9), 0.35), 3.0) * smoothstep(0.9, 2.5, into);
	float might = smoothstep(0.9, 2.3, vigor) * smoothstep(5.0, 16.0, into);
	float mistiness = MIST_GAIN * mist * min(vigor, 1.0) * smoothstep(2.0, 6.0, into);
	float thrown = 1.0 - (1.0 - age) * (1.0 - age);
	vec3 center = now.xyz + outward * 0.6 * struck.w * dice.y;
	float size;
	float tallness = 1.0;
	// Close strands share their large sprites out, so that more of them do not make more mist.
	float share = struck.w / (0.02 + 0.15 * vigor);
	strength = is_chosen(motion.w, share);
	if (kind == CLOUD) {
		float reach = vigor * (1.0 + 1.5 * might);
		vec3 drift = outward * (0.4 + 0.9 * dice.y) * (0.5 * thrown + 0.5 * age) + UP * (0.3 + 2.0 * dice.z) * age;
		center += reach * drift + along * age * (0.15 + might) + normal * 0.3 * vigor;
		size = reach * (0.5 + 0.7 * age);
		strength *= mistiness * mix(0.09, 0.25, might * softness * softness) * (1.0 - 0.6 * age);
	} else if (kind == MIST) {
		float reach = vigor * (1.0 + 0.6 * might);
		center += reach * (outward * thrown * (0.6 + 0.8 * dice.y) + UP * age * (0.2 + 0.7 * dice.z)) + 0.15 * along * age
				+ normal * 0.2 * vigor;
		size = reach * (0.4 + 0.5 * age);
		strength *= mistiness * 0.22;
	} else if (kind == JET) {
		float rise = (0.15 + 1.1 * might) * (0.2 + dice.w * dice.w) * 3.0 * age * (1.0 - 0.8 * age);
		center += vigor * (outward * (0.2 + 0.9 * might * might) * (0.4 + dice.z) * thrown + normal * rise) + 0.12 * along * thrown;
		size = min(foam, 1.5) * vigor * (0.15 + 0.37 * might) * (0.6 + 0.9 * thrown) * (0.7 + 0.6 * dice.y);
		tallness += 0.7 * might * (1.0 - 0.6 * age) * softness;
		size *= mix(0.7 * strength, 1.0, softness);
		strength = mix(1.0, strength, softness);
	} else if (kind == PUFF) {
		center += vigor * (1.0 + 1.3 * might) * (0.4 * outward * thrown * dice.z
				+ normal * (0.1 + 1.3 * dice.w * dice.w) * age * (1.0 - age)) + 0.12 * along * thrown;
		size = foam * vigor * (0.13 + 0.17 * thrown) * (0.7 + 0.6 * dice.y) * (1.0 + 0.3 * might);
		size *= is_chosen(motion.w + float(index), 2.0 * share);
		strength = 1.0;
	} else {
		float seconds = age / lives;
		float speed = min(0.5 * into, 4.0 + 7.0 * might) * (0.5 + 0.6 * dice.z);
		center += (speed * (normal + outward * (0.2 + 0.6 * dice.w + 0.5 * might)) + 0.3 * along) * seconds;
		center.y -= 0.5 * SETPIECE_SPRAY_GRAVITY * seconds * seconds;
		size = min(sqrt(vigor), 1.5 * vigor) * (0.08 + 0.2 * age) * step(dice.y, 0.75 * spray);
		strength = 1.0;
	}
	vec3 eye = toward_eye(center, INV_VIEW_MATRIX, PROJECTION_MATRIX);
	// Mist thins round the eye, where each sprite would fill the screen.
	if (kind <= MIST && PROJECTION_MATRIX[3][3] < 0.5) {
		strength *= smoothstep(0.9, 2.8, distance(center, INV_VIEW_MATRIX[3].xyz) / max(size, 1e-4));
	}
	size *= float(strength > 0.002);

	corner = vec2(VERTEX.x, 2.0 * VERTEX.y - 1.0);
	vec3 offset = size * (INV_VIEW_MATRIX[0].xyz * corner.x + INV_VIEW_MATRIX[1].xyz * corner.y * tallness);
	height = dot(center + offset - now.xyz, normal);
	sprite = vec4(age, floor(900.0 * dice.w), size, might);
	VERTEX = center + offset + eye * 0.4 * size;
	NORMAL = UP;
}

// A few drops, scattered over a sprite.
float drops(vec2 place) {
	float nearest = -1.0;
	for (int drop = 0; drop < 4; drop++) {
		vec2 dice = vec2(hash(vec2(float(drop), sprite.y)), hash(vec2(sprite.y, float(drop + 9))));
		float radius = (0.025 + 0.018 * float(drop)) / (0.6 + sprite.x) * (1.0 - 0.5 * sprite.w * softness);
		nearest = max(nearest, radius - length((place - 1.2 * dice + 0.6) * vec2(1.0, 0.65)));
	}
	return nearest;
}

void fragment() {
	float age = sprite.x;
	float size = sprite.z;
	float might = sprite.w * softness;
	bool is_mist = kind <= MIST;
	vec2 place = snap(corner * size) / max(size, 1e-4);
	// The billows roll up through the sprite.
	vec2 rolled = place + vec2(0.0, -0.7 * age * might);
	float cloud = value_noise(1.7 * rolled + sprite.y);
	float billow = value_noise(4.0 * rolled + sprite.y + 1.2 * cloud + age);
	// The grain of a large splash fans out from below, as flying water does.
	vec2 fanned = vec2(26.0 * place.x / (place.y + 2.0), 7.0 * length(place + vec2(0.0, 1.5)) - 5.0 * age) + 2.0 * billow;
	float grain = calm_noise((is_mist ? 9.0 * place : mix(6.0 * place, 1.3 * fanned, might)) + sprite.y + 2.0 * cloud);
	float disc = 1.0 - dot(place, place);
	float rough = mix(grain, billow, 0.6 * might);
	float fraying = 0.45 * cloud * softness + (0.3 * cloud + rough * softness) * (0.25 + 0.6 * age);
	float spent = 0.45 * age * age * (1.0 - might) + (kind == JET ? 0.7 * pow(age, 4.0) : 0.0);
	float shape = disc - 0.15 - fraying - spent;
	if (kind == DROPS) {
		shape = 7.0 * drops(place);
	}
	float solid = band(shape, 0.28 + (kind == JET ? 0.25 * might * age : 0.0));
	float lumps = is_mist ? 0.6 * cloud + 0.3 * billow + 0.1 * grain : 1.0 - 0.3 * cloud - 0.7 * rough;
	float billowing = smoothstep(0.0, 0.95, disc + 1.5 * lumps - 0.95) * smoothstep(0.0, 0.4, disc);
	float haze = mix(disc * max(disc, 0.0) * (0.5 + cloud), billowing, might);
	float fade = mix(1.0, 0.85 * smoothstep(0.0, 0.1, age) * (1.0 - smoothstep(0.65, 1.0, age)), softness);
	float gap = has_depth ? VERTEX.z - to_view(SCREEN_UV, DEPTH_AT(SCREEN_UV), INV_PROJECTION_MATRIX).z : 1e4;
	float margin = size * (is_mist ? 0.7 - 0.35 * might : 0.25 * softness) + 1e-3;
	float cover = is_mist ? haze * sin(PI * age) : solid * fade * foam_color.a * smoothstep(0.0, 0.1, disc);
	cover *= smoothstep(0.0, margin, gap) * smoothstep(-0.5 * margin - 0.02, 0.5 * margin, height);
	ALPHA = min(strength * cover, 1.0);

	float lit = max(band(place.y + 0.4, 0.9), 0.6 * might);
	ALBEDO = mix(highlight_color.rgb, foam_color.rgb, is_mist ? 0.5 * might : lit);
	float wet = is_mist || kind == DROPS ? 0.0 : 0.3 * softness - 0.2 * might;
	ALBEDO = mix(ALBEDO, color.rgb, wet * grain * (1.0 - 0.5 * place.y));
	// A large billow shades its own underside and hollows.
	float shade = might * smoothstep(0.25, 1.05, 1.0 - lumps - 0.35 * place.y);
	shade *= kind == DROPS ? 0.0 : (is_mist ? 0.45 : 1.0);
	ALBEDO = mix(ALBEDO, mix(deep_color.rgb, highlight_color.rgb, 0.2), shade);
	NORMAL = normalize(VIEW_MATRIX[1].xyz + 0.5 * vec3(corner, 1.0));
	BACKLIGHT = 0.3 * ALBEDO;
	IRRADIANCE = baked_irradiance(VERTEX, INV_VIEW_MATRIX);
	ROUGHNESS = 1.0;
	SPECULAR = 0.0;
	if (ALPHA < 0.002) {
		discard;
	}
}
