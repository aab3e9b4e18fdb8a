extends "stage.gd"
## Each limit in the manual: all up to it works, and one more is refused.


func _skinned(bones, triangles):
	var skeleton = add(Skeleton3D.new(), {}, add(Node3D.new()))
	for bone in bones:
		skeleton.add_bone("b%d" % bone)
		skeleton.set_bone_parent(bone, mini(bone - 1, 1))
		skeleton.set_bone_rest(bone, Transform3D(Basis(), Vector3(0, 1 if bone else -2, 0)))
	skeleton.reset_bone_poses()
	var arrays = make(CylinderMesh.new(), {"height": 4.0, "rings": 16}).get_mesh_arrays()
	arrays[Mesh.ARRAY_BONES] = PackedInt32Array()
	arrays[Mesh.ARRAY_WEIGHTS] = PackedFloat32Array()
	for vertex in arrays[Mesh.ARRAY_VERTEX]:
		arrays[Mesh.ARRAY_BONES].append_array([clampi(int(vertex.y + 2), 0, 2), 0, 0, 0])
		arrays[Mesh.ARRAY_WEIGHTS].append_array([1, 0, 0, 0])
	arrays[Mesh.ARRAY_INDEX].resize(3 * triangles)
	var mesh = ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	return add(MeshInstance3D.new(), {"mesh": mesh, "skeleton": ^".."}, skeleton)


func _character(bones, triangles):
	return add(DismemberableSkeleton.new(), {}, _skinned(bones, triangles).get_parent())


func test_a_character_has_up_to_2048_bones_and_two_million_triangles():
	check(_character(2048, 3000).sever("b1") != null, "a cut among 2,048 bones")
	check(_character(3, 2000000).sever("b1") != null, "a cut among two million triangles")
	for refused in [[2049, 3000, "2049 bones"], [3, 2000001, "2000001 triangles"]]:
		expect_message(refused[2])
		expect_message(refused[2])
		check_equal(_character(refused[0], refused[1]).sever("b1"), null, refused[2])
	await frames(2)


func test_a_hull_has_up_to_a_million_triangles():
	var volumes = []
	expect_message("1000001 triangles")
	for triangles in [1000000, 1000001]:
		var body = add(RigidBody3D.new(), {"mass": 1000.0, "inertia": Vector3.ONE})
		volumes.append(add(Floater.new(), {"hull_mesh": _skinned(3, triangles).mesh}, body).get_volume())
	await frames(2)
	check_near(volumes[0], PI, 0.02, "the cylinder's volume")
	check_equal(volumes[1], 0.0, "that of the refused one")


func test_a_blender_has_up_to_1024_states():
	var data = bake([Color.WHITE])
	var blender = add_room(null, range(1024).map(func(index): return state(str(index), data))).get_node("Blender")
	blender.blend = 1022.5
	await blends_set_up()
	check_equal(blender.get_weight("1023"), 0.5, "the last weight")
	expect_message("1025 states")
	blender.states.append(state("one more", data))
	await frames(1)
	await blends_set_up()


func test_a_3d_world_has_up_to_1024_roots_and_the_next_waits_for_room():
	var roots = range(1025).map(func(_index): return add(WaterfallRoot3D.new(), {"strands": 1, "reach": 1.0}))
	expect_message("1024 roots already")
	await frames(3)
	check_equal([roots[1023].get_falls().size(), roots[1024].get_falls().size()], [1, 0], "falls")
	roots[0].free()
	await frames(3)
	check_equal(roots[1024].get_falls().size(), 1, "once there is room")
