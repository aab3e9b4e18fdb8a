extends "../benchmark.gd"
## Twenty falls over a hundred plates. Each time is less that of the same level with no water.

const Cascades := preload("cascades.gd")
const COLUMNS := 20
## The water has reached the bottom after so many ticks.
const WARM_UP := 480
## Water on the ground has come to rest after so many, or has run off the plates that move.
const SETTLING := 2700
## The cases take turns this often, so that the machine's moods hit them alike.
const ROUNDS := 3


func _run() -> void:
	# Godot would still draw each frame that frees a buffer.
	RenderingServer.viewport_set_active(root.get_viewport_rid(), false)
	for rocks: bool in [true, false]:
		var what := "3D waterfalls: 20 over 100 %s catchers" % ("moving" if rocks else "still")
		var ours: Array[float] = []
		var baseline: Array[float] = []
		var casts := Vector2.ZERO
		for turn: int in ROUNDS:
			var dry := await _tick(Cascades.Water.NONE, rocks)
			var costs: Array[Vector2] = [await _tick(Cascades.Water.SETPIECE, rocks)]
			costs.append(await _tick(Cascades.Water.GDSCRIPT, rocks))
			ours.append(costs[0].x - dry.x)
			baseline.append(costs[1].x - dry.x)
			casts = Vector2(costs[0].y, costs[1].y)
		compare(what, median(ours), median(baseline))
		print("  casts a tick: %.0f, and the baseline's %.0f" % [casts.x, casts.y])


## The milliseconds and the casts of a tick. Streams take turns, so ticks are timed in fours.
func _tick(water: Cascades.Water, rocks: bool) -> Vector2:
	var scene := Cascades.new(water, COLUMNS, rocks)
	root.add_child(scene)
	await _pass(SETTLING if water == Cascades.Water.SETPIECE else WARM_UP)
	var casts := _casts(scene)
	var times: Array[float] = []
	for beat: int in 40:
		var start := Time.get_ticks_usec()
		await _pass(4)
		times.append((Time.get_ticks_usec() - start) / 4000.0)
	casts = _casts(scene) - casts
	scene.free()
	return Vector2(median(times), casts / 160.0)


func _pass(ticks: int) -> void:
	for tick: int in ticks:
		await process_frame
		RenderingServer.frame_pre_draw.emit()


func _casts(scene: Cascades) -> int:
	var sum := 0
	for source: Node3D in scene.sources:
		if source is WaterfallRoot3D:
			return (source as WaterfallRoot3D).get_cast_count()
		sum += source.get(&"casts")
	return sum
