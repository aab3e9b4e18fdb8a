extends "figure.gd"
## A slim knight in a T pose.

var _steel := paint("c5cfdd", 0.38, 0.55)
var _mail := paint("6c7891", 0.6, 0.3)
var _cloth := paint("2f5fb8")
var _gold := paint("f0b93a", 0.4, 0.4)
var _leather := paint("6b4226")
var _dark := paint("141824")
var _plume := paint("e0402f")


func _init() -> void:
	super(1.1)
	add_bone("Hips", "", Vector3(0, 0.86, 0))
	add_bone("Spine", "Hips", Vector3(0, 1.0, 0))
	add_bone("Chest", "Spine", Vector3(0, 1.18, 0))
	add_bone("Head", "Chest", Vector3(0, 1.47, 0))
	var trunk := ["Hips", "Spine", "Chest"]
	add_turned(Vector3(0, 0.78, 0), Vector3(0, 1.39, 0), [0.215, 0.167, 0.17, 0.205, 0.19, 0.1], _cloth, trunk)
	add_turned(Vector3(0, 0.91, 0), Vector3(0, 0.97, 0), [0.178, 0.174], _leather, trunk)
	add_ball(Vector3(0, 0.94, 0.172), Vector3(0.045, 0.04, 0.02), _gold, trunk)
	add_ball(Vector3(0, 1.2, 0.2), Vector3(0.022, 0.1, 0.018), _gold, trunk)
	add_ball(Vector3(0, 1.23, 0.195), Vector3(0.075, 0.022, 0.022), _gold, trunk)
	_add_head()
	for side: int in [-1, 1]:
		_add_arm(side, "_L" if side > 0 else "_R")
		_add_leg(side, "_L" if side > 0 else "_R")
	add_bob("Hips", 0.045)
	add_swing("Chest", Vector3(3, 0, 0), Vector3(0, -8, 0), 0.0)
	add_swing("Head", Vector3(-2, 0, 0), Vector3(0, 9, 0), 0.05)
	var idle: Dictionary[String, Vector3] = {
		"Chest": Vector3(1, 0, 0),
		"UpperArm_L": Vector3(0, 0, -68),
		"UpperArm_R": Vector3(0, 0, 68),
		"Forearm_L": Vector3(0, -25, 0),
		"Forearm_R": Vector3(0, 25, 0),
		"Thigh_L": Vector3(-4, 0, 2),
		"Thigh_R": Vector3(-4, 0, -2),
		"Shin_L": Vector3(10, 0, 0),
		"Shin_R": Vector3(10, 0, 0),
	}
	add_stance("idle", idle)
	idle.merge({"Chest": Vector3(0, 25, 0), "Head": Vector3(0, -25, 0), "UpperArm_R": Vector3(0, 45, 8)}, true)
	idle["Forearm_R"] = Vector3(0, 20, -8)
	add_stance("aim", idle)


func _add_head() -> void:
	var head := ["Head"]
	add_turned(Vector3(0, 1.36, 0), Vector3(0, 1.56, 0), [0.085, 0.07, 0.075], _mail, ["Chest", "Head"])
	add_turned(Vector3(0, 1.51, 0), Vector3(0, 1.81, 0), [0.135, 0.155, 0.158, 0.145, 0.07], _steel, head)
	add_ball(Vector3(0, 1.675, 0.055), Vector3(0.138, 0.032, 0.118), _dark, head)
	add_ball(Vector3(0, 1.65, 0.15), Vector3(0.017, 0.13, 0.03), _gold, head)
	add_turned(Vector3(0, 1.715, 0), Vector3(0, 1.735, 0), [0.158, 0.153], _gold, head)
	add_turned(Vector3(0, 1.81, 0), Vector3(0, 1.87, 0), [0.035, 0.02], _gold, head)
	add_ball(Vector3(0, 1.93, -0.04), Vector3(0.045, 0.085, 0.11), _plume, head)
	add_turned(Vector3(0, 1.95, -0.1), Vector3(0, 1.72, -0.28), [0.04, 0.055, 0.008], _plume, head)


func _add_arm(side: int, suffix: String) -> void:
	var arm := ["Chest", "UpperArm" + suffix, "Forearm" + suffix, "Hand" + suffix]
	var at := func(x: float) -> Vector3: return Vector3(side * x, 1.31, 0)
	for link: int in 3:
		add_bone(arm[link + 1], arm[link], at.call([0.24, 0.5, 0.74][link]))
	add_turned(at.call(0.2), at.call(0.76), [0.07, 0.068, 0.055, 0.056, 0.045], _mail, arm.slice(1))
	add_ball(at.call(0.26), Vector3(0.115, 0.1, 0.105), _steel, [arm[1]])
	add_ball(at.call(0.5), Vector3.ONE * 0.066, _gold, arm.slice(1))
	add_turned(at.call(0.58), at.call(0.73), [0.078, 0.062, 0.056], _steel, [arm[2]])
	add_ball(at.call(0.8), Vector3(0.08, 0.055, 0.068), _leather, [arm[3]])
	add_ball(at.call(0.785) + Vector3(0, -0.02, 0.06), Vector3(0.04, 0.027, 0.03), _leather, [arm[3]])
	add_swing(arm[1], Vector3(0, 0, -side * 74), Vector3(-side * 28, 0, 0), 0.0)
	add_swing(arm[2], Vector3(0, -side * 32, 0), Vector3(0, -16, 0), 0.06)


func _add_leg(side: int, suffix: String) -> void:
	var leg := ["Hips", "Thigh" + suffix, "Shin" + suffix, "Foot" + suffix]
	var at := func(y: float) -> Vector3: return Vector3(side * 0.1, y, 0)
	for link: int in 3:
		add_bone(leg[link + 1], leg[link], at.call([0.82, 0.46, 0.11][link]))
	add_turned(at.call(0.08), at.call(0.84), [0.05, 0.06, 0.064, 0.08, 0.088], _mail, leg.slice(1))
	add_turned(at.call(0.12), at.call(0.38), [0.06, 0.07, 0.08], _steel, [leg[2]])
	add_ball(at.call(0.46) + Vector3(0, 0, 0.025), Vector3.ONE * 0.07, _gold, leg.slice(1))
	add_ball(at.call(0.06) + Vector3(0, 0, 0.055), Vector3(0.075, 0.062, 0.145), _leather, [leg[3]])
	add_swing(leg[1], Vector3(-10, 0, 0), Vector3(side * 24, 0, 0), 0.0)
	add_swing(leg[2], Vector3(26, 0, 0), Vector3(side * 24, 0, 0), 0.2)
	add_swing(leg[3], Vector3(-8, 0, 0), Vector3(-side * 10, 0, 0), 0.15)
