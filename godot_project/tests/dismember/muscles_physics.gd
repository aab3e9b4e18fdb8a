extends "joints.gd"
## Powered bodies, falling over and getting up.

const JOINTS = ["Hips", "Chest", "Head", "RightUpperArm", "RightHand", "LeftUpperLeg", "LeftLowerLeg", "LeftFoot"]


func _miss(fighter, animated, bones):
	var miss = func(bone): return turn(fighter, "Hips", bone).angle_to(turn(animated, "Hips", bone))
	return rad_to_deg(bones.map(miss).max())


func _knock_down(fighter, way):
	fighter.ragdoll()
	push(fighter, "Chest", way * 130.0)
	await seconds(3.5)


func test_at_full_strength_it_follows_a_walk_and_has_bodies_only_while_it_needs_them():
	add_floor()
	var fighter = add_fighter("walk")
	var animated = add_fighter("walk", Vector3.RIGHT * 3)
	await frames(3)
	check_equal(bodies_of(self).size(), 0, "bodies while it is only animated")
	fighter.always_powered = true
	await seconds(0.3)
	var worst = 0.0
	for tick in 120:
		fighter.get_parent().position.z += 1.3 / 60.0
		await frames(1)
		worst = maxf(worst, _miss(fighter, animated, JOINTS))
	check(worst < 5.0 and not fighter.is_ragdoll(), "its worst joint is off by %s°" % worst)
	var shin = bodies_of(self).filter(func(body): return body.name == "LeftLowerLeg")[0]
	check_near(shin.position, place(fighter, "LeftLowerLeg"), 0.12, "a body")
	check_equal(DismemberableSkeleton.from_collider(shin), fighter, "its character")
	fighter.always_powered = false
	await seconds(1)
	check_equal(bodies_of(self).size(), 0, "bodies afterwards")


func test_a_powered_fist_stops_at_a_wall():
	add_floor()
	var wall = add(StaticBody3D.new(), {"position": Vector3(0, 1.6, 1.25)})
	add(CollisionShape3D.new(), {"shape": make(BoxShape3D.new(), {"size": Vector3(2, 0.8, 1)})}, wall)
	var reaches = []
	for is_powered in [false, true]:
		var fighter = add_fighter("guard")
		fighter.always_powered = is_powered
		await seconds(0.2)
		player_of(fighter.get_parent()).play("punch")
		await seconds(0.3)
		player_of(fighter.get_parent()).pause()
		await seconds(0.1)
		reaches.append(place(fighter, "RightHand").z)
		fighter.get_parent().free()
	check(reaches[0] > 0.85 and reaches[1] < 0.77, "the wrist's reach, with the wall at 0.75 m: %s" % [reaches])


func test_a_dead_arm_dangles_on_a_running_man_and_comes_back():
	add_floor()
	var fighter = add_fighter("run")
	var animated = add_fighter("run", Vector3.RIGHT * 3)
	fighter.set_muscle_strength_from("LeftUpperArm", 0.0)
	await seconds(1)
	var drop = 0.0
	for tick in 42:
		await frames(1)
		drop += (place(fighter, "LeftUpperArm").y - place(fighter, "LeftHand").y) / 42.0
	var length = 0.0
	for bones in [["LeftUpperArm", "LeftLowerArm"], ["LeftLowerArm", "LeftHand"]]:
		length += place(fighter, bones[0]).distance_to(place(fighter, bones[1]))
	check(drop > 0.85 * length, "the hand hangs %s m down an arm of %s m" % [drop, length])
	check(_miss(fighter, animated, JOINTS) < 8.0, "the rest runs on")
	check_equal(["LeftHand", "RightHand"].map(fighter.get_muscle_strength_at), [0.0, 1.0], "its strengths")
	fighter.set_muscle_strength_from("LeftUpperArm", 1.0)
	await seconds(1.2)
	check(_miss(fighter, animated, ["LeftHand"]) < 0.5 and bodies_of(self).is_empty(), "it is animated again")


func test_a_weak_body_falls_and_writhes_and_a_limp_one_lies_still():
	add_floor()
	var paths = []
	for strength in [0.35, 0.0]:
		var fighter = add_fighter("writhe")
		await frames(2)
		fighter.muscle_strength = strength
		check(fighter.is_ragdoll(), "it is down at %s" % strength)
		await seconds(4)
		paths.append(0.0)
		for moment in 30:
			var before = place(fighter, "LeftLowerLeg")
			await seconds(0.1)
			paths[-1] += before.distance_to(place(fighter, "LeftLowerLeg"))
		var recovered = count(fighter.recovered)
		fighter.muscle_strength = 1.0
		await seconds(2.2)
		check_equal([recovered.size(), fighter.is_ragdoll(), bodies_of(self).size()], [1, false, 0], "strong again")
		fighter.get_parent().free()
	check(paths[0] > 0.3 and paths[1] < 0.05, "how far a knee travels: %s" % [paths])


func test_a_hard_blow_or_a_lost_leg_fells_it_only_if_it_falls_over():
	add_floor()
	for falls_over in [false, true]:
		for blow in [func(it): push(it, "Chest", Vector3.FORWARD * 300), func(it): it.sever("LeftLowerLeg").free()]:
			var fighter = add_fighter()
			fighter.falls_over = falls_over
			var losses = count(fighter.lost_balance)
			await frames(3)
			fighter.sever("RightHand").free()
			blow.call(fighter)
			await seconds(3)
			var state = [losses.size(), fighter.is_ragdoll(), place(fighter, "Head").y < 0.5]
			check_equal(state, [1, falls_over, falls_over], "signals, ragdoll and head down")
			fighter.get_parent().free()


func test_a_stagger_stops_at_a_wall_a_neighbour_and_a_ledge():
	var obstacles = [
		[StaticBody3D, Vector3(0, 1, -0.9), Vector3(4, 2, 1)],
		[CharacterBody3D, Vector3(0, 1, -0.9), Vector3(1, 2, 1)],
		[StaticBody3D, Vector3(0, -0.5, 0.6), Vector3(2, 1, 2)],
	]
	for obstacle in obstacles:
		var body = add(obstacle[0].new(), {"position": obstacle[1]})
		add(CollisionShape3D.new(), {"shape": make(BoxShape3D.new(), {"size": obstacle[2]})}, body)
		var fighter = add_fighter()
		await frames(3)
		push(fighter, "Spine", Vector3.FORWARD * 160)
		var farthest = 0.0
		for tick in 90:
			await frames(1)
			farthest = minf(farthest, place(fighter, "Hips").z)
		check(farthest > -0.33 and farthest < -0.1, "the hips reach %s, with the edge at -0.4" % farthest)
		fighter.get_parent().free()
		body.free()


func test_it_gets_up_over_its_knees_where_it_lies():
	add_floor()
	for way in [Vector3.BACK, Vector3.FORWARD]:
		var fighter = add_fighter()
		var model = fighter.get_parent()
		model.rotation.y = 1.0
		await frames(3)
		await _knock_down(fighter, model.basis * way)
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
	await _knock_down(fighter, Vector3.BACK)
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
	await _knock_down(fighter, Vector3.FORWARD)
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
	await _knock_down(fighter, Vector3(0.6, 0, -1).normalized())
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
	check(_miss(fighter, animated, JOINTS) < 3.0, "it has the animation's pose")
	player_of(fighter.get_parent()).play(animation)
	await seconds(3.6)
	check_near(place(fighter, "Hips"), Vector3(0, 0.97, 0), 0.06, "standing at its node")


func test_a_powered_body_follows_an_origin_shift_and_comes_back_from_a_pool():
	var level = add(Node3D.new())
	add_floor().reparent(level)
	var fighter = add_fighter("walk")
	var model = fighter.get_parent()
	model.reparent(level)
	fighter.set_muscle_strength_from("LeftUpperArm", 0.0)
	await seconds(1)
	level.position.x += 500.0
	for tick in 10:
		await frames(1)
		check_near(place(fighter, "Hips"), Vector3(500, 0.95, 0), 0.15, "its hips")
	level.remove_child(model)
	fighter.load_state(fighter.save_state())
	model.position.z = 8.0
	level.add_child(model)
	await seconds(0.5)
	var bodies = bodies_of(model)
	check(bodies and bodies.all(func(it): return it.position.distance_to(Vector3(500, 1, 8)) < 1.2), "its bodies")


func test_a_teleport_takes_a_stagger_and_powered_bodies_along():
	add_floor()
	for is_powered in [false, true]:
		var fighter = add_fighter()
		fighter.always_powered = is_powered
		await frames(5)
		push(fighter, "Chest", Vector3.FORWARD * 120)
		await seconds(0.2)
		fighter.get_parent().transform = Transform3D(Basis(Vector3.UP, 2.5), Vector3(20, 0, -10))
		for tick in 60:
			await frames(1)
			check_near(place(fighter, "Head"), Vector3(20, 1.55, -10), 0.8, "its head")
		check(bodies_of(self).all(func(body): return body.linear_velocity.length() < 4.0), "no body races")
		fighter.get_parent().free()
