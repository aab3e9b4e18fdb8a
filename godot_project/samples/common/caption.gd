extends CanvasLayer
## A sample's hints along the bottom of the window. Escape returns to the menu.

@export var hints := ""


func _ready() -> void:
	# The samples are laid out for this, whatever project they were unzipped into.
	get_window().content_scale_mode = Window.CONTENT_SCALE_MODE_CANVAS_ITEMS
	get_window().content_scale_size = Vector2i(1280, 720)
	($Hints as Label).text = "%s    ·    Esc: menu" % hints


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_cancel"):
		get_tree().change_scene_to_file("res://samples/menu.tscn")
