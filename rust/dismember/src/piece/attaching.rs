//! Open stumps, and putting limbs on them.

use std::iter::successors;
use std::sync::Arc;

use super::{AttachedGraft, BoneAddress, GraftPath, Piece, PieceError, PieceView};
use crate::{CutFace, CutSide, Graft, GraftEnd, GraftOffset, Step};

/// A cut face that a limb can be attached to.
#[derive(Clone, Debug)]
pub struct Stump {
    /// The piece that has it.
    pub path: GraftPath,
    /// The face. It is on the limb's side of its cut where a character has lost its hips.
    pub face: CutFace,
    /// The name of the bone that was cut.
    pub name: String,
}

impl<V: PieceView> Piece<V> {
    /// The stumps of a character and of its grafts that have no graft.
    pub fn open_stumps(&self) -> Vec<Stump> {
        let mut stumps = Vec::new();
        for (path, piece) in self.all() {
            let open = piece.region.stumps(piece.anatomy()).filter(|face| piece.graft_at(face.cut.location).is_none());
            for face in open.chain(piece.region.root().filter(|_| path.is_empty())) {
                let name = self.name_of(&path, face.cut.location.bone);
                stumps.push(Stump { path: path.clone(), face: face.clone(), name });
            }
        }
        stumps
    }

    /// The open stump of a bone, or of the bone of a graft in its place.
    pub fn find_open_stump(&self, name: &str) -> Result<Stump, PieceError> {
        let stumps = self.open_stumps();
        let stump_at = |address: BoneAddress| {
            let bone = self.at(&address.path).anatomy().owner(address.bone);
            stumps.iter().find(|stump| stump.path == address.path && stump.face.cut.location.bone == bone).cloned()
        };
        let found = successors(Some(self.find(name)?), |address| self.substitute(address, 1.0)).find_map(stump_at);
        found.ok_or_else(|| PieceError::NoOpenStump {
            name: name.into(),
            open: stumps.into_iter().map(|stump| stump.name).collect(),
        })
    }

    /// Checks that [`Self::attach`] can put a loose limb on a stump.
    pub fn check_attach(&self, limb: &Self, stump: &Stump) -> Result<(), PieceError> {
        match stump.face.side {
            _ if self.at(&stump.path).healed_with(limb, &stump.face).is_some() => Ok(()),
            CutSide::Limb => Err(PieceError::NeedsOwnBody(stump.name.clone())),
            CutSide::Body => limb.region.root().map(|_| ()).ok_or(PieceError::HasHips),
        }
    }

    /// Puts a loose limb on an open stump that [`Self::check_attach`] has passed. A character's own limb heals in,
    /// with no seam; any other becomes a graft.
    pub fn attach(&mut self, limb: Self, stump: &Stump) {
        let host = self.at_mut(&stump.path);
        host.view.close_faces(|location| location == stump.face.cut.location);
        let healed = host.healed_with(&limb, &stump.face).and_then(|steps| host.view.meshes().replay(&steps).ok());
        if let Some((region, geometry)) = healed {
            let Self { grafts, wounds, view, .. } = limb;
            grafts.into_iter().for_each(|attached| host.adopt(attached));
            wounds.into_iter().for_each(|wound| host.add_wound(wound));
            view.discard();
            host.region = region;
            host.view.show(geometry, &host.region);
            host.refit_grafts();
        } else if let Some(root) = limb.region.root() {
            let limb_end = GraftEnd { anatomy: limb.anatomy(), face: root };
            let host_end = GraftEnd { anatomy: host.anatomy(), face: &stump.face };
            let scale = Graft::fitting_scale(limb_end, host_end, limb.scale() / host.scale());
            host.add_graft(limb, &stump.face, scale, GraftOffset::default());
        } else {
            limb.view.discard();
        }
    }

    /// The offset of the graft on a stump.
    pub fn graft_offset(&self, stump: &str) -> Result<GraftOffset, PieceError> {
        let (path, index) = self.find_graft(stump)?;
        Ok(self.at(&path).grafts[index].graft.offset)
    }

    /// Fits the graft on a stump anew, with another offset.
    pub fn set_graft_offset(&mut self, stump: &str, offset: GraftOffset) -> Result<(), PieceError> {
        let (path, index) = self.find_graft(stump)?;
        self.at_mut(&path).refit(index, offset);
        Ok(())
    }

    /// For when its meshes have been cut anew, and its stumps have other rims.
    pub(super) fn refit_grafts(&mut self) {
        (0..self.grafts.len()).for_each(|index| self.refit(index, self.grafts[index].graft.offset));
    }

    fn refit(&mut self, index: usize, offset: GraftOffset) {
        let (anatomy, attached) = (self.view.anatomy(), &mut self.grafts[index]);
        if let Some(face) = self.region.stump_over(attached.stump, anatomy)
            && let Some(graft) = attached.piece.fit(GraftEnd { anatomy, face }, attached.graft.scale, offset)
        {
            attached.graft = graft;
        }
    }

    /// Fits `limb` to one of its own stumps. `scale` is from the limb's model space to this piece's.
    pub(super) fn add_graft(&mut self, mut limb: Self, stump: &CutFace, scale: f32, offset: GraftOffset) {
        if let Some(graft) = limb.fit(GraftEnd { anatomy: self.anatomy(), face: stump }, scale, offset) {
            self.adopt(AttachedGraft { stump: stump.cut.location, graft, piece: limb });
        } else {
            limb.view.discard();
        }
    }

    /// Its steps with a limb healed in, if that is the other side of one of its faces.
    fn healed_with(&self, limb: &Self, face: &CutFace) -> Option<Vec<Step>> {
        let anatomy = self.anatomy();
        if !limb.view.is_from(&self.view) || limb.anatomy().rig.names != anatomy.rig.names {
            return None;
        }
        match face.side {
            CutSide::Body => self.region.healed(&limb.region, face, anatomy),
            CutSide::Limb => {
                limb.region.stumps(anatomy).find_map(|stump| limb.region.healed(&self.region, stump, anatomy))
            }
        }
    }

    /// The path of the piece that has a stump of this name, and the index of the graft on it.
    fn find_graft(&self, stump: &str) -> Result<(GraftPath, usize), PieceError> {
        let graft_on = |address: BoneAddress| {
            let piece = self.at(&address.path);
            let bone = piece.anatomy().owner(address.bone);
            Some((address.path, piece.grafts.iter().position(|attached| attached.stump.bone == bone)?))
        };
        let found = successors(Some(self.find(stump)?), |address| self.substitute(address, 1.0)).find_map(graft_on);
        found.ok_or_else(|| {
            let all = self.all();
            let names = all.iter().flat_map(|(path, it)| it.grafts.iter().map(|on| self.name_of(path, on.stump.bone)));
            PieceError::NoGraft { name: stump.into(), grafted: names.collect() }
        })
    }

    /// Joins a limb's cut end to a stump. It starts from the shape that it was cut in, whatever it was on before.
    fn fit(&mut self, stump: GraftEnd, scale: f32, offset: GraftOffset) -> Option<Graft> {
        let meshes = self.view.meshes();
        let recut = self.is_reshaped.then(|| meshes.replay(&self.region.steps).ok()).flatten();
        let is_recut = recut.is_some();
        let (region, mut geometry) = recut.unwrap_or_else(|| (self.region.clone(), meshes.current()));
        let limb = GraftEnd { anatomy: meshes.anatomy, face: region.root()? };
        let graft = Graft::new(limb, stump, &meshes.flesh(&geometry), scale, offset);
        for (mesh, part) in meshes.list.iter().zip(&mut geometry) {
            if mesh.prop.is_some() {
                *part = Arc::clone(mesh.current);
            } else if let Some(reshaped) = graft.reshape(mesh.bound(part)) {
                *part = Arc::new(reshaped);
                self.is_reshaped = true;
            }
        }
        let seam = limb.face.cut.location;
        self.view.close_faces(|location| location == seam);
        self.view.show(geometry, &region);
        self.region = region;
        if is_recut {
            self.refit_grafts();
        }
        Some(graft)
    }
}
