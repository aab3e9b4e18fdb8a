extends "level.gd"
## The main thread's share of a blend. The GPU's work is queued in that time, but not waited for.

const TARGET := 0.1
const HOUSE := "res://samples/lightmap_house/lightmap_house.tscn"


func _run() -> void:
	var images := images_of(SIZE)
	var in_gdscript := time_call(_blend_in_gdscript.bind(images))
	var upload := _time_upload(images[0])
	var in_rust := OS.get_environment("SETPIECE_RUST_BLEND_MS").to_float()
	var times := await _time_blend(level_of(images, 400))
	print(
		"lightmaps: 400 meshes, 10 still dynamic ones, %d probes; the target is %s ms" % [probes.points.size(), TARGET]
	)
	compare("  a changing blend at 2048², against GDScript", times.changing, in_gdscript + upload)
	compare("  against Rust", times.changing, in_rust + upload)
	note("  the upload in both baselines", upload)
	note("  the first frame of a transition", times.first)
	note("  a still blend", times.still)
	note("  the longest frame of setting up", times.longest)
	for size: int in [512, 4096]:
		note("  changing, at %d²" % size, (await _time_blend(level_of(images_of(size), 400))).changing)
	var large := await _time_blend(level_of(images, 4000))
	note("  changing, with 4,000 meshes", large.changing)
	compare("  the mean of those frames, against that with 400", large.mean, times.mean)
	var house: Node = (load(HOUSE) as PackedScene).instantiate()
	house.set_script(null)
	times = await _time_blend(house)
	note("  the house: 9 states, with its sun, sky and lamps", times.changing)
	note("  the house, still", times.still)


## Each is a median, less that of the same scene with the blender taken out.
func _time_blend(level: Node) -> Dictionary:
	var times := await set_up(level)
	var blender: LightmapBlender = level.get_node("LightmapBlender")
	times.still = await time_scripts(FRAMES) - times.empty
	blender.transition_to(blender.states[1].state_name, 60.0)
	times.first = await time_scripts(1) - times.empty
	times.changing = await time_scripts(FRAMES) - times.empty
	times.mean = -times.empty
	for frame: int in FRAMES:
		times.mean += await time_scripts(1) / FRAMES
	free_level(level)
	return times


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
