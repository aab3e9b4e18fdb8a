shader_type spatial;
render_mode specular_disabled;

// Every surface of the manor. The vertex colour is its paint, and that colour's alpha picks a pattern.
// UV is in metres, but runs from 0 to 1 across a rug, a picture or a door.

#include "res://addons/setpiece/shaders/noise.gdshaderinc"

const vec3 GOLD = vec3(0.85, 0.68, 0.34);

varying flat int pattern;
varying flat vec3 paint;

// 0 in the joints between cells of this size, and 1 elsewhere.
float joints(vec2 point, vec2 size, float blur) {
	vec2 inset = (0.5 - abs(fract(point / size) - 0.5)) * size;
	return 1.0 - (1.0 - smoothstep(0.0, 0.012 + blur, min(inset.x, inset.y))) * 0.02 / (0.02 + blur);
}

// Rows of blocks, each row shifted and each block in a shade of its own.
float courses(vec2 point, vec2 size, float shift, float blur) {
	point.x += floor(point.y / size.y) * size.x * shift;
	return mix(0.84, 1.1, hash(floor(point / size))) * mix(0.5, 1.0, joints(point, size, blur));
}

float band(float value, float from, float to, float blur) {
	return smoothstep(from - blur, from + blur, value) - smoothstep(to - blur, to + blur, value);
}

vec3 books(vec2 point, vec3 wood) {
	vec2 cell = point / vec2(0.075, 0.36);
	float choice = hash(floor(cell));
	vec3 cover = choice < 0.3 ? vec3(0.62, 0.17, 0.15) : (choice < 0.55 ? vec3(0.18, 0.4, 0.3)
			: (choice < 0.8 ? vec3(0.2, 0.3, 0.55) : GOLD));
	float height = fract(cell.y);
	cover = mix(cover, GOLD, 0.6 * band(height, 0.52, 0.57, 0.02));
	return height < 0.14 ? wood : (height < mix(0.68, 0.95, hash(floor(cell) + 50.0)) ? cover : wood * 0.25);
}

vec3 rug(vec2 point, vec3 dye, float blur) {
	vec2 folded = abs(point - 0.5) * 2.0;
	float edge = max(folded.x, folded.y);
	vec2 motif = abs(fract(folded * 5.0) - 0.5);
	float diamonds = band(motif.x + motif.y, 0.16, 0.3, 10.0 * blur);
	float medallion = folded.x + folded.y;
	vec3 color = mix(dye * mix(1.0, 0.75, diamonds), mix(dye * 0.5, GOLD, 0.5 * diamonds), band(edge, 0.76, 0.92, blur));
	color = mix(color, dye * 0.55, band(medallion, 0.14, 0.42, 2.0 * blur));
	return mix(color, GOLD, 0.8 * (band(edge, 0.72, 0.76, blur) + band(edge, 0.92, 0.95, blur)
			+ band(medallion, 0.42, 0.47, 2.0 * blur) + band(medallion, -1.0, 0.14, 2.0 * blur)));
}

// Hills under a sky of the paint's colour, in a gilt frame.
vec3 picture(vec2 point, vec3 sky, float blur) {
	float seed = floor(sky.r * 97.0 + sky.g * 31.0);
	vec3 color = mix(sky * 1.1, sky * vec3(0.45, 0.55, 0.8), smoothstep(0.45, 0.95, point.y));
	color = mix(vec3(1.0, 0.95, 0.8), color,
			smoothstep(0.06, 0.08, distance(point, vec2(0.3 + 0.4 * hash(vec2(seed)), 0.68))));
	for (float hill = 0.0; hill < 3.0; hill++) {
		float top = 0.42 - 0.14 * hill + 0.24 * value_noise(vec2(point.x * 4.0 + seed, hill * 7.0));
		color = mix(mix(sky * 0.6, vec3(0.12, 0.26, 0.16), 0.3 + 0.3 * hill), color, smoothstep(-blur, blur, point.y - top));
	}
	float edge = max(abs(point.x - 0.5), abs(point.y - 0.5));
	return mix(color, GOLD * mix(1.0, 0.55, band(edge, 0.4, 0.435, blur)), smoothstep(-blur, blur, edge - 0.41));
}

void vertex() {
	pattern = int(round(COLOR.a * 15.0));
	paint = COLOR.rgb;
}

void fragment() {
	float blur = length(fwidth(UV)) * 0.6 + 0.001;
	vec3 color = paint;
	if (pattern == 1) {
		color *= courses(UV, vec2(1.6, 0.2), 0.37, blur) * mix(0.9, 1.06, value_noise(UV * vec2(2.5, 35.0)));
	} else if (pattern == 2) {
		vec2 wave = clamp(sin(vec2(UV.x + UV.y, UV.x - UV.y) * PI / 0.8) / (4.0 * blur), -1.0, 1.0);
		color *= (0.68 + 0.32 * wave.x * wave.y) * mix(0.9, 1.04, value_noise(UV * 6.0));
	} else if (pattern == 3) {
		color *= courses(UV, vec2(0.8, 0.55), 0.4, blur) * mix(0.9, 1.06, value_noise(UV * 7.0));
	} else if (pattern == 4) {
		color *= mix(0.82, 1.05, band(fract(UV.x / 0.2), 0.25, 0.75, 5.0 * blur));
	} else if (pattern == 5) {
		vec2 wave = cos(UV * TAU / vec2(0.36, 0.5));
		color *= mix(0.88, 1.14, band(abs(wave.x + wave.y), 0.45, 1.3, 12.0 * blur));
	} else if (pattern == 6) {
		vec2 inset = (0.5 - abs(fract(UV / vec2(0.5, 0.9)) - 0.5)) * vec2(0.5, 0.9);
		color *= mix(1.0, 0.66, band(min(inset.x, inset.y - 0.04), 0.06, 0.095, blur));
	} else if (pattern == 7) {
		color *= courses(UV, vec2(0.44, 0.2), 0.5, blur);
	} else if (pattern == 8) {
		color *= courses(UV, vec2(0.3), 0.0, blur);
	} else if (pattern == 9) {
		color = books(UV, paint);
	} else if (pattern == 10) {
		vec2 square = floor(UV / 0.6);
		color *= courses(mod(square.x + square.y, 2.0) < 0.5 ? UV : UV.yx, vec2(0.6, 0.15), 0.0, blur);
	} else if (pattern == 11) {
		color *= 0.75 + 0.25 * value_noise(UV * 0.5) + 0.25 * value_noise(UV * 7.0);
	} else if (pattern == 12) {
		color = rug(UV, paint, blur);
	} else if (pattern == 13) {
		color = picture(UV, paint, blur);
	} else if (pattern == 14) {
		vec2 inset = abs(abs(UV - 0.5) - vec2(0.19, 0.22)) - vec2(0.13, 0.17);
		color *= mix(1.0, 0.55, band(max(inset.x, 1.8 * inset.y), -0.035, 0.0, blur));
	}
	ALBEDO = OUTPUT_IS_SRGB ? color : pow(max(color, 0.0), vec3(2.2));
	ROUGHNESS = 1.0;
}
