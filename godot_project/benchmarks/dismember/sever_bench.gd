extends "../benchmark.gd"
## Cuts tubes of ten bones. The main case takes the last fifth off 50,000 triangles.

const BONES := 10
const CUT_BONE := 8
const ROUNDS := 21


func _run() -> void:
	var arrays := _tube(50_000, 50_000)
	var character := await _character(_upload(arrays))
	var first := time_call(_sever.bind(character, CUT_BONE))
	var plane := Plane(Vector3(0.5, 1, 0).normalized(), Vector3.UP * (CUT_BONE + 0.5))
	var waist := Plane(Vector3(0.1, 1, 0).normalized(), Vector3.UP * 5.3)
	var mesh := _upload(arrays)
	var packed := RenderingServer.mesh_get_surface(mesh.get_rid(), 0)
	var actions: Dictionary[String, Callable] = {
		"sever": _sever.bind(character, CUT_BONE),
		"baseline": _filter_triangles.bind(arrays),
		"slice": func() -> void: character.slice(str(CUT_BONE), plane).queue_free(),
		"cut": func() -> void: _free_all(character.cut(waist)),
		"gib": func() -> void: _free_all(character.gib(Vector3.UP * 5.0, 100.0)),
		"working out the cut alone": character.can_sever.bind(str(CUT_BONE)),
		"the engine's upload of that mesh alone": _upload_packed.bind(packed),
		"a cut of half of it": _sever.bind(character, 5),
		"pick": character.pick.bind(Vector3(0, 5, 3), Vector3(0, 5, -3)),
		"hit": character.hit.bind(str(CUT_BONE), Vector3.UP * 8.5, Vector3.RIGHT),
	}
	var times := await _time_each(actions, character)
	compare("dismemberment: a cut on 50,000 triangles; aim 20×", times.sever, times.baseline)
	note("  `cut` through its middle: %.1f times that; aim 2" % (times.cut / times.sever), times.cut)
	note("  `gib`: %.1f times that; aim 3" % (times.gib / times.sever), times.gib)
	note("  the first cut in the process", first)
	var other := await _character(_upload(arrays))
	note("  the first cut of another mesh", time_call(_sever.bind(other, CUT_BONE)))
	for action: String in ["slice"] + actions.keys().slice(5):
		note("  " + action, times[action])
	await _time_wounds(character)
	# The last has a limb of the same size as the main case, on a body that is five times as large.
	for size: Vector2i in [Vector2i(5_000, 5_000), Vector2i(200_000, 200_000), Vector2i(50_000, 250_000)]:
		other = await _character(_upload(_tube(size.x, size.y)))
		actions = {"sever": _sever.bind(other, CUT_BONE), "plan": other.can_sever.bind(str(CUT_BONE))}
		times = await _time_each(actions, other)
		note("  a limb of %d triangles off a body of %d" % [size.x / 5.0, size.y * 0.8], times.sever)
		note("    working it out alone", times.plan)


func _sever(character: DismemberableSkeleton, bone: int) -> void:
	character.sever(str(bone)).queue_free()


func _free_all(limbs: Array[SeveredLimb]) -> void:
	for limb: SeveredLimb in limbs:
		limb.queue_free()


func _time_wounds(character: DismemberableSkeleton) -> void:
	character.restore_all()
	var times: Array[float] = []
	for index: int in 120:
		var outward := Vector3.RIGHT.rotated(Vector3.UP, index * 2.4)
		times.append(time_call(character.wound.bind(0.5 * outward + Vector3.UP * (1.0 + 0.06 * index), -outward)))
		await process_frame
	note("  a wound, of the first ten", median(times.slice(0, 10)))
	note("  a wound, after a hundred", median(times.slice(100)))


## The median of each, on a whole character.
func _time_each(actions: Dictionary[String, Callable], character: DismemberableSkeleton) -> Dictionary:
	var times := {}
	for attempt: int in ROUNDS:
		for action: String in actions:
			character.restore_all()
			await process_frame
			# The renderer frees and reuses buffers only as it draws.
			RenderingServer.force_draw()
			times.get_or_add(action, []).append(time_call(actions[action]))
	for action: String in times:
		times[action] = median(Array(times[action], TYPE_FLOAT, "", null))
	return times


## The limb and the body are each as dense as a whole tube with so many triangles.
func _tube(limb_density: int, body_density: int) -> Array:
	var triangles := 0.2 * limb_density + 0.8 * body_density
	var cut := Vector2(0.8 * body_density / triangles, CUT_BONE)
	var cylinder := CylinderMesh.new()
	cylinder.height = BONES
	cylinder.radial_segments = 100
	cylinder.rings = roundi(triangles / 200.0) - 2
	var arrays := cylinder.get_mesh_arrays()
	var points: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
	var bones := PackedInt32Array()
	var weights := PackedFloat32Array()
	for index: int in points.size():
		var share := points[index].y / BONES + 0.5
		points[index].y = remap(share, 0, cut.x, 0, cut.y) if share < cut.x else remap(share, cut.x, 1, cut.y, BONES)
		var place := clampf(points[index].y - 0.5, 0.0, BONES - 1.001)
		bones.append_array([int(place), int(place) + 1, 0, 0])
		weights.append_array([1.0 - fmod(place, 1.0), fmod(place, 1.0), 0.0, 0.0])
	arrays[Mesh.ARRAY_BONES] = bones
	arrays[Mesh.ARRAY_WEIGHTS] = weights
	return arrays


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
	# As in a level, which has loaded a moment before the first blow.
	await process_frame
	await process_frame
	OS.delay_msec(300)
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
