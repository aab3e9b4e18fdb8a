//! Hands on the water that has left a field: over brinks to streams, and through drains to other water.

use glam::{DVec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::Field;
use super::cell::TileId;
use super::link::{Drain, Outlet, Spill};
use crate::stream::{Nozzle, Sink, StreamId};
use crate::{BodyId, EmitterId, FIXED_DT};

/// Water that a field hands on.
pub struct Handover {
    pub outlet: Outlet,
    pub emitter: EmitterId,
    pub volume: f64,
    pub point: DVec3,
    pub velocity: DVec3,
    /// The ground under it, unless the water is a film on a flat.
    pub bed: Option<BodyId>,
}

/// The falls that leave one tile.
pub struct Sheet {
    pub tile: TileId,
    pub stream: Option<StreamId>,
    pub feeders: SmallVec<[EmitterId; 2]>,
    pub nozzles: Vec<Option<Nozzle>>,
}

impl Field {
    /// The water that has gone over brinks since the last call, which was a step of the streams ago.
    pub fn take_sheets(&mut self) -> Vec<Sheet> {
        let spills = |id: &&TileId| !self.tiles[**id].spills.is_empty();
        let ids: Vec<TileId> = self.awake.iter().chain(&self.draining).filter(spills).copied().collect();
        ids.into_iter().map(|id| self.take_sheet(id)).collect()
    }

    fn take_sheet(&mut self, id: TileId) -> Sheet {
        let tile = &self.tiles[id];
        let nozzle = |spill: &Spill| {
            let velocity = spill.velocity.as_dvec2().extend(0.0).xzy();
            let (heading, outward) = (velocity.normalize_or_zero(), spill.outward.as_dvec2().extend(0.0).xzy());
            let position = self.point(tile.column(spill.index), 0.0) + spill.offset.as_dvec3();
            let side = (heading + 0.5 * outward).normalize_or(outward).cross(DVec3::Y);
            Some(Nozzle {
                position,
                velocity,
                side,
                width: f64::from(spill.width),
                across: (position - self.origin).dot(outward.cross(DVec3::Y)),
                flow: spill.volume * self.cell_area() / FIXED_DT,
                froth: tile.state.foam[spill.index].into(),
                body: tile.cell(spill.index).map(|cell| cell.body),
                brink: self.origin.y + f64::from(spill.sill) - 0.3 * self.rules.size,
            })
            .filter(|nozzle| nozzle.flow > 0.0)
        };
        let nozzles: Vec<_> = tile.spills.iter().map(nozzle).collect();
        let feeders = tile.feeders.iter().map(|feeder| feeder.emitter).collect();
        let tile = &mut self.tiles[id];
        tile.spills.iter_mut().for_each(|spill| spill.volume = 0.0);
        let stream = tile.stream;
        // A brink keeps its lane for as long as any of them flows.
        if nozzles.iter().all(Option::is_none) {
            tile.spills.clear();
            tile.stream = None;
        }
        Sheet { tile: id, stream, feeders, nozzles }
    }

    pub fn set_stream(&mut self, tile: TileId, stream: StreamId) {
        self.tiles[tile].stream = Some(stream);
    }

    /// What the drains have taken since the last call.
    pub fn take_drained(&mut self) -> Vec<Handover> {
        let mut handovers: Vec<Handover> = Vec::new();
        let drains = |id: &&TileId| !self.tiles[**id].drains.is_empty();
        for id in self.awake.iter().chain(&self.draining).filter(drains).copied().collect::<Vec<_>>() {
            self.hand_over(id, &mut handovers);
        }
        handovers
    }

    fn hand_over(&mut self, id: TileId, handovers: &mut Vec<Handover>) {
        let first = handovers.len();
        let tile = &self.tiles[id];
        let emitter = tile.feeders.first().map(|feeder| feeder.emitter).unwrap_or_default();
        for &Drain { index, outlet, taken, .. } in tile.drains.iter().filter(|drain| drain.taken > 0.0) {
            let volume = taken * self.cell_area();
            // Another field takes the water cell by cell.
            let is_whole = !matches!(outlet, Outlet::Water(Sink::Field(_)));
            if let Some(known) = handovers[first..].iter_mut().find(|known| is_whole && known.outlet == outlet) {
                known.volume += volume;
                continue;
            }
            let is_flat = tile.heights[1] - tile.heights[0] < 4.5 * self.constants.size;
            let bed = tile
                .cell(index)
                .map(|cell| cell.body)
                .filter(|_| !is_flat || tile.summary.volume > 0.1 * tile.summary.wet_cells);
            let point = self.point(tile.column(index), tile.state.floor[index]);
            let velocity = tile.velocity(index).as_dvec2().extend(0.0).xzy();
            handovers.push(Handover { outlet, emitter, volume, point, velocity, bed });
        }
        self.tiles[id].drains.iter_mut().for_each(|drain| drain.taken = 0.0);
    }
}
