extends "../case.gd"
## Uses the valley and the flooded house as a visitor would.


func _press(key):
	get_viewport().push_input(make(InputEventKey.new(), {"keycode": key, "pressed": true}))


func test_the_valleys_dam_holds_a_lake_until_it_is_blown_up():
	var scene = await add_sample("valley")
	var spring = scene.get_node("Spring")
	var lake = Vector3(0, 8, 26)
	var logs = scene.get_node("Logs").get_children()
	await seconds(4)
	var level = spring.get_surface_height(lake)
	# The spillway's sill is at y = 6. Over a weir, Q = 1.7·b·h^1.5.
	var head = pow(spring.flow / (1.7 * 5.6), 2.0 / 3)
	check(level > 6.0 and level < 6.1 + head, "the lake is at %s" % level)
	check(logs.all(func(body): return absf(body.position.y - level) < 0.3), "the logs float on it")
	_press(KEY_SPACE)
	await seconds(20)
	check(spring.get_surface_height(lake) < level - 0.5, "the lake falls")
	check(logs.any(func(body): return body.position.z > 44.0), "the flood carries a log through the breach")


func test_the_house_floods_room_by_room_as_its_doors_open():
	var scene = await add_sample("flooded_house")
	var pipe = scene.get_node("Pipe")
	var is_wet = func(point): return pipe.get_water_depth(point) > 0.01
	var rooms = [Vector3(-4, 3.5, -2), Vector3(0, 1, 2), Vector3(-4, 1, 1), Vector3(4, 1, 1), Vector3(8, 1, 1)]
	for opened in rooms.size():
		await seconds(10)
		check_equal(rooms.map(is_wet), range(5).map(func(room): return room <= opened), "with %d open" % opened)
		_press(KEY_1 + opened)
	check(scene.get_node("Drain/WaterCatcher3D").is_wet(), "the water reaches the drain")
