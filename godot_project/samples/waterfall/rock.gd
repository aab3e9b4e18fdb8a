@tool
extends StaticBody2D
## A rock that draws its own collision shape, can spin and sway, and follows the mouse when grabbed.

const OUTLINE := Color("121c30")

@export var color := Color("5d6b8c")
@export_range(-180.0, 180.0, 1.0, "radians_as_degrees") var spin := 0.0
## How far it moves to each side of where it was put.
@export var sway := Vector2.ZERO

var _time := 0.0
var _is_grabbed := false


func _process(delta: float) -> void:
	if not Engine.is_editor_hint() and not _is_grabbed:
		rotation += spin * delta
		position += sway * (sin(_time + delta) - sin(_time))
		_time += delta


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton and event.button_index == MOUSE_BUTTON_LEFT:
		var point: Vector2 = make_input_local(event).position
		_is_grabbed = event.is_pressed() and Geometry2D.is_point_in_polygon(point, _outline())
		if _is_grabbed:
			get_viewport().set_input_as_handled()
	elif event is InputEventMouseMotion and _is_grabbed:
		position += event.relative


func _draw() -> void:
	var outline := _outline()
	draw_colored_polygon(outline, color.lightened(0.22))
	for face: PackedVector2Array in Geometry2D.offset_polygon(outline, -7.0):
		draw_colored_polygon(face, color)
	if spin != 0.0:
		for spoke: int in range(0, outline.size(), maxi(1, floori(outline.size() / 6.0))):
			if outline.size() > 8:
				draw_line(Vector2.ZERO, outline[spoke] * 0.84, color.darkened(0.25), 5.0, true)
		draw_circle(Vector2.ZERO, 8.0, OUTLINE, true, -1.0, true)
		draw_circle(Vector2.ZERO, 4.0, color.lightened(0.5), true, -1.0, true)
	draw_polyline(outline + outline.slice(0, 2), OUTLINE, 2.0, true)


func _outline() -> PackedVector2Array:
	var collision: Node = $Shape
	if collision is CollisionPolygon2D:
		return collision.polygon
	var shape := (collision as CollisionShape2D).shape
	var box := shape.get_rect()
	if shape is RectangleShape2D:
		return [box.position, box.end * Vector2(1, -1), box.end, box.end * Vector2(-1, 1)]
	var circle := PackedVector2Array()
	for step: int in 48:
		circle.append(Vector2.from_angle(TAU * step / 48.0) * box.end.x)
	return circle
