extends "../case.gd"


func test_every_sample_runs_and_is_drawn():
	check(not OS.is_debug_build(), "it is a release build")
	check_equal(sample_names().size(), 20, "samples")
	# Release templates say this of their own nodes, such as a BoneAttachment3D that is freed or moved.
	tolerate("callable: ''")
	tolerate("already connected to given callable ''")
	var last = await picture()
	for sample in sample_names():
		report("progress", sample)
		var scene = await add_sample(sample)
		if scene.has_method("play_tour"):
			scene.play_tour()
		# Godot would still draw each frame that frees a mesh.
		RenderingServer.viewport_set_active(get_viewport().get_viewport_rid(), false)
		await seconds(9)
		RenderingServer.viewport_set_active(get_viewport().get_viewport_rid(), true)
		var drawn = await picture()
		check(difference(drawn, last) > 2.0, sample + " is drawn")
		if OS.has_environment("SETPIECE_PICTURES"):
			drawn.save_png(OS.get_environment("SETPIECE_PICTURES").path_join(sample + ".png"))
		scene.free()
		last = await picture()


func test_a_cut_and_its_blood_leave_the_log_clean():
	var knight = add(DismemberableSkeleton.new(), {}, add(load(KNIGHT).instantiate()))
	var limb = knight.sever("UpperArm_L")
	await frames(2)
	check(find_children("*", "CPUParticles3D", true, false).size() > 0, "it bleeds")
	await seconds(3.5)
	check_equal(find_children("*", "CPUParticles3D", true, false), [], "effects that are left")
	check_equal(knight.attach(limb, "UpperArm_L"), OK, "healing")
	await frames(2)
	# The knight's own attachments go next.
	tolerate("callable: ''")
