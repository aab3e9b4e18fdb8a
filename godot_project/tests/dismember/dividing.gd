extends "skinning.gd"
## Characters in levels of their own, and the measures of what they are cut into.


## A character that stands still at a moment of its walk, in a new level. It sheds no blood.
func add_still(model, time = 0.3, parent = self):
	var level = add(Node3D.new(), {}, parent)
	add(GridMap.new(), {}, level)
	model = add(load(model).instantiate() if model is String else model, {"name": "Model"}, level)
	for player in model.find_children("*", "AnimationPlayer", true, false):
		var names = player.get_animation_list()
		player.play("walk" if "walk" in names else names[-1])
		player.seek(time, true)
		player.pause()
	var body = add(DismemberableSkeleton.new(), {"name": "Body", "cut_effect": 0}, model)
	await frames(2)
	return body


func level_of(body):
	return body.get_parent().get_parent()


func limbs_in(node):
	return node.find_children("*", "SeveredLimb", true, false).filter(func(it): return not it.is_queued_for_deletion())


## The wounds and stains that are drawn below a node.
func decals_of(node):
	var all = node.find_children("*", "GeometryInstance3D", true, false)
	return all.filter(func(it): return it.get_class() == "GeometryInstance3D" and it.visible)


## By the divergence theorem, about `origin`.
func volume(corners, origin = Vector3.ZERO):
	var sum = 0.0
	for first in range(0, corners.size(), 3):
		sum += (corners[first] - origin).dot((corners[first + 2] - origin).cross(corners[first + 1] - origin)) / 6.0
	return sum


## How far the skin reaches past the plane, on the side where it reaches less far.
func overhang(node, plane):
	var heights = Array(skin_of(node)).map(plane.distance_to)
	return minf(heights.max(), -heights.min())


## For each mesh below a node, the number of its indices that are not in a cap, and its box at rest.
func outline_of(node):
	var meshes = meshes_of(node).filter(func(it): return skin_of_mesh(it.mesh) > 3)
	return meshes.map(func(it): return [skin_of_mesh(it.mesh), it.mesh.get_aabb().size.snappedf(0.02)])


func skin_of_mesh(mesh):
	var own = range(mesh.get_surface_count()).filter(func(surface): return mesh.surface_get_name(surface) != "cap")
	return own.reduce(func(sum, surface): return sum + mesh.surface_get_array_index_len(surface), 0)
