extends Node3D
## Click to sever, drag a limb onto a stump, hit, recoil and swap heads.

const HEADS: Array[StringName] = [&"Head", &"skull"]
const HANDS: Array[StringName] = [&"Hand_R", &"r_fist"]
## A dragged limb snaps to a stump this near on screen, in pixels.
const SNAP_DISTANCE := 70.0

var _dragged: SeveredLimb

@onready var _camera: Camera3D = $Camera
@onready var _hand: Marker3D = $Hand
@onready var _stump_marker: Node3D = $StumpMarker
@onready var _knight: DismemberableSkeleton = $Knight/DismemberableSkeleton
@onready var _ogre: DismemberableSkeleton = $Ogre/DismemberableSkeleton
@onready var _characters: Array[DismemberableSkeleton] = [_knight, _ogre]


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
		if event.is_pressed():
			_hit(event.position)
	elif event is InputEventKey and event.is_pressed() and not event.is_echo():
		var actions := {KEY_H: _swap_heads, KEY_F: _recoil, KEY_R: _restore}
		if event.keycode in actions:
			actions[event.keycode].call()


## What a visitor might do, for pictures taken with no one at the mouse.
func play_tour() -> void:
	await get_tree().create_timer(2.7).timeout
	var gauntlet := _knight.sever(&"UpperArm_R", 0.55)
	var fist := _ogre.sever(&"l_arm", 0.55)
	gauntlet.apply_impulse(Vector3(-2.5, 2.5, 0.5))
	fist.apply_impulse(Vector3(6, 9, 1))
	await get_tree().create_timer(1.0).timeout
	_knight.attach(fist, &"UpperArm_R")
	_swap_heads()


func _grab_or_sever(cursor: Vector2) -> void:
	var hit := _pick(_limbs() + Array(_characters), cursor)
	if hit.get("target") is SeveredLimb:
		_dragged = hit.target
		_drag_to(cursor)
		_dragged.hold(_hand)
	elif hit and hit.target.get_parent().find_child("Skeleton3D").find_bone(hit.bone) != 0:
		var limb: SeveredLimb = hit.target.sever(hit.bone, minf(hit.along, 0.6))
		if limb:
			limb.apply_impulse((hit.normal + Vector3.UP) * 3.0)


func _drag_to(cursor: Vector2) -> void:
	_hand.global_position = _camera.project_position(cursor, 4.0).max(Vector3(-INF, 0.3, -INF))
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


func _hit(cursor: Vector2) -> void:
	var hit := _pick(Array(_characters), cursor)
	if hit:
		hit.target.hit(hit.bone, hit.position, _camera.project_ray_normal(cursor) * 45.0)


func _recoil() -> void:
	for index: int in _characters.size():
		_characters[index].recoil(HANDS[index], Vector3(0, 10, -18))


func _swap_heads() -> void:
	if not _knight.is_severed(HEADS[0]) and not _ogre.is_severed(HEADS[1]):
		var heads: Array[SeveredLimb] = [_knight.sever(HEADS[0]), _ogre.sever(HEADS[1])]
		_knight.attach(heads[1], HEADS[0])
		_ogre.attach(heads[0], HEADS[1])


func _restore() -> void:
	for character: DismemberableSkeleton in _characters:
		character.restore_all()
	for limb: Node in _limbs():
		limb.queue_free()


func _limbs() -> Array:
	return get_children().filter(func(child: Node) -> bool: return child is SeveredLimb)


## The nearest result of `pick` among the targets, with the one that was hit as `target`.
func _pick(targets: Array, cursor: Vector2) -> Dictionary:
	var from := _camera.project_ray_origin(cursor)
	var to := from + _camera.project_ray_normal(cursor) * 50.0
	var nearest := {}
	for target: Node in targets:
		var hit: Dictionary = target.call("pick", from, to)
		if hit:
			nearest = hit.merged({"target": target})
			to = hit.position
	return nearest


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
