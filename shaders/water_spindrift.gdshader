shader_type spatial;
render_mode cull_disabled, depth_draw_never, world_vertex_coords, specular_disabled, shadows_disabled;

// The spray that the wind tears off breaking crests. Each cell of a square round the camera has a few puffs, each of
// which starts anew every two seconds, and shows if a crest was breaking there at that moment.

#include "light_volume.gdshaderinc"
#include "noise.gdshaderinc"
#include "waves.gdshaderinc"
#include "water_sea.gdshaderinc"

uniform vec3 water_size;
// How far the current has carried the water along x and z, how far a river has run, and the time.
uniform vec4 water_motion;

// In seconds, and in metres. Both divide the patterns' period.
const float LIFE = 2.0;
const float CELL = 4.0;

// Its seed, its age from 0 to 1, and its opacity.
varying flat vec3 puff;
// Over the surface under its middle.
varying float height;

void vertex() {
	float side = float(SETPIECE_SPINDRIFT_SIDE);
	// The square lies before the camera.
	vec2 middle = CAMERA_POSITION_WORLD.xz - 0.4 * side * CELL * INV_VIEW_MATRIX[2].xz - water_motion.xy;
	vec2 cell = floor(middle / CELL) + vec2(mod(UV2.x, side), floor(UV2.x / side)) - 0.5 * side;
	vec2 key = mod(cell, SETPIECE_PATTERN_PERIOD / CELL) + vec2(300.0 * UV2.y, 0.0);
	float cycle = water_motion.w / LIFE + hash(key);
	key.y += 300.0 * mod(floor(cycle), SETPIECE_PATTERN_PERIOD / LIFE);
	vec3 dice = vec3(hash(key + vec2(1000.0, 0.0)), hash(key + vec2(2000.0, 0.0)), hash(key + vec2(3000.0, 0.0)));
	float age = fract(cycle) * LIFE;
	vec2 place = (cell + dice.xy) * CELL;
	vec2 rest = place + water_motion.xy;

	Shoaling shoaling = shoaling_at(rest);
	float breaking = 0.0;
	vec3 start = vec3(rest.x, water_level, rest.y);
	for (int index = 0; index < wave_count; index++) {
		LocalWave wave = local_wave(index, rest, shoaling);
		float back = sqrt(SETPIECE_SPRAY_GRAVITY * length(wave_terms[index].xy)) * age;
		vec2 turn = wave.turn * cos(back) + vec2(-wave.turn.y, wave.turn.x) * sin(back);
		breaking += sea_breaking[index].x * turn.x;
		start += wave.amplitude * vec3(-wave.aside.x * turn.y, turn.x, -wave.aside.y * turn.y);
	}
	float threshold = breaking_threshold(gusts_at(place, water_motion.w, 0.0)) + 3.0 * (1.0 - min(shoaling.gains.x, 1.0));
	float strength = smoothstep(-0.3, 0.4, breaking - threshold) * smoothstep(8.0, 17.0, sea_wind.z);
	vec2 heading = normalize(MODEL_MATRIX[0].xz);
	vec2 local = (start.xz - MODEL_MATRIX[3].xz) * mat2(heading, vec2(-heading.y, heading.x));
	strength *= float(all(lessThan(abs(local), water_size.xz / 2.0))) * (1.0 - smoothstep(0.36, 0.48, distance(place, middle) / (side * CELL)));

	float speed = min(sea_wind.z, 30.0);
	vec3 wind = vec3(sea_wind.x, 0.0, sea_wind.y);
	vec3 center = start + wind * speed * age * (0.3 + 0.06 * age) + vec3(0.0, (0.4 + dice.z) * 0.06 * speed * sqrt(age), 0.0);
	float size = strength > 0.0 ? speed * (0.045 + 0.06 * age) * (0.6 + 0.7 * dice.z) : 0.0;
	vec3 toward = normalize(CAMERA_POSITION_WORLD - center);
	vec3 across = normalize(cross(vec3(0.0, 1.0, 0.0), toward) + 1e-4);
	vec3 corner = across * UV.x + cross(toward, across) * 0.6 * UV.y;
	VERTEX = center + size * (corner + 0.9 * wind * dot(corner, wind));
	NORMAL = vec3(0.0, 1.0, 0.0);
	height = (VERTEX.y - start.y) / max(size, 1e-3);
	puff = vec3(dice.x * 7.0, age / LIFE, strength * smoothstep(2.0, 8.0, distance(center, CAMERA_POSITION_WORLD)));
}

void fragment() {
	vec4 grain = texture(sea_patterns, vec3(UV * vec2(0.2, 0.16) + puff.x + 0.05 * puff.y, 1.0));
	float body = max(1.0 - dot(UV, UV), 0.0);
	float density = body * body * (0.3 + grain.g) * mix(1.0, 2.0 * grain.b * grain.b, 0.75);
	ALPHA = 0.5 * puff.z * min(density, 1.0) * smoothstep(0.0, 0.1, puff.y) * pow(1.0 - puff.y, 1.5) * smoothstep(-0.15, 0.25, height);
	ALBEDO = vec3(0.92, 0.96, 1.0);
	NORMAL = mat3(VIEW_MATRIX) * vec3(0.0, 1.0, 0.0);
	BACKLIGHT = vec3(0.7);
	IRRADIANCE = baked_irradiance(VERTEX, INV_VIEW_MATRIX);
	ROUGHNESS = 1.0;
}
