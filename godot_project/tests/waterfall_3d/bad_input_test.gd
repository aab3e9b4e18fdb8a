extends "ground.gd"


func _bowl_faces():
	return ground_faces(40, 0.1, func(x, z): return 0.6 * minf((x * x + z * z) / 2.25, 1.0))


## The terrain is a slope of 1 in 5 that falls towards +x, and is at y = 0 under the root.
func _check_terrain(shape):
	var start = Time.get_ticks_usec()
	var ground = add_body(shape, Vector3.ZERO)
	var built = Time.get_ticks_usec()
	var root = add_root({"reach": 30.0})
	check_equal(landing(root), ground, "the terrain")
	var read = Time.get_ticks_usec()
	check_near(landing_height(root), 0.0, 0.01, "the landing")
	await check_settles(root, 300.0)
	var casts = root.get_cast_count()
	var rest = Time.get_ticks_usec()
	for frame in 120:
		root.position.z += 0.01
		await frames(1)
	# In 2 s each of 12 strands gets 30 new parcels, which take 1 to 30 steps of a few casts each.
	var steps = 12 * 30 * 31 / 2.0
	casts = root.get_cast_count() - casts
	check(casts > 0 and casts < 4 * steps, "%d casts" % casts)
	check_balance(root)


func test_bad_settings_are_named_and_change_nothing():
	var root = add_root({"name": "Spring"})
	var catcher = add_slab(Vector3(50, 0, 0)).get_node("Catcher")
	var volume = add(WaterVolume.new(), {"position": Vector3(-50, 0, 0)})
	var owners = {root: ["flow", "width", "run_speed", "reach", "density"], catcher: ["absorption"], volume: ["fill"]}
	for object in owners:
		for property in owners[object]:
			var before = object.get(property)
			for value in [NAN, -1.0, INF]:
				expect_message("`%s` cannot be" % property)
				object.set(property, value)
			check_equal(object.get(property), before, property)
	for count in [0, 65]:
		expect_message("`strands` cannot be")
		root.strands = count
	expect_message("Spring': `initial_velocity` is NaN")
	root.initial_velocity = Vector3(NAN, 0, 0)
	await frames(2)
	check_near(total_flow(root.get_falls()), FLOW, 1e-6, "the water")
	check_equal(root.get_flow_at(Vector3(NAN, 0, 0)), Vector3.ZERO, "the flow at NaN")


func test_the_ends_of_each_range_give_finite_water():
	add_built(StaticBody3D.new(), bucket())
	var cases = [{"flow": 1e4}, {"flow": 1e-20}, {"width": 1000.0}, {"width": 0.001}, {"strands": 1}, {"strands": 64}]
	cases.append_array([{"run_speed": 0.05}, {"run_speed": 25.0}, {"reach": 0.1}, {"reach": 1e4}])
	cases.append_array([{"initial_velocity": Vector3.RIGHT * 1e30}, {"rotation": Vector3(0, 0, PI / 2)}])
	expect_message("`initial_velocity` is cut to 50 m/s")
	for case in cases:
		var root = add_root(case)
		await frames(10)
		check_balance(root)
		check(root.get_falls().all(func(fall): return fall.from.is_finite() and fall.to.is_finite()), str(case))
		root.free()


func test_a_catcher_with_nothing_to_catch_with_says_so():
	var root = add_root()
	expect_message("Put it under a body")
	add(WaterCatcher3D.new())
	expect_message("Give the parent a CollisionShape3D")
	add(WaterCatcher3D.new(), {}, add(StaticBody3D.new()))
	for shape in [ConcavePolygonShape3D.new(), ConvexPolygonShape3D.new(), SeparationRayShape3D.new()]:
		expect_message("Give the parent a CollisionShape3D")
		add_body(shape, Vector3.ZERO)
	expect_message("Give the MeshLibrary's items shapes")
	add(WaterCatcher3D.new(), {}, add(GridMap.new()))
	var block = add(CSGBox3D.new())
	expect_message("Turn on the parent's `use_collision`")
	add(WaterCatcher3D.new(), {}, block)
	expect_message("Put it under the topmost one")
	add(WaterCatcher3D.new(), {}, add(CSGBox3D.new(), {}, block))
	await seconds(0.5)
	check_equal(root.get_falls().map(func(fall): return fall.collider), [null], "the water passes")


func test_a_root_with_no_mask_or_no_scale_says_so():
	expect_message("`collision_mask` is empty")
	add_root({"collision_mask": 0})
	expect_message("It is scaled to nothing")
	var root = add_root({"scale": Vector3.ZERO})
	await seconds(0.3)
	check_equal(root.get_falls(), [], "no water")
	root.basis = Basis()
	await check_soon(func(): return root.get_falls().size() == 1, "once it has a scale")


func test_a_root_inside_a_wall_says_so_and_flows_once_it_is_free():
	for prewarm in [true, false]:
		var world = add(SubViewport.new(), {"own_world_3d": true})
		var wall = make(add_box(Vector3(0, 2, 0), Vector3.ONE, true, world), {"name": "Wall%s" % prewarm})
		expect_message("It is inside 'Wall%s'" % prewarm)
		var root = add_root({"prewarm": prewarm}, world)
		await seconds(0.3)
		check_equal([root.get_falls(), root.get_water_balance().emitted], [[], 0.0], "no water")
		wall.position.y = 2.6
		await check_soon(func(): return root.get_falls().size() == 1, "under the wall")


func test_a_root_under_water_says_so_unless_it_feeds_a_volume_that_fills():
	var pond = add(WaterVolume.new(), {"name": "Pond", "position": Vector3.UP * 3})
	var tank = {"position": Vector3(50, 4, 0), "size": Vector3(1, 4, 1), "fills": true, "fill": 0.75}
	tank = add(WaterVolume.new(), tank)
	expect_message("It is under the surface of 'Pond'")
	var root = add_root({"prewarm": false})
	add_root({"position": Vector3(50, 2, 0), "prewarm": false})
	await seconds(2)
	check_equal(landing(root), pond, "its end")
	check_near(root.get_falls()[0].to, root.position, 0.05, "at once")
	check_near(tank.fill, 0.75 + 2 * FLOW / 4, 0.005, "a spring in a tank")
	check_balance(root)


func test_a_full_bucket_may_be_freed_or_scaled_to_nothing():
	var root = add_root({"reach": 5.0, "flow": 0.3})
	expect_message("An invalid transform was passed to physics body")
	for ruin in [func(body): body.free(), func(body): body.scale = Vector3.ZERO]:
		var body = add_built(StaticBody3D.new(), bucket())
		await seconds(4)
		check_near(root.get_water_balance().stored, 0.5, 0.02, "full")
		ruin.call(body)
		await seconds(3)
		check_equal([root.get_water_balance().stored, root.get_falls().size()], [0.0, 1], "afterwards")
		check_balance(root)


func test_a_fall_that_never_lands_ends_at_its_reach():
	var root = add_root({"reach": 20.0})
	await seconds(1)
	var step = GRAVITY * drop_time(20.0) / 15
	check_near(root.get_falls()[0].to.y, 2.0 - 20.0, step, "its end")
	check_near(root.get_water_balance().in_flight, FLOW * drop_time(20.0), FLOW / 15, "the water in it")
	await check_at_rest(root)


func test_a_sealed_hollow_fills_and_then_costs_nothing():
	var lid = AABB(Vector3(-0.6, 0.5, -0.6), Vector3(1.2, 0.1, 1.2))
	var room = add_built(StaticBody3D.new(), bucket() + [lid])
	var globe = make(SphereMesh.new(), {"radius": 0.6, "height": 1.2}).create_trimesh_shape()
	globe = add_body(globe, Vector3(5, 0, 0))
	var drain = add_drain(Vector3.DOWN * 2)
	room.name = "Room"
	globe.name = "Globe"
	expect_message("no way out in a hollow or a crack of 'Room'")
	expect_message("no way out in a hollow or a crack of 'Globe'")
	var roots = [0, 5].map(func(x): return add_root({"position": Vector3(x, 0.3, 0), "prewarm": false}))
	await seconds(12)
	check_near(room.get_node("Catcher").get_stored_volume(), 0.5, 0.01, "a room")
	# Under a dome, water rises only to where the roof meets the walls.
	var share = globe.get_node("Catcher").get_stored_volume() / (4.0 / 3 * PI * pow(0.6, 3))
	check(share > 0.5 and share <= 1.0, "%s of a closed mesh" % share)
	check(not drain.is_wet(), "nothing leaks")
	check_balance(roots[0])
	await check_at_rest(roots[0])


func test_a_bowl_holds_its_volume_whichever_way_its_faces_point():
	seed(1)
	for share in [0.0, 0.5, 1.0]:
		var faces = _bowl_faces()
		for first in range(0, faces.size(), 3).filter(func(_first): return randf() < share):
			var corner = faces[first]
			faces[first] = faces[first + 1]
			faces[first + 1] = corner
		var place = Vector3(share * 100, 0, 0)
		var bowl = add_body(concave(faces), place).get_node("Catcher")
		var drain = add_drain(place + Vector3.DOWN * 2)
		add_root({"position": place + Vector3(0.2, 2, 0.4)})
		# A paraboloid holds half of the cylinder round it.
		check_near(bowl.get_stored_volume(), PI * 2.25 * 0.6 / 2, 0.08, "with %s flipped" % share)
		check_near(drain.get_inflow(), FLOW, 0.001 * FLOW, "its overflow")


func test_a_bowl_with_a_hole_fills_up_to_it_and_broken_triangles_are_passed_over():
	var whole = _bowl_faces()
	var faces = PackedVector3Array([Vector3.UP, Vector3.UP, Vector3.UP, Vector3.UP, Vector3.ONE, Vector3.ONE])
	for first in range(0, whole.size(), 6):
		var corner = whole[first]
		if not (corner.x > 0.95 and corner.x < 1.35 and corner.z > -0.35 and corner.z < 0.25):
			faces.append_array(whole.slice(first, first + 6))
	var bowl = add_body(concave(faces), Vector3.ZERO).get_node("Catcher")
	var drain = add_drain(Vector3.DOWN * 2)
	var root = add_root({"position": Vector3(-0.2, 1, 0.1), "prewarm": false})
	await seconds(2)
	await check_settles(root, 90.0)
	check_near(bowl.get_stored_volume(), PI * (0.6 / 2.25) / 2, 0.05, "up to the hole, 1 m from its middle")
	check_near(drain.get_inflow(), FLOW, 0.001 * FLOW, "through the hole")
	check_balance(root)


func test_a_height_map_of_a_million_triangles_takes_bounded_work():
	var row = PackedFloat32Array(range(709).map(func(x): return (354 - x) / 5.0))
	var heights = PackedFloat32Array()
	for z in 709:
		heights.append_array(row)
	await _check_terrain(make(HeightMapShape3D.new(), {"map_width": 709, "map_depth": 709, "map_data": heights}))


func test_a_mesh_of_a_million_triangles_takes_bounded_work():
	var tile = ground_faces(59, 0.2, func(x, _z): return -x / 5)
	var faces = PackedVector3Array()
	for index in 144:
		var offset = (Vector2(index % 12, floori(index / 12.0)) - Vector2(6, 6)) * 59 * 0.2
		faces.append_array(Transform3D(Basis(), Vector3(offset.x, -offset.x / 5, offset.y)) * tile)
	await _check_terrain(concave(faces))
