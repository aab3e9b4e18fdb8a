extends "skinning.gd"
## Floors and walls of every kind, and a watch on what passes through them.

const KINDS = ["trimesh", "height map", "thin box", "CSG", "GridMap"]
const WIDTH = 64


## A barrier whose face is the plane y = 0 of the node that is returned.
func add_barrier(kind, transform = Transform3D()):
	var barrier = add(Node3D.new(), {"transform": transform})
	var slab = Vector3(WIDTH, 0.01, WIDTH)
	var sheet = make(PlaneMesh.new(), {"size": Vector2.ONE * WIDTH, "subdivide_width": 31, "subdivide_depth": 31})
	match kind:
		"trimesh":
			add(CollisionShape3D.new(), {"shape": sheet.create_trimesh_shape()}, add(StaticBody3D.new(), {}, barrier))
		"height map":
			var map = make(HeightMapShape3D.new(), {"map_width": WIDTH + 1, "map_depth": WIDTH + 1})
			add(CollisionShape3D.new(), {"shape": map}, add(StaticBody3D.new(), {}, barrier))
		"thin box":
			var body = add(StaticBody3D.new(), {"position": Vector3.DOWN * 0.005}, barrier)
			add(CollisionShape3D.new(), {"shape": make(BoxShape3D.new(), {"size": slab})}, body)
		"CSG":
			add(CSGBox3D.new(), {"size": slab, "position": Vector3.DOWN * 0.005, "use_collision": true}, barrier)
		"GridMap":
			var library = MeshLibrary.new()
			var tile = make(PlaneMesh.new(), {"size": Vector2(4, 4)})
			library.create_item(0)
			library.set_item_shapes(0, [tile.create_trimesh_shape(), Transform3D()])
			var settings = {"mesh_library": library, "cell_size": Vector3(4, 4, 4), "cell_center_y": false}
			var grid = add(GridMap.new(), settings, barrier)
			for cell in 256:
				grid.set_cell_item(Vector3i((cell & 15) - 8, 0, (cell >> 4) - 8), 0)
	return barrier


## Stands a barrier up to face +x, from the origin.
func wall_transform():
	return Transform3D(Basis(Vector3.FORWARD, PI / 2.0))


func add_quiet_character(model, position):
	var character = add_character(model, "", position)
	character.limb_budget = 0
	character.cut_effect = DismemberableSkeleton.EFFECT_NONE
	return character


func throw(node, velocity, spin = Vector3.ZERO):
	var bodies = bodies_of(node)
	for body in bodies:
		body.linear_velocity = velocity + spin.cross(center_of(body) - center_of(bodies[0]))
		body.angular_velocity = spin


func center_of(body):
	return body.global_transform * body.center_of_mass


## Those of `nodes` that have a body behind the barrier in any frame of `time`.
func passing_through(barrier, nodes, time):
	var bodies = nodes.map(bodies_of)
	var to_barrier = barrier.global_transform.affine_inverse()
	var passed = {}
	for frame in roundi(time * 60.0):
		await frames(1)
		for index in nodes.size():
			for body in bodies[index]:
				var place = to_barrier * center_of(body)
				var is_over_it = Vector2(place.x, place.z).length() < WIDTH / 2.0 - 3.0
				if not place.is_finite() or (place.y < -0.03 and is_over_it):
					passed[nodes[index]] = true
	return passed.keys()
