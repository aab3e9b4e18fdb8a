extends "furniture.gd"
## Furnishes the twelve rooms. The camera looks north-west, so those two walls carry the most.

const NORTH := Room.Wall.NORTH
const WEST := Room.Wall.WEST
const SOUTH := Room.Wall.SOUTH
const EAST := Room.Wall.EAST
const ON_TABLE := Vector3(0, TABLE_HEIGHT, 0)


func furnish(empty_room: Room) -> void:
	room = empty_room
	call("_" + room.name.to_snake_case())


func _chapel() -> void:
	room.finish(Paints.of(Color("9a9791"), Paints.Pattern.FLAGS), Paints.of(Color("aaa69f"), Paints.Pattern.BRICKS))
	room.rug(0, 0.5, 1.1, 3.9, Paints.CRIMSON)
	for offset: float in [-1.75, 0.0, 1.75]:
		room.window(NORTH, offset, [Color("ff5a6e"), Color("4f86ff"), Color("5fd6c0"), Color("ffc94f")])
	room.window(WEST, -0.6)
	room.against(NORTH, 0)
	room.block(Vector3(0, 0, 0.65), Vector3(1.9, 0.85, 0.7), Paints.MARBLE)
	room.mesh.box(Vector3(0, 0.4, 0.66), Vector3(0.6, 0.47, 0.74), Paints.PLUM)
	room.mesh.box(Vector3(0, 0.87, 0.5), Vector3(0.07, 0.7, 0.07), Paints.BRASS)
	room.mesh.box(Vector3(0, 1.3, 0.5), Vector3(0.4, 0.07, 0.06), Paints.BRASS)
	for side: float in [-1.0, 1.0]:
		room.at(side * 0.68, -1.85)
		room.lamp(Lamps.Kind.CANDLES, Vector3.UP * 0.85)
		for z: float in [-1.9, 2.1]:
			room.at(side * 2.45, z)
			room.mesh.lathe(Vector3.ZERO, [0.2, 0, 0.03, 0.12, 0.03, 0.85, 0.12, 0.9, 0, 0.9], Paints.IRON, 6)
			room.lamp(Lamps.Kind.CANDLES, Vector3.UP * 0.9)
		for z: float in [0.55, 1.45]:
			room.at(side * 1.45, z)
			room.block(Vector3.ZERO, Vector3(1.5, 0.44, 0.38), Paints.OAK)
			room.mesh.box(Vector3(0, 0, 0.22), Vector3(1.56, 0.88, 0.06), Paints.WALNUT)


func _library() -> void:
	room.finish(
		Paints.of(Color("94633a"), Paints.Pattern.PARQUET), Paints.of(Color("3f7355"), Paints.Pattern.DAMASK), _panels()
	)
	room.rug(0.2, -0.4, 3.2, 2.4, Paints.CRIMSON)
	for offset: float in [-2.0, 2.0]:
		room.against(NORTH, offset)
		bookcase(1.8)
	room.against(NORTH, 0)
	fireplace(Paints.STONE)
	room.against(WEST, -1.5)
	bookcase(1.9)
	for side: float in [-1.0, 1.0]:
		room.at(side * 1.15, -0.95, -side * 115)
		sofa(0.9, Paints.MOSS)
	room.at(2.1, -1.55)
	room.lamp(Lamps.Kind.FLOOR_LAMP, Vector3.ZERO)
	room.at(1.3, 1.55)
	table(1.8, 0.8, Paints.OAK)
	room.lamp(Lamps.Kind.TABLE_LAMP, ON_TABLE, Color("b8ffb0"))
	sconce(WEST, 1.65)


func _study() -> void:
	room.finish(
		Paints.of(Color("8a5c39"), Paints.Pattern.BOARDS), Paints.of(Color("41628f"), Paints.Pattern.STRIPES), _panels()
	)
	room.rug(0.2, -0.5, 3.4, 2.6, Color("b8893d"))
	room.window(NORTH, 0.2)
	room.against(NORTH, 0.2)
	curtains(Paints.CRIMSON)
	room.against(NORTH, -2.0)
	bookcase(1.6)
	room.picture(NORTH, 2.05, Vector2(1.1, 0.85), Color("d9a860"))
	room.at(0.2, -0.9)
	room.block(Vector3.ZERO, Vector3(1.9, 0.7, 0.8), _panels())
	room.mesh.box(Vector3.UP * 0.7, Vector3(2.0, 0.06, 0.9), Paints.MOSS)
	room.mesh.box(ON_TABLE, Vector3(0.45, 0.03, 0.32), Paints.LINEN)
	room.lamp(Lamps.Kind.TABLE_LAMP, ON_TABLE + Vector3.LEFT * 0.7, Color("d0ffd0"))
	room.at(0.2, -1.65)
	chair(Paints.CRIMSON)
	room.at(2.2, -0.6)
	room.mesh.lathe(Vector3.ZERO, [0.28, 0, 0.04, 0.1, 0.04, 0.6], Paints.WALNUT, 6)
	room.mesh.ball(Vector3.UP * 0.9, 0.33, Paints.WATER, 12)
	room.against(NORTH, 2.05)
	cabinet(Vector3(1.5, 0.85, 0.55), Paints.WALNUT, Paints.OAK)
	room.lamp(Lamps.Kind.CANDLES, Vector3(0.3, 0.85, 0.35))
	sconce(WEST, -1.8)
	room.at(0.6, 2.15)
	room.lamp(Lamps.Kind.FLOOR_LAMP, Vector3.ZERO)


func _bedroom() -> void:
	room.finish(
		Paints.of(Color("ad8154"), Paints.Pattern.BOARDS),
		Paints.of(Color("b06f85"), Paints.Pattern.DAMASK),
		_panels(Paints.LINEN)
	)
	room.rug(0.6, -0.2, 3.4, 3.0, Color("4a5f9c"))
	room.window(NORTH, -1.9)
	room.against(NORTH, -1.9)
	curtains(Paints.PLUM)
	room.picture(NORTH, 0.8, Vector2(1.2, 0.9), Color("e8b0a0"))
	room.against(NORTH, 0.8)
	room.block(Vector3(0, 0, 1.15), Vector3(1.7, 0.5, 2.2), Paints.LINEN)
	room.mesh.box(Vector3(0, 0.15, 1.5), Vector3(1.78, 0.41, 1.55), Paints.of(Paints.PLUM, Paints.Pattern.DAMASK))
	room.mesh.box(Vector3(0, 0, 0.05), Vector3(1.8, 1.1, 0.1), _panels())
	for side: float in [-1.0, 1.0]:
		room.against(NORTH, 0.8)
		room.mesh.box(Vector3(side * 0.42, 0.5, 0.4), Vector3(0.62, 0.13, 0.4), Paints.MARBLE)
		for z: float in [0.1, 2.28]:
			room.mesh.lathe(Vector3(side * 0.9, 0, z), [0.06, 0, 0.04, 1.6, 0.08, 1.7, 0, 1.82], Paints.WALNUT, 6)
		room.at(0.8 + side * 1.45, -2.1)
		lamp_table(Color("ffb8a0"))
	room.against(WEST, 0.6)
	fireplace(Paints.MARBLE)
	room.at(1.5, 1.7, -140)
	sofa(0.9, Paints.TEAL)
	room.at(2.45, 1.0)
	room.lamp(Lamps.Kind.FLOOR_LAMP, Vector3.ZERO)


func _store() -> void:
	room.finish(Paints.of(Color("807a70"), Paints.Pattern.FLAGS), Paints.of(Color("96604a"), Paints.Pattern.BRICKS))
	room.window(WEST, -0.2)
	for spot: Vector2 in [
		Vector2(-2.5, -2.1), Vector2(-1.7, -2.1), Vector2(-2.5, -1.3), Vector2(2.4, 0.3), Vector2(-0.9, 0.9)
	]:
		room.at(spot.x, spot.y)
		barrel()
	room.lamp(Lamps.Kind.LANTERN, Vector3.UP * 0.86)
	var boards := Paints.of(Paints.OAK, Paints.Pattern.BOARDS)
	room.at(2.2, -1.8, 12)
	room.block(Vector3.ZERO, Vector3(1.0, 0.8, 1.0), boards)
	room.at(2.25, -1.85, -10)
	room.block(Vector3.UP * 0.8, Vector3(0.65, 0.6, 0.65), boards)
	room.at(1.9, -0.7, -20)
	room.block(Vector3.ZERO, Vector3(0.7, 0.6, 0.7), boards)
	room.lamp(Lamps.Kind.LANTERN, Vector3.UP * 0.6)
	room.against(NORTH, 0.2)
	room.solid(Vector3(0, 0, 0.2), Vector3(2.2, 1.7, 0.4))
	for shelf: int in 3:
		room.mesh.box(Vector3(0, 0.4 + shelf * 0.55, 0.2), Vector3(2.2, 0.05, 0.4), Paints.OAK)
		for jar: int in 5:
			var paint: Color = [Paints.MOSS, Paints.CLAY, Paints.LINEN, Paints.TEAL][randi() % 4]
			room.mesh.lathe(
				Vector3(jar * 0.42 - 0.84, 0.45 + shelf * 0.55, 0.27), [0.1, 0, 0.11, 0.2, 0, 0.36], paint, 6
			)
	for sack: Vector2 in [Vector2(-2.5, 1.3), Vector2(-2.3, 1.9), Vector2(-0.3, -0.5)]:
		room.at(sack.x, sack.y)
		room.mesh.lathe(Vector3.ZERO, [0.26, 0, 0.33, 0.25, 0.07, 0.6, 0.13, 0.7, 0, 0.66], Color("c2ab7c", 0.0))
	sconce(NORTH, -1.6, Color("ffab5c"))


func _gallery() -> void:
	room.finish(
		Paints.of(Color("b08752"), Paints.Pattern.PARQUET),
		Paints.of(Color("9c3038"), Paints.Pattern.DAMASK),
		_panels(Paints.LINEN)
	)
	room.rug(0.2, 0, 4.6, 1.5, Paints.TEAL)
	room.skylight(-1.4, -1.8, 3, 2)
	room.picture(NORTH, 0.3, Vector2(1.3, 1.1), Color("f0b060"))
	room.picture(NORTH, 2.25, Vector2(0.9, 1.1), Color("80b8e0"))
	room.picture(WEST, 0, Vector2(2.0, 1.1), Color("f08860"))
	for offset: float in [-0.7, 1.35]:
		sconce(NORTH, offset)
	for offset: float in [-1.6, 1.6]:
		sconce(WEST, offset)
	for spot: Vector2 in [Vector2(0.3, -1.9), Vector2(-2.3, 0.2)]:
		room.at(spot.x, spot.y)
		bust()
	room.at(2.3, -1.9)
	pedestal()
	vase(Vector3.UP, Paints.WATER)
	room.at(0.2, 1.3)
	room.block(Vector3.ZERO, Vector3(1.8, 0.45, 0.55), Paints.CRIMSON)


func _music_room() -> void:
	room.finish(
		Paints.of(Color("a87a4a"), Paints.Pattern.PARQUET),
		Paints.of(Color("c9a650"), Paints.Pattern.STRIPES),
		_panels(Paints.LINEN)
	)
	room.rug(0.3, -0.6, 3.8, 2.6, Paints.PLUM)
	room.skylight(-1.8, -1.8, 2, 2)
	room.picture(NORTH, 0, Vector2(1.6, 1.0), Color("90c0d0"))
	room.at(1.5, -1.2, -35)
	room.mesh.box(Vector3(0, 0.6, 0.1), Vector3(1.45, 0.32, 0.7), Paints.EBONY)
	room.mesh.lathe(Vector3(-0.15, 0.6, -0.35), [0.57, 0, 0.57, 0.31, 0, 0.31], Paints.EBONY, 12)
	room.mesh.box(Vector3(0, 0.68, 0.55), Vector3(1.35, 0.07, 0.2), Paints.of(Paints.MARBLE, Paints.Pattern.STRIPES))
	_legs(Vector3(0, 0, -0.05), Vector3(1.0, 0.6, 0.8), Paints.EBONY)
	room.solid(Vector3(0, 0, -0.1), Vector3(1.45, 0.9, 1.4))
	room.mesh.box(Vector3(0, 0, 1.0), Vector3(0.7, 0.46, 0.32), Paints.CRIMSON)
	room.lamp(Lamps.Kind.CANDLES, Vector3(0.35, 0.92, 0.1))
	room.at(-1.3, -1.95)
	sofa(1.9, Paints.TEAL)
	room.at(-2.45, 1.9)
	plant(1.0)
	room.at(2.5, 0.8)
	room.lamp(Lamps.Kind.FLOOR_LAMP, Vector3.ZERO)
	for offset: float in [-1.5, 1.5]:
		sconce(NORTH, offset)


func _bathroom() -> void:
	room.finish(
		Paints.of(Color("93b0b3"), Paints.Pattern.TILES),
		Paints.of(Color("a9bfbd")),
		Paints.of(Color("3f9ca0"), Paints.Pattern.TILES)
	)
	room.rug(0.6, 0.7, 2.0, 1.1, Color("4a78b0"))
	room.skylight(-1.8, -1.8, 2, 2)
	room.picture(NORTH, 1.4, Vector2(1.2, 0.9), Color("a0e0e8"))
	room.at(1.2, -0.9)
	room.solid(Vector3.ZERO, Vector3(2.0, 0.62, 1.0))
	room.mesh.place = room.mesh.place.scaled_local(Vector3(2, 1, 1))
	room.mesh.lathe(Vector3.ZERO, [0.35, 0, 0.48, 0.35, 0.53, 0.62, 0.45, 0.62, 0.43, 0.45], Paints.COPPER, 14)
	room.mesh.lathe(Vector3.ZERO, [0.44, 0.47, 0, 0.47], Paints.WATER, 14)
	room.at(2.45, 0.3)
	round_table(0.28, Paints.MARBLE)
	room.lamp(Lamps.Kind.CANDLES, ON_TABLE)
	room.against(WEST, -0.3)
	cabinet(Vector3(1.6, 0.85, 0.6), Paints.LINEN, Paints.MARBLE)
	room.mesh.lathe(Vector3(0.2, 0.85, 0.32), [0.12, 0, 0.24, 0.13, 0, 0.05], Paints.WATER)
	vase(Vector3(-0.45, 0.85, 0.3), Paints.MARBLE)
	room.picture(WEST, -0.3, Vector2(0.8, 1.0), Color("c0d8f0"))
	room.at(2.4, -2.05)
	plant(0.9)
	sconce(WEST, 0.8, Color("d8f0ff"))
	sconce(NORTH, 0.35, Color("d8f0ff"))


func _kitchen() -> void:
	room.finish(
		Paints.of(Color("b56f4a"), Paints.Pattern.TILES),
		Paints.of(Color("d9cba8")),
		Paints.of(Color("6f94b8"), Paints.Pattern.TILES)
	)
	room.window(WEST, -0.9)
	room.against(NORTH, -1.3)
	fireplace(Paints.CLAY)
	room.against(WEST, -0.6)
	cabinet(Vector3(3.2, 0.85, 0.65), Paints.TEAL, Paints.OAK)
	room.lamp(Lamps.Kind.LANTERN, Vector3(-1.2, 0.85, 0.4))
	for pot: int in 3:
		room.mesh.lathe(Vector3(0.3 + pot * 0.45, 0.85, 0.35), [0.13, 0, 0.18, 0.2, 0.15, 0.2, 0, 0.08], Paints.COPPER)
	room.at(0.1, 0.8)
	table(2.4, 1.1, Paints.of(Color("c79c62"), Paints.Pattern.BOARDS))
	room.lamp(Lamps.Kind.CANDLES, ON_TABLE)
	room.mesh.lathe(ON_TABLE + Vector3(0.7, 0, 0.1), [0.2, 0, 0.2, 0.12, 0, 0.12], Paints.BRASS)
	for fruit: int in 4:
		room.mesh.ball(ON_TABLE + Vector3(-0.9 + fruit * 0.13, 0.07, fruit % 2 * 0.16), 0.07, Paints.CRIMSON, 5)
	room.mesh.box(Vector3(0, 0, 0.95), Vector3(1.8, 0.42, 0.3), Paints.OAK)
	room.at(2.4, 2.0)
	barrel()
	room.lamp(Lamps.Kind.LANTERN, Vector3.UP * 0.86)


func _dining_room() -> void:
	room.finish(
		Paints.of(Color("875634"), Paints.Pattern.BOARDS), Paints.of(Color("2f7a7d"), Paints.Pattern.DAMASK), _panels()
	)
	room.rug(-0.2, 0.3, 4.2, 2.9, Paints.CRIMSON)
	room.window(SOUTH, 0)
	room.skylight(-1.6, -1.2, 2, 1)
	room.picture(NORTH, 0, Vector2(1.8, 1.1), Color("e8a058"))
	room.picture(WEST, -0.5, Vector2(1.0, 1.1), Color("a8c890"))
	room.against(NORTH, 0)
	cabinet(Vector3(2.4, 0.88, 0.5), Paints.WALNUT, Paints.OAK)
	room.lamp(Lamps.Kind.TABLE_LAMP, Vector3(0.85, 0.88, 0.3))
	vase(Vector3(-0.7, 0.88, 0.27), Paints.WATER)
	room.at(-0.4, 0.4)
	table(3.0, 1.1, Paints.LINEN)
	for side: float in [-1.0, 1.0]:
		room.at(-0.4, 0.4)
		room.lamp(Lamps.Kind.CANDLES, ON_TABLE + Vector3.RIGHT * side * 0.55)
		for seat: float in [-1.0, 0.0, 1.0]:
			room.at(-0.4 + seat, 0.4 + side * 0.8, 90 + side * 90)
			chair(Paints.CRIMSON)
			room.mesh.lathe(ON_TABLE + Vector3(0, 0, 0.48), [0.15, 0.02, 0, 0.02], Paints.BRASS)
		sconce(NORTH, side * 2.0)
	sconce(WEST, -1.7)


func _hall() -> void:
	room.finish(
		Paints.of(Color("d6d0c2"), Paints.Pattern.CHECKS), Paints.of(Color("b8a27a"), Paints.Pattern.STRIPES), _panels()
	)
	room.rug(1.3, 0, 1.3, 5.0, Paints.CRIMSON)
	room.skylight(-1.2, -0.9, 2, 2)
	room.picture(NORTH, -1.2, Vector2(1.3, 1.1), Color("d07858"))
	room.picture(WEST, 1.5, Vector2(0.9, 1.1), Color("88a8d8"))
	room.at(-0.7, -0.3)
	room.lamp(Lamps.Kind.CHANDELIER, Vector3.ZERO)
	room.against(NORTH, -1.2)
	table(1.5, 0.5, Paints.OAK, 0.3)
	room.lamp(Lamps.Kind.TABLE_LAMP, ON_TABLE + Vector3(-0.45, 0, 0.35))
	vase(ON_TABLE + Vector3(0.4, 0, 0.3), Paints.TEAL)
	room.against(NORTH, -2.55)
	room.block(Vector3(0, 0, 0.2), Vector3(0.5, 1.55, 0.36), _panels())
	room.mesh.box(Vector3(0, 1.55, 0.21), Vector3(0.6, 0.55, 0.42), Paints.WALNUT)
	room.mesh.place *= Transform3D(Basis(Vector3.RIGHT, PI / 2.0), Vector3(0, 1.82, 0.43))
	room.mesh.lathe(Vector3.ZERO, [0.21, 0, 0, 0.02], Paints.LINEN, 12)
	room.at(-2.5, -0.9, 90)
	sofa(1.4, Paints.CRIMSON)
	room.at(2.5, 2.1)
	bust()
	for offset: float in [0.15, 2.45]:
		sconce(NORTH, offset)
	sconce(WEST, -2.25)


func _conservatory() -> void:
	room.finish(Paints.of(Color("a3a892"), Paints.Pattern.FLAGS), Paints.of(Color("b3c4a8"), Paints.Pattern.BRICKS))
	room.skylight(-0.6, -1.0, 4, 3)
	room.at(0.5, 0.2)
	room.solid(Vector3.ZERO, Vector3(1.6, 0.4, 1.6))
	room.mesh.lathe(Vector3.ZERO, [0.95, 0, 1.0, 0.4, 0.85, 0.4, 0.85, 0.25], Paints.MARBLE, 16)
	room.mesh.lathe(Vector3.ZERO, [0.86, 0.28, 0, 0.28], Paints.WATER, 16)
	room.mesh.lathe(Vector3.ZERO, [0.16, 0.28, 0.07, 0.8, 0.38, 0.98, 0.05, 0.94, 0, 1.3], Paints.MARBLE, 10)
	for spot: Vector3 in [
		Vector3(-2.3, 1.5, -1.9),
		Vector3(-1.4, 0.8, -2.0),
		Vector3(2.3, 1.6, -1.9),
		Vector3(2.35, 0.7, -0.7),
		Vector3(2.3, 1.1, 1.9),
		Vector3(-2.3, 0.8, 1.95)
	]:
		room.at(spot.x, spot.z)
		plant(spot.y)
	room.at(0.4, -2.1)
	sofa(1.6, Color("c7b27f", 0.0))
	sconce(NORTH, -0.8, Color("d8ffb8"))
	sconce(NORTH, 1.5, Color("d8ffb8"))
	room.at(-0.9, 1.9)
	round_table(0.4, Paints.MARBLE)
	room.lamp(Lamps.Kind.LANTERN, ON_TABLE)


func _panels(color := Paints.WALNUT) -> Color:
	return Paints.of(color, Paints.Pattern.PANELS)
