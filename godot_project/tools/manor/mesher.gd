extends RefCounted
## Gathers painted faces into one mesh, and lays out its lightmap UVs.
## A face too small for a chart borrows one point of another's, and so takes no texels.

const Paints := preload("paints.gd")

const MIN_CHART_SIDE := 0.09
const MAX_ATLAS_WIDTH := 124
## Faces that borrow their light are darker by this, to keep edges readable.
const BORROWED_SHADE := 0.25

## Applied to all that is added.
var place := Transform3D()
## Texels a metre. With 0, the mesh has no lightmap.
var density := 0.0
## Texels around each chart.
var margin := 1
## A box's sides that touch the sides of this are never seen, and are left out.
var bounds := AABB(Vector3.ONE * -100.0, Vector3.ONE * 200.0)
## Three for each triangle.
var points := PackedVector3Array()

var _normals := PackedVector3Array()
var _colors := PackedColorArray()
var _uvs := PackedVector2Array()
var _chart_uvs := PackedVector2Array()
var _chart_of_point := PackedInt32Array()
var _chart_sizes: Array[Vector2i] = []


func _init(texels_a_metre := 0.0) -> void:
	density = texels_a_metre


## A rectangle that faces `right` × `up`, with a chart of its own. Each patch paints over those before it.
func panel(corner: Vector3, right: Vector3, up: Vector3, paint: Color, patches: Dictionary[Rect2, Color] = {}) -> void:
	_add_chart(Vector2(right.length(), up.length()))
	_add_panel(corner, right, up, paint, patches, false)


## The same, lit as the middle of the last chart is.
func trim(corner: Vector3, right: Vector3, up: Vector3, paint: Color, patches: Dictionary[Rect2, Color] = {}) -> void:
	_add_panel(corner, right, up, paint, patches, true)


## A box with no underside. `foot` is the middle of its base.
func box(foot: Vector3, size: Vector3, paint: Color) -> void:
	var low := foot - Vector3(size.x, 0, size.z) / 2.0
	var x := Vector3.RIGHT * size.x
	var y := Vector3.UP * size.y
	var z := Vector3.BACK * size.z
	var faces: Array[Array] = [
		[low + y + z, x, -z], [low + z, x, y], [low + x + z, -z, y], [low, z, y], [low + x, -x, y]
	]
	if size.y > maxf(size.x, size.z):
		faces.push_back(faces.pop_front())
	var has_chart := false
	for face: Array in faces:
		var right: Vector3 = face[1]
		var up: Vector3 = face[2]
		if not bounds.has_point(place * (face[0] + (right + up) / 2.0 + right.cross(up).normalized() * 0.03)):
			continue
		if has_chart and minf(right.length(), up.length()) < MIN_CHART_SIDE:
			trim(face[0], right, up, paint.darkened(BORROWED_SHADE))
		else:
			panel(face[0], right, up, paint)
			has_chart = true


## Turns a profile of (radius, height) pairs, given from the bottom up, about the vertical through `foot`.
func lathe(foot: Vector3, profile: Array[float], paint: Color, sides := 8) -> void:
	var rings: Array[Vector2] = []
	var lengths: Array[float] = []
	var widest := 0.0
	for index: int in range(0, profile.size(), 2):
		var ring := Vector2(profile[index], profile[index + 1])
		lengths.append(lengths[-1] + ring.distance_to(rings[-1]) if rings else 0.0)
		rings.append(ring)
		widest = maxf(widest, ring.x)
	_add_chart(Vector2(maxf(TAU * widest * 0.7, 0.5), lengths[-1]))
	for ring: int in rings.size() - 1:
		var slope := (rings[ring + 1] - rings[ring]).orthogonal()
		for side: int in sides:
			for corner: Vector2i in _corners():
				var on_ring := rings[ring + corner.y]
				var chart_uv := Vector2(float(side + corner.x) / sides, lengths[ring + corner.y] / lengths[-1])
				var out := Vector3.FORWARD.rotated(Vector3.UP, TAU * chart_uv.x)
				var point := foot + out * on_ring.x + Vector3.UP * on_ring.y
				_add_point(point, out * slope.x + Vector3.UP * slope.y, paint, on_ring, chart_uv)
			_drop_slivers()


func ball(centre: Vector3, radius: float, paint: Color, sides := 8) -> void:
	var profile: Array[float] = []
	for step: int in 5:
		profile.append_array([radius * sin(PI * step / 4.0), -radius * cos(PI * step / 4.0)])
	lathe(centre, profile, paint, sides)


## Adds a surface to `mesh`, and returns that.
func commit(material: Material, mesh := ArrayMesh.new()) -> ArrayMesh:
	var arrays := []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = points
	arrays[Mesh.ARRAY_NORMAL] = _normals
	arrays[Mesh.ARRAY_COLOR] = _colors
	arrays[Mesh.ARRAY_TEX_UV] = _uvs
	if density > 0.0:
		var corners: Array[Vector2i] = []
		mesh.lightmap_size_hint = _pack(corners)
		var atlas_uvs := PackedVector2Array()
		for index: int in points.size():
			var chart := _chart_of_point[index]
			var texel := Vector2(corners[chart]) + _chart_uvs[index] * Vector2(_chart_sizes[chart])
			atlas_uvs.append(texel / Vector2(mesh.lightmap_size_hint))
		arrays[Mesh.ARRAY_TEX_UV2] = atlas_uvs
	var surface := SurfaceTool.new()
	surface.create_from_arrays(arrays)
	surface.index()
	surface.set_material(material)
	return surface.commit(mesh)


## Those of a quad's two triangles, clockwise.
static func _corners() -> Array[Vector2i]:
	return [Vector2i(0, 0), Vector2i(0, 1), Vector2i(1, 1), Vector2i(0, 0), Vector2i(1, 1), Vector2i(1, 0)]


## Where a side of `length` is cut, so that no cell crosses the edge of a patch.
static func _cuts(length: float, patches: Dictionary[Rect2, Color], axis: int) -> Array[float]:
	var cuts: Array[float] = [0.0, length]
	for patch: Rect2 in patches:
		for cut: float in [patch.position[axis], patch.end[axis]]:
			if cut > 0.0 and cut < length and cuts.all(func(other: float) -> bool: return absf(other - cut) > 0.001):
				cuts.append(cut)
	cuts.sort()
	return cuts


func _add_panel(
	corner: Vector3, right: Vector3, up: Vector3, base: Color, patches: Dictionary[Rect2, Color], borrows: bool
) -> void:
	var size := Vector2(right.length(), up.length())
	var columns := _cuts(size.x, patches, 0)
	var rows := _cuts(size.y, patches, 1)
	for column: int in columns.size() - 1:
		for row: int in rows.size() - 1:
			var middle := Vector2(columns[column] + columns[column + 1], rows[row] + rows[row + 1]) / 2.0
			var paint := base
			var area := Rect2(Vector2.ZERO, size)
			for patch: Rect2 in patches:
				if patch.has_point(middle):
					paint = patches[patch]
					area = patch
			if paint == Paints.HOLE:
				continue
			for step: Vector2i in _corners():
				var at := Vector2(columns[column + step.x], rows[row + step.y])
				var uv := (at - area.position) / (area.size if Paints.is_stretched(paint) else Vector2.ONE)
				var point := corner + right * at.x / size.x + up * at.y / size.y
				_add_point(point, right.cross(up), paint, uv, Vector2(0.5, 0.5) if borrows else at / size)


func _add_chart(metres: Vector2) -> void:
	_chart_sizes.append(Vector2i((metres * density).ceil()).maxi(1))


func _add_point(point: Vector3, normal: Vector3, paint: Color, uv: Vector2, chart_uv: Vector2) -> void:
	points.append((place * point).snappedf(1.0 / 1024.0))
	_normals.append((place.basis.inverse().transposed() * normal).normalized())
	_colors.append(paint)
	_uvs.append(uv.snappedf(1.0 / 1024.0))
	_chart_uvs.append(chart_uv)
	_chart_of_point.append(_chart_sizes.size() - 1)


## Removes those of the last two triangles that have no area, as at the tip of a cone.
func _drop_slivers() -> void:
	for first: int in [points.size() - 3, points.size() - 6]:
		if (points[first + 1] - points[first]).cross(points[first + 2] - points[first]).length() > 1e-7:
			continue
		for list: Variant in [points, _normals, _colors, _uvs, _chart_uvs, _chart_of_point]:
			for corner: int in 3:
				list.remove_at(first)


## Drops each chart into the lowest gap, tallest first. Fills `corners`, and returns the size of the whole.
func _pack(corners: Array[Vector2i]) -> Vector2i:
	var padding := Vector2i.ONE * 2 * margin
	var area := 0
	var width := 0
	for size: Vector2i in _chart_sizes:
		area += (size + padding).x * (size + padding).y
		width = maxi(width, (size + padding).x)
	width = MAX_ATLAS_WIDTH if area > 2000 else maxi(width, ceili(sqrt(area)))
	var order := range(_chart_sizes.size())
	order.sort_custom(
		func(a: int, b: int) -> bool: return Vector2i(-_chart_sizes[a].y, a) < Vector2i(-_chart_sizes[b].y, b)
	)
	# How far down each column of texels is filled.
	var skyline := PackedInt32Array()
	skyline.resize(width)
	corners.resize(order.size())
	for chart: int in order:
		var size := _chart_sizes[chart] + padding
		var best := Vector2i(0, 1 << 20)
		for x: int in width - size.x + 1:
			var y: int = Array(skyline.slice(x, x + size.x)).max()
			if y < best.y:
				best = Vector2i(x, y)
		for x: int in size.x:
			skyline[best.x + x] = best.y + size.y
		corners[chart] = best + padding / 2
	return Vector2i(width, Array(skyline).max())
