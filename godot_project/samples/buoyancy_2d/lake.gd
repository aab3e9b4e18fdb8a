extends Node2D
## Drops a body wherever the mouse is clicked.

@export var props: Array[PackedScene] = []

var _dropped := 0


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton and event.is_pressed() and event.button_index == MOUSE_BUTTON_LEFT:
		_drop_at(event.position)


## What a visitor might do, for pictures taken with no one at the mouse.
func play_tour() -> void:
	for place: Vector2 in [Vector2(1090, 150), Vector2(985, 120)]:
		await get_tree().create_timer(1.9 if _dropped == 0 else 3.5).timeout
		_drop_at(place)


func _drop_at(place: Vector2) -> void:
	var body: RigidBody2D = props[_dropped % props.size()].instantiate()
	_dropped += 1
	body.position = place
	body.rotation = 0.4 * _dropped
	add_child(body)
