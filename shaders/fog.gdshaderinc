// Predicts the engine's fog, so that it can be taken out of a colour that the engine is about to fog again.
// A fog is a vec4: the light that it adds, and the share of what lies behind it that it hides.

#include "cameras.gdshaderinc"

// The directional lights. For each: the direction to it, and its colour times its energy.
uniform int sun_count;
uniform vec4 suns[SETPIECE_SUN_VECTORS];

// `point` is in view space, and `height` is its global y.
float fog_amount(Camera camera, vec3 point, float height) {
	float by_distance = 1.0 - exp(min(-length(point) * camera.fog.w, 0.0));
	if (camera.depth_fog.w > 0.5) {
		float share = smoothstep(camera.depth_fog.x, camera.depth_fog.y, length(point));
		by_distance = camera.fog.w * pow(max(share, 1e-9), camera.depth_fog.z);
	}
	return max(by_distance, 1.0 - exp(min((height - camera.fog_extras.x) * camera.fog_extras.y, 0.0)));
}

// The fog of amount 1 in a global direction, but for the share that aerial perspective takes from the sky.
vec4 full_fog(Camera camera, vec3 direction, float exposure) {
	vec3 scattered = vec3(0.0);
	for (int sun = 0; sun < sun_count; sun++) {
		int first = SETPIECE_VECTORS_PER_SUN * sun;
		scattered += suns[first + 1].rgb * pow(max(dot(direction, suns[first].xyz), 1e-4), 8.0);
	}
	float share = 1.0 - camera.fog_extras.w;
	return vec4(camera.fog.rgb * share + scattered * camera.fog_extras.z / exposure, share);
}

// Whether some of the fog cannot be predicted.
bool has_unknown_fog(Camera camera) {
	return camera.effects.x > 0.5 || camera.fog_extras.w > 0.0;
}

// Takes `amount` of a full fog out of a colour.
vec3 without_fog(vec3 color, vec4 fog, float amount) {
	fog *= min(amount, 0.98);
	return max(color - fog.rgb, 0.0) / (1.0 - fog.a);
}
