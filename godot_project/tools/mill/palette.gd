extends RefCounted
## Colours in sRGB. The paint shader grows moss where alpha is below 1.

const ROCK := Color("6a7280", 0.0)
const WET_ROCK := Color("5d6878", 0.55)
const STONE := Color("a39a8a", 0.8)
const MORTAR := Color("3d3838")
const PLASTER := Color("ead9ba")
const TIMBER := Color("63412c")
const PLANK := Color("9c7c5c")
const TILE := Color("c4683f")
const SHUTTER := Color("37939b")
const IRON := Color("2b2a30")
const BURLAP := Color("cfb283")
const STRAW := Color("f0c65a")
const RED := Color("b8352c")
const GRASS := Color("4c7a3c")
const DRY_GRASS := Color("8a9a42")
const SHADED_GRASS := Color("2c5540")
const EARTH := Color("6f5b48")
const SILT := Color("5f6552")


## The colour a little lighter or darker, and warmer or cooler.
static func vary(color: Color, amount := 0.12) -> Color:
	var light := 1.0 + randf_range(-amount, amount)
	var warmth := randf_range(-amount, amount) * 0.35
	return (color * Color(light + warmth, light, light - warmth)).clamp()


static func shade(color: Color, light: float) -> Color:
	return (color * Color(light, light, light)).clamp()
