//! The gizmos of water volumes, of the roots of waterfalls, and of what drives a boat.

use std::f32::consts::TAU;

use glam::{Affine3A, Vec2, Vec3, vec3};

use crate::handle::{GizmoHandle, HandleKind, Properties};

/// What the editor draws for one node.
#[derive(Default, PartialEq)]
pub struct GizmoGeometry {
    /// The ends of each line.
    pub lines: Vec<[Vec3; 2]>,
    /// The points that can be dragged.
    pub handles: Vec<GizmoHandle>,
}

impl GizmoGeometry {
    /// A box that hangs from `transform`, with handles for its `size` and its `current`.
    pub fn volume_3d(transform: Affine3A, read: Properties) -> Self {
        let (mut gizmo, size) = (Self::default(), read("size"));
        gizmo.add_box(transform, vec3(-0.5, -1.0, -0.5) * size, size);
        for (axis, component) in
            [(Vec3::X, 0), (Vec3::NEG_X, 0), (Vec3::NEG_Y * 2.0, 1), (Vec3::Z, 2), (Vec3::NEG_Z, 2)]
        {
            let kind = HandleKind::Length { axis: axis / 2.0, component };
            gizmo.handles.push(GizmoHandle::new(read, "size", transform, kind));
        }
        // Clear of the gizmo that moves the node.
        let start = Affine3A::from_translation(transform.transform_point3(vec3(-0.25, 0.0, 0.25) * size));
        let kind = HandleKind::Velocity { lookahead: 2.0, is_horizontal: true };
        gizmo.add_arrow(GizmoHandle::new(read, "current", start, kind));
        gizmo
    }

    /// The same for a rectangle, in pixels with y down.
    pub fn volume_2d(transform: Affine3A, read: Properties) -> Self {
        let (mut gizmo, size) = (Self::default(), read("size"));
        gizmo.add_box(transform, Vec3::NEG_X * size / 2.0, size);
        for (axis, component) in [(Vec3::X / 2.0, 0), (Vec3::NEG_X / 2.0, 0), (Vec3::Y, 1)] {
            gizmo.handles.push(GizmoHandle::new(read, "size", transform, HandleKind::Length { axis, component }));
        }
        let start = Affine3A::from_translation(transform.transform_point3(vec3(-0.25, 0.5, 0.0) * size));
        let kind = HandleKind::Velocity { lookahead: 1.0, is_horizontal: false };
        gizmo.add_arrow(GizmoHandle::new(read, "current", start, kind));
        gizmo
    }

    /// A line along the x of an unscaled `frame`, with handles for its `width` and its `initial_velocity`.
    pub fn emitter_3d(frame: Affine3A, read: Properties) -> Self {
        Self::emitter(frame, read, Vec3::X, Vec3::NEG_Y * 0.3)
    }

    /// The same in pixels, with the line across the velocity.
    pub fn emitter_2d(frame: Affine3A, read: Properties) -> Self {
        Self::emitter(frame, read, read("initial_velocity").normalize_or(Vec3::Y).cross(Vec3::Z), Vec3::Y * 48.0)
    }

    /// A disc of its `radius` in an unscaled `frame`, and a line the way that it pushes.
    pub fn propeller(frame: Affine3A, read: Properties) -> Self {
        let radius = read("radius").x;
        let rim = |step: u8| (Vec2::from_angle(TAU * f32::from(step) / 24.0) * radius).extend(0.0);
        let tip = Vec3::NEG_Z * 3.0 * radius;
        let arrow = [Vec3::ZERO, vec3(0.4, 0.0, -2.3) * radius, vec3(-0.4, 0.0, -2.3) * radius].map(|end| [tip, end]);
        let lines = (0..24).map(|step| [rim(step), rim(step + 1)]).chain(arrow);
        let handle = GizmoHandle::new(read, "radius", frame, HandleKind::Length { axis: Vec3::Y, component: 0 });
        Self { lines: lines.map(|ends| ends.map(|end| frame.transform_point3(end))).collect(), handles: vec![handle] }
    }

    /// A blade of its `area`, turned by its `angle`.
    pub fn rudder(frame: Affine3A, read: Properties) -> Self {
        let (mut gizmo, size) = (Self::default(), vec3(0.0, 1.5, 1.0) * (read("area").x / 1.5).sqrt());
        gizmo.add_box(frame * Affine3A::from_rotation_y(-read("angle").x), -size / 2.0, size);
        gizmo
    }

    /// With no velocity its handle is at `rest_point`, where it is not in the way of moving the node.
    fn emitter(frame: Affine3A, read: Properties, across: Vec3, rest_point: Vec3) -> Self {
        let ends = [0.5, -0.5].map(|half| HandleKind::Length { axis: across * half, component: 0 });
        let ends = ends.map(|kind| GizmoHandle::new(read, "width", frame, kind));
        let mut gizmo = Self { lines: vec![ends.map(|end| end.position())], handles: ends.into() };
        let kind = HandleKind::Velocity { lookahead: 0.5, is_horizontal: false };
        let aim = GizmoHandle::new(read, "initial_velocity", frame, kind);
        gizmo.add_arrow(if aim.point == Vec3::ZERO { GizmoHandle { point: rest_point, ..aim } } else { aim });
        gizmo
    }

    fn add_box(&mut self, transform: Affine3A, corner: Vec3, size: Vec3) {
        for axis in 0..3 {
            let [along, one, other] = [0, 1, 2].map(|shift| Vec3::AXES[(axis + shift) % 3] * size);
            for start in [Vec3::ZERO, one, other, one + other].map(|offset| corner + offset) {
                let edge = [start, start + along].map(|end| transform.transform_point3(end));
                self.lines.extend((along != Vec3::ZERO && !self.lines.contains(&edge)).then_some(edge));
            }
        }
    }

    fn add_arrow(&mut self, handle: GizmoHandle) {
        let (tail, tip) = (Vec3::from(handle.frame.translation), handle.position());
        let back = 0.2 * (tail - tip);
        let is_flat =
            tail.z == 0.0 && tip.z == 0.0 && matches!(handle.kind, HandleKind::Velocity { is_horizontal: false, .. });
        let barb = back.cross(if is_flat { Vec3::Z } else { Vec3::Y }).normalize_or(Vec3::X) * back.length() / 2.0;
        if tail != tip {
            self.lines.extend([tail, tip + back + barb, tip + back - barb].map(|end| [tip, end]));
        }
        self.handles.push(handle);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(property: &str) -> Vec3 {
        match property {
            "size" => vec3(4.0, 2.0, 6.0),
            "width" => Vec3::X * 3.0,
            _ => vec3(1.0, -2.0, 0.5),
        }
    }

    #[test]
    fn a_ray_through_a_handle_leaves_its_value_alone() {
        let transform = Affine3A::from_translation(vec3(5.0, 1.0, -2.0)) * Affine3A::from_rotation_y(0.7);
        let gizmos = [GizmoGeometry::volume_3d(transform, &read), GizmoGeometry::emitter_3d(transform, &read)];
        for handle in gizmos.iter().flat_map(|gizmo| &gizmo.handles) {
            let (value, direction) = (read(handle.property), vec3(2.0, -3.0, 6.0) / 7.0);
            let dragged = handle.drag(value, 0.01, handle.position() - 9.0 * direction, direction, direction);
            assert_eq!(dragged, Some(value), "{}", handle.property);
        }
    }

    #[test]
    fn a_box_has_twelve_edges_and_a_rectangle_four() {
        let still = |size: Vec3| move |property: &str| if property == "size" { size } else { Vec3::ZERO };
        assert_eq!(GizmoGeometry::volume_3d(Affine3A::IDENTITY, &still(Vec3::ONE)).lines.len(), 12);
        assert_eq!(GizmoGeometry::volume_2d(Affine3A::IDENTITY, &still(vec3(8.0, 2.0, 0.0))).lines.len(), 4);
    }

    #[test]
    fn a_ray_along_the_plane_of_a_velocity_gives_none() {
        let aim = GizmoGeometry::emitter_3d(Affine3A::IDENTITY, &read).handles[2];
        assert_eq!(aim.drag(Vec3::ONE, 0.01, Vec3::Z, Vec3::X, Vec3::NEG_Z), None);
    }
}
