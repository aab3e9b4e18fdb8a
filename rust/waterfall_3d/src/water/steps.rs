//! One time slice: the fields and a quarter of the streams, pools and lakes take a step, and hand their water on.

use glam::DVec3;

use super::standing::Throughflow;
use super::{FlowNetwork, invalidate};
use crate::collision::CollisionWorld;
use crate::field::{Landing, REBUILDING_WAIT};
use crate::outlet::Outlet;
use crate::pool::{Pool, PoolId};
use crate::stream::{Impact, Sink, Stream, StreamId};
use crate::{BodyId, BoundingVolume, EmitterId, FIXED_DT, Loss, LossCause, LossSite, SavedPool, TIME_SLICES};

/// The ground in a lake that fills is measured at most once in so many steps.
const STEPS_BETWEEN_MEASURES: u8 = 8;
/// In m³/s for each metre of its outlet: what a full lake passes beyond its emitters' flow. It bounds an overflow that
/// all comes back.
const MAX_SURGE: f64 = 2.0;
/// A pool that stays empty for so many steps is forgotten.
const MAX_EMPTY_STEPS: u32 = 30;

impl FlowNetwork {
    pub(super) fn step_slice(&mut self, world: &mut CollisionWorld) {
        self.slice = (self.slice + 1) % TIME_SLICES;
        for change in world.changes.drain(..) {
            self.streams.values_mut().for_each(|stream| stream.disturb(&change));
            self.standing.pools.values_mut().for_each(|(pool, _)| pool.disturb(&change));
            if change.wader.is_some() {
                self.have_waders_moved |= change.wader != Some(BodyId::default());
                continue;
            }
            for (lake, _) in self.standing.lakes.values_mut().filter(|_| change.is_fixed) {
                lake.is_disturbed |= lake.rim.is_some_and(|rim| rim.bounds().intersects(&change.bounds));
                if lake.bounds.intersects(&change.bounds) {
                    lake.lagoons.disturb(&change.bounds);
                }
            }
            for entry in self.standing.fields.values() {
                let mut field = entry.field.write();
                if change.layers & field.rules.mask != 0 {
                    field.disturb(change.bounds);
                }
            }
        }
        self.step_fields(world);
        let pools = self.standing.pools.iter().filter(|(_, entry)| self.is_due(entry.1.slice, entry.1.feeder));
        for pool in pools.map(|(id, _)| id).collect::<Vec<_>>() {
            self.step_pool(pool, world);
        }
        let is_due = |throughflow: &Throughflow| throughflow.slice == self.slice;
        let lakes = self.standing.lakes.iter().filter(|(_, entry)| is_due(&entry.1));
        for lake in lakes.map(|(key, _)| *key).collect::<Vec<_>>() {
            self.step_lake(lake, world);
        }
        let streams = self.streams.iter().filter(|(_, stream)| self.is_due(stream.slice, stream.emitter_id));
        for stream in streams.map(|(id, _)| id).collect::<Vec<_>>() {
            self.step_stream(stream, world);
        }
        self.tidy_fields(world);
    }

    pub(super) fn is_due(&self, slice: usize, emitter_id: EmitterId) -> bool {
        slice == self.slice && (self.warming.is_empty() || self.warming.contains(&emitter_id))
    }

    fn step_stream(&mut self, id: StreamId, world: &mut CollisionWorld) {
        let stream = &mut self.streams[id];
        let has_stepped = stream.step(world, &self.standing);
        let behind = stream.draw_list.steps_behind;
        let needs_redraw = has_stepped || (stream.draw_list.is_blending && behind == 0);
        stream.draw_list.steps_behind = behind.saturating_add(u32::from(needs_redraw || behind > 0));
        let (emitter_id, leaves, mask) = (stream.emitter_id, stream.leaves, stream.emitter.settings.mask);
        if self.warming.is_empty() {
            stream.update_misses(world, &self.standing);
            for miss in &stream.misses.found {
                self.losses.add(Loss { emitter: emitter_id, cause: miss.cause, site: Some(miss.site) }, miss.volume);
            }
        }
        let events = std::mem::take(&mut stream.events);
        match leaves {
            None => self.balance.emitted += stream.poured,
            Some(Sink::Field(_)) => {}
            // An overflow has been taken from its pool already. It may be blocked.
            Some(sink) => {
                let blocked = std::mem::take(&mut stream.emitter.flow) * FIXED_DT - stream.poured;
                self.balance.gone += blocked;
                if stream.poured == 0.0 {
                    self.note_no_room(emitter_id, sink, blocked);
                }
            }
        }
        self.balance.absorbed += events.absorbed;
        self.balance.gone += events.gone;
        for &Impact { sink, lane, point, entry, velocity, volume, lateness, .. } in &events.impacts {
            if sink.is_some() {
                self.deliver(sink, (id, lane), Landing { point, entry, velocity, volume, lateness }, world);
            }
        }
        for stall in &events.stalls {
            let lake = self.standing.lake_that_gathers(stall.point);
            let sink = lake.or_else(|| match world.bodies.get(stall.body)?.is_ground() {
                true => Some(Sink::Field(self.streams[id].field)),
                false => self.pool_at(stall.point, (stall.body, emitter_id, mask), world).map(Sink::Pool),
            });
            if sink.is_none() {
                self.note_loss(emitter_id, LossCause::NoRoom, Some(LossSite::Body(stall.body)), stall.volume);
            }
            self.deliver(sink, (id, stall.lane), Landing::at(stall.point, DVec3::ZERO, stall.volume), world);
        }
        self.streams[id].events = events;
        self.is_wetness_stale |= has_stepped;
        if needs_redraw {
            self.note_redraw();
        }
        let stream = &mut self.streams[id];
        let is_spent = leaves.is_some() && stream.is_dry() && !needs_redraw;
        if stream.sleep.update(needs_redraw || is_spent || !self.warming.is_empty()) {
            self.note_new_sleepers();
        }
        if is_spent {
            self.streams.remove(id);
            self.note_change();
        }
    }

    /// Whether water may enter a sink. An overflow that all comes back may not, as it would circle for ever.
    fn admits(&mut self, sink: Sink, (stream, lane): (StreamId, usize)) -> bool {
        let stream = &mut self.streams[stream];
        stream.poured == 0.0 || stream.leaves != Some(sink) || stream.shut_lane(lane)
    }

    /// With nowhere to go it is gone.
    fn deliver(&mut self, sink: Option<Sink>, lane: (StreamId, usize), landing: Landing, world: &CollisionWorld) {
        if let Some(Sink::Field(field)) = sink {
            let feeders = self.streams[lane.0].feeders.clone();
            return self.pour_into(field, landing, &feeders, world);
        }
        let Landing { entry: point, volume, .. } = landing;
        let (emitter_id, leaves) = (self.streams[lane.0].emitter_id, self.streams[lane.0].leaves);
        let is_refused = sink.is_some_and(|sink| !self.admits(sink, lane));
        if let Some(left) = leaves.filter(|_| is_refused) {
            self.note_no_room(emitter_id, left, volume);
        }
        let sink = sink.filter(|_| !is_refused);
        if !sink.is_some_and(|sink| self.standing.receive(sink, emitter_id, volume, point)) {
            self.balance.gone += volume;
            return;
        }
        match sink {
            Some(Sink::Pool(pool)) => self.standing.pools[pool].0.volume += volume,
            _ => self.balance.absorbed += volume,
        }
    }

    pub(super) fn pool_at(
        &mut self,
        point: DVec3,
        (body, emitter_id, mask): (BodyId, EmitterId, u32),
        world: &mut CollisionWorld,
    ) -> Option<PoolId> {
        let gatherer = |water: &Self, point| {
            water.standing.pools.iter().find(|(_, entry)| entry.0.gathers(point)).map(|(id, _)| id)
        };
        gatherer(self, point).or_else(|| {
            let pool = Pool::new(world, body, point, mask)?;
            invalidate(world, pool.bounds());
            self.note_change();
            let throughflow = Throughflow::new(emitter_id, self.assign_slice());
            Some(self.standing.pools.insert((pool, throughflow)))
        })
    }

    fn step_pool(&mut self, id: PoolId, world: &mut CollisionWorld) {
        let Some((pool, throughflow)) = self.standing.pools.get_mut(id) else { return };
        let is_refilled = pool.is_disturbed;
        if is_refilled {
            invalidate(world, pool.bounds());
            if !pool.measure_again(world) {
                if pool.volume > 0.0 && !world.bodies.contains_key(pool.holder) {
                    let (feeder, saved) = (throughflow.feeder, SavedPool::of(pool));
                    self.add_orphan(feeder, saved, REBUILDING_WAIT);
                }
                self.remove_pool(id, world);
                return self.place_orphans(world, 0.0);
            }
        }
        let feeder = throughflow.feeder;
        let (inlet, inflow) = (throughflow.inlet, throughflow.take_inflow());
        if inflow > 0.0 && !self.warming.is_empty() {
            let added = match self.restored.contains(&throughflow.feeder) {
                false => pool.room(),
                true if pool.is_full_without(inflow) => 0.0,
                true => -inflow,
            };
            self.balance.emitted += added;
            pool.volume += added;
        }
        let outflow = throughflow.release(pool.excess(inflow));
        pool.volume -= outflow;
        let is_stirred_anew = (throughflow.inlet.1 - inlet.1).abs() > 1e-6 || throughflow.feeder != feeder;
        pool.needs_redraw |= is_stirred_anew;
        let is_redrawn = pool.settle(outflow > 0.0) || is_refilled || is_stirred_anew;
        if pool.announce() || is_refilled {
            invalidate(world, pool.bounds());
        }
        let (outlet, is_forgotten) = (pool.hollow.outlet, pool.empty_steps > MAX_EMPTY_STEPS);
        if throughflow.sleep.update(is_redrawn || !self.warming.is_empty()) {
            self.note_new_sleepers();
        }
        self.run_over(Sink::Pool(id), outlet, outflow);
        if is_forgotten {
            self.remove_pool(id, world);
        } else if is_redrawn {
            self.is_wetness_stale = true;
            self.note_redraw();
            self.merge(id, world);
        }
    }

    /// Joins the pool with one that it has met.
    fn merge(&mut self, id: PoolId, world: &mut CollisionWorld) {
        let pools = &self.standing.pools;
        let has_met = |one: PoolId, other: PoolId| pools[one].0.has_met(&pools[other].0).then_some((one, other));
        let others = pools.keys().filter(|other| *other != id);
        for (taken, taker) in
            others.flat_map(|other| [has_met(id, other), has_met(other, id)]).flatten().collect::<Vec<_>>()
        {
            let Some([(pool, _), (taker, _)]) = self.standing.pools.get_disjoint_mut([taken, taker]) else { continue };
            if taker.take_in(pool, world) {
                invalidate(world, pool.bounds().merged(&taker.bounds()));
                self.patch_slots.free.extend(self.standing.pools.remove(taken).and_then(|(pool, _)| pool.patch));
                self.has_new_patches = true;
                self.note_change();
                self.note_new_sleepers();
            }
        }
    }

    pub(super) fn remove_pool(&mut self, id: PoolId, world: &mut CollisionWorld) {
        if let Some((pool, throughflow)) = self.standing.pools.remove(id) {
            if throughflow.sleep.is_asleep() {
                self.note_new_sleepers();
            }
            self.balance.gone += pool.volume;
            self.patch_slots.free.extend(pool.patch);
            self.has_new_patches = true;
            invalidate(world, pool.bounds());
            self.note_change();
        }
    }

    fn step_lake(&mut self, key: u64, world: &mut CollisionWorld) {
        self.measure_lake(key, world);
        let Some((lake, throughflow)) = self.standing.lakes.get_mut(&key) else { return };
        let is_warming = !self.warming.is_empty();
        if is_warming && throughflow.stream.is_some() && !self.warming.contains(&throughflow.feeder) {
            return;
        }
        let inflow = throughflow.take_inflow();
        if lake.rim.is_none() {
            return;
        }
        // A lake starts as full as it was set, prewarmed or not.
        let room = if inflow > 0.0 { lake.room_in_basin() } else { 0.0 };
        let room = if is_warming && room > 0.0 { f64::INFINITY } else { room };
        let outflow = throughflow.release(lake.spill((inflow - room).max(0.0)));
        if !is_warming {
            lake.fill(inflow.min(room));
        }
        if outflow > 0.0 {
            let mut outlet = lake.bed.as_ref().and_then(|bed| bed.outlet);
            if let Some((outlet, rim)) = outlet.as_mut().zip(lake.rim.filter(|rim| rim.spillway.is_none())) {
                // It may have been set fuller than its basin holds.
                outlet.point.y = outlet.point.y.max(rim.center.y - lake.room / rim.size.element_product());
            }
            let feeder = throughflow.feeder;
            let flows: f64 = self.emitters.values().map(|&own| self.streams[own].emitter.flow).sum();
            let passed = outflow.min((flows + MAX_SURGE * outlet.map_or(0.0, |outlet| outlet.width)) * FIXED_DT);
            self.balance.absorbed -= outflow;
            self.balance.gone += outflow - passed;
            self.note_no_room(feeder, Sink::Lake(key), outflow - passed);
            self.run_over(Sink::Lake(key), outlet, passed);
        }
    }

    /// Finds a lake's lagoons, and measures the ground in one that fills if that has changed.
    fn measure_lake(&mut self, key: u64, world: &mut CollisionWorld) {
        let masks = self.emitters.values().fold(0, |masks, &own| masks | self.streams[own].emitter.settings.mask);
        let Some((lake, _)) = self.standing.lakes.get_mut(&key) else { return };
        if let Some(changed) = lake.lagoons.update(&*lake.lake, world, masks) {
            return self.note_lake(world, changed);
        }
        lake.steps_to_wait = lake.steps_to_wait.saturating_sub(1);
        let Some(rim) = lake.rim.filter(|_| lake.is_disturbed && lake.steps_to_wait == 0) else { return };
        (lake.bed, lake.is_disturbed) = (Some(rim.measure(world, masks)), false);
        lake.steps_to_wait = if self.warming.is_empty() { STEPS_BETWEEN_MEASURES } else { 0 };
        let bounds = lake.bounds;
        self.note_lake(world, bounds);
    }

    /// Has `volume` leave in the coming step of the overflow, which is in this time slice.
    fn run_over(&mut self, sink: Sink, outlet: Option<Outlet>, volume: f64) {
        let Some(&mut Throughflow { feeder, stream, slice, .. }) =
            self.standing.throughflow(sink).filter(|_| volume > 0.0)
        else {
            return;
        };
        let Some((outlet, own)) = outlet.zip(self.emitter(feeder)) else {
            self.balance.gone += volume;
            return self.note_no_room(feeder, sink, volume);
        };
        let (emitter, field) = (outlet.emitter(volume / FIXED_DT, &own), self.streams[self.emitters[feeder]].field);
        match stream.and_then(|stream| self.streams.get_mut(stream)) {
            Some(stream) => {
                (stream.emitter, stream.emitter_id, stream.field) = (emitter, feeder, field);
                stream.feeders = [feeder].into_iter().collect();
                stream.leave_by(outlet.point);
            }
            None => {
                let stream = self.streams.insert(Stream::new(emitter, (feeder, field), Some(sink), slice));
                self.standing.throughflow(sink).into_iter().for_each(|throughflow| throughflow.stream = Some(stream));
            }
        }
    }
}
