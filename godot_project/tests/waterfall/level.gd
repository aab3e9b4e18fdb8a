extends "../case.gd"
## Builds 2D levels for the waterfall tests.


func add_body(shape, position, catches = true, parent = self, body = StaticBody2D.new()):
	add(body, {"position": position}, parent)
	if shape is Shape2D:
		add(CollisionShape2D.new(), {"shape": shape}, body)
	else:
		add(CollisionPolygon2D.new(), {"polygon": PackedVector2Array(shape)}, body)
	if catches:
		add(WaterCatcher.new(), {"name": "Catcher"}, body)
	return body


func add_slab(position, width = 200.0, catches = true, parent = self):
	return add_body(make(RectangleShape2D.new(), {"size": Vector2(width, 20)}), position, catches, parent)


## The flow that leaves `body` to the left and to the right.
func spills(root, body):
	var flows = Vector2.ZERO
	for fall in root.get_falls():
		if fall.source == body:
			flows[0 if fall.from.x < body.global_position.x else 1] += fall.flow
	return flows


func box(left, top, right, bottom):
	return [Vector2(left, top), Vector2(right, top), Vector2(right, bottom), Vector2(left, bottom)]


## Gives `body` the polygons and a catcher.
func add_built(body, polygons, properties, parent = self):
	for polygon in polygons:
		add(CollisionPolygon2D.new(), {"polygon": PackedVector2Array(polygon)}, body)
	add(WaterCatcher.new(), {"name": "Catcher"}, body)
	return add(body, properties, parent)


## Three overlapping boxes around 80 × 50 px, with the middle of the floor at the origin.
func bucket():
	return [box(-46, -50, -40, 6), box(-44, 0, 44, 6), box(40, -50, 46, 6)]


func add_root(properties = {}, parent = self):
	var root = make(WaterfallRoot.new(), {"flow": 1000.0, "run_speed": 100.0})
	return add(root, properties, parent)


## Runs until `is_done` is true, for at most `limit` seconds. Returns the seconds that took, or INF.
func until(is_done, limit = 20.0):
	for frame in roundi(limit * 60):
		if is_done.call():
			return frame / 60.0
		await frames(1)
	return INF


func drop_time(height):
	return sqrt(2.0 * height / 980.0)
