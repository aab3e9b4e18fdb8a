extends "skinning.gd"

const LIFT = Vector3(0, 0.1, 0)


## The mesh's first surface with colours, UVs, a custom channel, eight weights and a blend shape,
## each of which follows from the vertex's position.
func _enriched(mesh):
	var tool = SurfaceTool.new()
	tool.begin(Mesh.PRIMITIVE_TRIANGLES)
	tool.set_custom_format(0, SurfaceTool.CUSTOM_RGB_FLOAT)
	var plain = mesh.surface_get_arrays(0)
	var bones = PackedInt32Array()
	var weights = PackedFloat32Array()
	for index in plain[Mesh.ARRAY_INDEX]:
		var point = plain[Mesh.ARRAY_VERTEX][index]
		tool.set_normal(plain[Mesh.ARRAY_NORMAL][index])
		tool.set_color(Color(point.y / 2.0, 0, 1))
		tool.set_uv(Vector2(point.x, point.y))
		tool.set_custom(0, Color(point.x, point.y, point.z))
		bones += (PackedInt32Array([0, 0, 0, 0]) + plain[Mesh.ARRAY_BONES].slice(index * 4, index * 4 + 4))
		weights += (PackedFloat32Array([0, 0, 0, 0]) + plain[Mesh.ARRAY_WEIGHTS].slice(index * 4, index * 4 + 4))
		tool.add_vertex(point)
	tool.generate_tangents()
	var arrays = tool.commit_to_arrays()
	arrays[Mesh.ARRAY_BONES] = bones
	arrays[Mesh.ARRAY_WEIGHTS] = weights
	var shape = arrays.slice(0, Mesh.ARRAY_COLOR)
	shape.resize(Mesh.ARRAY_MAX)
	shape[Mesh.ARRAY_VERTEX] = Transform3D(Basis(), LIFT) * arrays[Mesh.ARRAY_VERTEX]
	var rich = make(ArrayMesh.new(), {"blend_shape_mode": Mesh.BLEND_SHAPE_MODE_NORMALIZED})
	rich.add_blend_shape("lift")
	var flags = Mesh.ARRAY_FLAG_USE_8_BONE_WEIGHTS | Mesh.ARRAY_CUSTOM_RGB_FLOAT << Mesh.ARRAY_FORMAT_CUSTOM0_SHIFT
	rich.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, [shape], {}, flags)
	return rich


func test_both_sides_keep_every_attribute_blend_shape_and_override():
	var ogre = add_character(OGRE)
	var body = meshes_of(ogre.get_parent())[0]
	var override = StandardMaterial3D.new()
	body.mesh = _enriched(body.mesh)
	body.set_blend_shape_value(0, 0.7)
	body.set_surface_override_material(0, override)
	ogre.cap_material = StandardMaterial3D.new()
	add(Camera3D.new(), {"position": Vector3(0, 1, 3)})
	var limb = ogre.sever("l_elbow", 0.4)
	await picture()
	for side in [body, meshes_of(limb)[0]]:
		check_near(side.get_blend_shape_value(0), 0.7, 1e-6, "the blend shape's weight")
		check_equal(
			[side.get_active_material(0), side.get_active_material(1)], [override, ogre.cap_material], "materials"
		)
		var arrays = side.mesh.surface_get_arrays(0)
		var worst = 0.0
		for index in arrays[Mesh.ARRAY_VERTEX].size():
			var point = arrays[Mesh.ARRAY_VERTEX][index]
			worst = maxf(worst, arrays[Mesh.ARRAY_TEX_UV][index].distance_to(Vector2(point.x, point.y)))
			worst = maxf(worst, absf(arrays[Mesh.ARRAY_CUSTOM0][index * 3 + 2] - point.z))
			worst = maxf(worst, absf(arrays[Mesh.ARRAY_COLOR][index].r - point.y / 2.0))
		check_near(worst, 0.0, 2.0 / 255.0, "the worst attribute")
		for surface in 2:
			var lifted = bounds(side.mesh.surface_get_blend_shape_arrays(surface)[0][Mesh.ARRAY_VERTEX])
			var plain = bounds(side.mesh.surface_get_arrays(surface)[Mesh.ARRAY_VERTEX])
			check_near(lifted.get_center(), plain.get_center() + LIFT, 1e-4, "the shape on surface %d" % surface)
