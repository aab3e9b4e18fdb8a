extends "../case.gd"
## Measures what the engine would draw, by skinning on the CPU with no help from the addon.

const OGRE = "res://samples/dismember/ogre.glb"
const FIGHTER = "res://samples/dismember_fight/fighter.glb"
const WOLF = "res://samples/dismember/wolf.glb"


## Adds the model with a DismemberableSkeleton, which it returns, and plays `animation`.
func add_character(model, animation = "walk", position = Vector3.ZERO):
	model = add(load(model).instantiate() if model is String else model, {"position": position})
	if animation:
		player_of(model).get_animation(animation).loop_mode = Animation.LOOP_LINEAR
		player_of(model).play(animation)
	return add(DismemberableSkeleton.new(), {}, model)


func player_of(model):
	return model.find_children("*", "AnimationPlayer", true, false)[0]


func skeleton_of(node):
	return node.find_children("*", "Skeleton3D", true, false)[0]


## The skeleton of the newest graft on a character.
func graft_of(character):
	return skeleton_of(character.get_parent()).find_children("*", "Skeleton3D", false, false).back()


func bone_position(skeleton, bone):
	return skeleton.global_transform * skeleton.get_bone_global_pose(skeleton.find_bone(bone)).origin


func add_floor():
	var ground = add(StaticBody3D.new(), {"position": Vector3(0, -0.5, 0)})
	add(CollisionShape3D.new(), {"shape": make(BoxShape3D.new(), {"size": Vector3(60, 1, 60)})}, ground)
	return ground


func meshes_of(node):
	return node.find_children("*", "MeshInstance3D", true, false).filter(func(mesh): return mesh.is_visible_in_tree())


func bodies_of(node):
	return node.find_children("*", "RigidBody3D", true, false).filter(func(body): return not body.is_queued_for_deletion())


## A node that follows the bone as it is drawn, after the skeleton's modifiers.
func marker_on(character, bone):
	return add(BoneAttachment3D.new(), {"bone_name": bone}, skeleton_of(character.get_parent()))


## How many of `points` have none of `others` within `distance`.
func count_strays(points, others, distance):
	var cells = {}
	for point in others:
		cells.get_or_add(Vector3i((point / (2.0 * distance)).floor()), []).append(point)
	var strays = 0
	for point in points:
		var corner = Vector3i((point / (2.0 * distance) - Vector3.ONE * 0.5).floor())
		var is_near = false
		for step in 8:
			for other in cells.get(corner + Vector3i(step & 1, step >> 1 & 1, step >> 2), []):
				is_near = is_near or other.distance_to(point) <= distance
			if is_near:
				break
		strays += int(not is_near)
	return strays


## The sum of the triangles' areas as vectors, which is zero for closed surfaces.
func leak(corners):
	var sum = Vector3.ZERO
	for first in range(0, corners.size(), 3):
		sum += (corners[first + 1] - corners[first]).cross(corners[first + 2] - corners[first]) / 2.0
	return sum


## The world-space corners of every visible triangle under `node`.
func skin_of(node, with_caps = false):
	var corners = PackedVector3Array()
	for instance in meshes_of(node):
		var matrices = _bind_matrices(instance)
		for surface in instance.mesh.get_surface_count():
			if not with_caps and instance.mesh is ArrayMesh and instance.mesh.surface_get_name(surface) == "cap":
				continue
			var arrays = instance.mesh.surface_get_arrays(surface)
			var points = instance.global_transform * _skinned(arrays, matrices)
			var indices = arrays[Mesh.ARRAY_INDEX] if arrays[Mesh.ARRAY_INDEX] else range(points.size())
			if indices.size() > 3:
				for index in indices:
					corners.append(points[index])
	return corners


## The same for its caps alone.
func caps_of(node):
	var corners = PackedVector3Array()
	for instance in meshes_of(node).filter(func(each): return each.mesh is ArrayMesh):
		var surface = instance.mesh.surface_find_by_name("cap")
		if surface >= 0:
			var arrays = instance.mesh.surface_get_arrays(surface)
			var points = instance.global_transform * _skinned(arrays, _bind_matrices(instance))
			for index in arrays[Mesh.ARRAY_INDEX]:
				corners.append(points[index])
	return corners


func area(corners):
	var sum = 0.0
	for first in range(0, corners.size(), 3):
		sum += (corners[first + 1] - corners[first]).cross(corners[first + 2] - corners[first]).length() / 2.0
	return sum


func bounds(corners):
	var box = AABB(corners[0], Vector3.ZERO)
	for corner in corners:
		box = box.expand(corner)
	return box


func _bind_matrices(instance):
	var matrices = []
	if instance.skin:
		var skeleton = instance.get_node(instance.skeleton)
		for bind in instance.skin.get_bind_count():
			var bone = skeleton.find_bone(instance.skin.get_bind_name(bind))
			bone = bone if bone >= 0 else instance.skin.get_bind_bone(bind)
			matrices.append(skeleton.get_bone_global_pose(bone) * instance.skin.get_bind_pose(bind))
	return matrices


func _skinned(arrays, matrices):
	var points = arrays[Mesh.ARRAY_VERTEX]
	if matrices.is_empty():
		return points
	var bones = arrays[Mesh.ARRAY_BONES]
	var weights = arrays[Mesh.ARRAY_WEIGHTS]
	var slots = weights.size() / points.size()
	for vertex in points.size():
		var sum = Vector3.ZERO
		for slot in range(vertex * slots, (vertex + 1) * slots):
			if weights[slot] > 0.0:
				sum += matrices[bones[slot]] * points[vertex] * weights[slot]
		points[vertex] = sum
	return points
