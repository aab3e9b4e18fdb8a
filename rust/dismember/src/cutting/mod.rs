//! Parts a character's meshes along a cut, and closes both sides.

mod blade;
mod cap;
mod classifier;
mod cut;
mod division;
mod joint_cuts;
mod joint_search;
mod layer;
mod projection;
mod region;
mod rim;
mod rings;
mod section;
mod side;
mod skinned_plane;
mod splitter;
mod step;
mod survey;
mod swing;
mod tissue;
mod triangulation;

use glam::Affine3A;
use rustc_hash::FxHashMap;

pub use blade::Blade;
pub use cut::Cut;
pub(crate) use division::Placement;
pub use division::{DividedMesh, Division, Fragment, MAX_GROUPS, MAX_PIECES, PosedPlane};
pub(crate) use joint_cuts::JointCuts;
pub use region::{CutFace, Region};
pub use rim::Rim;
pub(crate) use rim::RimVertex;
pub use side::CutSide;
pub(crate) use skinned_plane::SkinnedPlane;
pub use step::{Anchor, PlaneCut, Step};
pub use swing::{MovingPart, Swing, SwingHistory};
pub(crate) use tissue::Tissues;

use crate::mesh::weld_key;
use crate::{Anatomy, BoundMesh, SkinnedMesh};
use cap::Cap;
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
    let (is_mirrored, mut caps) = (all_halves.iter().all(|open_halves| !open_halves.has_holes), Vec::new());
    for side in [CutSide::Body, CutSide::Limb].map(|side| side as usize) {
        let is_reversed = is_mirrored && side > 0;
        if !is_reversed {
            drop_seams(&mut all_halves, side);
            let rings = all_halves.iter().map(|open_halves| rings::join(&open_halves.rims[side])).collect();
            caps = Cap::for_rings(rings, |_, ring| anatomy.tissues.is_flesh(ring.0[0].shell));
            // A bone has been cut, so something there is flesh.
            if caps.iter().all(|cap| !cap.is_flesh) {
                caps.iter_mut().take(1).for_each(|widest| widest.is_flesh = true);
            }
        }
        rims[side] = match (is_reversed, caps.first()) {
            (true, _) => rims[0].as_ref().map(Rim::reversed),
            (_, widest) => widest
                .and_then(|it| Rim::of(&it.rings[0], bound_meshes[it.mesh].binding, &classifiers[it.mesh].at_rest)),
        };
        for cap in &caps {
            let surface = all_halves[cap.mesh].halves[side].surfaces.last_mut().expect("every mesh has a cap");
            cap.close(surface, is_reversed, (bound_meshes[cap.mesh], &classifiers[cap.mesh]), anatomy);
            is_capped[cap.mesh] = true;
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
