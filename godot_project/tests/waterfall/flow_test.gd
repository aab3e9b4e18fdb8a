extends "level.gd"
## Time, volume and signals.


func test_water_takes_time_to_arrive_and_to_leave():
	var root = add_root({"prewarm": false})
	var catcher = add_slab(Vector2(0, 500), 300.0).get_node("Catcher")
	check_near(await until(catcher.is_wet), drop_time(490), 0.04, "the front falls")
	check_near(await until(func(): return root.get_falls().size() == 3), 1.5, 0.05, "and runs 150 px")
	root.emitting = false
	check_near(await until(func(): return not catcher.is_wet()), drop_time(490) + 1.5 + 0.2, 0.08, "the tail drains")


func test_a_pause_stops_the_water_and_the_time_scale_speeds_it():
	var root = add_root({"prewarm": false})
	await frames(10)
	get_tree().paused = true
	var before = root.get_water_balance().emitted
	await frames(10)
	check_equal(root.get_water_balance().emitted, before, "paused")
	get_tree().paused = false
	Engine.time_scale = 10.0
	await frames(2)
	before = root.get_water_balance().emitted
	await frames(6)
	Engine.time_scale = 1.0
	check_near(root.get_water_balance().emitted - before, 1000.0, 1.0, "six frames at ten times the speed")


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
	check_near(root.get_water_balance().emitted - before.emitted, 1000.0, 20.0, "a second later")


func test_a_bucket_holds_its_area_and_pours_when_it_tips():
	var root = add_root({"prewarm": false, "position": Vector2(0, -60), "reach": 200.0})
	var body = add_built(AnimatableBody2D.new(), bucket(), {})
	var catcher = body.get_node("Catcher")
	await until(catcher.is_wet)
	var head_start = drop_time(60) - drop_time(10)
	check_near(await until(func(): return root.get_falls().size() > 1), 4.0 - head_start + 0.06, 0.08, "V/Q")
	await seconds(2)
	check_near(catcher.get_stored_volume(), 4000.0, 10.0, "its area")
	check(root.has_water_at(Vector2(30, -45)) and root.has_water_at(Vector2(-30, -45)), "a level surface")
	root.emitting = false
	create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS).tween_property(body, "rotation", -0.4, 1.0)
	await seconds(0.8)
	check(spills(root, body).x > 0 and spills(root, body).y == 0, "over the lower lip")
	await seconds(6)
	check_near(catcher.get_stored_volume(), 4000 - 3200 * tan(0.4), 20.0, "what is below that lip")
	catcher.pooling = false
	await frames(2)
	check_equal(catcher.get_stored_volume(), 0.0, "without pooling")


func test_prewarm_starts_with_hollows_full_and_leaves_other_water_alone():
	var slow = add_built(StaticBody2D.new(), bucket(), {"position": Vector2(1000, 100)})
	add_root({"prewarm": false, "position": Vector2(1000, 0)})
	await seconds(1)
	var body = add_built(StaticBody2D.new(), bucket(), {"position": Vector2(0, 100)})
	var root = add_root()
	check_near(body.get_node("Catcher").get_stored_volume(), 4000.0, 10.0, "full")
	check_near(spills(root, body), Vector2(500, 500), 1.0, "overflowing")
	check(slow.get_node("Catcher").get_stored_volume() < 1000.0, "the other is still filling")


func test_roots_share_a_catcher_and_absorption_takes_its_share():
	var roots = [-20, 20].map(func(x): return add_root({"flow": 400.0, "position": Vector2(x, 0)}))
	var slab = add_slab(Vector2(0, 100))
	slab.get_node("Catcher").absorption = 0.25
	check_near(slab.get_node("Catcher").get_inflow(), 800.0, 0.1, "inflow")
	for root in roots:
		check_near(spills(root, slab), Vector2(300, 300), 0.5, "the merged spills")
	roots[1].free()
	await seconds(4)
	check_near(spills(roots[0], slab), Vector2(150, 150), 1.0, "with one root left")


func test_volume_is_conserved_over_random_levels_of_tumbling_bodies():
	for level_seed in 4:
		seed(level_seed)
		var world = add(SubViewport.new())
		var catchers = []
		for index in 16:
			var body = RigidBody2D.new() if index % 2 else StaticBody2D.new()
			var place = {
				"position": Vector2(index % 4 * 130 + randf() * 30, (index >> 2) * 130), "rotation": randf() - 0.5
			}
			catchers.append(add_built(body, bucket(), place, world).get_node("Catcher"))
			catchers[-1].absorption = 0.3 * randf()
		var root
		for index in 3:
			root = add_root({"position": Vector2(randf() * 400, -200), "prewarm": false, "flow": 3000.0}, world)
		await seconds(6)
		var balance = root.get_water_balance()
		var stored = catchers.reduce(func(sum, catcher): return sum + catcher.get_stored_volume(), 0.0)
		check_near(stored, balance.stored, 1.0, "stored")
		check_near(balance.emitted, 9000.0 * 6, 9000.0 / 50, "emitted")
		check_near(stored + balance.in_flight + balance.absorbed + balance.gone, balance.emitted, 5.4, "found")
		world.free()


func test_signals_come_once_and_a_handler_may_free_anything():
	var root = add_root()
	var catcher = add_slab(Vector2(0, 100)).get_node("Catcher")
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


func test_a_character_and_an_area_get_wet_in_a_stream_and_do_not_dam_it():
	var root = add_root({"catch_all": true})
	var slab = add_slab(Vector2(0, 110), 400.0, false)
	var player = add_built(CharacterBody2D.new(), [box(-8, -30, 8, 0)], {"position": Vector2(80, 100)})
	var fire = add_built(Area2D.new(), [box(-8, -8, 8, 0)], {"position": Vector2(-80, 100)})
	await seconds(1)
	check(player.get_node("Catcher").is_wet() and fire.get_node("Catcher").is_wet(), "both are wet")
	check_equal(root.get_flow_at(player.position + Vector2.UP), Vector2(100, 0), "the flow at the player's feet")
	check_near(spills(root, slab), Vector2(500, 500), 1.0, "the stream runs on")


func test_a_jittering_body_neither_flickers_nor_toggles_its_signals():
	seed(1)
	var root = add_root({"reach": 400.0})
	var slab = add_slab(Vector2(0, 100))
	var below = add_slab(Vector2(160, 300), 100.0).get_node("Catcher")
	var heard = []
	below.dried.connect(heard.append.bind("dried"))
	var counts = {}
	for frame in 240:
		slab.transform = Transform2D(randf_range(-0.04, 0.04), Vector2(randf_range(-1, 1), randf_range(99, 101)))
		await frames(1)
		counts[root.get_falls().filter(func(fall): return fall.source == slab).size()] = true
	check_equal([counts.keys(), heard], [[2], []], "spills and signals")


func test_has_water_at_tells_lava_from_water_in_a_shared_pool():
	add_built(StaticBody2D.new(), bucket(), {"position": Vector2(0, 100)})
	var lava = make(WaterfallStyle.new(), {"preset": WaterfallStyle.PRESET_LAVA})
	var roots = [add_root(), add_root({"flow": 100.0}), add_root({"flow": 100.0, "style": lava})]
	roots[2].position.x = 20
	check_equal(roots.map(func(root): return root.has_water_at(Vector2(0, 90))), [true, true, false], "who is there")
