//! All the meshes of one piece, cut together.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use crate::{
    Anatomy, Binding, BoneHit, BonePoint, BoundMesh, Cut, CutSide, MeshSplit, Region, Rim, SkinnedMesh, pick, split,
};

/// What is left of each of a piece's meshes, in the order of [`PieceMeshes::list`].
pub type Geometry = Vec<Arc<SkinnedMesh>>;

/// One mesh of a piece: skin, clothes, a rigid part or a prop.
#[derive(Clone, Copy)]
pub struct PieceMesh<'a> {
    /// The mesh before any cut.
    pub whole: &'a Arc<SkinnedMesh>,
    /// What is left of it on this piece.
    pub current: &'a Arc<SkinnedMesh>,
    /// How the piece's bones move it.
    pub binding: &'a Binding,
    /// For a prop, the point that it leaves with. A prop is held or worn, and is never cut.
    pub prop: Option<BonePoint>,
    /// Whether it is part of a prop that has a skeleton of its own.
    pub is_rigged_prop: bool,
    /// Whether anything is left of it, and the game does not hide it.
    pub is_shown: bool,
}

/// A piece's meshes as they are at one moment. Working out a cut of them changes nothing.
pub struct PieceMeshes<'a> {
    /// The anatomy of the rig that they are on.
    pub anatomy: &'a Anatomy,
    /// The meshes, in an order that lasts until the view gains or loses one.
    pub list: Vec<PieceMesh<'a>>,
}

/// The two sides of a cut through all of a piece's meshes.
pub(super) struct Halves {
    pub body: Geometry,
    pub limb: Geometry,
    pub rims: [Rim; 2],
}

impl<'a> PieceMesh<'a> {
    /// A part of it, with its binding.
    pub fn bound(&self, part: &'a SkinnedMesh) -> BoundMesh<'a> {
        BoundMesh { mesh: part, binding: self.binding }
    }
}

impl<'a> PieceMeshes<'a> {
    /// The meshes that are seen.
    pub fn shown(&self) -> impl Iterator<Item = &PieceMesh<'a>> {
        self.list.iter().filter(|mesh| mesh.is_shown)
    }

    pub(super) fn current(&self) -> Geometry {
        self.list.iter().map(|mesh| Arc::clone(mesh.current)).collect()
    }

    pub(super) fn whole(&self) -> Geometry {
        self.list.iter().map(|mesh| Arc::clone(mesh.whole)).collect()
    }

    /// Whether any of `geometry`, which is a part of the current one, would be seen.
    pub(super) fn shows_any(&self, geometry: &Geometry) -> bool {
        self.list.iter().zip(geometry).any(|(mesh, part)| mesh.is_shown && !part.is_empty())
    }

    /// The point that the first prop on `bone` leaves with.
    pub(super) fn first_prop_on(&self, bone: usize) -> Option<BonePoint> {
        let left = self.list.iter().filter(|mesh| !mesh.current.is_empty());
        left.filter_map(|mesh| mesh.prop).find(|point| point.bone == bone)
    }

    /// Where a ray first meets the meshes that are seen.
    pub(super) fn pick(&self, region: &Region, pose: &[Affine3A], ray: [Vec3; 2]) -> Option<BoneHit> {
        let hits = [false, true].into_iter().filter_map(|is_rigged_prop| {
            let meshes = self.shown().filter(|mesh| mesh.is_rigged_prop == is_rigged_prop);
            let hit = pick(meshes.map(|mesh| mesh.bound(mesh.current)), self.anatomy, region, pose, ray)?;
            Some(BoneHit { is_prop: hit.is_prop || is_rigged_prop, ..hit })
        });
        hits.min_by(|a, b| a.fraction.total_cmp(&b.fraction))
    }

    /// What `geometry` has of the meshes that are no props.
    pub(super) fn flesh<'b>(&'b self, geometry: &'b Geometry) -> Vec<BoundMesh<'b>> {
        let flesh = self.list.iter().zip(geometry).filter(|(mesh, _)| mesh.prop.is_none());
        flesh.map(|(mesh, part)| mesh.bound(part)).collect()
    }

    pub(super) fn divide(&self, geometry: &Geometry, cut: &Cut, pose: Option<&[Affine3A]>) -> Halves {
        let (splits, rims) = split(&self.flesh(geometry), cut, self.anatomy, pose);
        let mut splits = splits.into_iter();
        let (body, limb) = (self.list.iter().zip(geometry))
            .map(|(mesh, part)| {
                let split = match mesh.prop {
                    Some(point) if cut.detaches(point, self.anatomy) => MeshSplit::Whole(CutSide::Limb),
                    Some(_) => MeshSplit::Whole(CutSide::Body),
                    None => splits.next().expect("there is one for each mesh that is no prop"),
                };
                match split {
                    MeshSplit::Whole(CutSide::Body) => (Arc::clone(part), Arc::new(part.without_triangles())),
                    MeshSplit::Whole(CutSide::Limb) => (Arc::new(part.without_triangles()), Arc::clone(part)),
                    MeshSplit::Halves(halves) => halves.map(Arc::new).into(),
                }
            })
            .unzip();
        Halves { body, limb, rims }
    }

    /// Cuts the whole meshes afresh, keeping one side each time. The error is a cut that has nothing to cut.
    pub(super) fn replay(&self, cuts: impl IntoIterator<Item = (Cut, CutSide)>) -> Result<(Region, Geometry), Cut> {
        let mut region = Region::default();
        let mut geometry = self.whole();
        for (cut, side) in cuts {
            if !region.contains(cut.location, self.anatomy) {
                return Err(cut);
            }
            let halves = self.divide(&geometry, &cut, None);
            let freed = region.split(&cut, halves.rims, self.anatomy);
            match side {
                CutSide::Body => geometry = halves.body,
                CutSide::Limb => {
                    region = freed;
                    geometry = halves.limb;
                }
            }
        }
        Ok((region, geometry))
    }
}
