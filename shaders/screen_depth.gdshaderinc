// Finds what is drawn behind a transparent thing, on any renderer.

uniform sampler2D depths : hint_depth_texture, filter_nearest, repeat_disable;

// The Compatibility renderer's colours are not linear.
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
#define FROM_SCREEN(color) pow(max(color, 0.0), vec3(2.2))
#define TO_OUTPUT(color) pow(max(color, 0.0), vec3(1.0 / 2.2))
#define TO_CLIP_DEPTH(depth) (2.0 * (depth) - 1.0)
#else
#define FROM_SCREEN(color) (color)
#define TO_OUTPUT(color) (color)
#define TO_CLIP_DEPTH(depth) (depth)
#endif

vec3 to_view(vec2 uv, float depth, mat4 inverse_projection) {
	vec4 point = inverse_projection * vec4(uv * 2.0 - 1.0, TO_CLIP_DEPTH(depth), 1.0);
	return point.xyz / max(point.w, 1e-7);
}

// The point in view space that is drawn behind the water at `uv`.
vec3 behind(vec2 uv, mat4 inverse_projection) {
	return to_view(uv, textureLod(depths, uv, 0.0).r, inverse_projection);
}
