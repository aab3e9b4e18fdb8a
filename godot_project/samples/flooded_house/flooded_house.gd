extends Node3D
## Opens and shuts the doors, and mends the pipe.

const Door := preload("door.gd")

## The seconds that the tour waits before it opens each door.
const TOUR: Array[float] = [4.5, 14.0, 10.0, 14.0]

@onready var _pipe: WaterfallRoot3D = $Pipe


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_pressed() and not event.is_echo():
		var key := (event as InputEventKey).keycode
		match key:
			KEY_1, KEY_2, KEY_3, KEY_4:
				toggle_door(key - KEY_1)
			KEY_SPACE:
				_pipe.emitting = not _pipe.emitting
			KEY_R:
				get_tree().reload_current_scene()


func play_tour() -> void:
	var tour := create_tween()
	for index: int in TOUR.size():
		tour.tween_callback(toggle_door.bind(index)).set_delay(TOUR[index])


## Swings a child of `Doors`.
func toggle_door(index: int) -> void:
	($Doors.get_child(index) as Door).toggle()
