extends "joints.gd"
## What is worked out for a rig, and hits on a character that stands.

## Each rig's head, its left knee, and its number of legs. They all face +Z.
const RIGS = {
	"cesium_man": ["Skeleton_neck_joint_2", "leg_joint_L_2", 2],
	"fox": ["b_Head_05", "b_LeftLeg02_016", 4],
	"mannequiny": ["head", "calf.l", 2],
	"knight": ["head", "lowerleg.l", 2],
	"robot_expressive": ["Head_12", "LowerLegL_57", 2],
	"worker": ["Head", "LowerLeg.L", 2],
	"trex": ["Head", "BackLowLeg.L", 2],
}


func _check_anatomy(character, expected, what):
	var anatomy = character.get_anatomy()
	var knee = anatomy.joints.get(expected[1], {})
	check_near(anatomy.forward, Vector3.BACK, 0.01, what + " faces")
	check_equal([anatomy.head, anatomy.legs.size()], [StringName(expected[0]), expected[2]], what)
	check_equal([knee.get("kind"), knee.get("side")], [JointOverride.KIND_HINGE, "left"], what + "'s knee")


func test_the_samples_have_their_heads_legs_and_knees():
	_check_anatomy(add_character(FIGHTER, ""), ["Head", "LeftLowerLeg", 2], "the fighter")
	_check_anatomy(add_character(OGRE), ["skull", "l_knee", 2], "the ogre")
	_check_anatomy(add_character(WOLF), ["head", "hind_lower_l", 4], "the wolf")


func test_other_peoples_rigs_have_theirs():
	for rig in RIGS:
		var model = load_model("rigs/%s.glb" % rig)
		if model:
			_check_anatomy(add_character(model, ""), RIGS[rig], rig)


func test_the_user_overrules_the_facing_and_a_joint():
	var ogre = add_character(OGRE)
	ogre.rest_forward = Vector3.FORWARD
	var fixed = make(JointOverride.new(), {"bone": "l_elbow", "kind": JointOverride.KIND_FIXED})
	ogre.joint_overrides = [fixed, null] as Array[JointOverride]
	var joints = ogre.get_anatomy().joints
	check_equal([joints.l_hip.side, joints.has("l_elbow"), joints.has("r_elbow")], ["right", false, true], "its joints")
	check_equal(add_character(OGRE).get_anatomy().joints.l_hip.side, "left", "another of the same model")


func test_bad_settings_are_refused_by_name():
	var fighter = add_fighter()
	await frames(2)
	expect_message("`muscle_strength` cannot be NaN")
	fighter.muscle_strength = NAN
	expect_message("`strength` cannot be NaN")
	fighter.set_muscle_strength_from("Head", NAN)
	expect_message("There is no bone 'Haed'")
	fighter.set_muscle_strength_from("Haed", 0.0)
	expect_message("`rest_up` is NaN")
	fighter.rest_up = Vector3(NAN, 0, 0)
	expect_message("`joint_overrides` has a wrong name")
	fighter.joint_overrides = [make(JointOverride.new(), {"bone": "Knee"})] as Array[JointOverride]
	await frames(3)
	check_equal([fighter.muscle_strength, fighter.rest_up, bodies_of(self)], [1.0, Vector3.ZERO, []], "nothing changed")


## An inverted pendulum of length h comes to rest v √(h / g) away.
func test_a_hit_in_the_belly_moves_the_whole_body_to_its_capture_point():
	var fighter = add_fighter("")
	var losses = count(fighter.lost_balance)
	await frames(2)
	var bones = ["Hips", "Head", "LeftFoot"]
	var before = bones.map(func(bone): return place(fighter, bone))
	push(fighter, "Spine", Vector3.FORWARD * 100)
	var farthest = [0.0, 0.0, 0.0]
	for tick in 300:
		await frames(1)
		for index in 3:
			farthest[index] = maxf(farthest[index], before[index].z - place(fighter, bones[index]).z)
	for index in 3:
		check_near(farthest[index], 100.0 / 70.0 * sqrt(0.92 / 9.8), 0.15, "how far %s goes" % bones[index])
		check_near(place(fighter, bones[index]), before[index], 1e-3, "back in its place")
	check_equal([losses.size(), bodies_of(self).size()], [0, 0], "signals and bodies")


func test_a_swapped_leg_and_a_loaded_state_lose_no_balance():
	var fighter = add_fighter()
	var losses = count(fighter.lost_balance)
	var other = add_fighter()
	await frames(2)
	fighter.sever("LeftUpperLeg").free()
	fighter.attach(other.sever("LeftUpperLeg"), "LeftUpperLeg")
	await frames(2)
	fighter.load_state(other.save_state())
	await frames(2)
	check_equal([losses.size(), fighter.is_severed("LeftFoot")], [0, true], "signals, and the loaded cut")
