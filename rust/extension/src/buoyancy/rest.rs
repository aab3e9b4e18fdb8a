//! Decides when a floating body may sleep. The engines cannot: it would lose its buoyancy.

use crate::sleep::is_on_beat;

const CALM_SECONDS: f32 = 1.5;
const LONGEST_PATIENCE: f32 = 16.0 * CALM_SECONDS;

pub struct Rest {
    calm_for: f32,
    /// The seconds between its tries. It doubles whenever the body is woken at once, as by a neighbour that touches it.
    patience: f32,
    /// For how long it has been left alone; `None` while it is measured.
    asleep_for: Option<f32>,
}

impl Default for Rest {
    fn default() -> Self {
        Self { calm_for: 0.0, patience: CALM_SECONDS, asleep_for: None }
    }
}

impl Rest {
    pub fn is_asleep(&self) -> bool {
        self.asleep_for.is_some()
    }

    pub fn sleep(&mut self) {
        self.asleep_for = Some(0.0);
    }

    pub fn sleep_on(&mut self, seconds: f32) {
        self.asleep_for = self.asleep_for.map(|time| time + seconds);
    }

    /// Returns whether the body had been left alone.
    pub fn wake(&mut self) -> bool {
        let Some(slept) = self.asleep_for.take() else { return false };
        self.patience = if slept < CALM_SECONDS { (2.0 * self.patience).min(LONGEST_PATIENCE) } else { CALM_SECONDS };
        self.calm_for = 0.0;
        true
    }

    /// Returns whether to put it to sleep. If that is not done, the wait starts again.
    pub fn settles(&mut self, is_calm: bool, seconds: f32) -> bool {
        self.calm_for = if is_calm { self.calm_for + seconds } else { 0.0 };
        let is_alone = self.patience == CALM_SECONDS;
        let settles = self.calm_for >= CALM_SECONDS && (is_alone || is_on_beat(self.patience, seconds));
        if settles {
            self.calm_for = 0.0;
        }
        settles
    }
}
