//! The current that runs outward from where a fall enters.

use glam::{Vec3A, Vec3Swizzles};

/// A radial jet's speed is about this times the root of its momentum flux, over the distance.
const JET_COEFFICIENT: f32 = 0.7;
/// It dies out at this many times the root of its momentum flux.
const REACH_COEFFICIENT: f32 = 7.0;
const LEAST_RADIUS: f32 = 0.35;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plunge {
    /// On the surface.
    pub point: Vec3A,
    pub radius: f32,
    /// The flow times its speed, in m⁴/s².
    pub momentum_flux: f32,
}

impl Plunge {
    pub(super) fn velocity_at(&self, point: Vec3A) -> Vec3A {
        let (offset, strength) = (point - self.point, self.momentum_flux.sqrt());
        let (distance, core) = (offset.xz().length(), self.radius.max(LEAST_RADIUS));
        let fade = 1.0 - distance / (core + REACH_COEFFICIENT * strength);
        if fade <= 0.0 {
            return Vec3A::ZERO;
        }
        // It runs along the surface, and thickens as it spreads.
        let shelter = 1.0 + (offset.y.min(0.0) / (core + 0.3 * distance)).powi(2);
        offset.with_y(0.0) * (JET_COEFFICIENT * strength * fade / shelter / distance.max(core).powi(2))
    }
}
