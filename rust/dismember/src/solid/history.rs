//! The texts that have a peer or a saved game cut a solid in the same way.

use glam::{Affine3A, Quat, Vec3};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Solid, SolidPiece};
use crate::save::text::{self, Format};
use crate::save::{MAX_CUTS, PieceId, SaveError, SavedPlaneCut, is_drag};

const CHANGE: Format = Format { name: "setpiece.prop_change", version: 1 };
const SAVE: Format = Format { name: "setpiece.prop", version: 1 };

/// One cut of a solid, or of one of its pieces.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SolidChange {
    /// The piece that is cut; `None` for the first body.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub piece: Option<PieceId>,
    /// What the new pieces go by.
    pub id: PieceId,
    /// The cut.
    pub cut: SavedPlaneCut,
    /// For each of the cut's parts, its piece. The first stays.
    #[serde(deserialize_with = "text::indices")]
    pub pieces: Vec<usize>,
}

/// All cuts of a solid, and where its pieces lie.
#[derive(Debug, Serialize, Deserialize)]
pub struct SolidSave {
    /// In order.
    pub cuts: Vec<SolidChange>,
    /// Each body that is left, with its global position and rotation.
    bodies: Vec<(Option<PieceId>, [f32; 3], [f32; 4])>,
}

/// One change that a peer is to make.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "change", rename_all = "lowercase")]
pub enum SolidRecord {
    /// A cut.
    Cut {
        /// What is cut, and how.
        cut: SolidChange,
        /// The velocity that the blade gives to the new pieces.
        drag: [f32; 3],
    },
    /// The first body is whole again, and the others are gone.
    Restore,
}

impl SolidRecord {
    /// Its text.
    pub fn write(&self) -> String {
        text::write(CHANGE, self)
    }

    /// Parses a text, and checks all that needs no mesh.
    pub fn read(text: &str) -> Result<Self, SaveError> {
        match text::read(CHANGE, text)? {
            Self::Cut { drag, .. } if !is_drag(drag) => Err(SaveError::BadPlaneCut),
            Self::Cut { cut, drag } => cut.check().map(|()| Self::Cut { cut, drag }),
            Self::Restore => Ok(Self::Restore),
        }
    }
}

impl SolidChange {
    fn check(&self) -> Result<(), SaveError> {
        if self.cut.suits(&self.pieces) { Ok(()) } else { Err(SaveError::BadPlaneCut) }
    }
}

impl SolidSave {
    /// `bodies` has the transform of each that is left.
    pub fn new(cuts: Vec<SolidChange>, bodies: impl Iterator<Item = (Option<PieceId>, Affine3A)>) -> Self {
        let bodies = bodies.map(|(id, it)| (id, it.translation.to_array(), crate::rotation_of(it).to_array()));
        Self { cuts, bodies: bodies.collect() }
    }

    /// Its text. The error says why [`Self::read`] would refuse it.
    pub fn write(&self) -> Result<String, SaveError> {
        let text = text::write(SAVE, self);
        Self::read(&text).map(|_| text)
    }

    /// Parses a text, and checks all that needs no mesh.
    pub fn read(text: &str) -> Result<Self, SaveError> {
        let save: Self = text::read(SAVE, text)?;
        if save.cuts.len() > MAX_CUTS {
            return Err(SaveError::TooComplex);
        }
        save.cuts.iter().try_for_each(SolidChange::check)?;
        let is_sound = save
            .bodies
            .iter()
            .all(|&(_, at, turn)| Vec3::from(at).length() < 1e7 && Quat::from_array(turn).is_normalized());
        if is_sound { Ok(save) } else { Err(SaveError::BadPose) }
    }

    /// Cuts a whole solid, and returns the pieces that are left with their transforms. The first body's comes first.
    pub fn replay(&self, whole: Solid) -> Result<Vec<(Option<PieceId>, SolidPiece, Affine3A)>, SaveError> {
        let mut pieces: FxHashMap<Option<PieceId>, SolidPiece> = [(None, whole.measured())].into_iter().collect();
        for change in &self.cuts {
            let cut = pieces.get(&change.piece).ok_or(SaveError::NothingToCut)?.solid.repeat(change)?;
            let ids = [change.piece.clone()].into_iter().chain((1..).map(|index| Some(change.id.nth(index))));
            pieces.extend(ids.zip(cut));
        }
        let place = |(id, at, turn): &(Option<PieceId>, [f32; 3], [f32; 4])| {
            let transform = Affine3A::from_rotation_translation(Quat::from_array(*turn), Vec3::from(*at));
            Some((id.clone(), pieces.remove(id)?, transform))
        };
        let bodies: Option<Vec<_>> = self.bodies.iter().map(place).collect();
        bodies.filter(|bodies| bodies.first().is_some_and(|first| first.0.is_none())).ok_or(SaveError::BadPose)
    }
}
