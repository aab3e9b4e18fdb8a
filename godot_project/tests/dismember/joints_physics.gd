extends "joints.gd"
## A ragdoll's joints keep to a person's ranges.

## The usual clinical ranges in degrees: bend, bend back, outward, inward and twist.
const RANGES = {
	"knee": [135, 0, 0, 0, 10],
	"elbow": [150, 0, 0, 0, 80],
	"hip": [120, 25, 45, 30, 45],
	"spine": [80, 25, 35, 35, 45],
	"neck": [50, 55, 45, 45, 70],
	"ankle": [50, 20, 25, 25, 15],
}


## The joint that is farthest past its range, and by how many degrees.
func _worst(fighter):
	var skeleton = skeleton_of(fighter.get_parent())
	var rest = func(bone): return skeleton.get_bone_global_rest(skeleton.find_bone(bone)).origin
	var all = [
		["spine", angles(turn(fighter, "Hips", "UpperChest"), Vector3.UP, Vector3.BACK, Vector3.RIGHT)],
		["neck", angles(turn(fighter, "UpperChest", "Head"), Vector3.UP, Vector3.BACK, Vector3.RIGHT)],
	]
	for side in ["Left", "Right"]:
		var out = Vector3.RIGHT if side == "Left" else Vector3.LEFT
		var leg = ["Hips", side + "UpperLeg", side + "LowerLeg", side + "Foot"]
		for index in 3:
			var toward = Vector3.FORWARD if index else Vector3.BACK
			var measured = angles(turn(fighter, leg[index], leg[index + 1]), Vector3.DOWN, toward, out)
			all.append([["hip", "knee", "ankle"][index], measured])
		var upper = rest.call(side + "UpperArm").direction_to(rest.call(side + "LowerArm"))
		var lower = rest.call(side + "LowerArm").direction_to(rest.call(side + "Hand"))
		var front = Vector3.BACK.slide(upper).normalized()
		var elbow = turn(fighter, side + "UpperArm", side + "LowerArm") * Quaternion(upper, lower)
		all.append(["elbow", angles(elbow, upper, front, upper.cross(front))])
	var worst = ["", -INF]
	for entry in all:
		var most = RANGES[entry[0]]
		var at = entry[1]
		var past = [at.x - most[0], -at.x - most[1], at.y - most[2], -at.y - most[3], at.z - most[4]].max()
		worst = ["%s at %s" % entry, past] if past > worst[1] else worst
	return worst


func test_joints_keep_to_their_ranges_from_any_pose_and_blow():
	add_floor()
	seed(1)
	var fighters = []
	for index in 12:
		fighters.append(add_fighter(["idle", "run", "kick"][index % 3], Vector3(index % 4 - 2, 0, index / 4 - 1) * 9))
	await seconds(0.45)
	for index in fighters.size():
		fighters[index].ragdoll(0.0)
		var blow = Vector3.BACK.rotated(Vector3.UP, randf() * TAU) * randf_range(0, 300)
		push(fighters[index], ["Head", "LeftLowerLeg", "RightHand", "Spine"][index % 4], blow)
	var in_blow = ["", -INF]
	await seconds(0.2)
	for moment in 120:
		await frames(2)
		for found in fighters.map(_worst):
			in_blow = found if found[1] > in_blow[1] else in_blow
	check(in_blow[1] < 15.0, "in the blow, %s is %s° past" % in_blow)
	await seconds(3)
	for fighter in fighters:
		check(_worst(fighter)[1] < 10.0, "at rest, %s is %s° past" % _worst(fighter))
		check(place(fighter, "Head").y < 0.35, "it lies down, with its head at %s" % place(fighter, "Head"))
		# The engine keeps the ranges too: what is drawn is where the bodies are.
		var gaps = bodies_of(fighter.get_parent()).map(func(it): return it.position.distance_to(place(fighter, it.name)))
		check(gaps.max() < 0.1, "a body is %s m from its bone" % gaps.max())


func test_a_jab_does_not_bend_the_neck_past_its_range():
	var fighter = add_fighter("")
	await frames(2)
	fighter.hit("Head", place(fighter, "Head") + Vector3(0, 0.15, 0.1), Vector3.FORWARD * 60)
	var most = 0.0
	for tick in 30:
		await frames(1)
		most = maxf(most, -angles(turn(fighter, "UpperChest", "Head"), Vector3.UP, Vector3.BACK, Vector3.RIGHT).x)
	check(most > 20.0 and most < RANGES.neck[1], "it bends back by %s°" % most)


func test_an_override_makes_a_knee_bend_the_other_way_and_no_farther_than_it_says():
	var fighter = add_fighter("")
	var knee = {"bone": "LeftLowerLeg", "bend_direction": Vector3.BACK, "has_range": true, "bend": 40.0}
	fighter.joint_overrides = [make(JointOverride.new(), knee)] as Array[JointOverride]
	fighter.set_muscle_strength_from("LeftLowerLeg", 0.0)
	var bends = []
	for tick in 60:
		fighter.hit("LeftLowerLeg", place(fighter, "LeftFoot"), Vector3.BACK * (1.0 if tick < 30 else -1.0))
		await frames(1)
		var leg = ["LeftUpperLeg", "LeftLowerLeg", "LeftFoot"].map(func(bone): return place(fighter, bone))
		bends.append(rad_to_deg((leg[2] - leg[1]).signed_angle_to(leg[1] - leg[0], Vector3.RIGHT)))
	check_near(Vector2(bends.min(), bends.max()), Vector2(0, 40), 10.0, "its least and greatest bend")


func test_physical_bones_with_cones_keep_to_the_anatomy_and_let_a_powered_body_run():
	add_floor()
	var fighter = add_fighter("run")
	var animated = add_fighter("run", Vector3.RIGHT * 5)
	var skeleton = skeleton_of(fighter.get_parent())
	var simulator = add(PhysicalBoneSimulator3D.new(), {}, skeleton)
	for name in ["Hips"] + fighter.get_anatomy().joints.keys():
		var settings = {"bone_name": name, "joint_type": PhysicalBone3D.JOINT_TYPE_CONE, "mass": 4.0, "collision_layer": 0}
		var bone = add(PhysicalBone3D.new(), settings, simulator)
		add(CollisionShape3D.new(), {"shape": make(SphereShape3D.new(), {"radius": 0.06})}, bone)
	fighter.always_powered = true
	await seconds(0.5)
	for tick in 40:
		await frames(1)
		check_near(place(fighter, "LeftFoot"), place(animated, "LeftFoot") - Vector3.RIGHT * 5, 0.08, "its foot")
	fighter.ragdoll()
	push(fighter, "Chest", Vector3.FORWARD * 200)
	await seconds(5)
	check(_worst(fighter)[1] < 10.0 and place(fighter, "Hips").y < 0.4, "it lies, and %s is %s° past" % _worst(fighter))


func test_a_ragdoll_with_an_uneven_scale_keeps_its_proportions_and_then_its_skin():
	add_floor()
	var fighter = add_fighter("")
	var model = fighter.get_parent()
	model.scale = Vector3(1.4, 0.8, 1.4)
	var drawn = []
	var skeleton = skeleton_of(model)
	var skin = meshes_of(model)[0].skin
	await frames(2)
	var standing = [area(skin_of(model)), place(fighter, "Neck").distance_to(place(fighter, "Head"))]
	fighter.ragdoll(0.0)
	push(fighter, "Chest", Vector3(60, 0, 100))
	await seconds(3)
	skeleton.skeleton_updated.connect(func(): drawn.append(area(skin_of(model))), CONNECT_ONE_SHOT)
	check_near(place(fighter, "Neck").distance_to(place(fighter, "Head")), standing[1], 1e-3, "its neck's length")
	await frames(40)
	check_near(drawn[0] / standing[0], 1.0, 0.03, "its skin's area")
	check_equal(meshes_of(fighter.sever("Head"))[0].skin, skin, "a limb's skin")
	fighter.recover(0.5)
	await seconds(0.7)
	check_equal(meshes_of(model)[0].skin, skin, "its own skin")


func test_no_joint_is_drawn_under_the_floor_even_in_long_steps():
	add_floor()
	seed(3)
	for rate in [60, 20]:
		Engine.physics_ticks_per_second = rate
		var fighters = range(4).map(func(index): return add_fighter("", Vector3.RIGHT * (8 * index - 12)))
		await frames(3)
		for fighter in fighters:
			fighter.ragdoll()
			push(fighter, "Head", Vector3.BACK.rotated(Vector3.UP, randf() * TAU) * randf_range(20, 200))
		var joints = fighters[0].get_anatomy().joints.keys()
		var lowest = INF
		for moment in 3 * rate:
			await frames(1)
			for fighter in fighters:
				lowest = minf(lowest, joints.map(func(bone): return place(fighter, bone).y).min())
		# A body falls this far in one step from the height of the head, and the engine may let it in by a third of that.
		check(lowest > -sqrt(2 * 9.8 * 1.7) / rate / 3, "at %s ticks a joint is at %s" % [rate, lowest])
		fighters.map(func(fighter): fighter.get_parent().free())
