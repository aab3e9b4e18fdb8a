@tool
extends "../case.gd"
## For tests that bake in the editor.

const FOLDER = "res://tests/lightmap/scratch"
const QUICK = {"name": "LightmapGI", "quality": 0, "bounces": 1, "use_denoiser": false, "generate_probes_subdiv": 0}


## The editor runs frames while it imports, and refuses a bake in those.
func frames(count):
	await super(count)
	while EditorInterface.get_resource_filesystem().is_scanning():
		await super(1)


func remove_folder(folder):
	if DirAccess.dir_exists_absolute(folder):
		for inner in DirAccess.get_directories_at(folder):
			remove_folder(folder.path_join(inner))
		for file in DirAccess.get_files_at(folder):
			DirAccess.remove_absolute(folder.path_join(file))
			EditorInterface.get_resource_filesystem().update_file(folder.path_join(file))
		DirAccess.remove_absolute(folder)


## Compatibility complains at the end of every bake that has no shadowmask, whoever started it.
func expect_bakes(count):
	for each in count:
		expect_message('Parameter "texture" is null')


## Saves `root` with all its children, and frees it.
func save_scene(root, path):
	for child in root.get_children():
		child.owner = root
	var scene = PackedScene.new()
	scene.pack(root)
	root.free()
	ResourceSaver.save(scene, path)


## A GridMap with one tile of 1 m, whose middle is at the origin.
func new_grid_map(material = StandardMaterial3D.new()):
	var library = MeshLibrary.new()
	library.create_item(0)
	library.set_item_mesh(0, make(PlaneMesh.new(), {"size": Vector2.ONE, "material": material}))
	var grid = make(GridMap.new(), {"name": "Grid", "mesh_library": library, "cell_size": Vector3.ONE})
	make(grid, {"cell_center_x": false, "cell_center_y": false, "cell_center_z": false})
	grid.set_cell_item(Vector3i.ZERO, 0)
	return grid


## A level of `nodes` under a green bulb, with a LightmapGI and a blender that has one state.
func new_level(nodes):
	var level = make(Node3D.new(), {"name": "Level"})
	nodes.map(level.add_child)
	var bulb = {"name": "Bulb", "light_color": Color.GREEN, "light_bake_mode": 1, "position": Vector3.UP}
	add(OmniLight3D.new(), bulb, level)
	add(LightmapGI.new(), QUICK.merged({"environment_mode": 0}), level)
	var day = make(LightmapState.new(), {"state_name": "day", "properties": {"Bulb:light_energy": 1.0}})
	add(LightmapBlender.new(), {"name": "Blender"}, level).states.append(day)
	return level
