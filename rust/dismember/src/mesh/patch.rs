//! Triangles in small groups. A cut or a ray decides most groups from their summary, and so
//! looks at few triangles.

use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec3A};
use smallvec::SmallVec;

use super::Surface;
use crate::Cloud;

const MOST_TRIANGLES: usize = 192;

#[derive(Debug)]
pub(crate) struct Patch {
    pub triangles: Vec<[u32; 3]>,
    /// Those that the triangles use, in order.
    pub vertices: Vec<u32>,
    /// The box round them, in the mesh's space.
    pub center: Vec3,
    pub half_size: Vec3,
    pub holds: SmallVec<[Hold; 4]>,
    /// For each bind, the vertices that it moves most. Empty in a level of detail.
    pub flesh: Vec<(usize, Cloud)>,
}

/// The range of one bind's weight over a patch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hold {
    pub bind: usize,
    pub least: f32,
    pub most: f32,
    vertices: usize,
}

impl Patch {
    pub fn new(surface: &Surface, triangles: Vec<[u32; 3]>, with_flesh: bool) -> Self {
        let mut vertices = triangles.as_flattened().to_vec();
        vertices.sort_unstable();
        vertices.dedup();
        let (mut min, mut max) = (Vec3::MAX, Vec3::MIN);
        let (mut holds, mut flesh) = (SmallVec::<[Hold; 4]>::new(), Vec::<(usize, Cloud)>::new());
        for &vertex in &vertices {
            let (position, influences) = (surface.position(vertex), surface.influences(vertex));
            (min, max) = (min.min(position), max.max(position));
            let mut heaviest = (0, 0.0);
            for (bind, weight) in influences.merged().iter() {
                match holds.iter_mut().find(|hold| hold.bind == bind) {
                    Some(hold) => {
                        (hold.least, hold.most) = (hold.least.min(weight), hold.most.max(weight));
                        hold.vertices += 1;
                    }
                    None => holds.push(Hold { bind, least: weight, most: weight, vertices: 1 }),
                }
                heaviest = if weight > heaviest.1 { (bind, weight) } else { heaviest };
            }
            match flesh.iter_mut().find(|(bind, _)| *bind == heaviest.0) {
                Some((_, cloud)) => cloud.add(position),
                None if with_flesh => flesh.push((heaviest.0, Cloud::from_iter([position]))),
                None => {}
            }
        }
        holds.iter_mut().filter(|hold| hold.vertices != vertices.len()).for_each(|hold| hold.least = 0.0);
        Self { triangles, vertices, center: min.midpoint(max), half_size: (max - min) / 2.0, holds, flesh }
    }

    /// A box that holds it as `matrices` skin it, as its lowest and highest corner.
    pub fn skinned_bounds(&self, matrices: &[Affine3A]) -> [Vec3A; 2] {
        self.holds.iter().fold([Vec3A::MAX, Vec3A::MIN], |[min, max], hold| {
            let matrix = matrices[hold.bind];
            let center = matrix.transform_point3a(self.center.into());
            let half_size = matrix.matrix3.abs() * Vec3A::from(self.half_size);
            [min.min(center - half_size), max.max(center + half_size)]
        })
    }
}

/// Groups triangles by the bind that moves them most, and then by place. A group keeps their order.
pub(super) fn partition(surface: &Surface, triangles: &[[u32; 3]], with_flesh: bool) -> Vec<Arc<Patch>> {
    let mut items: Vec<(usize, Vec3, usize)> = (triangles.iter().enumerate())
        .map(|(index, &[first, ..])| {
            let heaviest = surface.influences(first).iter().max_by(|a, b| a.1.total_cmp(&b.1));
            (heaviest.map_or(0, |(bind, _)| bind), surface.position(first), index)
        })
        .collect();
    items.sort_by_key(|item| item.0);
    let mut pending: Vec<_> = items.chunk_by_mut(|a, b| a.0 == b.0).collect();
    let mut patches = Vec::new();
    while let Some(group) = pending.pop() {
        if group.len() <= MOST_TRIANGLES {
            group.sort_unstable_by_key(|item| item.2);
            patches.push((group[0].2, group.iter().map(|item| triangles[item.2]).collect()));
            continue;
        }
        let (min, max) =
            group.iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), item| (min.min(item.1), max.max(item.1)));
        let (axis, middle) = ((max - min).max_position(), group.len() / 2);
        group.select_nth_unstable_by(middle, |a, b| a.1[axis].total_cmp(&b.1[axis]));
        pending.extend(<[_; 2]>::from(group.split_at_mut(middle)));
    }
    patches.sort_unstable_by_key(|patch| patch.0);
    patches.into_iter().map(|(_, triangles)| Arc::new(Patch::new(surface, triangles, with_flesh))).collect()
}
