//! The first and the last pass of a tick.

use glam::Vec2;

use super::Water;
use crate::course::{FilmId, Giver, History, Node, Spout, Transfer};
use crate::fall::{Fall, Knot, Sky};
use crate::film::Film;
use crate::level::{Ground, Spot};
use crate::{Bounds, SourceId};

/// A film whose outline was edited moves to a surface that is at most this far away.
const EDIT_REACH: f32 = 6.0;

impl Water {
    /// Returns whether everything stayed as it was.
    pub(super) fn run_tick(&mut self, ground: &mut Ground, seconds: f32) -> bool {
        self.tallies.begin_tick();
        let mut transfers = std::mem::take(&mut self.transfers);
        let has_risen = self.follow_displacement(seconds);
        let pooled = self.pools.advance(ground, &self.springs, seconds, &mut transfers, &mut self.losses);
        self.tick.gone += pooled.lost;
        let changed = has_risen
            | pooled.changed
            | self.advance_films(ground, seconds, &mut transfers)
            | self.advance_falls(ground, seconds, &mut transfers);
        for id in self.springs.keys().collect::<Vec<_>>() {
            transfers.extend(self.emit(id, ground, seconds));
        }
        for transfer in transfers.drain(..) {
            self.pour(transfer, ground, seconds);
        }
        self.transfers = transfers;
        self.settle(ground, seconds) && !changed
    }

    pub(super) fn emit(&mut self, id: SourceId, ground: &mut Ground, seconds: f32) -> Option<Transfer> {
        let spring = &mut self.springs[id];
        let course = spring.course(ground);
        spring.link.take_if(|_| course.is_none());
        let (course, volume, width) = (course?, spring.source.flow * seconds, spring.source.width);
        self.tick.emitted += f64::from(volume);
        let (giver, history) = (Giver::Source(id), History::new(id));
        Some(Transfer { giver, from: course.body, course, link: spring.link, volume, seconds, width, history })
    }

    fn advance_falls(&mut self, ground: &mut Ground, seconds: f32, transfers: &mut Vec<Transfer>) -> bool {
        let (mut changed, mut cut_off) = (false, Vec::new());
        for (id, fall) in &mut self.falls {
            let source = &self.springs[fall.history.source].source;
            let (has_new_ground, lower) =
                fall.advance(id, &mut Sky { ground, pools: &self.pools, source, seconds }, transfers);
            changed |= has_new_ground;
            cut_off.extend(lower);
        }
        for fall in cut_off {
            self.falls.insert(fall);
        }
        changed
    }

    fn advance_films(&mut self, ground: &mut Ground, seconds: f32, transfers: &mut Vec<Transfer>) -> bool {
        let mut changed = false;
        for id in self.films.all.keys().collect::<Vec<_>>() {
            let film = &self.films.all[id];
            if !film.has_ground(ground.level) {
                self.rehome(id, ground, seconds);
                changed = true;
                continue;
            }
            let source = &self.springs[film.history.source].source;
            let (runs_on, is_stale) = match (film.link, film.next_cell()) {
                (Some(Node::Film(next)), Some(cell)) => {
                    let is_there = self.films.all.get(next).is_some_and(|next| next.cell == cell);
                    (is_there && film.exit.wall.is_none(), !is_there)
                }
                _ => (false, false),
            };
            let film = &mut self.films.all[id];
            changed |= film.follow_ground(ground, source, runs_on, is_stale);
            let has_turned = film.turn_if_uphill(ground.level, source, seconds);
            transfers.extend(film.advance(id, &self.pools, source, seconds));
            if has_turned {
                self.films.turned(id);
            }
        }
        changed
    }

    /// Lays a film whose edge is gone on the edge that took its place, or lets it drop.
    fn rehome(&mut self, id: FilmId, ground: &mut Ground, seconds: f32) {
        let Some(mut film) = self.films.remove(id) else { return };
        let (source, body) = (&self.springs[film.history.source].source, film.edge.body);
        let placed = ground.level.bodies.get(body).filter(|body| body.is_usable()).map(|body| body.transform);
        let local = film.wet().map(|along| film.local_ends[0].lerp(film.local_ends[1], along));
        let wet = placed
            .map_or(film.wet().map(|along| film.point(along)), |placed| local.map(|end| placed.transform_point2(end)));
        let middle = wet[0].midpoint(wet[1]);
        ground.look(&mut film.surroundings, Bounds::at(middle).grown(EDIT_REACH), source.resting_on(body));
        let view = film.surroundings.view(ground.level, source.resting_on(body));
        let is_buried = view.body_around(middle + film.edge.outward()).is_some();
        if let Some(edge) = view.surface_near(body, middle, EDIT_REACH).map(|edge| edge.toward(film.edge.side)) {
            // The new edge is parted into other cells, so the film may lie on two.
            let [rear, front] = wet.map(|end| edge.spot(end));
            let halves = [(rear, 1.0 - rear.along), (Spot { along: 0.0, ..front }, front.along)];
            let whole = [(rear, (front.along - rear.along).max(0.0))];
            let parts = if rear.cell == front.cell { &whole[..] } else { &halves[..] };
            let total: f32 = parts.iter().map(|part| part.1 + 1e-3).sum();
            for &(spot, extent) in parts {
                let known = self.films.at(spot, None, ground.level, source);
                let id = known.unwrap_or_else(|| self.films.insert(Film::new(spot, film.history, source, ground)));
                self.films.all[id].take_over(spot.along, extent, film.volume * (extent + 1e-3) / total);
            }
        } else if is_buried {
            self.tick.gone += f64::from(film.volume);
        } else {
            let spout = Spout { origin: middle, velocity: Vec2::Y * source.run_speed, side: 0.0, wanders: false };
            let mut fall = Fall::new(body, spout, film.history);
            let knot =
                Knot { origin: middle, velocity: spout.velocity, age: 0.0, width: film.thickness, volume: film.volume };
            (fall.ribbon.gravity, fall.flow) = (source.gravity, film.flow());
            fall.ribbon.extend(knot, Vec2::ZERO, 4.0 * seconds);
            self.falls.insert(fall);
        }
    }

    fn settle(&mut self, ground: &Ground, seconds: f32) -> bool {
        let (level, springs) = (&*ground.level, &self.springs);
        let mut is_steady = true;
        self.falls.retain(|_, fall| {
            is_steady &= fall.settle(level, &springs[fall.history.source].source, seconds);
            !fall.is_spent()
        });
        let mut dry = Vec::new();
        for (id, film) in &mut self.films.all {
            is_steady &= film.settle(seconds);
            if film.volume > 0.0 {
                self.tallies.note_film(film, &springs[film.history.source].source, level);
            } else {
                dry.push(id);
            }
        }
        for id in dry {
            self.films.remove(id);
        }
        for pool in self.pools.all.values_mut() {
            let source = &springs[pool.history.source].source;
            is_steady &= pool.settle(source, seconds);
            self.tallies.note_pool(pool, source, level);
        }
        self.tallies.end_tick(seconds) && is_steady
    }
}
