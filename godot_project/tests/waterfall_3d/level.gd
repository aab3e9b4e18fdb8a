@tool
extends "../case.gd"
## Builds 3D levels for the waterfall tests.

const FLOW = 0.1
const RUN_SPEED = 1.5
const GRAVITY = 9.8


func box(size):
	return make(BoxShape3D.new(), {"size": size})


## The catcher is the body's child "Catcher".
func add_body(shape, position, catches = true, parent = self, body = StaticBody3D.new()):
	add(CollisionShape3D.new(), {"shape": shape}, body)
	if catches:
		add(WaterCatcher3D.new(), {"name": "Catcher"}, body)
	return add(body, {"position": position}, parent)


func add_box(position, size, catches = true, parent = self, body = StaticBody3D.new()):
	return add_body(box(size), position, catches, parent, body)


## A square plate, the middle of whose top is at `top`.
func add_slab(top, width = 2.0, catches = true, parent = self):
	return add_box(top + Vector3.DOWN * 0.1, Vector3(width, 0.2, width), catches, parent)


## A plate that soaks up all that lands on it. Returns its catcher.
func add_drain(top, width = 40.0, parent = self):
	return make(add_slab(top, width, true, parent).get_node("Catcher"), {"absorption": 1.0})


## Gives `body` a catcher, and a box for each AABB.
func add_built(body, boxes, properties = {}, parent = self):
	for bounds in boxes:
		add(CollisionShape3D.new(), {"shape": box(bounds.size), "position": bounds.get_center()}, body)
	add(WaterCatcher3D.new(), {"name": "Catcher"}, body)
	return add(body, properties, parent)


## A floor and four walls round a hollow, with the middle of its floor at the origin. The last wall is at +z.
func bucket(size = Vector3(1, 0.5, 1)):
	var corner = -size / 2 - Vector3.ONE * 0.1
	return [
		AABB(Vector3(corner.x, -0.1, corner.z), Vector3(size.x + 0.2, 0.1, size.z + 0.2)),
		AABB(Vector3(corner.x, 0, corner.z), Vector3(0.1, size.y, size.z + 0.2)),
		AABB(Vector3(size.x / 2, 0, corner.z), Vector3(0.1, size.y, size.z + 0.2)),
		AABB(Vector3(corner.x, 0, corner.z), Vector3(size.x + 0.2, size.y, 0.1)),
		AABB(Vector3(corner.x, 0, size.z / 2), Vector3(size.x + 0.2, size.y, 0.1)),
	]


## The triangles of a square of ground round the origin. `height` takes x and z.
func ground_faces(cells, step, height):
	var faces = PackedVector3Array()
	for row in cells:
		for column in cells:
			for corner in [Vector2(0, 0), Vector2(1, 0), Vector2(0, 1), Vector2(1, 0), Vector2(1, 1), Vector2(0, 1)]:
				var point = (Vector2(column, row) + corner - Vector2.ONE * cells / 2.0) * step
				faces.append(Vector3(point.x, height.call(point.x, point.y), point.y))
	return faces


func concave(faces):
	var shape = ConcavePolygonShape3D.new()
	shape.set_faces(faces)
	return shape


## Unless told otherwise, a narrow sheet that drops straight down from 2 m up.
func add_root(properties = {}, parent = self):
	var usual = {"position": Vector3(0, 2, 0), "initial_velocity": Vector3.ZERO, "width": 0.3, "reach": 12.0}
	return add(make(WaterfallRoot3D.new(), usual), properties, parent)


## The falls that leave `source`.
func spills(root, source):
	return root.get_falls().filter(func(fall): return fall.source == source)


func total_flow(falls):
	return falls.reduce(func(sum, fall): return sum + fall.flow, 0.0)


## The middle of where the falls start or end, by their flow.
func middle(falls, end):
	return falls.reduce(func(sum, fall): return sum + fall[end] * fall.flow / total_flow(falls), Vector3.ZERO)


## What the root's own fall lands on.
func landing(root):
	var falls = root.get_falls()
	return falls[0].collider if falls else null


func check_balance(root):
	var balance = root.get_water_balance()
	var found = balance.stored + balance.in_flight + balance.absorbed + balance.gone
	check_near(found, balance.emitted, 0.001 * balance.emitted, "the balance")


## Its falls may take some seconds to follow the last changes of water that has gone to sleep.
func check_at_rest(root):
	var casts = -1
	for attempt in 15:
		casts = root.get_cast_count()
		await seconds(2)
		if root.get_cast_count() == casts:
			break
	check_equal(root.get_cast_count() - casts, 0, "casts at rest")


## Runs until `is_done` is true, for at most `limit` seconds. Returns the seconds that took, or INF.
func until(is_done, limit = 20.0):
	for frame in roundi(limit * 60):
		if is_done.call():
			return frame / 60.0
		await frames(1)
	return INF


func check_soon(is_done, what, limit = 3.0):
	check(await until(is_done, limit) < limit, what)


func drop_time(height):
	return sqrt(2.0 * height / GRAVITY)
