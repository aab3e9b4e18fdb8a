//! Sets steady tiles aside, with the flows through them frozen, and wakes them when those no longer balance.
//!
//! Volumes here are in metres of depth over one whole cell, as in the kernel.

use super::Field;
use super::kernel::Summary;
use super::tile::{TileId, Way, indices};

/// A tile is judged over so many seconds.
const WINDOW: f64 = 0.5;
/// In cells a second. A surface that rises or falls faster keeps the tiles round it awake.
const MAX_UNREST: f32 = 0.02;
/// A tile may sleep while it gains or loses less than this, in cells a second, and this share of what flows through it.
const MAX_DRIFT: f32 = 2e-4;
const MAX_IMBALANCE: f32 = 1e-3;
/// The share by which the sum of its flows may change in a second, and an acceleration that is allowed too, in m/s².
const MAX_FLOW_CHANGE: f32 = 0.01;
const MAX_ACCELERATION: f32 = 1e-3;
/// In cells of mean depth. A sleeping tile wakes when it is owed more, and an awake one that has gained more wakes the
/// tiles round it.
const MAX_OWED: f32 = 0.003;
/// What a tile is owed is spread over its water in about so many seconds.
const REPAYMENT_TIME: f64 = 0.3;
/// The seconds in which each tile is looked after once, and in which a damp patch dries.
const ROUND_TIME: f64 = 1.0;
const DRYING_TIME: f32 = 40.0;

#[derive(Default)]
pub struct Rest {
    pub is_awake: bool,
    /// The water that it has been given, or that has been taken, and is not in its cells yet.
    pub owed: f64,
    /// While it sleeps: the flows in over its sides each second, and the time up to which they are in `owed`.
    inflows: [f64; 4],
    counted_to: f64,
    /// When it or a tile beside it was last restless.
    disturbed_at: f64,
    /// When its window began, and how it was then.
    window: (f64, Summary),
    /// Its volume when it last woke the tiles round it.
    announced_volume: f32,
}

impl Rest {
    pub fn owed_at(&self, time: f64) -> f64 {
        self.owed + self.inflows.iter().sum::<f64>() * (time - self.counted_to)
    }

    fn count_to(&mut self, time: f64) {
        (self.owed, self.counted_to) = (self.owed_at(time), time);
    }

    /// Takes a step's part of what it is owed, as a share of the tile's volume.
    pub fn take_growth(&mut self, volume: f32, dt: f32) -> f32 {
        if self.owed.abs() < 1e-7 * f64::from(volume) || volume < 1e-4 {
            return 0.0;
        }
        let growth = (self.owed * f64::from(dt) / REPAYMENT_TIME / f64::from(volume)).clamp(-0.05, 0.05) as f32;
        self.owed -= f64::from(growth * volume);
        growth
    }
}

impl Field {
    pub(super) fn wake(&mut self, id: TileId) {
        let tile = &mut self.tiles[id];
        let rest = &mut tile.rest;
        if !std::mem::replace(&mut rest.is_awake, true) {
            rest.count_to(self.time);
            rest.inflows = [0.0; 4];
            rest.window = (self.time, tile.summary);
            self.awake.insert(self.awake.partition_point(|other| *other < id), id);
            self.draining.retain(|other| *other != id);
        }
    }

    /// Wakes a tile and those round it, and keeps them awake for a while.
    pub(super) fn stir(&mut self, id: TileId) {
        let tile = &self.tiles[id];
        let others = match tile.links.is_empty() {
            true => tile.neighbours.into_iter().flatten().chain([id]).collect(),
            false => self.tiles.around(tile.key),
        };
        for other in others {
            self.wake(other);
            self.tiles[other].rest.disturbed_at = self.time;
        }
    }

    /// Adds water to a cell, or takes it. A sleeping tile is only owed it.
    #[inline]
    pub(super) fn give(&mut self, id: TileId, index: usize, volume: f32) {
        let tile = &mut self.tiles[id];
        if tile.rest.is_awake {
            tile.state.volume[index] += volume;
            tile.summary.volume += volume;
        } else {
            tile.rest.owed += f64::from(volume);
        }
    }

    fn tolerance(&self, summary: &Summary) -> f32 {
        MAX_OWED * self.constants.size * summary.wet_cells.max(1.0)
    }

    pub(super) fn wake_if_owed(&mut self, id: TileId) {
        let tile = &self.tiles[id];
        // What a dry tile is owed has no water to be spread over.
        let is_due = tile.rest.owed_at(self.time).abs() > f64::from(self.tolerance(&tile.summary));
        if !tile.rest.is_awake && is_due {
            self.wake(id);
        }
    }

    /// After a step that began at `start`: tells the sleeping tiles beside a tile what flowed between them.
    pub(super) fn pass_flows(&mut self, id: TileId, start: f64) {
        for way in Way::ALL {
            let tile = &self.tiles[id];
            let Some(other) = tile.neighbours[way.slot()] else { continue };
            let inflow = -f64::from(tile.summary.inflows[way.slot()]) / self.rules.size;
            let rest = &mut self.tiles[other].rest;
            if !rest.is_awake {
                rest.count_to(start);
                rest.inflows[way.opposite().slot()] = inflow;
            }
        }
    }

    /// After a step: wakes the tiles round those that are restless, and lets the steady ones sleep.
    pub(super) fn update_sleep(&mut self) {
        let mut steady = Vec::new();
        for id in self.awake.clone() {
            let tile = &self.tiles[id];
            let (summary, rest) = (tile.summary, &tile.rest);
            let has_drifted = (summary.volume - rest.announced_volume).abs() > self.tolerance(&summary);
            if has_drifted || summary.unrest > MAX_UNREST * self.constants.size {
                self.tiles[id].rest.announced_volume = summary.volume;
                self.stir(id);
            } else {
                let neighbours = tile.neighbours;
                neighbours.into_iter().flatten().for_each(|other| self.wake_if_owed(other));
            }
            if self.time - self.tiles[id].rest.window.0 >= WINDOW {
                self.end_window(id);
                steady.extend(self.is_steady(id).then_some(id));
                self.tiles[id].rest.window = (self.time, summary);
            }
        }
        for id in steady {
            if self.time - self.tiles[id].rest.disturbed_at >= WINDOW {
                self.put_to_sleep(id);
            }
        }
    }

    fn is_steady(&self, id: TileId) -> bool {
        let tile = &self.tiles[id];
        let (now, (start, before)) = (&tile.summary, &tile.rest.window);
        let (seconds, size) = ((self.time - start) as f32, self.constants.size);
        let throughflow = now.flux / size / now.wet_cells.max(1.0).sqrt();
        (now.volume - before.volume).abs() <= seconds * (MAX_DRIFT * size * now.wet_cells + MAX_IMBALANCE * throughflow) + 1e-6 * now.volume.abs()
            && (now.flux - before.flux).abs() <= seconds * (MAX_FLOW_CHANGE * now.flux + MAX_ACCELERATION * now.volume.abs())
            && (now.foam - before.foam).abs() <= seconds * (0.02 * now.foam + 0.02)
            && tile.rest.owed.abs() <= f64::from(0.5 * self.tolerance(now))
    }

    /// Hands a tile's feeders on downstream.
    fn end_window(&mut self, id: TileId) {
        let tile = &mut self.tiles[id];
        if tile.summary.volume < 1e-4 {
            self.outflow.gone += std::mem::take(&mut tile.rest.owed) * self.rules.size * self.rules.size;
        }
        let outflows = Way::ALL.into_iter().filter(|way| tile.summary.inflows[way.slot()] < 0.0);
        let mut downstream: Vec<TileId> = outflows.filter_map(|way| tile.neighbours[way.slot()]).collect();
        downstream.extend(tile.links.iter().filter(|link| link.flow > 0.0).filter_map(|link| Some(link.cell()?.tile)));
        downstream.dedup();
        let highest = tile.cells().map(|(index, _)| tile.surface(index)).fold(tile.heights[0], f32::max);
        self.cover_height(id, highest);
        downstream.into_iter().for_each(|other| self.pass_feeders(id, other));
    }

    fn put_to_sleep(&mut self, id: TileId) {
        let tile = &mut self.tiles[id];
        tile.rest.is_awake = false;
        tile.rest.inflows = tile.summary.inflows.map(|inflow| f64::from(inflow) / self.rules.size);
        tile.rest.counted_to = self.time;
        if !tile.drains.is_empty() || !tile.spills.is_empty() || tile.links.iter().any(|link| link.flow > 0.0 && !link.is_in_kernel) {
            self.draining.push(id);
        }
        self.awake.retain(|other| *other != id);
        self.note_contacts(id);
    }

    /// Looks after the next few tiles: wakes those that are owed water, dries damp ground, and drops dry tiles.
    pub(super) fn make_round(&mut self, dt: f64) {
        let count = self.tiles.all.len();
        self.round.1 += count as f64 * dt / ROUND_TIME;
        let mut has_dropped = false;
        while self.round.1 >= 1.0 {
            self.round = ((self.round.0 + 1) % count, self.round.1 - 1.0);
            let id = self.round.0;
            if self.tiles.get(id).is_some() {
                self.wake_if_owed(id);
                self.dry(id);
                let is_dry = |other: &TileId| self.tiles[*other].state.wet_rows == 0;
                let tile = &self.tiles[id];
                if is_dry(&id) && !tile.rest.is_awake && self.tiles.around(tile.key).iter().all(is_dry) {
                    self.remove_tile(id);
                    has_dropped = true;
                }
            }
        }
        if has_dropped {
            self.find_blocks();
        }
    }

    pub(super) fn find_blocks(&mut self) {
        self.blocks.clear();
        self.tiles.ids().into_iter().for_each(|id| self.add_to_block(id));
        self.revision += 1;
    }

    /// Takes a round's evaporation from the damp cells that no water enters.
    fn dry(&mut self, id: TileId) {
        let damp = self.wet_depth();
        let tile = &mut self.tiles[id];
        if !std::mem::replace(&mut tile.may_be_damp, tile.rest.is_awake) {
            return;
        }
        let (state, mut lost) = (&mut tile.state, 0.0);
        state.wet_rows = 0;
        for index in indices() {
            let volume = state.volume[index];
            let is_fed = |way: &Way| state.flux[way.axis()][way.face(index)] * way.sign() < 0.0;
            if volume != 0.0 && state.depth[index] < damp.min(state.room[index]) && !Way::ALL.iter().any(is_fed) {
                state.volume[index] = (volume - damp * ROUND_TIME as f32 / DRYING_TIME).max(0.0);
                lost += volume - state.volume[index];
                state.refresh(index, &self.constants);
                tile.may_be_damp = true;
            }
            state.wet_rows |= u32::from(state.volume[index] > 0.0) << (index / super::kernel::STRIDE);
        }
        if lost != 0.0 {
            tile.summary.volume -= lost;
            tile.rest.window.1.volume -= lost;
            tile.rest.announced_volume -= lost;
            tile.has_new_water = true;
            self.outflow.gone += f64::from(lost) * self.cell_area();
            self.note_edited(id);
        }
    }
}
