extends "../benchmark.gd"
## Crates on eight waves. The cases take turns, so that a machine whose speed wavers treats them alike.

enum Lift { NONE, FLOOR, SETPIECE, PROBES, PROBES_ON_SINES }

const ProbeBody := preload("probe_body.gd")
const ScriptSea := preload("script_sea.gd")
const FloorScript := preload("floor_script.gd")

const ROUNDS := 5

var _waves := WaveSet.new()


## What a tick's scripts and deferred calls take, and the whole frame. Setpiece's solver is such a call.
class Times:
	var scripts: Array[float] = []
	var frames: Array[float] = []


func _run() -> void:
	_waves.wind_speed = 6.0
	_waves.wave_count = 8
	var times: Array[Times] = []
	for lift: int in Lift.size() + 3:
		times.append(Times.new())
	for turn: int in ROUNDS:
		for lift: Lift in Lift.values():
			await _time(_crates(lift, 1000, _waves), times[lift])
		await _time(_with_wakes(_crates(Lift.SETPIECE, 1000, _waves)), times[-3], 360)
		await _time(_with_wakes(_crates(Lift.SETPIECE, 1000, _waves)), times[-2])
		await _time(_crates(Lift.SETPIECE, 10000, _waves), times[-1])

	var ours := median(times[Lift.SETPIECE].scripts)
	compare("buoyancy: 1,000 crates on 8 waves, no wakes", ours, median(times[Lift.PROBES].scripts))
	compare("  if the baseline takes the waves for sines", ours, median(times[Lift.PROBES_ON_SINES].scripts))
	note("  with wakes: %.1f times that" % (median(times[-3].scripts) / ours), median(times[-3].scripts))
	note(
		"  with wakes, as all of them splash down: %.1f times" % (median(times[-2].scripts) / ours),
		median(times[-2].scripts)
	)
	var engine_step := median(times[Lift.NONE].frames)
	note("  the engine's own step; Setpiece takes %d%% of that" % (100.0 * ours / engine_step), engine_step)
	var least := median(times[Lift.FLOOR].scripts)
	note("  the floor; Setpiece takes %.1f times that" % (ours / least), least)
	note("  the whole frame with Setpiece", median(times[Lift.SETPIECE].frames))
	note("  10,000 crates: %.1f times 1,000" % (median(times[-1].scripts) / ours), median(times[-1].scripts))
	await _time_idle("  1,000 asleep on still water", 0.0, 0.0)
	await _time_idle("  1,000 awake and dry", 50.0, 1.0)
	await _time_boats()


func _with_wakes(sea: Node) -> Node:
	(sea as WaterVolume).wake_strength = 1.0
	return sea


func _time_boats() -> void:
	var sea := _sea(Lift.SETPIECE, _waves)
	var scene: PackedScene = load("res://samples/buoyancy_sea/boat.tscn")
	for index: int in 10:
		var boat: RigidBody3D = scene.instantiate()
		boat.position.x = 10 * index
		sea.add_child(boat)
	var times := Times.new()
	await _time(sea, times)
	note("  10 open boats of 1,100 triangles", median(times.scripts))


func _time_idle(what: String, height: float, spin: float) -> void:
	var sea := _crates(Lift.SETPIECE, 1000, null)
	for crate: RigidBody3D in sea.find_children("*", "RigidBody3D", false, false):
		crate.position.y = height + 0.35
		crate.mass = 150.0
		crate.rotation = Vector3.ZERO
		crate.angular_velocity = Vector3.UP * spin
		crate.gravity_scale = 1.0 - spin
	var times := Times.new()
	await _time(sea, times, 240)
	note(what, median(times.scripts))


func _time(scene: Node, times: Times, warm_up := 20) -> void:
	var marks: Array[int] = [0, 0]
	var begin := func() -> void: marks[0] = Time.get_ticks_usec()
	var finish := func() -> void: marks[1] = Time.get_ticks_usec()
	var end := func() -> void: finish.call_deferred()
	physics_frame.connect(begin)
	root.add_child(scene)
	physics_frame.connect(end)
	for frame: int in warm_up + 25:
		var start := Time.get_ticks_usec()
		await process_frame
		if frame >= warm_up:
			times.scripts.append((marks[1] - marks[0]) / 1000.0)
			times.frames.append((Time.get_ticks_usec() - start) / 1000.0)
	physics_frame.disconnect(begin)
	physics_frame.disconnect(end)
	scene.free()


func _crates(lift: Lift, count: int, waves: WaveSet) -> Node:
	var sea := _sea(lift, waves)
	var shape := BoxShape3D.new()
	var row := ceili(sqrt(count))
	seed(1)
	for index: int in count:
		var crate: RigidBody3D = ProbeBody.new() if sea is ScriptSea else RigidBody3D.new()
		crate.set("sea", sea)
		crate.mass = 500.0
		crate.position = Vector3(index % row, 0, floorf(float(index) / row)) * 4.0
		crate.rotation = Vector3(randf(), randf(), randf())
		var collision := CollisionShape3D.new()
		collision.shape = shape
		crate.add_child(collision)
		if lift == Lift.SETPIECE:
			crate.add_child(Floater.new())
		elif lift <= Lift.FLOOR:
			crate.gravity_scale = 0.0
			crate.angular_velocity = Vector3.ONE
		if sea is FloorScript:
			(sea as FloorScript).bodies.append(crate.get_rid())
		sea.add_child(crate)
	return sea


func _sea(lift: Lift, waves: WaveSet) -> Node:
	if lift == Lift.SETPIECE:
		var water := WaterVolume.new()
		water.size = Vector3(2000, 20, 2000)
		water.waves = waves
		water.wake_strength = 0.0
		return water
	if lift >= Lift.PROBES:
		var sea := ScriptSea.new(waves)
		sea.corrections = 1 if lift == Lift.PROBES else 0
		return sea
	return FloorScript.new() if lift == Lift.FLOOR else Node.new()
