extends RigidBody3D
## The baseline: eight probes in a 1 m cube, each standing for an eighth of it, on water at y = 0.

const EIGHTH_LIFT := 1000.0 * 9.8 / 8.0
const DRAG := 100.0

var _probes := PackedVector3Array()


func _init() -> void:
	for corner: int in 8:
		_probes.append(AABB(Vector3.ONE * -0.25, Vector3.ONE * 0.5).get_endpoint(corner))


func _physics_process(_delta: float) -> void:
	var pose := global_transform
	for probe: Vector3 in _probes:
		var arm := pose.basis * probe
		var wetness := clampf(0.5 - 2.0 * (pose.origin.y + arm.y), 0.0, 1.0)
		if wetness > 0.0:
			var velocity := linear_velocity + angular_velocity.cross(arm)
			apply_force((Vector3.UP * EIGHTH_LIFT - velocity * DRAG) * wetness, arm)
