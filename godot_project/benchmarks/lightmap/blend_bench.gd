extends "../benchmark.gd"
## Two 2048² bakes. The GPU's work is only queued here, so this is the main thread's share.

const SIZE := 2048


func _run() -> void:
	var images: Array[Image] = []
	for color: Color in [Color.ORANGE, Color.NAVY_BLUE]:
		images.append(Image.create_empty(SIZE, SIZE, false, Image.FORMAT_RGBAH))
		images[-1].fill(color)
	var empty := await time_frames(Node.new())
	var still := await time_frames(_room(images))
	var room := _room(images)
	create_tween().bind_node(room).tween_property(room.get_child(0), "blend", 1.0, 1.0)
	var changing := await time_frames(room, 5, 20)
	compare("lightmaps: a changing blend at 2048²", changing - empty, time_call(_blend_on_cpu.bind(images)))
	note("  a still blend", still - empty)


func _room(images: Array[Image]) -> Node:
	var lightmap := LightmapGI.new()
	var blender := LightmapBlender.new()
	var wall := MeshInstance3D.new()
	wall.name = "Wall"
	lightmap.add_child(blender)
	lightmap.add_child(wall)
	for image: Image in images:
		var atlas := Texture2DArray.new()
		atlas.create_from_images([image])
		var state := LightmapState.new()
		state.light_data = LightmapGIData.new()
		state.light_data.set_lightmap_textures([atlas])
		state.light_data.add_user(^"Wall", Rect2(0, 0, 1, 1), 0, -1)
		blender.states.append(state)
	return lightmap


func _blend_on_cpu(images: Array[Image]) -> void:
	var blended := Image.create_empty(SIZE, SIZE, false, Image.FORMAT_RGBAH)
	var first := images[0]
	var second := images[1]
	for y: int in SIZE:
		for x: int in SIZE:
			blended.set_pixel(x, y, first.get_pixel(x, y).lerp(second.get_pixel(x, y), 0.5))
	Texture2DArray.new().create_from_images([blended])
