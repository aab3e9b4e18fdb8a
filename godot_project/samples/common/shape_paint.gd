@tool
extends Node2D
## Draws the collision shapes of its parent as one piece of rock or timber.

const OUTLINE := Color("121c30")

@export var color := Color("5d6b8c")
## The width of the light band along the edge.
@export var bevel := 7.0
## Draws an axle at the parent's origin, and this many spokes in a round shape.
@export var has_axle := false
@export var spokes := 0


static func outline_of(collision: Node2D) -> PackedVector2Array:
	if collision is CollisionPolygon2D:
		return collision.transform * (collision as CollisionPolygon2D).polygon
	var shape := (collision as CollisionShape2D).shape
	var box := shape.get_rect()
	var points: PackedVector2Array = [box.position, box.end * Vector2(1, -1), box.end, box.end * Vector2(-1, 1)]
	if shape is CircleShape2D:
		points.clear()
		for step: int in 48:
			points.append(Vector2.from_angle(TAU * step / 48.0) * box.end.x)
	return collision.transform * points


func _draw() -> void:
	var outlines: Array[PackedVector2Array] = []
	for child: Node in get_parent().get_children():
		if child is CollisionShape2D or child is CollisionPolygon2D:
			outlines.append(outline_of(child))
	for outline: PackedVector2Array in outlines:
		draw_polyline(outline + outline.slice(0, 2), OUTLINE, 4.0, true)
	for outline: PackedVector2Array in outlines:
		draw_colored_polygon(outline, color.lightened(0.22))
		draw_polyline(outline + outline.slice(0, 2), color.lightened(0.22), 0.5, true)
	for outline: PackedVector2Array in outlines:
		for face: PackedVector2Array in Geometry2D.offset_polygon(outline, -bevel):
			draw_colored_polygon(face, color)
	for spoke: int in spokes:
		var tip := outlines[0][0].rotated(TAU * spoke / spokes) * 0.86
		draw_line(Vector2.ZERO, tip, color.darkened(0.25), 5.0, true)
	if has_axle:
		draw_circle(Vector2.ZERO, 8.0, OUTLINE, true, -1.0, true)
		draw_circle(Vector2.ZERO, 4.0, color.lightened(0.5), true, -1.0, true)
