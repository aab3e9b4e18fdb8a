extends "monkey.gd"


func test_a_monkey_breaks_nothing_that_is_drawn():
	# Two rounds may bring too few signals, so it plays on until it has enough.
	await rampage(800, func(): return _signals > 8)
	# Where there is no environment, Compatibility goes on with the ambient light of the last one that it drew.
	var dark = make(Environment.new(), {"ambient_light_source": Environment.AMBIENT_SOURCE_DISABLED})
	add(Camera3D.new(), {"environment": dark})
	await picture()
