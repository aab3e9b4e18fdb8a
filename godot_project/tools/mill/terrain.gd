extends "part.gd"
## The baked ground round the mill, with the stream's bed, and coarser land that runs out into the fog.

const Ground := preload("ground.gd")
const NEAR := Rect2(-20, -12, 38, 24)
const NEAR_STEP := 0.5
const FAR := Rect2(-80, -90, 124, 116)
const FAR_STEP := 2.0

var _ground := Ground.new()


func build() -> Node3D:
	var root := StaticBody3D.new()
	var near := Solids.new(4.5)
	near.begin_chart(Vector3.UP)
	var heights := _add_grid(near, NEAR, NEAR_STEP, Rect2())
	add_mesh(root, "Near", near)
	var far := Solids.new()
	_add_grid(far, FAR, FAR_STEP, NEAR)
	var distance := add_mesh(root, "Far", far)
	distance.gi_mode = GeometryInstance3D.GI_MODE_DISABLED
	distance.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF

	var shape := HeightMapShape3D.new()
	shape.map_width = int(NEAR.size.x / NEAR_STEP) + 1
	shape.map_depth = int(NEAR.size.y / NEAR_STEP) + 1
	shape.map_data = heights
	var middle := Vector3(NEAR.get_center().x, 0, NEAR.get_center().y)
	add_shape(root, "Ground", shape, Transform3D(Basis.from_scale(Vector3.ONE * NEAR_STEP), middle))
	ResourceSaver.save(Layout.stream_curve(), "res://samples/mill/parts/stream_course.res")
	return root


## Returns the heights, in steps. The grid dives under whatever is in `hole`.
func _add_grid(solids: Solids, area: Rect2, step: float, hole: Rect2) -> PackedFloat32Array:
	var columns := int(area.size.x / step) + 1
	var heights := PackedFloat32Array()
	var vertices: Array[Array] = [[], [], []]
	for row: int in int(area.size.y / step) + 1:
		for column: int in columns:
			var point := area.position + Vector2(column, row) * step
			var position := _ground.on_surface(point)
			if hole.has_area() and hole.grow(-0.1).has_point(point):
				position.y = -4.0
			heights.append(position.y / step)
			vertices[0].append(position)
			vertices[1].append(_ground.normal(point))
			vertices[2].append(_ground.color(point))
			if row and column:
				var last := heights.size() - 1
				var cell := [last - 1, last, last - columns, last - columns - 1]
				var pick := func(kind: Array) -> Array: return cell.map(func(index: int) -> Variant: return kind[index])
				solids.add_blended.callv(vertices.map(pick))
	return heights
