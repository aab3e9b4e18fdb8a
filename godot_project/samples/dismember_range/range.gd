extends Node3D
## A knight with a blunderbuss. Shots wound and push what they hit, and take a limb off when its health is gone.

const Cursor := preload("../dismember/cursor.gd")
const Target := preload("target.gd")
## In N·s.
const SHOT := 32.0
const BLAST := 260.0

@onready var _camera: Camera3D = $Camera
@onready var _aim: Marker3D = $Aim
@onready var _shooter: DismemberableSkeleton = $Shooter/DismemberableSkeleton
@onready var _muzzle: Node3D = %Muzzle
@onready var _bodies: Array[Node] = $Targets.find_children("*", "DismemberableSkeleton")


func _ready() -> void:
	($Shooter/AnimationPlayer as AnimationPlayer).play("aim")


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion:
		_aim.position = _camera.project_position(event.position, 7.0)
	elif event is InputEventMouseButton and event.is_pressed() and event.button_index <= MOUSE_BUTTON_RIGHT:
		_fire(event.position, event.button_index == MOUSE_BUTTON_RIGHT)
	elif event is InputEventKey and event.is_pressed() and event.keycode == KEY_R:
		for body: DismemberableSkeleton in _bodies:
			body.restore_all()
		DismemberableSkeleton.clear_blood()


## What a visitor might do, for pictures taken with no one at the mouse.
func play_tour() -> void:
	var shots := [[0.5, "Ogre", "skull"], [0.6, "Ogre", "r_arm"], [0.8, "Ogre", "r_elbow"], [0.5, "Ogre", "r_elbow"]]
	shots += [[1.6, "TinKnight", "Head"], [0.6, "TinKnight", "Head"], [1.3, "TinKnight", "Head"]]
	for shot: Array in shots:
		await get_tree().create_timer(shot[0]).timeout
		var skeleton: Skeleton3D = $Targets.get_node(shot[1]).find_child("Skeleton3D")
		var bone := skeleton.global_transform * skeleton.get_bone_global_pose(skeleton.find_bone(shot[2]))
		_fire(_camera.unproject_position(bone.origin + Vector3.UP * 0.08), false)


func _fire(cursor: Vector2, is_blast: bool) -> void:
	var hit := Cursor.pick(_camera, cursor, $Shooter)
	_aim.position = hit.get("position", _camera.project_position(cursor, 7.0))
	var impulse := _muzzle.global_position.direction_to(_aim.position) * (BLAST if is_blast else SHOT)
	_shooter.recoil(&"Hand_R", (Vector3.UP * 0.5 - impulse.normalized()) * (22.0 if is_blast else 9.0))
	for particles: CPUParticles3D in _muzzle.get_children():
		particles.restart()
	if hit.get("target") is SeveredLimb:
		hit.target.wound(hit.position, impulse)
		hit.target.apply_impulse(impulse.limit_length(SHOT) / 3.0)
	elif hit:
		_wound(hit.target, hit, impulse)


func _wound(body: DismemberableSkeleton, hit: Dictionary, impulse: Vector3) -> void:
	if impulse.length() > 2.0 * SHOT:
		(body.get_parent() as Target).fall()
	body.hit(hit.bone, hit.position, impulse)
	var limb := body.damage(hit.bone, 1.0, hit.along)
	if limb:
		limb.apply_impulse(Vector3.UP * 3.0 * limb.get_mass())
