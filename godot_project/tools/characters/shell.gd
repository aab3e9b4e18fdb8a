extends RefCounted
## The half of a field's surface where x is not negative, as triangles that each have a material.

const Field := preload("field.gd")
const AXES: Array[Vector3i] = [Vector3i(1, 0, 0), Vector3i(0, 1, 0), Vector3i(0, 0, 1)]

var field: Field
var points := PackedVector3Array()
## Anticlockwise from outside.
var faces: Array[Vector3i] = []
var materials: Array[StringName] = []

var _grid: Callable
var _samples: Dictionary[Vector3i, float] = {}
var _vertices: Dictionary[Vector3i, int] = {}
var _pending: Array[Vector3i] = []


## Meshes with surface nets, spreading over the surface from in front of the grid node `inside`.
## `grid` maps grid coordinates to space, so that cells can be smaller where there is detail.
func _init(source: Field, grid: Callable, inside: Vector3i, material: StringName) -> void:
	field = source
	_grid = grid
	while _sample(inside + AXES[2]) < 0.0:
		inside += AXES[2]
	_vertex(inside)
	while _pending:
		var cell: Vector3i = _pending.pop_back()
		for axis: int in 3:
			_add_quad(cell, axis)
			_spread(cell, axis)
	materials.resize(faces.size())
	materials.fill(material)


## Gives `material` to the surface where `region` is negative, and splits the triangles along its border.
func paint(material: StringName, region: Callable) -> void:
	var values := PackedFloat32Array()
	for point: Vector3 in points:
		values.append(region.call(point))
	var splits: Dictionary[Vector2i, int] = {}
	for index: int in faces.size():
		var face := faces[index]
		var inside := int(values[face.x] < 0.0) + int(values[face.y] < 0.0) + int(values[face.z] < 0.0)
		if inside == 3:
			materials[index] = material
		elif inside > 0:
			while (values[face.x] < 0.0) != (inside == 1):
				face = Vector3i(face.y, face.z, face.x)
			var first := _split(face.x, face.y, values, splits)
			var second := _split(face.x, face.z, values, splits)
			var rest := materials[index] if inside == 1 else material
			if inside == 1:
				materials[index] = material
			faces[index] = Vector3i(face.x, first, second)
			faces.append_array([Vector3i(first, face.y, face.z), Vector3i(first, face.z, second)])
			materials.append_array([rest, rest])


func _split(from: int, to: int, values: PackedFloat32Array, splits: Dictionary[Vector2i, int]) -> int:
	var edge := Vector2i(mini(from, to), maxi(from, to))
	if edge not in splits:
		splits[edge] = points.size()
		points.append(points[from].lerp(points[to], clampf(values[from] / (values[from] - values[to]), 0.02, 0.98)))
	return splits[edge]


## Nodes lie half a cell to each side of x = 0, which puts a row of vertices on that plane.
func _position(node: Vector3) -> Vector3:
	return _grid.call(node - Vector3(0.5, 0, 0))


func _sample(node: Vector3i) -> float:
	if node not in _samples:
		_samples[node] = field.distance(_position(node))
	return _samples[node]


func _vertex(cell: Vector3i) -> int:
	if cell in _vertices:
		return _vertices[cell]
	var values := PackedFloat32Array()
	for corner: int in 8:
		values.append(_sample(cell + Vector3i(corner & 1, corner >> 1 & 1, corner >> 2)))
	var sum := Vector3.ZERO
	var crossings := 0
	for corner: int in 8:
		for axis: int in 3:
			var other := corner | 1 << axis
			if (values[corner] < 0.0) != (values[other] < 0.0):
				sum += Vector3(corner & 1, corner >> 1 & 1, corner >> 2)
				sum[axis] += values[corner] / (values[corner] - values[other])
				crossings += 1
	var point := _position(Vector3(cell) + sum / crossings)
	if cell.x == 0:
		point.x = 0.0
	_vertices[cell] = points.size()
	points.append(point)
	_pending.append(cell)
	return points.size() - 1


func _add_quad(node: Vector3i, axis: int) -> void:
	var inside := _sample(node) < 0.0
	if node.x == 0 or inside == (_sample(node + AXES[axis]) < 0.0):
		return
	var across := AXES[(axis + 1) % 3]
	var up := AXES[(axis + 2) % 3]
	var quad: Array[int] = [_vertex(node), _vertex(node - across), _vertex(node - across - up), _vertex(node - up)]
	if not inside:
		quad.reverse()
	faces.append_array([Vector3i(quad[0], quad[1], quad[2]), Vector3i(quad[0], quad[2], quad[3])])


## Goes on to the next cell along `axis`, if the surface does.
func _spread(cell: Vector3i, axis: int) -> void:
	var next := cell + AXES[axis]
	if next in _vertices:
		return
	var across := AXES[(axis + 1) % 3]
	var up := AXES[(axis + 2) % 3]
	var inside := _sample(next) < 0.0
	for corner: Vector3i in [across, up, across + up]:
		if (_sample(next + corner) < 0.0) != inside:
			_vertex(next)
