extends "../case.gd"
## A white panel that fills the view, with made-up bakes whose light is known exactly.


func atlas_of(layers, format = Image.FORMAT_RGBAH, size = 12):
	var images = layers.map(func(_layer): return Image.create_empty(size, size, false, format))
	for index in layers.size():
		images[index].fill(layers[index])
	var atlas = Texture2DArray.new()
	atlas.create_from_images(images)
	return atlas


## One colour for each layer of the atlas. The panel uses the last slice.
func bake(layers, is_directional = false, mesh_path = "../Panel", size = 12):
	var atlas = atlas_of(layers, Image.FORMAT_RGBAH, size)
	var data = make(LightmapGIData.new(), {"_uses_packed_directional": is_directional})
	data.set_lightmap_textures([atlas])
	# Godot draws a lightmap only where its bounds are in view, and keeps those only if it has a probe.
	data.probe_data = {
		"bounds": AABB(-Vector3.ONE, Vector3.ONE * 2),
		"points": PackedVector3Array([Vector3.ZERO]),
		"sh": PackedColorArray(range(9).map(func(_coefficient): return Color.BLACK)),
		"tetrahedra": PackedInt32Array(),
		"bsp": PackedInt32Array(),
		"interior": false,
		"baked_exposure": 1.0,
	}
	data.uses_spherical_harmonics = is_directional
	data.add_user(mesh_path, Rect2(0, 0, 1, 1), layers.size() / (4 if is_directional else 1) - 1, -1)
	return data


func state(state_name, data, properties = {}):
	return make(LightmapState.new(), properties.merged({"state_name": state_name, "light_data": data}))


## Its children are Panel, LightmapGI and, unless `states` is null, Blender.
func add_room(own_bake, states, position = Vector3.ZERO):
	var room = Node3D.new()
	room.position = position
	var matte = make(StandardMaterial3D.new(), {"metallic_specular": 0.0})
	var quad = make(QuadMesh.new(), {"add_uv2": true, "material": matte})
	add(MeshInstance3D.new(), {"name": "Panel", "mesh": quad}, room)
	add(LightmapGI.new(), {"name": "LightmapGI", "light_data": own_bake}, room)
	if states != null:
		add(LightmapBlender.new(), {"name": "Blender"}, room).states.assign(states)
	return add(room)


## Adds a node that is part of the room's scene, as a capture needs it to be.
func add_owned(node, properties, parent):
	add(node, properties, parent).owner = parent.owner if parent.owner else parent
	return node
