extends Node3D
## A boat to steer while the wind rises. Crates are lashed on it, higher and higher, until it capsizes.

const Boat := preload("boat.gd")

const STRONGEST_WIND := 8.5
const WIND_RISE := 0.08
## Where the crates of each layer stand, in the boat's space.
const STOWAGE: Array[Vector3] = [Vector3(0, 0.26, -0.5), Vector3(0, 0.26, 0.36)]
const CRATE_HEIGHT := 0.81
const CAMERA_OFFSET := Vector3(4.6, 3.0, 7.6)

@export var crate: PackedScene

var _lashings: Array[Joint3D] = []
var _is_on_tour := false

@onready var _boat: Boat = $Boat
@onready var _floater: Floater = $Boat/Floater
@onready var _water: WaterVolume = $WaterVolume
@onready var _camera: Camera3D = $Camera
@onready var _log: Label = $Caption/Log
@onready var _first_wind := _water.waves.wind_speed


func _ready() -> void:
	load_crate()
	load_crate()


func _physics_process(delta: float) -> void:
	_water.waves.wind_speed = move_toward(_water.waves.wind_speed, STRONGEST_WIND, WIND_RISE * delta)
	if not _is_on_tour:
		_boat.throttle = Input.get_axis("ui_down", "ui_up")
		_boat.helm = Input.get_axis("ui_left", "ui_right")
	if _boat.global_basis.y.y < 0.0:
		for lashing: Joint3D in _lashings:
			lashing.queue_free()
		_lashings.clear()
	_follow_boat(delta)
	var readings := [_water.waves.get_significant_height(), _lashings.size(), 100.0 * _floater.flooding]
	_log.text = "Waves %.1f m\nCrates %d\nFlooded %d%%" % readings


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_action_pressed("ui_select") and _boat.global_basis.y.y > 0.5:
		load_crate()
	elif event.is_pressed() and (event as InputEventKey).keycode == KEY_R:
		_water.waves.wind_speed = _first_wind
		get_tree().change_scene_to_file(scene_file_path)


## What a visitor might do, for pictures taken with no one at the keys.
func play_tour() -> void:
	_is_on_tour = true
	_water.waves.wind_speed = 7.0
	_boat.throttle = 1.0
	_boat.helm = -0.015


func load_crate() -> void:
	var body: RigidBody3D = crate.instantiate()
	var layer := floorf(float(_lashings.size()) / STOWAGE.size())
	var place := STOWAGE[_lashings.size() % STOWAGE.size()] + Vector3.UP * CRATE_HEIGHT * layer
	body.transform = _boat.transform.translated_local(place)
	body.linear_velocity = _boat.linear_velocity
	add_child(body)
	var lashing := Generic6DOFJoint3D.new()
	lashing.node_a = _boat.get_path()
	lashing.node_b = body.get_path()
	body.add_child(lashing)
	_lashings.append(lashing)


func _follow_boat(delta: float) -> void:
	var heading := Basis(Vector3.UP, atan2(_boat.global_basis.z.x, _boat.global_basis.z.z))
	var place := _camera.position.lerp(_boat.position + heading * CAMERA_OFFSET, 1.0 - exp(-3.0 * delta))
	place.y = maxf(place.y, _water.get_surface_height(place) + 0.8)
	_camera.look_at_from_position(place, _boat.position + heading * Vector3(0, 0.9, -1.5))
