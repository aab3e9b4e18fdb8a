extends "level.gd"


func _check_balance(root):
	var balance = root.get_water_balance()
	var found = balance.stored + balance.in_flight + balance.absorbed + balance.gone
	check_near(found, balance.emitted, 0.001 * balance.emitted, "the balance")


func test_bad_settings_are_named_and_change_nothing():
	var root = add_root({"name": "Spring"})
	var catcher = add_slab(Vector2(500, 0)).get_node("Catcher")
	var style = WaterfallStyle.new()
	var owners = {root: ["flow", "width", "run_speed", "reach", "density", "pixels_per_meter"]}
	owners.merge({catcher: ["absorption"], style: ["pixel_size", "foam", "refraction"]})
	for object in owners:
		for property in owners[object]:
			var before = object.get(property)
			for value in [NAN, -1.0, INF]:
				expect_message("`%s` cannot be" % property)
				object.set(property, value)
			check_equal(object.get(property), before, property)
	expect_message("Spring': `initial_velocity` is NaN")
	root.initial_velocity = Vector2(NAN, 0)
	expect_message("There is no preset 9")
	style.preset = 9
	await frames(2)
	check_equal(root.get_falls().map(func(fall): return roundi(fall.flow)), [1000], "the water")


func test_a_catcher_with_nothing_to_catch_with_says_so():
	var root = add_root()
	expect_message("Put it under a body")
	add(WaterCatcher.new())
	expect_message("has no shape")
	add(WaterCatcher.new(), {}, add(StaticBody2D.new()))
	expect_message("Give the TileSet a physics layer")
	add(WaterCatcher.new(), {}, add(TileMapLayer.new()))
	for shape in [[], make(RectangleShape2D.new(), {"size": Vector2(0.001, 0.001)})]:
		expect_message("empty or too small")
		add_body(shape, Vector2(0, 50))
	expect_message("scaled to nothing")
	add_slab(Vector2(0, 100)).scale = Vector2(0, 1)
	await seconds(0.5)
	check_equal(root.get_falls().map(func(fall): return fall.collider), [null], "the water passes")


func test_a_polygon_that_crosses_itself_counts_as_what_it_covers():
	var bow_tie = [Vector2(-50, -30), Vector2(50, 30), Vector2(50, -30), Vector2(-50, 30)]
	add_root()
	expect_message("Concave polygon is assigned")
	var body = add_body(make(ConvexPolygonShape2D.new(), {"points": bow_tie}), Vector2(0, 100))
	check_near(body.get_node("Catcher").get_stored_volume(), 1500.0, 15.0, "the notch between its halves")


func test_a_root_inside_a_wall_says_so_and_flows_once_it_is_free():
	var wall = add_slab(Vector2.ZERO)
	wall.name = "Wall"
	expect_message("It is inside 'Wall'")
	var root = add_root()
	await frames(3)
	check_equal([root.get_falls(), root.get_water_balance().emitted], [[], 0.0], "no water")
	wall.position.y = -10
	await seconds(0.2)
	check_equal(root.get_falls().size(), 1, "on the wall's underside")


func test_a_full_bucket_may_be_freed_or_scaled_to_nothing():
	var root = add_root({"reach": 400.0})
	for ruin in [func(body): body.free(), func(body): body.scale = Vector2.ZERO]:
		var body = add_built(StaticBody2D.new(), bucket(), {"position": Vector2(0, 100)})
		await seconds(5)
		check_near(root.get_water_balance().stored, 4000.0, 10.0, "full")
		ruin.call(body)
		await seconds(6)
		check_equal([root.get_water_balance().stored, root.get_falls().size()], [0.0, 1], "afterwards")
		_check_balance(root)


func test_a_fall_that_never_lands_ends_at_its_reach():
	var root = add_root({"reach": 700.0})
	await seconds(3)
	check_near(root.get_falls()[0].to.y, 700.0, 0.5, "its end")
	check_near(root.get_water_balance().in_flight, 1000.0 * drop_time(700), 20.0, "the water in it")


func test_water_that_a_body_carries_round_and_round_stays_bounded():
	var ring = range(17).map(func(step): return Vector2.from_angle(step % 16 * TAU / 16) * (100 - step % 2 * 30))
	var segments = range(32).map(func(index): return ring[(index + 1) >> 1])
	var drum = add_body(make(ConcavePolygonShape2D.new(), {"segments": segments}), Vector2.ZERO)
	var root = add_root({"prewarm": false})
	await seconds(2)
	root.emitting = false
	var most_falls = 0
	for frame in 600:
		drum.rotation += 0.02
		await frames(1)
		most_falls = maxi(most_falls, root.get_falls().size())
	var balance = root.get_water_balance()
	check(most_falls < 30, "%d falls" % most_falls)
	check_near(balance.stored + balance.in_flight, balance.emitted, 0.02 * balance.emitted, "it is all still inside")
	_check_balance(root)
