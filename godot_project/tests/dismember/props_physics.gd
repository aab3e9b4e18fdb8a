extends "dividing.gd"


func _add_prop(body, mesh, properties = {}):
	add(body, properties)
	add(MeshInstance3D.new(), {"mesh": mesh}, body)
	add(CollisionShape3D.new(), {"shape": mesh.create_convex_shape()}, body)
	return add(CuttableProp.new(), {}, body)


func _cube(size = Vector3.ONE):
	return make(BoxMesh.new(), {"size": size})


func test_pieces_have_their_share_of_mass_and_the_velocity_of_their_place():
	var motion = {"mass": 40.0, "linear_velocity": Vector3.RIGHT, "angular_velocity": Vector3.UP * 2.0}
	var prop = _add_prop(RigidBody3D.new(), _cube(), motion)
	var pieces = prop.cut(Plane(Vector3.RIGHT, 0.25))
	check(pieces.size() == 2 and pieces[0] == prop.get_parent(), "the body and a new one")
	for index in 2:
		var middle = [-0.125, 0.375][index]
		check_near(pieces[index].mass, [30.0, 10.0][index], 0.01, "the mass")
		check_near(volume(skin_of(pieces[index], true)), [0.75, 0.25][index], 1e-3, "the volume")
		check_near(pieces[index].linear_velocity, Vector3(1, 0, -2.0 * middle), 1e-3, "the velocity")
	check_equal(CuttableProp.from_collider(pieces[1]).cut(Plane(Vector3.UP, 0.0)).size(), 2, "a piece, cut again")
	prop.restore_all()
	await frames(2)
	check_equal([bodies_of(self).size(), pieces[0].mass, pieces[0].get_child_count()], [1, 40.0, 3], "restored")


func test_a_scaled_pillar_keeps_its_foot_and_its_top_slides_off():
	add_floor()
	var place = {"position": Vector3.UP, "scale": Vector3.ONE * 2.0}
	var prop = _add_prop(StaticBody3D.new(), _cube(Vector3(0.2, 1, 0.2)), place)
	prop.get_parent().physics_material_override = make(PhysicsMaterial.new(), {"friction": 0.2})
	var tops = prop.cut(Plane(Vector3(1, 1, 0).normalized(), Vector3.UP * 0.8))
	check_equal(tops.size(), 1, "pieces")
	check_near(tops[0].mass, 600.0 * 0.16 * 1.2, 0.1, "the mass of the top")
	await seconds(3)
	var lying = bounds(skin_of(tops[0]))
	check(lying.position.y > -0.03 and lying.position.y < 0.03, "the top is on the floor: %s" % lying)
	var ray = PhysicsRayQueryParameters3D.create(Vector3.UP * 3.0, Vector3.ZERO, 1, [tops[0].get_rid()])
	var hit = prop.get_world_3d().direct_space_state.intersect_ray(ray)
	check_near(hit.position.y, 0.8, 0.01, "the height of the stump")


func test_a_ring_that_is_cut_flat_lets_a_ball_through_and_has_a_ring_for_a_cap():
	add_floor()
	var torus = make(TorusMesh.new(), {"inner_radius": 0.5, "outer_radius": 0.9})
	var prop = _add_prop(RigidBody3D.new(), torus, {"position": Vector3.UP * 0.2, "mass": 20.0})
	prop.cap_material = StandardMaterial3D.new()
	var halves = prop.cut(Plane(Vector3.UP, 0.2))
	check_near(area(caps_of(halves[1])), PI * (0.81 - 0.25), 0.02, "the cap's area")
	var ball = add(RigidBody3D.new(), {"position": Vector3.UP})
	add(CollisionShape3D.new(), {"shape": make(SphereShape3D.new(), {"radius": 0.15})}, ball)
	await seconds(2)
	check_near(ball.position.y, 0.15, 0.03, "the ball lies on the floor")
	check_near(bounds(skin_of(halves[1])).get_center().y, 0.2, 0.15, "the halves lie on each other")


func test_pieces_float_by_their_density():
	add(WaterVolume.new(), {"size": Vector3(12, 4, 12)})
	var prop = _add_prop(RigidBody3D.new(), _cube(Vector3(2, 0.4, 1)), {"mass": 200.0})
	var pieces = prop.cut(Plane(Vector3.RIGHT, 0.2))
	pieces[1].position.x += 1.0
	await seconds(8)
	for piece in pieces:
		check_near(bounds(skin_of(piece)).position.y, -0.1, 0.01, "the draft at 250 kg/m³")


func test_an_imported_hull_is_cut_and_a_peer_and_a_save_follow():
	var props = []
	for copy in 3:
		var model = load_model("hulls/rowing_boat.glb")
		if not model:
			return
		var body = add(RigidBody3D.new(), {"mass": 50.0, "position": Vector3.BACK * 40.0 * copy})
		body.add_child(model)
		props.append(add(CuttableProp.new(), {}, body))
	props[0].change_made.connect(func(record): check_equal(props[1].apply_change(record), OK, "the peer's cut"))
	var before = skin_of(props[0].get_parent())
	for piece in props[0].cut(Plane(Vector3.RIGHT, bounds(before).get_center())):
		CuttableProp.from_collider(piece).cut(Plane(Vector3.BACK, bounds(before).get_center()))
	check_equal(props[2].load_state(props[0].save_state()), OK, "the load")
	for prop in props:
		var bodies = [prop.get_parent()] + Array(prop.get_pieces())
		check_equal(bodies.size(), props[0].get_pieces().size() + 1, "bodies")
		check_near(bodies.reduce(func(sum, it): return sum + area(skin_of(it)), 0.0) / area(before), 1.0, 0.003, "the area")
		check_near(bodies.reduce(func(sum, it): return sum + it.mass, 0.0), 50.0, 0.5, "the mass")
	check(props[0].get_pieces().size() >= 3, "it is in quarters")


func test_a_hundred_cuts_keep_to_the_budget_and_make_no_speck():
	var prop = _add_prop(StaticBody3D.new(), _cube(), {})
	prop.piece_budget = 10
	for plane in [Plane(Vector3.UP, 0.5), Plane(Vector3.DOWN, 0.5), Plane(Vector3.UP, 0.4999), Plane(Vector3.UP, 3.0)]:
		check_equal(prop.cut(plane), [], "pieces from %s" % plane)
	for step in 100:
		for piece in prop.cut(Plane(Vector3(0.02 * sin(step), 1, 0.02 * cos(step)).normalized(), 0.49 - 0.008 * step)):
			check(bounds(skin_of(piece, true)).size.length() > 0.015 and piece.mass > 0.0, "no speck")
	await frames(3)
	check_equal(bodies_of(self).size(), 10, "pieces")


func test_a_wrong_set_up_and_a_strangers_text_are_refused():
	["no physics body", "no physics body", "cut short", "no saved state"].map(expect_message)
	check_equal(add(CuttableProp.new()).cut(Plane(Vector3.UP, 0.0)), [], "pieces with no body")
	var prop = _add_prop(RigidBody3D.new(), _cube())
	check_equal([prop.apply_change("{"), prop.load_state("[1]")], [ERR_PARSE_ERROR, ERR_PARSE_ERROR], "errors")
	await frames(2)


func test_an_impulse_right_after_a_cut_meets_the_new_mass():
	var prop = _add_prop(RigidBody3D.new(), _cube(), {"mass": 400.0, "gravity_scale": 0.0, "collision_mask": 0})
	await frames(2)
	var pieces = prop.cut(Plane(Vector3.RIGHT, 0.1))
	pieces.map(func(piece): piece.apply_central_impulse(Vector3.UP * piece.mass))
	await frames(2)
	pieces.map(func(piece): check_near(piece.linear_velocity, Vector3.UP, 0.02, "the velocity"))


func test_it_can_be_cut_in_an_areas_signal():
	var prop = _add_prop(StaticBody3D.new(), _cube())
	var area = add(Area3D.new(), {"position": Vector3.UP * 5.0})
	add(CollisionShape3D.new(), {"shape": BoxShape3D.new()}, area)
	var chop = func(_body): prop.cut(Plane(Vector3.UP, -0.2)).map(func(piece): piece.queue_free())
	area.body_entered.connect(chop, CONNECT_ONE_SHOT)
	area.position = Vector3.ZERO
	await frames(10)
	var hit = prop.get_world_3d().direct_space_state.intersect_ray(
		PhysicsRayQueryParameters3D.create(Vector3.UP, Vector3.DOWN)
	)
	check_near(hit.position.y, -0.2, 0.01, "the top of its shapes")


func test_a_pool_a_copy_and_a_peer_get_it_whole():
	var still = {"mass": 8.0, "gravity_scale": 0.0, "collision_mask": 0}
	var props = [_add_prop(RigidBody3D.new(), _cube(), still), _add_prop(RigidBody3D.new(), _cube(), still)]
	var body = props[0].get_parent()
	var size_of = func(it): return [snappedf(volume(skin_of(it, true)), 0.01), snappedf(it.mass, 0.01)]
	props[0].change_made.connect(props[1].apply_change)
	props[0].cut(Plane(Vector3.UP, 0.25))
	var state = props[0].save_state()
	var copy = add(body.duplicate())
	remove_child(body)
	props[0].restore_all()
	await frames(2)
	check_equal([copy, props[1].get_parent()].map(size_of), [[1.0, 8.0], [1.0, 8.0]], "the copy and the peer")
	check_equal([copy.get_child_count(), copy.get_child(1).disabled], [3, false], "the copy's shapes")
	check_equal([body.mass, props[0].load_state(state), props[0].save_state()], [8.0, OK, state], "in the pool")
	add_child(body)
	await frames(2)
	check_equal([body, props[0].get_pieces()[0]].map(size_of), [[0.75, 6.0], [0.25, 2.0]], "as loaded")


func test_thin_pieces_that_are_thrown_down_stay_on_a_trimesh_floor():
	var ground = make(PlaneMesh.new(), {"size": Vector2(60, 60), "subdivide_width": 20, "subdivide_depth": 20})
	add(CollisionShape3D.new(), {"shape": ground.create_trimesh_shape()}, add(StaticBody3D.new()))
	var prop = _add_prop(StaticBody3D.new(), _cube(Vector3(0.3, 1, 0.3)), {"position": Vector3.UP * 3.0})
	for step in 8:
		var slab = prop.cut(Plane(Vector3.UP, 3.47 - 0.03 * step))[0]
		slab.position.x += 1.0 + step
		slab.linear_velocity = Vector3.DOWN * (10.0 + 3.0 * step)
	await seconds(3)
	var heights = prop.get_pieces().map(func(slab): return snappedf(bounds(skin_of(slab)).end.y, 0.01))
	check(heights.size() == 8 and heights.min() > 0.0, "their tops: %s" % [heights])
