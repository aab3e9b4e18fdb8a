extends Node3D
## The AnimationPlayer does all the work. This only lets Space stop and start it.

@onready var _player: AnimationPlayer = $AnimationPlayer


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_accept"):
		_player.speed_scale = 1.0 - _player.speed_scale
