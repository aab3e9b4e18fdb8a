extends RefCounted
## Where things are, in metres. The stream's surface is at y = 0, and it runs toward +x and then -z.

const YARD_LEVEL := 0.8
## The water of the full pond.
const POND := AABB(Vector3(-3.0, -0.2, -2.5), Vector3(6.0, 1.0, 5.0))
const WEIR_X := -0.4
const WEIR_WIDTH := 1.2
const WHEEL_HUB := Vector3(-0.5, 2.55, -1.6)
## The middle of the flume's floor, at its upper end.
const FLUME_START := Vector3(-4.25, 4.44, -1.6)
const SPRING := Vector3(-9.6, 6.7, -1.3)
## From +z toward +x, in radians.
const SPRING_TURN := 0.436
## The top of the deck.
const JETTY := AABB(Vector3(3.7, 0.55, 3.6), Vector3(4.6, 0.0, 1.1))
const DUMMY_XS: Array[float] = [4.45, 6.0, 7.55]
const DUMMY_Z := 4.52
const BUILDINGS := Rect2(-2.4, -8.6, 9.6, 5.6)
## From the jetty to the door, and from there over the bridge.
const PATH: Array[Vector2] = [
	Vector2(5.6, 3.0), Vector2(5.2, 0.5), Vector2(4.5, -3.2), Vector2(6.5, -1.8), Vector2(8.4, -2.6),
	Vector2(9.0, -4.0), Vector2(20.0, -4.0),
]
## The middle of the bridge, which lies along x.
const BRIDGE := Vector3(12.0, 0.75, -4.0)
## The middle of the stream, downstream.
const COURSE: Array[Vector2] = [
	Vector2(-12.0, 5.4), Vector2(-6.0, 5.7), Vector2(0.0, 6.0), Vector2(5.0, 6.0), Vector2(9.2, 4.9),
	Vector2(11.7, 1.3), Vector2(12.0, -4.0), Vector2(11.2, -10.0), Vector2(12.6, -17.0), Vector2(13.6, -25.0),
	Vector2(9.0, -33.0), Vector2(-2.0, -38.0),
]
## The foot of the cliff, closed behind the scene.
const CLIFF: Array[Vector2] = [
	Vector2(-21, 4.5), Vector2(-15.5, 2.2), Vector2(-12.3, -0.8), Vector2(-10.2, -2.8), Vector2(-7.6, -4.4),
	Vector2(-7.4, -8), Vector2(-10, -13), Vector2(-40, -45), Vector2(-150, -45), Vector2(-150, 4.5),
]


## At the stream's level under the spring, with +z pointing out of the cliff.
static func cascade() -> Transform3D:
	return Transform3D(Basis(Vector3.UP, SPRING_TURN), SPRING * Vector3(1, 0, 1))


static func stream_curve() -> Curve3D:
	var curve := Curve3D.new()
	for index: int in COURSE.size():
		var onward := (COURSE[mini(index + 1, COURSE.size() - 1)] - COURSE[maxi(index - 1, 0)]) / 6.0
		var handle := Vector3(onward.x, 0, onward.y)
		curve.add_point(Vector3(COURSE[index].x, 0, COURSE[index].y), -handle, handle)
	return curve


static func distance_to_line(point: Vector2, line: Array[Vector2]) -> float:
	var nearest := INF
	for index: int in line.size() - 1:
		var closest := Geometry2D.get_closest_point_to_segment(point, line[index], line[index + 1])
		nearest = minf(nearest, point.distance_to(closest))
	return nearest
