extends SceneTree
## Compiles every script but the tests. Run with the `typed_check` feature, under which the
## project's settings make an untyped declaration an error.


func _initialize() -> void:
	if ProjectSettings.get_setting_with_override("debug/gdscript/warnings/untyped_declaration") != 2:
		push_error("The typed_check feature is off. Run `cargo xtask lint`.")
	print("%d scripts checked for types" % _compile_folder("res://"))
	quit()


func _compile_folder(folder: String) -> int:
	var count := 0
	for file: String in DirAccess.get_files_at(folder):
		if file.ends_with(".gd"):
			load(folder.path_join(file))
			count += 1
	for child: String in DirAccess.get_directories_at(folder):
		if folder.path_join(child) != "res://tests":
			count += _compile_folder(folder.path_join(child))
	return count
