extends "skinning.gd"
## Measures the fighter's joints as they are drawn. His bones have the model's axes at rest, and he faces +Z.

const JOINTS = ["Hips", "Chest", "Head", "RightUpperArm", "RightHand", "LeftUpperLeg", "LeftLowerLeg", "LeftFoot"]


func add_fighter(animation = "idle", position = Vector3.ZERO):
	var fighter = add_character(FIGHTER, "", position)
	fighter.cut_effect = 0
	if animation:
		player_of(fighter.get_parent()).play(animation)
	return fighter


func place(fighter, bone):
	return fighter.get_bone_transform(bone).origin


## The rotation of one bone in the axes of another.
func turn(fighter, from, to):
	var rotations = [from, to].map(func(bone): return fighter.get_bone_transform(bone).basis.get_rotation_quaternion())
	return rotations[0].inverse() * rotations[1]


## In degrees: how far a rotation takes `along` toward `toward`, how far toward `side`, and how far it then twists.
func angles(rotation, along, toward, side):
	var direction = rotation * along
	var bend = atan2(direction.dot(toward), direction.dot(along))
	var unbent = Quaternion(along.cross(toward).normalized(), -bend) * rotation
	var twist = (Quaternion(unbent * along, along) * unbent).angle_to(Quaternion.IDENTITY)
	return Vector3(bend, asin(direction.dot(side)), twist) * 180.0 / PI


func push(fighter, bone, impulse):
	fighter.hit(bone, place(fighter, bone), impulse)


func worst_miss(fighter, animated, bones):
	var miss = func(bone): return turn(fighter, "Hips", bone).angle_to(turn(animated, "Hips", bone))
	return rad_to_deg(bones.map(miss).max())


func knock_down(fighter, way):
	fighter.ragdoll()
	push(fighter, "Chest", way * 130.0)
	await seconds(3.5)


## An array that gains an entry each time that the signal is emitted.
func count(emitted):
	var calls = []
	emitted.connect(func(): calls.append(true))
	return calls
