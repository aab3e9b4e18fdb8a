extends "stage.gd"
## Does anything that a script can do to the addon, in a seeded order, also from inside its signals.

const OddValues := preload("odd_values.gd")
const Api := preload("api.gd")
## The stage is built anew after so many steps, since little of it works by then.
const ROUND = 400
const MOST_EXTRA_ROUNDS = 135
const MOST_NODES = 260
## Of a sender that is freed, and of a model or a limb that it has taken apart or disabled in part.
const ENGINE_COMPLAINTS = [
	"while a signal is being emitted",
	"has no bone by that name",
	"data.children_cache.size()",
	"while duplicating",
	"Joint3D::_body_exit_tree",
	'"get_space()" is null',
]

var odd = OddValues.new()
## The members that it has used.
var used = {}
var _stage
var _resources = []
var _signals = 0
var _depth = 0
var _last_action = ""


## Each round has a seed of its own, from $SETPIECE_FIRST_ROUND on. Extra rounds follow until `is_content` says so.
func rampage(usual_steps, is_content = func(): return true):
	var steps = int(OS.get_environment("SETPIECE_STEPS")) if OS.has_environment("SETPIECE_STEPS") else usual_steps
	for type in Api.classes():
		tolerate(type + " '")
		tolerate(": " + type + ": ")
		tolerate(type + ".pick_any: ")
	ENGINE_COMPLAINTS.map(tolerate)
	var first = int(OS.get_environment("SETPIECE_FIRST_ROUND"))
	var objects = 0
	var end = first + ceili(float(steps) / ROUND)
	for index in range(first, end + MOST_EXTRA_ROUNDS):
		if index >= end and is_content.call():
			break
		await _play_round(index)
		check_equal(Performance.get_monitor(Performance.OBJECT_ORPHAN_NODE_COUNT), 0, "orphans in round %d" % index)
		var count = Performance.get_monitor(Performance.OBJECT_COUNT)
		objects = count if index == first else objects
		check(count < objects + 40, "objects grew from %d to %d by round %d" % [objects, count, index])
	check(_signals > steps / 100, "signals that it acted in: %d" % _signals)


func _play_round(index):
	report("progress", "round %d" % index)
	odd.find_object = _find_object
	odd.random.seed = index
	odd.saves = ["{}"]
	get_tree().physics_interpolation = index % 3 == 1
	var holder = add(SubViewport.new(), {"own_world_3d": true, "size": Vector2i(64, 64)}) if index % 4 == 3 else self
	_stage = add(new_stage(Vector3(10000, 0, 0) * int(index % 7 == 6)), {}, holder)
	_resources = [WaterfallStyle.new(), WaveSet.new(), WaterWave.new(), BoxMesh.new(), TorusMesh.new(), ArrayMesh.new()]
	_resources += [JointOverride.new(), _stage.get_world_3d()]
	_resources += [ShaderMaterial.new(), load("res://addons/setpiece/effects/sparks.tscn"), LightmapGIData.new()]
	_resources += _stage.find_child("Blender").states + [bake([Color.RED])]
	_nodes().map(_listen)
	for step in ROUND:
		_act()
		if odd.random.randf() < 0.25:
			await (get_tree().process_frame if odd.random.randf() < 0.7 else get_tree().physics_frame)
			_check_bodies()
		if step % 40 == 0:
			RenderingServer.force_draw(false)
	get_tree().paused = false
	get_tree().physics_interpolation = false
	Engine.time_scale = 1.0
	DismemberableSkeleton.set_gore_enabled(true)
	_resources.clear()
	var stage = _stage
	_stage = null
	(stage if holder == self else holder).queue_free()
	# A limb outlasts its character, which may be the whole stage.
	for limb in get_tree().root.find_children("*", "SeveredLimb", true, false):
		limb.queue_free()
	await frames(4)
	odd.find_object = null


## The user's own, not the addon's helpers.
func _nodes(parent = _stage):
	var nodes = parent.get_children()
	for child in parent.get_children():
		nodes += _nodes(child)
	return nodes


func _find_object(type):
	var fitting = (_nodes() + _resources).filter(func(object): return object.is_class(type))
	return odd.pick(fitting) if fitting and odd.random.randf() < 0.9 else null


func _listen(node):
	if node.get_class() in Api.classes():
		for event in ClassDB.class_get_signal_list(node.get_class(), true):
			if not node.is_connected(event.name, _on_signal):
				node.connect(event.name, _on_signal)


func _on_signal(first = null, _b = null, _c = null):
	if first is String:
		odd.saves = odd.saves.slice(-8) + [first]
	if _stage and _depth < 2:
		_depth += 1
		_signals += 1
		_act()
		_depth -= 1


func _act():
	var nodes = _nodes()
	var ours = (nodes + _resources).filter(func(object): return object.get_class() in Api.classes())
	var roll = odd.random.randf()
	if roll < 0.35:
		_set_property(odd.pick(ours))
	elif roll < 0.8:
		_call_method(odd.pick(ours + ours.filter(func(it): return it.has_method("sever"))))
	elif roll < 0.86 or nodes.is_empty():
		_add_node(nodes)
	else:
		_disturb(odd.pick(nodes + ours.filter(func(it): return it is Node)), nodes)


func _note(action):
	_last_action = action
	if OS.has_environment("SETPIECE_TRACE"):
		printerr(action)


func _set_property(object):
	var type = object.get_class()
	var info = odd.pick(Api.properties(type))
	if info.name not in ["source_bone", "bake_folder"]:
		var value = odd.of(info, object.get(info.name))
		_note("%s.%s = %s" % [object, info.name, value])
		object.set(info.name, value)
	used[type + "." + info.name] = true


func _call_method(object):
	var methods = Api.methods(object.get_class())
	if methods.is_empty():
		return
	var method = odd.pick(methods + methods.filter(func(it): return it.name in ["sever", "attach", "ragdoll"]))
	var arguments = method.args.map(odd.of)
	if method.name == "attach" and odd.random.randf() < 0.7:
		arguments[1] = odd.pick(Array(object.get_stumps()) + [&"Head"])
	if method.name in ["gib", "wound"] and object.is_inside_tree() and odd.random.randf() < 0.7:
		arguments[0] = object.global_position + Vector3.UP * odd.random.randf()
	used[object.get_class() + "." + method.name] = true
	var action = "%s.%s%s" % [object, method.name, arguments]
	_note(action)
	var result = object.callv(method.name, arguments)
	var is_users_own = method.name in ["get_properties", "get_limb_health", "get_last_capture"]
	var is_dry = object is WaterfallRoot3D and method.name == "get_surface_height" and is_nan(result)
	check(is_users_own or is_dry or OddValues.is_sound(result), "%s gave %s" % [action, result])
	if method.name == "save_state" and result:
		odd.saves = odd.saves.slice(-8) + [result]
	elif is_instance_valid(result) and result is SeveredLimb:
		_listen(result)


func _add_node(nodes):
	if nodes.size() > MOST_NODES:
		return
	var type = odd.pick(Api.classes().filter(func(it): return ClassDB.is_parent_class(it, "Node")) + ["Path3D", "", ""])
	var models = ["knight", "ogre", "wolf"].map(func(model): return "res://samples/dismember/%s.glb" % model)
	var node = ClassDB.instantiate(type) if type else load(odd.pick(models)).instantiate()
	if type == "Path3D":
		node.curve = Curve3D.new()
		for point in odd.random.randi() % 4:
			node.curve.add_point(Vector3(odd.random.randf(), 0.1, odd.random.randf()) * 9.0 * point)
	elif not type:
		_listen(add(DismemberableSkeleton.new(), {}, node))
	_listen(node)
	var parent = odd.pick(nodes.filter(func(it): return it is CollisionObject2D or it is CollisionObject3D) + [_stage])
	_note("add %s to %s" % [node, parent])
	(parent if type else _stage).add_child(node)


func _disturb(node, nodes):
	var action = odd.pick("free queue_free reparent leave duplicate pause hide move move time".split(" "))
	var others = nodes.filter(func(other): return other != node and not node.is_ancestor_of(other))
	_note("%s %s" % [action, node])
	match action:
		"free" when _depth == 0 or node.get_class() not in Api.classes():
			node.free()
		"free", "queue_free":
			node.queue_free()
		"reparent":
			node.owner = null
			node.reparent(odd.pick(others + [_stage]), false)
		"leave":
			var parent = node.get_parent()
			parent.remove_child(node)
			if node.get_class() in Api.classes():
				_call_method(node)
			parent.add_child(node)
		"duplicate" when nodes.size() < MOST_NODES:
			node.add_sibling(node.duplicate())
		"pause":
			node.process_mode = odd.pick([PROCESS_MODE_DISABLED, PROCESS_MODE_ALWAYS, PROCESS_MODE_INHERIT])
		"hide" when "visible" in node:
			node.visible = not node.visible
		"move" when node is Node3D or node is Node2D:
			_move(node)
		# With no addon too, the engine complains of a pause that ends within a tick, and Godot Physics breaks at 0.
		"time" when not Engine.is_in_physics_frame():
			get_tree().paused = odd.random.randf() < 0.2
			Engine.time_scale = odd.pick([0.01 if OS.has_feature("godot_physics") else 0.0, 0.1, 1.0, 1.0, 1.0, 10.0])


func _move(node):
	var dice = Vector3(odd.random.randf_range(-1, 1), odd.random.randf_range(-1, 1), odd.random.randf_range(-1, 1))
	node.position += dice * 2.0 if node is Node3D else Vector2(dice.x, dice.y) * 100.0
	node.rotation += dice if node is Node3D else dice.z


func _check_bodies():
	for body in _stage.find_children("*", "", true, false):
		if body is RigidBody3D or body is RigidBody2D:
			var motion = [body.transform, body.linear_velocity, body.angular_velocity]
			check(OddValues.is_sound(motion), "%s has %s, after %s" % [body, motion, _last_action])
