extends Node3D
## A rope from here, on a floating body, to a fixed point. It pulls only when it is taut.

const Solids := preload("../common/solids.gd")

## For each kg of the body: newtons for each metre of stretch, and for each m/s of stretching.
const STIFFNESS := 1.5
const DAMPING := 0.8

## Where the other end is, from here at the start, in global axes.
@export var reach := Vector3(0, -5, 0)
@export var slack := 1.0

var _rope := MeshInstance3D.new()

@onready var _body: RigidBody3D = get_parent()
@onready var _anchor := global_position + reach


func _ready() -> void:
	var mesh := BoxMesh.new()
	mesh.size = Vector3(0.03, 1.0, 0.03)
	mesh.material = Solids.paint(Color("a8946c"))
	_rope.mesh = mesh
	add_child(_rope)


func _physics_process(_delta: float) -> void:
	var line := _anchor - global_position
	var along := line.normalized()
	var turn := Basis(Quaternion(Vector3.UP, along)) * Basis.from_scale(Vector3(1, line.length(), 1))
	_rope.global_transform = Transform3D(turn, global_position + line / 2.0)
	var stretch := line.length() - reach.length() - slack
	if stretch > 0.0:
		var tension := maxf(STIFFNESS * stretch - DAMPING * _body.linear_velocity.dot(along), 0.0)
		_body.apply_force(along * tension * _body.mass, global_position - _body.global_position)
