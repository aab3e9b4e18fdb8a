extends Node3D
## Two hundred characters walk in rings. A click sets off a blast among them.

const MODELS: Array[PackedScene] = [
	preload("../dismember/knight.glb"), preload("../dismember/ogre.glb"), preload("../dismember/wolf.glb")
]
const MASSES: Array[float] = [80.0, 140.0, 50.0]
## For each model: the head, and then other bones that a blast may cut.
const LIMBS: Array[Array] = [
	[&"Head", &"UpperArm_L", &"UpperArm_R"], [&"skull", &"l_arm", &"r_arm"], [&"head", &"tail_1", &"hind_lower_l"]
]
const RINGS: Array[int] = [12, 18, 24, 29, 34, 39, 44]
## In m/s.
const PACE := 0.9
const BLAST_RADIUS := 2.6
const SECONDS_DOWN := 3.0

var _bodies: Array[DismemberableSkeleton] = []
var _random := RandomNumberGenerator.new()

@onready var _camera: Camera3D = $Camera
@onready var _blast: Node3D = $Blast


func _ready() -> void:
	_random.seed = 5
	for ring: int in RINGS.size():
		for place: int in RINGS[ring]:
			var model := _add_character(_random.randi() % MODELS.size())
			model.transform = Transform3D(Basis(Vector3.UP, PI * (ring % 2)), Vector3.RIGHT * (3.0 + 1.5 * ring))
			model.transform = model.transform.rotated(Vector3.UP, TAU * place / RINGS[ring])


func _process(delta: float) -> void:
	for body: DismemberableSkeleton in _bodies:
		var model := body.get_parent_node_3d()
		var turn := model.position.cross(model.basis.z).y / model.position.length_squared()
		model.transform = model.transform.rotated(Vector3.UP, turn * PACE * delta).orthonormalized()


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton and event.is_pressed() and event.button_index == MOUSE_BUTTON_LEFT:
		var from := _camera.project_ray_origin(event.position)
		var spot: Variant = Plane.PLANE_XZ.intersects_ray(from, _camera.project_ray_normal(event.position))
		if spot != null:
			_set_off(spot)
	elif event is InputEventKey and event.is_pressed() and event.keycode == KEY_H:
		_swap_heads()
	elif event is InputEventKey and event.is_pressed() and event.keycode == KEY_R:
		for body: DismemberableSkeleton in _bodies:
			body.restore_all()


## What a visitor might do, for pictures taken with no one at the mouse.
func play_tour() -> void:
	await get_tree().create_timer(2.7).timeout
	_set_off(Vector3(0, 0, 7.2))
	await get_tree().create_timer(1.0).timeout
	_swap_heads()


func _add_character(kind: int) -> Node3D:
	var model: Node3D = MODELS[kind].instantiate()
	var body := DismemberableSkeleton.new()
	body.mass = MASSES[kind]
	body.limb_lifetime = 12.0
	body.set_meta(&"limbs", LIMBS[kind])
	model.add_child(body)
	$Crowd.add_child(model)
	_bodies.append(body)
	var player: AnimationPlayer = model.get_node("AnimationPlayer")
	player.play("walk")
	player.seek(_random.randf())
	return model


func _set_off(spot: Vector3) -> void:
	_blast.position = spot
	for particles: CPUParticles3D in _blast.get_children():
		particles.restart()
	var distance := func(body: DismemberableSkeleton) -> float: return body.global_position.distance_to(spot)
	var near := _bodies.filter(func(body: DismemberableSkeleton) -> bool: return distance.call(body) < BLAST_RADIUS)
	near.sort_custom(func(a: Node, b: Node) -> bool: return distance.call(a) < distance.call(b))
	# The shock reaches one in each frame.
	for body: DismemberableSkeleton in near:
		if not body.is_ragdoll():
			_throw(body, spot.direction_to(body.global_position) * 2.5 + Vector3.UP * _random.randf_range(3.5, 5.5))
			await _next_frame()


func _throw(body: DismemberableSkeleton, velocity: Vector3) -> void:
	var bone: StringName = body.get_meta(&"limbs")[_random.randi() % 3]
	var trunk := (body.get_parent().find_child("Skeleton3D") as Skeleton3D).get_bone_name(1)
	if not body.is_severed(bone):
		var limb := body.sever(bone)
		limb.apply_impulse(velocity * 1.5 * limb.get_mass())
	body.ragdoll()
	body.hit(trunk, body.get_ragdoll_position(), velocity * body.mass)
	create_tween().tween_callback(body.recover.bind(1.0)).set_delay(SECONDS_DOWN)


## Two characters in each frame.
func _swap_heads() -> void:
	for index: int in range(1, _bodies.size(), 2):
		var pair: Array[DismemberableSkeleton] = [_bodies[-index], _bodies[-index - 1]]
		var necks: Array[StringName] = [pair[0].get_meta(&"limbs")[0], pair[1].get_meta(&"limbs")[0]]
		if not (pair[0].is_severed(necks[0]) or pair[1].is_severed(necks[1])):
			var heads: Array[SeveredLimb] = [pair[0].sever(necks[0]), pair[1].sever(necks[1])]
			pair[0].attach(heads[1], necks[0])
			pair[1].attach(heads[0], necks[1])
		await _next_frame()


## It never comes if the scene is left.
func _next_frame() -> Signal:
	return create_tween().tween_interval(0.0).finished
