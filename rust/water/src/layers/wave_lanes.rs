//! Four waves at a time.

use glam::Vec4;
use wide::f32x4;

/// Spare lanes have no amplitude.
#[derive(Clone, Copy, Debug)]
pub(super) struct WaveLanes {
    pub direction: [f32x4; 2],
    /// On deep water.
    pub wavenumber: f32x4,
    pub frequency: f32x4,
    pub amplitude: f32x4,
    pub phase: f32x4,
}

/// A value of each of up to four items, and 0 in the spare lanes.
pub(super) fn lanes<T>(items: &[T], value: impl Fn(&T) -> f32) -> f32x4 {
    f32x4::from_array([0, 1, 2, 3].map(|lane| items.get(lane).map_or(0.0, &value)))
}

/// The sum over the lanes of each.
#[inline(always)]
pub(super) fn lane_sums(lanes: [f32x4; 4]) -> Vec4 {
    let [a, b, c, d] = f32x4::transpose(lanes);
    Vec4::from_array(((a + b) + (c + d)).to_array())
}

/// `exp(−x)`, to 0.002.
#[inline(always)]
pub(super) fn decay(x: f32x4) -> f32x4 {
    // Cut off before it can reach the slow, subnormal numbers.
    let base = 1.0 - x.fast_min(f32x4::splat(20.0)) * (1.0 / 128.0);
    (0..7).fold(base, |power, _| power * power)
}

/// To 0.00001, in a third of the time that full precision takes.
#[inline(always)]
pub(super) fn sin_cos(angle: f32x4) -> (f32x4, f32x4) {
    let turns = angle * (1.0 / std::f32::consts::TAU);
    let half = (turns - f32x4::from_i32x4(turns.fast_round_int())) * std::f32::consts::PI;
    let square = half * half;
    let sin = half * (0.999_996_6 + square * (-0.166_648_3 + square * (0.008_306_325 + square * -0.000_183_636_5)));
    let cos = 0.999_993_3 + square * (-0.499_912_44 + square * (0.041_487_75 + square * -0.001_271_209_5));
    (2.0 * sin * cos, 1.0 - 2.0 * sin * sin)
}
