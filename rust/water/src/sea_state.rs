//! How rough a sea looks: what its waves leave to the shading, and how much of it is white.

use std::f64::consts::TAU;

use glam::{DVec2, Vec2, Vec4};
use setpiece_shaders::{WAVELET_OCTAVES, WAVELETS_PER_PATTERN};

use crate::wave::Wave;

/// The waves that break are about this fraction of the length of those at the spectrum's peak.
const BREAKING_LENGTH: f32 = 0.12;
/// Their foam is looked up so many times in each of their periods.
const FOAM_STEPS_PER_PERIOD: f32 = 6.5;

/// The length of the longest wavelets in metres, and the ratio of each octave to the next.
const LONGEST_WAVELETS: f64 = 31.0;
const OCTAVE_RATIO: f64 = 2.43;

/// The figures from which `water_sea.gdshaderinc` draws wavelets, whitecaps and spray.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SeaState {
    /// Where the wind blows to, as a unit vector.
    pub direction: Vec2,
    /// The speed of the wind that would raise this sea, in m/s.
    pub wind_speed: f32,
    /// The standard deviation of the surface's height.
    pub deviation: f32,
    /// The mean square slope of the waves themselves.
    pub mean_square_slope: f32,
    /// The length of the waves that break.
    pub breaking_length: f32,
    /// For each wave, its weight in a sum of unit variance that is high where crests break, and the cosine and the sine
    /// of the phase that it passes between two of the moments at which foam is looked up.
    pub breaking: Vec<Vec4>,
    gravity: f32,
}

impl SeaState {
    /// With no `wind_speed`, it is guessed from the waves: a long, low swell has little.
    pub fn new(waves: &[Wave], wind_speed: Option<f32>, gravity: f32) -> Self {
        let wavenumber = |wave: &Wave| std::f32::consts::TAU / wave.length;
        let steepness = |wave: &Wave| wave.amplitude * wavenumber(wave);
        let deviation = waves.iter().map(|wave| wave.amplitude.powi(2) / 2.0).sum::<f32>().sqrt();
        let mean_square_slope = waves.iter().map(|wave| steepness(wave).powi(2) / 2.0).sum::<f32>();
        let guess = || (4.0 * deviation * gravity / 0.21).sqrt() * (mean_square_slope.sqrt() / 0.15).min(1.0);
        let wind_speed = wind_speed.unwrap_or_else(guess);
        let breaking_length = (BREAKING_LENGTH * 8.17 * wind_speed * wind_speed / gravity).clamp(2.0, 30.0);
        let weight = |wave: &Wave| steepness(wave) / (1.0 + (wave.length / breaking_length).ln().powi(4) * 0.6);
        let norm = waves.iter().map(|wave| weight(wave).powi(2) / 2.0).sum::<f32>().sqrt().max(1e-9);
        let term = |wave: &Wave| {
            let phase = std::f32::consts::TAU / FOAM_STEPS_PER_PERIOD * (breaking_length / wave.length).sqrt();
            // One that hardly counts is left out, which spares the shader its sums.
            let weight = Some(weight(wave) / norm).filter(|&weight| weight > 0.08).unwrap_or(0.0);
            Vec4::new(weight, phase.cos(), phase.sin(), 0.0)
        };
        let direction = waves.iter().map(|wave| wave.direction * steepness(wave).powi(2)).sum::<Vec2>();
        Self {
            direction: direction.normalize_or(Vec2::X),
            wind_speed,
            deviation,
            mean_square_slope,
            breaking_length,
            gravity,
            breaking: waves.iter().map(term).collect(),
        }
    }

    /// The mean square slope of all that is too fine for the waves. With theirs, that is Cox and Munk's.
    pub fn fine_slope(&self) -> f32 {
        (0.003 + 0.005_12 * self.wind_speed.min(25.0) - self.mean_square_slope).max(0.003)
    }

    /// Two vectors for each octave of wavelets at that `time`, the longest first, laid out from `origin`. The first has
    /// the pattern's x axis over its size, and its offset. The second has the cosine and the sine of the phase, the root
    /// mean square slope, and the wavelength. Together they have [`Self::fine_slope`].
    pub fn octaves(&self, time: f64, origin: DVec2) -> Vec<Vec4> {
        let peak = 8.17 * f64::from(self.wind_speed).powi(2) / f64::from(self.gravity);
        let lengths = (0..WAVELET_OCTAVES).map(|octave| LONGEST_WAVELETS / OCTAVE_RATIO.powi(octave as i32));
        // The waves themselves have most of the longer octaves.
        let weight =
            |length: f64| (0.45 + 0.55 / (1.0 + length / 1.5)) / (1.0 + (3.0 * length / peak.max(0.1)).powi(3));
        let total: f64 = lengths.clone().map(weight).sum();
        let octave = |(index, length): (usize, f64)| {
            let turn = [0.0, 0.31, -0.37, 0.22, -0.5, 0.6, -0.25, 0.9][index % 8];
            let size = length * f64::from(WAVELETS_PER_PATTERN);
            let axis = DVec2::from_angle(turn).rotate(self.direction.as_dvec2()) / size;
            // Groups move at half the speed of their crests.
            let phase = (f64::from(self.gravity) * TAU / length).sqrt() * time / 2.0;
            let offset = -DVec2::new(axis.dot(origin) + phase / TAU * length / size, axis.perp_dot(origin));
            let slope = (f64::from(self.fine_slope()) * weight(length) / total).sqrt();
            let [placement, motion] = [
                axis.extend(offset.x.rem_euclid(1.0)).extend(offset.y.rem_euclid(1.0)),
                DVec2::from_angle(phase).extend(slope).extend(length),
            ];
            [placement.as_vec4(), motion.as_vec4()]
        };
        lengths.enumerate().flat_map(octave).take_while(|_| self.wind_speed > 0.0).collect()
    }

    /// The fraction of the sea that is under whitecaps, by Monahan's law.
    pub fn whitecap_cover(&self) -> f32 {
        (3.84e-6 * self.wind_speed.powf(3.41)).min(0.45)
    }
}
