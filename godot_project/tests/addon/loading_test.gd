extends "../case.gd"

const QUITTER = """extends SceneTree
func _process(_delta):
	for model in %s.map(func(path): return load(path).instantiate()):
		model.add_child(DismemberableSkeleton.new())
		root.add_child.call_deferred(model)
	quit.call_deferred(7)
"""


func test_shaders_and_effects_stay_loaded_for_the_next_level():
	var level = add(Node3D.new())
	add(WaterVolume.new(), {}, level)
	add(WaterVolume2D.new(), {}, level)
	var limb = add(DismemberableSkeleton.new(), {}, add(load(KNIGHT).instantiate(), {}, level)).sever("UpperArm_L")
	await frames(2)
	limb.free()
	level.free()
	await frames(2)
	check(not ResourceLoader.has_cached(KNIGHT), "the level's own files are gone")
	for name in ["water_haze", "water_2d", "limb_cap"]:
		check(ResourceLoader.has_cached("res://addons/setpiece/shaders/%s.gdshader" % name), name)
	check(ResourceLoader.has_cached("res://addons/setpiece/effects/blood.tscn"), "blood")


func test_a_game_that_quits_while_its_characters_are_being_read_ends():
	var script = FileAccess.create_temp(FileAccess.WRITE, "quit", "gd")
	script.store_string(QUITTER % [[KNIGHT, "res://samples/dismember_fight/fighter.glb"]])
	script.flush()
	var arguments = ["--headless", "--quiet", "--path", ProjectSettings.globalize_path("res://"), "-s"]
	var game = OS.create_process(OS.get_executable_path(), arguments + [script.get_path_absolute()])
	var deadline = Time.get_ticks_msec() + 60000
	while OS.is_process_running(game) and Time.get_ticks_msec() < deadline:
		OS.delay_msec(20)
	check_equal(OS.get_process_exit_code(game), 7, "its exit code")
	if OS.is_process_running(game):
		OS.kill(game)
