extends "level.gd"


## Engines and their versions differ in the sign that they give a plane's `d`.
func test_water_lands_on_a_world_boundary_where_a_body_rests():
	var pairs = []
	for plane in [Plane(Vector3.UP, 0.7), Plane(Vector3.UP, -0.4), Plane(Vector3.DOWN, 0.3)]:
		var world = add(SubViewport.new(), {"own_world_3d": true})
		var ground = add_body(make(WorldBoundaryShape3D.new(), {"plane": plane}), Vector3.DOWN * 0.2, false, world)
		ground.rotation.x = PI if plane.normal.y < 0 else 0.0
		var crate = add_box(Vector3(3, 1.5, 0), Vector3.ONE * 0.4, false, world, RigidBody3D.new())
		pairs.append([add_root({}, world), crate, plane])
	await seconds(2)
	for pair in pairs:
		var height = pair[0].get_falls()[0].to.y
		check_near(height, pair[1].position.y - 0.2, 0.03, "the landing on %s" % pair[2])
		check_near(absf(height + 0.2), absf(pair[2].d), 0.001, "its distance from the ground's origin")
