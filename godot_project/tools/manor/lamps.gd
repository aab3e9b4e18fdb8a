extends RefCounted
## The kinds of lamp. Their meshes are not baked, so that a shade does not block its own bulb.

enum Kind { SCONCE, TABLE_LAMP, FLOOR_LAMP, CANDLES, CHANDELIER, LANTERN, FIRE }

const Mesher := preload("mesher.gd")
const Paints := preload("paints.gd")

## Each kind's bulb, from its foot; then its colour, energy and range, and the energy of its shade.
const KINDS: Dictionary[Kind, Array] = {
	Kind.SCONCE: [Vector3(0, 1.9, 0.3), Color("ffc98f"), 0.85, 4.0, 2.4],
	Kind.TABLE_LAMP: [Vector3(0, 0.5, 0), Color("ffcf9a"), 0.95, 4.0, 1.8],
	Kind.FLOOR_LAMP: [Vector3(0, 1.55, 0), Color("ffd6a6"), 1.4, 4.5, 1.8],
	Kind.CANDLES: [Vector3(0, 0.5, 0), Color("ffb469"), 0.6, 3.5, 7.0],
	Kind.CHANDELIER: [Vector3(0, 2.15, 0), Color("ffdcae"), 2.0, 5.0, 7.0],
	Kind.LANTERN: [Vector3(0, 0.3, 0), Color("ffbd70"), 1.0, 4.0, 4.0],
	Kind.FIRE: [Vector3(0, 0.45, 0.2), Color("ff8533"), 2.6, 5.0, 3.5],
}
const FLICKERING: Array[Kind] = [Kind.CANDLES, Kind.FIRE]


class Lamp:
	var room: String
	var kind: Kind
	## Of the bulb, in the world.
	var frame: Transform3D
	var color: Color

	func _init(room_name: String, lamp_kind: Kind, foot: Transform3D, own_color: Color) -> void:
		room = room_name
		kind = lamp_kind
		frame = foot.translated_local(KINDS[kind][0])
		color = own_color if own_color.a > 0.0 else KINDS[kind][1]


## Surface 0 glows, and surface 1 is the fitting. The origin is the bulb.
static func model(kind: Kind, fitting_material: Material) -> ArrayMesh:
	var glow := Mesher.new()
	var fitting := Mesher.new()
	var drop: float = -KINDS[kind][0].y
	match kind:
		Kind.SCONCE:
			glow.lathe(Vector3.ZERO, [0, -0.1, 0.07, -0.08, 0.12, 0.1, 0, 0.06], Color.WHITE)
			fitting.box(Vector3(0, -0.15, -0.14), Vector3(0.04, 0.04, 0.32), Paints.BRASS)
			fitting.box(Vector3(0, -0.28, -0.28), Vector3(0.12, 0.3, 0.03), Paints.BRASS)
		Kind.TABLE_LAMP, Kind.FLOOR_LAMP:
			var radius := 0.2 if kind == Kind.TABLE_LAMP else 0.27
			glow.lathe(Vector3.ZERO, [radius, -0.12, radius * 0.55, 0.13, 0, 0.13], Color.WHITE, 12)
			fitting.lathe(
				Vector3.UP * drop, [radius * 0.6, 0, 0.03, 0.06, 0.05, 0.18, 0.02, 0.3, 0.02, -drop], Paints.BRASS
			)
		Kind.CANDLES:
			fitting.lathe(Vector3.UP * drop, [0.09, 0, 0.02, 0.04, 0.02, 0.22], Paints.BRASS, 6)
			fitting.box(Vector3(0, -0.29, 0), Vector3(0.34, 0.025, 0.03), Paints.BRASS)
			for step: int in 3:
				_add_candle(glow, fitting, Vector3((step - 1) * 0.15, -0.27, 0))
		Kind.CHANDELIER:
			fitting.lathe(Vector3.ZERO, [0.4, -0.2, 0.45, -0.2, 0.45, -0.16, 0.4, -0.16, 0.4, -0.2], Paints.BRASS, 12)
			fitting.lathe(Vector3.ZERO, [0, -0.3, 0.07, -0.18, 0.015, -0.05, 0.015, 0.55], Paints.BRASS, 6)
			for step: int in 6:
				fitting.place = Transform3D(Basis(Vector3.UP, step * TAU / 6.0), Vector3.ZERO)
				glow.place = fitting.place
				fitting.box(Vector3(0.2, -0.19, 0), Vector3(0.4, 0.02, 0.02), Paints.BRASS)
				_add_candle(glow, fitting, Vector3(0.42, -0.16, 0))
		Kind.LANTERN:
			glow.lathe(Vector3.ZERO, [0.08, -0.22, 0.13, 0.04], Color.WHITE, 6)
			fitting.lathe(Vector3.ZERO, [0.11, -0.3, 0.09, -0.22, 0, -0.22], Paints.IRON, 6)
			fitting.lathe(Vector3.ZERO, [0.13, 0.04, 0.02, 0.13, 0.02, 0.2], Paints.IRON, 6)
		Kind.FIRE:
			for step: int in 5:
				var foot := Vector3((step - 2) * 0.12, drop + 0.1, -0.14 + step % 2 * 0.08)
				glow.lathe(foot, [0.04, 0, 0.09, 0.1, 0, 0.55 - absf(step - 2) * 0.12], Color.WHITE, 5)
			for z: float in [-0.2, -0.02]:
				fitting.box(Vector3(0, drop + 0.04, z), Vector3(0.7, 0.1, 0.1), Paints.EBONY)
	var shade := StandardMaterial3D.new()
	shade.albedo_color = Color(0.3, 0.28, 0.25, 1.0) if kind not in FLICKERING else Color(0.03, 0.03, 0.03)
	shade.emission_enabled = true
	shade.emission = KINDS[kind][1]
	shade.emission_energy_multiplier = KINDS[kind][4]
	return fitting.commit(fitting_material, glow.commit(shade))


static func _add_candle(glow: Mesher, fitting: Mesher, foot: Vector3) -> void:
	fitting.lathe(foot, [0.022, 0, 0.022, 0.17, 0, 0.17], Paints.LINEN, 5)
	glow.lathe(foot, [0, 0.17, 0.035, 0.22, 0, 0.32], Color.WHITE, 5)
