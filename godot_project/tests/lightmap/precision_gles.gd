extends "viewed_panel.gd"
## On a device that stores a float texture as half floats, which hold no odd number above 2048.

const WIDTH = 4096
const CHART = 6


## The panel's chart starts at texel `left`, and brightens by a tenth with each texel.
func _ramp_at(left, color):
	var image = Image.create_empty(WIDTH, CHART, false, Image.FORMAT_RGBAH)
	for x in range(-2, CHART + 2):
		image.fill_rect(Rect2i(left + x, 0, 1, CHART), color * (0.2 + 0.1 * (x + 0.5)))
	var atlas = Texture2DArray.new()
	atlas.create_from_images([image])
	var data = bake([Color.BLACK])
	data.set_lightmap_textures([atlas])
	data.clear_users()
	data.add_user("../Panel", Rect2(float(left) / WIDTH, 0, float(CHART) / WIDTH, 1), 0, -1)
	return data


func test_the_driver_does_turn_floats_into_half_floats():
	if "Mesa" not in RenderingServer.get_video_adapter_api_version():
		return skip("only Mesa can be made to lack float textures")
	tolerate("converting to RGBAHalf")
	var code = "shader_type canvas_item; void fragment() { COLOR = vec4(texture(TEXTURE, UV).r != 3001.0 ? 1.0 : 0.0); }"
	var image = Image.create_empty(1, 1, false, Image.FORMAT_RGBAF)
	image.fill(Color(3001, 0, 0))
	var material = make(ShaderMaterial.new(), {"shader": make(Shader.new(), {"code": code})})
	var sprite = add(Sprite2D.new(), {"texture": ImageTexture.create_from_image(image), "material": material})
	sprite.scale = Vector2(64, 64)
	check_near((await picture()).get_pixel(1, 1).r, 1.0, 0.01, "3001 is rounded")


func test_charts_far_apart_in_a_wide_atlas_blend_texel_for_texel():
	var room = add_room(null, [state("", _ramp_at(3001, Color.RED)), state("", _ramp_at(4, Color.BLUE))])
	room.get_node("Panel").mesh.uv2_padding = 0.0
	room.get_node("Blender").blend = 0.5
	for u in [0.25, 0.5, 0.75]:
		var expected = Vector3(0.5, 0, 0.5) * (0.2 + 0.1 * CHART * u)
		check_near(await light_at(u - 0.5), expected, 0.015, "at %s" % u)
