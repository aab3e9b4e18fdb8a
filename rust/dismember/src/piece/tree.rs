//! A piece and its grafts: how to reach them, pose them and measure them.

use glam::{Affine3A, Vec3, Vec3A};

use super::{Geometry, PieceError, PieceMeshes};
use crate::{
    Anatomy, BoneHit, BonePoint, BoundMesh, CutFace, Graft, Region, SpatialVelocity, Wound, pick, scale_of,
    segment_intersects_aabb,
};

/// What shows a piece, such as an engine's skeleton and mesh nodes. The tree tells it of each change.
pub trait PieceView: Sized {
    /// The anatomy of the piece's whole rig.
    fn anatomy(&self) -> &Anatomy;

    /// The piece's meshes as they are now.
    fn meshes(&self) -> PieceMeshes<'_>;

    /// The meshes of its own attachments that are shown on a graft, each with the world transform of its bone there.
    fn grafted_props(&self) -> Vec<(BoundMesh<'_>, Affine3A)> {
        Vec::new()
    }

    /// The name by which a save knows the mesh at an index of [`Self::meshes`].
    fn mesh_name(&self, index: usize) -> Option<String>;

    /// Whether this is the view of a limb that was first cut from `character`.
    fn is_from(&self, character: &Self) -> bool;

    /// Shows `geometry`, which is what `region` has of the meshes.
    fn show(&mut self, geometry: Geometry, region: &Region);

    /// While this is on, it need not draw what it is shown, since more cuts follow.
    fn set_deferred(&mut self, _is_deferred: bool) {}

    /// A new view with no host, which shows the `geometry` of a limb.
    fn copy_limb(&self, geometry: Geometry, region: &Region) -> Self;

    /// Puts it under the view of the piece that it is grafted on, or with `None` under nothing.
    fn set_host(&mut self, host: Option<&Self>);

    /// Notes that the cut faces at the points that the test accepts are covered or gone.
    fn close_faces(&mut self, is_closed: impl Fn(BonePoint) -> bool);

    /// Removes it, with the views of its grafts.
    fn discard(self);
}

/// The way from a piece to one of its grafts, as indices into each [`Piece::grafts`]. Empty for the piece itself.
pub type GraftPath = Vec<usize>;

/// A character, a loose limb or a graft: a region of one rig, with the grafts on its stumps.
pub struct Piece<V> {
    /// The cuts that made it.
    pub region: Region,
    /// The world transform of every bone of the rig, present or not.
    pub pose: Vec<Affine3A>,
    /// What is attached to its stumps.
    pub grafts: Vec<AttachedGraft<V>>,
    /// Its wounds, oldest first.
    pub wounds: Vec<Wound>,
    /// The faces that cuts have opened since the game last took them, to have them bleed.
    pub fresh_faces: Vec<CutFace>,
    /// The same for wounds.
    pub fresh_wounds: Vec<Wound>,
    /// Where it was when an edge last came near.
    pub(super) swings: crate::SwingHistory,
    /// What shows it.
    pub view: V,
    /// Whether its cut end has been given the shape of a stump.
    pub(super) is_reshaped: bool,
}

/// A piece on a stump of another, its host.
pub struct AttachedGraft<V> {
    /// Where the host was cut.
    pub stump: BonePoint,
    /// How its bones follow the host's.
    pub graft: Graft,
    /// The limb.
    pub piece: Piece<V>,
}

/// Where a ray meets a piece or one of its grafts.
#[derive(Clone, Debug)]
pub struct PieceHit {
    /// The piece that was hit.
    pub path: GraftPath,
    /// The hit, on that piece's rig.
    pub hit: BoneHit,
}

impl<V: PieceView> Piece<V> {
    /// A whole character, in a pose in world space.
    pub fn new(view: V, pose: Vec<Affine3A>) -> Self {
        Self {
            region: Region::default(),
            pose,
            grafts: Vec::new(),
            wounds: Vec::new(),
            fresh_faces: Vec::new(),
            fresh_wounds: Vec::new(),
            swings: Default::default(),
            view,
            is_reshaped: false,
        }
    }

    /// The anatomy of its whole rig.
    pub fn anatomy(&self) -> &Anatomy {
        self.view.anatomy()
    }

    /// The piece that `path` leads to.
    pub fn at(&self, path: &[usize]) -> &Self {
        path.iter().fold(self, |piece, &index| &piece.grafts[index].piece)
    }

    /// The piece that `path` leads to.
    pub fn at_mut(&mut self, path: &[usize]) -> &mut Self {
        path.iter().fold(self, |piece, &index| &mut piece.grafts[index].piece)
    }

    /// Itself and all its grafts, each after its host and with its path.
    pub fn all(&self) -> Vec<(GraftPath, &Self)> {
        let grafts = self.grafts.iter().enumerate().flat_map(|(index, attached)| {
            attached.piece.all().into_iter().map(move |(path, piece)| ([vec![index], path].concat(), piece))
        });
        [(Vec::new(), self)].into_iter().chain(grafts).collect()
    }

    /// The bone of this piece itself that moves `bone` of the graft at `path`.
    pub fn driver(&self, path: &[usize], bone: usize) -> usize {
        (0..path.len()).rev().fold(bone, |bone, depth| {
            let attached = &self.at(&path[..depth]).grafts[path[depth]];
            attached.graft.driver(bone, attached.piece.anatomy()).unwrap_or(attached.stump.bone)
        })
    }

    /// The velocity of each bone of the graft at `path`, given that of each of its own bones.
    pub fn velocities_at(&self, path: &[usize], own: &[SpatialVelocity]) -> Vec<SpatialVelocity> {
        (0..self.at(path).pose.len()).map(|bone| own[self.driver(path, bone)]).collect()
    }

    /// Retargets its pose to all its grafts.
    pub fn pose_grafts(&mut self) {
        for AttachedGraft { graft, piece, .. } in &mut self.grafts {
            graft.pose(piece.view.anatomy(), &self.pose, &mut piece.pose);
            piece.pose_grafts();
        }
    }

    /// The bone at the cut that freed it; with no such cut, the one that it all hangs from.
    pub fn root_bone(&self) -> usize {
        self.region.root_bone(self.anatomy())
    }

    /// The transform from model space to world space of what `bone` carries.
    pub fn model_to_world(&self, bone: usize) -> Affine3A {
        self.anatomy().skinning_matrix(&self.pose, bone)
    }

    /// The centre of one of its cut faces, in world space.
    pub fn face_position(&self, face: &CutFace) -> Vec3 {
        self.model_to_world(face.cut.location.bone).transform_point3(face.rim.center)
    }

    /// World units for each unit of model space.
    pub fn scale(&self) -> f32 {
        scale_of(self.model_to_world(self.root_bone()))
    }

    /// The diagonal of the whole character's box, in world units.
    pub fn size(&self) -> f32 {
        self.anatomy().size * self.scale()
    }

    /// The volume of the whole character, in world units.
    pub fn whole_volume(&self) -> f32 {
        self.anatomy().volume * self.scale().powi(3)
    }

    /// Checks that a physics engine can take it as it is posed.
    pub fn check_pose(&self) -> Result<(), PieceError> {
        let is_sound = self.pose.iter().all(|bone| bone.is_finite())
            && (1e-6..1e6).contains(&(self.anatomy().size.max(1e-3) * self.scale()));
        if is_sound { Ok(()) } else { Err(PieceError::BadPose) }
    }

    /// For each of its own bones, the volume in world units that it moves: what is left of its flesh, and of grafts.
    pub fn volumes(&self) -> Vec<f32> {
        let mut volumes = vec![0.0; self.pose.len()];
        for (path, piece) in self.all() {
            let anatomy = piece.anatomy();
            let cubed = piece.scale().powi(3);
            for bone in (0..anatomy.bones.len()).filter(|&bone| anatomy.bones[bone].has_flesh()) {
                volumes[self.driver(&path, bone)] += piece.region.volume_of(bone, anatomy) * cubed;
            }
        }
        volumes
    }

    /// Whether a ray comes near enough to need a [`Self::pick`]. The margin leaves room for a long weapon.
    pub fn is_near_ray(&self, [from, to]: [Vec3; 2]) -> bool {
        let margin = Vec3A::splat(0.75 * self.size());
        let joints = self.all().into_iter().flat_map(|(_, piece)| &piece.pose).map(|bone| bone.translation);
        let bounds = joints
            .fold([Vec3A::MAX, Vec3A::MIN], |[min, max], joint| [min.min(joint - margin), max.max(joint + margin)]);
        segment_intersects_aabb(from, to, bounds)
    }

    /// The first hit on it or its grafts of the ray between two points in world space.
    pub fn pick(&self, ray: [Vec3; 2]) -> Option<PieceHit> {
        let hits = self.all().into_iter().filter_map(|(path, piece)| {
            Some(PieceHit { path, hit: piece.view.meshes().pick(&piece.region, &piece.pose, ray)? })
        });
        let on_props = self.view.grafted_props().into_iter().filter_map(|(mesh, place)| {
            let hit = pick([mesh], self.anatomy(), &Region::default(), &vec![place; self.pose.len()], ray)?;
            Some(PieceHit { path: Vec::new(), hit: BoneHit { is_prop: true, ..hit } })
        });
        hits.chain(on_props).min_by(|a, b| a.hit.fraction.total_cmp(&b.hit.fraction))
    }

    /// Makes a character whole, with no grafts.
    pub fn restore(&mut self) {
        self.wounds.clear();
        self.view.close_faces(|_| true);
        if !self.region.is_whole() {
            self.reset(Region::default(), self.view.meshes().whole());
        }
    }

    /// Gives all of a character's meshes its cuts, as when it has put on another.
    pub fn replay_cuts(&mut self) {
        if let Ok((region, geometry)) = self.view.meshes().replay(&self.region.steps) {
            self.region = region;
            self.view.show(geometry, &self.region);
            self.refit_grafts();
        }
    }

    /// Gives a character these cuts and no grafts.
    pub(super) fn reset(&mut self, region: Region, geometry: Geometry) {
        self.grafts.drain(..).for_each(|attached| attached.piece.view.discard());
        self.view.close_faces(|_| true);
        self.region = region;
        self.view.show(geometry, &self.region);
    }

    /// A limb of it that shows `geometry`, in its pose and with no grafts.
    pub(super) fn copy_limb(&self, region: Region, geometry: Geometry) -> Self {
        let view = self.view.copy_limb(geometry, &region);
        let mut limb = Self {
            region,
            wounds: self.wounds.clone(),
            is_reshaped: self.is_reshaped,
            ..Self::new(view, self.pose.clone())
        };
        limb.forget_lost_wounds();
        limb
    }

    /// Shows what a cut has left of it.
    pub(super) fn show(&mut self, geometry: Geometry) {
        self.view.show(geometry, &self.region);
        self.forget_lost_wounds();
    }

    /// Tells its view of the faces that are no longer on it.
    pub(super) fn close_lost_faces(&mut self) {
        let anatomy = self.view.anatomy();
        let is_kept = |bone: usize| {
            let mut stumps = self.region.stumps(anatomy);
            self.region.has_bone(bone, anatomy)
                || (!self.region.is_empty() && stumps.any(|it| it.cut.location.bone == bone))
        };
        let is_kept: Vec<bool> = (0..self.pose.len()).map(is_kept).collect();
        self.view.close_faces(|location| !is_kept[location.bone]);
    }

    /// Takes over a graft that is already fitted to one of its stumps.
    pub(super) fn adopt(&mut self, mut attached: AttachedGraft<V>) {
        attached.piece.view.set_host(Some(&self.view));
        self.grafts.push(attached);
    }

    /// Whether a graft is on one of its own bones, or on a bone above that.
    pub(super) fn is_grafted(&self, bone: usize) -> bool {
        self.grafts.iter().any(|graft| self.anatomy().is_in_limb(bone, graft.stump.bone))
    }

    /// The index of the graft on a stump.
    pub(super) fn graft_at(&self, stump: BonePoint) -> Option<usize> {
        self.grafts.iter().position(|attached| attached.stump == stump)
    }
}
