//! The sum of all wakes as one texture, which `wakes.gdshaderinc` reads.
//!
//! It is a grid of slots of 35 × 35 texels of two half floats. The first slots are page tables, one for each level in
//! use, that wrap round every 32 tiles: a texel holds a tile's slot, and the next five bits of each part of its key.
//! Each other slot holds the height and the foam of one tile, with one node of its neighbours before it and two after.

use glam::{IVec2, Vec2};
use half::f16;
use half::slice::HalfFloatSliceExt;
use setpiece_shaders::{WAKE_SLOT_SIDE as SLOT, WAKE_SLOTS_PER_ROW};

use super::Wakes;
use super::grid::cell_of;
use super::tile::{self, SIDE, Tile};

/// It grows by so many rows of slots, so that its size seldom changes.
const ROWS_PER_STEP: usize = 2;

/// The texture of a water's wakes, kept from frame to frame.
#[derive(Debug, Default)]
pub struct WakeAtlas {
    /// Two channels for each texel, in rows of [`Self::WIDTH`].
    texels: Vec<f16>,
    /// The size of a cell on each level in use, in the order of the page tables.
    pub cells: Vec<f32>,
    /// The world's x and z of the node from which tiles are counted.
    pub origin: Vec2,
}

impl WakeAtlas {
    /// In texels.
    pub const WIDTH: usize = SLOT * WAKE_SLOTS_PER_ROW;

    /// In texels.
    pub fn height(&self) -> usize {
        self.texels.len() / (2 * Self::WIDTH)
    }

    /// Its texels, as two half floats each.
    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self.texels.reinterpret_cast())
    }

    /// Takes the wakes as they are now. Of two tiles that share a place in a page table, the nearer to `eye` shows.
    pub fn fill(&mut self, wakes: &Wakes, eye: Vec2) {
        self.origin = wakes.origin();
        let grids = wakes.wakes.iter().flat_map(|wake| &wake.grids);
        let mut tiles: Vec<(u8, &Tile)> =
            grids.flat_map(|grid| grid.tiles.iter().map(|tile| (grid.level, &**tile))).collect();
        let eye = eye - self.origin;
        tiles.sort_by_cached_key(|&(level, tile)| {
            let away = (tile.key.as_vec2() * SIDE as f32 * cell_of(level)).distance_squared(eye);
            (level, std::cmp::Reverse(away.to_bits()), tile.key.to_array())
        });
        let levels = || tiles.chunk_by(|one, other| one.0 == other.0);
        self.cells = levels().map(|level| cell_of(level[0].0)).collect();
        let rows = (self.cells.len() + tiles.len()).div_ceil(WAKE_SLOTS_PER_ROW).next_multiple_of(ROWS_PER_STEP);
        let length = rows * SLOT * Self::WIDTH * 2;
        if length > self.texels.len() || 2 * length < self.texels.len() {
            self.texels.resize(length, f16::ZERO);
        }

        let (mut next_slot, mut texels) = (self.cells.len(), [Vec2::ZERO; SLOT * SLOT]);
        for (table_slot, level) in levels().enumerate() {
            let mut table = [Vec2::ZERO; SLOT * SLOT];
            for same in level.chunk_by(|one, other| one.1.key == other.1.key) {
                texels.fill(Vec2::ZERO);
                same.iter().for_each(|(_, tile)| add_tile(&mut texels, tile));
                self.write(next_slot, &texels);
                let period = IVec2::splat(SIDE);
                let (entry, tag) =
                    (same[0].1.key.rem_euclid(period), same[0].1.key.div_euclid(period).rem_euclid(period));
                table[entry.y as usize * SLOT + entry.x as usize] =
                    Vec2::new(next_slot as f32, (tag.y * SIDE + tag.x) as f32);
                next_slot += 1;
            }
            self.write(table_slot, &table);
        }
    }

    fn write(&mut self, slot: usize, texels: &[Vec2; SLOT * SLOT]) {
        let mut halves = [f16::ZERO; 2 * SLOT * SLOT];
        halves.convert_from_f32_slice(bytemuck::cast_slice(texels));
        let corner = (slot / WAKE_SLOTS_PER_ROW * Self::WIDTH + slot % WAKE_SLOTS_PER_ROW) * SLOT;
        for (row, halves) in halves.as_chunks::<{ 2 * SLOT }>().0.iter().enumerate() {
            self.texels[2 * (corner + row * Self::WIDTH)..][..2 * SLOT].copy_from_slice(halves);
        }
    }
}

fn add_tile(texels: &mut [Vec2; SLOT * SLOT], tile: &Tile) {
    for (z, row) in (-1..).zip(texels.as_chunks_mut::<SLOT>().0) {
        let span = tile::index(IVec2::new(-1, z))..tile::index(IVec2::new(-1, z)) + SLOT;
        let foam = tile.foam.as_ref().map_or(&[0.0; SLOT][..], |foam| &foam[span.clone()]);
        row.iter_mut()
            .zip(tile.heights[span].iter().zip(foam))
            .for_each(|(texel, (&height, &foam))| *texel += Vec2::new(height, foam));
    }
}
