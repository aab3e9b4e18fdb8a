extends RefCounted
## Ways to hang meshes and colliders under a node.

const Layout := preload("layout.gd")


static func add(parent: Node, node: Node, node_name: String, frame := Transform3D()) -> Node:
	node.name = node_name
	if node is Node3D:
		(node as Node3D).transform = frame
	parent.add_child(node, true)
	return node


static func add_mesh(
	parent: Node, mesh_name: String, mesh: Mesh, gi_mode := GeometryInstance3D.GI_MODE_STATIC
) -> MeshInstance3D:
	var instance := MeshInstance3D.new()
	instance.mesh = mesh
	instance.gi_mode = gi_mode
	instance.layers = Layout.INDOOR_LAYER
	return add(parent, instance, mesh_name)


static func add_shape(body: Node, frame: Transform3D, shape: Shape3D) -> void:
	var collider := CollisionShape3D.new()
	collider.shape = shape
	add(body, collider, "Shape", frame)


static func add_box_shape(body: Node, frame: Transform3D, size: Vector3) -> void:
	var box := BoxShape3D.new()
	box.size = size
	add_shape(body, frame, box)
