extends "probed_panel.gd"
## `get_light_at` against closed forms, with no renderer. A ball shows a quarter of what a surface facing a light does.

const ROOM = AABB(Vector3(-5, 0, -5), Vector3(10, 4, 10))
const WARM = Vector3(0.4, 0.2, 0.1)
const COLD = Vector3(0.0, 0.1, 0.3)


func _add_dark_room():
	return add_even_room(ROOM, [Vector3.ZERO]).get_node("Blender")


func test_probes_follow_the_blend_and_the_place():
	var by_place = func(point): return Vector3.ONE + 0.02 * point
	var states = [state("", probed_bake(ROOM, by_place, 0.5)), state("", probed_bake(ROOM, func(_point): return COLD))]
	var room = add_room(null, states, Vector3(100, 0, 0))
	room.rotate_y(1.0)
	var blender = room.get_node("Blender")
	for blend in [0.0, 0.25]:
		blender.blend = blend
		await frames(1)
		for point in [Vector3(1, 2, 3), Vector3(-4, 0, 2)]:
			var expected = by_place.call(point).lerp(COLD, blend)
			check_near(queried_light(blender, room.transform * point), expected, 1e-3, "%s at %s" % [point, blend])


func test_any_blender_answers_for_every_room_and_for_the_ambient_light_outside():
	var day = state("day", null, {"ambient_color": Color(0.5, 0.5, 0.5), "ambient_energy": 2.0})
	var leader = LightmapBlender.new()
	leader.states.assign([day])
	var rooms = [add_even_room(ROOM, [WARM]), add_even_room(ROOM, [COLD], Vector3(20, 0, 0))]
	for room in rooms:
		room.get_node("Blender").states[0].state_name = "day"
		room.get_node("Blender").leader = leader
	add(leader)
	await frames(2)
	var outside = Vector3.ONE * 2.0 * Color(0.5, 0.5, 0.5).srgb_to_linear().r
	for blender in [leader, rooms[0].get_node("Blender"), rooms[1].get_node("Blender")]:
		for case in [[0, WARM], [20, COLD], [10, outside]]:
			check_near(queried_light(blender, Vector3(case[0], 1, 0)), case[1], 1e-3, "at %s" % case[0])
	rooms[1].free()
	check_near(queried_light(leader, Vector3(20, 1, 0)), outside, 1e-3, "where a room was")


func test_the_environments_ambient_light_and_its_sky():
	var by_height = func(point): return COLD if point.y > 4.0 else WARM
	var blender = add_room(null, [state("", probed_bake(ROOM, by_height))]).get_node("Blender")
	set_ambient(Vector3(0.5, 0.25, 0))
	environment.ambient_light_energy = 2.0
	await frames(1)
	check_near(queried_light(blender, Vector3(50, 0, 0)), Vector3(1, 0.5, 0), 1e-3, "a colour")
	make(environment, {"ambient_light_source": Environment.AMBIENT_SOURCE_SKY, "ambient_light_sky_contribution": 0.75})
	await frames(1)
	check_near(queried_light(blender, Vector3(50, 0, 0)), Vector3(1, 0.5, 0).lerp(COLD, 0.75), 1e-3, "with the sky")


func test_lights_count_in_the_frame_in_which_they_change():
	var blender = _add_dark_room()
	await frames(1)
	var place = Vector3(0, 1, 0)
	check_equal(blender.get_light_at(place), Color.BLACK, "with no light")
	var omni = add(OmniLight3D.new(), {"position": Vector3(2, 1, 0), "omni_range": 4.0, "omni_attenuation": 2.0})
	check_near(blender.get_light_at(place).r, 0.25 * pow(15.0 / 16.0, 2) / 4.0, 1e-5, "an omni light")
	omni.position.x = 4.0
	check_equal(blender.get_light_at(place), Color.BLACK, "at the end of its range")
	omni.free()
	var spot = add(SpotLight3D.new(), {"position": Vector3(0, 1, 2), "spot_range": 4000.0, "spot_angle": 60.0})
	check_near(blender.get_light_at(place).r, 0.125, 1e-4, "on a spot's axis")
	spot.rotate_y(acos(0.75))
	check_near(blender.get_light_at(place).r, 0.0625, 1e-4, "half way to its rim")
	spot.hide()
	var sun = add(DirectionalLight3D.new(), {"light_energy": 2.0, "position": Vector3(0, 900, 0)})
	check_near(blender.get_light_at(place).r, 0.5, 1e-5, "a sun")
	sun.sky_mode = DirectionalLight3D.SKY_MODE_SKY_ONLY
	add(DirectionalLight3D.new(), {}, add(SubViewport.new(), {"own_world_3d": true}))
	check_equal(blender.get_light_at(place), Color.BLACK, "suns of the sky alone and of another world")


func test_a_lamp_that_is_switched_off_takes_its_bounce_and_its_light():
	var room = add_even_room(ROOM, [COLD])
	add_owned(OmniLight3D.new(), {"name": "Lamp", "position": Vector3(0, 2, 0), "omni_range": 4000.0}, room)
	var lit = {"additive": true, "properties": {"Lamp:light_energy": 2.0}}
	var blender = room.get_node("Blender")
	blender.states.append(state("lamp", probed_bake(ROOM, func(_point): return WARM), lit))
	await frames(2)
	check_near(queried_light(blender, Vector3.UP), COLD + WARM + Vector3.ONE * 0.5, 1e-3, "on")
	blender.set_weight("lamp", 0.0)
	await frames(1)
	check_near(queried_light(blender, Vector3.UP), COLD, 1e-3, "off")


func test_a_bad_position_or_a_blender_outside_the_tree_gives_an_error_and_black():
	var blender = add_even_room(ROOM, [WARM]).get_node("Blender")
	await frames(1)
	expect_message("NaN or infinite")
	check_equal(blender.get_light_at(Vector3(0, NAN, 0)), Color.BLACK, "at NaN")
	blender.get_parent().remove_child(blender)
	expect_message("outside the scene tree")
	check_equal(blender.get_light_at(Vector3.UP), Color.BLACK, "outside the tree")
	blender.free()


func test_a_bake_with_no_probes_for_a_server_warns_once():
	var blender = add_room(null, [state("old", bake([Color.WHITE]))]).get_node("Blender")
	expect_message("'old' is from Setpiece 0.1.0")
	for frame in 3:
		await frames(1)
		check_equal(blender.get_light_at(Vector3.ZERO), Color.BLACK, "the ambient light")


## The lamps are 3 m apart, each in a housing. About nine reach each place.
func test_far_lamps_cost_next_to_nothing():
	var blender = add_even_room(AABB(Vector3(-5, 0, -5), Vector3(70, 4, 70)), [WARM]).get_node("Blender")
	var times = []
	var count = 0
	for wanted in [40, 200]:
		for index in range(count, wanted):
			var position = Vector3(index % 10, 0, floori(index / 10.0)) * 3.0 + Vector3.UP * 2.5
			add(OmniLight3D.new(), {"position": position})
			add_box(position, Vector3.ONE * 0.2)
		count = wanted
		var fastest = INF
		for frame in 20:
			await get_tree().physics_frame
			var start = Time.get_ticks_usec()
			for call in 30:
				blender.get_light_at(Vector3(0.9 * call, 1, 3.3))
			fastest = minf(fastest, Time.get_ticks_usec() - start)
		times.append(fastest)
	print("30 calls among 40 and 200 lamps, in microseconds: ", times)
	check(times[1] < 1.6 * times[0], "30 calls among 40 and 200 lamps: %s µs" % [times])
