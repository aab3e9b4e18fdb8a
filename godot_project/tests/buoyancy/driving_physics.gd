extends "pool.gd"
## Propellers, rudders, passengers and wheels.


func _add_launch(position = Vector3.ZERO):
	var boat = add_body(box(Vector3(2, 0.8, 6)), 2400.0, position)
	add(WaterPropeller.new(), {"name": "Propeller", "position": Vector3(0, -0.5, 2.4), "max_thrust": 3000.0}, boat)
	add(WaterRudder.new(), {"name": "Rudder", "position": Vector3(0, -0.5, 2.9), "area": 0.3}, boat)
	return boat


func _add_walker(position, walker = CharacterBody3D.new()):
	add(CollisionShape3D.new(), {"shape": make(CapsuleShape3D.new(), {"radius": 0.3, "height": 1.7})}, walker)
	return add(walker, {"position": position})


## As Godot's template moves a character.
func _walk(walker, velocity, time):
	for tick in roundi(time * 60):
		await get_tree().physics_frame
		walker.velocity = Vector3(velocity.x, 0.0 if walker.is_on_floor() else walker.velocity.y - 9.8 / 60, velocity.z)
		walker.move_and_slide()


func test_a_propeller_pushes_only_while_it_is_wet():
	var boat = make(_add_launch(Vector3.UP * 5), {"gravity_scale": 0.0})
	var water = add_sea(null)
	var propeller = boat.get_node("Propeller")
	propeller.throttle = 1.0
	await seconds(1)
	check_equal([boat.linear_velocity, propeller.get_force()], [Vector3.ZERO, Vector3.ZERO], "in the air")
	propeller.throttle = 0.0
	make(boat, {"gravity_scale": 1.0, "position": Vector3.UP * 0.2})
	await seconds(12)
	check(boat.sleeping, "it sleeps with the engine off")
	propeller.throttle = -0.5
	await frames(3)
	check_near(propeller.get_force(), Vector3.BACK * 1500, 5.0, "half astern")
	await seconds(3)
	check(boat.linear_velocity.z > 0.5, "it goes astern: %s" % boat.linear_velocity)
	boat.position.x += 4000.0
	water.position.x += 4000.0
	await frames(3)
	check(boat.angular_velocity.length() < 0.05, "a teleport does not spin it: %s" % boat.angular_velocity)


func test_a_rudder_turns_the_bow_left_in_the_wash_and_under_way_and_not_at_rest():
	add_sea(null)
	var boat = make(_add_launch(Vector3.UP * 0.2), {"can_sleep": false})
	var rudder = boat.get_node("Rudder")
	rudder.angle = 0.5
	await seconds(4)
	check(rudder.get_force().length() < 0.1, "no force at rest")
	boat.get_node("Propeller").throttle = 1.0
	await frames(3)
	check(rudder.get_force().x > 300.0 and boat.linear_velocity.length() < 0.2, "the wash: %s" % rudder.get_force())
	await seconds(8)
	check(boat.angular_velocity.y > 0.1, "it turns left: %s" % boat.angular_velocity)
	rudder.angle = -0.5
	await seconds(8)
	check(boat.angular_velocity.y < -0.1, "and right: %s" % boat.angular_velocity)


func test_a_propeller_or_a_rudder_with_no_boat_says_so():
	expect_message("so it drives nothing")
	add(WaterPropeller.new())
	expect_message("so it steers nothing")
	add(WaterRudder.new())
	await frames(2)


func test_a_character_weighs_on_a_raft_by_its_own_mass_or_the_floaters():
	add_sea(null)
	var raft = add_body(box(Vector3(3, 0.5, 3)), 900.0, Vector3.UP * 0.15)
	var floater = raft.get_node("Floater")
	await seconds(3)
	var script = make(GDScript.new(), {"source_code": "extends CharacterBody3D\nvar mass := 200"})
	script.reload()
	for walker in [CharacterBody3D.new(), script.new()]:
		_add_walker(Vector3(0.8, 1.4, 0), walker)
		await _walk(walker, Vector3.ZERO, 8.0)
		var mass = 200.0 if walker.get_script() else 75.0
		check_near(floater.get_submerged_volume(), (900.0 + mass) / 1000, 0.005, "what it displaces")
		check(raft.rotation.z < -0.005 and walker.is_on_floor(), "it heels to that side: %s" % raft.rotation)
		check_equal(walker.get_collision_exceptions(), [], "the character's exceptions")
		walker.position = Vector3(500, -30, 0)
		await seconds(8)
		check_near(floater.get_submerged_volume(), 0.9, 0.005, "with the character teleported off")
		check(raft.position.length() < 0.5, "the raft is where it was: %s" % raft.position)
		walker.free()


func test_a_character_does_not_shove_a_ship_and_keeps_an_exception_of_its_own():
	add_sea(null)
	var ship = add_body(box(Vector3(6, 2, 12)), 40000.0, Vector3.UP * 0.444)
	add(CollisionShape3D.new(), {"shape": box(Vector3.ONE), "position": Vector3(0, 1.5, -2)}, ship)
	await seconds(3)
	var walker = _add_walker(Vector3(0, 2.4, 0.5))
	await _walk(walker, Vector3.FORWARD * 5, 5.0)
	check(walker.is_on_wall() and walker.is_on_floor(), "it leans on the cabin")
	check(ship.linear_velocity.length() < 0.05 and absf(ship.position.z) < 0.1, "the ship: %s" % ship.position)
	walker.add_collision_exception_with(ship)
	await frames(3)
	check_equal(walker.get_collision_exceptions(), [ship], "its own exception")


func test_a_vehicle_whose_wheels_alone_are_wet_is_slowed_and_makes_waves():
	var ends = []
	for level in [-5.0, 0.3]:
		var ground = add_block(Vector3(20, 1, 200), Vector3.DOWN * 0.5)
		var water = add(WaterVolume.new(), {"size": Vector3(20, 0.4, 200), "position": Vector3.UP * level})
		var car = add(
			VehicleBody3D.new(), {"mass": 1200.0, "position": Vector3.UP, "linear_velocity": Vector3.BACK * 8}
		)
		add(CollisionShape3D.new(), {"shape": box(Vector3(1.8, 0.6, 4))}, car)
		var floater = add(Floater.new(), {}, car)
		for corner in [Vector3(1, -0.5, 1.3), Vector3(-1, -0.5, 1.3), Vector3(1, -0.5, -1.3), Vector3(-1, -0.5, -1.3)]:
			var springs = {"suspension_stiffness": 80.0, "suspension_max_force": 2e4, "damping_compression": 2.0}
			add(VehicleWheel3D.new(), springs.merged({"position": corner, "wheel_radius": 0.4}), car)
		await seconds(1.5)
		check(not floater.is_in_water(), "its body is dry")
		ends.append([car.linear_velocity.z, absf(water.get_surface_height(car.position + Vector3(1, 0, 1.4)) - level)])
		[ground, water, car].map(func(node): node.free())
	check(ends[1][0] < 0.8 * ends[0][0] and ends[1][0] > 1.0 and ends[1][1] > 0.01, "speeds and waves: %s" % [ends])


func test_the_scales_tune_one_body_in_3d_and_in_2d():
	add_sea(null)
	add(WaterVolume2D.new(), {"size": Vector2(4000, 40000)})
	var raft = add_body(box(Vector3(3, 1, 3)), 5400.0, Vector3.ZERO, {"buoyancy_scale": 2.0})
	var stones = [1, 4].map(
		func(drag): return add_body(box(Vector3.ONE), 3e3, Vector3(drag * 9, -2, 0), {"drag_scale": drag})
	)
	var flats = []
	for settings in [{"density": 3.0, "buoyancy_scale": 2.0}, {"density": 15.0}, {"density": 15.0, "drag_scale": 4.0}]:
		flats.append(add(RigidBody2D.new(), {"position": Vector2(flats.size() * 600, 0), "lock_rotation": true}))
		add(CollisionShape2D.new(), {"shape": make(RectangleShape2D.new(), {"size": Vector2(100, 100)})}, flats[-1])
		add(Floater2D.new(), settings, flats[-1])
	for body in stones + flats:
		body.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	await seconds(15)
	check_near(raft.position.y, 0.2, 0.005, "half the draft")
	check_near(flats[0].position.y, -20.0, 0.5, "half the draft in 2D")
	for pair in [stones, flats.slice(1)]:
		check_near(
			pair[0].linear_velocity.y / pair[1].linear_velocity.y, 2.0, 0.06, "four times the drag halves the speed"
		)
