//! What others may know of the water.

use glam::DVec3;

use super::{FlowNetwork, Wetness};
use crate::plunge::add_plunge;
use crate::sleep::SleepCounter;
use crate::stream::{Sink, Stream, group_landings};
use crate::{
    Aabb, AabbExt, BodyId, EmitterId, EmitterSettings, FIXED_DT, FallReport, JetImpact, Plunge, VolumeBalance,
};

impl FlowNetwork {
    /// Where all the water has gone, in m³. What lakes have taken counts as absorbed. What is stored would stay if no
    /// more came.
    pub fn balance(&self) -> VolumeBalance {
        let mut balance = VolumeBalance {
            stored: self.standing.pools.values().map(|(pool, _)| pool.volume).sum(),
            in_flight: self.streams.values().map(|stream| stream.events.in_flight).sum(),
            ..self.balance
        };
        for entry in self.standing.fields.values() {
            let mut field = entry.field.write();
            let stored: f64 = field.stored().values().sum();
            balance.stored += stored;
            balance.in_flight += field.volume() - stored;
        }
        balance
    }

    /// The m³ that would stay on a body if no more came.
    pub fn stored_on(&self, body: BodyId) -> f64 {
        let pools = self.standing.pools.values().filter(|(pool, _)| pool.holder == body).map(|(pool, _)| pool.volume);
        let fields = self.standing.fields.values().filter_map(|entry| entry.field.write().stored().remove(&body));
        pools.chain(fields).fold(0.0, |sum, volume| sum + volume)
    }

    /// How many cells of the water on the ground are wet and stepped.
    pub fn moving_cells(&self) -> usize {
        self.standing.fields.values().map(|entry| entry.field.read().moving_cells()).sum()
    }

    /// A number that changes whenever the water does.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Boxes round all that the water's course depends on.
    pub fn areas(&self) -> impl Iterator<Item = Aabb> {
        self.areas_where(|_| true)
    }

    /// The part of [`Self::areas`] that may have changed lately.
    pub fn awake_areas(&self) -> impl Iterator<Item = Aabb> {
        self.areas_where(|sleep| !sleep.is_asleep())
    }

    fn areas_where(&self, is_wanted: fn(SleepCounter) -> bool) -> impl Iterator<Item = Aabb> {
        let streams = self.streams.values().filter(move |stream| is_wanted(stream.sleep));
        let rows = streams.flat_map(|stream| &stream.rows).map(|row| row.bounds);
        let spouts = self
            .streams
            .values()
            .filter(move |it| it.leaves.is_none() || (is_wanted(it.sleep) && !it.is_from_field()))
            .map(|stream| {
                let EmitterSettings { origin, span, velocity, .. } = stream.emitter;
                Aabb::enclosing([origin - span / 2.0, origin + span / 2.0, origin + velocity * FIXED_DT])
            });
        let rims = self.standing.lakes.values().filter_map(|(lake, _)| Some(lake.rim?.bounds()));
        self.standing
            .pools
            .values()
            .filter(move |(_, throughflow)| is_wanted(throughflow.sleep))
            .map(|(pool, _)| pool.bounds())
            .chain(rows)
            .chain(spouts)
            .chain(self.standing.orphans.iter().map(|orphan| orphan.pool.bounds))
            .chain(rims)
            .chain(self.standing.fields.values().flat_map(|entry| entry.field.read().areas().collect::<Vec<_>>()))
            .filter(|bounds| !bounds.is_empty())
    }

    /// The segments under falls that end in mid-air, each with its mask. A loss names the first body along one.
    pub fn ground_rays(&self) -> impl Iterator<Item = (DVec3, DVec3, u32)> {
        self.streams.values().filter_map(|it| it.ground_ray().map(|(from, to)| (from, to, it.emitter.settings.mask)))
    }

    /// Its own stream, and then the overflows that it feeds.
    pub(super) fn streams_of(&self, emitter_id: EmitterId) -> impl Iterator<Item = &Stream> {
        let overflows =
            self.streams.values().filter(move |stream| stream.feeders.contains(&emitter_id) && stream.leaves.is_some());
        self.emitters.get(emitter_id).map(|&own| &self.streams[own]).into_iter().chain(overflows)
    }

    /// The falls that an emitter feeds, its own first.
    pub fn falls_of(&self, emitter_id: EmitterId) -> Vec<FallReport> {
        group_landings(
            self.streams_of(emitter_id).flat_map(|stream| stream.landings(|sink| self.holder(sink))).collect(),
        )
    }

    /// The solid that an emitter is in.
    pub fn blocker(&self, emitter_id: EmitterId) -> Option<BodyId> {
        self.streams[*self.emitters.get(emitter_id)?].blocker
    }

    /// The water on a body, or `None` if it is dry.
    pub fn wetness(&self, body: BodyId) -> Option<&Wetness> {
        self.wetness.bodies.get(&body)
    }

    /// The pushed bodies that have water lying on them.
    pub fn loads(&self) -> impl Iterator<Item = (BodyId, &Wetness)> {
        self.wetness.bodies.iter().filter(|(_, wetness)| wetness.mass > 0.0).map(|(body, wetness)| (*body, wetness))
    }

    /// Where water strikes the bodies that are pushed.
    pub fn jet_impacts(&self) -> impl Iterator<Item = JetImpact> {
        let pressures = self.standing.fields.values().flat_map(|entry| entry.field.read().jets.clone());
        self.streams.values().flat_map(|stream| &stream.events.jet_impacts).copied().chain(pressures)
    }

    /// Where water enters a lake, strongest first.
    pub fn plunges(&self, lake: u64) -> Vec<Plunge> {
        let mut plunges = Vec::new();
        let impacts = self.streams.values().flat_map(|stream| &stream.events.impacts);
        for impact in impacts.filter(|impact| impact.sink == Some(Sink::Lake(lake))) {
            let (point, velocity, radius) = (impact.point, impact.velocity, impact.spread.min(0.5) / 2.0);
            add_plunge(&mut plunges, Plunge { point, velocity, radius, flow: impact.volume / FIXED_DT });
        }
        plunges.sort_by(|one, other| other.flow.total_cmp(&one.flow));
        plunges
    }
}
