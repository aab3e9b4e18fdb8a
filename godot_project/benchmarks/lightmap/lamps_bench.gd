extends "level.gd"
## Many lamps, which each reach a twentieth of the level. Whole atlases are what 0.1.0 had for each.

const PatchWriter := preload("patch_writer.gd")
const LAMPS := 200
const SHARE := 1.0 / 20.0
const PATCH := 64
const PAGE := 128
const DRAWN_FRAMES := 120
const ROUNDS := 7

var _images := images_of(SIZE)
var _random := RandomNumberGenerator.new()


func _run() -> void:
	print("lamps: each reaches a twentieth of a 2048² atlas, on %s" % RenderingServer.get_video_adapter_name())
	var first := level_of(_images, 400)
	note("  the longest frame of a game's first set-up; the target is 15.7", (await set_up(first)).longest)
	free_level(first)
	var few := await _time_lamps(3, 400)
	var many := await _time_lamps(LAMPS, 400)
	var large := await _time_lamps(LAMPS, 4000)
	var steady := await _time_in_turns()
	print("  one lamp among 200, against one among 3; the target is at least 0.5×")
	compare("    fading, on the main thread", steady.many, steady.few)
	compare("    fading, in the renderer", many.drawn_fading, few.drawn_fading)
	compare("    switched once, on the main thread", many.switched, few.switched)
	compare("    switched once, in the renderer", many.drawn_switched, few.drawn_switched)
	compare(
		"    fading, against a whole atlas among 50, in the renderer", many.drawn_fading, await _time_whole_lamps(50)
	)
	compare("  20 flickering, against a changing blend of two", steady.flickering, steady.two)
	compare("  one lamp with 3,600 more meshes out of its reach", steady.wide, steady.many)
	note("  one lamp with 4,000 meshes, of which it reaches 200", steady.large)
	note("  a still blend of 200 lamps", steady.still)
	note("  day to night under 200 lamps", steady.transition)
	note("  the same with 4,000 meshes", steady.large_transition)
	for times: Dictionary in [many, large]:
		note("  the longest of %d frames of setting up, with %d meshes" % [times.frames, times.meshes], times.longest)
	var atlas := SIZE * SIZE * 8.0
	var shares: Array[float] = [
		many.lamp_bytes / LAMPS / atlas, (many.lamp_bytes + many.blend_bytes - few.blend_bytes) / LAMPS / atlas
	]
	print("  video memory for each lamp: %.3f of an atlas, or %.3f with the cache; the target is 0.1" % shares)


func _video_memory() -> float:
	return RenderingServer.get_rendering_info(RenderingServer.RENDERING_INFO_VIDEO_MEM_USED)


func _lamp(meshes: int) -> LightmapGIData:
	var area := Rect2(Vector2(_random.randf(), _random.randf()) * (1.0 - sqrt(SHARE)), Vector2.ONE * sqrt(SHARE))
	var texels := roundi(chart_side(meshes) * SIZE)
	var lit: Array = []
	var patches: Array = []
	var stored := 0
	for mesh: int in meshes:
		if area.has_point(place_of(mesh, meshes) + Vector2.ONE * chart_side(meshes) / 2.0):
			for y: int in range(0, texels + 4, PATCH):
				for x: int in range(0, texels + 4, PATCH):
					var rect := Rect2i(x, y, mini(PATCH, texels + 4 - x), mini(PATCH, texels + 4 - y))
					patches.append([lit.size(), rect, Vector3i(0, 0, floori(float(stored) / PAGE / PAGE))])
					stored += rect.get_area()
			lit.append(["../Mesh%d" % mesh, Vector2.ONE * texels])
	var near := {}
	for point: Vector3 in probes.points:
		if area.has_point((Vector2(point.x, point.z) - GROUND.position) / GROUND.size):
			near[point] = Vector3.ONE
	var pages: Array[Image] = []
	pages.resize(ceili(float(stored) / PAGE / PAGE))
	pages.fill(images_of(PAGE)[0])
	var texture := Texture2DArray.new()
	texture.create_from_images(pages)
	return PatchWriter.write(LightmapGIData.new(), texture, lit, [{"patches": patches, "probes": near}])


func _add_lamp(blender: LightmapBlender, data: LightmapGIData) -> void:
	var state := LightmapState.new()
	state.state_name = "lamp%d" % (blender.states.size() - 2)
	state.additive = true
	state.light_data = data
	blender.states.append(state)


func _time_lamps(count: int, meshes: int) -> Dictionary:
	var level := level_of(_images, meshes)
	var blender: LightmapBlender = level.get_node("LightmapBlender")
	RenderingServer.force_draw()
	var before := _video_memory()
	_random.seed = 1
	for lamp: int in count:
		_add_lamp(blender, _lamp(meshes))
	RenderingServer.force_draw()
	var with_lamps := _video_memory()
	var times := await set_up(level)
	var idle := await _time_drawing(func() -> void: pass)
	times.merge({"meshes": meshes, "lamp_bytes": with_lamps - before, "blend_bytes": _video_memory() - with_lamps})
	var fade := func() -> void: blender.set_weight(&"lamp0", _random.randf())
	times.drawn_fading = await _time_drawing(fade) - idle
	var main: Array[float] = []
	var drawn: Array[float] = []
	for lamp: int in 18:
		# Enough changes of another lamp for this one to count as still again.
		await time_scripts(32, fade)
		await _time_drawing(func() -> void: pass, 3)
		var switch := func() -> void: blender.set_weight("lamp%d" % (1 + lamp % (count - 1)), _random.randf())
		if lamp % 2 == 0:
			main.append(await time_scripts(1, switch) - times.empty)
		else:
			switch.call()
			drawn.append(4.0 * (await _time_drawing(func() -> void: pass, 4, 0) - idle))
	times.merge({"switched": median(main), "drawn_switched": median(drawn)})
	free_level(level)
	return times


## A level that stands apart from the others, and whose blender rests. The `far_meshes` are within the bake's box.
func _resting_blender(lamps: int, meshes: int, far_meshes := 0) -> LightmapBlender:
	var level: Node3D = level_of(_images, meshes)
	var blender: LightmapBlender = level.get_node("LightmapBlender")
	level.position.x = 100.0 * root.get_child_count()
	var bounds: AABB = probes.bounds
	for index: int in far_meshes:
		var mesh: MeshInstance3D = level.get_node("Mesh0").duplicate()
		mesh.position = bounds.position + bounds.size * Vector3(0.99, _random.randf(), _random.randf())
		level.add_child(mesh)
	_random.seed = 1
	for lamp: int in lamps:
		_add_lamp(blender, _lamp(meshes))
	await set_up(level)
	blender.set_process(false)
	return blender


## The main thread's time for steady changes. The cases take turns, so that a change in the machine's speed hits all.
func _time_in_turns() -> Dictionary:
	var blenders := {
		"two": await _resting_blender(0, 400),
		"few": await _resting_blender(3, 400),
		"many": await _resting_blender(LAMPS, 400),
		"wide": await _resting_blender(LAMPS, 400, 3600),
		"large": await _resting_blender(LAMPS, 4000),
	}
	var flickering: Array[LightmapState] = blenders.many.states.slice(2, 22)
	var flicker := func() -> void:
		for state: LightmapState in flickering:
			state.energy = _random.randf()
	var cases := {"still": [blenders.many, Callable()], "flickering": [blenders.many, flicker]}
	for key: String in ["few", "many", "wide", "large"]:
		var blender: LightmapBlender = blenders[key]
		cases[key] = [blender, func() -> void: blender.set_weight(&"lamp0", _random.randf())]
	blenders.two.transition_to("1", 60.0)
	cases.two = [blenders.two, Callable()]
	var times := await _medians(cases)
	blenders.many.transition_to("1", 60.0)
	blenders.large.transition_to("1", 60.0)
	times.merge(
		await _medians({"transition": [blenders.many, Callable()], "large_transition": [blenders.large, Callable()]})
	)
	for blender: LightmapBlender in blenders.values():
		free_level(blender.get_parent())
	return times


## Each case is a blender, and what a script does in each frame. Its time is the median of its rounds.
func _medians(cases: Dictionary) -> Dictionary:
	var times := {}
	for repeat: int in ROUNDS:
		var empty := await time_scripts(FRAMES)
		for key: String in cases:
			var blender: LightmapBlender = cases[key][0]
			blender.set_process(true)
			times.get_or_add(key, []).append(await time_scripts(FRAMES, cases[key][1]) - empty)
			blender.set_process(false)
			await _time_drawing(func() -> void: pass, 3, 0)
	for key: String in cases:
		times[key] = median(Array(times[key], TYPE_FLOAT, "", null))
	return times


func _time_whole_lamps(count: int) -> float:
	var level := level_of(_images, 400)
	var blender: LightmapBlender = level.get_node("LightmapBlender")
	for lamp: int in count:
		_add_lamp(blender, blender.states[0].light_data)
	await set_up(level)
	var idle := await _time_drawing(func() -> void: pass, 4)
	var time := await _time_drawing(func() -> void: blender.set_weight(&"lamp0", _random.randf()), 10) - idle
	free_level(level)
	return time


## The mean time of a frame that is drawn with no camera. The renderer waits for the GPU two frames later.
func _time_drawing(action: Callable, frames := DRAWN_FRAMES, warm_up := 4) -> float:
	var start := Time.get_ticks_usec()
	for frame: int in warm_up + frames:
		if frame == warm_up:
			start = Time.get_ticks_usec()
		action.call()
		await process_frame
		RenderingServer.force_draw(false)
	return (Time.get_ticks_usec() - start) / 1000.0 / frames
