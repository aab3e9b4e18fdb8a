extends SceneTree
## Writes the parts that `mill.tscn` is put together from. The same code gives the same shapes, so bakes stay good.

const PARTS := {
	"terrain": preload("terrain.gd"),
	"rocks": preload("rocks.gd"),
	"basin": preload("basin.gd"),
	"house": preload("house.gd"),
	"sluice": preload("sluice.gd"),
	"wheel": preload("wheel.gd"),
	"boat": preload("boat.gd"),
	"yard": preload("yard.gd"),
	"lanterns": preload("lanterns.gd"),
	"plants": preload("planting.gd"),
	"dummy": preload("dummy.gd"),
}


func _initialize() -> void:
	for part: String in PARTS:
		seed(part.hash())
		var node: Node3D = PARTS[part].new().build()
		node.name = part.capitalize()
		for child: Node in node.find_children("*", "", true, false):
			child.owner = node
		var scene := PackedScene.new()
		var path := "res://samples/mill/parts/%s.scn" % part
		if scene.pack(node) or ResourceSaver.save(scene, path, ResourceSaver.FLAG_COMPRESS):
			push_error("Cannot write %s." % path)
		node.free()
		print(path)
	quit()
