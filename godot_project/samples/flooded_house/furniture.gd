@tool
extends RigidBody3D
## A piece of furniture, made of boxes. Its origin is on the floor, and it faces +z.

enum Kind { TABLE, LOW_TABLE, CHAIR, SOFA, ARMCHAIR, CHEST, BATH, DUCK }

const Solids := preload("../common/solids.gd")
const PLANKS := preload("../common/planks.gdshader")

@export var kind := Kind.TABLE
@export var color := Color("b08552")


func _ready() -> void:
	var wood := Solids.shaded(PLANKS, {&"wood": color})
	match kind:
		Kind.TABLE:
			_build_table(Vector3(0.7, 0.75, 0.42), wood)
		Kind.LOW_TABLE:
			_build_table(Vector3(0.5, 0.42, 0.3), wood)
		Kind.CHAIR:
			_build_table(Vector3(0.22, 0.46, 0.22), wood)
			_pair(Vector3(0.16, 0.46, -0.22), Vector3(0.22, 0.72, -0.17), wood)
			Solids.box(self, Vector3(-0.22, 0.72, -0.22), Vector3(0.22, 0.92, -0.17), wood)
		Kind.SOFA:
			_build_sofa(3)
		Kind.ARMCHAIR:
			_build_sofa(1)
		Kind.CHEST:
			_build_chest(wood)
		Kind.BATH:
			_build_bath()
		Kind.DUCK:
			_build_duck()


## A box and its mirror image.
func _pair(from: Vector3, to: Vector3, material: Material) -> void:
	for mirror: Vector3 in [Vector3.ONE, Vector3(-1, 1, 1)]:
		Solids.box(self, from * mirror, to * mirror, material)


func _build_table(corner: Vector3, wood: Material) -> void:
	Solids.box(self, Vector3(-corner.x, corner.y - 0.08, -corner.z), corner, wood)
	for z: float in [0.02 - corner.z, corner.z - 0.08]:
		_pair(Vector3(corner.x - 0.08, 0.0, z), Vector3(corner.x - 0.02, corner.y - 0.08, z + 0.06), wood)


func _build_sofa(seats: int) -> void:
	var cloth := Solids.paint(color, 1.0)
	var cushion := Solids.paint(color.lightened(0.14), 1.0)
	var half := 0.29 * seats
	Solids.box(self, Vector3(-half, 0.0, -0.25), Vector3(half, 0.3, 0.4), cloth)
	Solids.box(self, Vector3(-half, 0.0, -0.42), Vector3(half, 0.8, -0.25), cloth)
	_pair(Vector3(half, 0.0, -0.42), Vector3(half + 0.18, 0.58, 0.42), cloth)
	for seat: int in seats:
		var left := 0.58 * seat - half + 0.015
		Solids.box(self, Vector3(left, 0.3, -0.25), Vector3(left + 0.55, 0.44, 0.43), cushion)
		Solids.box(self, Vector3(left, 0.44, -0.25), Vector3(left + 0.55, 0.85, -0.13), cushion)


func _build_chest(wood: Material) -> void:
	Solids.box(self, Vector3(-0.5, 0.0, -0.24), Vector3(0.5, 0.8, 0.24), wood)
	var drawers := Node3D.new()
	add_child(drawers)
	for y: float in [0.07, 0.31, 0.55]:
		Solids.box(drawers, Vector3(-0.45, y, 0.24), Vector3(0.45, y + 0.2, 0.26), Solids.paint(color.lightened(0.1)))
		Solids.ball(drawers, Vector3(0.0, y + 0.1, 0.27), 0.03, Solids.paint(Color("d9b04a"), 0.3))


func _build_bath() -> void:
	var enamel := Solids.paint(color, 0.2)
	Solids.box(self, Vector3(-0.73, 0.0, -0.31), Vector3(0.73, 0.1, 0.31), enamel)
	_pair(Vector3(0.73, 0.0, -0.31), Vector3(0.8, 0.52, 0.31), enamel)
	for z: float in [-0.38, 0.31]:
		Solids.box(self, Vector3(-0.8, 0.0, z), Vector3(0.8, 0.52, z + 0.07), enamel)


func _build_duck() -> void:
	var rubber := Solids.paint(color, 0.35)
	var shape := BoxShape3D.new()
	shape.size = Vector3(0.32, 0.16, 0.4)
	Solids.part(self, null, shape, Transform3D(Basis.IDENTITY, Vector3.UP * 0.08), null)
	var figure := Node3D.new()
	add_child(figure)
	Solids.ball(figure, Vector3(0.0, 0.15, 0.0), 0.17, rubber)
	Solids.ball(figure, Vector3(0.0, 0.22, -0.15), 0.07, rubber)
	Solids.ball(figure, Vector3(0.0, 0.35, 0.09), 0.1, rubber)
	Solids.box(figure, Vector3(-0.045, 0.31, 0.15), Vector3(0.045, 0.345, 0.25), Solids.paint(Color("e8641e")))
	for x: float in [-0.055, 0.055]:
		Solids.ball(figure, Vector3(x, 0.385, 0.16), 0.016, Solids.paint(Color.BLACK))
