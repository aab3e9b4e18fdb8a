extends "../benchmark.gd"
## An hour of game time in the mill, with a visitor who does something every five seconds.

const Mill := preload("res://samples/mill/mill.gd")
const BONES: Array[StringName] = [&"Head", &"UpperArm_L", &"UpperArm_R"]
## A software renderer could not draw them all in a day, nor with large shadows.
const FRAMES_PER_PICTURE := 150


func _run() -> void:
	var scene: PackedScene = load("res://samples/mill/mill.tscn")
	var mill: Mill = scene.instantiate()
	root.add_child(mill)
	root.msaa_3d = Viewport.MSAA_DISABLED
	root.scaling_3d_scale = 0.25
	RenderingServer.directional_shadow_atlas_set_size(256, true)
	# Godot would still draw it in each frame that frees a mesh.
	RenderingServer.viewport_set_active(root.get_viewport_rid(), false)
	var dummies := mill.find_children("*", "DismemberableSkeleton")
	for turn: int in 720:
		mill.set_sluice(turn % 12 < 8)
		mill.set_lanterns(turn % 2 == 0)
		mill.set_shutters(turn % 3 == 0)
		var dummy: DismemberableSkeleton = dummies[turn % dummies.size()]
		dummy.restore_all()
		var limb := dummy.sever(BONES[(turn >> 2) % BONES.size()])
		limb.apply_impulse(Mill.TOSS * limb.get_mass())
		for frame: int in 300:
			await process_frame
			if frame % FRAMES_PER_PICTURE == 30:
				_draw()
		if turn % 60 == 59:
			_print_memory((turn + 1) / 12.0)
	mill.free()


func _draw() -> void:
	RenderingServer.viewport_set_active(root.get_viewport_rid(), true)
	RenderingServer.force_draw()
	RenderingServer.viewport_set_active(root.get_viewport_rid(), false)


func _print_memory(minutes: float) -> void:
	var video := Performance.get_monitor(Performance.RENDER_VIDEO_MEM_USED) / 1048576.0
	var figures: Array[float] = [minutes, resident_mebibytes(), video, Performance.get_monitor(Performance.OBJECT_COUNT)]
	print("the mill after %2d minutes: %.1f MiB, %.1f MiB of video memory, %d objects" % figures)
