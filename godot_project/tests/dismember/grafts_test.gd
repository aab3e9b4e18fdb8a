extends "skinning.gd"
## A graft's shape, seam, facing and offset, and the host's attachments on it.


func _graft(host, stump, donor, bone, along = 0.0):
	host.sever(stump, along).free()
	check_equal(host.attach(donor.sever(bone, along), stump), OK, "attach")


func _add_sword(character, bone):
	var mesh = make(BoxMesh.new(), {"size": Vector3(0.03, 0.03, 0.9)})
	var properties = {"mesh": mesh, "name": "Sword", "position": Vector3(0, 0.07, 0.4), "rotation": Vector3(0.2, 0, 0)}
	return add(MeshInstance3D.new(), properties, marker_on(character, bone))


func _count_swords(node):
	return meshes_of(node).filter(func(mesh): return mesh.name == &"Sword").size()


## How far a point is from the nearest edge of some triangles.
func _distance_to_edges(point, corners):
	var least = INF
	for index in corners.size():
		var next = corners[index - index % 3 + (index + 1) % 3]
		least = minf(least, point.distance_to(Geometry3D.get_closest_point_to_segment(point, corners[index], next)))
	return least


## How far the worst corner of the graft's cap lies from the edges of the host's.
func _gap(host):
	var own = caps_of(graft_of(host))
	var all = caps_of(host.get_parent())
	return Array(own).map(_distance_to_edges.bind(all.slice(0, all.size() - own.size()))).max()


## The triangles that touch no cap. A seam divides only those that do.
func _skin_off_rim(node):
	var caps = caps_of(node)
	var box = bounds(caps).grow(0.01)
	var is_on_rim = func(point): return box.has_point(point) and _distance_to_edges(point, caps) < 2e-4
	var skin = skin_of(node)
	var triangles = range(0, skin.size(), 3).map(func(first): return Array(skin.slice(first, first + 3)))
	return triangles.filter(func(corners): return not corners.any(is_on_rim))


func test_a_graft_keeps_its_shape_past_a_short_band():
	for pair in [["Head", "skull"], ["LeftUpperArm", "l_arm"], ["RightUpperLeg", "r_hip"]]:
		var ogre = add_character(OGRE, "")
		var limb = add_character(FIGHTER, "").sever(pair[0])
		var before = _skin_off_rim(limb)
		var cut = limb.global_position
		var reach = Array(skin_of(limb)).reduce(func(most, point): return maxf(most, point.distance_to(cut)), 0.0)
		var rim = bounds(caps_of(limb)).grow(0.18 * reach)
		ogre.sever(pair[1]).free()
		ogre.attach(limb, pair[1])
		var after = _skin_off_rim(graft_of(ogre))
		check_equal(after.size(), before.size(), "its triangles")
		var ratios = []
		for index in before.size():
			if not before[index].any(rim.has_point) and area(before[index]) > 1e-6:
				ratios.append(sqrt(area(after[index]) / area(before[index])))
		ratios.sort()
		# Where the rest poses differ, the skin at an elbow or a knee bends as it does in any pose.
		var spread = ratios[ratios.size() * 0.9] / ratios[ratios.size() * 0.1]
		check(ratios.size() > before.size() / 3.0 and spread < 1.05, "%s: sizes spread by %s" % [pair, spread])


func test_a_seam_stays_closed_as_the_host_moves():
	for case in [["Head", "skull", 0.0], ["LeftLowerArm", "l_elbow", 0.0], ["RightLowerLeg", "r_knee", 0.1]]:
		var fighter = add_character(FIGHTER, "crawl")
		await seconds(0.2)
		_graft(fighter, case[0], add_character(OGRE, ""), case[1], case[2])
		for moment in 3:
			await seconds(0.3)
			if moment == 2:
				# Healing cuts its meshes anew.
				fighter.attach(fighter.sever("RightHand"), "RightHand")
			check_near(_gap(fighter), 0.0, 0.001, "%s: the gap" % [case])


func test_a_head_faces_as_its_host_does():
	var model = load(FIGHTER).instantiate()
	skeleton_of(model).rotate_y(PI)
	var host = add_character(model, "")
	_graft(host, "Head", add_character(FIGHTER, ""), "Head")
	var eyes = ["LeftEye", "RightEye"].map(func(eye): return bone_position(graft_of(host), eye))
	check_near((eyes[0] - eyes[1]).normalized(), Vector3.LEFT, 0.01, "from the right eye to the left")


func test_a_sword_in_a_grafted_hand_has_the_grip_size_and_direction_that_it_had():
	var fighters = [add_character(FIGHTER, "punch"), add_character(FIGHTER, "punch")]
	var swords = fighters.map(_add_sword.bind("RightHand"))
	var arm = fighters[0].sever("RightUpperArm")
	check_equal([_count_swords(arm), swords[0].is_visible_in_tree()], [1, false], "it leaves with the arm")
	fighters[0].attach(add_character(OGRE).sever("r_arm"), "RightUpperArm")
	var late = _add_sword(fighters[0], "RightHand")
	for moment in 3:
		await seconds(0.2)
		var hands = fighters.map(func(fighter): return fighter.get_bone_transform("RightHand"))
		check_near(hands[0].origin, bone_position(graft_of(fighters[0]), "r_fist"), 1e-4, "the hand")
		for sword in [swords[0], late]:
			check_near(sword.global_position - hands[0].origin, swords[1].global_position - hands[1].origin, 1e-4, "grip")
			for axis in 3:
				check_near(sword.global_basis[axis], swords[1].global_basis[axis], 1e-4, "the sword's axes")
				check_near(hands[0].basis[axis], hands[1].basis[axis], 1e-4, "the hand's axes")
	late.get_parent().free()
	check_equal([_count_swords(arm), _count_swords(fighters[0].get_parent())], [0, 1], "it is shown once")
	var place = swords[0].global_position
	var hand = fighters[0].sever("RightHand")
	check_equal([_count_swords(hand), _count_swords(fighters[0].get_parent())], [1, 0], "it leaves with the graft")
	await frames(1)
	check_near(hand.find_child("Sword", true, false).global_position, place, 0.2, "its copy")
	fighters[0].restore_all()
	await frames(2)
	check_near(swords[0].global_position, swords[1].global_position, 1e-4, "back in its own hand")


func test_what_a_graft_cannot_carry_stays_hidden():
	var fighter = add_character(FIGHTER, "")
	var props = ["Head", "Head", "LeftHand"].map(func(bone): return _add_sword(fighter, bone))
	props[0].get_parent().owner = fighter.get_parent()
	props[0].owner = fighter.get_parent()
	_graft(fighter, "Head", add_character(OGRE), "skull")
	_graft(fighter, "LeftUpperArm", add_character(OGRE), "skull")
	var shown = props.map(func(prop): return prop.is_visible_in_tree())
	check_equal(shown, [false, true, false], "the model's helmet, the game's hat, and a sword with no hand")


func test_an_offset_moves_turns_and_sizes_a_graft_and_its_seam_stays_closed():
	var fighter = add_character(FIGHTER, "")
	var ogre = add_character(OGRE, "")
	fighter.sever("LeftLowerArm").free()
	var stump = fighter.get_stump_position("LeftLowerArm")
	fighter.attach(ogre.sever("l_elbow"), "LeftLowerArm")
	var hand = fighter.get_bone_transform("LeftHand")
	var first = skin_of(graft_of(fighter))
	var offset = Transform3D(Basis(Vector3.UP, 0.4).scaled(Vector3.ONE * 1.3), Vector3(0.01, 0, 0.02))
	fighter.set_graft_offset("LeftLowerArm", offset)
	var moved = fighter.get_bone_transform("LeftHand")
	check_near(moved.origin, stump + offset * (hand.origin - stump), 1e-4, "the hand")
	check_near(moved.basis.x, hand.basis.x.rotated(Vector3.UP, 0.4), 1e-4, "its axes")
	check_near(_gap(fighter), 0.0, 0.001, "the gap")
	var bad = [
		["NaN or infinity", "LeftLowerArm", offset.translated(Vector3(NAN, 0, 0))],
		["scales unevenly", "LeftLowerArm", offset.scaled(Vector3(1, 2, 1))],
		["out of range", "LeftLowerArm", offset.scaled(Vector3.ZERO)],
		["No graft is on 'Head'", "Head", offset],
	]
	for case in bad:
		expect_message(case[0])
		fighter.set_graft_offset(case[1], case[2])
	check(fighter.get_graft_offset("LeftLowerArm").is_equal_approx(offset), "it is as it was set")
	fighter.set_graft_offset("LeftLowerArm", Transform3D.IDENTITY)
	check_equal(count_strays(first, skin_of(graft_of(fighter)), 1e-4), 0, "vertices that did not go back")


func test_a_prop_in_a_grafted_hand_is_picked_and_is_part_of_the_ragdoll():
	var fighter = add_character(FIGHTER, "")
	var ball = make(SphereMesh.new(), {"radius": 0.1, "height": 0.2})
	var prop = add(MeshInstance3D.new(), {"mesh": ball, "position": Vector3(0, 0, 0.6)}, marker_on(fighter, "RightHand"))
	await frames(2)
	fighter.sever("RightUpperArm").free()
	fighter.attach(add_character(OGRE, "", Vector3.RIGHT * 5).sever("r_arm"), "RightUpperArm")
	await frames(3)
	var center = prop.global_position
	var hit = fighter.pick(center + Vector3(0.003, 2, 0.002), center)
	check_equal([hit.get("is_prop"), hit.get("bone")], [true, &"RightHand"], "what is hit")
	check_near(hit.get("position", Vector3.ZERO), center + Vector3.UP * 0.1, 0.005, "the ball's top")
	fighter.ragdoll(0.0)
	var corners = PackedVector3Array()
	for body in bodies_of(fighter.get_parent()):
		corners += body.global_transform * body.get_child(0).shape.points
	# A hull of a few of its vertices lies inside the ball.
	check_near(bounds(corners).end.z, center.z + 0.075, 0.025, "the front of its shapes")
