//! What the addon adds to the editor: gizmos, panels in the inspector, and warnings that keep up with edits.

mod anatomy_panel;
mod cut_panel;
mod first_import;
mod floater_panel;
mod geometry;
mod gizmo;
mod lightmap;
mod overlay;
mod undo;

use godot::classes::{
    Control, EditorInspectorPlugin, EditorInterface, EditorNode3DGizmoPlugin, EditorPlugin, IEditorInspectorPlugin,
    IEditorPlugin, InputEvent, Timer,
};
use godot::prelude::*;
use setpiece_gizmo::GizmoGeometry;

use crate::util::connections::Connections;
use crate::util::nodes::{self, Handle};
use anatomy_panel::SetpieceAnatomyPanel;
use cut_panel::SetpieceCutPanel;
use floater_panel::SetpieceFloaterPanel;
use gizmo::SetpieceGizmos;
use overlay::CanvasOverlay;

/// The whole scene is checked once edits have paused for this many seconds.
const DEBOUNCE_TIME: f64 = 0.6;
/// The nodes whose warnings depend on other nodes.
const WARNED_CLASSES: [&str; 11] = [
    "WaterfallRoot",
    "WaterfallRoot3D",
    "WaterCatcher",
    "WaterCatcher3D",
    "WaterVolume",
    "WaterVolume2D",
    "Floater",
    "Floater2D",
    "WaterPropeller",
    "WaterRudder",
    "DismemberableSkeleton",
];

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct SetpieceTools {
    plugins: Option<(Gd<EditorInspectorPlugin>, Gd<EditorNode3DGizmoPlugin>)>,
    overlay: CanvasOverlay,
    /// Those of the selection, as they were last drawn.
    geometries: Vec<(Handle<Node>, GizmoGeometry)>,
    connections: Connections,
    base: Base<EditorPlugin>,
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorInspectorPlugin)]
struct SetpieceInspector {
    base: Base<EditorInspectorPlugin>,
}

/// The selected nodes, and the floaters of selected bodies.
fn selection() -> Vec<Gd<Node>> {
    let selected = EditorInterface::singleton().get_selection().map(|it| it.get_selected_nodes()).unwrap_or_default();
    let children = selected.iter_shared().flat_map(|node| nodes::children::<Node>(&node));
    selected.iter_shared().chain(children.filter(floater_panel::is_floater)).collect()
}

fn check_scene() {
    let Some(scene) = EditorInterface::singleton().get_edited_scene_root() else { return };
    let all = [scene.clone()].into_iter().chain(nodes::walk(&scene, |_| true));
    for mut node in all.filter(|node| WARNED_CLASSES.contains(&node.get_class().to_string().as_str())) {
        node.update_configuration_warnings();
        node.try_cast::<Node3D>().iter_mut().for_each(|node| node.update_gizmos());
    }
    lightmap::check_bakes();
}

#[godot_api]
impl IEditorPlugin for SetpieceTools {
    fn enter_tree(&mut self) {
        let (inspector, gizmos) = (SetpieceInspector::new_gd().upcast(), SetpieceGizmos::new().upcast());
        self.base_mut().add_inspector_plugin(&inspector);
        self.base_mut().add_node_3d_gizmo_plugin(&gizmos);
        self.base_mut().set_force_draw_over_forwarding_enabled();
        self.plugins = Some((inspector, gizmos));

        let mut timer = Timer::new_alloc();
        timer.set_one_shot(true);
        timer.set_wait_time(DEBOUNCE_TIME);
        nodes::add_internal(&mut self.base_mut(), &timer);
        self.connections.add(&timer, "timeout", check_scene);
        let timer = Handle::new(&timer);
        let on_edit = move || {
            lightmap::show_edits();
            timer.get().iter_mut().filter(|timer| timer.is_inside_tree()).for_each(|timer| timer.start());
        };
        let plugin = self.to_gd();
        self.connections.add(&plugin, "scene_changed", on_edit);
        self.connections.add(&plugin, "scene_saved", on_edit);
        if let Some(history) = EditorInterface::singleton().get_editor_undo_redo() {
            self.connections.add(&history, "history_changed", on_edit);
            self.connections.add(&history, "version_changed", on_edit);
        }
        if let Some(step) = lightmap::command::from_arguments() {
            self.connections.add(&plugin.get_tree(), "process_frame", step);
        }
    }

    fn exit_tree(&mut self) {
        self.connections = Connections::default();
        if let Some((inspector, gizmos)) = self.plugins.take() {
            self.base_mut().remove_inspector_plugin(&inspector);
            self.base_mut().remove_node_3d_gizmo_plugin(&gizmos);
        }
    }

    /// A gizmo depends on much that has no signal, such as a body's mass.
    fn process(&mut self, _dt: f64) {
        let with_geometry = |node: Gd<Node>| Some((Handle::new(&node), geometry::of(&node)?));
        let selection = selection();
        self.overlay.cancel_unless_selected(&selection);
        let geometries: Vec<_> = selection.into_iter().filter_map(with_geometry).collect();
        if geometries != self.geometries {
            let drawn = geometries.iter().chain(&self.geometries).filter_map(|(node, _)| node.get()?.try_cast().ok());
            drawn.for_each(|mut node: Gd<Node3D>| node.update_gizmos());
            self.geometries = geometries;
            self.base().update_overlays();
        }
    }

    fn handles(&self, object: Gd<Object>) -> bool {
        object.is_class("WaterVolume2D") || object.is_class("WaterfallRoot")
    }

    fn forward_canvas_force_draw_over_viewport(&mut self, viewport: Option<Gd<Control>>) {
        viewport.into_iter().for_each(|mut viewport| overlay::draw(&mut viewport, &selection()));
    }

    fn forward_canvas_gui_input(&mut self, event: Option<Gd<InputEvent>>) -> bool {
        let mut overlay = std::mem::take(&mut self.overlay);
        let may_reenter = self.base_mut();
        let is_taken = event.is_some_and(|event| overlay.handle_input(event, &selection()));
        drop(may_reenter);
        self.overlay = overlay;
        is_taken
    }
}

#[godot_api]
impl IEditorInspectorPlugin for SetpieceInspector {
    fn can_handle(&self, object: Option<Gd<Object>>) -> bool {
        object.is_some_and(|object| object.is_class("Node"))
    }

    fn parse_begin(&mut self, object: Option<Gd<Object>>) {
        let Some(node) = object.and_then(|object| object.try_cast::<Node>().ok()) else { return };
        let panel = (SetpieceFloaterPanel::of(&node).or_else(|| SetpieceCutPanel::of(&node)))
            .or_else(|| lightmap::panel_of(&node));
        for panel in panel.into_iter().chain(SetpieceAnatomyPanel::of(&node)) {
            self.base_mut().add_custom_control(&panel);
        }
    }
}
