//! One turn: a quarter of the streams, pools and lakes take their beat, and hand their water on.

use glam::DVec3;

use super::standing::Passage;
use super::{Water, stir};
use crate::level::Level;
use crate::outlet::Outlet;
use crate::pool::{Pool, PoolId};
use crate::stream::{MOST_ROWS, Sink, Stream, StreamId};
use crate::{BEAT, BodyId, Cause, Loss, SKIN, Site, SourceId, TURNS};

/// Water that stalls where there is no pool is gone, once a world has so many.
const MOST_POOLS: usize = 64;
/// A pool that stays empty for so many beats is forgotten.
const PATIENCE: u32 = 30;

impl Water {
    pub(super) fn take_turn(&mut self, level: &mut Level) {
        (self.turn, self.has_surveyed) = ((self.turn + 1) % TURNS, false);
        for change in level.changes.drain(..) {
            self.streams.values_mut().for_each(|stream| stream.disturb(&change));
            self.standing.pools.values_mut().for_each(|(pool, _)| pool.disturb(&change));
            for (lake, _) in self.standing.lakes.values_mut().filter(|_| change.wader.is_none()) {
                lake.outlet.take_if(|_| lake.rim.is_some_and(|rim| rim.bounds().meets(&change.bounds)));
            }
        }
        let pools = self.standing.pools.iter().filter(|(_, entry)| self.is_due(entry.1.turn, entry.1.feeder));
        for pool in pools.map(|(id, _)| id).collect::<Vec<_>>() {
            self.beat_pool(pool, level);
        }
        let is_due = |passage: &Passage| passage.turn == self.turn;
        let lakes = self.standing.lakes.iter().filter(|(_, entry)| is_due(&entry.1));
        for lake in lakes.map(|(key, _)| *key).collect::<Vec<_>>() {
            self.beat_lake(lake, level);
        }
        let streams = self.streams.iter().filter(|(_, stream)| self.is_due(stream.turn, stream.root));
        for stream in streams.map(|(id, _)| id).collect::<Vec<_>>() {
            self.beat_stream(stream, level);
        }
    }

    fn is_due(&self, turn: usize, root: SourceId) -> bool {
        turn == self.turn && (self.warming.is_empty() || self.warming.contains(&root))
    }

    fn beat_stream(&mut self, id: StreamId, level: &mut Level) {
        let stream = &mut self.streams[id];
        let has_stepped = stream.beat(level, &self.standing);
        let behind = stream.picture.beats_behind;
        let has_new_picture = has_stepped || (stream.picture.is_blending && behind == 0);
        stream.picture.beats_behind = behind.saturating_add(u32::from(has_new_picture || behind > 0));
        let (root, leaves, mask) = (stream.root, stream.leaves, stream.source.pouring.mask);
        if self.warming.is_empty() {
            stream.update_misses(level, &self.standing);
            for miss in &stream.misses.found {
                self.losses.add(Loss { source: root, cause: miss.cause, site: Some(miss.site) }, miss.volume);
            }
        }
        let (events, overdue) = (std::mem::take(&mut stream.events), stream.overdue);
        match leaves {
            None => self.ledger.emitted += stream.poured,
            // An overflow has been taken from its pool already. It may be blocked.
            Some(sink) => {
                let blocked = std::mem::take(&mut stream.source.flow) * BEAT - stream.poured;
                self.ledger.gone += blocked;
                if stream.poured == 0.0 {
                    self.note_no_room(root, sink, blocked);
                }
            }
        }
        self.note_loss(root, Cause::TooOld { seconds: (MOST_ROWS as f64 * BEAT).round() as u32 }, None, overdue);
        self.ledger.absorbed += events.absorbed;
        self.ledger.gone += events.gone;
        for impact in &events.impacts {
            if let Some(sink) = impact.sink {
                self.deliver(Some(sink), (id, impact.lane), (impact.volume, impact.point), level);
            }
        }
        for stall in &events.stalls {
            let lake = self.standing.lake_that_gathers(stall.point);
            let sink = lake.or_else(|| self.pool_at(stall.point, (stall.body, root, mask), level).map(Sink::Pool));
            if sink.is_none() && self.standing.pools.len() >= MOST_POOLS {
                self.note_loss(root, Cause::TooManyPools { max: MOST_POOLS }, None, stall.volume);
            } else if sink.is_none() {
                self.note_loss(root, Cause::NoRoom, Some(Site::Body(stall.body)), stall.volume);
            }
            self.deliver(sink, (id, stall.lane), (stall.volume, stall.point), level);
        }
        self.streams[id].events = events;
        self.has_new_tally |= has_stepped;
        if has_new_picture {
            self.note_new_picture();
        }
        let stream = &self.streams[id];
        if leaves.is_some() && stream.is_dry() && !has_new_picture {
            self.streams.remove(id);
            self.note_change();
        }
    }

    /// Whether water may enter a sink. An overflow that all comes back may not, as it would circle for ever.
    fn admits(&mut self, sink: Sink, (stream, lane): (StreamId, usize), level: &Level) -> bool {
        let (stream, pools) = (&mut self.streams[stream], &mut self.standing.pools);
        let Some(left) = stream.leaves.filter(|_| stream.poured > 0.0) else { return true };
        let own = left.pool().and_then(|pool| pools.get(pool)).map(|entry| &entry.0);
        let sill = own.map_or(stream.source.origin.y - SKIN, |pool| pool.spill);
        let entered = sink.pool().and_then(|pool| pools.get(pool));
        let comes_back = sink == left || entered.is_some_and(|(pool, _)| pool.is_upstream_of(sill));
        if !comes_back || own.is_some_and(Pool::is_diverting) || stream.shut_lane(lane) {
            return true;
        }
        let own = left.pool().and_then(|pool| pools.get_mut(pool));
        own.is_some_and(|(pool, _)| pool.try_detour(stream.rows.len(), level))
    }

    /// With nowhere to go it is gone.
    fn deliver(&mut self, sink: Option<Sink>, lane: (StreamId, usize), (volume, point): (f64, DVec3), level: &Level) {
        let (root, leaves) = (self.streams[lane.0].root, self.streams[lane.0].leaves);
        let is_refused = sink.is_some_and(|sink| !self.admits(sink, lane, level));
        if let Some(left) = leaves.filter(|_| is_refused) {
            self.note_no_room(root, left, volume);
        }
        let sink = sink.filter(|_| !is_refused);
        let Some(passage) = sink.and_then(|sink| self.standing.passage(sink)) else {
            self.ledger.gone += volume;
            return;
        };
        passage.receive(root, volume, point);
        match sink {
            Some(Sink::Pool(pool)) => self.standing.pools[pool].0.volume += volume,
            _ => self.ledger.absorbed += volume,
        }
    }

    fn pool_at(
        &mut self,
        point: DVec3,
        (body, root, mask): (BodyId, SourceId, u32),
        level: &mut Level,
    ) -> Option<PoolId> {
        let gatherer = |water: &Self, point| {
            water.standing.pools.iter().find(|(_, entry)| entry.0.gathers(point)).map(|(id, _)| id)
        };
        gatherer(self, point).or_else(|| {
            let pool = (self.standing.pools.len() < MOST_POOLS).then(|| Pool::new(level, body, point, mask))??;
            stir(level, pool.bounds());
            self.note_change();
            let passage = Passage::new(root, self.deal_turn());
            Some(self.standing.pools.insert((pool, passage)))
        })
    }

    fn beat_pool(&mut self, id: PoolId, level: &mut Level) {
        let Some((pool, passage)) = self.standing.pools.get_mut(id) else { return };
        let is_resurveyed = pool.is_disturbed && !(self.has_surveyed && pool.is_costly());
        if is_resurveyed {
            self.has_surveyed |= pool.is_costly();
            stir(level, pool.bounds());
            if !pool.survey_again(level) {
                return self.remove_pool(id, level);
            }
        }
        let (inlet, inflow) = (passage.inlet, passage.take_inflow());
        if inflow > 0.0 && !self.warming.is_empty() {
            self.ledger.emitted += pool.room();
            pool.volume += pool.room();
        }
        let outflow = passage.release(pool.excess(inflow));
        pool.volume -= outflow;
        let is_stirred_anew = (passage.inlet.1 - inlet.1).abs() > 1e-6;
        let is_redrawn = pool.settle(outflow > 0.0) || is_resurveyed || is_stirred_anew;
        if pool.announce() || is_resurveyed {
            stir(level, pool.bounds());
        }
        let (outlet, is_forgotten) = (pool.outlet(), pool.empty_beats > PATIENCE);
        self.run_over(Sink::Pool(id), outlet, outflow);
        if is_forgotten {
            self.remove_pool(id, level);
        } else if is_redrawn {
            self.has_new_tally = true;
            self.note_new_picture();
            self.merge(id, level);
        }
    }

    /// Joins the pool with one that it has met.
    fn merge(&mut self, id: PoolId, level: &mut Level) {
        let pools = &self.standing.pools;
        let has_met = |one: PoolId, other: PoolId| pools[one].0.has_met(&pools[other].0).then_some((one, other));
        let others = pools.keys().filter(|other| *other != id);
        for (taken, taker) in
            others.flat_map(|other| [has_met(id, other), has_met(other, id)]).flatten().collect::<Vec<_>>()
        {
            let Some([(pool, _), (taker, _)]) = self.standing.pools.get_disjoint_mut([taken, taker]) else { continue };
            if taker.take_in(pool, level) {
                stir(level, pool.bounds().join(taker.bounds()));
                self.standing.pools.remove(taken);
                self.note_change();
            }
        }
    }

    pub(super) fn remove_pool(&mut self, id: PoolId, level: &mut Level) {
        if let Some((pool, _)) = self.standing.pools.remove(id) {
            self.ledger.gone += pool.volume;
            stir(level, pool.bounds());
            self.note_change();
        }
    }

    fn beat_lake(&mut self, key: u64, level: &Level) {
        let Some((lake, passage)) = self.standing.lakes.get_mut(&key) else { return };
        let is_warming = !self.warming.is_empty();
        if is_warming && passage.stream.is_some() && !self.warming.contains(&passage.feeder) {
            return;
        }
        let inflow = passage.take_inflow();
        let Some(rim) = lake.rim else { return };
        // A lake starts as full as it was set, prewarmed or not.
        let room = if is_warming && lake.room > 0.0 { f64::INFINITY } else { lake.room };
        let outflow = passage.release(lake.spill((inflow - room).max(0.0)));
        if !is_warming {
            let gain = inflow.min(room);
            (lake.room, lake.gain) = (lake.room - gain, lake.gain + gain);
        }
        if outflow > 0.0 {
            let feeder = self.springs.get(passage.feeder).and_then(|stream| self.streams.get(*stream));
            let mask = feeder.map_or(0, |feeder| feeder.source.pouring.mask);
            let outlet = *lake.outlet.get_or_insert_with(|| rim.outlet(level, mask));
            self.ledger.absorbed -= outflow;
            self.run_over(Sink::Lake(key), outlet, outflow);
        }
    }

    /// Has `volume` leave in the coming beat of the overflow, which is in this turn.
    fn run_over(&mut self, sink: Sink, outlet: Option<Outlet>, volume: f64) {
        let Some(&mut Passage { feeder, stream, turn, .. }) = self.standing.passage(sink).filter(|_| volume > 0.0)
        else {
            return;
        };
        let Some((outlet, own)) = outlet.zip(self.source(feeder)) else {
            self.ledger.gone += volume;
            return self.note_no_room(feeder, sink, volume);
        };
        let source = outlet.source(volume / BEAT, &own);
        match stream.and_then(|stream| self.streams.get_mut(stream)) {
            Some(stream) => {
                (stream.source, stream.root) = (source, feeder);
                stream.leave_by(outlet.point);
            }
            None => {
                let stream = self.streams.insert(Stream::new(source, feeder, Some(sink), turn));
                self.standing.passage(sink).into_iter().for_each(|passage| passage.stream = Some(stream));
            }
        }
    }
}
