//! What others may know of the water.

use glam::DVec3;

use super::{TURN_SECONDS, Water, Wetness};
use crate::level::Level;
use crate::plunge::add_plunge;
use crate::stream::{Sink, Stream};
use crate::{BEAT, BodyId, Bounds, FallReport, Ledger, Painter, Plunge, PoolQuad, Push, SourceId, TURNS};

impl Water {
    /// In m³. What lakes have taken counts as absorbed.
    pub fn ledger(&self) -> Ledger {
        Ledger {
            stored: self.standing.pools.values().map(|(pool, _)| pool.volume).sum(),
            in_flight: self.streams.values().map(|stream| stream.events.in_flight).sum(),
            ..self.ledger
        }
    }

    /// It changes whenever the water does.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Boxes round all that the water's course depends on.
    pub fn areas(&self) -> impl Iterator<Item = Bounds> {
        let rows = self.streams.values().flat_map(|stream| &stream.rows).map(|row| row.bounds);
        self.standing.pools.values().map(|(pool, _)| pool.bounds()).chain(rows).filter(|bounds| !bounds.is_empty())
    }

    /// Its own stream, and then the overflows that it feeds.
    fn streams_of(&self, root: SourceId) -> impl Iterator<Item = &Stream> {
        let overflows = self.streams.values().filter(move |stream| stream.root == root && stream.leaves.is_some());
        self.springs.get(root).map(|&own| &self.streams[own]).into_iter().chain(overflows)
    }

    pub fn falls_of(&self, root: SourceId) -> Vec<FallReport> {
        self.streams_of(root).flat_map(|stream| stream.falls(|sink| self.holder(sink))).collect()
    }

    /// The velocity of a source's water at a point. `None` where there is none.
    pub fn sample(&self, root: SourceId, point: DVec3) -> Option<DVec3> {
        let mut pools = self.standing.pools.values().filter(|(_, passage)| passage.feeder == root);
        let running = self.streams_of(root).find_map(|stream| stream.velocity_at(point));
        running.or_else(|| pools.any(|(pool, _)| pool.volume > 0.0 && pool.holds(point)).then_some(DVec3::ZERO))
    }

    /// The solid that a source is in.
    pub fn blocker(&self, root: SourceId) -> Option<BodyId> {
        self.streams[*self.springs.get(root)?].blocker
    }

    /// `None` if the body is dry.
    pub fn wetness(&self, body: BodyId) -> Option<&Wetness> {
        self.tally.bodies.get(&body)
    }

    /// The pushed bodies that have water lying on them.
    pub fn loads(&self) -> impl Iterator<Item = (BodyId, &Wetness)> {
        self.tally.bodies.iter().filter(|(_, wetness)| wetness.mass > 0.0).map(|(body, wetness)| (*body, wetness))
    }

    pub fn pushes(&self) -> impl Iterator<Item = &Push> {
        self.streams.values().flat_map(|stream| &stream.events.pushes)
    }

    /// Where water enters a lake, strongest first.
    pub fn plunges(&self, lake: u64) -> Vec<Plunge> {
        let mut plunges = Vec::new();
        let impacts = self.streams.values().flat_map(|stream| &stream.events.impacts);
        for impact in impacts.filter(|impact| impact.sink == Some(Sink::Lake(lake))) {
            let (point, velocity, radius) = (impact.point, impact.velocity, impact.spread.min(0.5) / 2.0);
            add_plunge(&mut plunges, Plunge { point, velocity, radius, flow: impact.volume / BEAT });
        }
        plunges.sort_by(|one, other| other.flow.total_cmp(&one.flow));
        plunges
    }

    /// For each turn, how far its things are from their last picture to their present one, so many seconds after
    /// the last step.
    pub fn phases(&self, seconds: f64) -> [f64; TURNS] {
        let turns_since = |turn: usize| ((self.turn + TURNS - turn) % TURNS) as f64;
        std::array::from_fn(|turn| {
            ((turns_since(turn) * TURN_SECONDS + self.spare_seconds + seconds) / BEAT).clamp(0.0, 1.0)
        })
    }

    /// Whether each turn's water looks other than at the last call.
    pub fn take_changed_turns(&mut self) -> [bool; TURNS] {
        std::mem::take(&mut self.changed_turns)
    }

    pub fn paint(&mut self, turn: usize, level: &Level, painter: &mut impl Painter) {
        for stream in self.streams.values_mut().filter(|stream| stream.turn == turn) {
            if stream.picture.beats_behind > 0 {
                stream.update_picture(level);
            }
            painter.begin(stream.root);
            stream.picture.paint(painter);
        }
        for (pool, passage) in
            self.standing.pools.values().filter(|(pool, passage)| pool.empty_beats == 0 && passage.turn == turn)
        {
            let carried = level.bodies.get(pool.holder).map(|holder| holder.velocity_at(pool.basin.bounds.center()));
            let drift = (carried.unwrap_or_default() * BEAT).as_vec3();
            let levels = if drift == glam::Vec3::ZERO { pool.drawn_levels } else { [pool.level; 2] };
            let stir = passage.inlet.0.extend(passage.inlet.1).as_vec4();
            painter.begin(passage.feeder);
            for corners in pool.basin.surface(levels[0].max(levels[1])) {
                let corners = corners.map(|(point, is_shore)| point.as_vec3().extend(f32::from(is_shore)));
                let quad = PoolQuad { corners, levels: levels.map(|level| level as f32), drift, stir };
                painter.pool(&quad);
            }
        }
    }
}
