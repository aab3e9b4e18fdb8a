extends "../benchmark.gd"
## A made-up level of boxes in a square, which lie in its atlas as they do on the ground.

const SIZE := 2048
const FRAMES := 41
const GROUND := Rect2(-4, -2, 8, 4)

var probes: Dictionary = (load("res://samples/lightmap_house/lightmap_house_bakes/noon.lmbake") as Resource).probe_data


func images_of(size: int) -> Array[Image]:
	var images: Array[Image] = []
	for color: Color in [Color.ORANGE, Color.NAVY_BLUE]:
		images.append(Image.create_empty(size, size, false, Image.FORMAT_RGBAH))
		images[-1].fill(color)
	return images


## Where a mesh is, from 0 to 1.
func place_of(mesh: int, meshes: int) -> Vector2:
	var side := ceili(sqrt(meshes))
	return Vector2(mesh % side, floori(float(mesh) / side)) / side


## The side of a mesh's chart, from 0 to 1. It is a whole number of texels, and leaves room for margins.
func chart_side(meshes: int) -> float:
	return (floorf(SIZE / ceilf(sqrt(meshes))) - 4.0) / SIZE


## With a whole lighting for each image, and ten still meshes that the probes light.
func level_of(images: Array[Image], meshes: int) -> Node:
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
		state.light_data.set("probe_data", probes)
		blender.states.append(state)
	var box := BoxMesh.new()
	box.size = Vector3.ONE * 2.0 / sqrt(meshes)
	for index: int in meshes + 10:
		var mesh := MeshInstance3D.new()
		var place := place_of(index, meshes) if index < meshes else Vector2(index - meshes, 5.0) / 10.0
		var ground := GROUND.position + place * GROUND.size
		mesh.name = "Mesh%d" % index
		mesh.mesh = box
		mesh.position = Vector3(ground.x, 1.0, ground.y)
		level.add_child(mesh)
		if index >= meshes:
			mesh.gi_mode = GeometryInstance3D.GI_MODE_DYNAMIC
			continue
		var chart := Rect2((place * SIZE).floor() / SIZE, Vector2.ONE * chart_side(meshes))
		for state: LightmapState in blender.states:
			state.light_data.add_user("../%s" % mesh.name, chart, 0, -1)
	return level


## Adds a level, and then its blender. Returns a frame's time without that, and the frames of its set-up.
func set_up(level: Node) -> Dictionary:
	var blender: LightmapBlender = level.get_node("LightmapBlender")
	blender.owner = null
	level.remove_child(blender)
	root.add_child(level)
	var times := {"empty": await time_scripts(FRAMES), "longest": 0.0, "frames": 0}
	while times.frames == 0 or not blender.is_set_up():
		var add := func() -> void:
			if not blender.is_inside_tree():
				level.add_child(blender)
		times.longest = maxf(times.longest, await time_scripts(1, add))
		times.frames += 1
		# A worker has the time of a frame.
		OS.delay_msec(10)
	return times


func free_level(level: Node) -> void:
	level.free()
	RenderingServer.force_draw()
	RenderingServer.force_draw()


## From before the first script of a frame, and `action`, until the renderer has taken in what they changed.
func time_scripts(frames: int, action := Callable()) -> float:
	var times: Array[float] = []
	for frame: int in frames:
		await process_frame
		var start := Time.get_ticks_usec()
		if action.is_valid():
			action.call()
		# Timers end after the frame's scripts and deferred calls.
		await create_timer(0.0).timeout
		RenderingServer.frame_pre_draw.emit()
		RenderingServer.instances_cull_aabb(AABB(Vector3.ONE * 1e4, Vector3.ONE), root.world_3d.scenario)
		times.append((Time.get_ticks_usec() - start) / 1000.0)
	return median(times)
