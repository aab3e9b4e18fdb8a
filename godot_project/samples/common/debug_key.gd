extends Node
## Tab shows and hides the debug view of every floater in the scene.

var _is_shown := false


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_pressed() and not event.is_echo() and (event as InputEventKey).keycode == KEY_TAB:
		_is_shown = not _is_shown
		for type: String in ["Floater", "Floater2D"]:
			for floater: Node in get_parent().find_children("*", type, true, false):
				floater.set("debug_draw", _is_shown)
