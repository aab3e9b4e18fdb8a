@tool
extends Node3D
## A wall of frozen blocks with a spillway. The origin is the middle of its foot.

const Solids := preload("../common/solids.gd")

const BLOCK_WIDTH := 1.4
const THICKNESS := 1.5
## The heights between the courses. The last course is open at the spillway.
const JOINTS: Array[float] = [0.0, 1.0, 2.0, 3.0, 3.9]
const SPILLWAY_WIDTH := 5.6
## Half the breach's width at the foot. It widens upward, and the rest of the wall stands.
const BREACH := 3.0
const STONE_DENSITY := 2400.0

@export var material: Material

var _loose: Array[RigidBody3D] = []
var _standing: Array[RigidBody3D] = []


func _ready() -> void:
	var footing := StaticBody3D.new()
	add_child(footing)
	Solids.box(footing, Vector3(-8.0, -1.0, -1.2), Vector3(8.0, 0.0, 3.0), material)
	for side: float in [-1.0, 1.0]:
		Solids.box(footing, Vector3(7.0 * side, -1.0, -1.1), Vector3(8.8 * side, 4.9, 1.5), material)
		Solids.box(footing, Vector3(6.85 * side, 4.9, -1.25), Vector3(8.95 * side, 5.2, 1.65), material)
	for course: int in JOINTS.size() - 1:
		for index: int in range(-8, 8 + (course + 1) % 2):
			var x := (index + 0.5 * (course % 2)) * BLOCK_WIDTH
			if course < JOINTS.size() - 2 or absf(x) > SPILLWAY_WIDTH / 2.0:
				_add_block(x, JOINTS[course], JOINTS[course + 1])


func blow_up() -> void:
	if _loose.is_empty():
		return
	var random := RandomNumberGenerator.new()
	random.seed = 1
	for block: RigidBody3D in _loose:
		var scatter := Vector3(random.randfn(), random.randfn(), random.randfn())
		# Smaller blocks do not wedge each other.
		((block.get_child(1) as CollisionShape3D).shape as BoxShape3D).size *= 0.88
		for standing: RigidBody3D in _standing:
			block.add_collision_exception_with(standing)
		block.freeze = false
		# Most land on the banks, where they do not dam the river again.
		var outward := 5.0 * signf(block.position.x) + 1.3 * block.position.x
		block.linear_velocity = Vector3(outward, 7.5 + 1.5 * block.position.y, 7.0) + 1.3 * scatter
		block.angular_velocity = 2.0 * scatter
	_loose.clear()
	for particles: CPUParticles3D in find_children("*", "CPUParticles3D"):
		particles.restart()


func _add_block(x: float, bottom: float, top: float) -> void:
	# Blocks overlap a little, so that the wall is watertight.
	var size := Vector3(BLOCK_WIDTH + 0.01, top - bottom, THICKNESS + 0.06 * sin(37.0 * x + 11.0 * top))
	var block := RigidBody3D.new()
	block.freeze = true
	block.mass = STONE_DENSITY * size.x * size.y * size.z
	block.position = Vector3(x, (bottom + top) / 2.0, 0.0)
	Solids.box(block, -size / 2.0 + Vector3.DOWN * 0.01, size / 2.0, material)
	add_child(block)
	if absf(x) < BREACH + bottom * BLOCK_WIDTH / 2.0:
		_loose.append(block)
	else:
		_standing.append(block)
