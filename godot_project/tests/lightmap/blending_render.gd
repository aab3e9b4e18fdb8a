extends "viewed_panel.gd"

const ROOM = "res://samples/lightmap/lightmap.tscn"


func _grays(values):
	return values.map(func(value): return Color(value, value, value))


func test_light_adds_in_linear_hdr():
	var colors = [
		Color(8, 0, 0), Color(0, 1, 0), Color(9, 9, 9), Color(0, 0, 0.2), Color(0.1, 0.1, 0), Color(0, 0.4, 0.4)
	]
	var states = colors.map(func(color): return state("", bake([Color.WHITE, color])))
	var blender = add_room(null, states).get_node("Blender")
	blender.set_weights([0.05, 0.2, 0.0, 2.0, 1.0, 0.5])
	check_near(await light_at(0), Vector3(0.5, 0.5, 0.6), 0.015, "the sum")
	blender.set_weights([0, 0, 0, 0, 0, 0])
	check_near(await light_at(0), Vector3.ZERO, 0.005, "no weight at all")


func test_a_states_tint_and_energy_change_its_own_light_while_the_weights_stay():
	var sky = state("", bake([Color(0, 0, 0.2)]))
	var lamp = state("", bake([Color(0.4, 0.4, 0.4)]), {"ambient_color": Color.WHITE, "ambient_energy": 0.1})
	var room = add_room(null, [sky, lamp])
	add(room.get_node("Panel").duplicate(), {"position": Vector3(5, 0, 0), "gi_mode": 0})
	room.get_node("Blender").set_weights([1.0, 1.0])
	await frames(2)
	lamp.tint = Color(1.0, 0.5, 0.0).linear_to_srgb()
	lamp.energy = 2.0
	check_near(await light_at(0), Vector3(0.8, 0.4, 0.2), 0.02, "baked")
	check_near(await light_at(5), Vector3(0.2, 0.1, 0.0), 0.02, "ambient")
	for property in ["tint", "energy"]:
		var before = lamp.get(property)
		expect_message("`%s` of state" % property)
		lamp.set(property, before * NAN)
		check_equal(lamp.get(property), before, property)


func test_directional_bakes_add_as_their_light_does():
	# The third layer is the direction that the panel faces: 0.5 + a share of the first.
	var bright = state("", bake(_grays([0.3, 0.5, 0.6, 0.5]), true))
	var dim = state("", bake(_grays([0.1, 0.5, 0.4, 0.5]), true))
	add_room(null, [bright, dim]).get_node("Blender").set_weights([1.0, 1.0])
	var both = bake(_grays([0.4, 0.5, 0.5 + (0.03 - 0.01) / 0.4, 0.5]), true)
	add_room(both, null, Vector3(5, 0, 0))
	var expected = await light_at(5)
	check(expected.x > 0.45, "the direction shows")
	check_near(await light_at(0), expected, 0.015, "the sum")


func test_more_states_than_one_pass_takes_add_up():
	for count in [7, 16, 31]:
		var states = range(count).map(
			func(index):
				return state("", bake(_grays([(index + 1.0) / count, 0.5, 0.5 + 0.02 * (index % 3), 0.5]), true))
		)
		var room = add_room(null, states)
		room.get_node("Blender").set_weights(range(count).map(func(_index): return 0.5 / count))
		# Godot adds 8 times a direction's share of the light.
		var parts = range(count).map(func(index): return (index + 1.0) / count * (1.0 + 8 * 0.02 * (index % 3)))
		var expected = parts.reduce(func(sum, part): return sum + part) * 0.5 / count
		check_near(await light_at(0), Vector3.ONE * expected, 0.01, "%d states" % count)
		room.free()


func test_a_state_of_no_weight_is_not_read():
	var states = [Color(0.5, 0.5, 0.5), Color(NAN, INF, NAN)].map(func(color): return state("", bake([color])))
	add_room(null, states)
	check_near(await light_at(0), Vector3.ONE * 0.5, 0.01, "beside an atlas of NaN")


func test_a_still_blend_is_not_mixed_again():
	var states = [Color.RED, Color.BLUE].map(func(color): return state("", bake([color])))
	var blender = add_room(null, states).get_node("Blender")
	await picture()
	var atlas = states[0].light_data.lightmap_textures[0]
	var green = Image.create_empty(12, 12, false, Image.FORMAT_RGBAH)
	green.fill(Color.GREEN)
	RenderingServer.texture_2d_update(atlas.get_rid(), green, 0)
	blender.set_weights([1.0, 0.0])
	check_near(await light_at(0), Vector3(1, 0, 0), 0.01, "with the same weights")
	blender.blend = 0.5
	check_near(await light_at(0), Vector3(0, 0.5, 0.5), 0.01, "with new ones")


func test_video_memory_grows_by_one_atlas_and_comes_back():
	var states = range(3).map(func(_index): return state("", bake([Color.GRAY, Color.GRAY], false, "../Panel", 512)))
	var used = func(): return RenderingServer.get_rendering_info(RenderingServer.RENDERING_INFO_TEXTURE_MEM_USED)
	var room = add_room(states[0].light_data, null)
	await picture()
	var before = used.call()
	var blender = add(LightmapBlender.new(), {"blend": 0.5}, room)
	blender.states.assign(states)
	await picture()
	var with_blender = used.call() - before
	var one_more = atlas_of([Color.GRAY, Color.GRAY], Image.FORMAT_RGBAH, 512)
	await picture()
	var atlas = used.call() - before - with_blender
	check(atlas >= 512 * 512 * one_more.get_layers() * 8, "an atlas is counted")
	check_near(with_blender, atlas, 0.03 * atlas, "with a blender")
	blender.free()
	await picture()
	await picture()
	check_near(used.call() - before, atlas, 0.01 * atlas, "without")


func test_shadowmasks_are_averaged_over_the_states_that_have_one():
	var states = range(3).map(func(_index): return state("", bake([Color.BLACK])))
	for index in 2:
		states[index].light_data.shadowmask_textures = [atlas_of(_grays([[0.2, 0.8][index]]), Image.FORMAT_RGBA8)]
	var room = add_room(null, states)
	add(DirectionalLight3D.new(), {"shadow_enabled": true, "light_specular": 0.0})
	room.get_node("LightmapGI").shadowmask_mode = LightmapGIData.SHADOWMASK_MODE_OVERLAY
	for case in [[[1, 0, 0], 0.2], [[0.25, 0.75, 0], 0.65], [[1, 1, 3], 0.5], [[0, 0, 1], 1.0]]:
		room.get_node("Blender").set_weights(case[0])
		check_near(await light_at(0), Vector3.ONE * case[1], 0.03, "at %s" % [case[0]])


func test_a_users_shader_is_lit_by_the_blend():
	var room = add_room(null, [Color.RED, Color.BLUE].map(func(color): return state("", bake([color]))))
	var code = "shader_type spatial; void fragment() { ALBEDO = vec3(1.0); SPECULAR = 0.0; }"
	room.get_node("Panel").material_override = make(
		ShaderMaterial.new(), {"shader": make(Shader.new(), {"code": code})}
	)
	room.get_node("Blender").blend = 0.25
	check_near(await light_at(0), Vector3(0.75, 0, 0.25), 0.02, "the panel")


func test_the_last_good_light_stays_through_a_bad_state():
	var room = add_room(null, [Color.RED, Color.BLUE].map(func(color): return state("", bake([color]))))
	var blender = room.get_node("Blender")
	blender.blend = 0.5
	await picture()
	expect_message("State 'night' has no `light_data`")
	blender.states.append(state("night", null))
	blender.blend = 0.0
	check_near(await light_at(0), Vector3(0.5, 0, 0.5), 0.02, "with the bad state")
	blender.states[2].light_data = bake([Color.GREEN])
	check_near(await light_at(0), Vector3(1, 0, 0), 0.02, "mended")


func test_a_whole_lighting_whose_bake_is_lost_takes_anothers_and_the_lamps_go_on():
	expect_message("State 'night' holds no baked light")
	var lamp = state("lamp", bake([Color.BLUE]), {"additive": true})
	var room = add_room(null, [state("night", LightmapGIData.new()), state("day", bake([Color.RED])), lamp])
	check_near(await light_at(0), Vector3(1, 0, 1), 0.02, "with the lamp on")
	room.get_node("Blender").set_weight("lamp", 0.0)
	check_near(await light_at(0), Vector3(1, 0, 0), 0.02, "with the lamp off")
	room.get_node("Blender").states[0].light_data = bake([Color.GREEN])
	check_near(await light_at(0), Vector3(0, 1, 0), 0.02, "mended")


func test_two_instances_of_a_room_blend_apart_and_removal_restores():
	var states = [state("", bake([Color(0.8, 0, 0)])), state("", bake([Color(0, 0.8, 0)]))]
	var rooms = [0, 5].map(func(x): return add_room(states[0].light_data, states, Vector3(x, 0, 0)))
	rooms[1].get_node("Blender").blend = 0.75
	check_near(await light_at(0), Vector3(0.8, 0, 0), 0.02, "the first room")
	check_near(await light_at(5), Vector3(0.2, 0.6, 0), 0.02, "the second")
	rooms[1].get_node("Blender").free()
	check_near(await light_at(5), Vector3(0.8, 0, 0), 0.02, "the second, with no blender")


func test_ambient_light_follows_and_the_environment_is_untouched():
	var red = state("", bake([Color.BLACK]), {"ambient_color": Color.RED, "ambient_energy": 0.4})
	var blue = state("", bake([Color.BLACK]), {"ambient_color": Color.BLUE, "ambient_energy": 0.8})
	var room = add_room(null, [red, blue])
	add(room.get_node("Panel").duplicate(), {"position": Vector3(5, 0, 0), "gi_mode": 0})
	room.get_node("Blender").blend = 0.5
	check_near(await light_at(5), Vector3(0.2, 0, 0.4), 0.02, "an unbaked panel")
	check_equal([environment.ambient_light_color, environment.ambient_light_energy], [Color.BLACK, 1.0], "settings")
	room.get_node("Blender").free()
	check_near(await light_at(5), Vector3.ZERO, 0.005, "with no blender")


func _add_real_room():
	var room = load(ROOM).instantiate()
	room.set_script(null)
	for extra in ["AnimationPlayer", "Dust", "Caption", "Sun", "Skylight", "Lamp/Bulb", "Garden", "Round"]:
		room.get_node(extra).free()
	for each in room.get_node("LightmapBlender").states.size():
		var plain = room.get_node("LightmapBlender").states[each].light_data
		room.get_node("LightmapBlender").states[each] = state("", plain)
	add(room).get_node("Camera").make_current()
	return room


func test_a_real_bake_at_full_weight_is_what_godot_shows_alone():
	var room = _add_real_room()
	var blender = room.get_node("LightmapBlender")
	var last_bake = blender.states[2].light_data
	var closed = await picture()
	blender.blend = 2.0
	var blended = await picture()
	blender.free()
	room.get_node("LightmapGI").light_data = last_bake
	check_near(difference(blended, await picture()), 0.0, 0.25, "mean difference in 1/255")
	check(difference(blended, closed) > 20.0, "the states look different")


func test_probes_light_a_still_object_by_the_blend():
	var room = _add_real_room()
	var blender = room.get_node("LightmapBlender")
	var ball = add(MeshInstance3D.new(), {"mesh": SphereMesh.new(), "gi_mode": GeometryInstance3D.GI_MODE_DYNAMIC})
	ball.position = room.get_node("Camera").transform * Vector3(0, 0, -2)
	# It reads one pixel of about a hundred frames.
	get_viewport().scaling_3d_scale = 0.25
	var lights = []
	for blend in [0.0, 2.0]:
		blender.blend = blend
		# The engine eases toward new probe light, and only in frames that it draws.
		for frame in 8:
			await picture()
		lights.append(await light_at(0))
	check(lights[1].z > 2.0 * lights[0].z, "daylight reaches the ball: %s" % [lights])
	blender.states[2].tint = Color.RED
	for frame in 16:
		await picture()
	var tinted = await light_at(0)
	check(tinted.x > 0.8 * lights[1].x and tinted.z < 0.3 * lights[1].z, "tinted red: %s" % tinted)
	get_viewport().scaling_3d_scale = 1.0
