extends "../benchmark.gd"
## Digs a cell under a stream and fills it in again, in a small and a large map. The engine's own work is left out.

const TILE := 16
const DIGS := 12
## Frames after each edit, in which it is found and the water moves.
const FRAMES := 30


func _run() -> void:
	for side: int in [50, 500]:
		var dry := await _time_digs(side, false)
		note(
			"waterfalls: a dig and the next 0.5 s, in %d × %d tiles" % [side, side], await _time_digs(side, true) - dry
		)


func _time_digs(side: int, has_water: bool) -> float:
	var map := _map(side)
	if has_water:
		var source := WaterfallRoot.new()
		source.catch_all = true
		source.position = Vector2(5 * TILE, -100)
		map.add_child(source)
	root.add_child(map)
	var times: Array[float] = []
	for dig: int in DIGS + 2:
		var start := Time.get_ticks_usec()
		map.set_cell(Vector2i(2, 0), -1 if dig % 2 else 0, Vector2i.ZERO)
		for frame: int in FRAMES:
			await process_frame
			RenderingServer.frame_pre_draw.emit()
		if dig >= 2:
			times.append((Time.get_ticks_usec() - start) / 1000.0)
	map.free()
	return median(times)


## Solid, but for a shaft that takes the stream, so that both maps hold the same water.
func _map(side: int) -> TileMapLayer:
	var tiles := TileSetAtlasSource.new()
	tiles.texture = ImageTexture.create_from_image(Image.create_empty(TILE, TILE, false, Image.FORMAT_RGB8))
	tiles.create_tile(Vector2i.ZERO)
	var map := TileMapLayer.new()
	map.tile_set = TileSet.new()
	map.tile_set.add_physics_layer()
	map.tile_set.add_source(tiles)
	var data := tiles.get_tile_data(Vector2i.ZERO, 0)
	data.add_collision_polygon(0)
	data.set_collision_polygon_points(0, 0, [Vector2(-8, -8), Vector2(8, -8), Vector2(8, 8), Vector2(-8, 8)])
	for y: int in side:
		for x: int in side:
			if not (x in [20, 21] and y < 10 or y == 9 and x < 20):
				map.set_cell(Vector2i(x, y), 0, Vector2i.ZERO)
	return map
