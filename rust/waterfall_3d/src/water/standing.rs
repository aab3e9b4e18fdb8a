//! Fields, pools and lakes: what streams end in, and what runs over into new ones.

use std::sync::RwLockReadGuard;

use glam::DVec3;
use rustc_hash::FxHashMap;
use slotmap::SlotMap;
use smallvec::SmallVec;

use super::saved_pool::SavedPool;
use crate::collision::CollisionWorld;
use crate::field::{Field, FieldId, SharedField};
use crate::lagoons::Lagoons;
use crate::lake::LakeBed;
use crate::pool::{Pool, PoolId};
use crate::sleep::SleepCounter;
use crate::stream::{Entry, Sink, Sinks, Standing, StreamId};
use crate::{Aabb, BoundingVolume, EmitterId, Lake, Rim, SKIN};

/// What a full lake is given runs over in the course of so many steps, so that gulps leave as a stream.
const SPILLING_STEPS: usize = 15;

/// An empty lake takes the water that comes this near to the bottom of its basin.
const MIN_DEPTH: f64 = 0.03;

pub struct FieldEntry {
    pub field: SharedField,
    /// Where two meet, the one with the lower rank takes the water: the coarser, or else the older.
    pub rank: (i32, u64),
    pub bounds: Aabb,
    /// The time slice in which it hands its water on, and how often it has.
    pub slice: usize,
    pub steps: u32,
    /// The revision of the field whose contacts are known.
    pub counted: u64,
}

/// What comes into some standing water, and the stream that leaves it.
#[derive(Default)]
pub struct Throughflow {
    /// Since its last step.
    pub inflow: f64,
    /// In its last step.
    pub outflow: f64,
    pub stream: Option<StreamId>,
    /// The emitter that gave it the most, when it was last given any.
    pub feeder: EmitterId,
    /// Where that water entered, and its flow.
    pub inlet: (DVec3, f64),
    /// What each emitter has given since its last step, and where.
    inflows: SmallVec<[(EmitterId, f64, DVec3); 2]>,
    pub slice: usize,
    pub sleep: SleepCounter,
}

pub struct LakeState {
    pub lake: Box<dyn Lake>,
    pub bounds: Aabb,
    /// `None` if it does not fill.
    pub rim: Option<Rim>,
    /// In m³ of its box: what is empty, and what has been filled since it was last asked.
    pub room: f64,
    pub gain: f64,
    /// What is to run over in each of the coming steps.
    pub due: [f64; SPILLING_STEPS],
    /// The ground in it, and the steps until that is measured again after a change.
    pub bed: Option<LakeBed>,
    pub is_disturbed: bool,
    pub steps_to_wait: u8,
    pub lagoons: Lagoons,
}

#[derive(Default)]
pub struct StandingWater {
    pub fields: SlotMap<FieldId, FieldEntry>,
    pub pools: SlotMap<PoolId, (Pool, Throughflow)>,
    pub lakes: FxHashMap<u64, (LakeState, Throughflow)>,
    pub orphans: Vec<Orphan>,
}

/// Water that waits for its floor. Meanwhile it is not in the world.
pub struct Orphan {
    pub feeder: EmitterId,
    pub pool: SavedPool,
    pub time_left: f64,
    /// The world's count of reshapings at the last try.
    pub tried_at: Option<u64>,
}

struct Near<'a> {
    pools: SmallVec<[(PoolId, &'a Pool); 2]>,
    lakes: SmallVec<[(u64, &'a LakeState); 2]>,
    /// In the order in which they take water.
    fields: SmallVec<[(FieldId, RwLockReadGuard<'a, Field>); 2]>,
    ground: Option<FieldId>,
    /// Whether the box that was asked for is near any cell.
    has_cells: bool,
}

impl Throughflow {
    pub fn translate(&mut self, offset: DVec3) {
        self.inlet.0 += offset;
        self.inflows.iter_mut().for_each(|(.., point)| *point += offset);
    }

    pub fn new(feeder: EmitterId, slice: usize) -> Self {
        Self { feeder, slice, ..Self::default() }
    }

    fn receive(&mut self, emitter_id: EmitterId, volume: f64, point: DVec3) {
        self.inflow += volume;
        match self.inflows.iter_mut().find(|inflow| inflow.0 == emitter_id) {
            Some(inflow) => {
                *inflow = (emitter_id, inflow.1 + volume, inflow.2.lerp(point, volume / (inflow.1 + volume)))
            }
            None => self.inflows.push((emitter_id, volume, point)),
        }
    }

    /// Ends a step, and returns its inflow.
    pub fn take_inflow(&mut self) -> f64 {
        let largest = self.inflows.drain(..).max_by(|one, other| one.1.total_cmp(&other.1));
        (self.feeder, self.inlet) = largest
            .map_or((self.feeder, (self.inlet.0, 0.0)), |(emitter_id, volume, point)| {
                (emitter_id, (point, volume / crate::FIXED_DT))
            });
        std::mem::take(&mut self.inflow)
    }

    /// Rounding must not make a steady overflow look new.
    pub fn release(&mut self, volume: f64) -> f64 {
        if (volume - self.outflow).abs() > 1e-8 * self.outflow {
            self.outflow = if volume < 1e-10 { 0.0 } else { volume };
        }
        self.outflow
    }
}

impl LakeState {
    pub fn new(lake: Box<dyn Lake>, rim: Option<Rim>) -> Self {
        let (mut bounds, due) = (lake.bounds(), [0.0; SPILLING_STEPS]);
        bounds.maxs.y = rim.map_or(bounds.maxs.y, |rim| rim.center.y);
        let (room, lagoons) = (f64::INFINITY, Lagoons::default());
        Self { lake, bounds, rim, room, gain: 0.0, due, bed: None, is_disturbed: true, steps_to_wait: 0, lagoons }
    }

    /// The height of its surface, if a point is under that.
    pub fn surface_above(&self, point: DVec3) -> Option<f64> {
        let surface = self.bounds.contains_local_point(point).then(|| self.lake.surface_over(point))??;
        let lowest = self.bed.as_ref().map_or(surface, |bed| bed.basin.bottom().y + MIN_DEPTH);
        Some(surface.max(lowest)).filter(|surface| point.y <= *surface && !self.lagoons.contains(point))
    }

    /// The m³ that its basin can still take.
    pub fn room_in_basin(&self) -> f64 {
        let (Some(rim), Some(bed)) = (self.rim, &self.bed) else { return f64::INFINITY };
        let level = rim.center.y - self.room / rim.size.element_product();
        if level > bed.limit - 1e-5 { 0.0 } else { bed.basin.volume_at(bed.limit) - bed.basin.volume_at(level) }
    }

    /// Raises it by as much of a volume as its basin has room for.
    pub fn fill(&mut self, volume: f64) {
        let (Some(rim), Some(bed)) = (self.rim, &self.bed) else { return };
        let area = rim.size.element_product();
        let level = rim.center.y - self.room / area;
        let risen = bed.basin.level_of(bed.basin.volume_at(level) + volume).min(bed.limit);
        let gain = if volume > 0.0 { (risen - level).max(0.0) * area } else { 0.0 };
        (self.room, self.gain) = (self.room - gain, self.gain + gain);
    }

    /// Takes what there was no room for in a step, and returns what runs over in it.
    pub fn spill(&mut self, excess: f64) -> f64 {
        let weight = |step: usize| (step + 1).min(SPILLING_STEPS - step) as f64;
        let total: f64 = (0..SPILLING_STEPS).map(weight).sum();
        self.due.iter_mut().enumerate().for_each(|(step, due)| *due += excess * weight(step) / total);
        self.due.rotate_left(1);
        std::mem::take(&mut self.due[SPILLING_STEPS - 1])
    }
}

impl StandingWater {
    /// A lake that fills takes the water that stalls in it, even while its own level is under the ground.
    pub fn lake_that_gathers(&self, point: DVec3) -> Option<Sink> {
        let gathers = |lake: &LakeState| {
            lake.rim.is_some_and(|rim| point.y < rim.center.y && point.y > lake.bounds.mins.y)
                && lake.lake.surface_over(point).is_some()
        };
        self.lakes.iter().find(|(_, entry)| gathers(&entry.0)).map(|(key, _)| Sink::Lake(*key))
    }

    /// Gives water to a pool or a lake. Returns false if there is none.
    pub fn receive(&mut self, sink: Sink, emitter_id: EmitterId, volume: f64, point: DVec3) -> bool {
        if let Sink::Lake(key) = sink
            && let Some((lake, _)) = self.lakes.get_mut(&key).filter(|(lake, _)| lake.rim.is_none())
        {
            lake.lagoons.note_arrival(point, &lake.bounds);
        }
        self.throughflow(sink).map(|throughflow| throughflow.receive(emitter_id, volume, point)).is_some()
    }

    pub fn throughflow(&mut self, sink: Sink) -> Option<&mut Throughflow> {
        match sink {
            Sink::Pool(pool) => self.pools.get_mut(pool).map(|entry| &mut entry.1),
            Sink::Lake(key) => self.lakes.get_mut(&key).map(|entry| &mut entry.1),
            Sink::Field(_) => None,
        }
    }
}

impl Standing for StandingWater {
    fn near(&self, bounds: Aabb, except: Option<Sink>, ground: Option<FieldId>) -> impl Sinks {
        let mut fields: SmallVec<[_; 2]> =
            self.fields.iter().filter(|(id, it)| ground == Some(*id) || it.bounds.intersects(&bounds)).collect();
        fields.sort_by_key(|(_, entry)| entry.rank);
        let pools = self.pools.iter().map(|(id, entry)| (id, &entry.0));
        let lakes = self.lakes.iter().map(|(key, entry)| (*key, &entry.0));
        let fields: SmallVec<[_; 2]> = fields.into_iter().map(|(id, entry)| (id, entry.field.read())).collect();
        Near {
            has_cells: fields.iter().any(|(_, field)| field.has_cells_in(&bounds)),
            fields,
            ground,
            pools: pools
                .filter(|(id, pool)| pool.bounds().intersects(&bounds) && except != Some(Sink::Pool(*id)))
                .collect(),
            lakes: lakes
                .filter(|(key, lake)| lake.bounds.intersects(&bounds) && except != Some(Sink::Lake(*key)))
                .collect(),
        }
    }
}

impl Sinks for Near<'_> {
    fn over(&self, point: DVec3, brink: f64) -> Option<Entry> {
        let entry = |sink, surface| Entry { sink, surface, bed: None, depth: f64::INFINITY };
        let in_lake = |(key, lake): &(u64, &LakeState)| Some(entry(Sink::Lake(*key), lake.surface_above(point)?));
        let in_pool =
            |(id, pool): &(PoolId, &Pool)| pool.holds(point).then(|| entry(Sink::Pool(*id), pool.known_level));
        let in_field = |(id, field): &(FieldId, RwLockReadGuard<Field>)| {
            let sample = field.sample(point).filter(|sample| point.y <= sample.surface && sample.floor < brink)?;
            Some(Entry {
                sink: Sink::Field(*id),
                surface: sample.surface,
                bed: field.bed(&sample),
                depth: sample.surface - sample.floor,
            })
        };
        let standing = self.lakes.iter().find_map(in_lake).or_else(|| self.pools.iter().find_map(in_pool));
        standing.or_else(|| self.fields.iter().take_while(|_| self.has_cells).find_map(in_field))
    }

    fn pierced(&self, from: DVec3, to: DVec3) -> Option<Entry> {
        self.lakes.iter().find_map(|(_, known)| {
            let surface = known.lake.surface_over(from).filter(|surface| (to.y..from.y).contains(surface))?;
            self.over(from.lerp(to, (from.y - surface) / (from.y - to.y)) - DVec3::Y * SKIN / 4.0, f64::MIN)
        })
    }

    fn ground(&self, point: DVec3, world: &CollisionWorld) -> Option<(Sink, DVec3)> {
        let (id, field) = self.fields.iter().find(|(id, _)| Some(*id) == self.ground)?;
        field.footing(point, world).map(|(foot, _)| (Sink::Field(*id), foot))
    }
}
