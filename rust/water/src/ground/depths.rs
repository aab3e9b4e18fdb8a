//! Sounds the ground on a lattice. A bridge or a roof does not count, and a wall does, however thin.

use glam::{IVec2, Vec2, Vec3A, Vec3Swizzles};

use super::lattice::Lattice;
use super::mesh::Ground;
use super::shoreline::Shoreline;

/// In metres. Where no ground is found, the water is this deep. No wave feels it there.
pub(crate) const DEEP: f32 = 100.0;
/// In metres. Higher land counts as this high.
const MAX_LAND: f32 = 4.0;
/// In metres. The lattice reaches to this depth, and at least so far from the shoreline where it is still shallower.
const SHALLOW: f32 = 30.0;
const MIN_SHELF: f32 = 250.0;
/// In metres: the room for the lee of an island, and the finest cell.
const MARGIN: f32 = 40.0;
const MIN_CELL: f32 = 0.25;
const MAX_NODES: f32 = 360.0 * 360.0;
const MAX_SIDE: f32 = 2000.0;

/// The lattice over the shallows. `None` if all the water is deep.
///
/// Its cells are on a fixed ladder, and its nodes on their multiples. So ground that streams in mostly leaves them be.
pub(super) fn lattice_over(ground: &Ground, shoreline: &Shoreline) -> Option<Lattice> {
    let (mut min, mut max) = (Vec2::MAX, Vec2::MIN);
    for part in &ground.parts {
        ground.visit(part, ground.bounds, |[a, b, c]| {
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            if high.y > -SHALLOW && low.y <= 0.0 {
                (min, max) = (min.min(low.xz()), max.max(high.xz()));
            }
        });
    }
    if let Some([low, high]) = shoreline.bounds() {
        (min, max) = (min.max(low - MIN_SHELF), max.min(high + MIN_SHELF));
    }
    let (min, max) = ((min - MARGIN).max(ground.bounds[0]), (max + MARGIN).min(ground.bounds[1]));
    let size = Some(max - min).filter(|size| size.min_element() > 0.0 && size.is_finite())?;
    let least = (size.element_product() / MAX_NODES).sqrt().max(size.max_element() / MAX_SIDE).max(MIN_CELL);
    let cell = ((2.0 * least.log2()).ceil() / 2.0).exp2();
    let (first, last) = ((min / cell).floor() - 1.0, (max / cell).ceil() + 1.0);
    Some(Lattice { origin: first * cell, cell, size: (last - first).as_ivec2() + 1 })
}

/// The depth at each node, which is negative on land.
pub(super) fn sound(ground: &Ground, shoreline: &Shoreline, lattice: &Lattice) -> Vec<f32> {
    let mut depths = vec![DEEP; lattice.len()];
    // For one part: the lowest face over the surface at each node, and whether that faces up, so that it is solid under it.
    let (mut lowest, mut touched) = (vec![(f32::MAX, false); lattice.len()], Vec::new());
    for part in &ground.parts {
        ground.visit(part, [lattice.origin, lattice.end()], |triangle| {
            rasterize(triangle, lattice, |at, y, faces_up| {
                if y > 0.0 && y < lowest[at].0 {
                    touched.extend((lowest[at].0 == f32::MAX).then_some(at));
                    lowest[at] = (y, faces_up);
                } else if y <= 0.0 && faces_up {
                    depths[at] = depths[at].min(-y);
                }
            });
        });
        for at in touched.drain(..) {
            if let (y, true) = std::mem::replace(&mut lowest[at], (f32::MAX, false)) {
                depths[at] = depths[at].min(-y.min(MAX_LAND));
            }
        }
    }
    for (depth, barrier) in depths.iter_mut().zip(shoreline.barriers(lattice).unwrap_or_default()) {
        if barrier.is_solid && !barrier.is_beach {
            *depth = depth.min(0.0);
        }
    }
    depths
}

/// Shows each node under a triangle: its index, the triangle's height there, and whether that faces up.
fn rasterize(triangle: [Vec3A; 3], lattice: &Lattice, mut visit: impl FnMut(usize, f32, bool)) {
    let [a, b, c] = triangle.map(|corner| lattice.to_cells(corner.xz()));
    let area = (b - a).perp_dot(c - a);
    let first = a.min(b).min(c).ceil().as_ivec2().max(IVec2::ZERO);
    let last = a.max(b).max(c).floor().as_ivec2().min(lattice.size - 1);
    if area.abs() < 1e-9 {
        return;
    }
    for node in (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| IVec2::new(x, z))) {
        let offset = node.as_vec2() - a;
        let (to_b, to_c) = (offset.perp_dot(c - a) / area, (b - a).perp_dot(offset) / area);
        let weights = Vec3A::new(1.0 - to_b - to_c, to_b, to_c);
        if weights.min_element() >= -1e-4 {
            visit(lattice.index(node), weights.dot(Vec3A::from(triangle.map(|corner| corner.y))), area < 0.0);
        }
    }
}
