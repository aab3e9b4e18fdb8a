extends Node3D
## Four times of day and five lamps are nine bakes, which give every mix of them.

const SECONDS_A_TIME := 4.0
const SECONDS_A_SWITCH := 0.2

var _times: Array[Button] = []
var _switches: Array[Button] = []
var _flicker := FastNoiseLite.new()
var _clock := 0.0
var _lantern: LightmapState
var _lounge: LightmapState

@onready var _blender: LightmapBlender = $LightmapBlender
@onready var _colours: Button = %Lamps/Colours
@onready var _cycle: Button = %Times/Cycle


func _ready() -> void:
	for index: int in _blender.states.size():
		# States are shared by every instance of a scene, and these get tints of their own.
		var state: LightmapState = _blender.states[index].duplicate()
		_blender.states[index] = state
		if state.additive:
			_add_switch(state.state_name)
		else:
			_add_time(state.state_name)
		_lantern = state if state.state_name == &"lantern" else _lantern
		_lounge = state if state.state_name == &"lounge" else _lounge
	_blender.transition_finished.connect(_move_on)
	_cycle.toggled.connect(_move_on.unbind(1))
	_move_on()


func _process(delta: float) -> void:
	_clock += delta
	_lantern.energy = 1.0 + 0.35 * _flicker.get_noise_1d(_clock * 500.0)
	_lounge.tint = Color.from_hsv(fmod(_clock * 0.15, 1.0), 0.7, 1.0) if _colours.button_pressed else Color.WHITE


func _add_time(state_name: StringName) -> void:
	var button := _add_button(Button.new(), state_name, %Times)
	button.pressed.connect(_go_to.bind(state_name))
	_times.append(button)


func _add_switch(lamp: StringName) -> void:
	var button := _add_button(CheckButton.new(), lamp, %Lamps)
	button.button_pressed = _blender.get_weight(lamp) > 0.0
	button.toggled.connect(_switch.bind(lamp))
	_switches.append(button)


func _add_button(button: Button, state_name: StringName, column: Node) -> Button:
	button.name = state_name
	button.text = state_name.capitalize()
	column.add_child(button)
	column.move_child(button, -2)
	return button


func _switch(is_on: bool, lamp: StringName) -> void:
	create_tween().tween_property(_blender, "weights/%s" % lamp, float(is_on), SECONDS_A_SWITCH)


func _go_to(time: StringName) -> void:
	_cycle.button_pressed = false
	_blender.transition_to(time, 1.0)


func _move_on() -> void:
	if not _cycle.button_pressed:
		return
	var next := _times[(roundi(_blender.blend) + 1) % _times.size()].name
	_blender.transition_to(next, SECONDS_A_TIME)
	if next in [&"morning", &"dusk"]:
		var round_of_the_house := create_tween()
		round_of_the_house.tween_interval(SECONDS_A_TIME / 3.0)
		for button: Button in _switches:
			round_of_the_house.tween_callback(button.set_pressed.bind(next == &"dusk")).set_delay(0.45)
