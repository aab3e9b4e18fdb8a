shader_type spatial;

// A cylinder as a log: furrowed bark, and rings on its ends.

#include "res://addons/setpiece/shaders/noise.gdshaderinc"

uniform vec3 bark : source_color = vec3(0.42, 0.29, 0.19);
uniform vec3 wood : source_color = vec3(0.82, 0.66, 0.43);

varying vec3 point;
varying float is_end;

void vertex() {
	point = VERTEX;
	is_end = abs(NORMAL.y);
}

void fragment() {
	float furrows = value_noise(vec2(5.0 * atan(point.x, point.z), 2.0 * point.y) + 50.0);
	ALBEDO = is_end > 0.5 ? wood * (0.9 + 0.1 * sin(90.0 * length(point.xz))) : bark * mix(0.45, 1.2, furrows);
	ROUGHNESS = 0.85;
}
