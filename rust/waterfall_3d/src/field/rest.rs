//! Whether a tile sleeps, and the water that it is owed meanwhile.

use super::froth::Summary;

/// What a tile is owed is spread over its water in about so many seconds.
const REPAYMENT_TIME: f64 = 1.0;

#[derive(Default)]
pub struct Rest {
    pub is_awake: bool,
    /// Whether it is among the field's sleeping tiles that water leaves or enters other than over their sides.
    pub is_draining: bool,
    /// The water that it has been given, or that has been taken, and is not in its cells yet.
    pub owed: f64,
    /// While it sleeps: the flows in over its sides each second, and the time up to which they are in `owed`.
    pub inflows: [f64; 4],
    pub counted_to: f64,
    /// While it sleeps: what it was owed at its last round, and by how much that may change until the next.
    pub owed_before: f64,
    pub allowance: f64,
    /// While it sleeps: the share by which its links and drains take more, to pass on what it is owed.
    pub surplus: f32,
    pub woke_at: f64,
    pub steady_windows: u8,
    /// When it or a tile beside it was last restless.
    pub disturbed_at: f64,
    /// When its window began, and how it was then.
    pub window: (f64, Summary),
    /// Its volume when it last woke the tiles round it.
    pub announced_volume: f32,
}

impl Rest {
    pub fn owed_at(&self, time: f64) -> f64 {
        self.owed + self.inflows.iter().sum::<f64>() * (time - self.counted_to)
    }

    pub fn count_to(&mut self, time: f64) {
        (self.owed, self.counted_to) = (self.owed_at(time), time);
    }

    /// Takes a step's part of what it is owed, as a share of the tile's volume.
    pub fn take_growth(&mut self, volume: f32, dt: f32) -> f32 {
        if self.owed.abs() < 1e-7 * f64::from(volume) || volume < 1e-4 {
            return 0.0;
        }
        let growth = (self.owed * f64::from(dt) / REPAYMENT_TIME / f64::from(volume)).clamp(-0.05, 0.05) as f32;
        self.owed -= f64::from(growth * volume);
        growth
    }
}
