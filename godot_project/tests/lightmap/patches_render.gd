extends "probed_panel.gd"
## Lamps and doors in made-up patches. The panel's chart is 28 texels wide, so its frame is two tiles each way.

const PatchWriter = preload("res://benchmarks/lightmap/patch_writer.gd")
const LEFT = Rect2i(0, 0, 16, 32)
const RIGHT = Rect2i(16, 0, 16, 32)
const ALL = Rect2i(0, 0, 32, 32)


## Each term is its switches, a rectangle and the colours of its slice's layers.
func _patch(terms, data = LightmapGIData.new(), mesh = "../Panel"):
	var layers = []
	var written = []
	for term in terms:
		written.append({"switches": term[0], "patches": [[0, term[1], Vector3i(0, 0, written.size())]]})
		layers.append_array(term.slice(2))
	var texture = atlas_of(layers, Image.FORMAT_RGBAH, 32)
	return PatchWriter.write(data, texture, [[mesh, Vector2(28, 28)]], written, terms[0].size() > 3)


func _lamp(state_name, terms):
	return state(state_name, _patch(terms), {"additive": true})


func _lighting(state_name, layers, size = 28):
	return state(state_name, bake(layers, layers.size() > 1, "../Panel", size))


func _door(state_name):
	var ends = {"properties": {"Panel:layers": 1}, "shut_properties": {"Panel:layers": 1}}
	return state(state_name, null, ends.merged({"door": true, "additive": true}))


func _add_blender(states):
	var room = add_room(null, states)
	room.get_node("Panel").mesh.uv2_padding = 0.0
	return room.get_node("Blender")


func _check_halves(left, right, what):
	check_near(await light_at(-0.3), left, 0.015, what + ", on the left")
	check_near(await light_at(0.3), right, 0.015, what + ", on the right")


func test_a_lamp_adds_only_where_its_patches_are_whatever_the_whole_lightings_resolution():
	for size in [28, 12, 70]:
		var states = [_lighting("night", [Color(0, 0, 0.2)], size), _lamp("lamp", [[[], LEFT, Color(0.8, 0.4, 0)]])]
		var blender = _add_blender(states)
		blender.set_weight("lamp", 0.5)
		await _check_halves(Vector3(0.4, 0.2, 0.2), Vector3(0, 0, 0.2), "at %d texels" % size)
		blender.get_parent().free()


func test_a_door_passes_each_states_light_times_that_states_weight():
	var day = _lighting("day", [Color(0, 0, 0.2)])
	_patch([[[["door"]], LEFT, Color(0, 0, 0.6)]], day.light_data)
	var through = [[[], LEFT, Color(0.8, 0, 0)], [[["door"]], ALL, Color(0.4, 0, 0)]]
	var blender = _add_blender([day, _lamp("lamp", through), _door("door")])
	for case in [[1, 1, 0], [1, 1, 1], [1, 0, 1], [0.5, 0.5, 0.25]]:
		blender.set_weights(case)
		var left = Vector3(case[1] * lerpf(0.8, 0.4, case[2]), 0, case[0] * lerpf(0.2, 0.6, case[2]))
		await _check_halves(left, Vector3(case[1] * case[2] * 0.4, 0, case[0] * 0.2), str(case))


func test_a_lamp_has_its_light_among_the_meshes_of_the_whole_lighting_that_is_shown():
	var lightings = ["open", "drawn", "dusk"].map(func(each): return _lighting(each, [Color.BLACK]))
	var lamp = _lamp("lamp", [[[], ALL, Color(0.8, 0, 0)], [[["drawn", "dusk"]], RIGHT, Color.BLACK]])
	var blender = _add_blender(lightings + [lamp])
	for case in [[0.25, 0.6], [1.5, 0.0]]:
		blender.blend = case[0]
		await _check_halves(Vector3(0.8, 0, 0), Vector3(case[1], 0, 0), "at %s" % case[0])


func test_many_directional_lamps_add_up_while_some_flicker_and_others_are_switched():
	var gray = func(value): return Color(value, value, value)
	var states = [_lighting("night", [0.05, 0.5, 0.5, 0.5].map(gray))]
	for index in 40:
		var layers = [0.02, 0.5, 0.5 + 0.02 * (index % 3), 0.5].map(gray)
		states.append(_lamp(str(index), [[[], [LEFT, RIGHT, ALL][index % 3]] + layers]))
	var blender = _add_blender(states)
	var weights = range(41).map(func(_state): return 1.0)
	for step in 4:
		for index in range(20) + [20 + step, 30 + step]:
			weights[1 + index] = fmod(0.37 * (index + step), 1.0) if index < 20 else 0.0
		blender.set_weights(weights)
		var halves = [0.05, 0.05]
		for index in 40:
			for half in [[0], [1], [0, 1]][index % 3]:
				# Godot adds 8 times a direction's share of the light.
				halves[half] += weights[1 + index] * 0.02 * (1.0 + 8 * 0.02 * (index % 3))
		await _check_halves(Vector3.ONE * halves[0], Vector3.ONE * halves[1], "step %d" % step)


func test_a_lamp_lights_its_own_probes_and_a_still_mesh_among_them():
	var bounds = AABB(Vector3(-1, -1, -1), Vector3(8, 2, 2))
	var lit = {}
	for point in probe_points(bounds):
		lit[point] = Vector3(0.6, 0.3, 0)
	var data = PatchWriter.write(LightmapGIData.new(), atlas_of([Color.BLACK]), [], [{"probes": lit}])
	var night = state("night", probed_bake(bounds, func(_point): return Vector3(0, 0, 0.2)))
	var blender = _add_blender([night, state("lamp", data, {"additive": true})])
	await picture()
	add(blender.get_node("../Panel").duplicate(), {"position": Vector3(5, 0, 0), "gi_mode": 2})
	# The engine eases toward new probe light by the time between the frames that it draws.
	Engine.time_scale = 8.0
	for weight in [1.0, 0.25, 0.5]:
		blender.set_weight("lamp", weight)
		check_near(await light_at(5), Vector3(0.6 * weight, 0.3 * weight, 0.2), 0.02, "at %s" % weight)
	blender.get_node("../LightmapGI").position.y = 50.0
	set_ambient(Vector3(0, 0.5, 0))
	check_near(await light_at(5), Vector3(0, 0.5, 0), 0.02, "once the probes have moved away")
	Engine.time_scale = 1.0


func test_a_lamp_that_cannot_be_read_is_named_and_keeps_its_last_light_while_the_rest_goes_on():
	var red = [[[], LEFT, Color(0.5, 0, 0)]]
	var states = [_lighting("night", [Color(0, 0, 0.4)]), _lamp("lamp", red)]
	var blender = _add_blender(states)
	await picture()
	var bad = range(4).map(func(_case): return _patch(red))
	var bytes = bad[0].get_meta("setpiece_patches")
	bad[0].set_meta("setpiece_patches", bytes.slice(0, -3))
	bytes[16] = 2
	bad[1].set_meta("setpiece_patches", bytes)
	bad[2].set_meta("setpiece_patch_texture", atlas_of([Color.GREEN]))
	bad[3] = null
	for index in 4:
		expect_message(
			"State 'lamp' " + ["has a damaged", "was baked by a later", "has a damaged", "has no `light_data`"][index]
		)
		states[1].light_data = bad[index]
		blender.set_weights([0.25 * index, 1.0])
		check_near(await light_at(-0.3), Vector3(0.5, 0, 0.1 * index), 0.015, "case %d" % index)
	expect_message("State 'lamp' was baked for another scene")
	states[1].light_data = _patch(red, LightmapGIData.new(), "../Throne")
	check_near(await light_at(-0.3), Vector3(0, 0, 0.3), 0.015, "with a lamp of another scene")


func test_a_large_level_shows_its_strongest_lighting_until_it_is_set_up():
	var states = [_lighting("day", [Color.GREEN]), _lighting("night", [Color(0, 0, 0.4)])]
	states += range(120).map(func(index): return _lamp(str(index), [[[], ALL, Color(0.005, 0, 0)]]))
	var blender = _add_blender(states)
	make(blender, {"blend": 0.75, "process_mode": PROCESS_MODE_DISABLED})
	await frames(1)
	var shown = blender.get_node("../LightmapGI").get_base()
	check_equal([blender.is_set_up(), shown], [false, states[1].light_data.get_rid()], "in its first frame")
	check_near(await light_at(0), Vector3(0.6, 0.25, 0.3), 0.015, "once it is set up")


func test_among_many_meshes_a_still_one_ends_in_the_last_light():
	var bounds = AABB(Vector3(-1, -1, -1), Vector3(8, 2, 2))
	var states = [Vector3(0.6, 0, 0), Vector3(0, 0, 0.6)].map(
		func(light): return state("", probed_bake(bounds, func(_point): return light))
	)
	for each in states:
		for index in 1500:
			each.light_data.add_user("../Gone%d" % index, Rect2(0, 0, 0.1, 0.1), 0, -1)
	var blender = _add_blender(states)
	await picture()
	add(blender.get_node("../Panel").duplicate(), {"position": Vector3(5, 0, 0), "gi_mode": 2})
	Engine.time_scale = 8.0
	for blend in [0.25, 0.5, 1.0]:
		blender.blend = blend
		await picture()
	await picture()
	check_near(await light_at(5), Vector3(0, 0, 0.6), 0.02, "the still mesh")
	Engine.time_scale = 1.0
