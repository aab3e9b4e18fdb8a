extends "skinning.gd"
## A duplicate or a packed copy of a cut character is whole.


## A knight with a prop, a physical bone and an overridden material, all of which a cut changes.
func _add_knight(path = KNIGHT):
	var knight = add_character(KNIGHT, "")
	var model = knight.get_parent()
	model.scene_file_path = path
	var grip = marker_on(knight, "Hand_L")
	grip.process_mode = Node.PROCESS_MODE_ALWAYS
	add(MeshInstance3D.new(), {"mesh": BoxMesh.new()}, grip)
	var simulator = add(PhysicalBoneSimulator3D.new(), {}, skeleton_of(model))
	var settings = {"bone_name": "Forearm_L", "collision_layer": 4, "collision_mask": 6}
	var bone = add(PhysicalBone3D.new(), settings, simulator)
	add(CollisionShape3D.new(), {"shape": SphereShape3D.new()}, bone)
	meshes_of(model)[0].material_override = StandardMaterial3D.new()
	return knight


func _maim(knight):
	var ogre = add_character(OGRE, "")
	knight.sever("UpperArm_L").free()
	knight.sever("Head").free()
	knight.attach(ogre.sever("skull"), "Head")
	ogre.get_parent().free()


func _find(model, type):
	return model.find_children("*", type, true, false)[0]


func _describe(model):
	var bone = _find(model, "PhysicalBone3D")
	var grip = _find(model, "BoneAttachment3D")
	return [skin_of(model, true).size(), grip.visible, grip.process_mode, bone.collision_layer, bone.collision_mask]


func _packed(model, file):
	for node in model.find_children("*", "", true, false).filter(func(each): return each.owner == null):
		node.owner = model
	var scene = PackedScene.new()
	scene.pack(model)
	if file:
		ResourceSaver.save(scene, file)
		scene = ResourceLoader.load(file, "", ResourceLoader.CACHE_MODE_IGNORE)
		DirAccess.remove_absolute(file)
	return scene.instantiate()


func test_every_kind_of_copy_is_whole_and_the_original_stays_cut():
	for path in [KNIGHT, ""]:
		var knight = _add_knight(path)
		var model = knight.get_parent()
		await frames(2)
		var whole = _describe(model)
		_maim(knight)
		await frames(2)
		var cut = _describe(model)
		check_equal(cut.slice(1), [false, Node.PROCESS_MODE_DISABLED, 0, 0], "what the cut changed")
		var copies = [model.duplicate(), model.duplicate(0)]
		copies += ["", "user://copy.tscn", "user://copy.scn"].map(func(file): return _packed(model, file))
		for copy in copies:
			check_equal(_describe(add(copy)), whole, "a copy")
			check_equal(_find(copy, "DismemberableSkeleton").load_state(knight.save_state()), OK, "given the cuts")
			await frames(1)
			check_equal(_describe(copy), cut, "a copy with the cuts")
			copy.free()
		check_equal(_describe(model), cut, "the original")
		knight.restore_all()
		check_equal(_describe(model), whole, "the original, restored")
		model.free()


func test_a_copy_beside_its_original_in_one_scene_heals_alone():
	var knight = _add_knight("")
	await frames(2)
	var whole = _describe(knight.get_parent())
	_maim(knight)
	var cut = _describe(knight.get_parent())
	var copy = knight.get_parent().duplicate()
	_find(copy, "DismemberableSkeleton").free()
	skeleton_of(add(copy)).owner = self
	add(DismemberableSkeleton.new(), {}, copy)
	check_equal([_describe(copy), _describe(knight.get_parent())], [whole, cut], "both")


## Godot 4.4 duplicates internal nodes too, which is done by hand here.
func test_a_copy_loses_the_grafts_and_caps_that_were_duplicated_with_it():
	var knight = _add_knight("")
	await frames(2)
	var whole = _describe(knight.get_parent())
	_maim(knight)
	var copy = knight.get_parent().duplicate()
	skeleton_of(copy).add_child(graft_of(knight).duplicate())
	var cap = _find(knight.get_parent(), "MeshInstance3D").get_child(-1, true)
	_find(copy, "MeshInstance3D").add_child(cap.duplicate())
	_find(copy, "DismemberableSkeleton").restore_all()
	check_equal(_describe(add(copy)), whole, "the copy")
