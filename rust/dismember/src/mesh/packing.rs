//! Lays a surface out in the engine's buffers.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::cast_slice;
use glam::Vec3;

use super::vertices::{ATTRIBUTES, SKIN, positions_of};
use super::{Lod, MeshSurface, Vertices};

/// The vertices of a surface that are uploaded, and their new numbers.
pub struct Packing<'a> {
    surface: &'a MeshSurface,
    /// The vertices that are written, in order.
    runs: Vec<(&'a Vertices, Range<usize>)>,
    /// Each vertex's number among those. `None` if all are written.
    numbers: Option<Vec<u32>>,
}

impl<'a> Packing<'a> {
    /// Packs a surface. One that still uses most of its vertices keeps them all, since one block is copied faster than
    /// vertices are picked out.
    pub fn new(surface: &'a MeshSurface) -> Self {
        let used: usize = surface.meshlets().iter().map(|meshlet| meshlet.vertices.len()).sum();
        if used <= surface.vertex_count() as usize * 3 / 4 {
            return Self::tight(surface);
        }
        let runs = [&*surface.original, &surface.added].map(|vertices| (vertices, 0..vertices.count()));
        Self { surface, runs: runs.into(), numbers: None }
    }

    /// Only the vertices that are used. A surface with no triangles keeps its first.
    pub(crate) fn tight(surface: &'a MeshSurface) -> Self {
        let mut is_used = vec![false; surface.vertex_count() as usize];
        for meshlet in surface.lods.iter().flat_map(|lod| &lod.meshlets) {
            meshlet.vertices.iter().for_each(|&vertex| is_used[vertex as usize] = true);
        }
        is_used.iter_mut().take(surface.is_empty().into()).for_each(|first| *first = true);
        let (mut runs, mut numbers) = (Vec::new(), vec![0; is_used.len()]);
        let (mut count, mut first_of_list) = (0, 0);
        for vertices in [&*surface.original, &surface.added] {
            let mut start = 0;
            for run in is_used[first_of_list..][..vertices.count()].chunk_by(|a, b| a == b) {
                if run[0] {
                    numbers[first_of_list + start..][..run.len()]
                        .iter_mut()
                        .zip(count..)
                        .for_each(|(slot, n)| *slot = n);
                    count += run.len() as u32;
                    runs.push((vertices, start..start + run.len()));
                }
                start += run.len();
            }
            first_of_list += vertices.count();
        }
        Self { surface, runs, numbers: Some(numbers) }
    }

    /// How many vertices are written.
    pub fn vertex_count(&self) -> usize {
        self.runs.iter().map(|(_, run)| run.len()).sum()
    }

    /// The pieces of the buffer of positions, normals and tangents, in order.
    pub fn vertex_data(&self) -> impl Iterator<Item = &'a [u8]> + Clone {
        self.bytes(positions_of(0)..positions_of(1))
    }

    /// The pieces of the buffer of colours, UVs and custom channels, in order.
    pub fn attribute_data(&self) -> impl Iterator<Item = &'a [u8]> + Clone {
        self.bytes(ATTRIBUTES..ATTRIBUTES + 1)
    }

    /// The pieces of the buffer of binds and weights, in order.
    pub fn skin_data(&self) -> impl Iterator<Item = &'a [u8]> + Clone {
        self.bytes(SKIN..SKIN + 1)
    }

    /// The pieces of the buffer of blend shapes, in order.
    pub fn blend_shape_data(&self) -> impl Iterator<Item = &'a [u8]> + Clone {
        self.bytes(positions_of(1)..self.surface.added.streams.len())
    }

    /// The number, the edge length and the index count of each level of detail that has triangles.
    pub fn lods(&self) -> impl Iterator<Item = (usize, f32, usize)> {
        let count = |lod: &Lod| lod.meshlets.iter().map(|meshlet| 3 * meshlet.triangles.len()).sum();
        let lods = self.surface.lods.iter().enumerate().map(move |(n, lod)| (n, lod.edge_length, count(lod)));
        lods.take_while(|lod| lod.2 > 0)
    }

    /// The size of one index, in bytes.
    pub fn index_size(&self) -> usize {
        if self.vertex_count() <= 1 << 16 { 2 } else { 4 }
    }

    /// Writes the indices of a level of detail, for as long as `buffer` has room.
    pub fn write_indices(&self, lod: usize, mut buffer: &mut [u8]) {
        fn write<const N: usize>(buffer: &mut [u8], indices: &[u32], encode: impl Fn(u32) -> [u8; N]) {
            buffer.as_chunks_mut().0.iter_mut().zip(indices).for_each(|(slot, &index)| *slot = encode(index));
        }
        let size = self.index_size();
        for indices in self.surface.lods[lod].meshlets.iter().map(|meshlet| meshlet.triangles.as_flattened()) {
            let Some(part) = buffer.split_off_mut(..size * indices.len()) else { return };
            match (&self.numbers, size) {
                (None, 2) => write(part, indices, |index| (index as u16).to_ne_bytes()),
                (Some(numbers), 2) => write(part, indices, |index| (numbers[index as usize] as u16).to_ne_bytes()),
                _ => write(part, indices, |index| self.number(index).to_ne_bytes()),
            }
        }
    }

    /// For each bind, the corners of a box round what it moves, in the mesh's space.
    pub fn bind_bounds(&self) -> Vec<Option<[Vec3; 2]>> {
        let mut bounds: Vec<Option<[Vec3; 2]>> = Vec::new();
        for meshlet in self.surface.meshlets() {
            let (min, max) = (meshlet.center - meshlet.half_size, meshlet.center + meshlet.half_size);
            for range in &meshlet.weight_ranges {
                bounds.resize(bounds.len().max(range.bind + 1), None);
                let corners = bounds[range.bind].get_or_insert([min, max]);
                *corners = [corners[0].min(min), corners[1].max(max)];
            }
        }
        bounds
    }

    /// A copy that shares nothing, in which `change` has been called on each vertex.
    pub(crate) fn reshaped(&self, mut change: impl FnMut(&mut Vertices, usize)) -> MeshSurface {
        let mut vertices = Vertices::new(Arc::clone(&self.surface.added.format));
        for (stream, words) in vertices.streams.iter_mut().enumerate() {
            self.words(stream).for_each(|run| words.extend(run));
        }
        (0..vertices.count()).for_each(|vertex| change(&mut vertices, vertex));
        let mut surface = MeshSurface::new(vertices, self.surface.lods.iter().map(|lod| (lod.edge_length, vec![])));
        for (index, lod) in self.surface.lods.iter().enumerate() {
            for meshlet in &lod.meshlets {
                surface.add_meshlet(
                    index,
                    meshlet.triangles.iter().map(|corners| corners.map(|v| self.number(v))).collect(),
                    meshlet.shell,
                );
            }
        }
        surface
    }

    fn number(&self, vertex: u32) -> u32 {
        self.numbers.as_ref().map_or(vertex, |numbers| numbers[vertex as usize])
    }

    fn words(&self, stream: usize) -> impl Iterator<Item = &'a [u32]> + Clone {
        let width = self.surface.format().width(stream);
        self.runs.iter().map(move |(vertices, run)| &vertices.streams[stream][width * run.start..width * run.end])
    }

    fn bytes(&self, streams: Range<usize>) -> impl Iterator<Item = &'a [u8]> + Clone {
        streams.flat_map(|stream| self.words(stream)).map(cast_slice)
    }
}
