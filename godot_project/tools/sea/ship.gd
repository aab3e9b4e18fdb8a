extends "part.gd"
## A trawler: its hull and colliders, a wheelhouse aft, two masts, and fishing gear.

const Hull := preload("ship_hull.gd")
const SLICES := 8
const BOAT_DECK := 3.75
const ROOF := 6.1

var _root := RigidBody3D.new()
var _shapes := Shapes.new()


func build() -> Node3D:
	var body := Shapes.new()
	Hull.add_body(body)
	save_hull(body, "ship")
	Hull.add_to(_shapes, Paints.NAVY)
	_add_colliders()
	_add_deckhouse()
	_add_wheelhouse()
	_add_masts()
	_add_deck_gear()
	for side: float in [-1.0, 1.0]:
		_add_side_gear(side)
	_shapes.add_box(Vector3(0, -1.4, 6.9), Vector3(0.25, 1.4, 5.4), Paints.OXIDE)
	add_shapes(_root, "Model", _shapes)
	return _root


func _add_colliders() -> void:
	for index: int in SLICES:
		var ends: Array[float] = [float(index) / SLICES, (index + 1.0) / SLICES]
		add_hull_shape(_root, "Hull", Hull.slice(ends[0], ends[1]))
		var corners := PackedVector3Array()
		for u: float in ends:
			for height: float in [0.0, Hull.BULWARK]:
				corners.append_array([Hull.edge(u, height), Hull.edge(u, height, 0.15)])
		add_hull_shape(_root, "Bulwark", corners)
		add_hull_shape(_root, "Bulwark", Transform3D.FLIP_X * corners)
	add_box_shape(_root, "Taffrail", Vector3(0, 2.05, 12.0), Vector3(4.9, 0.9, 0.15))


func _add_deckhouse() -> void:
	var house := _shapes.add_box(Vector3(0, 2.5, 4.6), Vector3(4.0, 2.4, 7.2), Paints.WHITE, Basis(), 0.14)
	add_hull_shape(_root, "Deckhouse", house)
	_shapes.add_box(Vector3(0, BOAT_DECK - 0.05, 4.7), Vector3(5.0, 0.12, 8.2), Paints.WHITE)
	for side: float in [-1.0, 1.0]:
		var rail := func(z: float) -> Vector3: return Vector3(2.4, BOAT_DECK, z)
		var path := trace(rail, 0.7, 8.7, 7, side)
		path.push_front(Vector3(0, BOAT_DECK, 0.7))
		path.append(Vector3(0.5 * side, BOAT_DECK, 8.7))
		_shapes.add_railing(path, 0.95, Paints.WHITE, 0.028)
		for z: float in [2.0, 3.2, 6.2, 7.3]:
			var port := along(Vector3(2.0 * side, 2.95, z), Vector3.RIGHT * side)
			_shapes.add_ring(port, 0.2, 0.035, Paints.BUFF)
			_shapes.add_drum(port, 0.2, 0.02, Paints.WINDOW)
		var door := at(Vector3(2.0 * side, 2.45, 4.7), side * PI / 2.0)
		_shapes.add_window(door, Vector2(0.75, 1.85), Paints.WHITE, Paints.TIMBER)
		_shapes.add_ring(along(Vector3(2.48 * side, 4.25, 5.8), Vector3.RIGHT), 0.3, 0.075, Paints.ORANGE)
		_shapes.add_pillow(at(Vector3(1.6 * side, 4.1, 7.6)), Vector3(0.65, 0.65, 1.3), Paints.IVORY, 0.6)
	var funnel := Transform3D(Basis(Vector3.RIGHT, 0.08).scaled(Vector3(1, 1, 1.35)), Vector3(0, BOAT_DECK - 0.1, 6.3))
	_shapes.add_drum(funnel, 0.72, 2.9, Paints.BUFF, 20)
	_shapes.add_drum(funnel.translated_local(Vector3.UP * 2.0), 0.73, 0.4, Paints.RED, 20)
	_shapes.add_drum(funnel.translated_local(Vector3.UP * 2.8), 0.75, 0.45, Paints.BLACK, 20)
	_shapes.add_drum(funnel.translated_local(Vector3.UP * 3.2), 0.18, 0.45, Paints.IRON)


func _add_wheelhouse() -> void:
	var center := Vector3(0, (BOAT_DECK + ROOF) / 2.0, 3.1)
	var planes := Geometry3D.build_box_planes(Vector3(1.75, (ROOF - BOAT_DECK) / 2.0, 1.7))
	for side: float in [-1.0, 1.0]:
		planes.append(Plane(Vector3(side, 0, -1).normalized(), 1.95))
	add_hull_shape(_root, "Wheelhouse", _shapes.add_convex(planes, at(center), Paints.WHITE, 0.04))
	var windows := at(center + Vector3.UP * 0.42)
	for x: float in [-0.68, 0.0, 0.68]:
		_shapes.add_window(windows.translated(Vector3(x, 0, -1.7)), Vector2(0.52, 0.75), Paints.TIMBER, Paints.WINDOW)
	for side: float in [-1.0, 1.0]:
		var corner := windows * at(Vector3(1.405 * side, 0, -1.355), -side * PI / 4.0)
		_shapes.add_window(corner, Vector2(0.66, 0.75), Paints.TIMBER, Paints.WINDOW)
		var rear := windows.translated(Vector3(1.15 * side, 0, 1.7))
		_shapes.add_window(rear, Vector2(0.66, 0.75), Paints.TIMBER, Paints.WINDOW)
		for z: float in [-0.5, 0.3, 1.1]:
			var frame := windows * at(Vector3(1.75 * side, 0, z), PI / 2.0)
			_shapes.add_window(frame, Vector2(0.62, 0.75), Paints.TIMBER, Paints.WINDOW)
		var light := Color("2fbf60", Paints.GLOW) if side > 0.0 else Color("e0301e", Paints.GLOW)
		_shapes.add_box(Vector3(1.8 * side, ROOF + 0.26, 2.2), Vector3(0.16, 0.2, 0.25), light)
		_shapes.add_log(Vector3(1.6 * side, ROOF, 4.5), Vector3(1.7 * side, ROOF + 3.2, 4.8), 0.02, Paints.WHITE, 0.5)
	_shapes.add_box(Vector3(0, ROOF + 0.07, 3.0), Vector3(3.9, 0.18, 4.0), Paints.RED, Basis(), 0.07)
	_shapes.add_drum(at(Vector3(0, ROOF, 2.1)), 0.16, 0.8, Paints.WHITE)
	_shapes.add_box(Vector3(0, ROOF + 0.9, 2.1), Vector3(1.7, 0.14, 0.16), Paints.IVORY, Basis(Vector3.UP, 0.5))


func _add_masts() -> void:
	var fore := Vector3(0, 11.5, -6.3)
	var main := Vector3(0, 10.4, 4.3)
	_shapes.add_log(Vector3(0, 1.5, -6.5), fore, 0.19, Paints.BUFF, 0.45)
	_shapes.add_log(Vector3(0, ROOF, 4.1), main, 0.12, Paints.BUFF, 0.5)
	for top: Vector3 in [fore, main]:
		var yard := top + Vector3(1.2, -1.6, 0)
		_shapes.add_log(yard, mirrored(yard), 0.045, Paints.BUFF)
		_shapes.add_drum(at(top + Vector3(0, -0.9, -0.2)), 0.09, 0.2, Paints.LAMP, 8)
	var boom := Vector3(0, 6.6, -0.4)
	_shapes.add_log(Vector3(0, 3.4, -6.4), boom, 0.11, Paints.BUFF, 0.7)
	_shapes.add_tube([Hull.edge(1.0, 0.9), fore, main, Vector3(0, 6.1, 10.9)], 0.016, Paints.IRON)
	_shapes.add_tube([fore + Vector3.DOWN * 1.6, boom, boom + Vector3.DOWN * 2.2], 0.016, Paints.IRON)
	_shapes.add_pillow(at(boom + Vector3.DOWN * 2.3), Vector3(0.18, 0.35, 0.25), Paints.RED, 0.8)
	for side: float in [-1.0, 1.0]:
		for u: float in [0.68, 0.72, 0.76]:
			_shapes.add_log(Hull.edge(u, 0.9) * Vector3(side, 1, 1), fore + Vector3.DOWN * 1.6, 0.014, Paints.IRON)
	var flag := func(u: float, v: float) -> Vector3:
		return main + Vector3(0.12 * u * sin(8.0 * u), -0.7 * v - 0.15 * u, 0.06 + 1.2 * u)
	for facing: float in [-1.0, 1.0]:
		_shapes.add_sheet(flag, Vector2i(8, 1), Color(Paints.RED, 1.0), facing)


func _add_deck_gear() -> void:
	add_hull_shape(_root, "Hatch", _shapes.add_box(Vector3(0, 1.8, -3.8), Vector3(2.4, 0.8, 2.6), Paints.WHITE))
	_shapes.add_box(Vector3(0, 2.24, -3.8), Vector3(2.55, 0.12, 2.75), Color("3b6b5c"), Basis(), 0.05)
	_add_winch(Vector3(0, 2.85, -9.2), 0.32, 1.4, Paints.IRON)
	_add_winch(Vector3(0, 2.45, 10.0), 0.7, 2.4, Paints.NET)
	var gantry: Array[Vector3] = [Vector3(2.35, 1.5, 10.5), Vector3(2.1, 5.3, 10.85), Vector3(1.4, 6.0, 10.9)]
	for index: int in [2, 1, 0]:
		gantry.append(mirrored(gantry[index]))
	_shapes.add_tube(gantry, 0.16, Color(Paints.ORANGE, Paints.STEEL))
	for box: int in 5:
		var spot := Vector3(1.95, 1.78 + 0.3 * floori(box / 2.0), -2.6 - 0.85 * (box % 2))
		_shapes.add_box(spot, Vector3(0.55, 0.28, 0.8), [Paints.ORANGE, Paints.NAVY, Paints.IVORY][box % 3])


func _add_winch(center: Vector3, radius: float, width: float, color: Color) -> void:
	_shapes.add_drum(along(center + Vector3.LEFT * width / 2.0, Vector3.RIGHT), radius * 0.8, width, color)
	for side: float in [-1.0, 1.0]:
		var cheek := center + Vector3.RIGHT * side * width / 2.0
		_shapes.add_drum(along(cheek, Vector3.RIGHT * side), radius * 1.15, 0.08, Paints.OXIDE)
		_shapes.add_box(cheek + Vector3(0.12 * side, -radius, 0), Vector3(0.12, 2.4 * radius, radius), Paints.OXIDE)


func _add_side_gear(side: float) -> void:
	var flip := Vector3(side, 1, 1)
	var cap := func(u: float) -> Vector3: return Hull.edge(u, Hull.BULWARK, 0.06)
	_shapes.add_railing(trace(cap, 0.8, 1.0, 6, side), 0.55, Paints.WHITE, 0.028)
	for u: float in [0.25, 0.4, 0.55]:
		var tyre := Hull.edge(u, -0.1, -0.16) * flip
		_shapes.add_ring(along(tyre, Vector3.RIGHT), 0.3, 0.12, Paints.IRON)
		_shapes.add_log(tyre + Vector3.UP * 0.3, Hull.edge(u, 1.0, -0.04) * flip, 0.02, Paints.ROPE)
	for index: int in 3:
		var float_at := Vector3(2.55 * side, 4.1, 7.3 + 0.5 * index)
		_shapes.add_pillow(at(float_at), Vector3(0.42, 0.5, 0.42), Paints.ORANGE, 1.0)
	for frame: int in 22:
		var u := 0.04 + 0.04 * frame
		_shapes.add_beam(Hull.edge(u, 0.0, 0.2) * flip, Hull.edge(u, 0.85, 0.15) * flip, 0.08, Paints.WHITE)
	var shank := Hull.edge(0.9, -0.9, -0.08) * flip
	_shapes.add_log(shank, Hull.edge(0.9, 0.2, -0.08) * flip, 0.06, Paints.IRON)
	var flukes: Array[Vector3] = [Hull.edge(0.88, -0.5, -0.08) * flip, shank, Hull.edge(0.92, -0.7, -0.08) * flip]
	_shapes.add_tube(flukes, 0.07, Paints.IRON)
