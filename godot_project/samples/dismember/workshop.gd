extends Node3D
## Sever or slice a limb of one of three characters, and drag it onto any stump.

const Cursor := preload("cursor.gd")
const HEADS: Array[StringName] = [&"Head", &"head", &"skull"]
## A dragged limb snaps to a stump this near on screen, in pixels.
const SNAP_DISTANCE := 70.0

var _dragged: SeveredLimb

@onready var _camera: Camera3D = $Camera
@onready var _hand: Marker3D = $Hand
@onready var _stump_marker: Node3D = $StumpMarker
@onready var _stroke: Line2D = $Stroke
@onready var _knight: DismemberableSkeleton = $Knight/DismemberableSkeleton
@onready var _wolf: DismemberableSkeleton = $Wolf/DismemberableSkeleton
@onready var _ogre: DismemberableSkeleton = $Ogre/DismemberableSkeleton
@onready var _characters: Array[DismemberableSkeleton] = [_knight, _wolf, _ogre]


func _ready() -> void:
	for player: AnimationPlayer in find_children("*", "AnimationPlayer"):
		player.play("walk")


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion:
		_drag_to(event.position)
	elif event is InputEventMouseButton and event.button_index == MOUSE_BUTTON_LEFT:
		if event.is_pressed():
			_grab_or_sever(event.position)
		elif is_instance_valid(_dragged):
			_drop(event.position)
	elif event is InputEventMouseButton and event.button_index == MOUSE_BUTTON_RIGHT:
		if _stroke.points and not event.is_pressed():
			_slice(_stroke.points[0], event.position)
		_stroke.points = [event.position, event.position] if event.is_pressed() else []
	elif event is InputEventKey and event.is_pressed() and not event.is_echo():
		var actions := {KEY_H: _pass_heads_on, KEY_R: _restore}
		if event.keycode in actions:
			actions[event.keycode].call()


## What a visitor might do, for pictures taken with no one at the mouse.
func play_tour() -> void:
	await get_tree().create_timer(2.7).timeout
	var gauntlet := _knight.sever(&"UpperArm_R", 0.55)
	var fist := _ogre.sever(&"l_arm", 0.55)
	var tail := _wolf.sever(&"tail_1", 0.4)
	_toss(gauntlet, Vector3(-0.8, 2.2, 0.5))
	_toss(fist, Vector3(0.5, 2.0, 0.8))
	_toss(tail, Vector3(0.3, 2.6, 0))
	await get_tree().create_timer(1.0).timeout
	_knight.attach(fist, &"UpperArm_R")
	_ogre.attach(gauntlet, &"l_arm")
	_wolf.attach(tail, &"tail_1")
	_pass_heads_on()


func _grab_or_sever(cursor: Vector2) -> void:
	var hit := Cursor.pick(_camera, cursor)
	if hit.get("target") is SeveredLimb:
		_dragged = hit.target
		_drag_to(cursor)
		_dragged.hold(_hand)
	elif hit and hit.target.can_sever(hit.bone, minf(hit.along, 0.6)):
		_toss(hit.target.sever(hit.bone, minf(hit.along, 0.6)), hit.normal + Vector3.UP)


## Cuts the first limb that the stroke meets, by the plane through the stroke and the eye.
func _slice(from: Vector2, to: Vector2) -> void:
	var blade := Plane(_camera.position, _camera.project_position(from, 5.0), _camera.project_position(to, 5.0))
	for pixel: int in range(4, int(from.distance_to(to)), 4):
		var hit := Cursor.pick(_camera, from.move_toward(to, pixel))
		if hit and hit.target.can_slice(hit.bone, blade):
			_toss(hit.target.slice(hit.bone, blade), hit.normal + Vector3.UP)
			return


func _toss(limb: SeveredLimb, velocity: Vector3) -> void:
	limb.apply_impulse(velocity * limb.get_mass())


func _drag_to(cursor: Vector2) -> void:
	if _stroke.points:
		_stroke.set_point_position(1, cursor)
	_hand.global_position = _camera.project_position(cursor, 4.5).max(Vector3(-INF, 0.3, -INF))
	var stump := _stump_near(cursor) if is_instance_valid(_dragged) else {}
	_stump_marker.visible = not stump.is_empty()
	_stump_marker.global_position = stump.get("position", Vector3.ZERO)


func _drop(cursor: Vector2) -> void:
	var stump := _stump_near(cursor)
	if stump:
		stump.character.attach(_dragged, stump.bone)
	else:
		_dragged.release()
	_dragged = null
	_stump_marker.hide()


func _pass_heads_on() -> void:
	var places := range(_characters.size())
	if places.all(func(index: int) -> bool: return not _characters[index].is_severed(HEADS[index])):
		var heads := places.map(func(index: int) -> SeveredLimb: return _characters[index].sever(HEADS[index]))
		for index: int in places:
			_characters[index].attach(heads[index - 1], HEADS[index])


func _restore() -> void:
	for character: DismemberableSkeleton in _characters:
		character.restore_all()
	for limb: Node in _limbs():
		limb.queue_free()


func _limbs() -> Array:
	return get_children().filter(func(child: Node) -> bool: return child is SeveredLimb)


func _stump_near(cursor: Vector2) -> Dictionary:
	var nearest := {}
	var least_distance := SNAP_DISTANCE
	for character: DismemberableSkeleton in _characters:
		for bone: StringName in character.get_stumps():
			var place := character.get_stump_position(bone)
			var distance := _camera.unproject_position(place).distance_to(cursor)
			if distance < least_distance:
				least_distance = distance
				nearest = {"character": character, "bone": bone, "position": place}
	return nearest
