extends "stage.gd"
## Runs each GDScript snippet of the manual, as it stands there, on the nodes that it names.

const Skinning := preload("../dismember/skinning.gd")
## How many each page has. The one shader is drawn by `buoyancy/surface_render.gd`.
const COUNTS = {
	"waterfalls.md": 1,
	"waterfalls-3d.md": 2,
	"colliders.md": 1,
	"buoyancy.md": 3,
	"water.md": 1,
	"boats.md": 1,
	"lightmaps.md": 1,
	"lightmap-levels.md": 3,
	"dismemberment.md": 1,
	"cutting.md": 2,
	"wounds.md": 1,
	"reactions.md": 3,
	"anatomy.md": 1,
	"dismemberment-saves.md": 2,
}


func _snippets(page):
	var text = FileAccess.get_file_as_string(OS.get_environment("SETPIECE_CHECKOUT").path_join("docs").path_join(page))
	var found = RegEx.create_from_string("(?s)```gdscript\\r?\\n(.*?)```").search_all(text)
	return found.map(func(snippet): return snippet.get_string(1))


func _scripted(node, source):
	var script = GDScript.new()
	script.source_code = ("" if source.begins_with("extends") else "extends %s\n" % node.get_class()) + source
	check_equal(script.reload(), OK, "it compiles")
	node.set_script(script)
	return node


func _named(node, node_name):
	node.name = node_name
	return node


func _add_character(model, node_name, level, x):
	var character = add(load(model).instantiate(), {"name": node_name, "position": Vector3(x, 0, 0)}, level)
	return add(DismemberableSkeleton.new(), {"name": "DismemberableSkeleton"}, character)


func _open_with_characters(page):
	var level = _scripted(Node3D.new(), "\n".join(_snippets(page)))
	add_body(StaticBody3D.new(), box(Vector3(20, 1, 20)), Vector3.DOWN / 2, level)
	_add_character(Skinning.KNIGHT, "Knight", level, 0)
	_add_character(Skinning.OGRE, "Ogre", level, 4)
	add(level)
	await frames(2)
	return level


func test_no_page_has_a_snippet_that_is_not_run():
	var pages = Array(DirAccess.get_files_at(OS.get_environment("SETPIECE_CHECKOUT").path_join("docs")))
	for page in pages + ["../README.md"]:
		check_equal(_snippets(page).size(), COUNTS.get(page, 0), page)


func test_waterfalls():
	var level = _scripted(Node2D.new(), _snippets("waterfalls.md")[0])
	add(WaterfallRoot.new(), {"name": "WaterfallRoot", "initial_velocity": Vector2(50, 0)}, level)
	var fire = _named(add_body(StaticBody2D.new(), box(Vector2(200, 20)), Vector2(0, 200), level), "Campfire")
	add(WaterCatcher.new(), {"name": "WaterCatcher"}, fire)
	var flames = add(Node2D.new(), {"name": "Flames"}, fire)
	var player = add(CharacterBody2D.new(), {"name": "Player", "position": Vector2(10, 20)}, level)
	add(Node2D.new(), {"name": "Feet"}, player)
	add(level)
	await frames(5)
	check(not flames.visible, "the fire is out")
	check_near(player.velocity.x, 50.0, 1.0, "the player's drift")


func test_waterfalls_3d():
	var level = _scripted(Node3D.new(), _snippets("waterfalls-3d.md")[0])
	add(WaterfallRoot3D.new(), {"name": "WaterfallRoot3D", "initial_velocity": Vector3.DOWN}, level)
	var torch = _named(add_body(StaticBody3D.new(), box(Vector3.ONE), Vector3.DOWN * 9, level), "Torch")
	add(WaterCatcher3D.new(), {"name": "WaterCatcher3D"}, torch)
	var flame = add(Node3D.new(), {"name": "Flame"}, torch)
	var player = add_body(CharacterBody3D.new(), box(Vector3.ONE), Vector3(5, -1, 0), level)
	add(Node3D.new(), {"name": "Feet", "position": Vector3(-5, 0, 0)}, _named(player, "Player"))
	add(level)
	await frames(10)
	check(not flame.visible and player.position.y < -1.5, "the torch is out, and the player at %s" % player.position)


func test_a_pump():
	var level = _scripted(Node3D.new(), _snippets("waterfalls-3d.md")[1])
	var root = add(WaterfallRoot3D.new(), {"name": "WaterfallRoot3D", "emitting": false, "catch_all": true}, level)
	add_body(StaticBody3D.new(), box(Vector3(9, 1, 3)), Vector3.DOWN * 0.5, level)
	for x in [-2.1, 0.0, 2.1]:
		add_body(StaticBody3D.new(), box(Vector3(0.2, 2, 3)), Vector3(x, 1, 0), level)
	for z in [-1.1, 1.1]:
		add_body(StaticBody3D.new(), box(Vector3(9, 2, 0.2)), Vector3(0, 1, z), level)
	add(Node3D.new(), {"name": "Intake", "position": Vector3(-1, 1, 0)}, level)
	var outlet = add(Node3D.new(), {"name": "Outlet", "position": Vector3(1, 1, 0)}, level)
	var alarm = add(Node3D.new(), {"name": "Alarm"}, level)
	add(level)
	root.add_water(Vector3(-1, 1, 0), 3.0)
	await frames(120)
	check(not alarm.visible, "no alarm yet")
	await frames(360)
	check_near(root.get_water_depth(outlet.position), 8 * 0.2 / (1.9 * 2), 0.05, "what has been pumped")
	check(alarm.visible, "the alarm")


func test_a_ground_source():
	var level = _scripted(Node3D.new(), _snippets("colliders.md")[0])
	var root = add(WaterfallRoot3D.new(), {"name": "WaterfallRoot3D", "reach": 5.0, "catch_all": true}, level)
	level.add_child(_named(_scripted(Node3D.new(), "func get_height(_point):\n\treturn -2.0\n"), "Terrain"))
	add(level)
	await frames(60)
	check_near(root.get_surface_height(Vector3(2, 0, 0)), -1.98, 0.02, "a sheet of water on the terrain")


func test_buoyancy():
	var level = _scripted(Node3D.new(), _snippets("buoyancy.md")[0])
	add(WaterVolume.new(), {}, level)
	var crate = _named(add_body(RigidBody3D.new(), box(Vector3.ONE), Vector3.UP, level), "Crate")
	add(Floater.new(), {"name": "Floater", "density": 500.0}, crate)
	var sound = _scripted(Node.new(), "var plays := 0\nfunc play() -> void:\n\tplays += 1\n")
	add(sound, {"name": "Splash"}, level)
	var swimmer = _scripted(CharacterBody3D.new(), _snippets("buoyancy.md")[1])
	var floater = add(Floater.new(), {"name": "Floater"}, swimmer)
	add_body(swimmer, box(Vector3(0.5, 2, 0.5)), Vector3(5, -0.5, 0), level)
	var raft = _scripted(make(RigidBody3D.new(), {"custom_integrator": true}), _snippets("buoyancy.md")[2])
	var raft_floater = add(Floater.new(), {"name": "Floater", "density": 250.0}, raft)
	add_body(raft, box(Vector3(2, 0.4, 2)), Vector3(-5, 0, 0), level)
	add(level)
	await seconds(20)
	check_near(raft_floater.get_depth(), 0.1, 0.01, "a quarter of the raft")
	check_equal(sound.plays, 1, "splashes")
	check_near(floater.get_depth(), 1.6, 0.05, "four fifths of the swimmer")


func test_boats():
	add(WaterVolume.new(), {"size": Vector3(200, 5, 200)})
	var boat = _scripted(make(RigidBody3D.new(), {"mass": 900.0}), _snippets("boats.md")[0])
	add(Floater.new(), {}, boat)
	add(WaterPropeller.new(), {"name": "WaterPropeller", "position": Vector3(0, -0.5, 2)}, boat)
	add(WaterRudder.new(), {"name": "WaterRudder", "position": Vector3(0, -0.5, 2.4)}, boat)
	add_body(boat, box(Vector3(2, 0.6, 5)), Vector3.UP * 0.2, self)
	["ui_up", "ui_left"].map(Input.action_press)
	await seconds(4)
	["ui_up", "ui_left"].map(Input.action_release)
	check(boat.position.z < -2.0 and boat.rotation.y > 0.2, "ahead and to the left: %s" % boat.transform)


func test_water():
	var level = _scripted(Node3D.new(), _snippets("water.md")[0])
	var water = add(WaterVolume.new(), {"name": "WaterVolume", "wave_time": 1.0}, level)
	add(level)
	check_near(water.get_surface_height(Vector3(2, 0, 0)), 0.4 * sin(0.6 - 1.7), 1e-5, "the height")


func test_lightmaps():
	var lamp = state("porch", bake([Color.RED]), {"additive": true})
	var room = add_room(null, [state("day", bake([Color.WHITE])), state("night", bake([Color.BLUE])), lamp])
	var blender = _named(room.get_node("Blender"), "LightmapBlender")
	blender.set_weight("porch", 0.0)
	_scripted(room, _snippets("lightmaps.md")[0]).call("_on_sunset")
	await seconds(3.5)
	check_equal(blender.get_weights(), PackedFloat32Array([0, 1, 1]), "the weights")


func test_lightmap_levels():
	var new_states = func(): return [state("day", bake([Color.WHITE])), state("night", bake([Color.BLUE]))]
	var room = add_room(null, new_states.call())
	var blender = _named(room.get_node("Blender"), "LightmapBlender")
	for child in room.get_children():
		child.owner = room
	var scene = PackedScene.new()
	scene.pack(room)
	add_owned(MeshInstance3D.new(), {"name": "Gate", "mesh": make(BoxMesh.new(), {"add_uv2": true})}, room)
	var leader = add(LightmapBlender.new(), {"name": "LightmapBlender"}, add(Node3D.new(), {"name": "Sky"}, room))
	leader.states.assign([state("day", null), state("night", null)])
	leader.blend = 0.25
	add(Node3D.new(), {"name": "Player"}, room)
	var meter = add(ProgressBar.new(), {"name": "Meter", "step": 0.0}, room)
	var sun = add(DirectionalLight3D.new(), {"light_energy": 2.0}, room)
	_scripted(room, "\n".join(_snippets("lightmap-levels.md"))).call("capture_gate")
	check_equal([blender.states[2].door, blender.get_weight("gate")], [true, 1.0], "the gate")
	room.call("add_room", scene)
	check_equal(room.get_child(-1).get_node("LightmapBlender").get_weight("night"), 0.25, "the new room's night")
	tolerate("0.1.0")
	room.call("_physics_process", 0.0)
	var in_sun = meter.value
	sun.hide()
	room.call("_physics_process", 0.0)
	check_near(in_sun - meter.value, 0.5, 0.001, "what a sun of energy 2 adds to the meter")


func test_dismemberment():
	var level = await _open_with_characters("dismemberment.md")
	var arm = level.knight.get_bone_transform("Forearm_L").origin
	level.shoot(arm + Vector3.BACK, arm + Vector3.FORWARD)
	level.swap_heads()
	check_equal(level.knight.get_stumps().size(), 1, "the knight's open stumps")
	check_equal(level.knight.pick(Vector3(0, 1.62, 1), Vector3(0, 1.62, -1)).get("bone"), &"Head/skull", "his head")


func test_cutting():
	var level = await _open_with_characters("cutting.md")
	level.cut_at_height(0.3)
	check(level.knight.is_severed("Foot_L") and level.knight.is_severed("Foot_R"), "both feet are off")
	for step in 9:
		var way = Vector3(0.1 * step - 0.42, 1.62, 0)
		level.swing(way + Vector3.BACK, way + Vector3.FORWARD, step == 0)
	check(level.knight.pick(Vector3(0, 1.7, 1), Vector3(0, 1.7, -1)).is_empty(), "the top of his head is off")
	level.explode(Vector3.UP)
	check(level.knight.pick(Vector3(0, 1, 1), Vector3(0, 1, -1)).is_empty(), "his hips are gone")
	var crate = add_body(RigidBody3D.new(), box(Vector3.ONE), Vector3(-4, 0.5, 0), level)
	add(MeshInstance3D.new(), {"mesh": BoxMesh.new()}, crate)
	add(CuttableProp.new(), {}, crate)
	level.chop(crate, Plane(Vector3.UP, 0.75))
	check_near(crate.mass, 0.75, 1e-3, "what is left of the crate")


func test_wounds():
	var level = await _open_with_characters("wounds.md")
	var gun = add(Node3D.new(), {"position": Vector3(-2, 1.2, 0), "rotation": Vector3.DOWN * PI / 2}, level)
	level.fire(gun, level.get_node("Knight"))
	var wounds = ["Knight", "Ogre"].map(
		func(it): return level.get_node(it + "/DismemberableSkeleton").save_state().count('"radius"')
	)
	check_equal(wounds, [0, 1], "the wounds of the shooter and of the ogre behind him")


func test_reactions():
	var level = await _open_with_characters("reactions.md")
	for shot in 5:
		check(not level.body.is_ragdoll(), "he stands before shot %d" % shot)
		level.take_shot(Vector3(0, 1.62, 1), Vector3(0, 1.62, -1))
	await seconds(2)
	var hips = level.body.get_ragdoll_position()
	check(level.body.is_ragdoll() and hips.y < 0.5, "he lies")
	level.get_up(level.get_node("Knight"), level.get_node("Knight/AnimationPlayer"))
	await level.body.recovered
	check_near(level.get_node("Knight").position, hips * Vector3(1, 0, 1), 0.05, "where he got up")
	level.lose_use_of_arm()
	check_equal(level.body.get_muscle_strength_at("Hand_L"), 0.0, "his hand's strength")
	level.die_slowly()
	await seconds(4.2)
	check(level.body.muscle_strength == 0.0 and level.body.get_ragdoll_position().y < 0.5, "he lies again")


func test_anatomy():
	var level = await _open_with_characters("anatomy.md")
	level.stiffen_knee()
	check_near(level.body.get_anatomy().joints.Shin_L.bend, 20.0, 1e-3, "the knee's range")


func test_saves():
	var level = await _open_with_characters("dismemberment-saves.md")
	level.body.sever("Head")
	level.save_game()
	level.body.restore_all()
	level.load_game()
	DirAccess.remove_absolute("user://knight.json")
	check_equal(Array(level.body.get_stumps()), [&"Head"], "the stumps")


func test_network_games():
	var levels = []
	for side in ["Server", "Client"]:
		var level = await _open_with_characters("dismemberment-saves.md")
		level.position.z = 30.0 * levels.size()
		get_tree().set_multiplayer(SceneMultiplayer.new(), _named(level, side).get_path())
		levels.append(level)
	var peers = [ENetMultiplayerPeer.new(), ENetMultiplayerPeer.new()]
	peers[0].set_bind_ip("127.0.0.1")
	peers[0].create_server(0)
	levels[0].multiplayer.multiplayer_peer = peers[0]
	levels[0].share_changes()
	levels[0].body.sever("Head")
	peers[1].create_client("127.0.0.1", peers[0].host.get_local_port())
	levels[1].multiplayer.multiplayer_peer = peers[1]
	await _until_severed(levels[1].body, "Head")
	levels[0].body.sever("Hand_L")
	await _until_severed(levels[1].body, "Hand_L")
	for side in 2:
		peers[side].close()
		get_tree().set_multiplayer(null, levels[side].get_path())


func _until_severed(body, bone):
	var deadline = Time.get_ticks_msec() + 10000
	while not body.is_severed(bone) and Time.get_ticks_msec() < deadline:
		await frames(1)
	check(body.is_severed(bone), "the client has lost its " + bone)
