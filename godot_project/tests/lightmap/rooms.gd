@tool
extends "baking.gd"
## Three rooms in a row on one floor, to bake for real. A door joins the first two, and the third has a skylight.

const SCENE = FOLDER + "/rooms.tscn"
const LAMPS = {"west": [1.0, Color(1, 0.5, 0.2)], "middle": [4.0, Color.WHITE], "east": [7.0, Color(0.3, 0.5, 1)]}

var level
var blender
## For each bake of the last run, its states.
var bakes = []


func _add_quad(root, quad_name, size, position, facing):
	var mesh = make(QuadMesh.new(), {"size": size, "add_uv2": true})
	var basis = Basis.looking_at(-facing, Vector3.FORWARD if facing.y != 0 else Vector3.UP)
	add(MeshInstance3D.new(), {"name": quad_name, "mesh": mesh, "transform": Transform3D(basis, position)}, root)


func add_block(root, block_name, size, position):
	var mesh = make(BoxMesh.new(), {"size": size, "add_uv2": true})
	return add(MeshInstance3D.new(), {"name": block_name, "mesh": mesh, "position": position}, root)


func open_rooms(settings = {}):
	var root = make(Node3D.new(), {"name": "Rooms"})
	_add_quad(root, "Floor", Vector2(9, 3), Vector3(4.5, 0, 0), Vector3.UP)
	_add_quad(root, "Ceiling", Vector2(8, 3), Vector3(4, 2, 0), Vector3.DOWN)
	for side in [-1, 1]:
		_add_quad(root, "Side%d" % side, Vector2(9, 2), Vector3(4.5, 1, 1.5 * side), Vector3.FORWARD * side)
		_add_quad(root, "End%d" % side, Vector2(3, 2), Vector3(4.5 + 4.5 * side, 1, 0), Vector3.LEFT * side)
	add_block(root, "FirstWall", Vector3(0.4, 2.2, 2.1), Vector3(3, 1, 0.55))
	add_block(root, "SecondWall", Vector3(0.4, 2.2, 3.2), Vector3(6, 1, 0))
	add_block(root, "Door", Vector3(0.2, 2.2, 1.2), Vector3(3.03, 1, -1))
	add_block(root, "Chest", Vector3(0.6, 0.6, 0.6), Vector3(7.5, 0.3, 0.5))
	for lamp in LAMPS:
		var light = {"name": lamp, "light_bake_mode": 1, "light_color": LAMPS[lamp][1], "omni_range": 5.0}
		add(OmniLight3D.new(), light.merged({"position": Vector3(LAMPS[lamp][0], 1.3, -0.6)}), root)
	# The editor's own sun gives way to any other.
	add(DirectionalLight3D.new(), {"name": "NoSun", "light_energy": 0.0, "light_bake_mode": 0}, root)
	var sky = {"environment_mode": 3, "environment_custom_color": Color(0, 0.2, 0), "generate_probes_subdiv": 2}
	add(LightmapGI.new(), settings.merged(sky).merged({"bounces": 2}).merged(QUICK), root)
	add(LightmapBlender.new(), {"name": "Blender"}, root)
	await open_level(root)
	blender.capture_state("night")
	for lamp in LAMPS:
		blender.capture_lamp(lamp, [level.get_node(lamp)])
	blender.capture_door("door", [level.get_node("Door")], false)
	level.get_node("Door").position.z = 0.2
	blender.capture_door("door", [level.get_node("Door")], true)
	await frames(2)


func open_level(root):
	# Compatibility complains at the end of every bake that has no shadowmask.
	tolerate('Parameter "texture" is null')
	remove_folder(FOLDER)
	DirAccess.make_dir_recursive_absolute(FOLDER)
	save_scene(root, SCENE)
	await _open_scene()


## Saves and closes the level, calls `action`, and opens the level again.
func reopen_level(action):
	await _close_scene()
	action.call()
	await _open_scene()


func _open_scene():
	EditorInterface.open_scene_from_path(SCENE)
	await frames(5)
	# With no GPU, drawing the scene at each step of progress takes longer than the bake.
	EditorInterface.set_main_screen_editor("Script")
	level = EditorInterface.get_edited_scene_root()
	blender = level.get_node("Blender")
	blender.bake_progressed.connect(_note_progress)


func _note_progress(state_name, done, _count):
	if done == bakes.size():
		bakes.append([])
	bakes[done].append(str(state_name))
	bakes[done].sort()


func bake_states(only_out_of_date = false):
	bakes.clear()
	var result = blender.bake_all_states(only_out_of_date)
	await frames(3)
	return result


func stale():
	return Array(blender.get_out_of_date_states())


func close_level():
	await _close_scene()
	remove_folder(FOLDER)


func _close_scene():
	EditorInterface.inspect_object(null)
	EditorInterface.save_scene_as(SCENE, false)
	EditorInterface.set_main_screen_editor("3D")
	await frames(2)
	EditorInterface.call("close_scene")
	await frames(2)


## One picture of each room, from a corner.
func room_pictures():
	await frames(2)
	var viewport = add(SubViewport.new(), {"size": Vector2i(96, 64), "world_3d": level.get_world_3d()})
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var black = make(Environment.new(), {"background_mode": Environment.BG_COLOR})
	var camera = add(Camera3D.new(), {"fov": 90.0, "environment": black}, viewport)
	var pictures = []
	for eye in [0.3, 5.6, 8.7]:
		camera.look_at_from_position(Vector3(eye, 1.5, 1.2), Vector3(3.0 if eye < 6 else 6.0, 0.5, -1))
		camera.force_update_transform()
		RenderingServer.force_draw(false)
		pictures.append(viewport.get_texture().get_image())
	viewport.free()
	return pictures


## The pictures with the blend at these weights, and then those of some bakes of the scene as that sets it up.
## The bakes have other layouts, and so other noise.
func blended_and_direct(weights, count):
	blender.set_weights(weights)
	var pictures = [await room_pictures()]
	var lightmap = level.get_node("LightmapGI")
	var values_of = func(node):
		var values = {}
		for property in ["transform", "visible", "material_override", "light_color"]:
			if property in node:
				values[property] = node.get(property)
		return [node, values]
	var nodes = level.find_children("*", "VisualInstance3D")
	var shown = nodes.map(values_of)
	level.remove_child(blender)
	await frames(1)
	var own = nodes.map(values_of)
	shown.map(func(each): make(each[0], each[1]))
	for lamp in LAMPS:
		level.get_node(lamp).light_bake_mode = int(level.get_node(lamp).visible)
	for index in count:
		# Each moves all the charts, from inside a wall.
		var spacer = add_block(level, "Spacer", Vector3.ONE * 0.1, Vector3(6, 1, 0))
		make(spacer, {"owner": level, "gi_lightmap_texel_scale": 9.0 + 1.5 * index})
		lightmap.denoiser_range = 10 - 3 * index
		EditorInterface.edit_node(lightmap)
		for dialog in get_tree().root.find_children("*", "EditorFileDialog", true, false):
			if "lmbake" in "".join(dialog.filters) and dialog.get_parent() is Button:
				dialog.file_selected.emit(FOLDER + "/rooms_bakes/direct%d.lmbake" % Time.get_ticks_msec())
		pictures.append(await room_pictures())
		lightmap.light_data = null
		spacer.free()
	lightmap.denoiser_range = 10
	own.map(func(each): make(each[0], each[1]))
	for lamp in LAMPS:
		level.get_node(lamp).light_bake_mode = Light3D.BAKE_STATIC
	add(blender, {}, level).owner = level
	await frames(2)
	return pictures
