@tool
extends "../case.gd"
## Opens scenes in the editor, and uses it as a person does.

const COPY = "res://tests/addon/saved_copy.tscn"


func open_text(text):
	var file = FileAccess.open(COPY, FileAccess.WRITE)
	file.store_string(text)
	file.close()
	EditorInterface.open_scene_from_path(COPY)
	await frames(5)
	return EditorInterface.get_edited_scene_root()


func open_empty(type):
	EditorInterface.set_main_screen_editor(type.right(2))
	return await open_text('[gd_scene format=3]\n[node name="Level" type="%s"]\n' % type)


func open_copy(sample):
	var text = FileAccess.get_file_as_string("res://samples/%s/%s.tscn" % [sample, sample])
	return await open_text(RegEx.create_from_string(' uid="[^"]*"').sub(text, ""))


## All warnings are refreshed once, a little after a scene is opened.
func wait_for_scene_check():
	await get_tree().create_timer(1.0).timeout


func saved_text():
	EditorInterface.save_scene_as(COPY, false)
	await frames(2)
	return FileAccess.get_file_as_string(COPY)


func close_copy():
	# With no addon too, Compatibility loses the two textures of a sky that is freed before it is drawn.
	for size in [349524, 349524, 87380, 87380]:
		report("allow_at_exit", "leaked %d bytes" % size)
	EditorInterface.call("close_scene")
	await frames(2)
	DirAccess.remove_absolute(COPY)


func add_owned(node, properties = {}, parent = EditorInterface.get_edited_scene_root()):
	node.name = node.get_class()
	add(node, properties, parent).owner = EditorInterface.get_edited_scene_root()
	return node


func select(node, is_drawn = true):
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(node)
	if is_drawn:
		await picture()
	await frames(3)


func press(key, with_control = false, with_shift = false):
	var keys = {"keycode": key, "physical_keycode": key, "ctrl_pressed": with_control, "shift_pressed": with_shift}
	for is_down in [true, false]:
		get_viewport().push_input(make(InputEventKey.new(), keys.merged({"pressed": is_down})))
	await frames(3)


func editor_nodes(type, below = EditorInterface.get_base_control()):
	return below.find_children("*", type, true, false)


## With $SETPIECE_PICTURES set, saves the editor's window there.
func keep_picture(picture_name):
	if OS.has_environment("SETPIECE_PICTURES"):
		# An editor in which nothing changes draws no frame.
		OS.low_processor_usage_mode = false
		(await picture()).save_png(OS.get_environment("SETPIECE_PICTURES").path_join(picture_name + ".png"))
