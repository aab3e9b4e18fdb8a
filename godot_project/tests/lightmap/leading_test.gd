extends "panel.gd"
## One blender that leads others, as a sun and sky lead the rooms of a level.

const SKY = "user://leading_sky.tscn"


## A Sun, a World and a Blender with no LightmapGI. The sun's energy is 4 by day and 0.5 at night.
func _add_sky(parent = self):
	var sky = add(Node3D.new(), {"name": "Sky"}, parent)
	var sun = add_owned(DirectionalLight3D.new(), {"name": "Sun", "light_energy": 4.0}, sky)
	var world = add_owned(WorldEnvironment.new(), {"name": "World", "environment": Environment.new()}, sky)
	var blender = add_owned(LightmapBlender.new(), {"name": "Blender"}, sky)
	blender.capture_state("day")
	sun.light_energy = 0.5
	world.environment.background_energy_multiplier = 0.1
	blender.capture_state("night")
	blender.blend = 0.0
	return blender


## Each state gives its Bulb the energy that `energies` has for its name. A name that ends in "lamp" is a lamp's.
func _add_led_room(leader, energies = {"night": 8.0, "day": 0.0}):
	var states = energies.keys().map(
		func(key):
			var values = {"additive": key.ends_with("lamp"), "properties": {"Bulb:light_energy": energies[key]}}
			return state(key, bake([Color.GRAY]), values)
	)
	var room = add_room(null, states)
	add(OmniLight3D.new(), {"name": "Bulb"}, room)
	for child in room.get_children():
		child.owner = room
	room.get_node("Blender").leader = leader
	return room.get_node("Blender")


func _energy(blender, light = "Bulb"):
	return blender.get_parent().get_node(light).light_energy


func test_a_fade_reaches_every_room_in_the_same_frame_whatever_their_order():
	var early = _add_led_room(null)
	var leader = _add_sky()
	var late = _add_led_room(leader)
	early.leader = late
	var rooms = [early, late]
	leader.transition_to("night", 0.5)
	for frame in 32:
		if frame == 15:
			rooms.append(_add_led_room(leader))
		await frames(1)
		var night = (4.0 - _energy(leader, "Sun")) / 3.5
		for room in rooms:
			check_near(_energy(room), 8.0 * night, 1e-4, "in frame %d" % frame)
	check_equal([_energy(leader, "Sun"), Array(early.get_weights())], [0.5, [1.0, 0.0]], "at the end")


func test_shared_lamps_and_the_leaders_energy_follow_and_other_lamps_are_the_rooms_own():
	var leader = _add_sky()
	leader.states.append(state("street_lamp", null, {"additive": true}))
	var room = _add_led_room(leader, {"desk_lamp": 100.0, "street_lamp": 10.0, "day": 0.0, "night": 8.0})
	leader.blend = 0.25
	leader.set_weight("street_lamp", 0.5)
	room.set_weight("desk_lamp", 0.1)
	check_equal(room.get_weights(), PackedFloat32Array([0.1, 0.5, 0.75, 0.25]), "at once")
	await frames(2)
	leader.states[1].energy = 3.0
	room.states[3].energy = 0.5
	await frames(2)
	check_near(_energy(room), 100.0 * 0.1 + 10.0 * 0.5 + 8.0 * 0.25 * 3.0 * 0.5, 1e-4, "the sum")
	var cases = {
		"`blend` was ignored, since its leader decides": func(): room.blend = 1.0,
		"`transition_to` was ignored": func(): room.transition_to("night", 1.0),
		"`weights/street_lamp` was ignored": func(): room.set_weight("street_lamp", 1.0),
		"`set_weights` was ignored": func(): room.set_weights([1.0, 1.0, 1.0, 1.0]),
	}
	for message in cases:
		expect_message(message)
		cases[message].call()
	check_equal(room.get_weights(), PackedFloat32Array([0.1, 0.5, 0.75, 0.25]), "after refused calls")


func test_the_last_weights_hold_when_the_leader_leaves_or_is_freed():
	var leader = _add_sky()
	var sky = leader.get_parent()
	var room = _add_led_room(leader)
	leader.blend = 0.25
	await frames(1)
	remove_child(sky)
	leader.blend = 0.75
	await frames(2)
	check_equal(_energy(room), 2.0, "while it is away")
	add_child(sky)
	await frames(1)
	check_equal(_energy(room), 6.0, "once it is back")
	sky.free()
	await frames(2)
	check_equal([_energy(room), room.leader], [6.0, null], "once it is freed")
	room.blend = 0.0
	await frames(1)
	check_equal(_energy(room), 8.0, "the room decides again")


func test_a_loop_is_refused_and_a_lacking_state_is_named():
	var leader = _add_sky()
	leader.states.append(state("storm", null))
	var room = _add_led_room(leader)
	for follower in [room, leader]:
		expect_message("cannot lead it: that makes a loop")
		leader.leader = follower
	check_equal(leader.leader, null, "the leader's leader")
	leader.blend = 1.5
	expect_message("It lacks its leader's state 'storm', so 'night' is shown in its place")
	await frames(2)
	check_equal(Array(room.get_weights()), [1.0, 0.0], "weights")


func test_a_room_leaves_the_sky_inside_it_to_the_leader_and_loads_without_it():
	var blender = _add_led_room(null, {"day": 1.0, "night": 1.0})
	var room = blender.get_parent()
	var original = _add_sky().get_parent()
	var packed = PackedScene.new()
	packed.pack(original)
	original.free()
	ResourceSaver.save(packed, SKY)
	var sky = add_owned(load(SKY).instantiate(), {}, room)
	blender.leader = sky.get_node("Blender")
	for each in blender.states:
		make(each, {"properties": {}, "ambient_color": Color.RED})
	for state_name in ["day", "night"]:
		blender.leader.transition_to(state_name, 0.0)
		await frames(2)
		check_equal(blender.capture_state(state_name).properties, {}, state_name)
	check_equal(_energy(blender.leader, "Sun"), 0.5, "the leader shows the captured state")
	check_equal([blender.leader.bake_all_states(), blender.leader.get_out_of_date_states().size()], [OK, 0], "no bakes")

	sky.set_scene_instance_load_placeholder(true)
	packed = PackedScene.new()
	packed.pack(room)
	room.free()
	var leader = add(load(SKY).instantiate()).get_node("Blender")
	leader.blend = 0.75
	for copy in 2:
		room = packed.instantiate()
		check(room.get_node("Sky") is InstancePlaceholder, "the room's sky is absent")
		room.get_node("Blender").leader = leader
		add(room)
		await frames(2)
		check_equal(Array(room.get_node("Blender").get_weights()), [0.25, 0.75], "in the game")
	DirAccess.remove_absolute(SKY)


func test_a_leader_above_its_rooms_takes_neither_their_lightmaps_nor_their_lights():
	var leader = _add_sky()
	var level = leader.get_parent()
	var blender = _add_led_room(leader)
	var room = blender.get_parent()
	room.reparent(level)
	room.owner = level
	await frames(2)
	leader.capture_state("day")
	leader.blend = 1.0
	await frames(2)
	var sky_paths = ["Sun:light_energy", "World:environment:background_energy_multiplier"]
	check_equal(leader.capture_state("night").properties.keys(), sky_paths, "the leader's")
	blender.capture_state("night")
	leader.blend = 0.0
	await frames(2)
	level.get_node("World").environment.ambient_light_energy = 3.0
	check_equal(blender.capture_state("day").properties.keys(), ["Bulb:light_energy"], "the room's")
	check_equal(leader.get_out_of_date_states().size(), 0, "states to bake")


func test_a_room_that_cannot_see_the_sun_and_has_no_leader_says_so():
	var sun = add(DirectionalLight3D.new())
	var room = _add_led_room(null, {"day": 1.0, "night": 1.0})
	for each in room.states:
		each.properties = {}
	room.capture_state("day")
	sun.light_energy = 0.0
	expect_message("State 'night' is the same as 'day'")
	room.capture_state("night")
