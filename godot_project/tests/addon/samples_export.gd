extends "../case.gd"


func test_every_sample_runs_and_is_drawn():
	check(not OS.is_debug_build(), "it is a release build")
	check_equal(sample_names().size(), 15, "samples")
	var last = await picture()
	for sample in sample_names():
		report("progress", sample)
		var scene = add(load("res://samples/%s/%s.tscn" % [sample, sample]).instantiate())
		await frames(2)
		if scene.has_method("play_tour"):
			scene.play_tour()
		await seconds(9)
		var drawn = await picture()
		check(difference(drawn, last) > 2.0, sample + " is drawn")
		if OS.has_environment("SETPIECE_PICTURES"):
			drawn.save_png(OS.get_environment("SETPIECE_PICTURES").path_join(sample + ".png"))
		scene.free()
		last = await picture()
