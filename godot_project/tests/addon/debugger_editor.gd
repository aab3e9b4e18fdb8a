@tool
extends "edited_scene.gd"

const MONITORS = ["Baked Lighting (usec)", "Buoyancy (usec)", "Dismemberment (usec)", "Waterfalls (usec)"]
const ARGUMENTS = "editor/run/main_run_args"


## What the debugger's list of monitors shows, by name.
func _readings():
	var tree = editor_nodes("Tree", editor_nodes("EditorPerformanceProfiler")[0])[0]
	var readings = {}
	for group in tree.get_root().get_children().filter(func(group): return group.get_text(0) == "Setpiece"):
		for row in group.get_children():
			readings[row.get_text(0)] = float(row.get_text(1))
	return readings


func test_each_effect_of_the_running_mill_shows_its_time_in_the_debugger():
	EditorInterface.get_editor_settings().set_setting("run/auto_save/save_before_running", false)
	ProjectSettings.set_setting(ARGUMENTS, "--headless")
	await frames(5)
	EditorInterface.play_custom_scene("res://samples/mill/mill.tscn")
	ProjectSettings.set_setting(ARGUMENTS, "")
	var shown = func(): return MONITORS.filter(func(monitor): return _readings().get(monitor, 0.0) > 0.0)
	var deadline = Time.get_ticks_msec() + 120000
	while shown.call() != MONITORS and Time.get_ticks_msec() < deadline:
		await frames(1)
	check_equal(shown.call(), MONITORS, "the monitors above zero in %s" % _readings())
	EditorInterface.stop_playing_scene()
	await frames(3)
