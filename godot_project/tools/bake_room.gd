@tool
extends Node
## Bakes each state of the lighting sample, posed as its animation poses it at that state.
##
## Scripts cannot start a bake, so this answers the file dialog of the editor's own bake button.

const ROOM := "res://samples/lightmap/lightmap.tscn"
const BAKE_PATH := "res://samples/lightmap/bakes/%s.lmbake"


func _ready() -> void:
	EditorInterface.open_scene_from_path(ROOM)
	await get_tree().process_frame
	var has_baked := await _bake_states(EditorInterface.get_edited_scene_root())
	# The editor logs an error if it quits while it inspects a node.
	EditorInterface.get_selection().clear()
	EditorInterface.inspect_object(null)
	for frame: int in 5:
		await get_tree().process_frame
	get_tree().quit(0 if has_baked else 1)


func _bake_states(room: Node) -> bool:
	var lightmap: LightmapGI = room.get_node("LightmapGI")
	var blender: LightmapBlender = room.get_node("LightmapBlender")
	var player: AnimationPlayer = room.get_node("AnimationPlayer")
	var dialog := _find_bake_dialog()
	if dialog == null:
		push_error("This Godot has no lightmap bake dialog where expected. Bake the states by hand.")
		return false

	var animation := player.get_animation("curtains")
	var track := animation.find_track("LightmapBlender:blend", Animation.TYPE_VALUE)
	player.assigned_animation = "curtains"
	for index: int in blender.states.size():
		var path := BAKE_PATH % blender.states[index].state_name
		print("Baking ", path)
		player.seek(animation.track_get_key_time(track, index), true)
		EditorInterface.edit_node(lightmap)
		# With a bake in place, the editor would overwrite that one.
		lightmap.light_data = null
		await get_tree().process_frame
		dialog.file_selected.emit(path)
		if lightmap.light_data == null:
			push_error("The lightmapper did not bake %s." % path)
			return false
	return true


func _find_bake_dialog() -> EditorFileDialog:
	for dialog: EditorFileDialog in get_tree().root.find_children("*", "EditorFileDialog", true, false):
		if Array(dialog.filters).any(func(filter: String) -> bool: return "*.lmbake" in filter):
			for connection: Dictionary in dialog.file_selected.get_connections():
				if connection.callable.get_object().is_class("LightmapGIEditorPlugin"):
					return dialog
	return null
