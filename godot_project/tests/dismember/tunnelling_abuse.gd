extends "barriers.gd"
## Nothing passes through a floor or a wall. This runs under both engines, with and without a physics thread.

const BONES = ["Hand_L", "Forearm_R", "UpperArm_L", "Head", "Foot_R", "Thigh_L"]


## Limbs of one knight, and then the knight as a ragdoll, each a step on from `start`. They ignore each other.
func _add_pieces(start, step):
	var knight = add_quiet_character(KNIGHT, start)
	knight.limb_collision_layer = 2
	var pieces = []
	for bone in BONES:
		pieces.append(knight.sever(bone))
		knight.restore_all()
		knight.get_parent().position += step
	knight.ragdoll(0.0)
	return pieces + [knight.get_parent()]


func _check_held_back(barrier, pieces, time, what):
	check_equal((await passing_through(barrier, pieces, time)).size(), 0, what + ": pieces that passed")
	for piece in pieces:
		var bodies = bodies_of(piece)
		var gaps = bodies.map(func(body): return center_of(body).distance_to(center_of(bodies[0])))
		check(gaps.max() < 1.8, "%s: no larger than the knight, at %s m" % [what, gaps.max()])
		piece.free()
	barrier.free()


func test_limbs_and_ragdolls_that_start_partly_in_a_floor_stay_on_it():
	for kind in KINDS:
		var barrier = add_barrier(kind)
		await frames(2)
		await _check_held_back(barrier, _add_pieces(Vector3(-6, -0.12, 0.3), Vector3(2.1, 0.011, 0)), 1.2, kind)


func test_nothing_passes_through_a_floor_or_a_wall_at_60_metres_a_second():
	for kind in KINDS:
		for transform in [Transform3D(), wall_transform()]:
			var barrier = add_barrier(kind, transform)
			await frames(2)
			var pieces = _add_pieces(transform * Vector3(0.3, 2, -6), transform.basis * Vector3(0, 0.17, 2.1))
			for index in pieces.size():
				var way = transform.basis * Vector3(0.2 * (index % 3), -1, 0).normalized()
				throw(pieces[index], 60.0 * way, Vector3(12, 9, 20) * (index % 2))
			await _check_held_back(barrier, pieces, 0.5, "%s facing %s" % [kind, transform.basis.y])


## In a step of 0.1 s, gravity alone takes a body through the floor.
func test_ragdolls_lie_down_and_do_not_hop_in_long_steps():
	for kind in ["trimesh", "thin box"]:
		for time_scale in [6.0, 10.0]:
			var barrier = add_barrier(kind)
			var knights = range(4).map(func(index): return add_quiet_character(KNIGHT, Vector3(3.1, 0, 0.4) * index))
			await frames(2)
			var standing = knights[0].get_bone_transform("Hips").origin.y
			Engine.time_scale = time_scale
			knights.map(func(knight): knight.ragdoll())
			await frames(60)
			var highest = 0.0
			for frame in 30:
				await frames(1)
				highest = max(highest, knights.map(func(knight): return knight.get_ragdoll_position().y).max())
			var what = "%s at a time scale of %s" % [kind, time_scale]
			check(highest < standing / 2.0, "%s: hips rose to %s m, and stood at %s m" % [what, highest, standing])
			await _check_held_back(barrier, knights.map(func(knight): return knight.get_parent()), 0.2, what)


func test_a_head_that_falls_along_a_grid_line_does_not_pass():
	for kind in ["trimesh", "height map"]:
		var barrier = add_barrier(kind)
		var knight = add_quiet_character(KNIGHT, Vector3.ZERO)
		var heads = []
		await frames(2)
		for index in 12:
			heads.append(knight.sever("Head"))
			knight.restore_all()
			heads[-1].position += Vector3(index - 6 + (index % 3 - 1) * 1e-6, 3.3, 0.4) - heads[-1].get_center_of_mass()
			throw(heads[-1], Vector3((1 - index % 3) * 2e-5, -60, 0))
		await _check_held_back(barrier, heads, 0.2, kind)


## Parts that slide along the floor into a wall are partly in both.
func test_nothing_leaves_a_room_by_its_corners():
	var box = make(BoxMesh.new(), {"size": Vector3(5, 4, 5), "flip_faces": true})
	var room = AABB(Vector3(-2.5, 0, -2.5), box.size).grow(0.03)
	var walls = add(StaticBody3D.new(), {"position": Vector3.UP * 2.0})
	add(CollisionShape3D.new(), {"shape": box.create_trimesh_shape()}, walls)
	await frames(2)
	var pieces = _add_pieces(Vector3(-1.5, 0, 0), Vector3(0.5, 0, 0))
	pieces += _add_pieces(Vector3(0, 0, -1.5), Vector3(0, 0, 0.5))
	var bodies = pieces.reduce(func(all, piece): return all + bodies_of(piece), [])
	var random = make(RandomNumberGenerator.new(), {"seed": 1})
	var escaped = {}
	for frame in 240:
		for piece in pieces if frame % 20 == 0 else []:
			var way = Vector3.RIGHT.rotated(Vector3.UP, random.randf() * TAU) + Vector3.DOWN * 0.3
			throw(piece, way.normalized() * random.randf_range(8.0, 60.0))
		await frames(1)
		for body in bodies.filter(func(each): return not room.has_point(center_of(each))):
			escaped[body.name] = true
	check_equal(escaped.keys(), [], "parts that left")


func test_copies_of_a_rigs_own_physical_bones_do_not_pass():
	var barrier = add_barrier("trimesh")
	var knight = add_quiet_character(KNIGHT, Vector3.ZERO)
	var simulator = add(PhysicalBoneSimulator3D.new(), {}, skeleton_of(knight.get_parent()))
	var shapes = {
		"UpperArm_L": make(CapsuleShape3D.new(), {"radius": 0.02, "height": 0.2}),
		"Forearm_L": make(BoxShape3D.new(), {"size": Vector3(0.2, 0.03, 0.03)}),
	}
	for bone in shapes:
		var settings = {"bone_name": bone, "body_offset": Transform3D(Basis(), Vector3.RIGHT * 0.12)}
		add(CollisionShape3D.new(), {"shape": shapes[bone]}, add(PhysicalBone3D.new(), settings, simulator))
	await frames(2)
	var limb = knight.sever("UpperArm_L")
	throw(limb, Vector3.DOWN * 60.0, Vector3.BACK * 20.0)
	await _check_held_back(barrier, [limb], 1.0, "an arm")


func test_masks_exceptions_and_disabled_shapes_let_a_limb_through():
	var barrier = add_barrier("trimesh")
	var knight = add_quiet_character(KNIGHT, Vector3.ZERO)
	var limbs = ["Hand_L", "Hand_R", "Head", "Foot_L"].map(knight.sever)
	var ground = barrier.get_child(0)
	bodies_of(limbs[0])[0].collision_mask = 2
	bodies_of(limbs[1])[0].add_collision_exception_with(ground)
	ground.add_collision_exception_with(bodies_of(limbs[2])[0])
	bodies_of(limbs[3])[0].get_child(0).disabled = true
	for limb in limbs:
		throw(limb, Vector3.DOWN * 20.0)
	check_equal((await passing_through(barrier, limbs, 0.3)).size(), 4, "limbs that passed")


func test_limbs_that_fall_out_of_the_level_by_their_mask_say_so_once():
	add_barrier("trimesh").get_child(0).collision_layer = 4
	var knight = add_quiet_character(KNIGHT, Vector3.ZERO)
	expect_message("that is on layer 3, and `limb_collision_mask` has layer 1")
	for bone in ["Hand_L", "Hand_R"]:
		throw(knight.sever(bone), Vector3.DOWN * 40.0)
	await seconds(1.5)


func test_a_teleport_is_not_undone_but_one_into_the_floor_ends_on_it():
	var barrier = add_barrier("trimesh")
	var knight = add_quiet_character(KNIGHT, Vector3.ZERO)
	var limbs = ["Hand_L", "Hand_R", "Head", "Thigh_L"].map(knight.sever)
	var hand = add(Marker3D.new(), {"position": limbs[2].position})
	await frames(3)
	limbs[0].position.y = -2.0
	bodies_of(limbs[1])[0].position.y = -2.0
	limbs[2].hold(hand)
	create_tween().tween_property(hand, "position:y", -2.0, 0.4)
	limbs[3].position = Vector3(5, 0.02, 0)
	await seconds(0.8)
	check_equal(limbs.map(func(limb): return limb.get_center_of_mass().y < -1.0), [true, true, true, false], "below")
	check_equal(await passing_through(barrier, [limbs[3]], 0.1), [], "any part of the leg")


func test_a_limb_in_a_fast_vehicle_is_not_put_outside_it():
	var cabin = add(AnimatableBody3D.new())
	add(CollisionShape3D.new(), {"shape": make(BoxShape3D.new(), {"size": Vector3(0.02, 40, 40)})}, cabin)
	var limb = add_quiet_character(KNIGHT, Vector3(0, 0, 30)).sever("Hand_L")
	bodies_of(limb)[0].linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	for tick in 20:
		await get_tree().physics_frame
		if tick == 4:
			limb.position = cabin.position + Vector3.RIGHT * 0.3
			throw(limb, Vector3.RIGHT * 30.0)
		cabin.position += Vector3.RIGHT * 0.5
	check(limb.get_center_of_mass().x > cabin.position.x - 0.5, "it is ahead of the back wall")
	check_near(bodies_of(limb)[0].linear_velocity.x, 30.0, 0.5, "its speed")
