shader_type spatial;

// Striped paper over a white skirting board.

uniform vec3 paper : source_color = vec3(0.5, 0.6, 0.5);
uniform float storey = 2.6;

varying vec3 point;

void vertex() {
	point = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
}

void fragment() {
	float stripe = smoothstep(-0.4, 0.4, sin(22.0 * (point.x + point.z)));
	ALBEDO = mod(point.y, storey) < 0.16 ? vec3(0.85) : paper * mix(0.86, 1.0, stripe);
	ROUGHNESS = 0.9;
}
