//! Between a tree of pieces and its saved form.

use std::rc::Rc;
use std::sync::Arc;

use super::{Geometry, Piece, PieceView};
use crate::save::{Donor, SaveError, SavedGraft, SavedLimb, SavedPiece, SavedPose};
use crate::{Anatomy, CutFace, GraftOffset, Region, Wound};

/// Finds the characters that saved grafts came from.
pub trait DonorSource<V> {
    /// The character to cut `limb` from again: `donor`, or with `None` the one that is being loaded.
    fn find(&mut self, donor: Option<&Donor>, limb: &SavedPiece) -> Result<Rc<Piece<V>>, SaveError>;
}

/// A piece that has been cut, but has no view yet.
struct Draft<V> {
    region: Region,
    geometry: Geometry,
    wounds: Vec<Wound>,
    grafts: Vec<DraftGraft<V>>,
}

/// A saved limb that has been checked and cut. It can be built for as long as its donor is at hand.
pub struct LimbDraft<V> {
    donor: Rc<Piece<V>>,
    draft: Draft<V>,
}

struct DraftGraft<V> {
    stump: CutFace,
    scale: f32,
    offset: GraftOffset,
    limb: LimbDraft<V>,
}

impl<V: PieceView> LimbDraft<V> {
    /// Cuts a limb from its donor again.
    pub fn new(saved: &SavedLimb, donors: &mut impl DonorSource<V>) -> Result<Self, SaveError> {
        let donor = donors.find(saved.donor.as_ref(), &saved.piece)?;
        let mut draft = donor.draft(&saved.piece, donors)?;
        donor.keep_props(&saved.props, &mut draft.geometry);
        if draft.region.is_empty() { Err(SaveError::NothingToCut) } else { Ok(Self { donor, draft }) }
    }

    /// That of the limb's rig.
    pub fn anatomy(&self) -> &Anatomy {
        self.donor.anatomy()
    }

    /// The limb, in its donor's pose.
    pub fn build(self) -> Piece<V> {
        let mut limb = self.donor.copy_limb(self.draft.region, self.draft.geometry);
        limb.wounds = self.draft.wounds;
        limb.add_grafts(Piece::build_grafts(self.draft.grafts));
        limb
    }
}

impl<V: PieceView> Piece<V> {
    /// Its cuts, wounds and grafts. `donor_of` says where a graft's character is, or `None` if that is this one.
    pub fn save(&self, donor_of: &impl Fn(&V) -> Option<Donor>) -> SavedPiece {
        let grafts = self.grafts.iter().map(|attached| SavedGraft {
            stump: self.anatomy().rig.names[attached.stump.bone].clone(),
            scale: attached.graft.scale,
            offset: attached.graft.offset,
            limb: attached.piece.save_limb(donor_of),
        });
        SavedPiece::new(&self.region, &self.wounds, self.anatomy(), grafts.collect())
    }

    /// The same for a limb, with where it came from.
    pub fn save_limb(&self, donor_of: &impl Fn(&V) -> Option<Donor>) -> SavedLimb {
        let props =
            self.view.meshes().list.into_iter().enumerate().filter(|(_, it)| it.prop.is_some() && it.is_shown());
        let props = props.filter_map(|(index, _)| self.view.mesh_name(index)).collect();
        SavedLimb { donor: donor_of(&self.view), props, piece: self.save(donor_of) }
    }

    /// How it lies.
    pub fn save_pose(&self) -> SavedPose {
        let (anatomy, root) = (self.anatomy(), self.root_bone());
        let mut is_used: Vec<bool> =
            (0..self.pose.len()).map(|it| self.region.has_bone(it, anatomy) || self.is_grafted(it)).collect();
        for mesh in self.view.meshes().shown() {
            mesh.current.binds().for_each(|bind| is_used[mesh.binding.bone(bind)] = true);
        }
        SavedPose::new(anatomy, &self.pose, root, |bone| is_used[bone])
    }

    /// Replaces a character's cuts, wounds and grafts with saved ones. On error nothing has changed.
    pub fn load(&mut self, saved: &SavedPiece, donors: &mut impl DonorSource<V>) -> Result<(), SaveError> {
        let draft = self.draft(saved, donors)?;
        // A limb is copied from the character's own meshes before those change.
        let limbs = Self::build_grafts(draft.grafts);
        self.reset(draft.region, draft.geometry);
        self.wounds = draft.wounds;
        self.add_grafts(limbs);
        Ok(())
    }

    fn draft(&self, saved: &SavedPiece, donors: &mut impl DonorSource<V>) -> Result<Draft<V>, SaveError> {
        let anatomy = self.anatomy();
        let names = &anatomy.rig.names;
        let replayed = self.view.meshes().replay(&saved.cuts(anatomy)?);
        let (region, geometry) = replayed.map_err(|bone| SaveError::CutTwice(names[bone].clone()))?;
        let mut stumps: Vec<&CutFace> = region.stumps(anatomy).collect();
        let mut grafts = Vec::new();
        for graft in &saved.grafts {
            let index = stumps.iter().position(|stump| names[stump.cut.location.bone] == graft.stump);
            let stump = stumps.remove(index.ok_or_else(|| SaveError::NoStump(graft.stump.clone()))?);
            let limb = LimbDraft::new(&graft.limb, donors).map_err(|cause| match cause {
                SaveError::DonorWithoutScene | SaveError::DonorMissing(_) => cause,
                _ => SaveError::InGraft { stump: graft.stump.clone(), cause: Box::new(cause) },
            })?;
            if limb.draft.region.root().is_none() {
                return Err(SaveError::BadGraft(graft.stump.clone()));
            }
            grafts.push(DraftGraft { stump: stump.clone(), scale: graft.scale, offset: graft.offset, limb });
        }
        Ok(Draft { region, geometry, wounds: saved.wounds(anatomy)?, grafts })
    }

    /// Empties the props that have other names.
    fn keep_props(&self, names: &[String], geometry: &mut Geometry) {
        for (index, mesh) in self.view.meshes().list.iter().enumerate() {
            if mesh.prop.is_some() && self.view.mesh_name(index).is_none_or(|name| !names.contains(&name)) {
                geometry[index] = Arc::new(geometry[index].without_triangles());
            }
        }
    }

    /// Each limb, with its stump, its scale and its offset.
    fn build_grafts(grafts: Vec<DraftGraft<V>>) -> Vec<(Self, CutFace, f32, GraftOffset)> {
        grafts.into_iter().map(|graft| (graft.limb.build(), graft.stump, graft.scale, graft.offset)).collect()
    }

    fn add_grafts(&mut self, limbs: Vec<(Self, CutFace, f32, GraftOffset)>) {
        for (limb, stump, scale, offset) in limbs {
            self.add_graft(limb, &stump, scale, offset);
        }
    }
}
