extends "skinning.gd"
## Characters with more than one skeleton.


## A posed wolf with a bell on its head stands in for a rigged weapon. Returns it.
func _arm(character, bone):
	var weapon = add(load(WOLF).instantiate(), {"scale": Vector3.ONE * 0.4}, marker_on(character, bone))
	var skeleton = skeleton_of(weapon)
	meshes_of(weapon)[0].name = "Blade"
	skeleton.set_bone_pose_rotation(skeleton.find_bone("head"), Quaternion(Vector3.UP, 0.9))
	var bell = {"mesh": make(BoxMesh.new(), {"size": Vector3.ONE * 0.2}), "name": "Bell"}
	add(MeshInstance3D.new(), bell, add(BoneAttachment3D.new(), {"bone_name": "head"}, skeleton))
	return weapon


func _weapon_meshes(node):
	return meshes_of(node).filter(func(mesh): return mesh.name in [&"Blade", &"Bell"])


func test_a_rigged_weapon_leaves_with_the_hand_in_its_pose_and_comes_back():
	var knight = add_character(KNIGHT)
	var weapon = _arm(knight, "Hand_R")
	await seconds(0.2)
	var before = skin_of(knight.get_parent())
	var box = bounds(skin_of(weapon))
	var hits = Array(skin_of(weapon).slice(0, 30)).map(func(corner): return knight.pick(corner, box.get_center()))
	check(hits.any(func(hit): return hit and hit.is_prop and hit.bone == &"Hand_R"), "it is picked as a prop")
	var arm = knight.sever("UpperArm_R")
	check_equal([_weapon_meshes(knight.get_parent()).size(), _weapon_meshes(arm).size()], [0, 2], "its meshes")
	var after = skin_of(knight.get_parent()) + skin_of(arm)
	check_equal(count_strays(before, after, 1e-3), 0, "vertices that moved")
	check_near(area(after) / area(before), 1.0, 1e-4, "nothing is lost or doubled")
	await seconds(0.5)
	var hand = arm.sever("Hand_R")
	check_equal([_weapon_meshes(arm).size(), _weapon_meshes(hand).size()], [0, 2], "cut again")
	await frames(2)
	check(bounds(skin_of(hand)).size.length() < box.size.length() + 0.5, "it falls with the hand")
	knight.attach(arm, "UpperArm_R")
	check_equal(_weapon_meshes(knight.get_parent()).size(), 0, "without the hand")
	knight.attach(hand, "Hand_R")
	check_equal(_weapon_meshes(knight.get_parent()), meshes_of(weapon), "healed")
	knight.sever("Forearm_R")
	knight.restore_all()
	check_equal(meshes_of(weapon).size(), 2, "restored")


func test_a_rigged_weapon_goes_with_a_graft_and_its_saved_state():
	var knight = add_character(KNIGHT, "")
	var ogre = add_character(OGRE, "", Vector3(3, 0, 0))
	_arm(ogre, "l_fist")
	await frames(2)
	knight.sever("Forearm_L").free()
	knight.attach(ogre.sever("l_elbow"), "Forearm_L")
	var loaded = add_character(KNIGHT, "")
	loaded.load_state(knight.save_state())
	await frames(2)
	check_equal([knight, loaded].map(func(host): return _weapon_meshes(graft_of(host)).size()), [2, 2], "meshes")
	check_equal(count_strays(skin_of(loaded.get_parent()), skin_of(knight.get_parent()), 1e-3), 0, "stray vertices")


func test_a_rider_is_no_prop_of_its_mount():
	var wolf = add_character(WOLF, "")
	var rider = add(load(KNIGHT).instantiate(), {}, marker_on(wolf, "head"))
	var knight = add(DismemberableSkeleton.new(), {}, rider)
	await frames(2)
	var chest = knight.get_bone_transform("Chest").origin
	var ray = [chest + Vector3.RIGHT * 0.01 + Vector3.BACK * 0.4, chest]
	check_equal([knight.pick.callv(ray).is_empty(), wolf.pick.callv(ray).is_empty()], [false, true], "misses")


func test_the_skeleton_under_a_retarget_modifier_is_cut():
	for is_under_source in [false, true]:
		var model = add(load(KNIGHT).instantiate())
		var target = skeleton_of(model)
		var source = target.duplicate()
		source.get_children().map(func(child): child.free())
		var profile = make(SkeletonProfile.new(), {"bone_size": target.get_bone_count()})
		for bone in target.get_bone_count():
			profile.set_bone_name(bone, target.get_bone_name(bone))
		target.add_sibling(source)
		target.reparent(add(RetargetModifier3D.new(), {"profile": profile}, source))
		var knight = add(DismemberableSkeleton.new(), {}, source if is_under_source else model)
		source.set_bone_pose_rotation(source.find_bone("UpperArm_L"), Quaternion(Vector3.BACK, 1.0))
		await frames(3)
		var before = skin_of(model)
		var arm = knight.sever("Forearm_L")
		check_equal(count_strays(before, skin_of(model) + skin_of(arm), 1e-3), 0, "vertices that moved")
		check(area(skin_of(model)) < 0.99 * area(before), "the body lacks its forearm")


func test_a_weapons_skeleton_that_comes_first_is_passed_over():
	for is_attached in [false, true]:
		var enemy = add(Node3D.new())
		var holder = add(BoneAttachment3D.new() if is_attached else Node3D.new(), {}, enemy)
		var bow = add(Skeleton3D.new(), {}, holder)
		bow.add_bone("String")
		add(MeshInstance3D.new(), {"mesh": BoxMesh.new(), "skeleton": ^".."}, bow)
		var model = add(load(KNIGHT).instantiate(), {}, enemy)
		if is_attached:
			holder.use_external_skeleton = true
			holder.external_skeleton = holder.get_path_to(skeleton_of(model))
			holder.bone_name = "Hand_L"
		check(add(DismemberableSkeleton.new(), {}, enemy).sever("Head") != null, "the knight is cut")
