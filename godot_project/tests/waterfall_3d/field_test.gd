extends "ground.gd"
## The water on the ground: its depth, what scripts add and take, and what holds it back.

const TANK = Vector3(4, 1.5, 4)
const FLOOR = Rect2(-2, -2, 4, 4)


func _add_tank(size = TANK, position = Vector3.ZERO):
	return add_built(StaticBody3D.new(), bucket(size), {"position": position})


## A tank 8 m long, with 0.5 m of water in the half at -x, behind a wall that is `body`.
func _add_dammed(body):
	_add_tank(Vector3(8, 1.5, 2))
	add_box(Vector3(0.25, 0.5, 0), Vector3(0.5, 1, 1.99), true, self, body)
	var root = add_dry_root()
	await seconds(1.5)
	flood(root, Rect2(-4, -1, 4, 2), 0.5)
	await seconds(15)
	check_near(root.get_water_depth(Vector3(-2, 0.2, 0)), 0.5, 0.02, "behind the %s" % body.get_class())
	check_near(root.get_water_depth(Vector3(2, 0.2, 0)), 0.0, 0.002, "before it")
	return root


func _check_level(root, depth):
	for x in [-3, 3]:
		check_near(root.get_water_depth(Vector3(x, 0.1, 0)), depth, 0.015, "the depth at x = %s" % x)
	check_balance(root)


func test_added_water_levels_out_to_volume_over_area_and_sleeps():
	var catcher = _add_tank(TANK, Vector3.UP * 3).get_node("Catcher")
	var root = add_dry_root()
	check_equal(root.get_water_depth(Vector3.UP * 3.1), 0.0, "the depth while dry")
	check(is_nan(root.get_surface_height(Vector3.UP * 3.1)), "no surface while dry")
	check_near(root.add_water(Vector3(1, 4, 0), 8.0), 8.0, 1e-4, "what was added")
	await seconds(1)
	check(root.get_moving_cell_count() > 0, "it moves")
	await check_asleep(root, 120.0)
	for point in [Vector3(0, 3.1, 0), Vector3(-1.9, 3.4, 1.9), Vector3(1, 8, -1)]:
		check_near(root.get_water_depth(point), 0.5, 0.005, "the depth at %s" % point)
		check_near(root.get_surface_height(point), 3.5, 0.005, "the surface at %s" % point)
	check_equal(root.get_water_depth(Vector3(2.2, 3.1, 0)), 0.0, "outside the wall")
	check_equal([3.45, 3.55].map(func(y): return root.has_water_at(Vector3.UP * y)), [true, false], "in and over it")
	check_near(catcher.get_stored_volume(), 8.0, 0.008, "what the catcher holds")
	check_near(root.get_water_balance().stored, 8.0, 0.008, "what is stored")
	check_balance(root)
	await check_at_rest(root)


func test_water_is_taken_up_to_what_there_is():
	_add_tank()
	var root = add_dry_root()
	check_equal(root.add_water(Vector3.UP, -1.0), 0.0, "from dry ground")
	flood(root, FLOOR, 0.5)
	await check_asleep(root, 120.0)
	check_near(root.add_water(Vector3.UP, -2.0), -2.0, 1e-4, "from the lake")
	await seconds(30)
	check_near(root.get_water_depth(Vector3.UP), 6.0 / 16, 0.01, "what is left")
	check_near(root.add_water(Vector3.UP, -100.0), -6.0, 0.06, "more than there is")
	await seconds(1)
	check_near(root.get_water_depth(Vector3.UP), 0.0, 0.005, "afterwards")
	check_balance(root)


func test_bad_water_is_named_and_changes_nothing():
	_add_tank()
	var root = add_dry_root()
	expect_message("`position` is NaN")
	check_equal(root.add_water(Vector3(NAN, 0, 0), 1.0), 0.0, "at NaN")
	for volume in [NAN, INF, -INF]:
		expect_message("`volume` is NaN")
		check_equal(root.add_water(Vector3.UP, volume), 0.0, "a volume of %s" % volume)
	check_equal(root.add_water(Vector3(50, 1, 0), 1.0), 0.0, "over no ground")
	check_equal(root.get_water_balance().emitted, 0.0, "what was emitted")
	root.add_water(Vector3.UP, 1.0)
	await seconds(1)
	for point in [Vector3(NAN, 0, 0), Vector3(0, NAN, 0), Vector3.INF, Vector3(1e30, 0, -1e30)]:
		check_equal(root.get_water_depth(point), 0.0, "the depth at %s" % point)
		check(is_nan(root.get_surface_height(point)), "no surface at %s" % point)
	check_equal(root.add_water(Vector3(1e30, 0, 0), 1.0), 0.0, "far away")
	for size in [NAN, -1.0, INF]:
		expect_message("`cell_size` cannot be")
		root.cell_size = size
	check_equal(root.cell_size, 0.25, "the cell size")
	check_balance(root)
	remove_child(root)
	check_equal([root.add_water(Vector3.UP, 1.0), root.get_water_depth(Vector3.UP)], [0.0, 0.0], "out of the tree")
	root.free()


func test_a_huge_volume_stays_finite():
	_add_tank()
	var root = add_dry_root()
	var added = root.add_water(Vector3.UP, 1e12)
	check(added > 0.0 and added <= 1e12, "%s m³ were added" % added)
	await seconds(2)
	var depth = root.get_water_depth(Vector3.UP)
	check(is_finite(depth) and depth >= 0.0, "a depth of %s m" % depth)
	check_balance(root)


func test_water_stands_on_two_floors():
	_add_tank()
	_add_tank(TANK, Vector3.UP * 3)
	var root = add_dry_root()
	flood(root, FLOOR, 0.25, 4.0)
	await seconds(2)
	check_equal(root.get_water_depth(Vector3.UP), 0.0, "the dry floor under the wet one")
	flood(root, FLOOR, 0.5, 1.0)
	await seconds(30)
	for case in [[0.1, 0.5, 0.5], [2.5, 0.5, 0.5], [3.1, 0.25, 3.25], [5.0, 0.25, 3.25]]:
		check_near(root.get_water_depth(Vector3.UP * case[0]), case[1], 0.01, "the depth from y = %s" % case[0])
		check_near(root.get_surface_height(Vector3.UP * case[0]), case[2], 0.01, "the surface from y = %s" % case[0])
	root.add_water(Vector3.UP * 4, -2.0)
	await seconds(30)
	check_near(root.get_water_depth(Vector3.UP * 4), 0.125, 0.01, "upstairs, with half taken")
	check_near(root.get_water_depth(Vector3.UP), 0.5, 0.01, "downstairs")
	check_balance(root)


func test_a_script_fills_and_empties_a_bucket():
	var catcher = add_built(AnimatableBody3D.new(), bucket()).get_node("Catcher")
	var root = add_dry_root()
	check_near(root.add_water(Vector3.UP, 0.3), 0.3, 1e-6, "added")
	await seconds(2)
	check_near(root.get_water_depth(Vector3.UP), 0.3, 0.025, "its depth")
	check_near(root.add_water(Vector3.UP, -1.0), -0.3, 1e-4, "taken")
	await seconds(0.5)
	check_near(catcher.get_stored_volume(), 0.0, 1e-4, "what is left")
	check_balance(root)


func test_the_cell_size_sets_the_number_of_cells_and_not_the_depth():
	for case in [[0.125, 0.125], [0.25, 0.25], [0.45, 0.5], [1.0, 1.0]]:
		var world = add(SubViewport.new(), {"own_world_3d": true})
		add_built(StaticBody3D.new(), bucket(TANK), {}, world)
		var root = add_dry_root({"cell_size": case[0]}, world)
		flood(root, Rect2(-2, -2, 4, 2), 0.5)
		await seconds(3)
		var cells = 16.0 / (case[1] * case[1])
		check_near(root.get_moving_cell_count(), cells, 0.05 * cells, "cells of %s m" % case[0])
		await seconds(30)
		check_near(root.get_water_depth(Vector3.UP), 0.25, 0.02, "the depth with cells of %s m" % case[0])
		world.free()


func test_a_lake_outlasts_a_change_of_the_cell_size():
	_add_tank()
	var root = add_dry_root()
	flood(root, FLOOR, 0.5)
	for size in [0.5, 0.125, 0.0]:
		await seconds(1)
		root.cell_size = size
		await seconds(10)
		check_near(root.get_water_depth(Vector3.UP), 0.5, 0.03, "with cells of %s m" % size)
		check_near(water_present(root), 8.0, 0.008, "its volume")
	check_balance(root)


func test_a_river_is_as_deep_and_as_fast_as_manning_says_and_sleeps():
	var channel = add_channel(2.0, 40.0, 0.01)
	var drain = add_drain(Vector3(0, -3, -40))
	var root = add_root({"position": Vector3(0, 0.6, -1), "width": 1.8, "flow": 0.5, "reach": 60.0})
	var depth = normal_depth(0.25, 0.01)
	var point = channel.to_global(Vector3(0, depth / 2, -20))
	for what in ["prewarmed", "steady"]:
		check_near(root.get_water_depth(point), depth, 0.1 * depth, "its depth, " + what)
		check_near(root.get_flow_at(point), Vector3.FORWARD * 0.25 / depth, 0.025 / depth, "its speed, " + what)
		check_near(drain.get_inflow(), 0.5, 0.025, "what arrives, " + what)
		await check_asleep(root)
	await check_at_rest(root)
	check_balance(root)
	root.flow = 1.0
	await seconds(60)
	depth = normal_depth(0.5, 0.01)
	check_near(root.get_water_depth(point), depth, 0.1 * depth, "with twice the flow")
	check_balance(root)


func test_a_wave_crosses_a_pond_at_the_root_of_g_times_depth():
	_add_tank(Vector3(20, 1, 1))
	var root = add_dry_root()
	for x in 20:
		root.add_water(Vector3(x - 9.5, 0.5, 0), 0.4)
	await check_asleep(root, 120.0)
	root.add_water(Vector3(-9.5, 0.5, 0), 0.02)
	var has_risen = func(x): return root.get_water_depth(Vector3(x, 0.5, 0)) > 0.403
	await until(has_risen.bind(-5.0), 5.0)
	var time = 10.0 / sqrt(GRAVITY * 0.4)
	check_near(await until(has_risen.bind(5.0), 10.0), time, 0.1 * time, "over 10 m")


func test_a_dam_that_is_freed_lets_its_water_go_at_once():
	var dam = StaticBody3D.new()
	var root = await _add_dammed(dam)
	dam.free()
	# The front of a broken dam runs at up to 2·√(g·h), or 4.4 m/s.
	await check_soon(func(): return root.get_water_depth(Vector3(3, 0.1, 0)) > 0.02, "the flood arrives", 2.0)
	await seconds(60)
	_check_level(root, 0.25)


func test_a_gate_holds_water_back_until_it_is_lifted():
	var gate = AnimatableBody3D.new()
	var root = await _add_dammed(gate)
	create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS).tween_property(gate, "position:y", 1.5, 1.0)
	await check_soon(func(): return root.get_water_depth(Vector3(3, 0.1, 0)) > 0.02, "the flood arrives", 3.0)
	await seconds(60)
	_check_level(root, 0.25)


func test_a_heavy_body_holds_water_back_until_it_is_taken_out():
	var block = make(RigidBody3D.new(), {"mass": 5000.0})
	var root = await _add_dammed(block)
	block.position.z += 20.0
	await seconds(60)
	_check_level(root, 0.25)


func test_a_gate_that_shuts_dams_a_river():
	add_channel(2.0, 12.0, 0.01, 2.0)
	var drain = add_drain(Vector3(0, -3, -12))
	var gate = add_box(Vector3(0, 2, -8.25), Vector3(2, 2, 0.5), true, self, AnimatableBody3D.new())
	var root = add_root({"position": Vector3(0, 0.6, -1), "width": 1.8, "flow": 0.3, "reach": 60.0})
	await seconds(2)
	create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS).tween_property(gate, "position:y", 0.8, 1.0)
	await seconds(10)
	var before = root.get_surface_height(Vector3(0, 1, -5))
	await seconds(30)
	check_near(root.get_surface_height(Vector3(0, 1, -5)) - before, 0.3 * 30 / 16, 0.04, "Q·t/A")
	check_near(drain.get_inflow(), 0.0, 0.005, "what passes")
	check_balance(root)


func test_a_lake_falls_when_its_ground_vanishes():
	var tank = _add_tank()
	_add_tank(Vector3(8, 1.5, 8), Vector3.DOWN * 4)
	var root = add_dry_root()
	flood(root, FLOOR, 0.5)
	await check_asleep(root, 120.0)
	tank.free()
	await seconds(2)
	check(not root.has_water_at(Vector3.UP * 0.2), "none hangs in the air")
	await seconds(40)
	check_near(root.get_surface_height(Vector3.UP), -4.0 + 8.0 / 64, 0.01, "in the tank below")
	check_balance(root)


func test_a_lake_goes_with_a_tank_that_is_lowered():
	var tank = _add_tank()
	var root = add_dry_root()
	flood(root, FLOOR, 0.5)
	await check_asleep(root, 120.0)
	for frame in 60:
		tank.position.y -= 1.0 / 60
		await frames(1)
	await seconds(20)
	check_near(root.get_surface_height(Vector3.UP), -0.5, 0.025, "its surface")
	check_near(water_present(root), 8.0, 0.08, "its volume")
	check_balance(root)


func test_reach_bounds_the_water_on_an_endless_plain():
	add_body(WorldBoundaryShape3D.new(), Vector3.ZERO)
	var root = add_root({"reach": 8.0, "flow": 0.5})
	await seconds(30)
	for turn in 8:
		var way = Vector3.RIGHT.rotated(Vector3.UP, turn * TAU / 8)
		check(root.get_water_depth(way * 6.0 + Vector3.UP) > 0.0, "wet within reach, toward %s" % way)
		check_equal(root.get_water_depth(way * 9.5 + Vector3.UP), 0.0, "beyond reach, toward %s" % way)
	await check_asleep(root)
	var gone = root.get_water_balance().gone
	await seconds(10)
	check_near(root.get_water_balance().gone - gone, 5.0, 0.1, "all that comes is gone at the edge")
	await check_at_rest(root)
	check_balance(root)
