extends "panel.gd"
## Capturing states, and the nodes that then follow them.

var _room
var _blender
var _sun
var _bulb
var _panel


func _ready():
	_room = add_room(null, [state("day", bake([Color.WHITE])), state("night", bake([Color.BLACK]))])
	for child in _room.get_children():
		child.owner = _room
	_blender = _room.get_node("Blender")
	_panel = _room.get_node("Panel")
	_sun = add_owned(DirectionalLight3D.new(), {"name": "Sun", "light_energy": 2.0}, _room)
	var lamp = add_owned(Node3D.new(), {"name": "Lamp"}, _room)
	_bulb = add_owned(OmniLight3D.new(), {"name": "Bulb", "light_energy": 3.0, "light_color": Color.RED}, lamp)


func _capture_day_and_night():
	_blender.capture_state("day")
	await frames(1)
	_sun.visible = false
	_sun.rotation.x = 1.0
	_panel.position.x = 4.0
	_blender.capture_state("night")
	await frames(1)


func test_a_state_holds_what_differs_and_the_scene_fades_between_them():
	await _capture_day_and_night()
	for each in _blender.states:
		check_equal(each.properties.keys(), ["Panel:transform", "Sun:light_energy", "Sun:transform"], each.state_name)
	check_equal(_blender.blend, 1.0, "the captured state is shown")
	_blender.blend = 0.25
	await frames(1)
	check_near(Vector3(_sun.light_energy, _sun.rotation.x, _panel.position.x), Vector3(1.5, 0.25, 1), 1e-5, "faded")
	check(_sun.visible, "the sun is shown")
	_blender.follows &= ~LightmapBlender.FOLLOW_TRANSFORMS
	await frames(2)
	check_equal([_panel.position.x, _sun.light_energy], [4.0, 1.5], "with transforms left alone")
	_blender.free()
	check_equal([_sun.visible, _sun.light_energy], [false, 2.0], "as the user left it")


func test_capturing_again_takes_the_shown_values_and_the_edits():
	await _capture_day_and_night()
	_blender.blend = 0.0
	await frames(1)
	_sun.light_energy = 5.0
	_panel.visible = false
	await frames(2)
	var day = _blender.capture_state("day").properties
	check_equal([day["Sun:light_energy"], day["Panel:transform"].origin.x, day["Panel:visible"]], [5.0, 0.0, false], "day")
	check_equal(_blender.states[1].properties["Panel:visible"], true, "night")


func test_a_lamp_owns_its_lights_and_takes_its_tint():
	await _capture_day_and_night()
	var lamp = _blender.capture_lamp("lamp", [_bulb.get_parent()])
	lamp.light_data = bake([Color.RED])
	check_equal(lamp.properties, {"Lamp/Bulb:light_color": Color.RED, "Lamp/Bulb:light_energy": 3.0}, "its values")
	_blender.set_weight("lamp", 0.5)
	lamp.energy = 0.5
	await frames(2)
	check_near(_bulb.light_energy, 0.75, 1e-6, "dimmed")
	_blender.set_weight("lamp", 0.0)
	_blender.blend = 0.0
	await frames(1)
	check(not _bulb.visible, "a dark light is hidden")
	check(not _blender.capture_state("day").properties.has("Lamp/Bulb:light_energy"), "no other state has it")


func test_a_dimmed_lamp_is_captured_again_at_its_full_light():
	var lamp = _blender.capture_lamp("lamp", [_bulb])
	lamp.light_data = bake([Color.RED])
	lamp.tint = Color.GRAY
	_blender.set_weight("lamp", 0.3)
	await frames(2)
	_bulb.light_color = Color.BLUE
	_blender.capture_lamp("lamp", [_bulb])
	check_equal(lamp.properties, {"Lamp/Bulb:light_color": Color.BLUE, "Lamp/Bulb:light_energy": 3.0}, "its values")


func test_a_moment_has_the_shown_light_and_its_animations_values():
	await _capture_day_and_night()
	var slide = Animation.new()
	slide.track_set_path(slide.add_track(Animation.TYPE_VALUE), "Panel:position:x")
	slide.track_insert_key(0, 0.0, 7.0)
	var player = add_owned(AnimationPlayer.new(), {}, _room)
	player.add_animation_library("", AnimationLibrary.new())
	player.get_animation_library("").add_animation("slide", slide)
	_blender.blend = 0.0
	await frames(1)
	var moment = _blender.capture_animation("slid", player, "slide", 0.0)
	moment.light_data = bake([Color.RED])
	await frames(1)
	check_equal([_blender.blend, _sun.light_energy, _panel.position.x], [2.0, 2.0, 7.0], "shown")


func test_a_tween_that_overshoots_stops_at_no_light():
	_blender.capture_lamp("lamp", [_bulb]).light_data = bake([Color.RED])
	_blender.set("weights/lamp", Tween.interpolate_value(1.0, -1.0, 0.6, 1.0, Tween.TRANS_BACK, Tween.EASE_OUT))
	check_equal(_blender.get_weight("lamp"), 0.0, "the weight")


func test_light_colours_add_and_a_probes_intensity_follows():
	var probe = add_owned(ReflectionProbe.new(), {"name": "Probe"}, _room)
	_blender.states[0].properties = {"Sun:light_energy": 1, "Sun:light_color": Color.RED, "Probe:intensity": 0.8}
	_blender.states[1].properties = {^"Sun:light_energy": 3.0, ^"Sun:light_color": Color.BLUE}
	_blender.blend = 0.5
	await frames(2)
	var light = _sun.light_color.srgb_to_linear() * _sun.light_energy
	check_near(Vector3(light.r, light.g, light.b), Vector3(0.5, 0, 1.5), 1e-4, "the sun")
	check_near(probe.intensity, 0.4, 1e-6, "the probe")


func test_an_area_lights_shape_and_texture_are_captured_and_follow():
	var light = add_owned(preload("area_light.gd").new(), {"name": "Screen"}, _room)
	var film = GradientTexture2D.new()
	_blender.capture_state("day")
	await frames(1)
	make(light, {"area_range": 9.0, "area_attenuation": 2.0, "area_size": Vector2(5, 9)})
	make(light, {"area_normalize_energy": false, "area_texture": film})
	_blender.capture_state("night")
	for case in [[0.25, 6.0, 1.25, Vector2(2, 3), true, null], [0.75, 8.0, 1.75, Vector2(4, 7), false, film]]:
		_blender.blend = case[0]
		await frames(2)
		var names = ["area_range", "area_attenuation", "area_size", "area_normalize_energy", "area_texture"]
		check_equal(names.map(light.get), case.slice(1), "at %s" % case[0])


func test_a_handler_may_steer_or_free_the_blender():
	await _capture_day_and_night()
	_sun.visibility_changed.connect(func(): _blender.blend = 0.5, CONNECT_ONE_SHOT)
	_blender.blend = 0.0
	await frames(2)
	check_equal(_sun.light_energy, 1.0, "steered")
	_sun.visibility_changed.connect(func(): _blender.free(), CONNECT_ONE_SHOT)
	_blender.blend = 1.0
	await frames(2)
	check(not is_instance_valid(_blender), "freed")


func test_bad_captures_and_values_are_named_and_change_nothing():
	_blender.capture_state("day")
	var player = add_owned(AnimationPlayer.new(), {}, _room)
	var cases = {
		"cannot be called ''": func(): return _blender.capture_state(""),
		"The lamp 'lamp' has no light": func(): return _blender.capture_lamp("lamp", [_panel, null, 3]),
		"State 'day' is a whole lighting": func(): return _blender.capture_lamp("day", [_bulb]),
		"State 'dusk' cannot be 'sunset'": func(): return _blender.capture_animation("dusk", player, "sunset", 1.0),
	}
	for message in cases:
		expect_message(message)
		check_equal([cases[message].call(), _blender.states.size()], [null, 2], message)
	expect_message("only in an editor that draws")
	check_equal(_blender.bake_all_states(), FAILED, "baking in a game")
	var values = {"Moon:visible": true, "Sun:light_energy": NAN, "Sun:shine": 1.0, "Sun:visible": "no", "": 1, "Sun::": 2}
	for path in values:
		expect_message("State 'night' gives '%s'" % path)
		_blender.states[1].properties = {path: values[path]}
		_blender.blend = 1.0
		await frames(2)
		check_equal([_sun.visible, _sun.light_energy], [true, 2.0], path)
