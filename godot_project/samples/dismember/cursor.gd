extends RefCounted


## The nearest character or limb under the cursor, as `pick_any` gives it.
static func pick(camera: Camera3D, cursor: Vector2, exclude: Node = null) -> Dictionary:
	var from := camera.project_ray_origin(cursor)
	var to := from + camera.project_ray_normal(cursor) * 60.0
	return DismemberableSkeleton.pick_any_except(camera.get_world_3d(), from, to, exclude)
