extends Node2D
## The baseline: a ray cast and a sprite for each fall and each wet stretch, over boxes.

const REACH := 3000.0
const MOST_FALLS := 64

var _sprites: Array[Sprite2D] = []
var _used := 0
var _query := PhysicsRayQueryParameters2D.new()


func _physics_process(_delta: float) -> void:
	var space := get_world_2d().direct_space_state
	var spouts: Array[Vector2] = [global_position]
	_used = 0
	while spouts and _used < MOST_FALLS:
		_query.from = spouts.pop_back()
		_query.to = _query.from + Vector2.DOWN * REACH
		var hit := space.intersect_ray(_query)
		_stretch(_query.from, hit.get("position", _query.to))
		if hit:
			_spill(hit.collider, hit.position, hit.normal, spouts)
	for index: int in range(_used, _sprites.size()):
		_sprites[index].visible = false


func _spill(body: Node2D, landing: Vector2, normal: Vector2, spouts: Array[Vector2]) -> void:
	var half: Vector2 = body.get_meta(&"half_size")
	var transform_of_body := body.global_transform
	for side: float in [-1.0, 1.0]:
		if normal.x * side > -0.035:
			var lip := Vector2(-side * INF, 0.0)
			for corner: Vector2 in [half, -half, Vector2(half.x, -half.y), Vector2(-half.x, half.y)]:
				var point := transform_of_body * corner
				lip = point if point.x * side > lip.x * side else lip
			_stretch(landing, lip)
			spouts.append(lip + Vector2(side, 0.0))


func _stretch(from: Vector2, to: Vector2) -> void:
	if _used == _sprites.size():
		_sprites.append(Sprite2D.new())
		add_child(_sprites[_used])
	_sprites[_used].visible = true
	_sprites[_used].global_transform = Transform2D(to - from, (to - from).normalized().orthogonal(), from)
	_used += 1
