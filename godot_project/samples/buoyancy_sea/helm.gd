extends RigidBody3D
## A boat to drive. It applies no forces: it only sets its propeller's throttle and its rudder's angle.

## In radians, and in radians a second.
@export var full_rudder := 0.45
@export var rudder_speed := 0.6
## How much of full power the engine gains in a second.
@export var pickup := 0.5
## How much of full power it has in reverse.
@export var astern := 0.7
@export var propeller: WaterPropeller
@export var rudder: WaterRudder
## What turns with the rudder: its blade, or an outboard motor with the propeller on it.
@export var stock: Node3D

## Each from -1 to 1: x is to starboard, and y is ahead.
var controls := Vector2.ZERO


func _physics_process(delta: float) -> void:
	propeller.throttle = move_toward(propeller.throttle, maxf(controls.y, -astern), pickup * delta)
	rudder.angle = move_toward(rudder.angle, -controls.x * full_rudder, rudder_speed * delta)
	stock.rotation.y = -rudder.angle


## Puts the boat somewhere on the sea, already under way.
func launch(place: Transform3D, speed: float) -> void:
	global_transform = place
	force_update_transform()
	linear_velocity = -place.basis.z * speed
	angular_velocity = Vector3.ZERO
	propeller.throttle = controls.y
