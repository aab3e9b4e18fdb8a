extends "ground.gd"

const THREAD = {"width": 0.01}


func _lands_at(root, height):
	return func(): return root.get_falls().size() > 0 and absf(landing_height(root) - height) < 0.01


func _add_grid():
	var library = MeshLibrary.new()
	library.create_item(0)
	library.set_item_shapes(0, [box(Vector3.ONE), Transform3D.IDENTITY])
	library.create_item(1)
	library.set_item_shapes(1, [box(Vector3(1, 0.5, 1)), Transform3D(Basis(), Vector3.DOWN / 4)])
	var grid = add(GridMap.new(), {"mesh_library": library, "cell_size": Vector3.ONE})
	add(WaterCatcher3D.new(), {"name": "Catcher"}, grid)
	return grid


func test_every_shape_catches_on_every_kind_of_body():
	var roof = [Vector3(-1, 0, -1), Vector3(1, 0, -1), Vector3(-1, 0, 1), Vector3(1, 0, 1), Vector3.UP]
	var hill = PackedFloat32Array([0, 0, 0, 0, 1, 0, 0, 0, 0])
	# Each with its height at x = 0.3.
	var shapes = [
		[box(Vector3(2, 1, 2)), 0.5],
		[make(SphereShape3D.new(), {"radius": 0.5}), 0.4],
		[make(CapsuleShape3D.new(), {"radius": 0.5, "height": 2.0}), 0.9],
		[make(CylinderShape3D.new(), {"radius": 0.5, "height": 1.2}), 0.6],
		[make(ConvexPolygonShape3D.new(), {"points": roof}), 0.7],
		[concave(ground_faces(2, 1.0, func(x, _z): return 1.0 - absf(x))), 0.7],
		[make(HeightMapShape3D.new(), {"map_width": 3, "map_depth": 3, "map_data": hill}), 0.7],
	]
	var place = Vector3.ZERO
	for kind in [StaticBody3D, AnimatableBody3D, RigidBody3D, CharacterBody3D]:
		for case in shapes:
			place.x += 30
			var spring = THREAD.merged({"position": place + Vector3(0.3, 2, 0)})
			var root = add_root(spring.merged({"flow": TRICKLE}))
			var body = add_body(case[0], place, true, self, kind.new())
			var drain = add_drain(place + Vector3.DOWN * 2, 20.0)
			var what = "%s on %s" % [case[0].get_class(), body.get_class()]
			check_equal(landing(root), body, what)
			check_near(root.get_falls()[0].to - place, Vector3(0.3, case[1], 0), 0.01, what)
			check_near(drain.get_inflow(), TRICKLE, 0.001 * TRICKLE, "the trickle off " + what)
			root.free()
			root = add_root(spring)
			check_equal(landing(root), body, what)
			check_near(drain.get_inflow(), FLOW, 0.001 * FLOW, "what runs off " + what)


func test_water_runs_down_a_world_boundary_as_far_as_its_reach():
	var root = add_root({"reach": 6.0})
	var plane = Plane(Vector3(0.6, 0.8, 0))
	add_body(make(WorldBoundaryShape3D.new(), {"plane": plane}), Vector3.DOWN / 2)
	check_near(landing_height(root), -0.5, 0.01, "the landing")
	var downhill = Vector3(0.8, -0.6, 0)
	var is_wet = func(distance):
		return range(-20, 21).any(func(z): return root.has_water_at(Vector3(0, -0.5, z * 0.05) + downhill * distance))
	# Reach is measured on the level, so it ends 7.5 m down this slope.
	check_equal([-2.0, 7.0, 8.5].map(is_wet), [false, true, false], "uphill, within reach and beyond it")


func test_a_height_map_that_is_not_square_lies_as_the_engine_has_it():
	seed(3)
	var heights = PackedFloat32Array(range(35).map(func(_index): return randf()))
	var shape = make(HeightMapShape3D.new(), {"map_width": 7, "map_depth": 5, "map_data": heights})
	var ground = add_body(shape, Vector3.ZERO, false)
	ground.rotation.y = 0.3
	await frames(2)
	for index in 12:
		var from = Vector3(randf_range(-2, 2), 2, randf_range(-1, 1))
		var ray = PhysicsRayQueryParameters3D.create(from, from + Vector3.DOWN * 3)
		var hit = ground.get_world_3d().direct_space_state.intersect_ray(ray)
		check_near(add_root(THREAD.merged({"position": from})).get_falls()[0].to, hit.position, 0.02, "a ray")


func test_a_csg_hollow_holds_what_was_subtracted_and_follows_edits():
	var block = add(CSGBox3D.new(), {"size": Vector3(2, 1, 2), "use_collision": true})
	var hollow = {"size": Vector3(1, 1, 1), "position": Vector3.UP / 2, "operation": CSGShape3D.OPERATION_SUBTRACTION}
	hollow = add(CSGBox3D.new(), hollow, block)
	var catcher = add(WaterCatcher3D.new(), {}, block)
	var drain = add_drain(Vector3.DOWN * 2)
	var root = add_root()
	check_near(catcher.get_stored_volume(), 0.5, 0.015, "prewarmed")
	check_near(drain.get_inflow(), FLOW, 0.001 * FLOW, "the overflow")
	await check_settles(root, 15.0)
	check_near(drain.get_inflow(), FLOW, 0.001 * FLOW, "the steady overflow")
	hollow.size.x = 1.5
	await seconds(5)
	check_near(catcher.get_stored_volume(), 0.75, 0.025, "a wider hollow")
	hollow.size.y = 3
	await check_soon(func(): return landing(root) == drain.get_parent(), "through a hole")
	hollow.free()
	await check_soon(_lands_at(root, 0.5), "with the hole gone")
	block.use_collision = false
	await check_soon(func(): return landing(root) == drain.get_parent(), "with no collision")


func test_no_pool_is_left_inside_a_csg_hollow_that_is_filled_in():
	var block = add(CSGBox3D.new(), {"size": Vector3(2, 2, 2), "position": Vector3.DOWN, "use_collision": true})
	var hollow = add(CSGBox3D.new(), {"position": Vector3.UP, "operation": CSGShape3D.OPERATION_SUBTRACTION}, block)
	var catcher = add(WaterCatcher3D.new(), {}, block)
	add_root()
	await seconds(1)
	hollow.position.y += 0.3
	await seconds(8)
	check_near(catcher.get_stored_volume(), 0.2, 0.01, "with its floor raised")
	hollow.free()
	await seconds(8)
	check_near(catcher.get_stored_volume(), 0.0, 0.01, "with no hollow")


func test_an_overflow_is_no_wider_than_the_notch_that_it_leaves_by():
	var bowl = add(CSGSphere3D.new(), {"radius": 1.55, "radial_segments": 36, "rings": 20, "use_collision": true})
	var cut = func(shape, at): add(shape, {"position": at, "operation": CSGShape3D.OPERATION_SUBTRACTION}, bowl)
	cut.call(make(CSGSphere3D.new(), {"radius": 1.5, "radial_segments": 36, "rings": 20}), Vector3.UP * 0.15)
	cut.call(make(CSGBox3D.new(), {"size": Vector3(4, 3, 4)}), Vector3.UP * 0.9)
	cut.call(make(CSGBox3D.new(), {"size": Vector3(0.6, 0.6, 1)}), Vector3(0, -0.45, 1.3))
	# As a weir, the notch passes 1.7·b·h^1.5, or 0.06 m³/s, before the water is over the rim.
	var root = add_root({"flow": 0.03, "catch_all": true})
	await seconds(2)
	var is_wet = func(x): return range(20).any(func(z): return root.has_water_at(Vector3(x, -0.9, 1.2 + 0.03 * z)))
	check_equal([-0.5, -0.15, 0.15, 0.5].map(is_wet), [false, true, true, false], "under the notch and beside it")


func test_a_grid_map_follows_its_cells_and_its_library():
	var grid = _add_grid()
	grid.position = Vector3(-0.5, -3, -0.5)
	grid.set_cell_item(Vector3i.ZERO, 0)
	var root = add_root()
	check_equal(landing(root), null, "before the engine has made the cells' bodies")
	await frames(1)
	check_equal(landing(root), grid, "the collider")
	check_near(landing_height(root), -2.0, 0.01, "the landing")
	await check_settles(root, 15.0)
	grid.set_cell_item(Vector3i(0, 2, 0), 1)
	await check_soon(_lands_at(root, -0.5), "a painted half block")
	grid.set_cell_item(Vector3i(0, 2, 0), 1, grid.get_orthogonal_index_from_basis(Basis(Vector3.RIGHT, PI)))
	await check_soon(_lands_at(root, 0.0), "turned over")
	grid.set_cell_item(Vector3i(0, 2, 0), GridMap.INVALID_CELL_ITEM)
	await check_soon(_lands_at(root, -2.0), "erased")
	grid.mesh_library.get_item_shapes(0)[0].size.y = 2
	await check_soon(_lands_at(root, -1.5), "a resized shape")
	grid.mesh_library.set_item_shapes(0, [box(Vector3(1, 3, 1)), Transform3D.IDENTITY])
	await check_soon(_lands_at(root, -1.0), "another shape in the library")
	grid.clear()
	await check_soon(func(): return landing(root) == null, "cleared")


func test_a_basin_of_cells_holds_its_volume_and_drains_where_one_is_erased():
	var grid = _add_grid()
	grid.position = Vector3(-1.5, -1, -1.5)
	for index in 18:
		var cell = Vector3i(index % 3, floori(index / 9.0), floori(index / 3.0) % 3)
		grid.set_cell_item(cell, GridMap.INVALID_CELL_ITEM if cell == Vector3i.ONE else 0)
	var root = add_root()
	await frames(1)
	check_near(grid.get_node("Catcher").get_stored_volume(), 1.0, 0.03, "one cell")
	root.emitting = false
	await seconds(1)
	grid.set_cell_item(Vector3i(2, 1, 1), GridMap.INVALID_CELL_ITEM)
	await check_soon(func(): return root.get_water_balance().stored < 0.05, "it drains", 20.0)


func test_edited_cells_are_found_however_far_the_water_falls_past_the_map():
	var grid = _add_grid()
	grid.cell_size = Vector3.ONE * 0.25
	grid.cell_scale = 0.25
	grid.position = Vector3(-0.125, -1.25, -0.125)
	add_root({"position": Vector3(3, 2, 0), "width": 4.0, "reach": 200.0})
	grid.set_cell_item(Vector3i.ZERO, 0)
	var root = add_root(THREAD)
	await seconds(1)
	grid.set_cell_item(Vector3i.ZERO, 1)
	await check_soon(_lands_at(root, -1.125), "another item", 1.0)
	grid.set_cell_item(Vector3i(0, 8, 0), 0)
	await check_soon(_lands_at(root, 1.0), "a cell far from the others", 1.0)


func test_the_water_follows_a_body_that_is_scaled_mirrored_and_carried():
	var root = add_root(THREAD.merged({"position": Vector3(0.6, 3, 0)}))
	var carrier = add(Node3D.new())
	var ball = add_body(make(SphereShape3D.new(), {"radius": 0.5}), Vector3.ZERO, true, carrier)
	# Long enough for the body to count as at rest.
	await seconds(1)
	check_equal(landing(root), null, "beside it")
	ball.scale = Vector3.ONE * 2
	await check_soon(_lands_at(root, 0.8), "a scaled body")
	ball.get_child(0).scale = Vector3.ONE * 0.75
	await check_soon(_lands_at(root, 0.45), "a scaled shape")
	ball.get_child(0).position.x = -0.3
	await check_soon(func(): return landing(root) == null, "a moved shape")
	await seconds(1)
	carrier.scale = -Vector3.ONE
	await check_soon(_lands_at(root, 0.75), "a mirrored parent")
	await seconds(1)
	carrier.position.y = 1
	await check_soon(_lands_at(root, 1.75), "a moved parent")


func test_edits_show_among_many_bodies():
	var root = add_root()
	var upper = add_slab(Vector3.ZERO)
	var lower = add_slab(Vector3.DOWN, 0.8)
	for index in 100:
		add_slab(Vector3(50, index, 0))
	await frames(3)
	upper.get_child(0).shape.size.y = 0.6
	await check_soon(_lands_at(root, 0.2), "a resized shape", 0.5)
	upper.get_child(0).shape = box(Vector3.ONE)
	await check_soon(_lands_at(root, 0.4), "another shape")
	upper.get_child(0).disabled = true
	await check_soon(_lands_at(root, -1.0), "a disabled shape")
	upper.get_child(0).disabled = false
	await check_soon(_lands_at(root, 0.4), "enabled again")
	upper.get_child(0).free()
	await check_soon(_lands_at(root, -1.0), "a freed shape", 0.7)
	var outline = PackedVector2Array([Vector2(-1, 0), Vector2(1, 0), Vector2(1, 0.5), Vector2(-1, 0.5)])
	add(CollisionPolygon3D.new(), {"polygon": outline}, upper)
	await check_soon(_lands_at(root, 0.4), "an added polygon", 0.7)
	upper.free()
	await check_soon(_lands_at(root, -1.0), "a freed body", 0.7)
	lower.collision_layer = 2
	await check_soon(func(): return landing(root) == null, "another layer")


func test_mask_catch_all_and_enabled_choose_what_catches():
	var root = add_root()
	var other_layer = make(add_slab(Vector3.UP, 2.0, false), {"collision_layer": 2})
	add_box(Vector3.UP / 2, Vector3.ONE * 0.5, false, self, Area3D.new())
	var plain = add_slab(Vector3.ZERO, 2.0, false)
	check_equal(root.get_falls().map(func(fall): return fall.collider), [plain], "without catch_all")
	root.catch_all = true
	await check_settles(root)
	check_near(total_flow(spills(root, plain)), FLOW, 0.001 * FLOW, "with catch_all")
	add(WaterCatcher3D.new(), {"enabled": false}, plain)
	await seconds(4)
	check_equal(spills(root, plain), [], "with a disabled catcher")
	root.collision_mask = 2
	await check_soon(func(): return landing(root) == other_layer, "with another mask")


func test_a_world_has_water_of_its_own_and_a_body_may_change_worlds():
	var root = add_root()
	var world = World3D.new()
	var viewport = add(SubViewport.new(), {"world_3d": world})
	var inner_root = add_root({}, viewport)
	var slab = add_slab(Vector3.ZERO, 2.0, true, viewport)
	check_equal([landing(root), landing(inner_root)], [null, slab], "apart")
	slab.reparent(self)
	await seconds(2)
	check_equal([landing(root), landing(inner_root)], [slab, null], "moved over")
	check_near(slab.get_node("Catcher").get_inflow(), FLOW, 1e-6, "its inflow")
	var lid = add_slab(Vector3.UP, 2.0, false, viewport)
	var far = add_slab(Vector3(30, 0, 0), 2.0, true, viewport).get_node("Catcher")
	add_root({"position": Vector3(30, 2, 0)})
	await frames(2)
	viewport.world_3d = root.get_world_3d()
	await seconds(1)
	check_equal([landing(root), landing(inner_root), far.is_wet()], [lid, lid, true], "once the worlds are one")
	viewport.world_3d = world
	await seconds(1)
	check_equal([landing(root), landing(inner_root), far.is_wet()], [slab, lid, false], "and apart again")


func test_helpers_are_not_copied_and_leave_with_the_water():
	var root = add_root()
	var slab = add_slab(Vector3.ZERO, 2.0, false)
	await frames(2)
	check_equal(slab.get_child_count(), 1, "listed children")
	check_equal(add(slab.duplicate()).get_child_count(true), 1, "children of a copy")
	root.free()
	await frames(2)
	check_equal(slab.get_child_count(true), 1, "children afterwards")
