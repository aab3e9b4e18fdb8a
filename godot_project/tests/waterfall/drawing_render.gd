extends "level.gd"

const RED = Color(1, 0, 0)


func _add_canvas():
	var viewport = add(SubViewport.new(), {"size": Vector2i(400, 300), "transparent_bg": true})
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	return viewport


func _is_wet(image, x, y):
	return image.get_pixel(x, y).a > 0.4


func test_only_wet_stretches_are_drawn_and_they_scroll():
	var canvas = _add_canvas()
	var style = make(WaterfallStyle.new(), {"color": RED, "highlight_color": RED, "foam_color": RED})
	var root = add(WaterfallRoot.new(), {"position": Vector2(200, 0), "style": style}, canvas)
	var slab = add_slab(Vector2(200, 110), 200.0, true, canvas)
	slab.rotation = 0.1
	var image = await picture(canvas)
	var spill = root.get_falls()[1].from
	check(_is_wet(image, 200, 50), "the fall")
	check(_is_wet(image, 270, 102), "the slab downhill")
	check(not _is_wet(image, 120, 86), "the slab uphill")
	check(not _is_wet(image, 200, 200), "under the slab")
	check(_is_wet(image, spill.x + 90 * 0.5, spill.y + 9 * 0.5 + 490 * 0.25), "the spill after 0.5 s")
	check(image.get_pixel(200, 50).r > 0.6 and image.get_pixel(200, 50).b < 0.1, "the style's colour")

	check(difference(image, await picture(canvas)) > 0.0, "it moves")
	get_tree().paused = true
	check_equal(difference(await picture(canvas), await picture(canvas)), 0.0, "a pause stops it")
	root.hide()
	check((await picture(canvas)).is_invisible(), "a hidden root draws nothing")


func test_water_is_drawn_in_the_frame_that_a_tween_moves_the_body():
	var canvas = _add_canvas()
	add(WaterfallRoot.new(), {"position": Vector2(200, 0)}, canvas)
	var slab = add_slab(Vector2(200, 100), 200.0, true, canvas)
	create_tween().tween_property(slab, "position:y", 100.0 + 30 * 60, 1.0)
	var image = await picture(canvas)
	check(slab.position.y > 120, "the tween has run")
	check(_is_wet(image, 270, slab.position.y - 14), "water on the slab where it is now")


func test_draw_calls_do_not_grow_with_the_falls():
	var canvas = _add_canvas()
	for index in 80:
		add(WaterfallRoot.new(), {"position": Vector2(index * 5, 0)}, canvas)
	add_slab(Vector2(200, 100), 300.0, true, canvas)
	check(_is_wet(await picture(canvas), 395, 40), "the last root is drawn")
	var calls = canvas.get_render_info(Viewport.RENDER_INFO_TYPE_CANVAS, Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME)
	check(calls in [1, 2, 3], "%d draw calls" % calls)


func test_a_wide_fall_that_lands_on_a_corner_is_whole_and_ends_there():
	var canvas = _add_canvas()
	var root = add(WaterfallRoot.new(), {"position": Vector2(200, 0), "width": 80.0}, canvas)
	add_slab(Vector2(250, 160), 100.0, false, canvas).rotation = 0.1
	var landing = root.get_falls()[0].to
	var image = await picture(canvas)
	check(_is_wet(image, 176, landing.y - 45) and _is_wet(image, 224, landing.y - 45), "both sides above it")
	check(not _is_wet(image, 190, landing.y + 60), "nothing far below it")
