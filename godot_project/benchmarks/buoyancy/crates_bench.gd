extends "../benchmark.gd"
## 1,000 crates on flat water. Each time is less that of the same crates drifting with no gravity.

enum Lift { NONE, SETPIECE, BASELINE }

const ProbeBody := preload("probe_body.gd")


func _run() -> void:
	var engine_step := await time_frames(_crates(Lift.NONE, false))
	var ours := await time_frames(_crates(Lift.SETPIECE, false))
	var baseline := await time_frames(_crates(Lift.BASELINE, false))
	compare("buoyancy: 1,000 bobbing crates", ours - engine_step, baseline - engine_step)
	note("  the engine's own step", engine_step)
	note("  a whole frame once they sleep", await time_frames(_crates(Lift.SETPIECE, true), 300))


func _crates(lift: Lift, at_rest: bool) -> Node:
	var sea := WaterVolume.new()
	sea.size = Vector3(400, 10, 400)
	var shape := BoxShape3D.new()
	seed(1)
	for index: int in 1000:
		var crate: RigidBody3D = ProbeBody.new() if lift == Lift.BASELINE else RigidBody3D.new()
		crate.mass = 500.0
		crate.position = Vector3(index % 32 * 4, 0, (index >> 5) * 4)
		if not at_rest:
			crate.rotation = Vector3(randf(), randf(), randf())
			crate.linear_velocity = Vector3(0, -1, 0)
		crate.gravity_scale = 0.0 if lift == Lift.NONE else 1.0
		var collision := CollisionShape3D.new()
		collision.shape = shape
		crate.add_child(collision)
		if lift == Lift.SETPIECE:
			crate.add_child(Floater.new())
		sea.add_child(crate)
	return sea
