//! Packs a field's tiles for drawing.

use glam::{IVec2, Vec2};
use multiversion::multiversion;

use super::Field;
use super::cell::{indices, place_of};
use super::kernel::{SIDE, STRIDE, State, row};
use super::tile::Upload;
use crate::EmitterId;
use crate::patch::{Patch, PatchShape, PatchSlots, PatchStore, PatchWater, pack_flow, pack_outline};

/// In metres. The surface of a full room is drawn within its ceiling, and not in the same plane.
const OVER_CEILING: f32 = 0.01;

impl Field {
    /// Writes the tiles that have changed since the last call.
    pub fn draw(&mut self, slots: &mut PatchSlots, store: &mut impl PatchStore) {
        self.is_drawn = true;
        slots.free.append(&mut self.freed_patches);
        for tile in self.tiles.all.iter_mut().flatten().filter(|tile| tile.upload != Upload::Done) {
            let slot = *tile.patch.get_or_insert_with(|| slots.take());
            let water = store.water(slot);
            match std::mem::replace(&mut tile.upload, Upload::Done) {
                Upload::Packed => *water = tile.packed,
                _ => pack_water(&tile.state, water),
            }
            for link in tile.links.iter().filter(|link| link.flow > 0.0 && !link.is_in_kernel) {
                let flow = &mut water[1][place_of(link.index)];
                *flow = pack_flow(link.approach(&tile.state).into(), tile.state.foam[link.index], *flow >> 24);
            }
            for link in tile.links.iter().filter(|link| link.is_joined) {
                water[1][place_of(link.index)] |= 1 << (24 + link.way.0);
            }
            // Else one would see into the water beyond, under its surface.
            for link in tile.links.iter().filter(|link| link.is_jet) {
                water[0][place_of(link.index)] = (link.lintel + OVER_CEILING).to_bits();
            }
            if std::mem::take(&mut tile.has_new_shape) {
                let shape: &mut PatchShape = store.shape(slot);
                for (index, cell) in tile.cells() {
                    shape[0][place_of(index)] = tile.state.floor[index].to_bits();
                    [shape[1][place_of(index)], shape[2][place_of(index)]] =
                        pack_outline(&cell.outline, cell.ground < tile.state.floor[index]);
                }
                for index in indices().filter(|index| tile.cell(*index).is_none()) {
                    shape[0][place_of(index)] = f32::MAX.to_bits();
                }
            }
        }
    }

    /// Its tiles as they are drawn, each with the emitters of its water.
    pub fn patches(&self) -> impl Iterator<Item = (Patch, impl Iterator<Item = EmitterId>)> {
        self.tiles.iter().filter_map(|(_, tile)| {
            let slot_at = |offset: IVec2| self.tiles[self.tiles.in_layer(tile.key + offset, tile.layer)?].patch;
            let patch = Patch {
                slot: tile.patch?,
                corner: self.point(tile.key * SIDE as i32, 0.0),
                step: Vec2::X * self.constants.size,
                dry_depth: self.constants.dry_depth,
                neighbours: Patch::AROUND.map(slot_at),
                bounds: self.tile_bounds(tile),
            };
            Some((patch, tile.feeders.iter().map(|feeder| feeder.emitter)))
        })
    }
}

#[multiversion(targets("x86_64+avx2"))]
pub fn pack_water(state: &State, [levels, flows]: &mut PatchWater) {
    let rows = levels.as_chunks_mut::<SIDE>().0.iter_mut().zip(flows.as_chunks_mut::<SIDE>().0);
    for (z, (levels, flows)) in rows.enumerate() {
        let start = (z + 1) * STRIDE + 1;
        let (level, floor, room) = (row(&state.level, start), row(&state.floor, start), row(&state.room, start));
        let foam = row(&state.foam, start);
        let (west, east) = (row(&state.velocity[0], start), row(&state.velocity[0], start + 1));
        let (south, north) = (row(&state.velocity[1], start), row(&state.velocity[1], start + STRIDE));
        let widths = [
            row(&state.width[0], start),
            row(&state.width[0], start + 1),
            row(&state.width[1], start),
            row(&state.width[1], start + STRIDE),
        ];
        for x in 0..SIDE {
            levels[x] = super::kernel::min(level[x], floor[x] + room[x] + OVER_CEILING).to_bits();
            let is_open = |way: usize| u32::from(widths[way][x] > 0.0) << way;
            let joined = is_open(0) | is_open(1) | is_open(2) | is_open(3);
            flows[x] = pack_flow([0.5 * (west[x] + east[x]), 0.5 * (south[x] + north[x])], foam[x], joined);
        }
    }
}
