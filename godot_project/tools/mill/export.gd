extends "../part_export.gd"
## Writes the parts that `mill.tscn` is put together from. The same code gives the same shapes, so bakes stay good.

const PARTS := {
	"terrain": preload("terrain.gd"),
	"rocks": preload("rocks.gd"),
	"basin": preload("basin.gd"),
	"house": preload("house.gd"),
	"sluice": preload("sluice.gd"),
	"wheel": preload("wheel.gd"),
	"boat": preload("boat.gd"),
	"yard": preload("yard.gd"),
	"lanterns": preload("lanterns.gd"),
	"plants": preload("planting.gd"),
	"dummy": preload("dummy.gd"),
}


func _initialize() -> void:
	write("mill", PARTS)
