extends "../case.gd"
## Buoyancy in 2D, where y points down.


func _add_float(shape, density, position):
	var body = add(RigidBody2D.new(), {"position": position})
	if shape is Vector2:
		shape = make(RectangleShape2D.new(), {"size": shape})
	add(CollisionShape2D.new(), {"shape": shape}, body)
	add(Floater2D.new(), {"name": "Floater", "density": density}, body)
	return body


func _add_lake(properties = {}):
	return add(WaterVolume2D.new(), properties.merged({"size": Vector2(4000, 600)}))


## Its inside is 300 px wide, from x = -150, and 200 px deep, from y = 0.
func _add_tub():
	var tub = add(StaticBody2D.new())
	var outline = [-170, 0, -150, 0, -150, 200, 150, 200, 150, -20, 170, -20, 170, 220, -170, 220]
	add(CollisionPolygon2D.new(), {"polygon": PackedFloat32Array(outline).to_byte_array().to_vector2_array()}, tub)
	return add(WaterCatcher.new(), {}, tub)


func test_drafts_and_heels_match_the_closed_forms():
	_add_lake()
	var plain = _add_float(Vector2(64, 64), 0.0, Vector2(-600, -100))
	var disc = _add_float(make(CircleShape2D.new(), {"radius": 100.0}), 1.25, Vector2(-1200, -100))
	var heels = {0.1: 0.0, 0.25: 26.565, 0.3: 45.0, 0.75: 26.565}
	var squares = {}
	for share in heels:
		squares[share] = _add_float(Vector2(100, 100), 5.0 * share, Vector2(400 * squares.size(), -50))
		squares[share].rotation = 0.2
	await seconds(40)
	check_near(plain.get_node("Floater").get_submerged_volume(), 2000.0, 10.0, "1 kg at 5 kg/m² and 100 px/m")
	check_near(disc.position.y + 100.0, 59.60, 0.3, "a circle's draft")
	for share in heels:
		var angle = fposmod(squares[share].rotation_degrees, 90.0)
		check_near(minf(angle, 90.0 - angle), heels[share], 1.0, "the heel at %s" % share)
	check(plain.sleeping, "asleep, once the ripples have died")


func test_areas_follow_shapes_polygons_and_scale():
	var capsule = _add_float(make(CapsuleShape2D.new(), {"radius": 10.0, "height": 60.0}), 2.0, Vector2.ZERO)
	var floater = capsule.get_node("Floater")
	check_near(floater.get_volume(), 800.0 + 100.0 * PI, 0.1, "a capsule")
	floater.hull_polygon = [Vector2(0, 0), Vector2(40, 0), Vector2(40, 40), Vector2(20, 10), Vector2(0, 40)]
	floater.can_swamp = false
	floater.scale = Vector2(2, 1)
	check_near(floater.get_volume(), 2000.0, 0.1, "a concave polygon")
	floater.pixels_per_meter = 10.0
	await frames(2)
	check_near(capsule.mass, 40.0, 0.01, "its mass at 10 px/m")


func test_a_stone_starts_ripples_that_rock_a_raft_and_die_away():
	var lake = _add_lake({"size": Vector2(800, 300)})
	var raft = _add_float(Vector2(40, 10), 2.5, Vector2(250, 0))
	await seconds(4)
	check(raft.sleeping, "asleep")
	var speeds = []
	lake.splashed.connect(func(_body, _position, speed): speeds.append(speed))
	_add_float(Vector2(50, 50), 20.0, Vector2(0, -225))
	var highest = 0.0
	for frame in 180:
		await frames(1)
		highest = maxf(highest, absf(raft.position.y))
	check(highest > 2.0, "it rose %s px" % highest)
	check_near(speeds[0], sqrt(2 * 980 * 200), 40.0, "the speed of entry")
	await seconds(15)
	check_equal([lake.get_surface_height(Vector2.ZERO), raft.sleeping], [0.0, true], "calm again")


func test_waves_currents_and_queries_are_in_pixels():
	var waves = WaveSet.new()
	waves.listed_waves.append(make(WaterWave.new(), {"wavelength": 10.0, "amplitude": 0.2}))
	var lake = _add_lake({"waves": waves, "pixels_per_meter": 50.0, "position": Vector2(0, 300)})
	check_near(lake.get_surface_height(Vector2.ZERO), 290.0, 0.05, "a crest")
	check_near(lake.get_surface_height(Vector2(250, 0)), 310.0, 0.05, "a trough")
	check_near(lake.get_surface_normal(Vector2.ZERO), Vector2.UP, 1e-3, "the normal")
	lake.waves = null
	lake.current = Vector2(30, 0)
	var points = [Vector2(0, 301), Vector2(0, 299), Vector2(2001, 400), Vector2(0, 901)]
	check_equal(points.map(lake.contains_point), [true, false, false, false], "inside")
	check_near(lake.get_velocity_at(points[0]), Vector2(30, 0), 1e-3, "the current")


func test_a_character_swims():
	_add_lake()
	var swimmer = add(CharacterBody2D.new(), {"position": Vector2(0, -100)})
	add(CollisionShape2D.new(), {"shape": make(RectangleShape2D.new(), {"size": Vector2(30, 60)})}, swimmer)
	var floater = add(Floater2D.new(), {}, swimmer)
	for tick in 1200:
		await get_tree().physics_frame
		swimmer.velocity += (swimmer.get_gravity() + floater.get_acceleration()) / 60.0
		swimmer.move_and_slide()
	check_near(floater.get_depth(), 48.0, 0.5, "four fifths under")


func test_a_pool_that_a_waterfall_fills_lifts_a_raft_and_rises_by_what_that_displaces():
	var catcher = _add_tub()
	var root = add(WaterfallRoot.new(), {"position": Vector2(-110, -100), "flow": 6000.0, "prewarm": false})
	var raft = _add_float(Vector2(120, 30), 2.0, Vector2(60, 184))
	var heard = []
	raft.get_node("Floater").entered_water.connect(heard.append)
	await seconds(4)
	root.emitting = false
	await seconds(16)
	var stored = catcher.get_stored_volume()
	check_near(stored, 24000.0, 120.0, "the water")
	check_near(raft.get_node("Floater").get_submerged_volume(), 1440.0, 7.0, "two fifths of the raft")
	check_near(raft.position.y + 3.0, 200.0 - (stored + 1440.0) / 300.0, 0.3, "the surface")
	check_equal([heard, raft.sleeping], [[root], true], "signals and sleep")
	raft.free()
	await seconds(5)
	check_near(catcher.get_stored_volume(), stored, 0.5, "the water without the raft")
	check_equal(root.get_flow_at(Vector2(0, 198.0 - stored / 300.0)), Vector2.ZERO, "the surface has sunk")


func test_a_stone_in_a_full_pool_spills_its_own_area():
	var catcher = _add_tub()
	var root = add(WaterfallRoot.new(), {"position": Vector2(-110, -100)})
	await seconds(0.5)
	root.emitting = false
	await seconds(3)
	var full = catcher.get_stored_volume()
	_add_float(Vector2(60, 60), 15.0, Vector2(40, -40))
	await seconds(20)
	check_near(full - catcher.get_stored_volume(), 3600.0, 150.0, "what spilled")


func test_a_body_under_a_pool_is_not_lifted_by_it():
	var bowl = add(StaticBody2D.new())
	var outline = [Vector2(-200, 0), Vector2(0, 200), Vector2(200, 0), Vector2(0, 215)]
	add(CollisionPolygon2D.new(), {"polygon": outline}, bowl)
	add(WaterfallRoot.new(), {"position": Vector2(0, -100), "catch_all": true})
	var below = _add_float(Vector2(20, 20), 1.0, Vector2(150, 150))
	await seconds(0.5)
	check(below.position.y > 260 and not below.get_node("Floater").is_in_water(), "it is at %s" % below.position)


func test_a_boat_with_water_in_it_comes_to_rest_in_a_pool_that_overflows():
	_add_tub()
	add(WaterfallRoot.new(), {"position": Vector2(120, -100)})
	await seconds(1)
	var boat = add(RigidBody2D.new(), {"position": Vector2(-60, -20)})
	var outline = [-70, -40, -64, -40, -64, 0, 64, 0, 64, -40, 70, -40, 70, 6, -70, 6]
	add(CollisionPolygon2D.new(), {"polygon": PackedFloat32Array(outline).to_byte_array().to_vector2_array()}, boat)
	var floater = add(Floater2D.new(), {"density": 1.0}, boat)
	await seconds(5)
	floater.flooding = 0.5
	await seconds(20)
	var heights = []
	for frame in 180:
		await frames(1)
		heights.append(boat.position.y)
	check_near(heights.max(), heights.min(), 1.0, "its height")
