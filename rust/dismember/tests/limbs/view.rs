//! Pieces that show a worm in memory.

use std::rc::Rc;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use setpiece_dismember::piece::*;
use setpiece_dismember::save::{Donor, SaveError, SavedPiece};
use setpiece_dismember::{Anatomy, BonePoint, Region, SkinnedMesh, SpatialVelocity};

use crate::worm::*;

/// Enough for any rig here.
pub const AT_REST: [SpatialVelocity; 32] =
    [SpatialVelocity { point: Vec3::ZERO, linear: Vec3::ZERO, angular: Vec3::ZERO }; 32];

/// Shows one worm's mesh, in memory.
pub struct View {
    pub worm: Rc<Worm>,
    pub whole: Arc<SkinnedMesh>,
    pub current: Arc<SkinnedMesh>,
    pub has_host: bool,
}

impl PieceView for View {
    fn anatomy(&self) -> &Anatomy {
        &self.worm.anatomy
    }

    fn meshes(&self) -> PieceMeshes<'_> {
        let (whole, current, binding) = (&self.whole, &self.current, &self.worm.binding);
        let mesh = PieceMesh { whole, current, binding, prop: None, is_rigged_prop: false, is_visible: true };
        PieceMeshes { anatomy: self.anatomy(), list: vec![mesh] }
    }

    fn mesh_name(&self, _: usize) -> Option<String> {
        None
    }

    fn is_from(&self, character: &Self) -> bool {
        Arc::ptr_eq(&self.whole, &character.whole)
    }

    fn show(&mut self, mut geometry: Geometry, _: &Region) {
        self.current = geometry.remove(0);
    }

    fn copy_limb(&self, mut geometry: Geometry, _: &Region) -> Self {
        Self {
            worm: Rc::clone(&self.worm),
            whole: Arc::clone(&self.whole),
            current: geometry.remove(0),
            has_host: false,
        }
    }

    fn set_host(&mut self, host: Option<&Self>) {
        self.has_host = host.is_some();
    }

    fn close_faces(&mut self, _: impl Fn(BonePoint) -> bool) {}

    fn discard(self) {}
}

/// Five bones, named `<seed>-0` to `<seed>-4`.
pub fn character(seed: u64) -> Piece<View> {
    piece_of(Rc::new(Worm::new(5, Affine3A::IDENTITY, seed)))
}

pub fn piece_of(worm: Rc<Worm>) -> Piece<View> {
    let (whole, pose) = (Arc::new(worm.mesh.clone()), worm.anatomy.rig.rest.clone());
    Piece::new(View { worm, current: Arc::clone(&whole), whole, has_host: false }, pose)
}

pub fn sever(piece: &mut Piece<View>, name: &str, along: f32) -> Piece<View> {
    let plan = piece.plan(name, CutRequest::Along(along)).unwrap();
    piece.apply_cut(plan, &AT_REST).limb
}

pub fn attach(host: &mut Piece<View>, limb: Piece<View>, name: &str) {
    let stump = host.find_open_stump(name).unwrap();
    host.check_attach(&limb, &stump).unwrap();
    host.attach(limb, &stump);
    host.pose_grafts();
}

/// Offers the worm of one seed as every donor.
pub struct OneDonor(pub u64);

impl DonorSource<View> for OneDonor {
    fn find(&mut self, _: Option<&Donor>, _: &SavedPiece) -> Result<Rc<Piece<View>>, SaveError> {
        Ok(Rc::new(character(self.0)))
    }
}
