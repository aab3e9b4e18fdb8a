//! All the water of one world.

mod drawing;
mod fields;
pub(crate) mod pools;
mod prewarm;
mod queries;
pub(crate) mod saved_pool;
mod saving;
pub(crate) mod scripts;
mod standing;
mod steps;
mod wetness;

use setpiece_water::WorkerPool;
use setpiece_waterfall::LossTracker;
use slotmap::SlotMap;

use standing::{LakeState, StandingWater, Throughflow};
pub use wetness::Wetness;
use wetness::WetnessTracker;

use crate::collision::{Change, CollisionWorld};
use crate::field::{CellId, FieldId};
use crate::patch::PatchSlots;
use crate::stream::{Sink, Stream, StreamId};
use crate::{
    Aabb, BodyId, BoundingVolume, DRAW_LAYERS, EmitterId, EmitterSettings, FIXED_DT, Lake, Loss, LossCause, LossSite,
    Rim, TIME_SLICES, VolumeBalance,
};

const SLICE_DT: f64 = FIXED_DT / TIME_SLICES as f64;
/// The longest time that one call of [`FlowNetwork::step`] covers, in seconds. The rest is dropped.
pub const MAX_DT: f64 = 16.0 * SLICE_DT;

/// All the water of one world: emitters, and the streams, fields and pools that they feed.
#[derive(Default)]
pub struct FlowNetwork {
    /// Each emitter's own stream.
    emitters: SlotMap<EmitterId, StreamId>,
    streams: SlotMap<StreamId, Stream>,
    standing: StandingWater,
    wetness: WetnessTracker,
    /// Only `emitted`, `absorbed` and `gone` are kept here.
    balance: VolumeBalance,
    losses: LossTracker,
    slice: usize,
    /// The time slice that was last given to a stream or a pool.
    next_slice: usize,
    /// The seconds since the last time slice.
    spare_seconds: f64,
    /// The emitters that are being brought to their steady state.
    warming: Vec<EmitterId>,
    /// Those of them whose pools stay as they are.
    restored: Vec<EmitterId>,
    /// The cells in which water has landed in this step of a prewarm, each with its emitter's flow.
    landings: Vec<(FieldId, CellId, f64)>,
    /// How many fields have been made.
    field_count: u64,
    workers: WorkerPool,
    patch_slots: PatchSlots,
    has_new_patches: bool,
    /// Whether a body that wades has moved since it was last tested against the fields.
    have_waders_moved: bool,
    is_wetness_stale: bool,
    has_new_sleepers: bool,
    revision: u64,
    changed_layers: [bool; DRAW_LAYERS],
}

impl FlowNetwork {
    /// One that steps its fields on these threads. The result is the same with any.
    pub fn with_workers(workers: WorkerPool) -> Self {
        Self { workers, ..Self::default() }
    }

    /// Adds an emitter, whose water starts to flow in its next step.
    pub fn add_emitter(&mut self, emitter: EmitterSettings) -> EmitterId {
        let (slice, field) = (self.assign_slice(), self.field_for(emitter.cell_size(), &emitter.settings));
        self.emitters.insert_with_key(|id| self.streams.insert(Stream::new(emitter, (id, field), None, slice)))
    }

    /// Changes an emitter. If it is as it was, steady water stays so.
    pub fn set_emitter(&mut self, id: EmitterId, emitter: EmitterSettings) {
        if let Some(&stream) = self.emitters.get(id) {
            if self.streams[stream].emitter.settings != emitter.settings {
                self.losses.report_again();
            }
            let old = std::mem::replace(&mut self.streams[stream].emitter, emitter);
            self.follow_emitter(id, &old);
        }
    }

    /// Gives every emitter this gravity, in m/s² and above zero.
    pub fn set_gravity(&mut self, gravity: f64) {
        self.streams.values_mut().for_each(|stream| stream.emitter.settings.gravity = gravity);
        for entry in self.standing.fields.values() {
            let mut field = entry.field.write();
            let rules = field.rules;
            field.set_rules(rules, gravity);
        }
    }

    /// Removes an emitter with its water.
    pub fn remove_emitter(&mut self, id: EmitterId, world: &mut CollisionWorld) {
        self.emitters.remove(id);
        let pools = self.standing.pools.iter().filter(|(_, entry)| entry.1.feeder == id);
        for pool in pools.map(|(pool, _)| pool).collect::<Vec<_>>() {
            self.remove_pool(pool, world);
        }
        for entry in self.standing.fields.values() {
            entry.field.write().remove_feeder(id);
        }
        self.streams.retain(|_, stream| {
            stream.feeders.retain(|feeder| *feeder != id);
            if stream.is_from_field() {
                stream.emitter_id = stream.feeders.first().copied().unwrap_or(id);
            }
            self.balance.gone += if stream.emitter_id == id { stream.events.in_flight } else { 0.0 };
            stream.emitter_id != id
        });
        self.tidy_fields(world);
        self.note_new_sleepers();
        self.note_change();
    }

    /// Adds a lake, or tells that it has changed. One with a `rim` fills and runs over.
    pub fn set_lake(&mut self, key: u64, lake: Box<dyn Lake>, rim: Option<Rim>, world: &mut CollisionWorld) {
        let (mut new, slice) = (LakeState::new(lake, rim), self.assign_slice());
        let mut throughflow = Throughflow::new(EmitterId::default(), slice);
        if let Some((old, old_throughflow)) = self.standing.lakes.remove(&key) {
            self.note_lake(world, old.bounds);
            if old.rim == rim {
                (new.room, new.bed, new.is_disturbed) = (old.room, old.bed, old.is_disturbed);
            }
            if rim.is_none() {
                new.lagoons = old.lagoons;
                new.lagoons.disturb(&old.bounds.merged(&new.bounds));
            }
            (new.gain, new.due, throughflow) = (old.gain, old.due, old_throughflow);
        }
        self.note_lake(world, new.bounds);
        self.standing.lakes.insert(key, (new, throughflow));
    }

    /// Takes a lake away, so that water passes where it was.
    pub fn remove_lake(&mut self, key: u64, world: &mut CollisionWorld) {
        if let Some((lake, _)) = self.standing.lakes.remove(&key) {
            self.note_lake(world, lake.bounds);
        }
    }

    /// Has the water that ends within a box find its way anew.
    fn note_lake(&mut self, world: &mut CollisionWorld, bounds: Aabb) {
        invalidate(world, bounds);
        self.standing.fields.values().for_each(|entry| entry.field.write().note_other_water(&bounds));
    }

    /// Says how many m³ of the box of a lake with a rim are empty.
    pub fn set_room(&mut self, key: u64, room: f64) {
        self.standing.lakes.get_mut(&key).into_iter().for_each(|(lake, _)| lake.room = room);
    }

    /// The m³ of its box that a lake with a rim has filled since the last call. Ground in the box makes that more than it took.
    pub fn take_gain(&mut self, key: u64) -> f64 {
        self.standing.lakes.get_mut(&key).map_or(0.0, |(lake, _)| std::mem::take(&mut lake.gain))
    }

    /// Moves the water on by `dt` seconds, up to [`MAX_DT`].
    pub fn step(&mut self, world: &mut CollisionWorld, dt: f64) {
        self.spare_seconds = (self.spare_seconds + dt).min(MAX_DT);
        // A tick of the engine's is a sixtieth only to within rounding.
        while self.spare_seconds > 0.999 * SLICE_DT {
            self.spare_seconds -= SLICE_DT;
            world.begin_slice();
            self.place_orphans(world, SLICE_DT);
            self.step_slice(world);
            if self.losses.advance(SLICE_DT) {
                self.note_masked_in_fields(world);
                let flow =
                    |emitter_id| self.emitters.get(emitter_id).map_or(0.0, |&own| self.streams[own].emitter.flow);
                self.losses.end_period(flow, |_| false);
            }
        }
        self.count(world, dt);
    }

    /// For when colliders have been added along [`Self::ground_rays`].
    pub fn look_for_misses_again(&mut self) {
        self.streams.values_mut().for_each(|stream| stream.misses.is_outdated = true);
    }

    /// The lasting losses, if they have changed since the last call.
    pub fn take_losses(&mut self) -> Option<&[Loss]> {
        self.losses.take_changes()
    }

    /// The bodies that have become wet or dry since the last call.
    pub fn take_toggled(&mut self) -> Vec<BodyId> {
        std::mem::take(&mut self.wetness.toggled)
    }

    fn count(&mut self, world: &CollisionWorld, dt: f64) {
        for is_asleep in [true, false] {
            if std::mem::take(if is_asleep { &mut self.has_new_sleepers } else { &mut self.is_wetness_stale }) {
                let pools = self.standing.pools.values().filter(|(_, flow)| flow.sleep.is_asleep() == is_asleep);
                let streams = self.streams.values().filter(|stream| stream.sleep.is_asleep() == is_asleep);
                self.wetness.count(is_asleep, streams, pools.map(|(pool, _)| pool));
                if !is_asleep {
                    // A pool's volume can change while it looks the same.
                    for (pool, flow) in self.standing.pools.values() {
                        let density = self.emitter(flow.feeder).map_or(0.0, |emitter| emitter.settings.density);
                        self.wetness.add_weight(pool, density, world);
                    }
                    self.count_fields(world);
                }
            }
        }
        self.wetness.dry(dt);
    }

    fn emitter(&self, emitter_id: EmitterId) -> Option<EmitterSettings> {
        Some(self.streams.get(*self.emitters.get(emitter_id)?)?.emitter)
    }

    fn assign_slice(&mut self) -> usize {
        self.next_slice = (self.next_slice + 1) % TIME_SLICES;
        self.next_slice
    }

    fn note_change(&mut self) {
        self.is_wetness_stale = true;
        self.changed_layers[..TIME_SLICES].fill(true);
        self.note_redraw();
    }

    /// For when water has gone to sleep or woken, or sleeping water is removed.
    fn note_new_sleepers(&mut self) {
        self.has_new_sleepers = true;
        self.is_wetness_stale = true;
        self.changed_layers.fill(true);
    }

    /// Of the water whose time slice it is.
    fn note_redraw(&mut self) {
        self.changed_layers[self.slice] = true;
        self.revision += 1;
    }

    /// Notes why some water is gone. What happens on the way to the steady state does not count.
    fn note_loss(&mut self, emitter: EmitterId, cause: LossCause, site: Option<LossSite>, volume: f64) {
        if self.warming.is_empty() {
            self.losses.add(Loss { emitter, cause, site }, volume);
        }
    }

    fn note_no_room(&mut self, emitter: EmitterId, sink: Sink, volume: f64) {
        if volume > 0.0 {
            let site = if let Sink::Lake(key) = sink {
                Some(LossSite::Lake(key))
            } else {
                self.holder(sink).map(LossSite::Body)
            };
            self.note_loss(emitter, LossCause::NoRoom, site, volume);
        }
    }

    fn holder(&self, sink: Sink) -> Option<BodyId> {
        Some(self.standing.pools.get(sink.pool()?)?.0.holder)
    }
}

/// Has the streams in a region find their way anew.
fn invalidate(world: &mut CollisionWorld, bounds: Aabb) {
    world.changes.push(Change { bounds, layers: u32::MAX, wader: Some(BodyId::default()), is_fixed: false });
}
