extends "dividing.gd"

const RIGS = ["cesium_man", "fox", "mannequiny", "knight", "robot_expressive", "worker", "trex"]


func _check_cut(body, normal, title):
	var before = skin_of(level_of(body))
	var box = bounds(before)
	var plane = Plane(normal.normalized(), box.get_center())
	var pieces = body.cut(plane)
	var after = skin_of(level_of(body))
	check(not pieces.is_empty(), title + ": something comes off")
	check_near(area(after) / area(before), 1.0, 0.003, title + ": the skin's area")
	var closed = skin_of(level_of(body), true)
	check_near(volume(closed, box.get_center()) / volume(before, box.get_center()), 1.0, 0.01, title + ": the volume")
	check_equal(count_strays(before, after, 0.001 * box.size.length()), 0, title + ": vertices that have jumped")
	for piece in pieces + [body.get_parent()]:
		check(overhang(piece, plane) < 0.012 * box.size.length(), title + ": a piece lies on both sides")
	level_of(body).free()


func test_a_plane_keeps_skin_and_volume_and_parts_its_two_sides():
	for model in [FIGHTER, KNIGHT, WOLF]:
		for normal in [Vector3.UP, Vector3.RIGHT, Vector3(1, 1, 0.6)]:
			_check_cut(await add_still(model), normal, "%s across %s" % [model.get_file(), normal])


func test_other_peoples_rigs_are_cut_as_well():
	for index in RIGS.size():
		var model = load_model("rigs/%s.glb" % RIGS[index])
		if model:
			_check_cut(await add_still(model), Vector3(0.4, 1, 0).rotated(Vector3.BACK, index), RIGS[index])


func test_each_leg_is_a_closed_piece_with_a_ragdoll_that_can_be_cut_and_grafted():
	var body = await add_still(FIGHTER)
	var names = []
	body.severed.connect(func(bone, _limb): names.append(bone))
	var legs = body.cut(Plane(Vector3.UP, 0.65))
	var thighs = body.get_anatomy().legs.map(func(leg): return leg[0])
	check(
		names.size() == 2 and thighs.all(func(it): return it in names and body.is_severed(it)), "stumps: %s" % [names]
	)
	for leg in legs:
		check(bodies_of(leg).size() > 1 and leak(skin_of(leg, true)).length() < 1e-4, "a jointed, closed leg")
	check_equal(legs[0].cut(Plane(Vector3.UP, 0.25)).size(), 1, "pieces of a leg")
	check_equal([body.attach(legs[0], names[1]), body.attach(legs[1], names[0])], [OK, OK], "each on the other's stump")


func test_the_pieces_share_the_mass_and_the_kept_bone_stays():
	var body = await add_still(OGRE)
	body.kept_bone = &"skull"
	var pieces = body.cut(Plane(Vector3.UP, body.get_ragdoll_position() + Vector3.UP * 0.15))
	body.ragdoll()
	var masses = bodies_of(level_of(body)).reduce(func(sum, it): return sum + it.mass, 0.0)
	check_near(masses, body.mass, 0.02 * body.mass, "the mass of all")
	check(
		not body.is_severed("skull") and body.is_severed("l_hip") and pieces.size() > 0, "the top half is the character"
	)


func test_a_held_prop_is_cut_and_comes_back_whole():
	var body = await add_still(FIGHTER)
	var hand = marker_on(body, "RightHand")
	var pole = make(BoxMesh.new(), {"size": Vector3(0.04, 3.0, 0.04)})
	var instance = add(MeshInstance3D.new(), {"mesh": pole}, hand)
	await frames(2)
	instance.global_basis = Basis.IDENTITY
	var tips = body.cut(Plane(Vector3.UP, instance.global_position + Vector3.UP * 1.3))
	check_equal(tips.size(), 1, "pieces")
	check_near(bounds(skin_of(tips[0])).size.y, 0.2, 0.002, "the tip's length")
	check_near(bounds(skin_of(hand)).size.y, 2.8, 0.002, "what the hand holds")
	body.restore_all()
	check(instance.mesh == pole and hand.visible, "the pole is whole")


func test_no_level_swing_at_the_trunk_is_refused_or_strays_from_its_plane():
	var body = await add_still(FIGHTER)
	for step in 12:
		var height = 0.9 + 0.045 * step
		var pieces = body.cut_swept(
			Vector3(-1, height, -1), Vector3(-1, height, 1), Vector3(1, height, -1), Vector3(1, height, 1)
		)
		var left = bounds(skin_of(body.get_parent()))
		var is_top_gone = body.is_severed(body.get_anatomy().head)
		check_near(left.end.y if is_top_gone else left.position.y, height, 0.02, "where the character ends")
		pieces.map(func(piece): piece.free())
		body.restore_all()


func test_a_sweep_through_one_leg_spares_the_other():
	var body = await add_still(KNIGHT)
	var pieces = []
	for step in 8:
		var ends = [0.8 - 0.1 * step, 0.7 - 0.1 * step].map(func(x): return [Vector3(x, 0.4, -1), Vector3(x, 0.4, 1)])
		pieces += body.cut_swept(ends[0][0], ends[0][1], ends[1][0], ends[1][1])
	check_equal([pieces.size(), body.is_severed("Foot_L"), body.is_severed("Foot_R")], [1, true, false], "what is gone")


func test_a_slice_lies_in_its_plane_or_is_refused():
	var body = await add_still(FIGHTER)
	var random = make(RandomNumberGenerator.new(), {"seed": 2})
	var made = 0
	for attempt in 40:
		var bone = ["Spine", "Chest", "LeftUpperArm", "LeftUpperLeg", "RightLowerArm"][attempt % 5]
		var normal = Vector3(random.randfn(), random.randfn(), random.randfn()).normalized()
		var plane = Plane(Vector3.RIGHT if attempt < 2 else normal, body.get_bone_transform(bone) * Vector3(0, 0.08, 0))
		if body.can_slice(bone, plane):
			var limb = body.slice(bone, plane)
			var heights = Array(caps_of(limb)).map(func(corner): return absf(plane.distance_to(corner)))
			check(heights.max() < 0.05, "%s is cut %s m from %s" % [bone, heights.max(), plane])
			made += 1
			limb.free()
			body.restore_all()
	check(made > 24, "slices that were made: %d" % made)


func test_a_burst_leaves_nothing_standing_and_shares_its_impulse():
	var body = await add_still(FIGHTER)
	var before = area(skin_of(level_of(body)))
	var pieces = body.gib(Vector3.UP, 210.0)
	check(pieces.size() > 7 and skin_of(body.get_parent()).is_empty(), "%d pieces, and no body" % pieces.size())
	check_near(area(skin_of(level_of(body))) / before, 1.0, 0.003, "the skin's area")
	for piece in pieces:
		var momentum = bodies_of(piece).reduce(func(sum, it): return sum + it.linear_velocity * it.mass, Vector3.ZERO)
		check_near(momentum.length() / piece.get_mass(), 210.0 / 70.0, 0.8, "the speed of " + piece.source_bone)
	body.ragdoll()
	check_equal(bodies_of(body.get_parent()), [], "the bodies of what is gone")
	body.restore_all()
	check_near(area(skin_of(body.get_parent())), before, 1e-4, "its skin, restored")
	check(
		body.gib(body.get_bone_transform("LeftLowerLeg").origin, Vector3.UP * 9.0, 0.05).size() in [1, 2],
		"a leg bursts"
	)
	check(body.is_ragdoll() and not body.is_severed("RightFoot"), "the rest falls")


func test_a_sleeve_has_a_cap_of_its_own_cloth_round_the_flesh():
	var body = await add_still(FIGHTER)
	var skeleton = skeleton_of(body.get_parent())
	var original = meshes_of(skeleton)[0]
	var arrays = original.mesh.surface_get_arrays(0)
	for vertex in arrays[Mesh.ARRAY_VERTEX].size():
		arrays[Mesh.ARRAY_VERTEX][vertex] += arrays[Mesh.ARRAY_NORMAL][vertex] * 0.01
	var coat = add(original.duplicate(), {"mesh": ArrayMesh.new()}, skeleton)
	coat.mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	var cloth = StandardMaterial3D.new()
	coat.mesh.surface_set_material(0, cloth)
	body.cut(Plane(Vector3.RIGHT, 0.0))
	var cap_of = func(node): return node.get_active_material(node.mesh.surface_find_by_name("cap"))
	check(cap_of.call(coat) == cloth and cap_of.call(original) is ShaderMaterial, "the caps' materials")


func test_bad_planes_and_blasts_change_nothing():
	var body = await add_still(KNIGHT)
	var top = bounds(skin_of(body.get_parent())).end.y
	for plane in [Plane(Vector3.UP, 9.0), Plane(Vector3.UP, top - 0.002), Plane(Vector3.UP, -1e30)]:
		check_equal(body.cut(plane), [], "pieces from %s" % plane)
	check_equal(body.cut_swept(Vector3.ZERO, Vector3.UP, Vector3.ZERO, Vector3.UP), [], "pieces from a still blade")
	["has no normal", "end of the blade", "`gib` was ignored", "`wound` was ignored"].map(expect_message)
	body.cut(Plane(Vector3.ZERO, 1.0))
	body.cut_swept(Vector3.INF, Vector3.UP, Vector3.ZERO, Vector3.UP)
	body.gib(Vector3.UP, "hard")
	body.wound(Vector3.UP, Vector3.ZERO)
	check_equal(JSON.parse_string(body.save_state()).character.cuts, [], "its cuts")


func test_a_blade_cuts_the_trunk_once_however_fast_it_and_the_character_meet():
	var body = await add_still(FIGHTER)
	var model = body.get_parent()
	var height = body.get_bone_transform("Spine").origin.y + 0.02
	# The metres that each goes in a frame.
	for steps in [[0.1, 0.08], [0.02, 0.08], [0.0, 0.05], [0.01, 0.0], [0.15, -0.05]]:
		for offset in 7:
			var pieces = []
			var edge = func(frame): return [-1, 1].map(func(x): return Vector3(x, height, 0.5 - steps[0] * frame))
			for frame in 1.0 / (steps[0] + steps[1]):
				model.position.z = steps[1] * (frame + offset / 7.0)
				var ends = edge.call(frame - 1) + edge.call(frame)
				pieces += body.cut_swept(ends[0], ends[1], ends[2], ends[3])
			var heavy = pieces.filter(func(piece): return bounds(skin_of(piece)).size.x > 0.2)
			check(heavy.size() == 1 and body.is_severed("Head"), "%d trunks for %s" % [heavy.size(), steps])
			pieces.map(func(piece): piece.free())
			body.restore_all()


func test_a_swing_carries_the_top_half_clear_of_the_legs_also_on_a_peer():
	add_floor()
	var bodies = [await add_still(FIGHTER), await add_still(FIGHTER)]
	bodies[1].get_parent().position.z = 5.0
	var tops = []
	bodies[0].change_made.connect(bodies[1].apply_change)
	bodies.map(func(body): body.severed.connect(func(_bone, limb): tops.append(limb)))
	bodies[0].cut_swept(Vector3(-1, 1.1, -1), Vector3(-1, 1.1, 1), Vector3(1, 1.1, -1), Vector3(1, 1.1, 1))
	await seconds(0.4)
	check(tops.size() >= 2 and tops.all(func(top): return top.get_center_of_mass().x > 0.25), "they are aside")
