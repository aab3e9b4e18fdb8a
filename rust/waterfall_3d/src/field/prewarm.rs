//! Brings a field near its steady state without waiting for it.
//!
//! From where water lands, a priority flood follows the lowest way out. The hollows on that way are filled, and its
//! slopes are given about the water that a river has. While the field then steps, each lake's rise is multiplied.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Field;
use super::cell::{CellId, TileId, Way};
use super::inputs::Inlet;
use super::link::Target;
use crate::collision::CollisionWorld;

/// Heights that differ by less, in metres, are level.
const LEVEL: f32 = 0.001;
/// The seconds in which the water of a slope is poured onto it, and in which a lake's head may grow e-fold.
const POURING_TIME: f64 = 2.0;
const RISE_TIME: f64 = 3.0;
/// A bed's slope is measured over so many cells. One that is gentler is a flat.
const SLOPE_CELLS: usize = 6;
const MIN_SLOPE: f64 = 0.002;
/// The head that a lake is taken to have at first, in metres.
const MIN_HEAD: f64 = 0.02;
/// The head of a weir over its flow to the power of 0.4, if the weir is about 30 times as wide as that head.
const HEAD_FACTOR: f64 = 0.2;

/// In cells, and in m/s. Rising water that is deeper and slower is filling a hollow.
const MIN_POND_DEPTH: f32 = 0.2;
const MAX_POND_SPEED: f32 = 0.2;

/// What a prewarm remembers of one field.
#[derive(Default)]
pub struct Prewarm {
    /// The tiles from which the way out has been found.
    sources: FxHashSet<TileId>,
    /// The cells that are in a lake.
    done: FxHashSet<CellId>,
    /// The tiles by a way out whose slopes have been given their water.
    beds: FxHashSet<TileId>,
    lakes: Vec<Lake>,
    /// The water of each tile when ponds were last looked for, and the cells that were taken for ponds.
    volumes: FxHashMap<TileId, f32>,
    ponds: FxHashSet<CellId>,
}

struct Lake {
    cells: Vec<CellId>,
    level: f32,
    /// Its water at the last look, in m³.
    volume: f64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    Exit,
    Enter,
    /// The water has risen to where more of the cell's sides have to be known.
    Scan,
}

/// The cells that a flood has entered, in order, each with the level that this took, and the way to its exit.
struct Flood {
    cells: Vec<(CellId, f32)>,
    path: Vec<CellId>,
}

impl Prewarm {
    /// Fills the way out from a cell in which `flow` lands. Returns the m³ that it adds.
    /// With no flow, it fills only the hollows.
    ///
    /// `prepare` is called when the field has new cells, to load their colliders and find their covers.
    pub fn fill_from(
        &mut self,
        field: &mut Field,
        (start, flow): (CellId, f64),
        world: &mut CollisionWorld,
        prepare: &mut dyn FnMut(&mut Field, &mut CollisionWorld),
    ) -> f64 {
        if self.done.contains(&start) || (flow > 0.0 && !self.sources.insert(start.tile)) {
            return 0.0;
        }
        // A side arm need be followed only to the next lake.
        let is_end = |id: CellId| flow == 0.0 && self.done.contains(&id);
        let Flood { mut cells, path } = field.flood(start, is_end, world, prepare);
        // A cell is under water up to the highest level that the flood needed after it.
        let mut highest = f32::MIN;
        for (_, level) in cells.iter_mut().rev() {
            highest = highest.max(*level);
            *level = highest;
        }
        let mut added = 0.0;
        for run in cells.chunk_by(|one, other| one.1 == other.1) {
            let level = run[0].1;
            let is_under = |id: &CellId| field.tiles[id.tile].state.floor[id.index] < level - 2.0 * LEVEL;
            let cells: Vec<CellId> = run.iter().map(|(id, _)| *id).filter(is_under).collect();
            // A large lake starts with about the head that its outlet needs, so that all lakes overflow from the start.
            let head = HEAD_FACTOR * flow.powf(0.4);
            let is_large = !path.is_empty() && cells.len() as f64 * field.cell_area() * head > flow * 2.0 * RISE_TIME;
            let surface = level + if is_large { head as f32 } else { 0.0 };
            for &id in &cells {
                let state = &field.tiles[id.tile].state;
                let depth = field.constants.depth_for(surface - state.floor[id.index], state.room[id.index]);
                added += field.set_volume(id, (depth / state.inverse_area[id.index]).max(state.volume[id.index]));
            }
            cells.iter().for_each(|&id| field.explore_cell(id, surface, world));
            if cells.iter().fold(false, |is_new, id| self.done.insert(*id) | is_new) {
                let within: FxHashSet<CellId> = cells.iter().copied().collect();
                self.lakes.retain(|lake| !within.contains(&lake.cells[0]));
                self.lakes.push(Lake { volume: field.volume_in(&cells), cells, level });
            }
        }
        if flow == 0.0 {
            return added;
        }
        let floor = |id: &CellId| f64::from(field.tiles[id.tile].state.floor[id.index]);
        let slope = |cells: &[CellId]| {
            (floor(&cells[SLOPE_CELLS]) - floor(&cells[0])) / (SLOPE_CELLS as f64 * field.rules.size)
        };
        let slopes: Vec<_> =
            path.windows(SLOPE_CELLS + 1).map(|cells| (cells[SLOPE_CELLS / 2], slope(cells))).collect();
        let is_new = |id: &CellId| !self.done.contains(id) && !self.beds.contains(&id.tile);
        for (cell, slope) in slopes.into_iter().filter(|(id, slope)| *slope > MIN_SLOPE && is_new(id)) {
            // Manning's formula, in a bed that is about ten times as wide as the water is deep.
            let speed = 0.5 * flow.powf(0.25) * (slope.sqrt() / f64::from(field.constants.roughness)).powf(0.75);
            let volume = flow / speed * field.rules.size;
            field.inlets.push(Inlet::slow(cell, volume / field.cell_area(), POURING_TIME));
            field.wake(cell.tile);
            added += volume;
        }
        for in_tile in path.chunk_by(|one, other| one.tile == other.tile) {
            self.beds.extend(field.tiles[in_tile[0].tile].neighbours.into_iter().flatten().chain([in_tile[0].tile]));
        }
        added
    }

    /// The deepest cell of each tile in which a side arm of the river is filling a hollow that was not on its way out.
    pub fn find_new_ponds(&mut self, field: &Field) -> Vec<CellId> {
        let mut ponds = Vec::new();
        for &tile in &field.awake {
            let own = &field.tiles[tile];
            let before = self.volumes.insert(tile, own.summary.volume).unwrap_or(f32::MAX);
            let depth = |id: &CellId| own.state.depth[id.index];
            let cells = own.cells().map(|(index, _)| CellId { tile, index });
            let is_pond = |id: &CellId| {
                depth(id) > MIN_POND_DEPTH * field.constants.size && own.velocity(id.index).length() < MAX_POND_SPEED
            };
            if own.summary.volume > 1.002 * before {
                let new = cells.filter(is_pond).filter(|id| !self.done.contains(id));
                let deepest = new.max_by(|one, other| depth(one).total_cmp(&depth(other)));
                ponds.extend(deepest.filter(|id| self.ponds.insert(*id)));
            }
        }
        ponds
    }

    /// Multiplies each lake's rise since the last call, which a `flow` would take long to make. Returns the m³ added.
    pub fn raise_lakes(&mut self, field: &mut Field, flow: f64) -> f64 {
        let mut added = 0.0;
        for lake in &mut self.lakes {
            lake.cells.retain(|&id| field.tiles.cell(id).is_some());
            let state = |id: &CellId| &field.tiles[id.tile].state;
            let is_free = |id: &&CellId| state(id).depth[id.index] < state(id).room[id.index];
            let free: Vec<CellId> = lake.cells.iter().filter(is_free).copied().collect();
            let cells: f64 = free.iter().map(|id| f64::from(state(id).inverse_area[id.index].recip())).sum();
            let levels: f64 = free.iter().map(|id| f64::from(state(id).level[id.index] - lake.level)).sum();
            let (area, head) = (cells * field.cell_area(), (levels / free.len() as f64).max(MIN_HEAD));
            let gain = area * head / (flow * RISE_TIME) - 1.0;
            let rise = ((field.volume_in(&lake.cells) - lake.volume) / area * gain).clamp(-head / 3.0, head / 3.0);
            if gain > 0.0 && rise.abs() > 0.005 * head {
                for id in free {
                    let area = field.tiles[id.tile].state.inverse_area[id.index].recip();
                    added += field.set_volume(id, (field.volume_of(id) + rise as f32 * area).max(0.0));
                }
            }
            lake.volume = field.volume_in(&lake.cells);
        }
        self.lakes.retain(|lake| !lake.cells.is_empty());
        added
    }
}

impl Field {
    fn volume_in(&self, cells: &[CellId]) -> f64 {
        cells.iter().map(|&id| f64::from(self.volume_of(id))).sum::<f64>() * self.cell_area()
    }

    /// Enters the lowest cell next, until water would leave the field. On a flat it heads straight away from `start`.
    fn flood(
        &mut self,
        start: CellId,
        is_end: impl Fn(CellId) -> bool,
        world: &mut CollisionWorld,
        prepare: &mut dyn FnMut(&mut Field, &mut CollisionWorld),
    ) -> Flood {
        let first = self.tiles[start.tile].column(start.index);
        let entry = |field: &Self, height: f32, event: Event, id: CellId, from: CellId| {
            let distance = (field.tiles[id.tile].column(id.index) - first).as_i64vec2().length_squared();
            Reverse(((height / LEVEL).round() as i64, event, Reverse(distance), id, from, height.to_bits()))
        };
        let floor = |field: &Self, id: CellId| field.tiles[id.tile].state.floor[id.index];
        let mut frontier = BinaryHeap::from([entry(self, floor(self, start), Event::Enter, start, start)]);
        let (mut cells, mut parents) = (Vec::new(), FxHashMap::default());
        while let Some(Reverse((_, event, _, id, from, bits))) = frontier.pop() {
            let height = f32::from_bits(bits);
            if event == Event::Enter && parents.contains_key(&id) {
                continue;
            }
            if event == Event::Enter {
                parents.insert(id, from);
                if self.has_new_blocks || self.tiles[id.tile].has_stale_covers {
                    prepare(self, world);
                }
            }
            let is_drained = self.tiles[id.tile].drains.binary_search_by_key(&id.index, |drain| drain.index).is_ok();
            if is_end(id) {
                cells.push((id, self.tiles[id.tile].state.level[id.index]));
                return Flood { cells, path: Vec::new() };
            }
            if event == Event::Exit || is_drained {
                cells.push((id, if event == Event::Exit { height } else { height.max(floor(self, id)) }));
                let back = std::iter::successors(Some(id), |id| parents.get(id).copied().filter(|from| from != id));
                return Flood { cells, path: back.collect() };
            }
            if event == Event::Enter {
                cells.push((id, height));
            }
            self.scan(id, height, world);
            let tile = &self.tiles[id.tile];
            let faces = Way::ALL.iter().filter_map(|way| self.tiles.through(id, *way));
            for next in faces.filter(|next| !parents.contains_key(next)) {
                frontier.push(entry(self, floor(self, next), Event::Enter, next, id));
            }
            for link in tile.links.iter().filter(|link| link.index == id.index) {
                frontier.extend(match link.target {
                    Target::Cell(next) => Some(entry(self, link.sill.max(floor(self, next)), Event::Enter, next, id)),
                    Target::Shut => None,
                    _ => Some(entry(self, link.sill, Event::Exit, id, id)),
                });
            }
            if tile.state.explore_at[id.index] < 1e9 {
                frontier.push(entry(self, tile.state.explore_at[id.index] + LEVEL, Event::Scan, id, id));
            }
        }
        // It is sealed, and fills to its highest ceiling.
        let ceilings = cells.iter().filter_map(|(id, _)| self.tiles.cell(*id)).map(|cell| cell.ceiling);
        cells.extend(ceilings.filter(|ceiling| *ceiling < f32::MAX).reduce(f32::max).map(|top| (start, top)));
        Flood { cells, path: Vec::new() }
    }
}
