extends RefCounted
## The manor's two whole lightings, and the nodes that they drive.

const Layout := preload("layout.gd")
const Nodes := preload("nodes.gd")

## Each path's value by night, and at dawn.
const LOOKS: Dictionary[String, Array] = {
	"Moon:light_color": [Color("85aaff"), Color("ffc09a")],
	"Moon:light_energy": [2.0, 3.0],
	"House/Glass:material/0:albedo_color": [Color(1.1, 1.1, 1.1), Color(2.2, 1.45, 0.85)],
	"WorldEnvironment:environment:ambient_light_color": [Color("4a5c94"), Color("b0a0b0")],
	"WorldEnvironment:environment:fog_light_color": [Color("101a38"), Color("c9958a")],
	"WorldEnvironment:environment:fog_density": [0.003, 0.0008],
	"WorldEnvironment:environment:tonemap_exposure": [1.15, 1.0],
	"WorldEnvironment:environment:glow_intensity": [0.7, 0.3],
}
## The ceilings glow faintly, in place of the skylight that such small windows would bake as noise.
const CEILING_COLORS: Array[Color] = [Color("668cff"), Color("ffdcd2")]
const CEILING_ENERGIES: Array[float] = [0.36, 0.6]


static func state(state_name: String) -> LightmapState:
	var made := LightmapState.new()
	made.state_name = state_name
	made.resource_name = state_name
	made.resource_scene_unique_id = state_name
	made.captured = true
	return made


static func states() -> Array[LightmapState]:
	var lightings: Array[LightmapState] = [state("night"), state("dawn")]
	for index: int in lightings.size():
		var properties := {}
		for path: String in LOOKS:
			properties[path] = LOOKS[path][index]
		for room: String in Layout.names():
			properties["House/%s/Ceiling:material/0:emission" % room] = CEILING_COLORS[index]
			properties["House/%s/Ceiling:material/0:emission_energy_multiplier" % room] = CEILING_ENERGIES[index]
		lightings[index].properties = properties
	return lightings


static func ceiling_material() -> Material:
	var material := StandardMaterial3D.new()
	material.albedo_color = Color("b8b2a6")
	material.emission_enabled = true
	material.emission = CEILING_COLORS[0]
	material.emission_energy_multiplier = CEILING_ENERGIES[0]
	return material


static func glass_material() -> Material:
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.vertex_color_use_as_albedo = true
	material.vertex_color_is_srgb = true
	material.albedo_color = LOOKS["House/Glass:material/0:albedo_color"][0]
	return material


static func add_to(manor: Node) -> void:
	var environment := Environment.new()
	environment.background_mode = Environment.BG_COLOR
	environment.background_color = Color("0a1020")
	environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	environment.ambient_light_energy = 0.6
	environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	environment.tonemap_mode = Environment.TONE_MAPPER_FILMIC
	environment.tonemap_white = 5.0
	environment.glow_enabled = true
	environment.glow_blend_mode = Environment.GLOW_BLEND_MODE_SCREEN
	environment.fog_enabled = true
	for path: String in LOOKS:
		if path.begins_with("WorldEnvironment"):
			environment.set(path.get_slice(":", 2), LOOKS[path][0])
	var world := WorldEnvironment.new()
	world.environment = environment
	Nodes.add(manor, world, "WorldEnvironment")

	var moon := DirectionalLight3D.new()
	moon.light_color = LOOKS["Moon:light_color"][0]
	moon.light_energy = LOOKS["Moon:light_energy"][0]
	moon.light_bake_mode = Light3D.BAKE_STATIC
	moon.light_cull_mask = Layout.QUERY_LAYER | Layout.GARDEN_LAYER
	moon.shadow_blur = 0.6
	Nodes.add(manor, moon, "Moon", Transform3D(Basis.looking_at(Vector3(0.5, -1.0, 0.7)), Vector3.UP * 8.0))

	var lightmap := LightmapGI.new()
	lightmap.quality = LightmapGI.BAKE_QUALITY_LOW
	lightmap.bounces = 2
	lightmap.denoiser_strength = 0.1
	lightmap.denoiser_range = 3
	lightmap.environment_mode = LightmapGI.ENVIRONMENT_MODE_DISABLED
	lightmap.generate_probes_subdiv = LightmapGI.GENERATE_PROBES_DISABLED
	Nodes.add(manor, lightmap, "LightmapGI")
