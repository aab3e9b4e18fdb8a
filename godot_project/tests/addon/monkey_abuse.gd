extends "monkey.gd"


func test_a_monkey_breaks_nothing():
	var members = []
	for type in Api.classes():
		members += (Api.properties(type) + Api.methods(type)).map(func(member): return type + "." + member.name)
	var unused = func(): return members.filter(func(member): return member not in used)
	# What the usual rounds miss is a matter of luck, so it plays on until it has used everything.
	await rampage(6000, func(): return unused.call().is_empty())
	check_equal(unused.call(), [], "members that it never used")
