extends "../benchmark.gd"
## Whole drawn frames of the moving plates, beside GPUParticles3D with collision. Times are less the dry level's.

const Cascades := preload("cascades.gd")
const SIZE := Vector2i(1280, 720)
const ROUNDS := 3


func _run() -> void:
	RenderingServer.render_loop_enabled = true
	print("3D waterfalls, drawn by ", RenderingServer.get_video_adapter_name())
	for columns: int in [1, 20]:
		var times: Array[Array] = [[] as Array[float], [] as Array[float]]
		var calls := Vector2.ZERO
		for turn: int in ROUNDS:
			var dry := await _frame(Cascades.Water.NONE, columns)
			var ours := await _frame(Cascades.Water.SETPIECE, columns) - dry
			var particles := await _frame(Cascades.Water.PARTICLES, columns) - dry
			times[0].append(ours.x)
			times[1].append(particles.x)
			calls = Vector2(ours.y, particles.y)
		compare("  a frame with %d, beside particles" % columns, median(times[0]), median(times[1]))
		print("  draw calls: %d, and the particles' %d" % [calls.x, calls.y])


## The milliseconds and the draw calls of a frame.
func _frame(water: Cascades.Water, columns: int) -> Vector2:
	var view := SubViewport.new()
	view.size = SIZE
	view.own_world_3d = true
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	view.add_child(Cascades.new(water, columns, true))
	root.add_child(view)
	var times: Array[float] = []
	for frame: int in 16:
		var start := Time.get_ticks_usec()
		await RenderingServer.frame_post_draw
		times.append((Time.get_ticks_usec() - start) / 1000.0)
	var calls := view.get_render_info(Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME)
	view.free()
	return Vector2(median(times.slice(6)), calls)
