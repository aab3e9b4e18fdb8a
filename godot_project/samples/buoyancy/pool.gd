extends Node3D
## Drops a body wherever the water is clicked.

const DROP_HEIGHT := 2.5

@export var props: Array[PackedScene] = []

var _dropped := 0

@onready var _camera: Camera3D = $Camera
@onready var _water: WaterVolume = $WaterVolume


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton and event.is_pressed() and event.button_index == MOUSE_BUTTON_LEFT:
		var surface := Plane(Vector3.UP, _water.global_position.y)
		var from := _camera.project_ray_origin(event.position)
		var hit: Variant = surface.intersects_ray(from, _camera.project_ray_normal(event.position))
		if hit != null:
			var reach := Vector3(_water.size.x, 0.0, _water.size.z) * 0.42
			_drop_at((hit as Vector3).clamp(-reach, reach))


## What a visitor might do, for pictures taken with no one at the mouse.
func play_tour() -> void:
	for place: Vector3 in [Vector3(0.3, 0, 1.9), Vector3(-3.4, 0, -1.9)]:
		await get_tree().create_timer(2.5).timeout
		_drop_at(place)


func _drop_at(place: Vector3) -> void:
	var body: RigidBody3D = props[_dropped % props.size()].instantiate()
	_dropped += 1
	body.position = place + Vector3.UP * DROP_HEIGHT
	body.rotation = Vector3(0.5, 1.3, 0.3) * _dropped
	add_child(body)
