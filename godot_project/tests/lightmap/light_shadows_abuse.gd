extends "probed_panel.gd"
## What casts a shadow for `get_light_at`, on each physics engine, and with physics on its own thread.

const ROOM = AABB(Vector3(-5, 0, -5), Vector3(10, 4, 10))
const LAMP = Vector3(2, 1, 0)
## From a lamp of energy 1 that is 2 m away.
const LIT = 0.125

var blender


func _ready():
	super()
	blender = add_even_room(ROOM, [Vector3.ZERO]).get_node("Blender")


func _add_lamp():
	add(OmniLight3D.new(), {"position": LAMP, "omni_range": 4000.0})


func _light_in_a_tick(position = Vector3.UP):
	for tick in 3:
		await get_tree().physics_frame
	return blender.get_light_at(position).r


func test_a_door_shadows_and_the_asker_and_a_lamps_housing_do_not():
	_add_lamp()
	add_box(LAMP, Vector3.ONE * 0.3)
	add_box(Vector3(0, -0.5, 0), Vector3(20, 1, 20))
	var asker = add_box(Vector3(0, 0.9, 0), Vector3(0.6, 1.8, 0.6), CharacterBody3D.new())
	add(CollisionShape3D.new(), {"shape": SphereShape3D.new(), "position": Vector3(0.8, 0, 0)}, asker)
	check_near(await _light_in_a_tick(), LIT, 1e-4, "in the asker")
	check_near(await _light_in_a_tick(Vector3.ZERO), 0.25 / sqrt(5.0), 1e-4, "at its feet")
	var door = add_box(Vector3(1.75, 1, 0), Vector3(0.05, 2, 1))
	check_equal(await _light_in_a_tick(), 0.0, "behind a door that is near the lamp")
	blender.shadow_collision_mask = 2
	check_near(await _light_in_a_tick(), LIT, 1e-4, "with the door on another layer")
	blender.shadow_collision_mask = 1
	door.position.z = 2.0
	check_near(await _light_in_a_tick(), LIT, 1e-4, "with the door open")


func test_a_housing_of_triangles_casts_no_shadow_and_a_sheet_does():
	_add_lamp()
	var lantern = make(BoxMesh.new(), {"size": Vector3.ONE * 0.3}).create_trimesh_shape()
	add(CollisionShape3D.new(), {"shape": lantern}, add(StaticBody3D.new(), {"position": LAMP}))
	check_near(await _light_in_a_tick(), LIT, 1e-4, "a lantern")
	var sheet = add(StaticBody3D.new(), {"position": Vector3(1.8, 1.1, 0), "rotation": Vector3(0, -PI / 2.0, 0)})
	add(CollisionShape3D.new(), {"shape": QuadMesh.new().create_trimesh_shape()}, sheet)
	check_equal(await _light_in_a_tick(), 0.0, "a sheet")


func test_a_roof_hides_the_sun_and_a_floor_the_lamp_under_it():
	add(DirectionalLight3D.new(), {"rotation": Vector3(-PI / 2.0, 0, 0)})
	add(OmniLight3D.new(), {"position": Vector3(0, -2, 0)})
	add_box(Vector3(0, -0.5, 0), Vector3(20, 1, 20))
	check_near(await _light_in_a_tick(Vector3.ZERO), 0.25, 1e-4, "on the floor, in the open")
	add_box(Vector3(0, 60, 0), Vector3(3, 1, 3))
	check_equal(await _light_in_a_tick(Vector3.ZERO), 0.0, "under a roof")


func test_a_probe_behind_a_wall_does_not_count():
	blender.get_parent().free()
	var light_at_probe = func(point): return Vector3.ONE * (8.0 if point.x > 10.0 else 0.1)
	blender = add_room(null, [state("", probed_bake(ROOM, light_at_probe))]).get_node("Blender")
	check_near(await _light_in_a_tick(), lerpf(0.1, 8.0, 5.0 / 35.0), 1e-3, "with no wall")
	add_box(Vector3(4, 0, 0), Vector3(0.2, 20, 20))
	check_near(await _light_in_a_tick(), 0.1, 1e-3, "with one")
	for side in [Vector3.LEFT, Vector3.UP, Vector3.DOWN, Vector3.BACK, Vector3.FORWARD]:
		add_box(Vector3.UP + 0.9 * side, Vector3.ONE * 20.0 - side.abs() * 19.9)
	check_near(await _light_in_a_tick(), 0.1, 1e-3, "shut in, where the darkest counts")


func test_calls_outside_a_tick_see_a_door_shut():
	if ProjectSettings.get_setting_with_override("physics/3d/run_on_separate_thread"):
		expect_message("physics has its own thread")
	_add_lamp()
	for expected in [LIT, 0.0]:
		var light
		for frame in 4:
			await frames(1)
			light = blender.get_light_at(Vector3.UP).r
		check_near(light, expected, 1e-4, "the light")
		add_box(Vector3(1, 1, 0), Vector3(0.05, 2, 1))
