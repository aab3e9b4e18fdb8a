extends RefCounted
## Turns the fighter's poses into animations, with two-bone IK for the limbs.
##
## A pose is a dictionary of vectors. Angles are in degrees: forward, to the left, and leaning right.
## Limb channels start with "l_" or "r_", and their x, yaw and roll point outward on either side.
## - hips: the position of the hips. pelvis, spine, head: angles, each from the one before.
## - foot: the ground under the ankle, were the foot flat. sole: its angles, about the ball or the heel.
## - hand: the wrist from the shoulder, and elbow: where that points, both in the frame of the chest.
## - plant: the wrist in the scene. planted: x says how much that counts instead of hand.
## - wrist: toward the little finger, palm down, and toward the palm.

const Rig := preload("fighter_rig.gd")
const KEYS_PER_SECOND := 30.0
## A key is left out if its neighbours give it to within this many radians.
const TOLERANCE := 0.003
const BALL := Vector3(0, 0.03, 0.11)
const HEEL := Vector3(0, 0, -0.075)
const TOE_LENGTH := 0.085
const ELBOW_RADIUS := 0.045
## The forearm takes this part of the wrist's twist, so that neither joint pinches.
const FOREARM_TWIST := 0.5

## Each bone's transform in the scene.
var _bones: Dictionary[String, Transform3D] = {}


## Samples `pose_at`, which takes the time in seconds.
static func bake(length: float, pose_at: Callable) -> Animation:
	var animation := Animation.new()
	animation.length = length
	var steps := roundi(length * KEYS_PER_SECOND)
	var hips := animation.add_track(Animation.TYPE_POSITION_3D)
	animation.track_set_path(hips, "Skeleton3D:Hips")
	var turns: Dictionary[String, Array] = {}
	for step: int in steps + 1:
		var pose: Dictionary = pose_at.call(length * step / steps)
		animation.position_track_insert_key(hips, length * step / steps, pose.hips)
		var solved := new().solve(pose)
		for bone: String in solved:
			turns.get_or_add(bone, []).append(solved[bone])
	for bone: String in turns:
		var track := animation.add_track(Animation.TYPE_ROTATION_3D)
		animation.track_set_path(track, "Skeleton3D:" + bone)
		for step: int in _needed_keys(turns[bone]):
			animation.rotation_track_insert_key(track, length * step / steps, turns[bone][step])
	return animation


## Bakes poses by their times. The first and last are whole; the others name only the channels that they set.
static func bake_keys(keys: Dictionary[float, Dictionary]) -> Animation:
	return bake(keys.keys()[-1], func(time: float) -> Dictionary: return sample(keys, time))


static func sample(keys: Dictionary[float, Dictionary], time: float) -> Dictionary:
	var pose := {}
	for channel: String in keys[0.0]:
		var times := keys.keys().filter(func(at: float) -> bool: return channel in keys[at])
		var value := Vector3.ZERO
		for axis: int in 3:
			value[axis] = curve(times, times.map(func(at: float) -> float: return keys[at][channel][axis]), time)
		pose[channel] = value
	return pose


## A cubic through the values that never overshoots them, so that a value given twice holds still.
static func curve(times: Array, values: Array, time: float) -> float:
	var next := clampi(times.bsearch(time), 1, times.size() - 1)
	var span: float = times[next] - times[next - 1]
	var from: float = values[next - 1]
	var to: float = values[next]
	var leaving := from + _slope(times, values, next - 1) * span / 3.0
	var arriving := to - _slope(times, values, next) * span / 3.0
	return bezier_interpolate(from, leaving, arriving, to, clampf((time - times[next - 1]) / span, 0.0, 1.0))


## Each moving bone's rotation from its parent.
func solve(pose: Dictionary) -> Dictionary[String, Quaternion]:
	_bones["Hips"] = Transform3D(_turn(pose.pelvis), pose.hips)
	for bone: String in ["Spine", "Chest", "UpperChest"]:
		_bend(bone, _turn(pose.spine / 3.0))
	_bend("Neck", _turn(pose.head * 0.45))
	_bend("Head", _turn(pose.head * 0.55))
	for side: int in [1, -1]:
		_solve_leg(pose, side)
		_solve_arm(pose, side)
	var turns: Dictionary[String, Quaternion] = {}
	for bone: String in _bones:
		var parent: Transform3D = _bones.get(Rig.parent(bone), Transform3D())
		turns[bone] = (parent.basis.inverse() * _bones[bone].basis).get_rotation_quaternion()
	return turns


static func _needed_keys(turns: Array) -> Array[int]:
	var kept: Array[int] = [0]
	for next: int in range(2, turns.size()):
		var from: Quaternion = turns[kept[-1]]
		for step: int in range(kept[-1] + 1, next):
			if from.slerp(turns[next], inverse_lerp(kept[-1], next, step)).angle_to(turns[step]) > TOLERANCE:
				kept.append(next - 1)
				break
	kept.append(turns.size() - 1)
	return kept


static func _slope(times: Array, values: Array, index: int) -> float:
	if index == 0 or index == times.size() - 1:
		return 0.0
	var before: float = (values[index] - values[index - 1]) / (times[index] - times[index - 1])
	var after: float = (values[index + 1] - values[index]) / (times[index + 1] - times[index])
	return 2.0 * before * after / (before + after) if before * after > 0.0 else 0.0


static func _turn(degrees: Vector3) -> Basis:
	var radians := degrees * PI / 180.0
	return Basis(Vector3.RIGHT, radians.x) * Basis(Vector3.UP, radians.y) * Basis(Vector3.BACK, radians.z)


static func _limb_frame(along: Vector3, hinge: Vector3) -> Basis:
	return Basis(hinge.normalized(), along.normalized(), hinge.cross(along).normalized())


func _origin(bone: String) -> Vector3:
	return _bones[Rig.parent(bone)] * (Rig.joint(bone) - Rig.joint(Rig.parent(bone)))


func _bend(bone: String, turn: Basis) -> void:
	_aim(bone, _bones[Rig.parent(bone)].basis * turn)


func _aim(bone: String, turn: Basis) -> void:
	_bones[bone] = Transform3D(turn, _origin(bone))


## Brings the bone `end` to `target`, with the joint above it bent toward `pole`.
## That joint swings aside rather than go below the height `lowest`.
func _reach(end: String, target: Vector3, pole: Vector3, lowest := -INF) -> void:
	var middle := Rig.parent(end)
	var root := Rig.parent(middle)
	var upper := Rig.joint(middle) - Rig.joint(root)
	var lower := Rig.joint(end) - Rig.joint(middle)
	var along := _origin(root).direction_to(target)
	var span := clampf(_origin(root).distance_to(target), 0.14, 0.999 * (upper.length() + lower.length()))
	var out := pole.slide(along).normalized()
	var advance := (span * span + upper.length_squared() - lower.length_squared()) / (2.0 * span)
	var bulge := sqrt(upper.length_squared() - advance * advance)
	var up := Vector3.UP.slide(along).normalized()
	var rise := minf((lowest - _origin(root).y - along.y * advance) / (bulge * up.y), 1.0)
	if out.dot(up) < rise:
		out = up * rise + out.slide(up).normalized() * sqrt(1.0 - rise * rise)
	var joint := along * advance + out * bulge
	var hinge := out.cross(along)
	_aim(root, _limb_frame(joint, hinge) * _limb_frame(upper, upper.cross(lower)).inverse())
	_aim(middle, _limb_frame(along * span - joint, hinge) * _limb_frame(lower, upper.cross(lower)).inverse())


func _solve_leg(pose: Dictionary, side: int) -> void:
	var bone := "Left" if side > 0 else "Right"
	var prefix := "l_" if side > 0 else "r_"
	var sole: Vector3 = pose[prefix + "sole"] * Vector3(1, side, -side) * PI / 180.0
	var heading := Basis(Vector3.UP, sole.y) * Basis(Vector3.BACK, sole.z)
	var turn := heading * Basis(Vector3.RIGHT, sole.x)
	var ankle := Rig.joint("LeftFoot") * Vector3(0, 1, 1)
	# It swivels about the ball, whichever way it tips.
	var ball: Vector3 = pose[prefix + "foot"] * Vector3(side, 1, 1) + BALL
	var target := ball + turn * (ankle - BALL)
	if sole.x < 0.0:
		target = ball + Basis(Vector3.UP, sole.y) * (HEEL - BALL) + turn * (ankle - HEEL)
	var toes := clampf(sole.x, 0.0, 1.05) * smoothstep(0.12, 0.02, ball.y - BALL.y) * smoothstep(2.4, 1.6, sole.x)
	target.y += maxf(TOE_LENGTH * sin(maxf(sole.x - toes, 0.0)) * 0.8 - (ball.y - BALL.y), 0.0)
	_reach(bone + "Foot", target, (target - _origin(bone + "UpperLeg")).cross(heading.x))
	_aim(bone + "Foot", turn)
	_bend(bone + "Toes", Basis(Vector3.RIGHT, -toes))


func _solve_arm(pose: Dictionary, side: int) -> void:
	var bone := "Left" if side > 0 else "Right"
	var prefix := "l_" if side > 0 else "r_"
	var flip := Vector3(side, 1, 1)
	var chest := _bones["UpperChest"]
	var socket := Rig.joint(bone + "UpperArm") - Rig.joint("UpperChest")
	var plant: Vector3 = chest.affine_inverse() * (pose[prefix + "plant"] * flip) - socket
	var hand: Vector3 = (pose[prefix + "hand"] * flip).lerp(plant, pose[prefix + "planted"].x)
	# The collarbone follows the hand forward and up.
	var shrug := 0.5 * smoothstep(-0.1, 0.55, hand.y) - 0.09
	_bend(bone + "Shoulder", Basis.from_euler(Vector3(0, -0.4 * hand.z, shrug) * side))
	_reach(bone + "Hand", chest * (socket + hand), chest.basis * (pose[prefix + "elbow"] * flip), ELBOW_RADIUS)

	var wrist: Vector3 = pose[prefix + "wrist"] * Vector3(1, -side, -side) * PI / 180.0
	var axes := Rig.frame(bone + "LowerArm", bone + "Hand").basis
	var forearm := _bones[bone + "LowerArm"].basis
	_aim(bone + "LowerArm", forearm * Basis(axes.y, wrist.y * FOREARM_TWIST))
	_aim(bone + "Hand", forearm * axes * Basis.from_euler(wrist) * axes.inverse())
