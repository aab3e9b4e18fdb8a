@tool
extends StaticBody3D
## Floors, walls and stairs. From -x to +x lie the kitchen with the bathroom over it, the hall and the lounge.

const Solids := preload("../common/solids.gd")
const PLANKS := preload("../common/planks.gdshader")
const TILES := preload("tiles.gdshader")
const WALLPAPER := preload("wallpaper.gdshader")

const UPSTAIRS := 2.6
const TOP := 5.0
## Half of a wall's thickness.
const HALF := 0.15
const DOOR_WIDTH := 1.25
const DOOR_HEIGHT := 2.05
const STEPS := 13
const TREAD := 0.25
## Walls that would hide a room are drawn up to this height.
const CUT := 1.25

var _plaster := Solids.paint(Color("b8ab93"))
var _white := Solids.paint(Color("e6e2d8"), 0.5)
var _section := Solids.paint(Color("4c4340"))
var _oak := Solids.shaded(PLANKS, {&"wood": Color("a67c4e")})
var _walnut := Solids.shaded(PLANKS, {&"wood": Color("6f4a2f")})
var _brick := _tiles(Color("9a5540"), Color("864634"), Vector2(0.3, 0.1), 0.5)
var _bath_tiles := _tiles(Color("8fb8bc"), Color("7ba9b2"), Vector2(0.25, 0.25), 0.0)
var _glass := Solids.paint(Color(0.8, 0.9, 1.0, 0.025), 1.0)
## Holds what has no collision.
var _trim: Node3D


static func _tiles(first: Color, second: Color, size: Vector2, stagger: float) -> Material:
	return Solids.shaded(TILES, {&"first": first, &"second": second, &"size": size, &"stagger": stagger})


func _ready() -> void:
	_trim = Node3D.new()
	_glass.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	add_child(_trim)
	_build_floors()
	_build_outer_walls()
	_build_partitions()
	_build_stairs()
	_decorate()
	_build_pipe()


func _build_floors() -> void:
	var checks := _tiles(Color("ddd5c0"), Color("55666b"), Vector2(0.5, 0.5), 0.0)
	Solids.box(self, Vector3(-6.15, -0.8, -3.65), Vector3(6.15, 0.0, 3.65), null)
	Solids.box(_trim, Vector3(-6.17, -0.8, -3.67), Vector3(6.17, -0.02, 3.67), _brick)
	Solids.box(_trim, Vector3(-6.0, -0.1, -3.5), Vector3(-2.0, 0.0, 3.5), checks)
	Solids.box(_trim, Vector3(-2.0, -0.1, -3.5), Vector3(2.0, 0.0, 3.5), _oak)
	Solids.box(_trim, Vector3(2.0, -0.1, -3.5), Vector3(6.15, 0.0, 3.5), _walnut)
	var mosaic := _tiles(Color("bfc6c2"), Color("4f8294"), Vector2(0.25, 0.25), 0.0)
	Solids.box(self, Vector3(-6.0, UPSTAIRS - 0.2, -3.5), Vector3(-2.0, UPSTAIRS, 0.0), mosaic)
	Solids.box(self, Vector3(-2.1, UPSTAIRS - 0.2, -3.5), Vector3(2.0, UPSTAIRS, -1.5), null)
	Solids.box(_trim, Vector3(-2.0, UPSTAIRS - 0.2, -3.5), Vector3(2.0, UPSTAIRS, -1.5), _oak)


func _build_outer_walls() -> void:
	_wall(Vector2(-6.0, -3.5), Vector2(2.0, -3.5), 0.0, TOP, TOP, _brick)
	_wall(Vector2(2.0, -3.5), Vector2(6.0, -3.5), 0.0, UPSTAIRS, UPSTAIRS, _brick)
	_wall(Vector2(-6.0, -3.5), Vector2(-6.0, 0.0), 0.0, TOP, TOP, _brick)
	_wall(Vector2(-6.0, 0.0), Vector2(-6.0, 3.5), 0.0, UPSTAIRS, UPSTAIRS, _brick)
	_wall(Vector2(-6.0, 3.5), Vector2(6.0, 3.5), 0.0, 0.06, UPSTAIRS, _brick)
	_wall(Vector2(-6.0, 0.0), Vector2(-2.0, 0.0), UPSTAIRS - 0.2, UPSTAIRS + 0.06, TOP, _plaster)
	_wall_with_door(6.0, Vector2(-3.5, 3.5), 0.5, 0.0, 0.06, UPSTAIRS, _brick)


func _build_partitions() -> void:
	_wall(Vector2(-2.0, -3.5), Vector2(-2.0, 0.0), 0.0, UPSTAIRS - 0.05, UPSTAIRS - 0.05, _plaster)
	_wall_with_door(-2.0, Vector2(0.0, 3.5), 1.25, 0.0, CUT, UPSTAIRS, _plaster)
	_wall_with_door(-2.0, Vector2(-3.5, 0.0), -3.0, UPSTAIRS, UPSTAIRS + 0.8, TOP, _plaster)
	_wall(Vector2(2.0, -3.5), Vector2(2.0, -1.5), 0.0, UPSTAIRS + 1.0, TOP, _plaster)
	_wall_with_door(2.0, Vector2(-1.5, 3.5), 1.75, 0.0, CUT, UPSTAIRS + 1.0, _plaster)


## A wall that is drawn up to `cut` and holds water up to `top`. It runs on past both ends, to seal the corners.
func _wall(from: Vector2, to: Vector2, bottom: float, cut: float, top: float, material: Material) -> void:
	var low := Vector3(from.x - HALF, bottom, from.y - HALF)
	var high := Vector3(to.x + HALF, cut, to.y + HALF)
	Solids.box(self, low + Vector3.DOWN * 0.1, Vector3(high.x, top, high.z), null)
	# Faces that coincide at a corner would flicker.
	var inset := Vector3(1, 0, 1) * fposmod(0.0013 * _trim.get_child_count(), 0.01)
	Solids.box(_trim, low + inset, high - inset + Vector3.DOWN * 0.03, material)
	Solids.box(_trim, Vector3(low.x, cut - 0.03, low.z), high, _section)
	if top > cut:
		var pane := (Vector3(1, 0, 0) if from.x == to.x else Vector3(0, 0, 1)) * (HALF - 0.005)
		Solids.box(_trim, Vector3(low.x, cut, low.z) + pane, Vector3(high.x, top, high.z) - pane, _glass)


## A wall along z, with a doorway that starts at `door_z`.
func _wall_with_door(
	x: float, span: Vector2, door_z: float, bottom: float, cut: float, top: float, material: Material
) -> void:
	var start := Vector3(x, bottom, door_z)
	var end := start + Vector3(0.0, DOOR_HEIGHT, DOOR_WIDTH)
	_wall(Vector2(x, span.x), Vector2(x, start.z - HALF), bottom, cut, top, material)
	_wall(Vector2(x, end.z + HALF), Vector2(x, span.y), bottom, cut, top, material)
	Solids.box(self, Vector3(x - HALF, end.y, start.z - HALF), Vector3(x + HALF, top, end.z + HALF), null)
	for z: float in [start.z - 0.04, end.z + 0.04]:
		Solids.box(_trim, Vector3(x - 0.16, bottom, z - 0.05), Vector3(x + 0.16, end.y, z + 0.05), _white)
	Solids.box(_trim, Vector3(x - 0.18, end.y, start.z - 0.12), end + Vector3(0.18, 0.1, 0.12), _white)


func _build_stairs() -> void:
	var carpet := Solids.paint(Color("8c3a36"), 1.0)
	var rise := UPSTAIRS / STEPS
	for step: int in range(1, STEPS):
		var nose := Vector3(0.5, UPSTAIRS - step * rise, -1.5 + step * TREAD)
		Solids.box(self, Vector3(0.5, -0.1, -1.6), Vector3(2.0, nose.y, nose.z), null)
		Solids.box(_trim, Vector3(0.5, 0.0, nose.z - TREAD), Vector3(1.9, nose.y - 0.04, nose.z), _white)
		Solids.box(_trim, nose - Vector3(0.02, 0.04, TREAD), nose + Vector3(1.4, 0.0, 0.01), _oak)
		Solids.box(_trim, nose + Vector3(0.28, -rise, -TREAD), nose + Vector3(1.1, 0.004, 0.015), carpet)
		Solids.rod(_trim, nose + Vector3(0.06, 0.0, -0.125), nose + Vector3(0.06, 0.9, -0.125), 0.018, _white)
	var head := Vector3(0.56, UPSTAIRS + 0.85, -1.56)
	var foot := Vector3(0.56, rise + 0.85, 1.44)
	Solids.rod(_trim, head, foot, 0.04, _walnut)
	Solids.rod(_trim, head, Vector3(-1.9, head.y, head.z), 0.04, _walnut)
	for post: Vector3 in [head, foot]:
		Solids.box(_trim, post - Vector3(0.055, 0.85, 0.055), post + Vector3(0.055, 0.08, 0.055), _walnut)
		Solids.ball(_trim, post + Vector3.UP * 0.14, 0.07, _walnut)
	for baluster: int in range(1, 8):
		var under_rail := head + Vector3.LEFT * 0.3 * baluster
		Solids.rod(_trim, under_rail + Vector3.DOWN * 0.85, under_rail, 0.018, _white)


func _decorate() -> void:
	var yellow := Solids.shaded(WALLPAPER, {&"paper": Color("dbb765")})
	Solids.box(_trim, Vector3(-5.9, 0.0, -3.4), Vector3(-2.1, 2.4, -3.34), yellow)
	Solids.box(_trim, Vector3(-5.9, 0.0, -3.4), Vector3(-5.84, 2.56, 3.35), yellow)
	Solids.box(_trim, Vector3(-5.9, UPSTAIRS, -3.4), Vector3(-1.9, TOP - 0.04, -3.34), _bath_tiles)
	Solids.box(_trim, Vector3(-5.9, UPSTAIRS, -3.4), Vector3(-5.84, TOP - 0.04, 0.1), _bath_tiles)
	var green := Solids.shaded(WALLPAPER, {&"paper": Color("7f9c7c")})
	Solids.box(_trim, Vector3(-1.9, 0.0, -3.4), Vector3(2.1, TOP - 0.04, -3.34), green)
	var rose := Solids.shaded(WALLPAPER, {&"paper": Color("bd7f68")})
	Solids.box(_trim, Vector3(2.1, 0.0, -3.4), Vector3(6.1, UPSTAIRS - 0.04, -3.34), rose)
	_window(Transform3D(Basis.IDENTITY, Vector3(4.2, 1.65, -3.34)))
	_window(Transform3D(Basis.IDENTITY, Vector3(0.5, 4.0, -3.34)))
	_window(Transform3D(Basis(Vector3.UP, PI / 2.0), Vector3(-5.84, 1.65, 1.7)))
	_window(Transform3D(Basis(Vector3.UP, PI / 2.0), Vector3(-5.84, 4.1, -1.1)))
	var cupboards := Solids.paint(Color("4f7a78"), 0.5)
	Solids.box(self, Vector3(-6.0, -0.1, -3.5), Vector3(-5.25, 0.85, 1.5), cupboards)
	Solids.box(self, Vector3(-5.9, 0.85, -3.4), Vector3(-5.2, 0.9, 1.54), _oak)
	for cupboard: int in 7:
		var corner := Vector3(-5.25, 0.12, 1.45 - 0.65 * cupboard)
		Solids.box(_trim, corner, corner + Vector3(0.025, 0.68, -0.58), cupboards)
		Solids.ball(_trim, corner + Vector3(0.04, 0.55, -0.1), 0.025, _white)


func _window(place: Transform3D) -> void:
	var window := Node3D.new()
	window.transform = place
	_trim.add_child(window)
	var pane := Solids.paint(Color("9cc4e4"), 0.2)
	pane.emission_enabled = true
	pane.emission = Color("4d6f8c")
	Solids.box(window, Vector3(-0.65, -0.55, 0.0), Vector3(0.65, 0.55, 0.04), _white)
	Solids.box(window, Vector3(-0.72, -0.6, 0.0), Vector3(0.72, -0.55, 0.12), _white)
	for corner: Vector3 in [Vector3(1, 1, 1), Vector3(-1, 1, 1), Vector3(1, -1, 1), Vector3(-1, -1, 1)]:
		Solids.box(window, corner * 0.025, corner * Vector3(0.57, 0.47, 0.045), pane)


func _build_pipe() -> void:
	var copper := Solids.paint(Color("b8693c"), 0.35, 0.6)
	var elbow := Vector3(-4.0, 4.2, -3.15)
	Solids.rod(_trim, Vector3(-5.85, elbow.y, elbow.z), elbow, 0.17, copper)
	Solids.ball(_trim, elbow, 0.24, copper)
	Solids.rod(_trim, elbow, elbow + Vector3.BACK * 0.3, 0.24, copper)
	Solids.rod(_trim, elbow + Vector3.BACK * 0.3, elbow + Vector3.BACK * 0.36, 0.33, copper)
	Solids.rod(_trim, elbow + Vector3.BACK * 0.3, elbow + Vector3.BACK * 0.365, 0.24, _section)
	for x: float in [-5.6, -4.7]:
		Solids.rod(_trim, Vector3(x, elbow.y, elbow.z), Vector3(x + 0.08, elbow.y, elbow.z), 0.22, copper)
