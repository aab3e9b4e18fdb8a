extends Node
## The baseline's waves: those of a WaveSet, summed in typed GDScript.

## Gerstner waves move the water sideways. At 0 that is ignored, which is fast and draws another surface.
var corrections := 0

## For each wave: its wavenumber along x and z, its amplitude and its phase.
var _terms := PackedVector4Array()
var _frequencies := PackedFloat32Array()


func _init(waves: WaveSet = null) -> void:
	if waves == null:
		return
	for wave: WaterWave in waves.get_waves():
		var wavenumber := wave.direction.normalized() * TAU / wave.wavelength
		_terms.append(Vector4(wavenumber.x, wavenumber.y, wave.amplitude, wave.phase))
		_frequencies.append(sqrt(9.8 * wavenumber.length()))


func _physics_process(delta: float) -> void:
	for index: int in _terms.size():
		_terms[index].w -= _frequencies[index] * delta


func height_at(x: float, z: float) -> float:
	var rest := Vector2(x, z)
	for correction: int in corrections:
		var shift := Vector2.ZERO
		for term: Vector4 in _terms:
			shift += Vector2(term.x, term.y).normalized() * (term.z * sin(term.x * rest.x + term.y * rest.y + term.w))
		rest = Vector2(x, z) + shift
	var height := 0.0
	for term: Vector4 in _terms:
		height += term.z * cos(term.x * rest.x + term.y * rest.y + term.w)
	return height
