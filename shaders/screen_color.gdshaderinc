// Turns the screen's finished colours back into linear light, and linear light into what a material writes.

#include "cameras.gdshaderinc"

// Sample it in fragment() alone, as `depths`.
uniform sampler2D screen : hint_screen_texture, filter_linear, repeat_disable;

// It is exposed, and still has its fog.
#define LIGHT_AT(uv, camera) from_screen(textureLod(screen, uv, 0.0).rgb, camera)

#if CURRENT_RENDERER == RENDERER_COMPATIBILITY

#include "tone_mapping.gdshaderinc"

// This renderer tone maps each material's colour and encodes it, with no linear part near black.
vec3 from_screen(vec3 color, Camera camera) {
	vec4 mapping = camera.tone_mapping;
	color = pow((max(color, 0.0) + 0.055) / 1.055, vec3(2.4));
	return max(before_tone_mapping(color, int(mapping.x), mapping.z, mapping.w), 0.0) / max(mapping.y, 1e-4);
}

// It decodes a material's colours by a cubic.
vec3 from_albedo(vec3 color) {
	return color * (color * (color * 0.305306 + 0.682171) + 0.012523);
}

// By Newton's method.
vec3 to_albedo(vec3 light) {
	light = max(light, 0.0);
	vec3 color = pow(light, vec3(1.0 / 2.25));
	for (int attempt = 0; attempt < 3; attempt++) {
		vec3 miss = from_albedo(color) - light;
		color -= miss / (color * (color * 0.915918 + 1.364342) + 0.012523);
	}
	return color;
}

vec3 to_emission(vec3 light, float exposure) {
	return to_albedo(light);
}

vec3 from_albedo_to_emission(vec3 albedo, float exposure) {
	return albedo;
}

#else

vec3 from_screen(vec3 color, Camera camera) {
	return color;
}

vec3 from_albedo(vec3 color) {
	return color;
}

vec3 to_albedo(vec3 light) {
	return light;
}

// The engine exposes emission. Mobile may hold it in a half float until then.
vec3 to_emission(vec3 light, float exposure) {
#if CURRENT_RENDERER == RENDERER_MOBILE
	return min(light * exposure, 65000.0);
#else
	return light * exposure;
#endif
}

vec3 from_albedo_to_emission(vec3 albedo, float exposure) {
	return to_emission(albedo, exposure);
}

#endif
