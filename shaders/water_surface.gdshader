shader_type spatial;
render_mode cull_disabled, depth_draw_always;

// A flat water surface that ripples, refracts, darkens with depth and foams round what it touches.

#include "noise.gdshaderinc"

// What about a metre of water lets through.
uniform vec3 tint : source_color = vec3(0.55, 0.88, 0.92);
// What deep water looks like.
uniform vec3 deep_color : source_color = vec3(0.02, 0.36, 0.52);
uniform vec3 foam_color : source_color = vec3(0.95, 0.98, 1.0);
uniform float foam_width : hint_range(0.0, 1.0) = 0.16;
uniform float ripple_strength : hint_range(0.0, 1.0) = 0.16;
// Along the world's x and z, in m/s.
uniform vec2 current;

uniform sampler2D screen : hint_screen_texture, filter_linear, repeat_disable;
uniform sampler2D depths : hint_depth_texture, filter_nearest, repeat_disable;

varying vec3 world_position;

void vertex() {
	world_position = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
}

float ripples(vec2 place, float time) {
	vec2 turned = mat2(vec2(0.8, 0.6), vec2(-0.6, 0.8)) * place;
	return value_noise(place * 1.3 + time * vec2(0.5, 0.25)) + 0.5 * value_noise(turned * 2.9 - time * vec2(0.25, 0.75));
}

// The point in view space that is drawn behind the water at `uv`.
vec3 behind(vec2 uv, mat4 inverse_projection) {
	float depth = texture(depths, uv).r;
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	depth = depth * 2.0 - 1.0;
#endif
	vec4 point = inverse_projection * vec4(uv * 2.0 - 1.0, depth, 1.0);
	return point.xyz / max(point.w, 1e-6);
}

void fragment() {
	vec2 place = world_position.xz - current * TIME;
	float height = ripples(place, TIME);
	vec2 slope = vec2(ripples(place + vec2(0.05, 0.0), TIME) - height, ripples(place + vec2(0.0, 0.05), TIME) - height) / 0.05;
	// Ripples smaller than a pixel would only sparkle.
	slope *= ripple_strength / (1.0 + 8.0 * length(fwidth(place)));
	NORMAL = mat3(VIEW_MATRIX) * normalize(vec3(-slope.x, FRONT_FACING ? 1.0 : -1.0, -slope.y));

	vec3 straight = behind(SCREEN_UV, INV_PROJECTION_MATRIX);
	vec2 bent_uv = SCREEN_UV + slope * 0.45 * min(distance(straight, VERTEX), 1.0) / max(length(VERTEX), 3.0);
	// Something in front of the water must not be bent into it, nor must its antialiased fringe.
	vec2 fringe = 1.5 / VIEWPORT_SIZE;
	float nearest = -1e9;
	for (int corner = 0; corner < 4; corner++) {
		vec2 offset = fringe * (vec2(ivec2(corner % 2, corner / 2)) * 2.0 - 1.0);
		nearest = max(nearest, behind(bent_uv + offset, INV_PROJECTION_MATRIX).z);
	}
	bent_uv = nearest > VERTEX.z ? SCREEN_UV : bent_uv;
	vec3 bent = behind(bent_uv, INV_PROJECTION_MATRIX);
	vec3 bed = (INV_VIEW_MATRIX * vec4(bent, 1.0)).xyz;
	vec3 passes = FRONT_FACING ? pow(tint, vec3(0.35 + 0.65 * min(distance(bent, VERTEX), 100.0))) : tint;

	vec2 on_bed = (bed.xz - current * TIME + 0.4 * bed.y) * 1.5;
	float caustic = pow(1.0 - min(abs(ripples(on_bed, TIME) - 0.75) * 4.0, 1.0), 4.0);
	caustic *= 0.45 * smoothstep(0.0, 0.5, world_position.y - bed.y);

	float gap = distance(straight, VERTEX) / max(foam_width, 1e-4);
	float foam = 0.8 * (1.0 - smoothstep(0.3, 1.0, gap * (0.5 + 1.6 * value_noise(place * 11.0 + TIME * 0.75))));

	float grazing = pow(1.0 - clamp(dot(NORMAL, VIEW), 0.0, 1.0), 5.0);
	ALBEDO = mix(deep_color * (1.0 - passes.g), foam_color, foam);
	vec3 seen_through = texture(screen, bent_uv).rgb * (1.0 + caustic) * passes;
	EMISSION = seen_through * (1.0 - foam) * (1.0 - grazing);
	ROUGHNESS = mix(0.07, 0.8, foam);
	SPECULAR = 0.35;
}
