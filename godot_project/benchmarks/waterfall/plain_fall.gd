extends Line2D
## The baseline's fall: one ray straight down, drawn as a line. A root is one that pours itself every tick.

const REACH := 3000.0

var is_root := false

var _query := PhysicsRayQueryParameters2D.new()


func _ready() -> void:
	top_level = not is_root
	points = [Vector2.ZERO, Vector2.ZERO]
	set_physics_process(is_root)


func _physics_process(_delta: float) -> void:
	pour(global_position)


func pour(from: Vector2) -> void:
	_query.from = from
	_query.to = from + Vector2.DOWN * REACH
	var hit := get_world_2d().direct_space_state.intersect_ray(_query)
	global_position = from
	set_point_position(1, (hit.position if hit else _query.to) - from)
	if hit:
		(hit.collider as Node).get_meta(&"catcher").catch(hit.position, hit.normal)
