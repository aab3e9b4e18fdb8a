//! A piece's bones by name.
//!
//! A graft's bones are named `<stump>/<its own name>`. Godot allows no slash in a bone's name,
//! so these are unique, and they stay the same for as long as the graft is on that stump.

use super::{GraftPath, Piece, PieceError, PieceView};
use crate::BonePoint;

/// How many names an [`unknown_bone`] error suggests.
const MAX_SUGGESTIONS: usize = 6;

/// A bone of a piece or of one of its grafts.
#[derive(Clone, Debug, PartialEq)]
pub struct BoneAddress {
    /// The piece that has it.
    pub path: GraftPath,
    /// Its index in that piece's rig.
    pub bone: usize,
}

/// The error for a name that is not among `names`, which suggests the most similar.
pub fn unknown_bone(name: &str, mut names: Vec<String>) -> PieceError {
    let wanted = bigrams(name);
    // The Sørensen–Dice coefficient, less its constant factor.
    let similarity = |other: &str| {
        let other = bigrams(other);
        wanted.iter().filter(|pair| other.contains(pair)).count() as f32 / (wanted.len() + other.len()).max(1) as f32
    };
    names.sort_by(|a, b| similarity(b).total_cmp(&similarity(a)));
    names.truncate(MAX_SUGGESTIONS);
    PieceError::UnknownBone { name: name.into(), nearest: names }
}

/// Each two neighbouring letters of a name, in lower case. Only its start counts.
fn bigrams(name: &str) -> Vec<(char, char)> {
    let letters = name.chars().take(256).flat_map(char::to_lowercase);
    letters.clone().zip(letters.skip(1)).collect()
}

impl<V: PieceView> Piece<V> {
    /// The name of `bone` of the piece at `path`.
    pub fn name_of(&self, path: &[usize], bone: usize) -> String {
        let mut steps = Vec::new();
        let mut piece = self;
        for &index in path {
            steps.push(piece.anatomy().rig.names[piece.grafts[index].stump.bone].as_str());
            piece = &piece.grafts[index].piece;
        }
        steps.push(&piece.anatomy().rig.names[bone]);
        steps.join("/")
    }

    /// The bone that has a name, whether it is present or not.
    pub fn find(&self, name: &str) -> Result<BoneAddress, PieceError> {
        let unknown = |piece: &Self| unknown_bone(name, piece.anatomy().rig.names.clone());
        let bone_in = |piece: &Self, step: &str| piece.anatomy().rig.find(step).ok_or_else(|| unknown(piece));
        let (stumps, last) = name.rsplit_once('/').unwrap_or(("", name));
        let mut path = Vec::new();
        for step in stumps.split('/').filter(|step| !step.is_empty()) {
            let piece = self.at(&path);
            let bone = bone_in(piece, step)?;
            path.push(piece.grafts.iter().position(|graft| graft.stump.bone == bone).ok_or_else(|| unknown(self))?);
        }
        Ok(BoneAddress { bone: bone_in(self.at(&path), last)?, path })
    }

    /// Whether the bone's end is gone, and no graft has taken its place.
    pub fn is_severed(&self, address: &BoneAddress) -> bool {
        let piece = self.at(&address.path);
        if piece.region.contains(BonePoint { bone: address.bone, along: 1.0 }, piece.anatomy()) {
            return false;
        }
        self.nearest_substitute(address).is_none_or(|address| self.is_severed(&address))
    }

    /// Whether nothing is left of the bone, or of a graft in its place.
    pub fn is_gone(&self, address: &BoneAddress) -> bool {
        let piece = self.at(&address.path);
        self.is_severed(address) && !piece.region.has_bone(address.bone, piece.anatomy())
    }

    /// The bone of a graft that replaces a point of a bone, if that point is gone.
    pub(super) fn substitute(&self, address: &BoneAddress, along: f32) -> Option<BoneAddress> {
        let piece = self.at(&address.path);
        let bone = piece.anatomy().owner(address.bone);
        let index =
            piece.graft_at(piece.region.stump_over(BonePoint { bone, along }, piece.anatomy())?.cut.location)?;
        let attached = &piece.grafts[index];
        let bone = attached.graft.counterpart(bone, attached.piece.anatomy())?;
        Some(BoneAddress { path: [&address.path[..], &[index]].concat(), bone })
    }

    /// The substitute for the bone's end, or else for the end of the nearest bone above it.
    fn nearest_substitute(&self, address: &BoneAddress) -> Option<BoneAddress> {
        let mut lineage = self.at(&address.path).anatomy().lineage(address.bone);
        lineage.find_map(|bone| self.substitute(&BoneAddress { bone, path: address.path.clone() }, 1.0))
    }
}
