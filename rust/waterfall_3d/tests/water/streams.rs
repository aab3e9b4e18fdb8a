use glam::{DQuat, DVec3};
use setpiece_waterfall_3d::{EmitterSettings, FIXED_DT, Part, Shape, SurfaceProperties};

use crate::world::*;

#[test]
fn a_fall_lands_where_and_when_a_thrown_stone_does() {
    let mut world = World::default();
    let ground = world.add_drain([0.0; 3], 20.0);
    let root = world.pour(emitter([0.0, 5.0, 0.0], [0.0, 0.0, -2.0]));
    let flight = (2.0 * 5.0 / GRAVITY).sqrt();
    world.run(flight - FIXED_DT);
    assert_eq!(world.inflow(ground), 0.0);
    world.run(3.0 * FIXED_DT + TICK);
    assert_near(world.inflow(ground), FLOW, 1e-9);
    let [fall] = world.water.falls_of(root)[..] else { panic!("not one fall") };
    assert!(fall.to.abs_diff_eq(DVec3::new(0.0, 0.0, -2.0 * flight), 0.005), "{fall:?}");
    assert_eq!((fall.source, fall.target), (None, Some(ground)));
}

#[test]
fn it_runs_down_a_slope_and_leaves_its_end() {
    let mut world = World::default();
    let ground = world.add_drain([0.0, -3.0, 0.0], 30.0);
    let angle = 20_f64.to_radians();
    let ramp = world.add_at(at([0.0; 3], DQuat::from_rotation_x(angle)), &[cuboid([0.0, -0.1, 0.0], [6.0, 0.2, 6.0])]);
    let root = world.pour(emitter([0.0, 0.5, 0.0], [0.0, 0.0, 1.0]));
    world.run(20.0);
    let falls = world.water.falls_of(root);
    assert_eq!(falls.len(), 2, "{falls:?}");
    assert_eq!((falls[1].source, falls[1].target), (Some(ramp), Some(ground)));
    assert!(falls[1].from.abs_diff_eq(DVec3::new(0.0, -angle.sin(), angle.cos()) * 3.0, 0.1), "{falls:?}");
    assert_near(world.inflow(ground), FLOW, 0.01 * FLOW);
    world.assert_at_rest();
}

#[test]
fn an_edge_under_the_sheet_splits_it_by_width() {
    let mut world = World::default();
    let (low, high) = (world.add_drain([0.0, -2.0, 0.0], 20.0), world.add_drain([1.25, 0.0, 0.0], 2.0));
    world.pour(emitter([0.0, 1.0, 0.0], [0.0; 3]));
    world.run(2.0);
    assert_near(world.inflow(high), 0.25 * FLOW, 1e-9);
    assert_near(world.inflow(low), 0.75 * FLOW, 1e-9);
}

#[test]
fn it_parts_round_a_post_of_any_shape() {
    let corners = [[0.3, 0.0], [0.0, 0.3], [-0.3, 0.0], [0.0, -0.3]];
    let diamond: Vec<_> = corners.iter().flat_map(|[x, z]| [-1.0, 1.0].map(|y| DVec3::new(*x, y, *z))).collect();
    let shapes = [
        Shape::cylinder(0.3, 2.0),
        Shape::capsule(0.3, 2.0),
        Shape::cuboid(DVec3::splat(0.6)),
        Shape::convex_hull(&diamond),
    ];
    for shape in shapes {
        let mut world = World::default();
        let sides = [-10.0, 10.0].map(|x| world.add_drain([x, -3.0, 0.0], 20.0));
        let post = Part { shape: shape.unwrap(), transform: at([0.0, 0.0, 1.0], DQuat::IDENTITY) };
        world.add_at(at([0.0; 3], DQuat::from_rotation_x(0.2)), &[cuboid([0.0, -0.1, 0.0], [6.0, 0.2, 4.0]), post]);
        let root = world.pour(emitter([0.0, 0.6, -1.5], [0.0, 0.0, 1.0]));
        world.run(20.0);
        sides.iter().for_each(|side| assert_near(world.inflow(*side), FLOW / 2.0, 0.05 * FLOW));
        assert_eq!(world.water.sample(root, DVec3::new(0.0, -0.18, 1.0)), None);
    }
}

#[test]
fn a_plate_feels_the_momentum_of_the_fall() {
    let mut world = World::default();
    let plate = world.add(&[cuboid([0.0, -0.1, 0.0], [3.0, 0.2, 3.0])]);
    world.colliders.set_surface(plate, SurfaceProperties { is_pushed: true, ..SurfaceProperties::default() }, 1);
    world.pour(emitter([0.0, 2.0, 0.0], [0.0; 3]));
    world.run(3.0);
    let force: f64 = world.water.jet_impacts().map(|push| -push.mass_flow * push.velocity.dot(push.normal)).sum();
    assert_near(force, 1000.0 * FLOW * (2.0 * GRAVITY * 2.0).sqrt(), 3.0);
}

#[test]
fn a_sponge_takes_its_fraction_once() {
    let mut world = World::default();
    let ground = world.add_drain([0.0, -2.0, 0.0], 20.0);
    let sponge = world.add(&[cuboid([0.0, -0.1, 0.0], [2.0, 0.2, 2.0])]);
    world.colliders.set_surface(sponge, SurfaceProperties { absorption: 0.25, ..SurfaceProperties::default() }, 1);
    world.pour(emitter([0.0, 1.0, 0.0], [0.0; 3]));
    world.run(20.0);
    assert_near(world.inflow(sponge), FLOW, 1e-9);
    assert_near(world.inflow(ground), 0.75 * FLOW, 0.005 * FLOW);
}

#[test]
fn the_tail_drains_when_the_emitter_stops() {
    let mut world = World::default();
    let ground = world.add_drain([0.0; 3], 20.0);
    let on = emitter([0.0, 5.0, 0.0], [0.0; 3]);
    let root = world.pour(on);
    world.run(2.0);
    world.water.set_emitter(root, EmitterSettings { flow: 0.0, ..on });
    world.run(0.8);
    assert_near(world.inflow(ground), FLOW, 1e-9);
    world.run(0.8);
    assert!(world.water.wetness(ground).is_none());
    assert_near(world.water.balance().gone, 2.0 * FLOW, 1e-9);
}

#[test]
fn a_thin_plate_that_rises_fast_lets_nothing_through() {
    let mut world = World::default();
    let ground = world.add_drain([0.0, -1.0, 0.0], 4.0);
    let plate = world.add(&whole(Shape::trimesh(triangles(1, 100.0, |_, _| 0.0))));
    world.pour(emitter([0.0, 12.0, 0.0], [0.0; 3]));
    world.run(2.0);
    for tick in 0..60 {
        world.colliders.set_transform(plate, at([0.0, 8.0 * TICK * f64::from(tick), 0.0], DQuat::IDENTITY));
        world.run(TICK);
    }
    world.run(3.0);
    assert!(!world.water.take_toggled().contains(&ground));
}

#[test]
fn a_emitter_half_in_a_wall_gives_all_its_flow_and_one_inside_gives_none() {
    let mut world = World::default();
    let ground = world.add_drain([0.0, -3.0, 0.0], 20.0);
    let wall = world.add(&[cuboid([1.0, 0.0, 0.0], [2.0, 1.0, 1.0])]);
    let roots = [0.0, 1.0].map(|x| world.pour(emitter([x, 0.0, 0.0], [0.0; 3])));
    world.run(2.0);
    assert_near(world.inflow(ground), FLOW, 1e-9);
    assert_eq!(roots.map(|root| world.water.blocker(root)), [None, Some(wall)]);
}

#[test]
fn prewarmed_water_is_steady_from_the_start() {
    let mut world = World::default();
    let ground = world.add_drain([0.0, -3.0, 0.0], 20.0);
    world.add(&tank(2.0, 2.0, [0.5, 1.0, 1.0, 1.0]));
    let root = world.pour(emitter([0.0, 2.0, 0.0], [0.0; 3]));
    world.water.prewarm(&[root], &mut world.colliders, |_, _| ());
    assert_near(world.inflow(ground), FLOW, 0.005 * FLOW);
    assert_near(world.stored(), 2.0, 0.02);
    world.assert_at_rest();
}

#[test]
fn water_slides_down_a_cliff_about_as_fast_as_it_falls() {
    for lean in [0.01, 0.05, 0.14] {
        let mut world = World::default();
        let ground = world.add_drain([0.0, -5.0, 0.0], 20.0);
        world.add_at(at([0.0; 3], DQuat::from_rotation_x(-lean)), &[cuboid([0.0, 0.0, -1.0], [9.0, 12.0, 2.0])]);
        world.pour(emitter([0.0, 0.0, 0.012], [0.0; 3]));
        world.run((2.0 * 5.0 / GRAVITY).sqrt() + 0.25);
        assert_near(world.inflow(ground), FLOW, 1e-9);
    }
}

#[test]
fn water_falls_through_a_hole_in_a_height_map() {
    for (height, lands_on_map) in [(0.0, true), (f32::NAN, false)] {
        let mut world = World::default();
        let mut heights = vec![0.0; 9 * 9];
        heights[3 * 9..6 * 9].fill(height);
        let map = world.add(&whole(Shape::heightfield(9, heights)));
        let floor = world.add_drain([0.0, -2.0, 0.0], 20.0);
        let id = world.pour(emitter([0.0, 1.0, 0.0], [0.0; 3]));
        world.run(2.0);
        assert_eq!(world.water.falls_of(id)[0].target, Some(if lands_on_map { map } else { floor }));
    }
}

/// Returns the casts made and the points drawn while a plank rocks under one stream, beside `steady` others.
fn work_beside(steady: u8) -> (u64, usize) {
    let mut world = World::default();
    let plank = world.add(&[cuboid([0.0; 3], [3.0, 0.1, 2.0])]);
    world.add_drain([0.0, -2.0, 0.0], 200.0);
    world.pour(emitter([0.0, 1.0, 0.0], [0.0; 3]));
    let tank_at = |index| {
        let x = 15.0 * f64::from(index);
        world.pour(emitter([x, 1.0, 0.0], [0.0; 3]));
        world.add_at(at([x, 0.0, 0.0], DQuat::IDENTITY), &tank(1.5, 1.0, [0.1, 0.3, 0.3, 0.3]))
    };
    let tanks: Vec<_> = (1..=steady).map(tank_at).collect();
    let (mut casts, mut points) = (0, Points::default());
    for tick in 0..4920 {
        if tick == 4800 {
            (casts, points) = (world.colliders.casts(), Points::default());
        }
        world
            .colliders
            .set_transform(plank, at([0.0; 3], DQuat::from_rotation_x(0.4 + 0.2 * (f64::from(tick) * TICK).sin())));
        world.run(TICK);
        let is_changed = world.water.take_changed_layers();
        for layer in (0..is_changed.len()).filter(|layer| is_changed[*layer]) {
            world.water.draw(layer, &world.colliders, &mut points);
        }
    }
    assert_eq!(world.water.moving_cells(), 0);
    for tank in tanks {
        assert_near(world.water.stored_on(tank), 0.15, 0.02);
    }
    (world.colliders.casts() - casts, points.0.len())
}

#[test]
fn steady_streams_cost_nothing_while_another_moves() {
    let alone = work_beside(0);
    assert!(alone.0 > 0 && alone.1 > 0);
    assert_eq!(work_beside(4), alone);
}

#[test]
fn steady_water_follows_a_change_of_gravity() {
    let mut world = World::default();
    world.add_drain([0.0, -4.0, 0.0], 50.0);
    let id = world.pour(emitter([0.0; 3], [0.0, 0.0, -2.0]));
    for gravity in [GRAVITY, GRAVITY / 4.0, GRAVITY * 2.0] {
        world.water.set_gravity(gravity);
        world.run(4.0);
        assert_near(-world.water.falls_of(id)[0].to.z, 2.0 * (8.0 / gravity).sqrt(), 0.02);
    }
}
