extends "../benchmark.gd"
## One boat's wake, and a sea's shore. Each is a whole frame, less the same frame without it.

const Helm := preload("res://samples/buoyancy_sea/helm.gd")
const SECONDS_UNDER_WAY := 40


func _run() -> void:
	for boat: String in ["ship", "speedboat"]:
		var without := await time_frames(_under_way(boat, 0.0), 60 * SECONDS_UNDER_WAY)
		var with_wake := await time_frames(_under_way(boat, 1.0), 60 * SECONDS_UNDER_WAY)
		note("wakes: a %s's, with its texture" % boat, with_wake - without)
	await _time_shore()


func _under_way(boat: String, wake_strength: float) -> Node:
	var water := WaterVolume.new()
	water.size = Vector3(20000, 60, 20000)
	water.wake_strength = wake_strength
	var body: Helm = (load("res://samples/buoyancy_sea/%s.tscn" % boat) as PackedScene).instantiate()
	body.controls.y = 1.0
	water.add_child(body)
	return water


func _time_shore() -> void:
	var water := WaterVolume.new()
	water.size = Vector3(20000, 60, 20000)
	water.waves = WaveSet.new()
	water.waves.wind_speed = 8.0
	var noise := FastNoiseLite.new()
	var image := noise.get_image(513, 513, false, false, false)
	image.convert(Image.FORMAT_RF)
	var heights := HeightMapShape3D.new()
	heights.update_map_data_from_image(image, -25.0, 15.0)
	var collision := CollisionShape3D.new()
	collision.shape = heights
	var land := StaticBody3D.new()
	land.add_child(collision)
	water.add_child(land)
	root.add_child(water)
	var start := Time.get_ticks_usec()
	await process_frame
	note("  the survey of 512 m of islands, once", (Time.get_ticks_usec() - start) / 1000.0)
	var points := PackedVector3Array()
	for index: int in 10000:
		points.append(Vector3(randf() - 0.5, 0.0, randf() - 0.5) * 500.0)
	var over_ground := time_call(water.get_surface_heights.bind(points))
	water.ground_mask = 0
	await process_frame
	var open_sea := time_call(water.get_surface_heights.bind(points))
	note("  10,000 heights over them: %.1f times the open sea's" % (over_ground / open_sea), over_ground)
	water.free()
