//! Between a tree of pieces and its saved form.

use std::rc::Rc;
use std::sync::Arc;

use super::{Geometry, Piece, PieceView};
use crate::save::{Donor, SaveError, SavedGraft, SavedPiece};
use crate::{CutFace, GraftOffset, Region};

/// Finds the characters that saved grafts came from.
pub trait DonorSource<V> {
    /// The character to cut `limb` from again: `donor`, or with `None` the one that is being loaded.
    fn find(&mut self, donor: Option<&Donor>, limb: &SavedPiece) -> Result<Rc<Piece<V>>, SaveError>;
}

/// A piece that has been cut, but has no view yet.
struct Draft<V> {
    region: Region,
    geometry: Geometry,
    grafts: Vec<DraftGraft<V>>,
}

struct DraftGraft<V> {
    stump: CutFace,
    scale: f32,
    offset: GraftOffset,
    donor: Rc<Piece<V>>,
    limb: Draft<V>,
}

impl<V: PieceView> Piece<V> {
    /// Its cuts and grafts. `donor_of` says where a graft's character is, or `None` if that is this one.
    pub fn save(&self, donor_of: &impl Fn(&V) -> Option<Donor>) -> SavedPiece {
        let grafts = self.grafts.iter().map(|attached| {
            let view = &attached.piece.view;
            let props = view.meshes().list.into_iter().enumerate().filter(|(_, it)| it.prop.is_some() && it.is_shown);
            SavedGraft {
                stump: self.anatomy().rig.names[attached.stump.bone].clone(),
                donor: donor_of(view),
                scale: attached.graft.scale,
                offset: attached.graft.offset,
                props: props.filter_map(|(index, _)| view.mesh_name(index)).collect(),
                limb: attached.piece.save(donor_of),
            }
        });
        SavedPiece::new(&self.region, self.anatomy(), grafts.collect())
    }

    /// Replaces a character's cuts and grafts with saved ones. On error nothing has changed.
    pub fn load(&mut self, saved: &SavedPiece, donors: &mut impl DonorSource<V>) -> Result<(), SaveError> {
        let draft = self.draft(saved, donors)?;
        // A limb is copied from the character's own meshes before those change.
        let limbs = Self::build_grafts(draft.grafts);
        self.reset(draft.region, draft.geometry);
        self.add_grafts(limbs);
        Ok(())
    }

    fn draft(&self, saved: &SavedPiece, donors: &mut impl DonorSource<V>) -> Result<Draft<V>, SaveError> {
        let anatomy = self.anatomy();
        let names = &anatomy.rig.names;
        let replayed = self.view.meshes().replay(saved.cuts(anatomy)?);
        let (region, geometry) = replayed.map_err(|cut| SaveError::CutTwice(names[cut.location.bone].clone()))?;
        let mut stumps: Vec<&CutFace> = region.stumps(anatomy).collect();
        let mut grafts = Vec::new();
        for graft in &saved.grafts {
            let index = stumps.iter().position(|stump| names[stump.cut.location.bone] == graft.stump);
            let stump = stumps.remove(index.ok_or_else(|| SaveError::NoStump(graft.stump.clone()))?);
            let donor = donors.find(graft.donor.as_ref(), &graft.limb)?;
            let in_graft = |cause| SaveError::InGraft { stump: graft.stump.clone(), cause: Box::new(cause) };
            let mut limb = donor.draft(&graft.limb, donors).map_err(in_graft)?;
            donor.keep_props(&graft.props, &mut limb.geometry);
            grafts.push(DraftGraft { stump: stump.clone(), scale: graft.scale, offset: graft.offset, donor, limb });
        }
        Ok(Draft { region, geometry, grafts })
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
        let build = |graft: DraftGraft<V>| {
            let mut limb = graft.donor.copy_limb(graft.limb.region, graft.limb.geometry);
            limb.add_grafts(Self::build_grafts(graft.limb.grafts));
            (limb, graft.stump, graft.scale, graft.offset)
        };
        grafts.into_iter().map(build).collect()
    }

    fn add_grafts(&mut self, limbs: Vec<(Self, CutFace, f32, GraftOffset)>) {
        for (limb, stump, scale, offset) in limbs {
            self.add_graft(limb, &stump, scale, offset);
        }
    }
}
