extends "part.gd"
## The cliff, the ledges of the cascade, and the boulders on the banks. Each collider is its rock's own shape.

const Ground := preload("ground.gd")
## The height of each ledge's lip, how far out from the spring that is, and the ledge's width.
const LEDGES: Array[Vector3] = [Vector3(4.85, 1.7, 2.9), Vector3(3.1, 3.4, 3.3), Vector3(1.4, 5.2, 3.9)]
const LEDGE_SLOPE := 0.1
## The middle of the top of a crag, and its width, in the cascade's frame.
const FLANKS: Array[Vector4] = [
	Vector4(-1.75, 7.7, -0.7, 2.2), Vector4(1.7, 7.4, -1.0, 2.0), Vector4(0.0, 7.9, -2.2, 2.8),
	Vector4(-2.3, 6.0, 0.9, 2.1), Vector4(2.05, 5.3, 0.3, 1.5), Vector4(-2.6, 4.1, 2.6, 2.2),
	Vector4(2.35, 3.4, 2.2, 1.7), Vector4(-2.9, 2.3, 4.3, 2.2), Vector4(2.65, 1.75, 4.0, 1.7),
	Vector4(-4.3, 3.2, 3.2, 2.2), Vector4(-4.4, 1.4, 5.2, 2.0),
]
## The same in the scene's frame, under and before the head race.
const TERRACE: Array[Vector4] = [
	Vector4(-5.6, 3.75, -1.5, 2.9), Vector4(-5.0, 2.3, 0.0, 1.9), Vector4(-4.5, 1.45, 1.3, 1.4),
	Vector4(-5.2, 4.3, -3.8, 2.6), Vector4(-3.6, 2.2, -4.2, 2.0),
]
## The x and z of a boulder, and its width.
const BOULDERS: Array[Vector3] = [
	Vector3(-4.2, 3.4, 1.3), Vector3(-5.2, 3.3, 0.8), Vector3(-9.4, 6.3, 1.5), Vector3(-5.6, 8.0, 1.7),
	Vector3(-4.3, 7.7, 0.9), Vector3(-2.7, 6.7, 0.8), Vector3(0.6, 8.8, 1.2), Vector3(1.6, 8.8, 0.7),
	Vector3(9.2, 1.3, 1.2), Vector3(9.7, 0.3, 0.8), Vector3(11.3, 6.6, 1.3), Vector3(9.3, -7.5, 1.3),
]

var _root := StaticBody3D.new()
var _ground := Ground.new()


func build() -> Node3D:
	_add_cascade()
	var cliff := Solids.new(3.0)
	for stretch: int in 6:
		var from := Layout.CLIFF[stretch]
		var to := Layout.CLIFF[stretch + 1]
		var count := ceili(from.distance_to(to) / 2.3)
		for index: int in count:
			var foot := from.lerp(to, float(index) / count)
			_add_crag(cliff, Vector4(foot.x, randf_range(6.7, 7.6), foot.y - 0.5, randf_range(3.0, 3.8)))
			if stretch not in [2, 3]:
				var before := foot - from.direction_to(to).orthogonal() * 1.5
				_add_crag(cliff, Vector4(before.x, randf_range(2.8, 5.2), before.y, randf_range(2.2, 3.0)))
	for crag: Vector4 in TERRACE:
		_add_crag(cliff, crag)
	add_mesh(_root, "Cliff", cliff)
	_add_boulders()
	return _root


func _add_cascade() -> void:
	var solids := Solids.new(5.0)
	solids.place = Layout.cascade()
	var tilt := Basis(Vector3.RIGHT, LEDGE_SLOPE)
	for ledge: Vector3 in [Vector3(Layout.SPRING.y - 0.12, -0.05, 2.2)] + LEDGES:
		var lip := Transform3D(tilt, Vector3(0, ledge.x, ledge.y))
		var slab := lip.translated_local(Vector3(0, -0.3, -1.5))
		add_hull_shape(_root, "Ledge", solids.add_rock(slab, Vector3(ledge.z, 0.6, 3.0), Palette.WET_ROCK, true))
		for side: int in [-1, 1]:
			var footing := at(lip.origin + Vector3(side * ledge.z * 0.24, -1.35, -1.3), randf_range(-0.2, 0.2))
			var size := Vector3(ledge.z * 0.62, 2.2, 2.0)
			add_hull_shape(_root, "Footing", solids.add_rock(footing, size, Palette.shade(Palette.WET_ROCK, 0.85)))
	var boulder := at(Vector3(0.05, LEDGES[2].x + 0.25, LEDGES[2].y - 0.5), PI / 4.0)
	add_hull_shape(_root, "PartingBoulder", solids.add_rock(boulder, Vector3(0.6, 0.85, 0.6), Palette.ROCK))
	var lintel := Transform3D(Basis(Vector3.BACK, 0.08), Vector3(0, Layout.SPRING.y + 0.95, -0.9))
	add_hull_shape(_root, "Lintel", solids.add_rock(lintel, Vector3(2.9, 0.8, 1.9), Palette.ROCK))
	for crag: Vector4 in FLANKS:
		_add_crag(solids, crag)
	add_mesh(_root, "Cascade", solids)


## A stack of blocks that widens toward the ground.
func _add_crag(solids: Solids, crag: Vector4) -> void:
	var top := crag.y
	var width := crag.w
	for block: int in 3:
		var height := randf_range(1.0, 1.5) if block == 0 else randf_range(2.6, 3.4)
		var center := Vector3(crag.x + randf_range(-0.15, 0.15), top - height / 2.0, crag.z + randf_range(-0.15, 0.15))
		var frame := at(center, randf_range(-0.5, 0.5))
		add_hull_shape(_root, "Crag", solids.add_rock(frame, Vector3(width, height, width), Palette.vary(Palette.ROCK)))
		top -= height * 0.72
		width *= 1.04
		if center.y - height / 2.0 < -0.2:
			return


func _add_boulders() -> void:
	var solids := Solids.new(4.0)
	var boulders := BOULDERS.duplicate()
	while boulders.size() < 56:
		var point := Vector2(randf_range(-11, 15), randf_range(-11, 10))
		var is_clear := point.y > 6.0 or point.x < -3.8 or point.x > 8.6
		if is_clear and absf(_ground.distance_to_stream(point) - 0.05) < 0.2:
			boulders.append(Vector3(point.x, point.y, randf_range(0.3, 0.7)))
	for boulder: Vector3 in boulders:
		var center := _ground.on_surface(Vector2(boulder.x, boulder.y))
		center.y = maxf(center.y, -0.15) + boulder.z * 0.1
		var size := Vector3(1.0, randf_range(0.6, 0.8), 0.8) * boulder.z
		var frame := Transform3D(Basis.from_euler(Vector3(randf_range(-0.3, 0.3), randf() * TAU, 0.15)), center)
		add_hull_shape(_root, "Boulder", solids.add_rock(frame, size, Palette.vary(Palette.ROCK)))
	add_mesh(_root, "Boulders", solids)
