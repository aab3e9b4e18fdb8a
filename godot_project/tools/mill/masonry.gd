extends RefCounted
## Faces walls with courses of rounded stones.

const Palette := preload("palette.gd")
const Solids := preload("solids.gd")
const COURSE := 0.31
const RELIEF := 0.045
const DAMP := Color("4b5a48")


## A wall from its lower left corner to its upper right one, as it is seen. It is damp up to `waterline`.
static func add_wall(solids: Solids, from: Vector3, to: Vector3, waterline := 0.6, course := COURSE) -> void:
	var across := (to - from) * Vector3(1, 0, 1)
	var size := Vector2(across.length(), to.y - from.y)
	var frame := Transform3D(across.normalized(), Vector3.UP, across.normalized().cross(Vector3.UP), from)
	frame = frame.translated_local(Vector3(0, 0, -RELIEF))
	solids.begin_chart(frame.basis.z)
	var rows := maxi(1, roundi(size.y / course))
	for row: int in rows:
		var left := 0.0
		while left < size.x:
			var right := left + course * randf_range(1.1, 2.5)
			right = size.x if right > size.x - course * 0.8 else right
			var stone := Rect2(left, size.y * row / rows, right - left, size.y / rows)
			var dampness := smoothstep(waterline + 0.5, waterline - 0.7, from.y + stone.get_center().y)
			_add_stone(solids, frame, stone, Palette.vary(Palette.STONE, 0.2).lerp(DAMP, 0.7 * dampness))
			left = right
	solids.is_backing = true
	var corners := [Vector3.ZERO, Vector3(size.x, 0, 0), Vector3(size.x, size.y, 0), Vector3(0, size.y, 0)]
	solids.add_polygon(Array(frame * PackedVector3Array(corners)), frame.basis.z, Palette.MORTAR)
	solids.is_backing = false


## The four outer faces of a block.
static func add_block(solids: Solids, block: AABB, waterline := 0.6) -> void:
	var corners: Array[Vector3] = [Vector3(0, 0, 1), Vector3(1, 0, 1), Vector3(1, 0, 0), Vector3.ZERO]
	for side: int in 4:
		var from := block.position + block.size * corners[side]
		var to := block.position + block.size * (corners[(side + 1) % 4] + Vector3.UP)
		add_wall(solids, from, to, waterline, COURSE if side < 2 else 2.0 * COURSE)


## A row of slabs whose tops run from `from` to `to`.
static func add_coping(solids: Solids, from: Vector3, to: Vector3, width: float) -> void:
	var count := ceili(from.distance_to(to) / 0.75)
	for index: int in count:
		var turn := Basis.looking_at(to - from).rotated(Vector3.UP, randf_range(-0.04, 0.04))
		var size := Vector3(width + randf_range(0.04, 0.12), 0.2, from.distance_to(to) / count - 0.01)
		var center := from.lerp(to, (index + 0.5) / count) + Vector3.UP * randf_range(-0.115, -0.085)
		solids.add_box(center, size, Palette.vary(Color(Palette.STONE, 0.45)), turn, 0.045)


static func _add_stone(solids: Solids, frame: Transform3D, stone: Rect2, color: Color) -> void:
	var half := stone.size / 2.0 - Vector2(0.006, 0.006)
	var middle := Vector3(stone.get_center().x, stone.get_center().y, 0.0)
	var outline: Array[Vector3] = []
	for corner: Vector3 in [Vector3(1, 1, 0), Vector3(-1, 1, 0), Vector3(-1, -1, 0), Vector3(1, -1, 0)]:
		outline.append(corner * Vector3(half.x - randf() * 0.025, half.y - randf() * 0.025, 0))
	var face := outline.map(
		func(point: Vector3) -> Vector3:
			return frame * (middle + point - point.sign() * randf_range(0.025, 0.06) + Vector3(0, 0, RELIEF))
	)
	var front := frame.basis * Vector3(randf_range(-0.15, 0.15), randf_range(-0.1, 0.1), 1.0)
	solids.add_polygon(face, front, color)
	for index: int in 4:
		var feet := [outline[index], outline[index - 1]]
		var corners := feet.map(func(foot: Vector3) -> Vector3: return frame * (middle + foot))
		var normals := feet.map(func(foot: Vector3) -> Vector3: return frame.basis * (foot.sign() + Vector3.BACK))
		var colors := feet.map(func(foot: Vector3) -> Color: return Palette.shade(color, 0.9 if foot.y > 0 else 0.6))
		solids.add_blended(corners + [face[index - 1], face[index]], normals + [front, front], colors + [color, color])
