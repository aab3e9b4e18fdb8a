@tool
extends OmniLight3D
## Has the properties of Godot 4.7's AreaLight3D, on any version.

@export var area_range = 5.0
@export var area_attenuation = 1.0
@export var area_size = Vector2.ONE
@export var area_normalize_energy = true
@export var area_texture: Texture2D
