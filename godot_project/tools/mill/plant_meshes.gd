extends RefCounted
## One of each plant, about a metre in size, to be tinted and repeated. Alpha is how much a vertex sways.

const Solids := preload("solids.gd")
const FOLIAGE := preload("res://samples/mill/look/foliage.tres")


## A ball of leaves that is shaded as one soft shape.
static func leaves(count: int, leaf_size: float) -> Mesh:
	var solids := Solids.new()
	var core: Array[Vector2] = [Vector2(0, -0.7), Vector2(0.6, -0.4), Vector2(0.7, 0.15), Vector2(0.4, 0.6)]
	solids.add_turned(Transform3D(), core + ([Vector2(0, 0.7)] as Array[Vector2]), Color(0.55, 0.55, 0.55, 0.0), 7)
	for leaf: int in count:
		var outward := Vector3(randfn(0, 1), randfn(0, 1) + 0.25, randfn(0, 1)).normalized()
		var center := outward * randf_range(0.7, 1.05)
		var facing := (outward + Vector3(randfn(0, 1), randfn(0, 1), randfn(0, 1)) * 0.45).normalized()
		var along := facing.cross(Vector3(randfn(0, 1), randfn(0, 1), randfn(0, 1))).normalized()
		along *= leaf_size * randf_range(0.12, 0.19)
		var across := facing.cross(along) * 0.6
		var light := 0.78 + 0.16 * outward.y + randf_range(-0.07, 0.07)
		var corners := [center - along, center + across, center + along, center - across]
		solids.add_polygon(corners, outward.lerp(facing, 0.3), Color(light, light, light, 0.5))
	return solids.to_mesh(FOLIAGE)


static func pine(tiers: int, boughs: int) -> Mesh:
	var solids := Solids.new()
	solids.add_log(Vector3.DOWN * 0.1, Vector3.UP * 0.5, 0.022, Color(0.7, 0.35, 0.3, 0.0))
	for tier: int in tiers:
		var rise := float(tier) / tiers
		var top := Vector3.UP * minf(0.14 + 0.8 * rise + 1.7 / tiers, 1.03)
		var twist := randf() * TAU
		for bough: int in boughs:
			var outward := Vector3.RIGHT.rotated(Vector3.UP, twist + TAU * bough / boughs)
			var reach := (0.25 * (1.0 - rise) + 0.025) * randf_range(0.8, 1.15)
			var tip := outward * reach + Vector3.UP * (0.1 + 0.84 * rise + randf_range(-0.015, 0.015))
			var waist := top.lerp(tip, 0.68) + Vector3.DOWN * 0.022
			var across := outward.cross(Vector3.UP) * reach * 2.7 / boughs
			var colors := [Color(0.5, 0.5, 0.55, 0.0), Color(0.7, 0.7, 0.72, 0.2), Color(1, 1, 0.9, 0.5)]
			var normal := outward + Vector3.UP * 0.8
			for side: int in [-1, 1]:
				var normals := [normal, normal + across.normalized() * side * 0.5, normal]
				solids.add_blended([top, waist + across * side, tip], normals, colors)
	return solids.to_mesh(FOLIAGE)


static func grass() -> Mesh:
	var solids := Solids.new()
	for blade: int in 9:
		var outward := Vector3.RIGHT.rotated(Vector3.UP, randf() * TAU)
		var foot := outward * randf() * 0.55
		var across := Vector3.RIGHT.rotated(Vector3.UP, randf() * TAU) * 0.075
		var tip := foot + outward * randf() * 0.45 + Vector3.UP * randf_range(0.55, 1.0)
		var root := Color(0.72, 0.72, 0.72, 0.0)
		var normals := [Vector3.UP, Vector3.UP, Vector3.UP]
		solids.add_blended([foot - across, foot + across, tip], normals, [root, root, Color.WHITE])
	return solids.to_mesh(FOLIAGE)


static func reeds() -> Mesh:
	var solids := Solids.new()
	for blade: int in 14:
		_add_blade(solids, randf_range(0.6, 1.0), randf_range(0.1, 0.45), 0.02, Color("7f9c48"))
	for stalk: int in 3:
		var tip := _add_blade(solids, randf_range(1.0, 1.2), 0.12, 0.009, Color("9aa050"))
		solids.add_log(tip + Vector3.DOWN * 0.2, tip + Vector3.DOWN * 0.05, 0.022, Color("6b3f24"))
	return solids.to_mesh(FOLIAGE)


static func fern() -> Mesh:
	var solids := Solids.new()
	for frond: int in 16:
		_add_blade(solids, randf_range(0.35, 0.75), randf_range(0.5, 1.0), 0.075, Color.WHITE)
	return solids.to_mesh(FOLIAGE)


static func lily_pad() -> Mesh:
	var solids := Solids.new()
	var rim := range(9).map(func(step: int) -> Vector3: return Vector3.RIGHT.rotated(Vector3.UP, step * 0.72))
	solids.add_polygon([Vector3.ZERO] + rim, Vector3.UP, Color(1, 1, 1, 0.3))
	return solids.to_mesh(FOLIAGE)


static func flowers() -> Mesh:
	var solids := Solids.new()
	for flower: int in 6:
		var center := Vector3(randfn(0, 1) * 0.4, randf_range(0.7, 1.1), randfn(0, 1) * 0.4)
		var facing := Vector3(randfn(0, 1) * 0.5, 1, randfn(0, 1) * 0.5).normalized()
		var petal := facing.cross(Vector3.RIGHT) * 0.12
		var corners := range(5).map(func(step: int) -> Vector3: return center + petal.rotated(facing, TAU * step / 5.0))
		solids.add_polygon(corners, Vector3.UP, Color.WHITE)
	return solids.to_mesh(FOLIAGE)


## Returns its tip.
static func _add_blade(solids: Solids, height: float, droop: float, width: float, color: Color) -> Vector3:
	var outward := Vector3.RIGHT.rotated(Vector3.UP, randf() * TAU)
	var across := outward.cross(Vector3.UP) * width
	var foot := outward * randf() * 0.16
	var knee := foot + outward * droop * 0.4 + Vector3.UP * height * minf(0.55 + droop * 0.6, 1.05)
	var tip := foot + outward * droop + Vector3.UP * height
	var normal := Vector3.UP + outward * 0.4
	var colors := [Color(color * 0.5, 0.0), Color(color * 0.85, 0.5), Color(color, 1.0)]
	var normals := [normal, normal, normal, normal]
	solids.add_blended([foot, knee - across, tip, knee + across], normals, [colors[0], colors[1], colors[2], colors[1]])
	return tip
