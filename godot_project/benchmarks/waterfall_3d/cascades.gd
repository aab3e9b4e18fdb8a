extends Node3D
## Columns of five plates, each sloping toward the next, with a source over each column.

enum Water { NONE, SETPIECE, GDSCRIPT, PARTICLES }

const PlainStream := preload("plain_stream.gd")
const PLATE := Vector3(2.4, 0.2, 1.8)
const REACH := 4.0
## Water takes about this long over the five plates.
const SECONDS := 6.0
const PARTICLES := 2000

var sources: Array[Node3D] = []

var _plates: Array[Node3D] = []
var _seconds := 0.0
var _rocks: bool


func _init(water: Water, columns: int, rocks: bool) -> void:
	_rocks = rocks
	for column: int in columns:
		var foot := Vector3((column % 5 - 2) * 4.0, 0.0, floorf(column / 5.0) * -5.0)
		for row: int in 5:
			_add_plate(foot + Vector3(0.0, 6.0 - 1.3 * row, -1.3 * (row % 2)), water)
		if water != Water.NONE:
			sources.append(_source(water))
			sources[-1].position = foot + Vector3(0.0, 7.0, 0.6)
	sources.map(add_child)
	_physics_process(0.0)
	var camera := Camera3D.new()
	add_child(camera)
	camera.look_at_from_position(Vector3(8.0, 8.0, 12.0), Vector3(0.0, 2.0, -4.0))
	add_child(DirectionalLight3D.new())


func _physics_process(delta: float) -> void:
	_seconds += delta
	set_physics_process(_rocks)
	for index: int in _plates.size():
		var slope := (0.3 + 0.1 * sin(1.5 * _seconds + index)) * (1.0 if index % 5 % 2 else -1.0)
		_plates[index].rotation = Vector3(slope, 0.0, 0.06 * sin(_seconds + 2.0 * index))


func _add_plate(place: Vector3, water: Water) -> void:
	var plate := StaticBody3D.new()
	plate.position = place
	var collision := CollisionShape3D.new()
	collision.shape = BoxShape3D.new()
	collision.shape.set(&"size", PLATE)
	plate.add_child(collision)
	var look := MeshInstance3D.new()
	look.mesh = _plates[0].get_child(1).get(&"mesh") if _plates else BoxMesh.new()
	look.scale = PLATE
	plate.add_child(look)
	if water == Water.SETPIECE:
		plate.add_child(WaterCatcher3D.new())
	elif water == Water.PARTICLES:
		var collider := GPUParticlesCollisionBox3D.new()
		collider.size = PLATE
		plate.add_child(collider)
	_plates.append(plate)
	add_child(plate)


func _source(water: Water) -> Node3D:
	if water == Water.PARTICLES:
		return _particles()
	var source: Node3D = WaterfallRoot3D.new() if water == Water.SETPIECE else PlainStream.new()
	source.set(&"reach", REACH)
	return source


func _particles() -> GPUParticles3D:
	var motion := ParticleProcessMaterial.new()
	motion.emission_shape = ParticleProcessMaterial.EMISSION_SHAPE_BOX
	motion.emission_box_extents = Vector3(0.5, 0.0, 0.0)
	motion.direction = Vector3.FORWARD
	motion.spread = 3.0
	motion.initial_velocity = Vector2.ONE
	motion.collision_mode = ParticleProcessMaterial.COLLISION_RIGID
	motion.collision_friction = 0.02
	var paint := StandardMaterial3D.new()
	paint.albedo_color = Color(0.6, 0.8, 1.0, 0.5)
	paint.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	paint.billboard_mode = BaseMaterial3D.BILLBOARD_PARTICLES
	var sprite := QuadMesh.new()
	sprite.size = Vector2.ONE * 0.2
	sprite.material = paint
	var particles := GPUParticles3D.new()
	particles.amount = PARTICLES
	particles.lifetime = SECONDS
	particles.preprocess = SECONDS
	particles.collision_base_size = 0.2
	particles.visibility_aabb = AABB(Vector3(-1.9, -12.0, -4.0), Vector3(3.8, 13.0, 5.0))
	particles.process_material = motion
	particles.draw_pass_1 = sprite
	return particles
