extends "pool.gd"
## Waves over colliders, and the spaces that water is kept out of.

const PLACES = [Vector3(-300, 0, 0), Vector3(40, 0, 5), Vector3(85, 0, -9), Vector3(99, 0, 30)]


func _wind():
	return make(WaveSet.new(), {"wind_speed": 8.0, "swell_height": 1.0})


func _check_same_sea(water, heights, what, shift = Vector3.ZERO):
	water.wave_time = 50.0
	for index in PLACES.size():
		check_near(water.get_surface_height(PLACES[index] + shift), heights[index], 0.01, what)


func _heights_at_one_time(water):
	water.wave_time = 50.0
	return water.get_surface_heights(PLACES)


## A later survey runs in the background.
func _wait_until(condition, what):
	var end = Time.get_ticks_msec() + 20000
	while not condition.call() and Time.get_ticks_msec() < end:
		await frames(1)
	check(condition.call(), what)


func test_waves_break_on_a_beach_of_any_kind_of_collider():
	var corners = [Vector3(-100, -10, -200), Vector3(300, 10, -200), Vector3(-100, -10, 200), Vector3(300, 10, 200)]
	var faces = make(ConcavePolygonShape3D.new(), {"data": [0, 1, 2, 1, 3, 2].map(func(at): return corners[at])})
	var heights = make(HeightMapShape3D.new(), {"map_width": 301, "map_depth": 201})
	heights.map_data = range(301 * 201).map(func(at): return (at % 301 - 250) / 20.0)
	for kind in [null, faces, heights]:
		var beach = add(StaticBody3D.new()) if kind else add_beach()
		if kind:
			add(CollisionShape3D.new(), {"shape": kind}, beach)
		var water = add_sea(one_wave(60.0, 0.8))
		await frames(2)
		var found = await wave_heights(water, [Vector3(-600, 0, 0), Vector3(68, 0, 0), Vector3(140, 0, 0)], 6.3)
		check_near(found[0], 1.6, 0.03, "%s: offshore" % kind)
		check_near(found[1], 0.78 * 1.6, 0.15 * 0.78 * 1.6, "%s: in 1.6 m" % kind)
		check_equal(found[2], 0.0, "%s: 2 m up the land" % kind)
		[beach, water].map(func(node): node.free())


func test_the_surf_washes_a_drifting_boat_ashore():
	add_beach()
	var water = add_sea(make(WaveSet.new(), {"wind_speed": 10.0}))
	await frames(2)
	var boats = []
	for place in [Vector3(60, 0, -30), Vector3(70, 0, 0), Vector3(80, 0, 30)]:
		place.y = water.get_surface_height(place)
		boats.append(add_body(box(Vector3(4, 0.6, 1.5)), 400.0, place, {"drag_scale": 0.3}))
		make(boats[-1], {"linear_damp_mode": RigidBody3D.DAMP_MODE_REPLACE})
	await seconds(90)
	var ends = boats.map(func(boat): return boat.position.x)
	check(ends.min() > 92.0, "the waterline is at 100, and they are at %s" % [ends])


func test_a_wall_of_single_faces_counts_whichever_way_it_faces():
	for side in [-1, 1]:
		var wall = add(StaticBody3D.new(), {"position": Vector3(900, 0, 700), "rotation": Vector3.UP * side * PI / 2})
		add(
			CollisionShape3D.new(),
			{"shape": make(QuadMesh.new(), {"size": Vector2(200, 9)}).create_trimesh_shape()},
			wall
		)
		var water = add_sea(one_wave(6.0, 0.2))
		await frames(2)
		var found = await wave_heights(water, [-10, 10].map(func(x): return wall.position + Vector3.RIGHT * x), 2.0)
		check(found[0] > 0.35 and found[1] < 0.02, "before it and behind it: %s" % [found])
		[wall, water].map(func(node): node.free())


func test_a_wall_that_streams_in_calms_a_harbour_until_it_goes():
	var water = add_sea(one_wave(20.0, 0.5))
	var is_calm = func():
		return range(5).all(func(step): return absf(water.get_surface_height(Vector3(10 + 2 * step, 0, 0))) < 0.03)
	make(add_body(box(Vector3(1, 30, 200)), 1e6), {"freeze": true, "position": Vector3.LEFT * 5})
	await seconds(2)
	check(not is_calm.call(), "a frozen body is no ground")
	var wall = add_block(Vector3(0.3, 30, 200), Vector3.ZERO)
	await _wait_until(is_calm, "calm behind the wall")
	water.ground_mask = 2
	await _wait_until(func(): return not is_calm.call(), "waves, with the wall masked out")
	wall.collision_layer = 2
	await _wait_until(is_calm, "calm again")
	wall.free()
	await _wait_until(func(): return not is_calm.call(), "waves, with the wall gone")


func test_peers_tiles_and_a_shifted_level_have_the_same_sea():
	var beach = add_beach()
	var water = add_sea(_wind())
	await frames(2)
	var heights = _heights_at_one_time(water)
	var peer = add_sea(make(_wind(), {"wind_direction": Vector2.UP, "wind_speed": 3.0}))
	await frames(20)
	make(peer.waves, {"wind_direction": Vector2.RIGHT, "wind_speed": 8.0})
	_check_same_sea(peer, heights, "a peer whose wind was another")
	peer.free()
	var shift = Vector3(-700, 0, 333)
	beach.position += shift
	water.position += shift
	water.waves.origin = Vector2(shift.x, shift.z)
	for wait in [1, 130]:
		await frames(wait)
		_check_same_sea(water, heights, "after a shift", shift)
	water.free()
	beach.position -= shift
	var waves = _wind()
	var tiles = [-50, 50].map(
		func(z): return add_sea(waves, {"size": Vector3(400, 20, 100), "position": Vector3.BACK * z})
	)
	await frames(3)
	for x in range(0, 100, 10):
		check_near(
			tiles[0].get_surface_height(Vector3.RIGHT * x),
			tiles[1].get_surface_height(Vector3.RIGHT * x),
			1e-4,
			"a seam"
		)


func test_a_dry_zone_keeps_water_from_bodies_and_queries_until_it_is_disabled():
	var water = add_sea(null)
	add_floor(-4.0)
	for shape in [box(Vector3(6, 12, 6)), make(CylinderShape3D.new(), {"radius": 3.0, "height": 12.0})]:
		var zone = add(WaterDryZone.new(), {"shape": shape})
		var crate = add_body(box(Vector3(1, 0.5, 1)), 100.0, Vector3.DOWN * 3.7)
		await seconds(3)
		check(crate.sleeping and not crate.get_node("Floater").is_in_water(), "the crate lies dry on the floor")
		check_equal([2.8, 3.2].map(func(x): return water.contains_point(Vector3(x, -1, 0))), [false, true], "the water")
		if shape is BoxShape3D:
			zone.enabled = false
		else:
			zone.free()
		await seconds(15)
		check_near(crate.position.y, 0.15, 0.02, "the crate, afloat")
		crate.free()


func test_a_submarine_floats_as_it_would_and_its_cargo_is_dry():
	add_sea(null)
	var boat = make(add_body(box(Vector3(4, 0.2, 4)), 64000.0, Vector3.DOWN * 20), {"can_sleep": false})
	boat.get_node("Floater").hull_mesh = make(BoxMesh.new(), {"size": Vector3(4, 4, 4)})
	add(WaterDryZone.new(), {"shape": box(Vector3(3.8, 3.8, 3.8))}, boat)
	var cork = add_body(box(Vector3.ONE * 0.4), 5.0, Vector3(0, -19.6, 0))
	for tick in 120:
		await get_tree().physics_frame
		boat.linear_velocity = Vector3.DOWN * 2.0
	check_near(boat.get_node("Floater").get_submerged_volume(), 64.0, 0.01, "what it displaces")
	check_near(cork.position.y - boat.position.y, 0.3, 0.03, "the cork, on its floor")


func test_a_zone_that_can_keep_nothing_out_says_so():
	expect_message("It has no `shape`")
	add(WaterDryZone.new())
	expect_message("Its `shape` is concave")
	add(WaterDryZone.new(), {"shape": BoxMesh.new().create_trimesh_shape()})
	await frames(2)
