extends "figure.gd"
## A wolf: four legs, a level spine and a tail.

var _fur := paint("66708a")
var _pale := paint("dfe2ea")
var _dark := paint("1b1d28", 0.5)
var _eye := paint("ffb52e", 0.3)
var _tongue := paint("e2606f")


func _init() -> void:
	super(0.9)
	add_bone("rump", "", Vector3(0, 0.72, -0.36))
	add_bone("back", "rump", Vector3(0, 0.73, -0.12))
	add_bone("withers", "back", Vector3(0, 0.74, 0.16))
	add_bone("scruff", "withers", Vector3(0, 0.83, 0.38))
	add_bone("head", "scruff", Vector3(0, 0.99, 0.55))
	var trunk := ["rump", "back", "withers"]
	add_turned(Vector3(0, 0.72, -0.48), Vector3(0, 0.72, 0.42), [0.13, 0.17, 0.15, 0.19, 0.22, 0.15], _fur, trunk)
	add_ball(Vector3(0, 0.68, 0.35), Vector3(0.14, 0.18, 0.15), _pale, ["withers"])
	add_turned(
		Vector3(0, 0.78, 0.32),
		joint("head") + Vector3(0, 0.04, 0.04),
		[0.16, 0.13, 0.1],
		_fur,
		["withers", "scruff", "head"]
	)
	_add_head()
	_add_tail()
	for side: int in [-1, 1]:
		var suffix := "_l" if side > 0 else "_r"
		_add_leg("fore", suffix, side, [Vector2(0.27, 0.64), Vector2(0.25, 0.35), Vector2(0.27, 0.1)])
		_add_leg("hind", suffix, side, [Vector2(-0.35, 0.66), Vector2(-0.42, 0.36), Vector2(-0.42, 0.1)])
	add_bob("rump", 0.025)
	add_swing("scruff", Vector3.ZERO, Vector3(2, 5, 0), 0.1)
	add_swing("head", Vector3(4, 0, 0), Vector3(0, 5, 4), 0.2)


func _add_head() -> void:
	var head := ["head"]
	add_ball(Vector3(0, 1.08, 0.67), Vector3(0.145, 0.13, 0.145), _fur, head)
	add_turned(Vector3(0, 1.06, 0.74), Vector3(0, 1.03, 0.96), [0.08, 0.058, 0.042], _pale, head)
	add_turned(Vector3(0, 1.0, 0.72), Vector3(0, 0.945, 0.91), [0.06, 0.042, 0.028], _pale, head)
	add_ball(Vector3(0, 0.98, 0.89), Vector3(0.028, 0.012, 0.06), _tongue, head)
	add_ball(Vector3(0, 1.05, 0.972), Vector3(0.032, 0.025, 0.026), _dark, head)
	for side: int in [-1, 1]:
		var mirror := Vector3(side, 1, 1)
		add_ball(Vector3(0.07, 1.13, 0.775) * mirror, Vector3(0.028, 0.024, 0.024), _eye, head)
		add_ball(Vector3(0.072, 1.13, 0.793) * mirror, Vector3(0.012, 0.015, 0.01), _dark, head)
		add_turned(
			Vector3(0.03, 1.15, 0.795) * mirror, Vector3(0.1, 1.17, 0.745) * mirror, [0.009, 0.013, 0.007], _dark, head
		)
		add_turned(
			Vector3(0.075, 1.16, 0.64) * mirror, Vector3(0.125, 1.34, 0.62) * mirror, [0.055, 0.04, 0.003], _fur, head
		)
		add_turned(
			Vector3(0.08, 1.18, 0.665) * mirror, Vector3(0.12, 1.3, 0.638) * mirror, [0.03, 0.022, 0.003], _dark, head
		)
		add_turned(
			Vector3(0.08, 1.03, 0.69) * mirror, Vector3(0.21, 0.99, 0.63) * mirror, [0.07, 0.045, 0.004], _pale, head
		)


func _add_tail() -> void:
	var tail := ["tail_1", "tail_2", "tail_3"]
	var at := func(share: float) -> Vector3: return Vector3(0, 0.78, -0.5).lerp(Vector3(0, 0.98, -1.02), share)
	for link: int in 3:
		add_bone(tail[link], tail[link - 1] if link else "rump", at.call(link / 3.0))
		add_swing(tail[link], Vector3(8, 0, 0), Vector3(0, 16, 0), 0.12 * link)
	add_turned(at.call(-0.08), at.call(0.8), [0.045, 0.06, 0.085, 0.075], _fur, tail)
	add_turned(at.call(0.78), at.call(1.08), [0.076, 0.05, 0.004], _pale, [tail[2]])


## `joints` has the z and y of each.
func _add_leg(end: String, suffix: String, side: int, joints: Array) -> void:
	var leg := ["upper", "lower", "paw"].map(func(part: String) -> String: return "%s_%s%s" % [end, part, suffix])
	var at := func(link: int) -> Vector3: return Vector3(side * 0.125, joints[link].y, joints[link].x)
	for link: int in 3:
		add_bone(leg[link], leg[link - 1] if link else "withers" if end == "fore" else "rump", at.call(link))
	var thigh := 0.085 if end == "fore" else 0.11
	add_ball(at.call(0) + Vector3.UP * 0.03, Vector3(thigh, 0.14, thigh * 1.2), _fur, [leg[0]])
	add_turned(at.call(0), at.call(2) + Vector3.DOWN * 0.04, [thigh, 0.07, 0.048, 0.042, 0.042], _fur, leg)
	add_ball(at.call(2) + Vector3(0, -0.055, 0.035), Vector3(0.058, 0.048, 0.09), _pale, [leg[2]])
	# A trot: diagonal legs go together.
	var stride := side if end == "fore" else -side
	add_swing(leg[0], Vector3(-8, 0, 0), Vector3(stride * 22, 0, 0), 0.0)
	add_swing(leg[1], Vector3(18, 0, 0), Vector3(stride * 20, 0, 0), 0.2)
	add_swing(leg[2], Vector3(-6, 0, 0), Vector3(-stride * 10, 0, 0), 0.15)
