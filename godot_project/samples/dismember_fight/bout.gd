extends Node
## The choreography. Each round starts with fresh fighters, and freeing this node stops it.
## Godot leaks the locals of a coroutine that never ends, so the rounds leave lambdas and tweens to plain functions.

signal announced(title: String, code: String)
signal finished

const Fighter := preload("fighter.gd")
const FollowCamera := preload("follow_camera.gd")
const ROUNDS: Array[StringName] = [&"_blows", &"_muscles", &"_grafts", &"_leg", &"_waist"]
const TRADES: Array[Dictionary] = [
	{"bone": &"RightUpperArm", "lift": 8.0, "delay": 0.2, "cut": "Each loses his sword arm", "graft": "They swap arms"},
	{"bone": &"Neck", "lift": 24.0, "delay": 0.0, "cut": "A grafted hand keeps the sword", "graft": "They swap heads"},
]

@export var red: Fighter
@export var blue: Fighter
@export var crates: Node3D
@export var camera: FollowCamera


func play(index: int) -> void:
	if ROUNDS[index] != &"_muscles":
		crates.position = Vector3(-3.5, 0, -6.5)
		crates.rotate_y(1.2)
	call(ROUNDS[index])


func _blows() -> void:
	announced.emit("A jab: he flinches", "hit(bone, position, impulse)  with 20 N·s")
	await _wait(0.7)
	await red.strike(&"punch", 8.0)
	_land(blue, &"Head", 20.0)
	await _wait(0.9)
	await blue.strike(&"punch", 8.0)
	_land(red, &"Head", 20.0)
	await _wait(1.0)

	announced.emit("A cross: he staggers, and catches himself", "hit(bone, position, impulse)  with 150 N·s")
	await red.strike(&"punch")
	_land(blue, &"UpperChest", 150.0)
	await _wait(2.2)

	announced.emit("A kick: he loses his balance", "hit(bone, position, impulse)  with 220 N·s")
	await red.strike(&"kick")
	_land(blue, &"Chest", 220.0)
	await _wait(Fighter.SECONDS_DOWN)
	announced.emit("His get-up animation starts where he lies", "is_face_up()    get_ragdoll_transform()    recover()")
	await _wait(3.4)

	red.face(blue.position)
	await blue.go_to(red.position.move_toward(blue.position, 1.3))
	red.has_get_up_animations = false
	announced.emit("With no such animation, he gets up over his knees", "recover()")
	await blue.strike(&"kick")
	_land(red, &"Chest", 220.0)
	await red.body.recovered
	await _wait(0.8)
	finished.emit()


func _muscles() -> void:
	announced.emit("A dead arm hangs, while the rest of him runs", 'set_muscle_strength_from("RightUpperArm", 0.0)')
	await _wait(0.7)
	await blue.strike(&"punch")
	_land(red, &"RightUpperArm", 20.0)
	red.body.set_muscle_strength_from("RightUpperArm", 0.0)
	await _wait(1.3)
	camera.subjects = [red.body]
	await red.go_to(Vector3(-4.0, 0, 1.4), &"run")
	await red.go_to(Vector3(4.5, 0, 1.4), &"run")
	announced.emit("A powered body shoves what is in its way", "always_powered = true")
	red.body.always_powered = true
	red.body.set_muscle_strength_from("RightUpperArm", 1.0)
	await red.go_to(Vector3(9.0, 0, 1.4), &"run")
	await _wait(2.0)
	finished.emit()


func _grafts() -> void:
	_draw_swords([red, blue], 2.0)
	for trade: Dictionary in TRADES:
		announced.emit(trade.cut, 'sever("%s", 0.5)' % trade.bone)
		await _wait(0.9)
		blue.strike(&"slash", trade.lift)
		await red.strike(&"slash", trade.lift)
		await _wait(trade.delay)
		var reds := _cut(red, trade.bone, 0.5, Vector3(-0.8, 2.7, 0.1))
		var blues := _cut(blue, trade.bone, 0.5, Vector3(0.8, 2.7, 0.1))
		await _wait(1.4)
		announced.emit(trade.graft, 'attach(limb, "%s")' % trade.bone)
		_fly(reds, blue, trade.bone)
		await _fly(blues, red, trade.bone)
		await _wait(0.85)

	await _wait(1.0)
	announced.emit("A graft can be moved, turned and sized", 'set_graft_offset("Neck", transform)')
	_face_the_camera()
	await _wait(0.8)
	await _swell(red, &"Neck", 1.6)
	await _wait(2.0)
	finished.emit()


func _leg() -> void:
	_draw_swords([red], 1.4)
	announced.emit("A lost leg brings him down", 'sever("LeftUpperLeg", 0.6)')
	await _wait(0.8)
	await red.strike(&"slash", -48.0)
	_cut(blue, &"LeftUpperLeg", 0.6, Vector3(-0.3, 1.0, 1.0))
	_land(blue, &"Chest", 50.0)
	await _wait(1.8)
	announced.emit("Too weak to stand, he still follows his animation", "muscle_strength = 0.4")
	camera.subjects = [blue.body]
	blue.play(&"writhe")
	blue.body.muscle_strength = 0.4
	await _wait(4.0)
	finished.emit()


func _waist() -> void:
	_draw_swords([blue], 1.5)
	announced.emit("Cut at the waist, the top half stays the character", 'kept_bone = "Head"')
	red.body.kept_bone = &"Head"
	await _wait(0.8)
	await blue.strike(&"slash", -3.0)
	_cut(red, &"Spine", 0.3, Vector3(-0.8, 0.0, -1.0))
	_land(red, &"UpperChest", -25.0)
	await _wait(0.9)
	blue.go_to(Vector3(4.0, 0, -3.0))
	camera.subjects = [red.body]
	await _wait(1.3)
	announced.emit("He crawls on", "get_ragdoll_transform()    recover()")
	red.rise_into(&"crawl")
	await red.body.recovered
	await red.go_to(red.to_global(Vector3.MODEL_FRONT * 1.5), &"crawl")
	finished.emit()


## Pushes a fighter backward, or forward if `impulse` is negative.
func _land(victim: Fighter, bone: StringName, impulse: float) -> void:
	victim.body.hit(bone, victim.body.get_bone_transform(bone).origin, -victim.basis.z * impulse)


func _cut(victim: Fighter, bone: StringName, along: float, velocity: Vector3) -> SeveredLimb:
	var limb := victim.body.sever(bone, along)
	# A limb belongs to the level, and would outlast the round.
	limb.reparent(get_parent())
	limb.apply_impulse(velocity * limb.get_mass())
	return limb


## Carries a limb to a stump, and grafts it on.
func _fly(limb: SeveredLimb, host: Fighter, stump: StringName) -> Signal:
	var carrier := Marker3D.new()
	add_child(carrier)
	carrier.position = limb.global_position
	limb.hold(carrier)
	var start := carrier.position
	var carry := func(weight: float) -> void:
		var arc := (Vector3.UP - host.basis.x) * 0.5 * sin(PI * weight)
		carrier.position = start.lerp(host.body.get_stump_position(stump), weight) + arc
	var flight := create_tween().set_trans(Tween.TRANS_SINE)
	flight.tween_method(carry, 0.0, 1.0, 0.9)
	flight.tween_callback(host.body.attach.bind(limb, stump))
	flight.tween_callback(carrier.queue_free)
	return flight.finished


func _swell(host: Fighter, stump: StringName, factor: float) -> Signal:
	var resize := func(size: float) -> void:
		host.body.set_graft_offset(stump, Transform3D().scaled(Vector3.ONE * size))
	return create_tween().tween_method(resize, 1.0, factor, 1.0).finished


func _face_the_camera() -> void:
	for fighter: Fighter in [red, blue]:
		fighter.face(camera.position)
		fighter.play(&"idle")


func _draw_swords(armed: Array[Fighter], distance: float) -> void:
	red.position.x = -distance / 2.0
	blue.position.x = distance / 2.0
	for fighter: Fighter in armed:
		fighter.draw_sword()


func _wait(seconds: float) -> Signal:
	return create_tween().tween_interval(seconds).finished
