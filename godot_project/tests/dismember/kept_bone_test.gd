extends "skinning.gd"
## A character that goes on as its top half.


func _add_zombie(animation = ""):
	var zombie = add_character(FIGHTER, animation)
	zombie.kept_bone = "Chest"
	return zombie


func test_the_top_half_animates_on_and_the_legs_fall():
	add_floor()
	var zombie = _add_zombie("punch")
	var model = zombie.get_parent()
	var props = ["Hips", "RightHand"].map(func(bone): return marker_on(zombie, bone))
	await frames(2)
	var whole = area(skin_of(model))
	var legs = zombie.sever("Spine")
	var waist = zombie.get_stump_position("Spine").y
	check_near(area(skin_of(model) + skin_of(legs)), whole, 1e-3, "the skin's area")
	check(bounds(skin_of(legs)).end.y < waist + 0.1 and bounds(skin_of(model)).end.y > waist + 0.4, "the sides")
	check_equal([legs.source_bone, Array(zombie.get_stumps())], [&"Spine", [&"Spine"]], "the cut's name")
	check_equal(["Hips", "LeftFoot", "Chest", "Head"].map(zombie.is_severed), [true, true, false, false], "severed")
	check_equal(props.map(func(prop): return prop.visible), [false, true], "attachments")
	check(bodies_of(legs).size() >= 5, "hips, thighs and shins have bodies")
	var hand = zombie.get_bone_transform("RightHand").origin
	await seconds(0.3)
	check(zombie.get_bone_transform("RightHand").origin.distance_to(hand) > 0.05, "it moves on")
	legs.apply_impulse(Vector3.BACK * 30)
	await seconds(2.5)
	check(bounds(skin_of(legs)).end.y < 0.7 * waist, "the legs have fallen")


func test_it_is_cut_again_grafted_saved_healed_and_restored():
	var zombie = _add_zombie()
	var model = zombie.get_parent()
	var original = meshes_of(model)[0].mesh
	var legs = zombie.sever("Spine")
	var foot = legs.sever("LeftFoot")
	var head = zombie.sever("Head")
	check_equal(zombie.attach(add_character(OGRE, "").sever("skull"), "Head"), OK, "a graft")
	var loaded = add_character(FIGHTER, "")
	check_equal(loaded.load_state(zombie.save_state()), OK, "loading")
	await frames(1)
	var skins = [skin_of(model, true), skin_of(loaded.get_parent(), true)]
	check_equal([count_strays(skins[0], skins[1], 1e-3), count_strays(skins[1], skins[0], 1e-3)], [0, 0], "strays")

	expect_message("faces the lost hips")
	check_equal(zombie.attach(head, "Spine"), ERR_INVALID_PARAMETER, "a head for legs")
	zombie.sever("Head").free()
	expect_message("has its character's hips")
	check_equal(zombie.attach(legs, "Head"), ERR_INVALID_PARAMETER, "legs for a head")
	for step in [[legs, "Spine"], [foot, "LeftFoot"], [head, "Head"]]:
		check_equal(zombie.attach(step[0], step[1]), OK, "healing " + step[1])
	loaded.restore_all()
	check_equal([model, loaded.get_parent()].map(func(it): return meshes_of(it)[0].mesh), [original, original], "whole")


func test_damage_cuts_it_in_two_once_and_its_arms_can_still_be_hurt():
	var zombie = _add_zombie()
	zombie.limb_health = {"Spine": 10, "LeftUpperArm": 5}
	check(zombie.damage("Chest", 10.0) != null and zombie.is_severed("Hips"), "it is cut at the waist")
	check_equal([zombie.damage("Chest", 10.0), zombie.get_health("LeftFoot")], [null, 0.0], "but only once")
	check_equal(zombie.damage("LeftHand", 5.0).source_bone, &"LeftUpperArm", "an arm")


func test_an_unknown_name_is_reported():
	var zombie = add_character(FIGHTER, "")
	await frames(2)
	expect_message("`kept_bone` has a wrong name. There is no bone 'Chset'")
	zombie.kept_bone = "Chset"
	await frames(2)
	zombie.sever("Spine")
	check(not zombie.is_severed("Hips"), "the hips stay")
