//! Parts a character's meshes along a cut, and closes both sides.

mod cap;
mod classifier;
mod cut;
mod joint_cuts;
mod joint_search;
mod layer;
mod region;
mod rim;
mod rings;
mod section;
mod side;
mod skinned_plane;
mod splitter;
mod survey;

use glam::Affine3A;
use rustc_hash::FxHashMap;

pub use cut::Cut;
pub(crate) use joint_cuts::JointCuts;
pub use region::{CutFace, Region};
pub use rim::Rim;
pub(crate) use rim::RimVertex;
pub use side::CutSide;
pub(crate) use skinned_plane::SkinnedPlane;

use crate::mesh::weld_key;
use crate::{Anatomy, BoundMesh, SkinnedMesh};
use classifier::CutClassifier;
use rings::RimPoint;
use splitter::OpenHalves;

/// What a cut makes of one mesh.
pub enum MeshSplit {
    /// All of it is on this side, unchanged.
    Whole(CutSide),
    /// It is cut in two, in the order of [`CutSide`].
    Halves([SkinnedMesh; 2]),
}

/// Cuts all of a piece's meshes together, so that caps which lie in each other match.
/// With a `pose`, the new vertices lie on the skin exactly as that pose shows it.
/// The rims are in the order of [`CutSide`].
pub fn split(
    bound_meshes: &[BoundMesh],
    cut: &Cut,
    anatomy: &Anatomy,
    pose: Option<&[Affine3A]>,
) -> (Vec<MeshSplit>, [Rim; 2]) {
    let classifiers: Vec<CutClassifier> =
        bound_meshes.iter().map(|&bound| CutClassifier::new(cut, anatomy, bound, pose)).collect();
    let mut all_halves: Vec<OpenHalves> = bound_meshes
        .iter()
        .zip(&classifiers)
        .map(|(bound, classifier)| OpenHalves::new(bound.mesh, classifier))
        .collect();
    let (mut rims, mut is_capped) = ([None, None], vec![false; bound_meshes.len()]);
    for side in [CutSide::Limb, CutSide::Body].map(|side| side as usize) {
        drop_seams(&mut all_halves, side);
        let rings: Vec<_> = all_halves.iter().map(|open_halves| rings::join(&open_halves.rims[side])).collect();
        let projections = cap::CapUvProjections::new(&rings);
        let all = rings.iter().enumerate().flat_map(|(mesh, rings)| rings.iter().map(move |ring| (mesh, ring)));
        let widest = all.max_by(|a, b| a.1.area().length().total_cmp(&b.1.area().length()));
        rims[side] =
            widest.and_then(|(mesh, ring)| Rim::of(ring, bound_meshes[mesh].binding, &classifiers[mesh].at_rest));
        for (index, rings) in rings.iter().enumerate().filter(|(_, rings)| !rings.is_empty()) {
            let cap = all_halves[index].halves[side].surfaces.last_mut().expect("every mesh has a cap");
            cap::close(rings, projections.of_mesh(index), &classifiers[index].at_rest, cap);
            is_capped[index] = true;
        }
    }
    let mesh_split =
        |(OpenHalves { halves, .. }, is_capped): (OpenHalves, bool)| match halves.each_ref().map(SkinnedMesh::is_empty)
        {
            [_, true] if !is_capped => MeshSplit::Whole(CutSide::Body),
            [true, _] if !is_capped => MeshSplit::Whole(CutSide::Limb),
            _ => MeshSplit::Halves(halves),
        };
    let [stump, end] = rims;
    let end = end.map(|rim| Rim { normal: -rim.normal, ..rim });
    let stump = stump.or_else(|| end.clone()).unwrap_or_else(|| Rim::bare(cut.location, anatomy));
    let rims = Rim::on_flesh([stump.clone(), end.unwrap_or(stump)], cut.location, anatomy);
    (all_halves.into_iter().zip(is_capped).map(mesh_split).collect(), rims)
}

/// Where one mesh goes on in another, as when a model is split by material, neither has a hole.
fn drop_seams(all_halves: &mut [OpenHalves], side: usize) {
    if all_halves.iter().filter(|open_halves| !open_halves.rims[side].is_empty()).count() < 2 {
        return;
    }
    let key = |from: &RimPoint, to: &RimPoint| [from, to].map(|end| weld_key(end.at_rest));
    let owners: FxHashMap<_, usize> = (all_halves.iter().enumerate())
        .flat_map(|(mesh, open_halves)| open_halves.rims[side].iter().map(move |[from, to]| (key(from, to), mesh)))
        .collect();
    for (mesh, open_halves) in all_halves.iter_mut().enumerate() {
        open_halves.rims[side].retain(|[from, to]| owners.get(&key(to, from)).is_none_or(|&owner| owner == mesh));
    }
}
