extends "../benchmark.gd"
## The time to build a hull of many shapes. The target is 100 ms for up to 100 shapes.

const TARGET := 100.0
const ROUNDS := 5

var _random := RandomNumberGenerator.new()


func _run() -> void:
	_random.seed = 1
	for logs: int in [5, 10, 25, 50]:
		_time("%d logs across %d" % [logs, logs], _raft.bind(logs, 2))
	_time("10 layers of 10 logs", _raft.bind(10, 10))
	_time("a boat of 100 logs", _boat)
	_time("a pile of 100 shapes", _pile.bind(100))
	_time("100 discs in 2D", _discs)

	for count: int in [400, 1600]:
		var body := _pile(count)
		var floater := _add_floater(body)
		var start := Time.get_ticks_usec()
		root.add_child(body)
		var longest := 0.0
		for frame: int in 3:
			await process_frame
			longest = maxf(longest, (Time.get_ticks_usec() - start) / 1000.0)
			start = Time.get_ticks_usec()
		note("hull: a pile of %d, the longest frame with the engine's work" % count, longest)
		floater.call("get_volume")
		body.free()
		note("  the whole build, which is in the background", _build_time(_pile(count)))


func _time(what: String, make_body: Callable) -> void:
	var times: Array[float] = []
	for turn: int in ROUNDS:
		var body: Node = make_body.call()
		# Bodies of the same shapes would share one hull.
		var shape := body.get_child(0)
		shape.set("position", shape.get("position") * (1.0 + 1e-4 * turn))
		times.append(_build_time(body))
	var time := median(times)
	note("hull: %s%s" % [what, "" if time < TARGET else "; OVER the target of %d ms" % TARGET], time)


func _build_time(body: Node) -> float:
	var time := time_call(Callable(_add_floater(body), "get_volume"))
	body.free()
	return time


func _add_floater(body: Node) -> Node:
	var floater: Node = Floater.new() if body is Node3D else Floater2D.new()
	floater.set("density", 500.0)
	body.add_child(floater)
	return floater


func _add_shape(body: Node, shape: Shape3D, position: Vector3, rotation: Vector3) -> void:
	var node := CollisionShape3D.new()
	node.shape = shape
	node.position = position
	node.rotation = rotation
	body.add_child(node)


func _add_log(body: Node, length: float, position: Vector3, is_along_z: bool) -> void:
	var shape := CylinderShape3D.new()
	shape.radius = 0.16
	shape.height = length
	_add_shape(body, shape, position, Vector3(PI / 2, 0, 0) if is_along_z else Vector3(0, 0, PI / 2))


func _raft(logs: int, layers: int) -> RigidBody3D:
	var body := RigidBody3D.new()
	for layer: int in layers:
		for index: int in logs:
			var along := 0.3 * (index - (logs - 1) / 2.0)
			var position := Vector3(along, 0.25 * layer, 0) if layer % 2 == 0 else Vector3(0, 0.25 * layer, along)
			_add_log(body, 0.3 * logs, position, layer % 2 == 0)
	return body


func _boat() -> RigidBody3D:
	var body := _raft(40, 1)
	for row: int in 15:
		for side: float in [-5.85, 5.85]:
			_add_log(body, 12.0, Vector3(side, 0.3 * row + 0.3, 0), true)
			_add_log(body, 12.0, Vector3(0, 0.3 * row + 0.15, side), false)
	return body


func _random_vector() -> Vector3:
	return Vector3(_random.randf(), _random.randf(), _random.randf())


## Boxes, spheres, capsules, cylinders and convex shapes of about 1 m, each of which overlaps several others.
func _pile(count: int) -> RigidBody3D:
	var rock := ConvexPolygonShape3D.new()
	var points := PackedVector3Array()
	for index: int in 24:
		points.append((_random_vector() - Vector3.ONE / 2.0).normalized() * 0.6)
	rock.points = points
	var shapes: Array[Shape3D] = [
		BoxShape3D.new(), SphereShape3D.new(), CapsuleShape3D.new(), CylinderShape3D.new(), rock
	]
	var body := RigidBody3D.new()
	for index: int in count:
		_add_shape(body, shapes[index % 5], _random_vector() * 0.9 * pow(count, 1.0 / 3.0), _random_vector() * TAU)
	return body


func _discs() -> RigidBody2D:
	var body := RigidBody2D.new()
	for index: int in 100:
		var node := CollisionShape2D.new()
		node.shape = CircleShape2D.new()
		node.position = Vector2(_random.randf(), _random.randf()) * 80.0
		body.add_child(node)
	return body
