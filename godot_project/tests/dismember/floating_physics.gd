extends "skinning.gd"
## Limbs and ragdolls in water whose surface is at y = 0.

const ABOVE = Vector3(0, 0.3, 0)


func _add_water(properties = {}):
	return add(WaterVolume.new(), properties.merged({"size": Vector3(400, 30, 400)}))


func _add_ogre(properties = {}, position = ABOVE):
	var ogre = add_character(OGRE, "", position)
	return make(ogre, properties.merged({"cut_effect": 0, "limb_lifetime": 0}))


## The faces of the convex hull of some points, by trying every three.
func _faces(points):
	var faces = []
	for a in points.size():
		for b in a:
			for c in b:
				var face = Plane(points[a], points[b], points[c])
				for side in [face, -face]:
					if Array(points).all(func(point): return side.distance_to(point) < 1e-5):
						faces.append(side)
	return faces


## The share of a body's shape that is under water, by counting evenly scattered points.
func _wet_share(body):
	var points = body.get_child(0).shape.points
	var faces = _faces(points)
	var box = bounds(points)
	var inside = 0.0
	var wet = 0.0
	for index in 4000:
		var point = box.position + box.size * (Vector3(0.8191725, 0.6710436, 0.5497005) * index).posmod(1.0)
		if faces.all(func(face): return not face.is_point_over(point)):
			inside += 1.0
			wet += float((body.global_transform * point).y < 0.0)
	return wet / inside


func _mean(node, measure):
	var bodies = bodies_of(node)
	var mass = bodies.reduce(func(sum, body): return sum + body.mass, 0.0)
	var parts = bodies.map(func(body): return measure.call(body) * body.mass / mass)
	return parts.reduce(func(sum, part): return sum + part)


func _velocity(node):
	return _mean(node, func(body): return body.linear_velocity)


func _places(node):
	return bodies_of(node).map(func(body): return body.position)


## The share of the drawn flesh that is under water, from the columns between its triangles and the surface.
func _wet_share_of_skin(node):
	var corners = skin_of(node, true)
	var whole = 0.0
	var wet = 0.0
	for first in range(0, corners.size(), 3):
		var triangle = corners.slice(first, first + 3)
		whole += _column(triangle)
		wet += _column(Geometry3D.clip_polygon(triangle, Plane(Vector3.UP)))
	return wet / whole


func _column(polygon):
	var volume = 0.0
	for last in range(2, polygon.size()):
		var shadow = (polygon[last - 1] - polygon[0]).cross(polygon[last] - polygon[0]).y / 2.0
		volume += shadow * (polygon[0].y + polygon[last - 1].y + polygon[last].y) / 3.0
	return volume


func test_a_limb_floats_as_deep_as_its_density_says_whatever_its_mass():
	var water = _add_water()
	for case in [[{}, 1000.0], [{"flesh_density": 500.0, "mass": 900.0}, 1000.0], [{"mass": 20.0}, 1400.0]]:
		water.density = case[1]
		var ogre = _add_ogre(case[0])
		var limb = ogre.sever("r_arm")
		var mass = limb.get_mass()
		await seconds(30)
		var expected = case[0].get("flesh_density", 950.0) / case[1]
		check(bodies_of(limb).size() > 1, "it has joints")
		check_near(_mean(limb, _wet_share), expected, 0.015, "its shapes under water, %s" % [case])
		check_near(_wet_share_of_skin(limb), expected, 0.025, "its flesh under water, %s" % [case])
		check_equal(limb.get_mass(), mass, "its mass")
		limb.free()


func test_a_floating_limbs_bodies_fall_asleep_together():
	_add_water()
	for wait in 12:
		await frames(20 * wait)
		var ogre = _add_ogre()
		var bodies = bodies_of(ogre.sever("r_arm"))
		ogre.get_parent().free()
		var asleep = []
		for tick in 3600:
			await frames(1)
			asleep = bodies.filter(func(body): return body.sleeping)
			if asleep:
				break
		check_equal(asleep.size(), bodies.size(), "those that sleep first")
		bodies[0].get_parent().free()


func test_a_ragdoll_floats_as_deep_as_its_density_says_and_gets_up():
	_add_water()
	for density in [950.0, 600.0]:
		var ogre = _add_ogre({"flesh_density": density})
		ogre.ragdoll()
		ogre.hit("skull", Vector3.UP * 2.0, Vector3(0, 0, 40))
		await seconds(40)
		check_near(_mean(ogre.get_parent(), _wet_share), density / 1000.0, 0.015, "under water")
		ogre.recover(0.1)
		await seconds(0.3)
		check_equal(bodies_of(ogre.get_parent()), [], "its bodies once it is up")


func test_a_ragdoll_and_a_limb_follow_a_change_of_their_own_density():
	_add_water()
	var ogre = _add_ogre({"flesh_density": 800.0})
	var limb = ogre.sever("r_arm")
	limb.position.x += 5.0
	ogre.ragdoll()
	await seconds(30)
	ogre.flesh_density = 500.0
	await seconds(20)
	check_near(_mean(ogre.get_parent(), _wet_share), 0.5, 0.015, "the ragdoll under water")
	check_near(_mean(limb, _wet_share), 0.8, 0.015, "the limb under water")
	limb.flesh_density = 3000.0
	check_equal(limb.sever("r_arm", 0.6).flesh_density, 3000.0, "an offcut's density")
	ogre.floats = false
	await seconds(4)
	check(limb.get_center_of_mass().y < -2.0, "the limb sinks")
	check(bodies_of(ogre.get_parent())[0].position.y < -20.0, "the ragdoll falls freely")


func test_limbs_that_float_side_by_side_go_to_sleep():
	_add_water()
	var limbs = []
	for index in 4:
		var ogre = _add_ogre({}, Vector3(0, -1.0, 0.3 * index))
		limbs.append(ogre.sever("r_arm"))
		await seconds(0.7)
	await seconds(60)
	for limb in limbs:
		check(bodies_of(limb).all(func(body): return body.sleeping), "asleep")


func test_a_limb_does_not_sleep_through_a_rise_of_the_water_whenever_that_comes():
	var water = _add_water()
	var limb = _add_ogre({"flesh_density": 500.0}).sever("r_arm")
	# Limbs go to sleep in every 180th tick.
	for early in [1, 2, 3]:
		await seconds(30)
		while (Engine.get_physics_frames() + early) % 180 != 0:
			await frames(1)
		var height = limb.get_center_of_mass().y
		water.position.y += 0.1
		await seconds(10)
		check_near(limb.get_center_of_mass().y - height, 0.1, 0.02, "its rise")


func test_slices_offcuts_and_loaded_grafts_float():
	_add_water()
	var ogre = _add_ogre({"flesh_density": 700.0})
	var knight = make(add_character(KNIGHT, "", Vector3(6, 0, 0)), {"flesh_density": 700.0})
	knight.sever("UpperArm_R").free()
	knight.attach(_add_ogre({}, Vector3(12, 0, 0)).sever("r_arm"), "UpperArm_R")
	var saved = knight.save_state()
	knight.restore_all()
	check_equal(knight.load_state(saved), OK, "loading")
	var middle = ogre.get_bone_transform("l_elbow").origin.lerp(ogre.get_bone_transform("l_fist").origin, 0.5)
	var along = ogre.get_bone_transform("l_elbow").origin.direction_to(middle)
	var limbs = {
		"a loaded graft": knight.sever("UpperArm_R"),
		"a slice": ogre.slice("l_elbow", Plane((along + Vector3.BACK * 0.3).normalized(), middle)),
		"what an offcut leaves": ogre.sever("r_arm"),
	}
	await seconds(3)
	limbs["an offcut"] = limbs["what an offcut leaves"].sever("r_elbow", 0.5)
	await seconds(25)
	for limb in limbs:
		check_near(_mean(limbs[limb], _wet_share), 0.7, 0.02, limb)


func test_limbs_and_ragdolls_drift_with_the_current_however_slow():
	var water = _add_water()
	for current in [Vector3(1.2, 0, -0.5), Vector3(0.002, 0, 0)]:
		water.current = current
		var ogre = _add_ogre({"limb_collision_mask": 0})
		var drifters = [ogre.sever("r_arm"), ogre.get_parent()]
		ogre.ragdoll()
		await seconds(90)
		for drifter in drifters:
			check_near(_velocity(drifter), current, 0.01 * current.length() + 1e-4, "the velocity of %s" % drifter)
			drifter.free()


func test_a_limb_sleeps_on_still_water_and_wakes_when_that_moves():
	var water = _add_water()
	var limb = _add_ogre().sever("r_arm")
	await seconds(40)
	var places = _places(limb)
	await seconds(5)
	check_equal(_places(limb), places, "at rest")
	check(bodies_of(limb).all(func(body): return body.sleeping), "asleep")
	var height = limb.get_center_of_mass().y
	water.position.y = 1.0
	await seconds(25)
	check_near(limb.get_center_of_mass().y, height + 1.0, 0.02, "on the risen water")


func test_a_limb_that_rises_or_sinks_slowly_is_not_stopped_on_its_way():
	_add_water()
	add_floor().position.y = -4.5
	var limbs = [997.0, 1003.0].map(
		func(density): return _add_ogre({"flesh_density": density}, Vector3(density - 1000.0, -3.5, 0)).sever("r_arm")
	)
	await seconds(120)
	check_near(bounds(skin_of(limbs[0])).end.y, 0.0, 0.1, "the top of the lighter")
	check_near(bounds(skin_of(limbs[1])).position.y, -4.0, 0.05, "the bottom of the denser")


func test_dense_ragdolls_come_to_rest_on_the_bottom_and_stay_asleep():
	_add_water()
	add_floor().position.y = -3.5
	var ogres = []
	for index in 6:
		var ogre = _add_ogre({"flesh_density": [1200.0, 2000.0, 4000.0][index % 3]}, Vector3(index * 5 - 12, 0.3, 0))
		ogre.ragdoll()
		ogre.hit("skull", ogre.get_bone_transform("skull").origin, Vector3(sin(index), 0, cos(index)) * 40)
		ogres.append(ogre)
	await seconds(60)
	var places = ogres.map(func(ogre): return _places(ogre.get_parent()))
	await seconds(5)
	for index in ogres.size():
		check(ogres[index].get_ragdoll_position().y < -2.3, "it lies at %s" % ogres[index].get_ragdoll_position())
		check_equal(_places(ogres[index].get_parent()), places[index], "at rest")


func test_a_limb_has_no_floater_until_water_comes_and_lifts_it():
	add_floor().position.y = -1.5
	var limb = _add_ogre({"flesh_density": 800.0}).sever("r_arm")
	var water = _add_water({"position": Vector3(500, 0, 0)})
	await seconds(8)
	check(bodies_of(limb)[0].sleeping, "asleep on the ground")
	check_equal(limb.find_children("*", "Floater", true, false), [], "floaters, far from water")
	water.position.x = 0.0
	await seconds(25)
	check_near(_mean(limb, _wet_share), 0.8, 0.015, "under water")
	water.free()
	await seconds(2)
	check(limb.get_center_of_mass().y < -0.6, "on the ground again")


func test_water_leaves_a_limb_alone_when_floating_is_off():
	_add_water({"auto_float": true})
	await frames(2)
	var limbs = [0, 500].map(func(x): return _add_ogre({"floats": false}, Vector3(x, 0, 0)).sever("r_arm"))
	await seconds(1.5)
	check(limbs[0].get_center_of_mass().y < -5.0, "it is deep in the water")
	check_near(_velocity(limbs[0]), _velocity(limbs[1]), 0.01, "its velocity, against one in the air")


func test_a_limb_that_sinks_for_its_layer_is_reported_by_its_characters_node():
	_add_water()
	var ogre = _add_ogre({"limb_collision_layer": 2})
	expect_message("'%s' sinks through it" % ogre.get_path())
	ogre.sever("r_arm")
	await seconds(1.5)
	ogre.limb_collision_layer = 4
	var orphan = ogre.sever("l_arm")
	expect_message("'%s' sinks through it" % orphan.get_path())
	ogre.get_parent().free()
	await seconds(1.5)


func test_a_bad_density_is_named():
	var ogre = _add_ogre()
	for density in [0.0, NAN]:
		expect_message("`flesh_density` cannot be")
		ogre.flesh_density = density
		check_equal(ogre.flesh_density, 950.0, "the density")


func test_a_limb_rides_the_waves():
	var waves = WaveSet.new()
	waves.listed_waves.append(make(WaterWave.new(), {"wavelength": 30.0, "amplitude": 0.4}))
	var water = _add_water({"waves": waves})
	var limb = _add_ogre({"flesh_density": 500.0}).sever("r_arm")
	await seconds(20)
	var heights = []
	for sample in 50:
		await seconds(0.1)
		var center = limb.get_center_of_mass()
		heights.append(center.y)
		check_near(center.y, water.get_surface_height(center), 0.08, "half under water")
	check_near(heights.max() - heights.min(), 0.8, 0.08, "its heave")
