extends "level.gd"

const SQUARE = [Vector2(-8, -8), Vector2(8, -8), Vector2(8, 8), Vector2(-8, 8)]
const SLOPE = [Vector2(-8, -8), Vector2(8, 8), Vector2(-8, 8)]
## Each mark's tile and alternative.
const MARKS = {"#": [0, 0], ">": [1, 0], "<": [1, TileSetAtlasSource.TRANSFORM_FLIP_H], "=": [2, 0], "~": [3, 0]}


## Tiles of 16 px. `=` is one-way, and `~` is on physics layer 2.
func _add_map(rows, properties = {}):
	var tiles = TileSetAtlasSource.new()
	tiles.texture = ImageTexture.create_from_image(Image.create_empty(64, 16, false, Image.FORMAT_RGB8))
	var tile_set = TileSet.new()
	tile_set.add_source(tiles)
	for layer in 2:
		tile_set.add_physics_layer()
		tile_set.set_physics_layer_collision_layer(layer, 1 << layer)
	for index in 4:
		tiles.create_tile(Vector2i(index, 0))
		var data = tiles.get_tile_data(Vector2i(index, 0), 0)
		data.add_collision_polygon(int(index == 3))
		data.set_collision_polygon_points(int(index == 3), 0, SLOPE if index == 1 else SQUARE)
		data.set_collision_polygon_one_way(int(index == 3), 0, index == 2)
	var map = make(TileMapLayer.new(), {"tile_set": tile_set})
	for y in rows.size():
		for x in rows[y].length():
			if rows[y][x] in MARKS:
				map.set_cell(Vector2i(x, y), 0, Vector2i(MARKS[rows[y][x]][0], 0), MARKS[rows[y][x]][1])
	return add(map, properties)


func _leaving(root):
	return root.get_falls().filter(func(fall): return fall.collider == null)


func test_water_crosses_seams_slopes_and_a_neighbouring_body_as_one_surface():
	var map = _add_map(["#", "###########>", "############>", "#########################"])
	var slab = add_slab(Vector2(450, 58), 100.0, false)
	var root = add_root({"position": Vector2(40, -100), "catch_all": true})
	await seconds(2)
	var falls = root.get_falls()
	check_equal(falls.map(func(fall): return [fall.source, fall.collider]), [[null, map], [slab, null]], "falls")
	check_near(falls[1].flow, 1000.0, 1.0, "all of it, since a wall turns the other half back")
	check_near(root.get_flow_at(Vector2(194, 30)).normalized(), Vector2.ONE.normalized(), 0.001, "down the slope")


func test_flipped_one_way_and_other_layer_tiles_and_a_scaled_layer():
	var map = _add_map(["  ~", "  <", " <#", "", "==="], {"scale": Vector2(2, 2), "position": Vector2(0, 100)})
	add(WaterCatcher.new(), {}, map)
	var root = add_root({"position": Vector2(80, 0)})
	check_near(root.get_falls()[0].to, Vector2(80, 148), 0.01, "on the flipped slope")
	check(root.get_falls()[1].from.x < 33, "down to the left")
	var jet = add_root({"position": Vector2(20, 300), "initial_velocity": Vector2(-4, -420)})
	check_near(jet.get_falls()[0].to.y, 228.0, 0.01, "up through the one-way tiles and onto them")


func test_a_hollow_of_tiles_fills_and_drains_when_it_is_dug():
	var map = _add_map(["#" + " ".repeat(12), "#           #", "#           #", "#############"])
	var catcher = add(WaterCatcher.new(), {}, map)
	var root = add_root({"position": Vector2(40, -100)})
	check_near(catcher.get_stored_volume(), 11 * 2 * 256.0, 5.0, "its area, over two chunks")
	map.erase_cell(Vector2i(9, 3))
	var is_leaking = func(): return _leaving(root).any(func(fall): return absf(fall.from.x - 152) < 9)
	check(await until(is_leaking) < 0.2, "a fall from the hole")
	await seconds(12)
	check(catcher.get_stored_volume() < 2 * 176.0, "%s px² left" % catcher.get_stored_volume())
	map.set_cell(Vector2i(9, 3), 0, Vector2i.ZERO)
	await seconds(10)
	check_near(catcher.get_stored_volume(), 11 * 2 * 256.0, 20.0, "plugged, it fills again")


func test_a_tile_placed_in_a_fall_or_in_a_stream_reroutes_it():
	var map = _add_map(["", "", "", "", "############"])
	var root = add_root({"position": Vector2(40, -300), "catch_all": true})
	await frames(2)
	map.set_cell(Vector2i(0, 3), 0, Vector2i.ZERO)
	await seconds(5)
	check_equal(
		_leaving(root).map(func(fall): return [roundi(fall.from.x), snappedi(fall.flow, 10)]), [[192, 1000]], "a wall"
	)
	map.set_cell(Vector2i(2, -12), 0, Vector2i.ZERO)
	check(await until(func(): return root.get_falls()[0].to.y < -191) < 0.3, "a tile in the empty air")


func test_a_layer_that_moves_is_turned_off_or_is_freed():
	var map = _add_map(["#".repeat(60)], {"position": Vector2(0, 100)})
	var root = add_root({"position": Vector2(40, 0)})
	await seconds(3)
	map.position = Vector2(-800, 80)
	await frames(4)
	check_near(root.get_falls()[0].to.y, 80.0, 0.01, "on tiles that were far away")
	map.collision_enabled = false
	await seconds(0.3)
	check_equal(root.get_falls()[0].collider, null, "with no collision")
	map.collision_enabled = true
	await frames(3)
	check_equal(root.get_falls()[0].collider, map, "with it again")
	map.free()
	await seconds(0.3)
	check_equal(root.get_falls()[0].collider, null, "freed")


func test_isometric_tiles_are_found_where_they_lie():
	var map = _add_map([])
	map.tile_set.tile_shape = TileSet.TILE_SHAPE_ISOMETRIC
	map.tile_set.tile_layout = TileSet.TILE_LAYOUT_DIAMOND_DOWN
	map.set_cell(Vector2i(40, 7), 0, Vector2i.ZERO)
	var center = map.map_to_local(Vector2i(40, 7))
	check_near(
		add_root({"position": center - Vector2(0, 200)}).get_falls()[0].to, center - Vector2(0, 8), 0.01, "its top"
	)
