extends "skinning.gd"
## Ragdolls of other people's rigs, each brought to the size of a person.

const RIGS = ["cesium_man", "fox", "mannequiny", "knight", "robot_expressive", "worker", "trex"]


func _add_rig(rig, position):
	var model = load_model("rigs/%s.glb" % rig)
	if model == null:
		return null
	var character = add_character(model, "")
	var box = bounds(skin_of(model))
	model.scale *= 1.8 / maxf(box.size.y, 0.6 * box.size.z)
	model.position = position + Vector3.UP * 0.2
	character.limb_budget = 0
	character.cut_effect = 0
	return character


## Checks that the bodies under each node never race, and end at rest on the floor near their start.
func _check_landing(nodes):
	var starts = nodes.map(func(node): return bodies_of(node)[0].position)
	var fastest = nodes.map(func(_node): return 0.0)
	for moment in 120:
		await seconds(0.1)
		for index in nodes.size():
			for body in bodies_of(nodes[index]):
				fastest[index] = maxf(fastest[index], body.linear_velocity.length())
	var places = nodes.map(func(node): return bodies_of(node).map(func(body): return body.position))
	await seconds(1)
	for index in nodes.size():
		var what = nodes[index].get_meta("what")
		var now = bodies_of(nodes[index]).map(func(body): return body.position)
		check(fastest[index] < 9.0, "%s: no faster than its fall, at %s m/s" % [what, fastest[index]])
		check(now == places[index], "%s: at rest, not moving %s m" % [what, now[0].distance_to(places[index][0])])
		check(now[0].y > -0.1 and now[0].distance_to(starts[index]) < 3.5, "%s: it lies at %s" % [what, now[0]])


func test_each_rig_collapses_and_comes_to_rest():
	add_floor()
	var models = []
	for rig in RIGS:
		var character = _add_rig(rig, Vector3(models.size() * 6 - 20, 0, 0))
		if character == null:
			return
		character.ragdoll()
		models.append(character.get_parent())
		models[-1].set_meta("what", rig)
	await _check_landing(models)


func test_limbs_from_all_over_each_rig_come_to_rest():
	add_floor()
	var limbs = []
	for rig in RIGS:
		var character = _add_rig(rig, Vector3.ZERO)
		if character == null:
			return
		var skeleton = skeleton_of(character.get_parent())
		for bone in range(0, skeleton.get_bone_count(), 4).map(skeleton.get_bone_name).filter(character.can_sever):
			character.get_parent().position = Vector3(limbs.size() % 9 * 5 - 22, 0.2, floori(limbs.size() / 9.0) * 5 - 22)
			limbs.append(character.sever(bone))
			limbs[-1].set_meta("what", "%s's %s" % [rig, bone])
			character.restore_all()
	await _check_landing(limbs)


func test_a_powered_fox_keeps_up_with_a_gallop_that_takes_its_paws_into_the_ground():
	add_floor()
	var foxes = []
	for x in [0, 5]:
		var model = load_model("rigs/fox.glb")
		if model == null:
			return
		model.scale *= 0.012
		foxes.append(add_character(model, "Run", Vector3.RIGHT * x))
	foxes[0].always_powered = true
	var worst = 0.0
	for tick in 180:
		await frames(1)
		var paws = foxes.map(func(fox): return fox.get_bone_transform("b_RightHand_08").basis.get_rotation_quaternion())
		worst = maxf(worst, rad_to_deg(paws[0].angle_to(paws[1])) if tick > 30 else 0.0)
	check(worst < 20.0, "its paw is off by %s°" % worst)
