extends RefCounted
## Writes made-up bakes in the format `setpiece.patches`, which is Postcard's encoding behind a header.

const FNV_OFFSET := -3750763034362895579
const FNV_PRIME := 1099511628211

var _bytes := StreamPeerBuffer.new()


## Gives `data` patches in `texture`. Each of `meshes` is a path and the size of its chart in texels.
## Each of `terms` may have `switches`, which are lists of states; `patches`, each a mesh's index, a Rect2i in its
## frame and a Vector3i in the texture; and `probes`, from a point to its mean light.
static func write(
	data: LightmapGIData, texture: TextureLayered, meshes: Array, terms: Array, is_directional := false
) -> LightmapGIData:
	var writer := new()
	writer._bytes.put_u8(int(is_directional))
	writer._floats([1.0])
	@warning_ignore("integer_division")
	writer._counts([texture.get_width(), texture.get_layers() / (4 if is_directional else 1), meshes.size()])
	for mesh: Array in meshes:
		var path: String = mesh[0]
		var texels: Vector2 = mesh[1]
		writer._text(path)
		# The sub-instance -1, in zigzag form.
		writer._counts([1])
		writer._floats([2.0, 2.0, texels.x, texels.y])
	writer._counts([terms.size()])
	for term: Dictionary in terms:
		writer._term(term)
	writer._counts([0])
	var body := writer._bytes.data_array
	var checksum := FNV_OFFSET
	for byte: int in body:
		checksum = (checksum ^ byte) * FNV_PRIME
	var header := "setpiece.patches".to_ascii_buffer() + PackedByteArray([1])
	data.set_meta("setpiece_patches", header + PackedInt64Array([checksum]).to_byte_array() + body)
	data.set_meta("setpiece_patch_texture", texture)
	return data


func _term(term: Dictionary) -> void:
	var switches: Array = term.get("switches", [])
	_counts([switches.size()])
	for states: Array in switches:
		_counts([states.size()])
		for state: String in states + [""]:
			_text(state)
	var patches: Array = term.get("patches", [])
	_counts([patches.size()])
	for patch: Array in patches:
		var mesh: int = patch[0]
		var rect: Rect2i = patch[1]
		var place: Vector3i = patch[2]
		_counts([mesh, rect.position.x, rect.position.y, rect.size.x, rect.size.y, place.x, place.y, place.z])
	var probes: Dictionary = term.get("probes", {})
	_counts([probes.size()])
	for point: Vector3 in probes:
		_floats([point.x, point.y, point.z])
	_counts([probes.size()])
	for light: Vector3 in probes.values():
		var coefficients := PackedFloat32Array([light.x / 0.886227, light.y / 0.886227, light.z / 0.886227])
		coefficients.resize(27)
		_floats(coefficients)
	_counts([0])


func _counts(counts: PackedInt64Array) -> void:
	for count: int in counts:
		while count >= 128:
			_bytes.put_u8(count & 127 | 128)
			count >>= 7
		_bytes.put_u8(count)


func _floats(numbers: PackedFloat32Array) -> void:
	_bytes.put_data(numbers.to_byte_array())


func _text(text: String) -> void:
	_counts([text.to_utf8_buffer().size()])
	_bytes.put_data(text.to_utf8_buffer())
