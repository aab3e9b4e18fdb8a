@tool
extends "baking.gd"
## The inspector's door dialog, its list of states and its button for a leader. Nothing is baked.

const SCENE = FOLDER + "/hall.tscn"
const SKY = FOLDER + "/sky.tscn"

var _hall
var _blender


func _open_hall(nodes):
	save_scene(new_level(nodes), SCENE)
	EditorInterface.open_scene_from_path(SCENE)
	await frames(5)
	_hall = EditorInterface.get_edited_scene_root()
	_blender = _hall.get_node("Blender")
	EditorInterface.edit_node(_blender)
	await frames(3)


func _close_hall():
	EditorInterface.get_editor_undo_redo().clear_history()
	EditorInterface.inspect_object(null)
	EditorInterface.save_scene_as(SCENE, false)
	await frames(2)
	var text = FileAccess.get_file_as_string(SCENE)
	EditorInterface.call("close_scene")
	await frames(2)
	remove_folder(FOLDER)
	return text


func _find(type, root):
	return root.find_children("*", type, true, false)


func _press(text):
	_find("Button", EditorInterface.get_inspector()).filter(func(button): return button.text == text)[0].pressed.emit()
	await frames(3)


func _undo():
	var manager = EditorInterface.get_editor_undo_redo()
	manager.get_history_undo_redo(manager.get_object_history_id(_hall)).undo()


func test_a_door_is_captured_in_two_dialogs_and_follows_a_rename():
	DirAccess.make_dir_recursive_absolute(FOLDER)
	await _open_hall([make(MeshInstance3D.new(), {"name": "Leaf", "mesh": make(BoxMesh.new(), {"add_uv2": true})})])
	await _press("Capture door…")
	var dialog = _find("SetpieceCaptureDialog", get_tree().root)[0]
	_find("LineEdit", dialog)[0].text = "gate"
	_find("Tree", dialog)[0].get_root().get_child(0).set_checked(0, true)
	dialog.confirmed.emit()
	await frames(3)
	var leaf = _hall.get_node("Leaf")
	leaf.position.x = 2.0
	var gate = _blender.states[1]
	for attempt in 2:
		# The dialog starts with the door's name, its nodes and the end that it lacks.
		await _press("Capture door…")
		_find("SetpieceCaptureDialog", get_tree().root)[0].confirmed.emit()
		await frames(3)
		check_equal(gate.properties.values().map(func(value): return value.origin.x), [2.0], "open")
		if attempt == 0:
			_undo()
			check_equal([gate.properties, gate.shut_properties.size()], [{}, 2], "undone")
			await frames(3)
			leaf.position.x = 2.0
	var history = EditorInterface.get_editor_undo_redo()
	history.create_action("Rename")
	history.add_do_property(leaf, "name", "Shutter")
	history.commit_action()
	check_equal(
		gate.properties.keys() + gate.shut_properties.keys(), ["Shutter:transform", "Shutter:transform"], "paths"
	)
	await frames(3)
	for weight in [0.0, 1.0]:
		await _press("gate")
		check_equal(_blender.get_weight("gate"), weight, "after a click")
	await _close_hall()


func test_a_room_follows_the_sky_in_it_and_a_long_list_scrolls():
	DirAccess.make_dir_recursive_absolute(FOLDER)
	var sky = make(Node3D.new(), {"name": "Sky"})
	var leader = add(LightmapBlender.new(), {"name": "Blender"}, sky)
	leader.states.assign(["night", "day"].map(func(key): return make(LightmapState.new(), {"state_name": key})))
	save_scene(sky, SKY)
	sky = load(SKY).instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE)
	sky.set_scene_instance_load_placeholder(true)
	await _open_hall([sky])
	await _press("Follow 'Sky'")
	check_equal(_blender.leader, _hall.get_node("Sky/Blender"), "the leader")
	await _press("day")
	check_equal(_blender.leader.blend, 1.0, "a click goes to the leader")
	for lamp in 200:
		_blender.states.append(make(LightmapState.new(), {"state_name": "lamp%d" % lamp, "additive": true}))
	await frames(5)
	var panel = _find("SetpieceStatesPanel", EditorInterface.get_inspector())[0]
	check(_find("Button", panel).size() > 200, "every state is listed")
	check(panel.size.y < 600 * EditorInterface.get_editor_scale(), "the panel's height is %s" % panel.size.y)
	_blender.states.resize(1)
	var text = await _close_hall()
	check('leader = NodePath("../Sky/Blender")' in text and "instance_placeholder" in text, text)
