extends Node3D
## A ship, a speedboat and a swimmer to take out of a harbour, in any wind.

const ChaseCamera := preload("chase_camera.gd")
const Helm := preload("helm.gd")
const Swimmer := preload("swimmer.gd")
const Weather := preload("weather.gd")

## Where the camera trails the ship, the speedboat and the swimmer.
const VIEWS: Array[Vector3] = [Vector3(11, 13, 34), Vector3(2.2, 3.8, 10.5), Vector3(0.6, 3.0, 4.8)]
const DECK_SPOT := Vector3(-0.6, 1.9, -1.0)
## In m/s for each second that a key is held.
const WIND_RISE := 2.5
const KNOT := 0.5144

var _driven: PhysicsBody3D

@onready var _ship: Helm = $Ship
@onready var _speedboat: Helm = $Speedboat
@onready var _swimmer: Swimmer = $Swimmer
@onready var _bodies: Array[PhysicsBody3D] = [_ship, _speedboat, _swimmer]
@onready var _water: WaterVolume = $WaterVolume
@onready var _weather: Weather = $Weather
@onready var _camera: ChaseCamera = $Camera
@onready var _log: Label = $Caption/Log


func _ready() -> void:
	take_control(1)


func _physics_process(delta: float) -> void:
	var change := float(Input.is_key_pressed(KEY_E)) - float(Input.is_key_pressed(KEY_Q))
	if change:
		_weather.wind += change * WIND_RISE * delta
	if _driven:
		_driven.set("controls", Vector2(Input.get_axis("ui_left", "ui_right"), Input.get_axis("ui_down", "ui_up")))
	_swimmer.is_jumping = _driven == _swimmer and Input.is_action_pressed("ui_select")
	var readings := [_weather.wind, _water.waves.get_significant_height(), _speed() / KNOT]
	_log.text = "Wind %.0f m/s\nWaves %.1f m\nSpeed %.1f knots" % readings


func _unhandled_key_input(event: InputEvent) -> void:
	if not event.is_pressed() or event.is_echo():
		return
	var key := (event as InputEventKey).keycode
	match key:
		KEY_1, KEY_2, KEY_3:
			take_control(key - KEY_1)
		KEY_B:
			_swimmer.board(_ship, DECK_SPOT)
		KEY_R:
			get_tree().change_scene_to_file(scene_file_path)


## 0 is the ship, 1 the speedboat and 2 the swimmer. Left alone, only the ship keeps its throttle.
func take_control(index: int) -> void:
	if _driven:
		_driven.set("controls", Vector2(0.0, _ship.controls.y if _driven == _ship else 0.0))
	_driven = _bodies[index]
	_camera.follow(_driven, VIEWS[index])


## What a visitor might do, for pictures taken with no one at the keys.
func play_tour() -> void:
	_driven = null
	_camera.follow(null)
	_ship.controls = Vector2(0.0, 1.0)
	_ship.launch(($Tour/Ship as Node3D).transform, 4.6)
	_speedboat.controls = Vector2(-0.1, 1.0)
	_speedboat.launch(($Tour/Speedboat as Node3D).transform, 11.0)
	_swimmer.controls = Vector2(0.0, 1.0)
	var cuts := create_tween()
	for shot: Node3D in $Tour/Shots.get_children():
		cuts.tween_callback(_camera.set_transform.bind(shot.transform))
		cuts.tween_interval(2.0)


func _speed() -> float:
	var boat := _driven as Helm if _driven else _speedboat
	return (boat.linear_velocity if boat else _swimmer.velocity).slide(Vector3.UP).length()
