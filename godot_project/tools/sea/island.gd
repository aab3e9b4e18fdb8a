extends RefCounted
## The lie of the land. The sea is at y = 0, and the beach and the harbour face +z.

const CORNER := Vector2(-192, -144)
const CELL := 2.0
const CELLS := 192
const BEACH_SLOPE := 1.0 / 18.0
const DEEPEST := 15.0
const HARBOUR_DEPTH := 5.0
const QUAY_TOP := 2.2
const QUAY := Rect2(30, -38, 96, 30)

var _noise := FastNoiseLite.new()


func _init() -> void:
	_noise.frequency = 1.0
	_noise.fractal_octaves = 4


func on_surface(point: Vector2) -> Vector3:
	return Vector3(point.x, height_at(point), point.y)


func slope_at(point: Vector2) -> float:
	var here := height_at(point)
	return Vector2(height_at(point + Vector2.RIGHT) - here, height_at(point + Vector2.DOWN) - here).length()


func height_at(point: Vector2) -> float:
	var inland := 0.0022 * minf(absf(point.x + 45.0), 95.0) ** 2 - 8.0 - point.y
	var height := inland * BEACH_SLOPE + 0.12 * _wobble(point, 30.0)
	height += smoothstep(24.0, 40.0, inland) * (1.3 + 1.2 * _wobble(point, 17.0))
	height += smoothstep(34.0, 95.0, inland) * (15.0 + 9.0 * _wobble(point, 80.0))
	height += 7.0 * exp(-point.distance_squared_to(Vector2(60, -88)) / 1500.0)
	height = _with_headland(point, height)
	height = _with_harbour(point, height)
	return maxf(_with_cliffs(point, height), -DEEPEST)


func _wobble(point: Vector2, size: float) -> float:
	return _noise.get_noise_2dv(point / size)


func _with_headland(point: Vector2, height: float) -> float:
	var away := ((point - Vector2(-138, -8)) / Vector2(26, 58)).length() + 0.3 * _wobble(point, 22.0)
	return height + smoothstep(1.0, 0.62, away) * (8.0 + 3.0 * _wobble(point, 30.0) - 0.06 * point.y)


## Dredges the basin, and levels the ground behind the quay.
func _with_harbour(point: Vector2, height: float) -> float:
	var east := smoothstep(30.0, 36.0, point.x + 0.5 * maxf(point.y - 50.0, 0.0) * smoothstep(140.0, 80.0, point.y))
	east = lerpf(east, smoothstep(-30.0, 60.0, point.x), smoothstep(50.0, 100.0, point.y))
	var off_quay := point.distance_to(point.clamp(QUAY.position, QUAY.end))
	var behind := smoothstep(-10.0, -26.0, point.y)
	height = lerpf(
		height, QUAY_TOP - 0.06, (1.0 - minf(off_quay / 52.0, 1.0)) ** 1.3 * smoothstep(-14.0, 28.0, point.x) * behind
	)
	var dredged := east * smoothstep(-36.0, -34.0, point.y)
	dredged *= maxf(smoothstep(124.0, 122.0, point.x), smoothstep(-22.0, 4.0, point.y))
	return lerpf(height, minf(height, -HARBOUR_DEPTH - 0.03 * maxf(point.y - 20.0, 0.0)), dredged)


## Ends the land in cliffs, and lets the bed fall to its deepest all round.
func _with_cliffs(point: Vector2, height: float) -> float:
	var out := (point - Vector2(0, 10)).abs() / Vector2(168, 136 if point.y < 10.0 else 900)
	var away := (out.x ** 3.5 + out.y ** 3.5) ** (1.0 / 3.5) + 0.05 * _wobble(point, 28.0)
	height = lerpf(height, minf(height, -3.0), smoothstep(0.89, 1.0, away))
	return lerpf(height, -DEEPEST, maxf(smoothstep(0.97, 1.1, away), smoothstep(215.0, 240.0, point.y)))
