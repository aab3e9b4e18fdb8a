extends "../benchmark.gd"
## What steady streams add to the cost of one that moves, in 2D and 3D.

const Catchers := preload("catchers_bench.gd")
const Cascades := preload("../waterfall_3d/cascades.gd")
## Long enough for the steady water to sleep.
const WARM_UP := 900
const WARM_UP_3D := 2700


func _run() -> void:
	RenderingServer.viewport_set_active(root.get_viewport_rid(), false)
	for steady: int in [0, 100]:
		var scene := Catchers.level(Catchers.Water.SETPIECE, 1, true)
		var others: Node2D = Catchers.level(Catchers.Water.SETPIECE, steady, false)
		others.position.x = 2000.0
		scene.add_child(others)
		note("waterfalls: one moving beside %d steady" % steady, await time_frames(scene, WARM_UP))
	for steady: int in [0, 20]:
		var scene := Node3D.new()
		for column: int in 4:
			scene.add_child(Cascades.new(Cascades.Water.SETPIECE, 1, true))
			(scene.get_child(column) as Node3D).position.x = -50.0 * (column + 1)
		scene.add_child(Cascades.new(Cascades.Water.SETPIECE, steady, false))
		note("3D waterfalls: four moving beside %d steady" % steady, await time_frames(scene, WARM_UP_3D))
