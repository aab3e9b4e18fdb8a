extends RefCounted
## Thins a shell by collapsing edges in order of quadric error. It keeps borders and the mirror plane.

const Shell := preload("shell.gd")
## The cost of long edges. Flat stretches need vertices too, in order to bend.
const EVENNESS := 0.004
## How much more a border's line counts than the surface beside it.
const BORDER_WEIGHT := 3.0
## The part of the vertices that a pass tries to remove.
const PASS_FRACTION := 0.3
const REMOVED := Vector3i(-1, -1, -1)

var _points: PackedVector3Array
var _faces: Array[Vector3i]
var _materials: Array[StringName]
## The faces round each vertex.
var _fans: Array[Array] = []
var _on_border := PackedByteArray()
var _importance := PackedFloat32Array()
var _normals := PackedVector3Array()
## A vertex that moves by d has the error d·(quadratic d) + 2 linear·d + constant.
var _quadratic: Array[Basis] = []
var _linear := PackedVector3Array()
var _constant := PackedFloat64Array()


## Leaves about `count` faces. `importance` gives the weight of an error at a point.
func decimate(shell: Shell, count: int, importance: Callable) -> void:
	_points = shell.points
	_faces = shell.faces
	_materials = shell.materials
	for point: Vector3 in _points:
		_fans.append([])
		_importance.append(importance.call(point))
		_quadratic.append(Basis.from_scale(Vector3.ZERO))
	_linear.resize(_points.size())
	_normals.resize(_points.size())
	_constant.resize(_points.size())
	_on_border.resize(_points.size())
	_measure_faces()
	_measure_borders()
	var left := _faces.size()
	while left > count:
		var removed := _collapse_cheapest(left - count)
		if removed == 0:
			break
		left -= removed
		if left < count * 3:
			_flip_edges(shell)
	shell.faces = []
	shell.materials = []
	for index: int in _faces.size():
		if _faces[index] != REMOVED:
			shell.faces.append(_faces[index])
			shell.materials.append(_materials[index])


## Twice the area, along the normal.
func _area(face: Vector3i) -> Vector3:
	return (_points[face.y] - _points[face.x]).cross(_points[face.z] - _points[face.x])


## From 0 for a sliver to 1 for an equilateral triangle.
func _quality(face: Vector3i) -> float:
	var squares := 0.0
	for corner: int in 3:
		squares += _points[face[corner]].distance_squared_to(_points[face[(corner + 1) % 3]])
	return 2.0 * sqrt(3.0) * _area(face).length() / squares


func _add_quadratic(vertex: int, term: Basis) -> void:
	var sum := _quadratic[vertex]
	_quadratic[vertex] = Basis(sum.x + term.x, sum.y + term.y, sum.z + term.z)


func _add_plane(vertex: int, normal: Vector3, weight: float) -> void:
	var scaled := normal * weight * _importance[vertex]
	_add_quadratic(vertex, Basis(scaled * normal.x, scaled * normal.y, scaled * normal.z))


func _measure_faces() -> void:
	for index: int in _faces.size():
		var area := _area(_faces[index])
		for corner: int in 3:
			var vertex := _faces[index][corner]
			_fans[vertex].append(index)
			_normals[vertex] += area
			_add_plane(vertex, area.normalized(), area.length() / 6.0)
	for vertex: int in _points.size():
		_normals[vertex] = _normals[vertex].normalized()


func _measure_borders() -> void:
	for vertex: int in _points.size():
		var fan := _fans[vertex]
		var mixed := _points[vertex].x == 0.0
		for index: int in fan:
			mixed = mixed or _materials[index] != _materials[fan[0]]
		if not mixed:
			continue
		for other: int in _neighbors(vertex):
			if _is_border(vertex, other):
				_on_border[vertex] += 1
				var edge := _points[other] - _points[vertex]
				_add_plane(vertex, edge.cross(_normals[vertex]).normalized(), edge.length_squared() * BORDER_WEIGHT)


func _neighbors(vertex: int) -> PackedInt32Array:
	var found := PackedInt32Array()
	for index: int in _fans[vertex]:
		var face := _faces[index]
		for corner: int in 3:
			if face[corner] != vertex and face[corner] not in found:
				found.append(face[corner])
	return found


func _faces_on_edge(from: int, to: int) -> PackedInt32Array:
	var found := PackedInt32Array()
	for index: int in _fans[from]:
		if index in _fans[to]:
			found.append(index)
	return found


func _is_border(from: int, to: int) -> bool:
	var pair := _faces_on_edge(from, to)
	return pair.size() != 2 or _materials[pair[0]] != _materials[pair[1]]


func _error(from: int, to: int) -> float:
	var move := _points[to] - _points[from]
	return move.dot(_quadratic[from] * move + 2.0 * _linear[from]) + _constant[from]


## The neighbours that a vertex may join, as (cost, neighbour), cheapest first.
func _options(vertex: int) -> PackedVector2Array:
	var options := PackedVector2Array()
	for other: int in _neighbors(vertex):
		if _on_border[vertex] == 0 or (_on_border[vertex] == 2 and _is_border(vertex, other)):
			var stretch := pow(_points[vertex].distance_squared_to(_points[other]), 2.0)
			var cost := _error(vertex, other) + _constant[other] + EVENNESS * _importance[vertex] * stretch
			options.append(Vector2(cost, other))
	options.sort()
	return options


## Returns how many faces it removed.
func _collapse_cheapest(wanted: int) -> int:
	var queue := PackedVector2Array()
	var options: Dictionary[int, PackedVector2Array] = {}
	for vertex: int in _points.size():
		if _fans[vertex]:
			options[vertex] = _options(vertex)
			if options[vertex]:
				queue.append(Vector2(options[vertex][0].x, vertex))
	queue.sort()
	queue.resize(int(queue.size() * PASS_FRACTION))
	var changed: Dictionary[int, bool] = {}
	var removed := 0
	for entry: Vector2 in queue:
		var from := int(entry.y)
		if from in changed or removed >= wanted:
			continue
		for option: Vector2 in options[from]:
			var to := int(option.y)
			if option.x <= queue[-1].x and to not in changed and _can_collapse(from, to):
				removed += _collapse(from, to)
				changed[from] = true
				changed[to] = true
				break
	return removed


func _with_corner(face: Vector3i, from: int, to: int) -> Vector3i:
	face[0 if face.x == from else 1 if face.y == from else 2] = to
	return face


## Whether the surface stays a manifold, without folds or new slivers.
func _can_collapse(from: int, to: int) -> bool:
	var doomed := _faces_on_edge(from, to)
	var around := _neighbors(to)
	var shared := 0
	for other: int in _neighbors(from):
		shared += int(other in around)
		if _points[to].x == 0.0 and _points[other].x == 0.0 and other != to and _points[from].x != 0.0:
			if other not in around:
				return false
	if shared != doomed.size():
		return false
	for index: int in _fans[from]:
		if index not in doomed:
			var face := _with_corner(_faces[index], from, to)
			var quality := _quality(face)
			if _facing(face) < minf(0.5, _facing(_faces[index])):
				return false
			if quality < 0.15 and quality < _quality(_faces[index]):
				return false
	return true


## The cosine between a face and the original surface at its corners.
func _facing(face: Vector3i) -> float:
	return _area(face).normalized().dot((_normals[face.x] + _normals[face.y] + _normals[face.z]).normalized())


func _collapse(from: int, to: int) -> int:
	_constant[to] += _error(from, to)
	_linear[to] += _linear[from] + _quadratic[from] * (_points[to] - _points[from])
	_add_quadratic(to, _quadratic[from])
	var doomed := _faces_on_edge(from, to)
	for index: int in doomed:
		for corner: int in 3:
			_fans[_faces[index][corner]].erase(index)
		_faces[index] = REMOVED
	for index: int in _fans[from]:
		_faces[index] = _with_corner(_faces[index], from, to)
		_fans[to].append(index)
	_fans[from].clear()
	return doomed.size()


## Turns each edge whose other diagonal is shorter and follows the surface better.
func _flip_edges(shell: Shell) -> void:
	for index: int in _faces.size():
		for corner: int in 3:
			var face := _faces[index]
			var from := face[corner]
			var to := face[(corner + 1) % 3]
			if from >= to or _is_border(from, to):
				continue
			var pair := _faces_on_edge(from, to)
			var twin := pair[0] + pair[1] - index
			var near := face[(corner + 2) % 3]
			var far := _faces[twin].x + _faces[twin].y + _faces[twin].z - from - to
			var first := Vector3i(from, far, near)
			var second := Vector3i(to, near, far)
			if minf(_quality(first), _quality(second)) < 0.6 * minf(_quality(face), _quality(_faces[twin])):
				continue
			if _faces_on_edge(near, far) or _points[near].x + _points[far].x == 0.0:
				continue
			if minf(_facing(first), _facing(second)) > 0.6 and _sag(shell, near, far) < _sag(shell, from, to):
				_faces[index] = first
				_faces[twin] = second
				_fans[to].erase(index)
				_fans[from].erase(twin)
				_fans[far].append(index)
				_fans[near].append(twin)


## How far an edge's middle is from the surface, plus a little for its length.
func _sag(shell: Shell, from: int, to: int) -> float:
	var middle := (_points[from] + _points[to]) / 2.0
	return absf(shell.field.distance(middle)) + 0.06 * _points[from].distance_to(_points[to])
