extends "../part_export.gd"
## Writes the parts that `buoyancy_sea.tscn` is put together from.

const PARTS := {
	"terrain": preload("terrain.gd"),
	"breakwater": preload("breakwater.gd"),
	"lighthouse": preload("lighthouse.gd"),
	"quay": preload("quay.gd"),
	"village": preload("village.gd"),
	"plants": preload("planting.gd"),
	"ship": preload("ship.gd"),
	"speedboat": preload("speedboat.gd"),
	"buoy": preload("buoy.gd"),
}


func _initialize() -> void:
	write("buoyancy_sea", PARTS)
