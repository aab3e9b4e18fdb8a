extends RefCounted
## The plan of the manor. Rooms that an arch joins form a suite, and no light leaves a suite while its doors are shut.

## From north to south, and from west to east.
const ROOMS: Array[Array] = [
	["Chapel", "Library", "Study", "Bedroom"],
	["Store", "Gallery", "MusicRoom", "Bathroom"],
	["Kitchen", "DiningRoom", "Hall", "Conservatory"],
]
## The inside of each room.
const SIZE := Vector3(6.0, 2.7, 5.2)
const WALL := 0.4
const CELL := Vector3(SIZE.x + WALL, 0.0, SIZE.z + WALL)

## Two rooms, and how far east or south of the middle of their wall the opening is.
const ARCHES: Array[Array] = [
	["Library", "Study", 0.0],
	["Store", "Kitchen", 1.4],
	["Gallery", "MusicRoom", 0.0],
	["Bedroom", "Bathroom", -1.3],
	["Hall", "Conservatory", 0.0],
]
## The same for doors, which swing into the first room. The last value is the name of the door's state.
const DOORS: Array[Array] = [
	["DiningRoom", "Hall", 1.2, "dining_door"],
	["Kitchen", "DiningRoom", -1.3, "kitchen_door"],
	["MusicRoom", "Hall", 1.3, "music_door"],
	["Library", "Gallery", -1.7, "library_door"],
	["Chapel", "Library", -0.5, "chapel_door"],
	["Bedroom", "Study", 1.5, "bedroom_door"],
]
const ARCH := Vector2(2.0, 2.3)
const DOOR := Vector2(1.2, 2.15)
const LEAF_THICKNESS := 0.12

## Render layers. `get_light_at` counts the lights that shine on the first. None shines on the baked rooms.
const QUERY_LAYER := 1
const GARDEN_LAYER := 1 << 1
const INDOOR_LAYER := 1 << 2
const FIRST_SUITE_LAYER := 1 << 10


static func names() -> Array:
	return ROOMS[0] + ROOMS[1] + ROOMS[2]


static func centre(room: String) -> Vector3:
	var index := names().find(room)
	return Vector3(index % 4 - 1.5, 0.0, floorf(index / 4.0) - 1.0) * CELL


## On the floor, in the middle of the wall's thickness. Its z points into the first room.
static func frame_of(opening: Array) -> Transform3D:
	var across := centre(opening[1]).direction_to(centre(opening[0]))
	var along := Vector3(across.z, 0, across.x).abs()
	var middle: Vector3 = (centre(opening[0]) + centre(opening[1])) / 2.0 + along * opening[2]
	return Transform3D(Basis(Vector3.UP.cross(across), Vector3.UP, across), middle)


## The render layer that the real-time lights of the room's suite shine on.
static func layer_of(room: String) -> int:
	var suites: Array = ARCHES + [["Chapel"], ["DiningRoom"]]
	return FIRST_SUITE_LAYER << suites.find_custom(func(suite: Array) -> bool: return room in suite)
