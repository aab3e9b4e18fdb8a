extends RefCounted
## The fighter's shape below the head, in millimetres, and the regions of his clothes, in metres.
## A region is negative inside.

const Field := preload("field.gd")
const Rig := preload("fighter_rig.gd")
const HAND_SCALE := 1.08


static func sculpt(field: Field) -> void:
	_sculpt_trunk(field)
	_sculpt_leg(field)
	_sculpt_boot(field)
	_sculpt_arm(field)
	_sculpt_fist(field)


static func top(point: Vector3) -> float:
	var scoop := lerpf(0.06, 0.115, smoothstep(-0.05, 0.03, point.z))
	var neck := 1.0 - Vector2(point.x / 0.083, maxf(1.55 - point.y, 0.0) / scoop).length()
	var armhole := 1.0 - Vector2(maxf(0.23 - point.x, 0.0) / 0.092, maxf(1.44 - point.y, 0.0) / 0.19).length()
	return maxf(maxf(neck, armhole) * 0.08, maxf(point.x - 0.2, point.y - 1.6))


static func belt(point: Vector3) -> float:
	return maxf(point.y + 0.08 * point.z - 1.045, point.x - 0.3)


static func trousers(point: Vector3) -> float:
	return belt(point + Vector3.UP * 0.04)


static func buckle(point: Vector3) -> float:
	return maxf(maxf(point.x - 0.026, absf(point.y - 1.0165) - 0.0135), -point.z)


static func boots(point: Vector3) -> float:
	return point.y - 0.262


static func boot_straps(point: Vector3) -> float:
	return absf(point.y - 0.222) - 0.011


static func soles(point: Vector3) -> float:
	return point.y - 0.024


static func wraps(point: Vector3) -> float:
	var local := _hand_frame().affine_inverse() * point
	var band := absf(local.y + 0.12 * local.x - 0.002) - 0.07
	return maxf(maxf(band, 0.4 - point.x), 0.03 - local.distance_to(Vector3(-0.04, -0.075, 0.042)))


## +x is out of the back of the hand, -y toward the knuckles, and +z on the thumb's side.
static func _hand_frame() -> Transform3D:
	return Transform3D(Rig.frame("LeftLowerArm", "LeftHand").basis * HAND_SCALE, Rig.joint("LeftHand"))


static func _sculpt_trunk(field: Field) -> void:
	field.frame = Transform3D()
	# Ribs, waist and pelvis.
	field.ball(Vector3(0, 1330, -4), Vector3(156, 188, 113), 10, Vector3(-6, 0, 0))
	field.ball(Vector3(0, 1120, 8), Vector3(136, 190, 98), 30)
	field.ball(Vector3(0, 965, -2), Vector3(150, 118, 102), 30)
	# The back: lats, shoulder blades, the muscles beside the spine, and trapezius.
	field.muscle(Vector3(70, 1130, -25), Vector3(152, 1470, -42), 54, 58, 25)
	field.ball(Vector3(84, 1400, -74), Vector3(68, 85, 42), 25)
	field.muscle(Vector3(28, 1000, -58), Vector3(38, 1380, -85), 32, 32, 20)
	field.limb(Vector3(18, 1532, -42), Vector3(160, 1472, -26), 38, 33, 26)
	# The front: chest, collarbone and abdomen.
	field.ball(Vector3(74, 1392, 60), Vector3(94, 72, 42), 20, Vector3(-20, 17, 14))
	field.muscle(Vector3(70, 1375, 62), Vector3(225, 1455, 8), 42, 32, 14)
	field.limb(Vector3(40, 1458, 8), Vector3(150, 1460, -2), 40, 36, 16)
	field.limb(Vector3(25, 1482, 40), Vector3(150, 1494, 4), 9, 9, 12)
	field.muscle(Vector3(28, 1020, 66), Vector3(36, 1330, 80), 44, 32, 18)
	# The top gathers above the belt.
	field.ball(Vector3(0, 1072, 6), Vector3(141, 24, 105), 12, Vector3(4, 0, 0))
	field.ball(Vector3(20, 1118, 6), Vector3(121, 20, 99), 12, Vector3(0, 0, 14))
	# The neck, with the muscle from the ear to the breastbone.
	field.limb(Vector3(0, 1490, -24), Vector3(0, 1630, -10), 59, 52, 18)
	field.muscle(Vector3(10, 1465, 42), Vector3(52, 1660, -22), 15, 17, 12)
	field.ball(Vector3(0, 1540, 30), Vector3(11, 18, 11), 14)


static func _sculpt_leg(field: Field) -> void:
	field.frame = Transform3D()
	field.ball(Vector3(60, 925, -42), Vector3(86, 100, 74), 22)
	field.ball(Vector3(0, 915, -4), Vector3(80, 86, 90), 22)
	field.limb(Vector3(92, 890, 2), Vector3(110, 530, 12), 84, 61, 18)
	field.muscle(Vector3(108, 950, 22), Vector3(116, 520, 30), 76, 72, 14)
	field.muscle(Vector3(90, 900, -28), Vector3(106, 540, -12), 62, 62, 14)
	field.ball(Vector3(111, 515, 42), Vector3(42, 52, 36), 18)
	field.limb(Vector3(110, 510, 10), Vector3(122, 305, -12), 60, 55, 14)
	field.muscle(Vector3(112, 520, -18), Vector3(122, 250, -32), 57, 54, 16)
	# A pocket on the thigh, and cloth that gathers at the knee and over the boot.
	field.box(Vector3(172, 715, 12), Vector3(19, 68, 50), 12, 8, Vector3(0, 0, -3))
	field.box(Vector3(180, 770, 12), Vector3(19, 17, 54), 8, 4, Vector3(0, 0, -3))
	field.ball(Vector3(122, 298, -12), Vector3(64, 26, 68), 10, Vector3(8, 0, 6))
	field.ball(Vector3(119, 345, -12), Vector3(63, 20, 69), 10, Vector3(-16, 0, -10))
	field.ball(Vector3(112, 455, 0), Vector3(62, 18, 67), 10, Vector3(20, 0, 8))


static func _sculpt_boot(field: Field) -> void:
	field.limb(Vector3(123, 270, -16), Vector3(130, 120, -22), 53, 43, 6)
	field.ball(Vector3(130, 58, -32), Vector3(42, 60, 52), 20)
	field.limb(Vector3(130, 92, 0), Vector3(132, 42, 105), 39, 33, 24)
	field.ball(Vector3(132, 30, 122), Vector3(49, 37, 76), 16)
	field.box(Vector3(130, 8, -25), Vector3(42, 20, 62), 18, 8)
	field.ball(Vector3(132, 8, 105), Vector3(54, 30, 100), 8)
	field.box(Vector3(130, -50, 50), Vector3(150, 54, 250), 1, -5)


static func _sculpt_arm(field: Field) -> void:
	field.frame = Rig.frame("LeftUpperArm", "LeftLowerArm")
	field.limb(Vector3(0, -10, 0), Vector3(0, -295, 0), 47, 37, 20)
	# Deltoid, biceps and triceps.
	field.ball(Vector3(6, -38, 0), Vector3(56, 82, 64), 14)
	field.muscle(Vector3(18, -20, 0), Vector3(28, -165, 2), 28, 36, 10)
	field.muscle(Vector3(-4, -70, 18), Vector3(-2, -290, 24), 39, 42, 8)
	field.muscle(Vector3(0, -45, -22), Vector3(2, -270, -20), 45, 42, 8)
	field.frame = Rig.frame("LeftLowerArm", "LeftHand")
	field.ball(Vector3(0, 0, -20), Vector3(22, 26, 20), 12)
	field.limb(Vector3(0, -10, 0), Vector3(0, -240, 0), 37, 22, 12)
	field.muscle(Vector3(10, 45, 16), Vector3(2, -180, 12), 33, 34, 10)
	field.muscle(Vector3(-8, 5, -8), Vector3(-2, -195, -5), 37, 38, 10)
	field.ball(Vector3(0, -240, 0), Vector3(21, 70, 29), 10)


static func _sculpt_fist(field: Field) -> void:
	field.frame = _hand_frame()
	field.box(Vector3(0, -52, 0), Vector3(16, 44, 39), 15, 18)
	field.ball(Vector3(-20, -78, 0), Vector3(24, 25, 36), 8)
	for finger: int in 4:
		var across := 31.0 - 21.0 * finger
		var short: float = [2.0, 0.0, 3.0, 10.0][finger]
		var knuckle := Vector3(4, short - 92, across)
		var middle := Vector3(-36 + short / 2.0, short - 106, across * 0.96)
		var last := Vector3(-50 + short / 2.0, short - 82, across * 0.9)
		field.limb(knuckle, middle, 12.5, 10.5, 3)
		field.limb(middle, last, 10.5, 9.5, 3)
		field.limb(last, Vector3(-30, -64, across * 0.85), 9.5, 9, 5)
	field.limb(Vector3(-8, -22, 16), Vector3(-30, -56, 44), 20, 13, 12)
	field.limb(Vector3(-30, -56, 44), Vector3(-53, -78, 42), 13, 11.5, 4)
	field.limb(Vector3(-53, -78, 42), Vector3(-61, -88, 20), 11.5, 9.5, 4)
