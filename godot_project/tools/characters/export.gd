extends SceneTree
## Writes the sample characters as glTF files, so that the sample uses them as it would any import.

const Fighter := preload("fighter.gd")
const Figure := preload("figure.gd")
const FIGURES := {"knight": preload("knight.gd"), "ogre": preload("ogre.gd"), "wolf": preload("wolf.gd")}


func _initialize() -> void:
	await process_frame
	for character: String in FIGURES:
		var figure: Figure = FIGURES[character].new()
		_write(figure.to_scene(character.capitalize()), "res://samples/dismember/%s.glb" % character)
	_write(Fighter.new().to_scene("Fighter"), "res://samples/dismember_fight/fighter.glb")
	quit()


func _write(scene: Node3D, path: String) -> void:
	root.add_child(scene)
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	if document.append_from_scene(scene, state) or document.write_to_filesystem(state, path):
		push_error("Cannot write %s." % path)
	print(path)
