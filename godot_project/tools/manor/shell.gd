extends RefCounted
## What lies between and around the rooms: the light seals, the cut faces of the walls, and the garden.

const Layout := preload("layout.gd")
const Mesher := preload("mesher.gd")
const Paints := preload("paints.gd")
const Room := preload("room.gd")

const SIZE := Layout.SIZE
const CELL := Layout.CELL
const WALL := Layout.WALL
const CUT := Color("35343a", 0.0)
const PLINTH := 0.3


## Black faces inside the walls and over the ceilings, for the bake alone.
## The lightmapper's rays can start just behind a face, and would then carry light into the next room.
static func seals(rooms: Array[Room]) -> ArrayMesh:
	var black := Color(0, 0, 0, 0)
	var mesh := Mesher.new(10.0)
	# All borrow this chart, which faces away from every light. It lies deep, which makes the cells of the
	# lightmapper's grid less flat, and so its rays faster.
	mesh.panel(Vector3(0, -14, 0), Vector3.RIGHT * 0.4, Vector3.BACK * 0.4, black)
	var reach := WALL / 2.0 - 0.01
	for room: Room in rooms:
		for side: Room.Wall in Room.Wall.values():
			mesh.place = Room.frame_of(side).translated(Layout.centre(room.name))
			var length := Room.length_of(side) + WALL
			var corner := Vector3(-length / 2.0, -WALL / 2.0, -reach)
			mesh.trim(
				corner, Vector3.RIGHT * length, Vector3.UP * (SIZE.y + WALL), black, _holes(room.wall_holes[side])
			)
		mesh.place = Transform3D(Basis(), Layout.centre(room.name) - CELL / 2.0)
		mesh.trim(
			Vector3.UP * (SIZE.y + reach), Vector3.RIGHT * CELL.x, Vector3.BACK * CELL.z, black, _holes(room.skylights)
		)
		mesh.trim(Vector3.DOWN * reach, Vector3.BACK * CELL.z, Vector3.RIGHT * CELL.x, black)
	var material := StandardMaterial3D.new()
	material.albedo_color = Color.BLACK
	return mesh.commit(material)


## The house is cut open: at the top, and on the south and east down to a plinth.
static func outside(material: Material) -> ArrayMesh:
	var mesh := Mesher.new()
	var half := Vector3(2.0 * CELL.x, 0, 1.5 * CELL.z)
	var span := 2.0 * half
	var corner := -half - Vector3(WALL, 0, WALL) / 2.0
	var open: Dictionary[Rect2, Color] = {}
	for room: String in Layout.names():
		var middle := Layout.centre(room) - corner
		open[Rect2(middle.z - SIZE.z / 2.0, middle.x - SIZE.x / 2.0, SIZE.z, SIZE.x)] = Paints.HOLE
	mesh.trim(corner + Vector3.UP * SIZE.y, Vector3.BACK * span.z, Vector3.RIGHT * span.x, CUT, open)
	for column: int in 4:
		mesh.trim(corner + Vector3(column * CELL.x, 0, span.z), Vector3.RIGHT * WALL, Vector3.UP * SIZE.y, CUT)
	for row: int in 3:
		mesh.trim(corner + Vector3(span.x, 0, row * CELL.z + WALL), Vector3.FORWARD * WALL, Vector3.UP * SIZE.y, CUT)
	var stone := Paints.of(CUT, Paints.Pattern.BRICKS)
	mesh.box(Vector3(0, -PLINTH, half.z), Vector3(span.x + WALL, 2.0 * PLINTH, WALL), stone)
	mesh.box(Vector3(half.x, -PLINTH, -WALL / 2.0), Vector3(WALL, 2.0 * PLINTH, span.z), stone)
	_add_garden(mesh, half)
	return mesh.commit(material)


static func _add_garden(mesh: Mesher, half: Vector3) -> void:
	var paving := Paints.of(Color("4b4a48"), Paints.Pattern.FLAGS)
	var paths: Dictionary[Rect2, Color] = {
		Rect2(60.0 - half.x, 60.0 - half.z, 2.0 * half.x, 2.0 * half.z).grow(1.7): paving,
		Rect2(63.2, 0, 2.6, 50): paving,
	}
	mesh.trim(
		Vector3(-60, -PLINTH, 60),
		Vector3.RIGHT * 120,
		Vector3.FORWARD * 120,
		Paints.of(Color("2a3524"), Paints.Pattern.LAWN),
		paths
	)
	for step: int in 9:
		var foot := Vector3(step * 3.0 - 12.0, -PLINTH, half.z + 2.6)
		if absf(foot.x - 4.5) > 2.0:
			mesh.box(foot, Vector3(2.6, 0.6, 0.7), Paints.of(Color("35482c"), Paints.Pattern.LAWN))
	for tree: int in 44:
		var foot := Vector3(randf_range(-26, 26), -PLINTH, randf_range(-22, 10))
		if absf(foot.x) < half.x + 4.0 and foot.z > -half.z - 3.5:
			continue
		mesh.place = Transform3D(Basis.from_scale(Vector3.ONE * randf_range(0.8, 1.3)), foot)
		var profile: Array[float] = [1.5, 0.4, 0.6, 1.8, 1.1, 1.7, 0.35, 3.0, 0.7, 2.9, 0, 4.4]
		mesh.lathe(Vector3.ZERO, profile, Color("34452f", 0.0), 7)


## The seals are half a wall larger each way than the faces whose holes these are.
static func _holes(rects: Array) -> Dictionary[Rect2, Color]:
	var holes: Dictionary[Rect2, Color] = {}
	for rect: Rect2 in rects:
		holes[Rect2(rect.position + Vector2.ONE * WALL / 2.0, rect.size)] = Paints.HOLE
	return holes
