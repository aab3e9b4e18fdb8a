//! The editor's side: the inspector's buttons, the check for stale bakes, and the unattended command.

mod capture_dialog;
mod command;
mod panel;

use godot::classes::{
    EditorInspectorPlugin, EditorInterface, EditorPlugin, IEditorInspectorPlugin, IEditorPlugin, Timer,
};
use godot::prelude::*;

use super::blender::LightmapBlender;
use crate::connections::Connections;
use crate::nodes::{self, Handle};
use panel::SetpieceStatesPanel;

/// Bakes are checked once edits have paused for this many seconds, since that reads the whole scene.
const QUIET_TIME: f64 = 0.6;

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct SetpieceLightmapTools {
    inspector: Option<Gd<EditorInspectorPlugin>>,
    connections: Connections,
    base: Base<EditorPlugin>,
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorInspectorPlugin)]
struct SetpieceLightmapInspector {
    base: Base<EditorInspectorPlugin>,
}

/// The blenders that the edited scene itself has, not those of its instances.
fn edited_blenders() -> Vec<Gd<LightmapBlender>> {
    let Some(scene) = EditorInterface::singleton().get_edited_scene_root() else { return Vec::new() };
    let mut blenders = nodes::descendants::<LightmapBlender>(&scene);
    blenders.retain(|blender| blender.get_owner().as_ref() == Some(&scene));
    blenders
}

fn check_bakes() {
    let inspector = EditorInterface::singleton().get_inspector();
    let mut panels =
        inspector.map(|inspector| nodes::descendants::<SetpieceStatesPanel>(&inspector)).unwrap_or_default();
    for blender in edited_blenders() {
        let freshness = LightmapBlender::check_bakes(blender.clone());
        panels.iter_mut().for_each(|panel| panel.bind_mut().show_states(&blender, &freshness));
    }
}

#[godot_api]
impl IEditorPlugin for SetpieceLightmapTools {
    fn enter_tree(&mut self) {
        let inspector = SetpieceLightmapInspector::new_gd().upcast();
        self.base_mut().add_inspector_plugin(&inspector);
        self.inspector = Some(inspector);

        let mut timer = Timer::new_alloc();
        timer.set_one_shot(true);
        timer.set_wait_time(QUIET_TIME);
        nodes::add_internal(&mut self.base_mut(), &timer);
        self.connections.add(&timer, "timeout", check_bakes);
        let timer = Handle::new(&timer);
        let on_edit = move || {
            edited_blenders().iter_mut().for_each(|blender| blender.bind_mut().show_edits());
            timer.get().iter_mut().filter(|timer| timer.is_inside_tree()).for_each(|timer| timer.start());
        };
        let plugin = self.to_gd();
        self.connections.add(&plugin, "scene_changed", on_edit);
        self.connections.add(&plugin, "scene_saved", on_edit);
        if let Some(history) = EditorInterface::singleton().get_editor_undo_redo() {
            self.connections.add(&history, "history_changed", on_edit);
            self.connections.add(&history, "version_changed", on_edit);
        }
        if let Some(step) = command::from_arguments() {
            self.connections.add(&plugin.get_tree(), "process_frame", step);
        }
    }

    fn exit_tree(&mut self) {
        self.connections = Connections::default();
        if let Some(inspector) = self.inspector.take() {
            self.base_mut().remove_inspector_plugin(&inspector);
        }
    }
}

#[godot_api]
impl IEditorInspectorPlugin for SetpieceLightmapInspector {
    fn can_handle(&self, object: Option<Gd<Object>>) -> bool {
        object.is_some_and(|object| object.try_cast::<LightmapBlender>().is_ok())
    }

    fn parse_begin(&mut self, object: Option<Gd<Object>>) {
        if let Some(blender) = object.and_then(|object| object.try_cast().ok()) {
            self.base_mut().add_custom_control(&SetpieceStatesPanel::new(&blender));
        }
    }
}
