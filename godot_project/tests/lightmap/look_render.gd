extends "viewed_panel.gd"
## Fog, exposure, glow and colour adjustment follow the blend. Each is compared with an environment set by hand.

const BAKED = Vector3(0.5, 0.3, 0.1)

var _world
var _room
var _blender


func _ready():
	super()
	camera.environment = null
	camera.position.z = 2.0
	_room = add_room(null, [0, 1].map(func(_index): return state("", bake([Color(0.5, 0.3, 0.1)]))))
	_blender = _room.get_node("Blender")
	_world = add(WorldEnvironment.new(), {"name": "World", "environment": environment}, _room)


func _give(index, values, owner_path = "World:environment:"):
	var properties = {}
	for property in values:
		properties[owner_path + property] = values[property]
	_blender.states[index].properties = properties


## Checks that a quarter of the way from `first` to `second` looks as `expected` does, and not as `first`.
func _check_quarter(first, second, expected):
	var own = second.keys().map(environment.get)
	_give(0, first)
	_give(1, second)
	_blender.blend = 0.0
	var start = await picture()
	_blender.blend = 0.25
	var blended = await picture()
	check_equal(second.keys().map(environment.get), own, "the user's own")
	_give(0, {})
	_give(1, {})
	_world.environment = make(environment.duplicate(), expected)
	var by_hand = await picture()
	_world.environment = environment
	check_near(difference(blended, by_hand), 0.0, 0.1, str(second))
	check(difference(start, by_hand) > 0.5, "%s shows" % second)


func test_fog_fades_in_from_none():
	var fog = {"fog_enabled": true, "fog_density": 0.8, "fog_light_color": Color.BLUE}
	await _check_quarter({}, fog, fog.merged({"fog_density": 0.2, "fog_sky_affect": 0.25}, true))
	var depth = {"fog_enabled": true, "fog_mode": 1, "fog_density": 0.8, "fog_depth_begin": 0.0, "fog_depth_end": 3.0}
	await _check_quarter({}, depth, depth.merged({"fog_density": 0.2, "fog_sky_affect": 0.25}, true))
	_room.get_node("Panel").scale = Vector3.ONE * 9
	# Where the mode changes, half way, the fog has no density.
	var thin = {"fog_enabled": true, "fog_density": 0.4, "fog_light_color": Color.CYAN, "fog_light_energy": 1.5}
	await _check_quarter(thin, thin.merged(depth, true), thin.merged({"fog_density": 0.2}, true))


func test_exposure_adjustment_and_glow_fade():
	await _check_quarter({}, {"tonemap_exposure": 3.0}, {"tonemap_exposure": 1.5})
	var dull = {"adjustment_enabled": true, "adjustment_brightness": 0.2, "adjustment_saturation": 0.0}
	await _check_quarter({}, dull, dull.merged({"adjustment_brightness": 0.8, "adjustment_saturation": 0.75}, true))
	var glow = {"glow_enabled": true, "glow_bloom": 1.0, "glow_intensity": 4.0, "glow_levels/1": 1.0}
	await _check_quarter({}, glow, glow.merged({"glow_intensity": 1.0}, true))


## A cube of 32 texels a side, which maps a colour by `correct`.
func _color_cube(correct):
	var slices = []
	for blue in 32:
		slices.append(Image.create_empty(32, 32, false, Image.FORMAT_RGB8))
		for texel in 32 * 32:
			var color = (Vector3(texel % 32, texel >> 5, blue) + Vector3.ONE * 0.5) / 32.0
			color = correct.call(color) + Vector3.ONE * 0.5 / 255.0
			slices[-1].set_pixel(texel % 32, texel >> 5, Color(color.x, color.y, color.z))
	var cube = ImageTexture3D.new()
	cube.create(Image.FORMAT_RGB8, 32, 32, 32, false, slices)
	return cube


func test_a_colour_correction_fades_in_and_into_another():
	_room.get_node("Panel").scale = Vector3.ONE * 9
	var plain = await _shown_color(0.0)
	var negative = make(GradientTexture1D.new(), {"gradient": Gradient.new()})
	negative.gradient.reverse()
	var swap = _color_cube(func(color): return Vector3(color.z, color.y, color.x))
	var corrected = {null: plain, negative: Vector3.ONE - plain, swap: Vector3(plain.z, plain.y, plain.x)}
	for pair in [[null, negative], [null, swap], [negative, swap]]:
		for index in 2:
			_give(index, {"adjustment_enabled": pair[index] != null, "adjustment_color_correction": pair[index]})
		for blend in [0.25, 0.75, 1.0]:
			var expected = corrected[pair[0]].lerp(corrected[pair[1]], blend)
			check_near(await _shown_color(blend), expected, 3.0 / 255.0, "%s at %s" % [pair, blend])
	check_equal(environment.adjustment_color_correction, null, "the user's own")


func _shown_color(blend):
	_blender.blend = blend
	var color = (await picture()).get_pixel(320, 180)
	return Vector3(color.r, color.g, color.b)


func test_volumetric_fog_dies_away_with_no_flash_of_the_sky():
	var viewport = add(SubViewport.new(), {"size": Vector2i(32, 32), "render_target_update_mode": 4})
	add(Camera3D.new(), {"position": Vector3(9, 0, 1)}, viewport)
	get_viewport().disable_3d = true
	RenderingServer.environment_set_volumetric_fog_volume_size(16, 16)
	tolerate("Volumetric fog")
	make(
		environment, {"background_mode": Environment.BG_SKY, "sky": _black_sky(), "volumetric_fog_emission": Color.RED}
	)
	_give(1, {"volumetric_fog_enabled": true})
	_blender.blend = 1.0
	var last = (await picture(viewport)).get_pixel(16, 16)
	check_equal(last.r > 0.2, RenderingServer.get_current_rendering_method() == "forward_plus", "whether fog shows")
	_blender.blend = 0.0
	RenderingServer.render_loop_enabled = true
	for frame in 70:
		await RenderingServer.frame_post_draw
		var color = viewport.get_texture().get_image().get_pixel(16, 16)
		check_near(color.r, last.r - 0.04, 0.05, "the fog in frame %d" % frame)
		check_near(color.g, 0.0, 0.01, "the sky in frame %d" % frame)
		last = color
	check_near(last.r, 0.0, 0.005, "at the end")
	RenderingServer.render_loop_enabled = false
	get_viewport().disable_3d = false
	RenderingServer.environment_set_volumetric_fog_volume_size(64, 64)


func _black_sky():
	var black = make(PanoramaSkyMaterial.new(), {"energy_multiplier": 0.0})
	return make(Sky.new(), {"sky_material": black, "radiance_size": Sky.RADIANCE_SIZE_32})


func test_a_glow_that_replaces_the_picture_does_not_fade_in_from_black():
	_give(1, {"glow_enabled": true, "glow_blend_mode": Environment.GLOW_BLEND_MODE_REPLACE})
	_blender.blend = 0.05
	check_near(await light_at(0), BAKED, 0.02, "at the start of the fade")


func test_two_blenders_drive_one_environment_together():
	_give(1, {"tonemap_exposure": 2.0})
	_blender.blend = 1.0
	var weather = add(LightmapBlender.new(), {}, _room)
	_room.move_child(weather, 0)
	weather.states.assign([state("green", null, {"properties": {"World:environment:background_color": Color.GREEN}})])
	check_near(await light_at(0), 2.0 * BAKED, 0.03, "the first one's exposure")
	check_near(await light_at(9), Vector3(0, 1, 0), 0.02, "the second one's background")
	_world.environment = environment.duplicate()
	_blender.blend = 0.5
	check_near(await light_at(9), Vector3(0, 1, 0), 0.02, "after a change of the first, in another environment")
	weather.free()
	check_near(await light_at(9), Vector3.ZERO, 0.01, "the background, with the first alone")
	check_near(await light_at(0), 1.5 * BAKED, 0.03, "the exposure, with the first alone")


func test_a_paused_games_edits_show_and_the_blender_leaves_nothing():
	_give(1, {"tonemap_exposure": 2.0})
	_blender.blend = 0.5
	check_near(await light_at(0), 1.5 * BAKED, 0.02, "blended")
	_blender.process_mode = Node.PROCESS_MODE_DISABLED
	environment.background_color = Color.GREEN
	check_near(await light_at(9), Vector3(0, 1, 0), 0.02, "edited")
	_world.environment = make(environment.duplicate(), {"background_color": Color.BLUE})
	check_near(await light_at(9), Vector3(0, 0, 1), 0.02, "replaced")
	check_near(await light_at(0), 1.5 * BAKED, 0.02, "still blended")
	_blender.free()
	_room.get_node("LightmapGI").light_data = bake([Color(0.5, 0.3, 0.1)])
	check_near(await light_at(0), BAKED, 0.02, "with no blender")


func test_a_cameras_own_environment_and_the_exposure_of_attributes_follow():
	var attributes = CameraAttributesPractical.new()
	_world.camera_attributes = attributes
	camera.environment = environment.duplicate()
	_give(1, {"tonemap_exposure": 2.0}, "%s:environment:" % _room.get_path_to(camera))
	_blender.blend = 0.5
	check_near(await light_at(0), 1.5 * BAKED, 0.02, "the camera's")
	_give(1, {"exposure_multiplier": 3.0}, "World:camera_attributes:")
	var blended = await light_at(0)
	check_equal([attributes.exposure_multiplier, camera.environment.tonemap_exposure], [1.0, 1.0], "the user's own")
	_give(1, {})
	check((await light_at(0)).distance_to(blended) > 0.1, "exposure shows")
	attributes.exposure_multiplier = 2.0
	check_near(blended, await light_at(0), 0.01, "exposure")


func test_the_states_ambient_light_holds_beside_their_fog():
	var matte = make(StandardMaterial3D.new(), {"metallic_specular": 0.0})
	add(MeshInstance3D.new(), {"mesh": QuadMesh.new(), "material_override": matte, "position": Vector3(9, 0, 0)})
	_blender.states[1].ambient_color = Color.GREEN
	_give(1, {"tonemap_exposure": 0.5})
	_blender.blend = 1.0
	check_near(await light_at(9), Vector3(0, 0.5, 0), 0.03, "both")
	_give(1, {})
	check_near(await light_at(9), Vector3(0, 1, 0), 0.03, "ambient light alone")


func test_a_mesh_that_follows_keeps_its_baked_light_and_its_blended_material():
	_give(1, {"mesh:size": Vector2(9, 9), "material/0:albedo_color": Color.RED}, "Panel:")
	_blender.blend = 1.0
	check_near(await light_at(0.9), Vector3(0.5, 0, 0), 0.02, "grown")
	_give(1, {"material/0:albedo_color": Color.RED}, "Panel:")
	check_near(await light_at(0), Vector3(0.5, 0, 0), 0.02, "with its own mesh again")
	_blender.free()
	_room.get_node("LightmapGI").light_data = bake([Color(0.5, 0.3, 0.1)])
	_blender = add(LightmapBlender.new(), {}, _room)
	_blender.states.append(state("", bake([Color.WHITE]), {"properties": {"Panel:mesh:size": Vector2(9, 9)}}))
	check_near(await light_at(0.9), Vector3.ONE, 0.02, "grown again")
	_blender.free()
	check_near(await light_at(0), BAKED, 0.02, "with no blender")


func test_water_is_told_of_the_fog_that_is_drawn():
	add(WaterVolume.new(), {"position": Vector3(0, -0.2, 0)})
	camera.look_at_from_position(Vector3(0, 1, 1.5), Vector3(0, -0.3, 0))
	# The waves stand still.
	Engine.time_scale = 0.0
	var fog = {"fog_enabled": true, "fog_density": 1.2, "fog_light_color": Color.RED}
	await _check_quarter({}, fog, fog.merged({"fog_density": 0.3, "fog_sky_affect": 0.25}, true))
	Engine.time_scale = 1.0
