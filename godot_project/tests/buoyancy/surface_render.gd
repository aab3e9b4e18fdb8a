extends "pool.gd"


func test_the_surface_tints_what_is_under_it_within_its_size():
	add(Camera3D.new(), {"position": Vector3(0, 6, 0), "rotation": Vector3(-PI / 2, 0, 0)})
	var white = make(StandardMaterial3D.new(), {"shading_mode": BaseMaterial3D.SHADING_MODE_UNSHADED})
	var bed = make(PlaneMesh.new(), {"size": Vector2(50, 50), "material": white})
	add(MeshInstance3D.new(), {"mesh": bed, "position": Vector3(0, -2, 0)})
	var water = add(WaterVolume.new(), {"size": Vector3(4, 2, 4)})
	var image = await picture()
	var middle = image.get_pixelv(image.get_size() / 2)
	check(middle.b > 0.6 and middle.b > middle.r + 0.2, "blue over a white bed: %s" % middle)
	check(image.get_pixel(20, 20).r > 0.98, "white beside it")
	water.show_surface = false
	check((await picture()).get_pixelv(image.get_size() / 2).r > 0.98, "white with no surface")
