extends "../benchmark.gd"
## The main thread's share of a blend. The GPU's work is queued in that time, but not waited for.

const SIZE := 2048
const TARGET := 0.1
const FRAMES := 41
const HOUSE := "res://samples/lightmap_house/lightmap_house.tscn"

var _probes: Dictionary = (load("res://samples/lightmap_house/lightmap_house_bakes/noon.lmbake") as Resource).probe_data


func _run() -> void:
	var images := _images(SIZE)
	var in_gdscript := time_call(_blend_in_gdscript.bind(images))
	var upload := _time_upload(images[0])
	var in_rust := OS.get_environment("SETPIECE_RUST_BLEND_MS").to_float()
	var times := await _time_blend(_level(images, 400))
	print("lightmaps: 400 meshes, 10 still dynamic ones, %d probes; the target is %s ms" % [_probes.points.size(), TARGET])
	compare("  a changing blend at 2048², against GDScript", times.changing, in_gdscript + upload)
	compare("  against Rust", times.changing, in_rust + upload)
	note("  the upload in both baselines", upload)
	note("  the first frame of a transition", times.first)
	note("  a still blend", times.still)
	note("  setting up", times.set_up)
	for size: int in [512, 4096]:
		note("  changing, at %d²" % size, (await _time_blend(_level(_images(size), 400))).changing)
	note("  changing, with 4,000 meshes", (await _time_blend(_level(images, 4000))).changing)
	var house: Node = (load(HOUSE) as PackedScene).instantiate()
	house.set_script(null)
	times = await _time_blend(house)
	note("  the house: 9 states, with its sun, sky and lamps", times.changing)
	note("  the house, still", times.still)


func _images(size: int) -> Array[Image]:
	var images: Array[Image] = []
	for color: Color in [Color.ORANGE, Color.NAVY_BLUE]:
		images.append(Image.create_empty(size, size, false, Image.FORMAT_RGBAH))
		images[-1].fill(color)
	return images


func _level(images: Array[Image], meshes: int) -> Node:
	var level := Node3D.new()
	var blender := LightmapBlender.new()
	level.add_child(LightmapGI.new(), true)
	level.add_child(blender, true)
	for image: Image in images:
		var atlas := Texture2DArray.new()
		atlas.create_from_images([image])
		var state := LightmapState.new()
		state.state_name = str(blender.states.size())
		state.light_data = LightmapGIData.new()
		state.light_data.set_lightmap_textures([atlas])
		state.light_data.set("probe_data", _probes)
		blender.states.append(state)
	var box := BoxMesh.new()
	var side := ceili(sqrt(meshes))
	for index: int in meshes + 10:
		var mesh := MeshInstance3D.new()
		var place := Vector2(index % side, floori(float(index) / side)) / side
		mesh.name = "Mesh%d" % index
		mesh.mesh = box
		mesh.position = Vector3(place.x * 8.0 - 4.0, 1.0, place.y * 4.0 - 2.0)
		level.add_child(mesh)
		if index >= meshes:
			mesh.gi_mode = GeometryInstance3D.GI_MODE_DYNAMIC
			continue
		for state: LightmapState in blender.states:
			state.light_data.add_user("../%s" % mesh.name, Rect2(place, Vector2.ONE * 0.9 / side), 0, -1)
	return level


## Each is a median, less that of the same scene with the blender taken out.
func _time_blend(level: Node) -> Dictionary:
	var blender: LightmapBlender = level.get_node("LightmapBlender")
	blender.owner = null
	level.remove_child(blender)
	root.add_child(level)
	var empty := await _time_scripts(FRAMES)
	level.add_child(blender)
	var start := Time.get_ticks_usec()
	await process_frame
	var times := {"set_up": (Time.get_ticks_usec() - start) / 1000.0}
	times.still = await _time_scripts(FRAMES) - empty
	blender.transition_to(blender.states[1].state_name, 60.0)
	times.first = await _time_scripts(1) - empty
	times.changing = await _time_scripts(FRAMES) - empty
	level.free()
	RenderingServer.force_draw()
	RenderingServer.force_draw()
	return times


## From before the first script of a frame until the renderer has taken in what they changed.
func _time_scripts(frames: int) -> float:
	var times: Array[float] = []
	for frame: int in frames:
		await process_frame
		var start := Time.get_ticks_usec()
		# Timers end after the frame's scripts and deferred calls.
		await create_timer(0.0).timeout
		RenderingServer.frame_pre_draw.emit()
		RenderingServer.instances_cull_aabb(AABB(Vector3.ONE * 1e4, Vector3.ONE), root.world_3d.scenario)
		times.append((Time.get_ticks_usec() - start) / 1000.0)
	return median(times)


func _blend_in_gdscript(images: Array[Image]) -> void:
	var blended := Image.create_empty(SIZE, SIZE, false, Image.FORMAT_RGBAH)
	var first := images[0]
	var second := images[1]
	for y: int in SIZE:
		for x: int in SIZE:
			blended.set_pixel(x, y, first.get_pixel(x, y).lerp(second.get_pixel(x, y), 0.5))


func _time_upload(image: Image) -> float:
	var atlas := Texture2DArray.new()
	atlas.create_from_images([image])
	var times: Array[float] = []
	for attempt: int in 5:
		RenderingServer.force_draw()
		times.append(time_call(atlas.update_layer.bind(image, 0)))
	return median(times)
