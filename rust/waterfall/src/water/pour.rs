//! Hands a transfer to the piece that its course leads to.

use super::{Push, Water};
use crate::course::{FallId, Giver, Node, Spout, Transfer, Way};
use crate::fall::Fall;
use crate::film::Film;
use crate::level::Ground;
use crate::pool::{NoPool, Pool};
use crate::{Bounds, Cause, Level, Loss, Site, Source};

/// No more falls, films and pools are made once there are this many, so that no level can make a tick take long.
pub const MOST_PIECES: usize = 100_000;

impl Water {
    /// Returns the piece that took it, and how much that got.
    pub(super) fn pour(&mut self, mut transfer: Transfer, ground: &mut Ground, seconds: f32) -> Option<(Node, f32)> {
        let source = self.springs[transfer.history.source].source;
        self.note_push(&transfer, &source, ground.level, seconds);
        let node = self.enter(&mut transfer, &source, ground.level).then(|| self.deliver(&transfer, &source, ground));
        let node = node.flatten();
        if node.is_none() {
            self.tick.gone += f64::from(transfer.volume);
        }
        let link = match transfer.giver {
            Giver::Source(id) => Some(&mut self.springs[id].link),
            Giver::Fall(id, outlet) => self.falls.get_mut(id).map(|fall| &mut fall.links[outlet]),
            Giver::Film(id) => self.films.all.get_mut(id).map(|film| &mut film.link),
            Giver::Pool { id, outlet, .. } => {
                self.pools.all.get_mut(id).and_then(|pool| Some(&mut pool.outlets.get_mut(outlet)?.link))
            }
        };
        link.into_iter().for_each(|link| *link = node);
        node.map(|node| (node, transfer.volume))
    }

    /// Lets the body that the water comes to soak up its share. Returns whether any goes on.
    fn enter(&mut self, transfer: &mut Transfer, source: &Source, level: &Level) -> bool {
        let body = transfer.course.body;
        let Some(surface) = level.bodies.get(body).map(|body| body.surface) else {
            // A pool outlives the body under it while it drains.
            return matches!(transfer.course.way, Way::Spill(_) | Way::Join(_));
        };
        if matches!(transfer.course.way, Way::Lost) || transfer.from == body {
            return true;
        }
        if !source.is_caught_by(surface) {
            return false;
        }
        self.tallies.of(body).arrived += transfer.volume;
        let left = transfer.volume * (1.0 - surface.absorption);
        self.tick.absorbed += f64::from(transfer.volume - left);
        transfer.volume = left;
        left > 0.0
    }

    fn deliver(&mut self, transfer: &Transfer, source: &Source, ground: &mut Ground) -> Option<Node> {
        let pool = match transfer.course.way {
            _ if transfer.history.is_trapped() => return self.lose(transfer, Cause::NoRoom),
            Way::Lost => {
                let Giver::Film(id) = transfer.giver else { return None };
                let edge = self.films.all[id].edge;
                let is_on_slope = edge.descent() > edge.flatness() && !ground.level.is_moving(edge.body);
                return if is_on_slope { self.lose(transfer, Cause::RunsOutOfReach) } else { None };
            }
            Way::Run(spot) => {
                let id = match self.films.at(spot, transfer.link, ground.level, source) {
                    Some(id) => id,
                    None if !self.has_room() || !ground.level.parts.contains_key(spot.cell.part) => return None,
                    None => self.films.insert(Film::new(spot, transfer.history, source, ground)),
                };
                self.films.all[id].receive(spot.along, transfer);
                return Some(Node::Film(id));
            }
            Way::Spill(spout) => {
                let id = self.fall_from(&spout, transfer, ground.level)?;
                self.falls[id].receive(spout, transfer, ground.level);
                return Some(Node::Fall(id));
            }
            Way::Join(id) => id,
            Way::Gather(point) => {
                let known = if let Some(Node::Pool(id)) = transfer.link { Some(id) } else { None };
                let is_same_dam = matches!(transfer.giver, Giver::Film(id) if !self.films.all[id].has_new_exit);
                // The pool may lie a little way down from the dam.
                let is_near = |pool: &Pool| pool.bounds.grown(12.0).touches(Bounds::at(point));
                let kept = known.filter(|id| is_same_dam && self.pools.all.get(*id).is_some_and(is_near));
                match kept.or_else(|| self.pools.at(point, known)) {
                    Some(id) => id,
                    None if !self.has_room() || !ground.level.bodies[transfer.course.body].surface.pools => {
                        return None;
                    }
                    None => match Pool::gather(point, transfer.course.body, transfer.history, source, ground) {
                        Ok(pool) => self.pools.insert(pool),
                        Err(NoPool::NoHollow) => return self.lose(transfer, Cause::NoRoom),
                        Err(NoPool::NotHeld) => return None,
                    },
                }
            }
        };
        let taker = self.pools.all.get_mut(pool)?;
        taker.receive(transfer, ground.level);
        Some(Node::Pool(pool))
    }

    /// Notes why no piece takes it.
    fn lose(&mut self, transfer: &Transfer, cause: Cause) -> Option<Node> {
        let loss = Loss { source: transfer.history.source, cause, site: Some(Site::Body(transfer.course.body)) };
        self.losses.add(loss, transfer.volume.into());
        None
    }

    fn fall_from(&mut self, spout: &Spout, transfer: &Transfer, level: &Level) -> Option<FallId> {
        let body = transfer.course.body;
        let known = if let Some(Node::Fall(id)) = transfer.link { Some(id) } else { None };
        let admits =
            |id: &FallId| self.falls.get(*id).is_some_and(|fall| fall.admits(body, spout, known == Some(*id), level));
        let listed = self.spouts.get(body).into_iter().flatten().copied();
        // On a wheel the oldest comes first, so that two streams whose spouts come together share one fall.
        let first_choice = known.filter(|_| !spout.wanders);
        if let Some(id) = first_choice.into_iter().chain(listed).chain(known).find(admits) {
            return Some(id);
        }
        let id = self.has_room().then(|| self.falls.insert(Fall::new(body, *spout, transfer.history)))?;
        if let Some(listed) = self.spouts.entry(body).map(|entry| entry.or_default()) {
            listed.retain(|id| self.falls.get(*id).is_some_and(|fall| fall.anchor.is_some()));
            listed.push(id);
        }
        Some(id)
    }

    fn has_room(&mut self) -> bool {
        let has_room = self.piece_count() < MOST_PIECES;
        self.is_crowded |= !has_room;
        has_room
    }

    /// Water that lands, or runs into a wall, gives up its momentum.
    fn note_push(&mut self, transfer: &Transfer, source: &Source, level: &Level, seconds: f32) {
        let impact = match transfer.giver {
            Giver::Fall(id, _) => self.falls[id]
                .landing
                .map(|landing| (landing.body, landing.point, landing.drop.velocity_now(source.gravity))),
            Giver::Film(id) => {
                let film = &self.films.all[id];
                let wall = film.exit.wall.filter(|wall| *wall != film.edge.body);
                wall.map(|wall| (wall, film.point(film.exit.along), film.velocity()))
            }
            _ => None,
        };
        if let Some((body, point, velocity)) = impact
            && level.bodies.get(body).is_some_and(|body| body.surface.is_pushed)
        {
            self.tallies.pushes.push(Push {
                body,
                point,
                velocity,
                mass_flow: source.density * transfer.volume / seconds,
            });
        }
    }
}
