extends RefCounted
## Models a skinned, walking character from turned shapes. It faces +z.

const SIDES := 16
const KEYS := 24
## Skin passes from one bone to the next over twice this distance.
const JOINT_SOFTNESS := 0.055

var _skeleton := Skeleton3D.new()
var _surfaces: Dictionary[Material, SurfaceTool] = {}
var _walk := Animation.new()
var _stances: Dictionary[String, Animation] = {}


func _init(stride_seconds: float) -> void:
	_skeleton.name = "Skeleton3D"
	_walk.length = stride_seconds


static func paint(color: String, roughness := 0.8, metallic := 0.0) -> Material:
	var material := StandardMaterial3D.new()
	material.albedo_color = Color(color)
	material.roughness = roughness
	material.metallic = metallic
	return material


func add_bone(bone: String, parent: String, at: Vector3) -> void:
	var index := _skeleton.add_bone(bone)
	if parent:
		_skeleton.set_bone_parent(index, _skeleton.find_bone(parent))
	_skeleton.set_bone_rest(index, Transform3D(Basis(), at - joint(parent) if parent else at))
	_skeleton.reset_bone_pose(index)


func joint(bone: String) -> Vector3:
	return _skeleton.get_bone_global_rest(_skeleton.find_bone(bone)).origin


## A closed shape with `radii` at even steps from `from` to `to`, skinned along the `chain` of bones.
func add_turned(from: Vector3, to: Vector3, radii: Array, material: Material, chain: Array) -> void:
	var profile: Array[Vector2] = []
	var last := radii.size() - 1
	for step: int in last * 4 + 1:
		var near := [-1, 0, 1, 2].map(
			func(offset: int) -> float: return radii[clampi(floori(step / 4.0) + offset, 0, last)]
		)
		var radius := cubic_interpolate(near[1], near[2], near[0], near[3], step % 4 / 4.0)
		profile.append(Vector2(radius, from.distance_to(to) * step / (last * 4.0)))
	profile.push_front(Vector2(0.0, -0.3 * radii[0]))
	profile.append(Vector2(0.0, from.distance_to(to) + 0.3 * radii[last]))
	var along := Basis(Quaternion(Vector3.UP, from.direction_to(to)))
	_add_profile(profile, Transform3D(along, from), material, chain)


func add_ball(center: Vector3, radii: Vector3, material: Material, chain: Array) -> void:
	var profile: Array[Vector2] = []
	for step: int in 11:
		profile.append(Vector2(sin(PI * step / 10.0) if step < 10 else 0.0, -cos(PI * step / 10.0)))
	_add_profile(profile, Transform3D(Basis.from_scale(radii), center), material, chain)


## Swings a bone about `middle` by `reach`, both Euler angles in degrees, `lag` strides late.
func add_swing(bone: String, middle: Vector3, reach: Vector3, lag: float) -> void:
	var track := _add_track(Animation.TYPE_ROTATION_3D, bone)
	for key: int in KEYS + 1:
		var degrees := middle + reach * sin(TAU * (float(key) / KEYS - lag))
		var turn := Quaternion.from_euler(degrees * PI / 180.0)
		_walk.rotation_track_insert_key(track, _walk.length * key / KEYS, turn)


## An animation that holds bones at Euler angles in degrees, and sways them by a degree as in breathing.
func add_stance(stance: String, angles: Dictionary[String, Vector3]) -> void:
	var animation := Animation.new()
	animation.length = 3.0
	for bone: String in angles:
		var track := _add_track(Animation.TYPE_ROTATION_3D, bone, animation)
		for key: int in KEYS + 1:
			var degrees := angles[bone] + Vector3(1, 0, 0.5) * sin(TAU * key / KEYS)
			animation.rotation_track_insert_key(
				track, animation.length * key / KEYS, Quaternion.from_euler(degrees * PI / 180.0)
			)
	_stances[stance] = animation


## Lowers the root bone at each step.
func add_bob(bone: String, depth: float) -> void:
	var track := _add_track(Animation.TYPE_POSITION_3D, bone)
	for key: int in KEYS + 1:
		var place := joint(bone) + Vector3.DOWN * depth * pow(sin(TAU * key / KEYS), 2.0)
		_walk.position_track_insert_key(track, _walk.length * key / KEYS, place)


func to_scene(character_name: String) -> Node3D:
	var mesh := ArrayMesh.new()
	for material: Material in _surfaces:
		_surfaces[material].generate_normals()
		_surfaces[material].index()
		_surfaces[material].set_material(material)
		_surfaces[material].commit(mesh)
	var body := MeshInstance3D.new()
	body.name = "Body"
	body.mesh = mesh
	body.skin = _skeleton.create_skin_from_rest_transforms()
	body.skeleton = ^".."

	var library := AnimationLibrary.new()
	# The importer takes the suffix to mean that it loops.
	library.add_animation("walk-loop", _walk)
	for stance: String in _stances:
		library.add_animation(stance + "-loop", _stances[stance])
	return assemble(character_name, _skeleton, body, library)


## A scene as the glTF exporter takes it.
static func assemble(
	character_name: String, skeleton: Skeleton3D, body: MeshInstance3D, library: AnimationLibrary
) -> Node3D:
	var player := AnimationPlayer.new()
	player.add_animation_library("", library)

	var scene := Node3D.new()
	scene.name = character_name
	scene.add_child(skeleton)
	scene.add_child(player, true)
	skeleton.add_child(body)
	for node: Node in [skeleton, player, body]:
		node.owner = scene
	return scene


func _add_track(type: Animation.TrackType, bone: String, animation := _walk) -> int:
	var track := animation.add_track(type)
	animation.track_set_path(track, "Skeleton3D:" + bone)
	return track


func _add_profile(profile: Array[Vector2], place: Transform3D, material: Material, chain: Array) -> void:
	if material not in _surfaces:
		_surfaces[material] = SurfaceTool.new()
		_surfaces[material].begin(Mesh.PRIMITIVE_TRIANGLES)
	for ring: int in profile.size() - 1:
		for side: int in SIDES:
			var quad: Array[Vector3] = []
			for corner: Vector2i in [Vector2i(0, 0), Vector2i(1, 0), Vector2i(1, 1), Vector2i(0, 1)]:
				var point := profile[ring + corner.y]
				var across := Vector2.from_angle(TAU * ((side + corner.x) % SIDES) / SIDES) * point.x
				quad.append(place * Vector3(across.x, point.y, across.y))
			for triangle: Array in [[quad[0], quad[1], quad[2]], [quad[0], quad[2], quad[3]]]:
				if (triangle[1] - triangle[0]).cross(triangle[2] - triangle[0]).length() > 0.0:
					for point: Vector3 in triangle:
						_add_vertex(_surfaces[material], point, chain)


func _add_vertex(surface: SurfaceTool, point: Vector3, chain: Array) -> void:
	var bones := PackedInt32Array([_skeleton.find_bone(chain[0]), 0, 0, 0])
	var weights := PackedFloat32Array([1.0, 0.0, 0.0, 0.0])
	for link: int in range(1, chain.size()):
		var onward := joint(chain[link - 1]).direction_to(joint(chain[link]))
		var past := smoothstep(-JOINT_SOFTNESS, JOINT_SOFTNESS, onward.dot(point - joint(chain[link])))
		bones[link] = _skeleton.find_bone(chain[link])
		weights[link] = weights[link - 1] * past
		weights[link - 1] -= weights[link]
	surface.set_bones(bones)
	surface.set_weights(weights)
	surface.add_vertex(point)
