extends "viewed_panel.gd"
## Bakes that put the same meshes in other places. Each chart is its colour times a ramp along U and V.


## `charts` maps a mesh to its rectangle in texels, its layer and its colour. Each layer is a texture if `is_split`.
func _bake_of(size, charts, is_split = false):
	var data = bake([Color.BLACK])
	data.clear_users()
	var images = [0, 1].map(func(_layer): return Image.create_empty(size, size, false, Image.FORMAT_RGBAH))
	for mesh in charts:
		var rect = charts[mesh][0]
		for y in range(rect.position.y - 2, rect.end.y + 2):
			for x in range(rect.position.x - 2, rect.end.x + 2):
				var uv = (Vector2(x, y) + Vector2(0.5, 0.5) - rect.position) / rect.size
				images[charts[mesh][1]].set_pixel(x, y, charts[mesh][2] * (0.1 + 0.6 * uv.x + 0.3 * uv.y))
		data.add_user("../" + mesh, Rect2(rect.position / size, rect.size / size), charts[mesh][1], -1)
	var textures = []
	for layers in [[images[0]], [images[1]]] if is_split else [images]:
		textures.append(Texture2DArray.new())
		textures[-1].create_from_images(layers)
	data.set_lightmap_textures(textures)
	return data


func _add_two_panels(states):
	var room = add_room(null, states)
	room.get_node("Panel").mesh.uv2_padding = 0.0
	add(room.get_node("Panel").duplicate(), {"name": "Curtain", "position": Vector3(1.2, 0, 0)}, room)
	return room


func _check_ramp(x, color, what):
	for uv in [Vector2(0.5, 0.5), Vector2(0.03, 0.9), Vector2(0.97, 0.05)]:
		var expected = color * (0.1 + 0.6 * uv.x + 0.3 * uv.y)
		check_near(await light_at(x + uv.x - 0.5, 0.5 - uv.y), expected, 0.015, "%s at %s" % [what, uv])


func test_charts_of_other_places_sizes_layers_and_textures_blend_mesh_by_mesh():
	var first = {"Panel": [Rect2(2, 2, 20, 20), 0, Color.RED], "Curtain": [Rect2(30, 40, 10, 10), 1, Color.GREEN]}
	var second = {"Curtain": [Rect2(5, 9, 90, 90), 0, Color.RED], "Panel": [Rect2(70, 3, 15, 15), 1, Color.BLUE]}
	var is_split = RenderingServer.get_rendering_device() != null
	var room = _add_two_panels([state("", _bake_of(64, first)), state("", _bake_of(128, second, is_split))])
	room.get_node("Blender").blend = 0.25
	await _check_ramp(0.0, Vector3(0.75, 0, 0.25), "the panel")
	await _check_ramp(1.2, Vector3(0.25, 0.75, 0), "the curtain")
	var lightmap = room.get_node("LightmapGI")
	room.remove_child(lightmap)
	room.add_child(lightmap)
	await _check_ramp(0.0, Vector3(0.75, 0, 0.25), "after the LightmapGI left and came back")


func _states_without_curtain(properties):
	var closed = {"Curtain": [Rect2(2, 2, 20, 20), 0, Color.GREEN], "Panel": [Rect2(30, 2, 20, 20), 0, Color.RED]}
	var open = {"Panel": [Rect2(2, 2, 20, 20), 0, Color.BLUE]}
	return [state("closed", _bake_of(64, closed), properties), state("open", _bake_of(32, open))]


func test_a_mesh_that_one_state_hides_keeps_its_light_through_the_fade():
	var room = _add_two_panels(_states_without_curtain({"visible_group": "drawn"}))
	room.get_node("Curtain").add_to_group("drawn")
	room.get_node("Blender").blend = 0.4
	await _check_ramp(0.0, Vector3(0.6, 0, 0.4), "the panel")
	await _check_ramp(1.2, Vector3(0, 1, 0), "the curtain")


func test_a_mesh_that_a_state_lacks_or_unwraps_otherwise_is_named():
	expect_message("State 'open' has no light for the mesh '../Curtain'")
	var blender = _add_two_panels(_states_without_curtain({})).get_node("Blender")
	blender.blend = 1.0
	await _check_ramp(1.2, Vector3(0, 1, 0), "the curtain")
	expect_message("State 'open' has another unwrapping of the mesh '../Panel'")
	var charts = {"Panel": [Rect2(2, 2, 50, 20), 0, Color.BLUE], "Curtain": [Rect2(2, 30, 9, 9), 0, Color.BLUE]}
	blender.states[1].light_data = _bake_of(64, charts)
	await _check_ramp(0.0, Vector3(0, 0, 1), "the panel")
