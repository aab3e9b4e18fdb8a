extends "part.gd"
## The mill house: a stone floor, a timbered storey that juts over it, and a low wing with the door.

const Masonry := preload("masonry.gd")
const Roof := preload("roof.gd")
const Windows := preload("windows.gd")
const STONE_FLOOR := AABB(Vector3(-2.1, 0.6, -8.2), Vector3(5.2, 3.4, 5.2))
const STOREY := AABB(Vector3(-2.3, 4.0, -8.4), Vector3(5.6, 2.1, 5.7))
const WING := AABB(Vector3(3.1, 0.6, -7.6), Vector3(4.0, 2.9, 4.0))
const WINDOWS: Dictionary[String, Vector3] = {
	"MillWindow": Vector3(2.05, 2.65, -3.0),
	"WingWindow": Vector3(6.05, 2.3, -3.6),
	"LeftWindow": Vector3(-0.8, 5.25, -2.7),
	"RightWindow": Vector3(1.8, 5.25, -2.7),
	"LoftWindow": Vector3(0.5, 6.98, -2.7),
}
const DOOR := Vector3(4.35, 0.95, -3.6)

var _root := StaticBody3D.new()
var _walls := Solids.new(9.0)
var _tiles := Solids.new(4.0)
var _windows := Windows.new()


func build() -> Node3D:
	for block: AABB in [STONE_FLOOR, STOREY, WING]:
		add_box_shape(_root, "Walls", block.get_center(), block.size)
	Masonry.add_block(_walls, STONE_FLOOR, 1.1)
	Masonry.add_block(_walls, WING, 0.8)
	_add_storey()
	_add_wing_roof()
	_add_door()
	_add_chimney()
	for window: String in WINDOWS:
		_windows.add_window(_root, _walls, window, WINDOWS[window])
	_windows.add_glass(_root)
	add_mesh(_root, "House", _walls)
	add_mesh(_root, "Roofs", _tiles)
	return _root


func _add_storey() -> void:
	var middle := STOREY.get_center()
	var roof := Roof.new(Vector3(middle.x, 9.25, middle.z), Vector3(6.9, 3.55, 6.7))
	roof.add_to(_tiles)
	_walls.add_box(middle - Vector3(0, 1.0, 0), Vector3(STOREY.size.x, 0.1, STOREY.size.z), Palette.TIMBER)
	for side: int in 4:
		var width := STOREY.size.z if side % 2 else STOREY.size.x
		var depth := STOREY.size.x if side % 2 else STOREY.size.z
		var foot := at(Vector3(middle.x, STOREY.position.y, middle.z), side * PI / 2.0)
		_walls.place = foot.translated_local(Vector3(0, 0, depth / 2.0))
		_add_timbered_wall(width / 2.0, STOREY.size.y, 0.0 if side % 2 else 2.85, side < 2)
	_walls.place = Transform3D()
	for joist: int in 8:
		var end := Vector3(STOREY.position.x + 0.3 + joist * 5.0 / 7.0, STOREY.position.y - 0.14, STOREY.end.z - 0.15)
		_walls.add_box(end, Vector3(0.16, 0.2, 0.5), Palette.TIMBER)


## From the middle of its foot, facing +z.
func _add_timbered_wall(half: float, height: float, gable: float, is_braced: bool) -> void:
	_add_plaster([Vector3(-half, 0, 0), Vector3(half, 0, 0), Vector3(half, height, 0), Vector3(-half, height, 0)])
	for level: float in [0.06, height]:
		_walls.add_beam(Vector3(-half - 0.12, level, 0), Vector3(half + 0.12, level, 0), 0.24, Palette.TIMBER, 0.2)
	for across: float in [-half + 0.05, 0.0, half - 0.05]:
		_walls.add_beam(Vector3(across, 0, 0), Vector3(across, height, 0), 0.2, Palette.TIMBER, 0.15)
	if gable:
		_add_gable(half, height, gable)
	if not is_braced:
		return
	_walls.add_beam(Vector3(-half, 0.6, 0), Vector3(half, 0.6, 0), 0.12, Palette.TIMBER, 0.1)
	for side: int in [-1, 1]:
		var post := Vector3(side * (half - 0.1), 0, 0)
		_walls.add_beam(post + Vector3(0, 1.2, 0), post + Vector3(-side * 0.7, height, 0), 0.13, Palette.TIMBER, 0.09)
		for brace: int in 4:
			var ends := Vector2(brace + brace % 2, brace + 1 - brace % 2) * side * half / 4.0
			_walls.add_beam(Vector3(ends.x, 0.1, 0), Vector3(ends.y, 0.6, 0), 0.1, Palette.TIMBER, 0.08)


func _add_gable(half: float, foot: float, rise: float) -> void:
	var waist := Vector3(half * 0.5, foot + rise * 0.47, 0)
	var left := Vector3(-1, 1, 1)
	var eave := Vector3(half, foot, 0)
	_add_plaster([Vector3(0, foot, 0), eave, waist, Vector3(0, foot + rise, 0), waist * left, eave * left])
	var collar := Vector3(half * 0.42, foot + rise * 0.55, 0)
	_walls.add_beam(collar * left, collar, 0.16, Palette.TIMBER, 0.14)
	_walls.add_beam(collar * Vector3.UP, Vector3(0, foot + rise, 0), 0.14, Palette.TIMBER, 0.1)
	for side: Vector3 in [left, Vector3.ONE]:
		var post := Vector3(half * 0.37, foot, 0) * side
		_walls.add_beam(post, Vector3(post.x, collar.y, 0), 0.14, Palette.TIMBER, 0.1)
		_walls.add_beam(post, eave.lerp(waist, 0.6) * side, 0.12, Palette.TIMBER, 0.08)


func _add_plaster(corners: Array) -> void:
	_walls.begin_chart(Vector3.BACK)
	_walls.add_polygon(corners, Vector3.BACK, Palette.PLASTER)


func _add_wing_roof() -> void:
	var middle := WING.get_center()
	_tiles.place = at(Vector3(middle.x + 0.2, 0, middle.z), PI / 2.0)
	Roof.new(Vector3(0, 5.75, 0), Vector3(5.1, 2.4, 4.6)).add_to(_tiles)
	_tiles.place = Transform3D()
	_walls.place = at(Vector3(WING.end.x - 0.02, WING.end.y, middle.z), PI / 2.0)
	_add_gable(WING.size.z / 2.0, 0.0, 2.0)
	_walls.add_beam(Vector3(-2.1, 0, 0), Vector3(2.1, 0, 0), 0.22, Palette.TIMBER)
	_windows.add_pane(_walls, Vector3(0, 0.55, 0), Vector2(0.5, 0.6))
	_walls.place = Transform3D()


func _add_door() -> void:
	for board: int in 5:
		var center := DOOR + Vector3((board - 2) * 0.2, 0.95, 0.02)
		_walls.add_box(center, Vector3(0.19, 1.9, 0.08), Palette.vary(Palette.SHUTTER))
	for side: int in [-1, 1]:
		var jamb := DOOR + Vector3(side * 0.58, -0.1, 0.04)
		_walls.add_beam(jamb, jamb + Vector3.UP * 2.0, 0.16, Palette.TIMBER, 0.2)
	_walls.add_box(DOOR + Vector3(0, 1.97, 0.05), Vector3(1.55, 0.2, 0.26), Palette.TIMBER)
	_walls.add_box(DOOR + Vector3(0, 0.45, 0.07), Vector3(0.95, 0.06, 0.03), Palette.IRON)
	_walls.add_box(DOOR + Vector3(0, -0.1, 0.35), Vector3(1.5, 0.24, 0.75), Palette.STONE, Basis(), 0.05)
	_windows.add_pane(_walls, DOOR + Vector3(0, 1.4, 0.01), Vector2(0.45, 0.45))


func _add_chimney() -> void:
	var stack := AABB(Vector3(1.75, 6.4, -6.5), Vector3(0.85, 3.0, 0.95))
	Masonry.add_block(_tiles, stack)
	var top := stack.get_center() + Vector3.UP * stack.size.y / 2.0
	_tiles.add_box(top, Vector3(1.05, 0.18, 1.15), Palette.STONE, Basis(), 0.05)
	_tiles.add_log(top, top + Vector3.UP * 0.5, 0.21, Palette.TILE, 0.8)
