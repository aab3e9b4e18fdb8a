extends "dividing.gd"
## Peers that follow each other's changes, and saves that hold bodies.


class Peer:
	extends Node3D
	var body
	var results = []

	@rpc("reliable")
	func receive(record):
		results.append(body.apply_change(record))

	@rpc("reliable")
	func join(state):
		results.append(body.load_state(state))


func _follow(own, other):
	own.change_made.connect(func(record): check_equal(other.apply_change(record), OK, record))


func _check_alike(own, other, title):
	check_equal(other.get_stumps(), own.get_stumps(), title + ": stumps")
	var sides = [own, other].map(func(it): return [it.get_parent()] + limbs_in(level_of(it)))
	check_equal(sides[1].map(outline_of), sides[0].map(outline_of), title + ": pieces")


func test_forty_cuts_give_the_same_pieces_on_a_peer_that_is_100_ms_off():
	var own = await add_still(FIGHTER, 0.3)
	var other = await add_still(FIGHTER, 0.4)
	_follow(own, other)
	var random = make(RandomNumberGenerator.new(), {"seed": 4})
	for attempt in 40:
		var bone = ["Chest", "LeftLowerArm", "RightUpperLeg", "LeftLowerLeg", "Neck"][attempt % 5]
		var place = own.get_bone_transform(bone)
		var normal = (place.basis.y + 0.5 * Vector3(random.randfn(), random.randfn(), random.randfn())).normalized()
		var plane = Plane(normal, place * Vector3(0, 0.06, 0))
		if attempt % 2 and own.can_slice(bone, plane):
			own.slice(bone, plane)
		else:
			var piece = own.cut(plane)[0]
			piece.cut(Plane(normal.cross(Vector3.ONE).normalized(), piece.get_center_of_mass()))
		_check_alike(own, other, "cut %d" % attempt)
		own.restore_all()
		limbs_in(self).map(func(limb): limb.free())


func test_grafts_wounds_damage_and_bursts_reach_a_peer_with_no_echo():
	var sides = [[], []]
	for side in sides:
		side.append(await add_still(KNIGHT))
		var ogre = add(load(OGRE).instantiate(), {"position": Vector3.RIGHT * 4.0}, level_of(side[0]))
		side.append(add(DismemberableSkeleton.new(), {"cut_effect": 0}, ogre))
		side[0].default_health = 10.0
	var own = sides[0][0]
	var other = sides[1][0]
	_follow(own, other)
	_follow(sides[0][1], sides[1][1])
	other.change_made.connect(func(record): check(false, "an echo: " + record))
	own.sever("UpperArm_L")
	own.attach(sides[0][1].sever("l_arm"), "UpperArm_L")
	own.set_graft_offset("UpperArm_L", Transform3D().scaled(Vector3.ONE * 1.2))
	own.damage("Thigh_R", 4.0)
	check(own.wound(Vector3(0, 1.2, 0.15), Vector3.FORWARD), "a wound")
	own.sever("UpperArm_L/l_elbow", 0.5)
	_check_alike(own, other, "after the graft")
	check_equal(
		[other.get_health("Thigh_R"), decals_of(other.get_parent()).size()],
		[6.0, decals_of(own.get_parent()).size()],
		"hurt"
	)
	own.gib(Vector3.UP, 100.0)
	_check_alike(own, other, "after the burst")


func test_a_record_that_comes_twice_or_for_a_piece_that_is_gone_changes_nothing():
	var own = await add_still(KNIGHT)
	var other = await add_still(KNIGHT)
	var records = []
	own.change_made.connect(records.append)
	own.cut(Plane(Vector3.UP, 0.5))[0].cut(Plane(Vector3.UP, 0.2))
	check(records[0].length() < 1500, "a record of %d letters" % records[0].length())
	other.apply_change(records[0])
	limbs_in(level_of(other)).map(func(limb): limb.free())
	var before = other.save_state()
	["already gone", "no saved state or record", "newer"].map(expect_message)
	var texts = records + [before, records[0].replace('"version":1', '"version":2')]
	var errors = [ERR_INVALID_DATA, ERR_DOES_NOT_EXIST, ERR_PARSE_ERROR, ERR_PARSE_ERROR]
	check_equal([texts.map(other.apply_change), other.save_state()], [errors, before], "errors, and its state")


func test_a_save_holds_wounds_loose_pieces_and_how_a_corpse_lies():
	var ground = add_floor()
	var own = await add_still(FIGHTER)
	own.wound(Vector3(0, 1.3, 0.1), Vector3.FORWARD)
	own.cut(Plane(Vector3.UP, 0.6))[0].persistent = true
	own.ragdoll()
	await seconds(4)
	var text = JSON.stringify(JSON.parse_string(own.save_state()))
	var limbs = limbs_in(self).map(func(limb): return [skin_of(limb), limb.persistent])
	var head = own.get_bone_transform("Head").origin
	level_of(own).free()

	var other = await add_still(FIGHTER, 0.7)
	var model = other.get_parent()
	var level = level_of(other)
	level.remove_child(model)
	check_equal(other.load_state(text), OK, "a load outside the tree")
	level.add_child(model)
	await frames(1)
	check_equal(other.load_state(text), OK, "a second load")
	check_equal(limbs_in(self).size(), 2, "loose pieces")
	for index in limbs.size():
		var limb = limbs_in(self)[index]
		check_equal(
			[count_strays(skin_of(limb), limbs[index][0], 0.002), limb.persistent], [0, limbs[index][1]], "a leg"
		)
	await frames(2)
	check(other.is_ragdoll() and not decals_of(model).is_empty() and ground != null, "a wounded corpse")
	check_near(other.get_bone_transform("Head").origin, head, 0.01, "its head")


func test_a_corpse_that_was_saved_asleep_sleeps_on():
	add_floor()
	var body = await add_still(FIGHTER)
	body.ragdoll()
	await seconds(8)
	var head = body.get_bone_transform("Head").origin
	var text = body.save_state()
	body.restore_all()
	await frames(2)
	body.load_state(text)
	await frames(8)
	check(bodies_of(body.get_parent()).all(func(part): return part.sleeping), "it sleeps")
	await seconds(1)
	check_near(body.get_bone_transform("Head").origin, head, 0.005, "its head")


func _add_peer(peer_name, time):
	var holder = add(SubViewport.new(), {"name": peer_name, "own_world_3d": true})
	get_tree().set_multiplayer(SceneMultiplayer.new(), holder.get_path())
	var peer = add(Peer.new(), {"name": "Peer"}, holder)
	peer.body = await add_still(OGRE, time, holder)
	return peer


func _connect(peer, port):
	var client = ENetMultiplayerPeer.new()
	client.create_client("127.0.0.1", port)
	peer.multiplayer.multiplayer_peer = client


func _until(condition):
	for attempt in 3000:
		if condition.call():
			return
		OS.delay_msec(2)
		await frames(1)
	check(false, "nothing came over the loopback")


func test_a_client_and_a_late_joiner_follow_over_enet():
	var peers = [await _add_peer("Host", 0.3), await _add_peer("Early", 0.4), await _add_peer("Late", 0.2)]
	var host = peers[0]
	var server = ENetMultiplayerPeer.new()
	server.set_bind_ip("127.0.0.1")
	check_equal(server.create_server(0), OK, "the server")
	host.multiplayer.multiplayer_peer = server
	host.body.change_made.connect(func(record): host.receive.rpc(record))
	host.multiplayer.peer_connected.connect(func(id): host.join.rpc_id(id, host.body.save_state()))
	_connect(peers[1], server.host.get_local_port())
	await _until(func(): return peers[1].results.size() == 1)
	var top = host.body.cut(Plane(Vector3(0.3, 1, 0).normalized(), Vector3.UP * 1.3))[0]
	_connect(peers[2], server.host.get_local_port())
	await _until(func(): return peers[2].results.size() == 1)
	top.cut(Plane(Vector3.RIGHT, top.get_center_of_mass()))
	host.body.cut(Plane(Vector3.UP, 0.4))
	await _until(func(): return peers[1].results.size() == 4 and peers[2].results.size() == 3)
	for peer in peers.slice(1):
		check(peer.results.all(func(error): return error == OK), "results: %s" % [peer.results])
		_check_alike(host.body, peer.body, peer.get_parent().name)
	for peer in peers:
		peer.multiplayer.multiplayer_peer.close()
		get_tree().set_multiplayer(null, peer.get_parent().get_path())


func test_loaded_pieces_go_over_the_budget_in_the_order_that_they_came_off():
	var own = [await add_still(OGRE), await add_still(OGRE)]
	for cut in [[1, "skull"], [0, "l_elbow"], [1, "r_elbow"]]:
		own[cut[0]].sever(cut[1])
		await frames(2)
	var states = own.map(func(body): return body.save_state())
	limbs_in(self).map(func(limb): limb.free())
	range(2).map(func(index): own[index].load_state(states[index]))
	own[0].limb_budget = 3
	own[0].sever("l_hip")
	await seconds(0.6)
	var left = limbs_in(self).map(func(limb): return str(limb.source_bone))
	left.sort()
	check_equal(left, ["l_elbow", "l_hip", "r_elbow"], "what is left")
