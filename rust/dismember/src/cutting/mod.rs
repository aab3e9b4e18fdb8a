//! Parts a character's meshes along a cut, and closes both sides.

mod blade;
mod cap;
mod carve;
mod cut;
mod knife;
mod region;
mod rings;

use glam::{Affine3A, Vec3};
use rustc_hash::FxHashMap;

pub(crate) use blade::Blade;
pub use cut::{Cut, Side};
pub use region::{Region, Rim, Wound};

use crate::mesh::{Shape, weld_key};
use crate::{Anatomy, Garment, Influences, SkinnedMesh};
use carve::Carving;
use knife::Knife;

/// What a cut makes of one mesh.
pub enum Parting {
    /// All of it is on this side, unchanged.
    Whole(Side),
    /// Indexed by [`Side`].
    Halves([SkinnedMesh; 2]),
}

/// A point where the skin ends.
#[derive(Clone)]
struct RimPoint {
    shape: Shape,
    influences: Influences,
    /// In model space.
    at_rest: Vec3,
}

/// In the direction that the skin's own triangle passes it.
type RimEdge = [RimPoint; 2];

/// Cuts all of a piece's meshes together, so that caps which lie in each other match.
/// With a `pose`, the new vertices lie on the skin exactly as that pose shows it.
pub fn split(garments: &[Garment], cut: &Cut, anatomy: &Anatomy, pose: Option<&[Affine3A]>) -> (Vec<Parting>, Rim) {
    let knives: Vec<Knife> = garments.iter().map(|garment| Knife::new(cut, anatomy, garment.binding, pose)).collect();
    let mut carvings: Vec<Carving> =
        garments.iter().zip(&knives).map(|(garment, knife)| Carving::new(garment.mesh, knife)).collect();
    let (mut rim, mut is_capped) = (None, vec![false; garments.len()]);
    for side in [Side::Limb, Side::Body].map(|side| side as usize) {
        drop_seams(&mut carvings, side);
        let rings: Vec<_> = carvings.iter().map(|carving| rings::join(&carving.rims[side])).collect();
        let charts = cap::Charts::new(&rings);
        rim = rim.or(Rim::of(rings.iter().flatten()));
        for (index, rings) in rings.iter().enumerate().filter(|(_, rings)| !rings.is_empty()) {
            let cap = carvings[index].halves[side].surfaces.last_mut().expect("every mesh has a cap");
            cap::close(rings, charts.of_mesh(index), &knives[index].at_rest, cap);
            is_capped[index] = true;
        }
    }
    let parting =
        |(Carving { halves, .. }, is_capped): (Carving, bool)| match halves.each_ref().map(SkinnedMesh::is_empty) {
            [_, true] if !is_capped => Parting::Whole(Side::Body),
            [true, _] if !is_capped => Parting::Whole(Side::Limb),
            _ => Parting::Halves(halves),
        };
    let bare = Rim {
        center: anatomy.point_at(cut.place),
        normal: anatomy.bones[cut.place.bone].axis,
        radius: None,
        girth: 1.0,
    };
    (carvings.into_iter().zip(is_capped).map(parting).collect(), rim.unwrap_or(bare))
}

/// Where one mesh goes on in another, as when a model is split by material, neither has a hole.
fn drop_seams(carvings: &mut [Carving], side: usize) {
    if carvings.iter().filter(|carving| !carving.rims[side].is_empty()).count() < 2 {
        return;
    }
    let key = |from: &RimPoint, to: &RimPoint| [from, to].map(|end| weld_key(end.at_rest));
    let owners: FxHashMap<_, usize> = (carvings.iter().enumerate())
        .flat_map(|(mesh, carving)| carving.rims[side].iter().map(move |[from, to]| (key(from, to), mesh)))
        .collect();
    for (mesh, carving) in carvings.iter_mut().enumerate() {
        carving.rims[side].retain(|[from, to]| owners.get(&key(to, from)).is_none_or(|&owner| owner == mesh));
    }
}
