//! The text that holds a character's cuts and grafts. It names bones, so it outlasts a change to their order.

mod cuts;
mod error;
mod pose;
mod record;
pub(crate) mod text;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use cuts::SavedStep;
pub use cuts::{SavedPlaneCut, SavedSever, SavedWound};
pub use error::SaveError;
pub use pose::SavedPose;
pub use record::{Change, PieceId, Record, SavedBlast, Severing};
pub(crate) use record::{MAX_BURST_CUTS, SavedDivision, SavedSevering, is_drag};
use text::Format;
pub use text::MAX_BYTES;

use crate::piece::MAX_WOUNDS;
use crate::{Anatomy, CutSide, GraftOffset, Region, Step, Wound};

const FORMAT: Format = Format { name: "setpiece.dismemberment", version: 2 };
/// The most grafts in a save.
pub const MAX_GRAFTS: usize = 32;
/// The most cuts in a save, with those of its grafts and loose pieces.
pub const MAX_CUTS: usize = 512;
/// The most loose pieces in a save.
pub const MAX_LOOSE: usize = 64;
const LANDMARKS: usize = 12;
const SCENE_TYPES: [&str; 7] = ["tscn", "scn", "glb", "gltf", "fbx", "blend", "dae"];

/// The saved state of one character.
#[derive(Debug, Serialize, Deserialize)]
pub struct Save {
    /// Its cuts, wounds and grafts.
    pub character: SavedPiece,
    /// The damage that each limb has taken, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub damage: BTreeMap<String, f32>,
    /// How it lies, if it is limp.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub corpse: Option<SavedPose>,
    /// Whether that corpse sleeps. Awake, it would settle anew.
    #[serde(default, skip_serializing_if = "cuts::is_default")]
    pub asleep: bool,
    /// What has come off it and lies about, oldest first. `None` if that was not saved.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub loose: Option<Vec<SavedLoose>>,
}

/// A piece's cuts, wounds and grafts, with bones by name.
#[derive(Debug, Serialize, Deserialize)]
pub struct SavedPiece {
    /// The names of its rig's largest bones, which tell it from other rigs.
    rig: Vec<String>,
    cuts: Vec<SavedStep>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    wounds: Vec<SavedWound>,
    /// What is on its stumps.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub grafts: Vec<SavedGraft>,
}

/// A limb, as the cuts that make it from its donor.
#[derive(Debug, Serialize, Deserialize)]
pub struct SavedLimb {
    /// The character that it came from. `None` if the limb is the saved character's own.
    pub donor: Option<Donor>,
    /// The names of the meshes that it holds or wears. A game often hides some that its model has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub props: Vec<String>,
    /// Its own cuts and grafts.
    #[serde(rename = "limb")]
    pub piece: SavedPiece,
}

/// A limb that is on no character.
#[derive(Debug, Serialize, Deserialize)]
pub struct SavedLoose {
    /// What peers know it by.
    pub id: PieceId,
    /// The limb.
    #[serde(flatten)]
    pub limb: SavedLimb,
    /// How it lies.
    pub pose: SavedPose,
    /// That of its centre of mass, in m/s.
    pub velocity: [f32; 3],
    /// Whether it has got clear of the ragdoll and the pieces that it came from, and so collides with them.
    pub clear: bool,
    /// As [`Save::asleep`].
    pub asleep: bool,
    /// The seconds since it came off. The oldest are the first to go over the budget.
    pub age: f32,
    /// The seconds that it has left, or 0 for no limit.
    pub lifetime: f32,
    /// Whether it neither ages nor counts toward the budget.
    pub persistent: bool,
}

/// A limb on a stump.
#[derive(Debug, Serialize, Deserialize)]
pub struct SavedGraft {
    /// The name of the host's bone that it is on.
    pub stump: String,
    /// The factor from its model space to the host's.
    pub scale: f32,
    /// How the game has moved it from there.
    #[serde(default, skip_serializing_if = "GraftOffset::is_identity")]
    pub offset: GraftOffset,
    /// The limb.
    #[serde(flatten)]
    pub limb: SavedLimb,
}

/// Where a limb's character can be found again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Donor {
    /// Its scene file; empty if it has none.
    pub scene: String,
    /// The path of its skeleton in that scene.
    pub skeleton: String,
    /// The path of its skeleton in the tree; empty if that was gone.
    pub node: String,
}

impl Save {
    /// Its text. The error says why [`Self::read`] would refuse it.
    pub fn write(&self) -> Result<String, SaveError> {
        self.check()?;
        let text = text::write(FORMAT, self);
        Self::read(&text).map(|_| text)
    }

    /// Parses a text, and checks all that needs no rig.
    pub fn read(text: &str) -> Result<Self, SaveError> {
        let save: Self = text::read(FORMAT, text)?;
        save.check().map(|()| save)
    }

    fn check(&self) -> Result<(), SaveError> {
        let loose = self.loose.as_deref().unwrap_or_default();
        let is_sound = |it: &SavedLoose| {
            it.velocity.iter().all(|speed| speed.is_finite()) && it.lifetime >= 0.0 && it.age.is_finite()
        };
        if loose.len() > MAX_LOOSE {
            return Err(SaveError::TooComplex);
        }
        check_limbs(Some(&self.character), loose.iter().map(|loose| &loose.limb))?;
        if loose.iter().all(is_sound) { check_damage(&self.damage) } else { Err(SaveError::BadPose) }
    }
}

fn check_damage(damage: &BTreeMap<String, f32>) -> Result<(), SaveError> {
    if damage.values().all(|damage| damage.is_finite() && *damage >= 0.0) { Ok(()) } else { Err(SaveError::BadDamage) }
}

/// Checks a character and some limbs, with all their grafts.
fn check_limbs<'a>(
    character: Option<&'a SavedPiece>,
    limbs: impl IntoIterator<Item = &'a SavedLimb>,
) -> Result<(), SaveError> {
    let limbs = limbs.into_iter().map(|limb| (limb.donor.as_ref(), &limb.piece));
    let mut pending: Vec<_> = limbs.chain(character.map(|piece| (None, piece))).collect();
    let (mut grafts, mut cuts) = (0, 0);
    while let Some((donor, piece)) = pending.pop() {
        grafts += piece.grafts.len();
        cuts += piece.cuts.len();
        if let Some(Donor { scene, .. }) = donor.filter(|it| !it.scene.is_empty() && !is_scene_in_project(&it.scene)) {
            return Err(SaveError::ForeignScene(scene.clone()));
        }
        if grafts > MAX_GRAFTS || cuts > MAX_CUTS || piece.wounds.len() > MAX_WOUNDS {
            return Err(SaveError::TooComplex);
        }
        piece.grafts.iter().try_for_each(SavedGraft::check)?;
        pending.extend(piece.grafts.iter().map(|graft| (graft.limb.donor.as_ref(), &graft.limb.piece)));
    }
    Ok(())
}

impl SavedGraft {
    fn check(&self) -> Result<(), SaveError> {
        let frees = |step: &SavedStep| !matches!(step, SavedStep::Sever(cut) if cut.side == CutSide::Body);
        match self.limb.piece.cuts.iter().any(frees) && (1e-6..=1e6).contains(&self.scale) && self.offset.is_in_range()
        {
            true => Ok(()),
            false => Err(SaveError::BadGraft(self.stump.clone())),
        }
    }
}

/// Whether the path can lead only to a scene file under `res://`.
pub fn is_scene_in_project(path: &str) -> bool {
    let is_plain = |step: &str| {
        !step.trim_matches(['.', ' ']).is_empty() && !step.contains(|c: char| c.is_control() || "\\:".contains(c))
    };
    let has_scene_type =
        path.rsplit_once('.').is_some_and(|(_, end)| SCENE_TYPES.contains(&end.to_lowercase().as_str()));
    has_scene_type && path.strip_prefix("res://").is_some_and(|inside| inside.split('/').all(is_plain))
}

impl SavedPiece {
    /// The saved form of a region, with grafts that are already in theirs.
    pub fn new(region: &Region, wounds: &[Wound], anatomy: &Anatomy, grafts: Vec<SavedGraft>) -> Self {
        let mut bones = anatomy.order.clone();
        bones.sort_by(|&a, &b| anatomy.bones[b].hull.volume.total_cmp(&anatomy.bones[a].hull.volume));
        Self {
            rig: bones.iter().take(LANDMARKS).map(|&bone| anatomy.rig.names[bone].clone()).collect(),
            cuts: region.steps.iter().map(|step| SavedStep::new(step, anatomy)).collect(),
            wounds: wounds.iter().map(|wound| SavedWound::new(wound, anatomy)).collect(),
            grafts,
        }
    }

    /// Whether it was saved from this rig, or from one that has changed a little since.
    pub fn suits(&self, anatomy: &Anatomy) -> bool {
        let known = self.rig.iter().take(LANDMARKS).filter(|name| anatomy.rig.find(name).is_some()).count();
        known > 0 && 4 * known >= 3 * self.rig.len()
    }

    /// Its cuts in order.
    pub fn cuts(&self, anatomy: &Anatomy) -> Result<Vec<Step>, SaveError> {
        if !self.suits(anatomy) {
            return Err(SaveError::OtherRig(self.rig.clone()));
        }
        self.cuts.iter().map(|step| step.read(anatomy)).collect()
    }

    /// Its wounds, oldest first.
    pub fn wounds(&self, anatomy: &Anatomy) -> Result<Vec<Wound>, SaveError> {
        self.wounds.iter().map(|wound| wound.read(anatomy)).collect()
    }
}
