extends "../mill/part.gd"
## What the sea's parts share. Each has a `build` that returns its root.

const Island := preload("island.gd")
const Paints := preload("paints.gd")
const Shapes := preload("shapes.gd")
const SEA_PAINT := preload("res://samples/buoyancy_sea/look/paint.tres")


static func add_shapes(parent: Node, mesh_name: String, shapes: Shapes) -> MeshInstance3D:
	return add_mesh(parent, mesh_name, shapes, SEA_PAINT)


## A frame whose y points along `axis`.
static func along(position: Vector3, axis: Vector3) -> Transform3D:
	return Transform3D(Basis(Quaternion(Vector3.UP, axis.normalized())), position)


static func mirrored(point: Vector3) -> Vector3:
	return point * Vector3(-1, 1, 1)


## Points along `curve(t)`, with x times `side`.
static func trace(curve: Callable, from: float, to: float, steps: int, side := 1.0) -> Array[Vector3]:
	var points: Array[Vector3] = []
	for step: int in steps + 1:
		points.append(curve.call(lerpf(from, to, float(step) / steps)) * Vector3(side, 1, 1))
	return points


## Writes the mesh that a boat's floater uses.
static func save_hull(shapes: Shapes, boat: String) -> void:
	var path := "res://samples/buoyancy_sea/parts/%s_hull.res" % boat
	if ResourceSaver.save(shapes.to_mesh(null), path, ResourceSaver.FLAG_COMPRESS):
		push_error("Cannot write %s." % path)


## Draws a mesh at each of the places. It fills the buffer itself, which also works with no renderer.
static func add_copies(parent: Node, copies_name: String, mesh: Mesh, places: Array[Transform3D]) -> GeometryInstance3D:
	var buffer := PackedFloat32Array()
	for place: Transform3D in places:
		for row: int in 3:
			buffer.append_array([place.basis.x[row], place.basis.y[row], place.basis.z[row], place.origin[row]])
		var light := randf_range(0.82, 1.0)
		buffer.append_array([light, light, light, 1.0])
	var instance := MultiMeshInstance3D.new()
	instance.multimesh = MultiMesh.new()
	instance.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	instance.multimesh.use_colors = true
	instance.multimesh.mesh = mesh
	instance.multimesh.instance_count = places.size()
	instance.multimesh.buffer = buffer
	return add_node(parent, instance, copies_name)


## Boulders of a few shapes, each about a metre across before its place scales it.
static func add_boulders(parent: Node, places: Array[Transform3D], is_solid: bool) -> void:
	for kind: int in 4:
		var shapes := Shapes.new()
		var corners := shapes.add_rock(Transform3D(), Vector3(1.15, 0.8, 1.0), Palette.vary(Paints.ROCK))
		var share := places.slice(kind, places.size(), 4)
		add_copies(parent, "Boulders", shapes.to_mesh(SEA_PAINT), share)
		for place: Transform3D in share if is_solid else []:
			add_hull_shape(parent, "Boulder", place * corners)


static func tumbled(position: Vector3, size: float) -> Transform3D:
	var turn := Basis.from_euler(Vector3(randf_range(-0.6, 0.6), randf() * TAU, randf_range(-0.6, 0.6)))
	return Transform3D(turn * size, position)
