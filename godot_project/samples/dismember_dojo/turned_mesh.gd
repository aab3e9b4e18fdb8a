@tool
extends PrimitiveMesh
## What a profile of radii and heights sweeps round the y axis: a pot, or a length of bamboo.

const SIDES := 20

@export var profile := PackedVector2Array():
	set(points):
		profile = points
		request_update()


func _create_mesh_array() -> Array:
	var tool := SurfaceTool.new()
	tool.begin(Mesh.PRIMITIVE_TRIANGLES)
	for ring: int in profile.size() - 1:
		for side: int in SIDES:
			for step: Vector2i in [Vector2i(0, 0), Vector2i(0, 1), Vector2i.ONE, Vector2i.ZERO, Vector2i.ONE, Vector2i(1, 0)]:
				var point := profile[ring + step.x]
				var across := Vector2.from_angle(TAU * ((side + step.y) % SIDES) / SIDES) * point.x
				tool.add_vertex(Vector3(across.x, point.y, across.y))
	tool.index()
	tool.generate_normals()
	return tool.commit_to_arrays() if profile else BoxMesh.new().get_mesh_arrays()
