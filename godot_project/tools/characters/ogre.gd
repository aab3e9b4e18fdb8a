extends "figure.gd"
## A stout ogre in an A pose, with other bones and other names than the knight.

var _skin := paint("74a843")
var _pale := paint("b5cf72")
var _hide := paint("7a4a2a")
var _ivory := paint("f5ecd2", 0.5)
var _dark := paint("22190f")
var _eye := paint("ffd94a", 0.3)


func _init() -> void:
	super(1.4)
	add_bone("pelvis", "", Vector3(0, 0.74, 0))
	add_bone("belly", "pelvis", Vector3(0, 0.9, 0))
	add_bone("ribs", "belly", Vector3(0, 1.2, 0))
	add_bone("neck", "ribs", Vector3(0, 1.46, 0.02))
	add_bone("skull", "neck", Vector3(0, 1.57, 0.04))
	var trunk := ["pelvis", "belly", "ribs"]
	add_turned(Vector3(0, 0.72, 0), Vector3(0, 1.47, 0), [0.24, 0.325, 0.33, 0.3, 0.28, 0.15], _skin, trunk)
	add_ball(Vector3(0, 1.02, 0.15), Vector3(0.245, 0.23, 0.215), _pale, trunk)
	add_ball(Vector3(0, 0.98, 0.358), Vector3(0.014, 0.018, 0.01), _skin, trunk)
	add_turned(Vector3(0, 0.63, 0), Vector3(0, 0.83, 0), [0.315, 0.305, 0.322], _hide, ["pelvis"])
	add_ball(Vector3(0, 0.78, 0.315), Vector3(0.06, 0.055, 0.03), _ivory, ["pelvis"])
	_add_head()
	for side: int in [-1, 1]:
		_add_face(side)
		_add_arm(side, "l_" if side > 0 else "r_")
		_add_leg(side, "l_" if side > 0 else "r_")
	add_bob("pelvis", 0.035)
	add_swing("belly", Vector3(4, 0, 0), Vector3(0, -5, 4), 0.1)
	add_swing("skull", Vector3(-3, 0, 0), Vector3(0, 7, -5), 0.15)
	var idle: Dictionary[String, Vector3] = {
		"belly": Vector3(3, 0, 0), "l_arm": Vector3(-8, 0, -4), "r_arm": Vector3(-8, 0, 4)
	}
	idle.merge({"l_elbow": Vector3(-35, -14, 0), "r_elbow": Vector3(-35, 14, 0)})
	add_stance("idle", idle)


func _add_head() -> void:
	var neck := ["ribs", "neck", "skull"]
	add_turned(Vector3(0, 1.42, 0.01), Vector3(0, 1.66, 0.05), [0.14, 0.1, 0.105], _skin, neck)
	add_ball(Vector3(0, 1.78, 0.06), Vector3(0.175, 0.18, 0.17), _skin, ["skull"])
	add_ball(Vector3(0, 1.675, 0.11), Vector3(0.185, 0.095, 0.16), _skin, ["skull"])
	add_ball(Vector3(0, 1.695, 0.165), Vector3(0.13, 0.013, 0.11), _dark, ["skull"])
	add_ball(Vector3(0, 1.765, 0.235), Vector3(0.05, 0.038, 0.04), _pale, ["skull"])
	add_turned(Vector3(0, 1.94, 0.04), Vector3(0, 2.08, 0), [0.035, 0.05, 0.004], _dark, ["skull"])


func _add_face(side: int) -> void:
	var mirror := Vector3(side, 1, 1)
	var spike := func(from: Vector3, to: Vector3, radii: Array, material: Material) -> void:
		add_turned(from * mirror, to * mirror, radii, material, ["skull"])
	add_ball(Vector3(0.068, 1.815, 0.2) * mirror, Vector3(0.036, 0.032, 0.028), _eye, ["skull"])
	add_ball(Vector3(0.066, 1.812, 0.222) * mirror, Vector3(0.014, 0.017, 0.01), _dark, ["skull"])
	spike.call(Vector3(0.025, 1.84, 0.222), Vector3(0.12, 1.872, 0.175), [0.016, 0.021, 0.012], _dark)
	spike.call(Vector3(0.09, 1.685, 0.24), Vector3(0.115, 1.78, 0.265), [0.022, 0.018, 0.002], _ivory)
	spike.call(Vector3(0.15, 1.79, 0.04), Vector3(0.34, 1.88, 0), [0.035, 0.048, 0.004], _skin)


func _add_arm(side: int, prefix: String) -> void:
	var arm := [prefix + "arm", prefix + "elbow", prefix + "fist"]
	var shoulder := Vector3(side * 0.35, 1.35, 0)
	var at := func(reach: float) -> Vector3: return shoulder + Vector3(side * 0.6, -0.8, 0) * reach
	add_bone(prefix + "collar", "ribs", Vector3(side * 0.12, 1.36, 0))
	for link: int in 3:
		add_bone(arm[link], arm[link - 1] if link else prefix + "collar", at.call(0.32 * link))
	add_ball(Vector3(side * 0.24, 1.36, 0), Vector3(0.17, 0.11, 0.14), _skin, [prefix + "collar"])
	add_ball(shoulder, Vector3.ONE * 0.125, _skin, [arm[0]])
	add_turned(shoulder, at.call(0.66), [0.11, 0.105, 0.082, 0.105, 0.075], _skin, arm)
	add_turned(at.call(0.54), at.call(0.62), [0.105, 0.092], _hide, [arm[1]])
	add_ball(at.call(0.73), Vector3(0.105, 0.11, 0.11), _skin, [arm[2]])
	for finger: int in [-1, 0, 1]:
		add_ball(at.call(0.815) + Vector3(0, 0, finger * 0.062), Vector3.ONE * 0.044, _pale, [arm[2]])
	add_swing(arm[0], Vector3(0, 0, -side * 16), Vector3(-side * 22, 0, 0), 0.0)
	add_swing(arm[1], Vector3(-26, -side * 14, 0), Vector3(-side * 10, 0, 0), 0.08)


func _add_leg(side: int, prefix: String) -> void:
	var leg := ["pelvis", prefix + "hip", prefix + "knee", prefix + "paw"]
	var at := func(y: float) -> Vector3: return Vector3(side * 0.16, y, 0)
	for link: int in 3:
		add_bone(leg[link + 1], leg[link], at.call([0.68, 0.39, 0.11][link]))
	add_turned(at.call(0.08), at.call(0.7), [0.08, 0.105, 0.095, 0.125, 0.125], _skin, leg.slice(1))
	add_ball(at.call(0.065) + Vector3(0, 0, 0.06), Vector3(0.115, 0.068, 0.165), _skin, [leg[3]])
	for toe: int in [-1, 0, 1]:
		var tip := Vector3(toe * 0.058, 0, 0.215 - absi(toe) * 0.022)
		add_ball(at.call(0.045) + tip, Vector3(0.028, 0.026, 0.035), _ivory, [leg[3]])
	add_swing(leg[1], Vector3(-10, 0, side * 3), Vector3(side * 20, 0, 0), 0.0)
	add_swing(leg[2], Vector3(22, 0, 0), Vector3(side * 20, 0, 0), 0.2)
	add_swing(leg[3], Vector3(-8, 0, 0), Vector3(-side * 8, 0, 0), 0.15)
