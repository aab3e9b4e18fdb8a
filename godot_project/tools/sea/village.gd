extends "part.gd"
## Painted houses on the quay and on the hill, and huts on the beach.

## The x and z of each house, its width, and its number of storeys.
const HOUSES: Array[Vector4] = [
	Vector4(40, -25, 8, 2),
	Vector4(48, -26, 7, 3),
	Vector4(56.5, -25, 9, 2),
	Vector4(68, -26, 7, 2),
	Vector4(75.5, -25, 7.5, 3),
	Vector4(84, -26, 9, 2),
	Vector4(94, -29, 7, 1),
	Vector4(46, -56, 9, 2),
	Vector4(64, -62, 8, 2),
	Vector4(84, -57, 10, 2),
	Vector4(106, -50, 9, 2),
	Vector4(18, -42, 9, 1),
	Vector4(-4, -50, 8, 2),
]
const WALLS: Array[Color] = [
	Color("efe6d2"), Color("c9583f"), Color("e6bd63"), Color("86aebf"), Color("f1ece2"), Color("dc9a80")
]
const ROOFS: Array[Color] = [
	Color("b05a38", Paints.TILES), Color("505865", Paints.TILES), Color("98503a", Paints.TILES)
]
const DOORS: Array[Color] = [Color("27577a"), Color("2f6650"), Color("7c2a26"), Color("34434f")]
const TRIM := Color("f4f1ea")
const STOREY := 2.8
const HUTS := Rect2(-52, -33, 28, 1)

var _root := StaticBody3D.new()
var _shapes := Shapes.new()


static func covers(point: Vector2) -> bool:
	var is_near := func(house: Vector4) -> bool: return point.distance_to(Vector2(house.x, house.y + 1.0)) < 8.0
	return HOUSES.any(is_near) or HUTS.grow(3.0).has_point(point)


func build() -> Node3D:
	var island := Island.new()
	for index: int in HOUSES.size():
		var house := HOUSES[index]
		var ground := maxf(island.height_at(Vector2(house.x, house.y + 2.0)), Island.QUAY_TOP)
		_shapes.place = at(Vector3(house.x, ground, house.y), randf_range(-0.04, 0.04))
		_add_house(index, house.z, int(house.w))
	for index: int in 7:
		_shapes.place = at(island.on_surface(HUTS.position + HUTS.size * index / 6.0) + Vector3.UP * 0.3)
		_add_hut([Color("d9503e"), Color("4a90b8"), Color("edc24e"), Color("58a88c")][index % 4])
	add_shapes(_root, "Houses", _shapes)
	return _root


func _add_house(index: int, width: float, storeys: int) -> void:
	var size := Vector3(width, STOREY * storeys + 0.4, 8.0)
	var wall := WALLS[index % WALLS.size()]
	var door := DOORS[index % DOORS.size()]
	add_hull_shape(_root, "House", _shapes.add_box(Vector3.UP * size.y / 2.0, size, wall))
	_shapes.add_box(Vector3.DOWN * 1.75, Vector3(width + 0.16, 4.5, size.z + 0.16), Paints.STONE)
	var ridge := _add_roof(size, width < 7.8, wall, ROOFS[index % ROOFS.size()])
	var chimney := Vector3(width * 0.28, ridge - 0.7, -0.6)
	_shapes.add_box(chimney, Vector3(0.8, 3.2, 0.7), Paints.STONE)
	_shapes.add_drum(at(chimney + Vector3.UP * 1.6), 0.15, 0.45, Color("a85a3a"), 8)
	for wall_index: int in 4:
		var span := size.z if wall_index % 2 else width
		var face := at(Vector3.ZERO, wall_index * PI / 2.0).translated_local(Vector3.BACK * (size.z + width - span) / 2)
		var bays := 2 if wall_index else 3
		for storey: int in storeys:
			for bay: int in bays:
				var spot := Vector3(span * ((bay + 0.5) / bays - 0.5), STOREY * storey + 1.75, 0)
				if wall_index == 0 and storey == 0 and bay == index % 3:
					_shapes.add_window(face.translated_local(spot + Vector3.DOWN * 0.6), Vector2(1.1, 2.2), TRIM, door)
				else:
					_add_window(face.translated_local(spot), door if index % 2 == 0 else Color.TRANSPARENT)


func _add_window(frame: Transform3D, shutters: Color) -> void:
	_shapes.add_window(frame, Vector2(0.9, 1.25), TRIM, Paints.WINDOW)
	for size: Vector3 in [Vector3(0.06, 1.25, 0.12), Vector3(0.9, 0.05, 0.12)]:
		_shapes.add_box(frame.origin, size, TRIM, frame.basis, 0.0)
	_shapes.add_box(frame * Vector3(0, -0.72, 0), Vector3(1.2, 0.1, 0.3), TRIM, frame.basis, 0.0)
	for side: float in [-1.0, 1.0] if shutters.a else []:
		_shapes.add_box(frame * Vector3(0.76 * side, 0, 0), Vector3(0.44, 1.35, 0.1), shutters, frame.basis, 0.0)


## Returns the height of its ridge.
func _add_roof(size: Vector3, shows_gable: bool, wall: Color, tiles: Color) -> float:
	var before := _shapes.place
	if not shows_gable:
		_shapes.place = before * at(Vector3.ZERO, PI / 2.0)
		size = Vector3(size.z, size.y, size.x)
	var ridge := Vector3.UP * (size.y + 0.4 * size.x)
	for side: float in [-1.0, 1.0]:
		var eave := Vector3(side * size.x / 2.0, size.y, 0)
		var end := Vector3.BACK * side * size.z / 2.0
		_shapes.add_polygon([eave + end, mirrored(eave) + end, ridge + end], end, wall)
		var turn := Basis(Vector3.BACK, -side * atan(0.8))
		var slab := Vector3(eave.distance_to(ridge) * 1.12, 0.025 * size.x, size.z * 1.08)
		_shapes.add_box(ridge.lerp(eave, 0.55) + Vector3.UP * 0.05, slab, tiles, turn)
		if size.x > 5.0:
			_shapes.add_window(at(ridge + end + Vector3.DOWN * 1.9), Vector2(0.6, 0.7), TRIM, Paints.WINDOW)
	_shapes.place = before
	return ridge.y


func _add_hut(color: Color) -> void:
	var size := Vector3(2.5, 2.2, 2.8)
	var boards := Color(color, Paints.PLANKS)
	add_hull_shape(_root, "Hut", _shapes.add_box(Vector3.UP * size.y / 2.0, size, boards))
	_shapes.add_box(Vector3(0, -0.4, 0.5), Vector3(2.7, 0.8, 4.0), Paints.DECK)
	_shapes.add_window(at(Vector3(0, 1.0, 1.4)), Vector2(1.0, 1.85), TRIM, Color(TRIM, Paints.PLANKS))
	_add_roof(size, true, boards, TRIM)
