extends "pool.gd"
## Water that moves: waves, rivers, filling, layers, and an ocean of the user's.

const RAFT = Vector3(1, 0.2, 1)


## The most that the raft, which floats half out, is off the surface.
func _worst_gap(raft, water, time):
	var worst = 0.0
	for frame in time * 60:
		await frames(1)
		worst = maxf(worst, absf(raft.position.y - water.get_surface_height(raft.position)))
	return worst


func test_a_listed_wave_has_gerstners_shape_speed_and_motion():
	var water = add_sea(one_wave(20.0, 0.5), {"position": Vector3(0, 2, 0)})
	var k = TAU / 20.0
	var frequency = sqrt(9.8 * k)
	for time in [0.0, 1.3, 36000.7]:
		water.wave_time = time
		for rest in [0.0, 3.0, 11.0]:
			var angle = k * rest - frequency * time
			var particle = Vector3(rest - 0.5 * sin(angle), 2.0 + 0.5 * cos(angle), 7.0)
			check_near(water.get_surface_height(particle), particle.y, 1e-3, "the height")
			var normal = Vector3(0.5 * k * sin(angle), 1.0 - 0.5 * k * cos(angle), 0).normalized()
			check_near(water.get_surface_normal(particle), normal, 0.01, "the normal")
			var velocity = Vector3(cos(angle), sin(angle), 0) * 0.5 * frequency
			check_near(water.get_velocity_at(particle + Vector3.DOWN * 0.01), velocity, 0.02, "the velocity")
			check(not water.contains_point(particle + Vector3.UP * 0.01), "dry above it")


func test_a_wind_gives_the_significant_height_of_its_spectrum():
	var water = add_sea(make(WaveSet.new(), {"wind_speed": 10.0}))
	var points = PackedVector3Array()
	for index in 10000:
		points.append(Vector3(index % 100 * 17.3, 0, index * 0.191))
	var squares = Array(water.get_surface_heights(points)).reduce(func(sum, height): return sum + height * height, 0.0)
	check_near(4.0 * sqrt(squares / 10000), 0.21 * 100 / 9.8, 0.1, "four deviations")
	check_near(water.waves.get_significant_height(), 0.21 * 100 / 9.8, 0.01, "as it says")


func test_the_clock_follows_pause_and_time_scale():
	var water = add_sea(one_wave(20.0, 0.5))
	await seconds(1)
	get_tree().paused = true
	await seconds(1)
	get_tree().paused = false
	Engine.time_scale = 0.25
	await seconds(2)
	check_near(water.wave_time, 1.5, 0.04, "the time")


func test_a_raft_lies_as_it_did_after_a_stop_of_time():
	var water = add_sea(null)
	var raft = make(add_body(box(RAFT), 100.0), {"can_sleep": false})
	await seconds(5)
	Engine.time_scale = 0.0
	await frames(120)
	Engine.time_scale = 1.0
	check_near(await _worst_gap(raft, water, 1), 0.0, 0.005, "its gap")


func test_a_sleeping_raft_wakes_and_follows_a_long_wave():
	var water = add_sea(null)
	var raft = add_body(box(RAFT), 100.0)
	await seconds(5)
	check(raft.sleeping, "asleep")
	water.waves = one_wave(40.0, 0.8)
	await seconds(5)
	check_near(await _worst_gap(raft, water, 10), 0.0, 0.02, "its gap")


func test_a_height_source_is_asked_once_a_tick_for_all_bodies():
	var water = add_sea(null)
	var calls = []
	water.height_source = func(points):
		calls.append(points.size())
		return PackedFloat32Array(Array(points).map(func(p): return 3.0 + 0.3 * sin(0.2 * p.x - water.wave_time)))
	var rafts = range(5).map(func(index): return add_body(box(RAFT), 100.0, Vector3(index * 3, 3.3, 0)))
	await seconds(5)
	calls.clear()
	await frames(10)
	check_equal(calls.filter(func(count): return count > 1).size(), 10, "batches in ten ticks")
	check_near(await _worst_gap(rafts[3], water, 8), 0.0, 0.03, "its gap")
	water.wave_time = 0.0
	check_near(water.get_surface_normal(Vector3.ZERO), Vector3(-0.06, 1, 0).normalized(), 1e-3, "the normal")


func test_a_river_carries_a_raft_down_its_path_and_follows_edits():
	var path = add(Path3D.new(), {"curve": Curve3D.new(), "position": Vector3(0, 5, 0)})
	path.curve.add_point(Vector3.ZERO)
	path.curve.add_point(Vector3(100, -1, 0))
	var river = add(WaterVolume.new(), {"river_path": path, "size": Vector3(6, 2, 1), "flow_speed": 2.0})
	var points = [Vector3(50, 4, 2.9), Vector3(50, 4, 3.1), Vector3(50, 4.6, 0), Vector3(50, 2.4, 0), Vector3(-1, 4, 0)]
	check_equal(points.map(river.contains_point), [true, false, false, false, false], "inside")
	var raft = add_body(box(RAFT), 100.0, Vector3(3, 5, 0))
	await seconds(20)
	# On a slope a raft runs a little ahead of the water.
	check_near(raft.linear_velocity.x, 2.3, 0.35, "its speed")
	check_near(raft.position.y, 5.0 - 0.01 * raft.position.x, 0.01, "its height")
	path.curve.set_point_position(1, Vector3(0, 0, 80))
	check_near(river.get_velocity_at(Vector3(0, 4.5, 40)), Vector3(0, 0, 2), 1e-3, "the new course")
	path.free()
	check(not river.contains_point(Vector3(0, -0.5, 0)), "with no path there is no water")


func test_a_filling_tank_lifts_what_lies_on_its_floor():
	add_floor(0.0)
	var water = add(WaterVolume.new(), {"size": Vector3(9, 0.001, 9)})
	var raft = add_body(box(RAFT), 100.0, Vector3(0, 0.1, 0))
	await seconds(3)
	for frame in 600:
		await frames(1)
		water.position.y += 0.003
		water.size.y = water.position.y
	check_near(raft.position.y, 1.8, 0.01, "while it fills")
	await seconds(8)
	check(raft.sleeping, "asleep when it is full")


func test_a_tank_that_moves_takes_its_raft_along():
	var water = add(WaterVolume.new(), {"size": Vector3(30, 2, 30)})
	var raft = add_body(box(RAFT), 100.0)
	for frame in 2400:
		await frames(1)
		water.position.x += 1.0 / 60
	check_near(raft.linear_velocity.x, 1.0, 0.05, "its speed")


func test_a_body_floats_between_oil_and_brine():
	add(WaterVolume.new(), {"density": 800.0})
	add(WaterVolume.new(), {"density": 1200.0, "position": Vector3(0, -2, 0)})
	var slab = add_body(box(Vector3(2, 0.4, 2)), 1.0, Vector3.ZERO, {"density": 900.0})
	await seconds(50)
	check_near(slab.position.y, -1.9, 0.002, "with a quarter in the brine")


func test_a_character_swims_with_the_acceleration_that_it_is_given():
	add_sea(null, {"current": Vector3(0.5, 0, 0)})
	var swimmer = add(CharacterBody3D.new(), {"position": Vector3(0, 3, 0)})
	add(CollisionShape3D.new(), {"shape": make(CapsuleShape3D.new(), {"radius": 0.3, "height": 1.8})}, swimmer)
	var floater = add(Floater.new(), {"density": 500.0}, swimmer)
	for tick in 1800:
		await get_tree().physics_frame
		swimmer.velocity += (swimmer.get_gravity() + floater.get_acceleration()) / 60.0
		swimmer.move_and_slide()
	check_near(floater.get_depth(), 0.9, 0.02, "its depth")
	check_near(swimmer.velocity, Vector3(0.5, 0, 0), 0.1, "its velocity")
	check(floater.is_in_water(), "in the water")


func test_a_splash_tells_the_speed_of_entry():
	var water = add_sea(null)
	var heard = []
	water.splashed.connect(func(body, position, speed): heard.append([body, position, speed]))
	add_body(box(RAFT), 100.0)
	var stone = add_body(make(SphereShape3D.new(), {"radius": 0.2}), 100.0, Vector3(4, 5.2, 0))
	stone.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	await seconds(3)
	if check_equal(heard.map(func(splash): return splash[0]), [stone], "what splashed"):
		check_near(heard[0][1], Vector3(4, 0, 0), 0.01, "where")
		check_near(heard[0][2], sqrt(2 * 9.8 * 5), 0.3, "how fast")


func test_a_raft_keeps_to_the_middle_of_a_river_that_runs_in_a_ring():
	var path = add(Path3D.new(), {"curve": Curve3D.new()})
	for step in 121:
		path.curve.add_point(Vector3(12, 0, 0).rotated(Vector3.UP, step * TAU / 120))
	add(WaterVolume.new(), {"river_path": path, "size": Vector3(6, 2, 1)})
	var raft = add_body(box(RAFT), 100.0, Vector3(12, 0, 0))
	raft.linear_velocity = Vector3(0, 0, -1.5)
	await seconds(TAU * 12 / 1.5)
	check_near(raft.position, Vector3(12, 0, 0), 1.0, "after one round")


func test_a_passenger_on_a_layer_of_their_own_rides_along_dry():
	var water = add_sea(make(WaveSet.new(), {"wind_speed": 5.0}), {"collision_mask": 3})
	var punt = add_punt(3200.0, Vector3(0, water.get_surface_height(Vector3.ZERO) - 0.4, 0))
	var rider = add(CharacterBody3D.new(), {"position": punt.position + Vector3.UP, "collision_layer": 2})
	add(CollisionShape3D.new(), {"shape": make(CapsuleShape3D.new(), {"radius": 0.3, "height": 1.8})}, rider)
	var floater = add(Floater.new(), {}, rider)
	for tick in 900:
		await get_tree().physics_frame
		rider.velocity += (rider.get_gravity() + floater.get_acceleration()) / 60.0
		rider.move_and_slide()
	check_near(punt.to_local(rider.position), Vector3(0, 0.95, 0), 0.8, "on board")
	check_equal([floater.is_in_water(), punt.get_node("Floater").flooding], [false, 0.0], "dry")


func test_a_cork_a_feather_box_and_a_ship_stay_with_a_gale():
	var water = add_sea(make(WaveSet.new(), {"wind_speed": 12.0}))
	var cork = add_body(box(Vector3.ONE * 0.01), 1.0, Vector3(200, 0, 0), {"density": 240.0})
	var feather = add_body(box(Vector3.ONE), 1.0, Vector3(100, 2, 0), {"density": 1.0})
	var ship = add_body(box(Vector3(45, 20, 300)), 1.0, Vector3.ZERO, {"density": 500.0})
	await seconds(15)
	var gaps = [0.0, 0.0, 0.0]
	for frame in 1800:
		await frames(1)
		gaps[0] = maxf(gaps[0], absf(cork.position.y - water.get_surface_height(cork.position)))
		gaps[1] = maxf(gaps[1], absf(feather.position.y - water.get_surface_height(feather.position)))
		gaps[2] = maxf(gaps[2], absf(ship.position.y))
	# The waves are 3 m high, and far shorter than the ship.
	check(gaps[0] < 0.03 and gaps[1] < 1.0 and gaps[2] < 0.5, "the gaps: %s" % [gaps])
