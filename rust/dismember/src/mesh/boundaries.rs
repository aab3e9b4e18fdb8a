//! Finds a mesh's own holes. A head or a sleeve that was modelled apart ends in one, which shows
//! once a cut has taken away what covered it.

use std::sync::Arc;

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::shells::Welds;
use super::{MeshSurface, Shell};

#[derive(Debug)]
pub(crate) struct BoundaryLoop {
    /// Each as its surface and its two vertices, in the direction that its triangle passes it.
    pub edges: Vec<(usize, [u32; 2])>,
    /// In the mesh's space.
    pub center: Vec3,
    pub shell: Shell,
}

pub(super) fn find(surfaces: &[MeshSurface], welds: &Welds) -> Vec<Arc<BoundaryLoop>> {
    let mut unpaired: FxHashMap<[usize; 2], (usize, [u32; 2])> = FxHashMap::default();
    for (index, (surface, welded)) in surfaces.iter().zip(&welds.points).enumerate() {
        for edge in surface.triangles(0).flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]) {
            let [from, to] = edge.map(|vertex| welded[vertex as usize]);
            if from != to && unpaired.remove(&[to, from]).is_none() {
                unpaired.insert([from, to], (index, edge));
            }
        }
    }
    let mut leaving: FxHashMap<usize, Vec<_>> = FxHashMap::default();
    let mut unpaired: Vec<_> = unpaired.into_iter().collect();
    unpaired.sort_unstable();
    unpaired.iter().for_each(|&([from, to], edge)| leaving.entry(from).or_default().push((to, edge)));
    let mut walk_from = |mut vertex: usize| {
        let mut edges = Vec::new();
        while let Some((next, edge)) = leaving.get_mut(&vertex).and_then(Vec::pop) {
            edges.push(edge);
            vertex = next;
        }
        let sum: Vec3 = edges.iter().map(|&(surface, [from, _])| surfaces[surface].position(from)).sum();
        let (center, shell) = (sum / edges.len() as f32, welds.shells[vertex]);
        (edges.len() > 2).then(|| Arc::new(BoundaryLoop { edges, center, shell }))
    };
    unpaired.iter().filter_map(|([from, _], _)| walk_from(*from)).collect()
}
