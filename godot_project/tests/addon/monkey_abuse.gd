extends "monkey.gd"


func test_a_monkey_breaks_nothing():
	await rampage(6000)
	var members = []
	for type in Api.classes():
		members += (Api.properties(type) + Api.methods(type)).map(func(member): return type + "." + member.name)
	var unused = members.filter(func(member): return member not in used)
	check(unused.size() < 5, "members that it never used: %s" % [unused])
