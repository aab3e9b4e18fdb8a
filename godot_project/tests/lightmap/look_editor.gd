@tool
extends "baking.gd"
## The editor saves the user's own resources, and nothing of the blend. Nothing is baked.

const SCENE = FOLDER + "/ball.tscn"


func test_a_scene_is_saved_with_its_own_resources_and_with_edits_to_them():
	DirAccess.make_dir_recursive_absolute(FOLDER)
	var ball = make(MeshInstance3D.new(), {"name": "Ball", "mesh": make(SphereMesh.new(), {"radius": 2.0})})
	var level = new_level([ball, make(WorldEnvironment.new(), {"name": "World", "environment": Environment.new()})])
	var values = {"Ball:mesh:radius": 7.0, "World:environment:fog_enabled": true}
	level.get_node("Blender").states[0].properties = values
	save_scene(level, SCENE)
	EditorInterface.open_scene_from_path(SCENE)
	await frames(5)
	ball = EditorInterface.get_edited_scene_root().get_node("Ball")
	check_equal(ball.mesh.radius, 7.0, "shown")
	ball.mesh.height = 0.5
	RenderingServer.force_draw()
	EditorInterface.save_scene_as(SCENE, false)
	await frames(2)
	check_equal(ball.mesh.radius, 7.0, "shown after saving")
	var saved = ResourceLoader.load(SCENE, "", ResourceLoader.CACHE_MODE_IGNORE).instantiate()
	var mesh = saved.get_node("Ball").mesh
	check_equal([mesh.radius, mesh.height], [2.0, 0.5], "the saved mesh")
	check(not saved.get_node("World").environment.fog_enabled, "the saved environment has no fog")
	saved.free()
	EditorInterface.call("close_scene")
	await frames(2)
	remove_folder(FOLDER)
	await frames(5)
