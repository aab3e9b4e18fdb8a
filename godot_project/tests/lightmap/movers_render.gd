extends "probed_panel.gd"
## What moves is lit by the blended probes: it looks as it does with no probes, under ambient light of their colour.

const Skinning := preload("../dismember/skinning.gd")
const LIGHTS = [Vector3(0.8, 0.3, 0.1), Vector3(0.1, 0.4, 0.9)]
const CORNER = Vector3(-16, -0.5, -16)


func _add_lit_room():
	var even_bake = func(light): return probed_bake(AABB(CORNER, Vector3.ONE * 32), func(_point): return light)
	var room = add_room(null, LIGHTS.map(func(light): return state("", even_bake.call(light))))
	room.get_node("Panel").global_position = camera.transform * Vector3.FORWARD
	# Forward+ logs errors if it first compiles a lightmapped material while that is not drawn.
	await picture()
	room.get_node("Panel").hide()
	return room


## The engine eases toward new probe light by the time between the frames that it draws.
func _settled_picture():
	Engine.time_scale = 8.0
	await picture()
	var image = await picture()
	Engine.time_scale = 1.0
	return image


## `make_scene` adds what is to be lit.
func _check_lit_by_probes(what, make_scene):
	var room = await _add_lit_room()
	await make_scene.call()
	get_tree().paused = true
	room.process_mode = Node.PROCESS_MODE_ALWAYS
	var probed = {}
	for blend in [0.0, 0.75]:
		room.get_node("Blender").blend = blend
		probed[blend] = await _settled_picture()
	room.get_node("Blender").free()
	var dark = await picture()
	for blend in probed:
		set_ambient(LIGHTS[0].lerp(LIGHTS[1], blend))
		var expected = await picture()
		var label = "%s at %s" % [what, blend]
		check(difference(expected, dark) > 1.0, label + " is in view")
		check_near(difference(probed[blend], expected), 0.0, 0.02 * difference(expected, dark), label)
	room.free()
	set_ambient(Vector3.ZERO)
	await _add_lit_room()
	check_near(difference(await _settled_picture(), probed[0.0]), 0.0, 0.2, what + ", with a blender that came later")


func _add_character(path):
	var model = add(load(path).instantiate())
	return add(DismemberableSkeleton.new(), {"cut_effect": 0}, model)


func _add_limb_with_its_cap_in_view():
	var ogre = _add_character(Skinning.OGRE)
	# With an override, the cap is a node of its own.
	for mesh in ogre.get_parent().find_children("*", "MeshInstance3D"):
		mesh.material_override = StandardMaterial3D.new()
	var head = ogre.sever("skull")
	ogre.get_parent().hide()
	camera.look_at_from_position(head.position + Vector3(0, -0.4, 0.2), head.position)


func _add_grafted_knight():
	var knight = _add_character(Skinning.KNIGHT)
	var ogre = _add_character(Skinning.OGRE)
	knight.sever("Head").free()
	knight.attach(ogre.sever("skull"), "Head")
	ogre.get_parent().hide()
	camera.position = knight.get_bone_transform("Head").origin + Vector3(0, 0.05, 0.55)


func _add_crate(position, properties = {}):
	var body = add(RigidBody3D.new(), {"position": position, "mass": 500.0, "freeze": true})
	add(CollisionShape3D.new(), {"shape": BoxShape3D.new()}, body)
	var mesh = make(BoxMesh.new(), {"material": make(StandardMaterial3D.new(), {"metallic_specular": 0.0})})
	return add(MeshInstance3D.new(), properties.merged({"mesh": mesh}), body)


func _add_floating_crates():
	add(WaterVolume.new(), {"auto_float": true, "show_surface": false})
	add(Floater.new(), {}, _add_crate(Vector3(-0.7, 0, 0)).get_parent())
	_add_crate(Vector3(0.7, 0, 0))
	camera.position = Vector3(0, 0.8, 2)
	await frames(3)


## The middle of its box is far from the probes, and under them.
func _add_long_deep_water(material = null):
	add(WaterVolume.new(), {"size": Vector3(100, 20, 8), "position": Vector3(45, 0, 0), "surface_material": material})
	camera.look_at_from_position(Vector3(0, 3, 3), Vector3.ZERO)


func _add_waterfall():
	add(WaterfallRoot3D.new(), {"position": Vector3(0, 2, 0), "width": 3.0, "flow": 1.0, "reach": 2.0})
	camera.position = Vector3(0, 1, 2)
	await frames(3)


func _dive_into_water():
	add(WaterVolume.new())
	camera.position = Vector3(0, -1, 0)


func test_a_limb_and_its_cap():
	await _check_lit_by_probes("a limb", _add_limb_with_its_cap_in_view)


func test_a_graft_and_its_host():
	await _check_lit_by_probes("a graft", _add_grafted_knight)


func test_floating_bodies():
	await _check_lit_by_probes("crates", _add_floating_crates)


func test_a_waters_surface():
	await _check_lit_by_probes("water", _add_long_deep_water)


func test_a_water_with_a_material_of_the_users():
	var material = make(StandardMaterial3D.new(), {"metallic_specular": 0.0})
	await _check_lit_by_probes("water", _add_long_deep_water.bind(material))


func test_a_waterfall():
	await _check_lit_by_probes("a waterfall", _add_waterfall)


func test_the_view_from_under_water():
	await _check_lit_by_probes("haze", _dive_into_water)


func test_only_floaters_that_allow_it_are_lit_and_their_nodes_do_not_change():
	await _add_lit_room()
	var meshes = [{}, {"gi_mode": GeometryInstance3D.GI_MODE_DISABLED}].map(
		func(properties): return _add_crate(Vector3(3 * properties.size(), 0, -1), properties)
	)
	var floaters = meshes.map(func(mesh): return add(Floater.new(), {}, mesh.get_parent()))
	await picture()
	check_near(await light_at(0), LIGHTS[0], 0.04, "a floater")
	check_equal(meshes[0].gi_mode, GeometryInstance3D.GI_MODE_STATIC, "its `gi_mode`")
	check_near(await light_at(3), Vector3.ZERO, 0.005, "one whose `gi_mode` is Disabled")
	floaters[0].free()
	check_near(await light_at(0), Vector3.ZERO, 0.005, "with its floater gone")


func test_a_floater_that_leaves_the_probes_takes_the_ambient_light_and_is_never_black():
	await _add_lit_room()
	set_ambient(Vector3(0, 0.5, 0))
	var body = _add_crate(Vector3.ZERO).get_parent()
	add(Floater.new(), {}, body)
	for case in [[0.2, LIGHTS[0]], [-0.2, Vector3(0, 0.5, 0)], [0.2, LIGHTS[0]]]:
		body.position = Vector3(0, CORNER.y + case[0], -1)
		check_near(await light_at(0, body.position.y), case[1], 0.04, "%s m inside" % case[0])
