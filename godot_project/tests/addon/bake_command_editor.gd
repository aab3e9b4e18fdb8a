@tool
extends "../lightmap/baking.gd"

var _game = DirAccess.create_temp("my_game")
var _folder = _game.get_current_dir()


func _ready():
	_write("project.godot", 'config_version=5\n[rendering]\nrenderer/rendering_method="mobile"\n')
	# With no such cache, two of Godot's own threads race in a project this small, and can abort it.
	_game.make_dir_recursive(".godot/editor")
	ResourceSaver.save(Resource.new(), _folder.path_join(".godot/editor/editor_script_doc_cache.res"))
	_game.create_link(ProjectSettings.globalize_path("res://addons"), "addons")


func _exit_tree():
	_game.remove("addons")


func _write(file, text):
	FileAccess.open(_folder.path_join(file), FileAccess.WRITE).store_string(text)


## A level as it is after a cell is painted: its state has a file, and its GridMap has no baked meshes.
func _write_cellar():
	var level = new_level([new_grid_map()])
	var data = LightmapGIData.new()
	ResourceSaver.save(data, _folder.path_join("day.lmbake"))
	data.resource_path = "res://day.lmbake"
	level.get_node("Blender").states[0].light_data = data
	save_scene(level, _folder.path_join("cellar.tscn"))


## Runs the manual's line, and returns what it printed.
func _run(scenes, exit_code):
	var manual = FileAccess.get_file_as_string(OS.get_environment("SETPIECE_CHECKOUT") + "/docs/lightmap-baking.md")
	var line = manual.get_slice("```sh\ngodot ", 1).get_slice("\n", 0).replace("my_game", _folder)
	line = line.replace("res://house.tscn res://cellar.tscn", scenes)
	var output = []
	var arguments = PackedStringArray(["--audio-driver", "Dummy"]) + line.split(" ")
	check_equal(OS.execute(OS.get_executable_path(), arguments, output, true), exit_code, "after %s" % [output])
	return output[0]


func test_the_manuals_line_for_build_servers_bakes_a_fresh_checkout_and_saves_what_it_changes():
	var room = FileAccess.get_file_as_string("res://tests/addon/releases/0.1.0/lit_room.tscn")
	var glow = '[sub_resource type="Environment" id="glow"]\nglow_enabled = true\n\n[node name="LitRoom"'
	room = room.replace('[node name="LitRoom"', glow)
	room += '\n[node name="Glow" type="WorldEnvironment" parent="."]\nenvironment = SubResource("glow")\n'
	_write("house.tscn", RegEx.create_from_string('(?m)^(\\[ext_resource|light_data).*$| uid="[^"]*"').sub(room, "", true))
	_write_cellar()
	var output = _run("res://house.tscn res://cellar.tscn", 0)
	check("ERROR" not in output, output.left(1000))
	check("house_bakes/lamp.lmbake" in FileAccess.get_file_as_string(_folder + "/house.tscn"), "a first bake is saved")
	check("baked_meshes = [" in FileAccess.get_file_as_string(_folder + "/cellar.tscn"), "a GridMap's meshes are saved")


func test_the_command_fails_and_names_what_it_could_not_save():
	# The editor saves through a file of a longer name, which the system refuses.
	var locked = "x".repeat(248) + ".tscn"
	_write_cellar()
	_game.rename("cellar.tscn", locked)
	var output = _run("--fast " + locked, 1)
	check("changed 'Grid:baked_meshes', and that could not be saved" in output, output.right(1000))
	check("has no option --fast" in output, "an unknown option")
