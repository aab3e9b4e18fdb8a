extends "viewed_panel.gd"
## What states give for materials, the sky and reflection probes is shown with no change to a resource.


func _dark_states(properties):
	return properties.map(func(given): return state("", bake([Color.BLACK]), {"properties": given}))


## Compatibility's emission is not linear in its energy, so this asks the renderer.
func _plain_glow(linear_color, energy):
	var glow = make(StandardMaterial3D.new(), {"albedo_color": Color.BLACK, "emission_enabled": true})
	make(glow, {"emission": linear_color.linear_to_srgb(), "emission_energy_multiplier": energy})
	var panel = add(MeshInstance3D.new(), {"mesh": QuadMesh.new(), "material_override": glow})
	panel.position.x = -5
	var light = await light_at(-5)
	panel.free()
	return light


func test_two_rooms_fade_the_emission_of_one_shared_material_apart():
	var glow = make(StandardMaterial3D.new(), {"emission": Color.RED, "albedo_color": Color.BLACK})
	var energy = "Panel:material/0:emission_energy_multiplier"
	var states = _dark_states([{}, {energy: 0.8}, {energy: 0.4, "Panel:material/0:emission": Color.BLUE}])
	var rooms = [0, 5].map(func(x): return add_room(null, states, Vector3(x, 0, 0)))
	rooms[0].get_node("Panel").mesh.material = glow
	rooms[1].get_node("Panel").material_override = glow
	rooms[0].get_node("Blender").blend = 0.5
	rooms[1].get_node("Blender").set_weights([0, 0.25, 1])
	check_near(await light_at(0), await _plain_glow(Color.RED, 0.4), 0.02, "the first room")
	check_near(await light_at(5), await _plain_glow(Color(1, 0, 2) / 3, 0.6), 0.02, "the second")
	states[2].tint = Color.BLACK
	check_near(await light_at(5), await _plain_glow(Color.RED, 0.2), 0.02, "tinted")
	check_equal(
		[glow.emission_enabled, glow.emission, glow.emission_energy_multiplier], [false, Color.RED, 1.0], "glow"
	)
	for index in 2:
		rooms[index].get_node("Blender").free()
		check_near(await light_at(5 * index), Vector3.ZERO, 0.01, "with no blender")


func test_a_games_edits_to_a_material_show_while_its_lamp_is_off():
	var glow = {"emission_enabled": true, "emission": Color.GREEN, "metallic_specular": 0.0}
	var materials = range(9).map(func(_index): return make(StandardMaterial3D.new(), glow))
	var off = {}
	var room = add_room(null, [state("", bake([Color.WHITE]))])
	for index in 9:
		var mesh = {"name": "Bulb%d" % index, "mesh": QuadMesh.new(), "material_override": materials[index]}
		var bulb = add(MeshInstance3D.new(), mesh.merged({"position": Vector3.UP * 9}), room)
		off["%s:material/0:emission_energy_multiplier" % bulb.name] = 0.0
	var panel = room.get_node("Panel")
	panel.material_override = materials[8]
	off["Panel:material/0:emission_energy_multiplier"] = 0.0
	room.get_node("Blender").states[0].properties = off
	check_near(await light_at(0), Vector3.ONE, 0.02, "off")
	materials[8].albedo_color = Color.RED
	await _check_within_a_round(Vector3(1, 0, 0), "edited")
	materials[8].albedo_color = Color.BLUE
	check_near(await light_at(0), Vector3(0, 0, 1), 0.02, "edited again, at once")
	panel.material_override = materials[0]
	await _check_within_a_round(Vector3.ONE, "with another material")
	panel.material_override = null
	panel.material_override = materials[0]
	await _check_within_a_round(Vector3.ONE, "with that material set again", 160)
	materials[0].albedo_color = Color.RED
	materials[0].emit_changed()
	check_near(await light_at(0), Vector3(1, 0, 0), 0.02, "signalled")


func _check_within_a_round(expected, what, turns = 10):
	for turn in turns:
		RenderingServer.frame_pre_draw.emit()
	check_near(await light_at(0), expected, 0.02, what)


func _add_world(properties, states):
	camera.environment = null
	var room = add_room(null, _dark_states(states))
	add(WorldEnvironment.new(), {"name": "World", "environment": make(environment, properties)}, room)
	return room.get_node("Blender")


func test_the_background_fades():
	var color = "World:environment:background_color"
	var blender = _add_world({}, [{color: Color.RED}, {color: Color.BLUE}])
	blender.blend = 0.25
	check_near(await light_at(9), Vector3(0.75, 0, 0.25), 0.02, "the background")
	check_equal(environment.background_color, Color.BLACK, "the user's own")
	blender.free()
	check_near(await light_at(9), Vector3.ZERO, 0.01, "with no blender")


func test_the_sky_fades_or_is_swapped():
	var code = "shader_type sky; uniform vec3 hue : source_color; void sky() { COLOR = hue; }"
	var shader = make(Shader.new(), {"code": code})
	var skies = [Color.RED, Color.WHITE].map(
		func(hue): return make(ShaderMaterial.new(), {"shader": shader, "shader_parameter/hue": hue})
	)
	var sky = make(Sky.new(), {"sky_material": skies[0], "radiance_size": Sky.RADIANCE_SIZE_32})
	var path = "World:environment:sky:sky_material"
	var states = [{}, {path + ":shader_parameter/hue": Color.GREEN}]
	var blender = _add_world({"background_mode": Environment.BG_SKY, "sky": sky}, states)
	blender.blend = 0.5
	check_near(await light_at(9), Vector3(0.5, 0.5, 0), 0.02, "faded")
	blender.states[1].properties = {path: skies[1]}
	blender.blend = 0.6
	check_near(await light_at(9), Vector3.ONE, 0.02, "swapped")
	check_equal([sky.sky_material, skies[0].get_shader_parameter("hue")], [skies[0], Color.RED], "the user's own")
	blender.free()
	check_near(await light_at(9), Vector3(1, 0, 0), 0.02, "with no blender")


func test_a_reflection_probe_shows_the_new_light():
	# Godot 4.6 never frees the textures that its reflection probes draw into.
	report("allow_at_exit", ': 7 RIDs of type "Texture" were leaked')
	var room = add_room(null, [Color.RED, Color.BLUE].map(func(color): return state("", bake([color]))))
	room.get_node("Blender").reflection_interval = 0.05
	room.get_node("Panel").scale = Vector3.ONE * 4
	add(ReflectionProbe.new(), {"position": Vector3(0, 0, 0.8), "size": Vector3.ONE * 6}, room)
	var chrome = make(StandardMaterial3D.new(), {"metallic": 1.0, "roughness": 0.0})
	var mirror = make(QuadMesh.new(), {"material": chrome, "flip_faces": true})
	add(MeshInstance3D.new(), {"mesh": mirror, "position": Vector3(0, 0, 2), "gi_mode": 0})
	camera.rotation.y = PI
	for blend in 2:
		room.get_node("Blender").blend = blend
		for frame in 6:
			await picture()
		check_near((await light_at(0)).normalized(), Vector3(1 - blend, 0, blend), 0.1, "the mirror at %d" % blend)


func test_a_lamp_has_only_the_reflection_probes_near_it_drawn_again():
	report("allow_at_exit", ': 7 RIDs of type "Texture" were leaked')
	var lamps = ["Near", "Far"].map(
		func(lamp):
			return state(lamp, bake([Color.BLACK]), {"additive": true, "properties": {lamp + ":light_energy": 1.0}})
	)
	var room = add_room(null, [state("", bake([Color.WHITE]))] + lamps)
	var blender = make(room.get_node("Blender"), {"reflection_interval": 0.01})
	var paint = make(room.get_node("Panel").mesh.material, {"albedo_color": Color.RED})
	room.get_node("Panel").scale = Vector3.ONE * 4
	for lamp in [["Near", 4], ["Far", 20]]:
		add(OmniLight3D.new(), {"name": lamp[0], "position": Vector3(lamp[1], 0, 0), "omni_range": 1.0}, room)
	add(ReflectionProbe.new(), {"position": Vector3(0, 0, 0.8), "size": Vector3.ONE * 6}, room)
	var chrome = make(StandardMaterial3D.new(), {"metallic": 1.0, "roughness": 0.0})
	var mirror = make(QuadMesh.new(), {"material": chrome, "flip_faces": true})
	add(MeshInstance3D.new(), {"mesh": mirror, "position": Vector3(0, 0, 2), "gi_mode": 0})
	camera.rotation.y = PI
	for step in [["Far", 1.0, Vector3(1, 0, 0)], ["Far", 0.5, Vector3(1, 0, 0)], ["Near", 0.5, Vector3(0, 0, 1)]]:
		blender.set_weight(step[0], step[1])
		for frame in 6:
			await picture()
		check_near((await light_at(0)).normalized(), step[2], 0.1, "the mirror after %s" % str(step))
		# A probe shows this only once it is drawn again.
		paint.albedo_color = Color.BLUE
