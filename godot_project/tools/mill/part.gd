extends RefCounted
## What the parts share: ways to hang meshes and colliders under a node. Each part has a `build` that returns its root.

const Layout := preload("layout.gd")
const Palette := preload("palette.gd")
const Solids := preload("solids.gd")
const PAINT := preload("res://samples/mill/look/paint.tres")


static func add_node(parent: Node, node: Node3D, node_name: String, frame := Transform3D()) -> Node3D:
	node.name = node_name
	node.transform = frame
	parent.add_child(node, true)
	return node


## A mesh with no lightmap is lit by the probes.
static func add_mesh(parent: Node, mesh_name: String, solids: Solids, material: Material = PAINT) -> MeshInstance3D:
	var instance := MeshInstance3D.new()
	instance.mesh = solids.to_mesh(material)
	if not solids.texels_a_metre:
		instance.gi_mode = GeometryInstance3D.GI_MODE_DYNAMIC
	return add_node(parent, instance, mesh_name)


static func add_shape(body: Node, shape_name: String, shape: Shape3D, frame := Transform3D()) -> void:
	var collider := CollisionShape3D.new()
	collider.shape = shape
	add_node(body, collider, shape_name, frame)


static func add_box_shape(body: Node, shape_name: String, center: Vector3, size: Vector3, turn := Basis()) -> void:
	var box := BoxShape3D.new()
	box.size = size
	add_shape(body, shape_name, box, Transform3D(turn, center))


static func add_hull_shape(body: Node, shape_name: String, points: PackedVector3Array) -> void:
	var hull := ConvexPolygonShape3D.new()
	hull.points = points
	add_shape(body, shape_name, hull)


static func at(position: Vector3, turn := 0.0) -> Transform3D:
	return Transform3D(Basis(Vector3.UP, turn), position)
