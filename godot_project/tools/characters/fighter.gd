extends RefCounted
## A fighter of realistic proportions, 1.8 m tall. He faces +z.

const Body := preload("fighter_body.gd")
const Decimator := preload("decimator.gd")
const Field := preload("field.gd")
const Figure := preload("figure.gd")
const Head := preload("fighter_head.gd")
const Moves := preload("fighter_moves.gd")
const FloorMoves := preload("fighter_floor_moves.gd")
const Rig := preload("fighter_rig.gd")
const Shell := preload("shell.gd")

## Each material's colour, roughness, and how far it stands off the sculpted surface.
const MATERIALS: Dictionary[StringName, Array] = {
	&"Skin": ["c8967a", 0.58, 0.0],
	&"Hair": ["2b1e17", 0.7, 0.0],
	&"Eyes": ["ffffff", 0.15, 0.0],
	&"Top": ["8f2a26", 0.9, 0.003],
	&"Trousers": ["474d3c", 0.92, 0.004],
	&"Belt": ["2a1f19", 0.55, 0.007],
	&"Buckle": ["a9a59b", 0.35, 0.011],
	&"Boots": ["3b2a1f", 0.5, 0.001],
	&"Soles": ["191817", 0.85, 0.004],
	&"Wraps": ["ddd6c6", 0.95, 0.002],
}
## Of one half, before the hems are added.
const BODY_FACES := 5520
const HAIR_FACES := 600
const EYE_SIDES := 12
const CELL := 0.007
## The head is meshed with cells this much smaller, from the height NECK up.
const HEAD_DETAIL := 2.8
const NECK := 1.545

var _skeleton := Rig.make_skeleton()
var _surfaces: Dictionary[StringName, SurfaceTool] = {}


class Vertex:
	var point: Vector3
	var normal: Vector3
	var color := Color.WHITE
	var weights: Dictionary[String, float]

	func raised(height: float) -> Vertex:
		var copy := Vertex.new()
		copy.point = point + normal * height
		copy.normal = normal
		copy.color = color
		copy.weights = weights
		return copy


func to_scene(character_name: String) -> Node3D:
	_add_body()
	_add_hair()
	_add_eye()
	var body := MeshInstance3D.new()
	body.name = "Body"
	body.mesh = _make_mesh()
	body.skin = _skeleton.create_skin_from_rest_transforms()
	body.skeleton = ^".."

	var library := AnimationLibrary.new()
	Moves.add_to(library)
	FloorMoves.add_to(library)
	return Figure.assemble(character_name, _skeleton, body, library)


static func _body_grid(node: Vector3) -> Vector3:
	var height := node.y * CELL
	if height > NECK:
		height = NECK + (height - NECK) / HEAD_DETAIL
	var width := CELL / lerpf(1.0, HEAD_DETAIL, smoothstep(NECK - 0.08, NECK + 0.02, height))
	return Vector3(node.x * width, height, node.z * width)


## Spends triangles on the face, the hands and the joints, and saves them on the soles.
static func _importance(point: Vector3) -> float:
	var face := smoothstep(1.54, 1.57, point.y) * smoothstep(1.75, 1.72, point.y) * smoothstep(-0.05, -0.02, point.z)
	var weight := 1.0 + 36.0 * face + 7.0 * smoothstep(0.55, 0.6, point.x)
	weight += 160.0 * smoothstep(0.028, 0.018, point.distance_to(Rig.joint("LeftEye")))
	weight += 160.0 * smoothstep(0.034, 0.022, point.distance_to(Vector3(0, 1.612, 0.095)))
	weight -= 0.7 * smoothstep(0.05, 0.03, point.y)
	for bone: String in ["LeftUpperArm", "LeftLowerArm", "LeftUpperLeg", "LeftLowerLeg", "Neck"]:
		weight += 2.0 * smoothstep(0.14, 0.07, point.distance_to(Rig.joint(bone)))
	return weight


## Darkens creases, by how close the surface is along the normal.
static func _occlusion(field: Field, vertex: Vertex) -> Color:
	var open := 0.0
	for reach: float in [0.004, 0.009, 0.016]:
		open += clampf(field.distance(vertex.point + vertex.normal * reach) / reach, 0.0, 1.0) / 3.0
	return Color(0.62, 0.5, 0.47).lerp(Color.WHITE, smoothstep(0.15, 0.95, open))


func _add_body() -> void:
	var field := Field.new()
	Body.sculpt(field)
	Head.sculpt(field)
	var shell := Shell.new(field, _body_grid, Vector3i(1, int(1.2 / CELL), 8), &"Skin")
	shell.paint(&"Top", Body.top)
	shell.paint(&"Belt", Body.belt)
	shell.paint(&"Trousers", Body.trousers)
	shell.paint(&"Buckle", Body.buckle)
	shell.paint(&"Boots", Body.boots)
	shell.paint(&"Belt", Body.boot_straps)
	shell.paint(&"Soles", Body.soles)
	shell.paint(&"Wraps", Body.wraps)
	shell.paint(&"Hair", Head.brows)
	Decimator.new().decimate(shell, BODY_FACES, _importance)
	var vertices := _vertices(shell)
	for vertex: Vertex in vertices.values():
		vertex.weights = Rig.weights(vertex.point)
		vertex.color = Head.tint(vertex.point) * _occlusion(field, vertex)
	_add_shell(shell, vertices)


func _add_hair() -> void:
	var field := Field.new()
	Head.sculpt_hair(field)
	var grid := func(node: Vector3) -> Vector3: return Head.ORIGIN + node * 0.004
	var shell := Shell.new(field, grid, Vector3i(1, 22, 10), &"Hair")
	Decimator.new().decimate(shell, HAIR_FACES, func(_point: Vector3) -> float: return 1.0)
	var vertices := _vertices(shell)
	for vertex: Vertex in vertices.values():
		vertex.weights = {"Head": 1.0}
	_add_shell(shell, vertices)


func _add_eye() -> void:
	var rings := Head.EYE_RINGS.keys()
	for ring: int in rings.size() - 1:
		for side: int in EYE_SIDES:
			var quad: Array[Vertex] = []
			for corner: Vector2i in [Vector2i(0, 0), Vector2i(0, 1), Vector2i(1, 1), Vector2i(1, 0)]:
				quad.append(_eye_vertex(rings[ring + corner.y], (side + corner.x) % EYE_SIDES))
			if ring < rings.size() - 2:
				_add_triangle(&"Eyes", [quad[0], quad[1], quad[2]])
			if ring > 0:
				_add_triangle(&"Eyes", [quad[0], quad[2], quad[3]])


func _eye_vertex(degrees: int, side: int) -> Vertex:
	var across := Vector2.from_angle(TAU * side / EYE_SIDES) * sin(deg_to_rad(degrees % 180))
	var vertex := Vertex.new()
	vertex.normal = Vector3(across.x, across.y, cos(deg_to_rad(degrees)))
	vertex.point = Rig.joint("LeftEye") + vertex.normal * Head.EYE_RADIUS
	vertex.color = Head.EYE_RINGS[degrees]
	vertex.weights = {"LeftEye": 1.0}
	return vertex


## The vertices that faces use. Normals come from the field, smoothed to suit the size of the faces.
func _vertices(shell: Shell) -> Dictionary[int, Vertex]:
	var longest: Dictionary[int, float] = {}
	for face: Vector3i in shell.faces:
		for corner: int in 3:
			var length := shell.points[face[corner]].distance_to(shell.points[face[(corner + 1) % 3]])
			longest[face[corner]] = maxf(longest.get(face[corner], 0.0), length)
	var vertices: Dictionary[int, Vertex] = {}
	for index: int in longest:
		vertices[index] = Vertex.new()
		vertices[index].point = shell.points[index]
		vertices[index].normal = shell.field.normal(shell.points[index], minf(0.25 * longest[index], 0.008))
	return vertices


## Raises each material by its thickness, and closes the steps between them with hems.
func _add_shell(shell: Shell, vertices: Dictionary[int, Vertex]) -> void:
	var heights: Dictionary[Vector2i, float] = {}
	for index: int in shell.faces.size():
		for corner: int in 3:
			var edge := Vector2i(shell.faces[index][corner], shell.faces[index][(corner + 1) % 3])
			heights[edge] = MATERIALS[shell.materials[index]][2]
	for index: int in shell.faces.size():
		var face := shell.faces[index]
		var material := shell.materials[index]
		var height: float = MATERIALS[material][2]
		var corners: Array[Vertex] = []
		for corner: int in 3:
			corners.append(vertices[face[corner]].raised(height))
			var next := face[(corner + 1) % 3]
			var beside: float = heights.get(Vector2i(next, face[corner]), height)
			if beside < height:
				_add_hem(material, vertices[face[corner]], vertices[next], beside, height)
		_add_triangle(material, corners)


func _add_hem(material: StringName, from: Vertex, to: Vertex, low: float, high: float) -> void:
	_add_triangle(material, [from.raised(high), from.raised(low), to.raised(low)])
	_add_triangle(material, [from.raised(high), to.raised(low), to.raised(high)])


## Adds an anticlockwise triangle of the left half, and its mirror image.
func _add_triangle(material: StringName, corners: Array[Vertex]) -> void:
	if material not in _surfaces:
		_surfaces[material] = SurfaceTool.new()
		_surfaces[material].begin(Mesh.PRIMITIVE_TRIANGLES)
	for corner: int in [0, 2, 1]:
		_add_vertex(material, corners[corner], false)
	for corner: Vertex in corners:
		_add_vertex(material, corner, corner.point.x != 0.0)


func _add_vertex(material: StringName, vertex: Vertex, mirror: bool) -> void:
	var bones := PackedInt32Array()
	for bone: String in vertex.weights:
		bones.append(_skeleton.find_bone(Rig.mirrored(bone) if mirror else bone))
	var weights := PackedFloat32Array(vertex.weights.values())
	bones.resize(4)
	weights.resize(4)
	var flip := Vector3(-1 if mirror else 1, 1, 1)
	var surface := _surfaces[material]
	if _is_tinted(material):
		surface.set_color(vertex.color.srgb_to_linear())
	surface.set_bones(bones)
	surface.set_weights(weights)
	surface.set_normal(vertex.normal * flip)
	surface.add_vertex(vertex.point * flip)


func _is_tinted(material: StringName) -> bool:
	return material in [&"Skin", &"Eyes"]


func _make_mesh() -> ArrayMesh:
	var mesh := ArrayMesh.new()
	for label: StringName in MATERIALS:
		var material := StandardMaterial3D.new()
		material.resource_name = label
		material.albedo_color = Color(MATERIALS[label][0] as String)
		material.roughness = MATERIALS[label][1]
		material.vertex_color_use_as_albedo = _is_tinted(label)
		_surfaces[label].index()
		_surfaces[label].set_material(material)
		_surfaces[label].commit(mesh)
	return mesh
