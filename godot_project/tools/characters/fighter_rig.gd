extends RefCounted
## The fighter's bones, in an A pose that faces +z, and how the skin follows them.

## Each bone's parent and position. The right side mirrors the left.
const BONES: Dictionary[String, Array] = {
	"Hips": ["", Vector3(0, 0.98, 0)],
	"Spine": ["Hips", Vector3(0, 1.08, -0.01)],
	"Chest": ["Spine", Vector3(0, 1.2, -0.015)],
	"UpperChest": ["Chest", Vector3(0, 1.33, -0.02)],
	"Neck": ["UpperChest", Vector3(0, 1.515, -0.028)],
	"Head": ["Neck", Vector3(0, 1.62, -0.01)],
	"Jaw": ["Head", Vector3(0, 1.645, 0.015)],
	"LeftEye": ["Head", Vector3(0.032, 1.68, 0.071)],
	"LeftShoulder": ["UpperChest", Vector3(0.035, 1.47, -0.005)],
	"LeftUpperArm": ["LeftShoulder", Vector3(0.19, 1.455, -0.02)],
	"LeftLowerArm": ["LeftUpperArm", Vector3(0.4, 1.245, -0.035)],
	"LeftHand": ["LeftLowerArm", Vector3(0.58, 1.065, 0.02)],
	"LeftUpperLeg": ["Hips", Vector3(0.09, 0.94, 0)],
	"LeftLowerLeg": ["LeftUpperLeg", Vector3(0.11, 0.515, 0.015)],
	"LeftFoot": ["LeftLowerLeg", Vector3(0.13, 0.095, -0.025)],
	"LeftToes": ["LeftFoot", Vector3(0.13, 0.03, 0.11)],
}


static func mirrored(bone: String) -> String:
	return bone.replace("Left", "Right") if bone.begins_with("Left") else bone.replace("Right", "Left")


static func joint(bone: String) -> Vector3:
	if bone.begins_with("Right"):
		return joint(mirrored(bone)) * Vector3(-1, 1, 1)
	return BONES[bone][1]


static func parent(bone: String) -> String:
	return BONES[bone][0] if bone in BONES else mirrored(parent(mirrored(bone)))


## A frame at `bone` with -y toward `child` and +z to the front.
static func frame(bone: String, child: String) -> Transform3D:
	var up := joint(child).direction_to(joint(bone))
	var across := up.cross(Vector3.BACK).normalized()
	return Transform3D(across, up, across.cross(up), joint(bone))


static func make_skeleton() -> Skeleton3D:
	var skeleton := Skeleton3D.new()
	skeleton.name = "Skeleton3D"
	for bone: String in BONES:
		_add_bone(skeleton, bone)
	for bone: String in BONES:
		if mirrored(bone) != bone:
			_add_bone(skeleton, mirrored(bone))
	return skeleton


## The four heaviest bones at a point of the left half of the body. The weights add up to 1.
static func weights(point: Vector3) -> Dictionary[String, float]:
	var found: Dictionary[String, float] = {"Hips": 1.0}
	_weigh_leg(found, point)
	_hand_on(found, "Hips", "Spine", smoothstep(1.02, 1.13, point.y))
	_hand_on(found, "Spine", "Chest", smoothstep(1.13, 1.26, point.y))
	_hand_on(found, "Chest", "UpperChest", smoothstep(1.25, 1.38, point.y))
	var neck := smoothstep(1.495, 1.56, point.y + 0.45 * (point.z + 0.02)) * smoothstep(0.11, 0.055, point.x)
	_hand_on(found, "UpperChest", "Neck", maxf(neck, smoothstep(1.545, 1.58, point.y + 0.3 * point.z)))
	_hand_on(found, "Neck", "Head", smoothstep(1.565, 1.612, point.y + 0.65 * point.z))
	var jaw := smoothstep(1.612, 1.595, point.y - 0.4 * maxf(0.08 - point.z, 0.0))
	_hand_on(found, "Head", "Jaw", jaw * smoothstep(0.0, 0.05, point.z))
	_weigh_arm(found, point)

	var bones := found.keys()
	bones.sort_custom(func(a: String, b: String) -> bool: return found[a] > found[b])
	var heaviest: Dictionary[String, float] = {}
	var sum := 0.0
	for bone: String in bones.slice(0, 4):
		if found[bone] > 0.005:
			heaviest[bone] = found[bone]
			sum += found[bone]
	for bone: String in heaviest:
		heaviest[bone] /= sum
	return heaviest


static func _add_bone(skeleton: Skeleton3D, bone: String) -> void:
	var index := skeleton.add_bone(bone)
	var offset := joint(bone)
	if parent(bone):
		skeleton.set_bone_parent(index, skeleton.find_bone(parent(bone)))
		offset -= joint(parent(bone))
	skeleton.set_bone_rest(index, Transform3D(Basis(), offset))
	skeleton.reset_bone_pose(index)


static func _hand_on(found: Dictionary[String, float], from: String, to: String, fraction: float) -> void:
	var moved := found[from] * fraction
	found[to] = found.get(to, 0.0) + moved
	found[from] -= moved


static func _weigh_leg(found: Dictionary[String, float], point: Vector3) -> void:
	# The crease of the hip rises from the crotch to the side, and is broader over the buttock.
	var crease := 0.865 + 0.6 * minf(point.x, 0.13)
	var width := lerpf(0.055, 0.1, smoothstep(0.04, -0.08, point.z))
	var leg := smoothstep(width, -width, point.y - crease) * smoothstep(0.3, 0.27, point.x)
	var middle := smoothstep(0.04, 0.0, point.x) * smoothstep(0.74, 0.82, point.y)
	_hand_on(found, "Hips", "LeftUpperLeg", leg)
	_hand_on(found, "LeftUpperLeg", "RightUpperLeg", 0.5 * middle)
	_hand_on(found, "LeftUpperLeg", "LeftLowerLeg", smoothstep(0.57, 0.45, point.y))
	_hand_on(found, "LeftLowerLeg", "LeftFoot", smoothstep(0.15, 0.075, point.y - 0.3 * maxf(point.z, 0.0)))
	_hand_on(found, "LeftFoot", "LeftToes", smoothstep(0.08, 0.135, point.z))


static func _weigh_arm(found: Dictionary[String, float], point: Vector3) -> void:
	var upper := frame("LeftUpperArm", "LeftLowerArm").affine_inverse() * point
	var lower := frame("LeftLowerArm", "LeftHand").affine_inverse() * point
	# The ribs are as far along the arm as its flesh is, but further from its bone.
	var off_ribs := maxf(smoothstep(-0.115, -0.04, upper.x), smoothstep(0.21, 0.25, point.x))
	var arm := smoothstep(0.04, -0.095, upper.y) * off_ribs * smoothstep(0.1, 0.18, point.x)
	found["LeftUpperArm"] = 0.0
	for bone: String in found.keys():
		if bone != "LeftUpperArm":
			_hand_on(found, bone, "LeftUpperArm", arm)
	var shoulder := smoothstep(0.05, 0.17, point.x) * smoothstep(1.32, 1.44, point.y)
	_hand_on(found, "UpperChest", "LeftShoulder", shoulder)
	_hand_on(found, "LeftUpperArm", "LeftLowerArm", smoothstep(0.045, -0.045, lower.y))
	_hand_on(found, "LeftLowerArm", "LeftHand", smoothstep(-0.215, -0.285, lower.y))
