extends "level.gd"
## Builds and measures the water on the ground.

## Manning's n, at the usual run speed.
const ROUGHNESS = 0.035
## So little stays a film with no depth.
const TRICKLE = 0.002


## A root that gives no water but what `add_water` is told to.
func add_dry_root(properties = {}, parent = self):
	return add_root(properties.merged({"emitting": false, "prewarm": false, "cell_size": 0.25}), parent)


## Adds `depth` of water over a rectangle of x and z, a square metre at a time, on the ground under `height`.
func flood(root, area, depth, height = 0.5):
	for x in area.size.x:
		for z in area.size.y:
			root.add_water(Vector3(area.position.x + x + 0.5, height, area.position.y + z + 0.5), depth)


## A channel that is closed at z = 0, and open at z = -length, where it is `slope` times that lower.
func add_channel(width, length, slope = 0.0, height = 1.0):
	var boxes = bucket(Vector3(width, height, length))
	boxes.remove_at(3)
	boxes = boxes.map(func(bounds): return AABB(bounds.position + Vector3.FORWARD * length / 2, bounds.size))
	return add_built(StaticBody3D.new(), boxes, {"rotation": Vector3.LEFT * atan(slope)})


## The depth of a steady, wide river, by Manning's formula.
func normal_depth(flow_per_metre, slope):
	return pow(flow_per_metre * ROUGHNESS / sqrt(slope), 0.6)


## The water that is in the world now, in m³.
func water_present(root):
	var balance = root.get_water_balance()
	return balance.stored + balance.in_flight


func check_asleep(root, limit = 60.0):
	await seconds(0.2)
	await check_soon(func(): return root.get_moving_cell_count() == 0, "the water sleeps", limit)


## The height of the ground under the water that the root's own fall lands in.
func landing_height(root):
	var to = root.get_falls()[0].to
	var point = to + Vector3.UP * 0.01
	var depth = root.get_water_depth(point)
	var surface = root.get_surface_height(point)
	return surface - depth if absf(surface - to.y) < 0.1 else to.y


## Waits for the water on the ground to sleep, and for the last of its changes to fall.
func check_settles(root, limit = 60.0):
	await check_asleep(root, limit)
	await seconds(3)
	await check_at_rest(root)
