//! The water from one source, up to where it stands or ends.
//!
//! Each beat, every row becomes what the row before it is after one step. A row whose upstream row is as it was, in
//! surroundings that are as they were, is as it was too. So a steady stream costs nothing.

mod misses;
mod parcel;
mod reports;
mod row;
mod running;
mod step;

use glam::DVec3;
use slotmap::new_key_type;

use misses::Misses;
pub use parcel::Push;
pub(crate) use parcel::{Events, Impact, Parcel, Sink};
pub use reports::FallReport;
pub(crate) use row::Row;
pub(crate) use step::Sinks;
pub use step::TOP_SPEED;

use crate::level::{Change, Level};
use crate::picture::StreamPicture;
use crate::{BodyId, Bounds, Source, SourceId};

/// Water that is still on its way after so many beats is gone.
pub(crate) const MOST_ROWS: usize = 900;
/// An overflow is not taken back by the water that it leaves for so many beats.
const PARTING_ROWS: usize = 5;
/// More changes than this near a stream are taken as one.
const MOST_CHANGES: usize = 96;

new_key_type! {
    pub(crate) struct StreamId;
}

/// All the standing water of a world.
pub(crate) trait Standing {
    fn near(&self, bounds: Bounds, except: Option<Sink>) -> impl Sinks;
}

pub(crate) struct Stream {
    pub source: Source,
    /// The source whose water it is.
    pub root: SourceId,
    /// The standing water that it is the overflow of.
    pub leaves: Option<Sink>,
    pub turn: usize,
    pub rows: Vec<Row>,
    /// Of all rows, in the last beat.
    pub events: Events,
    /// The volume that left the source in the last beat.
    pub poured: f64,
    /// The volume that was dropped in the last beat, having had its [`MOST_ROWS`].
    pub overdue: f64,
    pub misses: Misses,
    pub blocker: Option<BodyId>,
    pub picture: StreamPicture,
    /// As it was in the last beat.
    followed: Option<Source>,
    bounds: Bounds,
    changes: Vec<Bounds>,
    /// A bit for each lane of an overflow that leads back to where it came from.
    shut_lanes: u64,
    /// Where that overflow leaves.
    outlet: DVec3,
    has_new_rows: bool,
    scratch: Vec<Option<Parcel>>,
}

impl Stream {
    pub fn new(source: Source, root: SourceId, leaves: Option<Sink>, turn: usize) -> Self {
        Self {
            source,
            root,
            leaves,
            turn,
            rows: vec![Row::default()],
            events: Events::default(),
            poured: 0.0,
            overdue: 0.0,
            misses: Misses::default(),
            blocker: None,
            picture: StreamPicture::default(),
            followed: None,
            bounds: Bounds::EMPTY,
            changes: Vec::new(),
            shut_lanes: 0,
            outlet: source.origin,
            has_new_rows: false,
            scratch: Vec::new(),
        }
    }

    pub fn is_dry(&self) -> bool {
        self.rows.iter().all(|row| row.parcels.is_empty()) && !self.has_new_rows
    }

    pub fn is_steady(&self) -> bool {
        !self.has_new_rows && self.changes.is_empty() && self.followed == Some(self.source)
    }

    pub fn disturb(&mut self, change: &Change) {
        if !change.bounds.meets(&self.bounds) {
            return;
        }
        self.misses.is_outdated = true;
        if change.layers & self.source.pouring.mask == 0 {
            return;
        }
        let is_full = self.changes.len() >= MOST_CHANGES;
        // A body that moves tells of nearly the same region in each turn.
        let is_alike = |known: &&mut Bounds| {
            is_full || (known.min.abs_diff_eq(change.bounds.min, 0.3) && known.max.abs_diff_eq(change.bounds.max, 0.3))
        };
        match self.changes.iter_mut().find(is_alike) {
            Some(known) => *known = known.join(change.bounds),
            None => self.changes.push(change.bounds),
        }
    }

    /// Returns whether anything is different from the beat before.
    pub fn beat(&mut self, level: &Level, standing: &impl Standing) -> bool {
        if self.is_steady() {
            return false;
        }
        let before = self.followed.replace(self.source);
        let has_new_rules = before.is_none_or(|old| (old.pouring, old.span) != (self.source.pouring, self.source.span));
        if self.rows.len() < MOST_ROWS && self.rows.last().is_some_and(|row| row.live().next().is_some()) {
            self.rows.push(Row::default());
        }
        let is_disturbed = |row: &Row| self.changes.iter().any(|change| change.meets(&row.bounds));
        let mut has_stepped = false;
        self.overdue = self.rows.get(MOST_ROWS - 1).map_or(0.0, |row| row.events.in_flight);
        for index in (1..self.rows.len()).rev() {
            let [upstream, row] = &mut self.rows[index - 1..=index] else { continue };
            row.is_new = false;
            if has_new_rules || upstream.is_new || is_disturbed(row) {
                let bounds = upstream.reach(&self.source, level);
                let sinks = standing.near(bounds, self.leaves.filter(|_| index <= PARTING_ROWS));
                row.follow(upstream, bounds, (&self.source, level, &sinks), &mut self.scratch);
                has_stepped = true;
            }
        }
        self.rows[0].is_new = false;
        if before != Some(self.source) || is_disturbed(&self.rows[0]) {
            self.blocker = self.rows[0].pour(&self.source, self.shut_lanes, level, &mut self.scratch);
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
            self.changes.push(Bounds::around(self.source.origin, DVec3::ZERO));
        }
        has_other
    }

    pub fn update_picture(&mut self, level: &Level) {
        self.picture.update(&self.rows, &self.events.impacts, &self.source, level);
    }

    fn sum_up(&mut self) {
        self.events.clear();
        self.rows.iter().for_each(|row| self.events.add(&row.events));
        self.events.gone += self.overdue;
        self.poured = self.rows[0].events.in_flight;
        self.bounds = self.rows.iter().fold(Bounds::EMPTY, |bounds, row| bounds.join(row.bounds));
    }
}
