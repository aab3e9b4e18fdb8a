//! Finds how much of a field's water would stay if no more came, by a priority flood inward from its outlets.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ordered_float::OrderedFloat;
use rustc_hash::FxHashMap;

use super::Field;
use super::cell::{CellId, Way, indices};
use super::link::{Outlet, Target};
use crate::BodyId;
use crate::collision::CollisionWorld;

/// The flood is made again after a change once so many seconds have passed for each tile.
const SECONDS_PER_TILE: f64 = 0.004;

impl Field {
    /// The m³ in the hollows of each body.
    pub fn stored(&mut self) -> FxHashMap<BodyId, f64> {
        self.find_spills();
        let mut stored = FxHashMap::default();
        for (_, tile) in self.tiles.iter() {
            let state = &tile.state;
            for &body in &tile.floors {
                let held = tile.cells().filter(|(_, cell)| cell.body == body).map(|(index, cell)| {
                    let rise = (cell.spill - state.floor[index]).min(f32::MAX);
                    let capacity = self.constants.depth_for(rise, state.room[index]) / state.inverse_area[index];
                    f64::from(state.volume[index].min(capacity).max(0.0))
                });
                *stored.entry(body).or_default() += held.sum::<f64>() * self.cell_area();
            }
        }
        stored
    }

    /// Has the hollows of the bodies that do not pool drained.
    pub fn drain_hollows(&mut self, world: &CollisionWorld) {
        let leaks = |body: &BodyId| world.bodies.get(*body).is_some_and(|body| !body.surface.pools);
        if self.touches.keys().any(leaks) && self.find_spills() {
            for id in self.tiles.ids() {
                if self.tiles[id].floors.iter().any(leaks) {
                    self.note_stale_covers(id);
                }
            }
        }
    }

    /// Gives each cell its spill level. Returns false if those were new enough.
    fn find_spills(&mut self) -> bool {
        let wait = SECONDS_PER_TILE * self.tile_count().saturating_sub(16) as f64;
        if self.spills_found.is_some_and(|(revision, time)| revision == self.shape_revision || self.time < time + wait)
        {
            return false;
        }
        self.spills_found = Some((self.shape_revision, self.time));
        let mut frontier = BinaryHeap::new();
        let mut links_into: FxHashMap<CellId, Vec<(CellId, f32)>> = FxHashMap::default();
        for id in self.tiles.ids() {
            let tile = &mut self.tiles[id];
            let mut push = |index, level| frontier.push(Reverse((OrderedFloat(level), CellId { tile: id, index })));
            for index in indices() {
                let Some(cell) = tile.slot(index) else { continue };
                cell.spill = f32::MAX;
                if cell.scanned_to.is_none() {
                    push(index, cell.ground);
                }
            }
            for drain in tile.drains.iter().filter(|drain| drain.outlet != Outlet::Hollow) {
                push(drain.index, tile.state.floor[drain.index]);
            }
            for link in &tile.links {
                match link.target {
                    Target::Cell(next) => {
                        links_into.entry(next).or_default().push((CellId { tile: id, index: link.index }, link.sill));
                    }
                    Target::Shut => {}
                    _ => push(link.index, link.sill),
                }
            }
        }
        while let Some(Reverse((OrderedFloat(level), id))) = frontier.pop() {
            let Some(cell) = self.tiles[id.tile].slot(id.index).as_mut().filter(|cell| cell.spill == f32::MAX) else {
                continue;
            };
            cell.spill = level;
            let faces = Way::ALL.iter().filter_map(|way| self.tiles.through(id, *way)).map(|next| (next, f32::MIN));
            for (next, sill) in faces.chain(links_into.remove(&id).unwrap_or_default()) {
                if let Some(cell) = self.tiles.cell(next).filter(|cell| cell.spill == f32::MAX) {
                    frontier.push(Reverse((OrderedFloat(level.max(sill).max(cell.ground)), next)));
                }
            }
        }
        true
    }
}
