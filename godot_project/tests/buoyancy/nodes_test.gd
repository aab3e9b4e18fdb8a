extends "pool.gd"


func test_volumes_follow_shapes_meshes_and_their_transforms():
	var capsule = add_body(make(CapsuleShape3D.new(), {"radius": 0.5, "height": 3.0}), 500.0)
	check_near(capsule.get_node("Floater").get_volume(), PI * 0.25 * (2.0 + 2.0 / 3.0), 1e-5, "a capsule")
	var corner = make(ConvexPolygonShape3D.new(), {"points": [Vector3.ZERO, Vector3.RIGHT, Vector3.UP, Vector3.BACK]})
	check_near(add_body(corner, 100.0).get_node("Floater").get_volume(), 1.0 / 6.0, 1e-5, "a tetrahedron")

	var pair = add_body(box(Vector3.ONE), 500.0)
	add(CollisionShape3D.new(), {"shape": box(Vector3.ONE), "position": Vector3(0.5, 0, 0)}, pair)
	var floater = pair.get_node("Floater")
	check_near(floater.get_volume(), 1.5, 1e-5, "overlapping boxes")
	floater.hull_mesh = PrismMesh.new()
	check_near(floater.get_volume(), 0.5, 1e-5, "a prism mesh")
	add(MeshInstance3D.new(), {"mesh": floater.hull_mesh}, add(Node3D.new(), {"scale": Vector3.ONE * 2}, pair))
	check_near(floater.get_volume(), 4.0, 1e-5, "as the body shows it")
	floater.scale = Vector3(3, 1, 1)
	check_near(floater.get_volume(), 12.0, 1e-4, "times the floater's scale")


func test_density_sets_the_mass_and_removal_puts_it_back():
	var body = add_body(box(Vector3(2, 1, 1)), 7.0, Vector3.ZERO, {"density": 300.0})
	await frames(2)
	check_near(body.mass, 600.0, 1e-3, "with the floater")
	await frames(5)
	body.get_child(0).shape.size.x = 1.0
	await seconds(0.3)
	check_near(body.mass, 300.0, 1e-3, "after its shape shrank")
	body.get_node("Floater").free()
	check_equal(body.mass, 7.0, "without it")


func test_water_answers_about_points_where_it_is_turned_and_scaled():
	var properties = {"size": Vector3(4, 1, 1), "position": Vector3(0, 2, 0), "current": Vector3.RIGHT}
	var water = add(WaterVolume.new(), properties.merged({"rotation": Vector3(0, PI / 2, 0), "scale": Vector3.ONE * 2}))
	var points = [Vector3(0, 0.1, 3.9), Vector3(1.1, 1, 0), Vector3(0, 2.1, 0), Vector3(0, -0.1, 0)]
	check_equal(points.map(water.contains_point), [true, false, false, false], "inside")
	check_equal(points.slice(0, 2).map(water.get_velocity_at), [Vector3.RIGHT, Vector3.ZERO], "velocity")
	check_equal(
		[water.get_surface_height(points[0]), water.get_surface_normal(points[0])], [2.0, Vector3.UP], "surface"
	)
	check_equal(add(water.duplicate()).get_child_count(true), 1, "surfaces on a copy")


func test_signals_name_the_water_and_a_handler_may_free_the_body():
	var water = add(WaterVolume.new(), {"size": Vector3(9, 1, 9)})
	var stone = add_body(box(Vector3.ONE), 8000.0, Vector3(0, 1, 0))
	var heard = []
	stone.get_node("Floater").entered_water.connect(func(entered): heard.append(["in", entered]))
	stone.get_node("Floater").exited_water.connect(func(exited): heard.append(["out", exited]))
	stone.get_node("Floater").exited_water.connect(func(_exited): stone.queue_free())
	add_body(box(Vector3.ONE), 500.0, Vector3(3, 0, 0))
	await seconds(2)
	check_equal(heard, [["in", water], ["out", water]], "signals")
	check(not is_instance_valid(stone), "freed")


func test_a_sub_viewport_has_water_of_its_own():
	add(WaterVolume.new(), {}, add(SubViewport.new(), {"own_world_3d": true}))
	var body = add_body(box(Vector3.ONE), 500.0)
	await seconds(1)
	check(body.position.y < -4.0, "it falls past another world's water")


func test_an_edited_mesh_and_a_scaled_body_change_the_volume():
	var mesh = BoxMesh.new()
	var body = add_body(box(Vector3.ONE), 500.0, Vector3.ZERO, {"hull_mesh": mesh})
	check_near(body.get_node("Floater").get_volume(), 1.0, 1e-5, "at first")
	mesh.size.x = 3.0
	check_near(body.get_node("Floater").get_volume(), 3.0, 1e-5, "edited")
	body.scale = Vector3.ONE * 2
	check_near(body.get_node("Floater").get_volume(), 24.0, 1e-3, "scaled")


func test_the_bodys_own_settings_stay():
	add_sea(one_wave(20.0, 0.3))
	var body = add_body(box(Vector3.ONE), 400.0, Vector3(0, 1, 0), {"debug_draw": true})
	var names = ["mass", "inertia", "center_of_mass", "gravity_scale", "linear_damp", "angular_damp", "can_sleep"]
	names.append_array(["constant_force", "constant_torque", "custom_integrator", "collision_layer", "freeze"])
	var before = names.map(body.get)
	await seconds(3)
	check_equal(names.map(body.get), before, "its settings")
	check_equal(body.get_node("Floater").get_child_count(), 0, "nodes that would be saved")


func test_a_body_that_gets_a_new_parent_leaves_the_water_and_enters_it_again():
	add(WaterVolume.new())
	var body = add_body(box(Vector3.ONE), 500.0)
	var heard = []
	body.get_node("Floater").entered_water.connect(func(_water): heard.append("in"))
	body.get_node("Floater").exited_water.connect(func(_water): heard.append("out"))
	await frames(3)
	body.reparent(add(Node3D.new()))
	await frames(3)
	check_equal(heard, ["in", "out", "in"], "signals")
