@tool
extends "rooms.gd"
## Shared bakes and doors, against bakes of the same scene by Godot alone.

const AJAR = {"Door:transform": Transform3D(Basis(), Vector3(3.03, 1, -0.5))}


## Each room is within twice the noise between two direct bakes. Returns the blend's pictures.
func _check_against_direct(weights, what):
	var pictures = await blended_and_direct(weights, 2)
	for room in 3:
		var noise = difference(pictures[1][room], pictures[2][room])
		var error = difference(pictures[0][room], pictures[1][room])
		print("%s, room %d: %.2f/255 from a direct bake, and %.2f between two" % [what, room, error, noise])
		check_near(error, 0.0, 2.0 * noise + 0.05, "%s, room %d" % [what, room])
	return pictures[0]


func test_lamps_share_bakes_and_each_room_is_as_a_direct_bake_with_the_door_at_either_end():
	await open_rooms()
	check_equal(await bake_states(), OK, "the result")
	check_equal(bakes.slice(0, 2), [["night"], ["east", "middle", "west"]], "the bakes with the door shut")
	check_equal(bakes.slice(2), [["night"], ["west"], ["middle"]], "those with it open")
	check_equal(stale(), [], "after baking")
	var files = Array(DirAccess.get_files_at(FOLDER + "/rooms_bakes")).filter(
		func(file): return file.ends_with(".lmbake")
	)
	check_equal(files, ["east.lmbake", "middle.lmbake", "night.lmbake", "west.lmbake"], "files")

	var shut = await _check_against_direct([1, 1, 0, 1, 0], "shut")
	var open = await _check_against_direct([1, 1, 0, 1, 1], "open")
	check(difference(shut[1], open[1]) > 2.0, "light comes through the open door")
	await _check_against_direct([1, 1, 1, 0, 1], "open, with both lamps")
	blender.follows = 0
	var dark = []
	for door in 2:
		blender.set_weights([0, 0, 0, 1, door])
		dark.append(await room_pictures())
	for room in 3:
		check_near(difference(dark[0][room], dark[1][room]), 0.0, 0.0, "room %d, with the lamps by the door off" % room)
	await close_level()


func test_a_directional_bake_is_as_a_direct_one_under_a_whole_lighting_that_moves_a_mesh():
	await open_rooms({"directional": true})
	level.get_node("Chest").position = Vector3(7.6, 0.9, -0.4)
	blender.capture_state("moved")
	check_equal(await bake_states(), OK, "the result")
	await _check_against_direct([0, 1, 0, 1, 1, 1], "with the chest moved")
	await close_level()


func test_a_lamp_is_as_a_direct_bake_under_a_whole_lighting_that_gives_a_wall_another_material():
	await open_rooms()
	# Lamps of one colour, so that no colour tells their light apart.
	for lamp in LAMPS:
		blender.states[1 + LAMPS.keys().find(lamp)].properties[lamp + ":light_color"] = Color.WHITE
	blender.states = blender.states.slice(0, 4)
	var paint = {"albedo_color": Color.BLUE, "emission_enabled": true, "emission": Color(0.3, 0, 0)}
	var painted = {"End1:material_override": make(StandardMaterial3D.new(), paint)}
	blender.states.append(make(LightmapState.new(), {"state_name": "painted", "properties": painted}))
	check_equal(await bake_states(), OK, "the result")
	var counts = LAMPS.keys().map(func(lamp): return bakes.filter(func(states): return lamp in states).size())
	check_equal([counts, bakes.size()], [[1, 1, 2], 4], "the bakes of each lamp, and all bakes")
	await _check_against_direct([0, 1, 1, 1, 1], "with the wall painted")
	check_equal(stale(), [], "with that lighting on view")
	painted["End1:material_override"].albedo_color = Color.GREEN
	check_equal(stale(), ["east", "painted"], "after a change of the paint")
	await close_level()


func test_an_edit_makes_stale_what_it_can_reach_and_a_cancelled_run_goes_on_where_it_stopped():
	await open_rooms()
	var cancel = func(_state_name, done, _count): return done == 4 and blender.cancel_bake()
	blender.bake_progressed.connect(cancel)
	check_equal(await bake_states(), ERR_SKIP, "cancelled before the last bake")
	blender.bake_progressed.disconnect(cancel)
	var left = bakes[4]
	check_equal([stale(), blender.is_set_up()], [left + ["door"], true], "what is left")
	check_equal([await bake_states(true), bakes, stale()], [OK, [left], []], "the rest")

	var lamp_files = ["west", "middle"].map(func(lamp): return FOLDER + "/rooms_bakes/%s.exr" % lamp)
	var before = lamp_files.map(func(file): return FileAccess.get_modified_time(file))
	for edit in [
		[level.get_node("Chest"), "position", Vector3(8, 0.3, 0), ["night", "east"]],
		[level.get_node("middle"), "omni_range", 2.0, ["middle"]],
		[level.get_node("Chest"), "position", Vector3(1.5, 1, 0), ["night", "west", "middle", "east"]],
		[blender.states[4], "properties", AJAR, ["night", "west", "middle", "door"]],
	]:
		var old = edit[0].get(edit[1])
		edit[0].set(edit[1], edit[2])
		await frames(2)
		check_equal(stale(), edit[3], "after a change of %s to %s" % [edit[1], edit[2]])
		edit[0].set(edit[1], old)

	# Another mesh moves every chart of the atlas.
	add_block(level, "Wardrobe", Vector3(0.8, 1.8, 2), Vector3(6.8, 0.9, 0.3)).owner = level
	check_equal(
		[await bake_states(true), bakes], [OK, [["night"], ["east"], ["night"]]], "after a new mesh in one room"
	)
	check_equal(lamp_files.map(func(file): return FileAccess.get_modified_time(file)), before, "the other rooms' files")
	await _check_against_direct([1, 1, 0, 1, 1], "with old lamps in a new layout")

	DirAccess.remove_absolute(lamp_files[0])
	check_equal(stale(), ["west"], "with a lamp's texture lost")
	blender.states[4].properties = AJAR
	check_equal([await bake_states(true), stale()], [OK, []], "with that and a door changed")
	check(FileAccess.file_exists(lamp_files[0]), "which is baked again")

	tolerate("east.lmbake")
	for file in [FOLDER + "/rooms_bakes/east.lmbake", FOLDER + "/rooms_bakes/east.exr"]:
		await reopen_level(func(): DirAccess.remove_absolute(file))
		check_equal([stale(), await bake_states(true), stale()], [["east"], OK, []], "opened with no " + file)
		check(FileAccess.file_exists(file), "which is baked again")
	await close_level()


func test_a_lamp_that_lights_nothing_and_a_door_that_hides_nothing_are_named():
	await open_rooms()
	blender.states = blender.states.slice(0, 2)
	check_equal(await bake_states(), OK, "the first bake")
	var good = blender.states[1].light_data.get_meta("setpiece_patches")
	level.get_node("west").position.y = 50.0
	var vane = add_block(level, "Vane", Vector3.ONE * 0.01, Vector3(3, 1, 0.5))
	vane.owner = level
	blender.capture_door("vane", [vane], false)
	vane.rotation.y = 1.0
	blender.capture_door("vane", [vane], true)
	expect_message("State 'west' lights nothing. Its last bake stays.")
	expect_message("State 'vane' is a door that hides nothing")
	check_equal(await bake_states(), OK, "the result")
	check_equal(blender.states[1].light_data.get_meta("setpiece_patches"), good, "the lamp's bake")
	await close_level()


func test_a_room_is_baked_in_its_leaders_sun_and_a_lamp_that_lights_everything_is_named():
	var root = make(Node3D.new(), {"name": "Level"})
	add(DirectionalLight3D.new(), {"name": "Sun", "light_bake_mode": 1, "rotation_degrees": Vector3(-90, 0, 0)}, root)
	add(LightmapBlender.new(), {"name": "Blender"}, root)
	await open_level(root)
	var leader = blender
	var room = add(Node3D.new(), {"name": "Room", "rotation_degrees": Vector3(60, 0, 0)}, level)
	add(MeshInstance3D.new(), {"name": "Floor", "mesh": make(PlaneMesh.new(), {"add_uv2": true})}, room)
	add(LightmapGI.new(), QUICK.merged({"environment_mode": 0}), room)
	blender = add(LightmapBlender.new(), {"name": "Blender", "leader": leader}, room)
	var bulb = add(OmniLight3D.new(), {"name": "Bulb", "light_bake_mode": 1, "position": Vector3.UP}, room)
	for node in [room] + room.get_children():
		node.owner = level
	for case in [["day", 2.0], ["night", 0.5]]:
		await frames(2)
		level.get_node("Sun").light_energy = case[1]
		leader.capture_state(case[0])
		blender.capture_state(case[0])
	for index in 8:
		blender.capture_lamp("lamp%d" % index, [bulb])
	blender.bake_progressed.connect(func(_state_name, done, _count): return done == 3 and blender.cancel_bake())
	expect_message("State 'lamp0' lights all of the level")
	check_equal(await bake_states(), ERR_SKIP, "the result")
	for index in 2:
		var data = blender.states[index].light_data
		var image = Image.load_from_file(ProjectSettings.globalize_path(data.lightmap_textures[0].resource_path))
		var light = image.get_pixelv(data.user_data[1].get_center() * Vector2(image.get_size()))
		check_near(light.r, [2.0, 0.5][index] * cos(PI / 3.0), 0.01, "the sun on the tilted floor")
	check_equal([room.get_child_count(), "day" in stale()], [4, false], "the room after baking")
	level.get_node("Sun").rotation.x = -1.0
	check("day" in stale(), "the leader's sun counts")
	await close_level()
