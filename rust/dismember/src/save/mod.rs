//! The text that holds a character's cuts and grafts. It names bones, so it outlasts a change to their order.

mod error;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec4;
use serde::{Deserialize, Serialize};

pub use error::SaveError;

use crate::cutting::SkinnedPlane;
use crate::{Anatomy, BonePoint, Cut, CutSide, GraftOffset, Region};

const FORMAT: &str = "setpiece.dismemberment";
const VERSION: u32 = 2;
/// The longest text that is read.
pub const MAX_BYTES: usize = 1 << 20;
/// The most grafts in a save.
pub const MAX_GRAFTS: usize = 32;
/// The most cuts in a save, with those of its grafts.
pub const MAX_CUTS: usize = 512;
const LANDMARKS: usize = 12;
const SCENE_TYPES: [&str; 7] = ["tscn", "scn", "glb", "gltf", "fbx", "blend", "dae"];

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    /// Godot's JSON turns 1 into 1.0.
    version: serde_json::Number,
}

/// The saved state of one character.
#[derive(Debug, Serialize, Deserialize)]
pub struct Save {
    /// Its cuts and grafts.
    pub character: SavedPiece,
    /// The damage that each limb has taken, by name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub damage: BTreeMap<String, f32>,
}

/// A piece's cuts and grafts, with bones by name.
#[derive(Debug, Serialize, Deserialize)]
pub struct SavedPiece {
    /// The names of its rig's largest bones, which tell it from other rigs.
    rig: Vec<String>,
    cuts: Vec<SavedCut>,
    /// What is on its stumps.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub grafts: Vec<SavedGraft>,
}

/// A graft, as the cuts that make it from its donor.
#[derive(Debug, Serialize, Deserialize)]
pub struct SavedGraft {
    /// The name of the host's bone that it is on.
    pub stump: String,
    /// The character that it came from. `None` if the limb is the saved character's own.
    pub donor: Option<Donor>,
    /// The factor from its model space to the host's.
    pub scale: f32,
    /// How the game has moved it from there.
    #[serde(default, skip_serializing_if = "GraftOffset::is_identity")]
    pub offset: GraftOffset,
    /// The names of the meshes that it holds or wears. A game often hides some that its model has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub props: Vec<String>,
    /// Its own cuts and grafts.
    pub limb: SavedPiece,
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

#[derive(Debug, Serialize, Deserialize)]
struct SavedCut {
    bone: String,
    along: f32,
    side: CutSide,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    blade: Option<SavedBlade>,
}

#[derive(Debug, Serialize, Deserialize)]
struct SavedBlade {
    planes: Vec<(String, [f32; 4])>,
    crossed: Vec<String>,
    spared: Vec<String>,
}

impl Save {
    /// Its text. The error says why [`Self::read`] would refuse it.
    pub fn write(&self) -> Result<String, SaveError> {
        #[derive(Serialize)]
        struct Text<'a> {
            #[serde(flatten)]
            header: Header,
            #[serde(flatten)]
            save: &'a Save,
        }
        let text = Text { header: Header { format: FORMAT.into(), version: VERSION.into() }, save: self };
        let text = serde_json::to_string(&text).map_err(|error| SaveError::Unreadable(error.to_string()))?;
        Self::read(&text).map(|_| text)
    }

    /// Parses a text, and checks all that needs no rig.
    pub fn read(text: &str) -> Result<Self, SaveError> {
        if text.len() > MAX_BYTES {
            return Err(SaveError::TooLong(MAX_BYTES));
        }
        if text.trim().is_empty() {
            return Err(SaveError::Empty);
        }
        let unreadable = |error: serde_json::Error| match error.is_eof() {
            true => SaveError::Truncated,
            false => SaveError::Unreadable(error.to_string()),
        };
        let Header { format, version } = serde_json::from_str(text).map_err(unreadable)?;
        let version = version.as_f64().unwrap_or_default();
        if format != FORMAT || version < 1.0 {
            return Err(SaveError::OtherFormat);
        }
        if version > VERSION.into() {
            return Err(SaveError::NewerVersion { found: version, known: VERSION });
        }
        let save: Self = serde_json::from_str(text).map_err(unreadable)?;
        let mut pending = vec![&save.character];
        let (mut grafts, mut cuts) = (0, 0);
        while let Some(piece) = pending.pop() {
            grafts += piece.grafts.len();
            cuts += piece.cuts.len();
            piece.grafts.iter().try_for_each(SavedGraft::check)?;
            pending.extend(piece.grafts.iter().map(|graft| &graft.limb));
        }
        if grafts > MAX_GRAFTS || cuts > MAX_CUTS {
            return Err(SaveError::TooComplex { max_grafts: MAX_GRAFTS, max_cuts: MAX_CUTS });
        }
        match save.damage.values().all(|damage| damage.is_finite() && *damage >= 0.0) {
            true => Ok(save),
            false => Err(SaveError::BadDamage),
        }
    }
}

impl SavedGraft {
    fn check(&self) -> Result<(), SaveError> {
        let is_limb = self.limb.cuts.iter().any(|cut| cut.side == CutSide::Limb);
        if !(is_limb && (1e-6..=1e6).contains(&self.scale) && self.offset.is_in_range()) {
            return Err(SaveError::BadGraft(self.stump.clone()));
        }
        match &self.donor {
            Some(Donor { scene, .. }) if !scene.is_empty() && !is_scene_in_project(scene) => {
                Err(SaveError::ForeignScene(scene.clone()))
            }
            _ => Ok(()),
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
    pub fn new(region: &Region, anatomy: &Anatomy, grafts: Vec<SavedGraft>) -> Self {
        let name = |&bone: &usize| anatomy.rig.names[bone].clone();
        let mut bones = anatomy.order.clone();
        bones.sort_by(|&a, &b| anatomy.bones[b].hull.volume.total_cmp(&anatomy.bones[a].hull.volume));
        let cuts = region.faces.iter().map(|face| SavedCut {
            bone: name(&face.cut.location.bone),
            along: face.cut.location.along,
            side: face.side,
            blade: face.cut.skinned_plane.as_ref().map(|blade| SavedBlade {
                planes: blade.planes.iter().map(|(bone, plane)| (name(bone), plane.to_array())).collect(),
                crossed: blade.crossed.iter().map(name).collect(),
                spared: blade.spared.iter().map(name).collect(),
            }),
        });
        Self { rig: bones.iter().take(LANDMARKS).map(name).collect(), cuts: cuts.collect(), grafts }
    }

    /// Whether it was saved from this rig, or from one that has changed a little since.
    pub fn suits(&self, anatomy: &Anatomy) -> bool {
        let known = self.rig.iter().take(LANDMARKS).filter(|name| anatomy.rig.find(name).is_some()).count();
        known > 0 && 4 * known >= 3 * self.rig.len()
    }

    /// Its cuts in order, each with the side that is kept.
    pub fn cuts(&self, anatomy: &Anatomy) -> Result<Vec<(Cut, CutSide)>, SaveError> {
        if !self.suits(anatomy) {
            return Err(SaveError::OtherRig(self.rig.clone()));
        }
        let find = |name: &String| anatomy.rig.find(name).ok_or_else(|| SaveError::UnknownBone(name.clone()));
        let read = |saved: &SavedCut| {
            let location = BonePoint { bone: find(&saved.bone)?, along: saved.along };
            let read_blade = |blade: &SavedBlade| -> Result<_, SaveError> {
                let planes = blade.planes.iter().map(|(name, plane)| Ok((find(name)?, Vec4::from_array(*plane))));
                Ok(Arc::new(SkinnedPlane {
                    planes: planes.collect::<Result<_, _>>()?,
                    crossed: blade.crossed.iter().map(find).collect::<Result<_, _>>()?,
                    spared: blade.spared.iter().map(find).collect::<Result<_, _>>()?,
                }))
            };
            let blade = saved.blade.as_ref().map(read_blade).transpose()?;
            let is_sound = |blade: &Arc<SkinnedPlane>| {
                blade.planes.iter().all(|(_, plane)| plane.is_finite() && plane.abs().max_element() < 1e15)
                    && blade.planes.len().max(blade.crossed.len()).max(blade.spared.len()) <= anatomy.bones.len()
                    && (location.along == 0.0 || blade.crossed.iter().all(|&bone| !anatomy.bones[bone].is_root))
            };
            match (0.0..1.0).contains(&location.along)
                && !anatomy.bones[location.bone].is_root
                && blade.iter().all(is_sound)
            {
                true => Ok((Cut { location, skinned_plane: blade }, saved.side)),
                false => Err(SaveError::BadCut(saved.bone.clone())),
            }
        };
        self.cuts.iter().map(read).collect()
    }
}
