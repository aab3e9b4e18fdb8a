extends "joints.gd"
## Powered bodies, and falling over.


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
		worst = maxf(worst, worst_miss(fighter, animated, JOINTS))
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
	check(worst_miss(fighter, animated, JOINTS) < 8.0, "the rest runs on")
	check_equal(["LeftHand", "RightHand"].map(fighter.get_muscle_strength_at), [0.0, 1.0], "its strengths")
	fighter.set_muscle_strength_from("LeftUpperArm", 1.0)
	await seconds(1.2)
	check(worst_miss(fighter, animated, ["LeftHand"]) < 0.5 and bodies_of(self).is_empty(), "it is animated again")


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


func test_a_stagger_stops_at_a_wall_a_crate_a_neighbour_and_a_ledge():
	var obstacles = [
		[StaticBody3D, Vector3(0, 1, -0.9), Vector3(4, 2, 1)],
		[StaticBody3D, Vector3(0, 0.3, -0.9), Vector3(1, 0.6, 1)],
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


func test_a_small_jump_of_its_node_does_not_shake_a_powered_body():
	add_floor()
	var fighter = add_fighter()
	fighter.set_muscle_strength_from("LeftUpperArm", 0.0)
	await seconds(1)
	for jump in [0.2, -0.35, 0.5]:
		fighter.get_parent().position.x += jump
		var fastest = 0.0
		for tick in 20:
			await frames(1)
			fastest = maxf(fastest, bodies_of(self).map(func(body): return body.linear_velocity.length()).max())
		check(fastest < 3.0, "after %s m a body does %s m/s" % [jump, fastest])


func test_a_body_that_is_shaken_apart_calms_down():
	add_floor()
	seed(5)
	var fighter = add_fighter("walk")
	fighter.always_powered = true
	await seconds(0.5)
	for tick in 5:
		for body in bodies_of(self):
			body.linear_velocity = Vector3(randfn(0, 30), randfn(0, 30), randfn(0, 30))
			body.position += body.linear_velocity / 120.0
		await frames(1)
	await seconds(4)
	check(bodies_of(self).all(func(body): return body.linear_velocity.length() < 6.0), "no body races")
	check_near(place(fighter, "Head"), Vector3(0, 1.6, 0), 0.2, "its head")
