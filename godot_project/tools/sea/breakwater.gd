extends "part.gd"
## A stone mole with a parapet and a bank of boulders on its seaward side, and a round head for the lighthouse.

const COURSE: Array[Vector3] = [
	Vector3(33, 0, -9), Vector3(33, 0, 34), Vector3(43, 0, 56), Vector3(64, 0, 69), Vector3(96, 0, 72)
]
const TOP := Island.QUAY_TOP
const FOOT := -10.0
const HALF_WIDTH := 3.2
const HEAD_RADIUS := 7.0

var _root := StaticBody3D.new()
var _shapes := Shapes.new()
var _boulders: Array[Transform3D] = []


func build() -> Node3D:
	for leg: int in COURSE.size() - 1:
		_add_wall(leg, -HALF_WIDTH, HALF_WIDTH, FOOT, TOP, Paints.STONE)
		_add_wall(leg, HALF_WIDTH - 1.1, HALF_WIDTH + 0.02, TOP, TOP + 1.3, Paints.STONE)
		_add_wall(leg, HALF_WIDTH - 1.2, HALF_WIDTH + 0.14, TOP + 1.3, TOP + 1.5, Paints.COPING)
		_add_wall(leg, -HALF_WIDTH - 0.1, -HALF_WIDTH + 0.6, TOP - 0.25, TOP + 0.04, Paints.COPING)
		_add_bank(leg)
	_add_head()
	add_shapes(_root, "Walls", _shapes)
	add_boulders(_root, _boulders, false)
	return _root


## A point beside a bend of the course, `out` metres to seaward.
func _beside(bend: int, out: float, height: float) -> Vector3:
	var before := COURSE[maxi(bend - 1, 0)].direction_to(COURSE[bend])
	var after := COURSE[bend].direction_to(COURSE[mini(bend + 1, COURSE.size() - 1)])
	return COURSE[bend] + (before + after).normalized().cross(Vector3.UP) * out + Vector3.UP * height


func _add_wall(leg: int, inner: float, outer: float, low: float, high: float, color: Color) -> void:
	var section: Array[Vector2] = [Vector2(inner, low), Vector2(inner, high), Vector2(outer, high), Vector2(outer, low)]
	var seaward := COURSE[leg].direction_to(COURSE[leg + 1]).cross(Vector3.UP)
	var normals: Array[Vector3] = [Vector3.DOWN, -seaward, Vector3.UP, seaward]
	var ends: Array[Array] = [[], []]
	for corner: Vector2 in section:
		for end: int in 2:
			ends[end].append(_beside(leg + end, corner.x, corner.y))
	for side: int in 4:
		_shapes.add_polygon([ends[0][side - 1], ends[0][side], ends[1][side], ends[1][side - 1]], normals[side], color)
	_shapes.add_polygon(ends[0], COURSE[leg + 1].direction_to(COURSE[leg]), color)
	add_hull_shape(_root, "Wall", PackedVector3Array(ends[0] + ends[1]))


## One slope collides for all its boulders.
func _add_bank(leg: int) -> void:
	var corners := PackedVector3Array()
	for end: int in 2:
		for corner: Vector2 in [Vector2(HALF_WIDTH, 1.7), Vector2(HALF_WIDTH, FOOT), Vector2(HALF_WIDTH + 15.0, FOOT)]:
			corners.append(_beside(leg + end, corner.x, corner.y))
	add_hull_shape(_root, "Bank", corners)
	var count := ceili(corners[2].distance_to(corners[5]) / 1.7)
	for index: int in count:
		for row: int in 7:
			var share := (index + randf()) / count
			var top := corners[0].lerp(corners[3], share)
			var spot := top.lerp(corners[2].lerp(corners[5], share), (row + randf_range(0.2, 0.9)) * 0.075)
			_boulders.append(tumbled(spot + Vector3.DOWN * 0.3, randf_range(1.5, 2.5)))


func _add_head() -> void:
	var frame := at(COURSE[-1])
	var top := TOP + 1.6
	_shapes.add_turned(frame, [Vector2(HEAD_RADIUS + 0.6, FOOT), Vector2(HEAD_RADIUS, top - 0.3)], Paints.STONE, 32)
	_shapes.add_drum(frame.translated(Vector3.UP * (top - 0.3)), HEAD_RADIUS + 0.2, 0.3, Paints.COPING, 32)
	var rim := func(turn: float) -> Vector3: return frame * Vector3(-6.7, top, 0).rotated(Vector3.UP, turn)
	_shapes.add_railing(trace(rim, 0.35, TAU - 0.5, 22), 1.05, Paints.WHITE, 0.035)
	var shape := CylinderShape3D.new()
	shape.radius = HEAD_RADIUS + 0.15
	shape.height = top - FOOT
	add_shape(_root, "Head", shape, frame.translated(Vector3.UP * (top + FOOT) / 2.0))
	for index: int in 130:
		var down := randf() * 4.5
		var out := Vector3.BACK.rotated(Vector3.UP, randf_range(-1.2, 1.9)) * (HEAD_RADIUS + 0.3 + down * 0.7)
		_boulders.append(tumbled(frame * out + Vector3.UP * (0.6 - down), randf_range(1.5, 2.5)))
