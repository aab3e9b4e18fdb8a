use std::sync::Arc;

use super::SkinnedPlane;
use crate::{Anatomy, BonePoint};

/// Where a limb is parted from the body.
#[derive(Clone, Debug, PartialEq)]
pub struct Cut {
    /// Where it crosses the bone.
    pub location: BonePoint,
    /// Its plane. With none, the cut is square to the bone, or at a joint follows the skin's weights.
    pub(crate) skinned_plane: Option<Arc<SkinnedPlane>>,
}

impl Cut {
    /// A cut that is square to the bone, or at its joint follows the skin's weights.
    pub fn square(location: BonePoint) -> Self {
        Self { location, skinned_plane: None }
    }

    /// Whether it is a [natural](Self::natural) cut at a joint. A slice never lies quite at one.
    pub(crate) fn is_joint_plane(&self) -> bool {
        self.location.along == 0.0 && self.skinned_plane.is_some()
    }

    /// Whether the point `other` leaves with the limb that this cut frees. A branch that starts above
    /// the cut stays, as a thumb does when the fingers go.
    pub fn detaches(&self, other: BonePoint, anatomy: &Anatomy) -> bool {
        let BonePoint { bone, along } = self.location;
        if anatomy.owner(other.bone) == bone {
            return other.along >= along;
        }
        let mut lineage = anatomy.lineage(other.bone);
        let Some(branch) = lineage.clone().find(|&above| anatomy.bones[above].parent == Some(bone)) else {
            return false;
        };
        match &self.skinned_plane {
            Some(skinned_plane) => !lineage.any(|above| skinned_plane.spared.contains(&above)),
            None => anatomy.bones[branch].branch_at >= along,
        }
    }
}
