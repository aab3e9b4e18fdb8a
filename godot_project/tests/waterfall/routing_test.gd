extends "level.gd"


func test_a_flat_spills_both_ways_and_a_plain_collider_ends_the_falls():
	var root = add(WaterfallRoot.new(), {"flow": 1000.0, "run_speed": 100.0})
	var slab = add_slab(Vector2(0, 110))
	var ground = add_slab(Vector2(0, 410), 1000.0, false)
	var falls = root.get_falls()
	check_equal(falls.size(), 3, "falls")
	check_equal([falls[0].source, falls[0].collider], [null, slab], "the root's own fall")
	check_near(falls[0].to, Vector2(0, 100), 0.01, "its landing")
	for fall in falls.slice(1):
		check_equal([fall.source, fall.collider, fall.flow], [slab, ground, 500.0], "a spill")
		check_near(fall.to.abs(), Vector2(100 + 100 * sqrt(600.0 / 980.0), 400), 0.3, "v·√(2h/g)")
	check_near(root.get_flow_at(Vector2(0, 50)), Vector2(0, sqrt(2 * 980 * 50.0)), 1.0, "√(2gh)")
	check_equal(root.get_flow_at(Vector2(50, 97)), Vector2(100, 0), "the stream")
	check_equal(root.get_flow_at(Vector2(0, 200)), Vector2.ZERO, "under the slab")


func test_the_water_follows_a_body_that_turns_and_whose_parent_moves():
	var root = add(WaterfallRoot.new(), {"flow": 1000.0})
	var carrier = add(Node2D.new())
	var slab = add_slab(Vector2(0, 200), 200.0, true, carrier)
	await frames(2)
	for index in 30:
		add_slab(Vector2(5000, index * 50))
	for case in [[0.3, Vector2(0, 1000)], [-0.3, Vector2(1000, 0)], [PI + 0.3, Vector2(0, 1000)]]:
		slab.rotation = case[0]
		await frames(1)
		check_equal(spills(root, slab), case[1], "at %s rad" % case[0])
	carrier.position.x = 300
	await frames(1)
	check_equal(root.get_falls()[0].collider, null, "after it moved away")


func test_every_shape_catches_and_a_crest_splits():
	var roof = [Vector2(0, -40), Vector2(50, 0), Vector2(-50, 0)]
	var shapes = [
		make(CircleShape2D.new(), {"radius": 40.0}),
		make(CapsuleShape2D.new(), {"radius": 20.0, "height": 80.0}),
		make(ConvexPolygonShape2D.new(), {"points": roof}),
		make(ConcavePolygonShape2D.new(), {"segments": [roof[2], roof[0], roof[0], roof[1]]}),
		make(SegmentShape2D.new(), {"a": Vector2(-50, -40), "b": Vector2(50, -40)}),
		[roof[2], Vector2(0, -10), roof[1], roof[0]],
	]
	for index in shapes.size():
		var root = add(WaterfallRoot.new(), {"flow": 1000.0, "position": Vector2(index * 500, 0)})
		var body = add_body(shapes[index], Vector2(index * 500, 200))
		check_near(root.get_falls()[0].to.y, 160.0, 0.01, "the top of shape %d" % index)
		check_near(spills(root, body), Vector2(500, 500), 0.5, "the split on shape %d" % index)


func test_a_stair_of_two_hundred_steps_is_wet_to_the_last():
	var root = add(WaterfallRoot.new(), {"flow": 1000.0})
	var step
	for index in 200:
		step = add_slab(Vector2(index * 70, 100 + index * 60), 100.0)
		step.rotation = 0.1
	check_near(step.get_node("Catcher").get_inflow(), 1000.0, 0.01, "the last step's inflow")
	check_equal(root.get_falls().size(), 201, "falls")


func test_roots_add_up_and_absorption_takes_its_share():
	var roots = [-20, 20].map(func(x): return add(WaterfallRoot.new(), {"flow": 400.0, "position": Vector2(x, 0)}))
	var slab = add_slab(Vector2(0, 100))
	slab.get_node("Catcher").absorption = 0.25
	check_equal(slab.get_node("Catcher").get_inflow(), 800.0, "inflow")
	check_equal(spills(roots[0], slab), Vector2(150, 150), "what is left of one root")


func test_mask_catch_all_and_enabled_choose_what_catches():
	var root = add(WaterfallRoot.new(), {"flow": 1000.0})
	var other_layer = add_slab(Vector2(0, 50), 50.0)
	other_layer.collision_layer = 2
	var trigger = add(Area2D.new(), {"position": Vector2(0, 70)})
	add(CollisionShape2D.new(), {"shape": CircleShape2D.new()}, trigger)
	var plain = add_slab(Vector2(0, 100), 200.0, false)
	check_equal(root.get_falls().map(func(fall): return fall.collider), [plain], "without catch_all")
	root.catch_all = true
	check_equal(spills(root, plain), Vector2(500, 500), "with catch_all")
	add(WaterCatcher.new(), {"enabled": false}, plain)
	check_equal(spills(root, plain), Vector2.ZERO, "with a disabled catcher")


func test_an_edited_shape_is_read_again():
	var root = add(WaterfallRoot.new())
	var slab = add_slab(Vector2(0, 100))
	await frames(2)
	slab.get_child(0).shape.size.y = 60
	await frames(2)
	check_near(root.get_falls()[0].to.y, 70.0, 0.01, "the new top")
	slab.get_child(0).disabled = true
	await frames(2)
	check_equal(root.get_falls()[0].collider, null, "a disabled shape")


func test_signals_come_once_and_a_handler_may_free_anything():
	var root = add(WaterfallRoot.new())
	var catcher = add_slab(Vector2(0, 100)).get_node("Catcher")
	var heard = []
	catcher.wetted.connect(func(): heard.append(["wetted", catcher.is_wet()]))
	catcher.dried.connect(func(): heard.append(["dried", catcher.is_wet()]))
	await frames(3)
	root.emitting = false
	await frames(3)
	check_equal(heard, [["wetted", true], ["dried", false]], "signals")
	catcher.wetted.connect(root.free)
	catcher.dried.connect(catcher.get_parent().queue_free)
	root.emitting = true
	await frames(4)
	check(not is_instance_valid(root) and not is_instance_valid(catcher), "both were freed")


func test_a_sub_viewport_has_water_of_its_own():
	var root = add(WaterfallRoot.new())
	var viewport = add(SubViewport.new())
	var inner_root = add(WaterfallRoot.new(), {}, viewport)
	var inner_slab = add_slab(Vector2(0, 100), 200.0, true, viewport)
	check_equal(root.get_falls()[0].collider, null, "outside")
	check_equal(inner_root.get_falls()[0].collider, inner_slab, "inside")


func test_helpers_are_not_copied_and_leave_with_the_water():
	var root = add(WaterfallRoot.new())
	var slab = add_slab(Vector2(0, 100), 200.0, false)
	await frames(2)
	check_equal(slab.get_child_count(), 1, "listed children")
	check_equal(add(slab.duplicate()).get_child_count(true), 1, "children of a copy")
	root.free()
	await frames(2)
	check_equal(slab.get_child_count(true), 1, "children afterwards")


func test_bad_input_is_named_and_changes_nothing():
	var root = add(WaterfallRoot.new(), {"name": "Spring", "flow": 1000.0})
	for value in [NAN, -1.0, INF]:
		expect_message("Spring': `flow` cannot be")
		root.flow = value
	expect_message("`initial_velocity` is NaN")
	root.initial_velocity = Vector2(NAN, 0)
	expect_message("Put it under a body")
	add(WaterCatcher.new())
	expect_message("has no shape")
	add(WaterCatcher.new(), {}, add(StaticBody2D.new()))
	await frames(2)
	check_equal(root.get_falls().map(func(fall): return fall.flow), [1000.0], "the water")
