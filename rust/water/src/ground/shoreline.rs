//! The line along which the ground meets a level surface.

use glam::{DVec3, IVec2, Vec2, Vec3A, Vec3Swizzles};
use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};

use super::lattice::Lattice;
use super::mesh::Ground;

/// Ground whose normal has a greater y is a beach: it slopes by less than 30°.
const BEACH_NORMAL: f32 = 0.866;

/// The segments in which the surface at rest cuts the ground.
#[derive(Debug)]
pub struct Shoreline {
    segments: Vec<Segment>,
    tree: Bvh,
}

#[derive(Debug)]
struct Segment {
    ends: [Vec2; 2],
    is_beach: bool,
}

/// What the shoreline makes of a node.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Barrier {
    pub is_solid: bool,
    pub is_beach: bool,
}

impl Shoreline {
    /// Cuts the ground at its water's level.
    pub fn new(ground: &Ground) -> Self {
        let mut segments = Vec::new();
        let bounds = [ground.bounds[0] - 1.0, ground.bounds[1] + 1.0];
        for part in &ground.parts {
            ground.visit(part, bounds, |[a, b, c]| {
                let crosses = |[from, to]: &[Vec3A; 2]| (from.y > 0.0) != (to.y > 0.0);
                let crossing = |[from, to]: [Vec3A; 2]| from.lerp(to, from.y / (from.y - to.y)).xz();
                let mut ends = [[a, b], [b, c], [c, a]].into_iter().filter(crosses).map(crossing);
                if let (Some(from), Some(to)) = (ends.next(), ends.next()) {
                    let is_beach = (b - a).cross(c - a).normalize_or_zero().y > BEACH_NORMAL;
                    segments.push(Segment { ends: [from, to], is_beach });
                }
            });
        }
        Self::of(segments)
    }

    /// The same line, moved as a level is in a shift of its origin.
    pub fn translated(&self, shift: Vec2) -> Self {
        Self::of(self.segments.iter().map(|it| Segment { ends: it.ends.map(|end| end + shift), ..*it }).collect())
    }

    fn of(segments: Vec<Segment>) -> Self {
        let boxes = segments.iter().map(|Segment { ends: [from, to], .. }| flat_box(from.min(*to), from.max(*to)));
        Self { tree: Bvh::from_iter(BvhBuildStrategy::Binned, boxes.enumerate()), segments }
    }

    /// The box round it. `None` if the ground nowhere meets the surface.
    pub(super) fn bounds(&self) -> Option<[Vec2; 2]> {
        let ends = || self.segments.iter().flat_map(|segment| segment.ends);
        Some([ends().reduce(Vec2::min)?, ends().reduce(Vec2::max)?])
    }

    /// For each node, whether the line passes between it and a neighbour, and nearer to it. So a wall of any thickness
    /// parts the nodes, also across corners, while most posts slip between them. `None` if it passes nowhere.
    pub(crate) fn barriers(&self, lattice: &Lattice) -> Option<Vec<Barrier>> {
        let mut barriers = None;
        for leaf in self.tree.intersect_aabb(&flat_box(lattice.origin, lattice.end())) {
            let Segment { ends, is_beach } = self.segments[leaf as usize];
            let [from, to] = ends.map(|end| lattice.to_cells(end));
            for (axis, other) in [(0, 1), (1, 0)].into_iter().filter(|&(axis, _)| from[axis] != to[axis]) {
                let first = from[axis].min(to[axis]).ceil().max(0.0) as i32;
                for line in first..=(from[axis].max(to[axis]).floor() as i32).min(lattice.size[axis] - 1) {
                    let mut node = IVec2::splat(line);
                    node[other] =
                        from.lerp(to, (line as f32 - from[axis]) / (to[axis] - from[axis]))[other].round() as i32;
                    if let Some(at) = lattice.checked_index(node) {
                        barriers.get_or_insert_with(|| vec![Barrier::default(); lattice.len()])[at] =
                            Barrier { is_solid: true, is_beach };
                    }
                }
            }
        }
        let (line, row) = (barriers?, lattice.size.x as usize);
        let mut barriers = line.clone();
        for at in lattice.nodes().filter(|node| (node + 1).cmplt(lattice.size).all()).map(|node| lattice.index(node)) {
            match [0, 1, row, row + 1].map(|offset| line[at + offset].is_solid) {
                [true, false, false, true] => barriers[at + 1] = line[at],
                [false, true, true, false] => barriers[at] = line[at + 1],
                _ => {}
            }
        }
        Some(barriers)
    }
}

/// The tree is built by the boxes' volumes, so they get a thickness.
fn flat_box(min: Vec2, max: Vec2) -> Aabb {
    let [min, max] = [min, max].map(|corner| corner.extend(0.0).xzy().as_dvec3());
    Aabb::new(min, max).add_half_extents(DVec3::splat(1e-2))
}
