//! Gerstner waves over ground. Each gains a phase, which shortens it and turns it, and a factor on its height.

use std::sync::Arc;

use arrayvec::ArrayVec;
use glam::{Mat2, Vec2, Vec3A, Vec3Swizzles, Vec4, Vec4Swizzles};
use setpiece_shaders::SHORE_FAMILIES;
use wide::f32x4;

use super::shoaling::{Family, MAX_SKEW, Shore, band_weights};
use super::wave_lanes::{WaveLanes, decay, lane_sums, lanes, sin_cos};
use crate::ground::ShoreMap;
use crate::sample::{SampleExtent, WaterSample};
use crate::wave::{MAX_WAVES, Wave};

/// In metres. The search for the water at a point ends when it misses by less, and the slope makes up for the rest.
const TOLERANCE: f32 = 0.02;
/// In m/s. The phase jumps across a wall, which must not fling what floats beside it.
const MAX_SPEED: f32 = 15.0;

/// A sea's ground, and how each of its waves reads the map.
#[derive(Debug)]
pub(super) struct Shallows {
    shore: Shore,
    /// For four waves: the weight of each of the map's wavelengths, and 1 for the swell's family.
    weights: ArrayVec<[f32x4; 4], { MAX_WAVES / 4 }>,
}

/// What `shore.gdshaderinc` needs.
pub struct ShoreTerms<'a> {
    /// The ground's map.
    pub map: &'a Arc<ShoreMap>,
    /// How far the water has risen since that was made.
    pub rise: f32,
    /// For the wind's waves and the swell's: their direction in the map's layers, their height and their wavenumber.
    pub families: [Vec4; SHORE_FAMILIES],
    /// For each wave: the weight of each of the map's wavelengths, and 1 for the swell's family.
    pub weights: ArrayVec<Vec4, MAX_WAVES>,
}

/// Four waves at one place: their amplitudes times the sine and the cosine of their phase, and their wavenumbers.
#[derive(Clone, Copy)]
struct LocalLanes {
    sin: f32x4,
    cos: f32x4,
    wavenumber: [f32x4; 2],
}

impl Shallows {
    /// No crest grows by more than this factor.
    pub const MAX_GROWTH: f32 = 3.0;

    pub fn new(map: Arc<ShoreMap>, level: f32, waves: &[Wave], is_swell: impl Fn(usize) -> bool) -> Self {
        let members = |swell: bool| (0..waves.len()).filter(|&at| is_swell(at) == swell).map(|at| &waves[at]).collect();
        let members: [ArrayVec<&Wave, MAX_WAVES>; 2] = [false, true].map(members);
        let weigh = |(index, wave): (usize, &Wave)| band_weights(wave.length).extend(f32::from(is_swell(index)));
        let weights: ArrayVec<Vec4, MAX_WAVES> = waves.iter().enumerate().map(weigh).collect();
        Self {
            shore: Shore { rise: level - map.level, map, families: members.map(|waves| Family::of(waves.into_iter())) },
            weights: weights.chunks(4).map(|four| [0, 1, 2, 3].map(|part| lanes(four, |it| it[part]))).collect(),
        }
    }

    pub fn terms(&self, count: usize) -> ShoreTerms<'_> {
        let families = self.shore.families.map(|it| Vec4::new(it.layer, it.height, it.wavenumber, 0.0));
        let weights = self.weights.iter().flat_map(|four| f32x4::transpose(*four));
        let weights = weights.map(|term| Vec4::from_array(term.to_array())).take(count).collect();
        ShoreTerms { map: &self.shore.map, rise: self.shore.rise, families, weights }
    }

    /// As [`WaterLayer::add_to`](crate::WaterLayer::add_to), for these waves with these amplitudes.
    pub fn add_to(
        &self,
        sample: &mut WaterSample,
        point: Vec3A,
        extent: SampleExtent,
        (fours, amplitudes): (&[WaveLanes], &[f32x4]),
        (choppiness, gravity): (f32, f32),
    ) {
        // Newton's method finds where the water that is now over the point would rest.
        let mut locals = ArrayVec::<LocalLanes, { MAX_WAVES / 4 }>::new();
        let (mut rest, mut step, mut least_miss) = (Vec2::ZERO, Vec2::ZERO, f32::MAX);
        let (mut height, mut slope, mut breaking) = (0.0, Vec2::ZERO, 0.0);
        for _ in 0..12 {
            let place = point.xz() + rest;
            let shoaling = self.shore.at(place);
            let mut sums = [f32x4::ZERO; 12];
            locals.clear();
            for ((four, &amplitude), weights) in fours.iter().zip(amplitudes).zip(&self.weights) {
                let of_family = |[wind, swell]: [f32x4; 2]| wind + (swell - wind) * weights[3];
                let weighted = |bands: Vec3A| weights[0] * bands.x + weights[1] * bands.y + weights[2] * bands.z;
                let gained = |part: usize| of_family(shoaling.phases.map(|phases| weighted(phases[part])));
                let [x, z] = four.direction;
                let (sin, cos) = sin_cos(four.wavenumber * (x * place.x + z * place.y) + four.phase + gained(0));
                let amplitude = amplitude * of_family(shoaling.gains.map(f32x4::splat));
                let (sin, cos) = (sin * amplitude, cos * amplitude);
                let [kx, kz] = [x * four.wavenumber + gained(1), z * four.wavenumber + gained(2)];
                let chop = of_family(shoaling.chops.map(|chop| f32x4::splat(chop * choppiness)));
                let (x, z, tilt) = (x * chop, z * chop, [cos * kx, cos * kz]);
                let squeeze = [x * tilt[0], z * tilt[0], x * tilt[1], z * tilt[1]];
                let terms = [[sin * x, sin * z, sin * kx, sin * kz], squeeze, [cos, sin, tilt[0], tilt[1]]];
                sums.iter_mut().zip(terms.as_flattened()).for_each(|(sum, term)| *sum += *term);
                locals.push(LocalLanes { sin, cos, wavenumber: [kx, kz] });
            }
            let [sines, squeeze, signal] = [0, 4, 8].map(|first| lane_sums([0, 1, 2, 3].map(|at| sums[first + at])));
            let miss = sines.xy() - rest;
            if miss.length_squared() > least_miss {
                step *= 0.5;
                rest -= step;
                continue;
            }
            // The sum of the waves is the real part of a complex signal, whose square is their second harmonic.
            let harmonic = signal.xy().normalize_or_zero().rotate(Vec2::new(0.7, -0.7)) * shoaling.skew;
            let rise = -sines.zw() * (1.0 + 2.0 * harmonic.x) - 2.0 * harmonic.y * signal.zw();
            let stretch = Mat2::IDENTITY - Mat2::from_cols(squeeze.xy(), squeeze.zw());
            let unsqueeze = if stretch.determinant() > 0.1 { stretch.inverse() } else { Mat2::IDENTITY };
            (least_miss, step, slope) =
                (miss.length_squared(), unsqueeze * miss, (unsqueeze.transpose() * rise).clamp_length_max(2.0));
            height = signal.x + harmonic.rotate(signal.xy()).x + slope.dot(miss);
            breaking = shoaling.skew / MAX_SKEW;
            if least_miss < TOLERANCE * TOLERANCE {
                break;
            }
            rest += step;
        }

        let depth = extent.wet_depth(sample.height + height - point.y);
        let mut sums = [f32x4::ZERO; 8];
        for (four, &LocalLanes { sin, cos, wavenumber: [kx, kz] }) in fours.iter().zip(&locals) {
            let (fading, frequency) = (decay(four.wavenumber * depth), four.frequency.fast_max(f32x4::splat(1e-6)));
            let (sin, cos) = (sin * fading, cos * fading);
            // Gravity drives the water down the slope, at any depth of the bed.
            let (run, push, turn) = (cos * gravity / frequency, sin * gravity, cos * frequency);
            // A breaker carries the surface along, at twice Stokes' drift. So what floats is washed ashore.
            let drift = (sin * sin + cos * cos) * (kx * kx + kz * kz) * (gravity * gravity)
                / (frequency * frequency * frequency);
            let run = run + drift * breaking;
            let terms =
                [run * kx, sin * frequency, run * kz, -turn * kz, push * kx, -turn * frequency, push * kz, turn * kx];
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
        }
        let [velocity, acceleration] = [0, 4].map(|first| lane_sums([0, 1, 2, 3].map(|at| sums[first + at])));
        let climb = -sample.velocity.xz().dot(acceleration.xz()) / gravity;
        sample.height += height;
        sample.slope += slope;
        sample.velocity += Vec3A::from_vec4(velocity).clamp_length_max(MAX_SPEED) + Vec3A::Y * climb;
        sample.acceleration += Vec3A::from_vec4(acceleration).clamp_length_max(gravity);
        sample.spin += Vec3A::new(velocity.w, 0.0, acceleration.w);
    }
}
