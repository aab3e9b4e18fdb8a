extends "skinning.gd"


func test_handlers_may_call_back_and_free_the_limb():
	var knight = add_character(KNIGHT)
	knight.severed.connect(func(bone, limb): knight.attach(limb, bone), CONNECT_ONE_SHOT)
	knight.sever("Head")
	check(not knight.is_severed("Head"), "attached by the handler")
	knight.severed.connect(func(_bone, limb): limb.free(), CONNECT_ONE_SHOT)
	check_equal(knight.sever("Head"), null, "a limb that the handler freed")


func test_bad_input_is_named_and_changes_nothing():
	var knight = add_character(KNIGHT)
	var arm = knight.sever("Forearm_L")
	var mesh = meshes_of(knight.get_parent())[0].mesh
	var freed = add_character(OGRE).sever("skull")
	await frames(1)
	var calls = {
		"There is no bone 'Tail'": [knight.sever.bind("Tail"), null],
		"The nearest are Shin_R": [knight.sever.bind("shin.r"), null],
		"'Hand_L' is severed, so it cannot be pushed": [knight.recoil.bind("Hand_L", Vector3.UP), null],
		"There is no bone 'Head/Head'": [knight.sever.bind("Head/Head"), null],
		"'Hand_L' is already severed": [knight.sever.bind("Hand_L"), null],
		"'Hips' is the root bone": [knight.sever.bind("Hips"), null],
		"`along` cannot be NaN": [knight.sever.bind("Head", NAN), null],
		"'Head' is no open stump": [knight.attach.bind(arm, "Head"), ERR_ALREADY_IN_USE],
		"`limb` is null": [knight.attach.bind(null, "Forearm_L"), ERR_INVALID_PARAMETER],
		"freed or already attached": [knight.attach.bind(freed, "Forearm_L"), ERR_INVALID_PARAMETER],
		"The plane misses 'Head'": [knight.slice.bind("Head", Plane(Vector3.UP, 0.3)), null],
		"`plane` is NaN": [knight.slice.bind("Head", Plane()), null],
		"`to` is NaN": [knight.pick.bind(Vector3.ZERO, Vector3.INF), {}],
		"`seconds` cannot be -1": [knight.ragdoll.bind(-1.0), null],
		"`amount` is NaN": [knight.damage.bind("Head", NAN), null],
		"`impulse` is NaN": [knight.recoil.bind("Head", Vector3.ONE * NAN), null],
		"would take the whole limb": [arm.sever.bind("Forearm_L"), null],
		"It holds no limb": [add(SeveredLimb.new()).sever.bind("Head"), null],
	}
	freed.free()
	for message in calls:
		expect_message(message)
		check_equal(calls[message][0].call(), calls[message][1], message)
	check_equal([meshes_of(knight.get_parent())[0].mesh, knight.attach(arm, "Forearm_L")], [mesh, OK], "afterwards")
	expect_message("It has no Skeleton3D")
	add(DismemberableSkeleton.new(), {}, add(Node3D.new()))
	expect_message("moves no mesh")
	add(DismemberableSkeleton.new(), {}, add(Skeleton3D.new()))
	await frames(2)


func test_wrong_health_is_named_when_it_is_set_later():
	var knight = add_character(KNIGHT)
	await frames(2)
	expect_message("There is no bone 'head'. Use a name from `pick` or from the skeleton. The nearest are Head,")
	expect_message("`limb_health` has -1 for 'Hand_L'. Give a number above 0.")
	knight.limb_health = {"head": 50, "Hand_L": -1}
	await frames(2)


func test_wrong_settings_are_named():
	var knight = add_character(KNIGHT)
	expect_message("`cut_effect` cannot be 4")
	knight.cut_effect = 4
	check_equal(knight.cut_effect, DismemberableSkeleton.EFFECT_BLOOD, "the effect")
	knight.limb_health = {"Hips": 10}
	expect_message("'Hips', which cannot be severed")
	knight.damage("Spine", 1.0)
	var flat = Node2D.new()
	knight.cut_scene = PackedScene.new()
	knight.cut_scene.pack(flat)
	flat.free()
	expect_message("its root is 2D")
	knight.sever("Hand_L").free()
	expect_message("another DismemberableSkeleton")
	check_equal(add(DismemberableSkeleton.new(), {}, knight.get_parent()).sever("Hand_L"), null, "a second node")
	knight.hit("Head", Vector3.UP, Vector3.ONE * 1e30)
	await frames(3)
	check(knight.get_bone_transform("Head").is_finite(), "after a huge impulse")


func test_a_value_that_is_limited_is_named_once():
	var knight = add_character(KNIGHT, "")
	var limbs = ["UpperArm_L", "UpperArm_R"].map(knight.sever)
	expect_message("past 400 m/s")
	expect_message("its pieces go on at 60 m/s")
	for limb in limbs:
		limb.apply_impulse(Vector3.UP * 1e6)
		check_near(bodies_of(limb)[0].linear_velocity.y, 400.0, 0.1, "its speed")
		var hand = limb.sever("Hand" + limb.source_bone.right(2))
		check_near(bodies_of(hand)[0].linear_velocity.y, 60.0, 0.1, "a piece's")
	expect_message("`flesh_density` is 0.5")
	limbs[0].flesh_density = 0.5
	limbs[0].flesh_density = 0.2
	expect_message("`mass` is too small")
	knight.mass = 0.1
	knight.ragdoll()
	knight.sever("Head")


func test_a_physical_bone_that_is_too_light_and_a_skin_that_is_too_short_are_named():
	var knight = add_character(KNIGHT, "")
	var skeleton = skeleton_of(knight.get_parent())
	var simulator = add(PhysicalBoneSimulator3D.new(), {}, skeleton)
	var bone = add(PhysicalBone3D.new(), {"bone_name": "Head", "mass": 0.01}, simulator)
	add(CollisionShape3D.new(), {"shape": SphereShape3D.new()}, bone)
	var skin = Skin.new()
	skin.add_bind(0, Transform3D())
	add(MeshInstance3D.new(), {"mesh": meshes_of(skeleton)[0].mesh, "skin": skin, "skeleton": ^".."}, skeleton)
	expect_message("Its skin has 1 binds")
	await frames(2)
	expect_message("has a mass of 0.01 kg")
	check_near(knight.sever("Head").get_mass(), 0.05, 1e-6, "its mass")
