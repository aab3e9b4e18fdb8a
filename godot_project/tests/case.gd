@tool
extends Node
## What every test file extends. A test is a function named `test_…`; what it adds is freed after it.

const KNIGHT = "res://samples/dismember/knight.glb"

## Godot compiles a kind of material again once the last of that kind is freed, which is slow on a software renderer.
static var _materials = {}

var checks = 0


static func report(event, value):
	print("@@", JSON.stringify({event: value}))


func check(condition, what):
	checks += 1
	if not condition:
		report("fail", what)
	return bool(condition)


func check_equal(actual, expected, what):
	return check(actual == expected, "%s: got %s, expected %s" % [what, actual, expected])


## For numbers and vectors. NaN is never near.
func check_near(actual, expected, tolerance, what):
	var is_number = actual is float or actual is int
	var error = absf(actual - expected) if is_number else actual.distance_to(expected)
	return check(error <= tolerance, "%s: got %s, expected %s ± %s" % [what, actual, expected, tolerance])


## The test fails unless one error or warning that contains `text` follows.
func expect_message(text):
	checks += 1
	report("expect", text)


## The test may cause any number of errors or warnings that contain `text`, but no panic.
func tolerate(text):
	report("tolerate", text)


func skip(reason):
	report("skip", reason)


func frames(count):
	for frame in count:
		await get_tree().process_frame


func seconds(time):
	await frames(roundi(time * 60.0))


## Sets the node's properties and adds it to `parent`, or to the test.
func add(node, properties = {}, parent = self):
	for property in properties:
		node.set(property, properties[property])
	parent.add_child(node)
	return node


func make(resource, properties):
	for property in properties:
		resource.set(property, properties[property])
	if resource is BaseMaterial3D:
		_materials[[properties.keys(), properties.values().filter(func(value): return not value is Object)]] = resource
	return resource


## A glTF model from the folder that $SETPIECE_MODELS names. If it is not there, the test is skipped.
func load_model(path):
	var file = OS.get_environment("SETPIECE_MODELS").path_join(path)
	if not FileAccess.file_exists(file):
		skip("no model at " + file)
		return null
	var document = GLTFDocument.new()
	var state = GLTFState.new()
	document.append_from_file(file, state)
	return document.generate_scene(state)


func sample_names():
	return Array(DirAccess.get_directories_at("res://samples")).filter(func(folder): return folder != "common")


func add_sample(sample):
	var scene = add(load("res://samples/%s/%s.tscn" % [sample, sample]).instantiate())
	await frames(3)
	return scene


## Waits for each LightmapBlender, since a large one and the first of a run take some frames.
func blends_set_up():
	for blender in get_tree().root.find_children("*", "LightmapBlender", true, false):
		while is_instance_valid(blender) and blender.is_inside_tree() and not blender.is_set_up():
			await frames(1)


## Draws a few frames and returns the last.
func picture(viewport = get_viewport()):
	await blends_set_up()
	RenderingServer.render_loop_enabled = true
	await frames(2)
	await RenderingServer.frame_post_draw
	RenderingServer.render_loop_enabled = false
	finish_queued_pipelines()
	return viewport.get_texture().get_image()


## Mobile deadlocks if a new shader is needed while every worker has a pipeline to compile (godotengine/godot#123060).
## The pool takes tasks in order, so a worker is free once this one is done.
func finish_queued_pipelines():
	if RenderingServer.get_current_rendering_method() == "mobile":
		WorkerThreadPool.wait_for_task_completion(WorkerThreadPool.add_task(func(): pass, true))


## The mean difference between two pictures, in steps of 1/255.
func difference(first, second):
	return first.compute_image_metrics(second, false)["mean"]


## Presses or releases a mouse button, at a point in the viewport's own coordinates.
func click(position, pressed, button = MOUSE_BUTTON_LEFT):
	var properties = {"position": position, "pressed": pressed, "button_index": button}
	get_viewport().push_input(make(InputEventMouseButton.new(), properties), true)


func move_mouse(from, to):
	get_viewport().push_input(make(InputEventMouseMotion.new(), {"position": to, "relative": to - from}), true)
