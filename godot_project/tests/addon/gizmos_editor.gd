@tool
extends "edited_scene.gd"


func _on_screen(point):
	if point is Vector2:
		var flat = EditorInterface.get_editor_viewport_2d()
		return flat.get_parent().global_position + flat.global_canvas_transform * point
	var view = EditorInterface.get_editor_viewport_3d()
	return view.get_parent().global_position + view.get_camera_3d().unproject_position(point)


func _pull(from, to):
	move_mouse(_on_screen(from), _on_screen(from))
	click(_on_screen(from), true)
	var motion = {"position": _on_screen(to), "relative": _on_screen(to) - _on_screen(from), "button_mask": 1}
	get_viewport().push_input(make(InputEventMouseMotion.new(), motion), true)
	await frames(3)


## Drags a grip, undoes and redoes that, and then starts a drag that it cancels.
func _check_drag(node, property, from, to, expected):
	var before = node.get(property)
	await _pull(from, to)
	click(_on_screen(to), false)
	await frames(3)
	check_near(node.get(property), expected, 0.03 if node is Node3D else 2.0, property + ", dragged")
	var after = node.get(property)
	await press(KEY_Z, true)
	check_equal(node.get(property), before, property + ", undone")
	await press(KEY_Z, true, true)
	check_equal(node.get(property), after, property + ", redone")
	await _pull(to, from)
	for button in [[true, MOUSE_BUTTON_RIGHT], [false, MOUSE_BUTTON_RIGHT], [false, MOUSE_BUTTON_LEFT]]:
		click(_on_screen(from), button[0], button[1])
	await frames(3)
	check_equal(node.get(property), after, property + ", after a cancelled drag")


func test_a_volume_is_sized_and_given_a_current():
	await open_empty("Node3D")
	var pond = add_owned(WaterVolume.new(), {"size": Vector3(1, 1, 3), "scale": Vector3(2, 1, 1)})
	await select(pond)
	await _check_drag(pond, "size", Vector3(-1, 0, 0), Vector3(-1.6, 0, 0), Vector3(1.6, 1, 3))
	await _check_drag(pond, "size", Vector3(0, -1, 0), Vector3(0, -1.4, 0), Vector3(1.6, 1.4, 3))
	await _check_drag(pond, "current", Vector3(-0.8, 0, 0.75), Vector3(0.4, 0, 1.15), Vector3(0.6, 0, 0.2))
	await keep_picture("volume_3d")
	await close_copy()


func test_a_3d_fall_is_widened_and_aimed():
	await open_empty("Node3D")
	var root = add_owned(WaterfallRoot3D.new(), {"rotation": Vector3(0, PI, 0), "scale": Vector3.ONE * 3, "reach": 3.0})
	await select(root)
	await _check_drag(root, "width", Vector3(-0.5, 0, 0), Vector3(-0.9, 0, 0), 1.8)
	var aim = Vector3(0, 0, 0.5) + 0.6 * EditorInterface.get_editor_viewport_3d().get_camera_3d().global_basis.y
	await _check_drag(root, "initial_velocity", Vector3(0, 0, 0.5), aim, aim * Vector3(-2, 2, -2))
	await keep_picture("root_3d")
	await close_copy()


func test_2d_water_has_the_same_grips():
	await open_empty("Node2D")
	var pond = add_owned(WaterVolume2D.new(), {"position": Vector2(200, 200), "size": Vector2(200, 100)})
	await select(pond)
	await _check_drag(pond, "size", Vector2(300, 200), Vector2(340, 204), Vector2(280, 100))
	await _check_drag(pond, "current", Vector2(130, 250), Vector2(200, 240), Vector2(70, -10))
	await _pull(Vector2(340, 200), Vector2(380, 200))
	await select(pond.get_parent())
	click(_on_screen(Vector2(380, 200)), false)
	check_equal(pond.size, Vector2(280, 100), "the size, once the node was deselected in mid-drag")
	await select(pond)
	await keep_picture("volume_2d")
	var root = add_owned(WaterfallRoot.new(), {"position": Vector2(100, 40), "reach": 200.0})
	await select(root)
	await _check_drag(root, "width", Vector2(114, 40), Vector2(130, 40), 60.0)
	await _check_drag(root, "initial_velocity", Vector2(100, 88), Vector2(170, 50), Vector2(140, 20))
	check_equal([pond.position, root.position], [Vector2(200, 200), Vector2(100, 40)], "where the nodes are")
	await keep_picture("root_2d")
	await close_copy()


func test_a_scene_is_closed_in_mid_drag():
	var cases = [
		["Node2D", WaterVolume2D.new(), Vector2(400, 200), Vector2(200, 0), Vector2(240, 0)],
		["Node3D", WaterVolume.new(), Vector3(2, 1, 3), Vector3(-1, 0, 0), Vector3(-1.6, 0, 0)],
	]
	for case in cases:
		await open_empty(case[0])
		var pond = add_owned(case[1], {"size": case[2]})
		await select(pond)
		await _pull(case[3], case[4])
		check(pond.size != case[2], "the drag has begun in " + case[0])
		await close_copy()
		var motion = {"position": _on_screen(case[3]), "button_mask": 1}
		get_viewport().push_input(make(InputEventMouseMotion.new(), motion), true)
		click(_on_screen(case[3]), false)
		await frames(3)
		check(not is_instance_valid(pond), "its node is gone")
