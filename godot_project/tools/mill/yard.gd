extends "part.gd"
## The jetty, the flagstones, the fence, and what a miller leaves about.

const Ground := preload("ground.gd")
const FENCE: Array[Vector2] = [Vector2(8.3, 1.5), Vector2(8.9, 0.1), Vector2(9.2, -1.4), Vector2(9.2, -2.9)]

var _root := StaticBody3D.new()
var _solids := Solids.new(7.0)
var _ground := Ground.new()


func build() -> Node3D:
	_add_jetty()
	_add_flagstones()
	_add_fence(FENCE)
	_add_bridge()
	for point: Vector2 in [Vector2(7.6, -3.4), Vector2(7.75, -4.25), Vector2(7.9, -1.0)]:
		_add_barrel(_ground.on_surface(point))
	for point: Vector2 in [Vector2(5.55, -3.15), Vector2(6.05, -3.1), Vector2(5.85, -2.7)]:
		_add_sack(_ground.on_surface(point))
	var millstone := Transform3D(Basis(Vector3.RIGHT, 1.3), Vector3(6.85, 1.25, -3.4))
	var profile: Array[Vector2] = [Vector2(0.5, 0), Vector2(0.5, 0.18), Vector2(0.1, 0.2), Vector2(0.1, 0)]
	_solids.add_turned(millstone, profile, Palette.STONE, 14)
	add_mesh(_root, "Props", _solids)
	return _root


func _add_jetty() -> void:
	var deck := Layout.JETTY
	add_box_shape(_root, "Deck", deck.get_center() + Vector3.DOWN * 0.04, deck.size + Vector3.UP * 0.08)
	for plank: int in 18:
		var center := deck.position + deck.size * Vector3((plank + 0.5) / 18.0, 0, 0.5) + Vector3.DOWN * 0.035
		var size := Vector3(deck.size.x / 18.0 - 0.02, 0.07, deck.size.z + randf_range(-0.06, 0.12))
		_solids.add_box(center, size, Palette.vary(Palette.PLANK, 0.18), Basis(Vector3.UP, randf_range(-0.02, 0.02)))
	for plank: int in 5:
		var center := Vector3(5.6, deck.position.y + plank * 0.06 - 0.02, deck.position.z - 0.14 - plank * 0.26)
		var points := _solids.add_box(center, Vector3(1.2, 0.07, 0.24), Palette.vary(Palette.PLANK, 0.18))
		add_hull_shape(_root, "Gangway", points)
	for z: float in [deck.position.z + 0.05, deck.end.z - 0.08]:
		var bearer := Vector3(deck.position.x - 0.1, deck.position.y - 0.15, z)
		_solids.add_beam(bearer, bearer + Vector3.RIGHT * (deck.size.x + 0.2), 0.16, Palette.TIMBER)
		for pile: int in 4:
			var foot := Vector3(deck.position.x + deck.size.x * pile / 3.0, -0.8, z)
			var height := 1.65 if pile % 3 == 0 else 1.27
			_solids.add_log(foot, foot + Vector3(randf_range(-0.05, 0.05), height, 0), 0.11, Palette.TIMBER)
	for x: float in Layout.DUMMY_XS:
		var foot := Vector3(x, deck.position.y, Layout.DUMMY_Z - 0.2)
		_solids.add_log(foot, foot + Vector3.UP * 1.4, 0.05, Palette.TIMBER)


func _add_bridge() -> void:
	var arch := func(along: float) -> Vector3:
		return Layout.BRIDGE + Vector3(along * 3.0, 0.75 * (1.0 - along * along), 0)
	for plank: int in 20:
		var from: Vector3 = arch.call(plank / 10.0 - 1.0)
		_solids.add_beam(from, arch.call((plank + 0.92) / 10.0 - 1.0), 0.07, Palette.PLANK, 1.3)
	for side: Vector3 in [Vector3.FORWARD * 0.62, Vector3.BACK * 0.62]:
		for post: int in 7:
			var foot: Vector3 = arch.call(post / 3.0 - 1.0) + side
			_solids.add_beam(foot + Vector3.DOWN * 0.3, foot + Vector3.UP * 0.9, 0.11, Palette.TIMBER)
			if post:
				var last: Vector3 = arch.call((post - 1) / 3.0 - 1.0) + side
				_solids.add_beam(last + Vector3.DOWN * 0.13, foot + Vector3.DOWN * 0.13, 0.22, Palette.TIMBER, 0.09)
				_solids.add_beam(last + Vector3.UP * 0.75, foot + Vector3.UP * 0.75, 0.08, Palette.PLANK)


func _add_flagstones() -> void:
	var laid: Array[Vector2] = []
	for attempt: int in 900:
		var point := Vector2(randf_range(3.9, 8.8), randf_range(-2.7, 2.2))
		var is_crowded := laid.any(func(other: Vector2) -> bool: return other.distance_to(point) < 0.56)
		if _ground.wear(point) > 0.85 and not is_crowded:
			laid.append(point)
			var size := Vector3(randf_range(0.42, 0.6), 0.12, randf_range(0.38, 0.5))
			var color := Palette.vary(Color(Palette.ROCK, 1.0))
			_solids.add_rock(at(_ground.on_surface(point), randf() * TAU), size, color, true)


func _add_fence(line: Array[Vector2]) -> void:
	for index: int in line.size():
		var foot := _ground.on_surface(line[index])
		_solids.add_beam(foot + Vector3.DOWN * 0.2, foot + Vector3(randf_range(-0.08, 0.08), 1.0, 0), 0.13, Palette.PLANK)
		for height: float in [0.4, 0.78] if index else []:
			var from := _ground.on_surface(line[index - 1]) + Vector3.UP * (height + randf_range(-0.06, 0.06))
			_solids.add_beam(from, foot + Vector3.UP * height, 0.085, Palette.PLANK, 0.05)


func _add_barrel(foot: Vector3) -> void:
	var staves: Array[Vector2] = [Vector2(0.28, -0.05), Vector2(0.36, 0.28), Vector2(0.36, 0.55), Vector2(0.29, 0.85)]
	staves.append_array([Vector2(0.25, 0.85), Vector2(0.25, 0.81), Vector2(0, 0.81)])
	_solids.add_turned(at(foot), staves, Palette.vary(Palette.PLANK))
	for height: float in [0.2, 0.58]:
		_solids.add_turned(at(foot), [Vector2(0.365, height), Vector2(0.365, height + 0.06)], Palette.IRON)


func _add_sack(foot: Vector3) -> void:
	var frame := Transform3D(Basis.from_euler(Vector3(randf_range(0.0, 0.2), randf() * TAU, 0)), foot)
	var profile: Array[Vector2] = [Vector2(0.2, -0.05), Vector2(0.28, 0.12), Vector2(0.26, 0.38), Vector2(0.17, 0.53)]
	profile.append_array([Vector2(0.06, 0.6), Vector2(0.12, 0.7), Vector2(0, 0.68)])
	_solids.add_turned(frame, profile, Palette.vary(Palette.BURLAP))
