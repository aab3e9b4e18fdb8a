extends SceneTree
## Writes the parts that a sample is put together from. Arguments: the parts to write, or none for all.


## `parts` has the script that builds each one, by its name.
func write(sample: String, parts: Dictionary) -> void:
	var chosen := OS.get_cmdline_user_args()
	for part: String in chosen if chosen else PackedStringArray(parts.keys()):
		seed(part.hash())
		var node: Node3D = parts[part].new().build()
		node.name = part.capitalize()
		for child: Node in node.find_children("*", "", true, false):
			child.owner = node
		var scene := PackedScene.new()
		var path := "res://samples/%s/parts/%s.scn" % [sample, part]
		if scene.pack(node) or ResourceSaver.save(scene, path, ResourceSaver.FLAG_COMPRESS):
			push_error("Cannot write %s." % path)
		node.free()
		print(path)
	quit()
