extends "../characters/figure.gd"
## A straw training dummy with its arms held out.

var _straw := paint("e0b858", 1.0)
var _burlap := paint("cbb58f", 1.0)
var _rope := paint("5e4028", 1.0)
var _red := paint("b8352c", 1.0)
var _white := paint("f2e6cf", 1.0)


func _init() -> void:
	super(3.2)
	add_bone("Hips", "", Vector3(0, 0.8, 0))
	add_bone("Chest", "Hips", Vector3(0, 1.05, 0))
	add_bone("Head", "Chest", Vector3(0, 1.42, 0))
	var trunk := ["Hips", "Chest"]
	add_turned(Vector3(0, 0.74, 0), Vector3(0, 1.36, 0), [0.2, 0.17, 0.225, 0.14], _burlap, trunk)
	add_turned(Vector3(0, 0.9, 0), Vector3(0, 0.94, 0), [0.18, 0.18], _rope, trunk)
	for ring: int in 3:
		var radius := 0.15 - 0.05 * ring
		var center := Vector3(0, 1.15, 0.19 + 0.022 * ring)
		add_ball(center, Vector3(radius, radius, 0.04), _white if ring == 1 else _red, ["Chest"])
	_add_tuft(Vector3(0, 0.8, 0), Vector3.DOWN * 0.22, 0.19, ["Hips"])
	_add_head()
	for side: int in [-1, 1]:
		_add_limbs(side, "_L" if side > 0 else "_R")
	add_swing("Chest", Vector3.ZERO, Vector3(1, 4, 1.5), 0.0)
	add_swing("Head", Vector3(4, 0, 5), Vector3(2, 0, 3), 0.2)


func build() -> Node3D:
	var scene := to_scene("Dummy")
	var player: AnimationPlayer = scene.get_node("AnimationPlayer")
	var library := player.get_animation_library("")
	library.rename_animation("walk-loop", "sway")
	library.get_animation("sway").loop_mode = Animation.LOOP_LINEAR
	player.autoplay = "sway"
	(scene.get_node("Skeleton3D/Body") as MeshInstance3D).gi_mode = GeometryInstance3D.GI_MODE_DYNAMIC
	return scene


func _add_head() -> void:
	var head := ["Head"]
	add_turned(Vector3(0, 1.35, 0), Vector3(0, 1.5, 0), [0.07, 0.07], _straw, ["Chest", "Head"])
	add_ball(Vector3(0, 1.61, 0), Vector3(0.16, 0.165, 0.155), _burlap, head)
	for side: int in [-1, 1]:
		add_ball(Vector3(side * 0.06, 1.62, 0.14), Vector3(0.027, 0.027, 0.015), _rope, head)
	add_turned(Vector3(0, 1.74, 0), Vector3(0, 1.9, 0), [0.14, 0.1, 0.03], _straw, head)
	add_turned(Vector3(0, 1.75, 0), Vector3(0, 1.79, 0), [0.145, 0.13], _red, head)
	add_ball(Vector3(0, 1.73, -0.01), Vector3(0.26, 0.025, 0.22), _straw, head)
	_add_tuft(Vector3(0, 1.45, 0), Vector3.DOWN * 0.09, 0.11, ["Chest"])


func _add_limbs(side: int, suffix: String) -> void:
	var arm := ["UpperArm" + suffix, "Forearm" + suffix]
	add_bone(arm[0], "Chest", Vector3(side * 0.21, 1.27, 0))
	add_bone(arm[1], arm[0], Vector3(side * 0.43, 1.27, 0))
	_add_bundle(Vector3(side * 0.17, 1.27, 0), Vector3(side * 0.62, 1.27, 0), 0.08, arm)
	add_swing(arm[0], Vector3(0, -side * 12, -side * 20), Vector3(0, 3, 4), 0.1)
	var leg := ["Thigh" + suffix, "Shin" + suffix]
	add_bone(leg[0], "Hips", Vector3(side * 0.11, 0.74, 0))
	add_bone(leg[1], leg[0], Vector3(side * 0.135, 0.42, 0))
	_add_bundle(Vector3(side * 0.11, 0.76, 0), Vector3(side * 0.16, 0.12, 0), 0.09, leg)


## A sheaf that is tied near its end, where the straw splays.
func _add_bundle(from: Vector3, to: Vector3, radius: float, chain: Array) -> void:
	add_turned(from, to, [radius, radius * 1.02, radius * 0.75], _straw, chain)
	for along: float in [0.42, 0.86]:
		var tie := radius * (1.08 if along < 0.5 else 0.92)
		add_turned(from.lerp(to, along), from.lerp(to, along + 0.03), [tie, tie], _red, chain)
	_add_tuft(to, from.direction_to(to) * 0.15, radius * 0.6, [chain[-1]])


## A ring of three-sided stalks.
func _add_tuft(center: Vector3, reach: Vector3, radius: float, chain: Array) -> void:
	var along := reach.normalized()
	if _straw not in _surfaces:
		_surfaces[_straw] = SurfaceTool.new()
		_surfaces[_straw].begin(Mesh.PRIMITIVE_TRIANGLES)
	var count := roundi(6.0 + radius * 90.0)
	for stalk: int in count:
		var outward := along.cross(Vector3.BACK).normalized().rotated(along, TAU * stalk / count)
		var foot := center + outward * radius * 0.85
		var tip := foot + reach * randf_range(0.7, 1.2) + outward * randf_range(0.03, 0.08)
		var base := range(3).map(func(step: int) -> Vector3: return foot + outward.rotated(along, TAU * step / 3.0) * 0.025)
		for point: Vector3 in [base[0], tip, base[1], base[1], tip, base[2], base[2], tip, base[0]] + base:
			_add_vertex(_surfaces[_straw], point, chain)
