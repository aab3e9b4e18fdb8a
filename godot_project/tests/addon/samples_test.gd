extends "../case.gd"
## Uses each sample as a visitor would.


func _open(sample):
	var scene = add(load("res://samples/%s/%s.tscn" % [sample, sample]).instantiate())
	await frames(3)
	return scene


func _press(key):
	get_viewport().push_input(make(InputEventKey.new(), {"keycode": key, "pressed": true}))


func _limbs(scene):
	return scene.find_children("*", "SeveredLimb", false, false)


func test_the_menu_opens_every_sample_and_escape_returns():
	get_tree().change_scene_to_file("res://samples/menu.tscn")
	for sample in [
		"Waterfall", "WaterfallCave", "WaterfallMachine", "WaterfallStyles", "Buoyancy", "Lightmap", "Dismember"
	]:
		await frames(3)
		get_tree().current_scene.find_child(sample).pressed.emit()
		await seconds(1)
		check_equal(get_tree().current_scene.scene_file_path.get_file(), sample.to_snake_case() + ".tscn", "the scene")
		_press(KEY_ESCAPE)
	await frames(3)
	get_tree().unload_current_scene()


func test_dragging_a_rock_reroutes_the_water():
	var scene = await _open("waterfall")
	var peak = scene.get_node("Peak")
	check_equal(scene.get_node("WaterfallRoot").get_falls()[0].collider, peak, "before")
	click(peak.position, true)
	move_mouse(peak.position, peak.position + Vector2(400, 0))
	click(peak.position, false)
	await seconds(1)
	check(scene.get_node("WaterfallRoot").get_falls()[0].to.y > 400, "after")


func test_digging_under_the_pond_puts_out_the_campfire():
	var scene = await _open("waterfall_cave")
	var miner_was = scene.get_node("Miner").position
	check(scene.get_node("Campfire/Flames").visible, "it burns")
	for row in [11, 12, 13]:
		click(Vector2(27.5, row + 0.5) * 32, true)
	await seconds(2.5)
	check(not scene.get_node("Campfire/Flames").visible, "it is out")
	check(absf(scene.get_node("Miner").position.x - miner_was.x) > 10, "the miner walks")


func test_the_machine_keeps_going():
	var scene = await _open("waterfall_machine")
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


func test_a_click_drops_a_body_that_floats():
	var scene = await _open("buoyancy")
	click(scene.get_node("Camera").unproject_position(Vector3(-3.5, 0, -2.5)), true)
	var floater = scene.get_child(-1).get_node("Floater")
	await seconds(15)
	check_near(floater.get_submerged_volume() / floater.get_volume(), floater.density / 1000.0, 0.01, "its draft")


func test_the_curtains_drive_the_blend():
	var scene = await _open("lightmap")
	check(scene.get_node("Lamp/LitShade").visible and not scene.get_node("Dust").visible, "closed")
	await seconds(6)
	check_equal(scene.get_node("LightmapBlender").blend, 2.0, "the blend")
	check(not scene.get_node("Lamp/LitShade").visible and scene.get_node("Dust").visible, "open")


func test_a_limb_is_clicked_off_and_dragged_onto_the_other_character():
	var scene = await _open("dismember")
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
