// Finds what is drawn behind a transparent thing, on any renderer.

// Sample it in fragment() alone: before Godot 4.5.2, Compatibility declares it after a shader's own functions.
uniform sampler2D depths : hint_depth_texture, filter_nearest, repeat_disable;
// Before Godot 4.6, Mobile with MSAA leaves the texture empty.
uniform bool has_depth = true;

// From 1 at the near plane to 0 at the far one.
#define DEPTH_AT(uv) textureLod(depths, uv, 0.0).r

#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
#define TO_CLIP_DEPTH(depth) (2.0 * (depth) - 1.0)
#define FROM_CLIP_DEPTH(depth) (0.5 * (depth) + 0.5)
#else
#define TO_CLIP_DEPTH(depth) (depth)
#define FROM_CLIP_DEPTH(depth) (depth)
#endif

vec3 to_view(vec2 uv, float depth, mat4 inverse_projection) {
	vec4 point = inverse_projection * vec4(uv * 2.0 - 1.0, TO_CLIP_DEPTH(depth), 1.0);
	return point.xyz / max(point.w, 1e-7);
}

float to_depth(vec3 point, mat4 projection) {
	vec4 clip = projection * vec4(point, 1.0);
	return FROM_CLIP_DEPTH(clip.z / clip.w);
}
