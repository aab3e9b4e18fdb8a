//! A skinned mesh, whole or cut. Triangles run clockwise seen from outside, as in Godot.

mod compressed;
mod openings;
mod packing;
mod patch;
mod skin;
mod vertices;

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use smallvec::SmallVec;

pub use compressed::Compression;
pub(crate) use openings::Opening;
pub use packing::Packing;
pub(crate) use patch::Patch;
pub use skin::{Binding, Influences};
pub use vertices::{Format, Vertices, Word};

use crate::Cloud;

/// The square of an area still fits an `f32` at this distance.
const FARTHEST: f32 = 1e9;

/// A vertex's position in each sheet.
pub(crate) type Shape = SmallVec<[Vec3; 1]>;

#[derive(Clone, Debug)]
pub struct Surface {
    /// Every cut of the surface shares these.
    original: Arc<Vertices>,
    /// Those that cuts have made. Their numbers follow the original's.
    pub(crate) added: Vertices,
    /// The full detail, and then each coarser level.
    pub(crate) levels: Vec<Level>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Level {
    /// The engine's measure of how coarse it is.
    pub edge_length: f32,
    pub patches: Vec<Arc<Patch>>,
}

impl Surface {
    /// `levels` holds the full triangles, then each level of detail's, with its edge length.
    /// Triangles with a corner that is missing, not finite or absurdly far away are left out.
    pub fn new(vertices: Vertices, levels: impl IntoIterator<Item = (f32, Vec<[u32; 3]>)>) -> Self {
        let added = Vertices::new(Arc::clone(&vertices.format));
        let mut surface = Self { original: Arc::new(vertices), added, levels: Vec::new() };
        for (edge_length, mut triangles) in levels {
            let is_sound =
                |&vertex: &u32| vertex < surface.vertex_count() && surface.position(vertex).length() < FARTHEST;
            triangles.retain(|triangle| triangle.iter().all(is_sound));
            let patches = patch::partition(&surface, &triangles, surface.levels.is_empty());
            surface.levels.push(Level { edge_length, patches });
        }
        surface.levels.resize(surface.levels.len().max(1), Level::default());
        surface
    }

    pub fn format(&self) -> &Format {
        &self.added.format
    }

    pub fn is_empty(&self) -> bool {
        self.patches().is_empty()
    }

    /// Those of one level of detail, where 0 is the full one.
    pub fn triangles(&self, level: usize) -> impl Iterator<Item = [u32; 3]> {
        self.levels[level].patches.iter().flat_map(|patch| patch.triangles.iter().copied())
    }

    pub fn position(&self, vertex: u32) -> Vec3 {
        let (vertices, index) = self.locate(vertex);
        vertices.position(0, index)
    }

    pub fn influences(&self, vertex: u32) -> Influences {
        let (vertices, index) = self.locate(vertex);
        vertices.influences(index)
    }

    /// `matrices` has one transform for each bind.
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

    pub(crate) fn shape(&self, vertex: u32) -> Shape {
        let (vertices, index) = self.locate(vertex);
        vertices.format.sheets().map(|sheet| vertices.position(sheet, index)).collect()
    }

    pub(crate) fn vertex_count(&self) -> u32 {
        (self.original.count() + self.added.count()) as u32
    }

    pub(crate) fn patches(&self) -> &[Arc<Patch>] {
        &self.levels[0].patches
    }

    pub(crate) fn without_triangles(&self) -> Self {
        let levels = self.levels.iter().map(|level| Level { edge_length: level.edge_length, patches: Vec::new() });
        Self { original: Arc::clone(&self.original), added: self.added.clone(), levels: levels.collect() }
    }

    pub(crate) fn add_patch(&mut self, level: usize, triangles: Vec<[u32; 3]>) {
        if !triangles.is_empty() {
            let patch = Patch::new(self, triangles, level == 0);
            self.levels[level].patches.push(Arc::new(patch));
        }
    }
}

#[derive(Clone, Debug)]
pub struct SkinnedMesh {
    /// The mesh's own, and last the cap, which closes its cuts and has a normal, a tangent and a UV.
    pub surfaces: Vec<Surface>,
    pub(crate) openings: Vec<Arc<Opening>>,
}

impl SkinnedMesh {
    pub fn new(mut surfaces: Vec<Surface>) -> Self {
        let richest = surfaces.iter().map(Surface::format).max_by_key(|format| format.weights);
        let cap = Format {
            frame: vec![Word::Normal, Word::Tangent],
            attributes: vec![Word::Float; 2],
            ..richest.cloned().unwrap_or_default()
        };
        let openings = openings::find(&surfaces);
        surfaces.push(Surface::new(Vertices::new(Arc::new(cap)), []));
        Self { surfaces, openings }
    }

    pub fn cap(&self) -> &Surface {
        &self.surfaces[self.surfaces.len() - 1]
    }

    pub fn is_empty(&self) -> bool {
        self.surfaces.iter().all(Surface::is_empty)
    }

    pub fn without_triangles(&self) -> Self {
        Self { surfaces: self.surfaces.iter().map(Surface::without_triangles).collect(), openings: Vec::new() }
    }

    /// For each bind that moves any vertex most, those vertices, in the mesh's space.
    pub fn flesh(&self) -> impl Iterator<Item = (usize, Cloud)> {
        let mut clouds: Vec<Option<Box<Cloud>>> = Vec::new();
        for (bind, cloud) in self.patches().flat_map(|patch| &patch.flesh) {
            clouds.resize(clouds.len().max(bind + 1), None);
            clouds[*bind].get_or_insert_default().merge(cloud);
        }
        clouds.into_iter().enumerate().filter_map(|(bind, cloud)| Some((bind, *cloud?)))
    }

    /// Those that move any of its vertices. Some come more than once.
    pub fn binds(&self) -> impl Iterator<Item = usize> {
        let levels = self.surfaces.iter().flat_map(|surface| &surface.levels);
        levels.flat_map(|level| &level.patches).flat_map(|patch| &patch.holds).map(|hold| hold.bind)
    }

    pub(crate) fn patches(&self) -> impl Iterator<Item = &Arc<Patch>> {
        self.surfaces.iter().flat_map(Surface::patches)
    }
}

/// Equal for vertices in the same place, as at a UV seam.
pub(crate) fn weld_key(position: Vec3) -> [u32; 3] {
    (position + 0.0).to_array().map(f32::to_bits)
}
