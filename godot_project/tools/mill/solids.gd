extends "triangles.gd"
## Shapes with worn edges. Each is a chart of its own.

const Palette := preload("palette.gd")


## Returns its corners, for a collider.
func add_box(center: Vector3, size: Vector3, color: Color, turn := Basis(), bevel := 0.02) -> PackedVector3Array:
	return add_convex(Geometry3D.build_box_planes(size / 2.0), Transform3D(turn, center), color, bevel)


func add_beam(from: Vector3, to: Vector3, width: float, color: Color, depth := width) -> PackedVector3Array:
	var along := from.direction_to(to)
	var turn := Basis.looking_at(along, Vector3.BACK if absf(along.z) < 0.8 else Vector3.UP)
	var size := Vector3(width, depth, from.distance_to(to))
	return add_box((from + to) / 2.0, size, Palette.vary(color), turn, 0.02 if width > 0.09 else 0.0)


## A block with its corners knocked off. A ledge keeps its top flat and its lip straight.
func add_rock(frame: Transform3D, size: Vector3, color: Color, is_ledge := false) -> PackedVector3Array:
	var planes: Array[Plane] = []
	for side: Plane in Geometry3D.build_box_planes(Vector3.ONE):
		var is_kept := is_ledge and side.normal.y + side.normal.z > 0.5
		planes.append(Plane((side.normal + _jitter() * (0.0 if is_kept else 0.17)).normalized(), 1.0))
	for cut: int in 12:
		var around := Vector3.RIGHT.rotated(Vector3.UP, TAU * (cut + 0.5) / 4.0 + randf_range(-0.45, 0.45))
		var rise: float = [0.0, -0.6, -0.25 if is_ledge else randf_range(0.6, 1.5)][floori(cut / 4.0)]
		var normal := (around + Vector3.UP * rise + _jitter() * 0.15).normalized()
		planes.append(Plane(normal, normal.abs().dot(Vector3.ONE) * randf_range(0.7, 0.84)))
	for index: int in planes.size():
		planes[index] = Transform3D(Basis.from_scale(size / 2.0), Vector3.ZERO) * planes[index]
	return add_convex(planes, frame, color, minf(0.07, size.y * 0.1), 0.4 / size.y)


## The space behind all planes. It grows darker downward by `gradient` a metre.
func add_convex(
	planes: Array[Plane], frame: Transform3D, color: Color, bevel: float, gradient := 0.0
) -> PackedVector3Array:
	begin_chart()
	var corners := PackedVector3Array()
	# For each corner and edge: the points, normals and colours of the faces that have drawn back from it.
	var gaps: Dictionary[Vector2i, Array] = {}
	for plane: Plane in planes:
		var outline := _face(plane, planes, corners)
		var face := [[], [], []]
		var face_color := Palette.vary(color, 0.05) if gradient else color
		for index: int in outline.size():
			var point := corners[outline[index]]
			for step: int in [-1, 1]:
				var edge := corners[outline[(index + step) % outline.size()]] - corners[outline[index]]
				point += (edge * 0.3).limit_length(bevel)
			face[0].append(frame * point)
			face[1].append(frame.basis * plane.normal)
			face[2].append(Palette.shade(face_color, 1.0 + gradient * point.y))
		add_blended(face[0], face[1], face[2])
		for index: int in outline.size() if bevel else 0:
			var ends := Vector2i(outline[index - 1], outline[index])
			var edge: Array = gaps.get_or_add(Vector2i(mini(ends.x, ends.y), maxi(ends.x, ends.y)), [[], [], []])
			var corner: Array = gaps.get_or_add(Vector2i(ends.y, ends.y), [[], [], []])
			for kind: int in 3:
				edge[kind].append_array([face[kind][index - 1], face[kind][index]])
				corner[kind].append(face[kind][index])
	for gap: Array in gaps.values():
		add_blended(gap[0], gap[1], gap[2])
	return place * frame * corners


## Turns a profile of radii and heights about the frame's y.
func add_turned(frame: Transform3D, profile: Array[Vector2], color: Color, sides := 10) -> void:
	begin_chart()
	for ring: int in profile.size() - 1:
		var outward := (profile[ring + 1] - profile[ring]).orthogonal().normalized()
		for side: int in sides:
			var corners := []
			var normals := []
			for corner: Vector2i in [Vector2i(0, 0), Vector2i(1, 0), Vector2i(1, 1), Vector2i(0, 1)]:
				var turn := Basis(Vector3.UP, TAU * ((side + corner.x) % sides + 0.5) / sides)
				var point := profile[ring + corner.y]
				corners.append(frame * (turn * Vector3(point.x, point.y, 0.0)))
				normals.append(frame.basis * turn * Vector3(outward.x, outward.y, 0.0))
			add_blended(corners, normals, [color, color, color, color])


func add_log(from: Vector3, to: Vector3, radius: float, color: Color, taper := 1.0) -> void:
	var length := from.distance_to(to)
	var frame := Transform3D(Basis(Quaternion(Vector3.UP, from.direction_to(to))), from)
	add_turned(frame, [Vector2.ZERO, Vector2(radius, 0), Vector2(radius * taper, length), Vector2(0, length)], color, 8)


## The outline of a plane's face, as indices into `corners`, which gains those that are new.
func _face(plane: Plane, planes: Array[Plane], corners: PackedVector3Array) -> Array[int]:
	var across := plane.normal.cross(Vector3(0.3, 0.5, 0.7)).normalized() * 30.0
	var polygon := PackedVector3Array()
	for quarter: int in 4:
		polygon.append(plane.get_center() + across.rotated(plane.normal, quarter * PI / 2.0))
	for other: Plane in planes:
		if other != plane:
			polygon = Geometry3D.clip_polygon(polygon, other)
	var outline: Array[int] = []
	for point: Vector3 in polygon:
		var index := 0
		while index < corners.size() and corners[index].distance_to(point) > 0.002:
			index += 1
		if index == corners.size():
			corners.append(point)
		if index not in outline:
			outline.append(index)
	return outline


func _jitter() -> Vector3:
	return Vector3(randf_range(-1, 1), randf_range(-1, 1), randf_range(-1, 1))
