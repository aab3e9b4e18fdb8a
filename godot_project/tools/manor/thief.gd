extends RefCounted
## The player's figure, in a hood and with a crossbow. It faces +z.

const Mesher := preload("mesher.gd")
const Nodes := preload("nodes.gd")
const Paints := preload("paints.gd")

const CLOAK := Color("8493c2", 0.0)
const PROBE_LIT := GeometryInstance3D.GI_MODE_DYNAMIC


static func build(material: Material) -> Node3D:
	var figure := Node3D.new()
	var body := Mesher.new()
	body.lathe(Vector3.ZERO, [0.33, 0.5, 0.22, 1.0, 0.2, 1.2], CLOAK, 12)
	body.lathe(Vector3.ZERO, [0.33, 1.05, 0.26, 1.28, 0.1, 1.4], CLOAK.darkened(0.2), 12)
	body.lathe(Vector3.ZERO, [0.17, 1.32, 0.18, 1.38, 0.1, 1.43], Paints.CRIMSON, 10)
	body.lathe(Vector3(0, 1.38, -0.01), [0.12, 0, 0.18, 0.13, 0.15, 0.27, 0, 0.42], CLOAK, 10)
	body.ball(Vector3(0, 1.53, 0.08), 0.115, Color("e0b08c", 0.0))
	body.box(Vector3(0.1, 0.62, -0.28), Vector3(0.26, 0.3, 0.14), Paints.OAK)
	body.box(Vector3(-0.22, 1.04, 0.2), Vector3(0.11, 0.11, 0.42), CLOAK)
	body.box(Vector3(-0.22, 1.12, 0.52), Vector3(0.05, 0.06, 0.5), Paints.OAK)
	body.box(Vector3(-0.22, 1.14, 0.68), Vector3(0.5, 0.03, 0.04), Paints.STONE)
	Nodes.add_mesh(figure, "Body", body.commit(material), PROBE_LIT)
	var leg := Mesher.new()
	leg.lathe(Vector3.ZERO, [0.06, -0.72, 0.09, 0], Paints.EBONY, 6)
	leg.box(Vector3(0, -0.8, 0.05), Vector3(0.13, 0.12, 0.28), Paints.WALNUT)
	var leg_mesh := leg.commit(material)
	Nodes.add_mesh(figure, "LeftLeg", leg_mesh, PROBE_LIT).position = Vector3(0.11, 0.8, 0)
	Nodes.add_mesh(figure, "RightLeg", leg_mesh, PROBE_LIT).position = Vector3(-0.11, 0.8, 0)
	var silhouette := _silhouette()
	for mesh: MeshInstance3D in figure.get_children():
		mesh.material_overlay = silhouette
	return figure


## Shows the figure faintly in the dark, and behind walls.
static func _silhouette() -> Material:
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	material.no_depth_test = true
	material.albedo_color = Color(0.55, 0.7, 1.0, 0.04)
	return material
