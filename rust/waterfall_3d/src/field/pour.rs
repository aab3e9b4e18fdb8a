//! Puts water into a field, and takes it out.

use glam::{DVec3, IVec2, Vec2, Vec3Swizzles};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Field;
use super::cell::{CellId, Way};
use super::froth::MAX_FOAM;
use super::inputs::{Inlet, Landing};
use super::kernel::STRIDE;
use super::tile::{Feeder, Upload};
use crate::collision::CollisionWorld;
use crate::probe::Span;
use crate::{Aabb, BodyId, EmitterId, FIXED_DT, SKIN};

/// In cells. Water that a script adds is spread until it is no deeper than this, or over this many cells.
const MAX_ADDED_DEPTH: f64 = 1.0;
const MAX_ADDED_CELLS: usize = 1 << 14;
/// Water that a script takes comes from cells that hold this many times as much.
const TAKING_SPREAD: f64 = 4.0;
/// In cells. No more water is poured into a cell whose pressure is this far over its ceiling.
const MAX_PRESSURE: f32 = 0.1;

/// In cells. Water that lands where no column has a floor, as behind a door, runs to one that is this near.
const CRANNY_REACH: i32 = 3;

/// In m/s. A fall that is this fast is all foam, and a faster one boils.
const PLUNGE_SPEED: f64 = 4.0;

/// Water that lands in a cell joins an inlet whose step has not begun, if that is among so many of the latest.
const MERGED_INLETS: usize = 24;

/// The water of one cell, as it is kept while its emitter is away.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    /// The middle of its floor.
    pub foot: DVec3,
    pub volume: f64,
    pub velocity: DVec3,
}

impl Field {
    /// The floor of the nearest column that water can reach from a point just above the ground, and the body there.
    pub fn footing(&self, point: DVec3, world: &CollisionWorld) -> Option<(DVec3, BodyId)> {
        self.footing_within(point, 1, world)
    }

    fn footing_within(&self, point: DVec3, cells: i32, world: &CollisionWorld) -> Option<(DVec3, BodyId)> {
        let (size, at) = (self.rules.size, self.lattice_point(point).clamp_length_max(1e9) - 0.5);
        let depth = f64::from(cells * cells) * size;
        let probe = self.probe(world, Some(Aabb::from_half_extents(point, DVec3::splat(depth + size))));
        let offsets = (1 - cells..=cells).flat_map(|z| (1 - cells..=cells).map(move |x| IVec2::new(x, z)));
        let mut columns: SmallVec<[IVec2; 4]> = offsets.map(|offset| at.floor().as_ivec2() + offset).collect();
        columns.sort_by(|one, other| one.as_dvec2().distance(at).total_cmp(&other.as_dvec2().distance(at)));
        let tries = columns.into_iter().flat_map(|column| [0.0, 0.8 * size].map(|rise| (column, rise)));
        tries.into_iter().find_map(|(column, rise)| {
            let middle = self.point(column, 0.0).with_y(point.y + rise);
            let floor =
                probe.cast(point, middle).is_none().then(|| probe.cast(middle, middle.with_y(point.y - depth)))??;
            (self.kept_by(floor.body, world).0 > 0.0).then_some((floor.point, floor.body))
        })
    }

    /// The cell that water at a point is in, which is made if there is none.
    pub(super) fn cell_at(&mut self, point: DVec3, world: &CollisionWorld) -> Option<CellId> {
        let is_near = |id: &CellId| {
            let state = &self.tiles[id.tile].state;
            self.height(point.y) < state.level[id.index] + 2.0 * self.constants.size
        };
        self.find(point).filter(is_near).or_else(|| {
            let (foot, body) =
                self.footing(point, world).or_else(|| self.footing_within(point, CRANNY_REACH, world))?;
            let (column, ceiling) = (
                Self::column_at(self.lattice_point(foot)),
                self.probe(world, None).ceiling_over(foot + DVec3::Y * 1e-3),
            );
            let span = Span { floor: foot.y, ceiling, body };
            let beside = Way::ALL.iter().flat_map(|way| self.tiles.spans(column + way.offset()));
            let is_level = |ground: f32| (ground - self.height(span.floor)).abs() < self.constants.size;
            let from = beside.filter(|(_, cell)| is_level(cell.ground)).map(|(id, _)| id).next();
            self.cell_for(column, &span, from)
        })
    }

    /// Notes that the water of these emitters, each with its reach, has landed in a cell.
    fn land(&mut self, id: CellId, feeders: &[(EmitterId, f64)]) {
        let anchor = (self.point_of(id, 0.0) - self.origin).xz();
        feeders.iter().for_each(|&(emitter, reach)| self.feed(id.tile, Feeder { emitter, anchor, reach }));
    }

    /// Has water enter in the next step of the streams. Returns the cell, or else the body on which there is no room, if
    /// that is known.
    pub fn pour(
        &mut self,
        Landing { entry, point, velocity, volume, lateness }: Landing,
        feeders: &[(EmitterId, f64)],
        world: &CollisionWorld,
    ) -> Result<CellId, Option<BodyId>> {
        let id = self.cell_at(entry + DVec3::Y * 1e-3, world).ok_or(None)?;
        self.land(id, feeders);
        let state = &self.tiles[id.tile].state;
        if state.level[id.index] - state.floor[id.index] > state.room[id.index] + MAX_PRESSURE * self.constants.size {
            return Err(self.tiles.cell(id).map(|cell| cell.body));
        }
        if state.depth[id.index] == 0.0 {
            self.wake(id.tile);
        }
        let foam = ((-velocity.y - 0.8) / PLUNGE_SPEED).max(0.0) as f32;
        for (cell, share) in self.shares_round(id, point) {
            let left = [1.0 - lateness, lateness].map(|part| volume / self.cell_area() * share * part);
            let inlet = Inlet { cell, left, seconds: FIXED_DT, velocity: velocity.xz().as_vec2(), foam };
            let mut recent = self.inlets.iter_mut().rev().take(MERGED_INLETS);
            match recent.find(|known| known.cell == cell && known.seconds == FIXED_DT) {
                Some(known) => known.merge(&inlet),
                None => self.inlets.push(inlet),
            }
        }
        Ok(id)
    }

    /// Parts the water that lands at a point of a cell among the cells round it, by a quadratic B-spline. Shares that jumped
    /// as the point crossed into the next cell would keep a fall rocking between the two.
    fn shares_round(&self, id: CellId, point: DVec3) -> SmallVec<[(CellId, f64); 9]> {
        let offset = self.lattice_point(point) - self.tiles[id.tile].column(id.index).as_dvec2() - 0.5;
        let along = |id: CellId, axis: u8| {
            let at = offset[usize::from(axis)].clamp(-0.5, 0.5);
            let side =
                |way: Way| Some((self.tiles.through(id, way)?, 0.5 * (0.5 + at * f64::from(way.sign())).powi(2)));
            [side(Way(2 * axis)), Some((id, 0.75 - at * at)), side(Way(2 * axis + 1))].into_iter().flatten()
        };
        let cells = along(id, 0).flat_map(|(id, first)| along(id, 1).map(move |(id, second)| (id, first * second)));
        let mut shares: SmallVec<[_; 9]> = cells.filter(|(_, share)| *share > 0.0).collect();
        let sum: f64 = shares.iter().map(|(_, share)| share).sum();
        shares.iter_mut().for_each(|(_, share)| *share /= sum);
        shares
    }

    pub(super) fn pour_inlets(&mut self, dt: f64) {
        let mut inlets = std::mem::take(&mut self.inlets);
        inlets.retain_mut(|inlet| {
            let volume = inlet.take(dt);
            match self.tiles[inlet.cell.tile].rest.is_awake && self.tiles.cell(inlet.cell).is_none() {
                false => self.inject(inlet.cell, volume as f32, inlet.velocity, inlet.foam),
                true => self.tiles[inlet.cell.tile].rest.owed += volume,
            }
            self.wake_soon(inlet.cell.tile);
            inlet.volume() > 0.0
        });
        self.inlets = inlets;
    }

    /// Mixes water into a cell, with its momentum and its foam.
    pub(super) fn inject(&mut self, id: CellId, volume: f32, velocity: Vec2, foam: f32) {
        self.give(id.tile, id.index, volume);
        let is_feed = volume > self.drying_rate() * self.constants.dt;
        let tile = &mut self.tiles[id.tile];
        tile.poured_into[id.index / STRIDE] |= u32::from(is_feed) << (id.index % STRIDE);
        if !tile.rest.is_awake || volume <= 0.0 {
            return;
        }
        let state = &mut tile.state;
        let share = volume / state.volume[id.index].max(volume);
        // Air is carried down with a fall, so deep water is as white under it as shallow water is.
        let whitening = (volume * foam.max(1.0) / (0.1 * self.constants.size)).clamp(share, 1.0);
        state.foam[id.index] += (foam.min(MAX_FOAM) - state.foam[id.index]).max(0.0) * whitening;
        for way in Way::ALL {
            let face = &mut state.velocity[way.axis()][way.face(id.index)];
            *face += 0.5 * share * (velocity[way.axis()] - *face);
        }
    }

    /// Sets the water of a cell between steps, as a depth over a whole cell. Returns the m³ that this adds.
    pub(super) fn set_volume(&mut self, id: CellId, volume: f32) -> f64 {
        self.wake(id.tile);
        let tile = &mut self.tiles[id.tile];
        let added = volume - std::mem::replace(&mut tile.state.volume[id.index], volume);
        tile.state.refresh(id.index, &self.constants);
        tile.summary.volume += added;
        tile.summary.wet_cells += f32::from(added == volume && volume > 0.0);
        let wave_speed = (self.constants.gravity * tile.state.depth[id.index]).sqrt();
        tile.summary.signal_speed = tile.summary.signal_speed.max(wave_speed);
        tile.upload = Upload::Unpacked;
        self.note_edited(id.tile);
        self.revision += 1;
        f64::from(added) * self.cell_area()
    }

    pub(super) fn volume_of(&self, id: CellId) -> f32 {
        self.tiles[id.tile].state.volume[id.index]
    }

    /// The cells that water passes to from a cell at that level.
    pub(super) fn reached_from(&self, id: CellId, level: f32) -> SmallVec<[CellId; 4]> {
        let links = self.tiles[id.tile].links.iter().filter(|link| link.index == id.index && link.sill < level);
        Way::ALL.iter().filter_map(|way| self.tiles.through(id, *way)).chain(links.filter_map(|it| it.cell())).collect()
    }

    /// Adds water round a point that is on the ground or in the water. Returns the m³ that there was room for.
    pub fn add(&mut self, point: DVec3, volume: f64, feeder: (EmitterId, f64), world: &CollisionWorld) -> f64 {
        let Some(first) = self.cell_at(point, world) else { return 0.0 };
        self.land(first, &[feeder]);
        let size = self.rules.size;
        let wanted = ((volume / (MAX_ADDED_DEPTH * size * self.cell_area())) as usize).clamp(5, MAX_ADDED_CELLS);
        let top = self.tiles[first.tile].state.level[first.index] + (MAX_ADDED_DEPTH * size) as f32 / 2.0;
        let (mut cells, mut seen, mut next) = (vec![first], FxHashSet::from_iter([first]), 0);
        while next < cells.len() && cells.len() < wanted {
            self.scan(cells[next], top, world);
            let is_low = |id: &CellId| self.tiles[id.tile].state.floor[id.index] < top;
            cells.extend(self.reached_from(cells[next], top).into_iter().filter(|id| is_low(id) && seen.insert(*id)));
            next += 1;
        }
        cells.iter().for_each(|&id| self.scan(id, top, world));
        let area = |field: &Self, id: CellId| field.tiles[id.tile].state.inverse_area[id.index].recip();
        let depth = volume / self.cell_area() / cells.iter().map(|&id| f64::from(area(self, id))).sum::<f64>();
        let mut added = 0.0;
        for id in cells {
            let (old, area) = (self.volume_of(id), area(self, id));
            let room = self.tiles[id.tile].state.room[id.index].min(self.constants.max_depth) * area;
            added += self.set_volume(id, (old + depth as f32 * area).min(room.max(old)));
            self.pass_feeders(first.tile, id.tile);
            self.explore_cell(id, self.tiles[id.tile].state.level[id.index], world);
            self.stir(id.tile);
        }
        added
    }

    /// Takes up to `volume` from the water that is at a point or under it. Returns the m³ that there were.
    pub fn take(&mut self, point: DVec3, volume: f64) -> f64 {
        let Some(first) = self.find(point).filter(|&id| self.volume_of(id) > 0.0) else { return 0.0 };
        let (mut cells, mut seen, mut next) = (vec![first], FxHashSet::from_iter([first]), 0);
        let mut held = 0.0;
        while next < cells.len() && held < TAKING_SPREAD * volume {
            let id = cells[next];
            held += f64::from(self.volume_of(id)) * self.cell_area();
            let reached = self.reached_from(id, self.tiles[id.tile].state.level[id.index]);
            cells.extend(reached.into_iter().filter(|&id| self.volume_of(id) > 0.0 && seen.insert(id)));
            next += 1;
        }
        let kept = (1.0 - volume / held).max(0.0) as f32;
        let take = |&id: &CellId| {
            self.stir(id.tile);
            -self.set_volume(id, self.volume_of(id) * kept)
        };
        cells[..next].iter().map(take).sum()
    }

    /// The water that only this emitter has fed, by tile, each with the body under it and its box.
    pub fn save(&self, emitter: EmitterId) -> impl Iterator<Item = (BodyId, Aabb, Vec<Column>)> {
        let own = self.tiles.iter().filter(move |(_, tile)| tile.feeders.iter().all(|it| it.emitter == emitter));
        own.filter_map(|(_, tile)| {
            let wet = || tile.cells().filter(|(index, _)| tile.state.volume[*index] > 0.0);
            let columns = wet().map(|(index, cell)| Column {
                foot: self.point(tile.column(index), cell.ground),
                volume: f64::from(tile.state.volume[index]) * self.cell_area(),
                velocity: tile.velocity(index).as_dvec2().extend(0.0).xzy(),
            });
            Some((wet().next()?.1.body, self.tile_bounds(tile), columns.collect()))
        })
    }

    /// Puts saved water back on the floor at its foot. Returns the m³ that found a cell.
    pub fn restore(&mut self, column: &Column, feeder: (EmitterId, DVec3, f64), world: &CollisionWorld) -> f64 {
        let Some(id) = self.cell_at(column.foot + DVec3::Y * SKIN / 2.0, world) else { return 0.0 };
        let (emitter, anchor, reach) = feeder;
        // Where it had landed is not kept, so it is given as much reach as it needs.
        let offset = (column.foot - anchor).xz();
        let anchor = (column.foot - self.origin).xz() - offset.clamp_length_max(0.75 * reach);
        self.feed(id.tile, Feeder { emitter, anchor, reach });
        let added = self.set_volume(id, self.volume_of(id) + (column.volume / self.cell_area()) as f32);
        for way in Way::ALL {
            self.tiles[id.tile].state.velocity[way.axis()][way.face(id.index)] =
                column.velocity.xz()[way.axis()] as f32;
        }
        self.explore_cell(id, self.tiles[id.tile].state.level[id.index], world);
        added
    }

    /// Drops the water that only this emitter has fed.
    pub fn remove_feeder(&mut self, emitter: EmitterId) {
        for id in self.tiles.ids() {
            if self.tiles[id].is_fed_by(emitter) {
                self.tiles[id].feeders.retain(|feeder| feeder.emitter != emitter);
                self.note_stale_covers(id);
                if self.tiles[id].feeders.is_empty() {
                    self.remove_tile(id);
                }
            }
        }
        self.has_new_layout = true;
        self.find_blocks();
    }
}
