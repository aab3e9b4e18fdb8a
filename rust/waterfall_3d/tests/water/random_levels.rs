use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3};
use setpiece_waterfall_3d::{EmitterSettings, FlowSettings, Part, Shape};

use crate::world::*;

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("SETPIECE_SEEDS").ok().and_then(|count| count.parse().ok()).unwrap_or(12)
}

fn within(random: &mut Rng, reach: f64) -> DVec3 {
    DVec3::from_array([(); 3].map(|()| (2.0 * random.f64() - 1.0) * reach))
}

fn random_part(random: &mut Rng) -> Part {
    let size = within(random, 1.0).abs() + 0.2;
    let shape = match random.u8(0..4) {
        0 => Shape::cuboid(2.0 * size),
        1 => Shape::capsule(size.x / 2.0, 2.0 * size.y),
        2 => Shape::cylinder(size.x, size.y),
        _ => Shape::convex_hull(&[(); 10].map(|()| within(random, 1.0))),
    };
    let rotation = DQuat::from_scaled_axis(within(random, 2.0));
    let transform = DAffine3::from_scale_rotation_translation(within(random, 0.3) + 1.0, rotation, within(random, 2.0));
    Part { shape: shape.unwrap(), transform }
}

fn hills(random: &mut Rng) -> impl Fn(f32, f32) -> f32 + use<> {
    let waves = [(); 3].map(|()| within(random, 1.6).as_vec3());
    move |x, z| 0.12 * z + waves.iter().map(|wave| 0.2 * (wave.x * x + wave.z * z + 3.0 * wave.y).sin()).sum::<f32>()
}

#[test]
fn water_among_tumbling_bodies_is_conserved_and_finite() {
    for seed in seeds() {
        let (mut random, mut world) = (Rng::with_seed(seed), World::default());
        let bodies = [(); 8].map(|()| (world.add(&[random_part(&mut random)]), within(&mut random, 1.0)));
        world.pour(emitter([0.0, 5.0, 0.0], within(&mut random, 1.0).into()));
        let mut points = Points::default();
        for tick in 0..300 {
            for (body, spin) in &bodies[..4] {
                world
                    .colliders
                    .set_transform(*body, at([0.0; 3], DQuat::from_scaled_axis(spin * TICK * f64::from(tick))));
            }
            world.run(TICK);
            world.draw(&mut points);
        }
        assert!(!points.0.is_empty() && points.0.iter().all(|point| point.is_finite()), "seed {seed}");
    }
}

#[test]
fn all_the_water_that_falls_on_a_still_heap_runs_off_it() {
    for seed in seeds() {
        let (mut random, mut world) = (Rng::with_seed(seed), World::default());
        (0..10).for_each(|_| _ = world.add(&[random_part(&mut random)]));
        let ground = world.add_drain([0.0, -6.0, 0.0], 40.0);
        world.prewarm(emitter([0.0, 5.0, 0.0], [0.0; 3]));
        let arriving = world.mean_inflow(ground, 10);
        assert!((arriving - FLOW).abs() < 0.1 * FLOW, "seed {seed}: {arriving}");
    }
}

#[test]
fn water_stays_above_hills_and_all_of_it_runs_off_them() {
    for seed in seeds() {
        let height = hills(&mut Rng::with_seed(seed));
        let heights = (0..41 * 41).map(|index| height((index % 41 - 20) as f32 / 4.0, (index / 41 - 20) as f32 / 4.0));
        let transform = DAffine3::from_scale(DVec3::new(0.25, 1.0, 0.25));
        let terrain = vec![Part { shape: Shape::heightfield(41, heights.collect()).unwrap(), transform }];
        let mut world = World::default();
        world.add(&if seed % 2 == 0 { terrain } else { whole(Shape::trimesh(triangles(40, 0.25, &height))) });
        let ground = world.add_drain([0.0, -4.0, 0.0], 40.0);
        let root = world.pour(emitter([0.0, 3.0, 2.0], [0.0; 3]));
        world.water.prewarm(&[root], &mut world.colliders, |_, _| ());
        world.run(30.0);
        let mut points = Points::default();
        world.draw(&mut points);
        // What leaves an edge at a slant may fall in under it, but is then far below.
        for point in points.0.iter().filter(|point| point.x.abs().max(point.z.abs()) < 4.5) {
            let floor = f64::from(height(point.x as f32, point.z as f32));
            assert!(!(0.03..0.6).contains(&(floor - point.y)), "seed {seed}: {point} is under {floor}");
        }
        let arriving = world.mean_inflow(ground, 10);
        assert!((arriving - FLOW).abs() < 0.1 * FLOW, "seed {seed}: {arriving}");
    }
}

#[test]
fn a_brook_finds_its_way_down_a_rough_mountainside() {
    for seed in seeds().step_by(3) {
        let mut random = Rng::with_seed(seed);
        let waves: Vec<DVec3> = (0..14).map(|wave| within(&mut random, 0.25 * 1.2_f64.powi(wave))).collect();
        let bump = |wave: &DVec3, x: f64, z: f64| {
            0.13 / wave.with_y(0.0).length().max(0.25) * (wave.x * x + wave.z * z + 40.0 * wave.y).sin()
        };
        let height = |x, z| 0.25 * z + waves.iter().map(|wave| bump(wave, x, z)).sum::<f64>();
        let heights = (0..41 * 41).map(|index| height(f64::from(index % 41 - 20), f64::from(index / 41 - 20)) as f32);
        let mut world = World::default();
        world.add(&whole(Shape::heightfield(41, heights.collect())));
        let ground = world.add_drain([0.0, -9.0, 0.0], 80.0);
        let brook = emitter([0.0, height(0.0, 14.0) + 1.5, 14.0], [0.0, 0.0, -1.0]);
        let settings = FlowSettings { reach: 300.0, ..brook.settings };
        let root = world.pour(EmitterSettings { span: DVec3::X * 2.0, flow: 0.5, settings, ..brook });
        world.water.prewarm(&[root], &mut world.colliders, |_, _| ());
        world.run(100.0);
        let arriving = world.mean_inflow(ground, 5);
        assert!((arriving - 0.5).abs() < 0.05, "seed {seed}: {arriving}");
    }
}
