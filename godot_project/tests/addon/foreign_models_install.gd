extends "../dismember/skinning.gd"
## Other people's models, in a project that holds nothing but the addon.

## For each rig: its walk if it has one, and a limb.
const RIGS = {
	"cesium_man": ["Animation", "leg_joint_L_2"],
	"fox": ["Walk", "b_LeftLeg01_015"],
	"mannequiny": ["run_root_001", "upperarm.l"],
	"knight": ["Walking_A", "upperarm.r"],
	"robot_expressive": ["Walking", "UpperArmL_17"],
	"worker": ["", "UpperLeg.R"],
	"trex": ["Armature|TRex_Walk", "BackUpLeg.L"],
}


func _add_rig(rig):
	var model = load_model("rigs/%s.glb" % rig)
	return add_character(model, RIGS[rig][0]) if model else null


func test_each_rig_loses_and_regains_a_limb_while_it_walks():
	for rig in RIGS:
		var character = _add_rig(rig)
		if character == null:
			return
		var model = character.get_parent()
		var originals = meshes_of(model).map(func(instance): return instance.mesh)
		await seconds(0.3)
		var before = area(skin_of(model))
		var limb = character.sever(RIGS[rig][1])
		check_near(area(skin_of(model) + skin_of(limb)) / before, 1.0, 0.005, rig + "'s skin")
		check(area(skin_of(limb)) > 0.01 * before, rig + "'s limb has skin")
		var heights = []
		for body in bodies_of(limb):
			body.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
		for moment in 3:
			await frames(15)
			heights.append(limb.get_center_of_mass().y)
		var gravity = (2.0 * heights[1] - heights[0] - heights[2]) / 0.25 ** 2
		check_near(gravity, 9.8, 1.0, rig + "'s limb falls, at whatever speed it left with")
		check_equal(character.attach(limb, RIGS[rig][1]), OK, rig + " regains it")
		check_equal(meshes_of(model).map(func(instance): return instance.mesh), originals, rig + "'s meshes")
		model.free()


## A bone is refused only if it is the root or no vertex has most of its weight on it or below it.
func test_every_bone_of_each_rig_is_cut_cleanly_or_has_nothing_to_cut():
	for rig in RIGS:
		var character = _add_rig(rig)
		if character == null:
			return
		var model = character.get_parent()
		var skeleton = skeleton_of(model)
		await seconds(0.3)
		var before = skin_of(model)
		var whole = {"area": area(before), "leak": leak(before), "size": bounds(before).size.y}
		var is_closed = rig in ["cesium_man", "fox"]
		var fleshed = _fleshed_bones(model)
		var refused = []
		for bone in skeleton.get_bone_count():
			var bone_name = skeleton.get_bone_name(bone)
			if not character.can_sever(bone_name) and bone in fleshed:
				refused.append(bone_name)
			var along = [0.0, 0.4][bone % 2]
			if character.can_sever(bone_name, along):
				var limb = character.sever(bone_name, along)
				var after = skin_of(model) + skin_of(limb)
				var what = "%s at %s %s: " % [rig, bone_name, along]
				check_near(area(after) / whole.area, 1.0, 2e-4, what + "the skin's area")
				if bone % 5 == 0:
					check_equal(count_strays(before, after, 1e-3 * whole.size / 1.8), 0, what + "vertices that moved")
				if is_closed:
					check_near(leak(skin_of(limb, true)) / whole.area, Vector3.ZERO, 1e-5, what + "holes")
				check_equal(character.attach(limb, character.get_stumps()[0]), OK, what + "healing")
		check(refused.size() <= 1, "%s: only its root is refused, not %s" % [rig, refused])
		check_equal(skin_of(model, true), before, rig + " is as it was")
		model.free()


func _fleshed_bones(model):
	var bones = {}
	for instance in meshes_of(model):
		if instance.get_parent() is BoneAttachment3D:
			bones[instance.get_parent().bone_idx] = true
		for surface in instance.mesh.get_surface_count() if instance.skin else 0:
			var arrays = instance.mesh.surface_get_arrays(surface)
			for slot in arrays[Mesh.ARRAY_WEIGHTS].size():
				if arrays[Mesh.ARRAY_WEIGHTS][slot] > 0.5:
					var bind = arrays[Mesh.ARRAY_BONES][slot]
					var named = skeleton_of(model).find_bone(instance.skin.get_bind_name(bind))
					bones[named if named >= 0 else instance.skin.get_bind_bone(bind)] = true
	return bones


func test_each_rig_takes_the_next_ones_limb():
	var rigs = RIGS.keys()
	for index in rigs.size():
		var pair = [rigs[index - 1], rigs[index]]
		var characters = pair.map(_add_rig)
		if null in characters:
			return
		# Sizes are those of the limbs, not of what they hold.
		for sword in find_children("*Sword*", "MeshInstance3D", true, false):
			sword.hide()
		var stump = RIGS[pair[0]][1]
		var own = characters[0].sever(stump)
		var own_size = bounds(skin_of(own)).size.length()
		var socket = characters[0].get_stump_position(stump)
		own.free()
		check_equal(characters[0].attach(characters[1].sever(RIGS[pair[1]][1]), stump), OK, str(pair))
		var box = bounds(skin_of(graft_of(characters[0])))
		check(box.grow(0.1 * own_size).has_point(socket), "%s: it is at the stump" % [pair])
		check_near(log(box.size.length() / own_size), 0.0, log(2.0), "%s: its size" % [pair])
		for character in characters:
			character.get_parent().free()


## Its head and torso are each split into open meshes, whose edges lie near its joints.
func test_the_robots_stumps_are_at_its_joints():
	var robot = _add_rig("robot_expressive")
	if robot == null:
		return
	var height = bounds(skin_of(robot.get_parent())).size.y
	for bone in ["UpperArmL_17", "ShoulderR_35", "UpperLegR_60", "Head_12"]:
		robot.sever(bone).free()
		var joint = bone_position(skeleton_of(robot.get_parent()), bone)
		check_near(robot.get_stump_position(bone), joint, 0.05 * height, bone)


func test_a_foot_on_an_ik_control_leaves_with_its_leg():
	var trex = _add_rig("trex")
	if trex:
		trex.sever("BackUpLeg.L")
		check_equal(["BackFoot.L", "BackFoot.R"].map(trex.is_severed), [true, false], "feet")


func test_a_grafted_arm_is_as_long_as_the_arm_and_not_as_its_sword():
	var characters = ["knight", "mannequiny"].map(_add_rig)
	if null in characters:
		return
	var host = skeleton_of(characters[0].get_parent())
	var wrist = bone_position(host, "hand.r")
	var arm_length = bone_position(host, "upperarm.r").distance_to(wrist)
	characters[0].sever("upperarm.r").free()
	characters[0].attach(characters[1].sever("upperarm.r"), "upperarm.r")
	check_near(bone_position(graft_of(characters[0]), "hand.r"), wrist, 0.4 * arm_length, "the new hand")


func test_whatever_is_picked_on_a_rigid_head_can_be_severed():
	var robot = _add_rig("robot_expressive")
	if robot == null:
		return
	var top = bounds(skin_of(robot.get_parent())).end.y
	var hit = robot.pick(Vector3(0, top - 0.4, 9), Vector3(0, top - 0.4, -9))
	check(hit.along > 0.5, "the upper half was hit: %s" % hit)
	check(robot.sever(hit.bone, hit.along) != null and robot.is_severed("Head_12"), "the head is off")


## By the divergence theorem, which is exact for a closed mesh.
func _enclosed_volume(faces):
	var volume = 0.0
	for first in range(0, faces.size(), 3):
		volume += faces[first].dot(faces[first + 2].cross(faces[first + 1])) / 6.0
	return volume


func test_a_skinned_hull_lies_where_its_rest_pose_is_drawn():
	add(WaterVolume.new(), {"position": Vector3(0, 50, 0), "size": Vector3.ONE * 200})
	for rig in ["cesium_man", "mannequiny", "trex", "fox"]:
		var model = load_model("rigs/%s.glb" % rig)
		if model == null:
			return
		var body = add(RigidBody3D.new(), {"freeze": true})
		skeleton_of(add(model, {"scale": Vector3.ONE * 0.1}, body)).reset_bone_poses()
		var floater = add(Floater.new(), {"hull_mesh": meshes_of(model)[0].mesh, "density": 500.0}, body)
		await frames(3)
		var drawn = skin_of(model)
		var has_open_edges = rig == "mannequiny"
		if not has_open_edges:
			check_near(floater.get_volume() / _enclosed_volume(drawn), 1.0, 0.005, rig + "'s volume")
		var box = bounds(drawn)
		check_near(floater.get_center_of_buoyancy(), box.get_center(), 0.2 * box.size.length(), rig + "'s centre")


func test_meshes_float_as_hulls():
	add(WaterVolume.new(), {"size": Vector3(200, 50, 200)})
	var floaters = []
	for path in ["rigs/cesium_man", "rigs/mannequiny", "hulls/rowing_boat", "hulls/viking_boat"]:
		var model = load_model(path + ".glb")
		if model == null:
			return
		var body = add(RigidBody3D.new(), {"position": Vector3(floaters.size() * 20, 0, 0)})
		var instance = meshes_of(add(model, {}, body))[0]
		var shape = make(
			ConvexPolygonShape3D.new(),
			{"points": body.global_transform.inverse() * instance.global_transform * instance.mesh.get_faces()}
		)
		add(CollisionShape3D.new(), {"shape": shape}, body)
		floaters.append(add(Floater.new(), {"hull_mesh": instance.mesh, "density": 400.0}, body))
	await seconds(30)
	for floater in floaters:
		check_near(floater.get_submerged_volume() / floater.get_volume(), 0.4, 0.004, "the share under water")
