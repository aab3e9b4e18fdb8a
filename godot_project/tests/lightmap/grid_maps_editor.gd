@tool
extends "baking.gd"
## Bakes that change more than their own files, as those of a GridMap do.

const LEVEL = FOLDER + "/level.tscn"
const TILES = FOLDER + "/tiles.tscn"


func _ready():
	remove_folder(FOLDER)
	DirAccess.make_dir_recursive_absolute(FOLDER)
	# The editor draws at each step of progress, which is slow with a 3D view.
	EditorInterface.set_main_screen_editor("Script")


func _exit_tree():
	EditorInterface.set_main_screen_editor("3D")


func _open(path):
	EditorInterface.open_scene_from_path(path)
	await frames(5)
	return EditorInterface.get_edited_scene_root()


func _close():
	EditorInterface.inspect_object(null)
	EditorInterface.save_scene_as(EditorInterface.get_edited_scene_root().scene_file_path, false)
	await frames(2)
	EditorInterface.call("close_scene")
	await frames(2)


func _instance_of(child, path, properties = {}):
	var holder = make(Node3D.new(), {"name": "Tiles"})
	holder.add_child(child)
	save_scene(holder, path)
	return make(load(path).instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE), properties)


## The bounds of a GridMap's baked meshes, in a scene as a game would load it.
func _saved_bounds(file, path):
	var scene = ResourceLoader.load(file, "", ResourceLoader.CACHE_MODE_IGNORE_DEEP).instantiate()
	var bounds = scene.get_node(path).get("baked_meshes").map(func(mesh): return mesh.get_aabb().size.round())
	scene.free()
	return bounds


func _unwrapping(mesh):
	return mesh.surface_get_arrays(0)[Mesh.ARRAY_TEX_UV2]


## The light in the middle of a node's first mesh, from the bake's own file.
func _light(data, path):
	var at = data.user_data.find(path)
	var image = Image.load_from_file(ProjectSettings.globalize_path(data.resource_path.get_basename() + ".exr"))
	var slice = Vector2(image.get_width(), image.get_height() / data.lightmap_textures[0].get_layers())
	var color = image.get_pixelv((data.user_data[at + 1].get_center() + Vector2(0, data.user_data[at + 2])) * slice)
	return Vector3(color.r, color.g, color.b)


func _is_marked_unsaved():
	var bars = EditorInterface.get_base_control().find_children("*", "EditorSceneTabs", true, false)
	var tabs = bars[0].find_children("*", "TabBar", true, false)[0]
	return tabs.get_tab_title(tabs.current_tab).ends_with("(*)")


func test_baked_meshes_are_kept_in_the_scene_that_has_the_map_and_follow_its_edits():
	var first = _instance_of(new_grid_map(), TILES, {"position": Vector3.LEFT})
	var second = make(first.duplicate(), {"name": "Twin", "position": Vector3.BACK})
	save_scene(new_level([new_grid_map(), first, second]), LEVEL)
	var tiles = await _open(TILES)
	var level = await _open(LEVEL)
	var blender = level.get_node("Blender")
	var grid = level.get_node("Grid")
	expect_bakes(2)
	check_equal(blender.bake_all_states(), OK, "the first bake")
	check_equal(_saved_bounds(TILES, "Grid"), [Vector3(1, 0, 1)], "the instanced scene is saved")
	var shared = level.get_node("Tiles/Grid").get("baked_meshes")
	for other in [level.get_node("Twin/Grid"), tiles.get_node("Grid")]:
		check_equal(other.get("baked_meshes").map(_unwrapping), shared.map(_unwrapping), "its other instance and its tab")
	EditorInterface.save_scene_as(LEVEL, false)
	await frames(2)
	check_equal([blender.get_out_of_date_states().size(), _is_marked_unsaved()], [0, false], "after saving")

	var meshes = grid.get("baked_meshes")
	var item = grid.mesh_library.get_item_mesh(0)
	for edit in [
		[grid, "cell_size", Vector3.ONE * 2],
		[grid, "cell_center_x", true],
		[grid, "baked_meshes", []],
		[item, "size", Vector2.ONE * 2],
		[item.material, "albedo_color", Color.RED],
	]:
		var old = edit[0].get(edit[1])
		edit[0].set(edit[1], edit[2])
		check_equal(blender.get_out_of_date_states().size(), 1, "after a change of " + edit[1])
		edit[0].set(edit[1], old)
	check_equal([blender.bake_all_states(true), grid.get("baked_meshes")], [OK, meshes], "with no change")

	# Godot keeps the old meshes after this edit.
	grid.cell_scale = 3.0
	var own = LightmapGIData.new()
	own.add_user("../Grid", Rect2(0, 0, 1, 1), 0, 0)
	level.get_node("LightmapGI").light_data = own
	expect_message("own `light_data` no longer fits the GridMap 'Grid'")
	check_equal([blender.bake_all_states(true), _is_marked_unsaved()], [OK, true], "the second bake")
	level.get_node("LightmapGI").light_data = null
	check_equal(level.get_node("Tiles/Grid").get("baked_meshes"), shared, "the map that did not change")
	await _close()
	await _open(TILES)
	await _close()
	check_equal(_saved_bounds(LEVEL, "Grid"), [Vector3(3, 0, 3)], "the larger cell")
	check_equal(_saved_bounds(LEVEL, "Twin/Grid"), [Vector3(1, 0, 1)], "the instanced map")
	_check_an_older_bake(ResourceLoader.load(LEVEL, "", ResourceLoader.CACHE_MODE_IGNORE_DEEP))
	remove_folder(FOLDER)


## Version 0.1.0 recorded nothing of baked meshes, and could leave them unsaved.
func _check_an_older_bake(scene):
	var level = add(scene.instantiate())
	var blender = level.get_node("Blender")
	blender.states[0].light_data.get_meta("setpiece_fingerprint").erase("grid maps")
	for grid in level.find_children("*", "GridMap"):
		grid.get("baked_meshes")[0].remove_meta("setpiece_checksum")
	check_equal(blender.get_out_of_date_states().size(), 0, "an older bake")
	level.get_node("Grid").clear_baked_meshes()
	check_equal(blender.get_out_of_date_states().size(), 1, "an older bake whose meshes were not saved")
	level.free()


func test_a_hidden_map_casts_no_shadow_and_a_glowing_one_is_no_part_of_a_lamp():
	var roof = make(new_grid_map(), {"name": "Roof", "position": Vector3(0, 0.5, 0), "visible": false})
	var glow = make(StandardMaterial3D.new(), {"emission_enabled": true, "emission": Color.RED})
	glow.albedo_color = Color.BLACK
	var wall = make(new_grid_map(glow), {"name": "Wall", "position": Vector3(0.5, 0.5, 0)})
	wall.rotation.z = PI / 2
	var level = new_level([new_grid_map(), roof, wall])
	level.get_node("Blender").states[0].additive = true
	ResourceSaver.save(level.get_node("Blender").states[0], FOLDER + "/day.tres")
	level.get_node("Blender").states[0] = load(FOLDER + "/day.tres")
	save_scene(level, LEVEL)
	level = await _open(LEVEL)
	expect_bakes(1)
	check_equal(level.get_node("Blender").bake_all_states(), OK, "the result")
	var light = _light(level.get_node("Blender").states[0].light_data, ^"../Grid")
	check_near(light, Vector3.UP, 0.1, "a bulb of energy 1, from 1 m above")
	check(light.x < 0.005, "no light of the wall: %s" % light)
	check(level.get_node("Wall").get("baked_meshes")[0].surface_get_material(0).emission_enabled, "the wall glows on")
	check(level.get_node("Roof").mesh_library != null, "the roof has its library")
	check("day.lmbake" in FileAccess.get_file_as_string(FOLDER + "/day.tres"), "a state's own file is saved")
	await _close()
	remove_folder(FOLDER)


func test_a_bake_in_the_middle_of_an_import_is_refused():
	save_scene(new_level([new_grid_map()]), LEVEL)
	var blender = (await _open(LEVEL)).get_node("Blender")
	var files = EditorInterface.get_resource_filesystem()
	var results = []
	files.resources_reimporting.connect(func(_paths): results.append(blender.bake_all_states()), CONNECT_ONE_SHOT)
	expect_message("The editor is scanning or importing files")
	# The editor notices a new file by its folder's time, which is in whole seconds.
	OS.delay_msec(1100)
	Image.create_empty(4, 4, false, Image.FORMAT_RGB8).save_png(FOLDER + "/new.png")
	files.scan_sources()
	await frames(2)
	check_equal(results, [FAILED], "the result")
	await _close()
	remove_folder(FOLDER)


func test_a_map_whose_scene_cannot_be_saved_fails_before_any_bake():
	# The editor saves through a file of a longer name, which the system refuses.
	var locked = FOLDER.path_join("x".repeat(248) + ".tscn")
	_instance_of(new_grid_map(), TILES).free()
	DirAccess.rename_absolute(TILES, locked)
	EditorInterface.get_resource_filesystem().update_file(TILES)
	save_scene(new_level([load(locked).instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE)]), LEVEL)
	var level = await _open(LEVEL)
	var blender = level.get_node("Blender")
	tolerate("Cannot save file")
	expect_message("The GridMap 'Tiles/Grid' needs new baked meshes, and they could not be kept. '%s'" % locked)
	check_equal([blender.bake_all_states(), blender.states[0].light_data], [FAILED, null], "the result")
	check_equal(level.get_node("Tiles/Grid").get("baked_meshes"), [], "the map is as it was")
	level.get_node("Tiles/Grid").set_cell_item(Vector3i.RIGHT, 0)
	expect_message("Its cells are not those in")
	check_equal(blender.bake_all_states(), FAILED, "with a cell that no scene holds")
	await _close()
	remove_folder(FOLDER)
