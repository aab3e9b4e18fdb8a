extends Camera3D
## Keeps some characters in the frame, whether they stand or lie.

@export var subjects: Array[DismemberableSkeleton] = []

var _focus := Vector3(0, 1.02, 0)
var _distance := 4.4


func _process(delta: float) -> void:
	var box := AABB(subjects[0].get_ragdoll_position(), Vector3.ZERO)
	for body: DismemberableSkeleton in subjects:
		box = box.expand(body.get_ragdoll_position())
	var height := clampf(box.end.y + 0.15, 0.3, 1.02)
	var weight := 1.0 - exp(-5.0 * delta)
	_focus = _focus.lerp(Vector3(box.get_center().x, height, box.get_center().z), weight)
	_distance = lerpf(_distance, maxf(2.6 + 1.7 * height, 2.3 + box.size.x), weight)
	look_at_from_position(Vector3(_focus.x, 1.5, _focus.z + _distance), _focus)
