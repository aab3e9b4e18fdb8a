extends RefCounted
## A tiled roof that flares at the eaves and sags along its ridge, which runs along z.

const Palette := preload("palette.gd")
const Solids := preload("solids.gd")
const TILE := Vector2(0.3, 0.36)
const MOSS := Color("6c7340")

var _ridge: Vector3
var _size: Vector3


## From the middle of the ridge; `size` is the span, the rise and the length.
func _init(ridge: Vector3, size: Vector3) -> void:
	_ridge = ridge
	_size = size


## `down` runs from -1 at one eave to 1 at the other, and `along` from -0.5 to 0.5.
func point(down: float, along: float) -> Vector3:
	var drop := absf(down) * (1.3 - 0.3 * absf(down))
	var sag := 0.22 * (1.0 - 4.0 * along * along) * (1.0 - 0.6 * absf(down))
	return _ridge + Vector3(down * _size.x / 2.0, -drop * _size.y - sag, along * _size.z)


func add_to(solids: Solids) -> void:
	for side: int in [-1, 1]:
		_add_slope(solids, side)
		for end: float in [-0.5, 0.5]:
			for piece: int in 3:
				var from := point(side * (piece / 3.0 - 0.01), end) + Vector3.DOWN * 0.13
				var to := point(side * (piece + 1.03) / 3.0, end) + Vector3.DOWN * 0.13
				solids.add_beam(from, to, 0.24, Palette.TIMBER, 0.12 + 0.01 * (piece + side))
	var caps := roundi(_size.z / 0.5)
	for cap: int in caps:
		var from := point(0.0, float(cap) / caps - 0.51)
		solids.add_log(from, point(0.0, (cap + 1.1) / caps - 0.49), 0.12, Palette.vary(Palette.TILE * 0.85), 1.25)
	var tip := point(0.0, 0.51)
	solids.add_beam(tip + Vector3.DOWN * 0.6, tip + Vector3.UP * 0.5, 0.14, Palette.TIMBER)


func _add_slope(solids: Solids, side: int) -> void:
	var normal := Vector3(side * _size.y, _size.x / 2.0, 0).normalized()
	var rows := roundi(Vector2(_size.x / 2.0, _size.y).length() / TILE.y)
	var columns := roundi(_size.z / TILE.x)
	solids.begin_chart(normal)
	for row: int in rows:
		var downs := Vector2(row, row + 1) * side / rows
		for column: int in columns + row % 2:
			var alongs := (Vector2(column + 0.03, column + 0.97) - Vector2.ONE * 0.5 * (row % 2)) / columns
			_add_tile(solids, downs, alongs.clampf(0.0, 1.0) - Vector2(0.5, 0.5), normal)
		solids.is_backing = true
		for strip: int in 4:
			var corners := []
			for corner: Vector2i in [Vector2i(0, 0), Vector2i(1, 0), Vector2i(1, 1), Vector2i(0, 1)]:
				corners.append(point(downs[corner.x], (strip + corner.y) / 4.0 - 0.5) - normal * 0.03)
			for facing: Vector3 in [normal, -normal]:
				solids.add_polygon(corners, facing, Palette.shade(Palette.TIMBER, 0.6))
		solids.is_backing = false


func _add_tile(solids: Solids, downs: Vector2, alongs: Vector2, normal: Vector3) -> void:
	var color := Palette.vary(Palette.TILE, 0.2).lerp(MOSS, 0.7 * pow(randf(), 7.0))
	var shaded := Palette.shade(color, 0.68)
	var lift := randf_range(0.04, 0.08)
	var heads := []
	var tails := []
	var normals := []
	for step: int in 3:
		var along := lerpf(alongs.x, alongs.y, step / 2.0)
		var arch := 0.04 * (step % 2)
		heads.append(point(downs.x, along) + normal * arch * 0.5)
		tails.append(point(downs.y, along) + normal * (arch + lift))
		normals.append(normal + Vector3(0, 0, (step - 1) * 0.45))
	for step: int in 2:
		var corners := [heads[step], heads[step + 1], tails[step + 1], tails[step]]
		var facings := [normals[step], normals[step + 1], normals[step + 1], normals[step]]
		solids.add_blended(corners, facings, [shaded, shaded, color, color])
