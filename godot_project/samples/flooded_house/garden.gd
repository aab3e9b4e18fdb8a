@tool
extends StaticBody3D
## A walled lawn round the house, with a sunken path from the front door to the drain.

const Solids := preload("../common/solids.gd")
const Plants := preload("../common/plants.gd")
const TILES := preload("tiles.gdshader")
const LAWN := preload("lawn.gdshader")

const LAWN_HEIGHT := -0.25
const PATH_HEIGHT := -0.45
## In x and z.
const PLOT := Rect2(-7.5, -5.0, 19.0, 10.0)
const PATH := Rect2(6.0, 0.0, 5.5, 2.25)
const DRAIN_X := 10.0

var _random := RandomNumberGenerator.new()
var _trim: Node3D


func _ready() -> void:
	_trim = Node3D.new()
	_random.seed = 2
	add_child(_trim)
	_lay_ground()
	_build_walls()
	_plant()


func _lay_ground() -> void:
	var lawn := Solids.shaded(LAWN, {})
	Solids.box(self, Vector3(-80.0, -1.5, -80.0), Vector3(80.0, LAWN_HEIGHT, PATH.position.y), lawn)
	Solids.box(self, Vector3(-80.0, -1.5, PATH.end.y), Vector3(80.0, LAWN_HEIGHT, 40.0), lawn)
	Solids.box(self, Vector3(-80.0, -1.5, PATH.position.y), Vector3(PATH.position.x, LAWN_HEIGHT, PATH.end.y), lawn)
	Solids.box(self, Vector3(PATH.end.x, -1.5, PATH.position.y), Vector3(80.0, LAWN_HEIGHT, PATH.end.y), lawn)
	var flags := Solids.shaded(TILES, {&"first": Color("9c9587"), &"second": Color("8a857b"), &"stagger": 0.5})
	Solids.box(self, Vector3(5.9, -1.5, PATH.position.y - 0.1), Vector3(DRAIN_X, PATH_HEIGHT, PATH.end.y + 0.1), flags)
	Solids.box(self, Vector3(5.9, -1.0, PATH.position.y), Vector3(6.75, -0.2, PATH.end.y), flags)
	for z: float in [PATH.position.y, PATH.end.y]:
		Solids.box(_trim, Vector3(6.0, -1.0, z - 0.12), Vector3(PATH.end.x, LAWN_HEIGHT + 0.01, z + 0.01), flags)
	var iron := Solids.paint(Color("55585c"), 0.5, 0.5)
	for bar: int in 9:
		var corner := Vector3(DRAIN_X + 0.16 * bar, PATH_HEIGHT, PATH.position.y)
		Solids.box(_trim, corner, corner + Vector3(0.06, -0.04, PATH.size.y), iron)


func _build_walls() -> void:
	var stone := Solids.shaded(
		TILES, {&"first": Color("a39a88"), &"second": Color("8b8476"), &"size": Vector2(0.45, 0.2), &"stagger": 0.5}
	)
	for z: float in [PLOT.position.y, PLOT.end.y]:
		Solids.box(self, Vector3(PLOT.position.x, -1.0, z - 0.15), Vector3(PLOT.end.x, 0.19, z + 0.15), stone)
	for x: float in [PLOT.position.x, PLOT.end.x]:
		Solids.box(self, Vector3(x - 0.15, -1.0, PLOT.position.y - 0.2), Vector3(x + 0.15, 0.21, PLOT.end.y + 0.2), stone)


func _plant() -> void:
	var trees: Array[Transform3D] = [_place(9.3, -3.2, 4.2)]
	var firs: Array[Transform3D] = []
	for index: int in 16:
		trees.append(_place(-30.0 + 2.9 * index, _random.randf_range(-14.0, -9.0), _random.randf_range(5.5, 8.0)))
	for index: int in 60:
		firs.append(_place(-48.0 + 1.1 * index, _random.randf_range(-30.0, -16.0), _random.randf_range(8.0, 13.0)))
	var bushes: Array[Transform3D] = [_place(7.2, -4.0, 1.6), _place(10.6, -1.2, 1.3), _place(10.6, 4.1, 1.2)]
	for index: int in 26:
		bushes.append(_place(-9.0 + 0.9 * index, -6.0, _random.randf_range(2.0, 2.6)))
	for index: int in 12:
		bushes.append(_place(-8.7, -5.0 + 0.9 * index, _random.randf_range(2.0, 2.6)))
	Solids.scatter(_trim, Plants.broadleaf(true), trees)
	Solids.scatter(_trim, Plants.fir(), firs)
	Solids.scatter(_trim, Plants.broadleaf(false), bushes)


func _place(x: float, z: float, size: float) -> Transform3D:
	return Transform3D(Basis(Vector3.UP, _random.randf() * TAU).scaled(Vector3.ONE * size), Vector3(x, LAWN_HEIGHT, z))
