extends SceneTree
## Writes the parts that `buoyancy_sea.tscn` is put together from. Arguments: the parts to write, or none for all.

const PARTS := {
	"terrain": preload("terrain.gd"),
	"breakwater": preload("breakwater.gd"),
	"lighthouse": preload("lighthouse.gd"),
	"quay": preload("quay.gd"),
	"village": preload("village.gd"),
	"plants": preload("planting.gd"),
	"ship": preload("ship.gd"),
	"speedboat": preload("speedboat.gd"),
	"buoy": preload("buoy.gd"),
}


func _initialize() -> void:
	var chosen := OS.get_cmdline_user_args()
	for part: String in chosen if chosen else PackedStringArray(PARTS.keys()):
		seed(part.hash())
		var node: Node3D = PARTS[part].new().build()
		node.name = part.capitalize()
		for child: Node in node.find_children("*", "", true, false):
			child.owner = node
		var scene := PackedScene.new()
		var path := "res://samples/buoyancy_sea/parts/%s.scn" % part
		if scene.pack(node) or ResourceSaver.save(scene, path, ResourceSaver.FLAG_COMPRESS):
			push_error("Cannot write %s." % path)
		node.free()
		print(path)
	quit()
