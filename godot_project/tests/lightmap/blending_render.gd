extends "panel.gd"

const ROOM = "res://samples/lightmap/lightmap.tscn"

var _camera
var _environment


func _ready():
	_environment = make(Environment.new(), {"background_mode": Environment.BG_COLOR})
	_camera = add(Camera3D.new(), {"position": Vector3(0, 0, 1), "environment": _environment})


## Compatibility shows the heaviest state instead.
func _blends():
	return RenderingServer.get_rendering_device() != null


func _light_at(x):
	_camera.position.x = x
	var image = await picture()
	var color = image.get_pixelv(image.get_size() / 2).srgb_to_linear()
	return Vector3(color.r, color.g, color.b)


func test_light_adds_in_linear_hdr_over_more_states_than_one_pass_takes():
	var colors = [
		Color(8, 0, 0), Color(0, 1, 0), Color(9, 9, 9), Color(0, 0, 0.2), Color(0.1, 0.1, 0), Color(0, 0.4, 0.4)
	]
	var states = colors.map(func(color): return state("", bake([Color.WHITE, color])))
	var blender = add_room(null, states).get_node("Blender")
	blender.set_weights([0.05, 0.2, 0.0, 2.0, 1.0, 0.5])
	check_near(await _light_at(0), Vector3(0.5, 0.5, 0.6) if _blends() else Vector3(0, 0, 0.2), 0.015, "the sum")
	if _blends():
		blender.set_weights([0, 0, 0, 0, 0, 0])
		check_near(await _light_at(0), Vector3.ZERO, 0.005, "no weight at all")


func test_a_states_tint_and_energy_change_its_own_light_while_the_weights_stay():
	var sky = state("", bake([Color(0, 0, 0.2)]))
	var lamp = state("", bake([Color(0.4, 0.4, 0.4)]), {"ambient_color": Color.WHITE, "ambient_energy": 0.1})
	var room = add_room(null, [sky, lamp])
	add(room.get_node("Panel").duplicate(), {"position": Vector3(5, 0, 0), "gi_mode": 0})
	room.get_node("Blender").set_weights([1.0, 1.0])
	await frames(2)
	lamp.tint = Color(1.0, 0.5, 0.0).linear_to_srgb()
	lamp.energy = 2.0
	check_near(await _light_at(0), Vector3(0.8, 0.4, 0.2) if _blends() else Vector3.ONE * 0.4, 0.02, "baked")
	check_near(await _light_at(5), Vector3(0.2, 0.1, 0.0), 0.02, "ambient")
	for property in ["tint", "energy"]:
		var before = lamp.get(property)
		expect_message("`%s` of state" % property)
		lamp.set(property, before * NAN)
		check_equal(lamp.get(property), before, property)


func test_directional_bakes_add_as_their_light_does():
	var gray = func(values): return values.map(func(value): return Color(value, value, value))
	# The third layer is the direction that the panel faces: 0.5 + a share of the first.
	var bright = state("", bake(gray.call([0.3, 0.5, 0.6, 0.5]), true))
	var dim = state("", bake(gray.call([0.1, 0.5, 0.4, 0.5]), true))
	add_room(null, [bright, dim]).get_node("Blender").set_weights([1.0, 1.0])
	var both = bake(gray.call([0.4, 0.5, 0.5 + (0.03 - 0.01) / 0.4, 0.5]), true)
	add_room(both if _blends() else bright.light_data, null, Vector3(5, 0, 0))
	var expected = await _light_at(5)
	check(expected.x > (0.45 if _blends() else 0.35), "the direction shows")
	check_near(await _light_at(0), expected, 0.015, "the sum")


func test_two_instances_of_a_room_blend_apart_and_removal_restores():
	var states = [state("", bake([Color(0.8, 0, 0)])), state("", bake([Color(0, 0.8, 0)]))]
	var rooms = [0, 5].map(func(x): return add_room(states[0].light_data, states, Vector3(x, 0, 0)))
	rooms[1].get_node("Blender").blend = 0.75
	check_near(await _light_at(0), Vector3(0.8, 0, 0), 0.02, "the first room")
	check_near(await _light_at(5), Vector3(0.2, 0.6, 0) if _blends() else Vector3(0, 0.8, 0), 0.02, "the second")
	rooms[1].get_node("Blender").free()
	check_near(await _light_at(5), Vector3(0.8, 0, 0), 0.02, "the second, with no blender")


func test_ambient_light_follows_and_the_environment_is_untouched():
	var red = state("", bake([Color.BLACK]), {"ambient_color": Color.RED, "ambient_energy": 0.4})
	var blue = state("", bake([Color.BLACK]), {"ambient_color": Color.BLUE, "ambient_energy": 0.8})
	var room = add_room(null, [red, blue])
	add(room.get_node("Panel").duplicate(), {"position": Vector3(5, 0, 0), "gi_mode": 0})
	room.get_node("Blender").blend = 0.5
	check_near(await _light_at(5), Vector3(0.2, 0, 0.4), 0.02, "an unbaked panel")
	check_equal([_environment.ambient_light_color, _environment.ambient_light_energy], [Color.BLACK, 1.0], "settings")
	room.get_node("Blender").free()
	check_near(await _light_at(5), Vector3.ZERO, 0.005, "with no blender")


func _add_real_room():
	var room = load(ROOM).instantiate()
	room.set_script(null)
	for extra in ["AnimationPlayer", "Dust", "Caption", "Sun", "Skylight", "Lamp/Bulb", "Garden"]:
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
	var lights = []
	for blend in [0.0, 2.0]:
		blender.blend = blend
		# The engine eases toward new probe light, and only in frames that it draws.
		for frame in 8:
			await picture()
		lights.append(await _light_at(0))
	check(lights[1].z > 2.0 * lights[0].z, "daylight reaches the ball: %s" % [lights])
	blender.states[2].tint = Color.RED
	for frame in 16:
		await picture()
	var tinted = await _light_at(0)
	check(tinted.x > 0.8 * lights[1].x and tinted.z < 0.3 * lights[1].z, "tinted red: %s" % tinted)
