extends "ground.gd"
## Ground that a script gives, with no collider.


class Terrain:
	extends Node

	var height
	var calls = 0

	func get_heights(positions):
		calls += 1
		var heights = PackedFloat32Array()
		for position in positions:
			heights.append(height.call(position.x, position.z))
		return heights


func _add_terrain(height):
	return add(Terrain.new(), {"height": height})


## A paraboloid, which holds π·h²/0.2 up to a height of h.
func _bowl(x, z):
	return 0.1 * (x * x + z * z)


func _depth_in_bowl(volume):
	return sqrt(0.2 * volume / PI)


func test_a_height_map_of_the_same_ground_changes_nothing():
	var terrain = _add_terrain(_bowl)
	var root = add_root({"ground_source": terrain.get_heights, "prewarm": false, "flow": 0.5, "catch_all": false})
	await seconds(4)
	var heights = PackedFloat32Array(range(17 * 17).map(func(at): return _bowl(at % 17 - 8, floori(at / 17.0) - 8)))
	add_body(make(HeightMapShape3D.new(), {"map_width": 17, "map_depth": 17, "map_data": heights}), Vector3.ZERO, false)
	await seconds(6)
	root.emitting = false
	await check_asleep(root, 240.0)
	check_near(root.get_surface_height(Vector3.UP), _depth_in_bowl(5.0), 0.02, "the lake")


func test_water_lands_on_it_and_fills_its_hollow():
	var terrain = _add_terrain(_bowl)
	var root = add_root({"ground_source": terrain.get_heights, "prewarm": false, "flow": 0.5})
	await seconds(10)
	check_near(root.get_falls()[0].to.y, 0.3, 0.35, "the landing")
	root.emitting = false
	await check_asleep(root, 240.0)
	check_near(root.get_surface_height(Vector3.UP), _depth_in_bowl(5.0), 0.02, "the lake")
	check_near(water_present(root), 5.0, 0.05, "its volume")
	check_balance(root)
	var calls = terrain.calls
	await seconds(3)
	check_equal(terrain.calls, calls, "calls at rest")


func test_it_is_asked_for_global_positions_and_a_script_may_add_water_on_it():
	var place = Vector3(300, 40, -200)
	var types = {}
	var terrain = _add_terrain(func(x, z): return place.y + _bowl(x - place.x, z - place.z))
	var source = func(positions):
		types[typeof(positions)] = true
		return terrain.get_heights(positions)
	var root = add_dry_root({"position": place + Vector3(40, 2, 0), "ground_source": source})
	check_near(root.add_water(place + Vector3.UP, 5.0), 5.0, 1e-4, "what was added")
	await seconds(60)
	check_near(root.get_surface_height(place + Vector3.UP), place.y + _depth_in_bowl(5.0), 0.02, "the lake")
	check_equal(types.keys(), [TYPE_PACKED_VECTOR3_ARRAY], "what it was given")


func test_a_prewarmed_river_runs_down_it_and_falls_through_a_hole():
	var terrain = _add_terrain(func(x, z): return NAN if z < -40.0 and z > -46.0 else 0.03 * z + 0.2 * x * x)
	var drain = add_drain(Vector3(0, -6, -43), 12.0)
	var root = add_root({"ground_source": terrain.get_heights, "flow": 0.3, "reach": 50.0})
	check(root.get_water_depth(Vector3(0, 0, -35)) > 0.05, "a river at once")
	await seconds(40)
	check_near(drain.get_inflow(), 0.3, 0.015, "through the hole")
	check_equal(root.get_water_depth(Vector3(0, 0, -49.5)), 0.0, "beyond the hole")
	check_balance(root)


func test_setting_it_again_reads_ground_that_has_changed():
	var terrain = _add_terrain(_bowl)
	var root = add_root({"ground_source": terrain.get_heights, "prewarm": false, "flow": 0.5})
	await seconds(10)
	root.emitting = false
	for rise in [-1.0, 0.5]:
		await seconds(5)
		terrain.height = func(x, z): return _bowl(x, z) + rise
		root.ground_source = terrain.get_heights
		await seconds(40)
		check_near(root.get_surface_height(Vector3.UP * 3), rise + _depth_in_bowl(5.0), 0.03, "moved to %s" % rise)
	root.ground_source = Callable()
	await seconds(5)
	check_near(water_present(root), 0.0, 0.005, "with no ground")
	check_balance(root)


func test_a_wrong_answer_is_named_once():
	var sources = [
		func(_positions): return null,
		func(_positions): return "hills",
		func(_positions): return PackedFloat32Array([1, 2, 3]),
		func(positions): return positions,
	]
	for index in sources.size():
		expect_message("Spring%d': `ground_source` returned" % index)
		var root = add_root({"name": "Spring%d" % index, "ground_source": sources[index]})
		await seconds(1)
		check_equal([root.get_falls().size(), landing(root)], [1, null], "the water falls on")
		check_balance(root)
		root.free()


func test_heights_that_are_not_finite_are_holes():
	for height in [NAN, INF, -INF, 1e30]:
		var root = add_root({"ground_source": _add_terrain(func(_x, _z): return height).get_heights})
		await seconds(0.5)
		check(root.get_falls()[0].to.y < -9.0, "the water falls through %s" % height)
		check_balance(root)
		root.free()


func test_a_source_that_is_freed_is_named_when_it_is_needed():
	var terrain = _add_terrain(_bowl)
	var root = add_root({"ground_source": terrain.get_heights, "prewarm": false})
	await seconds(2)
	terrain.free()
	await seconds(1)
	expect_message("`ground_source`")
	root.position.x += 100.0
	await seconds(2)
	check_balance(root)


func test_a_source_that_asks_about_the_water_is_told_not_to():
	var root = add_root({"prewarm": false})
	var terrain = _add_terrain(func(_x, _z): return 0.0)
	expect_message("from inside a `ground_source`")
	root.ground_source = func(positions):
		root.get_water_depth(Vector3.ZERO)
		root.add_water(Vector3.ZERO, 1.0)
		return terrain.get_heights(positions)
	await seconds(2)
	check(root.get_water_depth(Vector3(0.5, 1, 0)) > 0.0, "the ground is there")
	check_near(root.get_water_balance().emitted, 2 * FLOW, 0.01, "and nothing was added")


func test_a_source_may_change_its_root():
	var root = add_root({"prewarm": false})
	var terrain = _add_terrain(func(_x, _z): return 0.0)
	root.ground_source = func(positions):
		root.flow = 0.2
		return terrain.get_heights(positions)
	await seconds(2)
	check_near(root.get_falls()[0].flow, 0.2, 1e-6, "its flow")
