extends MultiMeshInstance3D
## The baseline's stream: as in the addon, rows of parcels that step every fourth tick and are drawn from one buffer.
## It has no pools, splashes, forces or balance.

const Parcel := preload("plain_parcel.gd")
const STRANDS := 12
const MOST_PARCELS := 4096

var width := 1.0
var reach := 60.0
var casts := 0

var _rows: Array[Array] = []
var _buffer := PackedFloat32Array()
var _query := PhysicsRayQueryParameters3D.new()

@onready var _space := get_world_3d().direct_space_state
@onready var _turn := get_index() % 4


func _ready() -> void:
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.mesh = QuadMesh.new()
	multimesh.custom_aabb = AABB(Vector3.ONE * -20.0, Vector3.ONE * 40.0)
	multimesh.instance_count = MOST_PARCELS
	_buffer.resize(12 * MOST_PARCELS)


func _physics_process(_delta: float) -> void:
	if Engine.get_physics_frames() % 4 != _turn:
		return
	_rows.push_front(_pour())
	var count := 0
	var cast := _cast
	for row: Array[Parcel] in _rows:
		for lane: int in range(row.size() - 1, -1, -1):
			var parcel := row[lane]
			var from := parcel.position
			parcel.step(cast)
			if lane + 1 < row.size():
				var gap := absf(parcel.side.dot(row[lane + 1].position - parcel.position))
				parcel.spread = lerpf(parcel.spread, maxf(gap, width / STRANDS), 0.7)
			_draw_strand(12 * count, from, parcel)
			count = mini(count + 1, MOST_PARCELS - 1)
			if parcel.distance > reach:
				row.remove_at(lane)
	while _rows[-1].is_empty():
		_rows.pop_back()
	multimesh.buffer = _buffer
	multimesh.visible_instance_count = count


func _pour() -> Array[Parcel]:
	var row: Array[Parcel] = []
	for lane: int in STRANDS:
		var parcel := Parcel.new()
		parcel.across = (2.0 * lane + 1.0) / STRANDS - 1.0
		parcel.position = global_position + Vector3.RIGHT * parcel.across * width / 2.0
		parcel.velocity = Vector3.FORWARD
		row.append(parcel)
	return row


func _cast(from: Vector3, to: Vector3) -> Dictionary:
	casts += 1
	_query.from = from
	_query.to = to
	return _space.intersect_ray(_query)


func _draw_strand(first: int, from: Vector3, parcel: Parcel) -> void:
	var middle := (from + parcel.position) / 2.0 - position
	for axis: int in 3:
		_buffer[first + 4 * axis] = parcel.side[axis] * parcel.spread
		_buffer[first + 4 * axis + 1] = parcel.position[axis] - from[axis]
		_buffer[first + 4 * axis + 2] = parcel.normal[axis] * parcel.froth
		_buffer[first + 4 * axis + 3] = middle[axis]
