extends "../case.gd"
## Builds water and bodies for the buoyancy tests.


func box(size):
	return make(BoxShape3D.new(), {"size": size})


## The floater is the body's child "Floater".
func add_body(shape, mass, position = Vector3.ZERO, floater = {}):
	var body = add(RigidBody3D.new(), {"mass": mass, "position": position})
	add(CollisionShape3D.new(), {"shape": shape}, body)
	if floater != null:
		add(Floater.new(), floater.merged({"name": "Floater"}), body)
	return body


func add_floor(height):
	var ground = add(StaticBody3D.new(), {"position": Vector3(0, height - 0.5, 0)})
	add(CollisionShape3D.new(), {"shape": box(Vector3(40, 1, 40))}, ground)
