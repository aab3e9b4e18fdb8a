extends "part.gd"
## An overshot wheel about z. Its buckets hold water on the +x side.

const DRUM_RADIUS := 1.12
const WIDTH := 1.1
const BUCKETS := 16
const BOARD := 0.06
## How far a paddle leans back from the radius, in radians.
const LEAN := 0.5

var _root := RigidBody3D.new()
var _solids := Solids.new()


func build() -> Node3D:
	var chord := 2.0 * tan(PI / BUCKETS)
	for bucket: int in BUCKETS:
		var turn := Basis(Vector3.BACK, TAU * bucket / BUCKETS)
		var drum := Vector3(BOARD, chord * DRUM_RADIUS, WIDTH - BOARD)
		_add_board("Drum", turn.x * (DRUM_RADIUS - BOARD / 2.0), drum, turn, Palette.TIMBER)
		var leaning := turn.rotated(Vector3.BACK, LEAN)
		var paddle := Vector3(0.44, BOARD, WIDTH - BOARD)
		_add_board("Paddle", turn.x * DRUM_RADIUS + leaning.x * 0.2, paddle, leaning, Palette.PLANK)
		for side: int in [-1, 1]:
			var face := Vector3(0, 0, side * (WIDTH - BOARD) / 2.0)
			var rim := Vector3(0.32, chord * 1.4, BOARD + 0.008 * (bucket % 2))
			_add_board("Rim", turn.x * 1.24 + face, rim, turn, Palette.shade(Palette.PLANK, 1.15))
			_solids.add_box(turn.x * 1.37 + face, Vector3(0.05, rim.y, 0.09), Palette.IRON, turn, 0.0)
			if bucket % 2 == 0:
				_solids.add_beam(face, face + turn.x * 1.33, 0.13, Palette.shade(Palette.PLANK, 1.2), 0.14)
	_solids.add_log(Vector3(0, 0, -1.5), Vector3(0, 0, 1.02), 0.11, Palette.TIMBER)
	_solids.add_log(Vector3(0, 0, -0.64), Vector3(0, 0, 0.64), 0.3, Palette.TIMBER)
	_solids.add_log(Vector3(0, 0, -0.68), Vector3(0, 0, 0.68), 0.19, Palette.IRON)
	add_mesh(_root, "Boards", _solids)
	return _root


func _add_board(board_name: String, center: Vector3, size: Vector3, turn: Basis, color: Color) -> void:
	add_box_shape(_root, board_name, center, size, turn)
	_solids.add_box(center, size, Palette.vary(color), turn, 0.012)
