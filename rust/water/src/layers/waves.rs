//! Gerstner waves. `shaders/waves.gdshaderinc` draws the same surface.
//!
//! The water that would rest at `p` is at height `Σ a·cos θ` and moved sideways by `−choppiness · Σ a·d·sin θ`, where
//! `θ = k·d·(p − origin) − ω·t + phase` and `ω² = g·k`. Four waves are summed at a time. Over ground, see
//! [`Shallows`].

use std::f64::consts::TAU;
use std::sync::Arc;

use arrayvec::ArrayVec;
use glam::{DVec2, Mat2, Vec2, Vec3A, Vec4, Vec4Swizzles};
use wide::f32x4;

use super::shallows::{Shallows, ShoreTerms};
use super::wave_lanes::{WaveLanes, decay, lane_sums, lanes, sin_cos};
use crate::ground::ShoreMap;
use crate::sample::{Disturbance, SampleExtent, WaterSample};
use crate::sea_state::SeaState;
use crate::traits::WaterLayer;
use crate::wave::{MAX_WAVES, Wave};

/// At 1, the crests of waves that meet would loop over.
const MAX_SQUEEZE: f32 = 0.8;
/// The search for the water at a point ends when its height is this good.
const HEIGHT_TOLERANCE: f32 = 1e-4;

/// A sum of Gerstner waves.
#[derive(Clone, Debug, Default)]
pub struct Waves {
    waves: ArrayVec<Wave, MAX_WAVES>,
    gravity: f32,
    origin: DVec2,
    time: f64,
    fours: ArrayVec<WaveLanes, { MAX_WAVES / 4 }>,
    choppiness: f32,
    /// No crest is higher.
    max_height: f32,
    /// No crest is more curved.
    curvature: f32,
    /// How many of the last waves are a swell, and the wind that raised the others.
    swell_count: usize,
    wind_speed: Option<f32>,
    shallows: Option<Arc<Shallows>>,
}

impl Waves {
    /// The first [`MAX_WAVES`] of `waves`, `time` seconds on. `choppiness` is 1 for water that moves in circles, and is
    /// lowered if the crests would loop.
    pub fn new(waves: &[Wave], choppiness: f32, gravity: f32, time: f64) -> Self {
        Self::with_origin(waves, choppiness, gravity, time, DVec2::ZERO)
    }

    /// As [`Self::new`], but laid out from `origin`, in the world's x and z.
    pub fn with_origin(waves: &[Wave], choppiness: f32, gravity: f32, time: f64, origin: DVec2) -> Self {
        let waves = &waves[..waves.len().min(MAX_WAVES)];
        let wavenumber = |wave: &Wave| std::f32::consts::TAU / wave.length;
        let four = |waves: &[Wave]| WaveLanes {
            direction: [lanes(waves, |wave| wave.direction.x), lanes(waves, |wave| wave.direction.y)],
            wavenumber: lanes(waves, wavenumber),
            frequency: lanes(waves, |wave| wave.frequency(gravity) as f32),
            amplitude: lanes(waves, |wave| wave.amplitude),
            phase: f32x4::ZERO,
        };
        let moment = |power: i32| waves.iter().map(|wave| wave.amplitude * wavenumber(wave).powi(power)).sum::<f32>();
        let mut sea = Self {
            waves: waves.iter().copied().collect(),
            gravity,
            origin,
            time,
            fours: waves.chunks(4).map(four).collect(),
            choppiness: choppiness.min(MAX_SQUEEZE / moment(1)),
            max_height: moment(0),
            curvature: moment(2),
            ..Self::default()
        };
        sea.set_time(time);
        sea
    }

    /// The same sea, whose last `swell_count` waves are a swell. The others are the wind's, if that is given.
    pub fn raised_by(self, wind_speed: Option<f32>, swell_count: usize) -> Self {
        Self { wind_speed, swell_count: swell_count.min(self.waves.len()), ..self }
    }

    /// The same sea over some ground, with its surface at `level`.
    pub fn over(self, map: Arc<ShoreMap>, level: f32) -> Self {
        let first_of_swell = self.waves.len() - self.swell_count;
        let highest = self.waves.iter().max_by(|one, other| one.amplitude.total_cmp(&other.amplitude));
        let crosses = |wave: &Wave| highest.is_some_and(|highest| highest.direction.dot(wave.direction) < 0.7);
        let is_listed = self.wind_speed.is_none() && self.swell_count == 0;
        let is_swell = |index: usize| if is_listed { crosses(&self.waves[index]) } else { index >= first_of_swell };
        Self { shallows: Some(Arc::new(Shallows::new(map, level, &self.waves, is_swell))), ..self }
    }

    /// What the shaders need to know of its ground, if it has any.
    pub fn shore_terms(&self) -> Option<ShoreTerms<'_>> {
        self.shallows.as_ref().map(|shallows| shallows.terms(self.waves.len()))
    }

    /// How rough it looks.
    pub fn sea_state(&self) -> SeaState {
        SeaState::new(&self.waves, self.wind_speed, self.gravity)
    }

    /// Puts it at `time` seconds. The time and the origin go into the phases, so that no `f32` ever holds either.
    pub fn set_time(&mut self, time: f64) {
        self.time = time;
        let phase = |wave: &Wave| {
            let shift = wave.direction.as_dvec2().dot(self.origin) * TAU / f64::from(wave.length);
            (f64::from(wave.phase) - wave.frequency(self.gravity) * time - shift).rem_euclid(TAU) as f32
        };
        for (four, waves) in self.fours.iter_mut().zip(self.waves.chunks(4)) {
            four.phase = lanes(waves, phase);
        }
    }

    /// The x and z that it is laid out from.
    pub fn origin(&self) -> DVec2 {
        self.origin
    }

    /// The choppiness that is in use.
    pub fn choppiness(&self) -> f32 {
        self.choppiness
    }

    /// For each wave, its wavenumber along x and z, its amplitude and its phase.
    pub fn terms(&self) -> impl Iterator<Item = Vec4> {
        let terms = self.fours.iter().flat_map(|four| {
            let [x, z] = four.direction.map(|part| part * four.wavenumber);
            f32x4::transpose([x, z, four.amplitude, four.phase])
        });
        terms.map(|term| Vec4::from_array(term.to_array())).take(self.waves.len())
    }
}

impl WaterLayer for Waves {
    fn is_moving(&self) -> bool {
        true
    }

    fn max_height(&self) -> f32 {
        if self.shallows.is_some() { Shallows::MAX_GROWTH * self.max_height } else { self.max_height }
    }

    fn step(&mut self, dt: f32, _disturb: &mut dyn FnMut(Disturbance)) {
        self.set_time(self.time + f64::from(dt));
    }

    fn add_to(&self, sample: &mut WaterSample, point: Vec3A, extent: SampleExtent) {
        let zero = f32x4::ZERO;
        let position = Vec2::new(point.x, point.z);
        let mut amplitudes = ArrayVec::<f32x4, { MAX_WAVES / 4 }>::new();
        for four in &self.fours {
            // A wave's mean over a disc, up to where that first falls to zero.
            let span = four.wavenumber * four.wavenumber * (extent.footprint * extent.footprint / 8.0);
            amplitudes.push(four.amplitude * decay(span * (1.0 + 0.5 * span)));
        }
        if let Some(shallows) = self.shallows.as_ref() {
            return shallows.add_to(sample, point, extent, (&self.fours, &amplitudes), (self.choppiness, self.gravity));
        }

        // Newton's method finds where the water that is now over the point would rest.
        let mut sines_and_cosines: ArrayVec<_, { MAX_WAVES / 4 }> = self.fours.iter().map(|_| [zero; 2]).collect();
        let (mut rest, mut step, mut least_miss) = (Vec2::ZERO, Vec2::ZERO, f32::MAX);
        let (mut height, mut slope) = (0.0, Vec2::ZERO);
        for _ in 0..16 {
            let mut sums = [zero; 8];
            for ((four, &amplitude), kept) in self.fours.iter().zip(&amplitudes).zip(&mut sines_and_cosines) {
                let [x, z] = four.direction;
                let along = x * (position.x + rest.x) + z * (position.y + rest.y);
                let (sin, cos) = sin_cos(four.wavenumber * along + four.phase);
                let (sin, cos) = (sin * amplitude, cos * amplitude);
                let (tilt, squeeze) = (sin * four.wavenumber, cos * four.wavenumber);
                let terms =
                    [sin * x, sin * z, tilt * x, tilt * z, squeeze * x * x, squeeze * x * z, squeeze * z * z, cos];
                sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
                *kept = [sin, cos];
            }
            let (sines, cosines) =
                (lane_sums([sums[0], sums[1], sums[2], sums[3]]), lane_sums([sums[4], sums[5], sums[6], sums[7]]));
            let miss = self.choppiness * sines.xy() - rest;
            if miss.length_squared() > least_miss {
                step *= 0.5;
                rest -= step;
                continue;
            }
            let unsqueeze = (Mat2::IDENTITY - Mat2::from_cols(cosines.xy(), cosines.yz()) * self.choppiness).inverse();
            (least_miss, step, slope) = (miss.length_squared(), unsqueeze * miss, unsqueeze * -sines.zw());
            height = cosines.w + slope.dot(miss);
            if self.curvature * step.length_squared() < 2.0 * HEIGHT_TOLERANCE {
                break;
            }
            rest += step;
        }

        let depth = extent.wet_depth(sample.height + height - point.y);
        let mut sums = [zero; 10];
        for (four, &[sin, cos]) in self.fours.iter().zip(&sines_and_cosines) {
            let ([x, z], fading) = (four.direction, decay(four.wavenumber * depth));
            let rate = four.frequency * fading;
            let (rise, run) = (sin * rate, cos * rate);
            let (push, drop, turn) = (rise * four.frequency, run * four.frequency, run * four.wavenumber);
            let tilt = sin * four.wavenumber * fading;
            let terms = [run * x, rise, run * z, -turn * z, push * x, -drop, push * z, turn * x, tilt * x, tilt * z];
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
        }
        let (velocity, acceleration) =
            (lane_sums([sums[0], sums[1], sums[2], sums[3]]), lane_sums([sums[4], sums[5], sums[6], sums[7]]));
        // The water runs through the drawn waves, with the current and with what choppiness leaves out, and
        // so climbs them.
        let through = Vec2::new(sample.velocity.x, sample.velocity.z) + (1.0 - self.choppiness) * velocity.xz();
        let climb = -through.dot(lane_sums([sums[8], sums[9], zero, zero]).xy());
        sample.height += height;
        sample.slope += slope;
        sample.velocity += Vec3A::from_vec4(velocity) + Vec3A::Y * climb;
        sample.acceleration += Vec3A::from_vec4(acceleration);
        sample.spin += Vec3A::new(velocity.w, 0.0, acceleration.w);
    }
}
