extends SceneTree
## Writes a release's folder for `promises_test.gd`. Argument: the version. Bake its `lit_room.tscn` afterwards.

const Api := preload("api.gd")


func _initialize():
	await process_frame
	var folder = "res://tests/addon/releases/" + OS.get_cmdline_user_args()[0]
	DirAccess.make_dir_recursive_absolute(folder)
	FileAccess.open(folder + "/api.txt", FileAccess.WRITE).store_string("\n".join(Api.lines()) + "\n")
	var scene = _every_property()
	var values = JSON.stringify(Api.stored_values(scene), "\t")
	FileAccess.open(folder + "/every_property.json", FileAccess.WRITE).store_string(values + "\n")
	_save(scene, folder + "/every_property.tscn")
	_save(_lit_room(), folder + "/lit_room.tscn")
	quit()


func _save(node, path):
	var scene = PackedScene.new()
	scene.pack(node)
	ResourceSaver.save(scene, path)
	node.free()


func _add(type, scene, properties = {}):
	var node = ClassDB.instantiate(type)
	node.name = type
	for property in properties:
		node.set(property, properties[property])
	scene.add_child(node)
	node.owner = scene
	return node


func _every_property():
	var scene = Node.new()
	scene.name = "EveryProperty"
	for type in Api.classes().filter(func(type): return ClassDB.is_parent_class(type, "Node") and type != "SeveredLimb"):
		_change_all(_add(type, scene), scene)
	return scene


func _change_all(object, scene):
	for property in Api.properties(object.get_class()) if object.get_class() in Api.classes() else []:
		if property.usage & PROPERTY_USAGE_STORAGE:
			object.set(property.name, _changed(object.get(property.name), property["class_name"], scene))
	return object


func _changed(value, type, scene):
	if value == null:
		type = {&"Mesh": "BoxMesh", &"Material": "StandardMaterial3D"}.get(type, type)
		return _add(type, scene) if ClassDB.is_parent_class(type, "Node") else _change_all(ClassDB.instantiate(type), scene)
	if value is Array:
		value.append(_changed(null, value.get_typed_class_name(), scene))
		return value
	var changes = {
		TYPE_BOOL: func(): return not value,
		TYPE_INT: func(): return value + 1 if value < 63 else 5,
		TYPE_FLOAT: func(): return value * 0.5 + 0.125,
		TYPE_VECTOR2: func(): return value + Vector2(1, 2),
		TYPE_VECTOR3: func(): return value + Vector3(1, 2, 3),
		TYPE_COLOR: func(): return Color(0.25, 0.5, 0.75),
		TYPE_DICTIONARY: func(): return {"Head": 5.0},
		TYPE_PACKED_VECTOR2_ARRAY: func(): return PackedVector2Array([Vector2.ZERO, Vector2(9, 0), Vector2(0, 9)]),
	}
	return changes.get(typeof(value), func(): return "text").call()


func _lit_room():
	var room = Node3D.new()
	room.name = "LitRoom"
	var ground = PlaneMesh.new()
	ground.add_uv2 = true
	_add("MeshInstance3D", room, {"name": "Floor", "mesh": ground})
	var sun = _add("DirectionalLight3D", room, {"name": "Sun", "rotation": Vector3(-1, 0, 0), "light_bake_mode": 1})
	var lamp = _add("OmniLight3D", room, {"name": "Lamp", "position": Vector3.UP, "light_energy": 2, "light_bake_mode": 1})
	_add("LightmapGI", room, {"quality": LightmapGI.BAKE_QUALITY_LOW, "use_denoiser": false})
	var blender = _add("LightmapBlender", room, {"name": "Blender"})
	root.add_child(room)
	blender.capture_lamp("lamp", [lamp])
	blender.capture_state("day")
	sun.light_energy = 0.2
	blender.capture_state("night")
	blender.blend = 0.0
	root.remove_child(room)
	return room
