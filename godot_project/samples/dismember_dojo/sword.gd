extends Node3D
## Turns about its grip, and leaves a trail while it cuts.

const TRAIL_TICKS := 7

var _tips: Array[Vector3] = []
var _ribbon := ImmediateMesh.new()


func _ready() -> void:
	($Trail as MeshInstance3D).mesh = _ribbon


func point_at(tip: Vector3, is_cutting: bool) -> void:
	var way := global_position.direction_to(tip)
	global_basis = Basis(Quaternion(Vector3.UP, way))
	if is_cutting:
		_tips.append(tip)
	if _tips.size() > TRAIL_TICKS or (_tips and not is_cutting):
		_tips.pop_front()
	_ribbon.clear_surfaces()
	if _tips.size() > 1:
		_ribbon.surface_begin(Mesh.PRIMITIVE_TRIANGLE_STRIP)
		for index: int in _tips.size():
			for side: int in 2:
				_ribbon.surface_set_color(Color(1, 1, 1, 0.7 * side * index / _tips.size()))
				_ribbon.surface_add_vertex(global_position.lerp(_tips[index], 0.75 + 0.25 * side))
		_ribbon.surface_end()
