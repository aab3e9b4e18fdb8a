//! Cuts a blended atlas into cells, in each of which the same textures are read.

use std::ops::Range;

use glam::{UVec2, Vec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use super::terms::{PatchedState, WholeState};
use crate::layout::{AtlasRegion, BlendPlan, ChartFrame, UvMapping};
use crate::sparse::Patch;
use crate::weights::{Contribution, redistribute_missing, shadowmask_weights};

/// The greatest side of a cell, in texels.
const BLOCK: u32 = 64;

/// What an atlas holds.
#[derive(Clone, Copy, PartialEq)]
pub enum AtlasContent {
    /// Light, in one layer for each slice.
    Light,
    /// Light, and then its three directions.
    DirectionalLight,
    /// The fraction of the sun that arrives.
    Shadowmask,
}

/// A rectangle of the blended atlas.
pub(super) struct Cell {
    pub corner: UVec2,
    pub size: UVec2,
    pub layer: u32,
    /// In the order of their textures.
    pub entries: Range<usize>,
}

/// One texture that a term adds to a cell, or takes from it.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub term: u32,
    pub factor: f32,
    pub source: Source,
}

/// Where a cell's light is in a texture.
#[derive(Clone, Copy)]
pub(super) struct Source {
    /// `None` reads as 1.
    pub texture: Option<u32>,
    pub layer: u32,
    /// The offset and the scale from the cell's texels to texture coordinates.
    pub mapping: Vec4,
    /// The least and the greatest coordinates that may be read.
    pub bounds: Vec4,
}

/// The cells of a blended atlas, and what each term adds to them.
///
/// Textures are numbered: those of the whole states, and then one for each patched state. So are terms: those of
/// [`Terms`](crate::Terms), and then, for each set of whole states that some mesh is in, one for each whole state and
/// a background.
pub struct CellTable {
    pub(super) content: AtlasContent,
    pub(super) cells: Vec<Cell>,
    pub(super) entries: Vec<Entry>,
    /// For each term, the cells that it reaches, in order.
    pub(super) cells_of_term: Vec<Vec<u32>>,
    pub(super) texture_count: usize,
    whole: Vec<usize>,
    /// For each set, which whole states have its meshes.
    sets: Vec<Vec<bool>>,
}

/// A patch in a region of the blended atlas.
struct PlacedPatch {
    /// Which patched state, and which of its terms.
    owner: (usize, usize),
    min: UVec2,
    max: UVec2,
    source: Source,
}

/// What the cells of every region are made from.
struct Inputs<'a> {
    whole: &'a [WholeState],
    patched: &'a [PatchedState],
    /// For each patched state, the number of its first term, and its place among the whole states.
    starts: Vec<(usize, Option<usize>)>,
}

impl AtlasContent {
    /// The number of a texture's layers that one slice takes.
    pub fn layers_per_slice(self) -> u32 {
        if self == Self::DirectionalLight { 4 } else { 1 }
    }
}

impl CellTable {
    /// `plan` was made from the layouts of `whole`, and the meshes of `patched`.
    pub fn new(plan: &BlendPlan, content: AtlasContent, whole: &[WholeState], patched: &[PatchedState]) -> Self {
        let whole_textures: usize = whole.iter().map(|state| state.layers.len()).sum();
        let mut patches: FxHashMap<usize, Vec<(usize, usize, &Patch)>> = FxHashMap::default();
        let (mut starts, mut term_count) = (Vec::new(), 0);
        for (owner, state) in patched.iter().enumerate() {
            starts.push((term_count, whole.iter().position(|other| other.state == state.state)));
            term_count += state.bake.terms.len();
            for (index, term) in state.bake.terms.iter().enumerate() {
                term.patches.iter().for_each(|patch| {
                    patches.entry(state.meshes[patch.mesh as usize]).or_default().push((owner, index, patch))
                });
            }
        }
        let mut table = Self {
            content,
            cells: Vec::new(),
            entries: Vec::new(),
            cells_of_term: vec![Vec::new(); term_count],
            texture_count: whole_textures + patched.len(),
            whole: whole.iter().map(|state| state.state).collect(),
            sets: Vec::new(),
        };
        let inputs = Inputs { whole, patched, starts };
        for region in &plan.regions {
            let on_mesh = region
                .mesh
                .iter()
                .flat_map(|(mesh, frame)| patches.get(mesh).into_iter().flatten().map(move |patch| (patch, frame)));
            let place = |(&(owner, term, patch), frame): (&(usize, usize, &Patch), &ChartFrame)| {
                let texture = (whole_textures + owner) as u32;
                place_patch((owner, term), &patched[owner], patch, (region, frame), texture, content)
            };
            table.add_region(region, &on_mesh.map(place).collect::<Vec<_>>(), &inputs, term_count);
        }
        table
    }

    /// What its atlas holds.
    pub fn content(&self) -> AtlasContent {
        self.content
    }

    /// Appends the weights of the terms of the whole states, which come after those of the patches.
    pub fn add_whole_weights(&self, contributions: &[Contribution], weights: &mut Vec<Vec3>) {
        let whole: Vec<Contribution> = self.whole.iter().map(|state| contributions[*state]).collect();
        for set in &self.sets {
            let is_shadowmask = self.content == AtlasContent::Shadowmask;
            let of_states = if is_shadowmask {
                shadowmask_weights(&whole, |state| set[state])
            } else {
                redistribute_missing(&whole, |state| set[state])
            };
            // Where no state has a shadowmask, all of the sun arrives.
            let background = is_shadowmask && of_states.iter().all(|weight| *weight == Vec3::ZERO);
            weights.extend(of_states.into_iter().chain([Vec3::splat(background.into())]));
        }
    }

    fn add_region(&mut self, region: &AtlasRegion, patches: &[PlacedPatch], inputs: &Inputs, first_whole_term: usize) {
        let mut first_texture = 0;
        let locate = |(mapping, state): (&Option<UvMapping>, &WholeState)| {
            first_texture += state.layers.len();
            let UvMapping { offset, scale, slice } = (*mapping)?;
            let (texture, layer) = find_layer(&state.layers, slice * self.content.layers_per_slice())?;
            let texture = Some((first_texture - state.layers.len() + texture) as u32);
            Some(Source { texture, layer, mapping: (offset, scale).into(), bounds: (Vec2::ZERO, Vec2::ONE).into() })
        };
        let sources: Vec<Option<Source>> = region.sources.iter().zip(inputs.whole).map(locate).collect();
        let set: Vec<bool> = sources.iter().map(Option::is_some).collect();
        let number = self.sets.iter().position(|known| *known == set).unwrap_or_else(|| {
            self.cells_of_term.resize(self.cells_of_term.len() + set.len() + 1, Vec::new());
            self.sets.push(set);
            self.sets.len() - 1
        });
        let one = Source { texture: None, layer: 0, mapping: Vec4::ZERO, bounds: Vec4::ZERO };
        let background = (self.content == AtlasContent::Shadowmask).then_some(one);
        let terms = sources.iter().chain([&background]).zip(first_whole_term + number * (sources.len() + 1)..);
        let whole: Vec<Entry> = terms
            .filter_map(|(source, term)| Some(Entry { term: term as u32, factor: 1.0, source: (*source)? }))
            .collect();

        let blocks = (region.size + BLOCK - 1) / BLOCK;
        let mut in_block: Vec<Vec<&PlacedPatch>> = vec![Vec::new(); blocks.element_product() as usize];
        for patch in patches.iter().filter(|patch| patch.min.cmplt(patch.max).all()) {
            let (first, last) = (patch.min / BLOCK, (patch.max - 1) / BLOCK);
            (first.y..=last.y)
                .for_each(|y| (first.x..=last.x).for_each(|x| in_block[(y * blocks.x + x) as usize].push(patch)));
        }
        for (index, patches) in (0..).zip(&in_block) {
            let min = UVec2::new(index % blocks.x, index / blocks.x) * BLOCK;
            for (min, max) in cut(min, (min + BLOCK).min(region.size), patches) {
                let first = self.entries.len();
                self.entries.extend(&whole);
                let present: Vec<_> = patches
                    .iter()
                    .copied()
                    .filter(|patch| patch.min.cmple(min).all() && patch.max.cmpge(max).all())
                    .collect();
                present.chunk_by(|a, b| a.owner.0 == b.owner.0).for_each(|own| self.add_patches(own, &sources, inputs));
                self.entries[first..].sort_by_key(|entry| entry.source.texture);
                let cell = self.cells.len() as u32;
                for entry in &self.entries[first..] {
                    let cells = &mut self.cells_of_term[entry.term as usize];
                    cells.extend((cells.last() != Some(&cell)).then_some(cell));
                }
                let layer = region.slice * self.content.layers_per_slice();
                self.cells.push(Cell {
                    corner: region.corner + min,
                    size: max - min,
                    layer,
                    entries: first..self.entries.len(),
                });
            }
        }
    }

    /// Adds one state's patches in a cell. A term is its patch, less the terms whose switches are among its own.
    fn add_patches(&mut self, patches: &[&PlacedPatch], whole: &[Option<Source>], inputs: &Inputs) {
        let owner = patches[0].owner.0;
        let ((first_term, place), terms) = (inputs.starts[owner], &inputs.patched[owner].bake.terms);
        let sources: Vec<Option<Source>> = [place.and_then(|place| whole[place])]
            .into_iter()
            .chain(patches.iter().map(|patch| Some(patch.source)))
            .collect();
        let mut factors: Vec<Vec<f32>> = Vec::new();
        for (index, patch) in patches.iter().enumerate() {
            let mut own = vec![0.0; sources.len()];
            (own[0], own[index + 1]) = (-1.0, 1.0);
            for (lower, factors) in patches.iter().zip(&factors) {
                if terms[lower.owner.1].is_within(&terms[patch.owner.1].switches) {
                    own.iter_mut().zip(factors).for_each(|(own, lower)| *own -= lower);
                }
            }
            let term = (first_term + patch.owner.1) as u32;
            let read = sources.iter().zip(&own).filter(|(_, factor)| **factor != 0.0);
            self.entries.extend(read.filter_map(|(source, &factor)| Some(Entry { term, factor, source: (*source)? })));
            factors.push(own);
        }
    }
}

fn place_patch(
    owner: (usize, usize),
    state: &PatchedState,
    patch: &Patch,
    (region, frame): (&AtlasRegion, &ChartFrame),
    texture: u32,
    content: AtlasContent,
) -> PlacedPatch {
    let (own, (corner, size), side) =
        (state.bake.meshes[patch.mesh as usize].frame(), patch.rect(), state.bake.side as f32);
    // A patch at the rim of its frame goes on to that of the region, which may be finer.
    let placed = |point: UVec2| {
        let inside = own.point_in(frame, point.as_vec2()).round().as_uvec2().min(region.size);
        UVec2::select(
            point.cmpeq(UVec2::ZERO),
            UVec2::ZERO,
            UVec2::select(point.cmpeq(own.size()), region.size, inside),
        )
    };
    let (start, scale) = (patch.source().as_vec2(), own.texels / frame.texels);
    let offset = frame.point_in(&own, -region.corner.as_vec2()) - corner.as_vec2() + start;
    let source = Source {
        texture: Some(texture),
        layer: u32::from(patch.place[2]) * content.layers_per_slice(),
        mapping: Vec4::from((offset, scale)) / side,
        bounds: Vec4::from((start + 0.5, start + size.as_vec2() - 0.5)) / side,
    };
    PlacedPatch { owner, min: placed(corner), max: placed(corner + size), source }
}

/// The rectangles that the patches' edges cut a block into.
fn cut(min: UVec2, max: UVec2, patches: &[&PlacedPatch]) -> Vec<(UVec2, UVec2)> {
    let [xs, ys] = [0, 1].map(|axis| {
        let edges = patches.iter().flat_map(|patch| [patch.min[axis], patch.max[axis]]).chain([min[axis], max[axis]]);
        let mut edges: Vec<u32> = edges.map(|edge| edge.clamp(min[axis], max[axis])).collect();
        edges.sort_unstable();
        edges.dedup();
        edges
    });
    let row = |y: &[u32]| xs.windows(2).map(|x| (UVec2::new(x[0], y[0]), UVec2::new(x[1], y[1]))).collect::<Vec<_>>();
    ys.windows(2).flat_map(row).collect()
}

/// Which texture holds a layer of the whole atlas, and which of its own layers that is.
fn find_layer(textures: &[u32], mut layer: u32) -> Option<(usize, u32)> {
    for (texture, &layers) in textures.iter().enumerate() {
        if layer < layers {
            return Some((texture, layer));
        }
        layer -= layers;
    }
    None
}
