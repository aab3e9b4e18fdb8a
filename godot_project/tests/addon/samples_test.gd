extends "../case.gd"
## Uses each sample as a visitor would.


func _press(key):
	get_viewport().push_input(make(InputEventKey.new(), {"keycode": key, "pressed": true}))


func _limbs(scene):
	return scene.find_children("*", "SeveredLimb", false, false)


func test_the_menu_opens_every_sample_and_escape_returns():
	get_tree().change_scene_to_file("res://samples/menu.tscn")
	for sample in sample_names():
		await frames(3)
		var buttons = get_tree().current_scene.find_children("*", "Button")
		buttons.filter(func(button): return button.name.to_snake_case() == sample)[0].pressed.emit()
		await seconds(1)
		check_equal(get_tree().current_scene.scene_file_path.get_file(), sample + ".tscn", "the scene")
		_press(KEY_ESCAPE)
	await frames(3)
	get_tree().unload_current_scene()


func test_the_menu_fits_the_window_of_a_new_project():
	var menu = add(load("res://samples/menu.tscn").instantiate())
	await frames(2)
	var size = menu.get_node("Column").size
	check(size.x <= 1152 and size.y <= 648, "its size, %s" % size)


func test_dragging_a_rock_reroutes_the_water():
	var scene = await add_sample("waterfall")
	var peak = scene.get_node("Peak")
	check_equal(scene.get_node("WaterfallRoot").get_falls()[0].collider, peak, "before")
	click(peak.position, true)
	move_mouse(peak.position, peak.position + Vector2(400, 0))
	click(peak.position, false)
	await seconds(1)
	check(scene.get_node("WaterfallRoot").get_falls()[0].to.y > 400, "after")


func test_digging_under_the_pond_puts_out_the_campfire():
	var scene = await add_sample("waterfall_cave")
	var miner_was = scene.get_node("Miner").position
	check(scene.get_node("Campfire/Flames").visible, "it burns")
	for row in [11, 12, 13]:
		click(Vector2(27.5, row + 0.5) * 32, true)
	await seconds(2.5)
	check(not scene.get_node("Campfire/Flames").visible, "it is out")
	check(absf(scene.get_node("Miner").position.x - miner_was.x) > 10, "the miner walks")


func test_the_machine_keeps_going():
	var scene = await add_sample("waterfall_machine")
	var turned = 0.0
	var swings = {"Tipper": [false], "Seesaw": [true]}
	for frame in 1800:
		await frames(1)
		turned += scene.get_node("Wheel").angular_velocity / 60
		for body in swings:
			if (scene.get_node(body).rotation > 0.2) != swings[body][-1]:
				swings[body].append(not swings[body][-1])
	check(turned > TAU, "the wheel turned %s rad" % turned)
	check(swings.Tipper.size() > 6 and swings.Seesaw.size() > 4, "swings: %s" % swings)


func test_the_gardens_trough_sends_its_water_to_the_bowl_and_the_steps_by_turns():
	var scene = await add_sample("waterfall_3d")
	var steps = scene.get_node("Steps/WaterCatcher3D")
	var states = []
	for time in [1.0, 5.0, 6.0]:
		await seconds(time)
		states.append(steps.get_inflow() > 0.1)
	check_equal(states, [false, true, false], "water on the steps")
	_press(KEY_S)
	check_equal(scene.get_node("Curtain").style.preset, WaterfallStyle.PRESET_CARTOON, "the next style")


func test_the_mills_sluice_turns_the_wheel_fills_the_pond_and_lifts_the_boat():
	var scene = await add_sample("mill")
	check_equal(ProjectSettings.get_setting("application/run/main_scene"), scene.scene_file_path, "the first scene")
	var pond = scene.get_node("Pond")
	await seconds(3)
	var rise = (1.0 - pond.fill) * pond.size.y
	var boat_was = scene.get_node("Boat").position.y
	check_near(scene.get_node("Wheel").angular_velocity.z, 0.0, 0.01, "the wheel, with the sluice shut")
	_press(KEY_SPACE)
	var turned = 0.0
	for frame in 56 * 60:
		await frames(1)
		turned -= scene.get_node("Wheel").angular_velocity.z / 60
	check(turned > 2 * TAU, "the wheel turned %s rad" % turned)
	check_near(scene.get_node("Boat").position.y - boat_was, rise, 0.03, "the boat's rise")
	var falls = scene.get_node("Sluice/Spout").get_falls()
	check(falls.any(func(fall): return fall.collider == scene.get_node("Stream")), "the weir spills into the stream")


func test_a_dummys_head_drifts_down_the_mills_stream_and_keys_work_its_lights():
	var scene = await add_sample("mill")
	var dummy = scene.get_node("Dummies/Middle/DismemberableSkeleton")
	click(
		scene.get_node("Camera").unproject_position(dummy.get_bone_transform("Head").origin + Vector3.UP * 0.15), true
	)
	_press(KEY_L)
	_press(KEY_S)
	await seconds(12)
	var place = scene.find_children("*", "SeveredLimb", true, false)[0].get_center_of_mass()
	check(place.x > 8.5 and absf(place.y) < 0.2, "the head is afloat downstream, at %s" % place)
	var blender = scene.get_node("LightmapBlender")
	check_equal([blender.get_weight("lanterns"), blender.get_weight("dusk")], [0.0, 1.0], "lanterns out, shutters shut")


func test_a_click_drops_a_body_that_floats():
	var scene = await add_sample("buoyancy")
	click(scene.get_node("Camera").unproject_position(Vector3(-3.5, 0, -2.5)), true)
	var floater = scene.get_child(-1).get_node("Floater")
	await seconds(15)
	check_near(floater.get_submerged_volume() / floater.get_volume(), floater.density / 1000.0, 0.01, "its draft")


func _drives_and_turns(scene, key, boat_name, time, speeds):
	var boat = scene.get_node(boat_name)
	boat.launch(Transform3D(Basis(Vector3.UP, PI / 2), Vector3(0, 0, 600 + 1000 * (key - KEY_1))), 0.0)
	_press(key)
	Input.action_press("ui_up")
	await seconds(time)
	var from = boat.position
	await seconds(5)
	var speed = (boat.position - from).dot(-boat.basis.z) / 5
	check(speed > speeds.x and speed < speeds.y, "%s makes %s m/s" % [boat_name, speed])
	check(scene.get_node("Camera").position.distance_to(boat.position) < 45, "the camera follows")
	Input.action_press("ui_right")
	var turned = 0.0
	for frame in 15 * 60:
		await frames(1)
		turned -= boat.angular_velocity.y / 60
	Input.action_release("ui_right")
	Input.action_release("ui_up")
	check(turned > 1.0 and boat.basis.y.y > 0.8, "%s turned %s rad to starboard, upright" % [boat_name, turned])


func _rides_out_a_storm(scene):
	var moored = ["Skiff", "Buoy3"].map(scene.get_node)
	var places = moored.map(func(body): return body.position)
	var sunshine = scene.get_node("Sun").light_energy
	Input.parse_input_event(make(InputEventKey.new(), {"keycode": KEY_E, "pressed": true}))
	await seconds(8)
	Input.parse_input_event(make(InputEventKey.new(), {"keycode": KEY_E, "pressed": false}))
	check_equal(scene.get_node("WaterVolume").waves.wind_speed, 20.0, "the wind")
	check(scene.get_node("Sun").light_energy < 0.3 * sunshine, "the sun is veiled")
	await seconds(30)
	check_near(moored[0].position, places[0], 4.0, "the skiff")
	check_near(moored[1].position, places[1], 15.0, "a buoy")
	check(not scene.get_node("WaterVolume").contains_point(Vector3(104, -2, -12)), "the dock is dry")


func test_both_boats_answer_their_helms_and_the_harbour_rides_out_a_storm():
	var scene = await add_sample("buoyancy_sea")
	await _drives_and_turns(scene, KEY_1, "Ship", 40, Vector2(4.0, 5.2))
	await _drives_and_turns(scene, KEY_2, "Speedboat", 10, Vector2(9.0, 20.0))
	await _rides_out_a_storm(scene)


func test_the_swimmer_swims_ashore_walks_up_the_beach_and_rides_the_ship():
	var scene = await add_sample("buoyancy_sea")
	var swimmer = scene.get_node("Swimmer")
	var ship = scene.get_node("Ship")
	_press(KEY_3)
	Input.action_press("ui_up")
	await seconds(2)
	check(swimmer.is_swimming(), "he swims")
	await seconds(30)
	Input.action_release("ui_up")
	check(swimmer.is_on_floor() and swimmer.position.y > 0.5, "he is ashore, at %s" % swimmer.position)
	_press(KEY_B)
	ship.controls = Vector2(0, 1)
	await seconds(5)
	# From the deck itself, where a careless move would throw the ship.
	_press(KEY_B)
	await seconds(5)
	check_near(ship.to_local(swimmer.position), scene.DECK_SPOT, 1.5, "his place on deck")
	check(swimmer.is_on_floor() and ship.basis.y.y > 0.95, "he stands, and the ship is level")


func test_a_charge_throws_some_of_a_thousand_crates_and_all_float_on():
	var scene = await add_sample("buoyancy_crates")
	var crates = scene.get_node("Crates").get_children()
	click(scene.get_node("Camera").unproject_position(Vector3(0, 0, 15)), true)
	await seconds(0.6)
	check(crates.any(func(crate): return crate.position.y > 3.0), "thrown")
	await seconds(8)
	check_equal(crates.filter(func(crate): return absf(crate.position.y) < 2.5).size(), 1000, "afloat")


func test_things_float_on_the_2d_lake_and_in_its_waterfalls_pool():
	var scene = await add_sample("buoyancy_2d")
	click(Vector2(1000, 100), true)
	_press(KEY_TAB)
	await seconds(6)
	check(scene.get_child(-1).position.y > 600, "a stone sinks")
	check_near(scene.get_node("Boat").position.y, 440.0, 15.0, "the boat")
	check_near(scene.get_node("Log").position.y, 305.0, 20.0, "the log")


func test_the_curtains_drive_the_blend():
	var scene = await add_sample("lightmap")
	check(scene.get_node("Lamp/LitShade").visible and not scene.get_node("Dust").visible, "closed")
	await seconds(6)
	check_equal(scene.get_node("LightmapBlender").blend, 2.0, "the blend")
	check(not scene.get_node("Lamp/LitShade").visible and scene.get_node("Dust").visible, "open")


func test_the_house_goes_through_its_day_and_a_switch_works_one_lamp():
	var scene = await add_sample("lightmap_house")
	var blender = scene.get_node("LightmapBlender")
	await seconds(4.1)
	check(blender.get_weight("night") > 0.99 and scene.get_node("Sun").light_energy < 0.3, "night has fallen")
	scene.get_node("%Lamps/kitchen").button_pressed = false
	await seconds(0.5)
	check(not scene.get_node("Kitchen/Pendant/Bulb").visible, "the kitchen is dark")
	check(scene.get_node("Lounge/FloorLamp/Bulb").visible, "the lounge is not")
	await seconds(7.5)
	check(blender.get_weight("noon") > 0.99 and blender.get_weight("lounge") == 0.0, "noon, with the lamps off")


func test_a_limb_is_clicked_off_and_dragged_onto_the_other_character():
	var scene = await add_sample("dismember")
	var camera = scene.get_node("Camera")
	var knight = scene.get_node("Knight/DismemberableSkeleton")
	var ogre = scene.get_node("Ogre/DismemberableSkeleton")
	_press(KEY_H)
	var face = knight.global_position + Vector3(0, 1.62, 0)
	check_equal(knight.pick(camera.position, face).get("bone"), &"Head/skull", "the knight's new head")
	_press(KEY_R)
	await frames(2)

	click(camera.unproject_position(face), true)
	click(camera.unproject_position(face), false)
	check_equal(Array(knight.get_stumps()), [&"Head"], "clicked off")
	ogre.sever("l_elbow").free()
	await seconds(0.2)
	var grip = camera.unproject_position(_limbs(scene)[0].get_center_of_mass())
	var stump = camera.unproject_position(ogre.get_stump_position("l_elbow"))
	click(grip, true)
	move_mouse(grip, stump)
	await frames(3)
	click(stump, false)
	await frames(2)
	check_equal([_limbs(scene).size(), ogre.is_severed("l_elbow")], [0, false], "dropped on the stump")


func test_a_stroke_slices_the_wolfs_neck():
	var scene = await add_sample("dismember")
	var neck = scene.get_node("Camera").unproject_position(scene.get_node("Wolf").to_global(Vector3(0, 0.93, 0.49)))
	click(neck + Vector2(50, -60), true, MOUSE_BUTTON_RIGHT)
	click(neck + Vector2(-50, 60), false, MOUSE_BUTTON_RIGHT)
	check(scene.get_node("Wolf/DismemberableSkeleton").is_severed("head"), "its head is off")


func test_three_shots_behead_the_tin_knight_who_falls_and_gets_up_whole():
	var scene = await add_sample("dismember_range")
	var knight = scene.get_node("Targets/TinKnight/DismemberableSkeleton")
	var head = scene.get_node("Camera").unproject_position(knight.global_position + Vector3(0, 1.65, 0))
	var states = []
	for seconds_after in [1.5, 1.5, 1.5, 4.5]:
		if states.size() < 3:
			click(head, true)
		await seconds(seconds_after)
		states.append([knight.get_health("Head"), knight.is_ragdoll()])
	check_equal(states, [[2.0, false], [1.0, false], [0.0, true], [3.0, false]], "its health, and whether it lies")


func test_one_stroke_in_the_dojo_cuts_bamboo_straw_and_a_fighter_and_spares_the_ogre():
	var scene = await add_sample("dismember_dojo")
	await scene.swing(Vector3(-2.9, 1.0, 0), Vector3(-0.1, 1.2, 0))
	var counts = ["Bamboo1", "Roll"].map(
		func(it): return scene.get_node("Targets/%s/CuttableProp" % it).get_pieces().size()
	)
	var stumps = ["Fighter", "Ogre"].map(
		func(it): return scene.get_node("Targets/%s/DismemberableSkeleton" % it).get_stumps()
	)
	check_equal(counts + stumps.map(func(it): return it.is_empty()), [1, 1, false, true], "pieces, and who is whole")
	_press(KEY_R)
	check_equal(scene.find_children("*", "SeveredLimb", true, false), [], "limbs after a new start")


func test_a_blast_throws_some_of_the_crowd_who_all_get_up():
	var scene = await add_sample("dismember_crowd")
	var crowd = scene.find_children("*", "DismemberableSkeleton", true, false)
	var lying = func(): return crowd.filter(func(body): return body.is_ragdoll()).size()
	click(scene.get_node("Camera").unproject_position(Vector3(0, 0, 6)), true)
	await seconds(1)
	check(crowd.size() == 200 and lying.call() in range(4, 20), "%s of %s lie" % [lying.call(), crowd.size()])
	check_equal(_limbs(scene.get_node("Crowd")).size(), lying.call(), "each has lost a limb")
	_press(KEY_H)
	await seconds(4)
	check_equal(lying.call(), 0, "lying in the end")
