@tool
extends PrimitiveMesh
## One pleated sheet. Pleats that overlap would let daylight through to their hidden texels.

const SIZE := Vector2(1.58, 2.42)
const PLEATS := 11
const DEPTH := 0.045
const COLUMNS := 8 * PLEATS


func _create_mesh_array() -> Array:
	var sheet := SurfaceTool.new()
	sheet.begin(Mesh.PRIMITIVE_TRIANGLES)
	for column: int in COLUMNS + 1:
		var across := float(column) / COLUMNS
		var phase := TAU * PLEATS * across
		sheet.set_normal(Vector3(-DEPTH * TAU * PLEATS / SIZE.x * cos(phase), 0, 1).normalized())
		for down: float in [0.0, 1.0]:
			sheet.set_uv2(Vector2(across, down))
			sheet.add_vertex(Vector3((across - 0.5) * SIZE.x, (0.5 - down) * SIZE.y, DEPTH * sin(phase)))
	for column: int in COLUMNS:
		for corner: int in [0, 2, 1, 1, 2, 3]:
			sheet.add_index(2 * column + corner)
	return sheet.commit_to_arrays()
