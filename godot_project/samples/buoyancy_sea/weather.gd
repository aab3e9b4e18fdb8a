extends WorldEnvironment
## The wind, and the sky that goes with it.

const CALMEST := 2.0
const WILDEST := 20.0
const FAIR_HAZE := Color(0.76, 0.83, 0.89)
const STORM_HAZE := Color(0.42, 0.47, 0.52)

@export var water: WaterVolume
@export var sun: DirectionalLight3D

## In m/s.
var wind := 0.0:
	set = _set_wind


func _ready() -> void:
	wind = water.waves.wind_speed


func _set_wind(speed: float) -> void:
	wind = clampf(speed, CALMEST, WILDEST)
	water.waves.wind_speed = wind
	var overcast := smoothstep(5.0, WILDEST, wind)
	var haze := FAIR_HAZE.lerp(STORM_HAZE, overcast)
	var sky: ShaderMaterial = environment.sky.sky_material
	sky.set_shader_parameter("overcast", overcast)
	sky.set_shader_parameter("horizon", haze)
	environment.fog_light_color = haze
	environment.fog_density = lerpf(0.0003, 0.002, overcast)
	sun.light_energy = lerpf(0.12, 1.6, (1.0 - overcast) ** 2)
	sun.light_color = Color(1.0, 0.91, 0.78).lerp(Color(0.9, 0.94, 1.0), overcast)
	sun.light_specular = 1.0 - 0.85 * overcast
	sun.shadow_opacity = 1.0 - 0.7 * overcast
