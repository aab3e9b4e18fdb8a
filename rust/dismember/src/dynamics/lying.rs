//! How a posed body lies on the ground.

use glam::{Affine3A, Quat, Vec3};

use crate::{Anatomy, Region};

/// Measures poses of one character, whose space has `up` away from the ground.
#[derive(Clone)]
pub struct Lying {
    /// The unit vector away from the ground.
    pub up: Vec3,
    /// The bone that the rest hangs from.
    pub(super) root: usize,
    /// Those that it still has, or has a graft for, and that have flesh.
    pub(super) bones: Vec<usize>,
}

impl Lying {
    /// `is_grafted` says whether a graft stands in for a bone.
    pub fn new(anatomy: &Anatomy, region: &Region, up: Vec3, is_grafted: impl Fn(usize) -> bool) -> Self {
        let is_there = |&bone: &usize| region.fraction_of(bone, anatomy) > 0.5 || is_grafted(bone);
        let bones = (0..anatomy.bones.len()).filter(|&bone| anatomy.bones[bone].has_flesh()).filter(is_there).collect();
        Self { up, root: region.root_bone(anatomy), bones }
    }

    /// Where its hips are.
    pub fn hips(&self, pose: &[Affine3A]) -> Vec3 {
        pose[self.root].translation.into()
    }

    /// The height of its lowest flesh.
    pub fn lowest(&self, anatomy: &Anatomy, pose: &[Affine3A]) -> f32 {
        self.lowest_of(anatomy, pose, |_| true).min(self.hips(pose).dot(self.up))
    }

    /// The height of the lowest flesh of some bones.
    pub(super) fn lowest_of(&self, anatomy: &Anatomy, pose: &[Affine3A], is_counted: impl Fn(usize) -> bool) -> f32 {
        let of_bone = |&bone: &usize| {
            let matrix = anatomy.skinning_matrix(pose, bone);
            let (up, base) = (matrix.matrix3.transpose() * self.up, Vec3::from(matrix.translation).dot(self.up));
            anatomy.bones[bone].hull.corners.iter().map(|corner| corner.dot(up) + base).fold(f32::MAX, f32::min)
        };
        self.bones.iter().filter(|&&bone| is_counted(bone)).map(of_bone).fold(f32::MAX, f32::min)
    }

    /// The height that the whole character would stand on, with the limbs that it has lost.
    pub fn floor(&self, anatomy: &Anatomy, pose: &[Affine3A]) -> f32 {
        Self::new(anatomy, &Region::default(), self.up, |_| false).lowest(anatomy, pose)
    }

    /// Whether its belly is turned more to the sky than to the ground.
    pub fn is_face_up(&self, anatomy: &Anatomy, pose: &[Affine3A]) -> bool {
        let [up, forward] = self.trunk_axes(anatomy, pose);
        (if anatomy.plan.is_upright { forward } else { -up }).dot(self.up) > 0.0
    }

    /// The way that it would face on getting up. A person rises toward the head from the belly, and toward the feet
    /// from the back. One with no legs crawls toward the head.
    pub fn heading(&self, anatomy: &Anatomy, pose: &[Affine3A]) -> Vec3 {
        self.heading_toward(anatomy, pose, self.sits_up(anatomy, pose))
    }

    /// The turn that lays `pose` as `lying` lies, head to head, whichever side of each is up.
    pub(super) fn alignment(&self, anatomy: &Anatomy, pose: &[Affine3A], lying: &[Affine3A]) -> Quat {
        let is_to_feet = self.sits_up(anatomy, lying);
        let [from, to] = [pose, lying].map(|it| self.heading_toward(anatomy, it, is_to_feet));
        self.turn(from, to)
    }

    fn sits_up(&self, anatomy: &Anatomy, pose: &[Affine3A]) -> bool {
        self.is_face_up(anatomy, pose) && anatomy.plan.legs.iter().any(|leg| self.bones.contains(&leg.root))
    }

    fn heading_toward(&self, anatomy: &Anatomy, pose: &[Affine3A], is_to_feet: bool) -> Vec3 {
        let [up, forward] = self.trunk_axes(anatomy, pose);
        let heading = match anatomy.plan.is_upright {
            true => {
                let along = if is_to_feet { -up } else { up };
                forward * up.dot(self.up).max(0.0) + along * (1.0 - up.dot(self.up).abs())
            }
            false => forward,
        };
        let level = |direction: Vec3| direction.reject_from_normalized(self.up).try_normalize();
        level(heading).or(level(forward)).unwrap_or_else(|| self.up.any_orthonormal_vector())
    }

    /// The turn about the vertical from one level direction to another.
    pub fn turn(&self, from: Vec3, to: Vec3) -> Quat {
        Quat::from_axis_angle(self.up, from.cross(to).dot(self.up).atan2(from.dot(to)))
    }

    /// The up and forward of its hips and chest together.
    fn trunk_axes(&self, anatomy: &Anatomy, pose: &[Affine3A]) -> [Vec3; 2] {
        let chest = anatomy.plan.spine.last().copied().filter(|chest| self.bones.contains(chest)).unwrap_or(self.root);
        [anatomy.plan.up(), anatomy.plan.forward()].map(|axis| {
            let of = |bone: usize| anatomy.skinning_matrix(pose, bone).transform_vector3(axis).normalize_or_zero();
            (of(self.root) + of(chest)).normalize_or_zero()
        })
    }
}
