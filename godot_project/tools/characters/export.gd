extends SceneTree
## Writes the sample characters as glTF files, so that the sample uses them as it would any import.

const Figure := preload("figure.gd")
const FIGURES := {"knight": preload("knight.gd"), "ogre": preload("ogre.gd"), "wolf": preload("wolf.gd")}


func _initialize() -> void:
	await process_frame
	for character: String in FIGURES:
		var figure: Figure = FIGURES[character].new()
		var scene := figure.to_scene(character.capitalize())
		root.add_child(scene)
		var path := "res://samples/dismember/%s.glb" % character
		var document := GLTFDocument.new()
		var state := GLTFState.new()
		if document.append_from_scene(scene, state) or document.write_to_filesystem(state, path):
			push_error("Cannot write %s." % path)
		print(path)
	quit()
