extends Node3D
## A sword that follows the mouse, and cuts whatever it passes through while the button is held.

const Cursor := preload("../dismember/cursor.gd")
const Sword := preload("sword.gd")
const TARGETS := preload("targets.tscn")
## How far the edge reaches from the eye, in metres.
const REACH := 8.0
## In N·s.
const BLAST := 300.0

var _cursor := Vector2.ZERO
var _is_swinging := false
## The hilt and the tip in the last tick of a swing.
var _edge: Array[Vector3] = []

@onready var _camera: Camera3D = $Camera
@onready var _sword: Sword = $Sword
@onready var _targets: Node3D = $Targets


func _ready() -> void:
	_cursor = get_viewport().get_visible_rect().size * Vector2(0.8, 0.3)


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouse:
		_cursor = event.position
	if event is InputEventMouseButton and event.button_index == MOUSE_BUTTON_LEFT:
		_is_swinging = event.is_pressed()
	elif event is InputEventMouseButton and event.button_index == MOUSE_BUTTON_RIGHT and event.is_pressed():
		var hit := Cursor.pick(_camera, _cursor)
		if hit:
			hit.target.gib(hit.position, BLAST, 0.45)
	elif event is InputEventKey and event.is_pressed() and not event.is_echo():
		match event.keycode:
			KEY_G:
				DismemberableSkeleton.set_gore_enabled(not DismemberableSkeleton.is_gore_enabled())
			KEY_R:
				_reset()


func _physics_process(_delta: float) -> void:
	var edge: Array[Vector3] = [_camera.project_position(_cursor, 1.0), _camera.project_position(_cursor, REACH)]
	if _is_swinging and _edge:
		_sweep(_edge, edge)
	_edge.assign(edge if _is_swinging else [])
	_sword.point_at(_camera.project_position(_cursor, 2.0), _is_swinging)


## What a visitor might do, for pictures taken with no one at the mouse.
func play_tour() -> void:
	await get_tree().create_timer(0.6).timeout
	await swing(Vector3(-2.7, 0.9, 0), Vector3(-0.1, 1.4, 0))
	await get_tree().create_timer(1.2).timeout
	await swing(Vector3(0.4, 1.3, 0), Vector3(2.9, 0.55, 0))


## Takes the edge from one point of the scene to another.
func swing(from: Vector3, to: Vector3) -> void:
	var motion := create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	motion.tween_property(self, "_cursor", _camera.unproject_position(from), 0.3)
	motion.tween_callback(func() -> void: _is_swinging = true).set_delay(0.05)
	motion.tween_property(self, "_cursor", _camera.unproject_position(to), 0.25).set_delay(0.05)
	motion.tween_callback(func() -> void: _is_swinging = false).set_delay(0.05)
	await motion.finished


func _sweep(before: Array[Vector3], now: Array[Vector3]) -> void:
	for type: String in ["SeveredLimb", "DismemberableSkeleton", "CuttableProp"]:
		for target: Node in find_children("*", type, true, false):
			if not target.is_queued_for_deletion():
				target.call("cut_swept", before[0], before[1], now[0], now[1])


func _reset() -> void:
	for limb: Node in find_children("*", "SeveredLimb", true, false):
		limb.free()
	_targets.free()
	_targets = TARGETS.instantiate()
	add_child(_targets)
	DismemberableSkeleton.clear_blood()
