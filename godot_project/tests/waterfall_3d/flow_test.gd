extends "ground.gd"
## Paths, time, volume and signals.

## Water takes a step in this many seconds, so a front is early or late by as much.
const BEAT = 1.0 / 15
const DOWN_THE_CHANNEL = {"position": Vector3.UP * 0.05, "initial_velocity": Vector3.FORWARD * RUN_SPEED}


## A level channel 0.4 m wide, closed at z = 0.3 and open at z = -length.
func _add_channel(length):
	var floor_and_end = [AABB(Vector3(-0.3, -0.1, -length), Vector3(0.6, 0.1, length + 0.4))]
	floor_and_end.append(AABB(Vector3(-0.3, 0, 0.3), Vector3(0.6, 0.3, 0.1)))
	var walls = [-0.3, 0.2].map(func(x): return AABB(Vector3(x, 0, -length), Vector3(0.1, 0.3, length + 0.4)))
	return add_built(StaticBody3D.new(), floor_and_end + walls)


func test_a_fall_is_a_parabola_that_turns_with_its_root():
	var ground = add_slab(Vector3.ZERO, 40.0, false)
	for turn in [0.0, 1.0, -2.5]:
		var from = Vector3(turn, 5, 0)
		var root = add_root({"position": from, "rotation": Vector3.UP * turn, "initial_velocity": Vector3(0, 2, -3)})
		var velocity = Vector3(0, 2, -3).rotated(Vector3.UP, turn)
		var at = func(time): return from + velocity * time + Vector3.DOWN * GRAVITY * time * time / 2
		var falls = root.get_falls()
		check_equal(falls.map(func(fall): return [fall.source, fall.collider]), [[null, ground]], "the falls")
		check_near(falls[0].from, from, 1e-4, "its start")
		check_near(falls[0].to, at.call((2 + sqrt(4 + 2 * GRAVITY * 5)) / GRAVITY), 0.005, "its landing")
		check_near(falls[0].flow, FLOW, 1e-6, "its flow")
		check_near(root.get_flow_at(at.call(0.7)), velocity + Vector3.DOWN * GRAVITY * 0.7, GRAVITY * BEAT, "in it")
		check(not root.has_water_at(at.call(0.7) + root.basis.x * 0.3), "beside it")


func test_a_trickle_takes_time_to_arrive_and_to_leave():
	var channel = _add_channel(6.0)
	var drain = add_drain(Vector3.DOWN * 5)
	var root = add_root(DOWN_THE_CHANNEL.merged({"prewarm": false, "flow": TRICKLE}))
	var journey = 6.0 / RUN_SPEED + drop_time(5.0)
	check_near(await until(drain.is_wet), journey, 2 * BEAT, "the front runs 6 m and falls 5 m")
	await seconds(0.5)
	var lip = middle(spills(root, channel), "to").z
	check_near(lip, -6.0 - RUN_SPEED * drop_time(5.0), 0.1, "v·√(2h/g) beyond the lip")
	check_near(root.get_water_balance().in_flight, TRICKLE * journey, 2 * BEAT * TRICKLE, "the water on its way")
	root.emitting = false
	check_near(await until(func(): return not drain.is_wet()), journey + 0.2, 3 * BEAT, "the tail drains")


func test_a_stream_leaves_a_level_channel_at_its_critical_speed_and_drains_away():
	var channel = _add_channel(6.0)
	var drain = add_drain(Vector3.DOWN * 5)
	var root = add_root(DOWN_THE_CHANNEL.merged({"prewarm": false}))
	await check_settles(root)
	check_near(drain.get_inflow(), FLOW, 0.001 * FLOW, "what arrives")
	# At the brink itself, water is 0.715 times as deep as that, and so much faster.
	var critical = pow(GRAVITY * FLOW / 0.4, 1.0 / 3)
	var speed = (-6.0 - middle(spills(root, channel), "to").z) / drop_time(5.0)
	check(speed > 0.95 * critical and speed < critical / 0.715 * 1.05, "%s m/s, from where it lands" % speed)
	root.emitting = false
	# By Manning's formula, a level channel drains ever more slowly.
	await check_soon(func(): return drain.get_inflow() < 0.001 * FLOW, "the tail drains", 300.0)
	await seconds(600)
	check(water_present(root) >= 0.0 and water_present(root) < 0.01 * 6.3 * 0.4, "under a centimetre is left")


func test_a_pause_stops_the_water_and_the_time_scale_speeds_it():
	var root = add_root({"prewarm": false})
	await frames(10)
	get_tree().paused = true
	var before = root.get_water_balance().emitted
	await frames(10)
	check_equal(root.get_water_balance().emitted, before, "paused")
	get_tree().paused = false
	for case in [[10.0, 60, 12], [0.5, 60, 240], [1.0, 25, 120], [1.0, 240, 120]]:
		Engine.time_scale = case[0]
		Engine.physics_ticks_per_second = case[1]
		await frames(4)
		before = root.get_water_balance().emitted
		await frames(case[2])
		check_near(root.get_water_balance().emitted - before, 2 * FLOW, 1.01 * BEAT * FLOW, "2 s in %s" % [case])


func test_the_water_stands_still_while_its_level_is_disabled():
	var level = add(Node.new())
	var root = add_root({}, level)
	await frames(10)
	level.process_mode = PROCESS_MODE_DISABLED
	var before = root.get_water_balance()
	await frames(30)
	check_equal(root.get_water_balance(), before, "disabled")
	level.process_mode = PROCESS_MODE_INHERIT
	await frames(60)
	check_near(root.get_water_balance().emitted - before.emitted, FLOW, 2 * BEAT * FLOW, "a second later")


func test_a_sheet_parts_round_an_obstacle_and_leaves_as_two_falls():
	var ramp = add_built(StaticBody3D.new(), [AABB(Vector3(-3, -0.2, -3.5), Vector3(6, 0.2, 4.5))])
	ramp.rotation.x = -0.3
	var post = make(CylinderShape3D.new(), {"radius": 0.6})
	add(CollisionShape3D.new(), {"shape": post, "position": Vector3(0, 0, -2.8)}, ramp)
	var drain = add_drain(Vector3.DOWN * 3)
	var root = add_root({"width": 1.0, "position": Vector3.UP * 0.2, "initial_velocity": Vector3.FORWARD})
	await check_settles(root)
	for side in [-1, 1]:
		var falls = spills(root, ramp).filter(func(fall): return fall.from.x * side > 0.3)
		check_near(total_flow(falls), FLOW / 2, 0.02 * FLOW, "half on each side")
		check_near(ramp.to_local(middle(falls, "from")).z, -3.5, 0.1, "at the lower edge")
	check(not root.has_water_at(ramp.to_global(Vector3(0, 0.02, -3.45))), "dry behind the post")
	# Water sleeps once it is nearly steady, and the balance keeps the rest.
	check_near(drain.get_inflow(), FLOW, 0.005 * FLOW, "what arrives below")
	check_balance(root)


func test_a_bucket_holds_its_volume_and_pours_when_it_tips():
	var root = add_root({"prewarm": false, "position": Vector3.UP * 0.7})
	var body = add_built(AnimatableBody3D.new(), bucket())
	var catcher = body.get_node("Catcher")
	add_drain(Vector3.DOWN * 2)
	var brimful = 0.5 / FLOW + drop_time(0.2)
	check_near(await until(func(): return spills(root, body).size() > 0), brimful + 0.25, 0.25, "V/Q")
	await seconds(2)
	check_near(catcher.get_stored_volume(), 0.5, 0.01, "its volume")
	var points = [Vector3(0.4, 0.45, 0.4), Vector3(-0.4, 0.45, -0.4), Vector3(0.4, 0.7, 0.4)]
	check_equal(points.map(root.has_water_at), [true, true, false], "a level surface")
	root.emitting = false
	await seconds(2)
	create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS).tween_property(body, "rotation:z", 0.3, 1.0)
	await seconds(1)
	check(middle(spills(root, body), "from").x < -0.5, "over the lower lip")
	await seconds(8)
	# A hollow is measured on a grid of 5 cm, so its level is good to about half of that.
	check_near(catcher.get_stored_volume(), 0.5 - tan(0.3) / 2, 0.03, "what is below that lip")
	catcher.pooling = false
	await seconds(0.2)
	check_equal(catcher.get_stored_volume(), 0.0, "without pooling")
	check_balance(root)


func test_prewarm_starts_with_hollows_full_and_leaves_other_water_alone():
	var slow = add_built(StaticBody3D.new(), bucket(), {"position": Vector3(30, 0, 0)}).get_node("Catcher")
	add_root({"prewarm": false, "position": Vector3(30, 2, 0)})
	await seconds(2)
	var body = add_built(StaticBody3D.new(), bucket())
	var root = add_root()
	check_near(body.get_node("Catcher").get_stored_volume(), 0.5, 0.01, "full")
	check_near(total_flow(spills(root, body)), FLOW, 0.001 * FLOW, "overflowing")
	check_near(slow.get_stored_volume(), FLOW * (2 - drop_time(1.85)), 0.025, "the other is still filling")


func test_roots_share_a_catcher_and_absorption_takes_its_share():
	var roots = [-0.3, 0.3].map(func(x): return add_root({"position": Vector3(x, 2, 0)}))
	var catcher = make(add_slab(Vector3.ZERO).get_node("Catcher"), {"absorption": 0.25})
	var drain = add_drain(Vector3.DOWN * 2)
	check_near(catcher.get_inflow(), 2 * FLOW, 1e-6, "inflow")
	check_near(drain.get_inflow(), 1.5 * FLOW, 0.001 * FLOW, "what is left")
	roots[1].free()
	catcher.absorption = 0.5
	await check_settles(roots[0])
	check_near(drain.get_inflow(), 0.5 * FLOW, 0.001 * FLOW, "with one root left")
	check_balance(roots[0])


func test_volume_is_conserved_over_random_levels_of_tumbling_bodies():
	for level_seed in 4:
		seed(level_seed)
		var world = add(SubViewport.new(), {"own_world_3d": true})
		var catchers = [add_drain(Vector3.DOWN * 2, 200.0, world)]
		for index in 12:
			var body = make(RigidBody3D.new(), {"mass": 80.0}) if index % 2 else StaticBody3D.new()
			var position = Vector3(index % 3 * 1.6 + randf() * 0.3, floori(index / 3.0) * 1.5, randf() - 0.5)
			var rotation = Vector3(randf() - 0.5, randf() * TAU, randf() - 0.5)
			add_built(body, bucket(), {"position": position, "rotation": rotation}, world)
			catchers.append(body.get_node("Catcher"))
			catchers[-1].absorption = 0.3 * randf()
		var root
		for index in 3:
			root = add_root({"position": Vector3(randf() * 3.5, 6, 0), "prewarm": false, "width": 1.0}, world)
		await seconds(6)
		var balance = root.get_water_balance()
		var stored = catchers.reduce(func(sum, catcher): return sum + catcher.get_stored_volume(), 0.0)
		check_near(stored, balance.stored, 1e-6, "stored")
		check_near(balance.emitted, 3 * FLOW * 6, 3 * FLOW * BEAT, "emitted")
		check_balance(root)
		# Every body catches and the drain lies under all of them, so none has anywhere to go missing.
		check_near(balance.gone, 0.0, 0.001 * balance.emitted, "gone, with seed %d" % level_seed)
		world.free()


func test_signals_come_once_and_a_handler_may_free_anything():
	var root = add_root({"flow": TRICKLE})
	var catcher = add_slab(Vector3.ZERO).get_node("Catcher")
	var heard = []
	catcher.wetted.connect(func(): heard.append(["wetted", catcher.is_wet()]))
	catcher.dried.connect(func(): heard.append(["dried", catcher.is_wet()]))
	await frames(3)
	root.emitting = false
	await seconds(3)
	check_equal(heard, [["wetted", true], ["dried", false]], "signals")
	catcher.wetted.connect(root.free)
	catcher.dried.connect(catcher.get_parent().queue_free)
	root.emitting = true
	await seconds(1.5)
	check(not is_instance_valid(root) and not is_instance_valid(catcher), "both were freed")


func test_ground_that_had_a_stream_on_it_dries_once_and_then_costs_nothing():
	var root = add_root()
	var heard = []
	for catcher in [add_slab(Vector3.ZERO).get_node("Catcher"), add_drain(Vector3.DOWN * 2)]:
		catcher.wetted.connect(heard.append.bind("wetted"))
		catcher.dried.connect(heard.append.bind("dried"))
	await frames(3)
	root.emitting = false
	await seconds(180)
	check_equal(heard, ["wetted", "wetted", "dried", "dried"], "signals")
	check_equal(root.get_moving_cell_count(), 0, "moving cells")
	check_near(water_present(root), 0.0, 1e-6, "the water that is left")
	check_balance(root)


func test_a_character_and_an_area_get_wet_in_a_stream_and_do_not_dam_it():
	_add_channel(4.0)
	var drain = add_drain(Vector3.DOWN * 2)
	var root = add_root(DOWN_THE_CHANNEL)
	await check_settles(root)
	var feet = Vector3(0, 0.02, -1.5)
	var speed = FLOW / (0.4 * root.get_water_depth(feet))
	var player = add_box(Vector3(0, 0.5, -1.5), Vector3(0.5, 1, 0.3), true, self, CharacterBody3D.new())
	var fire = add_box(Vector3(0, 0.1, -3), Vector3(0.5, 0.2, 0.3), true, self, Area3D.new())
	await seconds(3)
	check(player.get_node("Catcher").is_wet() and fire.get_node("Catcher").is_wet(), "both are wet")
	check_near(root.get_flow_at(feet), Vector3.FORWARD * speed, 0.1 * speed, "Q/A at the player's feet")
	check_near(drain.get_inflow(), FLOW, 0.001 * FLOW, "the stream runs on")


func test_a_jittering_body_does_not_toggle_its_signals():
	seed(1)
	add_root()
	var slab = add_slab(Vector3.ZERO)
	var heard = []
	var drain = add_drain(Vector3.DOWN * 2)
	for catcher in [slab.get_node("Catcher"), drain]:
		catcher.wetted.connect(heard.append.bind("wetted"))
		catcher.dried.connect(heard.append.bind("dried"))
	var arrived = 0.0
	for frame in 960:
		var shake = Vector3(randf_range(-1, 1), randf_range(-1, 1), randf_range(-1, 1))
		slab.transform = Transform3D(Basis.from_euler(shake * 0.02), Vector3.DOWN * 0.1 + shake * 0.01)
		await frames(1)
		# At first, the water that lay on the still slab runs off too.
		arrived += drain.get_inflow() / 480 if frame >= 480 else 0.0
	check_equal(heard, ["wetted", "wetted"], "signals")
	check_near(arrived, FLOW, 0.05 * FLOW, "the mean flow below")


func test_a_still_scene_casts_nothing_and_a_far_body_does_not_wake_it():
	var root = add_root({"position": Vector3(0, 3, 0)})
	add_built(StaticBody3D.new(), bucket(), {"position": Vector3.UP})
	var slab = add_slab(Vector3.ZERO, 4.0)
	add_drain(Vector3.DOWN * 2)
	var far = add_slab(Vector3(15, 5, 0))
	await check_settles(root)
	await seconds(10)
	var casts = root.get_cast_count()
	create_tween().tween_property(far, "position:y", 8.0, 1.0)
	await seconds(60)
	check_equal(root.get_cast_count() - casts, 0, "casts in a minute at rest")
	slab.position.y -= 0.2
	await seconds(5)
	check(root.get_cast_count() > casts, "a move in the water does")
	await check_settles(root)
