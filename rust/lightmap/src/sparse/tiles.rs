//! Cuts a state's light out of bakes, in tiles, and packs those into patches.

use std::collections::{BTreeMap, BTreeSet};

use glam::{UVec2, Vec2, Vec3};

use super::format::{Patch, SparseBake, SparseMesh, SparseTerm, Switch};
use super::local_probes::{Harmonics, LocalProbes};
use super::texels::{Atlas, BakedAtlas, Linear, add_scaled, decode, encode};
use crate::layout::ChartFrame;
use crate::packing::pack_in_squares;
use crate::probes::{COEFFICIENTS_PER_PROBE, LightProbes};

/// The side of a tile, in texels.
const TILE: u32 = 16;
/// The side of the squares of tiles that a patch stays within.
const BLOCK: u32 = 4;
/// A switch's change to a texel is left out while it is under this share of the light.
const LEAST_CHANGE: f32 = 0.005;
/// Light that is this many times the threshold is no tail of a lamp whose place another lamp has.
const TAIL: f32 = 10.0;

/// A mesh's number, and a tile's row and column in its frame.
type TileKey = (usize, u32, u32);
/// Row after row, with the layers of a texel together.
type Tile = Box<[[u16; 3]]>;

/// Tells which parts of a bake are one state's light, where it was baked with others.
pub trait Owners {
    /// Whether any of the mesh's light is the state's.
    fn has_mesh(&self, mesh: usize) -> bool;
    /// Whether the light at a point of the mesh's frame in the bake is.
    fn has_texel(&self, mesh: usize, point: Vec2) -> bool;
    /// Whether a probe's is.
    fn has_probe(&self, probe: usize) -> bool;
}

/// One state's light while it is baked.
pub struct TiledLight {
    is_directional: bool,
    /// Whether the first term is a whole atlas, which has a texture of its own.
    is_whole: bool,
    frames: BTreeMap<usize, ChartFrame>,
    terms: Vec<(SparseTerm, BTreeMap<TileKey, Tile>)>,
}

/// The owner of all of a bake.
impl Owners for () {
    fn has_mesh(&self, _: usize) -> bool {
        true
    }

    fn has_texel(&self, _: usize, _: Vec2) -> bool {
        true
    }

    fn has_probe(&self, _: usize) -> bool {
        true
    }
}

fn texels_of_tile() -> impl Iterator<Item = UVec2> {
    (0..TILE * TILE).map(|index| UVec2::new(index % TILE, index / TILE))
}

/// The factors that turn the light with each of some sets of switches on into the sum of their terms, by inclusion and
/// exclusion. Each set comes after those that are within it.
pub fn inclusion_factors(count: usize, is_within: impl Fn(usize, usize) -> bool) -> Vec<f32> {
    let mut factors = vec![1.0; count];
    for outer in (0..count).rev() {
        (0..outer).filter(|&inner| is_within(inner, outer)).for_each(|inner| factors[inner] -= factors[outer]);
    }
    factors
}

/// From 0 at `threshold` to 1 at twice that, so that what is left out ends at no edge.
fn knee(change: Vec3, threshold: f32) -> f32 {
    (change.abs().max_element() / threshold - 1.0).clamp(0.0, 1.0)
}

impl TiledLight {
    /// With no light yet.
    pub fn new(is_directional: bool) -> Self {
        Self { is_directional, is_whole: false, frames: BTreeMap::new(), terms: Vec::new() }
    }

    /// That of a state with a whole atlas, which further terms differ from.
    pub fn whole(baked: &BakedAtlas, probes: &LightProbes) -> Self {
        let mut light = Self { is_whole: true, ..Self::new(baked.atlas.is_directional) };
        light.add_term(Vec::new(), baked, probes, &(), f32::MIN_POSITIVE);
        light
    }

    /// Takes over the terms of an earlier bake that `is_kept` passes. `numbers` has the number of each of its meshes.
    pub fn keep(&mut self, bake: &SparseBake, atlas: &Atlas, numbers: &[usize], is_kept: impl Fn(&SparseTerm) -> bool) {
        for term in bake.terms.iter().filter(|term| is_kept(term)) {
            let mut tiles = BTreeMap::new();
            for patch in &term.patches {
                let (mesh, (corner, size)) = (numbers[patch.mesh as usize], patch.rect());
                self.frames.entry(mesh).or_insert(bake.meshes[patch.mesh as usize].frame());
                for step in (0..size.y)
                    .step_by(TILE as usize)
                    .flat_map(|y| (0..size.x).step_by(TILE as usize).map(move |x| UVec2::new(x, y)))
                {
                    let source =
                        |texel: UVec2| (patch.source() + (step + texel).min(size - 1)).extend(patch.place[2].into());
                    let indices = texels_of_tile().flat_map(|texel| atlas.indices(source(texel)));
                    let at = (corner + step) / TILE;
                    tiles.insert(
                        (mesh, at.y, at.x),
                        indices.map(|index| atlas.texels.get(index).copied().unwrap_or_default()).collect(),
                    );
                }
            }
            self.terms.push((SparseTerm { patches: Vec::new(), ..term.clone() }, tiles));
        }
    }

    /// Whether it has the term of just these switches.
    pub fn has_term(&self, switches: &[Switch]) -> bool {
        self.terms.iter().any(|(term, _)| term.switches.len() == switches.len() && term.is_within(switches))
    }

    /// The number of texels that it lights with no switch on, over that in `baked`.
    pub fn share_of(&self, baked: &BakedAtlas) -> f32 {
        let tiles = |size: UVec2| (size + TILE - 1) / TILE;
        let all =
            baked.layout.charts.values().map(|chart| tiles(baked.layout.frame_of(chart).size()).element_product());
        self.terms.first().map_or(0.0, |(_, tiles)| tiles.len() as f32) / all.sum::<u32>().max(1) as f32
    }

    /// Whether it has no light with any switch.
    pub fn is_dark(&self) -> bool {
        self.terms.iter().all(|(_, tiles)| tiles.is_empty())
    }

    /// Adds the term of a bake with `switches` on. The terms with fewer of them must be there.
    /// Light under `threshold` is left out.
    pub fn add_term(
        &mut self,
        switches: Vec<Switch>,
        baked: &BakedAtlas,
        probes: &LightProbes,
        owners: &impl Owners,
        threshold: f32,
    ) {
        let lower: Vec<usize> = (0..self.terms.len()).filter(|&term| self.terms[term].0.is_within(&switches)).collect();
        let lit: BTreeSet<usize> = lower.iter().flat_map(|&term| self.terms[term].1.keys().map(|key| key.0)).collect();
        let layers = self.layers();
        let mut tiles = BTreeMap::new();
        for (&mesh, chart) in
            baked.layout.charts.iter().filter(|(mesh, _)| owners.has_mesh(**mesh) || lit.contains(mesh))
        {
            let in_bake = baked.layout.frame_of(chart);
            let frame = *self.frames.entry(mesh).or_insert(in_bake);
            let Some(sample) = baked.sampler(mesh, frame) else { continue };
            let count = (frame.size() + TILE - 1) / TILE;
            for (row, column) in (0..count.y).flat_map(|row| (0..count.x).map(move |column| (row, column))) {
                let parts = self.parts_at((mesh, row, column), &lower);
                let mut has_change = false;
                let light_at = |(index, texel): (usize, UVec2)| {
                    let part = |sum, (tile, factor): &(&Tile, f32)| {
                        add_scaled(sum, decode(tile[index * layers..][..layers].iter().copied()), *factor)
                    };
                    let before: Linear = parts.iter().fold(Linear::default(), part);
                    let point = (UVec2::new(column, row) * TILE + texel).min(frame.size() - 1).as_vec2() + 0.5;
                    let light = match owners.has_texel(mesh, frame.point_in(&in_bake, point)) {
                        true => sample(point),
                        false if before[0].max_element() < TAIL * threshold => before,
                        false => Linear::default(),
                    };
                    let change = add_scaled(light, before, -1.0);
                    let kept = knee(change[0], threshold + LEAST_CHANGE * before[0].max_element().max(0.0));
                    has_change |= kept > 0.0;
                    add_scaled(before, change, kept)
                };
                let light: Vec<Linear> = texels_of_tile().enumerate().map(light_at).collect();
                if has_change {
                    tiles.insert(
                        (mesh, row, column),
                        light.into_iter().flat_map(|light| encode(light).into_iter().take(layers)).collect(),
                    );
                }
            }
        }
        let probes = self.probe_changes(probes, &lower, owners, threshold);
        self.terms.push((SparseTerm { switches, patches: Vec::new(), probes }, tiles));
    }

    fn layers(&self) -> usize {
        if self.is_directional { 4 } else { 1 }
    }

    /// The tiles and factors whose sum is what the `terms` give at one place.
    fn parts_at(&self, key: TileKey, terms: &[usize]) -> Vec<(&Tile, f32)> {
        let present: Vec<_> =
            terms.iter().filter_map(|&term| Some((&self.terms[term].0, self.terms[term].1.get(&key)?))).collect();
        let factors =
            inclusion_factors(present.len(), |inner, outer| present[inner].0.is_within(&present[outer].0.switches));
        present.into_iter().map(|(_, tile)| tile).zip(factors).collect()
    }

    fn probe_changes(
        &self,
        probes: &LightProbes,
        lower: &[usize],
        owners: &impl Owners,
        threshold: f32,
    ) -> LocalProbes {
        let mut before = vec![Harmonics::default(); probes.points.len()];
        for (index, light) in lower.iter().flat_map(|&term| self.terms[term].0.probes.resample(&probes.points)) {
            before[index].iter_mut().zip(light).for_each(|(sum, part)| *sum += part);
        }
        LocalProbes::new(probes, |index| {
            let light = probes
                .coefficients
                .chunks_exact(COEFFICIENTS_PER_PROBE)
                .nth(index)
                .filter(|_| owners.has_probe(index))?;
            let change: Harmonics = std::array::from_fn(|order| light[order].truncate() - before[index][order]);
            (knee(change[0], threshold + LEAST_CHANGE * before[index][0].max_element().max(0.0)) > 0.0)
                .then_some(change)
        })
    }

    /// The terms as they are stored, and their texture. `name` gives a mesh's path and sub-instance.
    pub fn pack(&self, exposure: f32, name: impl Fn(usize) -> (String, i32)) -> (SparseBake, Atlas) {
        let stored = &self.terms[usize::from(self.is_whole).min(self.terms.len())..];
        let rects: Vec<(usize, usize, UVec2, UVec2)> = (stored.iter().enumerate())
            .flat_map(|(term, (_, tiles))| {
                merge(tiles).into_iter().map(move |(mesh, corner, size)| (term, mesh, corner, size))
            })
            .map(|(term, mesh, corner, size)| {
                (term, mesh, corner * TILE, (size * TILE).min(self.frames[&mesh].size() - corner * TILE))
            })
            .collect();
        // Compression works on squares of four texels, which no two patches share.
        let sizes: Vec<UVec2> = rects.iter().map(|(.., size)| (*size + 3) / 4 * 4).collect();
        let packing = pack_in_squares(&sizes, TILE * BLOCK);
        let layers = self.layers();
        let texels = vec![[0; 3]; packing.size.element_product() as usize * packing.slices as usize * layers];
        let mut atlas = Atlas { size: packing.size, is_directional: self.is_directional, texels };
        let meshes: Vec<usize> = rects.iter().map(|rect| rect.1).collect::<BTreeSet<_>>().into_iter().collect();
        let mut terms: Vec<SparseTerm> = stored.iter().map(|(term, _)| term.clone()).collect();
        for ((&(term, mesh, corner, size), padded), place) in rects.iter().zip(sizes).zip(packing.positions) {
            for texel in (0..padded.element_product()).map(|index| UVec2::new(index % padded.x, index / padded.x)) {
                let from = corner + texel.min(size - 1);
                let (tile, within) = (&stored[term].1[&(mesh, from.y / TILE, from.x / TILE)], from % TILE);
                let values = &tile[(within.y * TILE + within.x) as usize * layers..];
                atlas
                    .indices(place + texel.extend(0))
                    .zip(values)
                    .for_each(|(index, value)| atlas.texels[index] = *value);
                let light = atlas.indices(place + texel.extend(0)).next().unwrap_or_default();
                atlas.texels[light] = atlas.texels[light].map(round_off);
            }
            terms[term].patches.push(Patch {
                mesh: meshes.partition_point(|other| *other < mesh) as u32,
                corner: corner.as_u16vec2().into(),
                size: size.as_u16vec2().into(),
                place: place.as_u16vec3().into(),
            });
        }
        let describe = |mesh: &usize| {
            let (path, sub_instance) = name(*mesh);
            SparseMesh::new(path, sub_instance, self.frames[mesh])
        };
        let bake = SparseBake {
            is_directional: self.is_directional,
            exposure,
            side: packing.size.x,
            slices: packing.slices,
            meshes: meshes.iter().map(describe).collect(),
            terms,
            reach: Vec::new(),
        };
        (bake, atlas)
    }
}

/// Rounds a half float to eight significant bits, which is within 0.4%, and makes its file a third smaller.
fn round_off(bits: u16) -> u16 {
    ((bits & 0x7FFF).min(half::f16::MAX.to_bits() - 4) + 4) & !7
}

/// Joins tiles into rectangles within their blocks. Each is a mesh, a corner and a size, in tiles.
fn merge(tiles: &BTreeMap<TileKey, Tile>) -> Vec<(usize, UVec2, UVec2)> {
    let mut left: BTreeSet<TileKey> = tiles.keys().copied().collect();
    let mut rects = Vec::new();
    while let Some(&(mesh, row, column)) = left.first() {
        let in_block = |start: u32| start..(start / BLOCK + 1) * BLOCK;
        let width = in_block(column).take_while(|x| left.contains(&(mesh, row, *x))).count() as u32;
        let keys = |y: u32| (column..column + width).map(move |x| (mesh, y, x));
        let height = in_block(row).take_while(|y| keys(*y).all(|key| left.contains(&key))).count() as u32;
        (row..row + height).flat_map(keys).for_each(|key| _ = left.remove(&key));
        rects.push((mesh, UVec2::new(column, row), UVec2::new(width, height)));
    }
    rects
}
