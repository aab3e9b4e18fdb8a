extends "panel.gd"
## Doors, resources and groups follow the blend, captures notice the look, and bad paths are named.

const FOG = "World:environment:fog_"

var _room
var _blender
var _environment
var _world


func _ready():
	_room = add_room(null, [state("day", bake([Color.WHITE])), state("night", bake([Color.BLACK]))])
	for child in _room.get_children():
		child.owner = _room
	_blender = _room.get_node("Blender")
	_environment = make(Environment.new(), {"sky": make(Sky.new(), {"sky_material": ProceduralSkyMaterial.new()})})
	_world = add_owned(WorldEnvironment.new(), {"name": "World", "environment": _environment}, _room)
	_world.camera_attributes = CameraAttributesPractical.new()


func _show(property, value):
	_blender.set(property, value)
	await frames(2)


func test_a_door_swings_about_its_hinge_whatever_the_whole_lightings_give():
	tolerate("State 'gate' has no `light_data`")
	var leaf = add_owned(Node3D.new(), {"name": "Leaf"}, _room)
	var hinge = Vector3(3, 0, 1)
	var at = func(angle): return Transform3D(Basis(Vector3.UP, angle), hinge).translated_local(Vector3(0.5, 1, 0))
	var gate = state("gate", null, {"additive": true, "door": true})
	gate.properties = {"Leaf:transform": at.call(2.0), "Panel:visible": false}
	gate.shut_properties = {"Leaf:transform": at.call(0.0), "Panel:visible": true}
	_blender.states[1].properties = {"Leaf:transform": Transform3D.FLIP_X}
	_blender.states.append(gate)
	_blender.blend = 0.7
	for weight in [0.0, 0.25, 0.6, 1.0]:
		await _show("weights/gate", weight)
		check(leaf.transform.is_equal_approx(at.call(2.0 * weight)), "at %s it is %s" % [weight, leaf.transform])
		check_equal(_room.get_node("Panel").visible, weight < 0.5, "the shutter at %s" % weight)
	await _show("follows", LightmapBlender.FOLLOW_VISIBILITY)
	check_equal([leaf.transform, _room.get_node("Panel").visible], [Transform3D.IDENTITY, false], "with no transforms")


func test_any_resource_follows_on_a_copy_and_keeps_the_games_edits():
	var mist = make(FogMaterial.new(), {"density": 1.0})
	var fog = add_owned(FogVolume.new(), {"name": "Fog", "material": mist}, _room)
	var quad = _room.get_node("Panel").mesh
	_blender.states[1].properties = {"Fog:material:density": 5, "Panel:mesh:size:x": 3.0}
	_blender.states[1].properties["Panel:mesh:material:roughness"] = 0.0
	await _show("blend", 0.25)
	var shown = _room.get_node("Panel").mesh
	check_equal([fog.material.density, shown.size, shown.material.roughness], [2.0, Vector2(1.5, 1), 0.75], "shown")
	check_equal([mist.density, quad.size, quad.material.roughness], [1.0, Vector2.ONE, 1.0], "the user's own")
	fog.material.albedo = Color.RED
	mist.edge_fade = 0.5
	await _show("blend", 0.5)
	check_equal([fog.material.density, fog.material.albedo, fog.material.edge_fade], [3.0, Color.RED, 0.5], "edited")
	_blender.free()
	check_equal([fog.material, _room.get_node("Panel").mesh], [mist, quad], "with no blender")
	check_equal([mist.density, mist.albedo], [1.0, Color.RED], "an edit through the node")


func test_a_state_may_give_another_resource_and_values_within_it():
	var own = FogMaterial.new()
	var other = make(FogMaterial.new(), {"albedo": Color.RED})
	var fog = add_owned(FogVolume.new(), {"name": "Fog", "material": own}, _room)
	_blender.states[1].properties = {"Fog:material": other, "Fog:material:density": 4.0}
	for case in [[0.0, 1.0, Color.WHITE], [1.0, 4.0, Color.RED], [0.0, 1.0, Color.WHITE], [1.0, 4.0, Color.RED]]:
		await _show("blend", case[0])
		check_equal([fog.material.density, fog.material.albedo], case.slice(1), "at %s" % case[0])
	_blender.free()
	check_equal([fog.material, own.density, other.density], [own, 1.0, 1.0], "with no blender")


func test_a_capture_notices_the_look_and_takes_no_faded_value_for_an_edit():
	_blender.capture_state("day")
	await frames(2)
	make(_environment, {"fog_enabled": true, "tonemap_exposure": 2.0, "glow_levels/1": 0.5, "adjustment_contrast": 1.5})
	_world.camera_attributes.exposure_multiplier = 0.5
	var night = _blender.capture_state("night").properties
	var expected = {
		"World:camera_attributes:exposure_multiplier": 0.5,
		"World:environment:adjustment_contrast": 1.5,
		"World:environment:fog_enabled": true,
		"World:environment:glow_levels/1": 0.5,
		"World:environment:tonemap_exposure": 2.0,
	}
	check_equal(night, expected, "night")
	var day = _blender.states[0].properties.duplicate()
	check_equal(day.values(), [1.0, 1.0, false, 0.0, 1.0], "day")
	await _show("blend", 0.0)
	check_equal(_blender.capture_state("day").properties, day, "day, captured again")


func test_a_last_capture_that_lacks_the_look_shows_no_change():
	_environment.fog_enabled = true
	_blender.capture_state("day")
	for path in _blender.last_capture.keys():
		if path.begins_with("World:") and not ("sky_" in path or "background_" in path or ":ambient_" in path):
			_blender.last_capture.erase(path)
	_environment.background_color = Color.RED
	check_equal(_blender.capture_state("night").properties.keys(), ["World:environment:background_color"], "night")


func test_a_path_that_cannot_be_driven_is_named_and_the_rest_goes_on():
	var values = {
		FOG + "densty": 0.5,
		FOG + "density": "thick",
		"World:environment:sky": GradientTexture1D.new(),
		"World:environment:sky:sky_material:sky_top_colour": Color.RED,
		"World:compositor:enabled": true,
		"Panel:material/0:emision": Color.RED,
		"Panel:material/1:emission": Color.RED,
		"Panel:mesh:sise": Vector2.ONE,
		"Panel:owner:visible": false,
		"Panel:skin2": Skin.new(),
	}
	_blender.blend = 0.5
	for path in values:
		expect_message("State 'night' gives '%s'" % path)
		var height = float(path.length())
		_blender.states[1].properties = {path: values[path], "Panel:position": Vector3(0, height, 0)}
		await frames(3)
		check_equal(_room.get_node("Panel").position.y, height / 2, "beside " + path)


func test_a_node_in_two_groups_shows_with_either_and_is_put_back_when_it_leaves():
	var sign_node = add_owned(Node3D.new(), {}, _room)
	for lamp in ["red", "blue"]:
		sign_node.add_to_group(lamp)
		_blender.states.append(state(lamp, bake([Color.RED]), {"additive": true, "visible_group": lamp}))
	for step in [["red", 0.0, true], ["blue", 0.0, false], ["red", 1.0, true], ["red", 0.0, false]]:
		await _show("weights/" + step[0], step[1])
		check_equal(sign_node.visible, step[2], str(step))
	for lamp in ["red", "blue"]:
		sign_node.remove_from_group(lamp)
		await _show("weights/" + lamp, 0.1)
	check(sign_node.visible, "in no group")
