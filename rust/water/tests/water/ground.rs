use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec3A, vec2, vec3, vec3a};
use setpiece_water::{DrySpace, Ground, GroundPart, GroundShape, ShoreMap, Shoreline, WaterBody, Wave, Waves, Wind};

use crate::{GRAVITY, assert_within, sea};

pub fn corners(size: Vec3) -> Vec<Vec3> {
    (0..8).map(|corner| (glam::IVec3::new(corner & 1, corner >> 1 & 1, corner >> 2).as_vec3() - 0.5) * size).collect()
}

pub fn block(center: Vec3, size: Vec3) -> GroundPart {
    let shape = GroundShape::convex(&corners(size)).expect("a box");
    GroundPart { shape: Arc::new(shape), transform: Affine3A::from_translation(center) }
}

pub fn ground(parts: impl Into<Vec<GroundPart>>) -> Ground {
    Ground { parts: parts.into(), level: 0.0, bounds: [Vec2::splat(-5e4), Vec2::splat(5e4)] }
}

/// So many heights along each side, 4 m apart.
fn terrain(width: usize, height: impl Fn(Vec2) -> f32) -> GroundPart {
    let place = |at: usize| (vec2((at % width) as f32, (at / width) as f32) - (width - 1) as f32 / 2.0) * 4.0;
    let shape = GroundShape::HeightField { width, heights: (0..width * width).map(|at| height(place(at))).collect() };
    GroundPart { shape: Arc::new(shape), transform: Affine3A::from_scale(vec3(4.0, 1.0, 4.0)) }
}

fn map_of(ground: &Ground) -> Arc<ShoreMap> {
    Arc::new(ShoreMap::new(ground, &Shoreline::new(ground)).expect("shallows"))
}

fn over(map: &Arc<ShoreMap>, waves: &[Wave]) -> WaterBody {
    let mut water = sea();
    water.set_layer(Some(Waves::new(waves, 1.0, GRAVITY, 0.0).over(Arc::clone(map), 0.0)));
    water
}

fn swell(length: f32, amplitude: f32, degrees: f32) -> Wave {
    Wave { length, amplitude, direction: Vec2::from_angle(degrees.to_radians()), phase: 0.0 }
}

/// The height of one wave from trough to crest at a place, and its wavenumber there, from its phase beside it.
fn measure(map: &Arc<ShoreMap>, wave: Wave, place: Vec2) -> (f32, Vec2) {
    let history = |place: Vec2| {
        let (mut water, dt) = (over(map, &[wave]), TAU / wave.frequency(GRAVITY) as f32 / 64.0);
        [(); 64].map(|()| {
            water.step(dt);
            water.sample(vec3a(place.x, 0.0, place.y)).height
        })
    };
    let phase = |place: Vec2| {
        (0..).zip(history(place)).map(|(at, y)| Vec2::from_angle(TAU * at as f32 / 64.0) * y).sum::<Vec2>()
    };
    let heights = history(place);
    let range = heights.into_iter().fold(f32::MIN, f32::max) - heights.into_iter().fold(f32::MAX, f32::min);
    (range, Vec2::from([Vec2::X, Vec2::Y].map(|axis| phase(place - axis).angle_to(phase(place + axis)) / 2.0)))
}

/// The root of ω² = g·k·tanh(k·h), by bisection.
fn wavenumber(wave: Wave, depth: f32) -> f32 {
    let halve = |(low, high): (f32, f32), _| match low.midpoint(high) {
        k if k * (k * depth).tanh() < TAU / wave.length => (k, high),
        k => (low, k),
    };
    (0..40).fold((0.0, 50.0), halve).0
}

/// It rises by 1 in 20 along x, to the waterline at x = 200.
fn beach() -> Arc<ShoreMap> {
    map_of(&ground([terrain(161, |place| (place.x - 200.0) / 20.0)]))
}

#[test]
fn on_a_beach_waves_shorten_grow_turn_and_break() {
    let map = beach();
    let at_depth = |depth: f32| vec2(200.0 - 20.0 * depth, 0.0);
    for (length, depth) in
        [10.0, 25.0, 56.0, 100.0].into_iter().flat_map(|it| [1.0, 2.0, 4.0, 8.0].map(|depth| (it, depth)))
    {
        let wave = swell(length, 0.05, 0.0);
        let ((height, measured), k) = (measure(&map, wave, at_depth(depth)), wavenumber(wave, depth));
        assert_within(measured.length(), k, 0.1);
        // The energy flux stays the same.
        let group_speed = 0.5 * (1.0 + 2.0 * k * depth / (2.0 * k * depth).sinh()) / k;
        assert_within(height, 0.1 * (0.5 * length / TAU / group_speed).sqrt(), 0.15);
    }
    for degrees in [-45.0, 25.0] {
        let wave = swell(50.0, 0.05, degrees);
        let snell = (TAU / 50.0 * wave.direction.y / wavenumber(wave, 1.5)).asin();
        let turned = measure(&map, wave, at_depth(1.5)).1.to_angle();
        assert!((turned - snell).abs().to_degrees() < 4.0, "{}° for {}°", turned.to_degrees(), snell.to_degrees());
    }
    for depth in [1.5, 2.0] {
        assert_within(measure(&map, swell(60.0, 0.8, 0.0), at_depth(depth)).0, 0.78 * depth, 0.15);
    }
    let run_up = |depth: f32| measure(&map, swell(60.0, 0.8, 0.0), at_depth(depth)).0;
    assert!(run_up(0.0) > 0.3 && run_up(-2.0) == 0.0);
}

#[test]
fn over_a_level_floor_waves_keep_their_direction() {
    let map = map_of(&Ground {
        bounds: [Vec2::splat(-90.0), Vec2::splat(90.0)],
        ..ground([block(Vec3::NEG_Y * 3.0, vec3(400.0, 2.0, 400.0))])
    });
    for degrees in [0.0, 20.0, 135.0] {
        let wave = swell(40.0, 0.05, degrees);
        let measured = measure(&map, wave, vec2(10.0, -20.0)).1;
        assert_within(measured.length(), wavenumber(wave, 2.0), 0.1);
        assert!(measured.angle_to(wave.direction).abs() < 0.05, "{measured} for {degrees}°");
    }
}

#[test]
fn a_wall_of_any_thickness_shelters_a_harbour_and_a_bridge_or_a_post_does_not() {
    let floor = block(Vec3::NEG_Y * 21.0, vec3(300.0, 2.0, 300.0));
    let kept = |part: GroundPart, degrees: f32, place: Vec2| {
        let turn = Affine3A::from_rotation_y(-degrees.to_radians());
        let map = map_of(&ground([floor.clone(), GroundPart { transform: turn * part.transform, ..part }]));
        measure(&map, swell(20.0, 0.5, degrees), Vec2::from_angle(degrees.to_radians()).rotate(place)).0
    };
    for (degrees, thickness) in [(0.0, 0.05), (110.0, 0.3), (225.0, 6.0)] {
        let wall = block(Vec3::NEG_Y * 8.0, vec3(thickness, 24.0, 140.0));
        assert!(kept(wall.clone(), degrees, Vec2::X * 20.0) < 0.06);
        assert_within(kept(wall, degrees, Vec2::X * -10.0), 1.0, 0.1);
    }
    assert_within(kept(block(Vec3::Y * 4.0, vec3(10.0, 2.0, 140.0)), 0.0, Vec2::ZERO), 1.0, 0.05);
    assert_within(kept(block(Vec3::NEG_Y * 8.0, vec3(0.4, 24.0, 0.4)), 0.0, Vec2::X * 20.0), 1.0, 0.1);
}

#[test]
fn a_lake_keeps_its_waves() {
    let map = map_of(&Ground {
        bounds: [Vec2::splat(-60.0), Vec2::splat(60.0)],
        ..ground([terrain(41, |place| (place.length() - 50.0) / 4.0)])
    });
    assert_within(measure(&map, swell(8.0, 0.1, 30.0), Vec2::ZERO).0, 0.2, 0.1);
}

#[test]
fn over_any_ground_a_storm_is_finite_and_has_no_step() {
    for seed in 0..3 {
        let mut random = fastrand::Rng::with_seed(seed);
        let bumps: Vec<_> =
            (0..8).map(|_| (vec2(random.f32() - 0.5, random.f32() - 0.5) * 0.12, 6.0 * random.f32())).collect();
        let height = |place: Vec2| bumps.iter().map(|(k, phase)| 2.5 * (k.dot(place) + phase).sin()).sum::<f32>() - 5.0;
        let waves = Wind { speed: 14.0, direction: Vec2::from_angle(seed as f32), spread: 1.0, wave_count: 16, seed }
            .waves(GRAVITY);
        let water = over(&map_of(&ground([terrain(61, height)])), &waves);
        let mut steps = 0;
        for _ in 0..4000 {
            let point = vec3a(random.f32() - 0.5, 0.0, random.f32() - 0.5) * 400.0;
            let (here, beside) = (water.sample(point), water.sample(point + Vec3A::X * 0.02));
            assert!(
                (here.velocity + here.acceleration + here.spin).is_finite()
                    && f64::from(here.height) < water.aabb().maxs.y
            );
            steps += u32::from((here.height - beside.height).abs() > 0.05);
        }
        assert!(steps < 8, "{steps} steps with seed {seed}");
    }
}

#[test]
fn a_dry_space_has_the_points_of_its_box_however_that_is_placed() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut vector = || vec3(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0;
    for _ in 0..20 {
        let turn = glam::Quat::from_scaled_axis(3.0 * vector());
        let transform = Affine3A::from_scale_rotation_translation(vector() * 3.0, turn, vector() * 50.0);
        let space =
            DrySpace::hull_of(&corners(Vec3::splat(2.0))).and_then(|it| it.transform_by(transform)).expect("a box");
        assert_eq!(space.planes.len(), 6);
        for point in (0..50).map(|_| 1.3 * vector()).filter(|point| (point.abs().max_element() - 1.0).abs() > 0.01) {
            assert_eq!(space.is_near(transform.transform_point3a(point.into()), 0.0), point.abs().max_element() < 1.0);
        }
    }
}
