extends RefCounted


## The nearest result of `pick` under the cursor among characters and limbs, with the one that was hit as `target`.
static func pick(targets: Array, camera: Camera3D, cursor: Vector2) -> Dictionary:
	var from := camera.project_ray_origin(cursor)
	var to := from + camera.project_ray_normal(cursor) * 60.0
	var nearest := {}
	for target: Node in targets:
		var hit: Dictionary = target.call("pick", from, to)
		if hit:
			nearest = hit.merged({"target": target})
			to = hit.position
	return nearest
