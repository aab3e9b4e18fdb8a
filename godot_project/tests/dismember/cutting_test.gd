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


func test_a_plane_cuts_one_leg_exactly_there_and_nothing_else():
	var knight = add_character(KNIGHT)
	await seconds(0.3)
	var before = skin_of(knight.get_parent())
	var plane = Plane(Vector3(0.4, 1, 0.2).normalized(), Vector3(0.1, 0.3, 0))
	check_equal([knight.can_slice("Thigh_L", plane), knight.can_slice("Head", plane)], [true, false], "what it crosses")
	var limb = knight.slice("Thigh_L", plane)
	check_equal(
		[limb.can_slice("Shin_L", Plane(0, 1, 0, 0.2)), limb.can_slice("Shin_L", Plane())], [true, false], "again"
	)
	check_near(limb.get_mass(), bodies_of(limb).reduce(func(sum, body): return sum + body.mass, 0.0), 1e-4, "its mass")
	check_equal([limb.source_bone, knight.is_severed("Foot_R")], [&"Shin_L", false], "the bone that it crosses")
	var heights = Array(skin_of(limb)).map(plane.distance_to)
	check_near(heights.max(), 0.0, 1e-3, "the limb ends at the plane")
	var after = skin_of(knight.get_parent()) + skin_of(limb)
	check_equal(count_strays(before, after, 1e-3), 0, "vertices that moved")
	check_near(area(after) / area(before), 1.0, 1e-4, "the skin's area")
	var foot = limb.slice("Shin_L", Plane(Vector3(-0.3, 1, 0).normalized(), Vector3(0.1, 0.2, 0)))
	await seconds(0.3)
	for side in [knight.get_parent(), limb, foot]:
		check_near(leak(skin_of(side, true)), Vector3.ZERO, 1e-5, "closed as it moves on")
	check_equal([knight.attach(limb, "Shin_L"), knight.attach(foot, knight.get_stumps()[0])], [OK, OK], "healing")
	check_equal([knight.get_stumps().size(), skin_of(knight.get_parent(), true).size()], [0, before.size()], "whole")


func test_an_animation_tree_and_a_modifier_go_on_through_a_cut():
	var knight = add_character(KNIGHT, "")
	var model = knight.get_parent()
	var walk = make(AnimationNodeAnimation.new(), {"animation": "walk"})
	add(AnimationTree.new(), {"tree_root": walk, "anim_player": player_of(model).get_path()}, model)
	var target = add(Marker3D.new(), {"position": Vector3(5, 1.5, 0)})
	add(LookAtModifier3D.new(), {"bone_name": "Head", "target_node": target.get_path()}, skeleton_of(model))
	var markers = [marker_on(knight, "Head"), marker_on(knight, "Foot_R")]
	await seconds(0.2)
	knight.attach(knight.sever("Forearm_L"), "Forearm_L")
	knight.sever("Shin_L")
	var foot = markers[1].global_position
	target.position.x = -5
	await seconds(0.4)
	check(markers[0].global_basis.z.x < -0.9 and markers[1].global_position.distance_to(foot) > 0.1, "both go on")


func test_a_light_leaves_with_its_bone_and_clothes_put_on_later_are_cut_too():
	var knight = add_character(KNIGHT)
	var torch = add(
		OmniLight3D.new(), {"light_color": Color.RED, "position": Vector3.UP * 0.1}, marker_on(knight, "Hand_R")
	)
	await frames(2)
	var copy = knight.sever("Forearm_R").find_children("*", "OmniLight3D", true, false)[0]
	check_equal(
		[torch.is_visible_in_tree(), copy.is_visible_in_tree(), copy.light_color], [false, true, Color.RED], "lights"
	)
	check_near(copy.global_position, torch.global_position, 1e-3, "the copy")
	var bare = area(skin_of(knight.get_parent()))
	var clothes = meshes_of(add(load(KNIGHT).instantiate()))[0]
	clothes.owner = null
	clothes.reparent(skeleton_of(knight.get_parent()), false)
	await frames(1)
	check_near(area(skin_of(knight.get_parent())) / bare, 2.0, 0.1, "the clothes lack a forearm")
	check(meshes_of(knight.get_parent()).all(func(mesh): return mesh.mesh.resource_path == ""), "both are cut")


func test_an_effect_sprays_from_both_sides_and_can_be_replaced_or_turned_off():
	var knight = add_character(KNIGHT, "")
	var found = func(type): return find_children("*", type, true, false)
	knight.sever("Hand_L")
	await frames(2)
	check(found.call("CPUParticles3D").size() >= 2, "blood")
	check(found.call("CPUParticles3D").all(func(particles): return particles.emitting), "it flows")
	await seconds(knight.cut_effect_seconds)
	check_equal(found.call("CPUParticles3D"), [], "afterwards")
	knight.cut_scene = PackedScene.new()
	knight.cut_scene.pack(add(Marker3D.new()))
	found.call("Marker3D")[0].free()
	knight.sever("Forearm_R", 0.5).process_mode = Node.PROCESS_MODE_DISABLED
	await frames(2)
	for index in 2:
		var marker = found.call("Marker3D")[index]
		check_near(marker.global_position, knight.get_stump_position("Forearm_R"), 1e-3, "at the cut")
		check_near(marker.global_basis.y.normalized(), [Vector3.LEFT, Vector3.RIGHT][index], 0.01, "out of the cut")
	knight.cut_effect = 0
	knight.sever("Head")
	await frames(2)
	check_equal(found.call("Marker3D").size(), 2, "turned off")


func test_limbs_go_when_they_are_too_many_or_too_old_unless_they_are_kept():
	var knight = add_character(KNIGHT)
	knight.limb_budget = 2
	knight.limb_lifetime = 2.0
	var limbs = [knight.sever("Hand_L"), knight.sever("Hand_R")]
	limbs[0].persistent = true
	limbs[1].hold(add(Marker3D.new()))
	limbs += ["Foot_L", "Foot_R", "Head"].map(knight.sever)
	var heard = []
	limbs[2].expired.connect(heard.append.bind("expired"))
	var size = area(skin_of(limbs[2]))
	await seconds(0.2)
	check_near(area(skin_of(limbs[2])) / size, 0.25, 0.08, "half its size, halfway through fading")
	await seconds(0.5)
	check_equal(
		[limbs.map(is_instance_valid), heard], [[true, true, false, true, true], ["expired"]], "over the budget"
	)
	await seconds(2)
	check_equal(limbs.map(is_instance_valid), [true, true, false, false, false], "too old")


func test_rounds_of_cutting_and_grafting_leave_no_objects_behind():
	var characters = [add_character(KNIGHT), add_character(OGRE)]
	var counts = []
	for turn in 30:
		characters[0].restore_all()
		characters[0].sever("Head").queue_free()
		characters[0].attach(characters[1].sever("l_arm", 0.3), "Head")
		await frames(1)
		characters[1].attach(characters[0].sever("Head"), "l_arm")
		await frames(3)
		counts.append(Performance.get_monitor(Performance.OBJECT_COUNT))
	check_equal(counts[-1], counts[2], "objects")


## Levels of detail and shaders go by the scale of a mesh's node.
func test_a_limb_is_drawn_at_the_scale_of_its_armature():
	var model = load(KNIGHT).instantiate()
	skeleton_of(model).scale = Vector3.ONE * 3.0
	var limb = add_character(model).sever("UpperArm_L")
	check_near(meshes_of(limb)[0].global_basis.get_scale(), Vector3.ONE * 3.0, 1e-3, "its scale")


## The engine's own expansion of the mesh is the reference.
func test_a_compressed_mesh_keeps_its_attributes_through_a_cut():
	var arrays = CylinderMesh.new().get_mesh_arrays()
	var uvs = Array(arrays[Mesh.ARRAY_TEX_UV])
	arrays[Mesh.ARRAY_TEX_UV2] = PackedVector2Array(uvs.map(func(uv): return uv * 3.0 - Vector2.ONE))
	arrays[Mesh.ARRAY_COLOR] = PackedColorArray(uvs.map(func(uv): return Color(uv.x, uv.y, 0.5)))
	var mesh = ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, [], {}, Mesh.ARRAY_FLAG_COMPRESS_ATTRIBUTES)
	var skeleton = add(Skeleton3D.new(), {}, add(Node3D.new()))
	var robot = add(DismemberableSkeleton.new(), {}, skeleton.get_parent())
	for bone in 3:
		skeleton.add_bone(str(bone))
		skeleton.set_bone_parent(bone, bone - 1)
		skeleton.set_bone_rest(bone, Transform3D(Basis(), Vector3.UP * 2.0))
		add(MeshInstance3D.new(), {"mesh": mesh, "position": Vector3.UP}, marker_on(robot, str(bone)))
	skeleton.reset_bone_poses()
	robot.sever("1", 0.5)
	var cut = meshes_of(skeleton)[1].mesh.surface_get_arrays(0)
	var whole = mesh.surface_get_arrays(0)
	var describe = func(surface, vertex):
		var tangent = surface[Mesh.ARRAY_TANGENT].slice(4 * vertex, 4 * vertex + 4)
		var slots = [Mesh.ARRAY_VERTEX, Mesh.ARRAY_NORMAL, Mesh.ARRAY_TEX_UV, Mesh.ARRAY_TEX_UV2]
		var values = slots.map(func(slot): return surface[slot][vertex])
		return values + [Vector4(tangent[0], tangent[1], tangent[2], tangent[3])]
	var lowest = range(whole[0].size()).filter(func(vertex): return whole[0][vertex].y < -0.9)
	var kept = range(cut[0].size()).filter(func(vertex): return cut[0][vertex].y < -0.9)
	check(meshes_of(skeleton)[1].mesh != mesh and kept.size() == lowest.size(), "the lower end is kept")
	for vertex in kept.slice(0, kept.size(), 7):
		var own = describe.call(cut, vertex)
		var is_same = func(other):
			var expected = describe.call(whole, other)
			var is_near = range(5).all(func(slot): return own[slot].distance_to(expected[slot]) < 1e-3)
			return is_near and cut[Mesh.ARRAY_COLOR][vertex] == whole[Mesh.ARRAY_COLOR][other]
		check(lowest.any(is_same), "%s is one of the mesh's vertices" % [own])
