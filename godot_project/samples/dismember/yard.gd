@tool
extends Node3D
## Sets a palisade with pennants round the yard, and a wood behind it.

const RADIUS := 14.5
const LOGS := 300
const PENNANTS := 180
const PINES := 170
const PENNANT_COLORS: Array[Color] = [Color("d8452f"), Color("f3c34a"), Color("3a68c0"), Color("f4efe2")]

var _random := RandomNumberGenerator.new()


func _ready() -> void:
	_random.seed = 3
	var logs := _add_copies(_cone(0.16, 0.16, 1.0, 7), LOGS)
	var tips := _add_copies(_cone(0.16, 0.0, 0.34, 7), LOGS)
	for index: int in LOGS:
		var height := 3.3 if index % 10 == 0 else _random.randf_range(1.9, 2.2)
		var foot := _on_ring(float(index) / LOGS, RADIUS)
		_place(logs, index, foot.translated(Vector3.UP * height / 2.0).scaled_local(Vector3(1, height, 1)), "8a6240")
		_place(tips, index, foot.translated(Vector3.UP * (height + 0.17)), "cfa873")
	_add_pennants()
	_add_pines()


func _add_pennants() -> void:
	var triangle := PrismMesh.new()
	triangle.size = Vector3(0.46, 0.5, 0.01)
	var pennants := _add_copies(triangle, PENNANTS)
	for index: int in PENNANTS:
		var sag := (index % 6 + 0.5) / 6.0 * PI
		var place := _on_ring((index + 0.5) / PENNANTS, RADIUS - 0.22).translated(Vector3.UP * (3.0 - 0.45 * sin(sag)))
		_place(pennants, index, place.rotated_local(Vector3.BACK, PI - 0.4 * cos(sag)), PENNANT_COLORS[index % 4])


func _add_pines() -> void:
	var tiers := _add_copies(_cone(1.0, 0.0, 1.7, 8), PINES * 4)
	for pine: int in PINES:
		var foot := _on_ring(float(pine) / PINES, _random.randf_range(20.0, 38.0))
		var size := _random.randf_range(1.1, 2.1)
		var green := Color("27523a").lerp(Color("55803a"), _random.randf())
		for tier: int in 4:
			var place := foot.translated(Vector3.UP * size * (1.0 + 0.72 * tier))
			_place(tiers, pine * 4 + tier, place.scaled_local(Vector3.ONE * size * (1.15 - 0.2 * tier)), green)


func _on_ring(turns: float, radius: float) -> Transform3D:
	return Transform3D(Basis(), Vector3.BACK * radius).rotated(Vector3.UP, TAU * turns)


func _place(copies: MultiMesh, index: int, place: Transform3D, color: Color) -> void:
	copies.set_instance_transform(index, place)
	copies.set_instance_color(index, color.darkened(_random.randf() * 0.2))


func _cone(bottom: float, top: float, height: float, sides: int) -> CylinderMesh:
	var cone := CylinderMesh.new()
	cone.bottom_radius = bottom
	cone.top_radius = top
	cone.height = height
	cone.radial_segments = sides
	cone.rings = 0
	return cone


func _add_copies(mesh: PrimitiveMesh, count: int) -> MultiMesh:
	var material := StandardMaterial3D.new()
	material.vertex_color_use_as_albedo = true
	material.vertex_color_is_srgb = true
	mesh.material = material
	var node := MultiMeshInstance3D.new()
	node.multimesh = MultiMesh.new()
	node.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	node.multimesh.use_colors = true
	node.multimesh.mesh = mesh
	node.multimesh.instance_count = count
	add_child(node)
	return node.multimesh
