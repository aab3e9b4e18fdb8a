extends RefCounted
## The lines of a trawler of 25 m. Its bow is toward -z and its waterline at y = 0. `u` runs from stern to stem.

const Paints := preload("paints.gd")
const Shapes := preload("shapes.gd")
const HALF_BEAM := 3.3
const DRAUGHT := 2.1
const BULWARK := 0.9


static func deck_height(u: float) -> float:
	return 1.35 + (4.0 if u > 0.35 else 2.2) * (u - 0.35) ** 2


## The bottom rises toward the stern, to make room for the screw.
static func keel_height(u: float) -> float:
	return -DRAUGHT + 1.85 * smoothstep(0.28, -0.02, u)


## The starboard skin at a height.
static func skin(u: float, y: float) -> Vector3:
	var rise := clampf((y + DRAUGHT) / 6.0, 0.0, 1.0)
	var stem := -10.4 - 2.6 * rise ** 1.3 + 1.6 * (1.0 - rise) ** 9
	var entry := clampf((u - 0.5) / 0.5, 0.0, 1.0)
	var plan := (1.0 - entry ** lerpf(1.5, 3.2, rise)) * (1.0 - 0.24 * maxf(1.0 - u / 0.35, 0.0) ** 2.2)
	var depth := clampf((0.9 - y) / (0.9 - keel_height(u)), 0.0, 1.0)
	var fullness := lerpf(3.0, 1.7, entry)
	var section := (1.0 - depth ** fullness) ** (1.0 / fullness)
	return Vector3(HALF_BEAM * plan * section, y, lerpf(11.6 + 0.7 * rise, stem, u))


## A point `height` above the deck's edge and `inset` inboard of the skin.
static func edge(u: float, height := 0.0, inset := 0.0) -> Vector3:
	var point := skin(u, deck_height(u) + height)
	return Vector3(maxf(point.x - inset, 0.0), point.y, point.z + inset * (2.0 * u - 1.0))


## The corners of a convex piece of the hull, up to the deck.
static func slice(from: float, to: float) -> PackedVector3Array:
	var corners := PackedVector3Array()
	for u: float in [from, (from + to) / 2.0, to]:
		for share: float in [0.0, 0.12, 0.45, 1.0]:
			var point := skin(u, lerpf(keel_height(u), deck_height(u), share))
			corners.append_array([point, point * Vector3(-1, 1, 1)])
	return corners


## The closed body that floats.
static func add_body(shapes: Shapes) -> void:
	var point := func(u: float, v: float) -> Vector3: return skin(u, lerpf(keel_height(u), deck_height(u), v * v))
	shapes.add_sheets(point, Vector2i(18, 7), Color.WHITE)
	shapes.add_span(func(v: float) -> Vector3: return point.call(0.0, v), 7, Vector3.BACK, Color.WHITE)
	shapes.add_span(edge, 18, Vector3.UP, Color.WHITE)


static func add_to(shapes: Shapes, topsides: Color) -> void:
	var colors: Array[Color] = [Paints.OXIDE, Paints.WHITE, topsides, Paints.WHITE]
	for strake: int in colors.size():
		var point := func(u: float, v: float) -> Vector3:
			return skin(u, lerpf(_seam(u, strake), _seam(u, strake + 1), v if strake else v * v))
		var rows: int = [10, 1, 6, 1][strake]
		shapes.add_sheets(point, Vector2i(44, rows), colors[strake])
		shapes.add_span(func(v: float) -> Vector3: return point.call(0.0, v), rows, Vector3.BACK, colors[strake])
	var lining := func(u: float, v: float) -> Vector3: return edge(u, BULWARK * v, 0.12)
	shapes.add_sheets(lining, Vector2i(44, 2), Paints.WHITE, -1.0)
	shapes.add_span(func(v: float) -> Vector3: return lining.call(0.0, v), 1, Vector3.FORWARD, Paints.WHITE)
	shapes.add_span(edge, 44, Vector3.UP, Paints.DECK)
	for rail: Vector3 in [Vector3(BULWARK, 0.05, 0.1), Vector3(-0.05, 0.0, 0.08)]:
		var path: Array[Vector3] = []
		for step: int in range(-32, 33):
			path.append(edge(1.0 - absi(step) / 32.0, rail.x, rail.y) * Vector3(signi(step), 1, 1))
		path.append(path[0])
		shapes.add_tube(path, rail.z, Paints.TIMBER if rail.y else Paints.IRON)


## The height at which a strake of paint begins.
static func _seam(u: float, strake: int) -> float:
	return [keel_height(u), 0.25, 0.38, deck_height(u) + BULWARK - 0.35, deck_height(u) + BULWARK][strake]
