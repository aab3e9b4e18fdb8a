extends RefCounted
## Gathers coloured triangles into a mesh. Each is wound to agree with its normals.

const LightmapAtlas := preload("lightmap_atlas.gd")

## The side from which the mesh is seen, and so the side that gets the texels.
var outlook := Vector3(0.42, 0.5, 0.757)
## Applied to all that is added.
var place := Transform3D()
## With 0, the mesh has no lightmap.
var texels_a_metre := 0.0
## While true, triangles lie behind others of their chart.
var is_backing := false

var _points := PackedVector3Array()
var _normals := PackedVector3Array()
var _colors := PackedColorArray()
var _hidden := PackedByteArray()
var _chart_facings: Dictionary[int, Vector3] = {}


func _init(lightmap_density := 0.0) -> void:
	texels_a_metre = lightmap_density


## What follows shares a chart that is seen from `facing`, or with none from `outlook`.
func begin_chart(facing := Vector3.ZERO) -> void:
	_chart_facings[_points.size()] = (place.basis * facing if facing else outlook).normalized()


## A convex polygon, with a normal and a colour for each corner.
func add_blended(corners: Array, normals: Array, colors: Array) -> void:
	for last: int in range(2, corners.size()):
		var front: Vector3 = (corners[last] - corners[0]).cross(corners[last - 1] - corners[0])
		if front.length_squared() < 1e-14:
			continue
		var is_wound_right := front.dot(normals[0] + normals[last - 1] + normals[last]) > 0.0
		for index: int in [0, last - 1, last] if is_wound_right else [0, last, last - 1]:
			_points.append(place * (corners[index] as Vector3))
			_normals.append((place.basis * (normals[index] as Vector3)).normalized())
			_colors.append(colors[index])
			_hidden.append(int(is_backing))


func add_polygon(corners: Array, normal: Vector3, color: Color) -> void:
	var normals := corners.map(func(_corner: Vector3) -> Vector3: return normal)
	add_blended(corners, normals, corners.map(func(_corner: Vector3) -> Color: return color))


func to_mesh(material: Material) -> ArrayMesh:
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = _points
	arrays[Mesh.ARRAY_NORMAL] = _normals
	arrays[Mesh.ARRAY_COLOR] = _colors
	var mesh := ArrayMesh.new()
	if texels_a_metre > 0.0:
		var atlas := _unwrap()
		arrays[Mesh.ARRAY_TEX_UV2] = atlas.uvs
		mesh.lightmap_size_hint = atlas.size
	var surface := SurfaceTool.new()
	surface.create_from_arrays(arrays)
	surface.index()
	surface.set_material(material)
	return surface.commit(mesh, Mesh.ARRAY_FLAG_COMPRESS_ATTRIBUTES)


func _unwrap() -> LightmapAtlas:
	var atlas := LightmapAtlas.new()
	var starts := _chart_facings.keys() + [_points.size()]
	for chart: int in starts.size() - 1:
		var from: int = starts[chart]
		var to: int = starts[chart + 1]
		if to > from:
			atlas.add_chart(_points.slice(from, to), _hidden.slice(from, to), _chart_facings[from], texels_a_metre)
	atlas.pack()
	return atlas
