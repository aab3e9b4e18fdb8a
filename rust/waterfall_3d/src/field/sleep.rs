//! Sets steady tiles aside, with the flows through them frozen, and wakes them when those no longer balance.
//!
//! Volumes here are in metres of depth over one whole cell, as in the kernel.

use super::Field;
use super::cell::{TileId, Way, indices};
use super::froth::Summary;
use super::kernel::STRIDE;
use super::link::Drain;
use super::tile::{Tile, Upload};

/// A tile is judged over so many seconds. They are whole steps of the streams, whose water comes in that rhythm.
const WINDOW: f64 = 8.0 * crate::FIXED_DT;
const WINDOWS_TO_SLEEP: u8 = 4;
/// In cells a second. A surface that rises or falls faster keeps the tiles round it awake.
const MAX_UNREST: f32 = 0.02;
/// That grows up to this factor while a tile stays awake, since some water flutters for ever.
const MAX_TOLERANCE: f32 = 4.0;
/// A tile may sleep while it gains or loses less than this, in cells a second, and this share of what flows through it.
const MAX_DRIFT: f32 = 4e-5;
const MAX_IMBALANCE: f32 = 5e-5;
/// Those bounds grow by as much again in so many seconds of calm, up to a factor, since some water never quite settles.
const PATIENCE: f32 = 10.0;
const MAX_LENIENCE: f32 = 20.0;
/// A sleeping tile wakes when its flows are out of balance by this many times as much.
const WAKING_FACTOR: f32 = 5.0;
/// It passes on up to this share more or less than it did, since its flows were frozen in the middle of a ripple.
const MAX_SURPLUS: f32 = 0.03;
/// The share by which the sum of its flows may change in a second, and an acceleration that is allowed too, in m/s².
const MAX_FLOW_CHANGE: f32 = 0.005;
const MAX_ACCELERATION: f32 = 1e-4;
/// In cells of mean depth. An awake tile that has gained or lost more wakes the tiles round it.
const MIN_NEWS: f32 = 0.004;
/// In cells of mean depth. A sleeping tile wakes when it is owed more.
const MAX_OWED: f32 = 0.02;
/// The seconds in which each tile is looked after once, and in which a damp patch dries.
const ROUND_TIME: f64 = 1.0;
const DRYING_TIME: f32 = 40.0;

impl Field {
    pub(super) fn wake(&mut self, id: TileId) {
        let tile = &mut self.tiles[id];
        let rest = &mut tile.rest;
        if !std::mem::replace(&mut rest.is_awake, true) {
            rest.count_to(self.time);
            (rest.inflows, rest.surplus) = ([0.0; 4], 0.0);
            (rest.woke_at, rest.steady_windows) = (self.time, 0);
            rest.window = (self.time, tile.summary);
            self.awake.insert(self.awake.partition_point(|other| *other < id), id);
            if std::mem::take(&mut rest.is_draining) {
                self.draining.retain(|other| *other != id);
            }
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

    /// The volume of a layer of so many cells on a tile's water.
    fn layer(&self, summary: &Summary, cells: f32) -> f32 {
        cells * self.constants.size * summary.wet_cells.max(1.0)
    }

    fn max_owed(&self, summary: &Summary) -> f64 {
        self.layer(summary, MAX_OWED).min(0.2 * summary.volume.abs() + self.constants.dry_depth).into()
    }

    /// What a steady tile may gain or lose in a second.
    fn max_drift(&self, tile: &Tile) -> f32 {
        let summary = &tile.summary;
        let throughflow = summary.flux / self.constants.size / summary.wet_cells.max(1.0).sqrt();
        (self.layer(summary, MAX_DRIFT) + MAX_IMBALANCE * throughflow) * self.lenience(tile)
            + 2e-6 * summary.volume.abs()
    }

    fn lenience(&self, tile: &Tile) -> f32 {
        (1.0 + (self.time - tile.rest.woke_at.max(tile.rest.disturbed_at)) as f32 / PATIENCE).min(MAX_LENIENCE)
    }

    pub(super) fn wake_if_owed(&mut self, id: TileId) {
        let Tile { rest, summary, .. } = &self.tiles[id];
        if !rest.is_awake {
            let owed = rest.owed_at(self.time);
            if (owed - rest.owed_before).abs() > rest.allowance || owed.abs() > self.max_owed(summary) {
                self.wake(id);
            }
        }
    }

    /// After a step that began at `start`: tells the sleeping tiles beside a tile what flowed between them.
    pub(super) fn pass_flows(&mut self, id: TileId, start: f64) {
        for way in Way::ALL {
            let tile = &self.tiles[id];
            let Some(other) = tile.neighbours[way.slot()] else { continue };
            let inflow = -f64::from(tile.stepped.inflows[way.slot()]) / self.rules.size;
            let rest = &mut self.tiles[other].rest;
            if !rest.is_awake {
                rest.count_to(start);
                rest.inflows[way.opposite().slot()] = inflow;
            }
        }
    }

    /// After a step: wakes the tiles round those that are restless, and lets the steady ones sleep.
    pub(super) fn update_sleep(&mut self) {
        for id in self.awake.clone() {
            let tile = &self.tiles[id];
            let (summary, rest) = (tile.summary, &tile.rest);
            let has_drifted = (summary.volume - rest.announced_volume).abs() > self.layer(&summary, MIN_NEWS);
            let tolerance = (1.0 + (self.time - rest.woke_at) as f32 / PATIENCE).min(MAX_TOLERANCE);
            if has_drifted || summary.unrest > tolerance * MAX_UNREST * self.constants.size {
                self.tiles[id].rest.announced_volume = summary.volume;
                self.stir(id);
            } else {
                let neighbours = tile.neighbours;
                neighbours.into_iter().flatten().for_each(|other| self.wake_if_owed(other));
            }
        }
        if self.time - self.judged_at < 0.99 * WINDOW {
            return;
        }
        self.judged_at = self.time;
        let judged = self.awake.clone();
        for &id in &judged {
            self.end_window(id);
            let is_steady = self.is_steady(id) && self.time - self.tiles[id].rest.disturbed_at >= WINDOW;
            let tile = &mut self.tiles[id];
            tile.rest.steady_windows = if is_steady { tile.rest.steady_windows.saturating_add(1) } else { 0 };
            tile.rest.window = (self.time, tile.summary);
        }
        // Tiles sleep together where they can, since freezing the flows of one makes a small wave in the next.
        let is_ready =
            |id: TileId| !self.tiles[id].rest.is_awake || self.tiles[id].rest.steady_windows >= WINDOWS_TO_SLEEP;
        let may_sleep = |id: &TileId| is_ready(*id) && self.tiles[*id].neighbours.into_iter().flatten().all(is_ready);
        judged.into_iter().filter(may_sleep).collect::<Vec<_>>().into_iter().for_each(|id| self.put_to_sleep(id));
    }

    fn is_steady(&self, id: TileId) -> bool {
        let tile = &self.tiles[id];
        let (now, (start, before)) = (&tile.summary, &tile.rest.window);
        let seconds = (self.time - start) as f32;
        let slack = seconds * self.lenience(tile);
        (now.volume - before.volume).abs() <= seconds * self.max_drift(tile)
            && (now.flux - before.flux).abs()
                <= slack * (MAX_FLOW_CHANGE * now.flux + MAX_ACCELERATION * now.volume.abs())
            && (now.foam - before.foam).abs() <= slack * (0.02 * now.foam + 0.02)
            && tile.rest.owed.abs() <= self.max_owed(now) / 4.0
    }

    /// Hands a tile's feeders on downstream.
    fn end_window(&mut self, id: TileId) {
        let tile = &mut self.tiles[id];
        if !tile.state.is_plain {
            tile.state.find_plainness();
        }
        if tile.summary.volume < 1e-4 {
            self.outflow.gone += std::mem::take(&mut tile.rest.owed) * self.rules.size * self.rules.size;
        }
        let outflows = Way::ALL.into_iter().filter(|way| tile.stepped.inflows[way.slot()] < 0.0);
        let mut downstream: Vec<TileId> = outflows.filter_map(|way| tile.neighbours[way.slot()]).collect();
        downstream.extend(tile.links.iter().filter(|link| link.flow > 0.0).filter_map(|link| Some(link.cell()?.tile)));
        downstream.dedup();
        let highest = tile.cells().map(|(index, _)| tile.surface(index)).fold(tile.heights[0], f32::max);
        self.cover_height(id, highest);
        downstream.into_iter().for_each(|other| self.pass_feeders(id, other));
    }

    /// What leaves a tile each second through its links and its drains, with no surplus.
    fn exit_flow(&self, tile: &Tile) -> f32 {
        let linked = tile.links.iter().filter(|link| !link.is_in_kernel).map(|link| link.flow).sum::<f32>();
        let drained = |drain: &Drain| drain.share(self.constants.dt) * tile.state.volume[drain.index].max(0.0);
        linked / self.constants.size + tile.drains.iter().map(drained).sum::<f32>() / self.constants.dt
    }

    fn put_to_sleep(&mut self, id: TileId) {
        let tile = &self.tiles[id];
        let over_sides =
            tile.stepped.inflows.iter().map(|inflow| (-inflow).max(0.0)).sum::<f32>() / self.constants.size;
        let drift = WAKING_FACTOR * self.max_drift(tile) + MAX_SURPLUS * (over_sides + self.exit_flow(tile));
        let allowance = f64::from(drift) * ROUND_TIME;
        let tile = &mut self.tiles[id];
        (tile.rest.owed_before, tile.rest.allowance) = (tile.rest.owed, allowance);
        tile.rest.is_awake = false;
        tile.rest.inflows = tile.stepped.inflows.map(|inflow| f64::from(inflow) / self.rules.size);
        tile.rest.counted_to = self.time;
        if !tile.drains.is_empty()
            || !tile.spills.is_empty()
            || tile.links.iter().any(|link| link.flow > 0.0 && !link.is_in_kernel)
        {
            self.wake_soon(id);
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
                let rest = &mut self.tiles[id].rest;
                rest.owed_before = rest.owed_at(self.time);
                self.carry_owed(id);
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

    /// What a sleeping tile is owed travels on with its water, so that the errors along a river cancel.
    fn carry_owed(&mut self, id: TileId) {
        let exit_flow = self.exit_flow(&self.tiles[id]);
        let rest = &mut self.tiles[id].rest;
        if !rest.is_awake && exit_flow > 0.0 {
            let surplus = (rest.owed_at(self.time) / (2.0 * ROUND_TIME)) as f32 / exit_flow;
            rest.surplus = surplus.clamp(-MAX_SURPLUS, MAX_SURPLUS);
        }
        let Tile { rest, summary, neighbours, .. } = &self.tiles[id];
        let outflows = rest.inflows.map(|inflow| (-inflow).max(0.0) * ROUND_TIME);
        let (owed, neighbours) = (rest.owed_at(self.time), *neighbours);
        let volume = f64::from(summary.volume).max(outflows.iter().sum());
        for (other, outflow) in neighbours.into_iter().zip(outflows).filter(|(_, outflow)| *outflow > 0.0) {
            let Some(other) = other else { continue };
            for (end, carried) in [(id, -owed * outflow / volume), (other, owed * outflow / volume)] {
                let rest = &mut self.tiles[end].rest;
                (rest.owed, rest.owed_before) = (rest.owed + carried, rest.owed_before + carried);
            }
        }
    }

    pub(super) fn find_blocks(&mut self) {
        self.blocks.clear();
        self.tiles.ids().into_iter().for_each(|id| self.add_to_block(id));
        self.revision += 1;
    }

    /// In m/s.
    pub(super) fn drying_rate(&self) -> f32 {
        self.wet_depth() / DRYING_TIME
    }

    /// Takes a round's evaporation from the damp cells that no water enters.
    fn dry(&mut self, id: TileId) {
        let (damp, rate) = (self.wet_depth(), self.drying_rate());
        let tile = &mut self.tiles[id];
        let poured_into = std::mem::take(&mut tile.poured_into);
        if !std::mem::replace(&mut tile.may_be_damp, tile.rest.is_awake) {
            return;
        }
        // The last film of a stream that has stopped would trickle on for many minutes.
        let (tile, is_thin) =
            (&self.tiles[id], |id: &TileId| indices().all(|at| self.tiles[*id].state.depth[at] < damp));
        let trickles = !tile.spills.is_empty();
        let is_film =
            poured_into == [0; _] && is_thin(&id) && (trickles || self.tiles.around(tile.key).iter().all(is_thin));
        let tile = &mut self.tiles[id];
        let (state, mut lost) = (&mut tile.state, 0.0);
        let min_feed = f32::from(is_film) * rate * self.constants.size;
        state.wet_rows = 0;
        for index in indices() {
            let volume = state.volume[index];
            let flows_in = |way: &Way| state.flux[way.axis()][way.face(index)] * way.sign() < -min_feed;
            let is_fed = || poured_into[index / STRIDE] >> (index % STRIDE) & 1 == 1 || Way::ALL.iter().any(flows_in);
            if volume != 0.0 && state.depth[index] < damp.min(state.room[index]) && !is_fed() {
                state.volume[index] = (volume - rate * ROUND_TIME as f32).max(0.0);
                lost += volume - state.volume[index];
                state.refresh(index, &self.constants);
                tile.may_be_damp = true;
            }
            state.wet_rows |= u32::from(state.volume[index] > 0.0) << (index / STRIDE);
        }
        if lost != 0.0 {
            tile.summary.volume -= lost;
            tile.rest.window.1.volume -= lost;
            tile.rest.announced_volume -= lost;
            tile.upload = Upload::Unpacked;
            self.outflow.gone += f64::from(lost) * self.cell_area();
            self.note_edited(id);
            if is_film && trickles {
                self.wake(id);
            }
        }
    }
}
