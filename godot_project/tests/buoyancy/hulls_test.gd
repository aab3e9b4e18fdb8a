extends "pool.gd"
## Hulls of many shapes or triangles.


## A row of 1 m cubes that overlap by half.
func _add_row(count, mass, floater = {}):
	var body = add_body(box(Vector3.ONE), mass, Vector3.ZERO, floater)
	for index in range(1, count):
		add(CollisionShape3D.new(), {"shape": box(Vector3.ONE), "position": Vector3(0.5 * index, 0, 0)}, body)
	return body


## Two such rows of 60 cubes, 3 m apart. They hold 61 m³, and their convex hull twice that.
func _add_catamaran():
	var body = _add_row(60, 1.0, {"density": 250.0})
	for index in 60:
		add(CollisionShape3D.new(), {"shape": box(Vector3.ONE), "position": Vector3(0.5 * index, 0, 3)}, body)
	body.position.y = 0.25
	return body


## Ticks pass much faster here than a worker's time does.
func _until(condition):
	var deadline = Time.get_ticks_msec() + 20000
	while not condition.call() and Time.get_ticks_msec() < deadline:
		OS.delay_msec(5)
		await frames(1)


func test_crossed_logs_count_their_overlaps_once():
	var body = add(RigidBody3D.new())
	var shape = make(CylinderShape3D.new(), {"radius": 0.2, "height": 6.0})
	for index in 10:
		var along = 0.5 * index - 2.25
		add(CollisionShape3D.new(), {"shape": shape, "position": Vector3(along, 0, 0)}, body).rotation.x = PI / 2
		add(CollisionShape3D.new(), {"shape": shape, "position": Vector3(0, 0, along)}, body).rotation.z = PI / 2
	# Each crossing is a Steinmetz solid.
	var volume = 20 * PI * 0.04 * 6.0 - 100 * 16.0 / 3.0 * 0.008
	check_near(add(Floater.new(), {"density": 500.0}, body).get_volume() / volume, 1.0, 0.001, "its volume")


func test_a_hundred_discs_count_their_overlaps_once():
	var body = add(RigidBody2D.new())
	var shape = make(CircleShape2D.new(), {"radius": 20.0})
	for index in 100:
		add(CollisionShape2D.new(), {"shape": shape, "position": Vector2(20 * index, 0)}, body)
	var area = 400.0 * (100 * PI - 99 * (2.0 * PI / 3.0 - sqrt(3.0) / 2.0))
	check_near(add(Floater2D.new(), {"density": 2.0}, body).get_volume() / area, 1.0, 0.001, "its area")


func test_a_large_hull_floats_from_its_first_tick_and_is_exact_once_built():
	add_sea(null)
	# These keep the workers from starting on the hull.
	var gate = Semaphore.new()
	var tasks = range(64).map(func(_index): return WorkerThreadPool.add_task(func(): gate.wait(), true))
	var body = _add_catamaran()
	await seconds(0.5)
	check_near(body.mass, 250.0 * 122.0, 1.0, "the mass of its convex hull")
	check_near(body.position.y, 0.25, 0.02, "its draft meanwhile")
	gate.post(tasks.size())
	for task in tasks:
		WorkerThreadPool.wait_for_task_completion(task)
	await _until(func(): return absf(body.mass - 250.0 * 61.0) < 1.0)
	check_near(body.mass, 250.0 * 61.0, 1.0, "its mass")
	await seconds(2)
	check_near(body.position.y, 0.25, 0.005, "its draft")


func test_get_volume_waits_for_a_large_hull():
	check_near(_add_row(301, 7e4).get_node("Floater").get_volume(), 151.0, 0.001, "a row")
	var sphere = make(SphereMesh.new(), {"radial_segments": 160, "rings": 80})
	var ball = add_body(box(Vector3.ONE), 200.0, Vector3(0, 5, 0), {"hull_mesh": sphere})
	check_near(ball.get_node("Floater").get_volume(), PI / 6.0, 0.001, "a dense sphere")


func test_the_set_up_of_a_large_hull_is_checked_once_it_is_built():
	expect_message("weighs only 0.01 kg/m³")
	var floater = _add_row(199, 1.0).get_node("Floater")
	await frames(2)
	floater.get_volume()
	await seconds(0.5)


func test_a_body_may_be_freed_while_its_hull_is_built():
	add_sea(null)
	var bodies = [_add_row(150, 3e4), _add_row(150, 3e4)]
	bodies[1].position.z = 5.0
	await frames(1)
	bodies[0].free()
	await seconds(0.5)
	check_near(bodies[1].get_node("Floater").get_volume(), 75.5, 0.001, "the other's volume")


func test_every_kind_of_mesh_has_the_triangle_limit():
	var points = PackedVector3Array()
	points.resize(1000003)
	var strip = ArrayMesh.new()
	var arrays = []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = points
	strip.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLE_STRIP, arrays)
	var drawn = ImmediateMesh.new()
	drawn.surface_begin(Mesh.PRIMITIVE_TRIANGLE_STRIP)
	for index in 1000004:
		drawn.surface_add_vertex(Vector3.ZERO)
	drawn.surface_end()
	var plane = make(PlaneMesh.new(), {"subdivide_width": 999, "subdivide_depth": 500})
	var meshes = {1000001: strip, 1000002: drawn, 1002000: plane}
	for count in meshes:
		expect_message("`hull_mesh` has %d triangles" % count)
		var body = add_body(box(Vector3.ONE), 500.0, Vector3.ZERO, {"hull_mesh": meshes[count]})
		check_equal(body.get_node("Floater").get_volume(), 0.0, "its volume")
		await frames(2)
		body.free()
