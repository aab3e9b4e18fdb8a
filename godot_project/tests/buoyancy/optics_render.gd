extends "pool.gd"
## What is seen through water. The engine's own picture with no water, or of an opaque thing, gives each expected value.

const DOWN = Basis(Vector3.RIGHT, -PI / 2)
const UP = Basis(Vector3.RIGHT, PI / 2)
## So deep that no caustics reach the bed.
const DEPTH = 40.0
const VIEWS = {
	"from above": Transform3D(DOWN, Vector3(0, 30, 0)),
	"a diver's bed": Transform3D(DOWN, Vector3(0, -10, 0)),
	"a diver's sky": Transform3D(UP, Vector3(0, -10, 0))
}
const FOG = {"fog_enabled": true, "fog_light_color": Color(0.8, 0.6, 0.5), "fog_density": 0.015}

var stage: SubViewport
var camera: Camera3D
var water: WaterVolume


func _environment(properties = {}):
	var dark = {"background_mode": Environment.BG_COLOR, "reflected_light_source": Environment.REFLECTION_SOURCE_DISABLED}
	return make(Environment.new(), dark.merged(properties, true))


func _add_view(world):
	var view = add(SubViewport.new(), {"size": Vector2i(64, 64), "world_3d": world, "msaa_3d": get_viewport().msaa_3d})
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	add(Camera3D.new(), {"fov": 30.0}, view)
	return view


func _add_stage(water_properties):
	get_viewport().disable_3d = true
	tree_exiting.connect(get_viewport().set_disable_3d.bind(false))
	stage = _add_view(make(World3D.new(), {"environment": _environment()}))
	camera = stage.get_camera_3d()
	water = add(WaterVolume.new(), water_properties.merged({"size": Vector3(200, DEPTH + 1, 200)}), stage)


func _add_sheet(size, properties, material):
	var plain = {"shading_mode": BaseMaterial3D.SHADING_MODE_UNSHADED, "cull_mode": BaseMaterial3D.CULL_DISABLED}
	var mesh = make(PlaneMesh.new(), {"size": Vector2.ONE * size})
	mesh.material = make(StandardMaterial3D.new(), plain.merged(material))
	return add(MeshInstance3D.new(), properties.merged({"mesh": mesh}), stage)


## Water that hides nothing, between a bed and a ceiling of many colours.
func _add_clear_water():
	_add_stage({"clarity": 1e4, "shallow_color": Color.WHITE, "deep_color": Color.BLACK})
	var colors = [Color(0.15, 0.1, 0.2), Color(0.8, 0.3, 0.2), Color(0.3, 0.6, 0.4), Color(0.8, 0.8, 0.7)]
	var gradient = make(Gradient.new(), {"offsets": PackedFloat32Array([0.4, 0.47, 0.53, 0.6]), "colors": colors})
	var texture = make(GradientTexture2D.new(), {"gradient": gradient, "width": 256})
	for height in [-DEPTH, 35.0]:
		_add_sheet(100.0, {"position": Vector3(0, height, 0)}, {"albedo_texture": texture})


## The surface mirrors 2% of the light, which is 2 steps of a bright colour.
func _check_unseen(what, tolerance = 3.0, view = stage):
	water.show_surface = false
	var dry = await picture(view)
	water.show_surface = true
	var wet = await picture(view)
	check_near(difference(wet, dry), 0.0, tolerance, what)
	return dry


func _check_each_view(what, tolerance = 3.0):
	for view in VIEWS:
		camera.transform = VIEWS[view]
		await _check_unseen("%s, %s" % [what, view], tolerance)


func test_clear_water_keeps_the_exposure():
	_add_clear_water()
	for exposure in [0.25, 4.0]:
		stage.world_3d.camera_attributes = make(CameraAttributesPractical.new(), {"exposure_multiplier": exposure})
		await _check_each_view("a camera's exposure of %s" % exposure)


func test_clear_water_keeps_the_tone_mapping():
	_add_clear_water()
	var mappings = range(5).map(func(mode): return {"tonemap_mode": mode, "tonemap_white": 4.0, "tonemap_exposure": 1.3})
	for mapping in mappings + [{"tonemap_mode": Environment.TONE_MAPPER_ACES, "adjustment_enabled": true}]:
		stage.world_3d.environment = _environment(mapping)
		await _check_each_view(str(mapping))


func test_clear_water_keeps_each_kind_of_fog():
	_add_clear_water()
	camera.transform = VIEWS["from above"]
	var unfogged = await picture(stage)
	var sun = add(DirectionalLight3D.new(), {"basis": UP, "light_energy": 0.5, "light_specular": 0.0}, stage)
	var fogs = [
		{},
		{"fog_mode": Environment.FOG_MODE_DEPTH, "fog_density": 0.9, "fog_depth_begin": 2.0, "fog_depth_end": 60.0},
		{"fog_density": 0.0, "fog_height": 8.0, "fog_height_density": 0.04},
		{"fog_sun_scatter": 0.2},
		{"fog_aerial_perspective": 0.6, "background_mode": Environment.BG_SKY, "sky": Sky.new()},
		{"tonemap_mode": Environment.TONE_MAPPER_FILMIC}
	]
	if RenderingServer.get_current_rendering_method() == "forward_plus":
		fogs.append({"fog_enabled": false, "volumetric_fog_enabled": true, "volumetric_fog_density": 0.02})
		fogs[-1].merge({"volumetric_fog_emission": Color.GRAY, "volumetric_fog_temporal_reprojection_enabled": false})
	for fog in fogs:
		sun.visible = fog.has("fog_sun_scatter")
		stage.world_3d.environment = _environment(FOG.merged(fog, true))
		await _check_each_view(str(fog))
		camera.transform = VIEWS["from above"]
		check(difference(await picture(stage), unfogged) > 10.0, "%s is thick enough to tell" % fog)


func test_two_cameras_keep_their_own_environments():
	_add_clear_water()
	var other = _add_view(stage.world_3d)
	camera.transform = VIEWS["from above"]
	other.get_camera_3d().transform = camera.transform.translated(Vector3.RIGHT)
	other.get_camera_3d().environment = _environment(FOG.merged({"tonemap_mode": Environment.TONE_MAPPER_ACES}))
	var plain = await _check_unseen("the world's environment")
	var foggy = await _check_unseen("the camera's own", 3.0, other)
	check(difference(plain, foggy) > 10.0, "the two differ")
	expect_message("more than 8 cameras")
	for index in 7:
		_add_view(stage.world_3d).render_target_update_mode = SubViewport.UPDATE_ONCE
	await picture(stage)


func _mean(image):
	var sum = Vector3.ZERO
	for index in 32 * 32:
		var color = image.get_pixel(16 + index % 32, 16 + (index >> 5)).srgb_to_linear()
		sum += Vector3(color.r, color.g, color.b)
	return sum / (32 * 32)


## How much of a white sheet's light arrives, as the mean of its channels.
func _brightness(sheet, transparency):
	sheet.mesh.material.transparency = transparency
	var seen = _mean(await picture(stage))
	return (seen.x + seen.y + seen.z) / 3.0


func test_a_transparent_thing_fades_with_the_water_before_it_as_an_opaque_one_does():
	_add_stage({"shallow_color": Color(0.8, 0.8, 0.8), "deep_color": Color.BLACK})
	_add_sheet(200.0, {"position": Vector3(0, -DEPTH, 0)}, {"albedo_color": Color.BLACK})
	var sheet = _add_sheet(200.0, {}, {})
	# The eye's height, and the sheet's. What gets 80% through is drawn whole, hence the tolerance.
	for heights in [[9.0, -1.5], [9.0, -3.0], [9.0, -6.0], [9.0, -25.0], [-0.5, -2.0], [-0.5, -6.0], [-0.5, -38.0]]:
		camera.transform = Transform3D(DOWN, Vector3(0, heights[0], 0))
		sheet.position.y = heights[1]
		var opaque = await _brightness(sheet, BaseMaterial3D.TRANSPARENCY_DISABLED)
		check_near(await _brightness(sheet, BaseMaterial3D.TRANSPARENCY_ALPHA), opaque, 0.2, str(heights))
	for heights in [[9.0, 0.05], [9.0, -0.5], [-0.5, 6.0]]:
		camera.transform = Transform3D(DOWN if heights[0] > 0.0 else UP, Vector3(0, heights[0], 0))
		sheet.position.y = heights[1]
		var seen = await _brightness(sheet, BaseMaterial3D.TRANSPARENCY_ALPHA)
		check(seen > 0.85, "whole in the air and the shallows, %s" % [heights])
	camera.transform = Transform3D(Basis(Vector3.RIGHT, 0.45), Vector3(0, -0.4, 0))
	sheet.position.y = 3.0
	var dimmed = await _brightness(sheet, BaseMaterial3D.TRANSPARENCY_DISABLED)
	check(dimmed > 0.2, "a diver sees the air at a low angle")
	check_near(await _brightness(sheet, BaseMaterial3D.TRANSPARENCY_ALPHA), dimmed, 0.1, "what is in it")
	camera.basis = UP
	_add_sheet(200.0, {"position": Vector3(0, 3.05, 0)}, {"albedo_color": Color.BLACK})
	check(await _brightness(sheet, BaseMaterial3D.TRANSPARENCY_ALPHA) > 0.85, "just before an opaque thing")


func test_the_built_in_shader_looks_the_same_in_a_material_of_the_users():
	_add_stage({"waves": make(WaveSet.new(), {"wind_speed": 8.0})})
	_add_sheet(3.0, {"position": Vector3(0, -2, -9)}, {"transparency": BaseMaterial3D.TRANSPARENCY_ALPHA})
	var own = make(ShaderMaterial.new(), {"shader": load("res://addons/setpiece/shaders/water_surface.gdshader")})
	get_tree().paused = true
	camera.fov = 90.0
	for height in [3.0, -0.6]:
		camera.position.y = water.get_surface_height(Vector3.ZERO) + height
		water.surface_material = null
		var built_in = await picture(stage)
		water.surface_material = own
		check_near(difference(await picture(stage), built_in), 0.0, 0.01, "from a height of %s" % height)
	check_equal(own.render_priority, 0, "the material itself is not written to")


## As on Mobile with MSAA before Godot 4.6. The bed is then taken to be the volume's floor.
func test_water_looks_the_same_with_no_depth_texture():
	_add_stage({"size": Vector3(200, 2, 200)})
	_add_sheet(200.0, {"position": Vector3(0, -2, 0)}, {"albedo_color": Color(0.8, 0.7, 0.5)})
	get_tree().paused = true
	for height in [6.0, -0.5]:
		camera.transform = Transform3D(Basis(Vector3.RIGHT, -1.0), Vector3(0, height, 0))
		var pictures = []
		for has_depth in [true, false]:
			for part in water.find_children("*", "MeshInstance3D", true, false):
				if part.material_override:
					RenderingServer.material_set_param(part.material_override.get_rid(), "has_depth", has_depth)
			pictures.append(await picture(stage))
		check(difference(pictures[0], pictures[1]) > 0.0, "the other method is used")
		check_near(_mean(pictures[1]), _mean(pictures[0]), 0.03, "from a height of %s" % height)
