extends "part.gd"
## The quay and its gear, and the dry dock that is let into it, with a hull on the blocks.

const ShipHull := preload("ship_hull.gd")
const TOP := Island.QUAY_TOP
const FOOT := -7.0
const DOCK := Rect2(102, -31, 11, 22)
const DOCK_FLOOR := -2.4

var _root := StaticBody3D.new()
var _shapes := Shapes.new()


func build() -> Node3D:
	var quay := Island.QUAY
	_add_block(quay.position, Vector2(DOCK.position.x, quay.end.y), TOP, Paints.STONE)
	_add_block(Vector2(DOCK.end.x, quay.position.y), quay.end, TOP, Paints.STONE)
	_add_block(Vector2(DOCK.position.x, quay.position.y), Vector2(DOCK.end.x, DOCK.position.y), TOP, Paints.STONE)
	_add_block(Vector2(119, quay.end.y), Vector2(quay.end.x, 26), TOP, Paints.STONE)
	_add_edge(Vector3(36.4, TOP, quay.end.y), Vector3(DOCK.position.x, TOP, quay.end.y))
	_add_edge(Vector3(119, TOP, 26), Vector3(119, TOP, quay.end.y))
	_add_dock()
	_add_slipway()
	_add_crane(at(Vector3(98, TOP, -13), -0.9))
	for spot: Vector2 in [Vector2(92, -14), Vector2(69, -13), Vector2(47, -14), Vector2(122, 6), Vector2(117, -20)]:
		_add_cargo(Vector3(spot.x, TOP, spot.y))
	for x: float in [40.0, 58.0, 76.0, 90.0]:
		_add_lamp(Vector3(x, TOP, -11.5))
	_add_lamp(Vector3(122.5, TOP, 23))
	add_shapes(_root, "Stones", _shapes)
	return _root


func _add_block(from: Vector2, to: Vector2, top: float, color: Color) -> void:
	var center := Vector3(from.x + to.x, top + FOOT, from.y + to.y) / 2.0
	var size := Vector3(to.x - from.x, top - FOOT, to.y - from.y)
	var planes := Geometry3D.build_box_planes(size / 64.0)
	# A face is cut from a square of 30 m, so a long block is drawn small and scaled up.
	_shapes.add_convex(planes, Transform3D(Basis() * 32.0, center), color, 0.0)
	add_box_shape(_root, "Block", center, size)


## Coping stones, with bollards on them and fenders below. The water is to the right, going from `from` to `to`.
func _add_edge(from: Vector3, to: Vector3) -> void:
	var out := from.direction_to(to).cross(Vector3.UP)
	var count := roundi(from.distance_to(to) / 1.8)
	var turn := Basis.looking_at(out)
	for index: int in count:
		var spot := from.lerp(to, (index + 0.5) / count)
		var size := Vector3(from.distance_to(to) / count, 0.36, 0.9)
		_shapes.add_box(spot - out * 0.35 + Vector3.DOWN * 0.13, size, Palette.vary(Paints.COPING, 0.07), turn)
		if index % 4 == 1:
			var bollard: Array[Vector2] = [Vector2(0.22, 0), Vector2(0.15, 0.4), Vector2(0.27, 0.5), Vector2(0, 0.62)]
			_shapes.add_turned(at(spot - out * 0.45), bollard, Paints.BLACK)
			_shapes.add_log(spot + out * 0.2 + Vector3.DOWN * 7.0, spot + out * 0.2, 0.17, Paints.TIMBER)
		elif index % 4 == 3:
			_shapes.add_ring(along(spot + out * 0.14 + Vector3.DOWN * 1.3, out), 0.36, 0.14, Paints.IRON)
			_shapes.add_log(spot + out * 0.14 + Vector3.DOWN, spot + out * 0.12, 0.02, Paints.ROPE)


func _add_dock() -> void:
	_add_block(DOCK.position, DOCK.end, DOCK_FLOOR, Paints.PAVING)
	var gate := Vector2(DOCK.position.x, DOCK.end.y)
	_add_block(gate, DOCK.end + Vector2(0, 0.7), TOP - 0.3, Color("3f4a50", Paints.STEEL))
	var walk := func(x: float) -> Vector3: return Vector3(gate.x + x, TOP - 0.3, gate.y + 0.6)
	_shapes.add_railing(trace(walk, 0.2, DOCK.size.x - 0.2, 7), 1.0, Paints.BUFF, 0.03)
	for rib: int in 7:
		_shapes.add_box(walk.call(1.0 + 1.5 * rib) + Vector3(0, -3, -0.25), Vector3(0.2, 5.9, 1.1), Paints.IRON)
	var flight := PackedVector3Array()
	for step: int in 18:
		var tread := Vector3(gate.x + 0.6, TOP - 0.25 * (step + 1), DOCK.position.y + 0.2 + 0.4 * step)
		flight.append_array(_shapes.add_box(tread + Vector3.DOWN * 2.4, Vector3(1.2, 4.8, 0.4), Paints.PAVING))
	add_hull_shape(_root, "Steps", flight)
	var keel := Vector3(DOCK.get_center().x + 0.4, DOCK_FLOOR + 0.7, DOCK.get_center().y)
	for block: int in 6:
		var spot := keel + Vector3(0, 0, 1.8 * block - 4.6)
		_shapes.add_box(spot + Vector3.DOWN * 0.25, Vector3(1.5, 0.9, 0.5), Paints.TIMBER)
		for side: float in [-1.0, 1.0] if block % 2 else []:
			_shapes.add_log(spot + Vector3(3.6 * side, -0.7, 0), spot + Vector3(1.8 * side, 1.6, 0), 0.1, Paints.DECK)
	_shapes.place = Transform3D(Basis() * 0.64, keel + Vector3.UP * 1.35)
	ShipHull.add_to(_shapes, Color("2d6a55", Paints.STEEL))
	add_hull_shape(_root, "Hull", _shapes.place * ShipHull.slice(0.0, 1.0))
	_add_cabin(at(Vector3(0, 3.0, 5)))
	_shapes.place = Transform3D()


func _add_cabin(frame: Transform3D) -> void:
	_shapes.add_box(frame.origin, Vector3(3.8, 3.4, 3.8), Paints.WHITE, Basis(), 0.1)
	_shapes.add_box(frame * Vector3(0, 1.75, 0), Vector3(4.3, 0.2, 4.5), Paints.OXIDE, Basis(), 0.06)
	for wall: int in 4:
		for x: float in [-1.1, 0.0, 1.1]:
			var pane := frame * at(Vector3.ZERO, wall * PI / 2.0).translated_local(Vector3(x, 0.8, 1.9))
			_shapes.add_window(pane, Vector2(0.8, 0.9), Paints.TIMBER, Paints.WINDOW)
	_shapes.add_box(Vector3(0, 1.9, -2), Vector3(2.8, 0.9, 3.6), Paints.TIMBER)
	_shapes.add_log(Vector3(0, 1.5, -5.5), Vector3(0, 11, -5.3), 0.2, Paints.BUFF, 0.5)
	_shapes.add_log(Vector3(0, 3.5, -5.4), Vector3(0, 5.5, 1.5), 0.12, Paints.BUFF)


## A ramp along the quay, on which a swimmer can walk out.
func _add_slipway() -> void:
	var turn := Basis(Vector3.BACK, -0.2)
	var center := Vector3(36, TOP, -6.4) + turn * Vector3(11, -3, 0)
	add_hull_shape(_root, "Slipway", _shapes.add_box(center, Vector3(22, 6, 3), Paints.PAVING, turn))


func _add_crane(frame: Transform3D) -> void:
	_shapes.place = frame
	_shapes.add_drum(Transform3D(), 0.9, 1.6, Paints.IRON)
	add_hull_shape(_root, "Crane", _shapes.add_box(Vector3(0, 2.6, 0.4), Vector3(2.0, 2.0, 2.8), Paints.BUFF))
	_shapes.add_box(Vector3(0, 2.9, -0.5), Vector3(2.05, 0.8, 1.05), Paints.WINDOW)
	var tip := Vector3(0, 10.5, -8)
	var post := Vector3(0, 6.2, 1.2)
	for side: float in [-1.0, 1.0]:
		var heel := Vector3(0.7 * side, 1.8, -1)
		_shapes.add_beam(heel, tip, 0.18, Paints.BUFF)
		_shapes.add_beam(Vector3(0.7 * side, 3.6, 0.8), post, 0.14, Paints.BUFF)
		for brace: int in 7:
			_shapes.add_log(heel.lerp(tip, brace / 8.0), mirrored(heel).lerp(tip, (brace + 1) / 8.0), 0.04, Paints.BUFF)
	_shapes.add_tube([post, tip, tip + Vector3.DOWN * 4.0], 0.03, Paints.IRON)
	_shapes.add_pillow(at(tip + Vector3.DOWN * 4.2), Vector3(0.3, 0.5, 0.3), Paints.RED, 0.8)
	_shapes.place = Transform3D()


func _add_cargo(spot: Vector3) -> void:
	for offset: Vector3 in [Vector3(0, 0.5, 0), Vector3(1.25, 0.5, 0.2), Vector3(0.5, 1.5, 0.1)]:
		var turn := Basis(Vector3.UP, randf_range(-0.25, 0.25))
		add_hull_shape(_root, "Crate", _shapes.add_box(spot + offset, Vector3.ONE, Palette.vary(Paints.DECK), turn))
	for barrel: int in 3:
		var color: Color = [Paints.NAVY, Paints.OXIDE, Paints.BUFF].pick_random()
		_shapes.add_drum(at(spot + Vector3(-1.2 - 0.45 * barrel, 0, 0.55 * (barrel % 2))), 0.3, 0.9, color)


func _add_lamp(foot: Vector3) -> void:
	_shapes.add_log(foot, foot + Vector3.UP * 4.0, 0.09, Paints.IRON, 0.5)
	var head := at(foot + Vector3.UP * 4.0)
	_shapes.add_turned(head, [Vector2.ZERO, Vector2(0.14, 0), Vector2(0.25, 0.45)], Paints.IVORY, 4)
	_shapes.add_turned(head, [Vector2(0, 0.45), Vector2(0.34, 0.45), Vector2(0, 0.75)], Paints.IRON, 4)
