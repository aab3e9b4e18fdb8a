@tool
extends "../case.gd"


func test_the_manuals_line_for_build_servers_bakes_a_fresh_checkout():
	var game = DirAccess.create_temp("my_game")
	var folder = game.get_current_dir()
	var write = func(file, text): FileAccess.open(folder.path_join(file), FileAccess.WRITE).store_string(text)
	write.call("project.godot", 'config_version=5\n[rendering]\nrenderer/rendering_method="mobile"\n')
	# With no such cache, two of Godot's own threads race in a project this small, and can abort it.
	game.make_dir_recursive(".godot/editor")
	ResourceSaver.save(Resource.new(), folder.path_join(".godot/editor/editor_script_doc_cache.res"))
	game.create_link(ProjectSettings.globalize_path("res://addons"), "addons")
	var room = FileAccess.get_file_as_string("res://tests/addon/releases/0.1.0/lit_room.tscn")
	var glow = '[sub_resource type="Environment" id="glow"]\nglow_enabled = true\n\n[node name="LitRoom"'
	room = room.replace('[node name="LitRoom"', glow)
	room += '\n[node name="Glow" type="WorldEnvironment" parent="."]\nenvironment = SubResource("glow")\n'
	for scene in ["house.tscn", "cellar.tscn"]:
		write.call(scene, RegEx.create_from_string('(?m)^(\\[ext_resource|light_data).*$| uid="[^"]*"').sub(room, "", true))
	var manual = FileAccess.get_file_as_string(OS.get_environment("SETPIECE_CHECKOUT") + "/docs/lightmap-baking.md")
	var line = manual.get_slice("```sh\ngodot ", 1).get_slice("\n", 0).replace("my_game", folder)
	var output = []
	var arguments = PackedStringArray(["--audio-driver", "Dummy"]) + line.split(" ")
	check_equal(OS.execute(OS.get_executable_path(), arguments, output, true), 0, "the exit code after %s" % [output])
	check("ERROR" not in output[0], output[0].left(1000))
	for file in ["house_bakes/day.lmbake", "cellar_bakes/lamp.lmbake"]:
		check(game.file_exists(file), file)
	game.remove("addons")
