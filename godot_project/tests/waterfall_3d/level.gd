@tool
extends "../case.gd"
## Builds 3D levels for the waterfall tests.

const FLOW = 0.1
## So little stays a film with no depth.
const TRICKLE = 0.002
const RUN_SPEED = 1.5
const GRAVITY = 9.8
## Manning's n, at that run speed.
const ROUGHNESS = 0.035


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


## A root that gives no water but what `add_water` is told to.
func add_dry_root(properties = {}, parent = self):
	return add_root(properties.merged({"emitting": false, "prewarm": false, "cell_size": 0.25}), parent)


## Adds `depth` of water over a rectangle of x and z, a square metre at a time, on the ground under `height`.
func flood(root, area, depth, height = 0.5):
	for x in area.size.x:
		for z in area.size.y:
			root.add_water(Vector3(area.position.x + x + 0.5, height, area.position.y + z + 0.5), depth)


## A channel that is closed at z = 0, and open at z = -length, where it is `slope` times that lower.
func add_channel(width, length, slope = 0.0, height = 1.0):
	var boxes = bucket(Vector3(width, height, length))
	boxes.remove_at(3)
	boxes = boxes.map(func(bounds): return AABB(bounds.position + Vector3.FORWARD * length / 2, bounds.size))
	return add_built(StaticBody3D.new(), boxes, {"rotation": Vector3.LEFT * atan(slope)})


## The depth of a steady, wide river, by Manning's formula.
func normal_depth(flow_per_metre, slope):
	return pow(flow_per_metre * ROUGHNESS / sqrt(slope), 0.6)


## The water that is in the world now, in m³.
func water_present(root):
	var balance = root.get_water_balance()
	return balance.stored + balance.in_flight


func check_asleep(root, limit = 60.0):
	await seconds(0.2)
	await check_soon(func(): return root.get_moving_cell_count() == 0, "the water sleeps", limit)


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


## The height of the ground under the water that the root's own fall lands in.
func landing_height(root):
	var to = root.get_falls()[0].to
	var point = to + Vector3.UP * 0.01
	var depth = root.get_water_depth(point)
	var surface = root.get_surface_height(point)
	return surface - depth if absf(surface - to.y) < 0.1 else to.y


func check_balance(root):
	var balance = root.get_water_balance()
	var found = balance.stored + balance.in_flight + balance.absorbed + balance.gone
	check_near(found, balance.emitted, 0.001 * balance.emitted, "the balance")


## Waits for the water on the ground to sleep, and for the last of its changes to fall.
func check_settles(root, limit = 60.0):
	await check_asleep(root, limit)
	await seconds(3)
	await check_at_rest(root)


func check_at_rest(root):
	var casts = root.get_cast_count()
	await seconds(1)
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
