//! What passes between falls, films and pools.

use glam::Vec2;
use slotmap::new_key_type;

use crate::level::{Edge, Spot};
use crate::{BodyId, Level, SourceId};

new_key_type! {
    pub(crate) struct FallId;
    pub(crate) struct FilmId;
    pub(crate) struct PoolId;
}

/// Water clears a step this low, as between bodies that were placed side by side by hand.
pub(crate) const STEP: f32 = 0.5;
/// How far from a wall water falls, so that it does not land on the wall.
pub(crate) const CLEARANCE: f32 = 0.25;

/// One piece of water.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Node {
    Fall(FallId),
    Film(FilmId),
    Pool(PoolId),
}

/// Where water goes next, and on which body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Course {
    pub body: BodyId,
    pub way: Way,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Way {
    Run(Spot),
    Spill(Spout),
    /// It gathers at this point, in a pool that may not exist yet.
    Gather(Vec2),
    Join(PoolId),
    /// It has gone beyond the source's reach.
    Lost,
}

/// Where a fall starts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spout {
    pub origin: Vec2,
    /// Relative to the body.
    pub velocity: Vec2,
    /// The side of its path that the water lies on, as for [`Edge::side`]; 0 if it is centred on it.
    pub side: f32,
    /// Whether it slides along its body as that moves, as on a wheel, and is not one corner.
    pub wanders: bool,
}

/// What water remembers of its way.
#[derive(Clone, Copy, Debug)]
pub(crate) struct History {
    pub source: SourceId,
    /// Seconds of travel. Drawn patterns follow it, so they scroll unbroken from piece to piece.
    pub age: f32,
    /// How far it has run since it last fell.
    pub run: f32,
    /// The lowest that it has been, and how often it has since landed, pooled or turned back.
    pub lowest: f32,
    pub stalls: u8,
}

/// One tick's water on its way from one piece to the next.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Transfer {
    pub giver: Giver,
    /// The body that it was last on.
    pub from: BodyId,
    pub course: Course,
    /// What took it last time.
    pub link: Option<Node>,
    pub volume: f32,
    /// How long it took to pass, which at a front is less than a tick.
    pub seconds: f32,
    /// As drawn.
    pub width: f32,
    pub history: History,
}

/// Who gives a [`Transfer`], and by which of its outlets.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Giver {
    Source(SourceId),
    Fall(FallId, usize),
    Film(FilmId),
    /// `reach` is how far the pool's surface stretches.
    Pool {
        id: PoolId,
        outlet: usize,
        reach: f32,
    },
}

/// What a piece has been given in this tick.
#[derive(Clone, Copy, Default)]
pub(crate) struct Intake {
    pub volume: f32,
    strongest: f32,
}

impl Course {
    pub fn along(edge: &Edge, point: Vec2) -> Self {
        Self { body: edge.body, way: Way::Run(edge.spot(point)) }
    }
}

impl History {
    pub fn new(source: SourceId) -> Self {
        Self { source, age: 0.0, run: 0.0, lowest: f32::NEG_INFINITY, stalls: 0 }
    }

    pub fn after_turn(self, point: Vec2, level: &Level, body: BodyId) -> Self {
        match level.is_moving(body) || point.y > self.lowest + 2.0 {
            true => Self { lowest: point.y, stalls: 0, ..self },
            false => Self { stalls: self.stalls.saturating_add(1), ..self },
        }
    }

    /// Whether it goes round and round, in a crevice finer than a step. It would pile up there without end.
    pub fn is_trapped(&self) -> bool {
        self.stalls > 24
    }
}

impl Intake {
    /// Returns whether the transfer is the strongest so far. The `current` source has the edge, so that
    /// two equal ones do not take turns.
    pub fn add(&mut self, transfer: &Transfer, current: SourceId) -> bool {
        let strength = transfer.volume * if transfer.history.source == current { 1.3 } else { 1.0 };
        self.volume += transfer.volume;
        let leads = strength > self.strongest;
        self.strongest = self.strongest.max(strength);
        leads
    }

    /// Whether a piece that took this in and gave out `given` stays as it is.
    pub fn balances(&self, given: f32) -> bool {
        (self.volume - given).abs() <= 1e-3 * self.volume
    }
}

/// How thick water with this cross-section, flow / speed, is drawn. It is seen from the side as if it were as
/// deep as it is thick, which keeps a trickle visible and a torrent in proportion.
pub(crate) fn thickness(section: f32) -> f32 {
    2.7 * section.sqrt()
}

/// The share of the way to its target that a smoothed value moves in `seconds`.
pub(crate) fn easing(seconds: f32, time_constant: f32) -> f32 {
    seconds / (seconds + time_constant)
}
