//! The cuts that make a piece's meshes from the whole ones.

use std::sync::Arc;

use glam::Vec3;

use super::division::PosedPlane;
use crate::{Cut, CutSide};

/// One cut in a piece's history.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// A cut of one limb, and the side of it that the piece is.
    Sever(Cut, CutSide),
    /// A cut through everything, and for each of its anchors whether the piece has that group.
    Divide(Arc<PlaneCut>, Vec<bool>),
    /// All that was left has come off.
    Vanish,
}

/// A cut along a plane through a whole piece, in a form that holds in any pose.
#[derive(Clone, Debug, PartialEq)]
pub struct PlaneCut {
    /// Where it runs.
    pub plane: PosedPlane,
    /// One for each solid part that it makes.
    pub anchors: Vec<Anchor>,
}

/// Names one solid part of a [`PlaneCut`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Anchor {
    /// The limb's side is the one that the plane's normal points to.
    pub side: CutSide,
    /// The middle of its box, in model space.
    pub center: Vec3,
}
