extends "ground.gd"
## A path river that ends in the air, and a WaterVolume in a basin.

const SPEED = 2.0
const SECTION = Vector3(3, 0.5, 1)


## Its surface is at y = 0, and it ends at the origin, heading for +x.
func _add_river(properties = {}):
	var path = add(Path3D.new(), {"curve": Curve3D.new()})
	path.curve.add_point(Vector3(-10, 0, 0))
	path.curve.add_point(Vector3.ZERO)
	return add(WaterVolume.new(), properties.merged({"river_path": path, "size": SECTION, "flow_speed": SPEED}))


func _fall_of(river):
	return river.get_node_or_null("Fall")


## A funnel with four flat sides, which holds 4·h³/3 up to a height of h. It is 2 m deep, with its tip at y = -2.
func _add_funnel():
	var height = func(x, z): return minf(maxf(absf(x), absf(z)), 2.0) - 2.0
	return add_body(concave(ground_faces(48, 0.125, height)), Vector3.ZERO)


func test_a_river_that_ends_in_the_air_goes_on_as_a_fall_of_its_width_and_speed():
	var drain = add_drain(Vector3.DOWN * 5)
	var river = _add_river()
	await seconds(1)
	var fall = _fall_of(river)
	if not check(fall is WaterfallRoot3D, "it has a fall"):
		return
	var flow = SECTION.x * SECTION.y * SPEED
	check_near(fall.width, SECTION.x, 0.01, "its width")
	check_near(drain.get_inflow(), flow, 0.001 * flow, "what arrives")
	check_near(middle(fall.get_falls(), "from"), Vector3.ZERO, 0.3, "its lip")
	check_near(middle(fall.get_falls(), "to"), Vector3(SPEED * drop_time(5.0), -5, 0), 0.15, "v·√(2h/g) beyond it")
	check_equal([river.get_child_count(), add(river.duplicate()).get_child_count()], [0, 0], "listed children")


func test_the_fall_follows_its_river_and_can_be_turned_off():
	var drain = add_drain(Vector3.DOWN * 5)
	var river = _add_river()
	await seconds(1)
	river.flow_speed = 1.0
	river.river_path.position.z = 5.0
	await seconds(3)
	check_near(drain.get_inflow(), SECTION.x * SECTION.y, 0.002, "at half the speed")
	check_near(middle(_fall_of(river).get_falls(), "to"), Vector3(drop_time(5.0), -5, 5), 0.15, "moved")
	river.ends_in_fall = false
	await seconds(2)
	check_equal([river.has_node("Fall"), drain.is_wet()], [false, false], "turned off")
	river.ends_in_fall = true
	await check_soon(drain.is_wet, "turned on")
	river.river_path.free()
	await check_soon(func(): return not drain.is_wet(), "with no path")


func test_a_river_has_no_fall_where_it_ends_on_ground_in_water_or_at_a_root():
	var makers = {
		"on ground": func(): return add_slab(Vector3.DOWN * 0.5, 30.0),
		"in a lake": func(): return add(WaterVolume.new(), {"position": Vector3(9, -0.1, 0)}),
		"at a root": func(): return add_root({"position": Vector3(0.2, 0.1, 0)}),
	}
	for what in makers:
		var end = makers[what].call()
		var river = _add_river()
		await seconds(1)
		check_equal(_fall_of(river), null, what)
		river.free()
		end.free()


func test_a_river_that_ends_short_of_a_brink_runs_on_over_it_unless_a_bank_is_in_the_way():
	var drain = add_drain(Vector3.DOWN * 5)
	var bed = [AABB(Vector3(-10, -1, -2), Vector3(12.5, 0.5, 4))]
	bed.append_array([-2.0, 1.5].map(func(z): return AABB(Vector3(-10, -1, z), Vector3(12.5, 1.5, 0.5))))
	add_built(StaticBody3D.new(), bed)
	var river = _add_river()
	await seconds(3)
	var flow = SECTION.x * SECTION.y * SPEED
	check_near(drain.get_inflow(), 0.9 * flow, 0.1 * flow, "what arrives, less what splashes back into the river")
	add_box(Vector3(2, 0, 0), Vector3(0.6, 1, 4))
	await check_soon(func(): return _fall_of(river) == null, "no fall before a bank")


func test_a_fall_is_as_wide_as_the_bed_that_its_river_is_drawn_over():
	var drain = add_drain(Vector3.DOWN * 5)
	var bed = [AABB(Vector3(-10, -1, -3), Vector3(10, 0.75, 6))]
	bed.append_array([-3.0, 1.0].map(func(z): return AABB(Vector3(-10, -1, z), Vector3(10, 1.5, 2))))
	add_built(StaticBody3D.new(), bed)
	var river = _add_river()
	await seconds(3)
	check_near(_fall_of(river).width, 2.0, 0.25, "its width")
	check_near(drain.get_inflow(), 2.0 * 0.25 * SPEED, 0.05, "width times depth times speed")


func test_a_river_on_the_ground_ends_in_a_volume():
	add_channel(2.0, 20.0, 0.05)
	var drain = add_drain(Vector3(0, -3, -20))
	add(WaterVolume.new(), {"position": Vector3(0, -0.5, -15), "size": Vector3(8, 2, 16)})
	var root = add_root({"position": Vector3(0, 0.6, -1), "width": 1.8, "flow": 0.3, "reach": 60.0})
	await seconds(20)
	check(root.get_water_depth(Vector3(0, 0, -6)) > 0.05, "the river")
	check(not drain.is_wet(), "none runs on under the lake")
	var absorbed = root.get_water_balance().absorbed
	await seconds(10)
	check_near(root.get_water_balance().absorbed - absorbed, 3.0, 0.06, "what the lake takes")
	await check_asleep(root)
	check_balance(root)


func test_a_volume_that_fills_holds_what_its_basin_holds():
	_add_funnel()
	var lake = add(WaterVolume.new(), {"size": Vector3(6, 2, 6), "fills": true, "fill": 0.25})
	var root = add_root({"prewarm": false, "flow": 0.3, "position": Vector3.UP * 0.5})
	await seconds(10)
	root.emitting = false
	await seconds(3)
	var depth = pow(0.5 * 0.5 * 0.5 + 3.0 * 3 / 4, 1.0 / 3)
	check_near(lake.get_surface_height(Vector3.ZERO), depth - 2.0, 0.04, "its level")
	check_balance(root)


func test_a_volume_that_fills_spills_where_the_ground_lets_it():
	var walls = bucket(Vector3(4, 2, 4))
	# The last wall is cut down to 1 m, from x = 0.5 to 1.5. That is well below the volume's top.
	walls[4].size.y = 1.0
	walls.append(AABB(Vector3(-2, 1, 2), Vector3(2.5, 1, 0.1)))
	walls.append(AABB(Vector3(1.5, 1, 2), Vector3(0.5, 1, 0.1)))
	add_built(StaticBody3D.new(), walls, {"position": Vector3.DOWN * 2})
	var lake = add(WaterVolume.new(), {"size": Vector3(4, 2, 4), "fills": true, "fill": 0.45})
	var drain = add_drain(Vector3.DOWN * 4)
	var root = add_root({"prewarm": false, "flow": 0.2, "position": Vector3(-1, 0.5, -1)})
	await seconds(90)
	# Over a weir, Q = 1.7·b·h^1.5.
	var head = pow(0.2 / 1.7, 2.0 / 3)
	check_near(lake.get_surface_height(Vector3.ZERO), -1.0 + head / 2, head / 2 + 0.05, "its level")
	check_near(drain.get_inflow(), 0.2, 0.01, "the spill")
	var falls = root.get_falls().filter(func(fall): return fall.collider == drain.get_parent())
	check_near(middle(falls, "from"), Vector3(1, -0.9, 2.05), 0.3, "through the gap")
	check_balance(root)
