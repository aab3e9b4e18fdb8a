extends "../case.gd"
## Watches the fight sample, and joins in.


func test_the_bout_plays_every_round_and_starts_again():
	var scene = await add_sample("dismember_fight")
	var rounds = []
	for index in 5:
		var events = []
		for body in scene.find_children("*", "DismemberableSkeleton", true, false):
			var fighter = body.get_parent().name
			body.lost_balance.connect(func(): events.append("%s falls" % fighter))
			body.recovered.connect(func(): events.append("%s rises" % fighter))
			body.attached.connect(func(bone): events.append("%s gets %s" % [fighter, bone]))
		var bout = scene.get_node("Ring/Bout")
		for frame in 1500:
			if is_instance_valid(bout):
				await frames(1)
		rounds.append(events)
	check_equal(rounds[0], ["Blue falls", "Blue rises", "Red falls", "Red rises"], "blows")
	check_equal(rounds[1], [], "muscles")
	var grafts = ["Blue gets RightUpperArm", "Red gets RightUpperArm", "Blue gets Neck", "Red gets Neck"]
	check_equal(rounds[2], grafts, "grafts")
	check_equal(rounds.slice(3), [["Blue falls"], ["Red falls", "Red rises"]], "a leg, and the waist")
	check(scene.get_node("%Title").text.begins_with("A jab"), "it starts again")
	check_equal(scene.find_children("*", "SeveredLimb", true, false), [], "limbs left over")


func test_a_right_click_stops_the_bout_and_knocks_a_fighter_down():
	var scene = await add_sample("dismember_fight")
	var blue = scene.get_node("Ring/Blue/DismemberableSkeleton")
	var chest = scene.get_node("Ring/Camera").unproject_position(blue.get_bone_transform("UpperChest").origin)
	click(chest, true, MOUSE_BUTTON_RIGHT)
	await seconds(1)
	check_equal([blue.is_ragdoll(), scene.has_node("Ring/Bout")], [true, false], "he lies, and the bout has stopped")
	await seconds(5)
	check(not blue.is_ragdoll(), "he is up again")
	get_viewport().push_input(make(InputEventKey.new(), {"keycode": KEY_SPACE, "pressed": true}))
	check(scene.has_node("Ring/Bout"), "the bout goes on")
