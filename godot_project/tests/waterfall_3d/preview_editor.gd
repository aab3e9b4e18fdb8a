@tool
extends "level.gd"

const SCENE = "res://tests/waterfall_3d/saved_copy.tscn"


## A root over a ledge, over a half-empty pond that fills.
func _open():
	var scene = make(Node3D.new(), {"name": "Level"})
	add_root({"name": "Root"}, scene)
	add_box(Vector3.ZERO, Vector3.ONE, true, scene, make(RigidBody3D.new(), {"name": "Ledge"}))
	var pond = {"name": "Pond", "position": Vector3.DOWN, "size": Vector3(6, 0.5, 6), "fills": true, "fill": 0.5}
	add(WaterVolume.new(), pond, scene).spillway = add(Marker3D.new(), {"name": "Spillway"}, scene)
	for node in scene.find_children("*", "", true, false):
		node.owner = scene
	var packed = PackedScene.new()
	packed.pack(scene)
	scene.free()
	ResourceSaver.save(packed, SCENE)
	EditorInterface.open_scene_from_path(SCENE)
	await frames(5)
	return EditorInterface.get_edited_scene_root()


func _close():
	EditorInterface.call("close_scene")
	await frames(2)
	DirAccess.remove_absolute(SCENE)


## The editor's frames have no fixed length.
func _ticks(count):
	for tick in count:
		await get_tree().physics_frame


func test_water_is_live_and_follows_an_edit_and_saving_keeps_none_of_it():
	var scene = await _open()
	var root = scene.get_node("Root")
	var before = FileAccess.get_file_as_string(SCENE)
	check_equal(landing(root), scene.get_node("Ledge"), "the first landing")
	await _ticks(30)
	scene.get_node("Ledge").position.x = 5
	await _ticks(45)
	check_equal(landing(root), scene.get_node("Pond"), "with the ledge moved away")
	EditorInterface.save_scene_as(SCENE, false)
	await frames(2)
	var after = FileAccess.get_file_as_string(SCENE)
	check(after != before, "it was saved")
	for entry in ["[node ", "[sub_resource ", "\nmass = "]:
		check_equal(after.count(entry), before.count(entry), entry)
	check("\nfill = 0.5\n" in after, "the fill is as it was set")
	check('\nspillway = NodePath("../Spillway")' in after, "the spillway is kept")
	await _close()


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
	await _close()
