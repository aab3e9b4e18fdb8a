//! How one body of a ragdoll is tied to its bones and to its parent.

use glam::{Affine3A, Quat, Vec3};

use crate::{AngleRange, rotation_from, rotation_of};

/// How fast a joint that started outside its range is brought into it, in rad/s.
const CLOSING_SPEED: f32 = 1.2;
/// A joint that runs into its limits more slowly, in rad/s, is left to the engine.
const MIN_STOPPED_SPIN: f32 = 1.0;

/// One body of a ragdoll. Its origin is at its joint.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    /// The body that it hangs from, which comes before it.
    pub parent: Option<usize>,
    /// Its first bone.
    pub bone: usize,
    /// Its origin in that bone's space.
    pub(crate) origin: Vec3,
    /// The bone that it turns with, and its rotation in that bone's axes.
    pub(crate) last_bone: (usize, Quat),
    /// Its joint's frame in its parent's space.
    pub frame: Affine3A,
    /// Its joint's frame in its own space.
    pub own_frame: Quat,
    /// Its joint's range. `None` for the first body, and for a joint that the rig's author has set up.
    pub range: Option<AngleRange>,
    /// The range for now, which also holds the pose that it started in.
    pub limits: AngleRange,
    /// The angles that slack muscles draw it to.
    pub(crate) relaxed: Option<Vec3>,
    /// Whether it is part of a leg.
    pub is_in_leg: bool,
    /// Whether its joint is a wrist.
    pub(crate) is_hand: bool,
}

impl Link {
    /// Where a pose of the rig would have the body.
    pub fn transform_in(&self, pose: &[Affine3A]) -> Affine3A {
        let rotation = rotation_of(pose[self.last_bone.0]) * self.last_bone.1;
        Affine3A::from_rotation_translation(rotation, pose[self.bone].transform_point3(self.origin))
    }

    /// Its strength, from that of each bone.
    pub fn strength(&self, of_bones: &[f32]) -> f32 {
        of_bones[self.bone].min(of_bones[self.last_bone.0])
    }

    /// The joint's angles, from the body's rotation in its parent's space.
    pub fn angles(&self, local: Quat) -> Vec3 {
        self.range.unwrap_or_default().angles_of(self.in_joint(local))
    }

    /// Whether its joint has no range to the sides.
    pub fn is_hinge(&self) -> bool {
        self.range.is_some_and(|range| range.lower.y == range.upper.y)
    }

    /// The inverse of [`Self::angles`].
    pub(super) fn rotation(&self, angles: Vec3) -> Quat {
        quat_of(self.frame) * rotation_from(angles) * self.own_frame.inverse()
    }

    /// The nearest rotation in its parent's space that is within `range`.
    pub(super) fn clamp(&self, local: Quat, range: AngleRange) -> Quat {
        quat_of(self.frame) * range.clamp(self.in_joint(local)) * self.own_frame.inverse()
    }

    /// The part of a spin in its parent's space that its limits allow in a step. `None` if they allow about all.
    pub(super) fn stopped_spin(&self, local: Quat, spin: Vec3, dt: f32) -> Option<Vec3> {
        let next = self.clamp(Quat::from_scaled_axis(spin * dt) * local, self.limits.including(self.angles(local)));
        Some(rotation_vector(next * local.inverse()) / dt).filter(|allowed| allowed.distance(spin) > MIN_STOPPED_SPIN)
    }

    /// Narrows its limits toward its range, as far as the joint has come and a little farther.
    pub(super) fn close_limits(&mut self, local: Quat, dt: f32) {
        let Some(range) = self.range else { return };
        let (needed, pushed) = (range.including(self.angles(local)), self.limits.widened(-CLOSING_SPEED * dt));
        self.limits = AngleRange {
            lower: needed.lower.max(pushed.lower).min(range.lower),
            upper: needed.upper.min(pushed.upper).max(range.upper),
        };
    }

    fn in_joint(&self, local: Quat) -> Quat {
        quat_of(self.frame).inverse() * local * self.own_frame
    }
}

/// The rotation of a transform that is known to be rigid.
pub(crate) fn quat_of(transform: Affine3A) -> Quat {
    Quat::from_mat3a(&transform.matrix3).normalize()
}

/// The rotation of each body in its parent's space; for the first, in the space of `transforms`.
pub(super) fn local_rotations(links: &[Link], transforms: &[Affine3A]) -> Vec<Quat> {
    let mut rotations: Vec<Quat> = transforms.iter().copied().map(quat_of).collect();
    for (index, link) in links.iter().enumerate().rev() {
        if let Some(parent) = link.parent {
            rotations[index] = rotations[parent].inverse() * rotations[index];
        }
    }
    rotations
}

/// A rotation's axis times its angle, the short way round.
pub(super) fn rotation_vector(rotation: Quat) -> Vec3 {
    (if rotation.w < 0.0 { -rotation } else { rotation }).to_scaled_axis()
}
