extends Camera3D
## Follows the thief from above, or draws back to show the whole house. It also shows the meter.

const NEAR_OFFSET := Vector3(3.6, 17.0, 9.0)
const FAR_OFFSET := Vector3(6.0, 37.5, 22.0)
const HOUSE_MIDDLE := Vector3(0.0, 0.0, 0.7)

var shows_whole_house := true

var _focus := HOUSE_MIDDLE
var _offset := FAR_OFFSET

@onready var _meter: ProgressBar = $Overlay/Panel/Rows/Meter
@onready var _verdict: Label = $Overlay/Panel/Rows/Verdict
@onready var _count: Label = $Overlay/Panel/Rows/Count


func follow(point: Vector3, delta: float) -> void:
	var t := 1.0 - exp(-2.5 * delta)
	_focus = _focus.lerp(HOUSE_MIDDLE if shows_whole_house else point + Vector3.FORWARD, t)
	_offset = _offset.lerp(FAR_OFFSET if shows_whole_house else NEAR_OFFSET, t)
	look_at_from_position(_focus + _offset, _focus)


## `visibility` is from 0 to 1.
func show_status(visibility: float, lit_lamps: int, lamps: int) -> void:
	_meter.value = visibility
	_meter.modulate = Color("6f9cff").lerp(Color("ffd27a"), smoothstep(0.2, 0.6, visibility))
	_verdict.text = "Hidden" if visibility < 0.3 else ("In half light" if visibility < 0.55 else "In plain sight")
	_count.text = "%d of %d lamps lit" % [lit_lamps, lamps]
