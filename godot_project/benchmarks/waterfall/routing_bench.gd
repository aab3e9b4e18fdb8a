extends "../benchmark.gd"
## 100 roots over 500 boxes. Each time is less that of the same level with no water.

enum Water { NONE, SETPIECE, BASELINE }

const PlainWaterfall := preload("plain_waterfall.gd")
const BOX := Vector2(110, 20)


func _run() -> void:
	for turns: bool in [true, false]:
		var dry := await time_frames(_level(Water.NONE, turns))
		var ours := await time_frames(_level(Water.SETPIECE, turns))
		var baseline := await time_frames(_level(Water.BASELINE, turns))
		var what := "waterfalls: 100 roots, 500 %s catchers" % ("turning" if turns else "still")
		compare(what, ours - dry, baseline - dry)


func _level(water: Water, turns: bool) -> Node:
	var level := Node2D.new()
	var shape := RectangleShape2D.new()
	shape.size = BOX
	seed(1)
	for column: int in 100:
		for row: int in 5:
			var body := StaticBody2D.new()
			body.position = Vector2(column * 150 + row % 2 * 75, 150 + row * 150)
			body.rotation = randf_range(-0.6, 0.6)
			body.set_meta(&"half_size", BOX / 2.0)
			var collision := CollisionShape2D.new()
			collision.shape = shape
			body.add_child(collision)
			level.add_child(body)
			if water == Water.SETPIECE:
				body.add_child(WaterCatcher.new())
			if turns:
				var spin := create_tween().bind_node(body).set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
				spin.tween_property(body, "rotation", 3.0, 10.0)
		if water != Water.NONE:
			var source: Node2D = WaterfallRoot.new() if water == Water.SETPIECE else PlainWaterfall.new()
			source.position.x = column * 150 + 5
			level.add_child(source)
	return level
