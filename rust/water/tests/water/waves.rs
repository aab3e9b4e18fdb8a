use std::f32::consts::TAU;

use glam::{Vec2, Vec3A, dvec2, vec2, vec3a};
use setpiece_water::{Swell, WaterBody, Wave, Waves, Wind};

use crate::{GRAVITY, assert_within, sea};

const WIND: Wind = Wind { speed: 10.0, direction: Vec2::X, spread: 1.0, wave_count: 16, seed: 3 };
const SWELL: Wave = Wave { length: 40.0, amplitude: 1.0, direction: Vec2::X, phase: 0.0 };

fn windy(speed: f32, seconds: f64) -> WaterBody {
    wavy(&Wind { speed, ..WIND }.waves(GRAVITY), seconds)
}

fn wavy(waves: &[Wave], seconds: f64) -> WaterBody {
    let mut water = sea();
    water.set_layer(Some(Waves::new(waves, 1.0, GRAVITY, seconds)));
    water
}

/// Where the water that would rest at `rest` is, by Gerstner's own formula.
fn particle(waves: &[Wave], rest: Vec2, seconds: f64) -> Vec3A {
    waves.iter().fold(vec3a(rest.x, 0.0, rest.y), |point, wave| {
        let k = std::f64::consts::TAU / f64::from(wave.length);
        let angle =
            k * f64::from(wave.direction.dot(rest)) - (k * f64::from(GRAVITY)).sqrt() * seconds + f64::from(wave.phase);
        let aside = -wave.direction * angle.sin() as f32;
        point + vec3a(aside.x, angle.cos() as f32, aside.y) * wave.amplitude
    })
}

#[test]
fn the_surface_passes_through_gerstners_particles_even_after_a_month() {
    let mut random = fastrand::Rng::with_seed(1);
    for waves in [&WIND.waves(GRAVITY)[..16], &[Wave { length: 8.0, ..SWELL }]] {
        for seconds in [0.0, 2.6e6] {
            let water = wavy(waves, seconds);
            for _ in 0..300 {
                let rest = vec2(random.f32(), random.f32()) * 200.0;
                let [point, along_x, along_z] =
                    [Vec2::ZERO, Vec2::X, Vec2::Y].map(|step| particle(waves, rest + 0.01 * step, seconds));
                let flow = water.sample(point);
                assert!((flow.height - point.y).abs() < 1e-3, "{} at {point}", flow.height);
                assert!(flow.normal().distance((along_z - point).cross(along_x - point).normalize()) < 0.05);
                let velocity = (particle(waves, rest, seconds + 0.01) - particle(waves, rest, seconds - 0.01)) / 0.02;
                assert!(flow.velocity.distance(velocity) < 0.05, "{} is not {velocity}", flow.velocity);
            }
        }
    }
}

#[test]
fn the_motion_falls_off_with_depth() {
    let speed = wavy(&[SWELL], 0.0).sample(Vec3A::Y * -9.0).velocity.length();
    assert_within(speed, (GRAVITY * TAU / 40.0).sqrt() * (-TAU / 4.0).exp(), 0.02);
}

#[test]
fn a_wind_raises_the_sea_of_pierson_and_moskowitz() {
    for (speed, wave_count) in [(2.0, 8), (10.0, 16), (25.0, 32), (10.0, 1), (10.0, 3)] {
        let waves = Wind { speed, wave_count, ..WIND }.waves(GRAVITY);
        let (water, mut random) = (wavy(&waves, 7.0), fastrand::Rng::with_seed(2));
        let heights =
            (0..4000).map(|_| water.sample(vec3a(random.f32(), 0.0, random.f32()) * 30.0 * speed * speed).height);
        assert_within(
            4.0 * (heights.map(|height| height * height).sum::<f32>() / 4000.0).sqrt(),
            0.21 * speed * speed / GRAVITY,
            0.05,
        );
        // The spectrum's mean frequency is 1.296 times its peak, at 0.877·g/U.
        let moment = |power: f32| {
            waves.iter().map(|wave| wave.amplitude.powi(2) * (GRAVITY * TAU / wave.length).powf(power)).sum::<f32>()
        };
        assert_within(
            moment(0.5) / moment(0.0),
            1.296 * 0.877 * GRAVITY / speed,
            if wave_count < 8 { 0.4 } else { 0.05 },
        );
    }
}

#[test]
fn the_waves_and_the_shading_together_have_cox_and_munks_slope() {
    let mut last = 0.0;
    for speed in [3.0, 7.0, 10.0, 14.0, 20.0] {
        let waves = Wind { speed, ..WIND }.waves(GRAVITY);
        let (water, mut random) = (wavy(&waves, 7.0), fastrand::Rng::with_seed(2));
        let slopes =
            (0..4000).map(|_| water.sample(vec3a(random.f32(), 0.0, random.f32()) * 2000.0).slope.length_squared());
        let felt = slopes.sum::<f32>() / 4000.0;
        let state = Waves::new(&waves, 1.0, GRAVITY, 7.0).raised_by(Some(speed), 0).sea_state();
        let shaded: f32 = state.octaves(7.0, dvec2(0.0, 0.0)).chunks(2).map(|octave| octave[1].z.powi(2)).sum();
        assert_within(felt + shaded, 0.003 + 0.00512 * speed, 0.1);
        assert!(felt > std::mem::replace(&mut last, felt));
    }
}

#[test]
fn the_pattern_of_wavelets_has_a_mean_square_slope_of_one() {
    let bytes = setpiece_water::patterns::wavelets();
    let square = |byte: &u8| ((f32::from(*byte) - 128.0) / 127.0 * setpiece_shaders::WAVELET_RANGE).powi(2);
    assert_within(bytes.iter().map(square).sum::<f32>() / (bytes.len() / 2) as f32, 1.0, 0.03);
}

#[test]
fn a_swell_has_its_significant_height() {
    let waves: Vec<_> = Swell { height: 2.0, length: 80.0, direction: Vec2::Y }.waves(4).collect();
    let (water, mut random) = (wavy(&waves, 0.0), fastrand::Rng::with_seed(2));
    let squares = (0..4000).map(|_| water.sample(vec3a(random.f32(), 0.0, random.f32()) * 9000.0).height.powi(2));
    assert_within(4.0 * (squares.sum::<f32>() / 4000.0).sqrt(), 2.0, 0.04);
}

#[test]
fn a_rising_wind_never_makes_the_sea_jump() {
    let heights: Vec<f32> =
        (0..4000).map(|step| windy(2.0 + step as f32 * 0.004, 9000.0).sample(vec3a(300.0, 0.0, 80.0)).height).collect();
    assert!(heights.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.01));
}

#[test]
fn waves_laid_out_from_a_far_origin_are_as_exact_as_near_it() {
    let origin = dvec2(-3e7, 8e6);
    let mut water = sea();
    water.set_layer(Some(Waves::with_origin(&[SWELL], 1.0, GRAVITY, 5.0, origin + dvec2(10.0, 0.0))));
    // 3e7 m is a whole number of wavelengths.
    for rest in [0.0, 7.0, 31.0] {
        let point = particle(&[SWELL], vec2(rest, 0.0), 5.0) + Vec3A::X * 10.0;
        assert!((water.sample(point).height - point.y).abs() < 1e-3);
    }
}
