extends Node3D
## A water mill at dusk, with all four effects in one scene.

const Cursor := preload("../dismember/cursor.gd")
const GATE_LIFT := 0.5
## In m/s: up, and out over the stream.
const TOSS := Vector3(-1.2, 2.6, 0.9)

var _are_lanterns_lit := true
var _are_shutters_open := true

@onready var _spout: WaterfallRoot3D = $Sluice/Spout
@onready var _blender: LightmapBlender = $LightmapBlender
@onready var _dummies: Array[Node] = $Dummies.find_children("*", "DismemberableSkeleton")


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton and event.is_pressed() and event.button_index == MOUSE_BUTTON_LEFT:
		var hit := Cursor.pick($Camera, event.position)
		if hit.get("target") is DismemberableSkeleton:
			_cut(hit.target, hit.bone, hit.along)
	elif event is InputEventKey and event.is_pressed() and not event.is_echo():
		match event.keycode:
			KEY_SPACE:
				set_sluice(not _spout.emitting)
			KEY_L:
				set_lanterns(not _are_lanterns_lit)
			KEY_S:
				set_shutters(not _are_shutters_open)
			KEY_R:
				get_tree().reload_current_scene()


func set_sluice(open: bool) -> void:
	_spout.emitting = open
	create_tween().tween_property($Sluice/Gate, "position:y", GATE_LIFT if open else 0.0, 0.5)


func set_lanterns(lit: bool) -> void:
	_are_lanterns_lit = lit
	create_tween().tween_property(_blender, "weights/lanterns", float(lit), 0.4)


## The states hold the shutters' angles too, so they swing as the light fades.
func set_shutters(open: bool) -> void:
	_are_shutters_open = open
	_blender.transition_to(&"shutters_open" if open else &"dusk", 1.2)


## What a visitor might do, for pictures taken with no one at the mouse.
func play_tour() -> void:
	set_sluice(true)
	($Pond as WaterVolume).fill = 1.0
	($Boat as Node3D).position.y += 0.4
	_blender.blend = 0.0
	_blender.set_weight(&"lanterns", 0.0)
	var tour := create_tween()
	tour.tween_callback(set_lanterns.bind(true)).set_delay(1.2)
	tour.tween_callback(set_shutters.bind(true)).set_delay(1.2)
	tour.tween_callback(_cut.bind(_dummies[0], &"UpperArm_R", 0.2)).set_delay(0.3)
	tour.tween_callback(_cut.bind(_dummies[1], &"Head", 0.0)).set_delay(3.45)


func _cut(dummy: DismemberableSkeleton, bone: StringName, along: float) -> void:
	if dummy.can_sever(bone, along):
		var limb := dummy.sever(bone, along)
		limb.apply_impulse(TOSS * limb.get_mass())
