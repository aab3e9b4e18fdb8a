extends "skinning.gd"

const VERSION_1 = "res://tests/dismember/saves/version_1.json"


## A knight with a slanted stump, a hurt leg, its own foot for a hand, and an ogre's arm that ends in a wolf's head.
func _add_patchwork():
	var knight = add_character(KNIGHT, "")
	var donors = [add_character(OGRE, "", Vector3(3, 0, 0)), add_character(WOLF, "", Vector3(6, 0, 0))]
	knight.default_health = 10.0
	knight.damage("Thigh_R", 4.0)
	knight.sever("Hand_R").free()
	knight.attach(knight.slice("Shin_L", Plane(Vector3(0.3, 1, 0).normalized(), Vector3(0.1, 0.3, 0))), "Hand_R")
	knight.sever("UpperArm_L", 0.5).free()
	knight.attach(donors[0].sever("l_arm", 0.5), "UpperArm_L")
	knight.sever("UpperArm_L/l_fist").free()
	knight.attach(donors[1].sever("head"), "UpperArm_L/l_fist")
	knight.set_graft_offset("UpperArm_L", Transform3D(Basis(Vector3.UP, 0.3), Vector3.ZERO).scaled(Vector3.ONE * 1.25))
	for donor in donors:
		donor.get_parent().free()
	return knight


func _check_alike(loaded, original, what):
	var skins = [skin_of(loaded.get_parent(), true), skin_of(original.get_parent(), true)]
	check_equal(loaded.get_stumps(), original.get_stumps(), what + ": stumps")
	check_equal([count_strays(skins[0], skins[1], 1e-3), count_strays(skins[1], skins[0], 1e-3)], [0, 0], what)


func test_a_state_comes_back_on_another_instance_with_its_donors_gone():
	var original = _add_patchwork()
	var loaded = add_character(KNIGHT, "")
	loaded.default_health = 10.0
	loaded.sever("Head").free()
	check_equal(loaded.load_state(original.save_state()), OK, "loading")
	await frames(2)
	_check_alike(loaded, original, "the skin")
	check_equal([loaded.get_health("Thigh_R"), bodies_of(self)], [6.0, []], "health, and no loose limb")
	check_equal(loaded.save_state(), original.save_state(), "saved again")
	check_equal(loaded.sever("UpperArm_L/l_fist").source_bone, &"head", "a graft's graft comes off")


## The file was written by another process, with the first version of the format.
func test_a_state_of_version_1_loads():
	var loaded = add_character(KNIGHT, "")
	check_equal(loaded.load_state(FileAccess.get_file_as_string(VERSION_1)), OK, "loading")
	var texts = [loaded.save_state(), FileAccess.get_file_as_string(VERSION_1)].map(JSON.parse_string)
	check_equal([texts[0].character, texts[0].damage], [texts[1].character, texts[1].damage], "what it holds")
	check_equal([texts[0].version, Array(loaded.get_stumps())], [2.0, [&"Shin_L"]], "its version and its stumps")
	await frames(2)
	check(area(skin_of(graft_of(loaded))) > 0.1, "a graft is drawn")


## Version 1 cut a joint where the limb has half of the weight.
func test_a_cut_of_version_1_stays_where_the_weights_put_it():
	var fighter = add_character(FIGHTER, "")
	var body = meshes_of(fighter.get_parent())[0]
	var sides = [PackedVector3Array(), PackedVector3Array()]
	var binds = range(body.skin.get_bind_count()).filter(
		func(bind): return body.skin.get_bind_name(bind) in [&"LeftUpperLeg", &"LeftLowerLeg", &"LeftFoot", &"LeftToes"]
	)
	for surface in body.mesh.get_surface_count():
		var arrays = body.mesh.surface_get_arrays(surface)
		for vertex in arrays[Mesh.ARRAY_VERTEX].size():
			var weight = 0.0
			for slot in range(4 * vertex, 4 * vertex + 4):
				weight += arrays[Mesh.ARRAY_WEIGHTS][slot] if arrays[Mesh.ARRAY_BONES][slot] in binds else 0.0
			if absf(weight - 0.5) > 0.01:
				sides[int(weight > 0.5)].append(arrays[Mesh.ARRAY_VERTEX][vertex])
	var text = (
		'{"format":"setpiece.dismemberment","version":1,"character":'
		+ '{"rig":["Hips"],"cuts":[{"bone":"LeftUpperLeg","along":0.0,"side":"body"}]}}'
	)
	check_equal(fighter.load_state(text), OK, "loading")
	var skin = skin_of(fighter.get_parent())
	check_equal(sides.map(count_strays.bind(skin, 1e-4)), [0, sides[1].size()], "vertices that are gone")


func test_a_state_outlasts_godots_json():
	var original = _add_patchwork()
	var loaded = add_character(KNIGHT, "")
	check_equal(loaded.load_state(JSON.stringify(JSON.parse_string(original.save_state()), "\t")), OK, "loading")
	await frames(2)
	_check_alike(loaded, original, "the skin")


func test_a_graft_comes_back_with_the_props_that_it_showed():
	var knight = add_character(KNIGHT)
	var ogre = add_character(OGRE)
	var grip = marker_on(ogre, "l_fist")
	add(MeshInstance3D.new(), {"mesh": BoxMesh.new(), "name": "Club"}, grip)
	var axe = add(MeshInstance3D.new(), {"mesh": BoxMesh.new(), "name": "Axe", "visible": false}, grip)
	knight.sever("Forearm_L").free()
	knight.attach(ogre.sever("l_elbow"), "Forearm_L")
	axe.show()
	var loaded = add_character(KNIGHT)
	loaded.load_state(knight.save_state())
	check_equal(meshes_of(graft_of(loaded)).map(func(mesh): return mesh.name), [&"Body", &"Club"], "its meshes")


func test_a_living_donor_lends_the_materials_that_a_script_gave_it():
	var knight = add_character(KNIGHT)
	var ogre = add_character(OGRE)
	var paint = StandardMaterial3D.new()
	meshes_of(ogre.get_parent())[0].set_surface_override_material(0, paint)
	knight.sever("Head").free()
	knight.attach(ogre.sever("skull"), "Head")
	var loaded = add_character(KNIGHT)
	loaded.load_state(knight.save_state())
	check_equal(meshes_of(graft_of(loaded))[0].get_active_material(0), paint, "the graft's material")


func test_a_bad_text_is_named_and_changes_nothing():
	var knight = _add_patchwork()
	var text = knight.save_state()
	var outside = ProjectSettings.globalize_path("user://outside.tscn")
	var bad = [
		["it is empty", ""],
		["cut short", text.left(200)],
		["bytes long", text + " ".repeat(1 << 20)],
		["newer Setpiece", text.replace('"version":2', '"version":3')],
		["no saved state", "var x = 1"],
		["another rig", add_character(OGRE).save_state()],
		["graft on 'UpperArm_L', the rig has no bone 'Flipper'", text.replace('"bone":"l_fist"', '"bone":"Flipper"')],
		["is damaged", text.replace('"position":[0.0', '"position":[1e9')],
		["has no stump", text.replace('"stump":"Hand_R"', '"stump":"Head"')],
		["no scene inside the project", text.replace(WOLF, outside)],
		["no scene inside the project", text.replace(WOLF, "res://../outside.tscn")],
		["no scene inside the project", text.replace(WOLF, "res://tests/case.gd")],
		["which the project lacks", text.replace(WOLF, "res://samples/cat.glb")],
		["which the project lacks", text.replace(WOLF, "res://samples/menu.tscn")],
	]
	var before = [skin_of(knight.get_parent(), true), Performance.get_monitor(Performance.OBJECT_ORPHAN_NODE_COUNT)]
	for case in bad:
		expect_message(case[0])
		check(knight.load_state(case[1]) != OK, case[0])
	var after = [skin_of(knight.get_parent(), true), Performance.get_monitor(Performance.OBJECT_ORPHAN_NODE_COUNT)]
	check(after == before and knight.save_state() == text, "it is as it was")
