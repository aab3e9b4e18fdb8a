extends RefCounted
## Pieces that several rooms have. Each is added where the room's `at` or `against` last pointed, and faces +z.

const Lamps := preload("lamps.gd")
const Paints := preload("paints.gd")
const Room := preload("room.gd")

const TABLE_HEIGHT := 0.76

var room: Room


func table(width: float, depth: float, paint: Color, z := 0.0) -> void:
	room.mesh.box(Vector3(0, TABLE_HEIGHT - 0.07, z), Vector3(width, 0.07, depth), paint)
	_legs(Vector3(0, 0, z), Vector3(width - 0.16, TABLE_HEIGHT - 0.07, depth - 0.16), Paints.WALNUT)
	room.solid(Vector3(0, 0, z), Vector3(width, TABLE_HEIGHT, depth))


func round_table(radius: float, paint: Color) -> void:
	room.mesh.lathe(Vector3.ZERO, [radius * 0.6, 0, 0.05, 0.1, 0.05, 0.7], Paints.WALNUT, 6)
	room.mesh.lathe(Vector3.ZERO, [radius, 0.7, radius, TABLE_HEIGHT, 0, TABLE_HEIGHT], paint, 14)
	room.solid(Vector3.ZERO, Vector3(radius * 1.6, TABLE_HEIGHT, radius * 1.6))


func lamp_table(color := Color.TRANSPARENT) -> void:
	round_table(0.33, Paints.OAK)
	room.lamp(Lamps.Kind.TABLE_LAMP, Vector3.UP * TABLE_HEIGHT, color)


func chair(paint: Color) -> void:
	room.mesh.box(Vector3(0, 0.4, 0), Vector3(0.44, 0.07, 0.44), paint)
	room.mesh.box(Vector3(0, 0.47, -0.2), Vector3(0.44, 0.55, 0.05), Paints.WALNUT)
	_legs(Vector3.ZERO, Vector3(0.36, 0.4, 0.36), Paints.WALNUT)


## An armchair is a sofa 0.9 m wide.
func sofa(width: float, paint: Color) -> void:
	room.mesh.box(Vector3(0, 0, 0.08), Vector3(width - 0.32, 0.44, 0.64), paint.lightened(0.12))
	room.mesh.box(Vector3(0, 0, -0.32), Vector3(width, 0.92, 0.18), paint)
	for side: float in [-0.5, 0.5]:
		room.mesh.box(Vector3(side * (width - 0.16), 0, 0.08), Vector3(0.16, 0.62, 0.62), paint)
	room.solid(Vector3.ZERO, Vector3(width, 0.7, 0.8))


## Against a wall, with a top of its own paint.
func cabinet(size: Vector3, paint: Color, top: Color) -> void:
	room.mesh.box(
		Vector3(0, 0, size.z / 2.0), size - Vector3(0.06, 0.06, 0.04), Paints.of(paint, Paints.Pattern.PANELS)
	)
	room.mesh.box(Vector3(0, size.y - 0.06, size.z / 2.0), Vector3(size.x, 0.06, size.z), top)
	room.solid(Vector3(0, 0, size.z / 2.0), size)


func bookcase(width: float) -> void:
	var books := Paints.of(Paints.WALNUT, Paints.Pattern.BOOKS)
	room.mesh.panel(Vector3(-width / 2.0, 0, 0.34), Vector3.RIGHT * width, Vector3.UP * 2.16, books)
	room.mesh.box(Vector3(0, 2.16, 0.2), Vector3(width + 0.14, 0.08, 0.4), Paints.WALNUT)
	for side: float in [-0.5, 0.5]:
		room.mesh.box(Vector3(side * width, 0, 0.19), Vector3(0.07, 2.16, 0.38), Paints.WALNUT)
	room.solid(Vector3(0, 0, 0.19), Vector3(width, 2.2, 0.38))


func fireplace(paint: Color) -> void:
	for side: float in [-0.65, 0.65]:
		room.block(Vector3(side, 0, 0.22), Vector3(0.3, 1.0, 0.44), paint)
	room.block(Vector3(0, 1.0, 0.25), Vector3(1.8, 0.16, 0.5), paint)
	room.mesh.box(Vector3(0, 1.16, 0.13), Vector3(1.4, 1.53, 0.26), Paints.of(paint, Paints.Pattern.BRICKS))
	room.mesh.box(Vector3(0, 0, 0.45), Vector3(1.7, 0.04, 0.9), Paints.IRON)
	room.mesh.panel(Vector3(-0.5, 0, 0.04), Vector3.RIGHT, Vector3.UP, Paints.of(Paints.IRON, Paints.Pattern.BRICKS))
	room.lamp(Lamps.Kind.FIRE, Vector3(0, 0, 0.45))


func curtains(paint: Color) -> void:
	for side: float in [-0.68, 0.68]:
		room.mesh.box(Vector3(side, 0.1, 0.05), Vector3(0.3, 2.35, 0.08), Paints.of(paint, Paints.Pattern.STRIPES))
	room.mesh.box(Vector3(0, 2.42, 0.06), Vector3(1.75, 0.16, 0.12), paint)


func plant(height: float) -> void:
	room.mesh.lathe(Vector3.ZERO, [0.17, 0, 0.26, 0.42, 0, 0.38], Paints.CLAY)
	room.solid(Vector3.ZERO, Vector3(0.45, 0.45, 0.45))
	room.mesh.lathe(Vector3.ZERO, [0.035, 0.38, 0.025, height], Paints.WALNUT, 4)
	var foot := room.mesh.place
	for frond: int in 9:
		var lean := Basis(Vector3.UP, frond * 2.4) * Basis(Vector3.RIGHT, 0.5 + frond * 0.14)
		room.mesh.place = foot * Transform3D(lean.scaled_local(Vector3(1, 1, 0.2)), Vector3.UP * height)
		room.mesh.lathe(Vector3.ZERO, [0, 0, 0.12, 0.28, 0, 0.58], Paints.LEAF.lightened(randf() * 0.2), 4)
	room.mesh.place = foot


func barrel() -> void:
	room.mesh.lathe(Vector3.ZERO, [0.3, 0, 0.38, 0.3, 0.38, 0.6, 0.3, 0.9, 0.27, 0.86, 0, 0.86], Paints.OAK, 10)
	room.mesh.lathe(Vector3.ZERO, [0.39, 0.56, 0.375, 0.65], Paints.IRON, 10)
	room.solid(Vector3.ZERO, Vector3(0.66, 0.86, 0.66))


func vase(foot: Vector3, paint: Color) -> void:
	room.mesh.lathe(foot, [0.06, 0, 0.15, 0.18, 0.05, 0.34, 0.09, 0.42, 0, 0.38], paint)


func pedestal() -> void:
	room.block(Vector3.ZERO, Vector3(0.42, 1.0, 0.42), Paints.MARBLE)


func bust() -> void:
	pedestal()
	room.mesh.lathe(Vector3.UP, [0.08, 0, 0.22, 0.2, 0.06, 0.3], Paints.MARBLE)
	room.mesh.ball(Vector3.UP * 1.41, 0.13, Paints.MARBLE)


func sconce(side: Room.Wall, offset: float, color := Color.TRANSPARENT) -> void:
	room.against(side, offset)
	room.lamp(Lamps.Kind.SCONCE, Vector3.ZERO, color)


## They borrow the light of what was added last.
func _legs(foot: Vector3, size: Vector3, paint: Color) -> void:
	for corner: int in 4:
		var middle := foot + Vector3((corner & 1) - 0.5, 0, (corner >> 1) - 0.5) * size
		for side: int in 4:
			var turn := Basis(Vector3.UP, side * PI / 2.0)
			room.mesh.trim(
				middle + turn * Vector3(-0.03, 0, 0.03), turn.x * 0.06, Vector3.UP * size.y, paint.darkened(0.4)
			)
