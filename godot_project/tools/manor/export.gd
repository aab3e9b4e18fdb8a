extends SceneTree
## Writes `lightmap_manor.tscn` and its parts. The scene's states have no bakes until it is baked again.

const Figure := preload("thief.gd")
const Interiors := preload("interiors.gd")
const Lamps := preload("lamps.gd")
const Layout := preload("layout.gd")
const Lightings := preload("lightings.gd")
const Mesher := preload("mesher.gd")
const Nodes := preload("nodes.gd")
const Paints := preload("paints.gd")
const Room := preload("room.gd")
const Shell := preload("shell.gd")

const FOLDER := "res://samples/lightmap_manor/"
const SURFACES := preload("res://samples/lightmap_manor/surfaces.tres")
const HINTS: Array[String] = [
	"WASD: walk", "Click: shoot a lamp", "E: door", "Tab: whole house", "N: dawn", "R: relight"
]
const UNBAKED := GeometryInstance3D.GI_MODE_DISABLED
const OPEN_ANGLE := -95.0
## How far a leaf reaches into the wall and the floor around it.
const LEAF_OVERLAP := 0.06

var _manor := Node3D.new()
var _states: Array[LightmapState] = Lightings.states()


func _initialize() -> void:
	seed(1)
	_manor.name = "Manor"
	Lightings.add_to(_manor)
	var rooms := _add_house()
	_add_lamps(rooms)
	_add_doors()
	var blender := LightmapBlender.new()
	blender.states = _states
	Nodes.add(_manor, blender, "LightmapBlender")
	for door: Array in Layout.DOORS:
		blender.set("weights/%s" % door[3], 0.0)
	var thief := Nodes.add(_manor, _instance(FOLDER + "thief.tscn"), "Thief")
	Nodes.add(thief, _as_part("figure", Figure.build(SURFACES)), "Figure")
	Nodes.add(_manor, _instance(FOLDER + "view.tscn"), "View")
	Nodes.add(_manor, _instance("res://samples/common/caption.tscn"), "Caption").set("hints", "    ·    ".join(HINTS))
	_manor.set_script(load(FOLDER + "manor.gd"))
	_save_scene(_manor, FOLDER + "lightmap_manor.tscn")
	quit()


func _add_house() -> Array[Room]:
	var house := Node3D.new()
	var glass := Mesher.new()
	var ceiling_material := Lightings.ceiling_material()
	var rooms: Array[Room] = []
	for room_name: String in Layout.names():
		var room := Room.new(room_name, glass)
		Interiors.new().furnish(room)
		var body := room.build(SURFACES, ceiling_material)
		Nodes.add(house, body, room_name, body.transform)
		body.set_meta(&"light_layer", Layout.layer_of(room_name))
		body.add_to_group(&"rooms", true)
		rooms.append(room)
	Nodes.add_mesh(house, "Seals", Shell.seals(rooms)).cast_shadow = (
		GeometryInstance3D.SHADOW_CASTING_SETTING_SHADOWS_ONLY
	)
	Nodes.add_mesh(house, "Outside", Shell.outside(SURFACES), UNBAKED).layers = Layout.GARDEN_LAYER
	Nodes.add_mesh(house, "Glass", glass.commit(Lightings.glass_material()), UNBAKED)
	Nodes.add(_manor, _as_part("house", house), "House")
	return rooms


func _add_lamps(rooms: Array[Room]) -> void:
	var lamps := Nodes.add(_manor, Node3D.new(), "Lamps")
	var meshes: Array[Mesh] = []
	for kind: String in Lamps.Kind:
		meshes.append(_as_file(kind.to_lower(), Lamps.model(Lamps.Kind[kind], SURFACES)))
	for room: Room in rooms:
		var counts: Dictionary[Lamps.Kind, int] = {}
		for lamp: Lamps.Lamp in room.lamps:
			counts[lamp.kind] = counts.get(lamp.kind, 0) + 1
			var kind_name: String = Lamps.Kind.find_key(lamp.kind)
			var lamp_name := "%s_%s_%d" % [room.name.to_snake_case(), kind_name.to_lower(), counts[lamp.kind]]
			_add_lamp(lamps, lamp_name, lamp, meshes[lamp.kind])


func _add_lamp(parent: Node, lamp_name: String, lamp: Lamps.Lamp, mesh: Mesh) -> void:
	var kind := Lamps.KINDS[lamp.kind]
	var node := Nodes.add(parent, Node3D.new(), lamp_name, lamp.frame)
	if lamp.kind in Lamps.FLICKERING:
		node.add_to_group(&"flames", true)
	var bulb := OmniLight3D.new()
	bulb.light_color = lamp.color
	bulb.light_energy = kind[2]
	bulb.omni_range = kind[3]
	bulb.omni_attenuation = 1.35
	bulb.light_size = 0.12
	# The lightmapper starts its shadow rays this many texels along, which must be less than a door is thick.
	bulb.shadow_blur = 0.6
	bulb.light_bake_mode = Light3D.BAKE_STATIC
	bulb.light_cull_mask = Layout.QUERY_LAYER | Layout.layer_of(lamp.room)
	Nodes.add(node, bulb, "Bulb")
	Nodes.add_mesh(node, "Shade", mesh, GeometryInstance3D.GI_MODE_DYNAMIC)
	var state := Lightings.state(lamp_name)
	state.additive = true
	state.properties = {
		"Lamps/%s/Bulb:light_energy" % lamp_name: kind[2],
		"Lamps/%s/Shade:material/0:emission" % lamp_name: lamp.color,
		"Lamps/%s/Shade:material/0:emission_energy_multiplier" % lamp_name: kind[4],
	}
	_states.append(state)


func _add_doors() -> void:
	var doors := Nodes.add(_manor, Node3D.new(), "Doors")
	var size := Vector3(Layout.DOOR.x + 2.0 * LEAF_OVERLAP, Layout.DOOR.y + 2.0 * LEAF_OVERLAP, Layout.LEAF_THICKNESS)
	var corner := Vector3(-LEAF_OVERLAP, -LEAF_OVERLAP, 0)
	var mesh := _as_file("leaf", _model_leaf(corner, size))
	for door: Array in Layout.DOORS:
		var shut := Layout.frame_of(door).translated_local(Vector3(-Layout.DOOR.x / 2.0, 0, Layout.WALL / 2.0 - 0.01))
		var hinge := Nodes.add(doors, StaticBody3D.new(), door[3], shut)
		hinge.set_meta(&"doorway", Layout.frame_of(door).origin)
		hinge.set_meta(&"light_layers", Layout.layer_of(door[0]) | Layout.layer_of(door[1]))
		Nodes.add_mesh(hinge, "Leaf", mesh)
		Nodes.add_box_shape(hinge, Transform3D(Basis(), corner + size * Vector3(0.5, 0.5, -0.5)), size)
		var path := "Doors/%s:transform" % door[3]
		var state := Lightings.state(door[3])
		state.additive = true
		state.door = true
		state.properties = {path: shut.rotated_local(Vector3.UP, deg_to_rad(OPEN_ANGLE))}
		state.shut_properties = {path: shut}
		_states.append(state)


func _model_leaf(corner: Vector3, size: Vector3) -> ArrayMesh:
	var leaf := Mesher.new(Room.WALL_DENSITY)
	# Wide enough that the light on one side is never filtered into the other.
	leaf.margin = 3
	var x := Vector3.RIGHT * size.x
	var y := Vector3.UP * size.y
	var back := Vector3.FORWARD * size.z
	var paint := Paints.of(Paints.OAK, Paints.Pattern.DOOR)
	leaf.panel(corner + x + back, -x, y, paint)
	leaf.panel(corner, x, y, paint)
	leaf.trim(corner + y, x, back, Paints.OAK)
	leaf.trim(corner + x, back, y, Paints.OAK)
	leaf.trim(corner + back, -back, y, Paints.OAK)
	return leaf.commit(SURFACES)


func _instance(path: String) -> Node:
	return (load(path) as PackedScene).instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE)


## Saves the node as a scene of its own, and returns an instance of that.
func _as_part(part: String, node: Node) -> Node:
	var path := FOLDER + "parts/%s.scn" % part
	node.name = part.capitalize()
	_save_scene(node, path)
	return _instance(path)


func _as_file(part: String, mesh: Mesh) -> Mesh:
	var path := FOLDER + "parts/%s.res" % part
	_save(mesh, path)
	mesh.take_over_path(path)
	return mesh


func _save_scene(node: Node, path: String) -> void:
	for child: Node in node.find_children("*", "", true, false):
		if not child.owner:
			child.owner = node
	var scene := PackedScene.new()
	scene.pack(node)
	_save(scene, path)
	node.free()


func _save(resource: Resource, path: String) -> void:
	if ResourceSaver.save(resource, path, ResourceSaver.FLAG_COMPRESS):
		push_error("Cannot write %s." % path)
	print(path)
