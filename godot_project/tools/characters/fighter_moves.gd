extends RefCounted
## The fighter's animations on his feet. All play in place.

const Poser := preload("fighter_poser.gd")
## In metres a second.
const WALK_SPEED := 1.3
const RUN_SPEED := 3.8
const WALK_SECONDS := 1.1
const RUN_SECONDS := 0.7
const IDLE_SECONDS := 4.0
const GUARD_SECONDS := 1.6

const IDLE := {
	"hips": Vector3(0, 0.972, 0.01),
	"pelvis": Vector3(1, 0, 0),
	"spine": Vector3(1, 0, 0),
	"head": Vector3(0, 0, 0),
	"l_foot": Vector3(0.15, 0, 0),
	"r_foot": Vector3(0.15, 0, 0),
	"l_sole": Vector3(0, 9, 0),
	"r_sole": Vector3(0, 9, 0),
	"l_hand": Vector3(0.085, -0.54, 0.085),
	"r_hand": Vector3(0.085, -0.54, 0.085),
	"l_elbow": Vector3(0.5, 0, -1),
	"r_elbow": Vector3(0.5, 0, -1),
	"l_wrist": Vector3(0, 5, 5),
	"r_wrist": Vector3(0, 5, 5),
	"l_plant": Vector3.ZERO,
	"r_plant": Vector3.ZERO,
	"l_planted": Vector3.ZERO,
	"r_planted": Vector3.ZERO,
}
## A boxer's stance, left foot forward, as changes to IDLE.
const GUARD := {
	"hips": Vector3(0, 0.915, -0.01),
	"pelvis": Vector3(6, -32, 0),
	"spine": Vector3(10, 8, 0),
	"head": Vector3(-3, 22, 0),
	"l_foot": Vector3(0.11, 0, 0.23),
	"r_foot": Vector3(0.19, 0, -0.27),
	"l_sole": Vector3(0, -12, 0),
	"r_sole": Vector3(14, 38, 0),
	"l_hand": Vector3(0.0, 0.09, 0.33),
	"r_hand": Vector3(-0.1, 0.08, 0.25),
	"l_elbow": Vector3(0.25, -1, 0),
	"r_elbow": Vector3(0.25, -1, 0),
	"l_wrist": Vector3(0, 25, 8),
	"r_wrist": Vector3(0, 20, 8),
}
## Holds a sword clear of his head, as changes to GUARD.
const SWORD_ARM := {
	"r_hand": Vector3(0.1, -0.25, 0.34),
	"r_elbow": Vector3(0.4, -1, -0.3),
	"r_wrist": Vector3(15, 0, 0),
}


static func add_to(library: AnimationLibrary) -> void:
	# The importer takes the suffix to mean that it loops.
	library.add_animation("idle-loop", Poser.bake(IDLE_SECONDS, _idle))
	library.add_animation("guard-loop", Poser.bake(GUARD_SECONDS, _guard.bind(GUARD)))
	library.add_animation("guard_sword-loop", Poser.bake(GUARD_SECONDS, _guard.bind(SWORD_ARM.merged(GUARD))))
	library.add_animation("walk-loop", Poser.bake(WALK_SECONDS, _walk))
	library.add_animation("run-loop", Poser.bake(RUN_SECONDS, _run))
	library.add_animation("punch", _punch())
	library.add_animation("kick", _kick())
	library.add_animation("slash", _slash())


## How far forward a limb is that spends `stance` of each cycle on the ground, going back by `stride` a cycle.
static func step(phase: float, front: float, stride: float, stance: float) -> float:
	if phase < stance:
		return front - stride * phase
	var back := front - stride * stance
	var overrun := stride * (1.0 - stance) / 3.0
	return bezier_interpolate(back, back - overrun, front + 0.6 * overrun, front, inverse_lerp(stance, 1.0, phase))


## A sine that is `lag` cycles late, less its value at the start.
static func _sway(phase: float, lag: float) -> float:
	return sin(TAU * (phase - lag)) + sin(TAU * lag)


static func _idle(time: float) -> Dictionary:
	var phase := time / IDLE_SECONDS
	var pose := IDLE.duplicate()
	pose.hips += Vector3(0.016 * _sway(phase, 0.0), -0.002 * pow(_sway(phase, 0.0), 2.0), 0)
	pose.pelvis += Vector3(0, 1.5, 1.6) * _sway(phase, 0.0)
	pose.spine += Vector3(-1.2 * _sway(2.0 * phase, 0.1), 0, -2.2 * _sway(phase, 0.04))
	pose.head += Vector3(1.0 * _sway(2.0 * phase, 0.2), 4.0 * _sway(phase, 0.1), 0.6 * _sway(phase, 0.1))
	for hand: String in ["l_hand", "r_hand"]:
		pose[hand] += Vector3(0.003, 0.002, -0.008) * _sway(2.0 * phase, 0.2)
	return pose


static func _guard(time: float, stance: Dictionary) -> Dictionary:
	var phase := time / GUARD_SECONDS
	var pose := stance.merged(IDLE)
	pose.hips += Vector3(0.012, 0, 0.022) * _sway(phase, 0.0) + Vector3(0, 0.011, 0) * _sway(2.0 * phase, 0.0)
	pose.pelvis += Vector3(0, 2, 0) * _sway(phase, 0.05)
	pose.spine += Vector3(-1.5 * _sway(2.0 * phase, 0.1), 0, 2.0 * _sway(phase, 0.1))
	pose.head += Vector3(1.2 * _sway(2.0 * phase, 0.15), -2.0 * _sway(phase, 0.05), -1.5 * _sway(phase, 0.15))
	pose.r_sole += Vector3(5, 0, 0) * _sway(phase, 0.0)
	pose.l_hand += Vector3(0, 0.01 * _sway(2.0 * phase, 0.2), 0.018 * _sway(phase, 0.15))
	pose.r_hand += Vector3(0, 0.008 * _sway(2.0 * phase, 0.25), -0.008 * _sway(phase, 0.15))
	return pose


static func _walk(time: float) -> Dictionary:
	var phase := time / WALK_SECONDS
	var pose := IDLE.duplicate()
	var lead := cos(TAU * phase)
	var support := sin(TAU * phase)
	pose.hips = Vector3(0.02 * support, 0.95 - 0.018 * cos(2.0 * TAU * (phase - 0.02)), 0)
	pose.pelvis = Vector3(3, -6.0 * lead, 2.5 * support)
	pose.spine = Vector3(1.0 + cos(2.0 * TAU * (phase - 0.1)), 12.0 * lead, -3.5 * support)
	pose.head = Vector3(-3, -5.5 * lead, support)
	for side: String in ["l_", "r_"]:
		var own := fposmod(phase + (0.5 if side == "r_" else 0.0), 1.0)
		var lift := Poser.curve([0.0, 0.6, 0.72, 0.88, 1.0], [0.0, 0.0, 0.06, 0.03, 0.0], own)
		var pitch := Poser.curve([0.0, 0.11, 0.3, 0.5, 0.64, 0.84, 1.0], [-18.0, 0.0, 0.0, 24.0, 60.0, 10.0, -18.0], own)
		pose[side + "foot"] = Vector3(0.095, lift, step(own, 0.36, WALK_SPEED * WALK_SECONDS, 0.6))
		pose[side + "sole"] = Vector3(pitch, 5, 0)
		var swing := -cos(TAU * (own - 0.04))
		pose[side + "hand"] = Vector3(0.07 - 0.015 * swing, -0.53 + 0.02 * swing * (1.0 + swing), 0.07 + 0.16 * swing)
	return pose


static func _run(time: float) -> Dictionary:
	var phase := time / RUN_SECONDS
	var pose := IDLE.duplicate()
	var lead := cos(TAU * (phase + 0.12))
	var support := cos(TAU * (phase - 0.15))
	pose.hips = Vector3(0.012 * support, 0.925 - 0.03 * cos(2.0 * TAU * (phase - 0.14)), 0.02)
	pose.pelvis = Vector3(10, -8.0 * lead, 3.0 * support)
	pose.spine = Vector3(3.0 + 2.0 * cos(2.0 * TAU * (phase - 0.2)), 23.0 * lead, -4.0 * support)
	pose.head = Vector3(-9, -14.0 * lead, support)
	for side: String in ["l_", "r_"]:
		var own := fposmod(phase + (0.5 if side == "r_" else 0.0), 1.0)
		var lift := Poser.curve([0.0, 0.3, 0.55, 0.75, 0.9, 1.0], [0.0, 0.0, 0.38, 0.23, 0.08, 0.0], own)
		var pitch := Poser.curve([0.0, 0.06, 0.13, 0.3, 0.52, 0.8, 1.0], [-8.0, 0.0, 0.0, 54.0, 105.0, 25.0, -8.0], own)
		pose[side + "foot"] = Vector3(0.08, lift, step(own, 0.28, RUN_SPEED * RUN_SECONDS, 0.3))
		pose[side + "sole"] = Vector3(pitch, 4, 0)
		var swing := -cos(TAU * (own + 0.1))
		pose[side + "hand"] = Vector3(0.03 - 0.06 * swing, -0.29 + swing * (0.09 + 0.04 * swing), 0.15 + 0.17 * swing)
		pose[side + "elbow"] = Vector3(0.35, -0.5, -1)
	return pose


## A right cross, which lands at 0.3 s.
static func _punch() -> Animation:
	var keys: Dictionary[float, Dictionary] = {0.0: GUARD.merged(IDLE)}
	keys[0.12] = {"hips": Vector3(-0.015, 0.9, -0.03), "pelvis": Vector3(6, -38, 0), "r_sole": Vector3(10, 38, 0)}
	keys[0.15] = {"spine": Vector3(10, 2, 2), "head": Vector3(-3, 30, 0), "l_hand": Vector3(0.02, 0.05, 0.37)}
	keys[0.13] = {"r_hand": Vector3(-0.08, 0.07, 0.23), "r_elbow": GUARD.r_elbow, "r_wrist": GUARD.r_wrist}
	keys[0.28] = {"hips": Vector3(0.03, 0.9, 0.1), "pelvis": Vector3(9, 8, 0), "r_sole": Vector3(42, 5, 0)}
	keys[0.3] = {
		"spine": Vector3(9, 26, -4),
		"head": Vector3(-6, -30, 0),
		"r_hand": Vector3(0.29, 0.27, 0.48),
		"r_elbow": Vector3(1, -0.6, -0.5),
		"r_wrist": Vector3(0, 45, 0),
		"l_hand": Vector3(-0.07, 0.06, 0.21),
	}
	keys[0.38] = keys[0.28].merged(keys[0.3])
	keys[0.38].merge({"r_hand": Vector3(0.28, 0.25, 0.47), "spine": Vector3(10, 28, -4)}, true)
	keys[0.58] = {"r_hand": Vector3(-0.07, 0.04, 0.25), "r_elbow": GUARD.r_elbow}
	keys[0.8] = keys[0.0]
	return Poser.bake_keys(keys)


## A right front kick, which lands at 0.5 s.
static func _kick() -> Animation:
	var keys: Dictionary[float, Dictionary] = {0.0: GUARD.merged(IDLE)}
	keys[0.16] = {
		"hips": Vector3(0.05, 0.9, 0.09),
		"spine": Vector3(13, 0, 0),
		"r_foot": GUARD.r_foot,
		"r_sole": Vector3(42, 20, 0),
		"l_sole": GUARD.l_sole,
		"r_hand": GUARD.r_hand,
		"r_elbow": GUARD.r_elbow,
	}
	keys[0.27] = {"r_foot": Vector3(0.1, 0.26, 0.08), "r_sole": Vector3(48, 5, 0)}
	keys[0.38] = {"hips": Vector3(0.08, 0.95, 0.21), "r_foot": Vector3(0.04, 0.62, 0.55), "r_sole": Vector3(-10, 0, 0)}
	keys[0.5] = {
		"hips": Vector3(0.08, 0.95, 0.31),
		"pelvis": Vector3(-28, 14, -4),
		"spine": Vector3(18, -22, 2),
		"head": Vector3(14, 8, 0),
		"r_foot": Vector3(0.0, 0.97, 1.3),
		"r_sole": Vector3(-76, 0, 0),
		"l_sole": Vector3(0, 24, 0),
		"r_hand": Vector3(0.17, -0.46, -0.06),
		"r_elbow": Vector3(0.4, -0.3, -1),
		"l_hand": Vector3(-0.06, 0.02, 0.25),
	}
	keys[0.56] = {"r_foot": Vector3(0.0, 0.96, 1.28), "pelvis": Vector3(-27, 14, -4), "l_sole": Vector3(0, 24, 0)}
	keys[0.72] = {"hips": Vector3(0.08, 0.945, 0.2), "r_foot": Vector3(0.07, 0.48, 0.48), "r_sole": Vector3(10, 5, 0)}
	keys[0.86] = {"r_foot": Vector3(0.15, 0.13, -0.02), "r_sole": Vector3(38, 22, 0), "r_elbow": GUARD.r_elbow}
	keys[0.98] = {"r_foot": GUARD.r_foot, "r_sole": Vector3(28, 38, 0), "l_sole": GUARD.l_sole}
	keys[1.08] = {"hips": Vector3(0, 0.895, -0.01), "r_hand": GUARD.r_hand}
	keys[1.3] = keys[0.0]
	return Poser.bake_keys(keys)


## A level backhand cut, from his left to his right, on a step forward. It passes his front at about 0.55 s.
static func _slash() -> Animation:
	var keys: Dictionary[float, Dictionary] = {0.0: SWORD_ARM.merged(GUARD).merged(IDLE)}
	keys[0.12] = {"r_foot": GUARD.r_foot, "r_sole": Vector3(35, 25, 0), "hips": Vector3(0.04, 0.91, 0.05)}
	keys[0.17] = {"r_hand": Vector3(-0.13, -0.08, 0.43), "l_hand": Vector3(0.08, -0.25, 0.25)}
	keys[0.28] = {"r_foot": Vector3(0.15, 0.07, 0.12), "r_sole": Vector3(15, 5, 0), "l_sole": Vector3(0, 15, 0)}
	keys[0.36] = {
		"pelvis": Vector3(3, 28, 0),
		"spine": Vector3(0, 30, 0),
		"head": Vector3(2, -50, 0),
		"r_hand": Vector3(-0.3, 0.03, 0.36),
		"r_elbow": Vector3(1, -0.15, 0.5),
		"r_wrist": Vector3(12, -22, 0),
		"l_hand": Vector3(0.04, -0.36, 0.2),
		"l_elbow": Vector3(0.5, -0.4, -1),
	}
	keys[0.44] = {"r_foot": Vector3(0.18, 0, 0.6), "r_sole": Vector3(-12, 0, 0)}
	keys[0.46] = {"r_hand": Vector3(-0.1, -0.03, 0.49), "spine": Vector3(2, 24, 0)}
	keys[0.54] = {
		"hips": Vector3(0, 0.885, 0.36),
		"r_sole": Vector3(0, 0, 0),
		"r_hand": Vector3(0.17, -0.07, 0.55),
		"r_elbow": Vector3(1, -0.1, -0.2),
		"r_wrist": Vector3(30, -8, 0),
	}
	keys[0.68] = {
		"hips": Vector3(-0.02, 0.875, 0.39),
		"pelvis": Vector3(5, 2, 0),
		"spine": Vector3(2, -26, 0),
		"head": Vector3(0, 16, 0),
		"l_sole": Vector3(12, 15, 0),
		"r_hand": Vector3(0.52, -0.1, 0.2),
		"r_elbow": Vector3(0.3, -0.1, -1),
		"r_wrist": Vector3(30, -10, 0),
		"l_hand": Vector3(0.24, -0.4, 0.02),
		"l_elbow": Vector3(0.4, -0.2, -1),
	}
	keys[0.84] = {"r_foot": keys[0.44].r_foot, "r_sole": Vector3(0, 0, 0), "r_hand": Vector3(0.47, -0.14, 0.2)}
	keys[1.02] = {"r_foot": Vector3(0.17, 0.06, 0.14), "l_sole": Vector3(0, 0, 0)}
	keys[1.2] = {"r_foot": GUARD.r_foot, "r_sole": Vector3(26, 38, 0), "hips": Vector3(0.02, 0.91, 0.04)}
	keys[1.4] = keys[0.0]
	return Poser.bake_keys(keys)
