extends "../case.gd"
## What was written against a release, or stored with it, goes on working. A release's folder never changes.

const Api := preload("api.gd")
const RELEASES = "res://tests/addon/releases"
## The volume set these itself, and no manual showed them.
const PRIVATE = ["uniform water_surface.mark_count: int", "uniform water_surface.marks: PackedVector4Array"]


func _folders():
	return Array(DirAccess.get_directories_at(RELEASES)).map(func(version): return RELEASES.path_join(version))


func test_every_release_still_has_its_api():
	var lines = Api.lines() + PRIVATE
	for folder in _folders():
		var promised = Array(FileAccess.get_file_as_string(folder + "/api.txt").strip_edges().split("\n"))
		check(promised.size() > 300, folder + " has its snapshot")
		check_equal(promised.filter(func(line): return line not in lines), [], "what is gone since " + folder)


func test_every_releases_scene_opens_with_all_its_values():
	for folder in _folders():
		var scene = load(folder + "/every_property.tscn").instantiate()
		var values = Api.stored_values(scene)
		var promised = JSON.parse_string(FileAccess.get_file_as_string(folder + "/every_property.json"))
		for path in promised:
			check_equal(values.get(path), promised[path], path)
		scene.free()


func test_every_releases_baked_states_blend_and_are_up_to_date():
	for folder in _folders():
		var room = add(load(folder + "/lit_room.tscn").instantiate())
		var blender = room.get_node("Blender")
		await frames(2)
		check_equal(blender.get_out_of_date_states().size(), 0, "states that need baking")
		blender.blend = 0.5
		blender.set_weight("lamp", 0.25)
		await frames(2)
		check_near(room.get_node("Sun").light_energy, 0.6, 1e-5, "the sun, between 1 and 0.2")
		check_near(room.get_node("Lamp").light_energy, 0.5, 1e-5, "the lamp, at a quarter of 2")
