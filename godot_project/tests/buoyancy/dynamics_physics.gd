extends "pool.gd"
## What the water does to a body that moves through it. The engine's own damping is off.


func _add_undamped(shape, density, position):
	var body = add_body(shape, 1.0, position, {"density": density})
	body.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	body.angular_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	return body


func _ball(radius):
	return make(SphereShape3D.new(), {"radius": radius})


func test_a_light_ball_starts_to_rise_at_twice_gravity_and_never_faster():
	add_sea(null)
	var ball = _add_undamped(_ball(2.0), 1.0, Vector3(0, -80, 0))
	await frames(3)
	var steps = []
	for frame in 60:
		var before = ball.linear_velocity.y
		await frames(1)
		steps.append(60.0 * (ball.linear_velocity.y - before))
	check_near(steps.max(), 9.8 * 999.0 / 501.0, 0.3, "its greatest acceleration")


func test_a_ball_heaves_with_its_added_mass_and_is_damped_by_its_waves():
	add_sea(null)
	var ball = _add_undamped(_ball(1.0), 500.0, Vector3(0, 0.1, 0))
	var crossings = []
	for frame in 480:
		var was_above = ball.position.y > 0.0
		await frames(1)
		if was_above and ball.position.y <= 0.0:
			crossings.append(frame / 60.0)
	# Havelock gives a floating hemisphere an added mass of 0.4 to 0.5 of its own at this frequency.
	var period = TAU * sqrt(1.45 * ball.mass / (9800.0 * PI))
	check_near((crossings[2] - crossings[0]) / 2.0, period, 0.05 * period, "its period")
	check_near(ball.position.y, 0.0, 0.02, "what is left of its swing")


func test_a_slab_that_lands_flat_slams_and_one_on_edge_slices_in():
	add_sea(null)
	var slabs = [Vector3(2, 0.1, 2), Vector3(0.1, 2, 2)].map(
		func(size): return _add_undamped(box(size), 1500.0, Vector3(5 * size.x, size.y / 2 + 0.5, 0))
	)
	for slab in slabs:
		slab.linear_velocity.y = -10.0
	await seconds(0.15)
	# By von Kármán it shares its momentum with about 2,300 kg of water, and has 600 kg of its own.
	check(slabs[0].linear_velocity.y > -10.5 * 600.0 / 2900.0, "flat: %s" % slabs[0].linear_velocity)
	check(slabs[1].linear_velocity.y < -8.0, "on edge: %s" % slabs[1].linear_velocity)


func test_a_hull_glides_forward_and_resists_sideways():
	add_sea(null)
	var plan = [Vector3(5, 0, 0), Vector3(2, 0, 1), Vector3(2, 0, -1)]
	var corners = []
	for corner in plan + plan.map(func(point): return -point):
		corners.append_array([corner + Vector3.UP * 0.4, corner + Vector3.DOWN * 0.4])
	var hull = make(ConvexPolygonShape3D.new(), {"points": corners})
	var boats = [0, 50].map(func(z): return _add_undamped(hull, 500.0, Vector3(0, 0, z)))
	await frames(3)
	for frame in 600:
		await get_tree().physics_frame
		boats[0].apply_central_force(Vector3.RIGHT * 0.1 * boats[0].mass)
		boats[1].apply_central_force(Vector3.BACK * 0.1 * boats[1].mass)
	check(
		boats[0].linear_velocity.x > 1.8 * boats[1].linear_velocity.z, str(boats.map(func(b): return b.linear_velocity))
	)


func test_a_keel_damps_the_roll():
	add_sea(null)
	var barges = [0, 20].map(func(x): return _add_undamped(box(Vector3(2, 1, 6)), 200.0, Vector3(x, 0.3, 0)))
	add(CollisionShape3D.new(), {"shape": box(Vector3(0.01, 2, 4)), "position": Vector3(0, -1.5, 0)}, barges[1])
	var heels = [0.0, 0.0]
	for tick in 600:
		await get_tree().physics_frame
		for index in 2:
			barges[index].apply_torque(Vector3.BACK * 1500.0 * sin(tick / 15.0))
			heels[index] = maxf(heels[index], absf(barges[index].rotation.z) if tick > 240 else 0.0)
	check(heels[1] < 0.6 * heels[0], "the heels without and with it: %s" % [heels])


func test_a_plate_flutters_down():
	add_sea(null)
	var plate = _add_undamped(box(Vector3(0.5, 0.01, 0.5)), 2700.0, Vector3(0, -2, 0))
	plate.rotation.z = 0.3
	var swings = [1.0]
	for frame in 1800:
		await frames(1)
		if plate.linear_velocity.x * swings[-1] < -0.1:
			swings.append(-swings[-1])
	# Edge first it would reach over 3 m/s.
	check(swings.size() > 8 and plate.position.y > -36.0, "%d swings, down to %s" % [swings.size(), plate.position])


func test_a_body_whose_density_drops_at_once_is_not_shot_out_of_the_water():
	add(WaterVolume.new())
	var raft = add(RigidBody3D.new())
	add(CollisionShape3D.new(), {"shape": make(BoxShape3D.new(), {"size": Vector3(2, 0.4, 2)})}, raft)
	var floater = add(Floater.new(), {"density": 500.0}, raft)
	await frames(10)
	floater.density = 0.5
	await frames(2)
	# Its added mass is over 200 kg, so 8 kN give it under 1.4 m/s in two ticks.
	check(raft.linear_velocity.length() < 1.4, "its velocity is %s" % raft.linear_velocity)
