//! Shows gizmos in the 3D view.

use glam::Vec3;
use godot::classes::{Camera3D, EditorNode3DGizmo, EditorNode3DGizmoPlugin, IEditorNode3DGizmoPlugin};
use godot::prelude::*;
use setpiece_gizmo::{GizmoGeometry, GizmoHandle};

use super::geometry::{self, COLOR};
use super::{floater_panel, selection, undo};
use crate::util::convert::{ToEngine, ToGlam};
use crate::util::nodes::Handle;

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorNode3DGizmoPlugin)]
pub struct SetpieceGizmos {
    /// As it was when the drag began, so that it stays in one plane. The gizmo's own node may be freed meanwhile.
    dragged: Option<(Handle<Node>, GizmoHandle)>,
    base: Base<EditorNode3DGizmoPlugin>,
}

type Gizmo = Option<Gd<EditorNode3DGizmo>>;

impl SetpieceGizmos {
    fn find_handle(&self, gizmo: Gizmo, index: i32) -> Option<(Gd<Node>, GizmoHandle)> {
        if let Some((node, handle)) = self.dragged {
            return Some((node.get()?, handle));
        }
        let node = gizmo?.get_node_3d()?.upcast();
        let handle = *geometry::of(&node)?.handles.get(index as usize)?;
        Some((node, handle))
    }

    pub fn new() -> Gd<Self> {
        let mut plugin = Self::new_gd();
        plugin.create_material_ex("lines", COLOR).on_top(true).done();
        plugin.create_handle_material("handles");
        plugin
    }
}

#[godot_api]
impl IEditorNode3DGizmoPlugin for SetpieceGizmos {
    fn get_gizmo_name(&self) -> GString {
        "Setpiece".into()
    }

    fn has_gizmo(&self, node: Option<Gd<Node3D>>) -> bool {
        node.is_some_and(|node| {
            ["WaterVolume", "WaterfallRoot3D", "Floater", "WaterPropeller", "WaterRudder", "WaterDryZone"]
                .iter()
                .any(|class| node.is_class(*class))
        })
    }

    fn redraw(&mut self, gizmo: Gizmo) {
        let Some((mut gizmo, node)) = gizmo.and_then(|gizmo| Some((gizmo.clone(), gizmo.get_node_3d()?))) else {
            return;
        };
        gizmo.clear();
        let (to_node, node) = (node.get_global_transform().to_glam().inverse(), node.upcast());
        let is_floater = floater_panel::is_floater(&node);
        let is_shown = !is_floater || selection().contains(&node);
        let Some(GizmoGeometry { lines, handles }) = is_shown.then(|| geometry::of(&node)).flatten() else {
            return;
        };
        let local = |point: Vec3| to_node.transform_point3(point).to_engine();
        let ends: PackedVector3Array = lines.into_iter().flatten().map(local).collect();
        let material = |name: &str| self.base().get_material_ex(name).gizmo(&gizmo).done();
        let (line_material, handle_material) = (material("lines"), material("handles"));
        if !ends.is_empty() {
            gizmo.add_lines(&ends, line_material.as_ref());
        }
        if !handles.is_empty() {
            gizmo.add_collision_segments(&ends);
            let points = handles.iter().map(|handle| local(handle.position())).collect();
            gizmo.add_handles(&points, handle_material.as_ref(), &PackedInt32Array::new());
        }
    }

    fn get_handle_name(&self, gizmo: Gizmo, index: i32, _secondary: bool) -> GString {
        self.find_handle(gizmo, index).map(|(_, handle)| handle.property.into()).unwrap_or_default()
    }

    fn get_handle_value(&self, gizmo: Gizmo, index: i32, _secondary: bool) -> Variant {
        self.find_handle(gizmo, index).map(|(node, handle)| node.get(handle.property)).unwrap_or_default()
    }

    fn begin_handle_action(&mut self, gizmo: Gizmo, index: i32, _secondary: bool) {
        self.dragged = None;
        self.dragged = self.find_handle(gizmo, index).map(|(node, handle)| (Handle::new(&node), handle));
    }

    fn set_handle(&mut self, gizmo: Gizmo, index: i32, _secondary: bool, camera: Option<Gd<Camera3D>>, at: Vector2) {
        if let Some(((mut node, handle), camera)) = self.find_handle(gizmo, index).zip(camera) {
            let _may_reenter = self.base_mut();
            let (ray_origin, ray_direction) =
                (camera.project_ray_origin(at).to_glam(), camera.project_ray_normal(at).to_glam());
            geometry::drag(&handle, &mut node, ray_origin, ray_direction, -camera.get_global_basis().col_c().to_glam());
        }
    }

    fn commit_handle(&mut self, _gizmo: Gizmo, _index: i32, _secondary: bool, before: Variant, is_cancelled: bool) {
        if let Some((Some(node), handle)) = self.dragged.take().map(|(node, handle)| (node.get(), handle)) {
            let _may_reenter = self.base_mut();
            undo::end_drag(node, handle.property, &before, is_cancelled);
        }
    }
}
