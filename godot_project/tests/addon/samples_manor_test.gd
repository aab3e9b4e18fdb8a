extends "../case.gd"
## Plays the sample manor as a visitor would.


func _press(key):
	get_viewport().push_input(make(InputEventKey.new(), {"keycode": key, "pressed": true}))


func test_the_thief_shoots_out_the_halls_lamps_and_walks_through_a_door():
	var scene = await add_sample("lightmap_manor")
	var blender = scene.get_node("LightmapBlender")
	var thief = scene.get_node("Thief")
	var lamps = scene.get_node("Lamps").get_children()
	var doors = blender.states.filter(func(state): return state.door)
	check_equal([lamps.size(), doors.size(), blender.states.size()], [50, 6, 58], "lamps, doors and states")
	_press(KEY_E)
	thief.position = Vector3(4.5, 0, 4.6)
	await seconds(2)
	check(scene.visibility > 0.5, "in the lit hall, he is %s visible" % scene.visibility)
	var in_hall = lamps.filter(func(lamp): return lamp.name.begins_with("hall"))
	for lamp in in_hall + [scene.get_node("Lamps/music_room_sconce_2")]:
		click(scene.get_node("View").unproject_position(lamp.position), true)
		await seconds(0.7)
	var out = lamps.filter(func(lamp): return blender.get_weight(lamp.name) == 0.0)
	check_equal(out, in_hall, "the lamps that are out, and none behind a wall")
	check(scene.visibility < 0.3, "in the dark hall, he is %s visible" % scene.visibility)
	var places = []
	for attempt in 2:
		Input.action_press("ui_up")
		for frame in 60:
			thief.position.x = 4.5
			await frames(1)
		Input.action_release("ui_up")
		places.append(thief.position.z)
		_press(KEY_E)
		await seconds(1)
	check(places[0] > 2.8 and places[1] < 2.0, "the door stops him until he opens it: %s" % [places])


func test_the_manors_tour_reaches_the_library_and_comes_back_to_a_lit_house():
	var scene = await add_sample("lightmap_manor")
	var blender = scene.get_node("LightmapBlender")
	var count_out = func(): return Array(blender.get_weights()).slice(2, 52).count(0.0)
	await seconds(20.3)
	check_equal([count_out.call(), blender.get_weight("library_door")], [16, 1.0], "lamps out, and the library's door")
	await seconds(8)
	check_equal([count_out.call(), blender.get_weight("library_door")], [0, 0.0], "the same, in the end")
	check_near(scene.get_node("Thief").position, scene.START, 0.3, "his place")
