//! The waves of a fully developed sea, by the spectrum of Pierson and Moskowitz.

use std::f32::consts::{PI, TAU};

use arrayvec::ArrayVec;
use glam::Vec2;

use crate::wave::{MAX_WAVES, Wave};

/// The most waves that can be asked of a wind, or listed.
pub const MAX_CHOSEN_WAVES: usize = 32;

/// The frequencies that are kept, as multiples of the spectrum's peak. Those outside hold under 1% of the energy.
const BAND: [f32; 2] = [0.7, 5.0];
/// Its multiples are spread evenly between whole numbers.
const GOLDEN: f32 = 0.618_034;
/// The short waves over the band: the length of the first in metres, the ratio of each to the last, and their number.
const SHORTEST: f32 = 1.2;
const SHORT_RATIO: f32 = 1.3;
const MAX_SHORT_WAVES: u8 = 13;
/// A wind that is given fewer waves than this is meant to look plain, and gets no short ones.
const MIN_COUNT_FOR_SHORT_WAVES: usize = 4;
/// The mean square slope of the short waves, for each m/s of wind and each e-fold of their length.
const SHORT_SLOPE: f32 = 0.000_68;

/// A steady wind over the open sea.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wind {
    /// Its speed 19.5 m above the sea, in m/s.
    pub speed: f32,
    /// Where it blows to, in x and z.
    pub direction: Vec2,
    /// How widely the waves fan out. At 0 all waves run with it; at 1 they are spread as on the open sea.
    pub spread: f32,
    /// How many waves stand for the spectrum, up to [`MAX_CHOSEN_WAVES`].
    pub wave_count: usize,
    /// Picks the waves' directions and phases.
    pub seed: u64,
}

impl Wind {
    /// The waves that it raises under that gravity, in m/s².
    ///
    /// The frequencies are rungs of a ladder that the wind does not move. A rising wind fades long waves in and short
    /// ones out, so the sea never jumps.
    pub fn waves(&self, gravity: f32) -> ArrayVec<Wave, MAX_WAVES> {
        if self.speed < 0.05 {
            return ArrayVec::new();
        }
        let count = self.wave_count.clamp(1, MAX_CHOSEN_WAVES);
        let peak = 0.877 * gravity / self.speed;
        let rung_spacing = (BAND[1] / BAND[0]).ln() / count.max(2) as f32;
        let band_start = if count == 1 { peak.ln() / rung_spacing - 0.3 } else { (BAND[0] * peak).ln() / rung_spacing };
        let first_turn = fastrand::Rng::with_seed(self.seed).f32();
        let wave = |rung: i32| {
            let mut random = fastrand::Rng::with_seed(self.seed.wrapping_mul(1_000_003).wrapping_add(rung as u64));
            let frequency = ((rung as f32 + 0.4 * (random.f32() - 0.5)) * rung_spacing).exp();
            let ratio = peak / frequency;
            let from_end = (rung as f32 - band_start).min(band_start + count as f32 - rung as f32);
            Wave {
                length: TAU * gravity / (frequency * frequency),
                amplitude: ratio * ratio * (-0.625 * ratio.powi(4)).exp() * (2.0 * from_end).clamp(1e-4, 1.0),
                direction: self.direction_at(first_turn + rung as f32 * GOLDEN),
                phase: TAU * random.f32(),
            }
        };
        let mut waves: ArrayVec<Wave, MAX_WAVES> = (band_start.ceil() as i32..).take(count).map(wave).collect();
        let deviation = waves.iter().map(|wave| wave.amplitude.powi(2) / 2.0).sum::<f32>().sqrt();
        let significant_height = 0.21 * self.speed * self.speed / gravity;
        waves.iter_mut().for_each(|wave| wave.amplitude *= significant_height / 4.0 / deviation);
        if count >= MIN_COUNT_FOR_SHORT_WAVES {
            waves.extend(self.short_waves(TAU * gravity / (BAND[1] * peak).powi(2)));
        }
        waves
    }

    /// The waves from `longest` down to a boat's scale, which a stronger wind makes steeper.
    fn short_waves(&self, longest: f32) -> impl Iterator<Item = Wave> {
        let steepness = (2.0 * SHORT_SLOPE * self.speed.min(25.0) * SHORT_RATIO.ln()).sqrt();
        let mut random = fastrand::Rng::with_seed(!self.seed);
        let first_turn = random.f32();
        let waves = (0..MAX_SHORT_WAVES).map(f32::from).map(move |rung| {
            let length = SHORTEST * SHORT_RATIO.powf(rung + 0.4 * random.f32());
            let share = ((longest / length).ln() / SHORT_RATIO.ln()).clamp(0.0, 1.0);
            let direction = self.direction_at(first_turn + rung * GOLDEN);
            Wave { length, amplitude: share * steepness * length / TAU, direction, phase: TAU * random.f32() }
        });
        waves.filter(|wave| wave.amplitude > 0.0)
    }

    /// The inverse of a cos² distribution about the wind, closely, at the fractional part of `quantile`.
    fn direction_at(&self, quantile: f32) -> Vec2 {
        let side = 2.0 * quantile.rem_euclid(1.0) - 1.0;
        let angle = self.spread * PI / 2.0 * side * (0.5 + 0.3 * side * side);
        Vec2::from_angle(angle).rotate(self.direction.normalize_or(Vec2::X))
    }
}

/// Long, even waves from a storm far away.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Swell {
    /// Its significant height.
    pub height: f32,
    /// The distance from crest to crest.
    pub length: f32,
    /// Where it travels, in x and z.
    pub direction: Vec2,
}

impl Swell {
    /// Three waves of nearly one length and direction, so that it comes in sets. None if it has no height.
    pub fn waves(&self, seed: u64) -> impl Iterator<Item = Wave> {
        // The ratio of its length, its angle, and its part of the variance.
        const PARTS: [(f32, f32, f32); 3] = [(1.0, 0.0, 0.64), (0.79, 0.13, 0.19), (1.23, -0.08, 0.17)];
        let mut random = fastrand::Rng::with_seed(seed ^ 0x5e11);
        PARTS.into_iter().filter(|_| self.height > 0.0).map(move |(ratio, angle, part)| Wave {
            length: self.length * ratio,
            amplitude: self.height / 4.0 * (2.0 * part).sqrt(),
            direction: Vec2::from_angle(angle).rotate(self.direction.normalize_or(Vec2::X)),
            phase: TAU * random.f32(),
        })
    }
}
