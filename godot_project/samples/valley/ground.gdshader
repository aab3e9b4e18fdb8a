shader_type spatial;

// Grass on gentle ground, strata on steep faces, and pebbles where the vertex colour is red.

#include "res://addons/setpiece/shaders/noise.gdshaderinc"

uniform bool is_boulder = false;
uniform vec3 lush : source_color = vec3(0.19, 0.3, 0.12);
uniform vec3 dry : source_color = vec3(0.42, 0.46, 0.22);
uniform vec3 dark_rock : source_color = vec3(0.24, 0.24, 0.24);
uniform vec3 pale_rock : source_color = vec3(0.53, 0.47, 0.38);
uniform vec3 sand : source_color = vec3(0.47, 0.42, 0.32);

varying vec3 point;
varying vec3 facing;

void vertex() {
	point = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz + 300.0;
	facing = MODEL_NORMAL_MATRIX * NORMAL;
}

// The distances to the two nearest of some scattered points, and the nearest one's cell.
vec4 cells(vec2 place) {
	vec4 found = vec4(9.0);
	for (int index = 0; index < 9; index++) {
		vec2 cell = floor(place) + vec2(float(index % 3 - 1), float(index / 3 - 1));
		float chance = hash(cell);
		float away = distance(place, cell + vec2(chance, fract(chance * 97.0)));
		found = away < found.x ? vec4(away, found.x, cell) : vec4(found.x, min(found.y, away), found.zw);
	}
	return found;
}

void fragment() {
	vec3 up = normalize(facing);
	float pixel = length(fwidth(point));
	vec2 slanted = point.xz + point.y * vec2(0.6, -0.8);
	float patches = value_noise(0.11 * slanted);
	float mottle = 0.6 * value_noise(0.9 * slanted) + 0.4 * value_noise(2.9 * slanted);
	float grain = mix(value_noise(14.0 * slanted), 0.5, smoothstep(0.04, 0.2, pixel));

	vec3 grass = mix(lush, dry, 0.55 * patches + 0.35 * mottle) * mix(0.82, 1.15, grain);

	float level = point.y + 0.07 * point.x + 1.3 * patches + 0.3 * mottle;
	float bed = 0.36 * level + 1.1 * value_noise(vec2(0.45 * level, 3.0));
	float along = 0.33 * (point.x + 0.6 * point.z) + 9.0 * hash(vec2(floor(bed), 1.0)) + 0.25 * mottle;
	along += 0.8 * value_noise(vec2(along, floor(bed)));
	float slab = hash(vec2(floor(along), floor(bed)));
	float seam = smoothstep(0.0, 0.07 + pixel, fract(bed)) * mix(0.55, 1.0, smoothstep(0.0, 0.03 + 0.5 * pixel, fract(along)));
	float bands = value_noise(vec2(0.1 * point.x, 4.0 * level));
	float stains = value_noise(vec2(0.8 * point.x + 0.5 * point.z, 0.07 * point.y));
	vec3 rock = mix(dark_rock, pale_rock, 0.4 * hash(vec2(floor(bed), 5.0)) + 0.4 * slab + 0.2 * bands);
	rock *= mix(0.4 + 0.6 * slab, 1.0, seam) * mix(0.6, 1.1, stains);
	rock = mix(rock, 0.7 * lush, 0.75 * smoothstep(1.1, 1.5, patches + 0.5 * stains + 0.45 * mottle));
	if (is_boulder) {
		rock = mix(dark_rock, pale_rock, 0.25 + 0.4 * mottle + 0.25 * bands);
	}
	rock *= mix(0.85, 1.12, grain);

	vec4 pebble = cells(4.5 * point.xz + mottle);
	float size = hash(pebble.zw + 11.0);
	float dome = smoothstep(0.02, 0.22, min(pebble.y - pebble.x, 0.25 + 0.6 * size - pebble.x));
	dome *= step(0.75 - mottle, size) * (1.0 - smoothstep(0.1, 0.45, pixel));
	vec3 gravel = mix(sand * mix(0.7, 1.0, 0.5 * (grain + mottle)),
			1.4 * mix(dark_rock, pale_rock, hash(pebble.zw + 5.0)), dome);

	float graveled = is_boulder ? 0.0 : smoothstep(0.35, 0.6, COLOR.r + 0.5 * (mottle - 0.5));
	float bare = is_boulder
			? 1.0 - 0.7 * smoothstep(1.35, 1.7, up.y + mottle + 0.2 * grain - 0.1)
			: 1.0 - smoothstep(0.58, 0.68, up.y + 0.25 * (mottle - 0.5));
	ALBEDO = mix(mix(grass, gravel, graveled), rock, bare);
	ROUGHNESS = 0.92;
	SPECULAR = 0.15;

	vec3 tilt = vec3(slab - 0.5, 0.6 * (fract(bed) + bands - 1.0), fract(slab * 31.0) - 0.5);
	tilt = is_boulder ? 0.5 * vec3(mottle - 0.5, bands - 0.5, grain - 0.5) : 0.8 * tilt;
	vec2 rim = (4.5 * point.xz + mottle - pebble.zw - 0.5) * dome * graveled;
	NORMAL = mat3(VIEW_MATRIX) * normalize(up + mix(0.6 * vec3(rim.x, 0.0, rim.y), tilt, bare));
}
