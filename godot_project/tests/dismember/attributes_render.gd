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
		tool.set_uv2(Vector2(point.z, point.x))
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
			worst = maxf(worst, arrays[Mesh.ARRAY_TEX_UV2][index].distance_to(Vector2(point.z, point.x)))
			worst = maxf(worst, absf(arrays[Mesh.ARRAY_CUSTOM0][index * 3 + 2] - point.z))
			worst = maxf(worst, absf(arrays[Mesh.ARRAY_COLOR][index].r - point.y / 2.0))
		check_near(worst, 0.0, 2.0 / 255.0, "the worst attribute")
		for surface in 2:
			var lifted = bounds(side.mesh.surface_get_blend_shape_arrays(surface)[0][Mesh.ARRAY_VERTEX])
			var plain = bounds(side.mesh.surface_get_arrays(surface)[Mesh.ARRAY_VERTEX])
			check_near(lifted.get_center(), plain.get_center() + LIFT, 1e-4, "the shape on surface %d" % surface)


func test_new_vertices_get_the_normals_and_tangents_of_a_round_limb():
	var knight = add_character(KNIGHT, "")
	var body = meshes_of(knight.get_parent())[0]
	body.mesh = _enriched_arm()
	knight.cap_material = StandardMaterial3D.new()
	knight.sever("Forearm_L", 0.37)
	var arrays = body.mesh.surface_get_arrays(body.mesh.get_surface_count() - 2)
	var worst = 0.0
	for index in arrays[Mesh.ARRAY_VERTEX].size():
		var outward = (arrays[Mesh.ARRAY_VERTEX][index] - Vector3(0, 1.31, 0)) * Vector3(0, 1, 1)
		var tangent = arrays[Mesh.ARRAY_TANGENT].slice(index * 4, index * 4 + 4)
		worst = maxf(worst, arrays[Mesh.ARRAY_NORMAL][index].distance_to(outward.normalized()))
		worst = maxf(worst, Vector3(tangent[0], tangent[1], tangent[2]).distance_to(Vector3.LEFT) + tangent[3] + 1.0)
	check_near(worst, 0.0, 0.01, "the worst direction")


## A tube round the knight's left arm, all of it on the forearm, with tangents along it.
func _enriched_arm():
	var tube = make(CylinderMesh.new(), {"top_radius": 0.05, "bottom_radius": 0.05, "height": 0.24})
	var arrays = make(tube, {"cap_top": false, "cap_bottom": false}).get_mesh_arrays()
	var place = Transform3D(Basis(Vector3.BACK, PI / 2), Vector3(0.62, 1.31, 0))
	var tool = SurfaceTool.new()
	tool.begin(Mesh.PRIMITIVE_TRIANGLES)
	tool.set_bones([skeleton_of(self).find_bone("Forearm_L"), 0, 0, 0])
	tool.set_weights([1, 0, 0, 0])
	tool.set_tangent(Plane(Vector3.LEFT, -1))
	for index in arrays[Mesh.ARRAY_INDEX]:
		tool.set_normal(place.basis * arrays[Mesh.ARRAY_NORMAL][index])
		tool.add_vertex(place * arrays[Mesh.ARRAY_VERTEX][index])
	return tool.commit(meshes_of(self)[0].mesh.duplicate())


func test_a_material_override_leaves_the_caps_their_own_material():
	var ogre = add_character(OGRE)
	var body = meshes_of(ogre.get_parent())[0]
	body.material_override = StandardMaterial3D.new()
	body.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_DOUBLE_SIDED
	ogre.cap_material = StandardMaterial3D.new()
	var limb = ogre.sever("l_elbow", 0.4)
	await seconds(0.3)
	for side in [ogre.get_parent(), limb]:
		var looks = meshes_of(side).map(func(mesh): return [mesh.get_active_material(0), mesh.cast_shadow])
		check_equal(looks, [[body.material_override, body.cast_shadow], [ogre.cap_material, body.cast_shadow]], "looks")
	check_near(leak(skin_of(limb, true)), Vector3.ZERO, 1e-5, "the cap moves with the limb")
	ogre.restore_all()
	check_equal(meshes_of(ogre.get_parent()), [body], "restored")


func test_both_sides_keep_their_levels_of_detail_and_cast_their_own_shadows():
	var ogre = add_character(OGRE, "")
	ogre.cut_effect = 0
	var body = meshes_of(ogre.get_parent())[0]
	var levels = func(mesh): return RenderingServer.mesh_get_surface(mesh.mesh.get_rid(), 0).get("lods", []).size()
	var whole = levels.call(body)
	var arm = ogre.sever("l_arm", 0.5)
	arm.process_mode = Node.PROCESS_MODE_DISABLED
	check(whole > 0 and levels.call(body) == whole and levels.call(meshes_of(arm)[0]) > 0, "levels")
	add(MeshInstance3D.new(), {"mesh": make(QuadMesh.new(), {"size": Vector2(9, 9)}), "position": Vector3(0, 1, -1)})
	add(DirectionalLight3D.new(), {"shadow_enabled": true})
	var view = {"position": Vector3(0.7, 0.85, -0.6), "projection": Camera3D.PROJECTION_ORTHOGONAL, "size": 0.1, "far": 5}
	add(Camera3D.new(), view)
	var shaded = (await picture()).get_pixel(320, 180).v
	arm.hide()
	check((await picture()).get_pixel(320, 180).v > shaded + 0.4, "the arm's shadow leaves with it")
