extends "part.gd"
## The flume and its gate. The origin is on the floor at the upper end, and -z points downstream.

const LENGTH := 4.0
const WIDTH := 0.9
const SIDE := 0.2
const BOARD := 0.07
const SLOPE_DEGREES := 3.0
const GATE_Z := -0.2

var _root := StaticBody3D.new()
var _solids := Solids.new(7.0)


func build() -> Node3D:
	_root.transform = at(Layout.FLUME_START, -PI / 2.0).rotated_local(Vector3.RIGHT, -deg_to_rad(SLOPE_DEGREES))
	_solids.outlook = _root.basis.inverse() * _solids.outlook
	_add_flume()
	_add_trestle()
	_add_gate()
	add_mesh(_root, "Flume", _solids)
	return _root


func _add_flume() -> void:
	var middle := Vector3(0, -BOARD / 2.0, -LENGTH / 2.0)
	add_box_shape(_root, "Floor", middle, Vector3(WIDTH + 2.0 * BOARD, BOARD, LENGTH))
	for board: int in 3:
		var center := middle + Vector3((board - 1) * WIDTH / 3.0, 0, 0)
		_solids.add_box(center, Vector3(WIDTH / 3.0, BOARD, LENGTH), Palette.vary(Palette.PLANK), Basis(), 0.01)
	for side: int in [-1, 1]:
		var center := middle + Vector3(side * (WIDTH + BOARD) / 2.0, SIDE / 2.0, 0)
		var size := Vector3(BOARD, SIDE + BOARD, LENGTH)
		add_box_shape(_root, "Side", center, size)
		_solids.add_box(center, size, Palette.PLANK)
		for rib: int in 5:
			var foot := Vector3(side * (WIDTH / 2.0 + 0.11), -0.12, -0.95 - rib * 0.72)
			_solids.add_box(foot + Vector3.UP * 0.19, Vector3(0.08, 0.38, 0.1), Palette.TIMBER)


func _add_trestle() -> void:
	var upright := _root.basis.inverse() * Vector3.DOWN
	var seat := Vector3(0, -0.16, -0.95)
	_solids.add_beam(seat + Vector3.LEFT * 0.8, seat + Vector3.RIGHT * 0.8, 0.17, Palette.TIMBER)
	for side: int in [-1, 1]:
		var top := seat + Vector3(side * 0.55, 0, 0)
		_solids.add_beam(top, top + upright * 3.3, 0.17, Palette.TIMBER)
		_solids.add_beam(top + upright * 1.1, top + Vector3(0, 0.08, -1.0), 0.11, Palette.TIMBER)
		_solids.add_beam(top + upright * 1.2, top * Vector3(-1, 1, 1) + upright * 2.7, 0.1, Palette.TIMBER)


func _add_gate() -> void:
	for side: int in [-1, 1]:
		var foot := Vector3(side * (WIDTH / 2.0 + 0.08), -0.2, GATE_Z)
		_solids.add_beam(foot, foot + Vector3.UP * 1.65, 0.16, Palette.TIMBER, 0.2)
		var cheek := Vector3(foot.x, 0.25, GATE_Z / 2.0)
		add_hull_shape(_root, "Cheek", _solids.add_box(cheek, Vector3(0.14, 0.5, 0.3), Palette.PLANK))
	_solids.add_box(Vector3(0, 1.45, GATE_Z), Vector3(1.5, 0.16, 0.24), Palette.TIMBER)
	var gate := AnimatableBody3D.new()
	gate.sync_to_physics = false
	add_node(_root, gate, "Gate", at(Vector3(0, 0, GATE_Z)))
	add_box_shape(gate, "Shape", Vector3(0, 0.33, 0), Vector3(WIDTH, 0.66, BOARD))
	var boards := Solids.new()
	for board: int in 3:
		boards.add_box(Vector3(0, 0.11 + board * 0.22, 0), Vector3(WIDTH, 0.22, BOARD), Palette.vary(Palette.RED))
	boards.add_box(Vector3(0, 0.9, -0.05), Vector3(0.07, 1.7, 0.05), Palette.IRON)
	boards.add_box(Vector3(0, 1.75, -0.05), Vector3(0.45, 0.06, 0.06), Palette.IRON)
	add_mesh(gate, "Board", boards)
