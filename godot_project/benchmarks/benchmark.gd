extends SceneTree
## What every benchmark extends. Nothing is drawn, so times are the CPU's alone.


func _initialize() -> void:
	await process_frame
	RenderingServer.render_loop_enabled = false
	await _run()
	quit()


func _run() -> void:
	await process_frame


## Adds the scene, returns the median milliseconds of a frame with one physics tick, and frees it.
func time_frames(scene: Node, warm_up := 30, count := 120) -> float:
	root.add_child(scene)
	var times: Array[float] = []
	for frame: int in warm_up + count:
		var start := Time.get_ticks_usec()
		await process_frame
		# A drawn frame sends this, and the waterfalls fill their buffers on it.
		RenderingServer.frame_pre_draw.emit()
		if frame >= warm_up:
			times.append((Time.get_ticks_usec() - start) / 1000.0)
	scene.free()
	return median(times)


func time_call(action: Callable) -> float:
	var start := Time.get_ticks_usec()
	action.call()
	return (Time.get_ticks_usec() - start) / 1000.0


func median(times: Array[float]) -> float:
	times.sort()
	return times[times.size() >> 1]


func compare(what: String, ours: float, baseline: float) -> void:
	var ratio := baseline / maxf(ours, 0.001)
	print("%-52s Setpiece %8.3f ms   baseline %9.3f ms   %.1f×" % [what, ours, baseline, ratio])


func note(what: String, milliseconds: float) -> void:
	print("%-61s %8.3f ms" % [what, milliseconds])


## The process's, since the engine does not count the addon's.
func resident_mebibytes() -> float:
	var output: Array[String] = []
	var status := FileAccess.open("/proc/self/statm", FileAccess.READ)
	if status:
		return status.get_line().get_slice(" ", 1).to_float() / 256.0
	OS.execute("ps", ["-o", "rss=", "-p", str(OS.get_process_id())], output)
	return output[0].to_float() / 1024.0
