extends "part.gd"
## A runabout of 6 m with a V bottom and hard chines. Its bow is toward -z, and `u` runs from transom to stem.

const WINDSCREEN := preload("res://samples/buoyancy_sea/look/windscreen.tres")
## Where the cockpit begins and ends.
const COCKPIT := Vector2(0.1, 0.56)
const SOLE := 0.08
const SIDE_DECK := 0.2
const CUSHION := Color("eadfc8")
const MAHOGANY := Color("9a5530", Paints.PLANKS)

var _root := RigidBody3D.new()
var _shapes := Shapes.new()


func build() -> Node3D:
	var body := Shapes.new()
	_add_skin(body, 14, [0.0, 1.0], [Color.WHITE])
	save_hull(body, "speedboat")
	_add_skin(_shapes, 32, [0.0, 0.1, 0.2, 0.72, 1.0], [Paints.BLACK, Paints.IVORY, Paints.RED, Paints.IVORY])
	_add_decks()
	_add_cockpit()
	_add_windscreen()
	_add_fittings()
	_add_colliders()
	add_shapes(_root, "Model", _shapes)
	_add_outboard()
	return _root


func _keel(u: float) -> Vector3:
	return Vector3(0, -0.3 + 0.62 * maxf((u - 0.55) / 0.45, 0.0) ** 3, lerpf(2.6, -2.85, u))


func _chine(u: float) -> Vector3:
	var entry := maxf((u - 0.35) / 0.65, 0.0)
	return Vector3(0.95 * (1.0 - entry ** 2.3), -0.02 + 0.34 * entry ** 2, lerpf(2.6, -2.85, u))


func _sheer(u: float) -> Vector3:
	var half_beam := 1.12 * (1.0 - maxf((u - 0.35) / 0.65, 0.0) ** 2.8) - 0.6 * maxf(0.35 - u, 0.0) ** 2
	return Vector3(half_beam, 0.6 + 0.2 * sin(u * 1.7), lerpf(2.6, -3.4, u))


func _side(u: float, v: float) -> Vector3:
	var point := _chine(u).lerp(_sheer(u), v)
	point.x *= 1.0 + (0.12 - 0.6 * u * u) * v * (1.0 - v)
	return point


## The cambered deck, from the sheer at `v` = 0 to the middle at 1.
func _deck(u: float, v: float) -> Vector3:
	var edge := _sheer(u)
	return Vector3(edge.x * (1.0 - v), edge.y + 0.13 * edge.x * v * (2.0 - v), edge.z)


func _add_skin(shapes: Shapes, steps: int, seams: Array[float], colors: Array[Color]) -> void:
	var bottom := func(u: float, v: float) -> Vector3: return _keel(u).lerp(_chine(u), v)
	shapes.add_sheets(bottom, Vector2i(steps, 2), Paints.IVORY)
	shapes.add_span(func(v: float) -> Vector3: return bottom.call(0.0, v), 2, Vector3.BACK, Paints.IVORY)
	for band: int in colors.size():
		var side := func(u: float, v: float) -> Vector3: return _side(u, lerpf(seams[band], seams[band + 1], v))
		shapes.add_sheets(side, Vector2i(steps, 3), colors[band])
		shapes.add_span(func(v: float) -> Vector3: return side.call(0.0, v), 3, Vector3.BACK, colors[band])


func _add_decks() -> void:
	var margin := func(u: float, v: float) -> Vector3: return _deck(u, v * SIDE_DECK)
	_shapes.add_sheets(margin, Vector2i(32, 2), Paints.IVORY)
	for ends: Vector2 in [Vector2(0, COCKPIT.x), Vector2(COCKPIT.y, 1)]:
		var panel := func(u: float, v: float) -> Vector3: return _deck(lerpf(ends.x, ends.y, u), lerpf(SIDE_DECK, 1, v))
		_shapes.add_sheets(panel, Vector2i(14, 5), MAHOGANY)
	_shapes.add_span(func(v: float) -> Vector3: return _deck(0.0, v), 8, Vector3.BACK, Paints.IVORY)
	for side: float in [-1.0, 1.0]:
		_shapes.add_tube(trace(_sheer, 0.0, 1.0, 24, side), 0.028, Paints.BLACK)


func _add_cockpit() -> void:
	var lining := func(u: float, v: float) -> Vector3:
		var top := _deck(lerpf(COCKPIT.x, COCKPIT.y, u), SIDE_DECK)
		return Vector3(top.x - 0.08 * (1.0 - v), lerpf(SOLE, top.y, v), top.z)
	_shapes.add_sheets(lining, Vector2i(8, 1), CUSHION, -1.0)
	_shapes.add_span(func(u: float) -> Vector3: return lining.call(u, 0.0), 8, Vector3.UP, Paints.DECK)
	for end: int in 2:
		var normal := Vector3.BACK if end else Vector3.FORWARD
		var beam := func(v: float) -> Vector3: return _deck(COCKPIT[end], lerpf(SIDE_DECK, 1, v))
		_shapes.add_span(func(v: float) -> Vector3: return lining.call(end, v), 1, normal, Paints.IVORY)
		_shapes.add_span(beam, 5, normal, Paints.IVORY)
	for seat: Vector3 in [Vector3(-0.44, 0.56, 0.15), Vector3(0.44, 0.56, 0.15), Vector3(0, 1.62, 1.6)]:
		_shapes.add_box(Vector3(seat.x, 0.17, seat.z), Vector3(seat.y - 0.12, 0.2, 0.42), Paints.IVORY)
		_shapes.add_pillow(at(Vector3(seat.x, 0.33, seat.z)), Vector3(seat.y, 0.16, 0.56), CUSHION)
		var back := Transform3D(Basis(Vector3.RIGHT, 0.2), Vector3(seat.x, 0.62, seat.z + 0.3))
		_shapes.add_pillow(back, Vector3(seat.y, 0.56, 0.15), CUSHION)
		_shapes.add_pillow(back.translated_local(Vector3.UP * 0.2), Vector3(seat.y + 0.02, 0.18, 0.17), Paints.RED)
	var wheel := along(Vector3(0.44, 0.76, -0.5), Vector3(0, 0.45, 1))
	_shapes.add_ring(wheel, 0.17, 0.018, Paints.BLACK)
	for spoke: Vector3 in [Vector3(0.17, 0, 0), Vector3(-0.17, 0, 0), Vector3(0, 0, 0.17), Vector3(0, -0.3, 0)]:
		_shapes.add_log(wheel.origin, wheel * spoke, 0.014, Paints.CHROME)
	for dial: int in 3:
		_shapes.add_drum(along(Vector3(0.12 - 0.15 * dial, 0.76, -0.76), Vector3.BACK), 0.05, 0.015, Paints.WINDOW)


func _add_windscreen() -> void:
	var pane := func(u: float, v: float) -> Vector3:
		var foot := _deck(0.63 - 0.23 * u ** 3.5, 1.0 - 0.87 * sin(u * PI / 2.0))
		return foot + Vector3(-0.1 * u, 0.42, 0.36 - 0.2 * u) * v * (1.0 - 0.75 * u ** 8)
	var glass := Shapes.new()
	glass.add_sheets(pane, Vector2i(14, 1), Color.WHITE)
	add_mesh(_root, "Windscreen", glass, WINDSCREEN).cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	for side: float in [-1.0, 1.0]:
		for v: float in [0.0, 1.0]:
			_shapes.add_tube(trace(pane.bind(v), 0.0, 1.0, 14, side), 0.016, Paints.CHROME)
		for u: float in [0.0, 0.62, 1.0]:
			var post := func(v: float) -> Vector3: return pane.call(u, v)
			_shapes.add_tube(trace(post, 0.0, 1.0, 1, side), 0.014, Paints.CHROME)


func _add_fittings() -> void:
	var rail := func(u: float) -> Vector3: return _deck(u, 0.12) + Vector3.UP * 0.2 * smoothstep(0.66, 0.74, u)
	for side: float in [-1.0, 1.0]:
		var flip := Vector3(side, 1, 1)
		_shapes.add_tube(trace(rail, 0.66, 0.995, 14, side), 0.013, Paints.CHROME)
		for u: float in [0.78, 0.88, 0.97]:
			_shapes.add_log(_deck(u, 0.12) * flip, rail.call(u) * flip, 0.011, Paints.CHROME)
		_shapes.add_box(_deck(0.05, 0.1) * flip + Vector3.UP * 0.03, Vector3(0.03, 0.05, 0.2), Paints.CHROME)
		_shapes.add_box(Vector3(0.62 * side, 0.22, 2.78), Vector3(0.55, 0.05, 0.38), MAHOGANY)


## A floor, two decks and two sides, so that one can stand in the cockpit.
func _add_colliders() -> void:
	for piece: Vector3 in [Vector3(0, COCKPIT.x, 1), Vector3(COCKPIT.x, COCKPIT.y, 0), Vector3(COCKPIT.y, 1, 1)]:
		var corners := PackedVector3Array()
		for step: int in 5:
			var u := lerpf(piece.x, piece.y, step / 4.0)
			corners.append_array([_keel(u), _chine(u), _deck(u, 0.0) if piece.z else _side(u, 0.14)])
		add_hull_shape(_root, "Hull", corners + Transform3D.FLIP_X * corners)
	var side := PackedVector3Array()
	for u: float in [COCKPIT.x, 0.35, COCKPIT.y]:
		side.append_array([_chine(u), _sheer(u), _deck(u, SIDE_DECK)])
	add_hull_shape(_root, "Side", side)
	add_hull_shape(_root, "Side", Transform3D.FLIP_X * side)


func _add_outboard() -> void:
	var motor := Shapes.new()
	motor.add_pillow(
		Transform3D(Basis(Vector3.RIGHT, -0.1), Vector3(0, 0.9, 0.16)), Vector3(0.44, 0.5, 0.7), Paints.BLACK, 0.5
	)
	motor.add_pillow(at(Vector3(0, 0.76, 0.16)), Vector3(0.45, 0.07, 0.7), Paints.CHROME, 0.5)
	motor.add_pillow(at(Vector3(0, 0.42, 0.1)), Vector3(0.26, 0.65, 0.42), Paints.BLACK, 0.5)
	motor.add_box(Vector3(0, -0.25, 0.14), Vector3(0.06, 0.95, 0.24), Paints.BLACK)
	motor.add_box(Vector3(0, -0.28, 0.24), Vector3(0.24, 0.02, 0.46), Paints.BLACK)
	motor.add_pillow(at(Vector3(0, -0.52, 0.16)), Vector3(0.13, 0.13, 0.5), Paints.BLACK, 1.0)
	for blade: int in 3:
		var turn := Basis(Vector3.BACK, TAU * blade / 3.0) * Basis(Vector3.UP, 0.6)
		motor.add_box(Vector3(0, -0.52, 0.38) + turn.y * 0.1, Vector3(0.11, 0.16, 0.01), Paints.CHROME, turn, 0.0)
	add_shapes(_root, "Outboard", motor).position.z = 2.74
