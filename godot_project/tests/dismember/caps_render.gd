extends "skinning.gd"


func test_a_cut_shows_its_cap_and_a_healed_character_is_as_before():
	var ogre = add_character(OGRE)
	ogre.cut_effect = 0
	player_of(ogre.get_parent()).stop(true)
	var environment = make(
		Environment.new(),
		{"ambient_light_source": Environment.AMBIENT_SOURCE_COLOR, "ambient_light_color": Color.WHITE}
	)
	add(
		Camera3D.new(),
		{"position": Vector3(0, 2.6, 0.04), "rotation": Vector3(-PI / 2, 0, 0), "environment": environment}
	)
	var whole = await picture()
	var head = ogre.sever("skull")
	head.process_mode = Node.PROCESS_MODE_DISABLED
	check_near(difference(await picture(), whole), 0.0, 0.05, "at the instant of the cut")
	head.hide()
	var flesh = (await picture()).get_pixelv(whole.get_size() / 2 + Vector2i(13, 0))
	check(flesh.r > 2.0 * flesh.g, "red flesh where green skin was: %s" % flesh)
	ogre.attach(head, "skull")
	check_equal(difference(await picture(), whole), 0.0, "healed")
