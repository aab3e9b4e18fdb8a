//! What a user says of a rig, which overrules what is worked out.

use std::hash::{Hash, Hasher};

use glam::Vec3;

use super::{AngleRange, JointKind};

/// Directions are in model space, and zero where they are to be worked out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hints {
    /// The way that the rest pose faces.
    pub forward: Vec3,
    /// From its feet to its head, or on four legs to its back.
    pub up: Vec3,
    /// Of two for one bone, the later counts.
    pub joints: Vec<JointHint>,
}

/// What a user says of one joint.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct JointHint {
    /// The bone that turns about it.
    pub bone: usize,
    /// What it is.
    pub kind: Option<JointKind>,
    /// The way that the bone's far end moves as it bends.
    pub bend_direction: Vec3,
    /// Its range, with sideways positive away from the body.
    pub range: Option<AngleRange>,
}

impl Hash for Hints {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let bits = |vector: Vec3| vector.to_array().map(f32::to_bits);
        [self.forward, self.up].map(bits).hash(state);
        for JointHint { bone, kind, bend_direction, range } in &self.joints {
            (bone, kind, bits(*bend_direction), range.map(|range| [range.lower, range.upper].map(bits))).hash(state);
        }
    }
}
