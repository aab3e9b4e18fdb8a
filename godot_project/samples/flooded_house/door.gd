@tool
extends AnimatableBody3D
## A door with its hinge at the origin. When shut, it reaches along +z.

const Solids := preload("../common/solids.gd")
const House := preload("house.gd")

const SWING_SECONDS := 0.9

@export var color := Color.WHITE
@export_range(-180.0, 180.0, 1.0, "radians_as_degrees") var open_angle := PI / 2.0
## The key that is shown over it.
@export var key := ""

var is_open := false

var _swing: Tween


func _ready() -> void:
	# The shape reaches into the wall and the floor, so that a shut door is watertight.
	Solids.box(self, Vector3(-0.13, -0.05, -0.05), Vector3(0.13, House.DOOR_HEIGHT + 0.05, House.DOOR_WIDTH + 0.05), null)
	var leaf := Node3D.new()
	add_child(leaf)
	Solids.box(leaf, Vector3(-0.06, 0.0, 0.0), Vector3(0.06, House.DOOR_HEIGHT, House.DOOR_WIDTH), Solids.paint(color))
	var panel := Solids.paint(color.lightened(0.15))
	for z: float in [0.15, 0.69]:
		Solids.box(leaf, Vector3(-0.075, 0.2, z), Vector3(0.075, 0.85, z + 0.41), panel)
		Solids.box(leaf, Vector3(-0.075, 1.1, z), Vector3(0.075, 1.87, z + 0.41), panel)
	for x: float in [-0.11, 0.11]:
		Solids.ball(leaf, Vector3(x, 0.98, 1.12), 0.05, Solids.paint(Color("d9b04a"), 0.3, 0.6))
	var label := Label3D.new()
	label.text = key
	label.font_size = 72
	label.outline_size = 22
	label.billboard = BaseMaterial3D.BILLBOARD_ENABLED
	label.position = Vector3(0.0, House.DOOR_HEIGHT + 0.4, House.DOOR_WIDTH / 2.0)
	leaf.add_child(label)


func toggle() -> void:
	is_open = not is_open
	if _swing:
		_swing.kill()
	_swing = create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS).set_trans(Tween.TRANS_SINE)
	_swing.tween_property(self, ^"rotation:y", open_angle if is_open else 0.0, SWING_SECONDS)
