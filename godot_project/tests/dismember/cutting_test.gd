extends "skinning.gd"


func test_at_the_cut_nothing_moves_and_the_animation_goes_on():
	var knight = add_character(KNIGHT)
	var model = knight.get_parent()
	var twin = add_character(KNIGHT, "walk", Vector3(3, 0, 0)).get_parent()
	await seconds(0.3)
	var before = skin_of(model)
	var heard = []
	knight.severed.connect(func(bone, limb): heard.append([bone, limb]))
	var limb = knight.sever("UpperArm_L", 0.6)
	var after = skin_of(model) + skin_of(limb)
	check_near(area(after), area(before), 1e-4 * area(before), "the skin's area")
	check_near(bounds(after).end, bounds(before).end, 1e-4, "its extent")
	check(area(skin_of(limb)) > 0.02 * area(before), "the limb has skin")
	check_near(area(skin_of(twin)), area(before), 1e-4, "another instance is whole")
	check_equal(
		[heard, limb.source_bone, limb.get_parent()], [[[&"UpperArm_L", limb]], &"UpperArm_L", self], "the limb"
	)
	check_equal(["UpperArm_L", "Hand_L", "Chest"].map(knight.is_severed), [true, true, false], "severed")
	check_equal(Array(knight.get_stumps()), [&"UpperArm_L"], "stumps")
	var skeleton = skeleton_of(model)
	var cut = bone_position(skeleton, "UpperArm_L").lerp(bone_position(skeleton, "Forearm_L"), 0.6)
	check_near(knight.get_stump_position("UpperArm_L"), cut, 0.005, "the stump")
	check_near(limb.global_position, cut, 0.005, "the limb's origin")
	var foot = bone_position(skeleton, "Foot_R")
	await seconds(0.4)
	check(bone_position(skeleton, "Foot_R").distance_to(foot) > 0.1, "it walks on")


func test_every_bone_comes_off_and_heals_to_the_original_mesh():
	var ogre = add_character(OGRE)
	var skeleton = skeleton_of(ogre.get_parent())
	var body = meshes_of(skeleton)[0]
	var original = body.mesh
	for bone in range(1, skeleton.get_bone_count()).map(skeleton.get_bone_name):
		var limb = ogre.sever(bone)
		check(body.mesh != original, bone + " is cut")
		check_equal(ogre.attach(limb, bone), OK, "attaching " + bone)
		check(body.mesh == original and not ogre.is_severed(bone), bone + " has healed")
		await frames(1)
		check(not is_instance_valid(limb), "the limb is freed")


func test_stumps_and_limbs_can_be_cut_again_and_heal_in_turn():
	var knight = add_character(KNIGHT)
	var original = meshes_of(knight.get_parent())[0].mesh
	var lower = knight.sever("Thigh_L", 0.7)
	var slice = knight.sever("Thigh_L", 0.3)
	var foot = lower.sever("Foot_L")
	await frames(2)
	for step in [[slice, "Thigh_L"], [lower, "Thigh_L"], [foot, "Foot_L"]]:
		check_equal(Array(knight.get_stumps()), [StringName(step[1])], "the open stump")
		check_equal(knight.attach(step[0], step[1]), OK, "attach")
	check_equal(meshes_of(knight.get_parent())[0].mesh, original, "the mesh")


func test_a_graft_from_another_rig_moves_with_its_host_and_comes_off_again():
	var knight = add_character(KNIGHT)
	var ogre = add_character(OGRE, "walk", Vector3(3, 0, 0))
	var host = skeleton_of(knight.get_parent())
	var bone_count = host.get_bone_count()
	knight.sever("UpperArm_L").free()
	check_equal(knight.attach(ogre.sever("l_arm"), "UpperArm_L"), OK, "attach")
	check_equal(
		[knight.is_severed("Hand_L"), knight.get_stumps().size(), host.get_bone_count()],
		[false, 0, bone_count],
		"the host"
	)
	var graft = graft_of(knight)
	for moment in 5:
		await seconds(0.2)
		for pair in [["UpperArm_L", "Forearm_L", "l_arm", "l_elbow"], ["Forearm_L", "Hand_L", "l_elbow", "l_fist"]]:
			var wanted = bone_position(host, pair[0]).direction_to(bone_position(host, pair[1]))
			check_near(bone_position(graft, pair[2]).direction_to(bone_position(graft, pair[3])), wanted, 0.02, pair[2])
		check_near(bone_position(graft, "l_arm"), bone_position(host, "UpperArm_L"), 0.08, "the shoulder")

	var forearm = bone_position(graft, "l_elbow").lerp(bone_position(graft, "l_fist"), 0.5)
	var hit = knight.pick(forearm + Vector3.RIGHT, forearm)
	check_equal(hit.get("bone"), &"UpperArm_L/l_elbow", "the picked bone")
	check_equal(knight.sever(hit.bone).source_bone, &"l_elbow", "cut on the graft")
	check_equal(Array(knight.get_stumps()), [&"UpperArm_L/l_elbow"], "its stump")
	var upper_arm = knight.sever("UpperArm_L")
	check_equal([upper_arm.source_bone, Array(knight.get_stumps())], [&"l_arm", [&"UpperArm_L"]], "taken off whole")
	check_equal([ogre.attach(upper_arm, "l_arm"), Array(ogre.get_stumps())], [OK, [&"l_elbow"]], "back on its owner")


func test_a_limb_takes_its_graft_and_its_props_along():
	var knight = add_character(KNIGHT)
	var ogre = add_character(OGRE, "walk", Vector3(3, 0, 0))
	var holder = add(BoneAttachment3D.new(), {"bone_name": "Forearm_R"}, skeleton_of(knight.get_parent()))
	var shield = add(MeshInstance3D.new(), {"mesh": BoxMesh.new(), "scale": Vector3.ONE * 0.2}, holder)
	knight.sever("Hand_R").free()
	knight.attach(ogre.sever("r_fist"), "Hand_R")
	await frames(3)
	var before = area(skin_of(knight.get_parent()))
	var arm = knight.sever("UpperArm_R")
	check_near(area(skin_of(knight.get_parent()) + skin_of(arm)), before, 1e-3, "nothing is lost or doubled")
	check_equal(
		[shield.is_visible_in_tree(), shield.can_process(), meshes_of(arm).size()], [false, false, 3], "what left"
	)
	await seconds(0.5)
	check(bounds(skin_of(arm)).size.length() < 1.5, "it all falls together")
	knight.attach(arm, "UpperArm_R")
	check(shield.is_visible_in_tree() and not knight.is_severed("Hand_R"), "it all comes back")


func test_restoring_or_removing_the_node_puts_everything_back():
	var knight = add_character(KNIGHT)
	var model = knight.get_parent()
	var original = meshes_of(model)[0].mesh
	var node_count = skeleton_of(model).get_child_count(true)
	for undo in [knight.restore_all, knight.free]:
		knight.sever("Head").free()
		knight.attach(knight.sever("Shin_L"), "Head")
		knight.recoil("Chest", Vector3.BACK * 20)
		model.reparent(add(Node3D.new()))
		check(knight.is_severed("Shin_L"), "re-parenting keeps the cuts")
		undo.call()
		await frames(2)
		check_equal(
			[meshes_of(model)[0].mesh, skeleton_of(model).get_child_count(true)], [original, node_count], "the model"
		)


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


func test_a_cut_starts_from_the_pose_that_modifiers_show():
	var knight = add_character(KNIGHT)
	player_of(knight.get_parent()).stop(true)
	var marker = add(BoneAttachment3D.new(), {"bone_name": "Hand_R"}, skeleton_of(knight.get_parent()))
	knight.recoil("Hand_R", Vector3(0, 0, 20))
	await frames(6)
	check_near(
		bone_position(skeleton_of(knight.sever("Forearm_R")), "Hand_R"), marker.global_position, 1e-3, "the hand"
	)


func test_a_character_can_be_cut_while_its_level_becomes_ready():
	var level = Node3D.new()
	var knight = add(DismemberableSkeleton.new(), {}, add(load(KNIGHT).instantiate(), {}, level))
	var limbs = []
	knight.get_parent().ready.connect(func(): limbs.append(knight.sever("Head")))
	add(level)
	await frames(2)
	check_equal(limbs[0].get_parent(), level, "the limb's parent")


func test_handlers_may_call_back_and_free_the_limb():
	var knight = add_character(KNIGHT)
	knight.severed.connect(func(bone, limb): knight.attach(limb, bone), CONNECT_ONE_SHOT)
	knight.sever("Head")
	check(not knight.is_severed("Head"), "attached by the handler")
	knight.severed.connect(func(_bone, limb): limb.free(), CONNECT_ONE_SHOT)
	check_equal(knight.sever("Head"), null, "a limb that the handler freed")


func test_bad_input_is_named_and_changes_nothing():
	var knight = add_character(KNIGHT)
	var arm = knight.sever("Forearm_L")
	var mesh = meshes_of(knight.get_parent())[0].mesh
	var calls = {
		"There is no bone 'Tail'": [knight.sever.bind("Tail"), null],
		"The nearest are Shin_R": [knight.sever.bind("shin.r"), null],
		"'Hand_L' is severed, so it cannot be pushed": [knight.recoil.bind("Hand_L", Vector3.UP), null],
		"There is no bone 'Head/Head'": [knight.sever.bind("Head/Head"), null],
		"'Hand_L' is already severed": [knight.sever.bind("Hand_L"), null],
		"'Hips' is the root bone": [knight.sever.bind("Hips"), null],
		"`along` cannot be NaN": [knight.sever.bind("Head", NAN), null],
		"'Head' is no open stump": [knight.attach.bind(arm, "Head"), ERR_ALREADY_IN_USE],
		"`limb` is null": [knight.attach.bind(null, "Forearm_L"), ERR_INVALID_PARAMETER],
		"`impulse` is NaN": [knight.recoil.bind("Head", Vector3.ONE * NAN), null],
		"would take the whole limb": [arm.sever.bind("Forearm_L"), null],
		"It holds no limb": [add(SeveredLimb.new()).sever.bind("Head"), null],
	}
	for message in calls:
		expect_message(message)
		check_equal(calls[message][0].call(), calls[message][1], message)
	check_equal([meshes_of(knight.get_parent())[0].mesh, knight.attach(arm, "Forearm_L")], [mesh, OK], "afterwards")
	expect_message("It has no Skeleton3D")
	add(DismemberableSkeleton.new(), {}, add(Node3D.new()))
	expect_message("moves no mesh")
	add(DismemberableSkeleton.new(), {}, add(Skeleton3D.new()))
	await frames(2)
