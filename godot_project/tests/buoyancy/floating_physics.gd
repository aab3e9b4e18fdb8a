extends "pool.gd"

const RAFT = Vector3(2, 0.5, 2)


func test_a_cube_of_half_the_waters_density_floats_half_out():
	add(WaterVolume.new())
	var cube = add_body(box(Vector3.ONE), 500.0, Vector3(0, 2, 0))
	cube.rotation = Vector3(0.2, 0, 0.1)
	await seconds(40)
	var floater = cube.get_node("Floater")
	check_near(cube.position.y, 0.0, 0.005, "its centre")
	check_near(floater.get_submerged_volume(), 0.5, 0.0025, "the volume under water")
	var arm = floater.get_center_of_buoyancy() - cube.position
	check(arm.y < -0.2 and Vector2(arm.x, arm.z).length() < 0.005, "buoyancy acts below its centre: %s" % arm)


func test_a_dense_cube_sinks_and_keeps_its_buoyancy_on_the_bottom():
	add(WaterVolume.new())
	add_floor(-3.0)
	var cubes = [add_body(box(Vector3.ONE), 2000.0), add_body(box(Vector3.ONE), 2000.0, Vector3(4, 0, 0))]
	await seconds(8)
	for cube in cubes:
		check_near(cube.position.y, -2.5, 0.03, "it rests on the bottom")
		check_near(cube.get_node("Floater").get_submerged_volume(), 1.0, 1e-4, "under water")
	# It weighs 2000 - 1000 kg there, so a little more than that lifts it, and a little less does not.
	for tick in 180:
		await get_tree().physics_frame
		cubes[0].apply_central_force(Vector3.UP * 9.8 * 970.0)
		cubes[1].apply_central_force(Vector3.UP * 9.8 * 1030.0)
	check_near(cubes[0].position.y, -2.5, 0.03, "pulled with 97%")
	check(cubes[1].position.y > -2.3, "pulled with 103%%, it is at %s" % cubes[1].position.y)


func test_there_is_drag_only_while_wet():
	add(WaterVolume.new(), {"size": Vector3(100, 50, 100)})
	var bodies = [
		add_body(box(Vector3.ONE), 1000.0, Vector3(0, 20, 0)),
		add_body(box(Vector3.ONE), 1000.0, Vector3(0, 20, 5), null),
		add_body(box(Vector3.ONE), 1000.0, Vector3(0, -20, 0)),
	]
	for body in bodies:
		body.linear_velocity = Vector3(5, 0, 0)
		body.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	await seconds(1)
	check_equal(bodies[0].linear_velocity, bodies[1].linear_velocity, "dry, it moves as with no floater")
	# v₀ / (1 + ½ρ·Cd·A·v₀·t / m), with a cube's Cd of 0.8 to 1.4, and its added mass of 0.64 in m.
	check_near(bodies[2].linear_velocity.x, 1.92, 0.33, "wet, after a second")


func test_godots_default_body_rides_on_a_millimetre_and_warns():
	add(WaterVolume.new())
	expect_message("Set `density`")
	var cube = add_body(BoxShape3D.new(), 1.0, Vector3(0, 2, 0))
	await seconds(1)
	var highest = 0.0
	for frame in 600:
		await frames(1)
		highest = maxf(highest, cube.position.y)
	check(highest < 0.7, "it jumped to %s" % highest)
	check_near(cube.position.y, 0.499, 1e-4, "its height")


func test_cargo_deepens_the_draft_by_its_weight():
	add(WaterVolume.new())
	var raft = add_body(box(RAFT), 300.0)
	add_body(box(Vector3(1, 0.2, 1)), 700.0, Vector3(0, 0.36, 0), null)
	await seconds(20)
	for moment in 30:
		await frames(7)
		check_near(0.25 - raft.position.y, 1000.0 / 4000.0, 0.002, "draft")


func test_a_body_sleeps_on_still_water_and_wakes_when_it_moves():
	var water = add(WaterVolume.new())
	var raft = add_body(box(RAFT), 1000.0, Vector3(0, 0.5, 0))
	await seconds(12)
	check(raft.sleeping, "asleep")
	check_near(raft.position.y, 0.0, 0.001, "at its draft")
	water.position.y = 0.4
	await seconds(10)
	check_near(raft.position.y, 0.4, 0.002, "after the water rose")
	raft.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	water.current = Vector3(0.5, 0, 0)
	await seconds(14)
	# It lags by at most u / (1 + ½ρ·Cd·A·u·t / m), with 0.5 m² under water, a Cd of 0.8, and m up to 1200 kg.
	check(raft.linear_velocity.x > 0.27 and raft.linear_velocity.x < 0.5, "carried at %s" % raft.linear_velocity.x)
	water.free()
	await seconds(1)
	check(raft.position.y < -3.0, "it falls when the water is gone")


func test_rafts_that_touch_go_to_sleep_at_their_drafts():
	add(WaterVolume.new(), {"size": Vector3(40, 10, 40)})
	var rafts = []
	for index in 4:
		rafts.append(add_body(box(RAFT), 600.0 + 200.0 * index, Vector3(RAFT.x * index, 0, 0)))
		await seconds(0.7)
	await seconds(60)
	for moment in 20:
		await seconds(0.7)
		for raft in rafts:
			check(raft.sleeping, "asleep")
			check_near(0.25 - raft.position.y, raft.mass / 4000.0, 0.005, "draft")


func test_a_pause_stores_up_no_force():
	add(WaterVolume.new())
	var raft = add_body(box(RAFT), 1000.0)
	await frames(10)
	get_tree().paused = true
	await frames(60)
	get_tree().paused = false
	await frames(5)
	check_near(raft.linear_velocity, Vector3.ZERO, 0.2, "its velocity")


func test_overlapping_waters_lift_once_and_neighbours_share():
	for x in [-10, 10, 12]:
		add(WaterVolume.new(), {"position": Vector3(x, 0, 0)})
	var rafts = [add_body(box(RAFT), 500.0, Vector3(0, 0, 0)), add_body(box(RAFT), 500.0, Vector3(8, 0, 0))]
	await seconds(10)
	for raft in rafts:
		check_near(raft.position.y, 0.125, 0.001, "the raft at x = %d" % raft.position.x)


func test_auto_float_and_the_mask_choose_what_floats():
	var early = add_body(box(RAFT), 1000.0, Vector3.ZERO, null)
	add(WaterVolume.new(), {"auto_float": true})
	await frames(2)
	var late = add_body(box(RAFT), 1000.0, Vector3(3, 0, 0), null)
	var masked = add_body(box(RAFT), 1000.0, Vector3(6, 0, 0))
	masked.collision_layer = 2
	expect_message("is on layer 2, and `collision_mask` has layer 1")
	var disabled = add_body(box(RAFT), 1000.0, Vector3(-3, 0, 0), {"enabled": false})
	await seconds(2)
	check_equal(
		[early, late, masked, disabled].map(func(b): return b.position.y > -0.2), [true, true, false, false], "afloat"
	)


func test_a_physical_bone_floats():
	add(WaterVolume.new())
	var skeleton = Skeleton3D.new()
	skeleton.add_bone("only")
	var simulator = add(PhysicalBoneSimulator3D.new(), {}, add(skeleton))
	var bone = add(PhysicalBone3D.new(), {"bone_name": "only"}, simulator)
	add(CollisionShape3D.new(), {"shape": box(RAFT)}, bone)
	add(Floater.new(), {"density": 250.0}, bone)
	simulator.physical_bones_start_simulation()
	await seconds(10)
	check_near(bone.global_position.y, 0.125, 0.002, "its height")
