extends CharacterBody2D
## Walks and jumps by the arrow keys, or strolls about until one is pressed. Streams carry him, and he swims.

const SPEED := 150.0
const JUMP_SPEED := 400.0
const SWIM_SPEED := 170.0
## The share of a stream's speed that he takes on.
const DRAG := 0.5

@export var water: WaterfallRoot
## Between these two x he strolls.
@export var stroll := Vector2.ZERO

var _is_played := false
var _heading := 1.0
var _stride := 0.0

@onready var _sprite: Sprite2D = $Sprite


func _physics_process(delta: float) -> void:
	var walk := Input.get_axis("ui_left", "ui_right")
	var jumps := Input.is_action_pressed("ui_up") or Input.is_action_pressed("ui_accept")
	_is_played = _is_played or walk != 0.0 or jumps
	if not _is_played:
		_heading = 1.0 if position.x < stroll.x else -1.0 if position.x > stroll.y else _heading
		walk = _heading * 0.7
		jumps = is_on_wall()

	velocity.x = walk * SPEED + water.get_flow_at(global_position + Vector2.UP * 3.0).x * DRAG
	velocity += get_gravity() * delta
	if jumps and is_on_floor():
		velocity.y = -JUMP_SPEED
	elif water.has_water_at(global_position + Vector2.UP * 20.0):
		velocity.y = move_toward(velocity.y, -SWIM_SPEED * (1.8 if jumps else 0.3), 2200.0 * delta)
	move_and_slide()

	_stride += absf(walk) * delta * 11.0
	_sprite.frame = int(_stride) % 4 if walk != 0.0 else 0
	_sprite.flip_h = walk < 0.0 if walk != 0.0 else _sprite.flip_h
