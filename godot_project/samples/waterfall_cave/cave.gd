extends Node2D
## A click digs a tile out or puts one in. The water needs no word of it.

## The atlas has a row for earth, with a tile for each set of open sides.
const EARTH_ROW := 0
const SIDES: Array[Vector2i] = [Vector2i.UP, Vector2i.RIGHT, Vector2i.DOWN, Vector2i.LEFT]

@onready var _ground: TileMapLayer = $Ground


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton and event.is_pressed() and event.button_index == MOUSE_BUTTON_LEFT:
		toggle(_ground.local_to_map(_ground.make_input_local(event).position))


func toggle(cell: Vector2i) -> void:
	if _is_earth(cell):
		_ground.erase_cell(cell)
	elif _is_open(cell):
		_shape_earth(cell)
	for side: Vector2i in SIDES:
		if _is_earth(cell + side):
			_shape_earth(cell + side)


## Digs from the pond down to the camp.
func play_tour() -> void:
	await get_tree().create_timer(1.2).timeout
	for cell: Vector2i in [Vector2i(27, 13), Vector2i(27, 12), Vector2i(27, 11)]:
		toggle(cell)
		await get_tree().create_timer(0.2).timeout


func _shape_earth(cell: Vector2i) -> void:
	var open_sides := 0
	for index: int in SIDES.size():
		open_sides |= int(_is_open(cell + SIDES[index])) << index
	_ground.set_cell(cell, 0, Vector2i(open_sides, EARTH_ROW))


func _is_earth(cell: Vector2i) -> bool:
	return _ground.get_cell_atlas_coords(cell).y == EARTH_ROW


func _is_open(cell: Vector2i) -> bool:
	return _ground.get_cell_source_id(cell) < 0
