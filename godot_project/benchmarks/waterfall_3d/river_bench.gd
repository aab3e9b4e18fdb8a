extends "../benchmark.gd"
## A broad river on rough ground. Each time is a mean, less that of the same level with no water.

const CELL := 0.5
const SLOPE := 0.004
## In m³/s for each metre of width, which runs about 0.8 m deep.
const FULLNESS := 1.2
const TARGET := 3.0

var _memory_at_start := 0.0


func _run() -> void:
	# Godot would still draw each frame that frees a buffer.
	RenderingServer.viewport_set_active(root.get_viewport_rid(), false)
	var plain := OS.get_environment("SETPIECE_PLAIN_STEP_MS").to_float()
	# The first river compiles the shaders.
	await _river(8, 0)
	# Freed memory is used again, so the rivers grow, and each one's memory counts from here.
	_memory_at_start = resident_mebibytes()
	var small := await _river(40, 0)
	var bare := await _river(128, 0)
	var large := await _river(405, 0)
	var with_bodies := await _river(128, 100)
	compare("3D river: %d moving cells and 100 floaters" % with_bodies.y, with_bodies.x, plain)
	print("  %.2f times the plain step; the target is at most %.0f" % [with_bodies.x / plain, TARGET])
	for cost: Vector4 in [small, bare, large]:
		note("3D river: %d moving cells, %.1f MiB" % [cost.y, cost.z], cost.x)
	note("3D river: %d cells asleep" % bare.y, bare.w)
	for pair: Array in [[small, bare], [bare, large]]:
		var ratio: Vector4 = pair[1] / pair[0]
		print("  %.1f times the cells take %.1f times as long, and %.1f times the memory" % [ratio.y, ratio.x, ratio.z])


## The milliseconds of a tick, the moving cells, the mebibytes, and the milliseconds of a tick once it sleeps.
func _river(side: int, floaters: int) -> Vector4:
	var level := _level(side)
	root.add_child(level)
	var bodies := _crates(side, floaters)
	level.add_child(bodies)
	await _pass(10)
	var dry := await _tick_time()
	bodies.free()
	var springs := _springs(side, level)
	await _pass(600)
	var memory := resident_mebibytes() - _memory_at_start
	bodies = _crates(side, floaters)
	level.add_child(bodies)
	for crate: Node in bodies.get_children():
		crate.add_child(Floater.new())
	await _pass(120)
	var time := await _tick_time() - dry
	var cells := springs[0].get_moving_cell_count()
	var asleep := 0.0
	if side == 128 and floaters == 0:
		for second: int in 1200:
			if springs[0].get_moving_cell_count() > 0:
				await _pass(60)
		asleep = await _tick_time() - dry
	level.free()
	return Vector4(time, cells, memory, asleep)


## A square of ground that falls toward +z into a sea, with banks all round.
func _level(side: int) -> Node3D:
	var noise := FastNoiseLite.new()
	noise.frequency = 0.08
	var points := side + 7
	var heights := PackedFloat32Array()
	for z: int in points:
		for x: int in points:
			var is_bank := z < 2 or x < 2 or x > points - 4 or z > points - 2
			heights.append(0.25 * noise.get_noise_2d(x, z) + SLOPE * (points - z) + 3.0 * float(is_bank))
	var shape := HeightMapShape3D.new()
	shape.map_width = points
	shape.map_depth = points
	shape.map_data = heights
	var level := StaticBody3D.new()
	level.shape_owner_add_shape(level.create_shape_owner(level), shape)
	var sea := WaterVolume.new()
	sea.size = Vector3(points, 3.0, 8.0)
	sea.position = Vector3(0.0, 0.3, points / 2.0)
	level.add_child(sea)
	return level


func _springs(side: int, level: Node3D) -> Array[WaterfallRoot3D]:
	var springs: Array[WaterfallRoot3D] = []
	var count := ceili(side / 32.0)
	for index: int in count:
		var spring := WaterfallRoot3D.new()
		spring.width = float(side) / count
		spring.position = Vector3((index + 0.5) * spring.width - side / 2.0, SLOPE * side + 1.5, -side / 2.0)
		spring.initial_velocity = Vector3.BACK * 1.5
		spring.flow = FULLNESS * spring.width
		spring.strands = 32
		spring.cell_size = CELL
		spring.reach = 1000.0
		spring.catch_all = true
		spring.prewarm = false
		level.add_child(spring)
		springs.append(spring)
	for z: int in range(4, side, 8):
		for x: int in range(4, side, 8):
			springs[0].add_water(Vector3(x - side / 2.0, 5.0, z - side / 2.0), 0.8 * 64.0)
	return springs


## They are carried along, and never sleep. With no water they hang in the air and drift.
func _crates(side: int, count: int) -> Node3D:
	var crates := Node3D.new()
	var box := BoxShape3D.new()
	box.size = Vector3(1.0, 0.5, 1.0)
	for index: int in count:
		var crate := RigidBody3D.new()
		var place := Vector3((index % 10 - 4.5) * side / 12.0, 0.0, (floori(index / 10.0) - 8.0) * side / 20.0)
		crate.position = place + Vector3.UP * (SLOPE * (side / 2.0 - place.z) + 1.0)
		crate.mass = 200.0
		crate.can_sleep = false
		crate.gravity_scale = float(root.find_children("*", "WaterfallRoot3D", true, false).size() > 0)
		crate.linear_velocity = Vector3.BACK
		var collision := CollisionShape3D.new()
		collision.shape = box
		crate.add_child(collision)
		crates.add_child(crate)
	return crates


## The median of some runs of 24 ticks, since the water's parts take turns.
func _tick_time() -> float:
	var times: Array[float] = []
	for run: int in 15:
		var start := Time.get_ticks_usec()
		await _pass(24)
		times.append((Time.get_ticks_usec() - start) / 24000.0)
	return median(times)


func _pass(ticks: int) -> void:
	for tick: int in ticks:
		await process_frame
		RenderingServer.frame_pre_draw.emit()
