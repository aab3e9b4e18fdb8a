use glam::{DVec2, DVec3};
use setpiece_waterfall_3d::{Aabb, EmitterSettings, Lake, Plunge, Rim};

use crate::world::*;

/// Four metres square, from y = 0 up to its level.
struct Square(f64);

impl Lake for Square {
    fn bounds(&self) -> Aabb {
        Aabb { mins: DVec3::new(-2.0, 0.0, -2.0), maxs: DVec3::new(2.0, self.0, 2.0) }
    }

    fn surface_over(&self, _: DVec3) -> Option<f64> {
        Some(self.0)
    }
}

#[test]
fn a_fall_ends_at_the_surface() {
    let mut world = World::default();
    let bed = world.add_drain([0.0; 3], 4.0);
    world.water.set_lake(7, Box::new(Square(1.0)), None, &mut world.colliders);
    world.pour(emitter([0.0, 4.0, 0.0], [0.0, 0.0, 1.0]));
    world.run(2.0);
    let [plunge] = world.water.plunges(7)[..] else { panic!("{:?}", world.water.plunges(7)) };
    assert!(plunge.point.abs_diff_eq(DVec3::new(0.0, 1.0, (6.0 / GRAVITY).sqrt()), 0.01), "{plunge:?}");
    assert_near(plunge.flow, FLOW, 1e-9);
    assert_near(plunge.radius, 0.5, 0.1);
    assert!(world.water.wetness(bed).is_none());
    world.assert_at_rest();
}

#[test]
fn a_full_lake_spills_through_the_gap_in_its_walls() {
    let mut world = World::default();
    let ground = world.add_drain([0.0, -1.0, 0.0], 20.0);
    let mut walls = tank(4.0, 4.0, [1.5, 1.5, 1.0, 1.5]);
    // They leave a gap from x = 0.5 to 1.1.
    walls.extend([cuboid([-0.75, 1.25, 2.05], [2.5, 0.5, 0.1]), cuboid([1.55, 1.25, 2.05], [0.9, 0.5, 0.1])]);
    world.add(&walls);
    let rim = Rim { center: DVec3::Y, heading: DVec3::X, size: DVec2::splat(4.0), depth: 1.0, spillway: None };
    world.water.set_lake(7, Box::new(Square(1.0)), Some(rim), &mut world.colliders);
    world.water.set_room(7, 0.3);
    // It is under water.
    let root = world.pour(emitter([0.0, 0.5, 0.0], [0.0; 3]));
    world.run(2.9);
    assert_eq!(world.inflow(ground), 0.0);
    world.run(3.0);
    assert_near(world.water.take_gain(7), 0.3, 1e-9);
    assert_near(world.inflow(ground), FLOW, 1e-9);
    let spill = *world.water.falls_of(root).last().unwrap();
    assert!(spill.from.abs_diff_eq(DVec3::new(0.8, 1.0, 2.05), 0.06), "{spill:?}");
    world.assert_at_rest();
}

#[test]
fn gulps_leave_a_full_lake_as_a_steady_stream() {
    let mut world = World::default();
    let ground = world.add_drain([0.0, -1.0, 0.0], 20.0);
    let spillway = Some((DVec3::new(2.0, 1.0, 0.0), DVec3::X));
    let rim = Rim { center: DVec3::Y, heading: DVec3::X, size: DVec2::splat(4.0), depth: 1.0, spillway };
    world.water.set_lake(7, Box::new(Square(1.0)), Some(rim), &mut world.colliders);
    world.water.set_room(7, 0.0);
    let emitter = emitter([0.0, 2.0, 0.0], [0.0; 3]);
    let root = world.pour(emitter);
    for gulp in 0..40 {
        world.water.set_emitter(root, EmitterSettings { flow: f64::from(gulp % 2) * 2.0 * FLOW, ..emitter });
        world.run(0.2);
        if gulp > 20 {
            assert_near(world.inflow(ground), FLOW, 0.1 * FLOW);
        }
    }
}

#[test]
fn a_spillway_that_faces_its_lake_spills_away_from_it() {
    let mut world = World::default();
    let ground = world.add_drain([0.0, -1.0, 0.0], 20.0);
    let spillway = Some((DVec3::new(2.0, 1.0, 0.0), DVec3::NEG_X));
    let rim = Rim { center: DVec3::Y, heading: DVec3::X, size: DVec2::splat(4.0), depth: 1.0, spillway };
    world.water.set_lake(7, Box::new(Square(1.0)), Some(rim), &mut world.colliders);
    world.water.set_room(7, 0.0);
    world.pour(emitter([0.0, 2.0, 0.0], [0.0; 3]));
    world.run(4.0);
    assert_near(world.inflow(ground), FLOW, 1e-6);
}

#[test]
fn a_plunge_swells_and_fades_and_then_is_gone() {
    let goal = Plunge { point: DVec3::X, velocity: DVec3::NEG_Y, radius: 0.5, flow: 1.0 };
    let mut shown = Vec::new();
    Plunge::ease_all(&mut shown, &[goal], 0.5);
    assert_near(shown[0].flow, 1.0 - (-1.0_f64).exp(), 1e-9);
    (0..300).for_each(|_| Plunge::ease_all(&mut shown, &[goal], TICK));
    assert_eq!(shown, [goal]);
    Plunge::ease_all(&mut shown, &[], 0.5);
    assert_near(shown[0].flow, (-1.0_f64).exp(), 1e-9);
    (0..300).for_each(|_| Plunge::ease_all(&mut shown, &[], TICK));
    assert_eq!(shown, []);
}

/// Two kilometres square, with its surface at y = 0.
struct Sea;

impl Lake for Sea {
    fn bounds(&self) -> Aabb {
        Aabb { mins: DVec3::new(-1e3, -20.0, -1e3), maxs: DVec3::new(1e3, 0.0, 1e3) }
    }

    fn surface_over(&self, _: DVec3) -> Option<f64> {
        Some(0.0)
    }
}

/// A valley that meets the sea at z = -20. At z = 10 it has a dip whose bottom is 1.1 m under the sea.
fn coast(x: f64, z: f64) -> f64 {
    let bed = 0.03 * (z + 20.0) + 0.3 * (z - 28.0).max(0.0) - 2.0 * (-(z - 10.0).powi(2) / 9.0).exp();
    bed + 0.1 * x * x * ((z + 28.0) / 8.0).clamp(0.0, 1.0)
}

#[test]
fn a_river_runs_on_through_a_dip_inland_that_is_under_the_sea_until_a_canal_joins_the_two() {
    for prewarms in [true, false] {
        let mut world = World::default();
        let ground = world.add_terrain(65, coast);
        world.water.set_lake(7, Box::new(Sea), None, &mut world.colliders);
        let source = spring([0.0, 2.5, 25.0], [1.0, 0.0, 0.0], 1.0, 0.25);
        _ = if prewarms { world.prewarm(source) } else { world.pour(source) };
        world.run(if prewarms { 1.0 } else { 120.0 });
        let discharge = |world: &World| {
            let points = (-40..40).map(|step| [f64::from(step) / 8.0 + 0.06, 5.0, -5.0]);
            points.map(|point| -world.depth(point) * world.velocity(point).z / 8.0).sum::<f64>()
        };
        assert_near(discharge(&world), 1.0, 0.1);
        let absorbed = world.water.balance().absorbed;
        world.run(10.0);
        assert_near(world.water.balance().absorbed - absorbed, 10.0, 0.5);

        let dug = |x: f64, z: f64| if x.abs() < 1.5 && z < 10.0 { coast(x, z).min(-0.5) } else { coast(x, z) };
        world.colliders.set_parts(ground, &terrain(65, dug));
        world.run(60.0);
        assert_near(discharge(&world), 0.0, 0.01);
    }
}
