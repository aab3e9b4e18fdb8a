extends RigidBody3D
## A boat with an outboard motor. All that it knows of water is whether its propeller is wet.

const THRUST := 2600.0
const FULL_RUDDER := 0.45

@export var water: WaterVolume

## Each from -1 to 1.
var throttle := 0.0
var helm := 0.0

@onready var _motor: Node3D = $Motor
@onready var _propeller: Node3D = $Motor/Propeller


func _physics_process(delta: float) -> void:
	_motor.rotation.y = move_toward(_motor.rotation.y, helm * FULL_RUDDER, 1.5 * delta)
	var propeller := _propeller.global_position
	if throttle != 0.0 and water.contains_point(propeller):
		apply_force(-_motor.global_basis.z * THRUST * throttle, propeller - global_position)
