extends RefCounted
## A signed distance field of blended shapes, mirrored in x. It is accurate only near its surface.

enum Kind { BALL, LIMB, BOX }

## The size of the cells that list the shapes near them.
const BUCKET := 0.025
## Rounds the crease that mirroring leaves along x = 0.
const SEAM := 0.002


class Shape:
	var kind: Kind
	var to_local: Transform3D
	## The half extents, or a limb's first radius, length and second radius.
	var size: Vector3
	var rounding: float
	## The width of the fillet with earlier shapes. A negative one carves the shape out of them.
	var blend: float

	func distance(point: Vector3) -> float:
		var local := to_local * point
		if kind == Kind.BALL:
			var unit := local / size
			var reach := unit.length()
			return reach * (reach - 1.0) / maxf((unit / size).length(), 1e-6)
		if kind == Kind.LIMB:
			var along := clampf(local.y / size.y, 0.0, 1.0)
			local.y -= along * size.y
			return local.length() - lerpf(size.x, size.z, along)
		var outside := local.abs() - size + Vector3.ONE * rounding
		return outside.maxf(0.0).length() + minf(outside[outside.max_axis_index()], 0.0) - rounding


## The frame of the shapes that are added next. Their measures are in millimetres.
var frame := Transform3D()

var _shapes: Array[Shape] = []
var _buckets: Dictionary[Vector3i, Array] = {}


## An ellipsoid, turned by Euler angles in degrees.
func ball(center: Vector3, radii: Vector3, blend: float, degrees := Vector3.ZERO) -> void:
	_add(Kind.BALL, Basis.from_euler(degrees * PI / 180.0), center, radii, blend)


## An ellipsoid with its tips at `from` and `to`.
func muscle(from: Vector3, to: Vector3, width: float, depth: float, blend: float) -> void:
	var along := Basis(Quaternion(Vector3.UP, _upward(to - from)))
	_add(Kind.BALL, along, (from + to) / 2.0, Vector3(width, from.distance_to(to) / 2.0, depth), blend)


## A tapered capsule.
func limb(from: Vector3, to: Vector3, from_radius: float, to_radius: float, blend: float) -> void:
	var along := Basis(Quaternion(Vector3.UP, from.direction_to(to)))
	_add(Kind.LIMB, along, from, Vector3(from_radius, from.distance_to(to), to_radius), blend)


func box(center: Vector3, half: Vector3, rounding: float, blend: float, degrees := Vector3.ZERO) -> void:
	_add(Kind.BOX, Basis.from_euler(degrees * PI / 180.0), center, half, blend)
	_shapes[-1].rounding = rounding / 1000.0


## In metres, and negative inside.
func distance(point: Vector3) -> float:
	point.x = sqrt(point.x * point.x + SEAM * SEAM)
	var bucket := Vector3i((point / BUCKET).floor())
	if bucket not in _buckets:
		var center := (Vector3(bucket) + Vector3.ONE / 2.0) * BUCKET
		_buckets[bucket] = _shapes.filter(
			func(shape: Shape) -> bool: return shape.distance(center) < 1.4 * (BUCKET + absf(shape.blend))
		)
	var nearest := 1.0
	for shape: Shape in _buckets[bucket]:
		var other := shape.distance(point)
		var blend := shape.blend
		if blend > 0.0:
			var overlap := maxf(blend - absf(nearest - other), 0.0)
			nearest = minf(nearest, other) - overlap * overlap / (4.0 * blend)
		else:
			var overlap := maxf(-blend - absf(nearest + other), 0.0)
			nearest = maxf(nearest, -other) - overlap * overlap / (4.0 * blend)
	return nearest


## The outward direction, averaged over `step` to each side.
func normal(point: Vector3, step: float) -> Vector3:
	var gradient := Vector3.ZERO
	for axis: Vector3 in [Vector3.RIGHT, Vector3.UP, Vector3.BACK]:
		gradient += axis * (distance(point + axis * step) - distance(point - axis * step))
	return gradient.normalized()


static func _upward(direction: Vector3) -> Vector3:
	return direction.normalized() * (-1.0 if direction.y < 0.0 else 1.0)


func _add(kind: Kind, turn: Basis, origin: Vector3, size: Vector3, blend: float) -> void:
	var shape := Shape.new()
	shape.kind = kind
	shape.to_local = (frame * Transform3D(turn, origin / 1000.0)).affine_inverse()
	shape.size = size / 1000.0
	shape.blend = blend / 1000.0
	_shapes.append(shape)
