extends "panel.gd"
## Capturing a door, and its weight.

const OPEN = Transform3D(Basis.IDENTITY, Vector3(2, 0, 0))

var _room
var _blender
var _hinge
var _leaf


func _ready():
	_room = add_room(null, [state("day", bake([Color.WHITE])), state("night", bake([Color.BLACK]))])
	for child in _room.get_children():
		child.owner = _room
	_blender = _room.get_node("Blender")
	_hinge = add_owned(Node3D.new(), {"name": "Hinge"}, _room)
	_leaf = add_owned(MeshInstance3D.new(), {"name": "Leaf", "mesh": _room.get_node("Panel").mesh}, _hinge)
	add_owned(DirectionalLight3D.new(), {"name": "Sun"}, _room)


func _capture_gate():
	_blender.capture_door("gate", [_hinge], false)
	_hinge.transform = OPEN
	return _blender.capture_door("gate", [_hinge], true)


func test_a_door_holds_what_differs_between_its_ends():
	var gate = _blender.capture_door("gate", [_hinge], false)
	check_equal([gate.door, gate.additive, _blender.get_weight("gate")], [true, true, 0.0], "shut")
	expect_message("State 'gate' is a door that has not been captured open")
	await frames(2)
	check_equal(_hinge.transform, Transform3D.IDENTITY, "with one end it stays where it is")
	_hinge.transform = OPEN
	await frames(2)
	check_equal(_blender.capture_door("gate", [_hinge], true), gate, "the same state")
	check_equal(gate.properties, {"Hinge:transform": OPEN}, "open")
	check_equal(gate.shut_properties, {"Hinge:transform": Transform3D.IDENTITY}, "shut")
	check_equal(_blender.get_weight("gate"), 1.0, "the captured end is shown")


func test_capturing_one_end_again_keeps_the_other():
	var gate = _capture_gate()
	await frames(2)
	_hinge.position.x = 3.0
	_leaf.visible = false
	_blender.capture_door("gate", [_hinge], true)
	check_equal(gate.properties, {"Hinge/Leaf:visible": false, "Hinge:transform": _hinge.transform}, "open")
	check_equal(gate.shut_properties, {"Hinge/Leaf:visible": true, "Hinge:transform": Transform3D.IDENTITY}, "shut")


func test_no_whole_lighting_has_a_doors_paths():
	_blender.capture_state("day")
	_hinge.position.x = 1.0
	_room.get_node("Sun").light_energy = 0.1
	_blender.capture_state("night")
	check(_blender.states[0].properties.has("Hinge:transform"), "before it is a door")
	_capture_gate()
	await frames(2)
	_hinge.position.x = 5.0
	_blender.capture_state("night")
	for index in 2:
		check_equal(_blender.states[index].properties.keys(), ["Sun:light_energy"], "state %d" % index)


func test_a_doors_weight_is_from_0_to_1():
	_capture_gate()
	_blender.set_weight("gate", 0.25)
	for weight in [1.01, -0.01]:
		expect_message("Give one from 0 to 1.")
		_blender.set_weight("gate", weight)
	expect_message("State 'gate' cannot have the weight 2")
	_blender.set("weights/gate", 2.0)
	check_equal(_blender.get_weight("gate"), 0.25, "after bad weights")
	for case in [[1.2, 1.0], [-0.2, 0.0]]:
		_blender.set("weights/gate", case[0])
		check_equal(_blender.get("weights/gate"), case[1], "an overshoot")


func test_bad_doors_are_named_and_change_nothing():
	var gate = _capture_gate()
	var bare = add_owned(MeshInstance3D.new(), {"name": "Bare", "mesh": BoxMesh.new()}, _room)
	_hinge.transform = Transform3D.IDENTITY
	var cases = {
		"The door 'hatch' has no nodes": func(): return _blender.capture_door("hatch", [null], true),
		"need UV2 and the `gi_mode` Static": func(): return _blender.capture_door("hatch", [bare], true),
		"State 'day' is a whole lighting": func(): return _blender.capture_door("day", [_hinge], true),
		"State 'gate' is a door. Capture it as a door": func(): return _blender.capture_lamp("gate", [_room]),
		"The door 'gate' is the same open and shut": func(): return _blender.capture_door("gate", [_hinge], true),
	}
	for message in cases:
		expect_message(message)
		check_equal([cases[message].call(), _blender.states.size()], [null, 3], message)
	_blender.capture_door("hatch", [_hinge], false)
	_hinge.position.y = 1.0
	expect_message("The door 'hatch' changes 'Hinge:transform', as the door 'gate' does")
	_blender.capture_door("hatch", [_hinge], true)
	_blender.states.pop_back()
	check_equal(gate.properties, {"Hinge:transform": OPEN}, "the door")
