extends SkeletonModifier3D
## Raises or lowers the right arm, so that one animation can strike at any height.

## In degrees.
var lift := 0.0


func _process_modification() -> void:
	var skeleton := get_skeleton()
	var arm := skeleton.find_bone("RightUpperArm")
	var pose := skeleton.get_bone_global_pose(arm)
	pose.basis = pose.basis.rotated(Vector3.LEFT, deg_to_rad(lift))
	skeleton.set_bone_global_pose(arm, pose)
