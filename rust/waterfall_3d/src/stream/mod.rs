//! The water from one emitter, up to where it stands or ends.
//!
//! Each step, every row becomes what the row before it is after one step. A row whose upstream row is as it was, in
//! surroundings that are as they were, is as it was too. So a steady stream costs nothing.

mod misses;
mod origin;
mod parcel;
mod reports;
mod row;
mod running;
mod step;

use glam::DVec3;
use slotmap::new_key_type;
use smallvec::SmallVec;

use misses::Misses;
pub use parcel::JetImpact;
pub(crate) use parcel::{Impact, Nozzle, Parcel, Sink, StepEvents};
pub use reports::FallReport;
pub(crate) use reports::group_landings;
pub(crate) use row::Row;
pub use step::MAX_SPEED;
pub(crate) use step::{Entry, Sinks};

use crate::collision::{Change, CollisionWorld};
use crate::draw_list::DrawList;
use crate::field::FieldId;
use crate::sleep::SleepCounter;
use crate::{Aabb, BodyId, BoundingVolume, EmitterId, EmitterSettings};

/// In m³/s. Less water than this runs over the ground as parcels, and joins a field only in a hollow.
const MAX_TRICKLE: f64 = 0.005;
/// An overflow is not taken back by the water that it leaves for so many steps.
const PARTING_ROWS: usize = 5;
/// More changes than this near a stream are taken as one.
const MAX_CHANGES: usize = 96;

new_key_type! {
    pub(crate) struct StreamId;
}

/// All the standing water of a world.
pub(crate) trait Standing {
    /// `ground` is the field that takes what lands on dry ground.
    fn near(&self, bounds: Aabb, except: Option<Sink>, ground: Option<FieldId>) -> impl Sinks;
}

pub(crate) struct Stream {
    pub emitter: EmitterSettings,
    /// The emitter whose water it is.
    pub emitter_id: EmitterId,
    /// The standing water that it is the overflow of.
    pub leaves: Option<Sink>,
    /// The field that its water joins on the ground.
    pub field: FieldId,
    /// Where it starts if it leaves a field, and all the emitters of that water.
    pub nozzles: Vec<Option<Nozzle>>,
    pub feeders: SmallVec<[EmitterId; 2]>,
    has_new_nozzles: bool,
    /// Whether it was more than a trickle when it last flowed.
    has_been_full: bool,
    pub slice: usize,
    pub sleep: SleepCounter,
    pub rows: Vec<Row>,
    /// Of all rows, in the last step.
    pub events: StepEvents,
    /// The volume that left the emitter in the last step.
    pub poured: f64,
    pub misses: Misses,
    pub blocker: Option<BodyId>,
    pub draw_list: DrawList,
    /// As it was in the last step.
    followed: Option<EmitterSettings>,
    bounds: Aabb,
    changes: Vec<Aabb>,
    /// A bit for each lane of an overflow that leads back to where it came from.
    shut_lanes: u64,
    /// Where that overflow leaves.
    outlet: DVec3,
    has_new_rows: bool,
    scratch: Vec<Option<Parcel>>,
}

impl Stream {
    pub fn new(
        emitter: EmitterSettings,
        (emitter_id, field): (EmitterId, FieldId),
        leaves: Option<Sink>,
        slice: usize,
    ) -> Self {
        Self {
            emitter,
            emitter_id,
            leaves,
            field,
            nozzles: Vec::new(),
            feeders: [emitter_id].into_iter().collect(),
            has_new_nozzles: false,
            has_been_full: false,
            slice,
            sleep: SleepCounter::default(),
            rows: vec![Row::default()],
            events: StepEvents::default(),
            poured: 0.0,
            misses: Misses::default(),
            blocker: None,
            draw_list: DrawList::default(),
            followed: None,
            bounds: Aabb::new_invalid(),
            changes: Vec::new(),
            shut_lanes: 0,
            outlet: emitter.origin,
            has_new_rows: false,
            scratch: Vec::new(),
        }
    }

    pub fn is_dry(&self) -> bool {
        self.rows.iter().all(|row| row.parcels.is_empty()) && !self.has_new_rows
    }

    pub fn is_steady(&self) -> bool {
        !self.has_new_rows && !self.has_new_nozzles && self.changes.is_empty() && self.followed == Some(self.emitter)
    }

    pub fn is_from_field(&self) -> bool {
        matches!(self.leaves, Some(Sink::Field(_)))
    }

    /// Returns the m³ that its next step pours less than they give, as it keeps those that differ by rounding.
    pub fn set_nozzles(&mut self, nozzles: Vec<Option<Nozzle>>) -> f64 {
        let is_like = |(old, new): (&Option<Nozzle>, &Option<Nozzle>)| {
            old.zip(*new).map_or(old == new, |(old, new)| old.is_like(&new))
        };
        if nozzles.len() == self.nozzles.len() && self.nozzles.iter().zip(&nozzles).all(is_like) {
            let flow = |nozzles: &[Option<Nozzle>]| nozzles.iter().flatten().map(|nozzle| nozzle.flow).sum::<f64>();
            return (flow(&nozzles) - flow(&self.nozzles)) * crate::FIXED_DT;
        }
        (self.nozzles, self.has_new_nozzles) = (nozzles, true);
        0.0
    }

    /// Has its water join another field from now on.
    pub fn set_field(&mut self, field: FieldId) {
        (self.field, self.followed) = (field, None);
    }

    /// Notes that standing water has changed within a box.
    pub fn note_water(&mut self, bounds: &Aabb) {
        if bounds.intersects(&self.bounds) {
            self.changes.push(*bounds);
        }
    }

    pub fn disturb(&mut self, change: &Change) {
        if !change.bounds.intersects(&self.bounds) {
            return;
        }
        self.misses.is_outdated = true;
        if change.layers & self.emitter.settings.mask == 0 {
            return;
        }
        let is_full = self.changes.len() >= MAX_CHANGES;
        // A body that moves tells of nearly the same region in each time slice.
        let is_alike = |known: &&mut Aabb| {
            is_full
                || (known.mins.abs_diff_eq(change.bounds.mins, 0.3) && known.maxs.abs_diff_eq(change.bounds.maxs, 0.3))
        };
        match self.changes.iter_mut().find(is_alike) {
            Some(known) => *known = known.merged(&change.bounds),
            None => self.changes.push(change.bounds),
        }
    }

    /// Returns whether anything is different from the step before.
    pub fn step(&mut self, world: &CollisionWorld, standing: &impl Standing) -> bool {
        if self.is_steady() {
            return false;
        }
        let before = self.followed.replace(self.emitter);
        let has_new_rules =
            before.is_none_or(|old| (old.settings, old.span) != (self.emitter.settings, self.emitter.span));
        if self.rows.last().is_some_and(|row| row.live().next().is_some()) {
            self.rows.push(Row::default());
        }
        let is_disturbed = |row: &Row| self.changes.iter().any(|change| change.intersects(&row.bounds));
        let mut has_stepped = false;
        let is_from_field = self.is_from_field();
        let ground = (is_from_field || self.emitter.flow >= MAX_TRICKLE || self.has_been_full).then_some(self.field);
        self.has_been_full = ground.is_some() && self.emitter.flow == 0.0 || self.emitter.flow >= MAX_TRICKLE;
        for index in (1..self.rows.len()).rev() {
            let [upstream, row] = &mut self.rows[index - 1..=index] else { continue };
            row.is_new = false;
            if has_new_rules || upstream.is_new || is_disturbed(row) {
                let bounds = upstream.reach(&self.emitter, world);
                let sinks =
                    standing.near(bounds, self.leaves.filter(|_| index <= PARTING_ROWS && !is_from_field), ground);
                row.follow(upstream, (bounds, !is_from_field), (&self.emitter, world, &sinks), &mut self.scratch);
                has_stepped = true;
            }
        }
        self.rows[0].is_new = false;
        if std::mem::take(&mut self.has_new_nozzles) {
            self.rows[0].pour_from(&self.nozzles, &mut self.scratch);
            has_stepped = true;
        } else if !is_from_field && (before != Some(self.emitter) || is_disturbed(&self.rows[0])) {
            self.blocker = self.rows[0].pour(&self.emitter, self.shut_lanes, world, &mut self.scratch);
            has_stepped = true;
        }
        self.changes.clear();
        self.has_new_rows = self.rows.iter().any(|row| row.is_new);
        while self.rows.len() > 1 && self.rows.last().is_some_and(|row| row.parcels.is_empty()) {
            self.rows.pop();
        }
        self.sum_up();
        self.misses.is_outdated |= has_stepped;
        has_stepped
    }

    pub fn leave_by(&mut self, outlet: DVec3) {
        if outlet.distance(self.outlet) > 0.05 {
            (self.outlet, self.shut_lanes) = (outlet, 0);
        }
    }

    /// Returns false if it is the last one open.
    pub fn shut_lane(&mut self, lane: usize) -> bool {
        let mut open = self.rows[0].parcels.iter().enumerate().filter(|(_, parcel)| parcel.is_some());
        let has_other = open.any(|(other, _)| other != lane && self.shut_lanes >> other & 1 == 0);
        if has_other && self.shut_lanes >> lane & 1 == 0 {
            self.shut_lanes |= 1 << lane;
            self.changes.push(Aabb::from_half_extents(self.emitter.origin, DVec3::ZERO));
        }
        has_other
    }

    pub fn update_draw_list(&mut self, world: &CollisionWorld) {
        let nozzles = self.is_from_field().then_some(&self.nozzles[..]);
        self.draw_list.update(&self.rows, &self.events.impacts, (&self.emitter, nozzles), world);
    }

    fn sum_up(&mut self) {
        self.events.clear();
        self.rows.iter().for_each(|row| self.events.add(&row.events));
        self.poured = self.rows[0].events.in_flight;
        self.bounds = self.rows.iter().fold(Aabb::new_invalid(), |bounds, row| bounds.merged(&row.bounds));
    }
}
