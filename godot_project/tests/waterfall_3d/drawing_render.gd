extends "ground.gd"
## The colliders have no meshes, so all that is in a picture is water.

const SIZE = Vector2i(320, 240)
## Its body is red, and its foam green.
const PLAIN = {
	"color": Color.RED,
	"deep_color": Color.RED,
	"highlight_color": Color.RED,
	"foam_color": Color.GREEN,
	"unshaded": true,
	"foam": 0.0,
	"spray": 0.0,
	"mist": 0.0,
}

var view
var camera


func _look(from = Vector3(0, 1, 6), at = Vector3(0, 1, 0)):
	view = add(SubViewport.new(), {"size": SIZE, "render_target_update_mode": SubViewport.UPDATE_ALWAYS})
	var environment = make(Environment.new(), {"background_mode": Environment.BG_COLOR})
	camera = add(Camera3D.new(), {"environment": environment, "fov": 40.0}, view)
	camera.look_at_from_position(from, at)


func _style(changes = {}):
	return make(WaterfallStyle.new(), PLAIN.merged(changes, true))


## The mean colour within three pixels of a point.
func _color_at(image, point):
	var patch = image.get_region(Rect2i(Vector2i(camera.unproject_position(point)) - Vector2i(3, 3), Vector2i(7, 7)))
	var sum = Color(0, 0, 0, 0)
	for index in 49:
		sum += patch.get_pixel(index % 7, floori(index / 7.0)) / 49.0
	return sum


func _cover(image):
	return difference(image, Image.create_empty(SIZE.x, SIZE.y, false, image.get_format()))


func _on_arc(time):
	return Vector3(-1 + 3 * time, 2 - GRAVITY / 2 * time * time, 0)


func test_a_sheet_is_drawn_on_its_parabola_even_edge_on_and_hides_with_its_root():
	_look()
	var settings = {"position": _on_arc(0), "initial_velocity": Vector3.FORWARD * 3, "rotation": Vector3.DOWN * PI / 2}
	var root = add_root(settings.merged({"style": _style()}))
	var image = await picture(view)
	for time in [0.2, 0.4, 0.6]:
		check(_color_at(image, _on_arc(time)).r > 0.3, "on the arc at %s s" % time)
		check_near(_color_at(image, _on_arc(time) + Vector3(0.4, 0.4, 0)).r, 0.0, 0.01, "beside it")
	root.hide()
	check_near(_color_at(await picture(view), _on_arc(0.4)).r, 0.0, 0.01, "hidden")


func test_a_front_is_drawn_as_far_as_it_has_fallen():
	_look()
	add_root({"style": _style(), "prewarm": false, "position": Vector3(0, 3, 0)})
	await seconds(0.6)
	var image = await picture(view)
	check(_color_at(image, Vector3(0, 3 - GRAVITY / 2 * 0.4 ** 2, 0)).r > 0.3, "behind the front")
	check_near(_color_at(image, Vector3(0, 3 - GRAVITY / 2 * 0.75 ** 2, 0)).r, 0.0, 0.01, "ahead of it")


func test_after_a_time_with_nothing_drawn_the_water_is_where_it_is_now():
	_look()
	var roots = range(4).map(func(_turn): return add_root({"style": _style(), "position": Vector3(-2, 3, 0)}))
	check(_color_at(await picture(view), Vector3(-2, 1, 0)).r > 0.3, "before")
	for root in roots:
		root.position.x = 2
	await seconds(3)
	check_near(_color_at(await picture(view), Vector3(-2, 1, 0)).r, 0.0, 0.01, "where it was")


func test_foam_and_mist_rise_where_it_lands():
	_look()
	add_drain(Vector3.ZERO)
	var root = add_root({"style": _style(), "flow": 0.3, "position": Vector3.UP * 3})
	var bare = await picture(view)
	root.style.mist = 2.0
	var misty = await picture(view)
	root.style.foam = 1.0
	var foamy = await picture(view)
	check_near(_color_at(bare, Vector3(0.6, 0.6, 0)).r, 0.0, 0.01, "with neither")
	check(_color_at(misty, Vector3(0.6, 0.6, 0)).r > 0.03, "mist beside the fall")
	check(_color_at(foamy, Vector3.UP * 0.15).g > _color_at(misty, Vector3.UP * 0.15).g + 0.2, "foam at its foot")


func test_a_pool_is_drawn_at_its_level_up_to_its_walls():
	_look(Vector3(0, 4, 3), Vector3.ZERO)
	add_built(StaticBody3D.new(), bucket(Vector3(2, 0.5, 2)))
	var root = add_root({"style": _style()})
	await frames(2)
	root.emitting = false
	# What stands over the rim takes a while to run off.
	await seconds(30)
	var image = await picture(view)
	for way in [Vector3.LEFT, Vector3.RIGHT, Vector3.FORWARD, Vector3.BACK]:
		check(_color_at(image, Vector3.UP * 0.5 + 0.85 * way).r > 0.5, "inside, toward %s" % way)
		check_near(_color_at(image, Vector3.UP * 0.5 + 1.3 * way).r, 0.0, 0.01, "outside")


func test_water_that_bursts_from_a_door_fills_it():
	_look(Vector3(0, 1, 7), Vector3(0, 1, 0))
	add_slab(Vector3.ZERO, 30.0)
	var walls = [AABB(Vector3(-3.2, 0, -6.2), Vector3(6.4, 4, 0.2)), AABB(Vector3(-0.5, 2, 0), Vector3(1, 2, 0.2))]
	walls.append_array([-3.2, 3.0].map(func(x): return AABB(Vector3(x, 0, -6), Vector3(0.2, 4, 6))))
	walls.append_array([-3.2, 0.5].map(func(x): return AABB(Vector3(x, 0, 0), Vector3(2.7, 4, 0.2))))
	add_built(StaticBody3D.new(), walls)
	var door = add_box(Vector3(0, 1, 0.1), Vector3(1, 2, 0.2))
	var root = add_dry_root({"cell_size": 0.125, "style": _style()})
	for pour in 20:
		root.add_water(Vector3(0, 3.5, -3), 4.5)
		await seconds(0.2)
	door.free()
	await seconds(1.5)
	var image = await picture(view)
	var corners = [Vector3(-0.45, 1.9, 0.2), Vector3(0.45, 0.3, 0.2)].map(camera.unproject_position)
	var holes = 0
	for y in range(corners[0].y, corners[1].y):
		for x in range(corners[0].x, corners[1].x):
			holes += int(image.get_pixel(x, y).r < 0.2)
	var size = corners[1] - corners[0]
	check_near(holes / (size.x * size.y), 0.0, 0.02, "the share of the doorway with no water")


func test_water_on_a_trembling_ridge_does_not_flicker():
	_look(Vector3(0, 3, 6), Vector3.ZERO)
	var ridge = add_box(Vector3.ZERO, Vector3(1.5, 1.5, 3))
	add_root({"style": _style(), "width": 0.8, "reach": 4.0})
	var covers = []
	RenderingServer.render_loop_enabled = true
	for frame in 100:
		ridge.rotation.z = PI / 4 + 0.02 * sin(frame * 2.1)
		ridge.position.x = 0.03 * sin(frame * 0.9)
		RenderingServer.render_loop_enabled = frame > 75
		await frames(1)
		if frame > 78:
			covers.append(_cover(view.get_texture().get_image()))
	RenderingServer.render_loop_enabled = false
	check(covers.min() > 1.0, "it is in view")
	var changes = range(1, covers.size()).map(func(index): return absf(covers[index] / covers[index - 1] - 1.0))
	changes.sort()
	check(changes[changes.size() >> 1] < 0.03 and changes[-1] < 0.08, "changes from frame to frame: %s" % [changes])


func test_a_fall_foams_on_a_water_volume():
	_look(Vector3(0, 4, 3), Vector3.ZERO)
	add(DirectionalLight3D.new(), {"rotation": Vector3.LEFT * PI / 2})
	add(WaterVolume.new())
	var root = add_root({"visible": false, "flow": 0.3})
	await frames(5)
	var image = await picture(view)
	check(_color_at(image, Vector3(0.3, 0, 0)).r > _color_at(image, Vector3(2, 0, -1)).r + 0.3, "foam under the fall")
	root.free()
	await frames(5)
	check(_color_at(await picture(view), Vector3(0.3, 0, 0)).r < 0.2, "none without it")


func test_draw_calls_do_not_grow_with_the_falls():
	_look(Vector3(0, 3, 30))
	var calls = []
	for index in 12:
		add_built(StaticBody3D.new(), bucket(), {"position": Vector3(2 * index - 12, 0, 0)})
		add_root({"position": Vector3(2 * index - 12, 2, 0), "reach": 4.0})
		if index in [0, 11]:
			await picture(view)
			calls.append(view.get_render_info(Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME))
	check(calls[0] in [1, 2, 3], "one fall takes %s" % calls[0])
	check_equal(calls[1], calls[0], "twelve")


func test_each_preset_draws_water_of_its_own_look():
	_look()
	add(DirectionalLight3D.new())
	add_built(StaticBody3D.new(), bucket())
	var root = add_root()
	await frames(2)
	get_tree().paused = true
	var images = [await picture(view)]
	for preset in ["clear", "cartoon", "pixel_art", "lava"]:
		root.style = load("res://addons/setpiece/styles/%s.tres" % preset)
		var image = await picture(view)
		check(_cover(image) > 0.5, preset + " is drawn")
		check(images.all(func(other): return difference(image, other) > 0.1), preset + " is unlike the others")
		images.append(image)
	get_tree().paused = false
