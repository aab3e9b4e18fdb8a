//! A rig's body plan: which way it faces, its limbs, and what each joint is.

mod diagram;
mod facing;
mod hints;
mod joint;
mod limbs;
mod ranges;
mod spine;

use glam::{Quat, Vec3};

pub use hints::{Hints, JointHint};
pub use joint::{AngleRange, Joint, JointKind, angles_of, rotation_from};
pub use limbs::Limb;

use crate::Anatomy;

/// A side of the body, as the character itself would name it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Side {
    /// Its left.
    Left,
    /// Its right.
    Right,
    /// The trunk, the head and the tail.
    #[default]
    Middle,
}

/// What a rig's bones are to its body. Directions are in model space, at rest.
#[derive(Clone, Debug, Default)]
pub struct BodyPlan {
    /// From the character's own axes, which are left, up and forward, to model space.
    pub axes: Quat,
    /// Whether Godot's humanoid bone names gave it.
    pub is_from_names: bool,
    /// Whether it stands as a person does, with its spine over two legs.
    pub is_upright: bool,
    /// The limbs that it stands on.
    pub legs: Vec<Limb>,
    /// Its other limbs.
    pub arms: Vec<Limb>,
    /// The bones from the hips to the neck.
    pub spine: Vec<usize>,
    /// The bones between the spine and the head.
    pub neck: Vec<usize>,
    /// The bone of the skull.
    pub head: Option<usize>,
    /// Each bone's side.
    pub sides: Vec<Side>,
    /// Each bone's joint with its parent.
    pub joints: Vec<Joint>,
}

impl BodyPlan {
    /// `anatomy` needs all but its plan.
    pub(crate) fn new(anatomy: &Anatomy) -> Self {
        let named = limbs::humanoid_pairs(anatomy);
        let is_from_names = named.is_some();
        let pairs = named.unwrap_or_else(|| limbs::mirrored_pairs(anatomy));
        let axes = facing::axes(anatomy, &pairs, is_from_names);
        let mut plan = Self { axes, is_from_names, sides: vec![Side::Middle; anatomy.bones.len()], ..Self::default() };
        limbs::assign(&mut plan, anatomy, &pairs);
        spine::assign(&mut plan, anatomy);
        plan.joints = ranges::joints(&plan, anatomy);
        plan
    }

    /// Toward its left hand.
    pub fn left(&self) -> Vec3 {
        self.axes * Vec3::X
    }

    /// Away from the ground that it stands on.
    pub fn up(&self) -> Vec3 {
        self.axes * Vec3::Y
    }

    /// The way that it faces.
    pub fn forward(&self) -> Vec3 {
        self.axes * Vec3::Z
    }
}
