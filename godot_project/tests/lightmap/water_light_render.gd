extends "probed_panel.gd"
## Water takes its light from place to place: each part looks as it does under ambient light of its colour.

const RED = Vector3(0.8, 0.2, 0.1)
const BLUE = Vector3(0.1, 0.3, 0.9)
const GREEN = Vector3(0.1, 0.6, 0.1)
const ROOM = AABB(Vector3(-5, -3, -8), Vector3(10, 10, 16))
## The middles of two rooms, and a place outside both.
const PLACES = [-14.0, 0.0, 14.0]


func _ready():
	super()
	camera.projection = Camera3D.PROJECTION_ORTHOGONAL
	camera.size = 24.0
	camera.look_at_from_position(Vector3(0, 20, 12), Vector3.ZERO)


## Forward+ logs errors if it first compiles a lightmapped material while that is not drawn.
func _show_once(rooms):
	await picture()
	for room in rooms:
		room.get_node("Panel").hide()


func _strip(image, x):
	var scale = image.get_width() / get_viewport().get_visible_rect().size.x
	var middle = int(scale * camera.unproject_position(Vector3(x, 0, 0)).x)
	var half = int(scale * camera.unproject_position(Vector3(x + 3.5, 0, 0)).x) - middle
	return image.get_region(Rect2i(middle - half, 0, 2 * half, image.get_height()))


func _check_lit_by_place(what, make_water):
	# The first room's light is from above, and it is turned over, so that its water gets 1 - 0.5 of the mean.
	var rooms = [
		add_even_room(AABB(ROOM.position + Vector3.DOWN * 4, ROOM.size), [2.0 * RED], Vector3.RIGHT * PLACES[0], 0.5),
		add_even_room(ROOM, [RED, BLUE], Vector3.RIGHT * PLACES[1]),
	]
	await _show_once(rooms)
	rooms[0].rotate_z(PI)
	await make_water.call()
	get_tree().paused = true
	set_ambient(GREEN)
	await picture()
	rooms[1].get_node("Blender").blend = 1.0
	var lit = await picture()
	for room in rooms:
		room.free()
	var expected = []
	for light in [RED, BLUE, GREEN]:
		set_ambient(light)
		expected.append(await picture())
	for part in 3:
		var strips = [lit, expected[part], expected[(part + 1) % 3]].map(_strip.bind(PLACES[part]))
		var contrast = difference(strips[1], strips[2])
		check(contrast > 0.1, "%s is in view at %s" % [what, PLACES[part]])
		check_near(difference(strips[0], strips[1]), 0.0, 0.03 * contrast, "%s at %s" % [what, PLACES[part]])


func _add_river():
	var path = add(Path3D.new(), {"curve": Curve3D.new()})
	path.curve.add_point(Vector3(-20, 2, 0))
	path.curve.add_point(Vector3(20, -1, 0))
	add(WaterVolume.new(), {"size": Vector3(6, 2, 6), "river_path": path})
	await frames(3)


func _add_waterfalls():
	add_box(Vector3(0, -0.5, 0), Vector3(60, 1, 12))
	for x in PLACES:
		add(WaterfallRoot3D.new(), {"position": Vector3(x, 4, 0), "width": 3.0, "flow": 1.0})
	await seconds(1.5)


func _add_splashes():
	add(WaterVolume.new(), {"size": Vector3(60, 10, 12), "auto_float": true, "show_surface": false})
	for x in PLACES:
		add_box(Vector3(x, 2, 0), Vector3.ONE * 2.0, RigidBody3D.new()).linear_velocity = Vector3.DOWN * 10.0
	await seconds(0.5)


func _add_storm():
	add(WaterVolume.new(), {"size": Vector3(60, 10, 6), "waves": make(WaveSet.new(), {"wind_speed": 12.0})})
	await frames(3)


func test_spray_of_splashes():
	await _check_lit_by_place("spray", _add_splashes)


func test_spray_and_waves_of_a_storm():
	await _check_lit_by_place("a sea", _add_storm)


func test_a_river_through_two_rooms_and_out():
	await _check_lit_by_place("a river", _add_river)


func test_falls_of_one_style_with_their_splashes_and_ground_water():
	await _check_lit_by_place("a fall", _add_waterfalls)


func test_light_that_changes_along_one_bake():
	var light_at_probe = func(point): return Vector3.ONE * (0.05 + 0.02 * (point.x + 20.0))
	var room = add_room(null, [state("", probed_bake(AABB(Vector3(-20, -2, -8), Vector3(40, 8, 16)), light_at_probe))])
	await _show_once([room])
	add(WaterVolume.new(), {"size": Vector3(2000, 5, 12), "deep_color": Color.WHITE})
	await picture()
	get_tree().paused = true
	var lit = await picture()
	room.free()
	for x in PLACES:
		set_ambient(light_at_probe.call(Vector3(x, 0, 0)))
		var expected = await picture()
		var pixel = camera.unproject_position(Vector3(x, 0, 0)) / get_viewport().get_visible_rect().size
		var greens = [lit, expected].map(func(image): return image.get_pixelv(pixel * Vector2(image.get_size())).g)
		check(greens[1] > 0.1, "the water is in view")
		check_near(greens[0], greens[1], 0.01, "at %s" % x)


## The light is too bright for the engine's own specular occlusion to act.
func test_the_sky_is_not_mirrored_where_little_of_its_light_arrives():
	var panorama = Image.create_empty(4, 2, false, Image.FORMAT_RGBAH)
	panorama.fill(Color.WHITE)
	var material = make(PanoramaSkyMaterial.new(), {"panorama": ImageTexture.create_from_image(panorama)})
	make(environment, {"background_mode": Environment.BG_SKY, "sky": make(Sky.new(), {"sky_material": material})})
	environment.background_energy_multiplier = 3.0
	camera.projection = Camera3D.PROJECTION_PERSPECTIVE
	camera.look_at_from_position(Vector3(0, 2, 6), Vector3.ZERO)
	var bounds = AABB(Vector3(-20, 0.5, -20), Vector3.ONE * 40)
	var cave = probed_bake(bounds, func(point): return Vector3.ONE * (3.0 if point.y > 10.0 else 0.15))
	var open = probed_bake(bounds, func(_point): return Vector3.ONE * 0.15)
	var room = add_room(null, [state("", cave), state("", open)])
	await _show_once([room])
	var black = {"deep_color": Color.BLACK, "shallow_color": Color.BLACK, "clarity": 0.1}
	add(WaterVolume.new(), black.merged({"size": Vector3(30, 5, 30)}))
	await picture()
	get_tree().paused = true
	var mirrored = []
	for blend in 2:
		room.get_node("Blender").blend = blend
		var image = await picture()
		mirrored.append(image.get_pixelv(image.get_size() / 2).srgb_to_linear().g)
	check(mirrored[1] > 0.1, "the sky is mirrored in the open: %s" % mirrored[1])
	check_near(mirrored[0] / mirrored[1], 0.15 / 3.0, 0.03, "walls of 0.15 in place of a sky of 3")
