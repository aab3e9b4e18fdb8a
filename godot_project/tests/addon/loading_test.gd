extends "../case.gd"


func test_shaders_and_effects_stay_loaded_for_the_next_level():
	var level = add(Node3D.new())
	add(WaterVolume.new(), {}, level)
	add(WaterVolume2D.new(), {}, level)
	var limb = add(DismemberableSkeleton.new(), {}, add(load(KNIGHT).instantiate(), {}, level)).sever("UpperArm_L")
	await frames(2)
	limb.free()
	level.free()
	await frames(2)
	check(not ResourceLoader.has_cached(KNIGHT), "the level's own files are gone")
	for name in ["water_surface", "water_haze", "water_2d", "limb_cap"]:
		check(ResourceLoader.has_cached("res://addons/setpiece/shaders/%s.gdshader" % name), name)
	check(ResourceLoader.has_cached("res://addons/setpiece/effects/blood.tscn"), "blood")
