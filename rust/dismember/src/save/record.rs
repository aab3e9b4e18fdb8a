//! The short text that has a peer make one change.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::cuts::is_default;
use super::text::{self, Format};
use super::{MAX_GRAFTS, SaveError, SavedLimb, SavedPlaneCut, SavedSever, SavedWound, check_damage, check_limbs};
use crate::GraftOffset;

const FORMAT: Format = Format { name: "setpiece.change", version: 1 };
/// The most cuts in one burst.
pub(crate) const MAX_BURST_CUTS: usize = 12;

/// What a loose piece is known by on all peers.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PieceId(String);

impl PieceId {
    /// One that no other process will make.
    pub fn random() -> Self {
        Self(std::iter::repeat_with(fastrand::alphanumeric).take(10).collect())
    }

    /// That of one of the pieces of the cut that has this one.
    pub fn nth(&self, index: usize) -> Self {
        Self(format!("{:.32}.{index}", self.0))
    }
}

/// One change to a character, or to a piece that has come off it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Record {
    /// The loose piece that is changed; `None` for the character.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub piece: Option<PieceId>,
    /// What happens to it.
    pub change: Change,
}

/// What a [`Record`] does.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "each variant names its fields")]
pub enum Change {
    /// The `cuts` free pieces that go by `id`, and a `blast` throws them.
    Cut {
        id: PieceId,
        cuts: Severing,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        blast: Option<SavedBlast>,
    },
    /// A `wound` on the piece, or on the `graft` that these stumps lead to.
    Wound {
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        graft: Vec<String>,
        wound: SavedWound,
    },
    /// The loose piece `id` goes on a `stump`. A peer that lacks it makes the `limb` anew.
    Attach { id: PieceId, stump: String, limb: SavedLimb },
    /// The graft on a `stump` gets an `offset`.
    Offset { stump: String, offset: GraftOffset },
    /// The damage that each limb has now taken.
    Damage(BTreeMap<String, f32>),
    /// The character is whole again.
    Restore,
}

/// The cuts of one call.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Severing {
    /// Those of single limbs, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) limbs: Vec<SavedSevering>,
    /// Or else those along a plane, through the piece and its grafts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) planes: Vec<SavedDivision>,
    /// The velocity that the blade gives to the pieces.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) drag: [f32; 3],
    /// Whether what is left then comes off too.
    #[serde(default, rename = "all", skip_serializing_if = "is_default")]
    pub(crate) is_total: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SavedSevering {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub graft: Vec<String>,
    /// `None` if the graft comes off whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cut: Option<SavedSever>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct SavedDivision {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub graft: Vec<String>,
    pub cut: SavedPlaneCut,
    /// For each of the cut's parts, its piece. The first stays.
    #[serde(deserialize_with = "text::indices")]
    pub pieces: Vec<usize>,
}

/// What throws the pieces of a burst, in global axes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SavedBlast {
    /// Its middle, from the root bone of what bursts.
    pub offset: [f32; 3],
    /// The impulse that the pieces share, away from there.
    pub outward: f32,
    /// One that they share in a single direction.
    pub push: [f32; 3],
}

/// Whether a blade could have given this velocity.
pub(crate) fn is_drag(velocity: [f32; 3]) -> bool {
    glam::Vec3::from(velocity).length() < 10.0
}

impl Record {
    /// Its text.
    pub fn write(&self) -> String {
        text::write(FORMAT, self)
    }

    /// Parses a text, and checks all that needs no rig.
    pub fn read(text: &str) -> Result<Self, SaveError> {
        let record: Self = text::read(FORMAT, text)?;
        match &record.change {
            Change::Cut { cuts, blast, .. } => {
                let is_finite =
                    |it: &SavedBlast| it.offset.iter().chain(&it.push).chain([&it.outward]).all(|x| x.abs() < 1e15);
                let is_sound = |it: &SavedDivision| it.cut.suits(&it.pieces);
                let is_short = cuts.limbs.len() <= MAX_BURST_CUTS && cuts.planes.len() <= MAX_GRAFTS + 1;
                if !(is_short && is_drag(cuts.drag) && cuts.planes.iter().all(is_sound) && blast.iter().all(is_finite))
                {
                    return Err(SaveError::BadPlaneCut);
                }
            }
            Change::Attach { limb, .. } => check_limbs(None, [limb])?,
            Change::Offset { stump, offset } if !offset.is_in_range() => {
                return Err(SaveError::BadGraft(stump.clone()));
            }
            Change::Damage(damage) => check_damage(damage)?,
            _ => {}
        }
        Ok(record)
    }
}
