extends Node2D
## The baseline's catcher: it walks its outline downhill from where water lands, draws that stretch as a line, and
## pours a fall from its end. Each side is walked at most once a tick.

const PlainFall := preload("plain_fall.gd")

## Clockwise, in the parent's space.
var outline: PackedVector2Array

var _falls: Array[PlainFall] = []
var _streams: Array[Line2D] = []
var _wet_at_tick: Array[int] = [-1, -1]


func _ready() -> void:
	get_parent().set_meta(&"catcher", self)
	process_physics_priority = 1
	for side: int in 2:
		_falls.append(PlainFall.new())
		_streams.append(Line2D.new())
		_streams[side].top_level = true
		add_child(_falls[side])
		add_child(_streams[side])


func _physics_process(_delta: float) -> void:
	var is_wet := false
	for side: int in 2:
		var is_side_wet := _wet_at_tick[side] == Engine.get_physics_frames()
		_falls[side].visible = is_side_wet
		_streams[side].visible = is_side_wet
		is_wet = is_wet or is_side_wet
	set_physics_process(is_wet)


func catch(landing: Vector2, normal: Vector2) -> void:
	set_physics_process(true)
	for side: int in 2:
		var way := 2 * side - 1
		if normal.x * way > -0.035 and _wet_at_tick[side] != Engine.get_physics_frames():
			_wet_at_tick[side] = Engine.get_physics_frames()
			var path := _walk(landing, way)
			_streams[side].points = path
			_falls[side].pour(path[-1] + Vector2(way, 0.0))


func _walk(landing: Vector2, way: int) -> PackedVector2Array:
	var corners := global_transform * outline
	var path: PackedVector2Array = [landing]
	var index := 0
	for edge: int in corners.size():
		if corners[edge - 1].x <= landing.x and landing.x <= corners[edge].x:
			index = edge if way > 0 else edge - 1
	while (corners[index].x - path[-1].x) * way > 0.0:
		path.append(corners[index])
		index = posmod(index + way, corners.size())
	return path
