@tool
extends "edited_scene.gd"

const Api := preload("api.gd")
## Those that are shares, factors or counts.
const UNITLESS = (
	"absorption blend choppiness crust default_health energy ambient_energy fill foam height_scale mist "
	+ "muscle_strength rest_forward rest_up ripple_strength softness spray spread visible_threshold "
	+ "buoyancy_scale drag_scale throttle wake_strength"
)


func _panel(type):
	return editor_nodes(type, EditorInterface.get_inspector())[0]


func _texts(panel):
	await frames(3)
	return editor_nodes("Label", panel).filter(func(label): return label.visible).map(func(label): return label.text)


## As the scene dock shows it.
func _warning(node):
	await get_tree().create_timer(1.0).timeout
	var tree = editor_nodes("Tree", editor_nodes("SceneTreeDock")[0]).filter(func(it): return it.is_visible_in_tree())[0]
	var item = tree.get_root()
	while item.get_metadata(0) != node.get_path():
		item = item.get_next_in_tree()
	var tips = range(item.get_button_count(0)).map(func(button): return item.get_button_tooltip_text(0, button))
	return "".join(tips.filter(func(tip): return "warning" in tip)).replace("\n", " ")


func _edit(object, property, value):
	var manager = EditorInterface.get_editor_undo_redo()
	manager.create_action("Edit", UndoRedo.MERGE_DISABLE, EditorInterface.get_edited_scene_root())
	manager.add_do_property(object, property, value)
	manager.add_undo_property(object, property, object.get(property))
	manager.commit_action()


func test_every_class_has_an_icon_and_a_whole_page_of_help():
	var manifest = ConfigFile.new()
	manifest.load("res://addons/setpiece/setpiece.gdextension")
	check_equal(Api.classes().size(), 20, "classes")
	for type in Api.classes():
		check(load("res://addons/setpiece/" + manifest.get_value("icons", type)) is Texture2D, type + "'s icon")
		EditorInterface.get_script_editor().goto_help("class_name:" + type)
		await frames(5)
		var help = editor_nodes("EditorHelp").filter(func(page): return page.is_visible_in_tree())[0]
		var text = editor_nodes("RichTextLabel", help)[0].get_parsed_text()
		check(type in text.left(60) and "currently no description" not in text and "[" + "member" not in text, text)
		for property in Api.properties(type).filter(func(it): return it.usage & PROPERTY_USAGE_EDITOR):
			check(text.count(property.name) >= 2, "%s.%s is listed and described" % [type, property.name])
		if type == "Floater":
			await keep_picture("help")


func test_every_number_has_a_range_and_a_unit():
	for type in Api.classes():
		for property in Api.properties(type).filter(func(it): return it.usage & PROPERTY_USAGE_EDITOR):
			var what = "%s.%s" % [type, property.name]
			var has_unit = "suffix:" in property.hint_string or "degrees" in property.hint_string
			if property.type == TYPE_FLOAT:
				check_equal(property.hint, PROPERTY_HINT_RANGE, what + "'s hint")
			if property.type in [TYPE_FLOAT, TYPE_VECTOR2, TYPE_VECTOR3] and "direction" not in property.name:
				check(has_unit or property.name in UNITLESS.split(" "), what + " has a unit")


func test_a_floaters_panel_follows_its_body_and_the_water():
	await open_empty("Node3D")
	var body = add_owned(RigidBody3D.new(), {"mass": 200.0})
	add_owned(CollisionShape3D.new(), {"shape": make(BoxShape3D.new(), {"size": Vector3(2, 0.4, 1)})}, body)
	await select(add_owned(Floater.new(), {}, body))
	var panel = _panel("SetpieceFloaterPanel")
	var expected = ["Volume", "0.800 m³", "Mass", "200 kg", "Density", "250 kg/m³", "At rest"]
	check_equal(await _texts(panel), expected + ["25% under water, 0.100 m deep"], "a plank")
	add_owned(WaterVolume.new(), {"density": 500.0, "position": Vector3.DOWN})
	body.rotation.z = PI / 2
	check_equal((await _texts(panel))[-1], "50% under water, 1.00 m deep", "on end, in thin water")
	body.mass = 500.0
	check_equal((await _texts(panel))[-1], "It sinks", "heavier")
	body.mass = 1.0
	check("set `density`" in (await _texts(panel))[-1], "with the default mass")
	body.collision_layer = 2
	check("mask" in (await _texts(panel))[-1], "on another layer")
	await close_copy()

	await open_empty("Node2D")
	body = add_owned(RigidBody2D.new(), {"position": Vector2(200, 150)})
	add_owned(CollisionShape2D.new(), {"shape": make(RectangleShape2D.new(), {"size": Vector2(200, 50)})}, body)
	await select(add_owned(Floater2D.new(), {"density": 2.0}, body))
	expected = ["Volume", "10000 px²", "Mass", "2.00 kg", "Density", "2.00 kg/m²", "At rest"]
	check_equal(await _texts(_panel("SetpieceFloaterPanel")), expected + ["40% under water, 20.0 px deep"], "in 2D")
	await keep_picture("floater_2d")
	await close_copy()


func test_a_cut_is_previewed_and_changes_nothing():
	await open_empty("Node3D")
	var knight = add_owned(load("res://samples/dismember/knight.glb").instantiate(), {"position": Vector3(1, -1, 1)})
	var character = add_owned(DismemberableSkeleton.new(), {}, knight)
	var skeleton = editor_nodes("Skeleton3D", knight)[0]
	var before = await saved_text()
	await select(character)
	var panel = _panel("SetpieceCutPanel")
	var cap = editor_nodes("MeshInstance3D", panel)[1]
	var arm = skeleton.find_bone("UpperArm_L")
	var joint = func(bone): return skeleton.global_transform * skeleton.get_bone_global_pose(bone).origin
	editor_nodes("OptionButton", panel)[0].select(1 + arm)
	editor_nodes("EditorSpinSlider", panel)[0].value = 0.5
	check("% of the body" in (await _texts(panel))[0], "its share")
	knight.position.x -= 0.5
	await frames(3)
	var middle = (joint.call(arm) + joint.call(skeleton.get_bone_children(arm)[0])) / 2
	check_near(cap.get_aabb().get_center(), middle, 0.03, "the cap, half way down the bone")
	await keep_picture("cut")
	knight.position.x += 0.5
	check_equal(await saved_text(), before, "the scene")
	editor_nodes("OptionButton", panel)[0].select(1)
	check("root bone" in (await _texts(panel))[0] and cap.mesh == null, "a bone that cannot be cut")
	await close_copy()


func test_the_anatomy_is_shown_and_follows_an_override():
	await open_empty("Node3D")
	var fighter = add_owned(load("res://samples/dismember_fight/fighter.glb").instantiate(), {"position": Vector3.DOWN})
	var character = add_owned(DismemberableSkeleton.new(), {}, fighter)
	await select(character)
	var panel = _panel("SetpieceAnatomyPanel")
	await get_tree().create_timer(1.0).timeout
	var text = (await _texts(panel))[0]
	check("faces +Z" in text and "LeftLowerLeg (hinge toward -Z)" in text, text)
	var lines = editor_nodes("MeshInstance3D", panel)[0].get_aabb()
	check(lines.position.y < -0.9 and lines.end.y > 0.55, "limits from its ankles to its neck: %s" % lines)
	await keep_picture("anatomy")
	character.rest_forward = Vector3.FORWARD
	await get_tree().create_timer(1.0).timeout
	check("faces -Z" in (await _texts(panel))[0], "overruled")
	await close_copy()


func test_each_wrong_set_up_has_a_warning_in_the_scene_dock():
	await open_empty("Node3D")
	var causes = {
		"WaterCatcher": "no collider",
		"WaterCatcher3D": "no collider",
		"Floater": "no RigidBody3D",
		"Floater2D": "no RigidBody2D",
		"LightmapBlender": "no LightmapGI",
		"DismemberableSkeleton": "no Skeleton3D",
	}
	for type in ["WaterfallRoot", "WaterfallRoot3D", "WaterVolume", "WaterVolume2D"]:
		causes[type] = "`collision_mask` is empty"
	for type in causes:
		var node = add_owned(ClassDB.instantiate(type))
		if "collision_mask" in node:
			_edit(node, "collision_mask", 0)
		var warning = await _warning(node)
		check(causes[type] in warning, "%s: %s" % [type, warning])
	await close_copy()


func test_a_warning_follows_edits_to_other_nodes_and_their_undoing():
	await open_empty("Node3D")
	var body = add_owned(RigidBody3D.new(), {"mass": 500.0})
	var shape = add_owned(CollisionShape3D.new(), {}, body)
	var floater = add_owned(Floater.new(), {}, body)
	check("no shape" in await _warning(floater), "with no shape")
	_edit(shape, "shape", BoxShape3D.new())
	check_equal(await _warning(floater), "", "with one")
	await press(KEY_Z, true)
	check("no shape" in await _warning(floater), "after undoing that")
	await close_copy()
