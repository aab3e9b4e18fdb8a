//! One train of waves.

use glam::Vec2;

/// The greatest number of waves in a sea.
pub const MAX_WAVES: usize = setpiece_shaders::MAX_WAVES;

/// One train of waves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wave {
    /// The distance from crest to crest, on deep water.
    pub length: f32,
    /// Half its height from trough to crest.
    pub amplitude: f32,
    /// Where it travels, as a unit vector in x and z.
    pub direction: Vec2,
    /// Its phase, in radians. At 0, a crest is at the origin at time 0.
    pub phase: f32,
}

impl Wave {
    /// Its angular frequency under that gravity.
    pub fn frequency(&self, gravity: f32) -> f64 {
        (f64::from(gravity) * std::f64::consts::TAU / f64::from(self.length)).sqrt()
    }
}
