extends "../case.gd"

const CLASSES = [
	"WaterfallRoot",
	"WaterCatcher",
	"WaterfallRoot3D",
	"WaterCatcher3D",
	"WaterVolume",
	"Floater",
	"WaterVolume2D",
	"Floater2D",
	"LightmapBlender",
	"DismemberableSkeleton"
]


func test_the_addon_holds_its_shaders_and_licence():
	check(FileAccess.file_exists("res://addons/setpiece/LICENSE"), "the licence")
	check(FileAccess.file_exists("res://addons/setpiece/docs/editor.md"), "the manual")
	check(FileAccess.file_exists("res://addons/setpiece/CHANGELOG.md"), "the upgrade steps")
	for shader in ["water_surface", "limb_cap"]:
		check(load("res://addons/setpiece/shaders/%s.gdshader" % shader) is Shader, shader)


func test_the_addon_holds_a_style_for_each_preset():
	for preset in ["clear", "cartoon", "pixel_art", "lava", "natural"]:
		var style = load("res://addons/setpiece/styles/%s.tres" % preset)
		check_equal(
			style.preset, ClassDB.class_get_integer_constant("WaterfallStyle", "PRESET_" + preset.to_upper()), preset
		)
		style = style.duplicate()
		style.pixel_size = WaterfallStyle.new().pixel_size
		style.color = Color.RED
		ResourceSaver.save(style, "res://mine.tres")
		var mine = ResourceLoader.load("res://mine.tres", "", ResourceLoader.CACHE_MODE_IGNORE)
		check_equal(
			[mine.preset, mine.color, mine.pixel_size, mine.mist], [0, Color.RED, 0.0, style.mist], "changed and saved"
		)


func test_nodes_and_resources_load_and_instantiate_on_a_thread():
	var level = Node.new()
	for type in CLASSES:
		add(ClassDB.instantiate(type), {"name": type}, level).owner = level
	level.get_node("WaterfallRoot").style = make(WaterfallStyle.new(), {"color": Color.RED})
	level.get_node("LightmapBlender").states.append(make(LightmapState.new(), {"state_name": "day"}))
	level.get_node("WaterfallRoot3D").style = make(WaterfallStyle.new(), {"color": Color.BLUE})
	level.get_node("WaterCatcher3D").absorption = 0.25
	level.get_node("WaterVolume").spillway = level.get_node("WaterCatcher3D")
	level.get_node("Floater").density = 321.0
	level.get_node("WaterVolume").waves = WaveSet.new()
	level.get_node("WaterVolume").waves.listed_waves.append(make(WaterWave.new(), {"wavelength": 7.0}))
	level.get_node("WaterVolume").wave_materials.append(ShaderMaterial.new())
	var scene = PackedScene.new()
	scene.pack(level)
	level.free()
	ResourceSaver.save(scene, "res://level.tscn")
	ResourceLoader.load_threaded_request("res://level.tscn")
	var thread = Thread.new()
	scene = ResourceLoader.load_threaded_get("res://level.tscn")
	thread.start(scene.instantiate)
	level = thread.wait_to_finish()
	check_equal(level.get_node("WaterfallRoot").style.color, Color.RED, "a style")
	check_equal(level.get_node("LightmapBlender").states[0].state_name, &"day", "a state")
	check_equal(level.get_node("WaterfallRoot3D").style.color, Color.BLUE, "a style in 3D")
	check_equal(level.get_node("WaterCatcher3D").absorption, 0.25, "a catcher in 3D")
	check_equal(level.get_node("WaterVolume").spillway, level.get_node("WaterCatcher3D"), "a spillway")
	check_equal(level.get_node("Floater").density, 321.0, "a property")
	check_equal(level.get_node("WaterVolume").waves.get_waves()[0].wavelength, 7.0, "a wave")
	level.free()


func test_a_3d_waterfall_lands_in_a_volume_with_no_settings():
	var volume = add(WaterVolume.new(), {"position": Vector3.DOWN * 4.9})
	var root = add(WaterfallRoot3D.new())
	await frames(3)
	check_equal(root.get_falls()[0].collider, volume, "its end")
	check_near(root.get_falls()[0].to, Vector3(0, -4.9, -1), 0.01, "after one second at 1 m/s")
