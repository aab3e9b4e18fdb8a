extends "pool.gd"

const RAFT = Vector3(2, 0.5, 2)


func test_bad_values_are_named_and_the_old_ones_stay():
	var water = add(WaterVolume.new(), {"name": "Pond", "waves": WaveSet.new()})
	expect_message("Pond': `size` cannot be")
	water.size = Vector3(-1, 1, 1)
	var cases = [
		[water, {"size": Vector3(-1, NAN, 1), "density": -1.0, "current": Vector3.INF, "wave_time": NAN}],
		[water, {"flow_speed": NAN, "clarity": 0.0}],
		[water.waves, {"wind_speed": -1.0, "wind_direction": Vector2.INF, "wave_count": 0, "height_scale": NAN}],
		[WaterWave.new(), {"wavelength": 0.0, "amplitude": INF, "phase": NAN}],
		[add_body(box(RAFT), 500.0).get_node("Floater"), {"density": -5.0, "flooding": NAN}],
		[add(WaterVolume2D.new()), {"size": Vector2(-1, 1), "density": NAN, "pixels_per_meter": 0.0}],
	]
	for case in cases:
		for property in case[1]:
			var before = case[0].get(property)
			expect_message("`%s`" % property)
			case[0].set(property, case[1][property])
			check_equal(case[0].get(property), before, property)


func test_a_floater_with_nothing_to_float_says_so():
	add(WaterVolume.new())
	for floater in [Floater.new(), Floater2D.new()]:
		expect_message("Put it under one")
		add(floater)
	expect_message("no shape with a volume")
	add(Floater.new(), {}, add(RigidBody3D.new(), {"position": Vector3(5, 0, 0)}))
	expect_message("no shape with an area")
	add(Floater2D.new(), {}, add(RigidBody2D.new()))
	expect_message("crosses itself")
	add(Floater2D.new(), {"hull_polygon": [Vector2.ZERO, Vector2.ONE, Vector2.ONE * 2]}, add(RigidBody2D.new()))
	var bodies = []
	for mesh in [PlaneMesh.new(), ArrayMesh.new()]:
		expect_message("`hull_mesh` encloses no volume")
		var place = Vector3(0, 0, 3 * bodies.size())
		bodies.append(add_body(box(Vector3.ONE), 5.0, place, {"hull_mesh": mesh, "density": 500.0}))
	await seconds(0.5)
	for body in bodies:
		check(body.position.is_finite() and body.position.y < -1.0 and body.mass == 5.0, "it just falls")


func test_water_that_cannot_float_anything_says_so():
	var cases = {
		"a length of 0": {"size": Vector3(5, 0, 5)},
		"`density` is 0": {"density": 0.0},
		"leads nowhere": {"river_path": add(Path3D.new())},
	}
	for message in cases:
		expect_message(message)
		add(WaterVolume.new(), cases[message])
	var raft = add_body(box(RAFT), 500.0)
	await seconds(0.5)
	check(raft.position.is_finite() and raft.position.y < -1.0, "it just falls")


func test_a_height_source_that_talks_nonsense_is_reported_once_and_passed_over():
	var water = add(WaterVolume.new())
	var raft = add_body(box(RAFT), 1000.0)
	var sources = {
		"returned NaN": func(points): return PackedFloat32Array(Array(points).map(func(_point): return NAN)),
		"returned 0 heights for": func(_points): return PackedFloat32Array(),
		"returned high for": func(_points): return "high",
	}
	for message in sources:
		expect_message(message)
		water.height_source = sources[message]
		await seconds(1)
		check_near(raft.position, Vector3.ZERO, 0.05, "it floats on the water's own level")


func test_a_height_source_may_ask_the_water_and_free_things():
	var water = add(WaterVolume.new())
	var rafts = [0, 3, 6].map(func(x): return add_body(box(RAFT), 1000.0, Vector3(x, 0, 0)))
	var doomed = [rafts[0], rafts[2], water]
	water.height_source = func(points):
		var heights = water.get_surface_heights(points)
		if not doomed.is_empty():
			doomed.pop_front().free()
		return heights
	await seconds(1)
	check(doomed.is_empty() and rafts[1].position.y < -3.0, "the last raft falls")


func test_a_teleport_into_deep_water_or_far_away_gives_no_kick():
	add_sea(one_wave(30.0, 0.2))
	var raft = add_body(box(RAFT), 1000.0)
	for place in [Vector3(0, -50, 0), Vector3(900, 0, 900), Vector3(0, 1e5, 0), Vector3.ZERO]:
		await seconds(0.5)
		raft.position = place
		raft.linear_velocity = Vector3.ZERO
		await frames(3)
		check_near(raft.linear_velocity, Vector3.ZERO, 0.8, "at %s" % place)


func test_handlers_may_free_the_water_the_floater_and_the_body():
	for victim in 3:
		var water = add(WaterVolume.new())
		var bodies = [0, 3].map(func(x): return add_body(box(Vector3.ONE), 500.0, Vector3(x, 1, 0)))
		var doomed = [[water, bodies[1].get_node("Floater"), bodies[1]][victim]]
		bodies[0].get_node("Floater").entered_water.connect(func(_water): doomed.pop_back().free(), CONNECT_ONE_SHOT)
		await seconds(1)
		check(doomed.is_empty() and bodies[0].position.is_finite(), "victim %d" % victim)
		for child in get_children():
			child.free()


func test_a_hull_mesh_on_a_body_with_no_shape_needs_an_inertia():
	expect_message("no collision shape to take its inertia from")
	for inertia in [Vector3.ZERO, Vector3.ONE]:
		add(Floater.new(), {"hull_mesh": BoxMesh.new()}, add(RigidBody3D.new(), {"mass": 500.0, "inertia": inertia}))
	await frames(2)


func test_a_hull_mesh_that_is_set_later_is_checked_too():
	var floater = add_body(box(RAFT), 500.0).get_node("Floater")
	var meshes = {"encloses no volume": PlaneMesh.new(), "scale seems lost": BoxMesh.new()}
	meshes["scale seems lost"].size = RAFT / 100.0
	for message in meshes:
		await frames(2)
		expect_message(message)
		floater.hull_mesh = meshes[message]
	await frames(2)
