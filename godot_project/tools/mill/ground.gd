extends RefCounted
## The height and the colour of the land at any point.

const Layout := preload("layout.gd")
const Palette := preload("palette.gd")
const PLATEAU := 6.0
const BED := -0.75

var _noise := FastNoiseLite.new()
var _course := Layout.stream_curve()


func height(point: Vector2) -> float:
	if absf(point.x) <= Layout.POND.end.x and absf(point.y) <= Layout.POND.end.z:
		return BED
	var wildness := smoothstep(7.0, 14.0, point.distance_to(Vector2(2, -2)))
	var land := Layout.YARD_LEVEL + noise(point, 0.25) * (0.08 + 0.3 * wildness)
	land -= 0.35 * smoothstep(4.0, 7.0, point.y)
	land -= 6.0 * smoothstep(44.0, 85.0, -point.y)
	land += PLATEAU * smoothstep(0.3, 2.0, depth_in_cliff(point))
	return lerpf(BED + 0.1 * noise(point, 0.8), land, smoothstep(-0.9, 0.7, distance_to_stream(point)))


func on_surface(point: Vector2) -> Vector3:
	return Vector3(point.x, height(point), point.y)


func normal(point: Vector2) -> Vector3:
	var along_x := height(point + Vector2(0.25, 0)) - height(point - Vector2(0.25, 0))
	var along_z := height(point + Vector2(0, 0.25)) - height(point - Vector2(0, 0.25))
	return Vector3(-along_x, 0.5, -along_z).normalized()


func color(point: Vector2) -> Color:
	var tint := grass_color(point).lerp(Palette.EARTH, wear(point))
	tint = tint.lerp(Color(Palette.WET_ROCK, 1.0), smoothstep(0.7, 0.45, normal(point).y))
	return tint.lerp(Palette.SILT, smoothstep(0.35, -0.1, distance_to_stream(point)))


func grass_color(point: Vector2) -> Color:
	var green := Palette.GRASS.lerp(Palette.DRY_GRASS, smoothstep(-0.3, 0.6, noise(point, 0.22)))
	# A dark near bank frames the picture.
	return green.lerp(Palette.SHADED_GRASS, 0.75 * smoothstep(6.0, 10.0, point.y))


## 1 on the path, and 0 off it.
func wear(point: Vector2) -> float:
	return smoothstep(1.1, 0.5, Layout.distance_to_line(point, Layout.PATH) + 0.3 * noise(point, 0.9))


## Negative in the water.
func distance_to_stream(point: Vector2) -> float:
	var nearest := _course.get_closest_point(Vector3(point.x, 0, point.y))
	var half_width := lerpf(2.0, 2.55, smoothstep(-2.0, 5.0, point.y))
	var to_channel := point.distance_to(Vector2(nearest.x, nearest.z)) - half_width + 0.25 * noise(point, 0.5)
	var to_weir_pool := point.distance_to(Vector2(clampf(point.x, -2.0, 2.0), 4.6)) - 2.2
	return maxf(minf(to_channel, to_weir_pool), -10.5 - point.x + 0.15 * pow(maxf(point.y, 2.0) - 5.2, 2.0))


func depth_in_cliff(point: Vector2) -> float:
	if Geometry2D.is_point_in_polygon(point, PackedVector2Array(Layout.CLIFF)):
		return Layout.distance_to_line(point, Layout.CLIFF)
	return 0.0


func noise(point: Vector2, waves_a_metre: float) -> float:
	return _noise.get_noise_2dv(point * waves_a_metre * 60.0)
