@tool
extends StaticBody3D
## Rocks, plants, the weir and the bridge. What stands in the river has collision.

const Terrain := preload("terrain.gd")
const Plants := preload("../common/plants.gd")
const Solids := preload("../common/solids.gd")

const WEIR_Z := -45.0
const WEIR_HEIGHT := 0.45
const BRIDGE_Z := -36.0
## Each is its offset from the middle of the bed, its radius and its z.
const BOULDERS: Array[Vector3] = [
	Vector3(-0.9, 0.7, -59.0), Vector3(1.4, 0.85, -54.5), Vector3(-1.5, 0.6, -51.0), Vector3(0.6, 0.75, -40.0),
	Vector3(-1.7, 0.95, -32.0), Vector3(1.3, 0.6, -28.5), Vector3(-0.3, 0.7, -24.5), Vector3(1.5, 0.8, -19.5),
	Vector3(-1.0, 0.65, -15.5), Vector3(0.9, 0.55, -11.5), Vector3(-1.8, 0.9, 49.0), Vector3(1.4, 0.8, 55.0),
	Vector3(-0.5, 0.7, 61.0),
]

@export var terrain: Terrain
@export var rock: Material
@export var wood: Material
@export var masonry: Material
## No tree stands near a child of this node.
@export var viewpoints: Node3D

var _random := RandomNumberGenerator.new()
var _rock_mesh: ArrayMesh
var _rock_corners := PackedVector3Array()
var _rocks: Array[Transform3D] = []


func _ready() -> void:
	_random.seed = 5
	_shape_rock()
	_place_rocks()
	_place_crags()
	Solids.scatter(self, _rock_mesh, _rocks).material_override = rock
	_plant()
	_build_weir()
	_build_bridge()


## A ball with flats cut off it.
func _shape_rock() -> void:
	var cuts: Array[Plane] = []
	for cut: int in 20:
		var out := Vector3(_random.randfn(), _random.randfn(), _random.randfn()).normalized()
		cuts.append(Plane(out, _random.randf_range(0.62, 0.85)))
	var ball := SphereMesh.new()
	ball.radial_segments = 18
	ball.rings = 10
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	var normals := PackedVector3Array()
	var arrays := ball.get_mesh_arrays()
	for corner: Vector3 in arrays[Mesh.ARRAY_VERTEX]:
		corner *= 2.6
		var normal := corner.normalized()
		for cut: Plane in cuts:
			if cut.is_point_over(corner):
				corner *= cut.d / cut.normal.dot(corner)
				normal = cut.normal
		normals.append(normal)
		_rock_corners.append(corner)
	for index: int in arrays[Mesh.ARRAY_INDEX]:
		surface.set_normal(normals[index])
		surface.add_vertex(_rock_corners[index])
	surface.index()
	_rock_mesh = surface.commit()


func _place_rocks() -> void:
	for boulder: Vector3 in BOULDERS:
		_add_rock(terrain.ground_at(Terrain.bed_at(boulder.z).x + boulder.x, boulder.z) + Vector3.UP * 0.25, boulder.y, true)
	for index: int in 16:
		var out := Vector2.from_angle(PI * (index % 8) / 7.0) * (5.2 if index < 8 else 7.5)
		_add_rock(terrain.ground_at(out.x, Terrain.SPRING_Z - 0.9 * out.y), _random.randf_range(1.7, 2.5), index < 8)
	for side: float in [-1.0, 1.0]:
		_add_rock(terrain.ground_at(4.6 * side, Terrain.CLIFF_Z - 1.0), 1.6, true)
		for index: int in 10:
			var foot := _cliff_at(side * (7.0 + 1.3 * index), 13.0)
			_add_rock(terrain.ground_at(foot.x, foot.z + 2.0 + _random.randf()), _random.randf_range(0.9, 2.2), index < 6)
	for attempt: int in 2600:
		var place := terrain.ground_at(_random.randfn(0.0, 14.0), _random.randf_range(-75.0, 75.0))
		var gravel := terrain.gravel_at(place.x, place.z)
		if _slope_at(place) < 1.2 and absf(place.z - Terrain.DAM_Z) > 2.0:
			if gravel > 0.05 and gravel < 0.75:
				_add_rock(place, _random.randf_range(0.15, 0.6), false)
			elif gravel == 0.0 and _random.randf() < 0.06 and not _hides_view(place, 4.0):
				_add_rock(place, _random.randf_range(0.3, 1.3), false)


## Tall rocks that stand out of the cliff, clear of the fall.
func _place_crags() -> void:
	for index: int in 90:
		var x := (7.0 + 60.0 * _random.randf() ** 1.4) * (1.0 if index % 2 == 0 else -1.0)
		var place := _cliff_at(x, _random.randf_range(8.0, 25.0) + 0.4 * absf(x))
		var turn := Basis.from_euler(Vector3(_random.randf(), _random.randf(), _random.randf()) * TAU)
		var size := Vector3(1.1, 2.5, 1.0) * _random.randf_range(1.4, minf(0.26 * absf(x), 3.6))
		_rocks.append(Transform3D(turn.scaled(size), place - Vector3(0.0, 0.5, 0.15) * size))


func _cliff_at(x: float, height: float) -> Vector3:
	var z := Terrain.CLIFF_Z - 5.0
	while terrain.ground_at(x, z).y > height and z < 22.0:
		z += 0.25
	return Vector3(x, minf(height, terrain.ground_at(x, z - 0.25).y), z)


func _add_rock(place: Vector3, radius: float, is_solid: bool) -> void:
	var turn := Basis.from_euler(Vector3(_random.randf(), _random.randf(), _random.randf()) * TAU)
	_rocks.append(Transform3D(turn.scaled(Vector3(1.15, 0.9, 1.1) * radius), place))
	if is_solid:
		var shape := ConvexPolygonShape3D.new()
		shape.points = Transform3D(_rocks[-1].basis, Vector3.ZERO) * _rock_corners
		Solids.part(self, null, shape, Transform3D(Basis.IDENTITY, place), null)


func _plant() -> void:
	var firs := _sow(1300, Vector2(75.0, 170.0), 7.0, 13.0, 9.0)
	Solids.scatter(self, Plants.fir(), firs)
	Solids.scatter(self, Plants.broadleaf(true), _sow(70, Vector2(30.0, 68.0), 5.5, 8.5, 9.0))
	Solids.scatter(self, Plants.broadleaf(false), _sow(170, Vector2(20.0, 70.0), 1.3, 2.8, 3.5))
	var grass := Solids.scatter(self, Plants.grass(), _sow(9000, Vector2(12.0, 70.0), 0.22, 0.42, 0.0))
	grass.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF


## Places for plants on gentle grass, with `room` between them and both the river and the viewpoints.
func _sow(attempts: int, spread: Vector2, smallest: float, tallest: float, room: float) -> Array[Transform3D]:
	var places: Array[Transform3D] = []
	for attempt: int in attempts:
		var z := _random.randf_range(-spread.y, minf(spread.y, 100.0))
		var place := terrain.ground_at(clampf(_random.randfn(0.0, spread.x), -200.0, 200.0), z)
		var gravel := maxf(terrain.gravel_at(place.x, z), terrain.gravel_at(move_toward(place.x, 0.0, 0.7 * room), z))
		var is_clear := absf(place.x - Terrain.bed_at(z).x) > room or z < Terrain.SPRING_Z
		if is_clear and gravel < 0.3 and _slope_at(place) < 0.9 and (room == 0.0 or not _hides_view(place, room)):
			var size := Vector3.ONE * _random.randf_range(smallest, tallest)
			places.append(Transform3D(Basis(Vector3.UP, _random.randf() * TAU).scaled(size), place))
	return places


func _slope_at(place: Vector3) -> float:
	var rise := terrain.ground_at(place.x + 0.5, place.z + 0.5).y - place.y
	return Vector2(rise, terrain.ground_at(place.x + 0.5, place.z - 0.5).y - place.y).length() / sqrt(0.5)


func _hides_view(place: Vector3, room: float) -> bool:
	for viewpoint: Node3D in viewpoints.get_children():
		if place.distance_to(viewpoint.position - viewpoint.basis.z * 0.6 * room) < room:
			return true
	return false


## A body across the river, with its origin on the bed.
func _add_crossing(z: float) -> StaticBody3D:
	var body := StaticBody3D.new()
	body.position = Terrain.bed_at(z)
	body.rotation.y = atan(Terrain.bed_at(z + 0.5).x - Terrain.bed_at(z - 0.5).x)
	add_child(body)
	return body


func _build_weir() -> void:
	var weir := _add_crossing(WEIR_Z)
	Solids.box(weir, Vector3(-3.2, -0.6, -0.4), Vector3(3.2, WEIR_HEIGHT, 0.4), masonry)
	for side: float in [-1.0, 1.0]:
		Solids.box(weir, Vector3(3.0 * side, -0.6, -0.6), Vector3(5.0 * side, 1.75, 0.6), masonry)


func _build_bridge() -> void:
	var bridge := _add_crossing(BRIDGE_Z)
	var timber := Solids.paint(Color("4d3826"))
	for side: float in [-1.0, 1.0]:
		Solids.box(bridge, Vector3(3.7 * side, 0.0, -1.25), Vector3(5.4 * side, 1.75, 1.25), masonry)
	for bay: int in 8:
		var from := _arch(bay / 4.0 - 1.0)
		var to := _arch((bay + 1) / 4.0 - 1.0)
		var deck := StaticBody3D.new()
		deck.position = from
		deck.rotation = Vector3(-atan2(to.y - from.y, to.x - from.x), PI / 2.0, 0.0)
		bridge.add_child(deck)
		Solids.box(deck, Vector3(-1.1, -0.08, 0.0), Vector3(1.1, 0.0, from.distance_to(to)), wood)
		for side: float in [-1.0, 1.0]:
			for rail: Vector2 in [Vector2(-0.18, 0.14), Vector2(0.5, 0.04), Vector2(0.95, 0.06)]:
				var offset := Vector3(0.0, rail.x, side)
				Solids.rod(bridge, from + offset, to + offset, rail.y, timber)
	for post: int in 9:
		for side: float in [-1.0, 1.0]:
			var foot := _arch(post / 4.0 - 1.0) + Vector3.BACK * side
			Solids.box(bridge, foot - Vector3(0.07, 0.3, 0.07), foot + Vector3(0.07, 1.1, 0.07), timber)


func _arch(across: float) -> Vector3:
	return Vector3(5.2 * across, 2.7 - 0.85 * across * across, 0.0)
