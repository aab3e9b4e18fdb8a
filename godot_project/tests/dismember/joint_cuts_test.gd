extends "skinning.gd"
## Where `sever` cuts at a joint.


## How far the farthest corner lies from the plane that the triangles have on average.
func _unevenness(corners):
	var plane = Plane(leak(corners).normalized(), corners[0])
	return Array(corners).reduce(func(most, corner): return maxf(most, absf(plane.distance_to(corner))), 0.0)


func test_a_head_comes_off_through_the_neck_with_all_of_its_face():
	var fighter = add_character(FIGHTER, "")
	var model = fighter.get_parent()
	var neck = bone_position(skeleton_of(model), "Neck")
	var is_in_face = func(point): return point.y > neck.y + 0.03 and point.z > neck.z + 0.09
	check(Array(skin_of(model)).any(is_in_face), "control: it has a face")
	var head = fighter.sever("Head")
	check(not Array(skin_of(model)).any(is_in_face), "none of the face stays")
	check(bounds(skin_of(head)).position.y > neck.y - 0.02, "none of the chest leaves")
	for side in [model, head]:
		check_near(sqrt(area(caps_of(side)) / PI), 0.06, 0.015, "the cap's radius is a neck's")


func test_hair_that_hangs_on_the_back_leaves_whole_with_the_head():
	var model = load(FIGHTER).instantiate()
	var skeleton = skeleton_of(model)
	var top = skeleton.get_bone_global_rest(skeleton.find_bone("Head")).origin + Vector3(0, 0.1, -0.13)
	var builder = SurfaceTool.new()
	builder.begin(Mesh.PRIMITIVE_TRIANGLES)
	for row in 10:
		for corner in [Vector2(-1, 0), Vector2(1, 0), Vector2(1, 1), Vector2(-1, 0), Vector2(1, 1), Vector2(-1, 1)]:
			var drop = (row + corner.y) / 10.0
			builder.set_bones([skeleton.find_bone("Head"), skeleton.find_bone("UpperChest"), 0, 0])
			builder.set_weights([1.0 - drop, drop, 0.0, 0.0])
			builder.add_vertex(top + Vector3(0.06 * corner.x, -0.4 * drop, 0))
	var skin = skeleton.create_skin_from_rest_transforms()
	var hair = add(MeshInstance3D.new(), {"mesh": builder.commit(), "skin": skin, "skeleton": ^".."}, skeleton)
	var whole = hair.mesh
	var head = add_character(model, "").sever("Head")
	check(whole in meshes_of(head).map(func(each): return each.mesh), "the head has all of it")


func test_each_joint_is_cut_flat_and_near_it_with_a_cap_on_both_sides():
	var rigs = {
		FIGHTER: ["Head", "Spine", "LeftUpperArm", "RightLowerArm", "LeftHand", "RightUpperLeg", "LeftLowerLeg"],
		KNIGHT: ["Head", "Spine", "UpperArm_L", "Forearm_R", "Thigh_L", "Shin_R"],
	}
	for rig in rigs:
		var character = add_character(rig, "")
		var model = character.get_parent()
		for bone in rigs[rig]:
			var limb = character.sever(bone)
			var caps = [caps_of(model), caps_of(limb)]
			if check(area(caps[0]) > 1e-3 and area(caps[1]) > 1e-3, bone + " has caps"):
				check_near(_unevenness(caps[1]), 0.0, 0.01, bone + "'s cap is flat")
			check_near(character.get_stump_position(bone), bone_position(skeleton_of(model), bone), 0.15, bone)
			character.attach(limb, bone)


func test_a_point_between_a_joint_and_its_cut_gives_that_cut():
	var fighter = add_character(FIGHTER, "")
	var areas = []
	for along in [0.0, 0.02]:
		var leg = fighter.sever("LeftUpperLeg", along)
		areas.append(area(skin_of(leg)))
		fighter.attach(leg, "LeftUpperLeg")
	check_near(areas[1], areas[0], 1e-5, "the leg's skin")
