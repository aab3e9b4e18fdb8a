//! Where a cut at each joint goes through the skin.

use glam::Vec4;
use rustc_hash::FxHashMap;

use super::CutSide;
use crate::mesh::Shell;

/// Worked out once for each rig. A joint has none if no skin goes round it, as on a robot.
#[derive(Debug, Default)]
pub(crate) struct JointCuts(pub(super) Vec<Option<JointCut>>);

#[derive(Debug)]
pub(super) struct JointCut {
    /// In model space, and positive on the limb's side.
    pub plane: Vec4,
    /// The bones whose flesh it parts.
    pub crossed: Vec<usize>,
    /// How far down the bone the plane lies.
    pub along: f32,
    /// The shells near the joint, each with the side that it goes to whole, or `None` if the plane decides.
    pub shells: FxHashMap<Shell, Option<CutSide>>,
    /// Whether the plane cuts skin all round the bone.
    pub is_ring: bool,
}

impl JointCuts {
    pub(super) fn at(&self, bone: usize) -> Option<&JointCut> {
        self.0.get(bone)?.as_ref()
    }
}
