extends "monkey.gd"


func test_a_monkey_breaks_nothing():
	await rampage(6000)
	var members = []
	for type in Api.classes():
		members += (Api.properties(type) + Api.methods(type)).map(func(member): return type + "." + member.name)
	var unused = func(): return members.filter(func(member): return member not in used)
	# What the usual rounds miss is a matter of luck, so it plays on until it has used everything.
	for index in range(15, 150):
		if unused.call():
			await play_round(index)
	check_equal(unused.call(), [], "members that it never used")
