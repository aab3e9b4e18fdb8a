extends "ground.gd"
## Bodies in the water on the ground, and in a bucket.

const OGRE = "res://samples/dismember/ogre.glb"
const DENSITY = 1000.0


## The floater is the body's child "Floater".
func _add_float(size, density, position):
	var body = make(RigidBody3D.new(), {"mass": size.x * size.y * size.z * density})
	add(Floater.new(), {"name": "Floater"}, add_box(position, size, false, self, body))
	return body


## A square lake at rest, whose bed is at y = 0.
func _add_lake(width, depth):
	add_built(StaticBody3D.new(), bucket(Vector3(width, depth + 1.0, width)))
	var root = add_dry_root()
	flood(root, Rect2(-width / 2, -width / 2, width, width), depth)
	await check_asleep(root, 180.0)
	return root


func _add_river():
	var channel = add_channel(3.0, 60.0, 0.005, 1.5)
	add_drain(Vector3(0, -3, -60))
	add_root({"position": Vector3(0, 1, -1), "width": 2.8, "flow": 2.0, "reach": 80.0, "cell_size": 0.25})
	return channel


func _check_draft(raft, size, density, level):
	var volume = size.x * size.y * size.z * density / DENSITY
	check_near(raft.get_node("Floater").get_submerged_volume(), volume, 0.02 * volume, "what it displaces")
	check_near(raft.position.y, level + size.y * (0.5 - density / DENSITY), 0.02, "its height")


func test_a_floater_tells_when_it_enters_and_leaves_a_roots_water():
	var root = add_dry_root()
	add_built(StaticBody3D.new(), bucket(Vector3(4, 2, 4)))
	flood(root, Rect2(-2, -2, 4, 4), 1.0)
	var crate = _add_float(Vector3.ONE * 0.5, 600.0, Vector3(0, 2, 0))
	var heard = []
	for event in ["entered_root_water", "exited_root_water", "entered_water", "exited_water"]:
		crate.get_node("Floater").connect(event, func(_water = null): heard.append(event))
	await seconds(3)
	check_equal(heard, ["entered_root_water"], "afloat")
	crate.position.y = 30.0
	await seconds(0.5)
	check_equal(heard, ["entered_root_water", "exited_root_water"], "lifted out")


func test_a_raft_floats_at_its_draft_raises_a_lake_and_comes_to_rest():
	var root = await _add_lake(4.0, 1.0)
	var size = Vector3(2, 0.5, 2)
	var raft = _add_float(size, 600.0, Vector3(0, 1.3, 0))
	await check_soon(func(): return raft.sleeping, "the raft sleeps", 90.0)
	await check_asleep(root)
	var level = 1.0 + 1.2 / 16
	check_near(root.get_surface_height(Vector3(1.7, 2, 1.7)), level, 0.008, "the lake")
	_check_draft(raft, size, 600.0, level)
	check(raft.get_node("Floater").is_in_water(), "in the water")
	raft.free()
	await seconds(40)
	check_near(root.get_surface_height(Vector3(1.7, 2, 1.7)), 1.0, 0.008, "without the raft")
	check_near(water_present(root), 16.0, 0.016, "the water")
	check_balance(root)


func test_a_sleeping_raft_rises_and_sinks_with_its_lake():
	var root = await _add_lake(4.0, 0.5)
	var size = Vector3(1, 0.2, 1)
	var raft = _add_float(size, 500.0, Vector3(0, 0.6, 0))
	for case in [[4.0, 0.75], [-6.0, 0.375]]:
		await check_soon(func(): return raft.sleeping, "the raft sleeps", 90.0)
		for frame in 600:
			root.add_water(Vector3(1.5, 1, 1.5), case[0] / 600)
			await frames(1)
		await check_soon(func(): return raft.sleeping, "it sleeps again", 90.0)
		_check_draft(raft, size, 500.0, case[1] + 0.1 / 16)


func test_a_stone_sinks_makes_waves_and_raises_a_lake_by_its_volume():
	var root = await _add_lake(4.0, 1.2)
	var stone = _add_float(Vector3(1, 0.8, 1), 2500.0, Vector3(0, 2, 0))
	var highest = 0.0
	for frame in 120:
		await frames(1)
		highest = maxf(highest, root.get_surface_height(Vector3(1.7, 2, 0)))
	check(highest > 1.25 + 0.02, "a wave of up to %s m" % highest)
	await seconds(60)
	check_near(stone.position.y, 0.4, 0.03, "on the bed")
	check_near(root.get_surface_height(Vector3(1.7, 2, 0)), 1.2 + 0.8 / 16, 0.008, "the lake")
	check_balance(root)


func test_a_raft_floats_in_a_bucket_and_raises_its_level():
	add_slab(Vector3.DOWN * 0.1, 20.0, false)
	for body in [AnimatableBody3D.new(), make(RigidBody3D.new(), {"mass": 300.0})]:
		add_built(body, bucket(Vector3(1.5, 1, 1.5)))
		var root = add_dry_root()
		await seconds(0.5)
		root.add_water(Vector3.UP, 0.5 * 2.25)
		await seconds(1)
		var before = root.get_surface_height(Vector3(0.65, 0.9, 0.65))
		check_near(before, 0.5, 0.025, "the level in a %s" % body.get_class())
		var size = Vector3(0.8, 0.3, 0.8)
		var raft = _add_float(size, 600.0, Vector3(0, 0.7, 0))
		await seconds(20)
		var level = before + 0.8 * 0.8 * 0.18 / 2.25
		check_near(root.get_surface_height(Vector3(0.65, 0.9, 0.65)), level, 0.008, "with the raft")
		_check_draft(raft, size, 600.0, level)
		check_near(raft.linear_velocity, Vector3.ZERO, 0.01, "at rest")
		check_balance(root)
		for node in [raft, root, body]:
			node.free()


func test_a_body_under_a_wet_floor_is_not_lifted():
	await _add_lake(4.0, 0.5)
	var below = _add_float(Vector3.ONE * 0.4, 200.0, Vector3.DOWN * 0.35)
	await seconds(0.5)
	check(below.position.y < -1.3 and not below.get_node("Floater").is_in_water(), "it is at %s" % below.position)


func test_a_river_carries_a_raft_at_its_own_speed_and_over_its_fall():
	var channel = _add_river()
	var depth = normal_depth(2.0 / 3, 0.005)
	var raft = _add_float(Vector3(0.6, 0.2, 0.6), 500.0, channel.to_global(Vector3(0, depth, -8)))
	await seconds(10)
	var before = raft.position
	await seconds(5)
	var speed = 2.0 / 3 / depth
	check_near((before.z - raft.position.z) / 5, speed, 0.15 * speed, "its speed")
	check_near(channel.to_local(raft.position).y, depth, 0.1 * depth, "its height")
	await check_soon(func(): return raft.position.y < -2.0, "it goes over the fall", 40.0)


func test_a_character_swims_in_a_lake():
	await _add_lake(6.0, 2.0)
	var capsule = make(CapsuleShape3D.new(), {"radius": 0.3, "height": 1.8})
	var swimmer = add_body(capsule, Vector3.UP * 3, false, self, CharacterBody3D.new())
	var floater = add(Floater.new(), {"density": 500.0}, swimmer)
	for tick in 1800:
		await get_tree().physics_frame
		swimmer.velocity += (swimmer.get_gravity() + floater.get_acceleration()) / 60.0
		swimmer.move_and_slide()
	check(floater.is_in_water(), "in the water")
	check_near(floater.get_depth(), 0.9, 0.03, "its depth")
	check_near(swimmer.position.y, 2.0, 0.04, "half under")
	check_near(swimmer.velocity, Vector3.ZERO, 0.1, "at rest")


func test_a_river_carries_a_swimmer():
	var channel = _add_river()
	var depth = normal_depth(2.0 / 3, 0.005)
	var ball = make(SphereShape3D.new(), {"radius": 0.2})
	var swimmer = add_body(ball, channel.to_global(Vector3(0, depth, -8)), false, self, CharacterBody3D.new())
	var floater = add(Floater.new(), {"density": 500.0}, swimmer)
	for tick in 900:
		await get_tree().physics_frame
		swimmer.velocity += (swimmer.get_gravity() + floater.get_acceleration()) / 60.0
		swimmer.move_and_slide()
	# It slides down the surface until its drag, with a coefficient of 0.47, equals its weight times the slope.
	var slip = sqrt(8.0 / 3 * 0.2 * GRAVITY * 0.005 / 0.47)
	var speed = 2.0 / 3 / depth + slip
	check_near(-swimmer.velocity.z, speed, 0.1 * speed, "its speed")


func test_a_ragdoll_and_its_limb_float_in_a_lake():
	await _add_lake(8.0, 2.5)
	var model = add(load(OGRE).instantiate(), {"position": Vector3.UP * 2.5})
	var ogre = add(DismemberableSkeleton.new(), {"cut_effect": 0, "limb_lifetime": 0, "flesh_density": 600.0}, model)
	var limb = ogre.sever("r_arm")
	ogre.ragdoll()
	await seconds(20)
	for node in [model, limb]:
		var bodies = node.find_children("*", "RigidBody3D", true, false)
		var mass = bodies.reduce(func(sum, body): return sum + body.mass, 0.0)
		var height = bodies.reduce(func(sum, body): return sum + body.global_position.y * body.mass / mass, 0.0)
		check_near(height, 2.5, 0.3, "%s is at the surface" % node.name)
		check(bodies.all(func(body): return body.linear_velocity.length() < 0.3), "and is calm")
