@tool
extends StaticBody3D
## The valley's ground. The river runs toward +z, and the sea is at y = 0.

const CELL := 0.5
## Half the size of the part that has collision.
const EXTENT := Vector2(35.0, 75.0)
## Beyond that part, this many ever wider cells draw the hills.
const OUTER_CELLS := 26
const SPRING_Z := -66.0
const CLIFF_Z := -6.0
const DAM_Z := 34.0
const MOUTH_Z := 68.0
const LIP_HEIGHT := 28.5
const LAKE_FLOOR := 3.0
const RAPIDS_SLOPE := 0.06

@export var material: Material

var _xs := _axis(EXTENT.x)
var _zs := _axis(EXTENT.y)
var _heights := PackedFloat32Array()
## In red, how much of the ground is gravel.
var _colors := PackedColorArray()


## The middle of the river's bed.
static func bed_at(z: float) -> Vector3:
	if z <= CLIFF_Z:
		return _upper_bed(z)
	return _lower_bed(z)


static func _upper_bed(z: float) -> Vector3:
	var run := CLIFF_Z - z
	var bend := 5.0 * sin(0.13 * run - 0.9) * smoothstep(3.0, 20.0, run) * smoothstep(62.0, 46.0, run)
	var behind_spring := 6.0 * smoothstep(SPRING_Z - 1.0, SPRING_Z - 6.0, z) + 0.3 * maxf(SPRING_Z - 4.0 - z, 0.0)
	return Vector3(bend, LIP_HEIGHT + RAPIDS_SLOPE * run + 0.08 * sin(0.25 * run) + behind_spring, z)


static func _lower_bed(z: float) -> Vector3:
	var run := maxf(z - DAM_Z - 3.0, 0.0)
	var plunge_pool := 1.5 * smoothstep(6.0, 0.0, z)
	var height := LAKE_FLOOR * (1.0 - run / (MOUTH_Z - DAM_Z - 3.0)) - plunge_pool
	return Vector3(3.5 * sin(0.17 * run) * smoothstep(0.0, 14.0, run), maxf(height, -4.0), z)


static func _axis(extent: float) -> PackedFloat32Array:
	var axis := PackedFloat32Array()
	for index: int in roundi(2.0 * extent / CELL) + 1:
		axis.append(index * CELL - extent)
	for index: int in OUTER_CELLS:
		axis.append(axis[-1] + minf(CELL * 1.25 ** (index + 1), 14.0))
		axis.insert(0, -axis[-1])
	return axis


static func _noise(frequency: float, octaves: int) -> FastNoiseLite:
	var noise := FastNoiseLite.new()
	noise.frequency = frequency
	noise.fractal_octaves = octaves
	return noise


func _ready() -> void:
	_carve()
	_add_mesh()
	_add_collision()


func ground_at(x: float, z: float) -> Vector3:
	var column := clampi(_xs.bsearch(x), 1, _xs.size() - 1)
	var row := clampi(_zs.bsearch(z), 1, _zs.size() - 1)
	var across := inverse_lerp(_xs[column - 1], _xs[column], x)
	var near := row * _xs.size() + column
	var far := near - _xs.size()
	var height := lerpf(
		lerpf(_heights[far - 1], _heights[far], across),
		lerpf(_heights[near - 1], _heights[near], across),
		inverse_lerp(_zs[row - 1], _zs[row], z)
	)
	return Vector3(x, height, z)


func gravel_at(x: float, z: float) -> float:
	return _colors[mini(_zs.bsearch(z), _zs.size() - 1) * _xs.size() + mini(_xs.bsearch(x), _xs.size() - 1)].r


## Blends the upper valley into the lower one across the cliff.
func _carve() -> void:
	var hills := _noise(0.014, 3)
	var bumps := _noise(0.13, 2)
	var cliff_zs := PackedFloat32Array()
	for x: float in _xs:
		var crags := smoothstep(3.0, 8.0, absf(x)) * 1.8 * bumps.get_noise_1d(x)
		cliff_zs.append(CLIFF_Z + 16.0 * x * x / (x * x + 900.0) - 4.0 * smoothstep(4.0, 16.0, absf(x)) + crags)
	for z: float in _zs:
		var upper := _upper_bed(z)
		var lower := _lower_bed(z)
		var lake := smoothstep(-6.0, 12.0, z) * smoothstep(DAM_Z - 1.0, 19.0, z)
		var below_dam := smoothstep(DAM_Z + 2.0, DAM_Z + 14.0, z)
		var floor_width := 6.6 + 4.0 * lake - 4.2 * below_dam
		var bank_width := 3.5 + 4.5 * lake
		var bank_height := lerpf(7.5 - lower.y, 2.0, below_dam)
		var roughness := smoothstep(2.0, 5.0, absf(z - DAM_Z))
		for column: int in _xs.size():
			var x := _xs[column]
			var bump := bumps.get_noise_2d(x, z)
			var hill := 1.0 + hills.get_noise_2d(x, z)
			var past_cliff := z - cliff_zs[column]
			var drop := clampf(past_cliff / minf(1.5 + 0.045 * x * x, 13.0), 0.0, 1.0)
			# Ledges, on both sides of the fall.
			drop += 0.24 * drop * (1.0 - drop) * sin(19.0 * drop + 3.0 * bump) * smoothstep(4.0, 9.0, absf(x))
			var height := 0.0
			var gravel := 0.0
			if drop < 1.0:
				var away := absf(x - upper.x) + 0.6 * bump
				var bank := smoothstep(1.8, 4.4, away)
				height = upper.y + 1.45 * bank + 0.12 * bump + _hillside(away - 3.5, hill, bump)
				gravel = smoothstep(4.4, 2.6, away) if z > SPRING_Z - 3.0 else 0.0
			if drop > 0.0:
				var away := absf(x - lower.x) - floor_width + (0.7 + lake) * bump * roughness
				var bank := smoothstep(0.0, bank_width, away)
				var low := lower.y + bank_height * bank + 0.12 * bump * roughness
				low += _hillside(away - bank_width, hill, bump)
				low = lerpf(low, -4.0, smoothstep(62.0, 84.0 + 1.2 * absf(x), z))
				height = lerpf(height, low, drop)
				gravel = maxf(smoothstep(1.05, 0.62, away / bank_width), smoothstep(1.6, 0.6, low))
				gravel *= smoothstep(11.0, 8.0, height)
			_heights.append(height)
			_colors.append(Color(gravel, 0.0, 0.0))


func _hillside(away: float, hill: float, bump: float) -> float:
	if away <= 0.0:
		return 0.0
	return 0.06 * away + 42.0 * hill * away * away / (away * away + 3600.0) + 0.35 * bump * minf(0.2 * away, 1.0)


func _add_mesh() -> void:
	var width := _xs.size()
	var vertices := PackedVector3Array()
	for row: int in _zs.size():
		for column: int in width:
			vertices.append(Vector3(_xs[column], _heights[row * width + column], _zs[row]))
	var normals := PackedVector3Array()
	normals.resize(vertices.size())
	normals.fill(Vector3.UP)
	var indices := PackedInt32Array()
	for row: int in range(1, _zs.size() - 1):
		for at: int in range(row * width + 1, (row + 1) * width - 1):
			normals[at] = (vertices[at + width] - vertices[at - width]).cross(vertices[at + 1] - vertices[at - 1]).normalized()
			# A height map splits its cells along the same diagonal.
			indices.append_array([at, at + 1, at + width, at + 1, at + width + 1, at + width])
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = vertices
	arrays[Mesh.ARRAY_NORMAL] = normals
	arrays[Mesh.ARRAY_COLOR] = _colors
	arrays[Mesh.ARRAY_INDEX] = indices
	var mesh := ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	var instance := MeshInstance3D.new()
	instance.mesh = mesh
	instance.material_override = material
	add_child(instance)


func _add_collision() -> void:
	var data := PackedFloat32Array()
	for row: int in range(OUTER_CELLS, _zs.size() - OUTER_CELLS):
		for at: int in range(row * _xs.size() + OUTER_CELLS, (row + 1) * _xs.size() - OUTER_CELLS):
			data.append(_heights[at] / CELL)
	var shape := HeightMapShape3D.new()
	shape.map_width = _xs.size() - 2 * OUTER_CELLS
	shape.map_depth = _zs.size() - 2 * OUTER_CELLS
	shape.map_data = data
	var collision := CollisionShape3D.new()
	collision.shape = shape
	collision.scale = Vector3.ONE * CELL
	add_child(collision)
