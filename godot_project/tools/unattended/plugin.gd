@tool
extends EditorPlugin
## Adds the Node script that $SETPIECE_EDITOR_SCRIPT names to the editor, once that has started.


func _ready() -> void:
	var path := OS.get_environment("SETPIECE_EDITOR_SCRIPT")
	if path.is_empty():
		return
	await get_tree().process_frame
	while EditorInterface.get_resource_filesystem().is_scanning():
		await get_tree().process_frame
	# The editor reopens its earlier scenes after its scan.
	for frame: int in 10:
		await get_tree().process_frame
	var script: GDScript = load(path)
	add_child(script.new())
