extends Node3D
## The AnimationPlayer does all the lighting. This walks the knight, and lets Space stop the curtains.

const PACE := 0.7

@onready var _player: AnimationPlayer = $AnimationPlayer
@onready var _walker: PathFollow3D = $Round/Walker


func _ready() -> void:
	($Round/Walker/Knight/AnimationPlayer as AnimationPlayer).play("walk")
	# Only a dynamic mesh takes its light from the probes.
	for mesh: MeshInstance3D in $Round/Walker/Knight.find_children("*", "MeshInstance3D"):
		mesh.gi_mode = GeometryInstance3D.GI_MODE_DYNAMIC


func _process(delta: float) -> void:
	_walker.progress += PACE * delta


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_accept"):
		_player.speed_scale = 1.0 - _player.speed_scale
