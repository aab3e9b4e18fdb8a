//! From a request to cut a bone to a plan, and from a plan to a loose limb.

use glam::{Vec3, Vec4};

use super::meshes::Halves;
use super::{AttachedGraft, BoneAddress, GraftPath, Piece, PieceError, PieceView};
use crate::{BonePoint, Cut, CutSide, SpatialVelocity};

/// A cut at the very end of a bone would free a sliver.
const MAX_ALONG: f32 = 0.98;

/// Where a bone is to be cut.
#[derive(Clone, Copy, Debug)]
pub enum CutRequest {
    /// Square to it, from 0 at its joint to 1 at its end.
    Along(f32),
    /// Along the points `p` in world space for which `plane · (p, 1) = 0`, through it or a bone below it.
    Plane(Vec4),
}

/// What a cut would do. It holds until the piece changes.
pub struct CutPlan {
    /// The piece that is cut, or the graft that comes off whole.
    pub path: GraftPath,
    /// `None` if a graft comes off whole.
    pub(super) result: Option<CutResult>,
}

pub(super) struct CutResult {
    pub cut: Cut,
    pub halves: Halves,
    /// The side that stays the piece.
    pub kept: CutSide,
}

/// A limb that has just come off.
pub struct Severed<V> {
    /// The limb. Its view has no host.
    pub limb: Piece<V>,
    /// The name of the bone that it was cut from.
    pub stump: String,
    /// The bone of the whole tree's own rig that moved its root.
    pub driver: usize,
    /// The velocity of each of its bones.
    pub velocities: Vec<SpatialVelocity>,
}

/// The limb that a cut would free, in world space.
#[derive(Default)]
pub struct CutPreview {
    /// Its fraction of the whole character's volume.
    pub fraction: f32,
    /// The triangles of its skin.
    pub skin: Vec<[Vec3; 3]>,
    /// The triangles of its cap.
    pub cap: Vec<[Vec3; 3]>,
}

impl<V: PieceView> Piece<V> {
    /// Works out a cut of a bone, or of a graft in its place, and changes nothing.
    pub fn plan(&self, name: &str, request: CutRequest) -> Result<CutPlan, PieceError> {
        let address = self.find(name)?;
        let anatomy = self.at(&address.path).anatomy();
        if anatomy.bones[address.bone].is_root || address.bone == anatomy.trunk() {
            return Err(PieceError::RootBone(name.into()));
        }
        self.check_pose()?;
        let (path, cut) = match request {
            CutRequest::Along(along) => self.cut_along(address, along, name)?,
            CutRequest::Plane(plane) => self.cut_by_plane(address, plane, name)?,
        };
        let piece = self.at(&path);
        let has = |cut: &Cut| piece.region.contains(cut.location, piece.anatomy());
        if !has(&cut) {
            return Err(PieceError::AlreadySevered(name.into()));
        }
        let meshes = piece.view.meshes();
        let divide = |cut: Cut| {
            let halves = meshes.divide(&meshes.current(), &cut, Some(&piece.pose));
            (meshes.shows_any(&halves.limb) && has(&cut)).then_some(CutResult { cut, halves, kept: CutSide::Body })
        };
        if piece.region.root().is_none_or(|root| root.cut.location != cut.location) {
            // A prop cannot be cut, so a cut that meets nothing else takes all of it.
            let prop = meshes.first_prop_on(cut.location.bone);
            // An earlier cut may have taken all that lies beyond a joint's plane.
            let by_weight = cut.is_joint_plane().then(|| Cut::square(cut.location));
            let result = divide(cut).or_else(|| divide(by_weight?)).or_else(|| divide(Cut::square(prop?)));
            let result = result.ok_or_else(|| PieceError::TakesNothing(name.into()))?;
            if meshes.shows_any(&result.halves.body) {
                return Ok(CutPlan { path, result: Some(result) });
            }
        }
        if path.is_empty() {
            return Err(PieceError::TakesWholeLimb(name.into()));
        }
        Ok(CutPlan { path, result: None })
    }

    /// Changes a plan so that the side with `bone` stays the character. It does nothing once that bone is gone.
    pub fn keep(&self, plan: &mut CutPlan, bone: usize) {
        let is_gone = self.is_gone(&BoneAddress { path: Vec::new(), bone });
        if let Some(result) = plan.result.as_mut().filter(|_| plan.path.is_empty() && !is_gone)
            && result.cut.detaches(BonePoint { bone, along: 0.5 }, self.anatomy())
        {
            result.kept = CutSide::Limb;
        }
    }

    /// What a plan would cut off. It is empty for a graft that comes off whole.
    pub fn preview(&self, plan: &CutPlan) -> CutPreview {
        let Some(CutResult { cut, halves, .. }) = &plan.result else { return CutPreview::default() };
        let piece = self.at(&plan.path);
        let anatomy = piece.anatomy();
        let limb = piece.region.clone().split(cut, halves.rims.clone(), anatomy);
        let fleshed = anatomy.bones.iter().enumerate().filter(|(_, bone)| bone.has_flesh());
        let volume: f32 = fleshed.map(|(index, _)| limb.volume_of(index, anatomy)).sum();
        let mut preview = CutPreview { fraction: volume / anatomy.volume, ..CutPreview::default() };
        for (mesh, half) in piece.view.meshes().list.iter().zip(&halves.limb).filter(|(mesh, _)| mesh.is_shown()) {
            let matrices = mesh.binding.matrices(&piece.pose);
            for surface in &half.surfaces {
                let list = if std::ptr::eq(surface, half.cap()) { &mut preview.cap } else { &mut preview.skin };
                list.extend(surface.triangles(0).map(|corners| corners.map(|it| surface.skinned(it, &matrices))));
            }
        }
        preview
    }

    /// Makes a cut that [`Self::plan`] has just returned. Each graft goes with the side that has its stump.
    pub fn apply_cut(&mut self, CutPlan { path, result }: CutPlan, velocities: &[SpatialVelocity]) -> Severed<V> {
        let Some(CutResult { cut, halves, kept }) = result else { return self.take_graft(path, velocities) };
        let host = self.at_mut(&path);
        let mut region = host.region.split(&cut, halves.rims, host.view.anatomy());
        let (mut staying, mut leaving) = (halves.body, halves.limb);
        if kept == CutSide::Limb {
            std::mem::swap(&mut host.region, &mut region);
            std::mem::swap(&mut staying, &mut leaving);
        }
        let mut limb = host.copy_limb(region, leaving);
        let leaves = |location: BonePoint| cut.detaches(location, limb.anatomy()) == (kept == CutSide::Body);
        host.show(staying);
        host.view.close_faces(leaves);
        let grafts: Vec<_> = host.grafts.extract_if(.., |attached| leaves(attached.stump)).collect();
        limb.fresh_faces = host.fresh_faces.extract_if(.., |face| leaves(face.cut.location)).collect();
        grafts.into_iter().for_each(|attached| limb.adopt(attached));
        for piece in [host, &mut limb] {
            piece.fresh_faces.extend(piece.region.faces.last().cloned());
        }
        self.describe(limb, &path, cut.location.bone, velocities)
    }

    /// Takes the graft at `path` off whole.
    pub(super) fn take_graft(&mut self, mut path: GraftPath, velocities: &[SpatialVelocity]) -> Severed<V> {
        let (driver, velocities) =
            (self.driver(&path, self.at(&path).root_bone()), self.velocities_at(&path, velocities));
        let index = path.pop().expect("only a graft comes off whole");
        let host = self.at_mut(&path);
        let AttachedGraft { stump, piece: mut limb, .. } = host.grafts.remove(index);
        limb.view.set_host(None);
        host.fresh_faces.extend(host.region.stump_over(stump, host.view.anatomy()).cloned());
        limb.fresh_faces.extend(limb.region.root().cloned());
        Severed { limb, stump: self.name_of(&path, stump.bone), driver, velocities }
    }

    /// For a limb that has come off the piece at `path`, at its bone `stump`.
    pub(super) fn describe(
        &self,
        limb: Self,
        path: &[usize],
        stump: usize,
        velocities: &[SpatialVelocity],
    ) -> Severed<V> {
        let (driver, velocities) = (self.driver(path, limb.root_bone()), self.velocities_at(path, velocities));
        Severed { limb, stump: self.name_of(path, stump), driver, velocities }
    }

    fn cut_along(&self, mut address: BoneAddress, mut along: f32, name: &str) -> Result<(GraftPath, Cut), PieceError> {
        if !(0.0..=1.0).contains(&along) {
            return Err(PieceError::BadAlong { name: name.into(), along });
        }
        let anatomy = self.at(&address.path).anatomy();
        if anatomy.bones[address.bone].is_helper {
            let start = anatomy.bone_point(address.bone, anatomy.bones[address.bone].joint);
            address.bone = start.bone;
            along = start.along + (1.0 - start.along) * along;
        }
        along = along.min(MAX_ALONG);
        while let Some(substitute) = self.substitute(&address, along) {
            if self.at(&address.path).graft_at(BonePoint { bone: address.bone, along }).is_some() {
                along = 0.0;
            }
            address = substitute;
        }
        let piece = self.at(&address.path);
        let start = piece.region.start_of(address.bone);
        let location = BonePoint { along: along.max(start.along), ..start };
        let natural = Cut::natural(location, piece.anatomy());
        Ok((address.path, if natural.location.along < start.along { Cut::square(location) } else { natural }))
    }

    fn cut_by_plane(&self, mut address: BoneAddress, plane: Vec4, name: &str) -> Result<(GraftPath, Cut), PieceError> {
        let plane = plane / plane.truncate().length();
        if !plane.is_finite() {
            return Err(PieceError::BadPlane);
        }
        loop {
            let piece = self.at(&address.path);
            let cut = Cut::by_plane(piece.anatomy(), &piece.pose, address.bone, plane);
            let location = cut.as_ref().map_or(BonePoint { bone: address.bone, along: 1.0 }, |cut| cut.location);
            address.bone = location.bone;
            match self.substitute(&address, location.along) {
                Some(substitute) => address = substitute,
                None => {
                    let cut = cut.ok_or_else(|| PieceError::PlaneMisses(name.into()))?;
                    let start = piece.region.start_of(location.bone);
                    return Ok((address.path, if location.along < start.along { Cut::square(start) } else { cut }));
                }
            }
        }
    }
}
