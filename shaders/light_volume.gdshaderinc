// The baked light over a water, from the blended probes of every LightmapGI that it crosses.

// The irradiance from above times the cover, and the cover, which is 0 outside the bakes. Its layers are along y.
uniform mediump sampler3D light_volume : hint_default_black, filter_linear, repeat_disable;
uniform bool has_light_volume;
// From a global position to the texture's coordinates.
uniform vec3 light_volume_origin;
uniform vec3 light_volume_scale;
// The luminance of the irradiance under the open sky.
uniform float light_volume_sky;

// A value for IRRADIANCE, at a point in view space.
vec4 baked_irradiance(vec3 point, mat4 inverse_view) {
	vec4 light = vec4(0.0);
	if (has_light_volume) {
		vec3 position = (inverse_view * vec4(point, 1.0)).xyz;
		light = textureLod(light_volume, ((position - light_volume_origin) * light_volume_scale).xzy, 0.0);
		light.rgb /= max(light.a, 1e-4);
	}
	return light;
}

// Puts walls in the sky's place behind a value for RADIANCE, where little of the sky's light arrives.
vec4 with_sky_occlusion(vec4 radiance, vec4 irradiance) {
	float openness = (dot(irradiance.rgb, vec3(0.2126, 0.7152, 0.0722)) + 1e-4) / (light_volume_sky + 1e-4);
	float walls = irradiance.a * (1.0 - smoothstep(0.05, 0.7, openness)) * (1.0 - radiance.a);
	float cover = radiance.a + walls;
	return walls > 0.0 ? vec4((radiance.rgb * radiance.a + irradiance.rgb * walls) / cover, cover) : radiance;
}
