extends RefCounted
## Colours in sRGB. Alpha picks one of the finishes of `paint.gdshader`.

const GLOSS := 0.0
const STEEL := 1.0 / 8.0
const MASONRY := 2.0 / 8.0
const TILES := 3.0 / 8.0
const PLANKS := 4.0 / 8.0
const CRAG := 5.0 / 8.0
const GLASS := 6.0 / 8.0
const GLOW := 7.0 / 8.0

const STONE := Color("9a9183", MASONRY)
const PAVING := Color("aaa294", MASONRY)
const COPING := Color("b9b1a1", CRAG)
const ROCK := Color("7d7770", CRAG)
const DECK := Color("b08f66", PLANKS)
const TIMBER := Color("5d4530", PLANKS)
const WINDOW := Color("16242e", GLASS)
const LAMP := Color("ffe2a0", GLOW)
const WHITE := Color("eeebe2", STEEL)
const NAVY := Color("1c4a78", STEEL)
const OXIDE := Color("8e2c22", STEEL)
const BUFF := Color("dca43c", STEEL)
const RED := Color("c8352a", GLOSS)
const ORANGE := Color("f0661e", GLOSS)
const IVORY := Color("f5f3ec", GLOSS)
const CHROME := Color("c4cad0", GLOSS)
const BLACK := Color("1d1f24", GLOSS)
const IRON := Color("2e3034")
const ROPE := Color("bba57c")
const NET := Color("2f6f5e", CRAG)
