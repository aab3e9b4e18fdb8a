//! Triangles in small groups. A cut or a ray decides most groups from their summary, and so
//! looks at few triangles.

use std::sync::{Arc, OnceLock};

use glam::{Affine3A, Vec3, Vec3A};
use smallvec::SmallVec;

use super::MeshSurface;
use crate::Kdop;
use crate::sets::DisjointSets;

const MAX_TRIANGLES: usize = 192;

/// A connected part of a mesh. Its number follows from its vertices, so it is the same in every copy and cut.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Shell(pub(super) u64);

/// A small group of nearby triangles, with bounds on their positions and weights.
#[derive(Clone, Debug)]
pub(crate) struct Meshlet {
    /// The one that all its triangles are in.
    pub shell: Shell,
    pub triangles: Vec<[u32; 3]>,
    /// Those that the triangles use, in order.
    pub vertices: Vec<u32>,
    /// The box round them, in the mesh's space.
    pub center: Vec3,
    pub half_size: Vec3,
    pub weight_ranges: SmallVec<[WeightRange; 4]>,
    /// For each bind, the vertices that it moves most. Empty in a level of detail.
    pub flesh: Vec<(usize, Kdop)>,
    is_connected: OnceLock<bool>,
}

/// The range of one bind's weight over a meshlet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WeightRange {
    pub bind: usize,
    pub min: f32,
    pub max: f32,
    vertices: usize,
}

impl Meshlet {
    pub fn new(surface: &MeshSurface, triangles: Vec<[u32; 3]>, shell: Shell, with_flesh: bool) -> Self {
        let mut vertices = triangles.as_flattened().to_vec();
        vertices.sort_unstable();
        vertices.dedup();
        let (mut min, mut max) = (Vec3::MAX, Vec3::MIN);
        let (mut weight_ranges, mut flesh) = (SmallVec::<[WeightRange; 4]>::new(), Vec::<(usize, Kdop)>::new());
        for &vertex in &vertices {
            let (position, influences) = (surface.position(vertex), surface.influences(vertex));
            min = min.min(position);
            max = max.max(position);
            let mut heaviest = (0, 0.0);
            for (bind, weight) in influences.merged().iter() {
                match weight_ranges.iter_mut().find(|range| range.bind == bind) {
                    Some(range) => {
                        range.min = range.min.min(weight);
                        range.max = range.max.max(weight);
                        range.vertices += 1;
                    }
                    None => weight_ranges.push(WeightRange { bind, min: weight, max: weight, vertices: 1 }),
                }
                heaviest = if weight > heaviest.1 { (bind, weight) } else { heaviest };
            }
            match flesh.iter_mut().find(|(bind, _)| *bind == heaviest.0) {
                Some((_, kdop)) => kdop.add(position),
                None if with_flesh => flesh.push((heaviest.0, Kdop::from_iter([position]))),
                None => {}
            }
        }
        weight_ranges.iter_mut().filter(|range| range.vertices != vertices.len()).for_each(|range| range.min = 0.0);
        Self {
            shell,
            triangles,
            vertices,
            center: min.midpoint(max),
            half_size: (max - min) / 2.0,
            weight_ranges,
            flesh,
            is_connected: OnceLock::new(),
        }
    }

    /// Whether its triangles are known to hang together.
    pub fn is_connected(&self, surface: &MeshSurface) -> bool {
        *self.is_connected.get_or_init(|| {
            let point = |vertex: u32| surface.points.get(vertex as usize).map_or(!vertex, |&point| point);
            let mut points: Vec<u32> = self.vertices.iter().map(|&vertex| point(vertex)).collect();
            points.sort_unstable();
            points.dedup();
            let mut sets = DisjointSets::new(points.len());
            for [a, b, c] in
                self.triangles.iter().map(|it| it.map(|v| points.partition_point(|&other| other < point(v))))
            {
                let set = sets.join(a, b);
                sets.join(set, c);
            }
            (0..points.len()).all(|member| sets.find(member) == 0)
        })
    }

    /// A box that holds it as `matrices` skin it, as its lowest and highest corner.
    pub fn skinned_bounds(&self, matrices: &[Affine3A]) -> [Vec3A; 2] {
        self.weight_ranges.iter().fold([Vec3A::MAX, Vec3A::MIN], |[min, max], range| {
            let matrix = matrices[range.bind];
            let center = matrix.transform_point3a(self.center.into());
            let half_size = matrix.matrix3.abs() * Vec3A::from(self.half_size);
            [min.min(center - half_size), max.max(center + half_size)]
        })
    }
}

/// Groups triangles by the bind that moves them most, and then by position. A group keeps their order.
pub(super) fn partition(surface: &MeshSurface, triangles: &[[u32; 3]], with_flesh: bool) -> Vec<Arc<Meshlet>> {
    let mut items: Vec<(usize, Vec3, usize)> = (triangles.iter().enumerate())
        .map(|(index, &[first, ..])| {
            let heaviest = surface.influences(first).iter().max_by(|a, b| a.1.total_cmp(&b.1));
            (heaviest.map_or(0, |(bind, _)| bind), surface.position(first), index)
        })
        .collect();
    items.sort_by_key(|item| item.0);
    let mut pending: Vec<_> = items.chunk_by_mut(|a, b| a.0 == b.0).collect();
    let mut meshlets = Vec::new();
    while let Some(group) = pending.pop() {
        if group.len() <= MAX_TRIANGLES {
            group.sort_unstable_by_key(|item| item.2);
            meshlets.push((group[0].2, group.iter().map(|item| triangles[item.2]).collect()));
            continue;
        }
        let (min, max) =
            group.iter().fold((Vec3::MAX, Vec3::MIN), |(min, max), item| (min.min(item.1), max.max(item.1)));
        let (axis, middle) = ((max - min).max_position(), group.len() / 2);
        group.select_nth_unstable_by(middle, |a, b| a.1[axis].total_cmp(&b.1[axis]));
        pending.extend(<[_; 2]>::from(group.split_at_mut(middle)));
    }
    meshlets.sort_unstable_by_key(|meshlet| meshlet.0);
    meshlets
        .into_iter()
        .map(|(_, triangles)| Arc::new(Meshlet::new(surface, triangles, Shell::default(), with_flesh)))
        .collect()
}
