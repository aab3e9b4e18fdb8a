//! All the water of one world.
//!
//! A tick has three passes. Each piece moves its water on and puts what leaves into transfers; each transfer is
//! poured into the piece that its course leads to, which is made if need be; then each piece takes stock. Volume
//! is only ever handed over, so it is conserved whatever the level does.

mod misses;
mod ponds;
mod pour;
mod prewarm;
mod queries;
mod tallies;
mod tick;

use slotmap::{SecondaryMap, SlotMap};
use smallvec::SmallVec;

pub(crate) use misses::Beyond;
pub use ponds::Pond;
pub use pour::MOST_PIECES;
pub use queries::FallReport;
use tallies::Tallies;
pub use tallies::{Push, Wetness};

use crate::course::{FallId, Node, Transfer};
use crate::fall::Fall;
use crate::film::Films;
use crate::index::Index;
use crate::level::Ground;
use crate::pool::Pools;
use crate::source::{Spring, Springs};
use crate::{BodyId, Bounds, Level, Losses, Source, SourceId, Streamer};

/// Where all the water has gone, in px². The other four add up to the first.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ledger {
    pub emitted: f64,
    /// In pools.
    pub stored: f64,
    /// Falling or running.
    pub in_flight: f64,
    pub absorbed: f64,
    /// Out of reach, or ended by something that does not catch it.
    pub gone: f64,
}

#[derive(Default)]
pub struct Water {
    pub(crate) springs: Springs,
    pub(crate) falls: SlotMap<FallId, Fall>,
    pub(crate) films: Films,
    pub(crate) pools: Pools,
    /// The falls that leave each body. Some may have ended.
    spouts: SecondaryMap<BodyId, SmallVec<[FallId; 2]>>,
    transfers: Vec<Transfer>,
    tallies: Tallies,
    /// What came and went in all, and in the last tick.
    total: Turnover,
    tick: Turnover,
    tick_seconds: f32,
    /// All that has been added to pools for the bodies in them. It is no water.
    displaced: f64,
    calm_seconds: f32,
    /// While it rests: the areas in which a change to the level wakes it.
    watched: Option<Index<()>>,
    revision: u64,
    is_crowded: bool,
    losses: Losses,
}

#[derive(Clone, Copy, Default)]
struct Turnover {
    emitted: f64,
    absorbed: f64,
    gone: f64,
}

/// Water that has not changed for this long is no longer simulated.
const CALM_SECONDS: f32 = 0.5;

impl Water {
    pub fn add_source(&mut self, source: Source) -> SourceId {
        self.wake();
        self.springs.insert(Spring::new(source))
    }

    pub fn set_source(&mut self, id: SourceId, source: Source) {
        if std::mem::replace(&mut self.springs[id].source, source) != source {
            self.losses.report_again();
            self.wake();
        }
    }

    /// Their water goes with them, except what other sources feed too.
    pub fn remove_sources(&mut self, ids: &[SourceId]) {
        ids.iter().for_each(|id| _ = self.springs.remove(*id));
        let is_orphan = |water: &Self, node| water.source_of(node).is_some_and(|id| !water.springs.contains_key(id));
        let mut reached = Default::default();
        for heir in self.springs.keys().collect::<Vec<_>>() {
            for node in self.downstream(self.springs[heir].link.into_iter().collect(), &mut reached) {
                if is_orphan(self, node) {
                    self.source_of_mut(node).into_iter().for_each(|source| *source = heir);
                }
            }
        }
        for node in self.nodes().filter(|node| is_orphan(self, *node)).collect::<Vec<_>>() {
            self.total.gone += match node {
                Node::Fall(id) => self.falls.remove(id).map_or(0.0, |fall| f64::from(fall.ribbon.volume())),
                Node::Film(id) => self.films.remove(id).map_or(0.0, |film| f64::from(film.volume)),
                Node::Pool(id) => self.pools.remove(id),
            };
        }
        self.pools.all.values_mut().for_each(|pool| pool.forget_leader());
        self.wake();
    }

    /// Moves the water on by one tick.
    pub fn step(&mut self, level: &mut Level, streamer: &mut dyn Streamer, seconds: f32) {
        if !(1e-5..1e3).contains(&seconds) {
            return;
        }
        level.follow_motion(seconds);
        if self.is_at_rest() && self.is_near_any(level.changes.iter().copied()) {
            self.wake();
        }
        level.changes.clear();
        if self.is_at_rest() {
            self.total.add(self.tick, f64::from(seconds / self.tick_seconds));
            return;
        }
        (self.tick, self.tick_seconds) = (Turnover::default(), seconds);
        let ground = &mut Ground { level, streamer };
        let is_steady = self.run_tick(ground, seconds);
        let Turnover { emitted, absorbed, gone } = self.tick;
        let is_calm = is_steady && (emitted - absorbed - gone).abs() <= 2e-4 * emitted;
        self.calm_seconds = if is_calm { self.calm_seconds + seconds } else { 0.0 };
        self.total.add(self.tick, 1.0);
        self.review_losses(ground, seconds);
        self.revision += 1;
    }

    /// Whether it is steady, so that a step only looks for changes nearby.
    pub fn is_at_rest(&self) -> bool {
        self.calm_seconds > CALM_SECONDS
    }

    /// Whether a body that is shown elsewhere may move any of the water in the picture.
    pub fn is_shown_elsewhere(&mut self, level: &Level) -> bool {
        if self.is_at_rest() {
            self.is_near_any(level.shifted_places())
        } else {
            level.shifted_places().next().is_some()
        }
    }

    /// Changes whenever the water does.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Whether water has been dropped, since the last call, because there were [`MOST_PIECES`].
    pub fn take_crowding(&mut self) -> bool {
        std::mem::take(&mut self.is_crowded)
    }

    pub fn ledger(&self) -> Ledger {
        let falling = self.falls.values().map(|fall| fall.ribbon.volume());
        let running = self.films.all.values().map(|film| film.volume);
        let arriving = self.pools.all.values().map(|pool| pool.intake.volume);
        let displaced: f64 = self.pools.all.values().map(|pool| pool.displaced).sum();
        Ledger {
            emitted: self.total.emitted,
            stored: self.pools.all.values().map(|pool| pool.volume).sum::<f64>() - displaced,
            in_flight: falling.chain(running).chain(arriving).map(f64::from).sum(),
            absorbed: self.total.absorbed,
            gone: self.total.gone - (self.displaced - displaced),
        }
    }

    fn wake(&mut self) {
        (self.calm_seconds, self.watched) = (0.0, None);
        self.revision += 1;
    }

    /// For water at rest.
    fn is_near_any(&mut self, places: impl Iterator<Item = Bounds>) -> bool {
        let mut places = places.filter(|place| place.min.cmple(place.max).all()).peekable();
        if places.peek().is_none() {
            return false;
        }
        let watched = self.watched.take().unwrap_or_else(|| Index::of(self.areas().map(|area| (area, ()))));
        let is_touched = places.any(|place| watched.touching(place).next().is_some());
        self.watched = Some(watched);
        is_touched
    }
}

impl Turnover {
    fn add(&mut self, other: Self, times: f64) {
        self.emitted += other.emitted * times;
        self.absorbed += other.absorbed * times;
        self.gone += other.gone * times;
    }
}
