extends "pool.gd"
## What a sea looks like: whitecaps, wet sand, its sides, and the spaces that it is kept out of.

const SURFACE = "res://addons/setpiece/shaders/water_surface.gdshader"
const DOWN = Vector3(-PI / 2, 0, 0)

var view: SubViewport
var camera: Camera3D


## Under an even, white light, a colour is drawn as it is.
func _add_view(size = 160):
	get_viewport().disable_3d = true
	tree_exiting.connect(get_viewport().set_disable_3d.bind(false))
	view = add(
		SubViewport.new(), {"size": Vector2i(size, size), "render_target_update_mode": SubViewport.UPDATE_ALWAYS}
	)
	var light = {"ambient_light_source": Environment.AMBIENT_SOURCE_COLOR, "ambient_light_color": Color.WHITE}
	var environment = make(Environment.new(), light.merged({"background_mode": Environment.BG_COLOR}))
	camera = add(Camera3D.new(), {"environment": environment, "projection": Camera3D.PROJECTION_ORTHOGONAL}, view)


func _paint(parent, size, color, position = Vector3.ZERO):
	var material = make(
		StandardMaterial3D.new(), {"albedo_color": color, "shading_mode": BaseMaterial3D.SHADING_MODE_UNSHADED}
	)
	return add(
		MeshInstance3D.new(),
		{"mesh": make(BoxMesh.new(), {"size": size, "material": material}), "position": position},
		parent
	)


func _color_at(image, point):
	return image.get_pixelv(camera.unproject_position(point))


## Black water with red foam.
func _add_inky_sea(waves, properties = {}):
	var material = make(ShaderMaterial.new(), {"shader": load(SURFACE), "shader_parameter/foam_color": Color.RED})
	var look = {"surface_material": material, "deep_color": Color.BLACK, "shallow_color": Color.BLACK}
	return add_sea(waves, properties.merged(look))


func _redness(image):
	var sum = 0.0
	for y in image.get_height():
		for x in image.get_width():
			var color = image.get_pixel(x, y).srgb_to_linear()
			sum += color.r - color.g
	return sum / image.get_width() / image.get_height()


func test_whitecaps_cover_monahans_share_of_the_sea():
	_add_view(256)
	var water = _add_inky_sea(WaveSet.new(), {"show_splashes": false})
	for wind in [10.0, 20.0]:
		water.waves.wind_speed = wind
		var share = 0.0
		for moment in 5:
			water.wave_time = 47.0 * moment
			make(camera, {"size": 9.0 * wind, "position": Vector3(170 * moment, 60, 0), "rotation": DOWN})
			share += _redness(await picture(view)) / 5
		check_near(log(share / (3.84e-6 * pow(wind, 3.41))), 0.0, log(2.0), "at %s m/s, a share of %s" % [wind, share])


func test_a_propeller_leaves_a_wash_that_fades():
	_add_view()
	_add_inky_sea(null)
	make(camera, {"size": 12.0, "position": Vector3.UP * 20, "rotation": DOWN})
	var boat = make(add_body(box(Vector3(2, 1, 4)), 2000.0, Vector3.ZERO, null), {"freeze": true})
	var propeller = add(
		WaterPropeller.new(), {"position": Vector3.DOWN * 0.4, "throttle": 1.0, "max_thrust": 2000.0}, boat
	)
	await seconds(1)
	var image = await picture(view)
	check(
		_color_at(image, Vector3.BACK * 1.2).r > 0.5 and _color_at(image, Vector3.FORWARD * 2).r < 0.1,
		"foam astern only"
	)
	propeller.throttle = 0.0
	await seconds(20)
	check(_redness(await picture(view)) < 1e-3, "it is gone")


func test_a_bows_spray_stays_out_of_its_boat():
	_add_view()
	_add_inky_sea(null)
	var boat = make(add_punt(900.0, Vector3.DOWN * 0.3), {"freeze": true})
	for tick in 60:
		boat.position.z -= 0.2
		await frames(1)
	get_tree().paused = true
	make(camera, {"size": 8.0, "position": boat.position + Vector3.UP * 1.0, "rotation": DOWN, "near": 0.01})
	camera.environment.background_color = Color.BLACK
	var image = await picture(view)
	var whiteness = func(x):
		return range(-18, 19).map(func(z): return _color_at(image, boat.position + Vector3(x, 0, z / 10.0)).g).max()
	check(whiteness.call(1.3) > 0.15, "spray beside it: %s" % whiteness.call(1.3))
	check_equal([-0.9, 0.0, 0.9].map(whiteness), [0.0, 0.0, 0.0], "spray in it")


func test_sand_is_wet_as_far_as_the_waves_run():
	_add_view()
	_paint(add_beach(), Vector3(400, 40, 400), Color.WHITE)
	var water = add_sea(one_wave(40.0, 0.7))
	make(camera, {"size": 60.0, "position": Vector3(110, 20, 0), "rotation": DOWN})
	await frames(2)
	var reach = 100.0
	for moment in 40:
		water.wave_time = moment * 0.13
		while water.get_surface_height(Vector3.RIGHT * reach) > (reach - 100.0) / 20:
			reach += 0.1
	check(reach > 103.0, "they run up to %s" % reach)
	while water.get_surface_height(Vector3.RIGHT * 101.0) > -0.1:
		water.wave_time += 0.1
	get_tree().paused = true
	var image = await picture(view)
	check_near(_color_at(image, Vector3.RIGHT * (reach - 1.0)).srgb_to_linear().r, 0.6, 0.1, "wet sand")
	check_equal(_color_at(image, Vector3.RIGHT * 125).r, 1.0, "dry sand")


func test_from_the_side_a_volume_tints_what_is_in_it_and_a_dry_zone_does_not():
	_add_view()
	add(WaterVolume.new(), {"size": Vector3(10, 3, 8), "clarity": 2.0})
	_paint(self, Vector3(30, 8, 0.1), Color.RED)
	for projection in [Camera3D.PROJECTION_ORTHOGONAL, Camera3D.PROJECTION_PERSPECTIVE]:
		make(camera, {"projection": projection, "size": 14.0, "fov": 20.0, "position": Vector3(0, -1, 40)})
		var image = await picture(view)
		var points = [Vector3(0, -1.5, 0), Vector3(0, 1, 0), Vector3(6.5, -1.5, 0), Vector3(0, -3.6, 0)]
		check_equal(
			points.map(func(point): return _color_at(image, point).r > 0.9),
			[false, true, true, true],
			"what is plain red"
		)
	var zone = add(WaterDryZone.new(), {"shape": box(Vector3(4, 9, 6)), "position": Vector3.BACK * 2})
	for place in [Vector3(0, -1, 40), Vector3(0, -1, 3), Vector3(0, 3, 3)]:
		camera.look_at_from_position(place, Vector3.DOWN)
		check(_color_at(await picture(view), Vector3.DOWN).r > 0.9, "through the zone, from %s" % place)
	zone.position.z = 4.5
	camera.look_at_from_position(Vector3(0, -1, 3), Vector3.DOWN)
	check(_color_at(await picture(view), Vector3.DOWN).r < 0.8, "from a zone, into the water beyond it")


func test_an_orthogonal_camera_sees_the_same_from_any_distance_at_either_quality():
	_add_view()
	camera.environment = make(Environment.new(), {"background_mode": Environment.BG_SKY, "sky": Sky.new()})
	make(camera.environment.sky, {"sky_material": ProceduralSkyMaterial.new(), "radiance_size": Sky.RADIANCE_SIZE_32})
	add(DirectionalLight3D.new(), {"rotation_degrees": Vector3(-50, 120, 0)})
	var water = add_sea(WaveSet.new())
	get_tree().paused = true
	camera.size = 20.0
	for quality in [WaterVolume.QUALITY_HIGH, WaterVolume.QUALITY_LOW]:
		water.quality = quality
		var images = []
		for back in [25.0, 400.0]:
			camera.look_at_from_position(Vector3.ONE.normalized() * back, Vector3.ZERO)
			images.append(await picture(view))
		check(images[0].get_pixel(80, 80).b > 0.2, "blue water")
		check(difference(images[0], images[1]) < 5.0, "they differ by %s" % difference(images[0], images[1]))


## Sparkle is what changes from one frame to the next though the waves have hardly moved.
func test_the_horizon_does_not_sparkle():
	_add_view(256)
	make(camera, {"projection": Camera3D.PROJECTION_PERSPECTIVE, "position": Vector3.UP * 10, "far": 2000.0})
	add(DirectionalLight3D.new(), {"rotation_degrees": Vector3(-15, 180, 0)})
	var water = add_sea(make(WaveSet.new(), {"wind_speed": 6.0}))
	get_tree().paused = true
	var strips = []
	for moment in 2:
		water.wave_time = 9.0 + moment / 60.0
		strips.append((await picture(view)).get_region(Rect2i(0, 130, 256, 8)))
	check(strips[0].get_pixel(128, 4).r > 0.8, "the sun's glitter is in the strip")
	check(
		strips[0].compute_image_metrics(strips[1], false)["max"] < 20,
		str(strips[0].compute_image_metrics(strips[1], false))
	)
