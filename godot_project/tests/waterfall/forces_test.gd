extends "level.gd"

## The default density, in kg/px².
const DENSITY = 5.0 / 10000.0
const FREE = {"gravity_scale": 0.0, "linear_damp_mode": RigidBody2D.DAMP_MODE_REPLACE, "can_sleep": false}


func _pin(body):
	var frame = add(StaticBody2D.new())
	add(PinJoint2D.new(), {"position": body.position, "node_a": frame.get_path(), "node_b": body.get_path()})


func _acceleration(body):
	await frames(10)
	var before = body.linear_velocity.y
	await seconds(0.5)
	return (body.linear_velocity.y - before) / 0.5


func test_a_plate_is_pushed_by_density_times_flow_times_speed():
	var root = add_root()
	var plate = add_built(
		RigidBody2D.new(), [box(-50, 0, 50, 10)], FREE.merged({"position": Vector2(0, 200), "mass": 200.0})
	)
	plate.get_node("Catcher").absorption = 1.0
	var force = DENSITY * 1000.0 * sqrt(2 * 980 * 200.0)
	check_near(await _acceleration(plate) * plate.mass, force, 0.01 * force, "ρ·Q·u")
	root.pixels_per_meter = 50.0
	check_near(await _acceleration(plate) * plate.mass, 4 * force, 0.06 * force, "at half the scale")
	root.density = 0.0
	check_near(await _acceleration(plate), 0.0, 1e-4, "with no density")


func test_a_bucket_bears_the_weight_of_its_water():
	var root = add_root({"position": Vector2(0, -60)})
	var body = add_built(RigidBody2D.new(), bucket(), FREE.merged({"mass": 500.0, "lock_rotation": true}))
	await frames(1)
	root.emitting = false
	await seconds(1)
	var water = DENSITY * 4000.0
	check_near(await _acceleration(body), 980.0 * water / (water + 500.0), 0.05, "ρ·V·g")


func test_a_light_bucket_of_heavy_water_falls_at_g_and_then_sleeps():
	var root = add_root({"position": Vector2(0, -60), "density": 100.0})
	var body = add_built(
		RigidBody2D.new(), bucket(), {"freeze": true, "linear_damp_mode": RigidBody2D.DAMP_MODE_REPLACE}
	)
	add_slab(Vector2(0, 330), 400.0, false)
	await frames(1)
	root.emitting = false
	await seconds(1)
	body.freeze = false
	check_near(await _acceleration(body), 980.0, 30.0, "40 kg of water in 1 kg of bucket")
	check(await until(func(): return body.sleeping) < 10.0, "it sleeps")
	check_near(body.position.y, 314.0, 3.0, "on the floor")
	check(body.get_node("Catcher").get_stored_volume() > 3600.0, "with its water")
	root.free()
	await frames(3)
	var mass = PhysicsServer2D.body_get_param(body.get_rid(), PhysicsServer2D.BODY_PARAM_MASS)
	check_equal([mass, body.mass, body.inertia], [1.0, 1.0, 0.0], "its own mass afterwards")


func test_a_feather_is_never_thrown_faster_than_the_water():
	add_root({"flow": 20000.0})
	var feather = add_built(
		RigidBody2D.new(), [box(-20, 0, 20, 4)], FREE.merged({"position": Vector2(3, 200), "mass": 0.001})
	)
	var fastest = 0.0
	for frame in 20:
		await frames(1)
		fastest = maxf(fastest, feather.linear_velocity.length())
	check(fastest > 100.0 and fastest < 1.1 * sqrt(2 * 980 * feather.position.y), "%s px/s" % fastest)


func test_a_paddle_wheel_turns_with_the_side_that_the_water_falls_on():
	for side in [-1, 1]:
		add_root({"position": Vector2(side * 1060, 0)})
		var paddles = range(4).map(
			func(index): return Transform2D(index * PI / 4, Vector2.ZERO) * PackedVector2Array(box(-90, -3, 90, 3))
		)
		var wheel = add_built(RigidBody2D.new(), paddles, {"position": Vector2(side * 1000, 250), "mass": 5.0})
		_pin(wheel)
		await seconds(4)
		check(wheel.angular_velocity * side > 0.5, "%s rad/s" % wheel.angular_velocity)


func test_a_seesaw_bucket_tips_when_its_water_outweighs_the_counterweight():
	# The bucket's middle is 60 px from the pivot, and the body's 2 kg are 30 px to the other side.
	var polygons = bucket().map(func(polygon): return polygon.map(func(point): return point + Vector2(60, 0)))
	var properties = {
		"mass": 2.0, "center_of_mass_mode": RigidBody2D.CENTER_OF_MASS_MODE_CUSTOM, "center_of_mass": Vector2(-30, 0)
	}
	var body = add_built(RigidBody2D.new(), polygons + [box(-80, 0, 20, 6)], properties)
	_pin(body)
	add_slab(Vector2(-70, 16), 20.0, false)
	add_root({"position": Vector2(60, -55), "flow": 200.0, "prewarm": false})
	check(await until(func(): return body.angular_velocity > 0.03) < 20.0, "it tips")
	check_near(body.get_node("Catcher").get_stored_volume(), 1.0 / DENSITY, 150.0, "at 1 kg of water")


func test_a_stream_washes_a_light_crate_away_and_leaves_a_heavy_one():
	var crates = []
	for mass in [0.03, 5.0]:
		var x = crates.size() * 2000
		add_root({"position": Vector2(x, 0), "catch_all": true, "flow": 2400.0, "prewarm": false})
		add_built(StaticBody2D.new(), [box(-20, 100, 600, 130), box(-40, 40, -20, 130)], {"position": Vector2(x, 0)})
		crates.append(
			add_built(RigidBody2D.new(), [box(-12, -12, 12, 12)], {"position": Vector2(x + 100, 88), "mass": mass})
		)
	await seconds(5)
	check(crates[0].position.x > 200, "the light one is at %s" % crates[0].position)
	check_near(crates[1].position.x, 2100.0, 2.0, "the heavy one")


func test_water_that_runs_through_a_pause_saves_up_no_push():
	add_root({"process_mode": PROCESS_MODE_ALWAYS})
	var plate = add_built(
		RigidBody2D.new(), [box(-50, 0, 50, 10)], FREE.merged({"position": Vector2(0, 200), "mass": 200.0})
	)
	plate.get_node("Catcher").absorption = 1.0
	await frames(5)
	var before = plate.linear_velocity.y
	get_tree().paused = true
	await frames(120)
	get_tree().paused = false
	await frames(4)
	var per_tick = DENSITY * 1000.0 * sqrt(2 * 980 * 200.0) / plate.mass / 60.0
	check_near(plate.linear_velocity.y - before, 4 * per_tick, 2 * per_tick, "what four ticks give")
