extends RefCounted
## The manor's colours. A paint's alpha picks its pattern in `surfaces.gdshader`.

enum Pattern {
	PLAIN, BOARDS, CHECKS, FLAGS, STRIPES, DAMASK, PANELS, BRICKS, TILES, BOOKS, PARQUET, LAWN, RUG, PICTURE, DOOR
}

const PATTERN_STEP := 1.0 / 15.0
## Cuts a hole where it is painted.
const HOLE := Color(0, 0, 0, 1)

const OAK := Color("a0703f", 0.0)
const WALNUT := Color("6b4229", 0.0)
const EBONY := Color("2e2a2e", 0.0)
const STONE := Color("a8a398", 0.0)
const MARBLE := Color("e2ded3", 0.0)
const LINEN := Color("e6dfcc", 0.0)
const BRASS := Color("d1a545", 0.0)
const COPPER := Color("c4703f", 0.0)
const IRON := Color("45474d", 0.0)
const CLAY := Color("b5623c", 0.0)
const LEAF := Color("4f9147", 0.0)
const CRIMSON := Color("a82b35", 0.0)
const TEAL := Color("2f8082", 0.0)
const MOSS := Color("477a4f", 0.0)
const PLUM := Color("84467f", 0.0)
const WATER := Color("4fa6c2", 0.0)


static func of(color: Color, pattern := Pattern.PLAIN) -> Color:
	return Color(color, pattern * PATTERN_STEP)


## Whether the pattern fills its face once, and is not repeated by the metre.
static func is_stretched(paint: Color) -> bool:
	return roundi(paint.a / PATTERN_STEP) >= Pattern.RUG
