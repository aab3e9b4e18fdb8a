//! What the editor draws for a node, in 2D or 3D: lines and handles, in the world. In 2D, z is 0.

use glam::{Affine3A, Mat3, Vec3};
use godot::classes::Shape3D;
use godot::prelude::*;
use setpiece_dismember::rigid;
use setpiece_gizmo::{GizmoGeometry, GizmoHandle};

use super::floater_panel;
use crate::util::convert::{ToEngine, ToGlam, unscaled};
use crate::util::nodes;

/// Dragged values are rounded to this, in metres and in pixels.
const STEP_3D: f32 = 0.01;
const STEP_2D: f32 = 1.0;
pub const COLOR: Color = Color::from_rgb(1.0, 0.8, 0.25);

fn transform_of(node: &Gd<Node>) -> Option<Affine3A> {
    let transform = match_class! { node.clone(),
        node @ Node3D => nodes::transform_3d(&node).to_glam(),
        node @ Node2D => {
            let flat = nodes::transform_2d(&node).to_glam();
            Affine3A::from_mat3_translation(Mat3::from_mat2(flat.matrix2), flat.translation.extend(0.0))
        },
        _ => return None,
    };
    transform.inverse().is_finite().then_some(transform)
}

/// The gizmo of a node. `None` for one that has none.
pub fn of(node: &Gd<Node>) -> Option<GizmoGeometry> {
    let make: fn(&Gd<Node>, Affine3A) -> GizmoGeometry = match node.get_class().to_string().as_str() {
        "WaterVolume" if node.get("river_path").booleanize() => |_, _| GizmoGeometry::default(),
        "WaterVolume" => |node, transform| GizmoGeometry::volume_3d(transform, &reader(node)),
        "WaterVolume2D" => |node, transform| GizmoGeometry::volume_2d(transform, &reader(node)),
        "WaterfallRoot3D" => |node, transform| GizmoGeometry::emitter_3d(unscaled(transform), &reader(node)),
        "WaterfallRoot" => |node, transform| GizmoGeometry::emitter_2d(rigid(transform), &reader(node)),
        "Floater" | "Floater2D" => {
            |node, _| GizmoGeometry { lines: floater_panel::waterline(node), handles: Vec::new() }
        }
        "WaterPropeller" => |node, transform| GizmoGeometry::propeller(unscaled(transform), &reader(node)),
        "WaterRudder" => |node, transform| GizmoGeometry::rudder(unscaled(transform), &reader(node)),
        "WaterDryZone" => |node, transform| GizmoGeometry { lines: outline(node, transform), handles: Vec::new() },
        _ => return None,
    };
    Some(transform_of(node).map(|transform| make(node, transform)).unwrap_or_default())
}

/// Moves a handle as near as it can go to a ray, in a view that faces `forward`. All three are global.
pub fn drag(handle: &GizmoHandle, node: &mut Node, ray_origin: Vec3, ray_direction: Vec3, forward: Vec3) {
    let old = node.get(handle.property);
    let step = if node.is_class("Node2D") { STEP_2D } else { STEP_3D };
    let Some(value) = handle.drag(as_vector(&old), step, ray_origin, ray_direction, forward) else { return };
    let new = match old.get_type() {
        VariantType::VECTOR3 => value.to_engine().to_variant(),
        VariantType::VECTOR2 => value.truncate().to_engine().to_variant(),
        _ => value.x.to_variant(),
    };
    node.set(handle.property, &new);
}

/// The edges of a node's `shape`.
fn outline(node: &Node, transform: Affine3A) -> Vec<[Vec3; 2]> {
    let mesh = node.get("shape").try_to::<Gd<Shape3D>>().ok().and_then(|shape| shape.get_debug_mesh());
    let arrays = mesh.filter(|mesh| mesh.get_surface_count() > 0).map(|mesh| mesh.surface_get_arrays(0));
    let ends: PackedVector3Array = arrays.and_then(|arrays| arrays.get(0)?.try_to().ok()).unwrap_or_default();
    ends.as_slice()
        .as_chunks()
        .0
        .iter()
        .map(|ends: &[Vector3; 2]| ends.map(|end| transform.transform_point3(end.to_glam())))
        .collect()
}

fn reader(node: &Node) -> impl Fn(&str) -> Vec3 {
    |property| as_vector(&node.get(property))
}

/// A number or a vector, as three components. A number is taken as x.
fn as_vector(value: &Variant) -> Vec3 {
    (value.try_to::<Vector3>().map(ToGlam::to_glam))
        .or_else(|_| value.try_to::<Vector2>().map(|flat| flat.to_glam().extend(0.0)))
        .unwrap_or_else(|_| Vec3::X * value.try_to::<f32>().unwrap_or_default())
}
