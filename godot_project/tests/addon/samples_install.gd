extends "../case.gd"


func test_every_sample_runs_from_the_zip():
	check_equal(sample_names().size(), 20, "samples")
	for sample in sample_names():
		var scene = await add_sample(sample)
		if scene.has_method("play_tour"):
			scene.play_tour()
		await seconds(9)
		scene.free()


func test_the_gdextension_file_lists_just_the_libraries_that_are_there():
	var manifest = ConfigFile.new()
	manifest.load("res://addons/setpiece/setpiece.gdextension")
	var listed = Array(manifest.get_section_keys("libraries")).map(func(key): return manifest.get_value("libraries", key))
	check_equal(listed.size(), DirAccess.get_directories_at("res://addons/setpiece/bin").size(), "libraries")
	check(listed.all(func(file): return FileAccess.file_exists("res://addons/setpiece/" + file)), str(listed))
	check("godot-core" in FileAccess.get_file_as_string("res://addons/setpiece/THIRD_PARTY_LICENSES.txt"), "notices")
