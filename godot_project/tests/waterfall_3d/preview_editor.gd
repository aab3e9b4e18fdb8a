@tool
extends "../addon/edited_scene.gd"

@onready var _level = add(preload("level.gd").new())


## A root over a ledge, over a half-empty pond that fills.
func _open():
	var scene = await open_empty("Node3D")
	_level.add_box(Vector3.ZERO, Vector3.ONE, true, scene, make(RigidBody3D.new(), {"name": "Ledge"}))
	var pond = {"name": "Pond", "position": Vector3.DOWN, "size": Vector3(6, 0.5, 6), "fills": true, "fill": 0.5}
	add(WaterVolume.new(), pond, scene).spillway = add(Marker3D.new(), {"name": "Spillway"}, scene)
	_level.add_root({"name": "Root"}, scene)
	var pending = scene.get_children()
	for node in pending:
		node.owner = scene
		pending.append_array(node.get_children())
	await wait_for_scene_check()
	return scene


## The editor's frames have no fixed length.
func _ticks(count):
	for tick in count:
		await get_tree().physics_frame


func test_water_is_live_and_follows_an_edit_and_saving_keeps_none_of_it():
	var scene = await _open()
	var root = scene.get_node("Root")
	var before = await saved_text()
	check_equal(_level.landing(root), scene.get_node("Ledge"), "the first landing")
	await _ticks(30)
	scene.get_node("Ledge").position.x = 5
	await _ticks(45)
	check_equal(_level.landing(root), scene.get_node("Pond"), "with the ledge moved away")
	var after = await saved_text()
	check(after != before, "it was saved")
	var counts = ["[node ", "[sub_resource ", "\nmass = "].map(func(entry): return after.count(entry))
	check_equal(counts, [7, 1, 0], "nodes, resources and masses in the file")
	check("\nfill = 0.5\n" in after, "the fill is as it was set")
	check('\nspillway = NodePath("../Spillway")' in after, "the spillway is kept")
	await close_copy()


func test_a_root_dragged_into_a_rock_or_under_water_has_its_warning_refreshed():
	var scene = await _open()
	var root = scene.get_node("Root")
	scene.get_node("Pond").fills = false
	var refreshed = []
	var note = func(node): refreshed.append(node)
	get_tree().node_configuration_warning_changed.connect(note)
	for height in [0.0, 2.0, -1.4]:
		root.position.y = height
		await _ticks(12)
		check_equal(refreshed.count(root), 1, "refreshes at y = %s" % height)
		refreshed.clear()
	get_tree().node_configuration_warning_changed.disconnect(note)
	await close_copy()


func test_a_root_whose_water_falls_through_the_level_has_its_warning_refreshed_and_logs_nothing():
	var scene = await _open()
	var root = scene.get_node("Root")
	_level.add_slab(Vector3(50, 0, 0), 2.0, false, scene).collision_layer = 2
	var refreshed = []
	var note = func(node): refreshed.append(node)
	get_tree().node_configuration_warning_changed.connect(note)
	for x in [50.0, 60.0]:
		root.position.x = x
		await _ticks(170)
		check_equal(refreshed.count(root), 1, "refreshes at x = %s" % x)
		refreshed.clear()
	get_tree().node_configuration_warning_changed.disconnect(note)
	await close_copy()
