//! A skinned mesh, whole or cut. Triangles run clockwise seen from outside, as in Godot.

mod boundaries;
pub(crate) mod cap_vertex;
mod compressed;
mod meshlet;
mod packing;
mod shells;
mod skin;
mod stored;
mod surface;
mod vertices;

use std::sync::Arc;

pub(crate) use boundaries::BoundaryLoop;
pub(crate) use cap_vertex::{Filling, Tissue};
pub(crate) use meshlet::{Meshlet, Shell};
pub use packing::Packing;
pub use skin::{Binding, Influences};
pub use stored::{StoredVertices, cap_flags, stored_indices};
pub use surface::MeshSurface;
pub(crate) use surface::{Lod, MorphPositions, weld_key};
pub use vertices::{PackedAttribute, VertexFormat, Vertices};

use crate::Kdop;

/// A mesh whose vertices follow bones. Clones and cuts share what they have in common.
#[derive(Clone, Debug)]
pub struct SkinnedMesh {
    /// Its own surfaces, and last the cap, which closes its cuts and has a format of its own.
    pub surfaces: Vec<MeshSurface>,
    pub(crate) boundaries: Vec<Arc<BoundaryLoop>>,
}

impl SkinnedMesh {
    /// A whole mesh. An empty cap is added to `surfaces`.
    pub fn new(mut surfaces: Vec<MeshSurface>) -> Self {
        let richest = surfaces.iter().map(MeshSurface::format).max_by_key(|format| format.weights);
        let cap = cap_vertex::format_like(&richest.cloned().unwrap_or_default());
        let welds = shells::Welds::new(&surfaces);
        welds.label(&mut surfaces);
        let boundaries = boundaries::find(&surfaces, &welds);
        for (surface, points) in surfaces.iter_mut().zip(&welds.points) {
            surface.points = points.iter().map(|&point| point as u32).collect();
            // Now, in the background, and not in the first cut.
            surface.lods.iter().flat_map(|lod| &lod.meshlets).for_each(|meshlet| _ = meshlet.is_connected(surface));
        }
        surfaces.push(MeshSurface::new(Vertices::new(cap), []));
        Self { surfaces, boundaries }
    }

    /// The surface that closes its cuts.
    pub fn cap(&self) -> &MeshSurface {
        &self.surfaces[self.surfaces.len() - 1]
    }

    /// Whether it has no triangles.
    pub fn is_empty(&self) -> bool {
        self.surfaces.iter().all(MeshSurface::is_empty)
    }

    /// A mesh with the same surfaces, all empty.
    pub fn without_triangles(&self) -> Self {
        Self { surfaces: self.surfaces.iter().map(MeshSurface::without_triangles).collect(), boundaries: Vec::new() }
    }

    /// For each bind that moves any vertex most, those vertices, in the mesh's space.
    pub fn flesh(&self) -> impl Iterator<Item = (usize, Kdop)> {
        let mut kdops: Vec<Option<Box<Kdop>>> = Vec::new();
        for (bind, kdop) in self.meshlets().flat_map(|meshlet| &meshlet.flesh) {
            kdops.resize(kdops.len().max(bind + 1), None);
            kdops[*bind].get_or_insert_default().merge(kdop);
        }
        kdops.into_iter().enumerate().filter_map(|(bind, kdop)| Some((bind, *kdop?)))
    }

    /// The binds that move any of its vertices. Some come more than once.
    pub fn binds(&self) -> impl Iterator<Item = usize> {
        let lods = self.surfaces.iter().flat_map(|surface| &surface.lods);
        lods.flat_map(|lod| &lod.meshlets).flat_map(|meshlet| &meshlet.weight_ranges).map(|range| range.bind)
    }

    pub(crate) fn meshlets(&self) -> impl Iterator<Item = &Arc<Meshlet>> {
        self.surfaces.iter().flat_map(MeshSurface::meshlets)
    }
}
