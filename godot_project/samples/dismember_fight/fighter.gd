extends Node3D
## Walks and strikes by animation. When he has lost his balance, he gets up where he lies.

const Aim := preload("aim.gd")
## In metres a second.
const SPEEDS: Dictionary[StringName, float] = {&"walk": 1.3, &"run": 3.8, &"crawl": 0.35}
## How long each blow takes to land.
const WIND_UPS: Dictionary[StringName, float] = {&"punch": 0.28, &"kick": 0.46, &"slash": 0.54}
const SECONDS_DOWN := 1.9
const BLEND := 0.2

## By the name of the material.
@export var colors: Dictionary[String, Color] = {}

var has_get_up_animations := true
var _stance := &"guard"
var _motion: Tween

@onready var body: DismemberableSkeleton = $DismemberableSkeleton
@onready var _player: AnimationPlayer = $AnimationPlayer
@onready var _aim: Aim = $Skeleton3D/Aim


func _ready() -> void:
	var skin: MeshInstance3D = $Skeleton3D/Body
	for surface: int in skin.mesh.get_surface_count():
		var material: StandardMaterial3D = skin.mesh.surface_get_material(surface).duplicate()
		material.albedo_color = colors.get(material.resource_name, material.albedo_color)
		skin.set_surface_override_material(surface, material)
	body.lost_balance.connect(_on_lost_balance)
	_player.animation_finished.connect(stand.unbind(1))
	_player.play(_stance)
	_player.seek(absf(position.x - 1.0))


func play(animation: StringName) -> void:
	_player.play(animation, BLEND)


func stand() -> void:
	play(_stance)


func draw_sword() -> void:
	($Skeleton3D/Grip/Sword as Node3D).show()
	_stance = &"guard_sword"
	_player.play(_stance)


## Returns a signal for the moment that the blow lands. `lift` raises the arm, in degrees.
func strike(blow: StringName, lift := 0.0) -> Signal:
	_player.play(blow, 0.1)
	var swing := create_tween()
	swing.tween_property(_aim, "lift", lift, WIND_UPS[blow])
	swing.finished.connect(func() -> void: create_tween().tween_property(_aim, "lift", 0.0, 0.5).set_delay(0.15))
	return swing.finished


## Returns a signal for his arrival.
func go_to(place: Vector3, gait := &"walk") -> Signal:
	face(place)
	play(gait)
	_motion.parallel().tween_property(self, "position", place, position.distance_to(place) / SPEEDS[gait])
	if gait != &"crawl":
		_motion.tween_callback(stand)
	return _motion.finished


func face(place: Vector3) -> Signal:
	var turn := basis.z.signed_angle_to((place - position).slide(Vector3.UP), Vector3.UP)
	_start_motion().tween_property(self, "rotation:y", turn, 0.1 + 0.2 * absf(turn)).as_relative()
	return _motion.finished


func get_up() -> void:
	var animation := &"get_up_back" if body.is_face_up() else &"get_up_front"
	# With a standing animation, `recover` finds its own way up.
	rise_into(animation if has_get_up_animations else _stance)


func rise_into(animation: StringName) -> void:
	global_transform = body.get_ragdoll_transform()
	_player.play(animation, 0.0)
	body.recover()


func _on_lost_balance() -> void:
	_start_motion().tween_interval(SECONDS_DOWN)
	if not body.is_severed("LeftFoot") and not body.is_severed("RightFoot"):
		_motion.tween_callback(get_up)


func _start_motion() -> Tween:
	if _motion:
		_motion.kill()
	_motion = create_tween()
	return _motion
