extends Node3D
## Dresses and poses the character under it. It tips about its own origin, which is at his shoulders.

const Solids := preload("../common/solids.gd")

## Strokes a second, when treading water and when racing.
const STROKE_RATES := Vector2(0.4, 0.7)
const PRONE := -1.33

@export var top := Color("f2681f")
@export var is_seated := false

var _stroke := 0.0
var _effort := 0.0

@onready var _skeleton: Skeleton3D = $Model/Skeleton3D
@onready var _player: AnimationPlayer = $Model/AnimationPlayer


func _ready() -> void:
	var body: MeshInstance3D = _skeleton.get_node("Body")
	var clothes: Dictionary[String, Color] = {"Top": top, "Trousers": Color("1b2738"), "Boots": Color("15181d")}
	for surface: int in body.mesh.get_surface_count():
		var garment := body.mesh.surface_get_material(surface).resource_name
		if garment in clothes:
			body.set_surface_override_material(surface, Solids.paint(clothes[garment], 0.55))
	for side: float in [-1.0, 1.0] if is_seated else []:
		_aim_arm(side, Vector3(0, -0.8, 0.7), Vector3(-0.15, 0.1, 1))
		_aim_leg(side, Vector3(0.15, 0.15, 1), Vector3(0, -0.55, 1))


func walk(speed: float, delta: float) -> void:
	rotation.x = move_toward(rotation.x, 0.0, 4.0 * delta)
	_effort = 0.0
	var gait := &"idle" if speed == 0.0 else (&"run" if absf(speed) > 2.2 else &"walk")
	if _player.current_animation != gait:
		_player.play(gait, 0.2)
	_player.speed_scale = -1.0 if speed < 0.0 else 1.0


## Treads water at an effort of 0, and swims the crawl at 1.
func swim(effort: float, delta: float) -> void:
	_player.stop(true)
	_skeleton.reset_bone_poses()
	_effort = move_toward(_effort, effort, 2.0 * delta)
	_stroke += TAU * lerpf(STROKE_RATES.x, STROKE_RATES.y, _effort) * delta
	rotation.x = lerpf(-0.2, PRONE, _effort)
	_skeleton.set_bone_pose_rotation(_skeleton.find_bone("Hips"), Quaternion(Vector3.UP, 0.5 * _effort * sin(_stroke)))
	_skeleton.set_bone_pose_rotation(_skeleton.find_bone("Neck"), Quaternion(Vector3.LEFT, 0.6 * _effort))
	for side: float in [-1.0, 1.0]:
		var phase := _stroke + (PI if side > 0.0 else 0.0)
		var scull := Vector3(0.9, -0.4, 0.5 + 0.5 * sin(2.0 * _stroke))
		var upper := Vector3(0.35, cos(phase), sin(phase))
		var bend := 0.9 * maxf(-sin(phase), 0.0)
		var lower := Vector3(0.1, cos(phase + bend), sin(phase + bend))
		_aim_arm(side, scull.lerp(upper, _effort), (scull + Vector3.BACK).lerp(lower, _effort))
		var kick := side * 0.22 * sin(3.0 * _stroke)
		_aim_leg(side, Vector3(0.05, -1, 0.1 + kick), Vector3(0, -1, kick - 0.25))


func _aim_arm(side: float, upper: Vector3, lower: Vector3) -> void:
	_aim(side, "UpperArm", "LowerArm", upper)
	_aim(side, "LowerArm", "Hand", lower)


func _aim_leg(side: float, upper: Vector3, lower: Vector3) -> void:
	_aim(side, "UpperLeg", "LowerLeg", upper)
	_aim(side, "LowerLeg", "Foot", lower)


## Points a bone along a direction whose x is outward, y up and z forward. `side` is 1 for his left.
func _aim(side: float, bone_name: String, child_name: String, direction: Vector3) -> void:
	var prefix := "Left" if side > 0.0 else "Right"
	var bone := _skeleton.find_bone(prefix + bone_name)
	var rest := _skeleton.get_bone_rest(_skeleton.find_bone(prefix + child_name)).origin
	var parent := _skeleton.get_bone_global_pose(_skeleton.get_bone_parent(bone)).basis
	var wanted := direction * Vector3(side, 1, 1) * parent
	_skeleton.set_bone_pose_rotation(bone, Quaternion(rest.normalized(), wanted.normalized()))
