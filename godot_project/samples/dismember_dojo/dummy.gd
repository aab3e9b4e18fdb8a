extends Node3D
## Stands until it is cut, and falls a moment after it has lost its head.

@export var animation := &"idle"

@onready var _body: DismemberableSkeleton = $DismemberableSkeleton


func _ready() -> void:
	var player: AnimationPlayer = $AnimationPlayer
	player.get_animation(animation).loop_mode = Animation.LOOP_LINEAR
	player.play(animation)
	_body.severed.connect(_on_severed)


func _on_severed(_bone: StringName, _limb: SeveredLimb) -> void:
	if _body.is_severed(_body.get_anatomy().head):
		create_tween().tween_callback(_body.ragdoll).set_delay(1.2)
