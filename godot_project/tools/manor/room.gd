extends RefCounted
## Gathers one room's finishes, furniture and lamps, and builds its nodes.

enum Wall { NORTH, WEST, SOUTH, EAST }

const Lamps := preload("lamps.gd")
const Layout := preload("layout.gd")
const Mesher := preload("mesher.gd")
const Nodes := preload("nodes.gd")
const Paints := preload("paints.gd")

const SIZE := Layout.SIZE
const FLOOR_DENSITY := 7.0
const WALL_DENSITY := 5.0
## The walls that the camera sees only from behind, and the ceiling.
const UNSEEN_DENSITY := 2.0
const FURNITURE_DENSITY := 5.0
const MOONLIT_GLASS := Color("6f9bff")

var name: String
var mesh := Mesher.new(FURNITURE_DENSITY)
var lamps: Array[Lamps.Lamp] = []
## The holes in each wall and in the ceiling, which the light seals must have too.
var wall_holes: Array[Array] = [[], [], [], []]
var skylights: Array[Rect2] = []

var _glass: Mesher
var _body := StaticBody3D.new()
var _floor: Color
var _wall: Color
var _floor_patches: Dictionary[Rect2, Color] = {}
var _ceiling_patches: Dictionary[Rect2, Color] = {}
var _wall_patches: Array[Dictionary] = []


## The window panes are added to `glass`, which all rooms share.
func _init(room_name: String, glass: Mesher) -> void:
	name = room_name
	_glass = glass
	mesh.bounds = AABB(-SIZE * Vector3(0.5, 0, 0.5), SIZE)
	for side: int in 4:
		var patches: Dictionary[Rect2, Color] = {}
		_wall_patches.append(patches)


## At the foot of a wall's middle, with z into the room.
static func frame_of(side: Wall) -> Transform3D:
	var turn := Basis(Vector3.UP, side * PI / 2.0)
	return Transform3D(turn, -turn.z * (SIZE.x if side % 2 else SIZE.z) / 2.0)


static func length_of(side: Wall) -> float:
	return SIZE.z if side % 2 else SIZE.x


func finish(floor_paint: Color, wall_paint: Color, wainscot := Paints.HOLE) -> void:
	_floor = floor_paint
	_wall = wall_paint
	if wainscot != Paints.HOLE:
		for side: Wall in [Wall.NORTH, Wall.WEST, Wall.EAST]:
			_wall_patches[side][Rect2(0, 0, length_of(side), 0.9)] = wainscot


## What follows stands here, and faces south before it is turned.
func at(x: float, z: float, degrees := 0.0) -> void:
	mesh.place = Transform3D(Basis(Vector3.UP, deg_to_rad(degrees)), Vector3(x, 0, z))


## What follows stands with its back to a wall, so far to the right of its middle.
func against(side: Wall, offset: float) -> void:
	mesh.place = frame_of(side).translated_local(Vector3.RIGHT * offset)


func rug(x: float, z: float, width: float, depth: float, color: Color) -> void:
	_floor_patches[_plan_rect(x, -z, width, depth)] = Paints.of(color, Paints.Pattern.RUG)


func picture(side: Wall, offset: float, size: Vector2, color: Color) -> void:
	_wall_patches[side][_wall_rect(side, offset, 1.2, size)] = Paints.of(color, Paints.Pattern.PICTURE)


## Four panes, in as many of `colors`.
func window(side: Wall, offset: float, colors: Array[Color] = [MOONLIT_GLASS]) -> void:
	var outline := _wall_rect(side, offset, 0.9, Vector2(1.1, 1.5))
	_wall_patches[side][outline] = Paints.LINEN
	wall_holes[side].append(outline.grow(0.15))
	_glass.place = frame_of(side).translated(Layout.centre(name))
	for index: int in 4:
		var pane := Rect2(
			outline.position + Vector2(0.08 + index % 2 * 0.52, 0.08 + (index >> 1) * 0.72), Vector2(0.42, 0.62)
		)
		_wall_patches[side][pane] = Paints.HOLE
		var corner := Vector3(pane.position.x - length_of(side) / 2.0, pane.position.y, 0.0)
		_glass.trim(corner, Vector3.RIGHT * pane.size.x, Vector3.UP * pane.size.y, colors[index % colors.size()])


func skylight(x: float, z: float, columns: int, rows: int) -> void:
	var outline := _plan_rect(x, z, columns * 0.7, rows * 0.7)
	skylights.append(outline.grow(0.2))
	for column: int in columns:
		for row: int in rows:
			_ceiling_patches[Rect2(outline.position + Vector2(column, row) * 0.7, Vector2(0.54, 0.54))] = Paints.HOLE


## A collider. `foot` is the middle of its base.
func solid(foot: Vector3, size: Vector3) -> void:
	var frame := mesh.place.translated_local(foot + Vector3.UP * size.y / 2.0)
	Nodes.add_box_shape(_body, frame, size)


## A box that is both drawn and solid.
func block(foot: Vector3, size: Vector3, paint: Color) -> void:
	mesh.box(foot, size, paint)
	solid(foot, size)


## `foot` is where the lamp stands or is fixed.
func lamp(kind: Lamps.Kind, foot: Vector3, color := Color.TRANSPARENT) -> void:
	lamps.append(Lamps.Lamp.new(name, kind, mesh.place.translated_local(foot).translated(Layout.centre(name)), color))


func build(material: Material, ceiling_material: Material) -> Node3D:
	_body.position = Layout.centre(name)
	mesh.place = Transform3D()
	var first_of_shell := mesh.points.size()
	mesh.density = FLOOR_DENSITY
	mesh.panel(SIZE * Vector3(-0.5, 0, 0.5), Vector3.RIGHT * SIZE.x, Vector3.FORWARD * SIZE.z, _floor, _floor_patches)
	for side: Wall in Wall.values():
		_add_wall(side)
	var ceiling := Mesher.new(UNSEEN_DENSITY)
	var corner := SIZE * Vector3(-0.5, 1, -0.5)
	ceiling.panel(corner, Vector3.RIGHT * SIZE.x, Vector3.BACK * SIZE.z, Paints.LINEN, _ceiling_patches)
	Nodes.add_mesh(_body, "Room", mesh.commit(material))
	Nodes.add_mesh(_body, "Ceiling", ceiling.commit(ceiling_material))
	var shell := ConcavePolygonShape3D.new()
	shell.backface_collision = true
	shell.set_faces(mesh.points.slice(first_of_shell) + ceiling.points)
	Nodes.add_shape(_body, Transform3D(), shell)
	_add_probes()
	return _body


static func _plan_rect(x: float, y: float, width: float, depth: float) -> Rect2:
	return Rect2(x + (SIZE.x - width) / 2.0, y + (SIZE.z - depth) / 2.0, width, depth)


static func _wall_rect(side: Wall, offset: float, sill: float, size: Vector2) -> Rect2:
	return Rect2(Vector2(offset + (length_of(side) - size.x) / 2.0, sill), size)


func _add_wall(side: Wall) -> void:
	mesh.place = frame_of(side)
	mesh.density = WALL_DENSITY
	for opening: Array in Layout.ARCHES + Layout.DOORS:
		var middle := mesh.place.inverse() * (Layout.frame_of(opening).origin - Layout.centre(name))
		if name not in opening or absf(middle.z) > Layout.WALL:
			continue
		var is_door := opening in Layout.DOORS
		var size := Layout.DOOR if is_door else Layout.ARCH
		var hole := _wall_rect(side, middle.x, 0.0, size)
		_wall_patches[side][hole.grow(0.14)] = Paints.MARBLE
		_wall_patches[side][hole] = Paints.HOLE
		wall_holes[side].append(hole.grow_individual(0.02, 0.0, 0.02, 0.02))
		if name == opening[1]:
			_add_reveal(middle.x, size, Layout.WALL - (Layout.LEAF_THICKNESS + 0.03 if is_door else 0.0))
	mesh.density = UNSEEN_DENSITY if side == Wall.SOUTH else WALL_DENSITY
	var length := length_of(side)
	mesh.panel(Vector3.LEFT * length / 2.0, Vector3.RIGHT * length, Vector3.UP * SIZE.y, _wall, _wall_patches[side])


## The four faces inside an opening. Past `depth` a shut leaf covers them, so that part has no texels of its own.
func _add_reveal(offset: float, size: Vector2, depth: float) -> void:
	var corner := Vector3(offset - size.x / 2.0, 0, 0)
	for edge: Vector3 in [Vector3.RIGHT * size.x, Vector3.UP * size.y, Vector3.LEFT * size.x, Vector3.DOWN * size.y]:
		mesh.panel(corner, edge, Vector3.FORWARD * depth, Paints.STONE)
		if depth < Layout.WALL:
			mesh.trim(corner + Vector3.FORWARD * depth, edge, Vector3.FORWARD * (Layout.WALL - depth), Paints.STONE)
		corner += edge


## Near the corners, so that little of the next room's light is mixed in. A regular grid keeps the bake's file small.
func _add_probes() -> void:
	var grid := AABB(Vector3(-2.4, 0.6, -2.0), Vector3(4.8, 1.2, 4.0))
	for corner: int in 8:
		Nodes.add(_body, LightmapProbe.new(), "Probe", Transform3D(Basis(), grid.get_endpoint(corner)))
