extends Node
## Plays the level until the player takes over: the thief darkens four rooms, and walks back as they are lit again.

const Thief := preload("thief.gd")
const View := preload("view.gd")

const DOOR := &"door"
const NEAR_VIEW := &"near view"
const FAR_VIEW := &"far view"
const RELIGHT := &"relight"
## A point to walk to, seconds to wait, a lamp to shoot, or one of the actions above.
const STEPS := [
	1.3,
	NEAR_VIEW,
	Vector2(4.3, 5.6),
	"hall_chandelier_1",
	"hall_table_lamp_1",
	"hall_sconce_3",
	"hall_sconce_1",
	"hall_sconce_2",
	Vector2(4.5, 3.7),
	DOOR,
	0.8,
	Vector2(4.5, 0.7),
	"music_room_floor_lamp_1",
	"music_room_candles_1",
	"music_room_sconce_2",
	"music_room_sconce_1",
	Vector2(0.0, 0.0),
	Vector2(-3.2, -0.3),
	"gallery_sconce_2",
	"gallery_sconce_3",
	"gallery_sconce_4",
	"gallery_sconce_1",
	Vector2(-4.9, -1.7),
	DOOR,
	1.5,
	Vector2(-4.9, -4.6),
	"library_table_lamp_1",
	"library_floor_lamp_1",
	"library_sconce_1",
	0.8,
	FAR_VIEW,
	Vector2(-4.9, -1.7),
	DOOR,
	Vector2(-3.2, -0.3),
	Vector2(0.0, 0.0),
	RELIGHT,
	Vector2(4.5, 0.7),
	Vector2(4.5, 3.7),
	DOOR,
	Vector2(4.5, 7.2),
	1.5,
]
const SECONDS_A_SHOT := 0.55

var _step := 0
var _wait := 0.0

@onready var _manor := get_parent()
@onready var _thief: Thief = $"../Thief"
@onready var _view: View = $"../View"


func _physics_process(delta: float) -> void:
	_wait -= delta
	_thief.heading = Vector3.ZERO
	if _wait <= 0.0 and _perform(STEPS[_step]):
		_step = (_step + 1) % STEPS.size()


## Returns whether the step is done.
func _perform(step: Variant) -> bool:
	match step:
		DOOR:
			_manor.call(&"use_door")
		RELIGHT:
			_manor.call(&"relight")
		NEAR_VIEW, FAR_VIEW:
			_view.shows_whole_house = step == FAR_VIEW
		_ when step is float:
			_wait = step
		_ when step is Vector2:
			var way := Vector3(step.x, 0, step.y) - _thief.position
			_thief.heading = way.normalized()
			return way.length() < 0.2
		_:
			_manor.call(&"shoot", _manor.get_node("Lamps/%s" % step))
			_wait = SECONDS_A_SHOT
	return true
