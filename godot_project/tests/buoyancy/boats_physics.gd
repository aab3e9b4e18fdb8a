extends "pool.gd"


func test_an_open_boat_displaces_up_to_its_gunwale_and_sinks_when_that_dips():
	add_sea(null)
	var punt = add_punt(4000.0, Vector3(0, -0.4, 0))
	var floater = punt.get_node("Floater")
	var heard = []
	floater.swamped.connect(heard.append.bind("swamped"))
	await seconds(15)
	check_near(floater.get_volume(), 8.0, 0.01, "its volume")
	check_near(punt.position.y, -0.5, 0.0025, "its draft")
	check_equal([floater.flooding, heard], [0.0, []], "dry")
	punt.mass = 8200.0
	await seconds(15)
	check(punt.position.y < -5.0 and floater.is_swamped(), "overloaded, it is at %s" % punt.position.y)
	check_equal(heard, ["swamped"], "signals")


func test_water_in_a_boat_deepens_its_draft_until_it_is_bailed():
	add_sea(null)
	var punt = add_punt(1600.0, Vector3(0, -0.2, 0))
	await seconds(5)
	punt.get_node("Floater").flooding = 0.25
	await seconds(15)
	check_near(punt.position.y, -0.45, 0.005, "with 25 cm in it")
	punt.get_node("Floater").flooding = 0.0
	await seconds(15)
	check_near(punt.position.y, -0.2, 0.001, "bailed")


func test_a_boat_that_cannot_swamp_comes_up_dry():
	add_sea(null)
	var punt = add_punt(4000.0, Vector3(0, -3, 0))
	punt.get_node("Floater").can_swamp = false
	await seconds(25)
	check_near(punt.position.y, -0.5, 0.0025, "its draft")


func test_lashed_cargo_weighs_on_the_boat():
	add_sea(null)
	var punt = add_punt(800.0, Vector3(0, -0.3, 0))
	var cargo = add_body(box(Vector3.ONE * 0.5), 1600.0, Vector3(0, 0.05, 0), null)
	add(Generic6DOFJoint3D.new(), {"node_a": punt.get_path(), "node_b": cargo.get_path()})
	await seconds(20)
	check_near(punt.position.y, -0.3, 0.003, "its draft")


func test_cargo_that_stands_below_the_waterline_in_a_boat_is_dry():
	add(WaterVolume.new(), {"auto_float": true})
	var punt = add_punt(4000.0, Vector3(0, -0.5, 0))
	var cargo = add_body(box(Vector3(1, 0.3, 1)), 80.0, Vector3(0, -0.3, 0))
	await seconds(15)
	check_near(cargo.position.y - punt.position.y, 0.2, 0.03, "it stands on the floor")
	check_near(punt.position.y, -0.51, 0.003, "the boat's draft")
	check(not cargo.get_node("Floater").is_in_water(), "it is not in the water")


func test_other_peoples_boats_ride_a_sea_upright_and_dry():
	add_sea(make(WaveSet.new(), {"wind_speed": 3.0}))
	var boats = []
	var scales = {"rowing_boat": 5.0, "viking_boat": 2.5}
	for model_name in scales:
		var model = load_model("hulls/%s.glb" % model_name)
		if model == null:
			return
		var body = add(RigidBody3D.new(), {"position": Vector3(boats.size() * 30, 0, 0)})
		var instance = (
			add(model, {"scale": Vector3.ONE * scales[model_name]}, body)
			. find_children("*", "MeshInstance3D", true, false)[-1]
		)
		body.center_of_mass_mode = RigidBody3D.CENTER_OF_MASS_MODE_CUSTOM
		body.center_of_mass = Vector3(0, 0.25, 0)
		var corners = body.global_transform.inverse() * instance.global_transform * instance.mesh.get_faces()
		add(CollisionShape3D.new(), {"shape": make(ConvexPolygonShape3D.new(), {"points": corners})}, body)
		add(Floater.new(), {"name": "Floater", "hull_mesh": instance.mesh, "density": 200.0}, body)
		boats.append(body)
	await seconds(30)
	# Length × beam × depth to the gunwale, times a block coefficient of 0.7.
	var volumes = [3.2 * 1.82 * 0.65 * 0.7, 9.2 * 1.53 * 1.4 * 0.7]
	for boat in boats:
		var floater = boat.get_node("Floater")
		check_near(floater.get_volume() / volumes.pop_front(), 1.0, 0.15, "its volume")
		check(boat.basis.y.y > 0.9, "upright: %s" % boat.basis.y)
		check_near(floater.flooding, 0.0, 0.02, "dry")
		check_near(floater.get_submerged_volume() / floater.get_volume(), 0.2, 0.06, "the share under water")
