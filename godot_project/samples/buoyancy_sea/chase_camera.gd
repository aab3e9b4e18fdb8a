extends Camera3D
## Trails a body, and stays above the waves and on the near side of the land.

@export var water: WaterVolume

var _target: PhysicsBody3D
var _offset := Vector3.ZERO
var _heading := 0.0
var _level := 0.0


func _physics_process(delta: float) -> void:
	if not _target:
		return
	_heading = lerp_angle(_heading, _target.global_rotation.y, 1.0 - exp(-1.8 * delta))
	_level = lerpf(_level, _target.global_position.y, 1.0 - exp(-3.0 * delta))
	var focus := Vector3(_target.global_position.x, _level + 0.5 * _offset.y, _target.global_position.z)
	var place := focus + (_offset * Vector3(1, 0.5, 1)).rotated(Vector3.UP, _heading)
	var hit := get_world_3d().direct_space_state.intersect_ray(PhysicsRayQueryParameters3D.create(focus, place))
	if hit.get("collider") is StaticBody3D:
		place = focus.lerp(hit.position, 0.9) + Vector3.UP * 0.3
	place.y = maxf(place.y, water.get_surface_height(place) + 0.8)
	look_at_from_position(place, focus)


## `offset` is from the body, as if it were level. With no body, the camera stays where it is put.
func follow(body: PhysicsBody3D, offset := Vector3.ZERO) -> void:
	_target = body
	_offset = offset
	if body:
		_heading = body.global_rotation.y
		_level = body.global_position.y
