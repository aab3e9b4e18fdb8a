extends SceneTree
## Renders samples to PNG files. Arguments: the folder to write to, then the samples' names.

## When each sample is pictured, in seconds from its start.
const MOMENTS: Array[float] = [1.0, 3.0, 6.5]
## Frames drawn before each picture. The others are only simulated, which is much faster.
const DRAWN_FRAMES := 3


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	for sample: String in arguments.slice(1):
		change_scene_to_file("res://samples/%s/%s.tscn" % [sample, sample])
		await process_frame
		await process_frame
		if current_scene.has_method("play_tour"):
			current_scene.call("play_tour")
		var frame := 0
		for index: int in MOMENTS.size():
			var last_frame := roundi(MOMENTS[index] * 60.0)
			while frame < last_frame:
				frame += 1
				_set_drawing(frame > last_frame - DRAWN_FRAMES)
				await process_frame
			await RenderingServer.frame_post_draw
			var path := arguments[0].path_join("%s_%d.png" % [sample, index + 1])
			if root.get_texture().get_image().save_png(path) == OK:
				print(path)
	quit()


func _set_drawing(is_on: bool) -> void:
	if is_on != RenderingServer.render_loop_enabled:
		RenderingServer.render_loop_enabled = is_on
		# Godot would still draw each frame that frees a mesh.
		RenderingServer.viewport_set_active(root.get_viewport_rid(), is_on)
