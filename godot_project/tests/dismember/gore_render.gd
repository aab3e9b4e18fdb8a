extends "dividing.gd"
## White things in white light, so that all that is red or dark is a wound, flesh or blood.

var _camera


func _set_up():
	var light = {"ambient_light_source": Environment.AMBIENT_SOURCE_COLOR, "ambient_light_color": Color.WHITE}
	light.merge({"background_mode": Environment.BG_COLOR, "background_color": Color.WHITE})
	_camera = add(Camera3D.new(), {"environment": make(Environment.new(), light), "fov": 30.0})


## A tube along y of radius 0.2 with no UVs, on two bones that lie at `offset` from its middle.
func _add_tube(offset = Vector3.ZERO):
	var skeleton = Skeleton3D.new()
	for bone in 3:
		skeleton.add_bone(str(bone))
		skeleton.set_bone_parent(bone, bone - 1)
		skeleton.set_bone_rest(bone, Transform3D(Basis(), Vector3.UP if bone else offset + Vector3.DOWN * 1.5))
	skeleton.reset_bone_poses()
	var arrays = (
		make(CylinderMesh.new(), {"top_radius": 0.2, "bottom_radius": 0.2, "height": 3.0, "rings": 14})
		. get_mesh_arrays()
	)
	arrays[Mesh.ARRAY_TEX_UV] = null
	arrays[Mesh.ARRAY_TANGENT] = null
	arrays[Mesh.ARRAY_BONES] = PackedInt32Array()
	arrays[Mesh.ARRAY_WEIGHTS] = PackedFloat32Array()
	for point in arrays[Mesh.ARRAY_VERTEX]:
		arrays[Mesh.ARRAY_BONES].append_array([mini(int(point.y + 1.5), 2), 0, 0, 0])
		arrays[Mesh.ARRAY_WEIGHTS].append_array([1.0, 0.0, 0.0, 0.0])
	var mesh = ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	mesh.surface_set_material(0, make(StandardMaterial3D.new(), {}))
	add(MeshInstance3D.new(), {"mesh": mesh, "skeleton": ^".."}, skeleton)
	return await add_still(skeleton)


func _color_at(image, point):
	return image.get_pixelv(
		_camera.unproject_position(point) * Vector2(image.get_size()) / get_viewport().get_visible_rect().size
	)


func _is_red(color):
	return color.r > 1.5 * color.g


func test_a_wound_is_hollow_and_stays_on_the_skin_as_it_moves():
	_set_up()
	var body = await _add_tube()
	var place = Vector3(0, 1, 0.2)
	body.wound(place, Vector3.FORWARD, 0.04)
	var sides = []
	for x in [-0.5, 0.5]:
		_camera.look_at_from_position(place + Vector3(x, 0, 0.7), place)
		var image = await picture()
		sides.append(
			_color_at(image, place + Vector3.RIGHT * 0.022).r - _color_at(image, place + Vector3.LEFT * 0.022).r
		)
	check(
		sides[0] > 0.03 and sides[1] < -0.03,
		"its far wall is lit and its depths are dark, from both sides: %s" % [sides]
	)
	body.get_parent().set_bone_pose_position(2, Vector3.UP * 1.2)
	var moved = await picture()
	check(_is_red(_color_at(moved, place + Vector3.UP * 0.2)) and not _is_red(_color_at(moved, place)), "it has moved")


func test_a_cap_shows_bone_where_the_bone_runs():
	_set_up()
	var body = await _add_tube(Vector3.RIGHT * 0.09)
	body.cut(Plane(Vector3.UP, 0.1))[0].free()
	_camera.look_at_from_position(Vector3(0, 1.2, 0.01), Vector3.ZERO)
	var image = await picture()
	var ring = range(8).map(
		func(step): return Vector3.RIGHT.rotated(Vector3.UP, TAU * step / 8.0) * 0.045 + Vector3.UP * 0.1
	)
	var pale = func(x): return ring.filter(func(it): return _color_at(image, it + Vector3.RIGHT * x).g > 0.45).size()
	check(
		pale.call(0.09) >= 6 and pale.call(-0.07) <= 1, "pale points: %s and %s" % [pale.call(0.09), pale.call(-0.07)]
	)


func test_blood_pools_under_a_stump_moves_with_the_floor_and_can_be_cleared():
	_set_up()
	var ground = add_floor()
	ground.position.y = -2.5
	var body = await _add_tube()
	body.cut_effect = DismemberableSkeleton.EFFECT_BLOOD
	body.kept_bone = &"2"
	body.cut(Plane(Vector3.UP, -1.0))[0].free()
	await seconds(13.5)
	var pool = Vector3(0, -2, 0)
	_camera.look_at_from_position(pool + Vector3(0, 3, 3), pool)
	var color = _color_at(await picture(), pool + Vector3.BACK * 0.15)
	check(_is_red(color), "a pool")
	check_near(color.r / body.blood_color.r, 0.85, 0.2, "its red in white light, as a share of `blood_color`")
	ground.position.x += 20.0
	_camera.position.x += 20.0
	check(_is_red(_color_at(await picture(), pool + Vector3.RIGHT * 20.0)), "the pool, moved")
	DismemberableSkeleton.clear_blood()
	check(not _is_red(_color_at(await picture(), pool + Vector3.RIGHT * 20.0)), "no pool")


func test_blood_does_not_hang_where_a_cut_prop_was():
	_set_up()
	var table = add(StaticBody3D.new(), {"position": Vector3.DOWN * 2.5})
	add(CollisionShape3D.new(), {"shape": make(BoxShape3D.new(), {"size": Vector3(3, 1, 3)})}, table)
	add(MeshInstance3D.new(), {"mesh": make(BoxMesh.new(), {"size": Vector3(3, 1, 3)})}, table)
	var prop = add(CuttableProp.new(), {}, table)
	var body = await _add_tube()
	make(body, {"cut_effect": DismemberableSkeleton.EFFECT_BLOOD, "kept_bone": &"2"})
	body.cut(Plane(Vector3.UP, -1.0))[0].free()
	await seconds(13.5)
	var pool = Vector3(0, -2, 0)
	_camera.look_at_from_position(pool + Vector3(0, 3, 3), pool)
	check(_is_red(_color_at(await picture(), pool)), "a pool")
	prop.cut(Plane(Vector3.UP, -2.8))[0].free()
	check(not _is_red(_color_at(await picture(), pool)), "no pool")
