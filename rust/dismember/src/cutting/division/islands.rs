//! Finds the *islands* of a mesh that has been cut: the sets of triangles that hang together on one side.

use std::sync::Arc;

use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::mesh::{Meshlet, Shell, weld_key};
use crate::sets::DisjointSets;
use crate::{MeshSurface, SkinnedMesh};

/// A meshlet that lies in one island.
pub(super) struct Patch {
    pub island: usize,
    pub surface: usize,
    pub lod: usize,
    pub meshlet: Arc<Meshlet>,
}

pub(super) struct Islands {
    /// Each island's side and shell.
    pub list: Vec<(usize, Shell)>,
    pub patches: Vec<Patch>,
    points: Points,
    sets: [DisjointSets; 2],
    /// The island of each set of points.
    by_set: FxHashMap<(usize, usize), usize>,
}

/// Numbers a mesh's vertices, with one number for those in the same place.
struct Points {
    /// For each surface, the numbers of the vertices after those that it has numbers for.
    rest: Vec<Vec<u32>>,
    by_position: FxHashMap<[u32; 3], u32>,
    count: usize,
}

impl Points {
    fn new(mesh: &SkinnedMesh) -> Self {
        let known: usize = mesh.surfaces.iter().map(|surface| surface.points.len()).sum();
        let mut by_position: FxHashMap<[u32; 3], u32> = FxHashMap::default();
        let mut number = |position: Vec3| {
            let next = (known + by_position.len()) as u32;
            *by_position.entry(weld_key(position)).or_insert(next)
        };
        let rest = (mesh.surfaces.iter())
            .map(|it| (it.points.len() as u32..it.vertex_count()).map(|vertex| number(it.position(vertex))).collect())
            .collect();
        Self { rest, count: known + by_position.len(), by_position }
    }

    fn of(&self, index: usize, surface: &MeshSurface, vertex: u32) -> usize {
        let known = surface.points.get(vertex as usize);
        *known.unwrap_or_else(|| &self.rest[index][vertex as usize - surface.points.len()]) as usize
    }
}

impl Islands {
    /// The two halves have the same vertices. `is_first_cut` says that each shell was in one piece.
    pub fn new(halves: &[SkinnedMesh; 2], is_first_cut: bool) -> Self {
        let points = Points::new(&halves[0]);
        let sets = [0, 1].map(|_| DisjointSets::new(points.count));
        let mut islands = Self { list: Vec::new(), patches: Vec::new(), points, sets, by_set: FxHashMap::default() };
        let shells = halves.each_ref().map(|half| half.meshlets().map(|it| it.shell).collect::<FxHashSet<_>>());
        let is_whole = |shell: Shell| is_first_cut && shells.iter().any(|side| !side.contains(&shell));
        for (side, half) in halves.iter().enumerate() {
            for (index, surface) in half.surfaces.iter().enumerate() {
                for meshlet in surface.meshlets().iter().filter(|meshlet| !is_whole(meshlet.shell)) {
                    islands.join(side, index, surface, meshlet);
                }
            }
            let mut by_shell: FxHashMap<Shell, usize> = FxHashMap::default();
            let lods = half.surfaces.iter().map(|surface| surface.lods.len()).max().unwrap_or(0);
            for (lod, (index, surface)) in
                (0..lods).flat_map(|lod| half.surfaces.iter().enumerate().map(move |it| (lod, it)))
            {
                for meshlet in surface.lods.get(lod).iter().flat_map(|lod| &lod.meshlets) {
                    let first = by_shell.get(&meshlet.shell).copied();
                    let parts = match first {
                        Some(island) if is_whole(meshlet.shell) => vec![(island, Arc::clone(meshlet))],
                        None if lod == 0 && is_whole(meshlet.shell) => {
                            vec![(islands.add(side, meshlet.shell), Arc::clone(meshlet))]
                        }
                        _ => islands.sort(side, (index, surface), (lod, meshlet), first),
                    };
                    for (island, meshlet) in parts {
                        by_shell.entry(meshlet.shell).or_insert(island);
                        islands.patches.push(Patch { island, surface: index, lod, meshlet });
                    }
                }
            }
        }
        islands
    }

    /// The islands on both sides of a point that the cut has made.
    pub fn at_rim(&mut self, position: Vec3) -> Option<[usize; 2]> {
        let point = *self.points.by_position.get(&weld_key(position))? as usize;
        let [below, above] = [0, 1].map(|side| self.by_set.get(&(side, self.sets[side].find(point))).copied());
        Some([below?, above?])
    }

    /// The island of a vertex that is not on the cut.
    pub fn of_vertex(&mut self, side: usize, (index, surface): (usize, &MeshSurface), vertex: u32) -> Option<usize> {
        self.by_set.get(&(side, self.sets[side].find(self.points.of(index, surface, vertex)))).copied()
    }

    fn add(&mut self, side: usize, shell: Shell) -> usize {
        self.list.push((side, shell));
        self.list.len() - 1
    }

    fn join(&mut self, side: usize, index: usize, surface: &MeshSurface, meshlet: &Meshlet) {
        let (sets, point) = (&mut self.sets[side], |vertex: u32| self.points.of(index, surface, vertex));
        let mut join_all =
            |vertices: &[u32]| vertices.iter().fold(point(vertices[0]), |set, &it| sets.join(set, point(it)));
        if meshlet.is_connected(surface) {
            join_all(&meshlet.vertices);
        } else {
            meshlet.triangles.iter().for_each(|triangle| _ = join_all(triangle));
        }
    }

    /// Divides a meshlet by island. A coarse level's triangle that is in none goes to `fallback`.
    fn sort(
        &mut self,
        side: usize,
        (index, surface): (usize, &MeshSurface),
        (lod, meshlet): (usize, &Arc<Meshlet>),
        fallback: Option<usize>,
    ) -> Vec<(usize, Arc<Meshlet>)> {
        let is_connected = meshlet.is_connected(surface);
        let mut parts: Vec<(usize, Vec<[u32; 3]>)> = Vec::new();
        for &triangle in &meshlet.triangles {
            let known = triangle.iter().find_map(|&vertex| self.of_vertex(side, (index, surface), vertex));
            let island = match known {
                None if lod == 0 => {
                    let set = self.sets[side].find(self.points.of(index, surface, triangle[0]));
                    self.by_set.insert((side, set), self.list.len());
                    Some(self.add(side, meshlet.shell))
                }
                _ => known.or(fallback),
            };
            let Some(island) = island else { continue };
            if is_connected {
                return vec![(island, Arc::clone(meshlet))];
            }
            match parts.iter_mut().find(|part| part.0 == island) {
                Some(part) => part.1.push(triangle),
                None => parts.push((island, vec![triangle])),
            }
        }
        if let [(island, _)] = parts[..] {
            return vec![(island, Arc::clone(meshlet))];
        }
        let part = |(island, triangles)| (island, Arc::new(Meshlet::new(surface, triangles, meshlet.shell, lod == 0)));
        parts.into_iter().map(part).collect()
    }
}
