extends "../benchmark.gd"
## What whole characters cost a frame, and what cutting leaves in memory.

const KNIGHT := preload("res://samples/dismember/knight.glb")
const OGRE := preload("res://samples/dismember/ogre.glb")
const CROWD := 200
const ROUNDS := 30

var _frame_start := 0
var _own_times: Array[float] = []


func _run() -> void:
	await _time_crowd()
	await _weigh_rounds()


## The same crowd with and without the nodes, in turn, so that both meet the same noise.
func _time_crowd() -> void:
	var crowd := Node3D.new()
	root.add_child(crowd)
	for index: int in CROWD:
		var model: Node3D = (KNIGHT if index % 2 else OGRE).instantiate()
		model.position = Vector3(index % 20, 0, floori(index / 20.0)) * 2.0
		crowd.add_child(model)
		(model.get_node("AnimationPlayer") as AnimationPlayer).play("walk")
	var plain: Array[float] = []
	var extra: Array[float] = []
	var picks: Array[float] = []
	var rays: Dictionary[String, Array] = {}
	# The nodes' only work in a frame hangs on this signal, whose handlers run in the order that they were connected.
	process_frame.connect(func() -> void: _frame_start = Time.get_ticks_usec())
	for turn: int in ROUNDS:
		plain.append(await time_frames(Node.new(), 5, 40))
		var characters: Array[DismemberableSkeleton] = []
		for model: Node in crowd.get_children():
			characters.append(DismemberableSkeleton.new())
			model.add_child(characters[-1])
		await time_frames(Node.new(), 100, 1)
		process_frame.connect(_note_own_time)
		extra.append(await time_frames(Node.new(), 5, 40) - plain[-1])
		process_frame.disconnect(_note_own_time)
		picks.append(time_call(_pick_all.bind(characters)))
		await _time_rays(crowd.get_world_3d(), rays)
		for character: DismemberableSkeleton in characters:
			character.free()
	note("dismemberment: a frame of %d walking characters" % CROWD, median(plain))
	var own := median(_own_times)
	note("  the nodes' own work: %.1f%%; the target is 2%%" % (100.0 * own / median(plain)), own)
	note("  a frame with the nodes less one without, which is noisy", median(extra))
	note("  one ray's pick on them all", median(picks))
	for ray: String in rays:
		note("  " + ray, median(Array(rays[ray], TYPE_FLOAT, "", null)))
	crowd.free()


## A hit is to take 1/20 of a pick on each, and a miss about what a physics ray does.
func _time_rays(world: World3D, times: Dictionary[String, Array]) -> void:
	var pick := func(space: World3D, from: Vector3, to: Vector3) -> void:
		DismemberableSkeleton.pick_any(space, from, to)
	var hit: Array[Vector3] = [Vector3(10, 1.2, 30), Vector3(10, 1.2, -10)]
	var miss: Array[Vector3] = [Vector3(10, 1.2, 30), Vector3(10, 30, -10)]
	var cast := func() -> void:
		world.direct_space_state.intersect_ray(PhysicsRayQueryParameters3D.create(miss[0], miss[1]))
	var pellets := func() -> void:
		for pellet: int in 12:
			pick.call(world, hit[0], hit[1] + Vector3(0.3 * (pellet % 4 - 1.5), 0.15 * (pellet - 6), 0))
	var frames: Array[Dictionary] = [
		{"(warm-up)": pick.bind(world, miss[0], miss[1])},
		{"`pick_any`: a hit, first in its frame": pick.bind(world, hit[0], hit[1])},
		{"a miss, first in its frame": pick.bind(world, miss[0], miss[1])},
		{"twelve pellets": pellets},
	]
	frames[1]["a hit, later in it"] = pick.bind(world, hit[0], hit[1])
	frames[2]["a miss, later in it"] = pick.bind(world, miss[0], miss[1])
	frames[2]["a physics ray that misses"] = cast
	for actions: Dictionary in frames:
		await process_frame
		for action: String in actions:
			times.get_or_add(action, []).append(time_call(actions[action]))
	times.erase("(warm-up)")


func _note_own_time() -> void:
	_own_times.append((Time.get_ticks_usec() - _frame_start) / 1000.0)


func _pick_all(characters: Array[DismemberableSkeleton]) -> void:
	for character: DismemberableSkeleton in characters:
		character.pick(Vector3(10, 1.2, 30), Vector3(10, 1.2, -10))


func _weigh_rounds() -> void:
	var characters: Array[DismemberableSkeleton] = []
	for scene: PackedScene in [KNIGHT, OGRE]:
		characters.append(DismemberableSkeleton.new())
		var model := scene.instantiate()
		model.add_child(characters[-1])
		root.add_child(model)
	characters[0].sever(&"UpperArm_L").free()
	var cuts: Array[float] = []
	var grafts: Array[float] = []
	for turn: int in 1101:
		var start := Time.get_ticks_usec()
		var arm := characters[1].sever(&"l_arm", 0.4)
		cuts.append((Time.get_ticks_usec() - start) / 1000.0)
		grafts.append(time_call(characters[0].attach.bind(arm, &"UpperArm_L")))
		await process_frame
		characters[1].attach(characters[0].sever(&"UpperArm_L"), &"l_arm")
		await process_frame
		RenderingServer.force_draw()
		if turn % 500 == 100:
			var objects := Performance.get_monitor(Performance.OBJECT_COUNT)
			print("  after %d cuts and grafts: %.1f MiB, %d objects" % [turn, resident_mebibytes(), objects])
	note("  a cut of the sample ogre's arm", median(cuts))
	note("  grafting it on the knight", median(grafts))
	var falls: Array[float] = []
	for turn: int in ROUNDS:
		characters[1].restore_all()
		await process_frame
		falls.append(time_call(characters[1].ragdoll))
	note("  making the ogre a ragdoll", median(falls))
