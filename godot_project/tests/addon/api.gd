@tool
extends RefCounted
## The public API, as the engine knows it.

const SHADERS = ["water_surface", "water_2d", "limb_cap"]

static var _classes = []


static func classes():
	if _classes.is_empty():
		var is_ours = func(type):
			return ClassDB.class_get_api_type(type) == ClassDB.API_EXTENSION and not type.begins_with("Setpiece")
		_classes = Array(ClassDB.get_class_list()).filter(is_ours)
	return _classes


static func properties(type):
	return ClassDB.class_get_property_list(type, true).filter(func(property): return property.type != TYPE_NIL)


static func methods(type):
	return ClassDB.class_get_method_list(type, true).filter(func(method): return not method.name.begins_with("_"))


static func type_name(info):
	return String(info["class_name"]) if info["class_name"] else type_string(info.type)


## One line for each thing that a script or a scene can rely on. A method has one for each number of arguments.
static func lines():
	var lines = []
	for type in classes():
		var object = ClassDB.instantiate(type)
		lines.append("class %s extends %s" % [type, ClassDB.get_parent_class(type)])
		for property in properties(type):
			lines.append("var %s.%s: %s = %s" % [type, property.name, type_name(property), object.get(property.name)])
		for method in methods(type):
			var types = method.args.map(type_name)
			for count in range(types.size() - method.default_args.size(), types.size() + 1):
				var given = ", ".join(types.slice(0, count))
				lines.append("func %s.%s(%s) -> %s" % [type, method.name, given, type_name(method["return"])])
		for event in ClassDB.class_get_signal_list(type, true):
			lines.append("signal %s.%s(%s)" % [type, event.name, ", ".join(event.args.map(type_name))])
		for constant in ClassDB.class_get_integer_constant_list(type, true):
			lines.append("const %s.%s = %d" % [type, constant, ClassDB.class_get_integer_constant(type, constant)])
		if object is Node:
			object.free()
	for shader in SHADERS:
		for uniform in load("res://addons/setpiece/shaders/%s.gdshader" % shader).get_shader_uniform_list():
			lines.append("uniform %s.%s: %s" % [shader, uniform.name, type_string(uniform.type)])
	for folder in ["styles", "effects"]:
		for file in DirAccess.get_files_at("res://addons/setpiece/" + folder):
			lines.append("file %s/%s" % [folder, file])
	lines.sort()
	return lines


## What is stored of the addon's objects at and below `node`, as texts by path.
static func stored_values(node):
	var values = {}
	for child in node.find_children("*"):
		_add_values(child, str(node.get_path_to(child)), values)
	return values


static func _add_values(object, path, values):
	if object is Array:
		for index in object.size():
			_add_values(object[index], "%s[%d]" % [path, index], values)
	elif object is Object:
		values[path] = object.get_class()
		for property in properties(object.get_class()) if object.get_class() in classes() else []:
			if property.usage & PROPERTY_USAGE_STORAGE:
				_add_values(object.get(property.name), path + ":" + property.name, values)
	else:
		values[path] = str(object)
