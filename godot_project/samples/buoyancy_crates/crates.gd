extends Node3D
## A thousand crates on the sea. A click sets off a charge under them.

const COUNT := 1000
const SPACING := 1.15
const BLAST_RADIUS := 7.0
const BLAST_SPEED := 30.0

@export var crate: PackedScene
@export var paints: Array[Material] = []

@onready var _camera: Camera3D = $Camera
@onready var _crates: Node3D = $Crates


func _ready() -> void:
	var random := RandomNumberGenerator.new()
	random.seed = 1
	for index: int in COUNT:
		var body: RigidBody3D = crate.instantiate()
		# As the seeds of a sunflower lie: evenly, and in no rows.
		body.position = Vector3.FORWARD.rotated(Vector3.UP, index * 2.39996) * SPACING * sqrt(index)
		body.rotation.y = random.randf() * TAU
		(body.get_node("Mesh") as MeshInstance3D).material_override = paints[random.randi() % paints.size()]
		(body.get_node("Floater") as Floater).density = random.randf_range(150.0, 550.0)
		_crates.add_child(body)


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton and event.is_pressed() and event.button_index == MOUSE_BUTTON_LEFT:
		var from := _camera.project_ray_origin(event.position)
		var hit: Variant = Plane(Vector3.UP).intersects_ray(from, _camera.project_ray_normal(event.position))
		if hit != null:
			_blast(hit)


## What a visitor might do, for pictures taken with no one at the mouse.
func play_tour() -> void:
	await get_tree().create_timer(5.0).timeout
	_blast(Vector3(1, 0, 16))


func _blast(place: Vector3) -> void:
	for body: RigidBody3D in _crates.get_children():
		var away := body.position - (place + Vector3.DOWN * BLAST_RADIUS)
		var share := 1.0 - (body.position.distance_to(place) / BLAST_RADIUS) ** 2
		if share > 0.0:
			body.apply_impulse(away.normalized() * BLAST_SPEED * share * body.mass, body.basis.x * 0.04)
