extends "../benchmark.gd"
## The memory that water adds to the turning boxes.

const Catchers := preload("catchers_bench.gd")


func _run() -> void:
	# No level is freed, so none can reuse another's memory. The first pays for what is loaded once.
	await _growth(Catchers.Water.SETPIECE, 10)
	var costs: Array[float] = []
	for roots: int in [100, 1000]:
		var dry := await _growth(Catchers.Water.NONE, roots)
		costs.append(await _growth(Catchers.Water.SETPIECE, roots) - dry)
	print(
		(
			"waterfalls: 100 roots take %.1f MiB, ten times that %.1f MiB: %.1f×"
			% [costs[0], costs[1], costs[1] / costs[0]]
		)
	)


func _growth(water: Catchers.Water, roots: int) -> float:
	var before := resident_mebibytes()
	var world := SubViewport.new()
	world.size = Vector2i(2, 2)
	world.add_child(Catchers.level(water, roots, true))
	root.add_child(world)
	for frame: int in 120:
		await process_frame
		RenderingServer.frame_pre_draw.emit()
	return resident_mebibytes() - before
