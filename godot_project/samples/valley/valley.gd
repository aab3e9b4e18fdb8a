extends Node3D
## Switches between viewpoints, drops logs in the rapids, and blows the dam up.

const Terrain := preload("terrain.gd")
const Dam := preload("dam.gd")

const LOG_DROP_Z := -42.0
const MOST_LOGS := 40

@export var log_scene: PackedScene

var _dropped := 0

@onready var _camera: Camera3D = $Camera
@onready var _dam: Dam = $Dam
@onready var _logs: Node3D = $Logs


func _ready() -> void:
	show_view(3)


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_pressed() and not event.is_echo():
		var key := (event as InputEventKey).keycode
		match key:
			KEY_1, KEY_2, KEY_3, KEY_4, KEY_5:
				show_view(key - KEY_1)
			KEY_L:
				drop_log()
			KEY_SPACE:
				_dam.blow_up()
			KEY_R:
				get_tree().reload_current_scene()


func play_tour() -> void:
	show_view(0)
	drop_log()
	var tour := create_tween()
	tour.tween_callback(show_view.bind(1)).set_delay(2.0)
	tour.tween_callback(show_view.bind(3)).set_delay(2.0)
	tour.tween_callback(_dam.blow_up).set_delay(1.5)


## Moves the camera to a child of `Viewpoints`.
func show_view(index: int) -> void:
	_camera.transform = ($Viewpoints.get_child(index) as Node3D).transform


func drop_log() -> void:
	if _logs.get_child_count() >= MOST_LOGS:
		_logs.get_child(0).free()
	_dropped += 1
	var body: RigidBody3D = log_scene.instantiate()
	body.position = Terrain.bed_at(LOG_DROP_Z) + Vector3(sin(2.4 * _dropped), 2.5, 0.0)
	body.rotation.y = 0.5 * sin(1.7 * _dropped)
	_logs.add_child(body)
