extends "panel.gd"


func _add_blender(properties = [{}, {}, {}]):
	var names = ["night", "dusk", "day"]
	var states = range(3).map(func(index): return state(names[index], bake([Color.GRAY]), properties[index]))
	return add_room(states[0].light_data, states).get_node("Blender")


func test_blend_weights_and_transitions_take_over_from_each_other():
	var blender = _add_blender()
	blender.blend = 1.25
	check_equal(Array(blender.get_weights()), [0.0, 0.75, 0.25], "by blend")
	blender.set_weights([2.0, 0.0, 0.0])
	check_equal(Array(blender.get_weights()), [2.0, 0.0, 0.0], "set directly")
	var finishes = []
	blender.transition_finished.connect(func(): finishes.append(blender.blend))
	blender.transition_to("dusk", 5.0)
	blender.transition_to("day", 1.0)
	await seconds(0.5)
	var halfway = blender.get_weights()
	check_near(Vector3(halfway[0], halfway[1], halfway[2]), Vector3(1, 0, 0.5), 0.08, "halfway")
	await seconds(6)
	check_equal([finishes, Array(blender.get_weights())], [[2.0], [0.0, 0.0, 1.0]], "at the end")


func test_lamps_keep_their_weights_while_the_others_blend():
	var blender = _add_blender([{}, {"additive": true, "state_name": "lamp"}, {}])
	blender.blend = 0.25
	check_equal(Array(blender.get_weights()), [0.75, 1.0, 0.25], "blend passes over the lamp")
	blender.transition_to("day", 1.0)
	create_tween().tween_property(blender, "weights/lamp", 0.5, 0.5)
	await blender.transition_finished
	check_equal([Array(blender.get_weights()), blender.blend], [[0.0, 0.5, 1.0], 1.0], "after a transition")
	blender.set_weight("night", 2.0)
	check_equal(Array(blender.get_weights()), [2.0, 0.5, 1.0], "one weight set")
	check_equal(add(blender.duplicate(), {}, add_room(null, null)).get_weight("lamp"), 0.5, "in a copy")
	expect_message("State 'lamp' is additive")
	blender.transition_to("lamp", 1.0)
	expect_message("State 'lamp' cannot have the weight")
	blender.set("weights/lamp", -1.0)
	expect_message("There is no state 'torch'")
	blender.set_weight("torch", 1.0)
	check_equal(Array(blender.get_weights()), [2.0, 0.5, 1.0], "after bad calls")


func test_groups_show_above_the_threshold_and_are_put_back():
	var blender = _add_blender([{"visible_group": "lamps"}, {"visible_group": "bats"}, {}])
	var nodes = [["lamps"], ["bats"], ["lamps", "bats"]].map(
		func(groups):
			var node = add(Node3D.new())
			for group in groups:
				node.add_to_group(group)
			return node
	)
	for case in [[0.4, [true, false, true]], [0.6, [false, true, true]], [2.0, [false, false, false]]]:
		blender.blend = case[0]
		await frames(1)
		check_equal(nodes.map(func(node): return node.visible), case[1], "at %s" % case[0])
	blender.free()
	check_equal(nodes.map(func(node): return node.visible), [true, true, true], "after removal")


## A room whose light has the energy 0 at night and 4 by day, and whose lamp shows at night.
func _add_lit_room():
	var energies = [0.0, 1.0, 4.0].map(func(energy): return {"properties": {"Sun:light_energy": energy}})
	energies[0].merge({"visible_group": "lamps", "ambient_color": Color.BLUE})
	var room = _add_blender(energies).get_parent()
	add(OmniLight3D.new(), {"name": "Sun", "light_energy": 9.0}, room)
	add(Node3D.new(), {"name": "Lamp"}, room).add_to_group("lamps")
	return room


func test_a_blender_works_in_a_threaded_process_group():
	var room = _add_lit_room()
	var blender = room.get_node("Blender")
	var threaded = {"process_thread_group": PROCESS_THREAD_GROUP_SUB_THREAD}
	blender.lightmap = room.get_node("LightmapGI")
	blender.reparent(add(Node.new(), threaded, room))
	var finishes = []
	blender.transition_finished.connect(func(): finishes.append(OS.get_thread_caller_id()))
	blender.transition_to("day", 0.2)
	await seconds(0.3)
	check_equal([room.get_node("Sun").light_energy, room.get_node("Lamp").visible], [4.0, false], "after a transition")
	check_equal(finishes, [OS.get_main_thread_id()], "the threads that were signalled")

	var script = make(GDScript.new(), {"source_code": "extends Node\nfunc _process(_delta): get_parent().blend = 1.5"})
	script.reload()
	add(script.new(), {}, blender)
	await frames(3)
	check_equal(room.get_node("Sun").light_energy, 2.5, "set by a script of the same group")


func test_a_blend_and_its_transition_outlast_leaving_the_tree():
	var room = _add_lit_room()
	var blender = room.get_node("Blender")
	var lightmap = room.get_node("LightmapGI")
	for leaving in [room, blender]:
		var parent = leaving.get_parent()
		blender.blend = 0.0
		blender.transition_to("day", 1.0)
		await seconds(0.5)
		parent.remove_child(leaving)
		await seconds(1)
		check_equal(room.get_node("Sun").light_energy, 9.0, "the user's own value meanwhile")
		parent.add_child(leaving)
		await frames(2)
		check_near(room.get_node("Sun").light_energy, 2.0, 0.4, "half of the way")
		check(lightmap.get_base() != lightmap.light_data.get_rid(), "the blend is shown again")
		await seconds(0.6)
		check_equal([blender.blend, room.get_node("Sun").light_energy], [2.0, 4.0], "at the end")
		check(not room.get_node("Lamp").visible, "the group follows")


func test_two_rooms_switch_their_own_nodes():
	var blenders = [0, 1].map(func(_room): return _add_blender([{"visible_group": "lamps"}, {}, {}]))
	var lamps = blenders.map(func(blender): return add(Node3D.new(), {}, blender.get_parent()))
	for lamp in lamps:
		lamp.add_to_group("lamps")
	blenders[0].blend = 2.0
	await frames(2)
	check_equal(lamps.map(func(lamp): return lamp.visible), [false, true], "lamps")


func test_the_users_bake_is_what_is_saved_and_what_comes_back():
	var blender = _add_blender()
	var room = blender.get_parent()
	var lightmap = room.get_node("LightmapGI")
	var own = lightmap.light_data
	blender.blend = 0.5
	await frames(2)
	check(lightmap.get_base() != own.get_rid(), "a private copy is shown")
	lightmap.owner = room
	room.get_node("Panel").owner = room
	var scene = PackedScene.new()
	scene.pack(room)
	check_equal(add(scene.instantiate()).get_node("LightmapGI").light_data, own, "saved")
	blender.free()
	check_equal(lightmap.get_base(), own.get_rid(), "shown after removal")


func test_bad_calls_are_named_and_change_nothing():
	var blender = _add_blender()
	blender.blend = 1.0
	expect_message("got 1 weights for 3 states")
	blender.set_weights([1.0])
	for weight in [-1.0, NAN]:
		expect_message("State 'day' cannot have the weight")
		blender.set_weights([0.0, 0.0, weight])
	expect_message("There is no state 'noon'")
	blender.transition_to("noon", 1.0)
	expect_message("`blend` is NaN")
	blender.blend = NAN
	check_equal(Array(blender.get_weights()), [0.0, 1.0, 0.0], "weights")


func test_a_value_beyond_a_limit_is_named_once_and_an_overshoot_is_not():
	var blender = _add_blender()
	for blend in [-0.4, 2.4, 3.0, 9.0]:
		if blend == 3.0:
			expect_message("`blend` is 3, so the nearest state is shown. Give a value from 0 to 2")
		blender.blend = blend
		await frames(2)
	expect_message("got -1 seconds")
	blender.transition_to("dusk", -1.0)
	expect_message("State 'day' has an `ambient_color` that is negative")
	blender.states[2].ambient_color = Color(-1, 0, 0)
	await frames(3)


func test_two_blenders_that_draw_one_environment_are_told_unless_one_is_leaving():
	add(WorldEnvironment.new(), {"environment": Environment.new()})
	var lit = [{"ambient_color": Color.RED}, {}, {}]
	var first = _add_blender(lit)
	await frames(2)
	first.get_parent().queue_free()
	_add_blender(lit)
	await frames(2)
	expect_message("It shares its environment with")
	_add_blender(lit)
	await frames(2)


func test_blenders_that_drive_one_property_are_told_only_where_they_share_a_world():
	var environment = Environment.new()
	var foggy = {"properties": {"World:environment:fog_density": 0.5}}
	var levels = [0, 1].map(func(_index): return add(SubViewport.new(), {"own_world_3d": true}))
	for level in levels:
		add(WorldEnvironment.new(), {"name": "World", "environment": environment}, level)
		add(LightmapBlender.new(), {}, level).states.append(state("fog", null, foggy))
	await frames(2)
	expect_message("and both drive `fog_density`")
	add(LightmapBlender.new(), {}, levels[0]).states.append(state("fog", null, foggy))
	await frames(2)


func test_a_grid_map_that_has_lost_its_baked_meshes_is_named_with_no_engine_error():
	var data = bake([Color.GRAY])
	data.add_user("../Grid", Rect2(0, 0, 1, 1), 0, 0)
	add(GridMap.new(), {"name": "Grid"}, add_room(null, [state("day", data)]))
	expect_message("The GridMap '../Grid' lacks the meshes that were baked")
	await frames(3)


func test_a_scene_loads_with_a_lost_or_damaged_bake_which_is_named_and_stays_in_the_scene():
	tolerate("night.lmbake")
	var night = LightmapGIData.new()
	night.take_over_path("user://night.lmbake")
	_save_room(add_room(null, [state("night", night)]))
	night = null
	for contents in ["", "Nothing of use"]:
		DirAccess.remove_absolute("user://night.lmbake")
		if contents:
			FileAccess.open("user://night.lmbake", FileAccess.WRITE).store_string(contents)
		var room = load("user://lost.tscn").instantiate()
		expect_message("State 'night' holds no baked light, or its files are lost or damaged")
		add(room)
		await frames(3)
		_save_room(room)
		check("user://night.lmbake" in FileAccess.get_file_as_string("user://lost.tscn"), "the scene names the file")
	check_equal(load("user://night.lmbake"), null, "what a script loads")


func _save_room(room):
	for child in room.get_children():
		child.owner = room
	var scene = PackedScene.new()
	scene.pack(room)
	room.free()
	ResourceSaver.save(scene, "user://lost.tscn")


func test_a_state_that_cannot_be_blended_is_named():
	var plain = state("day", bake([Color.GRAY]))
	var foreign = bake([Color.GRAY])
	for mesh in ["../Stairs", "../Throne", "../Arch"]:
		foreign.add_user(mesh, Rect2(0, 0, 1, 1), 0, -1)
	var cases = {
		"`states` is empty": [],
		"State 1 has no `light_data`": [plain, null],
		"State 'night' holds no baked light": [plain, state("night", LightmapGIData.new())],
		"State 'night' was baked for another scene": [plain, state("night", bake([Color.GRAY], false, "../Hall"))],
		"only one of them is directional":
		[plain, state("night", bake([Color.GRAY, Color.GRAY, Color.GRAY, Color.GRAY], true))],
		"State 'dusk' was baked for another scene": [plain, state("dusk", foreign)],
		"State 'day' has the name of an earlier one": [plain, plain],
	}
	for message in cases:
		expect_message(message)
		add_room(plain.light_data, cases[message])
		await frames(3)
	expect_message("It has no LightmapGI")
	add(LightmapBlender.new(), {}, add(Node.new()))
	await frames(2)
