use std::sync::Arc;

use super::Blade;
use crate::{Anatomy, Place};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Body,
    Limb,
}

/// Where a limb is parted from the body.
#[derive(Clone, Debug, PartialEq)]
pub struct Cut {
    pub place: Place,
    /// With none, the cut is square to the bone, or at a joint follows the skin's weights.
    pub(crate) blade: Option<Arc<Blade>>,
}

impl Cut {
    pub fn square(place: Place) -> Self {
        Self { place, blade: None }
    }

    /// Whether the place `other` leaves with the limb that this cut frees. A branch that starts above
    /// the cut stays, as a thumb does when the fingers go.
    pub fn takes(&self, other: Place, anatomy: &Anatomy) -> bool {
        let Place { bone, along } = self.place;
        if anatomy.owner(other.bone) == bone {
            return other.along >= along;
        }
        let mut lineage = anatomy.lineage(other.bone);
        let Some(branch) = lineage.clone().find(|&above| anatomy.bones[above].parent == Some(bone)) else {
            return false;
        };
        match &self.blade {
            Some(blade) => !lineage.any(|above| blade.spared.contains(&above)),
            None => anatomy.bones[branch].seat >= along,
        }
    }
}
