extends RefCounted
## The fighter's face, hair and eyes, in millimetres from a point between the ears at eye level.

const Field := preload("field.gd")
const ORIGIN := Vector3(0, 1.68, 0)
const EYE_RADIUS := 0.0128
## The rings of an eye, by their angle from the gaze in degrees.
const EYE_RINGS: Dictionary[int, Color] = {
	0: Color("050404"),
	10: Color("050404"),
	12: Color("5c4a2c"),
	24: Color("463620"),
	28: Color("17120d"),
	31: Color("c4bbb2"),
	55: Color("b5a59d"),
	90: Color("a87870"),
	180: Color("a87870"),
}


static func sculpt(field: Field) -> void:
	field.frame = Transform3D(Basis(), ORIGIN)
	# Skull, forehead and the middle of the face.
	field.ball(Vector3(0, 32, -6), Vector3(73, 78, 95), 14)
	field.ball(Vector3(0, 42, 36), Vector3(57, 50, 52), 14)
	field.ball(Vector3(0, -28, 32), Vector3(61, 60, 54), 12)
	# Jaw, chin, cheekbone and the arch of the teeth.
	field.ball(Vector3(0, -68, 36), Vector3(52, 42, 50), 10)
	field.limb(Vector3(50, -30, 12), Vector3(44, -72, 16), 13, 13, 14)
	field.limb(Vector3(43, -77, 20), Vector3(13, -103, 73), 12, 12, 12)
	field.ball(Vector3(0, -102, 81), Vector3(21, 15, 14), 9)
	field.ball(Vector3(44, -21, 50), Vector3(18, 15, 24), 12)
	field.ball(Vector3(34, -52, 48), Vector3(21, 32, 30), 10)
	field.ball(Vector3(0, -66, 72), Vector3(31, 29, 24), 10)
	_sculpt_eye(field)
	_sculpt_nose_and_mouth(field)
	_sculpt_ear(field)


static func sculpt_hair(field: Field) -> void:
	field.frame = Transform3D(Basis(), ORIGIN)
	field.ball(Vector3(0, 35, -7), Vector3(77, 81, 99), 10)
	field.ball(Vector3(0, 76, 26), Vector3(58, 32, 64), 12)
	field.ball(Vector3(0, -6, -40), Vector3(55, 52, 43), 16)
	# Locks, swept up and back from the forehead.
	for row: int in 4:
		for column: int in 4:
			var across := 15.0 * column + 7.0 * (row % 2)
			var back := 78.0 - 34.0 * row - across * across / 150.0 + 5.0 * sin(column * 4.0 + row)
			var from := Vector3(across, _crown(across, back) - 6.0, back)
			var to := Vector3(across, _crown(across, back - 38.0) - 2.0 * row, back - 38.0)
			field.limb(from, to, 11, 6, 5)
	# The hairline: forehead, temple, and round the ear.
	field.box(Vector3(0, -23, 100), Vector3(54, 88, 70), 16, -5)
	field.box(Vector3(60, -30, 90), Vector3(50, 82, 58), 32, -7)
	field.ball(Vector3(75, -18, -12), Vector3(34, 42, 23), -4)
	field.box(Vector3(0, -75, 25), Vector3(120, 60, 55), 10, -4)


## The region of the eyebrows, negative inside.
static func brows(point: Vector3) -> float:
	var local := (point - ORIGIN) * 1000.0
	var along := (local.x - 32.0) / 21.0
	var middle := 14.5 + 2.0 * along - 2.0 * along * along
	var half := 3.3 - 1.3 * clampf(along, -1.0, 1.0)
	return maxf(Vector2(along * absf(along), (local.y - middle) / half).length() - 1.0, (40.0 - local.z) / 5.0)


## What the skin's colour is multiplied by: stubble, lips, lashes and a flush.
static func tint(point: Vector3) -> Color:
	var local := (point - ORIGIN) * 1000.0
	var color := Color.WHITE
	var beard_line := -51.0 + 28.0 * smoothstep(38.0, 70.0, local.x) - 7.0 * _spot(local, Vector3(38, -55, 72), 22)
	var beard := smoothstep(4.0, -6.0, local.y - beard_line) * smoothstep(2.0, 18.0, local.z)
	color = color.lerp(Color(0.64, 0.67, 0.7), beard * smoothstep(-112.0, -92.0, local.y + 0.4 * (local.z - 20.0)))
	color = color.lerp(Color(1.0, 0.93, 0.91), _spot(local, Vector3(44, -26, 72), 26))
	color = color.lerp(Color(1.0, 0.91, 0.89), _spot(local, Vector3(0, -36, 112), 18))
	color = color.lerp(Color(1.0, 0.91, 0.89), _spot(local, Vector3(82, -10, -12), 34))
	color = color.lerp(Color(0.86, 0.82, 0.82), _spot(local, Vector3(29, 1, 81), 23))
	color = color.lerp(Color(0.3, 0.2, 0.2), _spot(local, Vector3(9, -49, 101), 6))
	if local.z > 60.0:
		var lips := Vector2(local.x / 25.0, (local.y + 72.5) / 9.0).length()
		color = color.lerp(Color(0.88, 0.73, 0.73), smoothstep(1.1, 0.8, lips))
		var parting := smoothstep(2.0, 0.6, absf(local.y + 72.0)) * smoothstep(28.0, 23.0, local.x)
		color = color.lerp(Color(0.36, 0.22, 0.22), parting)
		var lashes := smoothstep(1.35, 1.05, Vector2((local.x - 32.0) / 13.5, (local.y + 0.5) / 3.9).length())
		color = color.lerp(Color(0.25, 0.2, 0.2), lashes * lerpf(0.45, 1.0, smoothstep(-2.0, 2.0, local.y)))
	return color


static func _spot(point: Vector3, center: Vector3, radius: float) -> float:
	return smoothstep(radius, radius * 0.3, point.distance_to(center))


## The height of the top of the hair.
static func _crown(across: float, back: float) -> float:
	return 35.0 + 83.0 * sqrt(maxf(1.0 - pow(across / 79.0, 2.0) - pow((back - 8.0) / 114.0, 2.0), 0.0))


static func _sculpt_eye(field: Field) -> void:
	field.ball(Vector3(33, 1, 90), Vector3(20, 12, 16), -11)
	field.limb(Vector3(9, 16, 82), Vector3(44, 18, 69), 8, 8, 10)
	field.ball(Vector3(32, 0, 70), Vector3(17.5, 15, 15.5), 5)
	field.ball(Vector3(32, -0.8, 82), Vector3(13, 3.6, 14), -2, Vector3(0, 6, 3))


static func _sculpt_nose_and_mouth(field: Field) -> void:
	field.limb(Vector3(0, 4, 84), Vector3(0, -33, 105), 6, 7, 8)
	field.ball(Vector3(0, -30, 89), Vector3(13, 19, 12), 8)
	field.ball(Vector3(0, -38, 105), Vector3(9, 8.5, 9.5), 5)
	field.ball(Vector3(11.5, -42, 96), Vector3(7, 6.5, 9), 4)
	field.ball(Vector3(8.5, -49, 101), Vector3(3.5, 3, 5), -3)
	field.ball(Vector3(0, -67.5, 85), Vector3(26, 5.6, 16), 3)
	field.ball(Vector3(0, -76, 84), Vector3(23, 6.2, 15.5), 1.5)


static func _sculpt_ear(field: Field) -> void:
	field.frame = Transform3D(Basis.from_euler(Vector3(-0.2, -0.36, -0.1)), ORIGIN + Vector3(0.072, -0.012, -0.008))
	field.ball(Vector3(-5, -2, 3), Vector3(9, 19, 11), 5)
	field.ball(Vector3(1, 6, -2), Vector3(6.5, 23, 17), 3)
	field.ball(Vector3(1, -18, 1), Vector3(5, 12, 9), 5)
	field.ball(Vector3(9, 9, -2), Vector3(5, 15, 10.5), -3)
	field.ball(Vector3(6, -4, 3), Vector3(7, 9, 6.5), -3)
