extends "dividing.gd"


func _exit_tree():
	DismemberableSkeleton.set_gore_enabled(true)


func _wounds(body):
	return JSON.parse_string(body.save_state()).character.get("wounds", [])


func _shoot(body, bone, along = 0.1):
	var point = body.get_bone_transform(bone) * Vector3(0, along, 0)
	return body.pick(point + Vector3.BACK, point)


func test_a_wound_leaves_the_users_meshes_alone_and_goes_with_a_limb_and_a_graft():
	var body = await add_still(FIGHTER)
	var host = await add_still(OGRE)
	var instance = meshes_of(body.get_parent())[0]
	var before = [instance.mesh, instance.get_active_material(0), instance.material_overlay]
	check(body.wound(_shoot(body, "LeftLowerLeg").position, Vector3.FORWARD), "a hit")
	check(not body.wound(Vector3.ONE * 9.0, Vector3.FORWARD), "a miss")
	check_equal([instance.mesh, instance.get_active_material(0), instance.material_overlay], before, "the mesh")
	var leg = body.sever("LeftUpperLeg", 0.3)
	await frames(2)
	check_equal([decals_of(body.get_parent()).size(), decals_of(leg).size()], [0, 1], "decals on the body and the leg")
	host.sever("l_hip").free()
	host.attach(leg, "l_hip")
	await frames(2)
	check_equal(decals_of(graft_of(host)).size(), 1, "decals on the graft")
	host.restore_all()
	check_equal(decals_of(host.get_parent()), [], "decals on the restored host")


func test_hit_and_damage_leave_one_wound_for_one_shot_and_the_oldest_go():
	var body = await add_still(FIGHTER)
	var hit = _shoot(body, "Chest")
	body.damage(hit.bone, 1.0, hit.along)
	check_equal(_wounds(body), [], "wounds by default")
	body.wound_radius = 0.02
	body.hit(hit.bone, hit.position, Vector3.FORWARD)
	body.damage(hit.bone, 1.0, hit.along)
	check_equal(_wounds(body).size(), 1, "wounds of one shot")
	body.damage("LeftUpperLeg", 1.0, 0.5)
	check_equal(_wounds(body).map(func(wound): return wound.bone), ["Chest", "LeftUpperLeg"], "their bones")
	for index in 60:
		body.wound(Vector3(0.05 * (index % 3 - 1), 0.95 + 0.008 * index, 0.1), Vector3.FORWARD, 0.005)
	check_equal([_wounds(body).size(), decals_of(body.get_parent()).size()], [32, 32], "wounds and decals")


func test_a_cut_stains_and_bleeds_until_that_fades_and_sparks_do_neither():
	add_floor()
	for effect in [
		DismemberableSkeleton.EFFECT_BLOOD, DismemberableSkeleton.EFFECT_OIL, DismemberableSkeleton.EFFECT_SPARKS
	]:
		var body = await add_still(FIGHTER)
		body.cut_effect = effect
		body.blood_seconds = 2.0
		var arm = body.sever("LeftLowerArm")
		var blood = func(): return level_of(body).find_children("*", "SetpieceBlood", true, false).size()
		await seconds(1)
		var wet = int(effect != DismemberableSkeleton.EFFECT_SPARKS)
		check_equal(
			[decals_of(body.get_parent()).size(), decals_of(arm).size(), blood.call()], [wet, wet, wet], "at first"
		)
		await seconds(14.5)
		check_equal([decals_of(level_of(body)).size(), blood.call()], [0, 0], "in the end")
		level_of(body).free()


func test_with_gore_off_no_flesh_shows_and_wounds_come_back_with_it():
	var body = await add_still(FIGHTER)
	body.cut_effect = DismemberableSkeleton.EFFECT_BLOOD
	body.wound(_shoot(body, "Chest").position, Vector3.FORWARD)
	var arm = body.sever("LeftLowerArm")
	var cap_of = func(node):
		var mesh = meshes_of(node)[0].mesh
		return mesh.surface_get_material(mesh.surface_find_by_name("cap")).resource_path.get_file()
	await frames(5)
	DismemberableSkeleton.set_gore_enabled(false)
	var leg = body.sever("LeftLowerLeg")
	await frames(3)
	check_equal(
		[body.get_parent(), arm, leg].map(cap_of), ["plain_cap.tres", "plain_cap.tres", "plain_cap.tres"], "caps"
	)
	check_equal(decals_of(self) + find_children("*", "SetpieceBlood", true, false), [], "wounds, stains and blood")
	check_equal(leg.find_children("*", "CPUParticles3D", true, false), [], "spray")
	DismemberableSkeleton.set_gore_enabled(true)
	await frames(2)
	check_equal([cap_of.call(arm), decals_of(self).size()], ["flesh_cap.tres", 1], "the cap and the wound")
