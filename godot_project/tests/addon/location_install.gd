extends "../case.gd"
## The addon finds its own files wherever it was installed. A missing one would log an error.


func _addon():
	return GDExtensionManager.get_loaded_extensions()[0].get_base_dir()


## The shaders that the meshes below `node` are drawn with.
func _shaders_below(node):
	var materials = []
	for instance in node.find_children("*", "MeshInstance3D", true, false):
		materials += range(instance.get_surface_override_material_count()).map(instance.get_active_material)
	return materials.filter(func(each): return each is ShaderMaterial).map(func(each): return each.shader)


func _check_loads(path):
	if path.ends_with("/"):
		for entry in ResourceLoader.list_directory(path):
			_check_loads(path + entry)
	else:
		check(load(path) != null, path)


func test_it_lies_where_it_was_put_and_each_of_its_files_loads():
	var is_moved = OS.get_cmdline_user_args()[0].ends_with("moved_addon")
	check_equal(_addon(), "res://third party/setpiece" if is_moved else "res://addons/setpiece", "its folder")
	for folder in ["effects", "icons", "shaders", "styles"]:
		_check_loads(_addon().path_join(folder) + "/")


func test_water_a_waterfall_and_a_cut_limb_find_their_shaders():
	add(Camera3D.new(), {"position": Vector3(0, 2, 8)})
	add(WaterVolume2D.new())
	add(WaterfallRoot.new())
	var volume = add(WaterVolume.new(), {"position": Vector3.DOWN})
	var root = add(WaterfallRoot3D.new())
	var document = GLTFDocument.new()
	var state = GLTFState.new()
	document.append_from_file(KNIGHT.replace("res:/", OS.get_environment("SETPIECE_CHECKOUT") + "/godot_project"), state)
	var character = add(DismemberableSkeleton.new(), {}, add(document.generate_scene(state)))
	await frames(5)
	check_equal(root.get_falls()[0].collider, volume, "the waterfall's end")
	var limb = character.sever("Head")
	await frames(2)
	for node in [volume, limb]:
		var shaders = _shaders_below(node)
		check(not shaders.is_empty() and shaders.all(func(each): return each != null and each.code != ""), node.name)
