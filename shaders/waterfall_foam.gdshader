shader_type canvas_item;

// Draws puffs of foam and drops of spray where water lands.
// Texels: (position, normal), (width, strength, unused), unused.

#include "waterfall.gdshaderinc"

const int PUFFS = 14;
const int DROPS = 10;

// In units of the foam's size, with y away from the surface.
varying vec2 point;
varying flat float size;
varying flat float strength;
varying flat float time;

void vertex() {
	vec4 place = instance_texel(INSTANCE_ID, 0);
	vec4 splash = instance_texel(INSTANCE_ID, 1);
	strength = splash.y;
	size = (0.62 * splash.x + 10.0) * mix(0.5, 1.0, strength);
	// Splashes must not beat in step, nor flicker as they move.
	time = clock + 0.0037 * place.x + 0.0051 * place.y;
	point = mix(vec2(-2.6, -0.5), vec2(2.6, 2.4), VERTEX);
	// Spray rises, so on a slope the splash leans only a little.
	vec2 up = normalize(place.zw + vec2(0.0, -1.8));
	VERTEX = place.xy + (vec2(-up.y, up.x) * point.x + up * point.y) * size;
}

// A particle's age from 0 to 1, and two random numbers that last for one life.
vec3 particle(int index, int count, float rate) {
	float lives = time * rate + float(index) / float(count);
	float life = mod(floor(lives), 1000.0 * rate);
	return vec3(fract(lives), hash(vec2(float(index), life)), hash(vec2(float(index + count), life)));
}

void fragment() {
	float inside = -1.0;
	float lit = -1.0;
	for (int index = 0; index < PUFFS; index++) {
		vec3 puff = particle(index, PUFFS, 2.0);
		float side = float(index % 2) * 2.0 - 1.0;
		vec2 center = vec2(side * (0.5 * puff.y + puff.x * (0.35 + 0.6 * puff.y)), 0.16 + 0.5 * puff.x * puff.z);
		float radius = (0.27 + 0.17 * puff.z) * sqrt(sin(PI * pow(puff.x, 0.6)) + 0.001);
		inside = max(inside, radius - distance(point, center));
		lit = max(lit, 0.86 * radius - distance(point, center + vec2(0.0, 0.2 * radius)));
	}
	float spray = -1.0;
	for (int index = 0; index < DROPS; index++) {
		vec3 drop = particle(index + 50, DROPS, 1.5);
		vec2 center = vec2((drop.y * 2.0 - 1.0) * 2.4 * drop.x, (1.5 + 2.6 * drop.z) * strength * drop.x * (2.0 - 1.9 * drop.x));
		spray = max(spray, (0.05 + 0.07 * drop.z) * (1.0 - drop.x * drop.x) - distance(point, center));
	}
	float mist = 0.2 * strength * (1.0 - smoothstep(0.2, 2.0, length((point - vec2(0.0, 0.4)) * vec2(0.85, 1.1))));
	mist *= smoothstep(-0.5, 0.1, point.y);

	float solid = coverage(max(inside, spray) * size);
	vec4 foam = mix(highlight_color, foam_color, coverage(max(lit, spray) * size));
	COLOR = vec4(foam.rgb, max(foam.a * solid, highlight_color.a * mist));
}
