extends "skinning.gd"


func _bodies(limb):
	return limb.find_children("*", "RigidBody3D", false, false)


func _forearm_length(limb):
	return bone_position(skeleton_of(limb), "Forearm_L").distance_to(bone_position(skeleton_of(limb), "Hand_L"))


func test_a_limb_falls_as_a_jointed_ragdoll_and_comes_to_rest():
	add_floor()
	var limb = add_character(KNIGHT).sever("UpperArm_L")
	var length = _forearm_length(limb)
	var bodies = _bodies(limb)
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
	var owner_body = add(CharacterBody3D.new())
	add(CollisionShape3D.new(), {"shape": CapsuleShape3D.new(), "position": Vector3.UP}, owner_body)
	var model = add(load(KNIGHT).instantiate(), {}, owner_body)
	var limb = add(DismemberableSkeleton.new(), {}, model).sever("Head")
	var start = limb.get_center_of_mass()
	await seconds(0.3)
	check_near(limb.get_center_of_mass(), start + Vector3.DOWN * 4.9 * 0.09, 0.06, "free fall")
	await seconds(1)
	check_equal([limb.get_parent(), _bodies(limb)[0].get_collision_exceptions().size()], [self, 0], "once clear")
