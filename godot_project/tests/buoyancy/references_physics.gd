extends "pool.gd"
## Drafts and heels against their closed forms.

const BEAM = Vector3(1, 1, 6)


func _heel(body):
	var angle = fposmod(rad_to_deg(atan2(body.basis.x.y, body.basis.y.y)), 90.0)
	return minf(angle, 90.0 - angle)


## Each case is a body, how far its origin is above its lowest point, and its draft.
func _add_draft_cases():
	var ball = make(SphereShape3D.new(), {"radius": 1.0})
	var cone = make(CylinderMesh.new(), {"top_radius": 2.0, "bottom_radius": 0.0, "height": 1.0})
	var shapes = [
		[box(Vector3(2, 0.5, 2)), {"density": 300.0}, 0.25, 0.15],
		[ball, {"density": 250.0}, 1.0, 0.6527],
		[ball, {"density": 750.0}, 1.0, 1.3473],
		[make(CylinderShape3D.new(), {"radius": 1.0, "height": 0.5}), {"density": 400.0}, 0.25, 0.2],
		[cone.create_convex_shape(), {"density": 500.0, "hull_mesh": cone}, 0.5, 0.7937],
		[make(CylinderShape3D.new(), {"radius": 1.0, "height": 6.0}), {"density": 250.0}, 1.0, 0.5960],
	]
	var cases = []
	for shape in shapes:
		cases.append([add_body(shape[0], 1.0, Vector3(cases.size() * 12, 1.5, 0), shape[1]), shape[2], shape[3]])
	cases[-1][0].rotation.x = PI / 2
	return cases


func _check_at(ticks):
	Engine.physics_ticks_per_second = ticks
	add_sea(null)
	var drafts = _add_draft_cases()
	var heels = {0.1: 0.0, 0.25: 26.565, 0.3: 45.0, 0.5: 45.0, 0.75: 26.565}
	var beams = {}
	for share in heels:
		beams[share] = add_body(box(BEAM), 6000.0 * share, Vector3(beams.size() * 12, 0.5, 20))
		beams[share].rotation.z = 0.2
	await seconds(90)
	for case in drafts:
		check_near(case[1] - case[0].position.y, case[2], 0.005 * case[2], "the draft at x = %d" % case[0].position.x)
	for share in heels:
		check_near(_heel(beams[share]), heels[share], 1.0, "the heel at %s" % share)


func test_at_30_ticks():
	await _check_at(30)


func test_at_60_ticks():
	await _check_at(60)


func test_at_120_ticks():
	await _check_at(120)


func test_the_centre_of_mass_decides_heel_and_capsizing():
	add_sea(null)
	# Beam 2 and draft 0.4, so the metacentre is 0.2 + 4 / 4.8 = 1.033 m above the keel.
	var barges = []
	for center in [Vector3(0, 0.48, 0), Vector3(0, 0.6, 0), Vector3(0.05, 0, 0)]:
		var barge = add_body(box(Vector3(2, 1, 8)), 6400.0, Vector3(barges.size() * 10, 0.1, 0))
		barge.center_of_mass_mode = RigidBody3D.CENTER_OF_MASS_MODE_CUSTOM
		barge.center_of_mass = center
		barge.rotation.z = 0.02
		barges.append(barge)
	await seconds(60)
	check_near(barges[0].rotation.z, 0.0, deg_to_rad(1), "with a positive GM")
	check(absf(barges[1].rotation.z) > 0.3, "with a negative GM it heels to %s" % barges[1].rotation.z)
	# tan φ·(GM + ½·BM·tan²φ) = 0.05, with GM 0.533 and BM 0.833.
	check_near(barges[2].rotation.z, -atan(0.0931), deg_to_rad(0.3), "with its weight to one side")


func test_gravity_scale_and_area_gravity_change_the_lift_and_not_the_draft():
	add_sea(null)
	var area = add(Area3D.new(), {"gravity_space_override": Area3D.SPACE_OVERRIDE_REPLACE, "gravity": 2.0})
	add(CollisionShape3D.new(), {"shape": box(Vector3.ONE * 8)}, area)
	var rafts = [0, 20, 40].map(func(x): return add_body(box(Vector3(2, 0.5, 2)), 600.0, Vector3(x, 0, 0)))
	rafts[1].gravity_scale = 3.0
	rafts[2].gravity_scale = 0.0
	for raft in rafts:
		raft.can_sleep = false
	await seconds(25)
	for case in [[0, 0.1, 2.0], [1, 0.1, 29.4], [2, 0.0, 0.0]]:
		check_near(rafts[case[0]].position.y, case[1], 0.00075, "its height")
		check_near(rafts[case[0]].get_node("Floater").get_acceleration().y, case[2], 0.02, "its lift")


func test_from_a_cork_to_a_ship_and_from_air_to_lead_all_come_to_rest():
	add_sea(null)
	var cases = []
	for size in [Vector3(0.01, 0.004, 0.01), Vector3(1, 0.4, 1), Vector3(45, 20, 300)]:
		for density in [1.0, 240.0, 900.0, 11340.0]:
			var place = Vector3(cases.size() * size.x * 3, size.y, size.z * 4)
			var body = add_body(box(size), 1.0, place, {"density": density})
			body.rotation.z = 0.05
			cases.append({"body": body, "height": size.y, "share": density / 1000.0, "highest": -INF})
	for frame in 120 * 60:
		await frames(1)
		for case in cases:
			case.highest = maxf(case.highest, case.body.position.y)
	for case in cases:
		var what = "%s m at %s" % [case.height, case.share]
		check(case.highest <= case.height * 1.001, "%s rose to %s" % [what, case.highest])
		if case.share < 1.0:
			check_near(case.body.position.y, case.height * (0.5 - case.share), 0.002 * case.height, what)
			check_near(case.body.linear_velocity.y, 0.0, 0.005 * sqrt(case.height), what + ", its speed")
		else:
			check(case.body.position.y < -10.0, what + " sinks")
