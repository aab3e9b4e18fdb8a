extends RefCounted
## The fighter's animations on the ground, and his ways up from it. All play in place.

const Moves := preload("fighter_moves.gd")
const Poser := preload("fighter_poser.gd")
## In metres a second.
const CRAWL_SPEED := 0.35
const CRAWL_SECONDS := 1.6
const WRITHE_SECONDS := 3.0
const PLANTED := Vector3(1, 0, 0)

## On the back with the head toward -z, as changes to the idle pose.
const SUPINE := {
	"hips": Vector3(0, 0.118, 0),
	"pelvis": Vector3(-90, 0, 0),
	"spine": Vector3(0, 0, 0),
	"head": Vector3(-4, 0, 0),
	"l_foot": Vector3(0.17, 0.01, 0.99),
	"r_foot": Vector3(0.17, 0.01, 0.99),
	"l_sole": Vector3(-58, 0, 18),
	"r_sole": Vector3(-58, 0, 18),
	"l_plant": Vector3(0.36, 0.075, 0.06),
	"r_plant": Vector3(0.36, 0.075, 0.06),
	"l_planted": PLANTED,
	"r_planted": PLANTED,
	"l_elbow": Vector3(1, 0, -0.3),
	"r_elbow": Vector3(1, 0, -0.3),
}
## Face down with the head toward +z, as changes to the idle pose.
const PRONE := {
	"hips": Vector3(0, 0.118, 0),
	"pelvis": Vector3(88, 0, 0),
	"spine": Vector3(0, 0, 0),
	"head": Vector3(-8, 55, 0),
	"l_foot": Vector3(0.15, 0, -1.14),
	"r_foot": Vector3(0.15, 0, -1.14),
	"l_sole": Vector3(135, 0, 0),
	"r_sole": Vector3(135, 0, 0),
	"l_plant": Vector3(0.42, 0.06, 0.55),
	"r_plant": Vector3(0.42, 0.06, 0.55),
	"l_planted": PLANTED,
	"r_planted": PLANTED,
	"l_elbow": Vector3(0.6, -1, -0.3),
	"r_elbow": Vector3(0.6, -1, -0.3),
	"l_wrist": Vector3(0, 40, -32),
	"r_wrist": Vector3(0, 40, -32),
}


static func add_to(library: AnimationLibrary) -> void:
	library.add_animation("get_up_back", _get_up_back())
	library.add_animation("get_up_front", _get_up_front())
	library.add_animation("crawl-loop", Poser.bake(CRAWL_SECONDS, _crawl))
	library.add_animation("writhe-loop", Poser.bake(WRITHE_SECONDS, _writhe))


static func _crawl(time: float) -> Dictionary:
	var phase := time / CRAWL_SECONDS
	var pose := PRONE.merged(Moves.IDLE)
	var lead := cos(TAU * phase)
	var heave := sin(2.0 * TAU * (phase - 0.1))
	pose.hips += Vector3(0, 0.004, 0.015 * sin(2.0 * TAU * (phase - 0.2)))
	pose.pelvis = Vector3(86, 3.0 * sin(TAU * phase), 3.0 * lead)
	pose.spine = Vector3(-14.0 - 3.0 * heave, 7.0 * sin(TAU * phase), 11.0 * lead)
	pose.head = Vector3(-40.0 + 5.0 * sin(2.0 * TAU * (phase - 0.25)), -6.0 * sin(TAU * phase), -9.0 * lead)
	for side: String in ["l_", "r_"]:
		var own := fposmod(phase + (0.5 if side == "r_" else 0.0), 1.0)
		var lift := Poser.curve([0.0, 0.64, 0.85, 1.0], [0.0, 0.0, 0.09, 0.0], own)
		pose[side + "plant"] = Vector3(0.24 + lift, 0.068 + lift, Moves.step(own, 0.95, CRAWL_SPEED * CRAWL_SECONDS, 0.64))
		pose[side + "elbow"] = Vector3(1, -0.5, 0.25)
		pose[side + "wrist"] = Vector3(0, 25, -18.0 - 150.0 * lift)
		pose[side + "foot"] += Vector3(0.015 * sin(TAU * own), 0, -0.02)
	return pose


static func _writhe(time: float) -> Dictionary:
	var phase := time / WRITHE_SECONDS
	var pose := SUPINE.merged(Moves.IDLE)
	var roll := sin(TAU * phase)
	var cramp := 0.5 - 0.5 * cos(2.0 * TAU * (phase - 0.04))
	pose.hips += Vector3(0.025 * roll, 0.012 * roll * roll, 0)
	pose.pelvis += Vector3(0, 13.0 * roll, 3.0 * cos(TAU * phase))
	pose.spine = Vector3(2.0 + 22.0 * cramp, 14.0 * sin(TAU * (phase - 0.08)), -8.0 * cos(TAU * phase))
	pose.head = Vector3(-14.0 + 36.0 * cramp, 28.0 * sin(TAU * (phase - 0.14)), 0)
	for side: int in [1, -1]:
		var prefix := "l_" if side > 0 else "r_"
		var drawn := 0.5 - 0.5 * side * sin(TAU * (phase + 0.06))
		pose[prefix + "foot"] = Vector3(0.15, 0.006, lerpf(0.88, 0.42, drawn))
		pose[prefix + "sole"] = Vector3(-42.0 * pow(1.0 - drawn, 1.5), 0, 6.0 + 14.0 * side * roll)
		pose[prefix + "planted"] = Vector3.ZERO
		pose[prefix + "wrist"] = Vector3(0, 0, 15.0 + 15.0 * cramp)
	pose.l_hand = Vector3(-0.08, -0.33 + 0.04 * cramp, 0.19)
	pose.l_elbow = Vector3(1, -0.2, 0.1)
	pose.r_hand = Vector3(-0.04, 0.03 + 0.13 * sin(TAU * (phase - 0.2)), 0.25)
	pose.r_elbow = Vector3(0.8, -1, 0.2)
	return pose


## Sits up, leans on the left hand, draws the left leg under him, and rises over the right foot.
static func _get_up_back() -> Animation:
	var prop := Vector3(0.38, 0.1, -0.15)
	var front := Vector3(0.19, 0, 0.34)
	var behind := Vector3(0.13, 0, -0.6)
	var keys: Dictionary[float, Dictionary] = {0.0: SUPINE.merged(Moves.IDLE)}
	keys[0.25] = {
		"pelvis": Vector3(-86, 0, 0),
		"spine": Vector3(26, 5, 0),
		"head": Vector3(30, 0, 0),
		"l_plant": Vector3(0.38, 0.08, 0.02),
		"r_plant": Vector3(0.34, 0.16, 0.14),
		"r_planted": PLANTED,
		"r_hand": Vector3(0.05, -0.35, 0.3),
		"l_foot": SUPINE.l_foot,
	}
	keys[0.5] = {"l_plant": Vector3(0.42, 0.11, -0.07), "r_planted": Vector3.ZERO, "r_sole": Vector3(-8, 4, 0)}
	keys[0.75] = {
		"hips": Vector3(0, 0.135, 0),
		"pelvis": Vector3(-42, 8, -4),
		"spine": Vector3(34, 12, -8),
		"head": Vector3(10, -10, 4),
		"l_plant": prop,
		"l_elbow": Vector3(0.4, 0, -1),
		"l_wrist": Vector3(0, 0, -55),
		"l_foot": Vector3(0.14, 0.02, 0.72),
		"l_sole": Vector3(-20, 0, 40),
		"r_foot": front,
		"r_sole": Vector3(0, 9, 0),
		"r_hand": Vector3(0.02, -0.1, 0.48),
		"r_elbow": Vector3(1, -0.6, -0.3),
	}
	keys[1.05] = {
		"hips": Vector3(0.06, 0.29, -0.01),
		"pelvis": Vector3(-12, 18, -28),
		"spine": Vector3(24, 12, -26),
		"l_foot": Vector3(0.0, 0.05, 0.18),
		"l_sole": Vector3(35, 22, 42),
	}
	keys[1.45] = {
		"hips": Vector3(0.07, 0.505, -0.09),
		"pelvis": Vector3(30, 12, -34),
		"spine": Vector3(28, 6, -40),
		"head": Vector3(-18, -14, 22),
		"l_plant": prop,
		"l_planted": PLANTED,
		"l_wrist": Vector3(0, 0, -55),
		"l_foot": Vector3(0.05, 0.03, -0.54),
		"l_sole": Vector3(85, 16, 8),
		"r_hand": Vector3(0.1, -0.22, 0.42),
	}
	keys[1.6] = {"l_foot": behind, "l_sole": Vector3(78, 4, 0)}
	_rise(keys, 1.9, "r_", "l_", front, behind)
	return Poser.bake_keys(keys)


## Pushes up onto his knees, brings the left foot forward, and rises over it.
static func _get_up_front() -> Animation:
	var prop := Vector3(0.29, 0.07, 0.4)
	var front := Vector3(0.16, 0, 0.0)
	var behind := Vector3(0.13, 0, -0.98)
	var keys: Dictionary[float, Dictionary] = {0.0: PRONE.merged(Moves.IDLE)}
	keys[0.15] = _both({"plant": Vector3(0.36, 0.1, 0.46)})
	keys[0.3] = _both({"plant": prop, "elbow": Vector3(0.5, -0.6, -1), "wrist": Vector3(0, 65, -45)})
	keys[0.3].merge({"hips": PRONE.hips, "pelvis": PRONE.pelvis, "spine": Vector3(-8, 0, 0), "head": Vector3(-20, 8, 0)})
	keys[0.65] = {"hips": Vector3(0, 0.26, -0.035), "pelvis": Vector3(70, 0, 0), "spine": Vector3(-12, 0, 0)}
	keys[0.65].merge(_both({"foot": Vector3(0.14, 0, -1.08), "sole": Vector3(110, 0, 0)}))
	keys[1.0] = {"hips": Vector3(-0.01, 0.475, -0.2), "pelvis": Vector3(76, 0, 0), "spine": Vector3(12, 0, 0)}
	keys[1.0].merge(_both({"foot": behind, "sole": Vector3(82, 0, 0), "plant": prop, "planted": PLANTED}))
	keys[1.0].merge(_both({"wrist": Vector3(0, 65, -55), "elbow": Vector3(0.5, -0.6, -1)}))
	keys[1.0].head = Vector3(-22, 0, 0)
	keys[1.25] = {
		"hips": Vector3(-0.04, 0.53, -0.3),
		"pelvis": Vector3(58, 8, 4),
		"spine": Vector3(18, -4, 0),
		"l_foot": Vector3(0.22, 0.05, -0.45),
		"l_sole": Vector3(60, 14, 0),
		"l_planted": Vector3(0.3, 0, 0),
		"l_hand": Vector3(0.1, -0.15, 0.44),
	}
	keys[1.5] = {"l_foot": front, "l_sole": Vector3(0, 9, 0)}
	_rise(keys, 1.65, "l_", "r_", front, behind)
	return Poser.bake_keys(keys)


static func _both(channels: Dictionary) -> Dictionary:
	var pose := {}
	for channel: String in channels:
		pose["l_" + channel] = channels[channel]
		pose["r_" + channel] = channels[channel]
	return pose


## Adds keys from kneeling at the time `start`, with the `lead` foot at `front`, to the idle pose.
static func _rise(
	keys: Dictionary[float, Dictionary], start: float, lead: String, trail: String, front: Vector3, behind: Vector3
) -> void:
	var idle := Moves.IDLE
	var side := 1.0 if lead == "l_" else -1.0
	var ahead := front.z
	keys[start] = {
		"hips": Vector3(0, 0.525, ahead - 0.38),
		"pelvis": Vector3(20, 0, 0),
		"spine": Vector3(16, 0, 0),
		"head": Vector3(-16, 0, 0),
		lead + "hand": Vector3(-0.02, -0.2, 0.39),
		lead + "elbow": Vector3(1, -0.2, -0.6),
		trail + "hand": Vector3(0.08, -0.44, 0.28),
	}
	keys[start].merge(_both({"planted": Vector3.ZERO, "wrist": Vector3(0, 20, 0)}))
	keys[start + 0.05] = {trail + "foot": behind, trail + "sole": Vector3(76, 4, 0)}
	keys[start + 0.4] = {
		"hips": Vector3(0.05 * side, 0.73, ahead - 0.24),
		"pelvis": Vector3(34, 0, 0),
		"spine": Vector3(14, 0, 0),
		"head": Vector3(-24, 0, 0),
		lead + "hand": Vector3(-0.01, -0.24, 0.36),
		trail + "foot": behind,
		trail + "sole": Vector3(62, 4, 0),
	}
	keys[start + 0.65] = {trail + "foot": Vector3(0.14, 0.08, behind.z / 2.0), trail + "sole": Vector3(42, 7, 0)}
	keys[start + 0.88] = {
		"hips": Vector3(0.04 * side, 0.935, ahead / 2.0),
		"pelvis": Vector3(9, 0, 0),
		lead + "foot": front,
		lead + "sole": idle.l_sole,
		trail + "foot": idle.l_foot,
		trail + "sole": idle.l_sole,
	}
	keys[start + 0.96] = {lead + "foot": front}
	# A foot that was planted ahead of its place steps back.
	keys[start + 1.12] = {
		"hips": Vector3(-0.12 * side * ahead, 0.96, ahead / 8.0),
		lead + "foot": front.lerp(idle.l_foot, 0.5) + Vector3.UP * 0.14 * ahead,
	}
	keys[start + 1.28] = {lead + "foot": idle.l_foot}
	keys[snappedf(start + 1.5, 0.1)] = idle
