//! The sum of all wakes as one texture, which `wakes.gdshaderinc` reads.
//!
//! It is a grid of slots of 33 × 33 texels. The first slots are page tables, one for each level in use, that wrap round
//! every 32 tiles: a texel holds a tile's slot and its key. Each other slot holds the height, the slope along x and z,
//! and the foam of one tile, with the first row and column of the next.

use glam::{IVec2, Vec2, Vec4};
use half::f16;
use half::slice::HalfFloatSliceExt;
use setpiece_shaders::{WAKE_KEY_PERIOD, WAKE_SLOTS_PER_ROW};

use super::Wakes;
use super::grid::cell_of;
use super::tile::{self, ROW, SIDE, Tile};

const SLOT: usize = SIDE as usize + 1;
/// It grows by so many rows of slots, so that its size seldom changes.
const ROWS_PER_STEP: usize = 2;

/// The texture of a water's wakes, kept from frame to frame.
#[derive(Debug, Default)]
pub struct WakeAtlas {
    /// Four channels for each texel, in rows of [`Self::WIDTH`].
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
        self.texels.len() / (4 * Self::WIDTH)
    }

    /// Its texels, as four half floats each.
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
        let length = rows * SLOT * Self::WIDTH * 4;
        if length > self.texels.len() || 2 * length < self.texels.len() {
            self.texels.resize(length, f16::ZERO);
        }

        let mut next_slot = self.cells.len();
        let mut texels = vec![Vec4::ZERO; SLOT * SLOT];
        for (table_slot, level) in levels().enumerate() {
            let mut table = vec![Vec4::ZERO; SLOT * SLOT];
            for same in level.chunk_by(|one, other| one.1.key == other.1.key) {
                texels.fill(Vec4::ZERO);
                same.iter().for_each(|&(level, tile)| add_tile(&mut texels, tile, cell_of(level)));
                self.write(next_slot, &texels);
                let [entry, key] = [SIDE, WAKE_KEY_PERIOD].map(|period| same[0].1.key.rem_euclid(IVec2::splat(period)));
                table[entry.y as usize * SLOT + entry.x as usize] = key.as_vec2().extend(next_slot as f32).extend(0.0);
                next_slot += 1;
            }
            self.write(table_slot, &table);
        }
    }

    fn write(&mut self, slot: usize, texels: &[Vec4]) {
        let corner = (slot / WAKE_SLOTS_PER_ROW * Self::WIDTH + slot % WAKE_SLOTS_PER_ROW) * SLOT;
        for (row, texels) in texels.chunks(SLOT).enumerate() {
            self.texels[4 * (corner + row * Self::WIDTH)..][..4 * SLOT]
                .convert_from_f32_slice(bytemuck::cast_slice(texels));
        }
    }
}

fn add_tile(texels: &mut [Vec4], tile: &Tile, cell: f32) {
    let scale = Vec4::new(1.0, 0.5 / cell, 0.5 / cell, 1.0);
    for (z, row) in texels.chunks_mut(SLOT).enumerate() {
        let first = tile::index(IVec2::new(0, z as i32));
        let [own, left, right, near, far] =
            [first, first - 1, first + 1, first - ROW, first + ROW].map(|start| &tile.heights[start..start + SLOT]);
        let foam = tile.foam.as_ref().map_or(&[0.0; SLOT][..], |foam| &foam[first..first + SLOT]);
        for (x, texel) in row.iter_mut().enumerate().take(SLOT) {
            *texel += Vec4::new(own[x], right[x] - left[x], far[x] - near[x], foam[x]) * scale;
        }
    }
}
