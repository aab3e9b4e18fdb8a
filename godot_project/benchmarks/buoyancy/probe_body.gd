extends RigidBody3D
## The baseline: eight probes, each standing for an eighth of the body's volume.

const ScriptSea := preload("script_sea.gd")

const WATER_WEIGHT := 1000.0 * 9.8
const DRAG := 800.0

var sea: ScriptSea
## The box that holds the probes, and the body's true volume.
var size := Vector3.ONE
var volume := 1.0

var _probes := PackedVector3Array()


func _ready() -> void:
	for corner: int in 8:
		_probes.append(AABB(size * -0.25, size * 0.5).get_endpoint(corner))


func _physics_process(_delta: float) -> void:
	var pose := global_transform
	for probe: Vector3 in _probes:
		var arm := pose.basis * probe
		var point := pose.origin + arm
		var wetness := clampf(0.5 + 2.0 * (sea.height_at(point.x, point.z) - point.y) / size.y, 0.0, 1.0)
		if wetness > 0.0:
			var velocity := linear_velocity + angular_velocity.cross(arm)
			apply_force((Vector3.UP * WATER_WEIGHT - velocity * DRAG) * wetness * volume / 8.0, arm)
