extends "probed_panel.gd"
## `get_light_at` is the mean colour of a white ball, as the renderer draws it.

const RADIUS = 0.05
const PLACE = Vector3(0.5, 1, -0.5)


## From six sides. A pixel counts by the area of the ball that it shows, and only for the side that faces it most.
func _mean_color_of_ball():
	var sum = Vector3.ZERO
	var total = 0.0
	for side in [Vector3.RIGHT, Vector3.LEFT, Vector3.UP, Vector3.DOWN, Vector3.BACK, Vector3.FORWARD]:
		camera.look_at_from_position(PLACE + side, PLACE, Vector3(side.y, side.z, side.x))
		var image = await picture()
		var half = image.get_height() / 2.0
		for index in 40 * 40:
			var spot = (Vector2(index % 40, floori(index / 40.0)) + Vector2(0.5, 0.5)) / 20.0 - Vector2.ONE
			var facing = sqrt(maxf(1.0 - spot.length_squared(), 0.0))
			if facing > maxf(absf(spot.x), absf(spot.y)):
				var color = image.get_pixelv(Vector2(image.get_size()) / 2.0 + spot * half).srgb_to_linear()
				sum += Vector3(color.r, color.g, color.b) / facing
				total += 1.0 / facing
	return sum / total


func test_probes_an_omni_light_a_spot_and_a_sun():
	var light_at_probe = func(point): return Vector3(0.1, 0.05, 0.08) + 0.004 * point
	var room = add_room(null, [state("", probed_bake(AABB(-Vector3.ONE * 4, Vector3.ONE * 8), light_at_probe, 0.4))])
	await picture()
	room.get_node("Panel").hide()
	var matte = make(
		StandardMaterial3D.new(), {"metallic_specular": 0.0, "diffuse_mode": BaseMaterial3D.DIFFUSE_LAMBERT}
	)
	var ball = make(SphereMesh.new(), {"radius": RADIUS, "height": 2.0 * RADIUS, "material": matte})
	add(MeshInstance3D.new(), {"mesh": ball, "position": PLACE, "gi_mode": GeometryInstance3D.GI_MODE_DYNAMIC})
	make(camera, {"projection": Camera3D.PROJECTION_ORTHOGONAL, "size": 2.0 * RADIUS})
	var omni = {"omni_range": 3.0, "omni_attenuation": 1.5, "light_energy": 2.5, "position": Vector3(2, 2, 0)}
	add(OmniLight3D.new(), omni.merged({"light_color": Color(1, 0, 0)}))
	var spot = {"spot_range": 6.0, "spot_angle": 35.0, "spot_angle_attenuation": 2.0, "position": Vector3(-0.5, 1, 2)}
	add(SpotLight3D.new(), spot.merged({"light_color": Color(0, 0.8, 0), "light_energy": 7.0}))
	add(DirectionalLight3D.new(), {"light_color": Color(0, 0, 0.9), "light_energy": 0.9, "rotation": Vector3(-1, 2, 0)})
	var drawn = await _mean_color_of_ball()
	check_near(queried_light(room.get_node("Blender"), PLACE), drawn, 0.012, "the light")
	var direct = drawn - light_at_probe.call(PLACE)
	check(direct[direct.min_axis_index()] > 0.1, "each light counts: %s" % direct)
