extends "panel.gd"
## Edits among many states, which the blender finds without reading them all.


## With no LightmapGI. Its last lamp gives the Bulb an energy of 2.
func _add_blender(count):
	var room = add(Node3D.new())
	add(OmniLight3D.new(), {"name": "Bulb"}, room)
	var blender = add(LightmapBlender.new(), {}, room)
	blender.states.assign(range(count).map(func(index): return state("lamp%d" % index, null, {"additive": true})))
	blender.states[-1].properties = {"Bulb:light_energy": 2.0}
	return blender


func _lamp(energy):
	return state("extra", null, {"additive": true, "properties": {"Bulb:light_energy": energy}})


func test_each_kind_of_edit_shows_by_the_next_frame():
	var blender = _add_blender(200)
	var states = blender.states
	var last = states[-1]
	await frames(2)
	var edits = [
		[func(): last.energy = 2.0, 4.0],
		[func(): last.properties["Bulb:light_energy"] = 3.0, 6.0],
		[func(): last.properties = {"Bulb:light_energy": 4.0}, 8.0],
		[func(): blender.states.append(_lamp(1.0)), 9.0],
		[func(): states[-1] = _lamp(5.0), 13.0],
		[func(): blender.set("weights/extra", 0.0), 8.0],
		[func(): states[-1].state_name = "other", 13.0],
		[func(): states.pop_back(), 8.0],
	]
	for index in edits.size():
		edits[index][0].call()
		await frames(1)
		check_equal(blender.get_node("../Bulb").light_energy, edits[index][1], "edit %d" % index)
		await frames(2)


func test_an_edit_through_a_kept_dictionary_is_found_in_its_turn():
	var blender = _add_blender(20)
	var values = blender.states[-1].properties
	await frames(3)
	values["Bulb:light_energy"] = 7.0
	await frames(10)
	check_equal(blender.get_node("../Bulb").light_energy, 7.0, "the energy")


func test_a_state_has_a_weight_as_soon_as_it_is_listed():
	var blender = _add_blender(3)
	var states = blender.states
	await frames(2)
	states[0] = _lamp(1.0)
	blender.set_weight("extra", 0.5)
	check_equal(Array(blender.get_weights()), [0.5, 1.0, 1.0], "weights")


## The shortest of several times, in microseconds.
func _time_to_set_weights(blender):
	var key = blender.states[-1].state_name
	var property = StringName("weights/" + key)
	var times = []
	for attempt in 20:
		var start = Time.get_ticks_usec()
		for step in 200:
			blender.set_weight(key, 0.5)
			blender.set(property, blender.get(property))
		times.append(Time.get_ticks_usec() - start)
	return times.min()


func test_setting_a_weight_takes_no_longer_among_a_thousand_states():
	var times = [3, 1000].map(func(count): return _time_to_set_weights(_add_blender(count)))
	check(times[1] < 3 * times[0], "microseconds among 3 and 1,000: %s" % [times])
