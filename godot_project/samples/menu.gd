extends Control
## Each button opens the sample that it is named after.


func _ready() -> void:
	for button: Button in $Column.find_children("*", "Button"):
		var sample := button.name.to_snake_case()
		button.pressed.connect(_open.bind("res://samples/%s/%s.tscn" % [sample, sample]))
	($Column/Mill as Button).grab_focus()


func _open(path: String) -> void:
	get_tree().change_scene_to_file(path)
