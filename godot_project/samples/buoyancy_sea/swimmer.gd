extends CharacterBody3D
## Walks on land and on decks, and swims where the floater holds him up.

const Figure := preload("figure.gd")

const WALK_SPEED := 3.4
const WADE_SPEED := 1.3
const TURN_SPEED := 2.4
const JUMP_SPEED := 4.8
const CLIMB_SPEED := 2.6
## In m/s².
const STROKE := 2.5
## He swims in water that is deeper than this.
const CHEST := 1.15

## Each from -1 to 1: x turns right, and y goes ahead.
var controls := Vector2.ZERO
## He jumps, or climbs the quay or hull that he is against.
var is_jumping := false

@onready var _floater: Floater = $Floater
@onready var _figure: Figure = $Figure


func _physics_process(delta: float) -> void:
	rotate_y(-controls.x * TURN_SPEED * delta)
	velocity += (get_gravity() + _floater.get_acceleration()) * delta
	var ahead := -global_basis.z * controls.y
	var speed := lerpf(WALK_SPEED, WADE_SPEED, minf(_floater.get_depth() / 0.8, 1.0))
	if is_swimming():
		velocity += ahead * STROKE * delta
		_figure.swim(absf(controls.y), delta)
	else:
		if is_on_floor() or is_on_wall():
			velocity = ahead * speed + Vector3.UP * velocity.y
		_figure.walk(controls.y * speed, delta)
	if is_jumping and is_on_floor():
		velocity.y = JUMP_SPEED
	elif is_jumping and is_on_wall():
		velocity.y = maxf(velocity.y, CLIMB_SPEED)
	move_and_slide()


func is_swimming() -> bool:
	return _floater.get_depth() > (CHEST if is_on_floor() else 0.6)


## Drops him on a boat, at a spot on its deck.
func board(boat: RigidBody3D, spot: Vector3) -> void:
	# A kinematic body would make the move at great speed, and throw whatever it touched.
	PhysicsServer3D.body_set_mode(get_rid(), PhysicsServer3D.BODY_MODE_STATIC)
	global_transform = Transform3D(Basis(Vector3.UP, boat.global_rotation.y), boat.to_global(spot))
	force_update_transform()
	PhysicsServer3D.body_set_mode(get_rid(), PhysicsServer3D.BODY_MODE_KINEMATIC)
	velocity = boat.linear_velocity
