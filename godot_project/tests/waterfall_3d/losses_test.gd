extends "ground.gd"
## Water that is dropped, and values that are ignored, are logged once. What is meant logs nothing.

const DEFAULT_REACH = {"reach": 60.0, "strands": 3}


func _on_layer(layer, collider, title = "Floor"):
	return make(collider, {"collision_layer": 1 << (layer - 1), "name": title})


func _add_grid(position):
	var library = MeshLibrary.new()
	library.create_item(0)
	library.set_item_shapes(0, [box(Vector3(2, 1, 2)), Transform3D.IDENTITY])
	var grid = make(GridMap.new(), {"mesh_library": library, "cell_size": Vector3.ONE, "position": position})
	grid.set_cell_item(Vector3i.ZERO, 0)
	return add(grid)


func test_water_that_falls_through_a_level_names_it_and_the_layers():
	var hills = make(HeightMapShape3D.new(), {"map_width": 4, "map_depth": 4})
	var colliders = {
		"Static": add_slab(Vector3.ZERO, 2.0, false),
		"Lift": add_box(Vector3(10, 0, 0), Vector3.ONE, false, self, AnimatableBody3D.new()),
		"Mesh": add_body(concave(ground_faces(2, 1.0, func(_x, _z): return 0.0)), Vector3(20, 0, 0), false),
		"Hills": add_body(hills, Vector3(30, 0, 0), false),
		"Block": add(CSGBox3D.new(), {"position": Vector3(40, 0, 0), "use_collision": true}),
		"Grid": _add_grid(Vector3(50, 0, 0)),
	}
	_on_layer(2, add_slab(Vector3.DOWN * 3, 2.0, false), "Lower")
	for title in colliders:
		var place = _on_layer(2, colliders[title], title).position.x
		expect_message(
			"Over%s': Its water falls through '%s', which is on layer 2, because `collision_mask` has only layers 1, 3"
			% [title, title]
		)
		var properties = {"name": "Over" + title, "position": Vector3(place, 2, 0), "collision_mask": 5}
		add_root(properties.merged({"prewarm": title != "Mesh"}))
	await seconds(1)
	var second = add_root({"position": Vector3(0.5, 2, 0), "collision_mask": 5})
	await seconds(2)
	await check_at_rest(second)


func test_a_level_that_comes_later_is_named_too():
	add_root()
	await seconds(1)
	expect_message("falls through 'Floor'")
	_on_layer(2, add_slab(Vector3.ZERO, 2.0, false))
	await seconds(1.5)


func test_a_fall_into_a_volume_names_what_it_passes_unless_it_would_land_on_the_bed():
	for has_bed in [true, false]:
		var place = Vector3(100 if has_bed else 0, 0, 0)
		_on_layer(2, add_slab(place, 2.0, false), "Grate" if has_bed else "Island")
		add_slab(place + Vector3(0 if has_bed else 9, -3, 0), 2.0, false)
		add(WaterVolume.new(), {"position": place + Vector3.DOWN * 2})
		add_root({"position": place + Vector3.UP * 2})
	expect_message("falls through 'Island'")
	await seconds(1)


func test_a_volume_with_a_17th_fall_says_so():
	add(WaterVolume.new(), {"name": "Lake", "size": Vector3(80, 2, 4)})
	var add_fall = func(index): add_root({"position": Vector3(2 * index - 20, 2, 0), "strands": 1})
	range(16).map(add_fall)
	await seconds(1)
	expect_message("Lake': Water falls into it at more than 16 places")
	add_fall.call(16)
	await seconds(2)


func test_water_that_is_meant_to_pass_says_nothing():
	_on_layer(2, add_slab(Vector3.UP, 1.0, false))
	var sieve = _on_layer(3, add_slab(Vector3.UP * 0.5, 1.0))
	var drain = add_drain(Vector3.DOWN, 10.0)
	var root = add_root({"name": "Water"})
	add_root({"name": "Lava", "position": Vector3(0, 0.7, 0), "collision_mask": 5})
	var over_nothing = add_root({"position": Vector3(50, 2, 0)})
	for body in [CharacterBody3D.new(), make(RigidBody3D.new(), {"gravity_scale": 0.0}), Area3D.new()]:
		_on_layer(2, add_box(Vector3(50, 5 - get_child_count(), 0), Vector3.ONE * 0.5, false, self, body))
	_on_layer(2, add_slab(Vector3(52, 0, 0)))
	await seconds(2)
	check_equal([landing(root), landing(over_nothing)], [drain.get_parent(), null], "the landings")
	check(sieve.get_node("Catcher").is_wet(), "the other root wets the sieve")


func test_a_catcher_that_no_root_can_wet_is_named_in_a_fall_and_in_a_stream():
	var places = {"InFall": Vector3(0, 1, 0), "InStream": Vector3(0, 0, -2)}
	for title in places:
		var offset = Vector3(20 * get_child_count(), 0, 0)
		add_slab(offset, 8.0)
		_on_layer(2, add_box(offset + places[title], Vector3(2, 0.3, 1.5), true, self, Area3D.new()), title)
		expect_message("passes through '%s', which is on layer 2" % title)
		add_root({"position": offset + Vector3.UP * 1.3, "initial_velocity": Vector3.FORWARD})
	await seconds(1)


func test_a_reach_that_ends_water_above_ground_or_on_a_slope_is_named_unless_it_was_lowered():
	add_slab(Vector3(0, -200, 0)).name = "Deep"
	add(WaterVolume.new(), {"name": "Lake", "position": Vector3(500, -100, 0)})
	make(add_slab(Vector3(1000, 0, 0), 300.0), {"name": "Ramp", "rotation": Vector3(0.2, 0, 0)})
	add_slab(Vector3(1500, 0, 0), 300.0)
	add_slab(Vector3(-500, -200, 0))
	add_box(Vector3(2000, -100, 0), Vector3.ONE * 4, false, self, RigidBody3D.new())
	expect_message("ends in mid-air above 'Deep', because it has used up its `reach` of 60 m")
	expect_message("ends in mid-air above 'Lake'")
	expect_message("ends on its way down 'Ramp'")
	for x in [0, 500, 1000, 1500, 2000]:
		add_root(DEFAULT_REACH.merged({"position": Vector3(x, 2, 0)}))
	add_root({"position": Vector3(-500, 2, 0)})
	await seconds(2.5)


func test_a_slow_stream_runs_for_as_long_as_it_takes():
	add_channel(1.0, 30.0, 0.01)
	var drain = add_drain(Vector3(0, -2, -30))
	add_root({"position": Vector3(0, 0.8, -0.5), "run_speed": 0.3, "reach": 60.0, "prewarm": false})
	var time = await until(drain.is_wet, 300.0)
	check(time > 60.0 and time < 300.0, "it arrives after %s s" % time)


func test_a_hundred_hollows_all_hold_their_water():
	var add_bucket = func(index):
		var place = Vector3(3 * index, 0, 0)
		add_root({"position": place + Vector3.UP * 0.2, "width": 0.1, "strands": 1, "reach": 3.0})
		return add_built(StaticBody3D.new(), bucket(Vector3.ONE * 0.3), {"position": place}).get_node("Catcher")
	var catchers = range(100).map(add_bucket)
	await seconds(2.5)
	var full = catchers.filter(func(catcher): return absf(catcher.get_stored_volume() / pow(0.3, 3) - 1.0) < 0.1)
	check_equal(full.size(), 100, "full buckets")


func test_a_full_volume_with_no_way_out_says_so():
	add_built(StaticBody3D.new(), bucket(Vector3(1, 4, 1)))
	var tank = {"name": "Well", "position": Vector3.UP, "size": Vector3.ONE, "fills": true}
	add(WaterVolume.new(), tank)
	expect_message("no way out of 'Well', which is full")
	add_root()
	await seconds(3)


func test_values_that_have_no_effect_are_named():
	var cases = {
		"`initial_velocity` is cut to 50 m/s": {"initial_velocity": Vector3(0, -51, 0)},
		"Its `scale` has no effect": {"scale": Vector3(2, 1, 1)},
		"is too far out": {"position": Vector3(2e8, 0, 0)},
	}
	for message in cases:
		expect_message(message)
		expect_message(message)
		add_root(cases[message])
		var later = add_root()
		await frames(2)
		make(later, cases[message])
	add_root({"scale": Vector3(-1, 1, 1), "initial_velocity": Vector3(30, -40, 0)})
	add_root({}, add(Node3D.new(), {"scale": Vector3.ONE * 3}))
	add(Marker3D.new(), {}, add_root({"scale": Vector3.ONE * 2}))
	expect_message("Catcher': Its parent has another catcher")
	add(WaterCatcher3D.new(), {"name": "Second", "pooling": false}, add_slab(Vector3(0, 50, 0)))
	await seconds(0.5)


func test_a_tick_that_is_too_long_and_gravity_that_is_turned_are_named():
	expect_message("gravity does not pull toward -y")
	var world = add(SubViewport.new(), {"own_world_3d": true})
	ProjectSettings.set_setting("physics/3d/default_gravity_vector", Vector3.FORWARD)
	add_root({}, world)
	ProjectSettings.set_setting("physics/3d/default_gravity_vector", Vector3.DOWN)
	Engine.time_scale = 16.0
	await frames(3)
	expect_message("A physics tick covers 0.50 s, but water takes at most 0.27 s")
	Engine.time_scale = 30.0
	await frames(5)
