extends Node3D
## Rocks the trough, and tries the styles on the water.

const TILT := 0.2
## In seconds, there and back.
const PERIOD := 9.0

@export var styles: Array[WaterfallStyle] = []

var _seconds := 0.0

@onready var _spring: WaterfallRoot3D = $Spring


func _physics_process(delta: float) -> void:
	_seconds += delta
	($Trough as Node3D).rotation.z = TILT * clampf(2.5 * cos(TAU * _seconds / PERIOD), -1.0, 1.0)


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_pressed() and not event.is_echo():
		match (event as InputEventKey).keycode:
			KEY_SPACE:
				_spring.emitting = not _spring.emitting
			KEY_S:
				var style: WaterfallStyle = styles[(styles.find(_spring.style) + 1) % styles.size()]
				for root: WaterfallRoot3D in find_children("*", "WaterfallRoot3D"):
					root.style = style
