//! The place where a body gets up: the slope of the ground, and the walls beside it.

use std::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec3, Vec3A};

use super::Lying;
use crate::{Anatomy, rotation_about};

/// The number of rays that look for walls.
const WALL_RAYS: u8 = 8;
/// Those run so far above the ground, and the slope is measured so far from the hips, in heights of the hips.
const WALL_HEIGHT: f32 = 0.4;
const SLOPE_SPAN: f32 = 0.7;
/// A steeper rise over run is a wall or a drop, and no slope.
const MAX_GRADIENT: f32 = 0.9;

/// Planes are a point and a unit normal, in world space.
#[derive(Default)]
pub struct Site {
    slope: Option<[Vec3; 2]>,
    walls: Vec<[Vec3; 2]>,
}

impl Site {
    /// Looks round `hips`, which stand `height` high. `cast` gives the point and the normal that a ray meets.
    pub fn survey(hips: Vec3, up: Vec3, height: f32, cast: impl Fn([Vec3; 2]) -> Option<[Vec3; 2]>) -> Self {
        let Some([center, _]) = cast([hips, hips - up * height]) else { return Self::default() };
        let (first, second) = up.any_orthonormal_pair();
        let span = SLOPE_SPAN * height;
        let rise = |way: Vec3| {
            let above = center + way * span + up * MAX_GRADIENT * span;
            let [point, _] = cast([above, above - up * 2.0 * MAX_GRADIENT * span])?;
            Some((point - center).dot(up) / span)
        };
        let gradient = |way: Vec3| match (rise(way), rise(-way)) {
            (Some(ahead), Some(behind)) => way * (ahead - behind) / 2.0,
            (ahead, behind) => way * ahead.or(behind.map(|rise| -rise)).unwrap_or(0.0),
        };
        let normal = (up - gradient(first) - gradient(second)).normalize();

        let (eye, mut walls) = (center + normal * WALL_HEIGHT * height, Vec::<[Vec3; 2]>::new());
        for ray in 0..WALL_RAYS {
            let way = Quat::from_axis_angle(normal, TAU * f32::from(ray) / f32::from(WALL_RAYS))
                * normal.any_orthonormal_vector();
            if let Some(wall) = cast([eye, eye + way * 1.3 * height]).filter(|wall| wall[1].dot(up).abs() < 0.5)
                && walls.iter().all(|known| known[1].dot(wall[1]) < 0.95)
            {
                walls.push(wall);
            }
        }
        Self { slope: Some([center, normal]), walls }
    }

    /// A fraction of the turn that lays level ground on the slope. `from_world` leads to the space that it is in.
    pub(super) fn tilt(&self, from_world: Affine3A, up: Vec3, fraction: f32) -> Affine3A {
        self.slope.map_or(Affine3A::IDENTITY, |slope| {
            let [point, normal] = transformed(slope, from_world, up);
            rotation_about(point, Quat::IDENTITY.slerp(Quat::from_rotation_arc(up, normal), fraction))
        })
    }

    /// How far to move the second pose so that it is no deeper in a wall than the first.
    pub(super) fn clearing(
        &self,
        anatomy: &Anatomy,
        ground: &Lying,
        poses: [&[Affine3A]; 2],
        from_world: Affine3A,
    ) -> Vec3A {
        let push = |&wall: &[Vec3; 2]| {
            let [point, normal] = transformed(wall, from_world, ground.up);
            let across = Lying { up: normal, ..ground.clone() };
            let [before, now] = poses.map(|pose| across.lowest(anatomy, pose));
            normal.reject_from_normalized(ground.up) * (before.min(point.dot(normal)) - now).max(0.0)
        };
        self.walls.iter().map(push).sum::<Vec3>().into()
    }
}

fn transformed([point, normal]: [Vec3; 2], by: Affine3A, fallback: Vec3) -> [Vec3; 2] {
    [by.transform_point3(point), (by.matrix3.inverse().transpose() * normal).normalize_or(fallback)]
}
