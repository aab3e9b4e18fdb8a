use godot::classes::{EditorInterface, EditorPlugin, GDScript, IEditorPlugin};
use godot::prelude::*;

/// Keeps a project's first `godot --import` from crashing on exit.
///
/// On finding a new extension, the editor rebuilds its help on a thread. If it quits meanwhile,
/// that thread's last step runs after the help has been freed. This waits for the thread at once.
#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct SetpieceFirstImport {
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for SetpieceFirstImport {
    fn enter_tree(&mut self) {
        wait_for_help();
    }
}

/// Any use of the help waits for its thread. Removing a page that it does not have changes nothing.
fn wait_for_help() {
    const REMOVE_PAGE: &str = "clear_docs_from_script";
    if let Some(mut editor) =
        EditorInterface::singleton().get_script_editor().filter(|editor| editor.has_method(REMOVE_PAGE))
    {
        let mut script = GDScript::new_gd();
        script.set_source_code("extends RefCounted");
        script.reload();
        editor.call(REMOVE_PAGE, &[script.to_variant()]);
    }
}
