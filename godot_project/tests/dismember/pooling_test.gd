extends "skinning.gd"
## Enemies that are pooled or freed.

## The nodes round an enemy's model, from its root down.
const WRAPPERS = [
	[], ["Node3D"], ["Node"], ["CharacterBody3D"], ["Node", "Node3D", "CharacterBody3D", "Node3D"], ["Area3D", "Node3D"]
]


func _new_enemy(types, is_packed):
	var root = load(KNIGHT).instantiate()
	add(DismemberableSkeleton.new(), {}, root)
	for index in types.size():
		var wrapper = ClassDB.instantiate(types[-1 - index])
		wrapper.add_child(root)
		root = wrapper
	add(CollisionShape3D.new(), {"shape": CapsuleShape3D.new()}, add(StaticBody3D.new(), {"name": "HitBox"}, root))
	if not is_packed:
		return root
	for node in root.find_children("*", "", true, false).filter(func(each): return each.owner == null):
		node.owner = root
	var scene = PackedScene.new()
	scene.pack(root)
	root.free()
	return scene.instantiate()


func _character_in(enemy):
	return enemy.find_children("*", "DismemberableSkeleton", true, false)[0]


func test_a_limb_outlasts_any_enemy_and_goes_with_its_level():
	for is_packed in [false, true]:
		for types in WRAPPERS:
			var level = add(Node3D.new())
			add_floor().reparent(add(Node3D.new(), {"name": "Geometry"}, level))
			var enemy = add(_new_enemy(types, is_packed), {}, add(Node3D.new(), {"name": "Enemies"}, level))
			var arm = _character_in(enemy).sever("UpperArm_L")
			enemy.free()
			await frames(2)
			if check(is_instance_valid(arm), "it outlasts %s" % [types]):
				var hand = arm.sever("Hand_L")
				level.free()
				check(not is_instance_valid(arm) and not is_instance_valid(hand), "it goes with the level")


func test_a_limb_stays_in_the_level_that_owns_its_skeleton():
	var level = add(Node3D.new())
	add_floor().reparent(level)
	var model = add(load(KNIGHT).instantiate(), {}, level)
	skeleton_of(model).owner = level
	check_equal(add(DismemberableSkeleton.new(), {}, model).sever("Head").get_parent(), level, "its parent")


func test_a_limb_outlasts_an_enemy_in_a_level_with_no_scenery():
	for types in WRAPPERS:
		check_equal(_character_in(add(_new_enemy(types, false))).sever("Head").get_parent(), self, "with %s" % [types])


func test_a_limb_outlasts_an_enemy_that_is_directly_under_a_viewport():
	var viewport = add(SubViewport.new())
	for types in WRAPPERS:
		var enemy = add(_new_enemy(types, true), {}, viewport)
		check_equal(_character_in(enemy).sever("Head").get_parent(), viewport, "with %s" % [types])


func test_a_character_is_restored_outside_the_tree():
	var knight = add_character(KNIGHT, "")
	var model = knight.get_parent()
	var grip = marker_on(knight, "Hand_L")
	var whole = [meshes_of(model)[0].mesh, skeleton_of(model).get_child_count(true), true]
	knight.default_health = 10.0
	knight.damage("Thigh_R", 4.0)
	knight.sever("Forearm_L").free()
	knight.sever("Head").free()
	knight.attach(add_character(OGRE).sever("skull"), "Head")
	knight.ragdoll()
	await frames(3)
	remove_child(model)
	var state = func(): return [knight.is_severed("Hand_L"), knight.get_health("Thigh_R"), knight.is_ragdoll()]
	check_equal([state.call(), Array(knight.get_stumps())], [[true, 6.0, true], [&"Forearm_L"]], "in the pool")
	expect_message("not in the scene tree")
	check_equal([knight.sever("Hand_R"), knight.can_sever("Hand_R")], [null, false], "cutting it there")
	knight.restore_all()
	await frames(2)
	check_equal(state.call(), [false, 10.0, false], "restored")
	add_child(model)
	check_equal([meshes_of(model)[0].mesh, skeleton_of(model).get_child_count(true), grip.visible], whole, "its nodes")
	check(knight.sever("Forearm_L") != null, "it is cut again")


func test_a_state_is_loaded_before_a_character_first_enters_the_tree():
	var knight = add_character(KNIGHT, "")
	knight.sever("Forearm_L").free()
	knight.sever("Head").free()
	knight.attach(add_character(OGRE, "").sever("skull"), "Head")
	var model = load(KNIGHT).instantiate()
	var fresh = add(DismemberableSkeleton.new(), {}, model)
	fresh.restore_all()
	check_equal([fresh.load_state(knight.save_state()), fresh.save_state()], [OK, knight.save_state()], "outside")
	add(model)
	await frames(2)
	check_equal(count_strays(skin_of(model, true), skin_of(knight.get_parent(), true), 1e-3), 0, "stray vertices")
	check_equal(skin_of(model, true).size(), skin_of(knight.get_parent(), true).size(), "corners")


func test_a_ragdoll_that_recovers_in_the_pool_comes_back_standing():
	var knight = add_character(KNIGHT, "")
	var hips = knight.get_ragdoll_position()
	knight.ragdoll()
	await seconds(0.5)
	var model = knight.get_parent()
	remove_child(model)
	knight.recover()
	add_child(model)
	await frames(1)
	check_near(knight.get_ragdoll_position(), hips, 1e-3, "its hips")
