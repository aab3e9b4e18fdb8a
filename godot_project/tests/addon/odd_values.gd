extends RefCounted
## Values of any type that the addon takes: mostly plausible, and often not.

const NUMBERS = [0.0, -0.0, 1.0, -1.0, 1e-30, 1e-6, 0.999, 1e4, -1e4, 1e9, 1e30, -1e30, 1e300, INF, -INF, NAN]
const WHOLES = [0, 1, 2, 3, -1, 64, 65, 1 << 31, 1 << 40, -(1 << 63)]
const NAMES = ["", "?", "a/b/c", "/", "day", "night", "0", "Hips", "Panel:visible", "..:position:x", "ü\n"]
const BONES = ["Head", "UpperArm_L", "UpperArm_R", "Chest", "Thigh_L", "skull", "l_elbow", "head", "Head/skull"]

var random = RandomNumberGenerator.new()
## Gives an object of a class, or null.
var find_object
## Texts that `save_state` and `change_made` have given.
var saves = ["{}"]


func pick(list):
	return list[random.randi() % list.size()]


func number(scale = 1.0):
	return pick(NUMBERS) if random.randf() < 0.15 else random.randf_range(-0.2, 1.0) * scale


func vector3():
	return Vector3(number(12.0), number(3.0), number(4.0))


func vector2():
	return Vector2(number(600.0), number(400.0))


func several(make_one):
	return range(random.randi() % 5).map(func(_index): return make_one.call())


func text():
	var save = pick(saves)
	var place = random.randi() % save.length()
	return pick([save, save, save.erase(place).insert(place, pick(["9", "-", "", "e9"])), pick(NAMES)])


## `info` describes a property or an argument. `now` is the property's value.
func of(info, now = null):
	var makers = {
		TYPE_BOOL: func(): return random.randf() < 0.7,
		TYPE_INT: func(): return pick(WHOLES + [1, 1, 1, 1, 1, 12]),
		TYPE_FLOAT: func(): return number(2.0 * clampf(now, 0.5, 3000.0) if now is float else 1.0),
		TYPE_STRING: text,
		TYPE_STRING_NAME: func(): return StringName(pick(BONES + BONES + NAMES)),
		TYPE_VECTOR2: vector2,
		TYPE_VECTOR3: vector3,
		TYPE_COLOR: func(): return Color(number(), number(), number(), number()),
		TYPE_TRANSFORM3D: func(): return Transform3D(Basis.from_euler(vector3()) * number(1.5), vector3()),
		TYPE_PLANE: func(): return Plane(Vector3(number(), 1.0, number()), number(2.0)),
		TYPE_OBJECT: func(): return find_object.call(info["class_name"]),
		TYPE_NIL: func(): return pick([find_object.call("SeveredLimb"), find_object.call("SeveredLimb"), 3]),
		TYPE_CALLABLE: func(): return pick([Callable(), _heights, _heights, func(_points): return "no"]),
		TYPE_DICTIONARY: func(): return pick([{}, {pick(BONES + NAMES): number(50.0)}, {3: null}, {pick(NAMES): vector3()}]),
		TYPE_ARRAY: _array.bind(info, now),
		TYPE_PACKED_FLOAT32_ARRAY: func(): return PackedFloat32Array(several(number)),
		TYPE_PACKED_VECTOR2_ARRAY: func(): return PackedVector2Array(several(vector2)),
		TYPE_PACKED_VECTOR3_ARRAY: func(): return PackedVector3Array(several(vector3)),
	}
	return makers[info.type].call()


func _array(info, now):
	var element = now.get_typed_class_name() if now is Array else StringName(info.hint_string.get_slice(":", 1))
	if now == null and element == &"":
		element = StringName(info.hint_string)
	if element == &"":
		return several(find_object.bind("Node"))
	return Array(several(find_object.bind(element)), TYPE_OBJECT, element, null)


func _heights(points):
	return PackedFloat32Array(Array(points).map(func(_point): return number()))


static func is_sound(value):
	if value is Dictionary:
		return is_sound(value.values())
	if value is Array or value is PackedFloat32Array or value is PackedVector2Array:
		return Array(value).all(is_sound)
	if value is float:
		return not is_nan(value)
	if typeof(value) in [TYPE_VECTOR2, TYPE_VECTOR3, TYPE_TRANSFORM2D, TYPE_TRANSFORM3D]:
		return value.is_finite()
	return true
