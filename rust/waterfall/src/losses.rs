//! Water that is lost to a limit or to a mask, in 2D or 3D. Only a loss that lasts is reported.

use rustc_hash::FxHashMap;

use crate::{BodyId, EmitterId};

/// Losses are added up over periods of this many seconds.
const PERIOD: f64 = 0.2;
/// A loss of a smaller share of its emitter's flow does not count.
const MIN_FRACTION: f64 = 0.05;
/// For how many periods in a row water must pass a body, and be lost in any other way.
const MASKED_PERIODS: u8 = 2;
const LASTING_PERIODS: u8 = 8;

/// One way in which an emitter's water is lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Loss {
    /// The emitter whose water it is.
    pub emitter: EmitterId,
    /// Why it is lost.
    pub cause: LossCause,
    /// Where it is lost, if that is one place.
    pub site: Option<LossSite>,
}

/// Where water is lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LossSite {
    /// At a body.
    Body(BodyId),
    /// At the lake that has this key.
    Lake(u64),
}

/// Why water is lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LossCause {
    /// It passes through a body that is outside its mask.
    Masked {
        /// The body's physics layers.
        layers: u32,
        /// Whether the body is fixed, and the fall then lands on no body. Otherwise the body is one that catches water.
        falls_out: bool,
    },
    /// A fall ends at its reach, above a fixed body or a lake that it would have landed on.
    FallsOutOfReach,
    /// A stream ends at its reach, on a slope.
    RunsOutOfReach,
    /// It is in a full hollow with no way out, or in a crack.
    NoRoom,
    /// It needs more cells, and the world has as many as it can.
    TooManyCells {
        /// That number.
        max: usize,
    },
}

struct LossMeter {
    /// In this period.
    volume: f64,
    periods_in_a_row: u8,
    /// Orders the losses by when they began.
    serial: u64,
    /// Whether it is lasting because its emitter has gone to sleep with it.
    is_steady: bool,
}

/// The losses of one world's water.
#[derive(Default)]
pub struct LossTracker {
    meters: FxHashMap<Loss, LossMeter>,
    next_serial: u64,
    /// Of this period.
    elapsed: f64,
    lasting: Vec<Loss>,
    has_changed: bool,
}

impl LossTracker {
    /// Notes a volume that has been lost in this period.
    pub fn add(&mut self, loss: Loss, volume: f64) {
        if volume > 0.0 {
            self.next_serial += 1;
            let new = LossMeter { volume: 0.0, periods_in_a_row: 0, serial: self.next_serial, is_steady: false };
            self.meters.entry(loss).or_insert(new).volume += volume;
        }
    }

    /// Notes a flow that is looked for only as a period ends.
    pub fn add_flow(&mut self, loss: Loss, flow: f32) {
        self.add(loss, f64::from(flow) * self.elapsed);
    }

    /// Whether a step of `dt` will end the period.
    pub fn is_due(&self, dt: f64) -> bool {
        self.elapsed + dt > 0.999 * PERIOD
    }

    /// Lets `dt` seconds pass. Returns whether it is time for [`Self::end_period`].
    pub fn advance(&mut self, dt: f64) -> bool {
        self.elapsed += dt;
        self.is_due(0.0)
    }

    /// Decides which losses last. `flow` gives what an emitter emits each second. One that `is_asleep` goes on losing
    /// what it lost last.
    pub fn end_period(&mut self, flow: impl Fn(EmitterId) -> f64, is_asleep: impl Fn(EmitterId) -> bool) {
        let elapsed = std::mem::take(&mut self.elapsed);
        let mut lasting = Vec::new();
        self.meters.retain(|loss, meter| {
            let (volume, emitted) = (std::mem::take(&mut meter.volume), flow(loss.emitter) * elapsed);
            let is_steady = is_asleep(loss.emitter);
            let has_slept = std::mem::replace(&mut meter.is_steady, is_steady);
            if emitted <= 0.0 || (volume < MIN_FRACTION * emitted && !has_slept) {
                return false;
            }
            meter.periods_in_a_row = if is_steady { u8::MAX } else { meter.periods_in_a_row.saturating_add(1) };
            let needed = if matches!(loss.cause, LossCause::Masked { .. }) { MASKED_PERIODS } else { LASTING_PERIODS };
            if meter.periods_in_a_row >= needed {
                lasting.push((meter.serial, *loss));
            }
            true
        });
        lasting.sort_unstable_by_key(|(serial, _)| *serial);
        let lasting: Vec<Loss> = lasting.into_iter().map(|(_, loss)| loss).collect();
        self.has_changed |= lasting != self.lasting;
        self.lasting = lasting;
    }

    /// Has the lasting losses reported again, since what they mean depends on an emitter's settings.
    pub fn report_again(&mut self) {
        self.has_changed |= !self.lasting.is_empty();
    }

    /// All lasting losses, the oldest first, unless they are as at the last call.
    pub fn take_changes(&mut self) -> Option<&[Loss]> {
        std::mem::take(&mut self.has_changed).then_some(&self.lasting)
    }
}
