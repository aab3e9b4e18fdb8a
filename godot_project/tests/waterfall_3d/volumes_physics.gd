extends "level.gd"
## Falls that end in, stir and fill a WaterVolume.

const FILLING = {"size": Vector3(2, 0.5, 2), "fills": true}


func _add_raft(position):
	var raft = add_box(position, Vector3(0.4, 0.1, 0.4), false, self, make(RigidBody3D.new(), {"mass": 8.0}))
	add(Floater.new(), {}, raft)
	return raft


## It spills towards +x.
func _add_spilling(position, properties):
	var volume = add(WaterVolume.new(), FILLING.merged(properties).merged({"position": position}))
	volume.spillway = add(Marker3D.new(), {"position": Vector3.RIGHT, "rotation": Vector3.DOWN * PI / 2}, volume)
	return volume


func test_a_fall_ends_at_the_surface_and_follows_it():
	var pond = add(WaterVolume.new(), {"position": Vector3.DOWN, "size": Vector3(8, 2, 8)})
	var bed = add_drain(Vector3.DOWN * 3)
	var root = add_root({"initial_velocity": Vector3.RIGHT})
	check_equal([root.get_falls().size(), landing(root), bed.is_wet()], [1, pond, false], "its end")
	check_near(root.get_falls()[0].to, Vector3(drop_time(3.0), -1, 0), 0.01, "on the surface")
	pond.fill = 0.5
	await seconds(1)
	check_near(root.get_falls()[0].to, Vector3(drop_time(4.0), -2, 0), 0.01, "half empty")
	check_equal(pond.fill, 0.5, "one that does not fill")
	await check_at_rest(root)
	pond.position.x = 10
	await check_soon(bed.is_wet, "with the pond moved away")
	check_balance(root)


func test_a_fall_does_not_pass_through_shallow_water():
	for index in 6:
		var position = Vector3(index * 5, -0.7 * index, 0)
		var puddle = add(WaterVolume.new(), FILLING.merged({"position": position, "fill": 0.0 if index % 2 else 0.1}))
		check_equal(landing(add_root({"position": Vector3(position.x, 2, 0)})), puddle, "at y = %s" % position.y)


func test_a_fall_ends_in_a_river():
	var path = add(Path3D.new(), {"curve": Curve3D.new()})
	path.curve.add_point(Vector3(-10, 0, 0))
	path.curve.add_point(Vector3(10, -2, 0))
	var river = add(WaterVolume.new(), {"river_path": path, "size": Vector3(3, 1, 1)})
	var roots = [0, 2].map(func(z): return add_root({"position": Vector3(5, 2, z)}))
	check_equal(roots.map(landing), [river, null], "in it and beside it")
	check_near(roots[0].get_falls()[0].to, Vector3(5, -1.5, 0), 0.02, "on its sloping surface")
	await seconds(0.5)
	await check_at_rest(roots[0])
	path.position.z = 2
	await seconds(1.5)
	check_equal(roots.map(landing), [null, river], "after its path has moved")


func test_the_current_of_a_fall_pushes_floaters_away_and_ends_with_it():
	var pond = add(WaterVolume.new())
	var starts = [Vector3(0.9, 0, 0), Vector3(0, 0, -0.9), Vector3(-9, 0, 0)]
	var rafts = starts.map(_add_raft)
	await seconds(4)
	var root = add_root()
	await seconds(4)
	# A radial jet, of a core of 0.35 m.
	var strength = sqrt(FLOW * sqrt(2 * GRAVITY * 2.0))
	var speed = 0.7 * strength / 2.0 * (1.0 - 2.0 / (0.35 + 7.0 * strength))
	check_near(pond.get_velocity_at(Vector3(0, -0.01, 2)), Vector3.BACK * speed, 0.05 * speed, "the current")
	for index in 2:
		var drift = rafts[index].position - starts[index]
		check(drift.length() > 0.4 and drift.angle_to(starts[index]) < 0.2, "a raft drifted by %s" % drift)
	check_near(rafts[2].position, starts[2], 0.01, "a far raft")
	root.free()
	await frames(3)
	check_equal(pond.get_velocity_at(Vector3(0, -0.01, 2)), Vector3.ZERO, "without the fall")


func test_a_volume_rises_by_inflow_over_area_lifts_a_raft_and_spills_through_the_gap_in_its_walls():
	var walls = bucket(Vector3(2, 1.0, 2))
	# The last wall is cut down to the volume's top from x = 0.2 to 0.8.
	walls[4].size.y = 0.5
	walls.append(AABB(Vector3(-1, 0.5, 1), Vector3(1.2, 0.5, 0.1)))
	walls.append(AABB(Vector3(0.8, 0.5, 1), Vector3(0.2, 0.5, 0.1)))
	add_built(StaticBody3D.new(), walls, {"position": Vector3.DOWN * 0.5})
	var pond = add(WaterVolume.new(), FILLING.merged({"fill": 0.0, "wake_strength": 0.0}))
	var drain = add_drain(Vector3.DOWN * 2)
	var raft = _add_raft(Vector3(-0.6, -0.45, -0.6))
	var root = add_root({"flow": 0.2, "position": Vector3(0.3, 0.3, 0.3), "prewarm": false})
	await seconds(3)
	var before = pond.get_surface_height(Vector3.ZERO)
	check_near(before, -0.5 + 0.2 * (3 - drop_time(0.7)) / 4, 0.01, "from empty")
	await seconds(6)
	var level = pond.get_surface_height(Vector3.ZERO)
	check_near(level - before, 0.2 * 6 / 4, 0.004, "Q·t/A")
	check_near(raft.position.y, level, 0.03, "the raft")
	check(not drain.is_wet(), "no spill yet")
	await seconds(5)
	check_equal(pond.fill, 1.0, "full")
	check_near(drain.get_inflow(), 0.2, 0.0002, "the spill")
	var falls = root.get_falls().filter(func(fall): return fall.collider == drain.get_parent())
	check_near(middle(falls, "from"), Vector3(0.5, 0, 1.05), 0.12, "through the gap")
	check_balance(root)
	root.emitting = false
	await seconds(3)
	check_equal([drain.is_wet(), pond.fill], [false, 1.0], "once the inflow ends")


func test_a_full_volume_spills_at_its_spillway_and_stops_when_it_is_let_down():
	var pond = _add_spilling(Vector3.ZERO, {})
	var ground = add_drain(Vector3.DOWN * 3).get_parent()
	var root = add_root()
	var falls = root.get_falls()
	check_equal(falls.map(func(fall): return [fall.source, fall.collider]), [[null, pond], [pond, ground]], "falls")
	check_near(falls[-1].flow, FLOW, 0.001 * FLOW, "the same flow")
	check_near(falls[-1].to, Vector3(1 + RUN_SPEED * drop_time(3.0), -3, 0), 0.05, "the landing")
	await seconds(0.5)
	await check_at_rest(root)
	pond.spillway.transform = Transform3D(Basis(), Vector3.FORWARD)
	await seconds(2)
	check_near(root.get_falls()[-1].to, Vector3(0, -3, -1 - RUN_SPEED * drop_time(3.0)), 0.05, "a moved spillway")
	pond.fill = 0.5
	await seconds(3)
	check_equal(spills(root, pond), [], "half empty")
	check_near(pond.fill, 0.5 + 3 * FLOW / 2.0, 0.01, "and filling again")
	check_balance(root)


func test_chained_volumes_fill_in_turn():
	var upper = _add_spilling(Vector3.ZERO, {"fill": 0.8})
	var lower = _add_spilling(Vector3(2.2, -1, 0), {"fill": 0.8})
	var drain = add_drain(Vector3.DOWN * 3)
	var root = add_root({"prewarm": false})
	check_near(await until(func(): return upper.fill == 1.0), drop_time(2.1) + 0.4 / FLOW, 0.15, "the upper")
	check_near(lower.fill, 0.8, 1e-6, "the lower waits")
	# An overflow is spread over a second, and so is half a second late on average.
	check_near(await until(func(): return lower.fill == 1.0), 0.5 + drop_time(1.1) + 0.4 / FLOW, 0.15, "the lower")
	await seconds(3)
	check_equal(root.get_falls().map(func(fall): return fall.source), [null, upper, lower], "the falls")
	check_near(drain.get_inflow(), FLOW, 0.001 * FLOW, "what leaves")
	check_near(root.get_water_balance().gone, 0.0, 1e-6, "what is lost")
	check_balance(root)


func test_prewarm_runs_through_a_chain_of_full_volumes_and_leaves_fill_as_it_was_set():
	var volumes = range(5).map(func(index): return _add_spilling(Vector3(2.2, -1, 0) * index, {}))
	volumes[-1].fill = 0.25
	var root = add_root()
	check_equal(root.get_falls().map(func(fall): return fall.collider), volumes, "the falls")
	await frames(1)
	check_near(volumes[-1].fill, 0.25, 0.01, "the last")


func test_a_volume_may_be_freed_or_changed_while_water_runs_through_it():
	var drain = add_drain(Vector3.DOWN * 3)
	var root = add_root()
	var ruins = [
		func(pond): pond.free(),
		func(pond): remove_child(pond),
		func(pond): pond.spillway.free(),
		func(pond): pond.fills = false,
		func(pond): pond.position.z = 8,
	]
	for index in ruins.size():
		var pond = _add_spilling(Vector3.ZERO, {})
		await seconds(3)
		check_near(total_flow(spills(root, pond)), FLOW, 0.001 * FLOW, "before case %d" % index)
		ruins[index].call(pond)
		root.get_falls()
		await seconds(2.5)
		check_near(drain.get_inflow(), 0.0 if index == 3 else FLOW, 0.001 * FLOW, "after case %d" % index)
		check_balance(root)
		if is_instance_valid(pond):
			pond.free()
