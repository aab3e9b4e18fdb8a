extends "dividing.gd"


func _pick_any(from, to):
	return DismemberableSkeleton.pick_any(get_viewport().find_world_3d(), from, to)


func test_it_finds_what_the_nearest_pick_does_among_walkers_corpses_and_limbs():
	add_floor()
	var bodies = []
	for index in 12:
		bodies.append(add_character([KNIGHT, OGRE, WOLF][index % 3], "walk", Vector3(index % 4, 0, index >> 2) * 1.5))
	await frames(3)
	bodies[0].ragdoll()
	bodies[1].cut(Plane(Vector3.UP, 1.2))
	bodies[3].get_parent().scale *= 2.0
	bodies[4].hide()
	var random = make(RandomNumberGenerator.new(), {"seed": 1})
	var hits = 0
	for ray in 240:
		if ray % 6 == 0:
			bodies[0].get_parent().position.x += 0.2
			await frames(2)
		var from = Vector3(random.randf_range(-3, 8), random.randf_range(0, 2), 6)
		var to = Vector3(random.randf_range(-1, 5), random.randf_range(0, 1.5), -2)
		var found = _pick_any(from, to)
		var nearest = {}
		for target in bodies + limbs_in(self):
			var hit = target.pick(from, nearest.get("position", to))
			nearest = hit.merged({"target": target}) if hit else nearest
		check_equal([found.get("target"), found.get("bone")], [nearest.get("target"), nearest.get("bone")], "ray %d" % ray)
		hits += int(not found.is_empty())
	check(hits > 60, "hits: %d" % hits)


func test_it_passes_over_the_shooter_and_other_worlds_and_meets_a_new_weapon():
	var near = await add_still(KNIGHT)
	var far = await add_still(KNIGHT)
	far.get_parent().position.z = -3.0
	var elsewhere = await add_still(KNIGHT, 0.3, add(SubViewport.new(), {"own_world_3d": true}))
	elsewhere.get_parent().position.z = 2.0
	await frames(1)
	var ray = [Vector3(0, 1.2, 5), Vector3(0, 1.2, -5)]
	check_equal(_pick_any(ray[0], ray[1]).target, near, "the nearest")
	var hit = DismemberableSkeleton.pick_any_except(near.get_world_3d(), ray[0], ray[1], near.get_parent())
	check_equal(hit.target, far, "the one behind")
	var banner = add(MeshInstance3D.new(), {"mesh": BoxMesh.new()}, marker_on(far, "Head"))
	await frames(1)
	banner.global_position = Vector3(0, 1.2, -3)
	banner.global_position.y = 3.0
	check_equal(_pick_any(Vector3(0, 3, 5), Vector3(0, 3, -5)).get("is_prop"), true, "the banner")
	far.get_parent().free()
	check_equal(_pick_any(Vector3(0, 3, 5), Vector3(0, 3, -5)), {}, "what is freed")
