extends "../case.gd"


func test_no_bake_in_the_project_is_out_of_date():
	var scenes = ["plain", "directional"].map(func(kind): return "res://tests/lightmap/booths/%s.tscn" % kind)
	for sample in sample_names().filter(func(each): return each.begins_with("lightmap")):
		scenes.append("res://samples/%s/%s.tscn" % [sample, sample])
	for path in scenes:
		var scene = add((await _load_on_a_thread(path)).instantiate())
		var blender = scene.find_children("*", "LightmapBlender")[0]
		# Its materials need not be compiled for this.
		get_viewport().get_camera_3d().cull_mask = 0
		await picture()
		check_equal(Array(blender.get_out_of_date_states()), [], path)
		scene.free()
		# A sky that is freed too early is drawn all the same, and then shows as a leak at exit.
		await picture()


## That waits for each mesh's pipelines. The main thread would queue them, and so could deadlock Mobile.
func _load_on_a_thread(path):
	ResourceLoader.load_threaded_request(path)
	while ResourceLoader.load_threaded_get_status(path) == ResourceLoader.THREAD_LOAD_IN_PROGRESS:
		OS.delay_msec(5)
		await frames(1)
	return ResourceLoader.load_threaded_get(path)
