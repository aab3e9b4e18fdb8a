extends "../benchmark.gd"
## What ragdolls cost in a frame, beside a PhysicalBoneSimulator3D with the same bodies, shapes and masses.

const FIGHTER := preload("res://samples/dismember_fight/fighter.glb")
const COUNT := 20
const ROUNDS := 15
## The time of a fall, before anything sleeps.
const TICKS := 100


func _run() -> void:
	# While this one lives, the model is not read again on another thread in each round.
	var first := _add_fighter(root, true)
	first.process_mode = Node.PROCESS_MODE_DISABLED
	var parts := await _read_parts()
	var modes: Dictionary[String, Callable] = {
		"limp": func(model: Node3D) -> void: _character_of(model).ragdoll(),
		"limp baseline": _simulate.bind(parts),
		"powered": func(model: Node3D) -> void: _character_of(model).always_powered = true,
		"powered baseline": _simulate.bind(parts),
		"staggering": _push,
		"animated": func(_model: Node3D) -> void: pass,
	}
	var times: Dictionary[String, Array] = {}
	for turn: int in ROUNDS:
		for mode: String in modes:
			times.get_or_add(mode, []).append(await _time_crowd(modes[mode], mode))
	var of := func(mode: String) -> float: return median(Array(times[mode], TYPE_FLOAT, "", null))
	for mode: String in ["limp", "powered"]:
		var ours: float = of.call(mode)
		var baseline: float = of.call(mode + " baseline")
		compare("%d %s fighters of %d bodies" % [COUNT, mode, parts.size()], ours, baseline)
		print("  %.2f times the baseline; the target is %.1f" % [ours / baseline, 1.2 if mode == "limp" else 1.5])
	note("  the same fighters walking, with no bodies", of.call("animated"))
	note("  walking and staggering from a hit", of.call("staggering"))


## The mean milliseconds of a frame after `start` has been called on each model.
func _time_crowd(start: Callable, mode: String) -> float:
	var level := _add_level()
	var models: Array[Node3D] = []
	for index: int in COUNT:
		models.append(_add_fighter(level, not mode.ends_with("baseline")))
		models[-1].position = Vector3(index % 5, 0, floori(index / 5.0)) * 4.0
	await time_frames(Node.new(), 20, 1)
	for model: Node3D in models:
		if mode.begins_with("limp"):
			(model.get_node("AnimationPlayer") as AnimationPlayer).pause()
		start.call(model)
	await time_frames(Node.new(), 2, 1)
	var begun := Time.get_ticks_usec()
	for tick: int in TICKS:
		await process_frame
	var milliseconds := (Time.get_ticks_usec() - begun) / 1000.0 / TICKS
	level.free()
	return milliseconds


func _add_level() -> Node3D:
	var shape := CollisionShape3D.new()
	shape.shape = BoxShape3D.new()
	(shape.shape as BoxShape3D).size = Vector3(100, 1, 100)
	shape.position.y = -0.5
	var level := Node3D.new()
	level.add_child(StaticBody3D.new())
	level.get_child(0).add_child(shape)
	root.add_child(level)
	return level


func _add_fighter(level: Node, has_node: bool) -> Node3D:
	var model: Node3D = FIGHTER.instantiate()
	if has_node:
		model.add_child(DismemberableSkeleton.new())
	level.add_child(model)
	(model.get_node("AnimationPlayer") as AnimationPlayer).play("walk")
	return model


func _character_of(model: Node3D) -> DismemberableSkeleton:
	return model.get_child(-1)


func _push(model: Node3D) -> void:
	_character_of(model).hit(&"Chest", model.position + Vector3.UP * 1.3, Vector3.FORWARD * 120.0)


## The bone, shape, mass and offset of each body of a fighter's ragdoll.
func _read_parts() -> Array[Dictionary]:
	var level := _add_level()
	var model := _add_fighter(level, true)
	await time_frames(Node.new(), 20, 1)
	var character := _character_of(model)
	character.ragdoll(0.0)
	var parts: Array[Dictionary] = []
	for body: RigidBody3D in model.find_children("*", "RigidBody3D", true, false):
		var offset := character.get_bone_transform(body.name).affine_inverse() * body.global_transform
		var shape := (body.get_child(0) as CollisionShape3D).shape
		parts.append({"bone": body.name, "shape": shape, "mass": body.mass, "offset": offset})
	level.free()
	return parts


func _simulate(model: Node3D, parts: Array[Dictionary]) -> void:
	var simulator := PhysicalBoneSimulator3D.new()
	model.get_node("Skeleton3D").add_child(simulator)
	for part: Dictionary in parts:
		var bone := PhysicalBone3D.new()
		var shape := CollisionShape3D.new()
		shape.shape = part.shape
		bone.add_child(shape)
		bone.set("bone_name", part.bone)
		bone.mass = part.mass
		bone.body_offset = part.offset
		bone.joint_type = PhysicalBone3D.JOINT_TYPE_CONE
		bone.set("joint_constraints/twist_span", 30.0)
		simulator.add_child(bone)
	simulator.physical_bones_start_simulation()
