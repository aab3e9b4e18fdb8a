//! Where a cut at each joint goes through the skin.

use crate::{Anatomy, BoundMesh};

/// Worked out once for each rig.
#[derive(Debug, Default)]
pub(crate) struct JointCuts;

impl JointCuts {
    pub fn new(_anatomy: &Anatomy, _bound_meshes: &[BoundMesh]) -> Self {
        Self
    }
}
