extends Node3D
## A character that is shot at. It falls when it loses a bone that it needs, and gets up again whole.

const SECONDS_DOWN := 3.5

@export var animation := &"idle"
@export var needed_bones: Array[StringName] = []

@onready var body: DismemberableSkeleton = $DismemberableSkeleton


func _ready() -> void:
	($AnimationPlayer as AnimationPlayer).play(animation)
	body.severed.connect(_on_severed)


func fall() -> void:
	if not body.is_ragdoll():
		body.ragdoll()
		create_tween().tween_callback(_get_up).set_delay(SECONDS_DOWN)


func _on_severed(_bone: StringName, _limb: SeveredLimb) -> void:
	if needed_bones.any(body.is_severed):
		fall()


func _get_up() -> void:
	body.recover()
	if needed_bones.any(body.is_severed):
		body.recovered.connect(body.restore_all, CONNECT_ONE_SHOT)
