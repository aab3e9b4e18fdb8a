extends "joints.gd"
## A ragdoll gets up where it lies, clear of what is round it.


func test_it_gets_up_over_its_knees_where_it_lies():
	add_floor()
	for way in [Vector3.BACK, Vector3.FORWARD]:
		var fighter = add_fighter()
		var model = fighter.get_parent()
		model.rotation.y = 1.0
		await frames(3)
		await knock_down(fighter, model.basis * way)
		var hips = place(fighter, "Hips")
		var headward = (place(fighter, "Head") - hips).slide(Vector3.UP).normalized()
		check_equal(fighter.is_face_up(), way == Vector3.FORWARD, "face up")
		model.global_transform = fighter.get_ragdoll_transform()
		check_near(model.position, hips.slide(Vector3.UP), 0.03, "the place to get up")
		check_near(model.basis.z, headward * way.z, 0.3, "the way to face")
		var recovered = count(fighter.recovered)
		fighter.recover()
		var kneels = false
		var fastest = 0.0
		for tick in 125:
			var before = place(fighter, "Head")
			await frames(1)
			fastest = maxf(fastest, 60.0 * before.distance_to(place(fighter, "Head")))
			check(way == Vector3.BACK or absi(tick - 72) > 12 or place(fighter, "LeftFoot").y < 0.2, "its front foot is down")
			var knee = place(fighter, "RightLowerLeg").y
			kneels = kneels or (knee < 0.2 and place(fighter, "Hips").y > 0.4 and place(fighter, "Head").y > 0.9)
			check(knee > 0.0 and place(fighter, "Hips").slide(Vector3.UP).distance_to(hips) < 0.5, "on the spot")
		check(kneels and fastest < 4.5 and recovered.size() == 1, "it kneels, and its head does %s m/s" % fastest)
		model.free()


func test_it_gets_up_on_a_slope_and_goes_along_with_a_teleport():
	var slope = add_floor()
	slope.transform = Transform3D(Basis(Vector3.RIGHT, 0.3), Vector3.ZERO) * slope.transform
	var fighter = add_fighter()
	await frames(3)
	await knock_down(fighter, Vector3.BACK)
	var at = fighter.get_ragdoll_transform().origin
	check(at.z > 0.5, "it fell downhill")
	check_near(at.y, -at.z * tan(0.3), 0.06, "its height")
	fighter.get_parent().global_transform = fighter.get_ragdoll_transform()
	fighter.recover()
	var deepest = 0.0
	for tick in 70:
		await frames(1)
		for bone in ["Head", "LeftFoot", "RightFoot"]:
			deepest = minf(deepest, place(fighter, bone).dot(slope.basis.y))
	check(deepest > -0.03, "a joint goes %s m into the slope" % deepest)
	fighter.get_parent().position.x += 20.0
	await frames(2)
	check_near(place(fighter, "Hips").x, at.x + 20.0, 0.3, "its hips")


func test_it_lies_still_through_a_cross_fade_and_keeps_out_of_a_wall():
	add_floor()
	var fighter = add_fighter()
	await frames(3)
	await knock_down(fighter, Vector3.FORWARD)
	fighter.get_parent().global_transform = fighter.get_ragdoll_transform()
	var facing = fighter.get_parent().global_transform
	var room = (facing.affine_inverse() * place(fighter, "Head")).z - 0.22
	var wall = add(StaticBody3D.new(), {"transform": facing.translated_local(Vector3(0, 1, room - 0.5))})
	add(CollisionShape3D.new(), {"shape": make(BoxShape3D.new(), {"size": Vector3(4, 2, 1)})}, wall)
	player_of(fighter.get_parent()).play("writhe", 0.6)
	fighter.recover()
	var highest = 0.0
	for tick in 80:
		await frames(1)
		highest = maxf(highest, place(fighter, "Hips").y)
		for bone in ["Head", "LeftHand", "RightHand"]:
			check((facing.affine_inverse() * place(fighter, bone)).z > room, "its %s is clear of the wall" % bone)
	check(highest < 0.3, "its hips rise to %s m" % highest)


func test_a_get_up_animation_is_placed_and_turned_as_the_body_lies():
	add_floor()
	var fighter = add_fighter()
	await frames(3)
	await knock_down(fighter, Vector3(0.6, 0, -1).normalized())
	var lying = ["Hips", "Head"].map(func(bone): return place(fighter, bone))
	var animation = "get_up_back" if fighter.is_face_up() else "get_up_front"
	player_of(fighter.get_parent()).play(animation, -1, 0.0)
	fighter.recover()
	await seconds(0.6)
	check_near(place(fighter, "Hips"), lying[0], 0.1, "its hips")
	check_near(place(fighter, "Head"), lying[1], 0.3, "its head")
	var animated = add_fighter(animation, Vector3.RIGHT * 5)
	player_of(animated.get_parent()).speed_scale = 0.0
	await frames(2)
	check(worst_miss(fighter, animated, JOINTS) < 3.0, "it has the animation's pose")
	player_of(fighter.get_parent()).play(animation)
	await seconds(3.6)
	check_near(place(fighter, "Hips"), Vector3(0, 0.97, 0), 0.06, "standing at its node")


func test_it_climbs_off_a_crate_that_it_has_fallen_over():
	add_floor()
	# The way that it falls, and the crate's distance, height and class.
	var cases = [[1, 1.1, 0.5, StaticBody3D], [1, 0.55, 0.7, RigidBody3D], [-1, 1.2, 0.45, StaticBody3D]]
	for case in cases + [[1, 1.55, 0.35, StaticBody3D], [-1, 1.5, 0.35, StaticBody3D]]:
		var half = Vector3(0.8, case[2] / 2, 0.35)
		var crate = add(case[3].new(), {"position": Vector3(0, half.y, case[0] * case[1])})
		crate.set("mass", 200.0)
		add(CollisionShape3D.new(), {"shape": make(BoxShape3D.new(), {"size": 2 * half})}, crate)
		var fighter = add_fighter("")
		await frames(3)
		fighter.ragdoll()
		push(fighter, "UpperChest", Vector3.BACK * case[0] * 100)
		await seconds(4)
		fighter.get_parent().global_transform = fighter.get_ragdoll_transform()
		fighter.recover()
		var deepest = 0.0
		var fastest = 0.0
		for tick in 125:
			var before = place(fighter, "Head")
			await frames(1)
			fastest = maxf(fastest, 60.0 * before.distance_to(place(fighter, "Head")))
			for bone in fighter.get_anatomy().joints:
				var inside = half - crate.to_local(place(fighter, bone)).abs()
				deepest = maxf(deepest, [inside.x, inside.z, case[2] - place(fighter, bone).y].min())
		check(deepest < 0.08 and fastest < 5.0, "%s: a joint is %s m deep, the head does %s m/s" % [case, deepest, fastest])
		fighter.get_parent().free()
		crate.free()


func test_with_a_get_up_animation_it_slides_off_a_crate_with_its_feet_down():
	add_floor()
	var crate = add(StaticBody3D.new(), {"position": Vector3(0, 0.3, -1.0)})
	add(CollisionShape3D.new(), {"shape": make(BoxShape3D.new(), {"size": Vector3(1.6, 0.6, 0.7)})}, crate)
	var fighter = add_fighter("")
	await frames(3)
	await knock_down(fighter, Vector3.FORWARD)
	check(place(fighter, "Chest").y > 0.6, "it lies on the crate")
	fighter.get_parent().global_transform = fighter.get_ragdoll_transform()
	player_of(fighter.get_parent()).play("get_up_back", -1, 0.0)
	fighter.recover(8.0)
	var highest = 0.0
	for tick in 90:
		await frames(1)
		highest = maxf(highest, minf(place(fighter, "LeftFoot").y, place(fighter, "RightFoot").y))
	check(highest < 0.3 and place(fighter, "Chest").y < 0.3, "it is on the floor, and its feet rose to %s m" % highest)


func test_on_its_back_it_rolls_over_into_an_animation_on_the_belly():
	add_floor()
	for has_legs in [true, false]:
		var fighter = add_fighter()
		fighter.kept_bone = "Chest"
		await frames(3)
		await knock_down(fighter, Vector3.FORWARD)
		if not has_legs:
			fighter.sever("Spine").free()
			await seconds(1)
		var trunk = func(): return place(fighter, "Chest").direction_to(place(fighter, "Neck"))
		var headward = trunk.call()
		check(fighter.is_face_up(), "it is on its back")
		fighter.get_parent().global_transform = fighter.get_ragdoll_transform()
		check_equal(fighter.get_parent().basis.z.dot(headward) < 0.0, has_legs, "facing its feet")
		player_of(fighter.get_parent()).play("get_up_front", -1, 0.0)
		fighter.recover()
		for tick in 40:
			await frames(1)
			check(trunk.call().angle_to(headward) < 0.8, "its head stays at the same end")
		check(not fighter.is_face_up(), "it has rolled over")
		fighter.get_parent().free()


func test_it_gets_up_on_a_platform_that_has_carried_it_away_from_its_node():
	var platform = add(AnimatableBody3D.new(), {"position": Vector3(0, -0.5, 0)})
	add(CollisionShape3D.new(), {"shape": make(BoxShape3D.new(), {"size": Vector3(10, 1, 10)})}, platform)
	var fighter = add_fighter()
	await frames(3)
	await knock_down(fighter, Vector3.BACK)
	await create_tween().set_process_mode(0).tween_property(platform, "position:x", 8.0, 5.0).finished
	await seconds(2)
	var hips = place(fighter, "Hips")
	check(hips.x > 6.0, "it was carried")
	fighter.get_parent().global_transform = fighter.get_ragdoll_transform()
	fighter.recover()
	for tick in 30:
		await frames(1)
		check_near(place(fighter, "Hips"), hips, 0.5, "its hips")
