extends "part.gd"
## Lanterns on posts and brackets, and a string of bulbs over the jetty. Only the posts shade the bake.

const GLASS := preload("res://samples/mill/look/lantern.tres")
const FLAME := Color("ffb457")
const LIGHT := Color("ffa04a")
const BULBS := 11

var _root := Node3D.new()
var _posts := Solids.new(6.0)
var _iron := Solids.new()
var _glass := Solids.new()


func build() -> Node3D:
	var jetty_left := _add_post("JettyLeft", Vector3(3.7, 0.0, 3.3), 3.2, Vector3(0.2, 0, 0.55))
	var jetty_right := _add_post("JettyRight", Vector3(8.45, 0.0, 3.6), 3.2, Vector3(0.45, 0, 0.35))
	_add_post("Cascade", Vector3(-3.9, 0.4, 2.75), 2.5, Vector3(-0.35, 0, 0.45))
	_add_bracket("Door", Vector3(3.1, 3.55, -3.05), Vector3(0.4, 0, 0.65))
	_add_post("Crag", Vector3(-10.3, 2.2, 3.7), 1.9, Vector3(0.5, 0, 0.25))
	_add_post("Bridge", Vector3(8.95, 0.6, -4.9), 2.6, Vector3(0.5, 0, 0.25))
	_add_bracket("Wheel", Vector3(-3.3, 3.6, -1.0), Vector3(0.35, 0, 0.85))
	_add_bracket("Gate", Vector3(-4.05, 5.95, -1.0), Vector3(-0.3, 0, 0.5))
	_add_string(jetty_left, jetty_right)
	_add_light("String", jetty_left.lerp(jetty_right, 0.5) + Vector3(0.3, -0.6, 2.9))
	add_mesh(_root, "Posts", _posts)
	add_mesh(_root, "Ironwork", _iron)
	var glass := add_mesh(_root, "Glass", _glass, GLASS)
	glass.gi_mode = GeometryInstance3D.GI_MODE_DISABLED
	return _root


## Returns its top.
func _add_post(lantern_name: String, foot: Vector3, height: float, reach: Vector3) -> Vector3:
	var top := foot + Vector3.UP * height
	_posts.add_beam(foot + Vector3.DOWN * 0.7, top + Vector3.UP * 0.15, 0.13, Palette.TIMBER)
	_add_bracket(lantern_name, top, reach)
	return top


func _add_bracket(lantern_name: String, from: Vector3, reach: Vector3) -> void:
	_iron.add_beam(from, from + reach * 1.15, 0.06, Palette.TIMBER)
	_iron.add_beam(from + Vector3.DOWN * 0.35, from + reach * 0.6, 0.045, Palette.TIMBER)
	var center := from + reach + Vector3.DOWN * 0.42
	_iron.add_beam(center + Vector3.UP * 0.2, from + reach, 0.025, Palette.IRON)
	_iron.add_turned(at(center), [Vector2(0, 0.14), Vector2(0.23, 0.14), Vector2(0.03, 0.3)], Palette.IRON, 4)
	_iron.add_turned(at(center), [Vector2(0, -0.23), Vector2(0.14, -0.16), Vector2(0, -0.16)], Palette.IRON, 4)
	_glass.add_turned(at(center), [Vector2(0.11, -0.16), Vector2(0.16, 0.14)], FLAME, 4)
	for corner: int in 4:
		var outward := Vector3.RIGHT.rotated(Vector3.UP, TAU * (corner + 0.5) / 4.0)
		var foot := center + outward * 0.11 + Vector3.DOWN * 0.16
		_iron.add_beam(foot, center + outward * 0.16 + Vector3.UP * 0.14, 0.025, Palette.IRON)
	_add_light(lantern_name, center)


func _add_string(from: Vector3, to: Vector3) -> void:
	var last := from
	for bulb: int in range(1, BULBS + 2):
		var along := float(bulb) / (BULBS + 1)
		var point := from.lerp(to, along) + Vector3.DOWN * 1.6 * along * (1.0 - along)
		_iron.add_beam(last, point, 0.018, Palette.IRON)
		if bulb <= BULBS:
			var profile: Array[Vector2] = [Vector2(0, -0.13), Vector2(0.045, -0.1), Vector2(0.045, -0.05), Vector2.ZERO]
			_glass.add_turned(at(point), profile, FLAME, 6)
		last = point


func _add_light(light_name: String, position: Vector3) -> void:
	var light := OmniLight3D.new()
	light.light_color = LIGHT
	light.light_bake_mode = Light3D.BAKE_STATIC
	light.light_size = 0.12
	light.light_specular = 0.006
	light.omni_range = 7.0
	light.omni_attenuation = 1.3
	add_node(_root, light, light_name, at(position))
