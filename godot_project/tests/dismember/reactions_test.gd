extends "skinning.gd"


func test_a_hit_and_a_recoil_push_the_bones_which_spring_back():
	var knight = add_character(KNIGHT)
	var skeleton = skeleton_of(knight.get_parent())
	player_of(knight.get_parent()).stop(true)
	var marker = add(BoneAttachment3D.new(), {"bone_name": "Hand_R"}, skeleton)
	await frames(2)
	var at_rest = marker.global_position
	var swings = []
	for push in [
		knight.hit.bind("Hand_R", at_rest, Vector3(0, 0, 2)),
		knight.hit.bind("Hand_R", at_rest, Vector3(0, 0, 4)),
		knight.recoil.bind("Hand_R", Vector3(0, 0, -4))
	]:
		push.call()
		await frames(6)
		swings.append(marker.global_position.z - at_rest.z)
		await seconds(2.5)
		check_near(marker.global_position, at_rest, 1e-4, "back at rest")
	check(swings[0] > 0.01 and swings[2] < -0.02, "it swings with the impulse: %s" % [swings])
	check_near(swings[1] / swings[0], 2.0, 0.15, "twice the impulse")


func test_a_limb_comes_off_when_its_health_is_spent():
	var knight = add_character(KNIGHT)
	check_equal([knight.damage("Head", 1e9), knight.get_health("Head")], [null, INF], "with no health set")
	knight.limb_health = {"UpperArm_L": 50}
	knight.default_health = 10.0
	check_equal([knight.damage("Hand_L", 30.0), knight.damage("Hips", 99.0)], [null, null], "still on")
	check_equal(["Forearm_L", "Hand_R", "Hips"].map(knight.get_health), [20.0, 10.0, INF], "health")
	var arm = knight.damage("Forearm_L", 20.0, 0.5)
	check_equal([arm.source_bone, knight.get_health("Hand_L")], [&"UpperArm_L", 0.0], "the whole limb")
	check_equal(
		[knight.damage("Shin_R", 10.0, 0.5).source_bone, knight.is_severed("Thigh_R")], [&"Shin_R", false], "a bone"
	)
	check_equal([knight.get_health("Shin_R"), knight.damage("Shin_R", 99.0, 0.5)], [0.0, null], "its stump")
	knight.attach(add_character(OGRE).sever("l_arm"), "UpperArm_L")
	knight.damage("UpperArm_L/l_fist", 5.0)
	check_equal(knight.get_health("UpperArm_L"), 45.0, "a graft starts whole")
	check_equal(knight.damage("UpperArm_L/l_fist", 45.0).source_bone, &"l_arm", "and comes off")


func test_pick_tells_a_prop_from_flesh_and_misses_a_hidden_character():
	var knight = add_character(KNIGHT, "")
	var ball = make(SphereMesh.new(), {"radius": 0.1, "height": 0.2})
	add(MeshInstance3D.new(), {"mesh": ball, "position": Vector3(0.4, 0, 0)}, marker_on(knight, "Hand_L"))
	await frames(2)
	var pick_at = func(x): return knight.pick(Vector3(x, 1.31, 5), Vector3(x, 1.31, -5)).get("is_prop")
	check_equal([0.6, 1.14].map(pick_at), [false, true], "the arm and the ball")
	knight.get_parent().hide()
	check_equal(pick_at.call(0.6), null, "hidden")


func test_a_bones_transform_is_that_of_the_graft_in_its_place():
	var knight = add_character(KNIGHT)
	await seconds(0.3)
	var wrist = bone_position(skeleton_of(knight.get_parent()), "Hand_L")
	check_near(knight.get_bone_transform("Hand_L").origin, wrist, 1e-4, "its own")
	knight.sever("UpperArm_L").free()
	expect_message("'Hand_L' is severed")
	knight.get_bone_transform("Hand_L")
	knight.attach(add_character(OGRE).sever("l_arm"), "UpperArm_L")
	check_near(knight.get_bone_transform("Hand_L").origin, bone_position(graft_of(knight), "l_fist"), 1e-4, "grafted")
