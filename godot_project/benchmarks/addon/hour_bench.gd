extends "../benchmark.gd"
## An hour of game time in the mill, with a visitor who does something every five seconds. It runs headless.

const Mill := preload("res://samples/mill/mill.gd")
const BONES: Array[StringName] = [&"Head", &"UpperArm_L", &"UpperArm_R"]


func _run() -> void:
	var scene: PackedScene = load("res://samples/mill/mill.tscn")
	var mill: Mill = scene.instantiate()
	root.add_child(mill)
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
			RenderingServer.frame_pre_draw.emit()
		if turn % 60 == 59:
			var objects := Performance.get_monitor(Performance.OBJECT_COUNT)
			print("the mill after %2d minutes: %.1f MiB, %d objects" % [(turn + 1) / 12.0, resident_mebibytes(), objects])
	mill.free()
