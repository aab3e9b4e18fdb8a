extends CanvasLayer
## A sample's hints along the bottom of the window. Escape returns to the menu.

@export var hints := ""


func _ready() -> void:
	($Hints as Label).text = "%s    ·    Esc: menu" % hints


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_cancel"):
		get_tree().change_scene_to_file("res://samples/menu.tscn")
