// What the shaders that cover the screen of a camera in the water share.

#include "screen_depth.gdshaderinc"
#include "water_mesh.gdshaderinc"

// From the world to metres from the middle of the surface.
varying flat mat4 to_box;

mat4 box_space(mat4 model) {
	mat2 axes = water_axes(model);
	return inverse(mat4(vec4(axes[0].x, 0.0, axes[0].y, 0.0), vec4(0.0, 1.0, 0.0, 0.0),
			vec4(axes[1].x, 0.0, axes[1].y, 0.0), model[3]));
}

// Whether some of the near plane may be in the water.
bool is_near_water(vec3 camera, mat4 box, mat4 inverse_projection) {
	vec3 eye = (box * vec4(camera, 1.0)).xyz;
	float margin = 2.0 * length(to_view(vec2(1.0), 1.0, inverse_projection));
	return all(lessThan(abs(eye.xz), water_size.xz / 2.0 + margin)) && eye.y > -water_size.y - margin
			&& camera.y < wave_height(camera.xz) + margin;
}

// These three are in the box's space.
bool is_in_box(vec3 point) {
	return all(lessThan(abs(point.xz), water_size.xz / 2.0)) && point.y > -water_size.y;
}

// How far a ray runs until it is within the sides: 0 if it starts there.
float way_into_box(vec3 from, vec3 direction) {
	vec2 metres = (-water_size.xz / 2.0 - from.xz * sign(direction.xz)) / max(abs(direction.xz), 1e-6);
	float way = max(metres.x, metres.y);
	return way > 0.0 ? way * 1.0001 + 0.001 : 0.0;
}

float to_walls(vec3 from, vec3 direction) {
	vec2 metres = (water_size.xz / 2.0 - from.xz * sign(direction.xz)) / max(abs(direction.xz), 1e-6);
	return min(metres.x, metres.y);
}
