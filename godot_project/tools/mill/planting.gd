extends "part.gd"
## Decides where trees, bushes, grass and reeds grow.

const Ground := preload("ground.gd")
const House := preload("house.gd")
const PlantMeshes := preload("plant_meshes.gd")
const PINE := Color("35695a")
const BUSH := Color("558a45")
const AMBER := Color("f09a32")
const RUST := Color("d9602c")
const GERANIUM := Color("ff5a64")
const BLOSSOMS: Array[Color] = [Color("fff3dc"), Color("ffd04d"), Color("c59cff")]
## The x and z of a tree, and its height.
const PINES: Array[Vector3] = [
	Vector3(-13.4, -3.6, 5.5), Vector3(-16.0, -1.2, 7.0), Vector3(-12.2, -6.5, 5.4), Vector3(-18.5, 1.0, 6.0),
	Vector3(-15.5, -7.0, 7.0), Vector3(-19.0, -5.0, 8.0), Vector3(-4.6, -9.5, 7.5), Vector3(-5.8, -13.0, 7.5),
	Vector3(1.5, -14.5, 8.5), Vector3(3.8, -16.5, 7.0), Vector3(-14.5, 6.5, 6.0), Vector3(-10.6, -12.0, 3.6),
]
const BROADLEAVES: Array[Vector3] = [Vector3(14.9, -8.5, 7.2), Vector3(-9.4, -5.8, 3.9), Vector3(6.6, -11.0, 5.8)]
## The middle of a bush, and its radius.
const BUSHES: Array[Vector4] = [
	Vector4(8.0, 1.1, -5.9, 0.8), Vector4(8.2, 1.0, -9.0, 0.9), Vector4(8.3, 1.0, 0.2, 0.5),
	Vector4(14.8, 1.0, -11.4, 1.1), Vector4(-4.1, 1.3, -0.4, 0.6), Vector4(-12.0, 7.6, -1.2, 0.8),
	Vector4(-7.6, 7.3, -3.2, 0.7), Vector4(-11.6, 4.2, 2.4, 0.7), Vector4(-6.2, 3.2, 0.0, 0.5),
	Vector4(-5.0, 4.5, -3.6, 0.8), Vector4(-11.1, 2.4, 4.2, 0.6), Vector4(-6.6, 0.6, 9.6, 0.9),
	Vector4(-8.4, 0.7, 8.9, 0.9), Vector4(-11.0, 0.9, 7.0, 1.1), Vector4(-3.0, 2.2, -3.6, 0.7),
	Vector4(-3.2, 0.5, 11.0, 0.8), Vector4(3.6, 1.0, -2.9, 0.4), Vector4(14.6, 1.0, -1.5, 0.8),
]
## The middles of the reed beds.
const REEDS: Array[Vector2] = [
	Vector2(-3.4, 8.1), Vector2(-0.7, 8.4), Vector2(2.6, 8.8), Vector2(9.0, 2.3), Vector2(-4.4, 3.7),
	Vector2(10.4, 7.1), Vector2(-7.6, 7.9), Vector2(9.8, -1.4), Vector2(13.4, -7.5), Vector2(9.4, -10.0),
]
## Ivy climbs from each first point to the second.
const IVY: Array[Vector3] = [
	Vector3(7.05, 0.9, -3.55), Vector3(7.1, 3.3, -3.4), Vector3(7.2, 3.4, -3.1), Vector3(6.2, 3.55, -3.15),
	Vector3(3.3, 4.0, -2.7), Vector3(3.25, 5.7, -2.7), Vector3(3.2, 4.0, -2.6), Vector3(2.5, 4.05, -2.6),
	Vector3(-6.7, 3.3, -0.45), Vector3(-6.8, 4.9, -0.5), Vector3(-4.3, 2.4, -0.4), Vector3(-4.6, 3.9, -0.45),
	Vector3(2.3, 0.3, 3.1), Vector3(3.2, 0.9, 3.05), Vector3(-3.4, 0.3, 3.1), Vector3(-2.7, 0.9, 3.1),
]
const LILY_BEDS: Array[Vector2] = [Vector2(-2.6, 3.9), Vector2(2.2, 3.8), Vector2(-1.6, 7.6), Vector2(-5.2, 7.2)]

var _root := Node3D.new()
var _ground := Ground.new()
var _buffers: Dictionary[String, PackedFloat32Array] = {}


func build() -> Node3D:
	_plant_trees()
	_plant_forest()
	_plant_bushes()
	_plant_meadow()
	_plant_reeds()
	_plant_ivy()
	_plant_window_boxes()
	_plant_on_rocks()
	_add_all("Pines", PlantMeshes.pine(11, 9), true)
	_add_all("Forest", PlantMeshes.pine(5, 6), false)
	_add_all("Leaves", PlantMeshes.leaves(190, 1.0), true)
	_add_all("Ivy", PlantMeshes.leaves(42, 2.0), false)
	_add_all("Lilies", PlantMeshes.lily_pad(), false)
	_add_all("Grass", PlantMeshes.grass(), false)
	_add_all("Flowers", PlantMeshes.flowers(), false)
	_add_all("Ferns", PlantMeshes.fern(), false)
	_add_all("Reeds", PlantMeshes.reeds(), false)
	return _root


func _plant_trees() -> void:
	for pine: Vector3 in PINES:
		_plant("Pines", _ground.on_surface(Vector2(pine.x, pine.y)), pine.z, Palette.vary(PINE))
	var wood := Solids.new()
	for tree: Vector3 in BROADLEAVES:
		var foot := _ground.on_surface(Vector2(tree.x, tree.y))
		var fork := foot + Vector3(-0.04, 0.38, 0.02) * tree.z
		wood.add_log(foot + Vector3.DOWN * 0.3, fork, tree.z * 0.05, Palette.TIMBER, 0.6)
		for bough: int in 18:
			var rise := bough / 17.0
			var outward := Vector3.RIGHT.rotated(Vector3.UP, bough * 2.4) * 0.3 * sqrt(1.02 - rise * rise)
			outward *= randf_range(0.7, 1.4)
			var tip := fork + (outward + Vector3.UP * (0.14 + 0.38 * rise)) * tree.z
			wood.add_log(fork + Vector3.DOWN * 0.1, tip, tree.z * 0.02, Palette.TIMBER, 0.3)
			_plant("Leaves", tip, tree.z * randf_range(0.1, 0.16), Palette.vary(RUST.lerp(AMBER, rise + 0.2)))
	add_mesh(_root, "Trunks", wood).gi_mode = GeometryInstance3D.GI_MODE_DISABLED


func _plant_forest() -> void:
	for attempt: int in 1100:
		var point := Vector2(randf_range(-75, 35), randf_range(-88, -17))
		if _ground.distance_to_stream(point) < 2.0:
			continue
		if _ground.noise(point, 0.07) > -0.05 and (_ground.depth_in_cliff(point) == 0.0 or randf() < 0.3):
			_plant("Forest", _ground.on_surface(point), randf_range(3.0, 5.5), Palette.vary(PINE))


func _plant_bushes() -> void:
	for bush: Vector4 in BUSHES:
		for clump: int in 3:
			var offset := Vector3.RIGHT.rotated(Vector3.UP, randf() * TAU) * bush.w * 0.7 * mini(clump, 1)
			var radius := bush.w * (0.6 if clump else 0.85)
			_plant("Leaves", Vector3(bush.x, bush.y, bush.z) + offset, radius, Palette.vary(BUSH, 0.2))


func _plant_meadow() -> void:
	for attempt: int in 9000:
		var point := Vector2(randf_range(-14, 17), randf_range(-11.5, 12))
		var is_built_on := Layout.BUILDINGS.has_point(point) or (absf(point.x) < 3.7 and absf(point.y) < 3.2)
		var is_bare := _ground.wear(point) > 0.35 or _ground.distance_to_stream(point) < 0.2
		if is_built_on or is_bare or (point.y < -3.0 and point.x < 7.0):
			continue
		var foot := _ground.on_surface(point)
		var lushness := smoothstep(-0.4, 0.5, _ground.noise(point, 0.6))
		var color := Palette.vary(Palette.shade(_ground.grass_color(point), 1.15), 0.1)
		_plant("Grass", foot, lerpf(0.16, 0.42, lushness), color)
		if randf() < 0.22 * smoothstep(0.1, 0.5, _ground.noise(point + Vector2(40, 0), 0.4)):
			_plant("Flowers", foot, 0.38, BLOSSOMS.pick_random())
		if randf() < 0.025 * lushness:
			_plant("Ferns", foot, randf_range(0.6, 0.9), Palette.vary(BUSH))


func _plant_reeds() -> void:
	for bed: Vector2 in REEDS:
		for clump: int in 6:
			var foot := _ground.on_surface(bed + Vector2(randfn(0, 0.4), randfn(0, 0.16)))
			_plant("Reeds", Vector3(foot.x, maxf(foot.y, -0.15), foot.z), randf_range(0.8, 1.3), Color.WHITE)
	for bed: Vector2 in LILY_BEDS:
		for pad: int in 7:
			var point := Vector3(bed.x + randfn(0, 0.45), 0.02, bed.y + randfn(0, 0.22))
			_plant("Lilies", point, randf_range(0.11, 0.2), Palette.vary(BUSH * 1.2))


func _plant_ivy() -> void:
	for stem: int in range(0, IVY.size(), 2):
		for tuft: int in ceili(IVY[stem].distance_to(IVY[stem + 1]) * 7.0):
			var point := IVY[stem].lerp(IVY[stem + 1], randf()) + Vector3(randfn(0, 0.13), randfn(0, 0.1), 0)
			_plant("Ivy", point, randf_range(0.16, 0.26), Palette.vary(BUSH, 0.2))


func _plant_window_boxes() -> void:
	for window: Vector3 in House.WINDOWS.values():
		for tuft: int in 7:
			var point := window + Vector3((tuft - 3) * 0.16, randf_range(-0.7, -0.6), 0.3)
			_plant("Ivy", point, 0.12, Palette.vary(BUSH * 1.2))
			_plant("Ivy", point + Vector3(randfn(0, 0.04), 0.04, 0.1), 0.06, GERANIUM)


## Greens the level faces of the cliff, and hangs creepers from them, clear of the cascade.
func _plant_on_rocks() -> void:
	var rocks := (load("res://samples/mill/parts/rocks.scn") as PackedScene).instantiate()
	var to_cascade := Layout.cascade().inverse()
	for mesh_name: String in ["Cliff", "Cascade"]:
		var corners := (rocks.get_node(mesh_name) as MeshInstance3D).mesh.get_faces()
		for first: int in range(0, corners.size(), 3):
			var sides: Array[Vector3] = [corners[first + 2] - corners[first], corners[first + 1] - corners[first]]
			var area := sides[0].cross(sides[1]) / 2.0
			for tuft: int in int(area.y * 5.0 + randf()) if area.normalized().y > 0.85 else 0:
				var point := corners[first] + sides[0].lerp(sides[1], randf()) * sqrt(randf())
				var local := to_cascade * point
				var is_wet := absf(local.x) < 1.6 and local.z > -0.5
				if not is_wet and point.distance_to(Layout.FLUME_START + Vector3(-1.1, -0.3, 0)) > 1.7:
					_plant_on_ledge(point)
	rocks.free()


func _plant_on_ledge(point: Vector3) -> void:
	var luck := randf()
	if luck < 0.1:
		_plant("Ferns", point, randf_range(0.55, 0.9), Palette.vary(BUSH * 1.15))
	elif luck < 0.14:
		var color := RUST if randf() < 0.25 else BUSH
		for tuft: int in 5:
			_plant("Ivy", point + Vector3(randfn(0, 0.15), 0.1 - 0.2 * tuft, 0.09 * tuft), 0.4 - 0.04 * tuft, color)
	else:
		_plant("Grass", point, randf_range(0.25, 0.42), Palette.vary(Palette.DRY_GRASS.lerp(BUSH, 0.5)))


func _plant(kind: String, foot: Vector3, size: float, color: Color) -> void:
	# Round numbers compress well.
	var turn := Basis(Vector3.UP, TAU * (randi() % 16) / 16.0).scaled(Vector3.ONE * size).transposed()
	var values := PackedFloat32Array()
	for row: int in 3:
		values.append_array([turn[row].x, turn[row].y, turn[row].z, foot[row]])
	values.append_array([color.r, color.g, color.b, 1.0])
	var buffer: PackedFloat32Array = _buffers.get_or_add(kind, PackedFloat32Array())
	for value: float in values:
		buffer.append(snappedf(value, 1.0 / 64.0))


func _add_all(kind: String, mesh: Mesh, casts_shadow: bool) -> void:
	var instance := MultiMeshInstance3D.new()
	instance.multimesh = MultiMesh.new()
	instance.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	instance.multimesh.use_colors = true
	instance.multimesh.mesh = mesh
	instance.multimesh.instance_count = floori(_buffers[kind].size() / 16.0)
	instance.multimesh.buffer = _buffers[kind]
	instance.gi_mode = GeometryInstance3D.GI_MODE_DISABLED
	if not casts_shadow:
		instance.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	add_node(_root, instance, kind)
