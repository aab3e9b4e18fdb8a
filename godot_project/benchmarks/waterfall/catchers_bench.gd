extends "../benchmark.gd"
## Roots over five boxes each. Each figure is less that of the same level with no water.

enum Water { NONE, SETPIECE, BASELINE }

const PlainFall := preload("plain_fall.gd")
const PlainCatcher := preload("plain_catcher.gd")
const BOX := Vector2(110, 20)
const ROOTS := 100
## Long enough for still water to come to rest.
const WARM_UP := 900
## The cases take turns this often, so that the machine's moods hit them alike.
const ROUNDS := 3


func _run() -> void:
	var costs: Array[float] = []
	for turns: bool in [false, true]:
		costs = await _costs([Water.SETPIECE, Water.BASELINE], ROOTS, turns)
		compare("waterfalls: 100 roots, 500 %s catchers" % ("turning" if turns else "still"), costs[1], costs[2])
	for roots: int in [10, 1000]:
		var other := await _costs([Water.SETPIECE], roots, true)
		var growth := "%.2f× (the dry level: %.2f×)" % [other[1] / costs[1], other[0] / costs[0]]
		note("waterfalls: %d roots, turning, %s" % [roots, growth], other[1])


## The time of the dry level, and what each kind of water adds to it.
func _costs(kinds: Array[Water], roots: int, turns: bool) -> Array[float]:
	var times: Array[Array] = [[] as Array[float]]
	for kind: Water in kinds:
		times.append([] as Array[float])
	for turn: int in ROUNDS:
		var dry := await time_frames(level(Water.NONE, roots, turns), 30, 60)
		times[0].append(dry)
		for index: int in kinds.size():
			var warm_up := 60 if turns or kinds[index] == Water.BASELINE else WARM_UP
			times[index + 1].append(await time_frames(level(kinds[index], roots, turns), warm_up, 60) - dry)
	var costs: Array[float] = []
	costs.assign(times.map(median))
	return costs


static func level(water: Water, roots: int, turns: bool) -> Node:
	var scene := Node2D.new()
	var shape := RectangleShape2D.new()
	shape.size = BOX
	seed(1)
	for column: int in roots:
		for row: int in 5:
			var body := StaticBody2D.new()
			body.position = Vector2(column * 150 + row % 2 * 75, 150 + row * 150)
			body.rotation = randf_range(-0.6, 0.6)
			var collision := CollisionShape2D.new()
			collision.shape = shape
			body.add_child(collision)
			scene.add_child(body)
			if water != Water.NONE:
				body.add_child(_catcher(water))
			if turns:
				var spin := body.create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
				spin.tween_property(body, "rotation", randf_range(-9.0, 9.0), 20.0).as_relative()
		if water != Water.NONE:
			var source: Node2D = WaterfallRoot.new() if water == Water.SETPIECE else PlainFall.new()
			source.set(&"is_root", true)
			source.position.x = column * 150 + 5
			scene.add_child(source)
	return scene


static func _catcher(water: Water) -> Node2D:
	if water == Water.SETPIECE:
		return WaterCatcher.new()
	var catcher := PlainCatcher.new()
	var half := BOX / 2.0
	catcher.outline = [-half, Vector2(half.x, -half.y), half, Vector2(-half.x, half.y)]
	return catcher
