//! The water on the ground, against the closed forms of open-channel flow.

use glam::{DQuat, DVec3};
use setpiece_waterfall_3d::{EmitterId, EmitterSettings, FlowSettings, Part};

use crate::world::*;

/// Manning's n is 0.035 at a `run_speed` of 1.5, and falls as that grows.
fn smooth(emitter: EmitterSettings) -> EmitterSettings {
    EmitterSettings { settings: FlowSettings { run_speed: 25.0, ..emitter.settings }, ..emitter }
}

/// A channel 2 m wide along x, with its floor at y = 0 and a wall at its start.
fn channel(from: f64, to: f64) -> Vec<Part> {
    let (middle, length) = (from.midpoint(to), to - from);
    vec![
        cuboid([middle, -0.5, 0.0], [length, 1.0, 3.0]),
        cuboid([middle, 2.0, 1.25], [length, 4.0, 0.5]),
        cuboid([middle, 2.0, -1.25], [length, 4.0, 0.5]),
        cuboid([from - 0.25, 2.0, 0.0], [0.5, 4.0, 3.0]),
    ]
}

/// Puts water round a point, and leaves it to come to rest.
fn fill(world: &mut World, point: [f64; 3], volume: f64) -> EmitterId {
    let root = world.pour(smooth(spring(point, [0.0, 0.0, 0.1], 0.0, 0.25)));
    world.water.add_water(root, point.into(), volume, &mut world.colliders);
    world.assert_at_rest();
    root
}

#[test]
fn a_lake_at_rest_on_a_bumpy_bed_stays_at_rest() {
    let mut world = World::default();
    world.add_terrain(33, |x, z| 0.012 * (x * x + z * z).min(150.0) + 0.3 * (1.3 * x).sin() * (0.9 * z).cos());
    let root = world.pour(spring([0.0, 5.0, 0.0], [1.0, 0.0, 0.0], 0.0, 0.25));
    world.water.add_water(root, DVec3::Y, 120.0, &mut world.colliders);
    world.assert_at_rest();
    let level = world.level([0.0, 5.0, 0.0]);
    for (x, z) in (-5..=5).flat_map(|x| (-5..=5).map(move |z| (f64::from(x), f64::from(z)))) {
        assert!(world.velocity([x, 5.0, z]).length() < 1e-3, "{} at {x}, {z}", world.velocity([x, 5.0, z]));
        assert_near(world.level([x, 5.0, z]), level, 1e-3);
    }
}

#[test]
fn a_dam_break_follows_ritter() {
    let mut world = World::default();
    world.add(&channel(-20.0, 40.0));
    let dam = world.add(&[cuboid([0.1, 2.0, 0.0], [0.2, 4.0, 3.0])]);
    fill(&mut world, [-10.0, 1.5, 0.0], 40.0);
    let height = world.depth([-5.0, 2.0, 0.0]);
    assert_near(height, 1.0, 0.02);
    world.colliders.remove_body(dam);
    world.run(4.0);
    let wave_speed = (GRAVITY * height).sqrt();
    let ritter = |x: f64| (2.0 * wave_speed - x / 4.0).powi(2) / (9.0 * GRAVITY);
    let (depth, flow) = (world.depth([0.0, 2.0, 0.0]), 8.0 / 27.0 * height * wave_speed);
    assert_near(depth, ritter(0.0), 0.05 * ritter(0.0));
    assert_near(depth * world.velocity([0.0, 2.0, 0.0]).x, flow, 0.05 * flow);
    for x in [-8.0, -4.0, 4.0, 8.0, 12.0] {
        assert_near(world.depth([x, 2.0, 0.0]), ritter(x), 0.03);
    }
}

#[test]
fn a_broad_weir_passes_what_its_head_allows() {
    for (crest, flow) in [(2.0, 1.0), (0.1, 1.0), (2.0, 0.2)] {
        let mut world = World::default();
        world.add(&channel(-12.0, crest));
        world.add(&[cuboid([crest / 2.0, 1.0, 0.0], [crest, 2.0, 3.0])]);
        world.prewarm(spring([-10.0, 3.0, 0.0], [0.0, 0.0, 1.5], flow, 0.25));
        world.run(60.0);
        let head = world.level([-4.0, 3.5, 0.0]) - 2.0;
        // Friction on a long crest takes a little more head.
        assert_near(1.705 * 2.0 * head.powf(1.5), flow, 0.1 * flow + 0.035 * crest);
    }
}

#[test]
fn a_hydraulic_jump_has_its_sequent_depths() {
    let mut world = World::default();
    world.add(&channel(-8.0, 30.0));
    // A chute speeds the water up, and a sill at the end holds the tailwater.
    world.add_at(at([-4.0, 0.5, 0.0], DQuat::from_rotation_z(-0.25)), &[cuboid([0.0, -0.5, 0.0], [9.0, 1.0, 3.0])]);
    world.add(&[cuboid([29.0, 0.08, 0.0], [2.0, 0.16, 3.0])]);
    let source = spring([-7.3, 2.0, 0.0], [0.0, 0.0, 1.8], 1.0, 0.125);
    world.pour(EmitterSettings { settings: FlowSettings { run_speed: 4.0, ..source.settings }, ..source });
    world.run(120.0);
    let depths: Vec<f64> = (0..200).map(|step| world.depth([f64::from(step) / 8.0 - 1.0, 3.0, 0.0])).collect();
    let toe = (1..190).find(|&step| depths[step + 1] > 1.1 * depths[step]).expect("a jump") - 1;
    let (before, after) = (depths[toe], depths[toe + 12]);
    let froude = 0.5 / before / (GRAVITY * before).sqrt();
    let sequent = before * ((1.0 + 8.0 * froude * froude).sqrt() - 1.0) / 2.0;
    assert!(froude > 2.0, "{depths:?}");
    assert_near(after, sequent, 0.1 * sequent);
}

#[test]
fn a_seiche_has_the_period_of_its_basin() {
    let mut world = World::default();
    world.add(&channel(-5.0, 5.0));
    world.add(&[cuboid([5.25, 2.0, 0.0], [0.5, 4.0, 3.0])]);
    let root = fill(&mut world, [0.0, 1.5, 0.0], 20.0);
    for x in 0..10 {
        let point = DVec3::new(-0.25 - 0.5 * f64::from(x), 1.5, 0.0);
        world.water.add_water(
            root,
            point,
            0.05 * (point.x / 10.0 * std::f64::consts::PI).sin().abs(),
            &mut world.colliders,
        );
    }
    let depth = world.stored() / 20.0;
    world.run(10.0);
    // The moment of the surface about the middle is that of the first mode.
    let tilt = |world: &World| {
        (-9..=9).map(|x| (f64::from(x) * 0.157).sin() * world.level([f64::from(x) / 2.0, 2.0, 0.4])).sum::<f64>()
    };
    let (mut crossings, mut last) = (Vec::new(), tilt(&world));
    for tick in 0..900 {
        world.water.step(&mut world.colliders, TICK);
        let now = tilt(&world);
        crossings.extend((std::mem::replace(&mut last, now) * now < 0.0).then_some(f64::from(tick) * TICK));
    }
    let period = 20.0 / (GRAVITY * depth).sqrt();
    assert_near((crossings[4] - crossings[0]) / 2.0, period, 0.03 * period);
}

#[test]
fn a_long_channel_runs_at_mannings_speed() {
    for (slope, flow) in [(0.01_f64, 1.0), (0.06, 1.0), (0.1, 0.2)] {
        let mut world = World::default();
        world.add_at(at([0.0; 3], DQuat::from_rotation_z(-slope.atan())), &channel(-40.0, 40.0));
        world.prewarm(spring([-38.0, 40.0 * slope + 1.0, 0.0], [0.0, 0.0, 1.5], flow, 0.25));
        world.run(60.0);
        let (depth, speed) = (world.depth([0.0, 2.0, 0.0]), world.velocity([0.0, 2.0, 0.0]).x);
        let manning = depth.powf(2.0 / 3.0) * slope.sqrt() / 0.035;
        assert_near(speed, manning, 0.05 * manning);
        assert_near(2.0 * depth * speed, flow, 0.05 * flow);
        world.assert_at_rest();
    }
}

#[test]
fn a_hole_passes_what_its_head_allows() {
    // Each is the wall's thickness, and the hole's width, sill and height.
    for [thickness, width, sill, height] in [[0.1, 0.5, 0.5, 0.25], [0.5, 1.0, 0.0, 0.15], [0.05, 0.15, 0.3, 0.3]] {
        let mut world = World::default();
        world.add(&channel(-12.0, thickness));
        let (x, side) = (thickness / 2.0, (3.0 - width) / 2.0);
        let middle = 0.125 * f64::from(width < 0.25);
        world.add(&[
            cuboid([x, (sill - 1.0) / 2.0, 0.0], [thickness, sill + 1.0, 3.0]),
            cuboid([x, sill + height + 2.0, 0.0], [thickness, 4.0, 3.0]),
            cuboid([x, 2.0, middle + (width + side) / 2.0], [thickness, 4.0, side]),
            cuboid([x, 2.0, middle - (width + side) / 2.0], [thickness, 4.0, side]),
        ]);
        let flow = 0.6 * width * height * (2.0 * GRAVITY * 1.5).sqrt();
        world.prewarm(spring([-10.0, 3.5, 0.0], [0.0, 0.0, 1.5], flow, 0.25));
        world.run(400.0);
        let head = world.level([-4.0, 3.9, 0.0]) - sill - height / 2.0;
        assert_near((1.5 / head).sqrt(), 1.0, 0.2);
    }
}
