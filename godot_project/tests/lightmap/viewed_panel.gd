extends "panel.gd"
## A camera that looks at the panels, against black.

var camera
var environment


func _ready():
	environment = make(Environment.new(), {"background_mode": Environment.BG_COLOR})
	camera = add(Camera3D.new(), {"position": Vector3(0, 0, 1), "environment": environment})


## The linear colour at a point of the panels' plane.
func light_at(x, y = 0.0):
	camera.position = Vector3(x, y, 1)
	var image = await picture()
	var color = image.get_pixelv(image.get_size() / 2).srgb_to_linear()
	return Vector3(color.r, color.g, color.b)
