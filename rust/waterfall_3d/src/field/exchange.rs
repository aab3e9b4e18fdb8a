//! Moves water through a field's links and drains.

use glam::{Vec2, Vec3Swizzles};
use smallvec::SmallVec;

use super::Field;
use super::cell::{CellId, TileId};
use super::kernel::Constants;
use super::link::{Link, MIN_FALL, Spill, Target};
use crate::SKIN;

impl Field {
    /// Between the two halves of a step: moves the water that the kernel does not.
    pub(super) fn exchange(&mut self) {
        let has_exits = |id: &&TileId| !self.tiles[**id].links.is_empty() || !self.tiles[**id].drains.is_empty();
        let ids: SmallVec<[TileId; 64]> = self.awake.iter().chain(&self.draining).filter(has_exits).copied().collect();
        for id in ids {
            let mut links = std::mem::take(&mut self.tiles[id].links);
            for link in &mut links {
                let is_awake = |id: TileId| self.tiles[id].rest.is_awake;
                match is_awake(id) || link.cell().is_some_and(|next| is_awake(next.tile)) {
                    true => self.step_link(id, link),
                    false => self.repeat_link(id, link),
                }
            }
            self.tiles[id].links = links;
            for drain in 0..self.tiles[id].drains.len() {
                let tile = &mut self.tiles[id];
                let drain = &mut tile.drains[drain];
                let (index, share) = (drain.index, drain.share(self.constants.dt) * (1.0 + tile.rest.surplus));
                let taken = tile.state.volume[index].max(0.0) * share;
                drain.taken += f64::from(taken);
                self.give(id, index, -taken);
            }
        }
    }

    /// Between sleeping tiles, a link passes what it did, and its fall starts where it did.
    fn repeat_link(&mut self, id: TileId, link: &mut Link) {
        if link.flow == 0.0 || link.is_in_kernel {
            return;
        }
        let (tile, Constants { dt, size, .. }) = (&mut self.tiles[id], self.constants);
        match tile.spills.iter_mut().find(|spill| (spill.index, spill.way) == (link.index, link.way)) {
            Some(spill) if link.target == Target::Air => {
                let volume = f64::from(link.flow * (1.0 + tile.rest.surplus) * dt / size);
                spill.volume += volume;
                tile.rest.owed -= volume;
            }
            _ => self.step_link(id, link),
        }
    }

    fn step_link(&mut self, id: TileId, link: &mut Link) {
        let (own, size) = (CellId { tile: id, index: link.index }, self.constants.size);
        let tile = &self.tiles[id];
        let level = tile.state.level[link.index];
        let beyond = link.cell().map(|next| (&self.tiles[next.tile].state, next.index));
        let tailwater = beyond.map_or(f32::MIN, |(state, index)| state.level[index]);
        let is_sliding = level.min(tailwater) > link.sill - MIN_FALL * size;
        let opening = link.sill + self.wet_depth()..link.lintel;
        link.is_joined = link.is_beside && is_sliding && opening.contains(&level.max(tailwater));
        link.is_jet = opening.contains(&level) && tailwater >= link.lintel;
        if let Some((state, index)) = beyond.filter(|_| link.is_face) {
            let face = link.way.face(link.index);
            let was_open = tile.state.width[link.way.axis()][face] > 0.0;
            let is_gentle =
                (state.floor[index] - tile.state.floor[link.index]).abs() <= crate::probe::MAX_STEP as f32 * size;
            let is_drowned = level.min(tailwater) > link.sill + if was_open { -0.2 } else { 0.1 } * size;
            link.is_in_kernel =
                (is_gentle || is_drowned) && level.max(tailwater) < link.lintel + f32::from(was_open) * 0.1 * size;
            let along =
                [&tile.state.velocity, &tile.state.flux].map(|planes| planes[link.way.axis()][face] * link.way.sign());
            if link.is_in_kernel != was_open && tile.rest.is_awake {
                self.open_face(own, link.way, if link.is_in_kernel { link.share } else { 0.0 });
            }
            if was_open {
                [link.speed, link.flow] = along.map(|value| value.max(0.0));
                return;
            }
        }
        if link.target == Target::Shut {
            return;
        }
        let tile = &self.tiles[id];
        if tile.rest.is_awake || link.cell().is_some_and(|next| self.tiles[next.tile].rest.is_awake) {
            let pressure = link.cell().map_or(f32::MIN, |next| self.tiles[next.tile].state.head[next.index]);
            let width = tile.cell(link.index).map_or(1.0, |cell| cell.outline.width(1 - link.way.axis()));
            link.step(&tile.state, width, pressure, &self.constants);
        }
        if link.flow == 0.0 {
            return;
        }
        let volume = link.flow * (1.0 + tile.rest.surplus) * self.constants.dt / size;
        let velocity = link.approach(&tile.state).reject_from_normalized(link.outward) + link.outward * link.speed;
        let (foam, emitter) = (tile.state.foam[link.index], tile.feeders.first().map(|feeder| feeder.emitter));
        self.give(id, link.index, -volume);
        let cubic_metres = f64::from(volume) * self.cell_area();
        match link.target {
            Target::Cell(next) if !link.is_brink || tailwater > link.sill - MIN_FALL * size => {
                self.outflow.absorbed += cubic_metres * f64::from(1.0 - link.kept);
                let plunge = ((level - tailwater) / size).clamp(0.0, 1.0);
                self.inject(next, volume * link.kept, velocity, foam.max(plunge));
                self.wake_soon(next.tile);
                // The kernel moves no water through a shut face, but takes momentum from it.
                for (end, way) in [(own, link.way), (next, link.way.opposite())] {
                    let (tile, face) = (&mut self.tiles[end.tile], way.face(end.index));
                    if tile.rest.is_awake && tile.state.width[way.axis()][face] == 0.0 {
                        tile.state.velocity[way.axis()][face] += link.way.sign() * link.speed * link.share;
                    }
                }
            }
            Target::Cell(_) | Target::Air => self.spill(id, link, volume, velocity),
            Target::Soaked => self.outflow.absorbed += cubic_metres,
            Target::Gone | Target::Shut => self.outflow.gone += cubic_metres,
            Target::NoCells => {
                self.outflow.gone += cubic_metres;
                self.outflow.without_cells.get_or_insert((emitter.unwrap_or_default(), 0.0)).1 += cubic_metres;
            }
        }
    }

    /// Has a sleeping tile checked after each step, since water comes to it other than over its sides.
    pub(super) fn wake_soon(&mut self, id: TileId) {
        let rest = &mut self.tiles[id].rest;
        if !rest.is_awake && !std::mem::replace(&mut rest.is_draining, true) {
            self.draining.push(id);
        }
    }

    fn spill(&mut self, id: TileId, link: &Link, volume: f32, mut velocity: Vec2) {
        let Constants { size, gravity, .. } = self.constants;
        let (tile, outward) = (&mut self.tiles[id], link.way.offset().as_vec2());
        let section = tile.surface(link.index).min(link.lintel) - link.sill;
        // Over a brink, water is at least as fast as its waves. Out of a hole, it is faster than its mean speed.
        let jet = (2.0 * gravity * (tile.state.level[link.index] - link.lintel).max(0.0)).sqrt();
        let critical = (gravity * link.flow / (link.share * link.facing())).cbrt();
        velocity += link.outward * (critical.max(jet) - link.speed).max(0.0);
        let start = outward * link.lip * size + link.outward * SKIN as f32 / 4.0;
        let offset = start.extend(link.sill + (0.8 * section).max(section.min(SKIN as f32 / 2.0))).xzy();
        let known = tile.spills.iter().position(|spill| (spill.index, spill.way) == (link.index, link.way));
        let before = known.map_or(0.0, |lane| tile.spills[lane].volume);
        let (index, way, width) = (link.index, link.way, link.share * size * link.facing().max(0.75));
        let spill = Spill {
            index,
            way,
            volume: before + f64::from(volume),
            offset,
            sill: link.sill,
            velocity,
            outward: link.outward,
            width,
        };
        match known {
            Some(lane) => tile.spills[lane] = spill,
            None => tile.spills.push(spill),
        }
    }
}
