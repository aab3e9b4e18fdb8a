extends "part.gd"
## A channel buoy: a drum with a lattice tower and a lamp.


func build() -> Node3D:
	var root := RigidBody3D.new()
	var shapes := Shapes.new()
	var red := Color(Paints.RED, Paints.STEEL)
	var drum: Array[Vector2] = [Vector2(0, -0.5), Vector2(0.7, -0.5), Vector2(0.9, -0.3), Vector2(0.9, 0.4)]
	drum.append_array([Vector2(0.8, 0.5), Vector2(0, 0.55)])
	shapes.add_turned(Transform3D(), drum, red, 20)
	shapes.add_ring(at(Vector3.UP * 0.3), 0.9, 0.06, Paints.IRON)
	shapes.add_log(Vector3.DOWN * 1.5, Vector3.ZERO, 0.16, Paints.IRON)
	for leg: int in 4:
		var foot := Vector3(0.6, 0.5, 0).rotated(Vector3.UP, leg * PI / 2.0)
		var top := foot * 0.35 + Vector3.UP * 2.2
		shapes.add_log(foot, top, 0.04, red)
		shapes.add_log(foot, foot.lerp(top, 0.55).rotated(Vector3.UP, PI / 2.0), 0.022, red)
	shapes.add_turned(at(Vector3.UP * 1.5), [Vector2.ZERO, Vector2(0.45, 0), Vector2(0.36, 0.42)], Paints.WHITE, 16)
	shapes.add_turned(at(Vector3.UP * 1.92), [Vector2(0.36, 0), Vector2(0.27, 0.46), Vector2(0, 0.46)], red, 16)
	shapes.add_drum(at(Vector3.UP * 2.38), 0.1, 0.26, Paints.LAMP, 10)
	shapes.add_drum(at(Vector3.UP * 2.64), 0.14, 0.05, Paints.IRON, 10)
	add_shapes(root, "Model", shapes)
	var shape := CylinderShape3D.new()
	shape.radius = 0.9
	shape.height = 1.0
	add_shape(root, "Shape", shape)
	return root
