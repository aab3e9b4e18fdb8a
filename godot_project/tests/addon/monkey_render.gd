extends "monkey.gd"


func test_a_monkey_breaks_nothing_that_is_drawn():
	await rampage(800)
