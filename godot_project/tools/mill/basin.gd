extends "part.gd"
## The pond's basin with its weir, the trough of the head race, and the frame that carries the wheel.

const Masonry := preload("masonry.gd")
const WALL := 0.55
## How far the walls rise above the weir's sill.
const FREEBOARD := 0.2
const FOOTING := -0.8

var _root := StaticBody3D.new()
var _solids := Solids.new(7.0)


func build() -> Node3D:
	_add_pond()
	_add_weir()
	_add_head_race()
	_add_bearing()
	add_mesh(_root, "Stonework", _solids)
	return _root


func _add_pond() -> void:
	var low := Layout.POND.position
	var high := Layout.POND.end
	var top := high.y + FREEBOARD
	var gap := Vector2(Layout.WEIR_X - Layout.WEIR_WIDTH / 2.0, Layout.WEIR_X + Layout.WEIR_WIDTH / 2.0)
	_add_wall(Vector3(low.x - WALL, FOOTING, low.z - WALL), Vector3(high.x + WALL, top, low.z))
	_add_wall(Vector3(low.x - WALL, FOOTING, low.z), Vector3(low.x, top, high.z))
	_add_wall(Vector3(high.x, FOOTING, low.z), Vector3(high.x + WALL, top, high.z))
	_add_wall(Vector3(low.x - WALL, FOOTING, high.z), Vector3(gap.x, top, high.z + WALL))
	_add_wall(Vector3(gap.y, FOOTING, high.z), Vector3(high.x + WALL, top, high.z + WALL))
	add_box_shape(_root, "Floor", Vector3(0, low.y - 0.25, 0), Vector3(Layout.POND.size.x, 0.5, Layout.POND.size.z))
	_solids.place = Transform3D(Basis(Vector3.RIGHT, -PI / 2.0), Vector3(0, low.y, 0))
	Masonry.add_wall(_solids, Vector3(low.x, low.z, 0), Vector3(high.x, high.z, 0), -9.0, 0.45)
	_solids.place = Transform3D()


func _add_weir() -> void:
	var sill := Layout.POND.end.y
	var corner := Vector3(Layout.WEIR_X - Layout.WEIR_WIDTH / 2.0, FOOTING, Layout.POND.end.z)
	var block := AABB(corner, Vector3(Layout.WEIR_WIDTH, sill - FOOTING, WALL))
	add_box_shape(_root, "Weir", block.get_center(), block.size)
	Masonry.add_block(_solids, AABB(corner, block.size - Vector3(0, 0.1, 0)), 1.2)
	var slab := Vector3(Layout.WEIR_X, sill - 0.07, block.get_center().z)
	_solids.add_box(slab, Vector3(Layout.WEIR_WIDTH + 0.1, 0.14, WALL + 0.02), Color(Palette.WET_ROCK, 1.0))
	for side: int in [-1, 1]:
		var post := slab + Vector3(side * (Layout.WEIR_WIDTH / 2.0 + 0.22), -0.45, 0.06)
		var points := _solids.add_box(post, Vector3(0.44, 1.9, WALL + 0.2), Palette.STONE, Basis(), 0.06)
		add_hull_shape(_root, "WeirPost", points)


func _add_head_race() -> void:
	var mouth := Layout.FLUME_START
	var low := mouth + Vector3(-2.3, -1.1, -0.8)
	var high := mouth + Vector3(0.0, 0.5, 0.8)
	_add_wall(low + Vector3(0, 0, -0.3), Vector3(high.x, high.y + 0.2, low.z), 3.2)
	_add_wall(Vector3(low.x, low.y, high.z), high + Vector3(0, -0.11, 0.3), 3.2)
	_add_wall(low + Vector3(-0.3, 0, -0.3), Vector3(low.x, high.y + 0.2, high.z + 0.3), 3.2)
	_add_wall(Vector3(high.x - 0.3, low.y, low.z), Vector3(high.x, high.y, mouth.z - 0.5), 3.2)
	_add_wall(Vector3(high.x - 0.3, low.y, mouth.z + 0.5), high + Vector3.DOWN * 0.11, 3.2)
	var bed := AABB(low, Vector3(2.3, 1.1, 1.6))
	add_box_shape(_root, "RaceFloor", bed.get_center(), bed.size)
	_solids.add_box(bed.get_center(), bed.size - Vector3(0.12, 0, 0), Palette.WET_ROCK)


func _add_bearing() -> void:
	var hub := Layout.WHEEL_HUB + Vector3(0, 0, 0.85)
	for side: int in [-1, 1]:
		var foot := Vector3(hub.x + side * 0.8, Layout.POND.position.y, hub.z)
		add_hull_shape(_root, "Leg", _solids.add_beam(foot, hub + Vector3(side * 0.12, -0.2, 0), 0.16, Palette.TIMBER))
	_solids.add_beam(hub + Vector3(-0.7, -1.5, 0.05), hub + Vector3(0.7, -1.5, 0.05), 0.14, Palette.TIMBER)
	_solids.add_box(hub + Vector3(0, -0.19, 0), Vector3(0.6, 0.18, 0.26), Palette.TIMBER)


func _add_wall(low: Vector3, high: Vector3, waterline := 0.25) -> void:
	var wall := AABB(low, high - low)
	add_box_shape(_root, "Wall", wall.get_center(), wall.size)
	Masonry.add_block(_solids, AABB(low, wall.size - Vector3(0, 0.16, 0)), waterline)
	var along := Vector3(wall.size.x, 0, 0) if wall.size.x > wall.size.z else Vector3(0, 0, wall.size.z)
	var top := wall.get_center() + Vector3.UP * wall.size.y / 2.0
	Masonry.add_coping(_solids, top - along / 2.0, top + along / 2.0, minf(wall.size.x, wall.size.z))
