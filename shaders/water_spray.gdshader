shader_type spatial;
render_mode cull_disabled, depth_draw_never, world_vertex_coords, specular_disabled;

// The drops of each splash: a crown that opens, and a jet from its middle, or a sheet to each side of a bow. Each flies
// on a parabola of its own.

#include "light_volume.gdshaderinc"
#include "noise.gdshaderinc"
#include "water_foam.gdshaderinc"
#include "water_holds.gdshaderinc"

uniform int spray_count;
// For each: position and radius; the body's x speed, the drops' rise, its z speed and age; seed, whether it is a
// bow's, and how far ahead that is.
uniform vec4 sprays[SETPIECE_SPRAY_VECTORS];

// Its seed, how much it is a cloud, its age from 0 to 1, and its opacity.
varying flat vec4 drop;
// Over the surface that it rose from.
varying float height;
varying vec3 world_position;

void vertex() {
	int spray = SETPIECE_VECTORS_PER_SPRAY * int(UV2.x);
	vec4 origin = sprays[spray];
	vec4 motion = sprays[spray + 1];
	float seed = sprays[spray + 2].x;
	bool is_wake = sprays[spray + 2].y > 0.5;
	vec4 dice = vec4(hash(vec2(UV2.y, seed)), hash(vec2(UV2.y + 500.0, seed)),
			hash(vec2(UV2.y + 1000.0, seed)), hash(vec2(UV2.y + 1500.0, seed)));

	vec3 travel = vec3(motion.x, 0.0, motion.z);
	// A bow throws its spray to both sides.
	float angle = is_wake ? atan(travel.z, travel.x) + sign(dice.x - 0.5) * mix(1.2, 1.9, fract(7.0 * dice.w)) : TAU * dice.x;
	vec3 outward = vec3(cos(angle), 0.0, sin(angle));
	bool is_jet = !is_wake && dice.w > 0.8;
	float speed_factor = mix(0.3, 1.0, dice.y);
	vec3 velocity = motion.y * speed_factor * (vec3(0.0, 1.0, 0.0) + outward * (is_jet ? 0.12 : (is_wake ? 1.0 : 0.45)) * (0.4 + dice.z))
			+ (is_wake ? 0.6 : 0.3) * travel;
	float delay = (is_jet ? 0.02 * motion.y : 0.0) + (is_wake ? 0.2 : 0.08) * dice.z;
	float age = motion.w - delay;
	float flight = 2.0 * velocity.y / SETPIECE_SPRAY_GRAVITY;
	vec3 start = origin.xyz + outward * origin.w * (is_jet ? 0.3 * dice.z : 1.0);
	if (is_wake) {
		// It leaves the forward third of the hull, which has moved on by the time that this drop does.
		vec3 heading = normalize(travel + 1e-6);
		float aft = dice.w * dice.w;
		start = origin.xyz + travel * delay + heading * sprays[spray + 2].z * (0.8 - 0.7 * aft)
				+ cross(vec3(0.0, 1.0, 0.0), heading) * sign(0.5 - dice.x) * origin.w * (0.5 + 0.55 * sqrt(aft));
	}
	vec3 center = start + velocity * age;
	center.y -= 0.5 * SETPIECE_SPRAY_GRAVITY * age * age;
	velocity.y -= SETPIECE_SPRAY_GRAVITY * age;

	// The slow drops are large, and make a sheet.
	float size = sqrt(origin.w * motion.y) * (is_wake ? mix(0.16, 0.07, dice.y) * (0.7 + 2.2 * age) : mix(0.16, 0.009, pow(dice.y, 0.4)));
	size *= float(int(UV2.x) < spray_count && age > 0.0 && age < flight + 0.1);
	size *= float(!is_at_a_boat(center, vec2(0.0, 2.0)));
	vec3 toward = normalize(CAMERA_POSITION_WORLD - center);
	vec3 across = normalize(cross(velocity, toward) + 1e-4);
	VERTEX = center + size * (across * UV.x + cross(toward, across) * UV.y * (1.0 + min(0.3 * length(velocity), 1.5)));
	world_position = VERTEX;
	height = VERTEX.y - origin.y;
	NORMAL = vec3(0.0, 1.0, 0.0);
	drop = vec4(dice.x * 100.0, is_wake ? 1.0 : 1.0 - dice.y, age / (flight + 0.1), is_wake ? 0.34 * (1.0 - 0.6 * dice.y) : 1.0);
}

void fragment() {
	// A large drop is a cloud of small ones, which thins as it flies.
	vec4 grain = texture(sea_patterns, vec3(UV * (0.01 + 0.2 * drop.y) + drop.x, 1.0));
	float body = max(1.0 - dot(UV, UV), 0.0);
	float drops = smoothstep(0.0, 0.35, body * (1.0 - 0.55 * drop.z) - 1.5 * grain.b - 0.5 * grain.g + 0.25);
	float cloud = 1.3 * drops + 0.2 * body * body * (1.0 - drop.z) * (0.4 + grain.g);
	ALPHA = drop.w * mix(0.9 * smoothstep(0.0, 0.6, body), min(cloud, 1.0) * smoothstep(0.0, 0.2, body), smoothstep(0.1, 0.5, drop.y));
	ALPHA *= 1.0 - smoothstep(0.7, 1.0, drop.z);
	ALPHA *= smoothstep(-0.08, 0.0, height) * float(!is_at_a_boat(world_position, vec2(0.1)));
	// Dense spray shades itself.
	ALBEDO = mix(vec3(0.92, 0.96, 1.0), vec3(0.5, 0.62, 0.72), drop.y * fract(drop.x) * (0.3 + 0.7 * grain.g));
	NORMAL = mat3(VIEW_MATRIX) * vec3(0.0, 1.0, 0.0);
	// Drops pass the light on, so spray is bright against the sun too.
	BACKLIGHT = vec3(0.7);
	IRRADIANCE = baked_irradiance(VERTEX, INV_VIEW_MATRIX);
	ROUGHNESS = 1.0;
}
