extends "part.gd"
## Glowing windows, each with a light and two shutters that the lighting states swing.

const GLASS := preload("res://samples/mill/look/window.tres")
const SIZE := Vector2(0.8, 0.95)
const LIGHT := Color("ffa94d")

var _panes := Solids.new()
var _leaves: Dictionary[int, Mesh] = {-1: _leaf(-1), 1: _leaf(1)}


## `center` is on a wall that faces +z.
func add_window(house: Node3D, solids: Solids, window_name: String, center: Vector3) -> void:
	add_pane(solids, center, SIZE)
	solids.add_box(center + Vector3(0, -SIZE.y / 2.0 - 0.2, 0.14), Vector3(SIZE.x + 0.3, 0.2, 0.32), Palette.PLANK)
	var window := add_node(house, Node3D.new(), window_name, at(center))
	for side: int in _leaves:
		var shutter := MeshInstance3D.new()
		shutter.mesh = _leaves[side]
		shutter.gi_mode = GeometryInstance3D.GI_MODE_DYNAMIC
		add_node(window, shutter, "Left" if side < 0 else "Right", at(Vector3(side * (SIZE.x / 2.0 + 0.04), 0, 0.19)))
	var light := SpotLight3D.new()
	light.light_color = LIGHT
	light.light_bake_mode = Light3D.BAKE_STATIC
	light.light_size = 0.25
	light.light_specular = 0.0
	light.spot_angle = 68.0
	light.spot_angle_attenuation = 1.6
	light.spot_range = 9.0
	add_node(window, light, "Light", Transform3D(Basis.looking_at(Vector3(0, -0.8, 1)), Vector3(0, 0.3, 0.4)))
	# It warms the wall round the window in the bake, and lights nothing in the game.
	var halo := OmniLight3D.new()
	halo.light_color = LIGHT
	halo.light_bake_mode = Light3D.BAKE_STATIC
	halo.light_cull_mask = 0
	halo.omni_range = 3.2
	add_node(window, halo, "Halo", at(Vector3(0, -0.1, 0.8)))


## Glass with a frame and glazing bars.
func add_pane(solids: Solids, center: Vector3, size: Vector2) -> void:
	var corners := []
	for corner: Vector2 in [Vector2(-1, -1), Vector2(1, -1), Vector2(1, 1), Vector2(-1, 1)]:
		corners.append(center + Vector3(corner.x * size.x / 2.0, corner.y * size.y / 2.0, 0.07))
	_panes.place = solids.place
	var colors := [Color("ffc46b"), Color("ffb454"), Color("e87a2c"), Color("f08c36")]
	_panes.add_blended(corners, [Vector3.BACK, Vector3.BACK, Vector3.BACK, Vector3.BACK], colors)
	for index: int in 4:
		var overlap: Vector3 = corners[index - 1].direction_to(corners[index]) * 0.05
		var depth := 0.15 + 0.01 * (index % 2)
		solids.add_beam(corners[index - 1] - overlap, corners[index] + overlap, 0.1, Palette.TIMBER, depth)
	solids.add_box(center + Vector3(0, 0, 0.09), Vector3(0.05, size.y, 0.04), Palette.TIMBER, Basis(), 0.0)
	solids.add_box(center + Vector3(0, 0.08, 0.09), Vector3(size.x, 0.05, 0.03), Palette.TIMBER, Basis(), 0.0)


func add_glass(house: Node3D) -> void:
	add_mesh(house, "Glass", _panes, GLASS).gi_mode = GeometryInstance3D.GI_MODE_DISABLED


## A shut leaf, from its hinge. Light shows between its boards.
static func _leaf(side: int) -> Mesh:
	var solids := Solids.new()
	var width := SIZE.x / 2.0 + 0.035
	for board: int in 3:
		var center := Vector3(-side * width * (board + 0.5) / 3.0, 0, 0)
		solids.add_box(center, Vector3(width / 3.0 - 0.014, SIZE.y + 0.06, 0.035), Palette.vary(Palette.SHUTTER))
	for height: float in [-0.3, 0.3]:
		var batten := Vector3(-side * width / 2.0, height, 0)
		solids.add_box(batten, Vector3(width - 0.03, 0.08, 0.07), Palette.shade(Palette.SHUTTER, 0.7))
	return solids.to_mesh(PAINT)
