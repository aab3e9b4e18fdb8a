extends "viewed_panel.gd"
## Made-up bakes with light probes.


## The corners of one tetrahedron that holds the box.
func probe_points(bounds):
	var axes = [Vector3.ZERO, Vector3.RIGHT, Vector3.UP, Vector3.BACK]
	return axes.map(func(axis): return bounds.position + 3.5 * bounds.size * axis)


## `light_at_probe` gives each probe's mean irradiance from its position. A surface that faces up gets `1 + upward`
## times that.
func probed_bake(bounds, light_at_probe, upward = 0.0):
	var data = bake([Color.BLACK])
	var coefficients = PackedColorArray()
	for point in probe_points(bounds):
		var light = light_at_probe.call(point)
		var color = Color(light.x, light.y, light.z)
		coefficients.append_array([color / 0.886227, color * upward / 1.023327])
		coefficients.append_array(range(7).map(func(_order): return Color.BLACK))
	# One plane, just under the box, with the tetrahedron over it and nothing under it.
	var tree = PackedFloat32Array([0, 1, 0, bounds.position.y - 0.001]).to_byte_array().to_int32_array()
	var probes = {
		"bounds": bounds,
		"points": PackedVector3Array(probe_points(bounds)),
		"sh": coefficients,
		"tetrahedra": PackedInt32Array([0, 1, 2, 3]),
		"bsp": tree + PackedInt32Array([-1, -(1 << 31)]),
		"interior": false,
		"baked_exposure": 1.0,
	}
	data.probe_data = probes
	data.set_meta("setpiece_probes", probes)
	return data


## A room with one state for each light, which is the same all over its box.
func add_even_room(bounds, lights, position = Vector3.ZERO, upward = 0.0):
	var even_state = func(light): return state("", probed_bake(bounds, func(_point): return light, upward))
	return add_room(null, lights.map(even_state), position)


func set_ambient(light):
	environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	environment.ambient_light_color = Color(light.x, light.y, light.z).linear_to_srgb()


func queried_light(blender, position):
	var color = blender.get_light_at(position)
	return Vector3(color.r, color.g, color.b)


func add_box(position, size, body = StaticBody3D.new()):
	add(CollisionShape3D.new(), {"shape": make(BoxShape3D.new(), {"size": size})}, body)
	return add(body, {"position": position})
