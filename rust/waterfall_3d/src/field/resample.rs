//! Follows the ground where colliders have changed.

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::Field;
use super::cell::{Cell, CellId, TileId};
use crate::collision::CollisionWorld;
use crate::probe::{CLEARANCE, MAX_HEADROOM, MAX_STEP, Probe, Span};
use crate::{Aabb, BoundingVolume};

/// So many cells may be found anew each second, on average. A larger change is followed less often.
const CELLS_PER_SECOND: f64 = 24_000.0;
/// In seconds. Water stays where it is for so long when its ground has gone, which may be built anew.
pub const REBUILDING_WAIT: f64 = 0.6;
/// In metres. A body's surface that is this near to where it was is the same floor, raised or dug.
const MAX_FLOOR_RISE: f64 = 2.0;
const MAX_REGIONS: usize = 256;

impl Field {
    /// Notes that colliders have changed within a box.
    pub fn disturb(&mut self, bounds: Aabb) {
        let is_under = |block: &Aabb| Aabb::new(block.mins, block.maxs + DVec3::Y * MAX_HEADROOM).intersects(&bounds);
        if !self.blocks.values().any(is_under) {
            return;
        }
        let regions = &mut self.changes.regions;
        let is_full = regions.len() >= MAX_REGIONS;
        let is_alike =
            |known: &&mut Aabb| is_full || known.merged(&bounds).volume() < 1.5 * known.volume().max(bounds.volume());
        match regions.iter_mut().find(is_alike) {
            Some(known) => *known = known.merged(&bounds),
            None => regions.push(bounds),
        }
    }

    pub(super) fn resample(&mut self, dt: f64, world: &CollisionWorld) {
        self.changes.debt = (self.changes.debt - CELLS_PER_SECOND * dt).max(0.0);
        if self.changes.regions.is_empty() || self.changes.debt > 0.0 {
            return;
        }
        let regions = std::mem::take(&mut self.changes.regions);
        let (cells, stirred) = self.cells_in(&regions);
        self.changes.debt += cells.len() as f64;
        let mut found = Vec::with_capacity(cells.len());
        for in_tile in cells.chunk_by(|one, other| one.tile == other.tile) {
            let bounds = self.tile_bounds(&self.tiles[in_tile[0].tile]).add_half_extents(DVec3::Y * 2.0 * MAX_HEADROOM);
            let probe = self.probe(world, Some(bounds));
            found
                .extend(in_tile.iter().filter_map(|&id| Some((id, self.find_again(id, self.tiles.cell(id)?, &probe)))));
        }
        if self.is_ground_missing(&found, world) {
            self.changes.regions = regions;
            return;
        }
        stirred.into_iter().for_each(|id| self.stir(id));

        // The water that has no room any more goes to the cells that it was joined to.
        let exits: Vec<_> =
            found.iter().map(|&(id, _)| self.reached_from(id, self.tiles[id.tile].surface(id.index))).collect();
        found.iter().for_each(|&(id, _)| self.disconnect(id));
        let evicted: Vec<f32> = found.iter().map(|(id, span)| self.move_cell(*id, *span, world)).collect();
        for (((id, span), exits), volume) in found.iter().zip(exits).zip(evicted).filter(|(_, volume)| *volume != 0.0) {
            let takers: Vec<CellId> = exits.into_iter().filter(|&other| self.has_room(other)).collect();
            match span {
                Found::Nothing => self.outflow.gone += f64::from(volume) * self.cell_area(),
                _ if takers.is_empty() => self.tiles[id.tile].rest.owed += f64::from(volume),
                _ => takers
                    .iter()
                    .for_each(|&it| _ = self.set_volume(it, self.volume_of(it) + volume / takers.len() as f32)),
            }
        }
        let mut tiles: Vec<TileId> = found.iter().map(|(id, _)| id.tile).collect();
        tiles.dedup();
        tiles = tiles.into_iter().flat_map(|id| self.tiles.around(self.tiles[id].key)).collect();
        tiles.sort_unstable();
        tiles.dedup();
        tiles.into_iter().for_each(|id| self.explore(id, world));
        self.revision += 1;
    }

    fn has_room(&self, id: CellId) -> bool {
        let state = &self.tiles[id.tile].state;
        self.tiles.cell(id).is_some() && state.depth[id.index] < state.room[id.index]
    }

    /// The cells that changes in these boxes bear on, and the tiles whose water they reach.
    fn cells_in(&self, regions: &[Aabb]) -> (Vec<CellId>, Vec<TileId>) {
        let (size, mut cells, mut stirred) = (self.rules.size, FxHashSet::default(), Vec::new());
        for region in regions {
            let region = region.add_half_extents(DVec3::new(1.0, 0.1, 1.0) * size);
            for id in self.tiles_near(&region) {
                let (tile, mut is_stirred) = (&self.tiles[id], false);
                for (index, cell) in tile.cells() {
                    let foot = self.point(tile.column(index), cell.ground);
                    let top = foot.y + f64::from(cell.ceiling - cell.ground).min(MAX_HEADROOM);
                    if Aabb::new(foot - DVec3::Y * MAX_STEP * size, foot.with_y(top)).intersects(&region) {
                        cells.insert(CellId { tile: id, index });
                        is_stirred |= tile.state.depth[index] > 0.0 && self.height(region.mins.y) < tile.surface(index);
                    }
                }
                stirred.extend(is_stirred.then_some(id));
            }
        }
        let mut cells: Vec<CellId> = cells.into_iter().collect();
        cells.sort_unstable();
        (cells, stirred)
    }

    fn find_again(&self, id: CellId, cell: &Cell, probe: &Probe) -> Found {
        let foot = self.point_of(id, cell.ground);
        let above = |point: DVec3| point + DVec3::Y * CLEARANCE * self.rules.size / 2.0;
        let eye = above(foot);
        // Only water is worth following on a floor that keeps moving.
        let is_moving = probe.view.world.bodies.get(cell.body).is_some_and(|body| body.motion.is_some());
        if is_moving && self.tiles[id.tile].state.depth[id.index] < self.wet_depth() {
            return Found::Solid;
        }
        if !probe.is_in_solid(eye)
            && let Some(span) = probe.span_at(eye, 2.0 * (eye.y - foot.y))
        {
            return Found::Span(span);
        }
        // Its own floor may have risen. Any other body has taken its place, and so has one that is thrown about.
        let top = foot + DVec3::Y * MAX_FLOOR_RISE.min(f64::from(cell.ceiling - cell.ground) - 0.01);
        let (raised, below) = (
            probe.view.cast(top, foot, |id, body| id == cell.body && !body.surface.is_pushed),
            probe.span_at(eye, MAX_HEADROOM),
        );
        let rebuilt = || {
            probe
                .cast(top.min(foot + DVec3::Y * 0.5), foot)
                .filter(|_| !probe.view.world.bodies.contains_key(cell.body))
        };
        let is_nearer =
            |height: f64| probe.is_in_solid(eye) || below.is_none_or(|span| foot.y - span.floor > height - foot.y);
        match raised.or_else(rebuilt).filter(|hit| is_nearer(hit.point.y)).map(|hit| above(hit.point)) {
            Some(eye) if !probe.is_in_solid(eye) => {
                probe.span_at(eye, self.rules.size).map_or(Found::Solid, Found::Span)
            }
            _ if probe.is_in_solid(eye) => Found::Solid,
            _ => below.map_or(Found::Nothing, Found::Span),
        }
    }

    /// Whether to wait for ground that most of the changed water has lost.
    fn is_ground_missing(&mut self, found: &[(CellId, Found)], world: &CollisionWorld) -> bool {
        let (mut wet, mut lost) = (0.0, 0.0);
        for (id, found) in found {
            let Some(cell) = self.tiles.cell(*id) else { continue };
            let has_dropped = match found {
                Found::Span(span) => self.height(span.floor) < cell.ground - 0.5,
                other => matches!(other, Found::Nothing),
            };
            wet += self.volume_of(*id);
            lost += self.volume_of(*id) * f32::from(has_dropped && !world.bodies.contains_key(cell.body));
        }
        let waits = lost > 0.5 * wet && self.time - *self.changes.missed_at.get_or_insert(self.time) < REBUILDING_WAIT;
        self.changes.missed_at.take_if(|_| !waits);
        waits
    }

    /// Gives a cell its new span, or drops it. Returns the water that it has no room for.
    fn move_cell(&mut self, id: CellId, found: Found, world: &CollisionWorld) -> f32 {
        let (volume, column) = (self.volume_of(id), self.tiles[id.tile].column(id.index));
        let mut evicted = volume;
        if let Found::Span(span) = found
            && self.kept_by(span.body, world).0 > 0.0
        {
            let is_same = |cell: &Cell| (cell.ground - self.height(span.floor)).abs() < 0.3 * self.constants.size;
            let twin =
                self.tiles.spans(column).find(|(other, cell)| *other != id && is_same(cell)).map(|(other, _)| other);
            if let Some(twin) = twin {
                self.set_volume(twin, self.volume_of(twin) + volume);
                evicted = 0.0;
            } else {
                let old_room = self.tiles[id.tile].state.room[id.index];
                self.set_span(id, &span);
                let state = &self.tiles[id.tile].state;
                let room = state.room[id.index];
                evicted =
                    if room < old_room - 1e-3 { (volume - room / state.inverse_area[id.index]).max(0.0) } else { 0.0 };
                if evicted > 0.0 {
                    self.set_volume(id, volume - evicted);
                }
                return evicted;
            }
        } else if matches!(found, Found::Span(_)) {
            self.outflow.gone += f64::from(std::mem::take(&mut evicted)) * self.cell_area();
        }
        if volume != 0.0 {
            self.set_volume(id, 0.0);
        }
        let tile = &mut self.tiles[id.tile];
        *tile.slot(id.index) = None;
        tile.links.retain(|link| link.index != id.index);
        tile.walls.retain(|wall| wall.index != id.index);
        tile.state.inverse_area[id.index] = 1.0;
        tile.state.explore_at[id.index] = f32::MAX;
        self.note_stale_covers(id.tile);
        self.note_reshaped(id.tile);
        evicted
    }
}

/// What has become of a cell's span.
#[derive(Clone, Copy)]
enum Found {
    Span(Span),
    Solid,
    Nothing,
}
