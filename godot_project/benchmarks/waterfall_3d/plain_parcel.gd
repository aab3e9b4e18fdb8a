extends RefCounted
## The baseline's parcel. It flies, lands, runs and leaves edges by the addon's rules, with the engine's rays.

const BEAT := 1.0 / 15.0
const SKIN := 0.02
const GRAVITY := 9.8
const RUN_SPEED := 1.5
const LEAST_FLOOR := 0.15
const CLING := 0.643

var position: Vector3
var velocity: Vector3
var side := Vector3.RIGHT
var normal := Vector3.UP
var spread := 0.0
var froth := 0.1
var distance := 0.0
## Its place in the sheet, from -1 to 1.
var across := 0.0
## What it runs on, or null in the air.
var ground: Node3D

var _ground_place: Transform3D
var _left := 0.0


## `cast` takes two points, and gives what `intersect_ray` does.
func step(cast: Callable) -> void:
	var from := position
	_left = BEAT
	if ground:
		var motion := ground.global_transform * _ground_place.affine_inverse()
		position = motion * position
		velocity = motion.basis * velocity
		normal = (motion.basis * normal).normalized()
		_steer()
	for stretch: int in 4:
		if ground:
			_run(cast)
		else:
			_fly(cast)
		if _left < 1e-6:
			break
	distance += from.distance_to(position)
	var heading := velocity.normalized()
	var new_side := (heading.cross(normal) if ground else side - heading * side.dot(heading)).normalized()
	side = new_side if new_side.dot(side) >= 0.0 else -new_side
	if ground:
		_ground_place = ground.global_transform
		froth = lerpf(froth, 0.75 * (1.0 - normal.y * normal.y), 2.2 * BEAT)
	else:
		froth = lerpf(froth, minf(velocity.length() / 7.0, 1.0), 3.0 * BEAT)


func _fly(cast: Callable) -> void:
	var gain := Vector3.DOWN * GRAVITY * _left
	var to := position + (velocity + gain / 2.0) * _left
	var hit: Dictionary = cast.call(position, to)
	velocity += gain * _go(to, hit)
	if not hit:
		return
	normal = hit.normal
	var into := -minf(velocity.dot(normal), 0.0)
	var along := velocity.slide(normal)
	froth = minf(froth + 0.2 * into, 1.0)
	if normal.y < LEAST_FLOOR:
		velocity = along + normal * 0.05 * into
		return
	var lead := along + Vector3.DOWN.slide(normal) * RUN_SPEED
	var squareness := maxf(1.0 - 2.6 * lead.length() / (lead.length() + into + 1e-9), 0.0)
	var ahead := lead.normalized()
	var turn := across * lerpf(0.2, PI, squareness * squareness) * signf(normal.cross(ahead).dot(side))
	var speed := minf(Vector2(along.length(), 0.4 * into).length(), maxf(along.length(), 2.0 * RUN_SPEED))
	velocity = ahead.rotated(normal, turn) * speed
	side = velocity.normalized().cross(normal) * signf(ahead.cross(normal).dot(side))
	ground = hit.collider
	distance = 0.0


func _steer() -> void:
	var downhill := Vector3.DOWN.slide(normal)
	var slope := downhill.length()
	var pace := RUN_SPEED * (1.0 + slope)
	velocity = velocity.slide(normal)
	if slope > 0.035:
		velocity += downhill * GRAVITY * BEAT
		velocity = velocity.lerp(downhill / slope * pace, minf(1.0 + 10.0 * slope, 4.5) * BEAT)
	var speed := velocity.length()
	if speed > pace or velocity.y <= 0.035 * speed:
		velocity = velocity.normalized() * lerpf(speed, pace, 0.4)


func _run(cast: Callable) -> void:
	var to := position + velocity * _left
	var hit: Dictionary = cast.call(position, to)
	if hit:
		_go(to, hit)
		velocity = velocity.slide(hit.normal)
		return
	hit = cast.call(to, to - normal * (2.0 * SKIN + 1.2 * position.distance_to(to)))
	if hit and normal.dot(hit.normal) > CLING:
		normal = hit.normal
		ground = hit.collider
		position = hit.position + normal * SKIN
		velocity = velocity.slide(normal)
		_left = 0.0
		return
	var on := 0.0
	var off := 1.0
	for halving: int in 4:
		var middle := position.lerp(to, (on + off) / 2.0)
		if cast.call(middle, middle - normal * 2.0 * SKIN):
			on = (on + off) / 2.0
		else:
			off = (on + off) / 2.0
	position = position.lerp(to, off)
	_left *= 1.0 - off
	ground = null
	distance = 0.0


## Goes as far as `hit` lets it, and returns that share of the way.
func _go(to: Vector3, hit: Dictionary) -> float:
	var share := position.distance_to(hit.position) / position.distance_to(to) if hit else 1.0
	position = hit.position + hit.normal * SKIN if hit else to
	_left *= 1.0 - share
	return share
