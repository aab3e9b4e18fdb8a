@tool
extends RefCounted
## Adds simple parts to a node. Under a physics body they also get collision.


static func paint(color: Color, roughness := 0.8, metallic := 0.0) -> StandardMaterial3D:
	var material := StandardMaterial3D.new()
	material.albedo_color = color
	material.roughness = roughness
	material.metallic = metallic
	return material


static func shaded(shader: Shader, parameters: Dictionary[StringName, Variant]) -> ShaderMaterial:
	var material := ShaderMaterial.new()
	material.shader = shader
	for parameter: StringName in parameters:
		material.set_shader_parameter(parameter, parameters[parameter])
	return material


## A box between two corners. With no material, it is not drawn.
static func box(parent: Node3D, from: Vector3, to: Vector3, material: Material) -> void:
	var mesh := BoxMesh.new()
	mesh.size = (to - from).abs()
	var shape := BoxShape3D.new()
	shape.size = mesh.size
	part(parent, mesh, shape, Transform3D(Basis.IDENTITY, (from + to) / 2.0), material)


static func rod(parent: Node3D, from: Vector3, to: Vector3, radius: float, material: Material) -> void:
	var mesh := CylinderMesh.new()
	mesh.top_radius = radius
	mesh.bottom_radius = radius
	mesh.height = from.distance_to(to)
	mesh.radial_segments = 16
	mesh.rings = 0
	var shape := CylinderShape3D.new()
	shape.radius = radius
	shape.height = mesh.height
	var turn := Basis(Quaternion(Vector3.UP, from.direction_to(to)))
	part(parent, mesh, shape, Transform3D(turn, (from + to) / 2.0), material)


static func ball(parent: Node3D, centre: Vector3, radius: float, material: Material) -> void:
	var mesh := SphereMesh.new()
	mesh.radius = radius
	mesh.height = 2.0 * radius
	mesh.radial_segments = 16
	mesh.rings = 8
	var shape := SphereShape3D.new()
	shape.radius = radius
	part(parent, mesh, shape, Transform3D(Basis.IDENTITY, centre), material)


static func part(parent: Node3D, mesh: Mesh, shape: Shape3D, place: Transform3D, material: Material) -> void:
	if material:
		var instance := MeshInstance3D.new()
		instance.mesh = mesh
		instance.material_override = material
		instance.transform = place
		parent.add_child(instance)
	if parent is PhysicsBody3D:
		var collision := CollisionShape3D.new()
		collision.shape = shape
		collision.transform = place
		parent.add_child(collision)


## Draws a mesh at each of the places, in one call.
static func scatter(parent: Node3D, mesh: Mesh, places: Array[Transform3D]) -> MultiMeshInstance3D:
	var instance := MultiMeshInstance3D.new()
	instance.multimesh = MultiMesh.new()
	instance.multimesh.transform_format = MultiMesh.TRANSFORM_3D
	instance.multimesh.use_colors = true
	instance.multimesh.mesh = mesh
	instance.multimesh.instance_count = places.size()
	for index: int in places.size():
		instance.multimesh.set_instance_transform(index, places[index])
		instance.multimesh.set_instance_color(index, Color.WHITE)
	parent.add_child(instance)
	return instance
