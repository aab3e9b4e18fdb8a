extends RefCounted
## Lays out lightmap UVs. A chart is a run of triangles seen from one side, which needs far fewer texels than an
## unwrap. The triangles that face away share one point, since overlaps would spoil the bake.

const MARGIN := 1.5

var uvs := PackedVector2Array()
var size := Vector2i.ZERO

var _charts: Array[Dictionary] = []


## Adds the next triangles. Those that are flagged in `hidden` get no texels of their own.
func add_chart(points: PackedVector3Array, hidden: PackedByteArray, facing: Vector3, texels_a_metre: float) -> void:
	var view := Basis.looking_at(facing, Vector3.UP if absf(facing.y) < 0.99 else Vector3.BACK).inverse()
	var flat := PackedVector2Array()
	for point: Vector3 in points:
		var seen := view * point * texels_a_metre
		flat.append(Vector2(seen.x, seen.y))
	flat = _lay_down(flat)
	var bounds := _bounds(flat)
	var extent := bounds.size.ceil().max(Vector2(2, 2))
	for index: int in points.size():
		var first := index - index % 3
		var shows := Plane(points[first], points[first + 1], points[first + 2]).normal.dot(facing) > 0.02
		var share := (flat[index] - bounds.position) / bounds.size.max(Vector2(0.001, 0.001))
		flat[index] = extent * (share if shows and not hidden[index] else Vector2(0.5, 0.5))
	_charts.append({"first": uvs.size(), "count": flat.size(), "size": extent + Vector2.ONE * 2.0 * MARGIN})
	uvs.append_array(flat)


## Puts the charts on shelves, and scales `uvs` to the unit square.
func pack() -> void:
	var area := 0.0
	var width := 0.0
	for chart: Dictionary in _charts:
		area += chart.size.x * chart.size.y
		width = maxf(width, chart.size.x)
	width = maxf(width, ceilf(sqrt(area * 1.1)))
	_charts.sort_custom(func(one: Dictionary, other: Dictionary) -> bool: return one.size.y > other.size.y)
	var corner := Vector2.ZERO
	var height := 0.0
	for chart: Dictionary in _charts:
		if corner.x + chart.size.x > width:
			corner = Vector2(0.0, height)
		for index: int in range(chart.first, chart.first + chart.count):
			uvs[index] += corner + Vector2(1, 1)
		height = maxf(height, corner.y + chart.size.y)
		corner.x += chart.size.x
	size = Vector2i(int(width), int(height))
	for index: int in uvs.size():
		uvs[index] /= Vector2(size)


## Turns the points to where their bounds are wide and small.
func _lay_down(points: PackedVector2Array) -> PackedVector2Array:
	var outline := Geometry2D.convex_hull(points)
	var best := Transform2D()
	var least := INF
	for step: int in 36:
		var turn := Transform2D(PI * step / 36.0, Vector2.ZERO)
		var extent := _bounds(turn * outline).size
		if extent.x >= extent.y and extent.x * extent.y < least:
			least = extent.x * extent.y
			best = turn
	return best * points


func _bounds(points: PackedVector2Array) -> Rect2:
	var bounds := Rect2(points[0], Vector2.ZERO)
	for point: Vector2 in points:
		bounds = bounds.expand(point)
	return bounds
