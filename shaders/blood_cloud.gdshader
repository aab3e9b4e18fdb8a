shader_type spatial;
render_mode depth_draw_never, specular_disabled;

// Blood that spreads in water, on a quad that faces the camera. The custom data has its seed and the fraction of its
// life that has passed.

#include "flesh.gdshaderinc"

varying vec2 cloud;

void vertex() {
	cloud = INSTANCE_CUSTOM.xy;
	float radius = length(MODEL_MATRIX[0].xyz);
	MODELVIEW_MATRIX = mat4(vec4(radius, 0.0, 0.0, 0.0), vec4(0.0, radius, 0.0, 0.0), vec4(0.0, 0.0, radius, 0.0), MODELVIEW_MATRIX[3]);
}

void fragment() {
	vec2 point = 2.0 * UV - 1.0;
	vec2 seed = 50.0 + 400.0 * vec2(cloud.x, fract(cloud.x * 37.0));
	vec2 curl = vec2(value_noise(seed + point * 1.7 + cloud.y * 2.0), value_noise(seed + point * 1.7 + 13.0 - cloud.y * 2.0));
	float wisps = rough_noise(seed + point * 2.0 + 2.2 * curl);
	float density = smoothstep(0.0, 0.7, (1.0 - length(point)) * (0.2 + 1.6 * wisps) - 0.1);
	ALBEDO = as_albedo(COLOR.rgb * 1.1);
	NORMAL = VIEW_MATRIX[1].xyz;
	ALPHA = 0.8 * density * smoothstep(0.0, 0.02, cloud.y) * pow(1.0 - cloud.y, 1.5);
}
