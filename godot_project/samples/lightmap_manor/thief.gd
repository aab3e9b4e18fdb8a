extends CharacterBody3D
## The player's figure. It walks the way that it is told, and swings its legs.

const SPEED := 2.8
const STRIDES_A_METRE := 0.7

## Which way to walk, no longer than 1.
var heading := Vector3.ZERO

var _yaw := PI
var _stride := 0.0

@onready var _figure: Node3D = $Figure
@onready var _left_leg: Node3D = $Figure/LeftLeg
@onready var _right_leg: Node3D = $Figure/RightLeg


func _physics_process(delta: float) -> void:
	velocity = velocity.move_toward(heading * SPEED, 24.0 * delta)
	move_and_slide()
	if heading:
		face(position + heading)
	_figure.rotation.y = lerp_angle(_figure.rotation.y, _yaw, 1.0 - exp(-14.0 * delta))
	_stride += velocity.length() * STRIDES_A_METRE * TAU * delta
	_left_leg.rotation.x = sin(_stride) * 0.6 * velocity.length() / SPEED
	_right_leg.rotation.x = -_left_leg.rotation.x


func face(point: Vector3) -> void:
	_yaw = atan2(point.x - position.x, point.z - position.z)


func chest() -> Vector3:
	return global_position + Vector3.UP * 1.2


## Only lamps whose cull mask has one of these layers light the figure. That keeps them from shining through walls,
## with no shadow maps.
func set_light_layers(layers: int) -> void:
	for mesh: MeshInstance3D in _figure.get_children():
		if mesh.layers != layers:
			# Forward+ loses count of a mesh's lights if its layers change while it shows.
			mesh.hide()
			mesh.layers = layers
			mesh.show()
