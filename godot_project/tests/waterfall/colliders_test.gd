extends "level.gd"


func test_a_flat_spills_both_ways_and_a_plain_collider_ends_the_falls():
	var root = add_root()
	var slab = add_slab(Vector2(0, 110))
	var ground = add_slab(Vector2(0, 410), 1000.0, false)
	var falls = root.get_falls()
	check_equal(falls.size(), 3, "falls")
	check_equal([falls[0].source, falls[0].collider], [null, slab], "the root's own fall")
	check_near(falls[0].to, Vector2(0, 100), 0.01, "its landing")
	for fall in falls.slice(1):
		check_equal([fall.source, fall.collider, roundf(fall.flow)], [slab, ground, 500.0], "a spill")
		check_near(fall.to.abs(), Vector2(100 + 100 * drop_time(300), 400), 0.4, "v·√(2h/g)")
	check_near(root.get_flow_at(Vector2(0, 50)), Vector2(0, sqrt(2 * 980 * 50.0)), 1.0, "√(2gh)")
	check_equal(root.get_flow_at(Vector2(50, 97)), Vector2(100, 0), "the stream")
	check_equal(root.get_flow_at(Vector2(0, 200)), Vector2.ZERO, "under the slab")


func test_every_shape_catches_on_every_kind_of_body():
	var roof = [Vector2(0, -40), Vector2(50, 0), Vector2(-50, 0)]
	var shapes = [
		make(RectangleShape2D.new(), {"size": Vector2(100, 80)}),
		make(CircleShape2D.new(), {"radius": 40.0}),
		make(CapsuleShape2D.new(), {"radius": 20.0, "height": 80.0}),
		make(ConvexPolygonShape2D.new(), {"points": roof}),
		make(ConcavePolygonShape2D.new(), {"segments": [roof[2], roof[0], roof[0], roof[1]]}),
		make(SegmentShape2D.new(), {"a": Vector2(-50, -40), "b": Vector2(50, -40)}),
		[roof[2], Vector2(0, -10), roof[1], roof[0]],
		[roof[0], roof[1], Vector2(0, -10), roof[2]],
	]
	var kinds = [StaticBody2D, AnimatableBody2D, RigidBody2D, CharacterBody2D]
	for index in shapes.size() * kinds.size():
		var root = add_root({"position": Vector2(index * 900, 0)})
		var body = add_body(shapes[index % 8], Vector2(index * 900, 200), true, self, kinds[index >> 3].new())
		check_near(root.get_falls()[0].to.y, 160.0, 0.7, "the top of case %d" % index)
		check_near(spills(root, body), Vector2(500, 500), 3.0, "the split in case %d" % index)


func test_water_runs_along_a_world_boundary_as_far_as_its_reach():
	var root = add_root({"reach": 500.0})
	add_body(WorldBoundaryShape2D.new(), Vector2(0, 100))
	check_equal(root.get_flow_at(Vector2(-450, 98)), Vector2(-100, 0), "within reach")
	check(not root.has_water_at(Vector2(650, 98)), "beyond it")


func test_overlapping_shapes_are_one_outline():
	var root = add_root()
	var body = add_built(StaticBody2D.new(), [box(-100, 0, 30, 20), box(-20, 0, 100, 40)], {"position": Vector2(0, 99)})
	check_equal(root.get_falls().size(), 3, "falls")
	check_near(spills(root, body), Vector2(500, 500), 0.5, "spills")


func test_a_one_way_platform_stops_water_only_from_above():
	var root = add_root({"initial_velocity": Vector2(50, -600)})
	var platform = add_slab(Vector2(0, -90), 400.0)
	platform.get_child(0).one_way_collision = true
	check_near(root.get_falls()[0].to.y, -100.0, 0.01, "up through it, and down onto it")
	platform.get_child(0).one_way_collision = false
	await seconds(1)
	check_near(root.get_falls()[0].to.y, -80.0, 0.01, "against its underside")


## Before Godot 4.7, a script gives the body the method by which that version tells a shape's direction.
func _point_one_way(body, direction):
	body.get_child(0).one_way_collision = true
	if "one_way_collision_direction" in body.get_child(0):
		body.get_child(0).one_way_collision_direction = direction
		return
	var script = GDScript.new()
	var source = "extends StaticBody2D\nfunc get_shape_owner_one_way_collision_direction(_owner):\n\treturn %s"
	script.source_code = source % var_to_str(direction)
	script.reload()
	body.set_script(script)


func test_a_one_way_shape_stops_water_that_goes_the_way_that_it_is_set_to():
	# Each with the shape's rotation, and whether it stops a fall and a jet to the right.
	var cases = [
		[Vector2.DOWN, 0.0, [true, false]],
		[Vector2.UP, 0.0, [false, false]],
		[Vector2.RIGHT * 3, 0.0, [false, true]],
		[Vector2.ONE, 0.0, [true, true]],
		[Vector2.RIGHT, PI / 2, [true, false]],
		[Vector2.UP, PI / 2, [false, true]],
	]
	for case in cases:
		var world = add(SubViewport.new())
		var body = add_body(make(RectangleShape2D.new(), {"size": Vector2(40, 40)}), Vector2.ZERO, false, world)
		body.get_child(0).rotation = case[1]
		_point_one_way(body, case[0])
		var jet = {"position": Vector2(-50, 0), "initial_velocity": Vector2(900, 0)}
		var roots = [add_root({"position": Vector2(0, -50)}, world), add_root(jet, world)]
		check_equal(roots.map(func(root): return root.get_falls()[0].collider == body), case[2], str(case))


func test_the_water_follows_a_body_that_turns_is_scaled_or_mirrored_and_whose_parent_moves():
	var root = add_root({"reach": 300.0})
	var carrier = add(Node2D.new())
	var slab = add_slab(Vector2(0, 200), 200.0, true, carrier)
	for case in [[0.3, Vector2.ONE, 1], [-0.3, Vector2.ONE, 0], [PI + 0.3, Vector2.ONE, 1], [0.3, Vector2(-2, 1), 0]]:
		slab.rotation = case[0]
		carrier.scale = case[1]
		await seconds(5)
		check_near(spills(root, slab), Vector2(1 - case[2], case[2]) * 1000, 5.0, "in case %s" % [case])
	carrier.position.x = 500
	await seconds(0.2)
	check_equal(root.get_falls()[0].collider, null, "after it moved away")


func test_edits_show_at_once_among_many_bodies():
	var root = add_root()
	var slab = add_slab(Vector2(0, 100))
	var wedge = add_body(box(-50, 0, 50, 10), Vector2(0, 300))
	for index in 300:
		add_slab(Vector2(5000, index * 50))
	await frames(3)
	slab.get_child(0).shape.size.y = 60
	await frames(3)
	check_near(root.get_falls()[0].to.y, 70.0, 0.01, "a resized shape")
	slab.get_child(0).disabled = true
	await seconds(1)
	check_equal(root.get_falls()[0].collider, wedge, "a disabled shape")
	wedge.get_child(0).polygon = PackedVector2Array(box(-50, -40, 50, 10))
	await frames(3)
	check_near(root.get_falls()[0].to.y, 260.0, 0.01, "a new polygon")
	wedge.get_child(0).position.y = -10
	check(await until(func(): return root.get_falls()[0].to.y < 251, 3.0) < 3.0, "a moved shape")
	wedge.collision_layer = 2
	check(await until(func(): return root.get_falls()[0].collider == null, 3.0) < 3.0, "another layer")


func test_a_stair_of_two_hundred_steps_starts_wet_to_the_last():
	var root = add_root()
	var step
	for index in 200:
		step = add_slab(Vector2(index * 70, 100 + index * 60), 100.0)
		step.rotation = 0.1
	check_near(step.get_node("Catcher").get_inflow(), 1000.0, 0.1, "the last step's inflow")
	check_equal(root.get_falls().size(), 201, "falls")


func test_mask_catch_all_and_enabled_choose_what_catches():
	var root = add_root({"reach": 200.0})
	var other_layer = add_slab(Vector2(0, 50), 50.0, false)
	other_layer.collision_layer = 2
	var trigger = add(Area2D.new(), {"position": Vector2(0, 70)})
	add(CollisionShape2D.new(), {"shape": CircleShape2D.new()}, trigger)
	var plain = add_slab(Vector2(0, 100), 200.0, false)
	check_equal(root.get_falls().map(func(fall): return fall.collider), [plain], "without catch_all")
	root.catch_all = true
	await seconds(3)
	check_near(spills(root, plain), Vector2(500, 500), 2.0, "with catch_all")
	add(WaterCatcher.new(), {"enabled": false}, plain)
	await seconds(3)
	check_equal(spills(root, plain), Vector2.ZERO, "with a disabled catcher")


func test_a_sub_viewport_has_water_of_its_own():
	var root = add_root()
	var viewport = add(SubViewport.new())
	var inner_root = add_root({}, viewport)
	var inner_slab = add_slab(Vector2(0, 100), 200.0, true, viewport)
	check_equal(root.get_falls()[0].collider, null, "outside")
	check_equal(inner_root.get_falls()[0].collider, inner_slab, "inside")


func test_helpers_are_not_copied_and_leave_with_the_water():
	var root = add_root()
	var slab = add_slab(Vector2(0, 100), 200.0, false)
	await frames(2)
	check_equal(slab.get_child_count(), 1, "listed children")
	check_equal(add(slab.duplicate()).get_child_count(true), 1, "children of a copy")
	root.free()
	await frames(2)
	check_equal(slab.get_child_count(true), 1, "children afterwards")
	check_equal(slab.get_child(0).draw.get_connections(), [], "connections afterwards")
