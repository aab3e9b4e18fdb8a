//! All the water of one world.

mod answers;
mod beats;
mod standing;
mod tally;

use setpiece_waterfall::Losses;
use slotmap::SlotMap;

use standing::{KnownLake, Passage, StandingWater};
use tally::Tally;
pub use tally::Wetness;

use crate::level::{Change, Level};
use crate::stream::{MOST_ROWS, Sink, Stream, StreamId};
use crate::{BEAT, BodyId, Bounds, Cause, Lake, Ledger, Loss, Rim, Site, Source, SourceId, TURNS};

const TURN_SECONDS: f64 = BEAT / TURNS as f64;
/// In seconds. Of a longer step, the rest is dropped.
pub const MAX_STEP: f64 = 16.0 * TURN_SECONDS;
/// For each source. Water that has not settled by then goes on doing so in the game.
const MOST_WARMING_CASTS: u64 = 1_000_000;

#[derive(Default)]
pub struct Water {
    /// Each source's own stream.
    springs: SlotMap<SourceId, StreamId>,
    streams: SlotMap<StreamId, Stream>,
    standing: StandingWater,
    tally: Tally,
    /// Only `emitted`, `absorbed` and `gone` are kept here.
    ledger: Ledger,
    losses: Losses,
    turn: usize,
    /// Deals out the turns.
    next_turn: usize,
    /// The seconds since the last turn.
    spare_seconds: f64,
    /// The sources that are being brought to their steady state.
    warming: Vec<SourceId>,
    /// Whether a pool has been surveyed in this turn.
    has_surveyed: bool,
    has_new_tally: bool,
    revision: u64,
    changed_turns: [bool; TURNS],
}

impl Water {
    pub fn add_source(&mut self, source: Source) -> SourceId {
        let turn = self.deal_turn();
        self.springs.insert_with_key(|id| self.streams.insert(Stream::new(source, id, None, turn)))
    }

    pub fn set_source(&mut self, id: SourceId, source: Source) {
        if let Some(&stream) = self.springs.get(id) {
            if self.streams[stream].source.pouring != source.pouring {
                self.losses.report_again();
            }
            self.streams[stream].source = source;
        }
    }

    /// Its water goes with it.
    pub fn remove_source(&mut self, id: SourceId, level: &mut Level) {
        self.springs.remove(id);
        let pools = self.standing.pools.iter().filter(|(_, entry)| entry.1.feeder == id);
        for pool in pools.map(|(pool, _)| pool).collect::<Vec<_>>() {
            self.remove_pool(pool, level);
        }
        self.streams.retain(|_, stream| {
            self.ledger.gone += if stream.root == id { stream.events.in_flight } else { 0.0 };
            stream.root != id
        });
        self.note_change();
    }

    /// Adds a lake, or tells that it has changed. One with a `rim` fills and runs over.
    pub fn set_lake(&mut self, key: u64, lake: Box<dyn Lake>, rim: Option<Rim>, level: &mut Level) {
        let (bounds, turn) = (lake.bounds(), self.deal_turn());
        let mut new = KnownLake::new(lake, rim);
        let mut passage = Passage::new(SourceId::default(), turn);
        if let Some((old, old_passage)) = self.standing.lakes.remove(&key) {
            stir(level, old.bounds);
            if old.rim == rim {
                (new.room, new.outlet) = (old.room, old.outlet);
            }
            (new.gain, new.due, passage) = (old.gain, old.due, old_passage);
        }
        stir(level, bounds);
        self.standing.lakes.insert(key, (new, passage));
    }

    pub fn remove_lake(&mut self, key: u64, level: &mut Level) {
        if let Some((lake, _)) = self.standing.lakes.remove(&key) {
            stir(level, lake.bounds);
        }
    }

    /// Says how many m³ a lake with a rim can still take.
    pub fn set_room(&mut self, key: u64, room: f64) {
        self.standing.lakes.get_mut(&key).into_iter().for_each(|(lake, _)| lake.room = room);
    }

    /// The m³ that a lake with a rim has taken since the last call.
    pub fn take_gain(&mut self, key: u64) -> f64 {
        self.standing.lakes.get_mut(&key).map_or(0.0, |(lake, _)| std::mem::take(&mut lake.gain))
    }

    pub fn step(&mut self, level: &mut Level, seconds: f64) {
        self.spare_seconds = (self.spare_seconds + seconds).min(MAX_STEP);
        // A tick of the engine's is a sixtieth only to within rounding.
        while self.spare_seconds > 0.999 * TURN_SECONDS {
            self.spare_seconds -= TURN_SECONDS;
            level.begin_turn();
            self.take_turn(level);
            if self.losses.advance(TURN_SECONDS) {
                let flow = |root| self.springs.get(root).map_or(0.0, |&own| self.streams[own].source.flow);
                self.losses.end_period(false, flow);
            }
        }
        self.count(level, seconds);
    }

    /// Brings the water of these sources to where it would be after a long time, with its pools full.
    pub fn prewarm(&mut self, sources: &[SourceId], level: &mut Level) {
        self.warming = sources.to_vec();
        (0..2 * TURNS).for_each(|_| level.begin_turn());
        let (mut quiet_beats, most_casts) = (0, level.casts() + MOST_WARMING_CASTS * sources.len() as u64);
        for _ in 0..2 * MOST_ROWS {
            let revision = self.revision;
            (0..TURNS).for_each(|_| self.take_turn(level));
            quiet_beats = if self.revision == revision { quiet_beats + 1 } else { 0 };
            if quiet_beats > 2 || level.casts() > most_casts {
                break;
            }
        }
        self.warming.clear();
        for stream in self.streams.values_mut().filter(|stream| sources.contains(&stream.root)) {
            stream.update_picture(level);
            stream.picture.cut();
        }
        self.count(level, 0.0);
    }

    /// See [`Losses::take_changes`].
    pub fn take_losses(&mut self) -> Option<&[Loss]> {
        self.losses.take_changes()
    }

    /// The bodies that have become wet or dry since the last call.
    pub fn take_toggled(&mut self) -> Vec<BodyId> {
        std::mem::take(&mut self.tally.toggled)
    }

    fn count(&mut self, level: &Level, seconds: f64) {
        if std::mem::take(&mut self.has_new_tally) {
            let density = |root| self.source(root).map_or(0.0, |source| source.pouring.density);
            let pools: Vec<_> =
                self.standing.pools.values().map(|(pool, passage)| (pool, density(passage.feeder))).collect();
            self.tally.count(self.streams.values(), &pools, level);
        }
        self.tally.dry(seconds);
    }

    fn source(&self, root: SourceId) -> Option<Source> {
        Some(self.streams.get(*self.springs.get(root)?)?.source)
    }

    fn deal_turn(&mut self) -> usize {
        self.next_turn = (self.next_turn + 1) % TURNS;
        self.next_turn
    }

    fn note_change(&mut self) {
        (self.has_new_tally, self.changed_turns) = (true, [true; TURNS]);
        self.note_new_picture();
    }

    /// Of the water whose turn it is.
    fn note_new_picture(&mut self) {
        (self.changed_turns[self.turn], self.revision) = (true, self.revision + 1);
    }

    /// Notes why some water is gone. What happens on the way to the steady state does not count.
    fn note_loss(&mut self, source: SourceId, cause: Cause, site: Option<Site>, volume: f64) {
        if self.warming.is_empty() {
            self.losses.add(Loss { source, cause, site }, volume);
        }
    }

    fn note_no_room(&mut self, source: SourceId, sink: Sink, volume: f64) {
        if volume > 0.0 {
            let site =
                if let Sink::Lake(key) = sink { Some(Site::Lake(key)) } else { self.holder(sink).map(Site::Body) };
            self.note_loss(source, Cause::NoRoom, site, volume);
        }
    }

    fn holder(&self, sink: Sink) -> Option<BodyId> {
        Some(self.standing.pools.get(sink.pool()?)?.0.holder)
    }
}

/// Has the streams in a region find their way anew.
fn stir(level: &mut Level, bounds: Bounds) {
    level.changes.push(Change { bounds, layers: u32::MAX, wader: Some(BodyId::default()) });
}
