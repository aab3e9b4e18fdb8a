//! Decides whether a body that water pushes may sleep.

use glam::Vec3;

/// A sleeping body wakes when the water's force on it changes by this share.
const WAKING_CHANGE: f32 = 0.02;
/// It is then kept awake for this long, since the engine puts a slow body back to sleep after one step.
const WAKING_SECONDS: f32 = 1.0;

#[derive(Default)]
pub struct Waking {
    /// The water's whole force, weight included, at its last change.
    felt: Vec3,
    unchanged_seconds: f32,
}

impl Waking {
    /// For each tick.
    pub fn lets_sleep(&mut self, force: Vec3, seconds: f32) -> bool {
        self.unchanged_seconds += seconds;
        if force.distance(self.felt) > WAKING_CHANGE * self.felt.length() {
            (self.felt, self.unchanged_seconds) = (force, 0.0);
        }
        self.unchanged_seconds > WAKING_SECONDS
    }
}
