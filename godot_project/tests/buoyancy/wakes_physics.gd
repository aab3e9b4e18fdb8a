extends "pool.gd"
## The waves that bodies make, and what those do to others.

const SPEED = 5.0
const SHIP = Vector3(5, 3, 20)


## Each mover takes the ship a tick on along z.
func _movers():
	return {
		"physics":
		func(ship, _tick): ship.apply_central_force(Vector3.BACK * (SPEED - ship.linear_velocity.z) * 15 * ship.mass),
		"a script": func(ship, _tick): ship.position.z += SPEED / 60,
		"a network at 10 Hz": func(ship, tick): ship.position.z += SPEED / 10 * float(tick % 6 == 0),
		"an animation": func(ship, tick): ship.position = Vector3(0, 0.6, -100 + tick * SPEED / 60),
	}


func _add_ship(mover):
	if mover == "an animation":
		var animated = add(AnimatableBody3D.new(), {"position": Vector3(0, 0.6, -100)})
		add(CollisionShape3D.new(), {"shape": box(SHIP)}, animated)
		add(Floater.new(), {}, animated)
		return animated
	var ship = add_body(box(SHIP), 90000.0, Vector3(0, 0.6, -100))
	return make(ship, {"axis_lock_angular_x": true, "axis_lock_angular_y": true, "freeze": mover != "physics"})


## The wavelength with the most power along the track, from 25 to 90 m behind.
func _wavelength_behind(water, ship):
	var offsets = range(25, 90)
	var heights = water.get_surface_heights(offsets.map(func(offset): return ship.position + Vector3.FORWARD * offset))
	var power = func(length):
		var sum = Vector2.ZERO
		for index in offsets.size():
			sum += Vector2.from_angle(TAU * offsets[index] / length) * heights[index]
		return sum.length()
	var lengths = range(50, 400).map(func(step): return step / 10.0)
	return lengths.reduce(func(best, length): return length if power.call(length) > power.call(best) else best)


func test_a_ship_has_kelvins_wavelength_and_wakes_a_float_however_it_is_moved():
	for mover in _movers():
		var water = add_sea(null)
		var ship = _add_ship(mover)
		var buoy = add_body(box(Vector3(1, 0.4, 1)), 200.0, Vector3(12, 0, -20))
		var far = add_body(box(Vector3(1, 0.4, 1)), 200.0, Vector3(300, 0, -20))
		var heave = 0.0
		for tick in 1700:
			await get_tree().physics_frame
			_movers()[mover].call(ship, tick)
			heave = maxf(heave, absf(buoy.position.y))
			if tick == 400:
				check(buoy.sleeping, mover + ": the float sleeps until the waves come")
		var wavelength = TAU * SPEED * SPEED / 9.8
		check_near(_wavelength_behind(water, ship), wavelength, 0.1 * wavelength, mover)
		check(heave > 0.05 and heave < 1.0, "%s: the float heaves by %s" % [mover, heave])
		check(far.sleeping, mover + ": one far off sleeps on")
		[water, ship, buoy, far].map(func(node): node.free())


func test_a_body_moves_as_if_it_made_no_waves():
	var tracks = []
	for strength in [0.0, 3.0]:
		var water = add(WaterVolume.new(), {"size": Vector3(6, 5, 6), "wake_strength": strength})
		var crate = add_body(box(Vector3(1, 0.5, 1)), 100.0, Vector3(0, 2, 0))
		var track = []
		for step in 8:
			await seconds(0.5)
			track.append(crate.position.y)
		check_equal(water.get_surface_height(Vector3.RIGHT * 2) != 0.0, strength > 0.0, "whether there are rings")
		tracks.append(track)
		[water, crate].map(func(node): node.free())
	for step in 8:
		check_near(tracks[1][step], tracks[0][step], 1e-5, "its height")


func test_ripple_pushes_the_surface_down_and_a_collider_keeps_the_rings_in():
	var water = add_sea(null)
	add_block(Vector3(0.05, 4, 200), Vector3(3, 0, 0))
	water.ripple(Vector3.ZERO, 0.5, 1.0)
	await frames(2)
	check_near(water.get_surface_height(Vector3.ZERO), -2.0 / 60, 0.008, "two ticks at 1 m/s")
	var heights = await wave_heights(water, [Vector3(-4, 0, 0), Vector3(4, 0, 0)], 8.0)
	check(heights[0] > 0.004 and heights[1] == 0.0, "before the wall and behind it: %s" % [heights])
	await seconds(30)
	check_equal(await wave_heights(water, [Vector3.ZERO, Vector3(-6, 0, 2)], 1.0), [0.0, 0.0], "in the end")
	expect_message("`ripple` was given a speed of 50")
	water.ripple(Vector3.ZERO, 0.5, 50.0)
	expect_message("position, radius or speed")
	water.ripple(Vector3.ZERO, NAN, 1.0)


func test_a_teleport_makes_no_waves_and_a_shifted_level_takes_its_waves_along():
	var water = add_sea(null)
	var raft = make(add_body(box(Vector3(2, 0.5, 2)), 1000.0), {"freeze": true})
	await frames(5)
	raft.position.x = 50.0
	await frames(5)
	check_equal(
		Array(water.get_surface_heights([Vector3.ZERO, Vector3.RIGHT * 25, raft.position])), [0.0, 0.0, 0.0], "heights"
	)
	water.ripple(Vector3.ZERO, 1.0, 2.0)
	await frames(10)
	var height = water.get_surface_height(Vector3.ZERO)
	water.position.x += 1000.0
	check(height < -0.05, "a dent")
	check_near(water.get_surface_height(Vector3.RIGHT * 1000), height, 1e-3, "the dent")


func test_wild_bodies_leave_the_water_finite_and_low():
	var sea = add_sea(null, {"position": Vector3(0, 0, 3000)})
	var pond = add(WaterVolume.new(), {"size": Vector3(3, 2, 3)})
	var giant = make(add_body(box(Vector3(300, 4, 300)), 1e8), {"freeze": true})
	var bullet = add_body(box(Vector3(1, 0.5, 3)), 300.0, sea.position)
	var highest = 0.0
	for tick in 300:
		await get_tree().physics_frame
		giant.position = Vector3(sin(tick * 0.1) * 20, cos(tick * 0.3), 0)
		bullet.linear_velocity = Vector3(100, 0, 0)
		bullet.position.y = 0.0
		for height in [
			pond.get_surface_height(Vector3.ZERO), sea.get_surface_height(bullet.position - Vector3.RIGHT * 20)
		]:
			highest = absf(height) if not absf(height) <= highest else highest
	check(highest < 2.0, "the highest wave: %s" % highest)
