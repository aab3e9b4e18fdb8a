extends "../case.gd"
## Real bakes of a booth, against what Godot shows with no blender. `cargo xtask bake` makes them.
##
## The booth has a sky, a sun with a shadowmask, two glowing panels, and the lamps A and B. Its states
## are `sky`, the additive `a` and `b`, and `both`. `both_again` has one more mesh, out of sight, and
## so has another layout and other noise.

const KINDS = ["plain", "directional"]

## They stay loaded, so that their materials are compiled once.
var _booths = KINDS.map(func(kind): return load("res://tests/lightmap/booths/%s.tscn" % kind))


func _add_booth(kind):
	return add(_booths[KINDS.find(kind)].instantiate())


func _blended(kind, weights):
	var booth = _add_booth(kind)
	# Real-time light is left out, so that this compares the bakes.
	booth.get_node("Blender").follows = 0
	booth.get_node("Blender").set_weights(weights)
	var image = await picture()
	booth.free()
	return image


func _alone(kind, index):
	var booth = _add_booth(kind)
	booth.get_node("LightmapGI").light_data = booth.get_node("Blender").states[index].light_data
	booth.get_node("Blender").free()
	var image = await picture()
	booth.free()
	return image


func test_one_weight_shows_that_bake_as_godot_does():
	for kind in KINDS:
		for index in [0, 3, 4]:
			var weights = range(5).map(func(each): return float(each == index))
			var error = difference(await _blended(kind, weights), await _alone(kind, index))
			check_near(error, 0.0, 0.25, "%s state %d, in 1/255" % [kind, index])


func test_the_sky_and_two_lamps_add_up_to_a_bake_of_all_three():
	for kind in KINDS:
		var both = await _alone(kind, 3)
		var noise = difference(both, await _alone(kind, 4))
		var sum = await _blended(kind, [1, 1, 1, 0, 0])
		check_near(difference(sum, both), 0.0, noise, "%s, against the noise between two bakes" % kind)
		for wrong in [[1, 1, 0, 0, 0], [2, 1, 1, 0, 0]]:
			check(difference(await _blended(kind, wrong), both) > 3.0 * noise, "%s %s is told apart" % [kind, wrong])


func test_the_probes_of_the_sky_and_two_lamps_add_up_too():
	var booth = _add_booth("plain")
	var blender = booth.get_node("Blender")
	var sums = []
	for weights in [[1, 1, 1, 0, 0], [0, 0, 0, 1, 0], [1, 0, 0, 0, 0]]:
		blender.set_weights(weights)
		await frames(2)
		var coefficients = RenderingServer.lightmap_get_probe_capture_sh(booth.get_node("LightmapGI").get_base())
		var total = Array(coefficients).slice(0, coefficients.size(), 9).reduce(func(sum, each): return sum + each)
		sums.append(Vector3(total.r, total.g, total.b))
	var from_lamps = sums[1] - sums[2]
	check(from_lamps.length() > 0.01 * sums[1].length(), "the lamps count")
	check_near(sums[0], sums[1], 0.05 * from_lamps.length(), "the light of all probes")
