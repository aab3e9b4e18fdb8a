extends "skinning.gd"
## Limbs and ragdolls in a level that moves, streams out, or runs on worker threads.

var _level
var _knight
var _limb
var _hips


func _add_level(ground_class = StaticBody3D):
	_level = add(Node3D.new())
	var ground = add(ground_class.new(), {"position": Vector3(0, -0.5, 0)}, _level)
	add(CollisionShape3D.new(), {"shape": make(BoxShape3D.new(), {"size": Vector3(30, 1, 30)})}, ground)


func _add_knight(parent, position = Vector3.ZERO):
	var model = add(load(KNIGHT).instantiate(), {"position": position}, parent)
	return add(DismemberableSkeleton.new(), {}, model)


## A loose arm, and a ragdoll 3 m from it.
func _add_casualties(parent):
	_knight = _add_knight(parent, Vector3(3, 0, 0))
	_hips = marker_on(_knight, "Hips")
	var other = _add_knight(parent)
	await frames(2)
	_limb = other.sever("UpperArm_L")
	other.get_parent().free()
	_knight.ragdoll(0.0)


func _bodies():
	return bodies_of(_limb) + bodies_of(_knight.get_parent())


func _fall_asleep():
	for attempt in 30:
		await seconds(0.5)
		if _bodies().all(func(body): return body.sleeping):
			break
	await frames(3)
	check(_bodies().all(func(body): return body.sleeping), "they sleep")


func _positions_in(node):
	return (_bodies() + [_limb, _hips]).map(func(each): return node.to_local(each.global_position))


func _farthest(before, after):
	return range(before.size()).map(func(index): return before[index].distance_to(after[index])).max()


func test_sleeping_limbs_and_ragdolls_follow_an_origin_shift_with_no_jolt():
	_add_level()
	await _add_casualties(_level)
	await _fall_asleep()
	var shifts = [Vector3(-1000, 0, 0), Vector3(0, -200, 0), Vector3(0.5, 0, 0)].map(Transform3D.IDENTITY.translated)
	shifts.append(Transform3D(Basis(Vector3.UP, 2.0), Vector3(0, 200, 0)))
	for index in shifts.size():
		var before = _positions_in(_level)
		var center = _level.to_local(_limb.get_center_of_mass())
		await (get_tree().physics_frame if index % 2 else get_tree().process_frame)
		_level.transform = shifts[index] * _level.transform
		if index == 0:
			check_near(_level.to_local(_limb.get_center_of_mass()), center, 1e-3, "the limb, at once")
			check_near(_level.to_local(_knight.get_ragdoll_position()), before[-1], 1e-3, "the ragdoll, at once")
		var worst = 0.0
		for frame in 30:
			await frames(1)
			if frame > 0:
				worst = maxf(worst, _farthest(before, _positions_in(_level)))
		check(worst < 0.002, "shift %d moved a part by %.3f m in the level" % [index, worst])
	await _fall_asleep()


func test_a_ragdoll_is_drawn_in_the_shifted_level_before_the_next_tick():
	_add_level()
	await _add_casualties(_level)
	await _fall_asleep()
	var before = _level.to_local(_hips.global_position)
	var skeleton = skeleton_of(_knight.get_parent())
	_level.position.x = 500.0
	await skeleton.skeleton_updated
	check_near(_level.to_local(bone_position(skeleton, "Hips")), before, 1e-3, "the hips")


func test_a_flying_limb_keeps_its_course_through_a_shift_across_a_wall():
	_add_level()
	var wall = add(StaticBody3D.new(), {"position": Vector3(0, 20, -1)}, _level)
	add(CollisionShape3D.new(), {"shape": make(BoxShape3D.new(), {"size": Vector3(30, 40, 0.1)})}, wall)
	var limb = _add_knight(_level, Vector3(0, 20, 0)).sever("Head")
	await seconds(0.2)
	await get_tree().physics_frame
	var body = bodies_of(limb)[0]
	var start = limb.get_center_of_mass()
	var speed = body.linear_velocity.y
	# The wall then lies between where the limb was and where it is.
	_level.position.z += 1.5
	for tick in 12:
		await get_tree().physics_frame
	var expected = start + Vector3.UP * (speed * 0.2 - 4.9 * 0.2 * (0.2 + 1.0 / 60.0))
	check_near(_level.to_local(limb.get_center_of_mass()), expected, 0.03, "free fall")


func test_a_held_limb_is_not_whipped_by_a_shift():
	_add_level()
	var limb = _add_knight(_level).sever("UpperArm_L")
	limb.hold(add(Marker3D.new(), {"position": Vector3(4, 2, 0)}, _level))
	await seconds(4)
	var before = limb.get_center_of_mass()
	_level.position.x -= 300.0
	var worst = 0.0
	for frame in 20:
		await frames(1)
		worst = maxf(worst, _level.to_local(limb.get_center_of_mass()).distance_to(before))
	check(worst < 0.05, "it swung by %.3f m" % worst)


func test_they_follow_a_game_that_shifts_each_node_of_the_level():
	_add_level()
	await _add_casualties(_level)
	await _fall_asleep()
	var ground = _level.get_child(0)
	var before = _positions_in(ground)
	for node in _level.get_children():
		node.global_position.x -= 1000.0
	await seconds(0.5)
	check_near(_farthest(before, _positions_in(ground)), 0.0, 0.005, "their drift on the ground")


func test_a_ragdoll_high_up_or_over_a_void_follows_such_a_game_too():
	_add_level()
	var knights = [Vector3(0, 200, 0), Vector3(100, 0, 0)].map(func(at): return _add_knight(_level, at))
	await frames(2)
	knights.map(func(knight): knight.ragdoll(0.0))
	await seconds(0.3)
	for node in _level.get_children():
		node.global_position.z -= 1000.0
	await seconds(0.2)
	for knight in knights:
		check_near(knight.get_ragdoll_position().z, -1000.0, 1.0, "its hips")


func test_a_ragdoll_stays_when_only_its_character_moves():
	_add_level()
	await _add_casualties(_level)
	await _fall_asleep()
	var before = _positions_in(_level)
	for offset in [0.3, 8.0]:
		_knight.get_parent().position.z += offset
		await frames(3)
		check_near(_farthest(before, _positions_in(_level)), 0.0, 1e-3, "their drift")


func test_a_level_that_is_a_moving_platform_carries_them_once_only():
	_add_level(AnimatableBody3D)
	_level.get_child(0).sync_to_physics = false
	await _add_casualties(_level)
	await seconds(3)
	var before = _level.to_local(_limb.get_center_of_mass())
	for tick in 120:
		await get_tree().physics_frame
		_level.position.x += 0.5 / 60.0
	check_near(_level.to_local(_limb.get_center_of_mass()), before, 0.15, "the limb on the deck")


func test_they_outlast_the_level_leaving_the_tree():
	_add_level()
	await _add_casualties(_level)
	await _fall_asleep()
	var before = _positions_in(_level)
	var lifetime = _limb.lifetime
	remove_child(_level)
	await seconds(1)
	_level.position = Vector3(40, -60, 0)
	add_child(_level)
	check_equal(_limb.lifetime, lifetime, "its lifetime stood still")
	await seconds(0.5)
	check_near(_farthest(before, _positions_in(_level)), 0.0, 0.02, "their drift in the level")
	check(_knight.is_ragdoll(), "it is still limp")
	await _fall_asleep()
	var height = _limb.get_center_of_mass().y
	_limb.apply_impulse(Vector3.UP * 4.0 * _limb.get_mass())
	await seconds(0.3)
	check(_limb.get_center_of_mass().y > height + 0.4, "an impulse wakes it")


func test_a_joint_keeps_its_limits_when_it_comes_back_into_the_tree():
	_add_level()
	var knight = _add_knight(_level)
	var simulator = add(PhysicalBoneSimulator3D.new(), {}, skeleton_of(knight.get_parent()))
	var offset = Transform3D(Basis(), Vector3.RIGHT * 0.12)
	for name in ["UpperArm_L", "Forearm_L"]:
		var settings = {"bone_name": name, "joint_type": PhysicalBone3D.JOINT_TYPE_HINGE, "body_offset": offset}
		var bone = add(PhysicalBone3D.new(), settings, simulator)
		add(CollisionShape3D.new(), {"shape": make(BoxShape3D.new(), {"size": Vector3(0.24, 0.1, 0.1)})}, bone)
		bone.joint_offset = offset.inverse()
		for limit in [["enabled", true], ["lower", -30.0], ["upper", 30.0]]:
			bone.set("joint_constraints/angular_limit_" + limit[0], limit[1])
	await frames(2)
	var limb = knight.sever("UpperArm_L")
	var bodies = bodies_of(limb)
	limb.hold(add(Marker3D.new(), {"position": limb.global_position}, _level))
	await seconds(1.5)
	remove_child(_level)
	add_child(_level)
	await seconds(2)
	check_near(rad_to_deg(bodies[0].basis.x.angle_to(bodies[1].basis.x)), 30.0, 4.0, "it hangs at its hinge's limit")


func test_a_sleeping_ragdoll_hides_its_animation_and_wakes_when_a_part_is_pushed():
	_add_level()
	await _add_casualties(_level)
	var hand = marker_on(_knight, "Hand_L")
	await _fall_asleep()
	var lying = hand.global_position
	player_of(_knight.get_parent()).play("walk")
	await seconds(0.4)
	check_near(hand.global_position, lying, 1e-4, "as it is drawn")
	check_near(_knight.get_bone_transform("Hand_L").origin, lying, 1e-4, "as it is told")
	var arm = bodies_of(_knight.get_parent()).filter(func(body): return body.name == "Forearm_L")[0]
	arm.apply_central_impulse(Vector3.UP * 6.0 * arm.mass)
	var moved = 0.0
	for frame in 15:
		await frames(1)
		moved = maxf(moved, hand.global_position.distance_to(lying))
	check(moved > 0.05, "the hand moved by %.3f m" % moved)
	await _fall_asleep()
	_knight.recover(0.1)
	await seconds(0.3)
	check(_hips.global_position.y > 0.7, "it stands again")


func test_a_sleeping_ragdoll_is_skinned_again_only_when_it_has_to_be():
	_add_level()
	await _add_casualties(_level)
	await _fall_asleep()
	var skeleton = skeleton_of(_knight.get_parent())
	var lying = _hips.global_position
	var drawn = []
	skeleton.skeleton_updated.connect(func(): drawn.append(bone_position(skeleton, "Hips")))
	await frames(64)
	check(drawn.size() <= 4, "%d updates in 64 frames" % drawn.size())
	check_near(_knight.get_ragdoll_position(), lying, 1e-4, "the hips, as they are told")
	skeleton.set_bone_pose_scale(skeleton.find_bone("Head"), Vector3.ONE * 1.1)
	await frames(3)
	var head = marker_on(_knight, "Head")
	await frames(2)
	check(head.global_position.y < 0.6, "a new attachment lies with it")
	var look = add(LookAtModifier3D.new(), {"bone_name": "Head", "active": false}, skeleton)
	look.target_node = _limb.get_path()
	await frames(3)
	look.active = true
	await frames(3)
	check_near(drawn.map(lying.distance_to).max(), 0.0, 1e-4, "the hips, in each update")


func test_a_character_in_a_threaded_process_group_bleeds_falls_and_carries_its_graft():
	_add_level()
	_level.process_thread_group = Node.PROCESS_THREAD_GROUP_SUB_THREAD
	await _add_casualties(_level)
	_knight.sever("UpperArm_R").free()
	_knight.attach(_add_knight(_level, Vector3(-5, 0, 0)).sever("UpperArm_R"), "UpperArm_R")
	var own_hand = marker_on(_knight, "Hand_R")
	var grafted_hand = add(BoneAttachment3D.new(), {"bone_name": "Hand_R"}, graft_of(_knight))
	_knight.hit("Chest", _hips.global_position + Vector3.UP * 0.4, Vector3(0, 0, -80))
	await seconds(0.4)
	check_near(grafted_hand.global_position, own_hand.global_position, 1e-3, "the graft, in the fall")
	await _fall_asleep()
	check(_hips.global_position.y < 0.5 and _limb.get_center_of_mass().y < 0.3, "they lie on the floor")
	check_near(_knight.get_ragdoll_position(), _hips.global_position, 1e-3, "the hips")


func test_a_call_from_a_worker_is_refused():
	_add_level()
	await _add_casualties(_level)
	for call in [_knight.sever.bind("Head"), _limb.sever.bind("Hand_L")]:
		expect_message("It works on the main thread only")
		var thread = Thread.new()
		thread.start(call)
		check_equal(thread.wait_to_finish(), null, "the limb")
	check(not _knight.is_severed("Head"), "nothing was cut")
