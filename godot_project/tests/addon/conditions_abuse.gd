extends "stage.gd"
## Every effect, in the ways that games set the engine up.


func _play(stage, time = 8.0):
	await frames(3)
	var head = stir(stage)
	await seconds(time)
	check_settled(stage, head)


func test_as_the_project_has_it():
	await _play(add(new_stage()))


func test_ten_kilometres_from_the_origin():
	await _play(add(new_stage(Vector3(7071, 0, -7071))))


func test_ten_kilometres_up():
	await _play(add(new_stage(Vector3(0, 10000, 0))))


func test_two_worlds_do_not_meet():
	var own = add(new_stage(), {}, add(SubViewport.new(), {"own_world_3d": true}))
	var other = add(new_stage())
	other.find_child("Pond").density = 500.0
	other.find_child("Spring").flow = 0.3
	other.find_child("Spout").flow = 600.0
	await _play(own)
	check_near(other.find_child("Ledge").get_inflow(), 0.3, 1e-3, "the other world's flow")


func test_a_viewport_that_is_given_its_own_world_takes_its_effects_along():
	var viewport = add(SubViewport.new())
	var stage = add(new_stage(), {}, viewport)
	await frames(5)
	viewport.own_world_3d = true
	viewport.world_2d = World2D.new()
	add(WaterVolume.new(), {"position": Vector3.UP * 3, "density": 5000.0})
	await _play(stage)


func test_a_body_whose_viewport_joins_another_world_is_floated_by_the_water_there():
	var first_world = World3D.new()
	var viewport = add(SubViewport.new(), {"world_3d": first_world})
	add(WaterVolume.new(), {"position": Vector3.RIGHT * 100}, viewport)
	var crate = add_body(RigidBody3D.new(), BoxShape3D.new(), Vector3.ZERO, viewport)
	crate.mass = 500.0
	add(WaterVolume.new(), {"auto_float": true})
	await frames(5)
	viewport.world_3d = get_viewport().find_world_3d()
	await seconds(10)
	check_near(crate.position.y, 0.0, 0.1, "half under water")


func test_loaded_and_instantiated_on_threads():
	var stage = new_stage()
	var scene = PackedScene.new()
	# A made-up atlas cannot be read back with no renderer.
	stage.find_child("Blender").get_parent().free()
	var room = add(load("res://tests/addon/releases/0.1.0/lit_room.tscn").instantiate(), {}, stage)
	room.owner = stage
	scene.pack(stage)
	stage.free()
	ResourceSaver.save(scene, "user://stage.scn")
	var running = add(new_stage(Vector3(100, 0, 100)))
	ResourceLoader.load_threaded_request("user://stage.scn", "", false, ResourceLoader.CACHE_MODE_IGNORE)
	while ResourceLoader.load_threaded_get_status("user://stage.scn") == ResourceLoader.THREAD_LOAD_IN_PROGRESS:
		await frames(1)
	var thread = Thread.new()
	scene = ResourceLoader.load_threaded_get("user://stage.scn")
	thread.start(scene.instantiate)
	while thread.is_alive():
		await frames(1)
	running.free()
	await _play(add(thread.wait_to_finish()))


func test_time_scale_zero_holds_everything_still():
	var stage = add(new_stage())
	await frames(3)
	var head = stir(stage)
	await seconds(0.3)
	Engine.time_scale = 0.0
	await frames(3)
	var read = func():
		return [
			stage.find_child("Floater").global_position,
			stage.find_child("Floater2D").global_position,
			stage.find_child("Spring").get_water_balance(),
			stage.find_child("Spout").get_water_balance(),
			stage.find_child("Blender").get_weights(),
			head.global_position,
		]
	var before = read.call()
	await seconds(1)
	check_equal(read.call(), before, "after a second")
	Engine.time_scale = 1.0
	await seconds(8)
	check_settled(stage, head)


func test_time_scale_ten():
	Engine.time_scale = 10.0
	await _play(add(new_stage()), 2.0)


func test_physics_interpolation_moves_limbs_and_ragdolls_between_ticks():
	get_tree().physics_interpolation = true
	Engine.physics_ticks_per_second = 30
	var stage = add(new_stage())
	var knight = stage.find_child("Fighter")
	knight.get_parent().position.y = 3.0
	await frames(4)
	var skeleton = stir(stage).find_children("*", "Skeleton3D", true, false)[0]
	await frames(12)
	var heights = [{}, {}]
	for frame in 10:
		await frames(1)
		heights[0][skeleton.get_global_transform_interpolated().origin.y] = true
		heights[1][knight.get_ragdoll_position().y] = true
	check_equal([heights[0].size(), heights[1].size()], [10, 10], "different heights in ten frames")
	await seconds(8)
	check_settled(stage, skeleton.get_parent())
	get_tree().physics_interpolation = false


func test_the_scene_can_change_at_any_moment():
	var tree = get_tree()
	var signals = ["wetted", "entered_water", "splashed", "severed", "attached", "transition_finished"]
	for moment in signals + [0, 1, 2, 5, 17]:
		var stage = add(new_stage(), {}, tree.root)
		tree.current_scene = stage
		var leave = func(_a = 0, _b = 0, _c = 0): tree.change_scene_to_file("res://samples/menu.tscn")
		stage.find_child("Floater").get_parent().position.y += 1.0
		if moment is String:
			var sender = stage.find_children("*").filter(func(node): return node.has_signal(moment))[0]
			sender.connect(moment, leave, CONNECT_ONE_SHOT)
			await frames(1)
			stage.find_child("Blender").transition_to("night", 0.5)
			var limb = stage.find_child("Fighter").sever("Head")
			if stage.is_inside_tree():
				stage.find_child("Fighter").attach(limb, "Head")
			await seconds(2)
		else:
			stir(stage)
			await frames(moment)
			leave.call()
			await frames(3)
		check(not is_instance_valid(stage), "the stage went at %s" % moment)
		tree.unload_current_scene()
	await _play(add(new_stage()))


func test_each_effect_has_a_monitor_that_rests_with_it():
	var names = ["Waterfalls", "Buoyancy", "Baked Lighting", "Dismemberment"]
	var read = func(): return names.map(func(each): return Performance.get_custom_monitor("Setpiece/%s (usec)" % each))
	var stage = add(new_stage())
	await frames(5)
	stir(stage)
	read.call()
	var start = Time.get_ticks_usec()
	await frames(30)
	var frame_time = (Time.get_ticks_usec() - start) / 30.0
	check(read.call().all(func(time): return time > 0.0 and time < frame_time), "in %s: %s" % [frame_time, read.call()])
	stage.free()
	await frames(2)
	read.call()
	await frames(2)
	check_equal(read.call(), [0.0, 0.0, 0.0, 0.0], "with nothing left")
