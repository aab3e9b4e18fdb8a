extends "../benchmark.gd"
## Cuts a rigid body in two, beside Godot's CSG, which makes the same two meshes and no shapes or bodies.

const ROUNDS := 15


func _run() -> void:
	var sphere := SphereMesh.new()
	sphere.radial_segments = 100
	sphere.rings = 49
	var torus := TorusMesh.new()
	torus.rings = 250
	torus.ring_segments = 100
	var meshes: Dictionary[String, Mesh] = {"a sphere": sphere, "a torus": torus, "a box": BoxMesh.new()}
	for title: String in meshes:
		var ours: Array[float] = []
		var theirs: Array[float] = []
		var prop := await _prop(meshes[title])
		for attempt: int in ROUNDS:
			prop.restore_all()
			await process_frame
			RenderingServer.force_draw()
			ours.append(time_call(prop.cut.bind(Plane(Vector3(1, 0.2, 0.1).normalized(), prop.global_position))))
			theirs.append(await _time_csg(meshes[title]))
		var triangles := meshes[title].get_faces().size() / 3.0
		compare("props: %s of %d triangles; aim 20×" % [title, triangles], median(ours), median(theirs))
		prop.restore_all()
		prop.get_parent().free()


func _prop(mesh: Mesh) -> CuttableProp:
	var body := RigidBody3D.new()
	body.gravity_scale = 0.0
	var instance := MeshInstance3D.new()
	instance.mesh = mesh
	body.add_child(instance)
	var prop := CuttableProp.new()
	body.add_child(prop)
	root.add_child(body)
	await process_frame
	await process_frame
	OS.delay_msec(300)
	return prop


## Only the cut is timed: the mesh has been read, as the prop's has.
func _time_csg(mesh: Mesh) -> float:
	var halves: Array[CSGMesh3D] = [CSGMesh3D.new(), CSGMesh3D.new()]
	for half: CSGMesh3D in halves:
		half.mesh = mesh
		root.add_child(half)
	await process_frame
	var start := Time.get_ticks_usec()
	for side: int in 2:
		var box := CSGBox3D.new()
		box.size = Vector3.ONE * 4.0
		box.basis = Basis.looking_at(Vector3(1, 0.2, 0.1))
		box.position = box.basis.z * 2.0
		box.operation = CSGShape3D.OPERATION_SUBTRACTION if side else CSGShape3D.OPERATION_INTERSECTION
		halves[side].add_child(box)
		halves[side].call("_update_shape")
	var milliseconds := (Time.get_ticks_usec() - start) / 1000.0
	for half: CSGMesh3D in halves:
		half.free()
	return milliseconds
