//! Cuts and wounds with bones by name.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use serde::{Deserialize, Serialize};

use super::SaveError;
use crate::cutting::{Placement, SkinnedPlane};
use crate::{Anatomy, Anchor, BonePoint, Cut, CutSide, MAX_GROUPS, MAX_PIECES, PlaneCut, PosedPlane, Step, Wound};

type NamedPlanes = Vec<(String, [f32; 4])>;

#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum SavedStep {
    Sever(SavedSever),
    Divide { cut: SavedPlaneCut, kept: Vec<bool> },
    Vanish { gone: bool },
}

/// A cut of one limb, with the side that is kept.
#[derive(Debug, Serialize, Deserialize)]
pub struct SavedSever {
    bone: String,
    along: f32,
    pub(super) side: CutSide,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    blade: Option<SavedBlade>,
}

#[derive(Debug, Serialize, Deserialize)]
struct SavedBlade {
    planes: NamedPlanes,
    crossed: Vec<String>,
    spared: Vec<String>,
}

/// A cut through everything.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SavedPlaneCut {
    plane: [f32; 4],
    size: f32,
    bones: Vec<(String, SavedPlacement)>,
    parts: Vec<(CutSide, [f32; 3])>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
enum SavedPlacement {
    Beside(CutSide),
    Posed([serde_json::Number; 12]),
}

/// A wound.
#[derive(Debug, Serialize, Deserialize)]
pub struct SavedWound {
    bone: String,
    position: [f32; 3],
    normal: [f32; 3],
    radius: f32,
    #[serde(default, skip_serializing_if = "is_default")]
    slash: [f32; 3],
    #[serde(default, skip_serializing_if = "is_default")]
    prop: bool,
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

pub(super) fn find(name: &str, anatomy: &Anatomy) -> Result<usize, SaveError> {
    anatomy.rig.find(name).ok_or_else(|| SaveError::UnknownBone(name.into()))
}

fn name_planes(planes: &[(usize, Vec4)], anatomy: &Anatomy) -> NamedPlanes {
    planes.iter().map(|&(bone, plane)| (anatomy.rig.names[bone].clone(), plane.to_array())).collect()
}

fn read_planes(planes: &NamedPlanes, anatomy: &Anatomy) -> Result<Vec<(usize, Vec4)>, SaveError> {
    let read = |(index, (name, plane)): (usize, &(String, [f32; 4]))| {
        let (bone, plane) = (find(name, anatomy)?, Vec4::from_array(*plane));
        let is_sound = plane.is_finite() && plane.abs().max_element() < 1e15 && index < anatomy.bones.len();
        if is_sound { Ok((bone, plane)) } else { Err(SaveError::BadCut(name.clone())) }
    };
    planes.iter().enumerate().map(read).collect()
}

impl SavedStep {
    pub fn new(step: &Step, anatomy: &Anatomy) -> Self {
        match step {
            Step::Sever(cut, side) => Self::Sever(SavedSever::new(cut, *side, anatomy)),
            Step::Divide(cut, kept) => Self::Divide { cut: SavedPlaneCut::new(cut, anatomy), kept: kept.clone() },
            Step::Vanish => Self::Vanish { gone: true },
        }
    }

    pub fn read(&self, anatomy: &Anatomy) -> Result<Step, SaveError> {
        match self {
            Self::Sever(cut) => cut.read(anatomy).map(|(cut, side)| Step::Sever(cut, side)),
            Self::Divide { cut, kept } if kept.len() == cut.parts.len() && kept.contains(&true) => {
                Ok(Step::Divide(Arc::new(cut.read(anatomy)?), kept.clone()))
            }
            Self::Divide { .. } => Err(SaveError::BadPlaneCut),
            Self::Vanish { .. } => Ok(Step::Vanish),
        }
    }
}

impl SavedSever {
    pub(crate) fn new(cut: &Cut, side: CutSide, anatomy: &Anatomy) -> Self {
        let name = |&bone: &usize| anatomy.rig.names[bone].clone();
        let blade = cut.skinned_plane.as_ref().map(|blade| SavedBlade {
            planes: name_planes(&blade.planes, anatomy),
            crossed: blade.crossed.iter().map(name).collect(),
            spared: blade.spared.iter().map(name).collect(),
        });
        Self { bone: name(&cut.location.bone), along: cut.location.along, side, blade }
    }

    pub(crate) fn read(&self, anatomy: &Anatomy) -> Result<(Cut, CutSide), SaveError> {
        let location = BonePoint { bone: find(&self.bone, anatomy)?, along: self.along };
        let bones = |names: &[String]| names.iter().map(|name| find(name, anatomy)).collect::<Result<_, _>>();
        let read_blade = |blade: &SavedBlade| -> Result<_, SaveError> {
            let planes = read_planes(&blade.planes, anatomy)?;
            Ok(Arc::new(SkinnedPlane { planes, crossed: bones(&blade.crossed)?, spared: bones(&blade.spared)? }))
        };
        let blade = self.blade.as_ref().map(read_blade).transpose()?;
        let is_sound = |blade: &Arc<SkinnedPlane>| {
            blade.crossed.len().max(blade.spared.len()) <= anatomy.bones.len()
                && (location.along == 0.0 || blade.crossed.iter().all(|&bone| !anatomy.bones[bone].is_root))
        };
        match (0.0..1.0).contains(&location.along)
            && !anatomy.bones[location.bone].is_root
            && blade.iter().all(is_sound)
        {
            true => Ok((Cut { location, skinned_plane: blade }, self.side)),
            false => Err(SaveError::BadCut(self.bone.clone())),
        }
    }
}

impl SavedPlaneCut {
    /// The saved form of a cut.
    pub fn new(PlaneCut { plane, anchors }: &PlaneCut, anatomy: &Anatomy) -> Self {
        let saved = |&(bone, placement): &(usize, Placement)| {
            let placement = match placement {
                Placement::Beside(side) => SavedPlacement::Beside(side),
                Placement::Posed(numbers) => SavedPlacement::Posed(numbers.map(Into::into)),
            };
            (anatomy.rig.names[bone].clone(), placement)
        };
        let parts = anchors.iter().map(|anchor| (anchor.side, anchor.center.to_array())).collect();
        Self { plane: plane.plane.into(), size: plane.size, bones: plane.bones.iter().map(saved).collect(), parts }
    }

    /// Whether `pieces` has a number for each of its solid parts, and none over the limit.
    pub(crate) fn suits(&self, pieces: &[usize]) -> bool {
        pieces.len() == self.parts.len() && pieces.iter().all(|&piece| piece < MAX_PIECES)
    }

    /// The cut, if it suits the rig.
    pub fn read(&self, anatomy: &Anatomy) -> Result<PlaneCut, SaveError> {
        let anchors: Vec<Anchor> =
            self.parts.iter().map(|&(side, center)| Anchor { side, center: center.into() }).collect();
        let plane = Vec4::from(self.plane);
        let is_sound = (2..=MAX_GROUPS).contains(&anchors.len())
            && anchors.iter().all(|anchor| anchor.center.length_squared().is_finite())
            && plane.length() < 1e12
            && (1e-9..1e9).contains(&self.size)
            && self.bones.len() <= anatomy.bones.len();
        if !is_sound {
            return Err(SaveError::BadPlaneCut);
        }
        let read = |(name, placement): &(String, SavedPlacement)| {
            let placement = match placement {
                SavedPlacement::Beside(side) => Placement::Beside(*side),
                SavedPlacement::Posed(numbers) => {
                    Placement::Posed(numbers.each_ref().map(|it| it.as_f64().unwrap_or(0.0) as i32))
                }
            };
            Ok((find(name, anatomy)?, placement))
        };
        let bones = self.bones.iter().map(read).collect::<Result<_, _>>()?;
        Ok(PlaneCut { plane: PosedPlane { plane, size: self.size, bones }, anchors })
    }
}

impl SavedWound {
    pub(crate) fn new(wound: &Wound, anatomy: &Anatomy) -> Self {
        Self {
            bone: anatomy.rig.names[wound.bone].clone(),
            position: wound.position.into(),
            normal: wound.normal.into(),
            radius: wound.radius,
            slash: wound.slash.into(),
            prop: wound.is_on_prop,
        }
    }

    pub(crate) fn read(&self, anatomy: &Anatomy) -> Result<Wound, SaveError> {
        let [position, normal, slash] = [self.position, self.normal, self.slash].map(Vec3::from);
        let wound = Wound {
            bone: find(&self.bone, anatomy)?,
            position,
            normal,
            slash,
            radius: self.radius,
            is_on_prop: self.prop,
        };
        if wound.is_sound(anatomy) { Ok(wound) } else { Err(SaveError::BadWound) }
    }
}
