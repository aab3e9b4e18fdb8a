extends StaticBody2D
## A rock that can spin and sway, and follows the mouse when grabbed.

const ShapePaint := preload("../common/shape_paint.gd")

@export_range(-180.0, 180.0, 1.0, "radians_as_degrees") var spin := 0.0
## How far it moves to each side of where it was put.
@export var sway := Vector2.ZERO

var _time := 0.0
var _is_grabbed := false


func _process(delta: float) -> void:
	if not _is_grabbed:
		rotation += spin * delta
		position += sway * (sin(_time + delta) - sin(_time))
		_time += delta


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton and event.button_index == MOUSE_BUTTON_LEFT:
		var point: Vector2 = make_input_local(event).position
		_is_grabbed = event.is_pressed() and Geometry2D.is_point_in_polygon(point, ShapePaint.outline_of($Shape))
		if _is_grabbed:
			get_viewport().set_input_as_handled()
	elif event is InputEventMouseMotion and _is_grabbed:
		position += event.relative
