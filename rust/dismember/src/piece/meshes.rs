//! All the meshes of one piece, cut together.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use crate::{
    Anatomy, Binding, BoneHit, BonePoint, BoundMesh, Cut, CutSide, DividedMesh, Division, MeshSplit, Region, Rim,
    SkinnedMesh, Step, pick, split,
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
    /// For a prop, the point that it leaves with. A prop is held or worn, and only a plane cuts it.
    pub prop: Option<BonePoint>,
    /// Whether it is part of a prop that has a skeleton of its own.
    pub is_rigged_prop: bool,
    /// Whether the game does not hide it.
    pub is_visible: bool,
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
    /// Whether it is visible, and anything is left of it.
    pub fn is_shown(&self) -> bool {
        self.is_visible && !self.current.is_empty()
    }

    /// A part of it, with its binding.
    pub fn bound(&self, part: &'a SkinnedMesh) -> BoundMesh<'a> {
        BoundMesh { mesh: part, binding: self.binding }
    }
}

impl<'a> PieceMeshes<'a> {
    /// The meshes that are seen.
    pub fn shown(&self) -> impl Iterator<Item = &PieceMesh<'a>> {
        self.list.iter().filter(|mesh| mesh.is_shown())
    }

    pub(super) fn current(&self) -> Geometry {
        self.list.iter().map(|mesh| Arc::clone(mesh.current)).collect()
    }

    pub(super) fn whole(&self) -> Geometry {
        self.list.iter().map(|mesh| Arc::clone(mesh.whole)).collect()
    }

    /// Whether any of `geometry`, which is a part of the current one, would be seen.
    pub(super) fn shows_any(&self, geometry: &Geometry) -> bool {
        self.list.iter().zip(geometry).any(|(mesh, part)| mesh.is_visible && !part.is_empty())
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

    /// `geometry`, for a cut through everything.
    pub(super) fn divided<'b>(&'b self, geometry: &'b Geometry) -> Vec<DividedMesh<'b>> {
        let source = |(mesh, part): (&'b PieceMesh, &'b Arc<SkinnedMesh>)| DividedMesh {
            bound: mesh.bound(part),
            is_prop: mesh.prop.is_some(),
            is_visible: mesh.is_visible,
        };
        self.list.iter().zip(geometry).map(source).collect()
    }

    /// Cuts the whole meshes afresh. The error is the bone of a cut that has nothing to cut.
    pub(super) fn replay(&self, steps: &[Step]) -> Result<(Region, Geometry), usize> {
        let (mut region, mut geometry) = (Region::default(), self.whole());
        for step in steps {
            (region, geometry) = match step {
                Step::Sever(cut, _) if !region.contains(cut.location, self.anatomy) => return Err(cut.location.bone),
                Step::Sever(cut, side) => {
                    let halves = self.divide(&geometry, cut, None);
                    let freed = region.split(cut, halves.rims, self.anatomy);
                    if *side == CutSide::Body { (region, halves.body) } else { (freed, halves.limb) }
                }
                Step::Divide(..) if region.is_empty() => return Err(self.anatomy.trunk()),
                Step::Divide(cut, kept) => {
                    let mut division =
                        Division::new(&self.divided(&geometry), (self.anatomy, &region), &cut.plane, None, 0.0);
                    let pieces: Vec<usize> =
                        division.match_anchors(&cut.anchors).into_iter().map(|it| (!kept[it]).into()).collect();
                    let mut own = division.assemble(&pieces, 1).remove(0);
                    own.region.steps.push(step.clone());
                    (own.region, updated(&geometry, own.meshes))
                }
                Step::Vanish => (Region::nothing(), geometry.iter().map(|it| it.without_triangles().into()).collect()),
            };
        }
        Ok((region, geometry))
    }
}

/// `geometry` with the meshes that a fragment has changed.
pub(super) fn updated(geometry: &Geometry, changed: Vec<Option<SkinnedMesh>>) -> Geometry {
    geometry.iter().zip(changed).map(|(old, new)| new.map_or_else(|| Arc::clone(old), Arc::new)).collect()
}
