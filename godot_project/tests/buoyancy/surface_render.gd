extends "pool.gd"


func test_the_surface_tints_what_is_under_it_within_its_size():
	add(Camera3D.new(), {"position": Vector3(0, 6, 0), "rotation": Vector3(-PI / 2, 0, 0)})
	var white = make(StandardMaterial3D.new(), {"shading_mode": BaseMaterial3D.SHADING_MODE_UNSHADED})
	var bed = make(PlaneMesh.new(), {"size": Vector2(50, 50), "material": white})
	add(MeshInstance3D.new(), {"mesh": bed, "position": Vector3(0, -2, 0)})
	var water = add(WaterVolume.new(), {"size": Vector3(4, 2, 4)})
	var image = await picture()
	var middle = image.get_pixelv(image.get_size() / 2)
	check(middle.b > 0.6 and middle.b > middle.r + 0.2, "blue over a white bed: %s" % middle)
	check(image.get_pixel(20, 20).r > 0.98, "white beside it")
	water.show_surface = false
	check((await picture()).get_pixelv(image.get_size() / 2).r > 0.98, "white with no surface")


func _unshaded(color):
	return make(StandardMaterial3D.new(), {"shading_mode": BaseMaterial3D.SHADING_MODE_UNSHADED, "albedo_color": color})


func test_volumes_that_share_a_material_keep_their_own_colours_and_follow_its_parameters():
	var camera = _add_camera_above(6.0, 6.0)
	var code = """shader_type spatial; render_mode unshaded; uniform vec3 water_deep; uniform float green;
		void fragment() { ALBEDO = water_deep + vec3(0.0, green, 0.0); }"""
	var material = make(ShaderMaterial.new(), {"shader": make(Shader.new(), {"code": code})})
	var shared = {"size": Vector3.ONE * 2, "surface_material": material}
	var red = add(WaterVolume.new(), shared.merged({"position": Vector3.LEFT * 2, "deep_color": Color.RED}))
	var blue = add(WaterVolume.new(), shared.merged({"position": Vector3.RIGHT * 2, "deep_color": Color.BLUE}))
	for green in [0.0, 1.0]:
		material.set_shader_parameter("green", green)
		var image = await picture()
		var scale = Vector2(image.get_size()) / get_viewport().get_visible_rect().size
		for water in [red, blue]:
			var seen = image.get_pixelv(camera.unproject_position(water.position) * scale)
			check_near(
				Vector3(seen.r, seen.g, seen.b), Vector3(water.deep_color.r, green, water.deep_color.b), 0.03, "seen"
			)
	check_equal(blue.surface_material, material, "its property")


func _is_red(color):
	return color.r > 0.6 and color.r > 2.0 * color.g


func _add_camera_above(height, size):
	var properties = {"projection": Camera3D.PROJECTION_ORTHOGONAL, "size": size, "rotation": Vector3(-PI / 2, 0, 0)}
	return add(Camera3D.new(), properties.merged({"position": Vector3(0, height, 0)}))


## Red tiles lie 1 cm over and 1 cm under where the physics has the surface. Inky water must hide just the lower ones.
func _check_tiles(water, camera, what):
	var tiles = []
	var mesh = make(PlaneMesh.new(), {"size": Vector2.ONE * 0.12, "material": _unshaded(Color.RED)})
	for index in 60:
		var place = camera.position + Vector3(index % 10 - 4.5, 0, floorf(index / 10.0) - 2.5) * 0.83
		place.y = water.get_surface_height(place) + (0.01 if index % 7 % 2 == 0 else -0.01)
		var tilt = Quaternion(Vector3.UP, water.get_surface_normal(place))
		tiles.append(add(MeshInstance3D.new(), {"mesh": mesh, "position": place, "quaternion": tilt}))
	var image = await picture()
	var scale = Vector2(image.get_size()) / get_viewport().get_visible_rect().size
	var wrong = []
	for index in tiles.size():
		if _is_red(image.get_pixelv(camera.unproject_position(tiles[index].position) * scale)) != (index % 7 % 2 == 0):
			wrong.append(index)
		tiles[index].free()
	check_equal(wrong, [], "tiles on the wrong side " + what)


func test_the_drawn_waves_are_within_a_centimetre_of_the_physics():
	var camera = _add_camera_above(8.0, 6.0)
	var waves = make(WaveSet.new(), {"wind_speed": 7.0, "height_scale": 1.5, "wind_direction": Vector2(1, 2)})
	var water = add(WaterVolume.new(), {"waves": waves, "size": Vector3(40, 9, 40), "clarity": 0.001})
	water.transform = Transform3D(Basis(Vector3.UP, 0.5), Vector3(3, 1, -2))
	Engine.time_scale = 3.0
	await seconds(0.5)
	get_tree().paused = true
	await seconds(0.5)
	await _check_tiles(water, camera, "in a pause")
	water.wave_time += 36000.0
	water.position.x += 3000.0
	camera.position.x += 3000.0
	await _check_tiles(water, camera, "ten hours later and 3 km away")
	waves.origin = Vector2(3011, -47)
	await _check_tiles(water, camera, "from another origin")
	water.surface_material = _unshaded(Color.BLUE)
	water.waves = null
	await _check_tiles(water, camera, "with a plain material")


func test_so_are_the_waves_on_a_beach_and_a_wake():
	var camera = _add_camera_above(8.0, 6.0)
	add_beach()
	var waves = make(WaveSet.new(), {"wind_speed": 7.0, "wind_direction": Vector2(3, 1), "swell_height": 0.6})
	var water = add_sea(waves, {"clarity": 0.001, "show_splashes": false})
	water.surface_material = make(
		ShaderMaterial.new(), {"shader": load("res://addons/setpiece/shaders/water_surface.gdshader")}
	)
	water.surface_material.set_shader_parameter("crest_foam", 0.0)
	await frames(2)
	water.ripple(Vector3(-1, 0, 1), 2.0, 1.5)
	await seconds(1.5)
	get_tree().paused = true
	for x in [0.0, 50.0, 80.0]:
		camera.position.x = x
		await _check_tiles(water, camera, "%s m from the waterline" % (100 - x))


func test_a_users_shader_gets_the_same_waves_while_the_game_runs_slowly():
	var camera = _add_camera_above(8.0, 20.0)
	var shader = Shader.new()
	shader.code = """shader_type spatial;
		render_mode unshaded;
		#include "res://addons/setpiece/shaders/waves.gdshaderinc"
		void fragment() {
			ALBEDO = vec3(step(2.2, wave_height((INV_VIEW_MATRIX * vec4(VERTEX, 1.0)).xz)), 0.0, 0.0);
		}"""
	var material = make(ShaderMaterial.new(), {"shader": shader})
	add(MeshInstance3D.new(), {"mesh": make(PlaneMesh.new(), {"size": Vector2(90, 90), "material": material})})
	var waves = make(WaveSet.new(), {"wind_speed": 7.0, "height_scale": 2.0})
	var water = add_sea(waves, {"show_surface": false, "position": Vector3(0, 2, 0)})
	water.wave_materials.append(material)
	Engine.time_scale = 0.7
	var image = await picture()
	var counts = {"right": 0, "wrong": 0, "red": 0}
	var scale = get_viewport().get_visible_rect().size / Vector2(image.get_size())
	for index in 2000:
		var pixel = Vector2i(index * 37 % image.get_width(), index * 101 % image.get_height())
		var over = (
			water.get_surface_height(camera.project_position((Vector2(pixel) + Vector2(0.5, 0.5)) * scale, 1)) - 2.2
		)
		counts.red += int(over > 0.0)
		counts["right" if absf(over) < 0.01 or _is_red(image.get_pixelv(pixel)) == (over > 0.0) else "wrong"] += 1
	check(counts.wrong == 0 and counts.red > 100 and counts.red < 1900, str(counts))
	check_equal(material.get_shader_parameter("wave_count"), null, "the material itself is not written to")


func test_no_water_is_drawn_in_a_boat_until_it_floods():
	_add_camera_above(8.0, 8.0)
	add(WaterVolume.new(), {"clarity": 0.001})
	var punt = add_punt(4000.0, Vector3(0, -0.5, 0))
	var planks = make(PlaneMesh.new(), {"size": Vector2(9, 9), "material": _unshaded(Color.RED)})
	add(MeshInstance3D.new(), {"mesh": planks}, punt)
	await frames(5)
	var image = await picture()
	var middle = image.get_size() / 2
	var metre = image.get_height() / 8.0
	var places = [Vector2.ZERO, Vector2(0.9, 1.9), Vector2(1.1, 0), Vector2(0, 2.1)]
	var seen = places.map(func(place): return _is_red(image.get_pixelv(middle + Vector2i(place * metre))))
	check_equal(seen, [true, true, false, false], "where the planks show")
	punt.get_node("Floater").flooding = 0.1
	check(not _is_red((await picture()).get_pixelv(middle)), "its own water covers its floor")


func test_the_view_under_water_is_tinted_and_the_surface_is_seen_from_below():
	var camera = add(Camera3D.new(), {"position": Vector3(0, -1, 0)})
	var room = make(BoxMesh.new(), {"size": Vector3.ONE * 8, "flip_faces": true, "material": _unshaded(Color.WHITE)})
	add(MeshInstance3D.new(), {"mesh": room})
	add(WaterVolume.new())
	var image = await picture()
	var middle = image.get_size() / 2
	var wall = image.get_pixelv(middle + Vector2i(0, 30))
	check(wall.b > wall.r + 0.2, "a wall under water: %s" % wall)
	camera.rotation.x = PI / 2
	var window = (await picture()).get_pixelv(middle)
	check(window.g > wall.g + 0.1 and window.r < 0.95, "straight up: %s" % window)
	camera.position.y = 0.5
	check((await picture()).get_pixelv(middle).r > 0.98, "above the water")


func test_the_far_sea_has_no_dark_dashes_where_its_rings_meet():
	var sky = make(Sky.new(), {"sky_material": ProceduralSkyMaterial.new(), "radiance_size": Sky.RADIANCE_SIZE_32})
	var environment = make(Environment.new(), {"background_mode": Environment.BG_SKY, "sky": sky})
	var camera = add(Camera3D.new(), {"environment": environment})
	camera.look_at_from_position(Vector3(10, 17, 22), Vector3(0, 14, 50))
	add(WaterVolume.new(), {"size": Vector3(2000, 40, 2000), "waves": WaveSet.new()})
	var image = await picture()
	var zoom = image.get_height() / get_viewport().get_visible_rect().size.y
	var rows = [822, 272].map(func(z): return int(zoom * camera.unproject_position(Vector3(10, 0, z)).y))
	var dark = 0
	for y in range(rows[0] + 3, rows[1]):
		for x in image.get_width():
			var around = minf(image.get_pixel(x, y - 1).b, image.get_pixel(x, y + 1).b)
			dark += int(image.get_pixel(x, y).b < 0.9 * around)
	check(rows[1] - rows[0] > 8, "the rows from 250 to 800 m: %s" % [rows])
	check_equal(dark, 0, "pixels that are darker than those above and below")


func test_a_faster_entry_throws_its_spray_higher():
	add(Camera3D.new(), {"position": Vector3(0, 3.3, 9), "projection": Camera3D.PROJECTION_ORTHOGONAL, "size": 6.0})
	add(DirectionalLight3D.new(), {"rotation": Vector3(-PI / 2, 0, 0)})
	add(WaterVolume.new(), {"show_surface": false})
	var empty = await picture()
	var covers = []
	for speed in [4.0, 9.0]:
		add_body(make(SphereShape3D.new(), {"radius": 0.3}), 900.0, Vector3(0, 0.4, 0)).linear_velocity.y = -speed
		await seconds(0.25)
		covers.append(difference(await picture(), empty))
		await seconds(3)
	check(covers[0] > 0.0 and covers[1] > 2.0 * covers[0], "spray in the air: %s" % [covers])


func test_2d_water_is_drawn_up_to_its_ripples_and_waves():
	var lake = add(WaterVolume2D.new(), {"position": Vector2(640, 400), "size": Vector2(1200, 200)})
	lake.shallow_color = Color.RED
	lake.waves = one_wave(4.0, 0.15)
	lake.ripple(Vector2(500, 0), 60.0, 250.0)
	await seconds(0.3)
	var image = await picture()
	var scale = image.get_width() / get_viewport().get_visible_rect().size.x
	var wrong = []
	for x in range(101, 1200, 20):
		var surface = Vector2(x, lake.get_surface_height(Vector2(x, 0)))
		var sides = [-3, 3].map(func(down): return image.get_pixelv((surface + Vector2(0, down)) * scale).r > 0.7)
		if sides != [false, true]:
			wrong.append(x)
	check_equal(wrong, [], "where the drawn surface is off")


func test_the_manuals_own_surface_shader_follows_the_waves():
	var manual = FileAccess.get_file_as_string(OS.get_environment("SETPIECE_CHECKOUT").path_join("docs/water.md"))
	var shader = make(Shader.new(), {"code": manual.get_slice("```glsl", 1).get_slice("```", 0)})
	var material = make(ShaderMaterial.new(), {"shader": shader})
	var water = add_sea(make(WaveSet.new(), {"wind_speed": 6.0}), {"surface_material": material})
	get_tree().paused = true
	await _check_tiles(water, _add_camera_above(8.0, 6.0), "of it")
	get_tree().paused = false
	var punt = add_punt(4000.0, Vector3(0, water.get_surface_height(Vector3.ZERO) - 0.5, 0))
	add(MeshInstance3D.new(), {"mesh": make(PlaneMesh.new(), {"material": _unshaded(Color.RED)})}, punt)
	var image = await picture()
	check(_is_red(image.get_pixelv(image.get_size() / 2)), "it is kept out of a boat")


func test_the_debug_view_covers_the_wet_part_only():
	add(Camera3D.new(), {"position": Vector3(0, 0, 9), "projection": Camera3D.PROJECTION_ORTHOGONAL, "size": 3.6})
	add(WaterVolume.new(), {"show_surface": false})
	var floater = add_body(box(Vector3(3, 1, 3)), 4500.0, Vector3.ZERO, {"debug_draw": true}).get_node("Floater")
	await seconds(1)
	var image = await picture()
	var places = [Vector2(1, 0.25), Vector2(1, -0.25)].map(func(place): return place * image.get_height() / 3.6)
	var colors = places.map(func(place): return image.get_pixelv(image.get_size() / 2 + Vector2i(place)))
	check_equal(colors.map(func(color): return color.g > color.r + 0.1), [true, false], "tinted, below and above")
	floater.debug_draw = false
	check(difference(await picture(), image) > 0.5, "it is gone when turned off")


func test_no_2d_water_is_drawn_in_a_boat_above_its_own():
	add(WaterVolume2D.new(), {"position": Vector2(640, 300), "shallow_color": Color.RED, "deep_color": Color.RED})
	var boat = add(RigidBody2D.new(), {"position": Vector2(640, 380), "freeze": true})
	var outline = [-110, -100, -100, -100, -100, 0, 100, 0, 100, -100, 110, -100, 110, 9, -110, 9]
	add(CollisionPolygon2D.new(), {"polygon": PackedFloat32Array(outline).to_byte_array().to_vector2_array()}, boat)
	add(Floater2D.new(), {}, boat).flooding = 0.3
	await frames(5)
	var image = await picture()
	var scale = image.get_width() / get_viewport().get_visible_rect().size.x
	var places = [Vector2(600, 340), Vector2(600, 360), Vector2(500, 340)]
	check_equal(places.map(func(place): return _is_red(image.get_pixelv(place * scale))), [false, true, true], "water")
