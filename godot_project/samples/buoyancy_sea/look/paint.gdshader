shader_type spatial;

// Vertex colours, in the finish that their alpha picks.

#include "res://addons/setpiece/shaders/noise.gdshaderinc"
#include "res://samples/mill/look/color.gdshaderinc"

const int GLOSS = 0;
const int STEEL = 1;
const int MASONRY = 2;
const int TILES = 3;
const int PLANKS = 4;
const int CRAG = 5;
const int GLASS = 6;
const int GLOW = 7;

varying vec3 place;
varying vec3 facing;
varying float altitude;
varying flat int finish;

void vertex() {
	place = VERTEX * length(MODEL_MATRIX[0].xyz);
	facing = NORMAL;
	altitude = (MODEL_MATRIX * vec4(VERTEX, 1.0)).y;
	finish = int(round(COLOR.a * 8.0));
}

// The shade of blocks laid in courses, which evens out with distance.
float courses(vec2 point, vec2 size, float joint, float pixel) {
	vec2 grid = point / size + 400.0;
	grid.x += 0.5 * floor(grid.y) + 0.3 * hash(vec2(floor(grid.y), 7.0));
	vec2 inset = (0.5 - abs(fract(grid) - 0.5)) * size;
	float gap = (1.0 - smoothstep(0.0, joint + pixel, min(inset.x, inset.y))) * joint / (joint + 0.5 * pixel);
	float shade = mix(0.84, 1.1, hash(floor(grid))) * (1.0 - 0.55 * gap);
	return mix(shade, 0.93, smoothstep(0.5, 1.5, pixel / size.y));
}

void fragment() {
	vec3 axis = abs(normalize(facing));
	bool is_level = axis.y > 0.9;
	vec2 flat_place = is_level ? place.zx : (axis.x > axis.z ? place.zy : place.xy);
	float pixel = 0.6 * length(fwidth(place));
	float broad = value_noise(0.7 * flat_place + 50.0);
	float fine = mix(value_noise(7.0 * flat_place + 3.0 * broad), 0.5, smoothstep(0.05, 0.25, pixel));
	vec3 color = COLOR.rgb;
	ROUGHNESS = 0.9;
	SPECULAR = 0.25;
	if (finish == GLOSS || finish == GLASS) {
		ROUGHNESS = finish == GLASS ? 0.06 : 0.22;
		SPECULAR = finish == GLASS ? 1.0 : 0.5;
	} else if (finish == STEEL) {
		float streak = value_noise(flat_place * vec2(5.0, 0.35) + 20.0) * (0.55 + 0.45 * broad);
		color = mix(color * (0.95 + 0.07 * broad), vec3(0.45, 0.28, 0.17), 0.4 * smoothstep(0.62, 0.95, streak));
		ROUGHNESS = 0.4 + 0.15 * fine;
		SPECULAR = 0.45;
	} else if (finish == GLOW) {
		EMISSION = 1.5 * from_vertex_color(color);
	} else {
		color *= 0.87 + 0.11 * broad + 0.1 * fine;
		if (finish == MASONRY) {
			color *= courses(flat_place, is_level ? vec2(0.9, 0.6) : vec2(1.25, 0.52), 0.035, pixel);
		} else if (finish == TILES) {
			color *= courses(flat_place, vec2(0.3, 0.22), 0.03, pixel);
		} else if (finish == PLANKS) {
			color *= courses(flat_place, vec2(3.5, 0.13), 0.01, pixel);
			ROUGHNESS = 0.55;
		}
		if (finish == MASONRY || finish == CRAG) {
			// Weed grows on stone near the waterline.
			float weed = (1.0 - smoothstep(0.3, 1.0, altitude + 0.6 * broad - 0.3)) * smoothstep(-2.0, -0.5, altitude);
			color = mix(color, color * vec3(0.45, 0.5, 0.36), weed * (finish == MASONRY || !is_level ? 1.0 : 0.8));
		}
	}
	ALBEDO = from_vertex_color(color);
}
