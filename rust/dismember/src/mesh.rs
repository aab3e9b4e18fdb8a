use std::sync::Arc;

use glam::{Affine3A, Vec3};

use crate::Influences;

/// Vertices as rows of numbers, so that a cut interpolates every attribute without knowing it.
///
/// A row starts with the position, then the position in each blend shape. The rest is the caller's.
#[derive(Clone, Debug)]
pub struct Vertices {
    pub width: usize,
    pub rows: Vec<f32>,
    pub influences: Vec<Influences>,
}

impl Vertices {
    pub fn empty(width: usize) -> Self {
        Self { width, rows: Vec::new(), influences: Vec::new() }
    }
}

/// Triangles over a surface's original vertices, which every cut of it shares, and over those
/// that cuts have added. They run clockwise seen from outside, as in Godot.
#[derive(Clone, Debug)]
pub struct Section {
    original: Arc<Vertices>,
    added: Vertices,
    pub triangles: Vec<[u32; 3]>,
}

impl Section {
    pub fn new(vertices: Vertices, triangles: Vec<[u32; 3]>) -> Self {
        Self { added: Vertices::empty(vertices.width), original: Arc::new(vertices), triangles }
    }

    pub fn vertex_count(&self) -> usize {
        self.original.influences.len() + self.added.influences.len()
    }

    pub fn row(&self, vertex: u32) -> &[f32] {
        let (vertices, index) = self.locate(vertex);
        &vertices.rows[index * vertices.width..][..vertices.width]
    }

    pub fn position(&self, vertex: u32) -> Vec3 {
        Vec3::from_slice(self.row(vertex))
    }

    pub fn influences(&self, vertex: u32) -> &Influences {
        let (vertices, index) = self.locate(vertex);
        &vertices.influences[index]
    }

    /// `matrices` has one transform for each bind.
    pub fn skinned(&self, vertex: u32, matrices: &[Affine3A]) -> Vec3 {
        self.influences(vertex).skin(self.position(vertex), matrices)
    }

    /// The vertices that its triangles use, and the triangles as indices into that list.
    pub fn compacted(&self) -> (Vec<u32>, Vec<u32>) {
        let mut new_index = vec![u32::MAX; self.vertex_count()];
        let mut used = Vec::new();
        let mut renumber = |&vertex: &u32| {
            let index = &mut new_index[vertex as usize];
            if *index == u32::MAX {
                *index = used.len() as u32;
                used.push(vertex);
            }
            *index
        };
        let indices = self.triangles.as_flattened().iter().map(&mut renumber).collect();
        (used, indices)
    }

    pub(crate) fn without_triangles(&self) -> Self {
        Self { original: Arc::clone(&self.original), added: self.added.clone(), triangles: Vec::new() }
    }

    pub(crate) fn add_vertex(&mut self, row: impl IntoIterator<Item = f32>, influences: Influences) -> u32 {
        self.added.rows.extend(row);
        self.added.influences.push(influences);
        self.vertex_count() as u32 - 1
    }

    fn locate(&self, vertex: u32) -> (&Vertices, usize) {
        match (vertex as usize).checked_sub(self.original.influences.len()) {
            Some(index) => (&self.added, index),
            None => (&self.original, vertex as usize),
        }
    }
}

/// A mesh, whole or cut.
#[derive(Clone, Debug)]
pub struct SkinnedMesh {
    pub surfaces: Vec<Section>,
    /// Closes the cuts. After the positions, its rows hold a normal and a UV.
    pub cap: Section,
    pub blend_shape_count: usize,
}

impl SkinnedMesh {
    pub fn new(surfaces: Vec<Section>, blend_shape_count: usize) -> Self {
        let cap = Section::new(Vertices::empty(3 * (1 + blend_shape_count) + 5), Vec::new());
        Self { surfaces, cap, blend_shape_count }
    }

    pub fn sections(&self) -> impl Iterator<Item = &Section> {
        self.surfaces.iter().chain([&self.cap])
    }

    pub fn is_empty(&self) -> bool {
        self.sections().all(|section| section.triangles.is_empty())
    }

    /// How many numbers at the start of each row are positions.
    pub(crate) fn shape_width(&self) -> usize {
        3 * (1 + self.blend_shape_count)
    }
}
