use std::f64::consts::PI;

use glam::{DAffine3, DQuat, DVec3};
use setpiece_waterfall_3d::{EmitterSettings, Part, Shape, SurfaceProperties};

use crate::world::*;

#[test]
fn a_tank_fills_to_its_lowest_wall_and_spills_there_however_it_is_turned() {
    let cases = [(0.0, 2.0), (0.7, 1.37), (2.0, 9.0)];
    for ((slice, width), can_move) in cases.into_iter().flat_map(|case| [(case, true), (case, false)]) {
        let mut world = World::default();
        let ground = world.add_drain([0.0, -2.0, 0.0], 40.0);
        let rotation = DQuat::from_rotation_y(slice);
        world.add_vessel(can_move, at([0.0; 3], rotation), &tank(width, 2.0, [0.4, 1.0, 1.0, 1.0]));
        let root = world.pour(emitter([0.0, 2.0, 0.0], [0.0; 3]));
        let capacity = width * 2.0 * 0.4;
        world.run(if can_move { 0.95 } else { 0.7 } * capacity / FLOW);
        assert_eq!(world.inflow(ground), 0.0);
        world.run(120.0);
        assert_near(world.stored(), capacity, if can_move { 0.025 } else { 0.07 } * capacity);
        assert_near(world.inflow(ground), FLOW, 0.02 * FLOW);
        let spill = *world.water.falls_of(root).last().unwrap();
        assert_near((rotation.inverse() * spill.from).x, width / 2.0 + 0.1, 0.1);
        world.assert_at_rest();
    }
}

#[test]
fn a_bowl_holds_its_volume_whichever_way_its_faces_point() {
    // A paraboloid of radius 1.5 and depth 0.6 in a flat holds half of the cylinder round it.
    let bowl = triangles(80, 0.05, |x, z| 0.6 * ((x * x + z * z) / 2.25).min(1.0));
    let mut random = fastrand::Rng::with_seed(1);
    let flipped = bowl.iter().map(|&[a, b, c]| if random.bool() { [a, c, b] } else { [a, b, c] }).collect();
    for (faces, can_move) in [(bowl.clone(), true), (bowl, false), (flipped, false)] {
        let mut world = World::default();
        let ground = world.add_drain([0.0, -2.0, 0.0], 40.0);
        world.add_vessel(can_move, DAffine3::IDENTITY, &whole(Shape::trimesh(faces)));
        world.pour(emitter([0.2, 2.0, 0.4], [0.0; 3]));
        world.run(40.0);
        assert_near(world.stored(), PI * 2.25 * 0.6 / 2.0, 0.06);
        assert_near(world.inflow(ground), FLOW, 0.02 * FLOW);
        world.assert_at_rest();
    }
}

#[test]
fn a_sealed_room_fills_and_then_costs_nothing() {
    for can_move in [true, false] {
        let mut world = World::default();
        let mut room = tank(2.0, 1.0, [1.0; 4]);
        room.push(cuboid([0.0, 1.05, 0.0], [2.2, 0.1, 1.2]));
        world.add_vessel(can_move, DAffine3::IDENTITY, &room);
        world.pour(emitter([0.0, 0.7, 0.0], [0.0; 3]));
        world.run(30.0);
        assert_near(world.stored(), 2.0, 0.03);
        world.assert_at_rest();
    }
}

#[test]
fn two_pools_that_meet_rise_as_one() {
    for can_move in [true, false] {
        let mut world = World::default();
        let ground = world.add_drain([0.0, -2.0, 0.0], 40.0);
        let mut parts = tank(4.0, 1.5, [0.6, 1.0, 1.0, 1.0]);
        parts.push(cuboid([0.0, 0.15, 0.0], [0.2, 0.3, 1.5]));
        world.add_vessel(can_move, DAffine3::IDENTITY, &parts);
        let root = world.pour(emitter([-1.0, 2.0, 0.0], [0.0; 3]));
        world.run(7.0);
        assert!(world.water.sample(root, DVec3::new(1.0, 0.01, 0.0)).is_none());
        world.run(50.0);
        assert_near(world.stored(), 4.0 * 1.5 * 0.6 - 0.2 * 0.3 * 1.5, 0.1);
        assert_near(world.inflow(ground), FLOW, 0.02 * FLOW);
        world.assert_at_rest();
    }
}

/// Fills the tank, stops the flow, and runs for a second with the tank's lowest wall lifted.
fn fill_and_lift_gate(world: &mut World, mut tank: Vec<Part>, lift: f64) {
    let gate = world.add(&[tank.remove(1)]);
    world.add(&tank);
    let on = emitter([0.0, 2.0, 0.0], [0.0; 3]);
    let root = world.pour(on);
    world.water.prewarm(&[root], &mut world.colliders, |_, _| ());
    world.water.set_emitter(root, EmitterSettings { flow: 0.0, ..on });
    world.run(4.0);
    world.colliders.set_transform(gate, at([0.0, lift, 0.0], DQuat::IDENTITY));
    world.run(1.0);
}

#[test]
fn a_pool_drains_through_a_gate_that_is_lifted() {
    let mut world = World::default();
    let ground = world.add_drain([0.0, -2.0, 0.0], 40.0);
    fill_and_lift_gate(&mut world, tank(2.0, 1.0, [0.5, 1.0, 1.0, 1.0]), 5.0);
    assert!((0.1..0.45).contains(&world.depth([-0.5, 0.9, 0.0])), "{}", world.held());
    assert!(world.inflow(ground) > FLOW);
    world.run(60.0);
    assert_near(world.held(), 0.0, 0.02);
}

#[test]
fn a_slit_under_a_gate_drains_a_pool_by_torricellis_law() {
    for (length, lift) in [(1.0, 0.04), (2.0, 0.04), (1.0, 0.08)] {
        let mut world = World::default();
        fill_and_lift_gate(&mut world, tank(4.0, length, [1.0, 1.5, 1.5, 1.5]), lift);
        let root_of_depth = |world: &World| world.depth([0.0, 1.4, 0.0]).sqrt();
        let before = root_of_depth(&world);
        world.run(8.0);
        let expected = 8.0 * 0.6 * lift * (2.0 * GRAVITY).sqrt() / (2.0 * 4.0);
        assert_near(before - root_of_depth(&world), expected, 0.1 * expected);
    }
}

#[test]
fn a_bucket_bears_its_water_and_loses_it_as_it_tips() {
    let mut world = World::default();
    let bucket = world.add(&tank(1.0, 1.0, [0.5; 4]));
    world.colliders.set_surface(bucket, SurfaceProperties { is_pushed: true, ..SurfaceProperties::default() }, 1);
    let on = EmitterSettings { span: DVec3::X * 0.4, ..emitter([0.0, 2.0, 0.0], [0.0; 3]) };
    let root = world.pour(on);
    world.water.prewarm(&[root], &mut world.colliders, |_, _| ());
    world.water.set_emitter(root, EmitterSettings { flow: 0.0, ..on });
    world.run(3.0);
    let load = *world.water.wetness(bucket).unwrap();
    assert_near(load.mass, 500.0, 5.0);
    assert!((load.moment / load.mass).abs_diff_eq(DVec3::Y * 0.25, 0.01), "{load:?}");
    let tilt = 0.3_f64;
    for tick in 1..=120 {
        world.colliders.set_transform(bucket, at([0.0; 3], DQuat::from_rotation_z(tilt * f64::from(tick) / 120.0)));
        world.run(TICK);
    }
    world.run(10.0);
    assert_near(world.stored(), 0.5 - tilt.tan() / 2.0, 0.04);
}

#[test]
fn a_hollow_that_does_not_pool_ends_the_water() {
    let mut world = World::default();
    let tank = world.add(&tank(2.0, 2.0, [1.0; 4]));
    world.colliders.set_surface(tank, SurfaceProperties { pools: false, ..SurfaceProperties::default() }, 1);
    world.pour(emitter([0.0, 2.0, 0.0], [0.0; 3]));
    world.run(20.0);
    assert!(world.held() < 2.0 * FLOW, "{}", world.held());
    assert!(world.water.balance().gone > 10.0 * FLOW);
}
