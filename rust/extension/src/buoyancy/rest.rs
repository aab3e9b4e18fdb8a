//! Decides when a floating body may sleep. The engines cannot: it would lose its buoyancy.

/// A body is calm below this Froude number: about 5 mm/s for a crate.
const CALM_FROUDE: f64 = 0.0015;
const CALM_SECONDS: f64 = 1.5;

pub struct Rest {
    calm_for: f64,
    /// Doubles whenever the body is woken at once, as by a neighbour that touches it.
    patience: f64,
    /// For how long it has been left alone; `None` while it gets a force.
    asleep_for: Option<f64>,
}

impl Default for Rest {
    fn default() -> Self {
        Self { calm_for: 0.0, patience: CALM_SECONDS, asleep_for: None }
    }
}

impl Rest {
    /// Whether the body was put to sleep, and the engine still has it asleep.
    pub fn sleeps_on(&mut self, is_sleeping: bool, seconds: f64) -> bool {
        if let Some(time) = self.asleep_for.as_mut().filter(|_| is_sleeping) {
            *time += seconds;
        }
        is_sleeping && self.asleep_for.is_some()
    }

    /// Returns whether the body had been put to sleep.
    pub fn wake(&mut self) -> bool {
        let Some(slept) = self.asleep_for.take() else { return false };
        self.patience = if slept < CALM_SECONDS { (2.0 * self.patience).min(600.0) } else { CALM_SECONDS };
        self.calm_for = 0.0;
        true
    }

    /// `froude` is the body's speed over that of a wave of its size. Returns whether to put it to sleep.
    pub fn settles(&mut self, froude: f64, seconds: f64) -> bool {
        self.calm_for = if froude < CALM_FROUDE { self.calm_for + seconds } else { 0.0 };
        self.calm_for >= self.patience
    }

    pub fn sleep(&mut self) {
        self.asleep_for = Some(0.0);
    }
}
