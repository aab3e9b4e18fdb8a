@tool
extends RefCounted
## Meshes of plants, each about 1 m high.

const FOLIAGE := preload("foliage.gdshader")
const BARK := Color("4a3828", 0.0)


static func fir() -> ArrayMesh:
	var random := _seeded()
	var surface := _begin()
	_add_trunk(surface, 0.02, 0.8)
	for tier: int in 11:
		var height := 0.27 + 0.073 * tier
		var reach := 0.25 - 0.02 * tier
		var boughs := 9 - floori(tier / 3.0)
		for bough: int in boughs:
			var out := Vector3.RIGHT.rotated(Vector3.UP, TAU * (bough + 0.5 * random.randf()) / boughs + tier)
			var side := out.cross(Vector3.UP) * reach * 0.3
			var root := Vector3.UP * height
			var tip := root + out * reach * random.randf_range(0.75, 1.15) + Vector3.DOWN * random.randf_range(0.09, 0.14)
			var waist := root.lerp(tip, 0.62) + Vector3.DOWN * 0.035
			for flank: Vector3 in [waist + side, waist - side]:
				_add_face(surface, [root, flank, tip], [Color("14281a"), Color("284826"), Color("4d7238")], out + Vector3.UP)
	return surface.commit()


## A crown of leaves. With no trunk it is a bush.
static func broadleaf(has_trunk: bool) -> ArrayMesh:
	var random := _seeded()
	var surface := _begin()
	var middle := Vector3.UP * (0.64 if has_trunk else 0.2)
	if has_trunk:
		_add_trunk(surface, 0.032, 0.8)
	for clump: int in 18:
		var centre := middle + _direction(random) * 0.24
		for leaf: int in 110 if has_trunk else 40:
			var out := _direction(random)
			var place := centre + out * random.randf_range(0.08, 0.14)
			var along := out.cross(_direction(random)).normalized() * (0.036 if has_trunk else 0.06)
			var across := along.cross(out + 0.6 * _direction(random)) * 0.75
			var light := clampf(2.6 * place.distance_to(middle) - 0.4 + 0.2 * out.y + 0.2 * random.randf(), 0.0, 1.0)
			var color := Color("213d1b").lerp(Color("6d9238"), light)
			var facing := out + 4.0 * (place - middle) + 0.6 * Vector3.UP
			_add_face(surface, [place + along, place - along + across, place - along - across], [color, color, color], facing)
	return surface.commit()


static func grass() -> ArrayMesh:
	var random := _seeded()
	var surface := _begin()
	for blade: int in 26:
		var foot := _direction(random) * Vector3(1.3, 0, 1.3)
		var side := (_direction(random) * Vector3(1, 0, 1)).normalized() * 0.05
		var tip := foot + _direction(random) * 0.35 + Vector3.UP * 0.75
		_add_face(surface, [foot - side, foot + side, tip], [Color("476629"), Color("476629"), Color("839a48")], Vector3.UP)
	return surface.commit()


static func _seeded() -> RandomNumberGenerator:
	var random := RandomNumberGenerator.new()
	random.seed = 3
	return random


static func _begin() -> SurfaceTool:
	var material := ShaderMaterial.new()
	material.shader = FOLIAGE
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	surface.set_material(material)
	return surface


static func _direction(random: RandomNumberGenerator) -> Vector3:
	return Vector3(random.randfn(), random.randfn(), random.randfn()).normalized()


static func _add_trunk(surface: SurfaceTool, radius: float, height: float) -> void:
	for side: int in 7:
		var left := Vector3(radius, -0.1, 0).rotated(Vector3.UP, TAU * side / 7.0)
		var right := left.rotated(Vector3.UP, TAU / 7.0)
		_add_face(surface, [left, right, Vector3.UP * height], [BARK, BARK, BARK], (left + right) * Vector3(1, 0, 1))


static func _add_face(surface: SurfaceTool, corners: PackedVector3Array, colors: PackedColorArray, up: Vector3) -> void:
	surface.set_normal(up.normalized())
	for corner: int in 3:
		surface.set_color(colors[corner])
		surface.add_vertex(corners[corner])
