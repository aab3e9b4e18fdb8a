@tool
extends "baking.gd"
## The workflow in the real editor, with Godot's lightmapper, on a scene of two meshes.

const SCENE = FOLDER + "/yard.tscn"

var _yard
var _blender


func _open_yard():
	var yard = make(Node3D.new(), {"name": "Yard"})
	var sky = make(ProceduralSkyMaterial.new(), {"sky_top_color": Color.RED, "sky_horizon_color": Color.RED})
	var environment = make(Environment.new(), {"background_mode": Environment.BG_SKY})
	environment.sky = make(Sky.new(), {"sky_material": sky, "radiance_size": Sky.RADIANCE_SIZE_32})
	add(WorldEnvironment.new(), {"name": "World", "environment": environment}, yard)
	add(MeshInstance3D.new(), {"name": "Floor", "mesh": make(PlaneMesh.new(), {"add_uv2": true})}, yard)
	var roof = make(BoxMesh.new(), {"add_uv2": true, "size": Vector3(3, 0.1, 3)})
	add(MeshInstance3D.new(), {"name": "Roof", "mesh": roof, "position": Vector3(50, 0.2, 0)}, yard)
	var bulb = {"name": "Bulb", "light_color": Color.GREEN, "light_bake_mode": 1, "position": Vector3(0, 1, 0)}
	add(preload("area_light.gd").new(), bulb, yard)
	add(LightmapGI.new(), QUICK, yard)
	add(LightmapBlender.new(), {"name": "Blender"}, yard)
	var slide = Animation.new()
	slide.track_set_path(slide.add_track(Animation.TYPE_VALUE), "Roof:position:x")
	slide.track_insert_key(0, 0.0, 50.0)
	slide.track_insert_key(0, 1.0, -50.0)
	var library = AnimationLibrary.new()
	library.add_animation("slide", slide)
	add(AnimationPlayer.new(), {"name": "Player"}, yard).add_animation_library("", library)
	remove_folder(FOLDER)
	DirAccess.make_dir_recursive_absolute(FOLDER)
	save_scene(yard, SCENE)
	EditorInterface.open_scene_from_path(SCENE)
	await frames(5)
	# Compatibility leaks a sky that is freed before any frame is drawn.
	RenderingServer.force_draw()
	_yard = EditorInterface.get_edited_scene_root()
	_blender = _yard.get_node("Blender")


func _close_yard():
	EditorInterface.inspect_object(null)
	await _saved_text()
	EditorInterface.call("close_scene")
	await frames(2)
	remove_folder(FOLDER)


func _saved_text():
	EditorInterface.save_scene_as(SCENE, false)
	await frames(2)
	return FileAccess.get_file_as_string(SCENE)


## The light in the middle of the floor, from the bake's own file. For a lamp, the sum of its patches.
func _floor_light(data):
	var users = data.user_data
	if users.is_empty():
		var patches = Image.load_from_file(ProjectSettings.globalize_path(data.resource_path.get_basename() + ".exr"))
		var sum = Color.BLACK
		for index in patches.get_width() * patches.get_height():
			sum += patches.get_pixel(index % patches.get_width(), floori(float(index) / patches.get_width()))
		return Vector3(sum.r, sum.g, sum.b)
	var rect = users[users.find(^"../Floor") + 1]
	var image = Image.load_from_file(ProjectSettings.globalize_path(data.resource_path.get_basename() + ".exr"))
	var slice = Vector2(image.get_width(), image.get_height() / data.lightmap_textures[0].get_layers())
	var color = image.get_pixelv((rect.get_center() + Vector2(0, users[users.find(^"../Floor") + 2])) * slice)
	return Vector3(color.r, color.g, color.b)


## The scene as it is, baked as the editor's own button does it.
func _bake_by_hand():
	expect_bakes(1)
	var lightmap = _yard.get_node("LightmapGI")
	EditorInterface.edit_node(lightmap)
	for dialog in get_tree().root.find_children("*", "EditorFileDialog", true, false):
		if "lmbake" in "".join(dialog.filters) and dialog.get_parent() is Button:
			dialog.file_selected.emit(FOLDER + "/yard_bakes/by_hand.lmbake")
	var data = lightmap.light_data
	lightmap.light_data = null
	return data


func _sky():
	return _yard.get_node("World").environment.sky.sky_material


func _press(text, root = EditorInterface.get_inspector()):
	root.find_children("*", "Button", true, false).filter(func(button): return button.text == text)[0].pressed.emit()


func _stale():
	return Array(_blender.get_out_of_date_states())


func _given():
	return _blender.states.map(func(each): return each.properties.keys())


func test_each_state_is_baked_as_captured_and_the_scene_is_left_alone():
	await _open_yard()
	_blender.capture_lamp("lamp", [_yard.get_node("Bulb")])
	_blender.capture_state("red")
	make(_sky(), {"sky_top_color": Color.BLUE, "sky_horizon_color": Color.BLUE})
	_blender.capture_state("blue")
	_blender.capture_animation("roofed", _yard.get_node("Player"), "slide", 0.5)
	_blender.blend = 0.3
	await frames(2)
	var before = await _saved_text()
	var progress = []
	_blender.bake_progressed.connect(func(state_name, done, count): progress.append([state_name, done, count]))
	check_equal(_stale(), ["lamp", "red", "blue", "roofed"], "before baking")
	expect_bakes(5)
	check_equal(_blender.bake_all_states(), OK, "the result")
	# The lamp is baked under the roof too.
	var order = [&"red", &"blue", &"roofed", &"lamp", &"lamp"]
	check_equal(progress, range(5).map(func(done): return [order[done], done, 5]), "progress")

	var lights = _blender.states.map(func(each): return _floor_light(each.light_data))
	for index in 3:
		check_near(lights[index].normalized(), [Vector3.UP, Vector3.RIGHT, Vector3.BACK][index], 0.02, "colour %d" % index)
	check(lights[3].length() < 0.15 * lights[2].length(), "the roof shades the floor: %s" % lights[3])
	check_equal(_blender.states[1].light_data.resource_path, FOLDER + "/yard_bakes/red.lmbake", "the file")
	await frames(2)
	var bakes = RegEx.create_from_string("(\\[ext_resource type=\"LightmapGIData\".*|light_data = .*)?\n")
	check_equal(bakes.sub(await _saved_text(), "", true), bakes.sub(before, "", true), "the scene, but for its bakes")
	check(_yard.get_node("LightmapGI").get_base().is_valid(), "the blend is shown")
	check_equal(_stale(), [], "after baking")

	for edit in [
		[_yard.get_node("Floor"), "position", Vector3.UP, ["lamp", "red", "blue", "roofed"]],
		[_yard.get_node("Floor").mesh, "material", StandardMaterial3D.new(), ["lamp", "red", "blue", "roofed"]],
		[_yard.get_node("LightmapGI"), "bounces", 2, ["lamp", "red", "blue", "roofed"]],
		[_yard.get_node("Bulb"), "omni_range", 9.0, ["lamp"]],
		[_yard.get_node("Bulb"), "area_size", Vector2(2, 3), ["lamp"]],
		[_yard.get_node("Bulb"), "area_texture", GradientTexture2D.new(), ["lamp"]],
		[_sky(), "ground_bottom_color", Color.WHITE, ["red", "blue", "roofed"]],
		[_blender.states[3], "animation_time", 0.6, ["lamp", "roofed"]],
		[_blender.states[0], "tint", Color.RED, []],
		[_yard.get_node("World").environment, "fog_enabled", true, []],
		[_blender, "blend", 1.0, []],
	]:
		var old = edit[0].get(edit[1])
		edit[0].set(edit[1], edit[2])
		await frames(2)
		check_equal(_stale(), edit[3], "after a change of " + edit[1])
		edit[0].set(edit[1], old)

	var lamp_bake = _blender.states[0].light_data
	_blender.states[0].properties["Bulb:light_energy"] = 2.0
	progress.clear()
	expect_bakes(2)
	check_equal([_blender.bake_all_states(true), progress.size(), _stale()], [OK, 2, []], "baking what is out of date")
	check_equal(_blender.states[0].light_data, lamp_bake, "the same resource")
	check_near(_floor_light(lamp_bake), 2.0 * lights[0], 0.02 * lights[0].y, "the brighter lamp")

	var cancel = func():
		for dialog in get_tree().root.find_children("*", "ProgressDialog", true, false):
			_press("Cancel", dialog)
	var users = _blender.states[1].light_data.user_data
	get_tree().process_frame.connect(cancel)
	progress.clear()
	check_equal([_blender.bake_all_states(), progress.size()], [ERR_SKIP, 1], "cancelled in the editor's dialog")
	get_tree().process_frame.disconnect(cancel)
	check_equal([_blender.states[1].light_data.user_data, _stale()], [users, []], "the old bake is whole")
	_blender.bake_progressed.connect(func(_state_name, _done, _count): _blender.cancel_bake())
	check_equal(_blender.bake_all_states(), ERR_SKIP, "cancelled by a script")
	_blender.free()
	# The bulb is 1 m over the floor's middle, and the texel is a little off that.
	check_near(_floor_light(_bake_by_hand()), lights[2] + 0.9 * Vector3.UP, 0.1, "the user's lamp and blue sky")
	await _close_yard()


func test_what_cannot_be_baked_is_named():
	await _open_yard()
	expect_message("`states` is empty")
	check_equal(_blender.bake_all_states(), FAILED, "no states")
	var day = _blender.capture_state("day")
	for case in [
		[day, "animation", &"fly", "State 'day' is a moment of 'fly'"],
		[day, "additive", true, "State 'day' is additive and has no light"],
		[_blender, "bake_folder", "user://bakes", "outside the project"],
		[_blender, "bake_folder", FOLDER + "/.hidden", "State 'day' cannot be saved"],
		[_yard, "visible", false, "State 'day' was not baked. No meshes"],
	]:
		var old = case[0].get(case[1])
		case[0].set(case[1], case[2])
		expect_message(case[3])
		check_equal([_blender.bake_all_states(), day.light_data], [FAILED, null], case[3])
		case[0].set(case[1], old)
	DirAccess.remove_absolute(FOLDER + "/.hidden")
	await _close_yard()


func _capture_in_dialog(button, state_name, ticks = {}):
	EditorInterface.edit_node(_blender)
	await frames(3)
	_press(button)
	var dialog = get_tree().root.find_children("*", "SetpieceCaptureDialog", true, false)[0]
	dialog.find_children("*", "LineEdit", true, false)[0].text = state_name
	dialog.find_children("*", "LineEdit", true, false)[0].text_changed.emit(state_name)
	for item in dialog.find_children("*", "Tree", true, false)[0].get_root().get_children():
		item.set_checked(0, ticks.get(item.get_text(0), item.is_checked(0)))
	dialog.confirmed.emit()
	await frames(3)


func test_the_inspector_captures_what_is_ticked_and_undo_takes_it_back():
	await _open_yard()
	await _capture_in_dialog("Capture state…", "day")
	_yard.get_node("Roof").visible = false
	_yard.get_node("Floor").position.y = -1.0
	await _capture_in_dialog("Capture state…", "night", {"Floor:transform": false})
	await _capture_in_dialog("Capture lamp…", "lamp", {"Bulb": true})
	await _capture_in_dialog("Capture animation…", "sliding")
	var roof = ["Roof:visible"]
	check_equal(_given(), [roof, roof, ["Bulb:light_color", "Bulb:light_energy"], roof], "values")
	check_equal(_blender.states[3].animation, &"slide", "the animation")
	_press("day")
	await frames(2)
	check(_yard.get_node("Roof").visible, "a click on a state shows it")
	check("visible = false" in await _saved_text(), "the roof is saved as the user left it")
	check(_yard.get_node("Roof").visible, "and is shown again")
	var manager = EditorInterface.get_editor_undo_redo()
	for action in 4:
		manager.get_history_undo_redo(manager.get_object_history_id(_yard)).undo()
	# The manager has not seen those.
	manager.clear_history()
	await frames(2)
	check_equal([_blender.states.size(), _blender.states[0].properties], [1, {}], "undone")
	await _close_yard()


func test_states_follow_a_node_that_is_renamed_or_moved():
	await _open_yard()
	var roof = _yard.get_node("Roof")
	_blender.capture_lamp("lamp", [_yard.get_node("Bulb")])
	_blender.capture_state("open")
	roof.position.x = 0.0
	_blender.capture_animation("shut", _yard.get_node("Player"), "slide", 0.0)
	expect_message("State 'roofed' is the same as 'open'")
	_blender.capture_state("roofed")
	await frames(2)
	var history = EditorInterface.get_editor_undo_redo()
	history.create_action("Rename")
	history.add_do_property(_yard.get_node("Bulb"), "name", "Torch")
	history.add_do_property(_yard.get_node("Player"), "name", "Mover")
	history.commit_action()
	check_equal(_given()[0], ["Torch:light_color", "Torch:light_energy"], "the lamp")
	check_equal(_blender.states[2].animation_player, "Mover", "the player")
	_blender.states[1].properties = {"Roof:transform": Transform3D(Basis(), Vector3(9, 0, 0))}
	await frames(2)
	_yard.get_node("Floor").position.x = 2.0
	history.create_action("Reparent")
	history.add_do_method(roof, "reparent", _yard.get_node("Floor"))
	history.commit_action()
	_blender.blend = 0.0
	await frames(2)
	check_equal([_given()[1], roof.global_position.x], [["Floor/Roof:transform"], 9.0], "the roof keeps its place")
	history.clear_history()
	await _close_yard()


func test_an_edit_that_no_state_holds_and_a_late_moment_are_pointed_out_before_a_bake():
	await _open_yard()
	await _capture_in_dialog("Capture lamp…", "lamp", {"Bulb": true})
	_yard.get_node("Bulb").light_energy = 4.0
	_press("Bake all states")
	await frames(3)
	var dialog = get_last_exclusive_window()
	check("No state holds the edit of 'Bulb:light_energy'" in dialog.dialog_text, dialog.dialog_text)
	dialog.canceled.emit()
	await frames(2)
	check_equal(_blender.states[0].light_data, null, "nothing is baked")
	await _capture_in_dialog("Capture lamp…", "lamp")
	check_equal(_blender.states[0].properties["Bulb:light_energy"], 4.0, "the lamp's own lights were ticked")

	_blender.capture_animation("late", _yard.get_node("Player"), "slide", 7.0)
	_blender.bake_progressed.connect(func(_state_name, _done, _count): _blender.cancel_bake())
	expect_message("State 'late' is at 7 s of 'slide', which ends at 1 s")
	check_equal(_blender.bake_all_states(), ERR_SKIP, "the result")
	EditorInterface.get_editor_undo_redo().clear_history()
	await _close_yard()


func test_a_copy_of_a_scene_never_bakes_into_the_originals_files():
	await _open_yard()
	var day = _blender.capture_state("Day")
	expect_bakes(2)
	_blender.bake_all_states()
	await _saved_text()
	var original = FileAccess.get_md5(FOLDER + "/yard_bakes/day.exr")
	EditorInterface.save_scene_as(FOLDER + "/copy.tscn", false)
	await frames(2)
	_yard.get_node("Bulb").light_energy = 4.0
	check_equal(_blender.bake_all_states(), OK, "the result")
	check_equal(day.light_data.resource_path, FOLDER + "/copy_bakes/day.lmbake", "the copy's bake")
	check(original != "" and original == FileAccess.get_md5(FOLDER + "/yard_bakes/day.exr"), "the original's is as it was")
	await _close_yard()
