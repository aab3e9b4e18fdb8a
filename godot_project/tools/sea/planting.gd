extends "part.gd"
## Woods on the hill, bushes below them, and grass on the dunes.

const Plants := preload("res://samples/common/plants.gd")
const Village := preload("village.gd")

var _island := Island.new()
var _woods := FastNoiseLite.new()


func build() -> Node3D:
	var root := Node3D.new()
	_woods.frequency = 0.017
	add_copies(root, "Firs", Plants.fir(), _sow(300, Vector2(10, 60), Vector2(8, 14), -0.08))
	add_copies(root, "Trees", Plants.broadleaf(true), _sow(75, Vector2(3.5, 16), Vector2(7, 11), -0.6))
	add_copies(root, "Bushes", Plants.broadleaf(false), _sow(130, Vector2(2.6, 14), Vector2(2.0, 4.0), -1.0))
	var grass := add_copies(root, "Grass", Plants.grass(), _sow(2600, Vector2(1.6, 4), Vector2(0.5, 0.9), -1.0))
	grass.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	return root


## Places between two heights, of between two sizes, where the woods are thicker than `thickness`.
func _sow(count: int, heights: Vector2, sizes: Vector2, thickness: float) -> Array[Transform3D]:
	var places: Array[Transform3D] = []
	while places.size() < count:
		var point := Vector2(randf_range(-165, 165), randf_range(-125, 40))
		var ground := _island.on_surface(point)
		if ground.y < heights.x or ground.y > heights.y or _woods.get_noise_2dv(point) < thickness:
			continue
		if _island.slope_at(point) < 0.65 and not Island.QUAY.grow(2.0).has_point(point) and not Village.covers(point):
			places.append(Transform3D(Basis(Vector3.UP, randf() * TAU) * randf_range(sizes.x, sizes.y), ground))
	return places
