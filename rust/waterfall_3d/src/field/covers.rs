//! Where a field's water ends: in a lake, in the water of a coarser field, or at its reach.
//!
//! Other water that lies on a cell is that cell's floor, and takes what runs out over it within a few cells.

use glam::{DVec3, Vec3Swizzles};

use super::Field;
use super::cell::TileId;
use super::link::{Drain, Outlet};
use crate::collision::CollisionWorld;
use crate::stream::Sink;
use crate::{Aabb, BoundingVolume};

/// The share of its water that a covered cell loses each second.
const MIXING_RATE: f32 = 5.0;
/// Water thins out over so many cells before its reach, and loses this share each second at the end.
const THINNING_CELLS: f64 = 6.0;
const THINNING_RATE: f64 = 15.0;
/// In cells. Other water that has risen or fallen by less counts as it was.
const MIN_RISE: f32 = 0.02;

/// In metres. Streams find their way anew when a tile's water has risen or fallen by this much.
const MIN_NEWS: f32 = 0.02;

/// The water that lies on the ground at a point, and the height of its surface.
pub type Cover = (Sink, f64);

impl Field {
    pub(super) fn note_stale_covers(&mut self, id: TileId) {
        if !std::mem::replace(&mut self.tiles[id].has_stale_covers, true) {
            self.uncovered.push(id);
        }
    }

    /// For when other water has changed within a box.
    pub fn note_other_water(&mut self, bounds: &Aabb) {
        for id in self.tiles_near(bounds) {
            if self.tile_bounds(&self.tiles[id]).intersects(bounds) {
                self.note_stale_covers(id);
            }
        }
    }

    /// The boxes of its tiles that are awake and wet.
    pub fn awake_bounds(&self) -> impl Iterator<Item = Aabb> {
        let tiles = self.awake.iter().map(|&id| &self.tiles[id]);
        tiles.filter(|tile| tile.state.wet_rows != 0).map(|tile| self.tile_bounds(tile))
    }

    /// The boxes of its tiles whose water has risen, fallen or spread since they were last named here.
    pub fn take_risen(&mut self) -> Vec<Aabb> {
        let mut risen = Vec::new();
        for &id in &self.awake {
            let tile = &mut self.tiles[id];
            let (now, before) = (tile.summary, tile.announced);
            let rise = (now.volume - before.volume).abs() / now.wet_cells.max(1.0);
            if rise > MIN_NEWS || (now.wet_cells - before.wet_cells).abs() > 0.15 * now.wet_cells {
                tile.announced = now;
                risen.push(self.tile_bounds(&self.tiles[id]));
            }
        }
        risen
    }

    /// Brings the drains up to date. `near` gives a test for the points in a box, if any other water is there.
    pub fn update_covers<C: Fn(DVec3) -> Option<Cover>>(
        &mut self,
        world: &CollisionWorld,
        near: impl Fn(Aabb) -> Option<C>,
    ) {
        for id in std::mem::take(&mut self.uncovered) {
            self.tiles[id].has_stale_covers = false;
            let cover = near(self.tile_bounds(&self.tiles[id]));
            self.cover_tile(id, world, cover);
        }
    }

    fn cover_tile(&mut self, id: TileId, world: &CollisionWorld, cover: Option<impl Fn(DVec3) -> Option<Cover>>) {
        let (tile, size) = (&self.tiles[id], self.rules.size);
        // How far a point is from the end of the water's reach, in cells.
        let margin = |point: DVec3| {
            let margins = tile.feeders.iter().map(|it| it.reach - it.anchor.distance((point - self.origin).xz()));
            margins.fold(f64::MIN, f64::max) / size
        };
        let ends_here = margin(self.tile_bounds(tile).center()) < THINNING_CELLS + super::SIDE as f64;
        let pools = |body| world.bodies.get(body).is_none_or(|body| body.surface.pools);
        if cover.is_none() && !ends_here && tile.drains.is_empty() && tile.floors.iter().all(|body| pools(*body)) {
            return;
        }
        let (mut drains, mut floors) = (Vec::new(), Vec::new());
        for (index, cell) in tile.cells() {
            let foot = self.point(tile.column(index), cell.ground) + DVec3::Y * 1e-3;
            let mut floor = cell.ground;
            let thinning = (1.0 - margin(foot) / THINNING_CELLS).min(2.0);
            let found = match cover.as_ref().and_then(|cover| cover(foot)) {
                Some((sink, surface)) => {
                    floor = self.height(surface).min(cell.ceiling - 1e-3).max(floor);
                    Some((Outlet::Water(sink), MIXING_RATE))
                }
                None if thinning > 0.0 => Some((Outlet::Reach, (THINNING_RATE * thinning * thinning) as f32)),
                None if cell.spill > cell.ground + 0.01 && !pools(cell.body) => Some((Outlet::Hollow, f32::MAX)),
                None => None,
            };
            drains.extend(found.map(|(outlet, rate)| Drain { index, rate, outlet, taken: 0.0 }));
            let tolerance = if floor == cell.ground { 0.0 } else { MIN_RISE * size as f32 };
            if (floor - tile.state.floor[index]).abs() > tolerance {
                floors.push((index, floor, cell.ceiling));
            }
        }
        let key = |drain: &Drain| (drain.index, drain.outlet, drain.rate);
        if floors.is_empty() && drains.iter().map(key).eq(tile.drains.iter().map(key)) {
            return;
        }
        self.wake(id);
        let tile = &mut self.tiles[id];
        for old in std::mem::take(&mut tile.drains) {
            match drains.iter_mut().find(|new| new.outlet == old.outlet && new.index >= old.index) {
                Some(new) => new.taken += old.taken,
                None => tile.rest.owed += old.taken,
            }
        }
        for (index, floor, ceiling) in floors {
            let state = &mut tile.state;
            // What is now under the other water's surface is a part of that.
            if let Some(drain) = drains.iter_mut().find(|drain| drain.index == index) {
                let drowned =
                    ((floor - state.floor[index]) / state.inverse_area[index]).min(state.volume[index]).max(0.0);
                state.volume[index] -= drowned;
                tile.summary.volume -= drowned;
                drain.taken += f64::from(drowned);
            }
            state.floor[index] = floor;
            state.room[index] = ceiling - floor;
            state.refresh(index, &self.constants);
        }
        tile.drains = drains;
        self.note_reshaped(id);
    }
}
