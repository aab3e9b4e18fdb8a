extends Node3D
## Plays the rounds of a bout in a loop, until the visitor joins in.

const Bout := preload("bout.gd")
const Cursor := preload("../dismember/cursor.gd")
const RING := preload("ring.tscn")
## In N·s.
const IMPULSES: Dictionary[MouseButton, float] = {MOUSE_BUTTON_LEFT: 25.0, MOUSE_BUTTON_RIGHT: 220.0}
const SHOVE := 150.0

var _ring: Node3D
var _bout: Bout
var _round := 0


func _ready() -> void:
	play_round(0)


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton and event.is_pressed() and event.button_index in IMPULSES:
		_hit(event.position, SHOVE if event.shift_pressed else IMPULSES[event.button_index])
	elif event is InputEventKey and event.is_pressed() and not event.is_echo():
		if event.keycode == KEY_SPACE:
			play_round(_round + 1)
		elif event.keycode >= KEY_1 and event.keycode < KEY_1 + Bout.ROUNDS.size():
			play_round(event.keycode - KEY_1)


## The round to show in pictures.
func play_tour() -> void:
	play_round(2)


func play_round(index: int) -> void:
	if _ring:
		_ring.free()
	_ring = RING.instantiate()
	add_child(_ring)
	_round = index % Bout.ROUNDS.size()
	_bout = _ring.get_node("Bout")
	_bout.announced.connect(_announce)
	_bout.finished.connect(play_round.bind(_round + 1), CONNECT_DEFERRED)
	_bout.play(_round)


func _hit(cursor: Vector2, impulse: float) -> void:
	var camera := get_viewport().get_camera_3d()
	var hit := Cursor.pick(camera, cursor)
	if hit.get("target") is not DismemberableSkeleton:
		return
	if is_instance_valid(_bout):
		_bout.free()
	_announce("Your turn. Space goes on with the bout", "hit(bone, position, impulse)  with %d N·s" % impulse)
	(hit.target as DismemberableSkeleton).hit(hit.bone, hit.position, camera.project_ray_normal(cursor) * impulse)


func _announce(title: String, code: String) -> void:
	(%Title as Label).text = title
	(%Code as Label).text = code
