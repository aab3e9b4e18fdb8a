extends "../mill/solids.gd"
## Curved sheets, tubes and rails, on top of the mill's solids.


## A smooth surface over `point(u, v)`. It faces along du × dv, or the other way if `facing` is -1.
func add_sheet(point: Callable, steps: Vector2i, color: Color, facing := 1.0) -> void:
	for column: int in steps.x:
		for row: int in steps.y:
			var corners := []
			var normals := []
			for corner: Vector2i in [Vector2i(0, 0), Vector2i(1, 0), Vector2i(1, 1), Vector2i(0, 1)]:
				var at := Vector2(corner + Vector2i(column, row)) / Vector2(steps)
				corners.append(point.call(at.x, at.y))
				at = at.clampf(0.004, 0.996)
				var along: Vector3 = point.call(at.x + 0.003, at.y) - point.call(at.x - 0.003, at.y)
				var across: Vector3 = point.call(at.x, at.y + 0.003) - point.call(at.x, at.y - 0.003)
				normals.append(along.normalized().cross(across.normalized()).normalized() * facing)
			add_blended(corners, normals, [color, color, color, color])


## The sheet, and its mirror image across x.
func add_sheets(point: Callable, steps: Vector2i, color: Color, facing := 1.0) -> void:
	var before := place
	add_sheet(point, steps, color, facing)
	place = before.scaled_local(Vector3(-1, 1, 1))
	var first := _points.size()
	add_sheet(point, steps, color, facing)
	place = before
	for index: int in range(first, _points.size(), 3):
		for list: PackedVector3Array in [_points, _normals]:
			var kept := list[index]
			list[index] = list[index + 1]
			list[index + 1] = kept


## Closes the gap between the curve `edge(v)` and its mirror image.
func add_span(edge: Callable, steps: int, normal: Vector3, color: Color) -> void:
	var mirror := Vector3(-1, 1, 1)
	for step: int in steps:
		var from: Vector3 = edge.call(float(step) / steps)
		var to: Vector3 = edge.call((step + 1.0) / steps)
		add_polygon([from, to, to * mirror, from * mirror], normal, color)


func add_tube(path: Array[Vector3], radius: float, color: Color) -> void:
	for index: int in path.size() - 1:
		var overlap := path[index].direction_to(path[index + 1]) * radius * 0.3
		add_log(path[index] - overlap, path[index + 1] + overlap, radius, color)


## A stanchion on each point, with two rails between them.
func add_railing(path: Array[Vector3], height: float, color: Color, radius := 0.022) -> void:
	for index: int in path.size():
		add_log(path[index], path[index] + Vector3.UP * height, radius, color)
		for share: float in [0.52, 1.0] if index else []:
			var rise := Vector3.UP * height * share
			add_log(path[index - 1] + rise, path[index] + rise, radius * share ** 0.4, color)


## A ring about the frame's y.
func add_ring(frame: Transform3D, radius: float, thickness: float, color: Color) -> void:
	var profile: Array[Vector2] = []
	for step: int in 9:
		profile.append(Vector2(radius, 0) + Vector2.from_angle(TAU * step / 8.0) * thickness)
	add_turned(frame, profile, color, 14)


func add_drum(frame: Transform3D, radius: float, height: float, color: Color, sides := 16) -> void:
	add_turned(frame, [Vector2.ZERO, Vector2(radius, 0), Vector2(radius, height), Vector2(0, height)], color, sides)


## A box with round corners, like a cushion. A `squareness` of 1 gives an ellipsoid.
func add_pillow(frame: Transform3D, size: Vector3, color: Color, squareness := 0.35) -> void:
	var point := func(u: float, v: float) -> Vector3:
		var ball := Vector3.DOWN.rotated(Vector3.BACK, PI * v).rotated(Vector3.UP, TAU * u)
		var power := 2.0 / squareness
		var reach := (absf(ball.x) ** power + absf(ball.y) ** power + absf(ball.z) ** power) ** (1.0 / power)
		return frame * (ball / reach * size / 2.0)
	add_sheet(point, Vector2i(16, 12), color)


## A framed pane that faces the frame's +z.
func add_window(frame: Transform3D, size: Vector2, trim: Color, pane: Color) -> void:
	add_box(frame.origin, Vector3(size.x + 0.14, size.y + 0.14, 0.06), trim, frame.basis, 0.0)
	add_box(frame.origin, Vector3(size.x, size.y, 0.09), pane, frame.basis, 0.0)
