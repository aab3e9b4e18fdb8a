extends "level.gd"

const DENSITY = 1000.0
const UNDAMPED = {"linear_damp_mode": RigidBody3D.DAMP_MODE_REPLACE, "angular_damp_mode": RigidBody3D.DAMP_MODE_REPLACE}
const PLATE = AABB(Vector3(-1, -0.1, -1), Vector3(2, 0.1, 2))


func _add_weightless(boxes, properties):
	return add_built(RigidBody3D.new(), boxes, UNDAMPED.merged(properties).merged({"gravity_scale": 0.0}))


## About z, through the body's origin.
func _hinge(body):
	add(HingeJoint3D.new(), {"position": body.position, "node_a": body.get_path()})


## Of a property of the body, per second.
func _rate(body, property = "linear_velocity"):
	await frames(10)
	var before = body.get(property)
	await seconds(0.5)
	return (body.get(property) - before) / 0.5


func _server_mass(body):
	return PhysicsServer3D.body_get_param(body.get_rid(), PhysicsServer3D.BODY_PARAM_MASS)


func test_a_plate_is_pushed_and_turned_by_density_times_flow_times_speed():
	var root = add_root({"position": Vector3(0.5, 2, 0)})
	var plate = _add_weightless([PLATE], {"mass": 1e5, "inertia": Vector3.ONE * 1e5, "can_sleep": false})
	plate.get_node("Catcher").absorption = 1.0
	var force = DENSITY * FLOW * sqrt(2 * GRAVITY * 2.0)
	var found = await _rate(plate) * 1e5
	check_near(found, Vector3.DOWN * force, 0.01 * force, "ρ·Q·u")
	check_near(await _rate(plate, "angular_velocity") * 1e5, Vector3.FORWARD * force / 2, 0.01 * force, "r × F")
	root.density = 0.0
	check_near(await _rate(plate), Vector3.ZERO, 1e-6, "with no density")


func test_a_paddle_wheel_turns_with_the_side_that_the_water_falls_on():
	var paddles = [AABB(Vector3(-1, -0.03, -0.4), Vector3(2, 0.06, 0.8))]
	paddles.append(AABB(Vector3(-0.03, -1, -0.4), Vector3(0.06, 2, 0.8)))
	var wheels = {}
	for side in [-1, 1]:
		add_root({"position": Vector3(side * 20.7, 2, 0), "reach": 5.0})
		wheels[side] = add_built(RigidBody3D.new(), paddles, {"position": Vector3(side * 20, 0, 0), "mass": 200.0})
		_hinge(wheels[side])
	await seconds(5)
	for side in wheels:
		var speed = -wheels[side].angular_velocity.z * side
		# No paddle outruns the water that drives it.
		check(speed > 1.0 and speed < sqrt(2 * GRAVITY * 3.0) / 0.7, "%s rad/s" % speed)


func test_a_bucket_gets_heavier_as_it_fills():
	var root = add_root({"position": Vector3.UP * 0.7, "prewarm": false})
	var body = _add_weightless(bucket(), {"mass": 1e5, "lock_rotation": true, "can_sleep": false})
	for water in [200.0, 400.0]:
		root.emitting = true
		await seconds(200.0 / DENSITY / FLOW)
		root.emitting = false
		await seconds(1.5)
		var weight = (await _rate(body)).y * -(1e5 + water)
		check_near(weight, GRAVITY * water, 0.02 * GRAVITY * water, "ρ·V·g")
		# It is held, since it would sink away from the root.
		body.linear_velocity = Vector3.ZERO


func test_a_light_bucket_of_heavy_water_falls_at_g_and_then_sleeps():
	var root = add_root({"position": Vector3.UP * 0.7})
	var body = add_built(RigidBody3D.new(), bucket(), UNDAMPED.merged({"freeze": true, "mass": 5.0}))
	add_slab(Vector3.DOWN * 3, 20.0, false)
	await frames(1)
	root.emitting = false
	await seconds(2)
	body.freeze = false
	check_near((await _rate(body)).y, -GRAVITY, 0.3, "500 kg of water in 5 kg of bucket")
	await check_soon(func(): return body.sleeping, "it sleeps", 10.0)
	check_near(body.position, Vector3.DOWN * 2.9, 0.1, "on the floor")
	check_near(body.get_node("Catcher").get_stored_volume(), 0.5, 0.05, "with its water")
	check_near(_server_mass(body), 505.0, 50.0, "the mass that others feel")
	body.apply_central_impulse(Vector3.UP * 505.0 * 3)
	await seconds(0.3)
	check_near(body.position.y, -2.9 + 3 * 0.3 - GRAVITY * 0.09 / 2, 0.08, "a kick wakes it")
	root.free()
	await frames(3)
	check_equal([_server_mass(body), body.mass], [5.0, 5.0], "its own mass afterwards")


func test_a_feather_is_never_thrown_faster_than_the_water():
	for offset in [0.0, 0.1, 0.2, 0.3]:
		var root = add_root({"flow": 2.0})
		var shape = AABB(Vector3(-0.3, -0.02, -0.3), Vector3(0.6, 0.02, 0.6))
		var feather = _add_weightless([shape], {"position": Vector3(offset, 0, 0.03), "mass": 0.001})
		var fastest = 0.0
		for frame in 40:
			await frames(1)
			fastest = maxf(fastest, feather.linear_velocity.length())
		var water_speed = sqrt(2 * GRAVITY * (2.0 - feather.position.y))
		check(fastest > 1.0 and fastest < 1.1 * water_speed, "%s m/s in water of %s m/s" % [fastest, water_speed])
		root.free()
		feather.free()


func test_a_light_tray_on_the_ground_stays_put_under_a_film_of_water():
	add_root()
	add_slab(Vector3.DOWN * 0.1, 20.0, false)
	var tray = add_built(RigidBody3D.new(), [PLATE], {"mass": 0.05})
	var farthest = 0.0
	for frame in 180:
		await frames(1)
		farthest = maxf(farthest, tray.position.length())
	check(tray.get_node("Catcher").is_wet() and farthest < 0.1, "it strayed %s m" % farthest)


func test_a_seesaw_bucket_tips_when_its_water_outweighs_the_counterweight():
	# The bucket's middle is 1 m from the pivot, and the body's 400 kg are 0.5 m to the other side.
	var boxes = bucket().map(func(bounds): return AABB(bounds.position + Vector3.RIGHT, bounds.size))
	boxes.append(AABB(Vector3(-1.5, -0.1, -0.3), Vector3(1.9, 0.1, 0.6)))
	var properties = {"mass": 400.0, "center_of_mass_mode": RigidBody3D.CENTER_OF_MASS_MODE_CUSTOM}
	var body = add_built(RigidBody3D.new(), boxes, properties.merged({"center_of_mass": Vector3.LEFT / 2}))
	_hinge(body)
	add_slab(Vector3(-1.2, -0.1, 0), 0.5, false)
	add_root({"position": Vector3(1, 0.35, 0), "flow": 0.02, "prewarm": false})
	await seconds(1)
	await check_soon(func(): return body.angular_velocity.z < -0.03, "it tips", 20.0)
	check_near(body.get_node("Catcher").get_stored_volume(), 0.2, 0.02, "at 200 kg of water")


func test_water_that_runs_through_a_pause_saves_up_no_push():
	add_root({"position": Vector3(0, 2, 0), "process_mode": PROCESS_MODE_ALWAYS})
	var plate = _add_weightless([PLATE], {"mass": 1e5, "can_sleep": false})
	plate.get_node("Catcher").absorption = 1.0
	await frames(10)
	var before = plate.linear_velocity.y
	get_tree().paused = true
	await frames(120)
	get_tree().paused = false
	await frames(4)
	var per_tick = DENSITY * FLOW * sqrt(2 * GRAVITY * 2.0) / plate.mass / 60.0
	check_near(before - plate.linear_velocity.y, 4 * per_tick, 2 * per_tick, "what four ticks give")
