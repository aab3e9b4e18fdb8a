//! How far the patterns on a surface have been carried.

use glam::{DVec3, Vec3};
use setpiece_shaders::PATTERN_PERIOD;

/// The offset of a surface's foam and fine ripples.
#[derive(Debug, Default)]
pub struct FoamOffset {
    time: f64,
    carried: DVec3,
}

impl FoamOffset {
    /// How far the foam has been carried in all.
    pub fn carried(&self) -> DVec3 {
        self.carried
    }

    /// Moves on to `time` at a `velocity`, each of whose parts stands by itself. Returns how far that has carried the
    /// foam from `origin`, and the time, both wrapped to the patterns' period.
    pub fn advance(&mut self, time: f64, velocity: Vec3, origin: DVec3) -> (Vec3, f32) {
        // A clock that is set has jumped, and carries nothing along.
        let elapsed = time - std::mem::replace(&mut self.time, time);
        if (0.0..1.0).contains(&elapsed) {
            self.carried += velocity.as_dvec3() * elapsed;
        }
        (((self.carried + origin) % PATTERN_PERIOD).as_vec3(), time.rem_euclid(PATTERN_PERIOD) as f32)
    }
}
