//! The place where a body gets up: the slope of the ground, the walls beside it, and a ledge that it lies on.

use std::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec3};

use super::Lying;
use super::ledge::Ledge;
use crate::posing::translate;
use crate::{Anatomy, rotation_about};

/// The number of rays that look for walls.
const WALL_RAYS: u8 = 8;
/// Those run so far above the ground, and the slope is measured so far from the hips, in heights of the hips.
const WALL_HEIGHT: f32 = 0.3;
const SLOPE_SPAN: f32 = 0.7;
/// A steeper rise over run is a wall or a drop, and no slope.
const MAX_GRADIENT: f32 = 0.9;

/// Planes are a point and a unit normal, in world space.
#[derive(Default)]
pub(super) struct Site {
    slope: Option<[Vec3; 2]>,
    walls: Vec<[Vec3; 2]>,
    ledge: Option<Ledge>,
}

impl Site {
    /// Looks round a `pose` in world space, which gets up at `center` and has its hips `height` high then. `cast` gives
    /// the point and the normal that a ray meets.
    pub fn survey(
        anatomy: &Anatomy,
        ground: &Lying,
        pose: &[Affine3A],
        center: Vec3,
        height: f32,
        cast: impl Fn([Vec3; 2]) -> Option<[Vec3; 2]>,
    ) -> Self {
        let up = ground.up;
        let (first, second) = up.any_orthonormal_pair();
        let span = SLOPE_SPAN * height;
        let rise = |way: Vec3| {
            let above = center + way * span + up * MAX_GRADIENT * span;
            let [point, _] = cast([above, above - up * 2.0 * MAX_GRADIENT * span])?;
            Some((point - center).dot(up) / span)
        };
        let gradient = |way: Vec3| match (rise(way), rise(-way)) {
            // A rise on one side alone is a thing on the ground.
            (Some(ahead), Some(behind)) if (ahead + behind).abs() > 0.5 * MAX_GRADIENT => {
                way * ahead.clamp((-behind).min(0.0), (-behind).max(0.0))
            }
            (Some(ahead), Some(behind)) => way * (ahead - behind) / 2.0,
            (ahead, behind) => way * ahead.or(behind.map(|rise| -rise)).unwrap_or(0.0),
        };
        let normal = (up - gradient(first) - gradient(second)).normalize();

        let middle = |&bone: &usize| {
            (bone, anatomy.skinning_matrix(pose, bone).transform_point3(anatomy.bones[bone].hull.center))
        };
        let ledge = Ledge::find(ground.bones.iter().map(middle), [center, normal], height, &cast);
        let (eye, mut walls) = (center + normal * WALL_HEIGHT * height, Vec::<[Vec3; 2]>::new());
        for ray in 0..WALL_RAYS {
            let way = Quat::from_axis_angle(normal, TAU * f32::from(ray) / f32::from(WALL_RAYS))
                * normal.any_orthonormal_vector();
            if let Some(wall) = cast([eye, eye + way * 1.3 * height]).filter(|wall| wall[1].dot(up).abs() < 0.5)
                && walls.iter().chain(ledge.as_ref().map(|it| &it.edge)).all(|known| known[1].dot(wall[1]) < 0.95)
            {
                walls.push(wall);
            }
        }
        Self { slope: Some([center, normal]), walls, ledge }
    }

    /// The height of the ground that it gets up on, in the space that `from_world` leads to.
    pub fn level(&self, from_world: Affine3A, up: Vec3) -> Option<f32> {
        self.slope.map(|[point, _]| from_world.transform_point3(point).dot(up))
    }

    /// The bones that lie on a ledge.
    pub fn bones_on_ledge(&self) -> &[usize] {
        self.ledge.as_ref().map_or(&[], |ledge| &ledge.bones)
    }

    /// A fraction of the turn that lays level ground on the slope. `from_world` leads to the space that it is in.
    pub fn tilt(&self, from_world: Affine3A, up: Vec3, fraction: f32) -> Affine3A {
        self.slope.map_or(Affine3A::IDENTITY, |slope| {
            let [point, normal] = transformed(slope, from_world, up);
            rotation_about(point, Quat::IDENTITY.slerp(Quat::from_rotation_arc(up, normal), fraction))
        })
    }

    /// Moves `pose` so that it is no deeper in a wall than `lying` is, and draws it back off a ledge.
    pub fn clear(&self, anatomy: &Anatomy, ground: &Lying, lying: &[Affine3A], pose: &mut [Affine3A], by: Clearing) {
        let push = |&wall: &[Vec3; 2]| {
            let [point, normal] = transformed(wall, by.from_world, ground.up);
            let across = Lying { up: normal, ..ground.clone() };
            let allowed = across.lowest(anatomy, lying).min(point.dot(normal));
            normal.reject_from_normalized(ground.up) * by.push(pose, |pose| allowed - across.lowest(anatomy, pose))
        };
        translate(pose, self.walls.iter().map(push).sum());
        if let Some(ledge) = &self.ledge {
            ledge.clear(anatomy, ground, lying, pose, by);
        }
    }
}

/// How a pose is kept clear of a [`Site`] at one moment.
#[derive(Clone, Copy)]
pub(super) struct Clearing<'a> {
    /// The pose that it will end in.
    pub animated: &'a [Affine3A],
    /// Leads to the space of the pose.
    pub from_world: Affine3A,
    /// That of the hips when they stand, in that space.
    pub height: f32,
    /// How far it has drawn back off a ledge, from 0 to 1.
    pub retreat: f32,
    /// Whether it comes off that lying, with its far end on the ground.
    pub slides: bool,
    /// From 1 while it is down to 0 once it is at the animation's place.
    pub strength: f32,
}

impl Clearing<'_> {
    /// How far `pose` is pushed out of a thing that it is in by `depth`. It may end as deep as the animation is.
    pub fn push(&self, pose: &[Affine3A], depth: impl Fn(&[Affine3A]) -> f32) -> f32 {
        (depth(pose) - depth(self.animated).max(0.0) * (1.0 - self.strength)).max(0.0)
    }
}

pub(super) fn transformed([point, normal]: [Vec3; 2], by: Affine3A, fallback: Vec3) -> [Vec3; 2] {
    [by.transform_point3(point), (by.matrix3.inverse().transpose() * normal).normalize_or(fallback)]
}
