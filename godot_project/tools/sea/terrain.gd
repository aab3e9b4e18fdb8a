extends "part.gd"
## The island and the sea bed, as a mesh and a height map with the same triangles.

const GROUND := preload("res://samples/buoyancy_sea/look/ground.tres")
const SIDE := Island.CELLS + 1

var _island := Island.new()


func build() -> Node3D:
	var root := StaticBody3D.new()
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	var heights := PackedFloat32Array()
	for row: int in SIDE:
		for column: int in SIDE:
			var point := _island.on_surface(Island.CORNER + Vector2(column, row) * Island.CELL)
			point.y = snappedf(point.y, 1.0 / 256.0)
			surface.add_vertex(point)
			heights.append(point.y / Island.CELL)
			for step: int in [0, 1, SIDE, 1, SIDE + 1, SIDE] if maxi(row, column) < Island.CELLS else []:
				surface.add_index(row * SIDE + column + step)
	surface.generate_normals()
	surface.set_material(GROUND)
	var ground := MeshInstance3D.new()
	ground.mesh = surface.commit(null, Mesh.ARRAY_FLAG_COMPRESS_ATTRIBUTES)
	add_node(root, ground, "Ground")

	var shape := HeightMapShape3D.new()
	shape.map_width = SIDE
	shape.map_depth = SIDE
	shape.map_data = heights
	var middle := Island.CORNER + Vector2.ONE * Island.CELLS * Island.CELL / 2.0
	add_shape(root, "Shape", shape, Transform3D(Basis() * Island.CELL, Vector3(middle.x, 0, middle.y)))
	add_boulders(root, _boulders(), true)
	return root


## They lie along steep shores, and here and there on the hill.
func _boulders() -> Array[Transform3D]:
	var places: Array[Transform3D] = []
	while places.size() < 260:
		var point := Vector2(randf_range(-175, 175), randf_range(-135, 60))
		var ground := _island.on_surface(point)
		if Rect2(24, -68, 105, 166).has_point(point):
			continue
		if ground.y > -2.0 and ground.y < 5.0 and _island.slope_at(point) > 0.45:
			places.append(tumbled(ground, randf_range(2.0, 6.0)))
		elif ground.y > 2.5 and randf() < 0.015:
			places.append(tumbled(ground, randf_range(1.2, 3.5)))
		elif ground.y > -1.5 and ground.y < 1.5 and point.x < -98.0 and randf() < 0.3:
			places.append(tumbled(ground, randf_range(1.0, 3.2)))
	return places
