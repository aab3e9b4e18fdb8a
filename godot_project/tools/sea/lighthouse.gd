extends "part.gd"
## A banded tower with a gallery and a lantern. Its door faces -x.

const HEIGHT := 13.0
const BANDS := 5

var _shapes := Shapes.new()


func build() -> Node3D:
	var root := StaticBody3D.new()
	_shapes.add_drum(Transform3D(), 2.9, 0.9, Paints.COPING, 28)
	for band: int in BANDS:
		var low := HEIGHT * band / BANDS
		var high := HEIGHT * (band + 1) / BANDS
		var color := Color(Paints.RED, Paints.STEEL) if band % 2 else Paints.WHITE
		_shapes.add_turned(Transform3D(), [Vector2(_radius(low), low), Vector2(_radius(high), high)], color, 28)
		var middle := (low + high) / 2.0
		for turn: float in [0.0, PI] if band % 2 == 0 and band else []:
			var frame := at(Vector3.ZERO, turn).translated_local(Vector3(0, middle, _radius(middle)))
			_shapes.add_window(frame, Vector2(0.45, 0.85), Paints.COPING, Paints.WINDOW)
	_shapes.add_box(Vector3(-2.5, 1.25, 0), Vector3(1.1, 2.5, 1.6), Paints.WHITE)
	_shapes.add_window(at(Vector3(-3.05, 1.05, 0), -PI / 2.0), Vector2(0.95, 2.0), Paints.COPING, Paints.NAVY)
	_add_lantern()
	add_shapes(root, "Tower", _shapes)
	var shape := CylinderShape3D.new()
	shape.radius = 2.6
	shape.height = HEIGHT
	add_shape(root, "Shape", shape, at(Vector3.UP * HEIGHT / 2.0))
	return root


func _radius(height: float) -> float:
	return 1.55 + 0.95 * (1.0 - height / HEIGHT) ** 1.4


func _add_lantern() -> void:
	_shapes.place = at(Vector3.UP * HEIGHT)
	var gallery: Array[Vector2] = [Vector2(1.55, -0.7), Vector2(2.3, 0), Vector2(2.4, 0), Vector2(2.4, 0.2)]
	gallery.append(Vector2(0, 0.2))
	_shapes.add_turned(Transform3D(), gallery, Paints.WHITE, 28)
	var rim := func(turn: float) -> Vector3: return Vector3(2.28, 0.2, 0).rotated(Vector3.UP, turn)
	_shapes.add_railing(trace(rim, 0.0, TAU, 16), 1.0, Paints.IRON, 0.03)
	_shapes.add_drum(Transform3D(), 1.25, 1.1, Paints.RED, 20)
	_shapes.add_pillow(at(Vector3.UP * 1.85), Vector3(1.0, 1.4, 1.0), Paints.LAMP, 0.8)
	for bar: int in 10:
		var foot := Vector3(1.18, 1.1, 0).rotated(Vector3.UP, TAU * bar / 10.0)
		_shapes.add_log(foot, foot + Vector3.UP * 1.6, 0.045, Paints.IRON)
	var dome: Array[Vector2] = [Vector2.ZERO, Vector2(1.45, 0), Vector2(1.45, 0.12), Vector2(1.0, 0.65)]
	dome.append_array([Vector2(0.2, 1.1), Vector2(0.12, 1.3), Vector2(0.22, 1.45), Vector2(0.03, 1.7), Vector2(0, 2.6)])
	_shapes.add_turned(at(Vector3.UP * 2.7), dome, Paints.RED, 20)
