//! Lays a surface out in the engine's buffers.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::cast_slice;
use glam::Vec3;

use super::vertices::{ATTRIBUTES, SKIN, positions_of};
use super::{Level, Surface, Vertices};

pub struct Packing<'a> {
    surface: &'a Surface,
    /// The vertices that are written, in order.
    runs: Vec<(&'a Vertices, Range<usize>)>,
    /// Each vertex's number among those. `None` if all are written.
    numbers: Option<Vec<u32>>,
}

impl<'a> Packing<'a> {
    /// A surface that still uses most of its vertices keeps them all: one block is copied faster
    /// than vertices are picked out.
    pub fn new(surface: &'a Surface) -> Self {
        let used: usize = surface.patches().iter().map(|patch| patch.vertices.len()).sum();
        if used <= surface.vertex_count() as usize * 3 / 4 {
            return Self::tight(surface);
        }
        let runs = [&*surface.original, &surface.added].map(|vertices| (vertices, 0..vertices.count()));
        Self { surface, runs: runs.into(), numbers: None }
    }

    /// Only the vertices that are used. A surface with no triangles keeps its first.
    pub(crate) fn tight(surface: &'a Surface) -> Self {
        let mut is_used = vec![false; surface.vertex_count() as usize];
        for patch in surface.levels.iter().flat_map(|level| &level.patches) {
            patch.vertices.iter().for_each(|&vertex| is_used[vertex as usize] = true);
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

    pub fn vertex_count(&self) -> usize {
        self.runs.iter().map(|(_, run)| run.len()).sum()
    }

    /// Each of these four yields the pieces of one buffer, in order.
    pub fn vertex_data(&self) -> impl Iterator<Item = &'a [u8]> + Clone {
        self.bytes(positions_of(0)..positions_of(1))
    }

    pub fn attribute_data(&self) -> impl Iterator<Item = &'a [u8]> + Clone {
        self.bytes(ATTRIBUTES..ATTRIBUTES + 1)
    }

    pub fn skin_data(&self) -> impl Iterator<Item = &'a [u8]> + Clone {
        self.bytes(SKIN..SKIN + 1)
    }

    pub fn blend_shape_data(&self) -> impl Iterator<Item = &'a [u8]> + Clone {
        self.bytes(positions_of(1)..self.surface.added.streams.len())
    }

    /// The number, the edge length and the index count of each level of detail that has triangles.
    pub fn levels(&self) -> impl Iterator<Item = (usize, f32, usize)> {
        let count = |level: &Level| level.patches.iter().map(|patch| 3 * patch.triangles.len()).sum();
        let levels = self.surface.levels.iter().enumerate().map(move |(n, level)| (n, level.edge_length, count(level)));
        levels.take_while(|level| level.2 > 0)
    }

    /// In bytes.
    pub fn index_size(&self) -> usize {
        if self.vertex_count() <= 1 << 16 { 2 } else { 4 }
    }

    pub fn write_indices(&self, level: usize, mut buffer: &mut [u8]) {
        fn write<const N: usize>(buffer: &mut [u8], indices: &[u32], encode: impl Fn(u32) -> [u8; N]) {
            buffer.as_chunks_mut().0.iter_mut().zip(indices).for_each(|(slot, &index)| *slot = encode(index));
        }
        let size = self.index_size();
        for indices in self.surface.levels[level].patches.iter().map(|patch| patch.triangles.as_flattened()) {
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
        for patch in self.surface.patches() {
            let (min, max) = (patch.center - patch.half_size, patch.center + patch.half_size);
            for hold in &patch.holds {
                bounds.resize(bounds.len().max(hold.bind + 1), None);
                let corners = bounds[hold.bind].get_or_insert([min, max]);
                *corners = [corners[0].min(min), corners[1].max(max)];
            }
        }
        bounds
    }

    /// A copy that shares nothing, with each vertex moved by `offset`.
    pub(crate) fn reshaped(&self, offset: impl Fn(&Vertices, usize) -> Vec3) -> Surface {
        let mut vertices = Vertices::new(Arc::clone(&self.surface.added.format));
        for (stream, words) in vertices.streams.iter_mut().enumerate() {
            self.words(stream).for_each(|run| words.extend(run));
        }
        (0..vertices.count()).for_each(|vertex| vertices.shift(vertex, offset(&vertices, vertex)));
        let mut surface = Surface::new(vertices, self.surface.levels.iter().map(|level| (level.edge_length, vec![])));
        for (index, level) in self.surface.levels.iter().enumerate() {
            for patch in &level.patches {
                surface
                    .add_patch(index, patch.triangles.iter().map(|corners| corners.map(|v| self.number(v))).collect());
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
