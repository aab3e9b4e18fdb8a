shader_type spatial;
render_mode specular_disabled;

// Glass that is lit from behind. The lighting states drive its energy.

#include "color.gdshaderinc"

uniform float glow_energy = 1.0;

void fragment() {
	ALBEDO = from_vertex_color(COLOR.rgb * 0.35);
	vec3 light = pow(clamp(COLOR.rgb, 0.0, 1.0), vec3(2.2)) * glow_energy;
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	light = pow(light, vec3(1.0 / 2.2));
#endif
	EMISSION = light;
}
