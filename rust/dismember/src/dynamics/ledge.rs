//! A thing that a body lies partly on, such as a crate under its chest. It draws back off that as it gets up.

use glam::{Affine3A, Quat, Vec3};

use super::Lying;
use super::reach::{joints_of, reach};
use super::site::{Clearing, transformed};
use crate::posing::translate;
use crate::{Anatomy, rotation_about, rotation_of, smoothstep};

/// A surface that is this far above the ground is a ledge, in heights of the hips.
const MIN_RISE: f32 = 0.2;
/// A bone that is no higher above it lies on it, in the same unit.
const MAX_GAP: f32 = 0.3;
/// A bone passes from its top to its side over this distance, in the same unit.
const MARGIN: f32 = 0.12;
/// A body that slides off it leans by no more in a pass, in radians.
const MAX_LEAN: f32 = 0.5;

pub(super) struct Ledge {
    /// A point on the edge of its top, and the normal of its side, in world space.
    pub edge: [Vec3; 2],
    /// Those that lie on it.
    pub bones: Vec<usize>,
}

impl Ledge {
    /// `floor` is the plane that it gets up on, with its hips `height` high. `centers` has the middle of each bone.
    pub fn find(
        centers: impl Iterator<Item = (usize, Vec3)>,
        [floor, up]: [Vec3; 2],
        height: f32,
        cast: impl Fn([Vec3; 2]) -> Option<[Vec3; 2]>,
    ) -> Option<Self> {
        let rise = |point: Vec3| (point - floor).dot(up);
        let tops: Vec<(usize, Vec3)> = (centers.filter(|&(_, center)| rise(center) > MIN_RISE * height))
            .filter_map(|(bone, center)| Some((bone, cast([center, center - up * MAX_GAP * height])?[0])))
            .filter(|&(_, top)| rise(top) > MIN_RISE * height)
            .collect();
        let nearest = tops.iter().map(|it| it.1).min_by(|a, b| a.distance(floor).total_cmp(&b.distance(floor)))?;
        let way = (nearest - floor).reject_from_normalized(up).try_normalize()?;
        let eye = floor + up * 0.9 * rise(nearest);
        let face = cast([eye, eye + way * 2.0 * height]).filter(|face| face[1].dot(way) < -0.3);
        let [point, normal] = face.unwrap_or([floor.midpoint(nearest), -way]);
        let edge = [point + up * (rise(nearest) - rise(point)), normal.reject_from_normalized(up).normalize()];
        Some(Self { edge, bones: tops.into_iter().map(|it| it.0).collect() })
    }

    /// Draws `pose` back until what is lower than the top is beside it, and holds up what lay on it meanwhile.
    pub fn clear(&self, anatomy: &Anatomy, ground: &Lying, lying: &[Affine3A], pose: &mut [Affine3A], by: Clearing) {
        let [edge, normal] = transformed(self.edge, by.from_world, ground.up);
        let (plan, across, margin) = (&anatomy.plan, Lying { up: normal, ..ground.clone() }, MARGIN * by.height);
        // How far a bone is past the side, and under the top.
        let depths = |pose: &[Affine3A], bone: usize| {
            [&across, ground].map(|way| edge.dot(way.up) - way.lowest_of(anatomy, pose, |it| it == bone))
        };
        let push = |pose: &[Affine3A], bone: usize| {
            let ([before, _], [past, under]) = (depths(lying, bone), depths(pose, bone));
            // The edge counts as bevelled, or a bone that sinks far from it would throw the body back.
            (past - before.max(0.0) * (1.0 - by.retreat)).min(2.0 * under)
        };
        let is_in_arm = |bone: usize| plan.arms.iter().any(|arm| anatomy.is_in_limb(bone, arm.root));
        let distance = by.push(pose, |pose| {
            ground.bones.iter().filter(|&&bone| !is_in_arm(bone)).map(|&bone| push(pose, bone)).fold(0.0, f32::max)
        });
        translate(pose, normal.reject_from_normalized(ground.up) * distance);

        let lift = |pose: &[Affine3A], is_counted: &dyn Fn(usize) -> bool| {
            let of_bone = |&bone: &usize| {
                let ([_, before], [past, under]) = (depths(lying, bone), depths(pose, bone));
                (under - before.max(0.0) * (1.0 - smoothstep(3.0 * by.retreat))) * smoothstep(past / margin)
            };
            let lifts = ground.bones.iter().filter(|&&bone| is_counted(bone)).map(of_bone);
            ground.up * lifts.fold(0.0, f32::max) * by.strength
        };
        let limbs = || plan.legs.iter().chain(&plan.arms);
        let is_trunk = |bone: usize| !limbs().any(|limb| anatomy.is_in_limb(bone, limb.root));
        let is_borne = |bone: usize| is_trunk(bone) && self.bones.contains(&bone);
        // Leaning shortens the lever, so it takes a second pass.
        for _ in (0..2).filter(|_| by.slides) {
            let joints = ground.bones.iter().map(|&bone| Vec3::from(pose[bone].translation));
            let foot = joints.max_by(|a, b| a.dot(normal).total_cmp(&b.dot(normal))).unwrap_or(edge);
            let lean = lift(pose, &is_borne).length().atan2((foot - edge).dot(normal)).min(MAX_LEAN);
            let turn = rotation_about(foot, Quat::from_scaled_axis(ground.up.cross(normal) * lean));
            pose.iter_mut().for_each(|bone| *bone = turn * *bone);
        }
        translate(pose, lift(pose, &is_borne));
        for limb in limbs() {
            let is_held = |bone: usize| is_in_arm(bone) || self.bones.contains(&bone);
            let shift = lift(pose, &|bone| is_held(bone) && anatomy.is_in_limb(bone, limb.hinge.unwrap_or(limb.root)));
            if shift != Vec3::ZERO {
                let level = limb.end.map(|end| rotation_of(pose[end]));
                reach(anatomy, pose, limb, joints_of(anatomy, pose, limb)[2] + shift, level);
            }
        }
    }
}
