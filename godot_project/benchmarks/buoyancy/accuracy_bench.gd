extends "../benchmark.gd"
## How far from the closed forms bodies come to rest, under Setpiece and under the baseline's eight probes.

const ProbeBody := preload("probe_body.gd")
const ScriptSea := preload("script_sea.gd")

const SECONDS := 90
const BEAM := Vector3(1, 1, 6)

var _sea := ScriptSea.new()
var _water := WaterVolume.new()
## Each prints a line, once the bodies are at rest.
var _reports: Array[Callable] = []


func _run() -> void:
	_water.size = Vector3(400, 20, 400)
	root.add_child(_water)
	_water.add_child(_sea)
	var ball := SphereShape3D.new()
	ball.radius = 1.0
	var drum := CylinderShape3D.new()
	drum.radius = 1.0
	drum.height = 6.0
	_add_draft("a raft at 0.25", _box(Vector3(3, 0.5, 3)), 4.5, 0.25, 0.125)
	_add_draft("a ball at 0.25", ball, 4.0 * PI / 3.0, 0.25, 0.6527)
	_add_draft("a ball at 0.75", ball, 4.0 * PI / 3.0, 0.75, 1.3473)
	_add_draft("a lying drum at 0.25", drum, 6.0 * PI, 0.25, 0.5960)
	for share_and_heel: Vector2 in [Vector2(0.1, 0), Vector2(0.25, 26.565), Vector2(0.3, 45), Vector2(0.5, 45)]:
		_add_heel(share_and_heel.x, share_and_heel.y)
	for frame: int in 60 * SECONDS:
		await process_frame
	for report: Callable in _reports:
		report.call()
	_reports.clear()
	_water.free()


func _add_draft(what: String, shape: Shape3D, volume: float, share: float, draft: float) -> void:
	var pair := _add_pair(shape, volume, share)
	var below: float = shape.get("radius") if "radius" in shape else 0.25
	var error := func(body: RigidBody3D) -> float: return 100.0 * absf((below - body.position.y) / draft - 1.0)
	_reports.append(_print_errors.bind("draft of " + what, "%", pair, error))


func _add_heel(share: float, heel: float) -> void:
	var error := func(body: RigidBody3D) -> float:
		var angle := fposmod(rad_to_deg(atan2(body.basis.x.y, body.basis.y.y)), 90.0)
		return absf(minf(angle, 90.0 - angle) - heel)
	var pair := _add_pair(_box(BEAM), BEAM.x * BEAM.y * BEAM.z, share)
	_reports.append(_print_errors.bind("heel of a square beam at %.2f" % share, "°", pair, error))


func _print_errors(what: String, unit: String, pair: Array[RigidBody3D], error: Callable) -> void:
	var errors := [what, error.call(pair[0]), unit, error.call(pair[1]), unit]
	print("buoyancy, error in %-33s Setpiece %8.3f %s    baseline %9.3f %s" % errors)


func _add_pair(shape: Shape3D, volume: float, share: float) -> Array[RigidBody3D]:
	var probed := ProbeBody.new()
	var pair: Array[RigidBody3D] = [RigidBody3D.new(), probed]
	var pose := Transform3D(Basis(Vector3.RIGHT, PI / 2.0 if shape is CylinderShape3D else 0.0))
	probed.sea = _sea
	probed.size = (pose * shape.get_debug_mesh().get_aabb()).size
	probed.volume = volume
	pair[0].add_child(Floater.new())
	for body: RigidBody3D in pair:
		var collision := CollisionShape3D.new()
		collision.shape = shape
		collision.transform = pose
		body.add_child(collision)
		body.mass = 1000.0 * share * volume
		body.position = Vector3(10 * _reports.size(), 0, 20 * pair.find(body))
		body.rotation.z = 0.2
		_water.add_child(body)
	return pair


func _box(size: Vector3) -> BoxShape3D:
	var box := BoxShape3D.new()
	box.size = size
	return box
