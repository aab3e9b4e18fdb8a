extends "../case.gd"
## Rules that other engine versions and devices enforce, checked on the source.

const SHADERS = "res://addons/setpiece/shaders"


func _files(folder, ending):
	var files = Array(DirAccess.get_files_at(folder)).map(folder.path_join)
	files = files.filter(func(file): return file.get_extension().begins_with(ending))
	for inner in DirAccess.get_directories_at(folder):
		files += _files(folder.path_join(inner), ending)
	return files


func _matches(pattern, text):
	return RegEx.create_from_string(pattern).search_all(text)


func _code(file):
	return RegEx.create_from_string("//.*").sub(FileAccess.get_file_as_string(file), "", true).replace("\\\n", "")


## The samplers of the screen and of depth, and the macros that use them.
func _screen_readers(code):
	var names = _matches(r"sampler2D (\w+) : hint_(screen|depth)_texture", code).map(
		func(hit): return hit.get_string(1)
	)
	for depth in 3:
		var macros = _matches(r"#define (\w+).*\b(%s)\b" % "|".join(names), code)
		names += macros.map(func(hit): return hit.get_string(1))
	return names


## The functions that name one of `readers`.
func _users(code, readers):
	var functions = _matches(r"(?ms)^\w+ (\w+)\([^)]*\) \{$(.*?)^\}", code)
	var reads = func(function): return not _matches(r"\b(%s)\b" % "|".join(readers), function.get_string(2)).is_empty()
	return functions.filter(reads).map(func(function): return function.get_string(1))


## Before Godot 4.5.2, Compatibility declares these samplers after a shader's own functions.
func test_the_screen_and_depth_are_read_in_fragment_alone():
	var code = "\n".join(_files(SHADERS, "gdshader").map(_code))
	var readers = _screen_readers(code)
	var users = _users(code, readers)
	check("fragment" in users, "the shaders that read them are found")
	check_equal(users.filter(func(user): return user != "fragment"), [], "other functions that read them")
	check_equal(_users("float behind(vec2 uv) {\n\treturn DEPTH_AT(uv);\n}", readers), ["behind"], "a wrong shader")


## The calls whose edges can be worked out from the file's constants, and are not in rising order.
func _reversed_steps(code):
	for shared in _matches(r"#define (\w+) (\S+)", _code(SHADERS + "/constants.gdshaderinc")):
		code = code.replace("float(%s)" % shared.get_string(1), shared.get_string(2))
		code = code.replace(shared.get_string(1) + ";", shared.get_string(2) + ";")
	var constants = _matches(r"const float (\w+) = ([\d.]+);", code)
	var names = constants.map(func(hit): return hit.get_string(1))
	var values = constants.map(func(hit): return float(hit.get_string(2)))
	var reversed = []
	for call in _matches(r"smoothstep\(([^,()]+), ([^,()]+),", code):
		var words = _matches(r"\b[A-Za-z_]\w*", call.get_string(1) + " " + call.get_string(2))
		if words.all(func(word): return word.get_string() in names):
			var width = Expression.new()
			width.parse("(%s) - (%s)" % [call.get_string(2), call.get_string(1)], names)
			if width.execute(values) <= 0.0:
				reversed.append(call.get_string())
	return reversed


## GLSL and Metal leave it undefined.
func test_no_smoothstep_has_reversed_edges():
	for file in _files(SHADERS, "gdshader") + _files("res://samples", "gdshader"):
		check_equal(_reversed_steps(_code(file)), [], file)
	check_equal(_reversed_steps("const float A = 1.5; smoothstep(A, A - 0.1, x)").size(), 1, "a wrong shader")


## The library fills them, so their sizes come from the constants that it shares.
func test_no_array_of_uniforms_has_a_size_of_its_own():
	var arrays = _matches(r"uniform .*\[(\w+)\]", "\n".join(_files(SHADERS, "gdshader").map(_code)))
	check(arrays.size() > 5, "the arrays are found")
	var constants = _code(SHADERS + "/constants.gdshaderinc")
	for array in arrays:
		check("#define %s " % array.get_string(1) in constants, array.get_string())


## Some OpenGL ES devices turn a texture of floats into half floats.
func test_no_texture_of_full_floats_is_made():
	var sources = _files(OS.get_environment("SETPIECE_CHECKOUT").path_join("rust/extension/src"), "rs")
	check(sources.size() > 100, "the sources are found")
	for file in sources:
		var code = _code(file)
		var is_halved = code.contains(".convert(Format::RH)")
		var formats = _matches(r"\bFormat::RG?B?A?F\b", code).map(func(hit): return hit.get_string())
		check(formats.is_empty() or is_halved, "%s has %s" % [file, formats])


## Godot 4.4 has half precision for it on Mobile, and a river's is in metres.
func test_the_surface_takes_no_uv_into_fragment():
	check_equal(_users(_code(SHADERS + "/water_surface.gdshaderinc"), ["UV"]), ["vertex"], "the functions that use UV")


func test_the_shader_baker_finds_a_saved_material_for_every_shader():
	var saved = load(SHADERS + "/baked_materials.tres")
	var baked = saved.get_meta_list().map(func(key): return saved.get_meta(key).shader.resource_path)
	var shaders = _files(SHADERS, "gdshader").filter(func(file): return file.ends_with(".gdshader"))
	check(shaders.size() > 10, "the shaders are found")
	check_equal(shaders.filter(func(file): return file not in baked), [], "shaders that have none")
