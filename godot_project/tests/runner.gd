@tool
extends Node
## Runs tests and prints what happens, for `cargo xtask test` to judge.
## Arguments: the name of the pass, then each test as `effect/file/function`.

const Case := preload("case.gd")


func _ready():
	var tree = get_tree()
	await tree.process_frame
	# A test that changes the scene must not free the runner.
	tree.current_scene = null
	# Drawing is slow on a software renderer, so only `picture` does it.
	RenderingServer.render_loop_enabled = false
	if OS.has_feature("threaded"):
		# A test that asks the physics server first in a tick may else deadlock Godot (godotengine/godot#120941).
		tree.physics_frame.connect(OS.delay_usec.bind(1))
	var arguments = OS.get_cmdline_user_args()
	for test in arguments.slice(1):
		Case.report("begin", arguments[0].path_join(test))
		var script = load("res://tests/%s.gd" % test.get_base_dir())
		var checks = 0
		if script.can_instantiate():
			var case = script.new()
			tree.root.add_child(case)
			await case.call("test_" + test.get_file())
			checks = case.checks
			case.queue_free()
		tree.paused = false
		Engine.time_scale = 1.0
		Engine.physics_ticks_per_second = 60
		await tree.process_frame
		await tree.process_frame
		Case.report("end", checks)
	Case.report("done", null)
	tree.quit()
