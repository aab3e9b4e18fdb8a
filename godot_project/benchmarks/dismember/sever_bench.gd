extends "../benchmark.gd"
## Cuts the last fifth off a tube of 50,000 triangles and ten bones.

const BONES := 10
const CUT_BONE := 8
const ROUNDS := 15


func _run() -> void:
	var mesh := _tube()
	var arrays := mesh.surface_get_arrays(0)
	var character := _character(mesh)
	var times: Dictionary[String, Array] = {}
	var actions: Dictionary[String, Callable] = {
		"pick": character.pick.bind(Vector3(0, 5, 3), Vector3(0, 5, -3)),
		"sever": func() -> void: character.sever(str(CUT_BONE)).queue_free(),
		"baseline": _filter_triangles.bind(arrays),
		"arrays": _upload.bind(arrays),
		"bytes": _upload_packed.bind(RenderingServer.mesh_get_surface(mesh.get_rid(), 0)),
	}
	for attempt: int in ROUNDS:
		await process_frame
		for action: String in actions:
			times.get_or_add(action, []).append(time_call(actions[action]))
		character.restore_all()
	var typical := func(action: String) -> float: return median(Array(times[action], TYPE_FLOAT, "", null))
	compare("dismemberment: a cut on 50,000 triangles", typical.call("sever"), typical.call("baseline"))
	note("  uploading the whole mesh from arrays", typical.call("arrays"))
	note("  uploading it from bytes that are already packed", typical.call("bytes"))
	note("  pick", typical.call("pick"))


func _tube() -> ArrayMesh:
	var cylinder := CylinderMesh.new()
	cylinder.height = BONES
	cylinder.radial_segments = 100
	cylinder.rings = 248
	var arrays := cylinder.get_mesh_arrays()
	var points: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	var bones := PackedInt32Array()
	var weights := PackedFloat32Array()
	for index: int in points.size():
		points[index].y += BONES / 2.0
		var place := clampf(points[index].y - 0.5, 0.0, BONES - 1.001)
		bones.append_array([int(place), int(place) + 1, 0, 0])
		weights.append_array([1.0 - fmod(place, 1.0), fmod(place, 1.0), 0.0, 0.0])
	arrays[Mesh.ARRAY_BONES] = bones
	arrays[Mesh.ARRAY_WEIGHTS] = weights
	return _upload(arrays)


func _character(mesh: Mesh) -> DismemberableSkeleton:
	var skeleton := Skeleton3D.new()
	for bone: int in BONES:
		skeleton.add_bone(str(bone))
		skeleton.set_bone_parent(bone, bone - 1)
		skeleton.set_bone_rest(bone, Transform3D(Basis(), Vector3.UP * mini(bone, 1)))
	skeleton.reset_bone_poses()
	var body := MeshInstance3D.new()
	body.mesh = mesh
	body.skeleton = ^".."
	skeleton.add_child(body)
	var character := DismemberableSkeleton.new()
	skeleton.add_child(character)
	root.add_child(skeleton)
	return character


## The baseline: sorts whole triangles by their first corner's weights, with no cap and no ragdoll.
func _filter_triangles(arrays: Array) -> void:
	var indices: PackedInt32Array = arrays[Mesh.ARRAY_INDEX]
	var bones: PackedInt32Array = arrays[Mesh.ARRAY_BONES]
	var weights: PackedFloat32Array = arrays[Mesh.ARRAY_WEIGHTS]
	var sides: Array[PackedInt32Array] = [PackedInt32Array(), PackedInt32Array()]
	for first: int in range(0, indices.size(), 3):
		var in_limb := 0.0
		for slot: int in range(indices[first] * 4, indices[first] * 4 + 4):
			if bones[slot] >= CUT_BONE:
				in_limb += weights[slot]
		sides[int(in_limb > 0.5)].append_array(indices.slice(first, first + 3))
	for side: PackedInt32Array in sides:
		var half := arrays.duplicate()
		half[Mesh.ARRAY_INDEX] = side
		_upload(half)


func _upload(arrays: Array) -> ArrayMesh:
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	return mesh


func _upload_packed(surface: Dictionary) -> void:
	RenderingServer.free_rid(RenderingServer.mesh_create_from_surfaces([surface]))
