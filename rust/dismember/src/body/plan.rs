//! What is known of a rig's body.

use glam::{Quat, Vec3};

use super::Joint;

/// An arm or a leg.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limb {
    /// The bone that it branches off with: a collarbone, or else [`Self::root`].
    pub branch: usize,
    /// The thigh or upper arm.
    pub root: usize,
    /// The shin or forearm.
    pub hinge: Option<usize>,
    /// The foot or hand.
    pub end: Option<usize>,
}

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
