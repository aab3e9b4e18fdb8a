extends "pool.gd"
## Water and boats in a level that is large, streamed, shifted or processed on threads.

const RAFT = Vector3(1, 0.2, 1)


class Swimmer:
	extends CharacterBody3D

	var water
	var highest_surface = -INF

	func _physics_process(delta):
		velocity += (Vector3.DOWN * 9.8 + $Floater.get_acceleration()) * delta
		position += velocity * delta
		highest_surface = maxf(highest_surface, water.get_surface_height(position))


class Tide:
	extends Node

	func _physics_process(delta):
		get_parent().fill = maxf(0.5, get_parent().fill - 0.5 * delta)


func test_adding_changing_and_removing_a_water_wakes_only_what_is_in_it():
	var ponds = [0, 30].map(func(x): return add(WaterVolume.new(), {"position": Vector3(x, 0, 0)}))
	var rafts = [0, 30].map(func(x): return add_body(box(RAFT), 100.0, Vector3(x, 0, 0)))
	await seconds(4)
	var path = add(Path3D.new(), {"curve": Curve3D.new()})
	for point in [Vector3(-15, 0, 15), Vector3(-15, 0, -15), Vector3(15, 0, -15)]:
		path.curve.add_point(point)
	var changes = {
		"a denser, smaller water far off": func(): add(WaterVolume.new(), {"density": 2e3, "position": Vector3.ONE * 99}),
		"a river that runs round it": func(): add(WaterVolume.new(), {"river_path": path, "size": Vector3.ONE * 2}),
		"a current in the other pond": func(): ponds[1].current = Vector3.RIGHT * 0.1,
		"the end of the other pond": func(): ponds[1].free(),
	}
	for change in changes:
		check_equal(rafts[0].sleeping, true, "before " + change)
		changes[change].call()
		await frames(3)
		check_equal(rafts[0].sleeping, true, "after " + change)
		if change.begins_with("a current"):
			check(not rafts[1].sleeping, "the other raft wakes")
	ponds[0].position.y = 0.5
	await seconds(8)
	check_near(rafts[0].position.y, 0.5, 0.002, "its own water lifts it")


func test_each_of_many_idle_volumes_floats_a_raft_and_follows_its_parent():
	var level = add(Node3D.new())
	for index in 100:
		var position = Vector3(index % 10 * 30, index * 0.1, floori(index / 10.0) * 30)
		add(WaterVolume.new(), {"position": position}, level)
	await frames(10)
	level.position.y = 1.0
	var rafts = [7, 93].map(func(at): return add_body(box(RAFT), 100.0, level.get_child(at).global_position))
	await seconds(2)
	check_near(rafts[0].position.y, 1.7, 0.002, "the first")
	check_near(rafts[1].position.y, 10.3, 0.002, "the second")


func test_auto_float_takes_a_body_from_far_off_as_a_floater_would():
	add(WaterVolume.new(), {"auto_float": true, "size": Vector3(40, 50, 20)})
	var pairs = range(4).map(func(at): return [null, {}].map(_drop_pair.bind(at)))
	var asleep = make(add_body(box(RAFT), 100.0, Vector3(500, -1, 0), null), {"gravity_scale": 0.0})
	await seconds(4)
	for pair in pairs:
		check_near(pair[0].position.y, pair[1].position.y, 1e-3, "its height")
	check(asleep.sleeping, "asleep, far off")
	asleep.gravity_scale = 1.0
	add(WaterVolume.new(), {"auto_float": true, "position": Vector3(500, 0, 0)})
	await seconds(8)
	check_near(asleep.position.y, 0.0, 0.01, "in water that came to it")


func _drop_pair(floater, at):
	return add_body(box(RAFT), 100.0, Vector3(3 * at, 40 + at, 0 if floater == null else 5), floater)


func test_flooding_outlasts_a_new_parent_and_can_be_set_out_of_the_tree():
	add_sea(null)
	var punt = add_punt(1600.0, Vector3(0, -0.45, 0))
	var floater = punt.get_node("Floater")
	floater.flooding = 0.25
	await frames(3)
	punt.reparent(add(Node3D.new()))
	await seconds(3)
	check_near(floater.flooding, 0.25, 1e-4, "under a new parent")
	check_near(punt.position.y, -0.45, 0.005, "its draft")
	punt.get_parent().remove_child(punt)
	await frames(2)
	check_near(floater.flooding, 0.25, 1e-4, "out of the tree")
	floater.flooding = 0.1
	add_child(punt)
	check_near(floater.flooding, 0.1, 1e-4, "at once")
	await seconds(15)
	check_near(punt.position.y, -0.3, 0.005, "with 10 cm in it")


func test_a_swamped_boat_that_gets_a_new_parent_is_not_swamped_anew():
	add_sea(null)
	var floater = add_punt(8200.0, Vector3(0, -3, 0)).get_node("Floater")
	var heard = []
	floater.swamped.connect(heard.append.bind("swamped"))
	await seconds(2)
	floater.get_parent().reparent(add(Node3D.new()))
	await frames(5)
	check_equal([floater.is_swamped(), heard], [true, ["swamped"]], "its state and its signals")


func test_flooding_that_was_set_early_on_what_is_no_boat_is_reported():
	expect_message("no open boat")
	var floater = add_body(box(RAFT), 100.0, Vector3.ZERO, {"flooding": 0.5}).get_node("Floater")
	await frames(3)
	check_equal(floater.flooding, 0.0, "its flooding")


func test_a_2d_boat_keeps_its_flooding_and_a_2d_lake_its_ripples():
	var level = add(Node2D.new())
	var lake = add(WaterVolume2D.new(), {"size": Vector2(2000, 300), "ripple_strength": 0.0}, level)
	var boat = RigidBody2D.new()
	var outline = [-70, -40, -64, -40, -64, 0, 64, 0, 64, -40, 70, -40, 70, 6, -70, 6]
	add(CollisionPolygon2D.new(), {"polygon": PackedFloat32Array(outline).to_byte_array().to_vector2_array()}, boat)
	var floater = add(Floater2D.new(), {"density": 1.0, "flooding": 0.2}, boat)
	add(boat, {"position": Vector2(0, 10)}, level)
	await seconds(1)
	lake.ripple(Vector2(800, 0), 30.0, 300.0)
	await frames(5)
	var before = [lake.get_surface_height(Vector2(800, 0)), lake.wave_time]
	check(before[0] > 5.0, "a dent of %s px" % before[0])
	remove_child(level)
	await frames(30)
	add_child(level)
	check_equal([lake.get_surface_height(Vector2(800, 0)), lake.wave_time], before, "its dent and its time")
	await frames(30)
	check_near(floater.flooding, 0.2, 1e-3, "its flooding")
	check(lake.get_surface_height(Vector2(800, 0)) < 0.5 * before[0], "the ripples run on")


func test_volumes_that_share_their_waves_meet_with_no_step():
	var waves = make(WaveSet.new(), {"wind_speed": 8.0})
	var tiles = [add(WaterVolume.new(), {"wave_time": 100.0, "waves": waves})]
	var away = add(WaterVolume.new(), {"waves": waves})
	remove_child(away)
	await seconds(1)
	tiles.append(add(WaterVolume.new(), {"waves": waves, "position": Vector3(20, 0, 0)}))
	tiles.append(add(away, {"position": Vector3(20, 0, 20)}))
	tiles.append(add(WaterVolume.new(), {"position": Vector3(0, 0, 20), "process_mode": PROCESS_MODE_DISABLED}))
	await seconds(1)
	tiles[-1].waves = waves
	await seconds(1)
	var corner = Vector3(10, 0, 10)
	check_near(tiles[0].wave_time, 103.0, 0.04, "the time")
	for tile in tiles.slice(1):
		check_equal(tile.get_surface_height(corner), tiles[0].get_surface_height(corner), "where they meet")
	for tile in tiles:
		tile.process_mode = PROCESS_MODE_DISABLED
	await seconds(1)
	check_near(tiles[0].wave_time, 103.0, 0.04, "the time, while none of them runs")


func test_a_crest_lies_at_the_origin_of_the_waves():
	var waves = make(one_wave(10.0, 0.2), {"origin": Vector2(3, 50)})
	check_near(add_sea(waves).get_surface_height(Vector3(3, 0, 0)), 0.2, 1e-3, "in 3D")
	waves.origin.x = 250.0
	check_near(add(WaterVolume2D.new(), {"waves": waves}).get_surface_height(Vector2(250, 0)), -20.0, 0.1, "in 2D")
	expect_message("`origin` cannot be")
	waves.origin = Vector2.INF


func test_rafts_take_a_shift_of_the_level_as_if_there_were_none():
	var levels = [0, 1].map(func(index): return add(Node3D.new(), {"position": Vector3(0, 500 * index, 0)}))
	var rafts = []
	var splashes = []
	for level in levels:
		for waves in [make(WaveSet.new(), {"wind_speed": 5.0}), null]:
			var position = Vector3(0 if waves else 50, 0, 0)
			var water = add(WaterVolume.new(), {"waves": waves, "position": position}, level)
			water.splashed.connect(func(body, _position, _speed): splashes.append(body))
			rafts.append(make(add_body(box(RAFT), 100.0, water.global_position), {"can_sleep": false}))
			rafts[-1].reparent(level)
	await seconds(3)
	splashes.clear()
	var sea = levels[1].get_child(0)
	var worst = 0.0
	for moment in [get_tree().process_frame, get_tree().physics_frame]:
		for asks in [false, true]:
			await moment
			var shift = Vector3(-700, 0, 300) * (-1 if asks else 1)
			levels[1].position += shift
			sea.waves.origin += Vector2(shift.x, shift.z)
			if asks:
				sea.get_surface_height(Vector3.ZERO)
			for frame in 20:
				await frames(1)
				for index in 2:
					worst = maxf(worst, rafts[index].linear_velocity.distance_to(rafts[index + 2].linear_velocity))
	# One tick out of the water would give 0.16 m/s.
	check_near(worst, 0.0, 0.03, "the difference from rafts that were not shifted")
	check_equal(splashes, [], "splashes")


func test_scripts_in_thread_groups_may_ask_their_floaters_and_change_their_water():
	var water = add_sea(one_wave(30.0, 0.05))
	var swimmers = []
	for index in 4:
		var group = add(Node3D.new(), {"process_thread_group": PROCESS_THREAD_GROUP_SUB_THREAD})
		var swimmer = make(Swimmer.new(), {"water": water, "position": Vector3(5 * index, 0, 0)})
		add(CollisionShape3D.new(), {"shape": box(RAFT)}, swimmer)
		add(Floater.new(), {"name": "Floater", "density": 500.0}, swimmer)
		swimmers.append(add(swimmer, {}, group))
		add(Tide.new(), {}, add(WaterVolume.new(), {"position": Vector3(30 * index, 100, 0)}, group))
	var raft = add_body(box(RAFT), 100.0, Vector3(30, 100, 0))
	raft.reparent(swimmers[0].get_parent())
	await seconds(8)
	for swimmer in swimmers:
		check_near(swimmer.position.y, water.get_surface_height(swimmer.position), 0.03, "a swimmer")
		check_near(swimmer.highest_surface, 0.05, 0.002, "the crests that it was told of")
	check_near(raft.position.y, 97.5, 0.05, "the raft in a tank that was half emptied")


func test_a_2d_volume_that_is_half_full_has_its_surface_half_way_down():
	var lake = add(WaterVolume2D.new(), {"fill": 0.5})
	check_equal(lake.get_surface_height(Vector2.ZERO), 150.0, "its surface")
	check_equal([149, 151, 301].map(func(y): return lake.contains_point(Vector2(0, y))), [false, true, false], "inside")


func test_a_raft_floats_in_a_3d_waterfalls_pool_until_that_goes():
	var tub = add(StaticBody3D.new())
	add(CollisionShape3D.new(), {"shape": box(Vector3(2.4, 0.2, 2.4)), "position": Vector3.DOWN * 0.1}, tub)
	for side in [Vector3.LEFT, Vector3.RIGHT, Vector3.FORWARD, Vector3.BACK]:
		var size = Vector3(2.4, 0.8, 2.4) - side.abs() * 2.2
		add(CollisionShape3D.new(), {"shape": box(size), "position": side * 1.1 + Vector3.UP * 0.4}, tub)
	var catcher = add(WaterCatcher3D.new(), {}, tub)
	var root = add(WaterfallRoot3D.new(), {"position": Vector3(0.3, 1, 0.6), "flow": 0.4, "prewarm": false})
	var raft = add_body(box(Vector3(0.6, 0.2, 0.6)), 1.0, Vector3(-0.4, 0.1, -0.4), {"density": 500.0})
	var heard = []
	raft.get_node("Floater").entered_water.connect(heard.append)
	await seconds(5)
	root.emitting = false
	# Its waves have to die down.
	await seconds(90)
	check_near(catcher.get_stored_volume(), 2.0, 0.05, "the water")
	check_near(raft.position.y, catcher.get_stored_volume() / 4.0, 0.03, "the raft, half under")
	check_equal([raft.get_node("Floater").is_in_water(), raft.sleeping, heard], [true, true, []], "its state")
	root.free()
	await seconds(2)
	check_near(raft.position.y, 0.1, 0.03, "with the water gone")
