//! One surface of a skinned mesh: its vertices, and its triangles in each level of detail.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use smallvec::SmallVec;

use super::meshlet::{self, Meshlet};
use super::{Influences, Shell, VertexFormat, Vertices};

/// The square of an area still fits an `f32` at this distance.
const MAX_COORDINATE: f32 = 1e9;

/// A vertex's position in each morph.
pub(crate) type MorphPositions = SmallVec<[Vec3; 1]>;

/// The triangles of one material, with their vertices.
#[derive(Clone, Debug)]
pub struct MeshSurface {
    /// Every cut of the surface shares these.
    pub(super) original: Arc<Vertices>,
    /// For each of those, a number that it shares with the mesh's others in the same place. Empty if that is not known.
    pub(crate) points: Arc<[u32]>,
    /// The vertices that cuts have made. Their numbers follow the original's.
    pub(crate) added: Vertices,
    /// The full detail, and then each coarser level.
    pub(crate) lods: Vec<Lod>,
}

/// One level of detail.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lod {
    /// The engine's measure of how coarse it is.
    pub edge_length: f32,
    pub meshlets: Vec<Arc<Meshlet>>,
}

impl MeshSurface {
    /// `lods` holds the full triangles, then each level of detail's, with its edge length.
    /// Triangles with a corner that is missing, not finite or absurdly far away are left out.
    pub fn new(vertices: Vertices, lods: impl IntoIterator<Item = (f32, Vec<[u32; 3]>)>) -> Self {
        let added = Vertices::new(Arc::clone(&vertices.format));
        let mut surface = Self { original: Arc::new(vertices), points: Arc::default(), added, lods: Vec::new() };
        for (edge_length, mut triangles) in lods {
            let is_sound =
                |&vertex: &u32| vertex < surface.vertex_count() && surface.position(vertex).length() < MAX_COORDINATE;
            triangles.retain(|triangle| triangle.iter().all(is_sound));
            let meshlets = meshlet::partition(&surface, &triangles, surface.lods.is_empty());
            surface.lods.push(Lod { edge_length, meshlets });
        }
        surface.lods.resize(surface.lods.len().max(1), Lod::default());
        surface
    }

    /// One that is only drawn, so that its triangles need no sorting.
    pub(crate) fn single(vertices: Vertices, triangles: Vec<[u32; 3]>) -> Self {
        let mut surface = Self::new(vertices, []);
        let meshlet = Meshlet::new(&surface, triangles, Shell::default(), false);
        surface.lods[0].meshlets.push(Arc::new(meshlet));
        surface
    }

    /// The layout of its vertices.
    pub fn format(&self) -> &VertexFormat {
        &self.added.format
    }

    /// Whether it has no triangles.
    pub fn is_empty(&self) -> bool {
        self.meshlets().is_empty()
    }

    /// The triangles of one level of detail, where 0 is the full one.
    pub fn triangles(&self, lod: usize) -> impl Iterator<Item = [u32; 3]> {
        self.lods[lod].meshlets.iter().flat_map(|meshlet| meshlet.triangles.iter().copied())
    }

    /// A vertex's position, in the mesh's space.
    pub fn position(&self, vertex: u32) -> Vec3 {
        let (vertices, index) = self.locate(vertex);
        vertices.position(0, index)
    }

    /// A vertex's normal, in the mesh's space. It is zero if the surface has none.
    pub fn normal(&self, vertex: u32) -> Vec3 {
        let (vertices, index) = self.locate(vertex);
        vertices.normal(index)
    }

    /// A vertex's binds and weights.
    pub fn influences(&self, vertex: u32) -> Influences {
        let (vertices, index) = self.locate(vertex);
        vertices.influences(index)
    }

    /// A vertex's position as it is skinned by `matrices`, which has one transform for each bind.
    pub fn skinned(&self, vertex: u32, matrices: &[Affine3A]) -> Vec3 {
        self.influences(vertex).skin(self.position(vertex), matrices)
    }

    /// The list that holds a vertex, and its number there.
    pub fn locate(&self, vertex: u32) -> (&Vertices, usize) {
        match (vertex as usize).checked_sub(self.original.count()) {
            Some(index) => (&self.added, index),
            None => (&self.original, vertex as usize),
        }
    }

    pub(crate) fn shape(&self, vertex: u32) -> MorphPositions {
        let (vertices, index) = self.locate(vertex);
        vertices.format.morphs().map(|morph| vertices.position(morph, index)).collect()
    }

    pub(crate) fn vertex_count(&self) -> u32 {
        (self.original.count() + self.added.count()) as u32
    }

    pub(crate) fn meshlets(&self) -> &[Arc<Meshlet>] {
        &self.lods[0].meshlets
    }

    pub(crate) fn without_triangles(&self) -> Self {
        let lods = self.lods.iter().map(|lod| Lod { edge_length: lod.edge_length, meshlets: Vec::new() });
        Self {
            original: Arc::clone(&self.original),
            points: Arc::clone(&self.points),
            added: self.added.clone(),
            lods: lods.collect(),
        }
    }

    /// Adds a vertex at the first of two original ones, with the attributes of a point between them. Returns its number.
    pub(crate) fn add_between(&mut self, ends: [u32; 2], fraction: f32) -> u32 {
        let (shape, influences) = (self.shape(ends[0]), self.influences(ends[0]));
        self.added.push_between(ends.map(|end| (&*self.original, end as usize)), fraction, &shape, influences);
        self.vertex_count() - 1
    }

    pub(crate) fn add_meshlet(&mut self, lod: usize, triangles: Vec<[u32; 3]>, shell: Shell) {
        if !triangles.is_empty() {
            let meshlet = Meshlet::new(self, triangles, shell, lod == 0);
            self.lods[lod].meshlets.push(Arc::new(meshlet));
        }
    }
}

/// Equal for vertices in the same point, as at a UV seam.
pub(crate) fn weld_key(position: Vec3) -> [u32; 3] {
    (position + 0.0).to_array().map(f32::to_bits)
}
