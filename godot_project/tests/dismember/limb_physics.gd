extends "skinning.gd"


func _forearm_length(limb):
	return bone_position(skeleton_of(limb), "Forearm_L").distance_to(bone_position(skeleton_of(limb), "Hand_L"))


func test_a_limb_falls_as_a_jointed_ragdoll_and_comes_to_rest():
	add_floor()
	var limb = add_character(KNIGHT).sever("UpperArm_L")
	var length = _forearm_length(limb)
	var bodies = bodies_of(limb)
	check(bodies.size() >= 2, "%d bodies" % bodies.size())
	var bend = bodies[0].quaternion.inverse() * bodies[1].quaternion
	limb.apply_impulse(Vector3(3, 0, 2))
	await seconds(8)
	var box = bounds(skin_of(limb))
	check(box.position.y > -0.04 and box.end.y < 0.45, "it lies on the floor: %s" % box)
	check(bend.angle_to(bodies[0].quaternion.inverse() * bodies[1].quaternion) > 0.02, "its elbow bent")
	check_near(_forearm_length(limb), length, 0.02, "its joints held")
	var places = bodies.map(func(body): return body.position)
	await seconds(3)
	check_equal(bodies.map(func(body): return body.position), places, "at rest")
	var center = limb.get_center_of_mass()
	var hit = limb.get_world_3d().direct_space_state.intersect_ray(
		PhysicsRayQueryParameters3D.create(center + Vector3.UP, bodies[1].global_transform * bodies[1].center_of_mass)
	)
	check_equal(SeveredLimb.from_collider(hit.collider), limb, "found from a ray")
	limb.apply_impulse(Vector3(0, 12, 0))
	await seconds(0.15)
	check(limb.get_center_of_mass().y > center.y + 0.05, "an impulse wakes it")


func test_a_limb_is_carried_released_and_moved():
	add_floor()
	var limb = add_character(KNIGHT).sever("UpperArm_L")
	var length = _forearm_length(limb)
	var hand = add(Marker3D.new(), {"position": Vector3(4, 2, 0)})
	limb.hold(hand)
	create_tween().tween_property(hand, "position:x", 5.0, 0.5)
	await seconds(2)
	check_near(limb.global_position, Vector3(5, 2, 0), 0.01, "held")
	check_near(_forearm_length(limb), length, 0.02, "in one piece")
	limb.release()
	await seconds(2)
	check(limb.get_center_of_mass().y < 0.3, "dropped")
	limb.global_position = Vector3(-9, 1, 0)
	await seconds(2)
	check_near(limb.get_center_of_mass(), Vector3(-9, 0, 0), 1.0, "moved by its position")


func test_a_limb_passes_through_its_owners_body_until_it_is_clear():
	var owner_body = add(AnimatableBody3D.new())
	add(CollisionShape3D.new(), {"shape": CapsuleShape3D.new(), "position": Vector3.UP}, owner_body)
	var model = add(load(KNIGHT).instantiate(), {}, owner_body)
	var limb = add(DismemberableSkeleton.new(), {}, model).sever("Head")
	var start = limb.get_center_of_mass()
	await seconds(0.3)
	check_near(limb.get_center_of_mass(), start + Vector3.DOWN * 4.9 * 0.09, 0.06, "free fall")
	await seconds(1)
	check_equal([limb.get_parent(), bodies_of(limb)[0].get_collision_exceptions().size()], [self, 0], "once clear")


func test_a_runner_does_not_trip_over_its_own_head():
	add_floor()
	var runner = add(CharacterBody3D.new(), {"position": Vector3(0, 0.05, 0), "motion_mode": 1})
	add(CollisionShape3D.new(), {"shape": CapsuleShape3D.new(), "position": Vector3.UP}, runner)
	var head = add(DismemberableSkeleton.new(), {}, add(load(KNIGHT).instantiate(), {}, runner)).sever("Head")
	head.position = Vector3(0, 0.2, 4)
	for tick in 120:
		await get_tree().physics_frame
		runner.velocity = Vector3(0, 0, 4)
		runner.move_and_slide()
	check_near(runner.position, Vector3(0, 0.05, 8), 1e-3, "where it has run to")


func test_a_limb_leaves_at_the_speed_of_its_animation_and_its_character():
	var knight = add_character(KNIGHT)
	var foot = marker_on(knight, "Shin_L")
	create_tween().tween_property(knight.get_parent(), "position:x", 6.0, 2.0)
	await seconds(1.1)
	var before = foot.global_transform
	await frames(1)
	var step = foot.global_transform * before.affine_inverse()
	var body = bodies_of(knight.sever("Shin_L"))[0]
	var center = body.global_transform * body.center_of_mass
	var velocity = (center - step.affine_inverse() * center) * 60.0
	check(velocity.x > 2.9 and absf(velocity.z) > 0.5, "it walks and is carried: %s" % velocity)
	check_near(body.linear_velocity, velocity, 0.15, "its velocity")


func test_a_character_that_was_just_put_somewhere_does_not_fling_its_limb():
	var knight = add_character(KNIGHT, "")
	await frames(10)
	knight.get_parent().position.x = 5.0
	await frames(1)
	check_near(bodies_of(knight.sever("Head"))[0].linear_velocity, Vector3.ZERO, 1e-3, "its velocity")


func test_a_limb_copies_the_rigs_own_physical_bones():
	var knight = add_character(KNIGHT, "")
	var simulator = add(PhysicalBoneSimulator3D.new(), {}, skeleton_of(knight.get_parent()))
	var shape = make(BoxShape3D.new(), {"size": Vector3(0.24, 0.1, 0.1)})
	var bones = []
	for bone in ["UpperArm_L", "Forearm_L"]:
		var offset = Transform3D(Basis(), Vector3.RIGHT * 0.12)
		var settings = {
			"bone_name": bone, "mass": 3.5, "joint_type": PhysicalBone3D.JOINT_TYPE_HINGE, "body_offset": offset
		}
		bones.append(add(PhysicalBone3D.new(), settings, simulator))
		add(CollisionShape3D.new(), {"shape": shape}, bones[-1])
		bones[-1].joint_offset = offset.inverse()
		for limit in [["enabled", true], ["lower", -30.0], ["upper", 30.0]]:
			bones[-1].set("joint_constraints/angular_limit_" + limit[0], limit[1])
	await frames(2)
	var limb = knight.sever("UpperArm_L")
	var bodies = bodies_of(limb)
	check_equal(
		bodies.map(func(body): return [body.mass, body.get_child(0).shape]), [[3.5, shape], [3.5, shape]], "bodies"
	)
	check_near(bodies[1].get_child(0).global_position, bones[1].global_position, 1e-3, "a shape")
	limb.hold(add(Marker3D.new(), {"position": limb.global_position}))
	await seconds(3)
	check_near(rad_to_deg(bodies[0].basis.x.angle_to(bodies[1].basis.x)), 30.0, 4.0, "it hangs at its hinge's limit")
	check_equal(bones[1].collision_layer, 0, "the rig's own is out of the way")
	knight.restore_all()
	check_equal(bones[1].collision_layer, 1, "and back")


func test_a_maimed_and_grafted_character_collapses_rests_and_gets_up_where_it_lies():
	add_floor()
	var knight = add_character(KNIGHT)
	var model = knight.get_parent()
	var head = marker_on(knight, "Head")
	knight.sever("Shin_L").free()
	knight.sever("UpperArm_R").free()
	knight.attach(add_character(OGRE, "walk", Vector3(9, 0, 0)).sever("r_arm"), "UpperArm_R")
	await seconds(0.3)
	var path = [head.global_position]
	var follow = func(time):
		for frame in time * 60:
			await frames(1)
			path.append(head.global_position)
	knight.ragdoll()
	knight.hit("Chest", head.global_position, Vector3(0, 0, -80))
	await follow.call(2)
	knight.sever("Forearm_L").queue_free()
	await follow.call(8)
	check(knight.is_ragdoll() and path[-1].y < 0.5 and path[-1].z < -0.3, "it fell backward: %s" % path[-1])
	check_near(path[-1], path[-60], 1e-4, "at rest")
	var fist = bone_position(graft_of(knight), "r_fist")
	check(fist.y > -0.05 and fist.y < 0.6, "its graft lies with it: %s" % fist)
	var heard = []
	knight.recovered.connect(heard.append.bind("recovered"))
	model.position = knight.get_ragdoll_position() * Vector3(1, 0, 1)
	knight.recover(1.0)
	await follow.call(1.2)
	check_equal([knight.is_ragdoll(), heard, bodies_of(model)], [false, ["recovered"], []], "afterwards")
	check_near(path[-1], bone_position(skeleton_of(model), "Head"), 1e-4, "back in its animation")
	var steps = range(1, path.size()).map(func(frame): return path[frame].distance_to(path[frame - 1]))
	check(steps.max() < 0.12, "it never jumps: %s m in a frame" % steps.max())


func test_a_ragdoll_has_the_characters_mass_and_passes_through_its_body():
	var owner_body = add(CharacterBody3D.new())
	add(CollisionShape3D.new(), {"shape": CapsuleShape3D.new(), "position": Vector3.UP}, owner_body)
	var ogre = add(DismemberableSkeleton.new(), {"mass": 120.0}, add(load(OGRE).instantiate(), {}, owner_body))
	var start = ogre.get_ragdoll_position()
	ogre.ragdoll(0.0)
	check_near(bodies_of(owner_body).reduce(func(sum, body): return sum + body.mass, 0.0), 120.0, 0.1, "its mass")
	await seconds(0.5)
	check_near(
		ogre.get_ragdoll_position(), start + Vector3.DOWN * 4.9 * (28.0 / 60.0) ** 2, 0.06, "free fall, as last drawn"
	)


func test_a_ragdolls_collider_leads_to_its_character():
	var knight = add_character(KNIGHT)
	var limb = knight.sever("Hand_L")
	knight.ragdoll()
	var colliders = [bodies_of(knight.get_parent())[2], bodies_of(limb)[0], null]
	var owners = colliders.map(func(collider): return DismemberableSkeleton.from_collider(collider))
	check_equal(owners, [knight, null, null], "their characters")


func test_a_limb_leaves_at_60_metres_a_second_at_most():
	var runner = add(CharacterBody3D.new(), {"velocity": Vector3.RIGHT * 5000.0})
	var knight = add_character(KNIGHT, "")
	knight.get_parent().reparent(runner)
	await frames(10)
	expect_message("Its body moves at 5000 m/s")
	for bone in ["Head", "Hand_L"]:
		check_near(bodies_of(knight.sever(bone))[0].linear_velocity, Vector3.RIGHT * 60.0, 0.01, "its velocity")


func test_a_limb_keeps_its_speed_through_a_time_scale_of_zero():
	var knight = add_character(KNIGHT, "")
	await frames(3)
	var limb = knight.sever("UpperArm_L")
	Engine.time_scale = 0.0
	limb.apply_impulse(Vector3.RIGHT * 3.0 * limb.get_mass())
	await frames(10)
	Engine.time_scale = 1.0
	await frames(3)
	check_near(bodies_of(limb)[0].linear_velocity.x, 3.0, 0.2, "its speed")


func test_limbs_and_ragdolls_outlast_a_stop_of_time_that_ends_during_a_tick():
	add_floor()
	var knight = add_character(KNIGHT, "")
	var limb = knight.sever("UpperArm_L")
	knight.ragdoll()
	for stop in [1, 6]:
		await seconds(0.5)
		Engine.time_scale = 0.0
		for tick in stop + 1:
			await get_tree().physics_frame
		Engine.time_scale = 1.0
	await seconds(0.5)
	for body in bodies_of(limb) + bodies_of(knight.get_parent()):
		check(body.position.length() < 3.0, "%s is at %s" % [body.name, body.position])


func test_a_heap_of_limbs_comes_to_rest():
	add_floor()
	var bodies = []
	for index in 6:
		bodies += bodies_of(add_character(KNIGHT, "", Vector3(0.03 * index, 0, 0)).sever("UpperArm_L"))
		await seconds(0.37)
	await seconds(20)
	check_equal(bodies.filter(func(body): return not body.sleeping).size(), 0, "bodies that are awake")
