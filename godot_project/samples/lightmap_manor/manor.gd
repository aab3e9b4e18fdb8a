extends Node3D
## A stealth level with baked light. Each lamp and each door is a state of the blender, named after its node.

const Thief := preload("thief.gd")
const Tour := preload("tour.gd")
const View := preload("view.gd")
const SPARKS := preload("sparks.tscn")

const START := Vector3(4.5, 0.0, 7.2)
const BOLT_SPEED := 22.0
const DOOR_SECONDS := 0.8
const DOOR_REACH := 2.0
## How near to a lamp a click must be, in pixels.
const AIM_RADIUS := 60.0
## The luminance at which the meter is half full.
const HALF_VISIBLE := 0.2
const WALLS_LAYER := 1

## How well the thief can be seen, from 0 to 1.
var visibility := 0.0

var _flames: Array[LightmapState] = []
var _flicker := FastNoiseLite.new()
var _clock := 0.0
var _swings: Dictionary[Node3D, Tween] = {}
var _tour: Tour

@onready var _blender: LightmapBlender = $LightmapBlender
@onready var _thief: Thief = $Thief
@onready var _view: View = $View
@onready var _lamps := $Lamps.get_children()
@onready var _doors := $Doors.get_children()
@onready var _rooms := $House.get_children().filter(func(node: Node) -> bool: return node.is_in_group(&"rooms"))


func _ready() -> void:
	for index: int in _blender.states.size():
		var lamp := $Lamps.get_node_or_null(String(_blender.states[index].state_name))
		if lamp and lamp.is_in_group(&"flames"):
			# States are shared by every instance of a scene, and these get energies of their own.
			var flame: LightmapState = _blender.states[index].duplicate()
			_blender.states[index] = flame
			_flames.append(flame)
	_thief.position = START
	_tour = Tour.new()
	_tour.name = "Tour"
	add_child(_tour)


func _process(delta: float) -> void:
	_clock += delta
	for index: int in _flames.size():
		_flames[index].energy = 1.0 + 0.3 * _flicker.get_noise_2d(_clock * 400.0, index * 500.0)
	_view.follow(_thief.position, delta)
	_view.show_status(visibility, _lamps.filter(_is_on).size(), _lamps.size())


func _physics_process(delta: float) -> void:
	var keys := Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down")
	keys += Vector2(_held(KEY_D) - _held(KEY_A), _held(KEY_S) - _held(KEY_W))
	if keys:
		_take_over()
	if not _tour:
		_thief.heading = Vector3(keys.x, 0, keys.y).limit_length().rotated(Vector3.UP, _view.rotation.y)
	_thief.set_light_layers(_light_layers())
	var luminance := _blender.get_light_at(_thief.chest()).get_luminance()
	visibility = lerpf(visibility, luminance / (luminance + HALF_VISIBLE), 1.0 - exp(-10.0 * delta))


func _unhandled_input(event: InputEvent) -> void:
	if not event.is_pressed() or event.is_echo():
		return
	var click := event as InputEventMouseButton
	if click and click.button_index == MOUSE_BUTTON_LEFT:
		_aim(click.position)
		_take_over()
	elif event is InputEventKey:
		match (event as InputEventKey).keycode:
			KEY_E:
				_take_over()
				use_door()
			KEY_TAB:
				_view.shows_whole_house = not _view.shows_whole_house
			KEY_N:
				_blender.transition_to(&"dawn" if _blender.get_weight(&"dawn") < 0.5 else &"night", 2.0)
			KEY_R:
				relight()


## Fires a bolt, which puts the lamp out unless something is in the way.
func shoot(lamp: Node3D) -> void:
	var from := _thief.chest()
	var ray := PhysicsRayQueryParameters3D.create(from, lamp.global_position, WALLS_LAYER)
	var obstacle := get_world_3d().direct_space_state.intersect_ray(ray)
	var to: Vector3 = obstacle.get("position", lamp.global_position)
	_thief.face(to)
	var sparks: CPUParticles3D = SPARKS.instantiate()
	sparks.position = to
	sparks.finished.connect(sparks.queue_free)
	add_child(sparks)
	var bolt := MeshInstance3D.new()
	bolt.mesh = sparks.mesh
	bolt.transform = Transform3D(Basis(Quaternion(Vector3.UP, from.direction_to(to))), from)
	bolt.scale.y = 5.0
	add_child(bolt)
	var flight := create_tween()
	flight.tween_property(bolt, "position", to, from.distance_to(to) / BOLT_SPEED)
	flight.tween_callback(bolt.queue_free)
	flight.tween_callback(sparks.restart)
	if not obstacle:
		flight.tween_property(_blender, _weight_of(lamp), 0.0, 0.25)


## Opens or shuts the door that is within reach. The blender swings it, as its weight changes.
func use_door() -> void:
	for door: Node3D in _doors.filter(_is_within_reach):
		swing(door, not _is_on(door))


func swing(door: Node3D, is_open: bool) -> void:
	if door in _swings:
		_swings[door].kill()
	_swings[door] = create_tween().set_trans(Tween.TRANS_SINE)
	_swings[door].tween_property(_blender, _weight_of(door), float(is_open), DOOR_SECONDS)


func relight() -> void:
	for lamp: Node3D in _lamps:
		if not _is_on(lamp):
			create_tween().tween_property(_blender, _weight_of(lamp), 1.0, 0.3).set_delay(randf())


func _take_over() -> void:
	if _tour:
		_tour.free()
		_tour = null
		_view.shows_whole_house = false


func _aim(cursor: Vector2) -> void:
	var target: Node3D
	var nearest := AIM_RADIUS
	for lamp: Node3D in _lamps.filter(_is_on):
		var distance := _view.unproject_position(lamp.global_position).distance_to(cursor)
		if distance < nearest:
			nearest = distance
			target = lamp
	if target:
		shoot(target)


## Those of the thief's room, and of both sides of an open door beside him.
func _light_layers() -> int:
	var nearest: Node3D = _rooms[0]
	for room: Node3D in _rooms:
		if room.position.distance_to(_thief.position) < nearest.position.distance_to(_thief.position):
			nearest = room
	var layers: int = nearest.get_meta(&"light_layer")
	for door: Node3D in _doors.filter(_is_within_reach).filter(_is_on):
		layers |= door.get_meta(&"light_layers")
	return layers


func _is_within_reach(door: Node3D) -> bool:
	return _thief.position.distance_to(door.get_meta(&"doorway")) < DOOR_REACH


func _is_on(lamp_or_door: Node3D) -> bool:
	return _blender.get_weight(lamp_or_door.name) > 0.5


func _weight_of(lamp_or_door: Node3D) -> NodePath:
	return "weights/%s" % lamp_or_door.name


func _held(key: Key) -> float:
	return float(Input.is_physical_key_pressed(key))
