@tool
extends "../case.gd"

const COPY = "res://tests/addon/saved_copy.tscn"


func _saved_text():
	EditorInterface.save_scene_as(COPY, false)
	await frames(2)
	return FileAccess.get_file_as_string(COPY)


func _open_copy(sample):
	var text = FileAccess.get_file_as_string("res://samples/%s/%s.tscn" % [sample, sample])
	var file = FileAccess.open(COPY, FileAccess.WRITE)
	file.store_string(RegEx.create_from_string(' uid="[^"]*"').sub(text, ""))
	file.close()
	EditorInterface.open_scene_from_path(COPY)
	await frames(5)
	return EditorInterface.get_edited_scene_root()


func _close_copy():
	EditorInterface.call("close_scene")
	await frames(2)
	DirAccess.remove_absolute(COPY)


func test_no_sample_gains_a_node_or_a_resource_by_saving():
	for sample in sample_names():
		await _open_copy(sample)
		var before = FileAccess.get_file_as_string(COPY)
		var after = await _saved_text()
		for entry in ["[node ", "[sub_resource ", "\nmass = "]:
			check_equal(after.count(entry), before.count(entry), "%s in %s" % [entry, sample])
		await _close_copy()


func test_water_follows_an_edit_in_the_editor():
	var scene = await _open_copy("waterfall")
	scene.get_node("Peak").position.x += 400
	await get_tree().create_timer(1.5).timeout
	check_equal(scene.get_node("WaterfallRoot").get_falls()[0].collider, scene.get_node("Slider"), "the first landing")
	await _close_copy()


func test_a_root_dragged_into_a_rock_has_its_warning_refreshed():
	var scene = await _open_copy("waterfall")
	var root = scene.get_node("WaterfallRoot")
	var refreshed = []
	var note = func(node): refreshed.append(node)
	get_tree().node_configuration_warning_changed.connect(note)
	root.position = scene.get_node("Peak").position
	await get_tree().create_timer(0.5).timeout
	get_tree().node_configuration_warning_changed.disconnect(note)
	check_equal(refreshed.count(root), 1, "refreshes")
	await _close_copy()


func test_water_follows_a_painted_tile_in_the_editor():
	var scene = await _open_copy("waterfall_cave")
	scene.get_node("Ground").set_cell(Vector2i(33, 2), 0, Vector2i.ZERO)
	await get_tree().create_timer(0.5).timeout
	check_near(scene.get_node("Rain").get_falls()[0].to.y, 64.0, 0.01, "the landing")
	await _close_copy()


func test_a_scene_saved_mid_blend_keeps_its_own_bake_and_visibility():
	var scene = await _open_copy("lightmap")
	scene.get_node("LightmapBlender").blend = 1.8
	await frames(2)
	await _saved_text()
	check(scene.get_node("Dust").visible and not scene.get_node("Lamp/LitShade").visible, "the preview goes on")
	var saved = ResourceLoader.load(COPY, "", ResourceLoader.CACHE_MODE_IGNORE).instantiate()
	check(not saved.get_node("Dust").visible and saved.get_node("Lamp/LitShade").visible, "saved as the user left them")
	check_equal(saved.get_node("LightmapGI").light_data.resource_path.get_file(), "closed.lmbake", "the bake")
	saved.free()
	await _close_copy()
