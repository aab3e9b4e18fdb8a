use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3A, vec2, vec3, vec3a};
use setpiece_water::{
    BoundaryPlanes, Disturbance, SampleExtent, Shoreline, Stir, Surroundings, WakeAtlas, Wakes, WaterBody,
};

use crate::ground::{block, ground};
use crate::{GRAVITY, assert_within, sea};

const TICK: f32 = 1.0 / 60.0;

fn stirred_sea(surroundings: Surroundings) -> WaterBody {
    let mut water = sea();
    water.set_layer(Some(Wakes::default()));
    wakes(&mut water).set_surroundings(Surroundings { gravity: GRAVITY, ..surroundings });
    water
}

fn wakes(water: &mut WaterBody) -> &mut Wakes {
    water.layer_mut().expect("a layer of wakes")
}

fn hull(length: f32, heading: Vec2, speed: f32) -> Stir {
    let (half_size, travel) = (vec2(0.5, 0.125) * length, heading * speed * TICK);
    Stir {
        source: 1,
        heading,
        half_size,
        taper: 0.6,
        draft: 0.04 * length,
        travel,
        speed,
        strength: 1.0,
        ..Stir::default()
    }
}

/// Tows the hull from afar to the origin.
fn towed(stir: Stir, seconds: f32) -> WaterBody {
    let mut water = stirred_sea(Surroundings::default());
    for tick in (0..(seconds / TICK) as u32).rev() {
        water.step(TICK);
        wakes(&mut water).stir(&mut [Stir { center: -stir.travel * tick as f32, ..stir }]);
    }
    water
}

fn height(water: &WaterBody, place: Vec2) -> f32 {
    water.sample(vec3a(place.x, 0.0, place.y)).height
}

fn run(water: &mut WaterBody, seconds: f32, mut each_tick: impl FnMut(&WaterBody)) {
    for _ in 0..(seconds / TICK) as u32 {
        water.step(TICK);
        each_tick(water);
    }
}

/// A duck, a launch and a ship, each at a Froude number of about 0.4.
const HULLS: [(f32, f32); 4] = [(0.35, 0.7), (2.0, 1.8), (20.0, 5.0), (120.0, 13.0)];

#[test]
fn the_waves_along_a_track_keep_pace_with_the_hull() {
    for ((length, speed), angle) in HULLS.into_iter().zip([0.0, 0.8, 2.0, 4.4]) {
        let (heading, wavelength) = (Vec2::from_angle(angle), TAU * speed * speed / GRAVITY);
        let water = towed(Stir { taper: 0.0, ..hull(length, heading, speed) }, 16.0 * wavelength / speed);
        let behind: Vec<f32> = (0..400).map(|step| length + step as f32 * wavelength / 100.0).collect();
        let heights: Vec<f32> = behind.iter().map(|&x| height(&water, -heading * x)).collect();
        let power = |length: &f32| {
            behind.iter().zip(&heights).map(|(x, y)| Vec2::from_angle(TAU * x / length) * y).sum::<Vec2>().length()
        };
        let lengths = (30..200).map(|step| wavelength * step as f32 / 100.0);
        let measured = lengths.max_by(|one, other| power(one).total_cmp(&power(other))).expect("some lengths");
        assert_within(measured, wavelength, 0.1);
    }
}

/// Along Kelvin's cusp the waves are Airy's function, which has fallen to 0.66 of its peak, and is highest inside it.
#[test]
fn a_wake_fills_kelvins_angle() {
    for ((length, speed), angle) in HULLS.into_iter().zip([0.0, 0.8, 2.0, 4.4]) {
        let (heading, wavelength) = (Vec2::from_angle(angle), TAU * speed * speed / GRAVITY);
        let water = towed(hull(length, heading, speed), 22.0 * wavelength / speed);
        let amplitude = |degrees: f32| {
            let ray = Vec2::from_angle(degrees.to_radians()).rotate(-heading);
            (0..300)
                .map(|step| height(&water, ray * wavelength * (4.0 + step as f32 / 100.0)).powi(2))
                .sum::<f32>()
                .sqrt()
        };
        let amplitudes: Vec<f32> = (0..160).map(|step| amplitude(step as f32 / 4.0)).collect();
        let peak = amplitudes[40..].iter().copied().fold(0.0, f32::max);
        let edge = amplitudes.iter().rposition(|&amplitude| amplitude > 0.66 * peak).expect("a peak") as f32 / 4.0;
        assert!((edge - 19.47).abs() < 3.0, "{edge}° behind a hull of {length} m");
        assert!(amplitudes[140] < 0.15 * peak, "the water at 35° is not calm");
    }
}

#[test]
fn a_hull_raises_a_bow_wave_that_all_but_itself_feel() {
    let water = towed(hull(20.0, Vec2::X, 5.0), 10.0);
    let bow = vec3a(9.0, 0.0, 0.0);
    let felt_by = |observer| {
        water.sample_region(bow, SampleExtent { observer, ..SampleExtent::default() }, &mut BoundaryPlanes::new())
    };
    // Bernoulli's head is the most that it can be.
    assert!((0.1..5.0 * 5.0 / (2.0 * GRAVITY)).contains(&felt_by(2).height), "{}", felt_by(2).height);
    assert_eq!((felt_by(1).height, felt_by(1).velocity), (0.0, Vec3A::ZERO));
    assert!(water.is_stirred_near(bow, 1.0, 2) && !water.is_stirred_near(bow, 1.0, 1));
    assert!(!water.is_stirred_near(Vec3A::X * 400.0, 1.0, 2));
}

/// Cauchy and Poisson: at a distance r and a time t, the rings have the wavenumber g·t² / 4r².
#[test]
fn rings_disperse_and_a_current_carries_them() {
    for current in [Vec2::ZERO, vec2(1.0, -0.5)] {
        let mut water = stirred_sea(Surroundings { current, ..Surroundings::default() });
        water.disturb(&Disturbance { position: Vec3A::ZERO, radius: 0.5, speed: 2.0 });
        run(&mut water, 8.0, |_| {});
        for direction in [Vec2::X, Vec2::from_angle(3.9)] {
            let at = |radius: f32| height(&water, current * 8.0 + direction * radius);
            let zeros: Vec<f32> =
                (480..900).map(|cm| cm as f32 / 100.0).filter(|&r| at(r) * at(r + 0.01) < 0.0).collect();
            let phase = |radius: f32| GRAVITY * 64.0 / (4.0 * radius);
            assert_within(phase(zeros[0]) - phase(zeros[zeros.len() - 1]), (zeros.len() - 1) as f32 * TAU / 2.0, 0.25);
        }
    }
}

/// By the method of images, a wall gives what a second source behind it would.
#[test]
fn a_thin_wall_mirrors_rings_and_lets_none_through() {
    for angle in [0.0, 0.6] {
        let (normal, turn) = (Vec2::from_angle(angle), glam::Affine3A::from_rotation_y(-angle));
        let mut wall = block(vec3(3.12, 0.0, 0.0), vec3(0.02, 4.0, 400.0));
        wall.transform = turn * wall.transform;
        let shoreline = Some(Arc::new(Shoreline::new(&ground([wall]))));
        let mut waters =
            [stirred_sea(Surroundings { shoreline, ..Surroundings::default() }), stirred_sea(Surroundings::default())];
        let push = |place: Vec2| Disturbance { position: vec3a(place.x, 0.0, place.y), radius: 0.5, speed: 2.0 };
        waters.iter_mut().for_each(|water| water.disturb(&push(Vec2::ZERO)));
        waters[1].disturb(&push(normal * 5.8));
        let [walled, mirrored] = waters.each_mut().map(|water| {
            let (mut before, mut behind) = (0.0, 0.0_f32);
            run(water, 4.0, |_| {});
            run(water, 8.0, |water| {
                before += height(water, Vec2::ZERO).powi(2);
                behind = behind.max(height(water, normal * 4.0).abs());
            });
            (before.sqrt(), behind)
        });
        assert_within(walled.0, mirrored.0, 0.25);
        assert!(walled.1 == 0.0 && mirrored.1 > 0.005, "{walled:?}");
    }
}

#[test]
fn any_stirring_stays_bounded_and_dies_away() {
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let posts =
            (0..40).map(|_| block(vec3(random.f32(), 0.0, random.f32()) * 40.0, Vec3::splat(3.0 * random.f32() + 0.1)));
        let shoreline = Some(Arc::new(Shoreline::new(&ground(posts.collect::<Vec<_>>()))));
        let mut water = stirred_sea(Surroundings {
            shoreline,
            current: Vec2::X * (seed % 2 * 30) as f32,
            ..Surroundings::default()
        });
        let mut wild = |most: f32| {
            if random.u8(..) == 0 {
                [f32::NAN, 1e30, -1.0, 0.0][random.usize(..4)]
            } else {
                most * random.f32().powi(3)
            }
        };
        for tick in 0..120 {
            let mut stirs = [0, 1, 2, 3].map(|source| Stir {
                source: 1 + source + tick % 20,
                center: vec2(wild(60.0), wild(60.0)),
                foam: 1.0,
                ..hull(wild(30.0), Vec2::from_angle(wild(6.0)), wild(100.0))
            });
            wakes(&mut water).stir(&mut stirs);
            water.disturb(&Disturbance {
                position: vec3a(wild(60.0), 0.0, wild(60.0)),
                radius: wild(5.0),
                speed: wild(10.0),
            });
            water.step(wild(0.5).min(10.0));
            assert!(wakes(&mut water).tile_count() <= Wakes::USUAL_TILES);
            let height = height(&water, vec2(wild(1.0).min(1.0), 0.0) * 40.0);
            assert!(height.abs() < 30.0, "{height} with seed {seed}");
        }
        WakeAtlas::default().fill(wakes(&mut water), Vec2::ZERO);
        (0..6000)
            .take_while(|_| {
                water.has_wakes() && {
                    water.step(0.1);
                    true
                }
            })
            .count();
        assert!(!water.has_wakes(), "seed {seed}");
    }
}
