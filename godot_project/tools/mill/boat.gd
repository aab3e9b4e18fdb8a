extends "part.gd"
## A clinker-built rowing boat. Its bow points along +x, and its origin is on the keel.

const LENGTH := 2.1
const BEAM := 0.95
const DEPTH := 0.38
const STATIONS := 10
const STRAKES: Array[Color] = [Palette.TIMBER, Palette.PLASTER, Palette.PLASTER, Palette.RED]


func build() -> Node3D:
	var root := RigidBody3D.new()
	var solids := Solids.new()
	var outline := PackedVector3Array()
	for side: int in [-1, 1]:
		for station: int in STATIONS:
			for strake: int in STRAKES.size():
				_add_plank(solids, side, station, strake)
			solids.add_beam(_point(side, station, 4), _point(side, station + 1, 4), 0.06, Palette.PLANK)
		for station: int in [0, 3, 5, 8, STATIONS]:
			outline.append_array([_point(side, station, 1), _point(side, station, 4)])
		outline.append_array([_point(side, 0, 0), _point(side, 7, 0)])
	var transom := range(5).map(func(strake: int) -> Vector3: return _point(-1, 0, strake))
	transom += range(4, 0, -1).map(func(strake: int) -> Vector3: return _point(1, 0, strake))
	solids.add_polygon(transom, Vector3.LEFT, Palette.RED)
	solids.add_polygon(transom, Vector3.RIGHT, Palette.PLANK)
	for station: int in [1, 4, 7]:
		solids.add_beam(_point(-1, station, 3), _point(1, station, 3), 0.22, Palette.PLANK, 0.04)
	solids.add_beam(_point(1, STATIONS, 0), _point(1, STATIONS, 4) + Vector3(0.03, 0.1, 0), 0.07, Palette.TIMBER)
	solids.add_log(Vector3(0.5, 0.34, -0.15), Vector3(-1.0, 0.45, 0.2), 0.022, Palette.BURLAP)
	solids.add_beam(Vector3(-0.95, 0.445, 0.19), Vector3(-1.35, 0.475, 0.28), 0.03, Palette.BURLAP, 0.13)
	add_mesh(root, "Planks", solids)
	add_hull_shape(root, "Hull", outline)
	_save_skin()
	return root


## The outside alone, for the floater, which then finds an open boat and keeps the water out of it.
func _save_skin() -> void:
	var skin := Solids.new()
	for side: int in [-1, 1]:
		for strake: int in STRAKES.size():
			for station: int in STATIONS:
				skin.add_polygon(_plank(side, station, strake), Vector3(0, -1, side), Color.WHITE)
			var stern := [_point(side, 0, strake), _point(side, 0, strake + 1)]
			stern += [stern[1] * Vector3(1, 1, 0), stern[0] * Vector3(1, 1, 0)]
			skin.add_polygon(stern, Vector3.LEFT, Color.WHITE)
	ResourceSaver.save(skin.to_mesh(null), "res://samples/mill/parts/boat_hull.res", ResourceSaver.FLAG_COMPRESS)


func _add_plank(solids: Solids, side: int, station: int, strake: int) -> void:
	var corners := _plank(side, station, strake)
	var normal := Plane(corners[0], corners[1], corners[3]).normal
	normal *= signf(normal.dot(Vector3(0, -1, side)))
	for facing: int in [-1, 1]:
		var color := STRAKES[strake] if facing > 0 else Palette.PLANK
		var shaded := Palette.shade(color, 0.75)
		var normals := [normal * facing, normal * facing, normal * facing, normal * facing]
		solids.add_blended(corners, normals, [color, color, shaded, shaded])


func _plank(side: int, station: int, strake: int) -> Array:
	var lower := [_point(side, station, strake), _point(side, station + 1, strake)]
	return lower + [_point(side, station + 1, strake + 1), _point(side, station, strake + 1)]


func _point(side: int, station: int, strake: int) -> Vector3:
	var along := float(station) / STATIONS
	var fullness := 1.0 - pow(absf(along - 0.38) / 0.62, 2.4)
	var height: float = [0.0, 0.1, 0.38, 0.7, 1.0][strake]
	var width: float = [0.0, 0.6, 0.85, 0.95, 1.0][strake]
	var sheer := 1.0 + 0.9 * pow(along - 0.38, 2.0)
	var x := (along - 0.5) * LENGTH - 0.25 * along * along * (1.0 - height)
	return Vector3(x, DEPTH * height * sheer, side * BEAM / 2.0 * width * fullness)
