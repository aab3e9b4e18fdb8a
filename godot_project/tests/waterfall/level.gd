extends "../case.gd"
## Builds 2D levels for the waterfall tests.


func add_body(shape, position, catches = true, parent = self):
	var body = add(StaticBody2D.new(), {"position": position}, parent)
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
