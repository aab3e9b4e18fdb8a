//! The water on the ground, in levels with cliffs, bridges, floors, gates and bodies.

use glam::{DAffine3, DQuat, DVec3, Vec2};
use setpiece_water::WorkerPool;
use setpiece_waterfall_3d::{Displacer, EmitterSettings, FlowNetwork, FlowSettings, LossCause, MAX_CELLS};

use crate::world::*;

/// It is closed at `end`.
fn gully(end: f64) -> impl Fn(f64, f64) -> f64 {
    move |x, z| 0.04 * z + 0.05 * x * x + 0.5 * (z - end).max(0.0)
}

/// The m³/s that pass a line across the gully, toward -z.
fn discharge(world: &World, z: f64, height: f64) -> f64 {
    let points = (-80..80).map(|step| [f64::from(step) / 8.0 + 0.06, height, z]);
    points.map(|point| -world.depth(point) * world.velocity(point).z / 8.0).sum()
}

#[test]
fn a_prewarmed_river_runs_its_whole_bed_faster_in_mid_stream_and_sleeps() {
    let mut world = World::default();
    world.add_terrain(257, gully(124.0));
    world.prewarm(spring([0.0, 6.0, 120.0], [4.0, 0.0, 0.0], 5.0, 0.0));
    for z in [100.0, 0.0, -120.0] {
        assert_near(discharge(&world, z, 9.0), 5.0, 0.75);
    }
    let [middle, side] = [0.0, 2.2].map(|x| -world.velocity([x, 9.0, 0.0]).z);
    assert!(side > 0.0 && middle > 1.4 * side, "{middle} and {side} m/s");
    world.assert_at_rest();
    assert_near(discharge(&world, 0.0, 9.0), 5.0, 0.25);
}

#[test]
fn a_rock_has_an_eddy_behind_it() {
    let mut world = World::default();
    world.add_terrain(65, |x, z| 0.004 * z + 0.004 * x.powi(4).min(1000.0));
    world.add(&[cuboid([0.0, 1.0, 0.0], [2.0, 4.0, 1.0])]);
    world.prewarm(spring([0.0, 1.5, 24.0], [4.0, 0.0, 0.0], 4.0, 0.25));
    world.run(20.0);
    let upstream = (3..12).map(|step| world.velocity([0.0, 3.0, -0.25 * f64::from(step)]).z).fold(f64::MIN, f64::max);
    assert!(upstream > 0.05 && world.velocity([2.0, 3.0, -1.5]).z < -0.5, "{upstream} m/s");
}

#[test]
fn streams_merge_whatever_their_cells() {
    for (flow, cell_size) in [(2.0, 0.5), (0.3, 0.125)] {
        let mut world = World::default();
        world.add_terrain(65, gully(29.0));
        let river = world.pour(spring([0.0, 2.5, 28.0], [2.0, 0.0, 0.0], 2.0, 0.5));
        let brook = world.pour(spring([8.0, 4.5, 15.0], [0.0, 0.0, 1.0], flow, cell_size));
        world.run(60.0);
        assert_near(discharge(&world, -20.0, 9.0), 2.0 + flow, 0.06 * (2.0 + flow));
        let below = DVec3::new(0.0, gully(29.0)(0.0, -20.0) + 0.1, -20.0);
        assert!([river, brook].iter().all(|&root| world.water.sample(root, below).is_some()));
        assert!(world.water.sample(brook, DVec3::new(0.0, gully(29.0)(0.0, 26.0) + 0.05, 26.0)).is_none());
    }
}

#[test]
fn a_river_leaves_a_cliff_as_one_sheet_and_runs_on_below() {
    for turn in [0.0, 0.6] {
        let (mut world, turn) = (World::default(), DQuat::from_rotation_y(turn));
        let trough = |top: f64, z: f64, width: f64| {
            let side = |x: f64| cuboid([x * (width + 0.5) / 2.0, top + 1.0, z], [0.5, 2.0, 20.0]);
            let end = cuboid([0.0, top + 1.0, z + 10.25], [width + 1.0, 2.0, 0.5]);
            [cuboid([0.0, top - 0.5, z], [width + 1.0, 1.0, 20.0]), side(-1.0), side(1.0), end]
        };
        let parts = [trough(10.0, 10.0, 4.0), trough(0.0, -8.0, 7.0)].concat();
        world.add_at(at([0.0; 3], turn), &parts);
        let drain = world.add_drain([0.0, -4.0, 0.0], 100.0);
        let source = spring((turn * DVec3::new(0.0, 11.5, 18.0)).into(), (turn * DVec3::X * 3.0).into(), 4.0, 0.25);
        let root = world.prewarm(source);
        world.run(30.0);
        let falls = world.water.falls_of(root);
        let fall =
            falls.iter().filter(|fall| fall.from.y > 9.0 && fall.to.y < 3.0).max_by(|a, b| a.flow.total_cmp(&b.flow));
        let fall = fall.unwrap();
        assert_near(fall.flow, 4.0, 0.2);
        // Over a brink the flow is critical: its speed is the cube root of g times the flow for each metre.
        let range = (GRAVITY * 1.0).cbrt() * (2.0 * (fall.from.y - fall.to.y) / GRAVITY).sqrt();
        assert_near(-(turn.inverse() * (fall.to - fall.from)).z, range, 0.25 * range);
        assert_near(world.inflow(drain), 4.0, 0.1);
    }
}

#[test]
fn water_passes_under_a_bridge_while_other_water_crosses_it() {
    let mut world = World::default();
    world.add_terrain(65, gully(29.0));
    let deck = [
        cuboid([0.0, 2.9, 0.0], [14.0, 0.2, 1.4]),
        cuboid([0.0, 3.3, 0.6], [14.0, 0.6, 0.2]),
        cuboid([0.0, 3.3, -0.6], [14.0, 0.6, 0.2]),
    ];
    world.add(&deck);
    world.add(&[cuboid([-7.1, 3.3, 0.0], [0.2, 0.6, 1.4])]);
    world.pour(spring([0.0, 2.5, 20.0], [2.0, 0.0, 0.0], 2.0, 0.25));
    world.pour(spring([-6.0, 3.6, 0.0], [0.0, 0.0, 0.5], 0.1, 0.25));
    world.run(50.0);
    assert_near(discharge(&world, 0.3, 2.0), 2.0, 0.2);
    assert!(world.velocity([0.0, 4.0, 0.0]).x > 0.3 && (3.02..3.3).contains(&world.level([0.0, 4.0, 0.0])));
    assert_near(discharge(&world, -20.0, 5.0), 2.1, 0.12);
}

#[test]
fn water_stands_on_two_floors_and_drains_through_a_trapdoor() {
    let mut world = World::default();
    world.add(&tank(6.0, 4.0, [5.0; 4]));
    world.add(&[cuboid([-0.5, 2.4, 0.0], [5.0, 0.2, 4.0])]);
    let hatch = world.add(&[cuboid([2.5, 2.4, 0.0], [1.0, 0.2, 4.0])]);
    let root = world.pour(spring([0.0, 4.0, 0.0], [1.0, 0.0, 0.0], 0.0, 0.25));
    for (height, volume) in [(1.0, 24.0), (3.0, 12.0)] {
        assert_near(world.water.add_water(root, DVec3::Y * height, volume, &mut world.colliders), volume, 1e-3);
    }
    world.run(40.0);
    assert_near(world.level([1.0, 2.0, 1.0]), 1.0, 0.01);
    assert_near(world.level([1.0, 4.0, 1.0]), 3.0, 0.01);
    world.colliders.remove_body(hatch);
    world.run(200.0);
    assert_near(world.level([1.0, 2.0, 1.0]), 1.5, 0.02);
    assert!(world.depth([-1.0, 4.0, 1.0]) < 0.01);
}

#[test]
fn a_wall_thinner_than_a_cell_holds_at_any_angle() {
    for seed in 0..12 {
        let (mut world, mut random) = (World::default(), fastrand::Rng::with_seed(seed));
        let turn = DQuat::from_rotation_y(random.f64() * 3.0);
        let body = world.add_at(at([random.f64(), 0.0, random.f64()], turn), &tank(6.0, 4.0, [2.0; 4]));
        world.add_at(at([0.0; 3], turn), &[cuboid([0.0, 1.0, 0.0], [0.01, 2.0, 9.0])]);
        let [wet, dry] = [-1.0, 1.0].map(|x| turn * DVec3::new(x, 1.5, 0.0));
        world.pour(spring(wet.into(), [0.2, 0.0, 0.0], 0.3, 0.25));
        world.run(15.0);
        assert_eq!(world.depth(dry.into()), 0.0, "seed {seed}");
        assert_near(world.water.stored_on(body), 0.3 * 14.5, 0.1);
    }
}

#[test]
fn a_gate_that_closes_holds_the_river_back_and_lets_it_go() {
    let mut world = World::default();
    world.add_terrain(65, gully(29.0));
    let gate = world.add_at(DAffine3::from_translation(DVec3::Y * 3.0), &[cuboid([0.0, 1.0, 0.0], [20.0, 2.6, 0.4])]);
    world.prewarm(spring([0.0, 3.0, 28.0], [2.0, 0.0, 0.0], 1.0, 0.25));
    let slide = |world: &mut World, from: f64, to: f64| {
        for tick in 1..=120 {
            world
                .colliders
                .set_transform(gate, at([0.0, from + (to - from) * f64::from(tick) / 120.0, 0.0], DQuat::IDENTITY));
            world.run(TICK);
        }
    };
    slide(&mut world, 3.0, 0.0);
    world.run(60.0);
    let held = world.held();
    world.run(20.0);
    assert_near(world.held() - held, 20.0, 2.0);
    assert!(discharge(&world, -10.0, 5.0) < 0.02);
    slide(&mut world, 0.0, 3.0);
    world.run(3.0);
    assert!(discharge(&world, -5.0, 5.0) > 2.0);
}

#[test]
fn a_lake_follows_ground_that_is_dug_raised_or_taken_away() {
    let bowl = |x: f64, z: f64| (0.03 * (x * x + z * z)).min(2.0);
    let mut world = World::default();
    let ground = world.add_terrain(33, bowl);
    let root = world.pour(spring([0.0, 5.0, 0.0], [1.0, 0.0, 0.0], 0.0, 0.25));
    world.water.add_water(root, DVec3::Y, 50.0, &mut world.colliders);
    world.run(30.0);
    // A paraboloid holds π h² / 2a.
    let level = (50.0 * 0.06 / std::f64::consts::PI).sqrt();
    assert_near(world.level([0.0, 5.0, 0.0]), level, 0.03);
    for rise in [0.5, -3.0] {
        world.colliders.set_transform(ground, at([0.0, rise, 0.0], DQuat::IDENTITY));
        world.run(20.0);
        assert_near(world.level([0.0, 5.0, 0.0]), level + rise, 0.03);
    }
    world
        .colliders
        .set_parts(ground, &terrain(33, |x, z| if x > 0.0 && z.abs() < 1.5 { -0.05 * x } else { bowl(x, z) }));
    world.run(90.0);
    assert!(world.depth([-1.0, 5.0, 0.0]) < 0.05 && world.water.balance().gone > 45.0);
    world.water.add_water(root, DVec3::new(-3.0, 1.0, 0.0), 5.0, &mut world.colliders);
    world.colliders.remove_body(ground);
    world.run(5.0);
    assert_near(world.water.balance().gone, 55.0, 0.055);
}

#[test]
fn a_script_adds_and_takes_water() {
    let mut world = World::default();
    world.add(&tank(4.0, 4.0, [2.0; 4]));
    let root = world.pour(spring([0.0, 4.0, 0.0], [1.0, 0.0, 0.0], 0.0, 0.0));
    assert_eq!(world.water.add_water(root, DVec3::X * 9.0, 1.0, &mut world.colliders), 0.0);
    assert_near(world.water.add_water(root, DVec3::Y * 3.0, 16.0, &mut world.colliders), 16.0, 1e-4);
    assert_near(world.water.take_water(DVec3::Y * 3.0, 4.0, &mut world.colliders), 4.0, 1e-4);
    world.run(20.0);
    assert_near(world.depth([1.0, 3.0, 1.0]), 0.75, 0.005);
    assert_near(world.water.take_water(DVec3::Y * 3.0, 100.0, &mut world.colliders), 12.0, 1e-3);
}

#[test]
fn a_body_raises_the_water_by_what_it_displaces_and_makes_a_wave() {
    let mut world = World::default();
    world.add(&tank(10.0, 2.0, [2.0; 4]));
    let root = world.pour(spring([0.0, 4.0, 0.0], [1.0, 0.0, 0.0], 0.0, 0.25));
    world.water.add_water(root, DVec3::Y * 3.0, 20.0, &mut world.colliders);
    world.run(60.0);
    let (center, half_axes) = (DVec3::new(-4.0, 0.7, 0.0), [Vec2::X * 0.6, Vec2::Y * 0.6]);
    let body = Displacer { id: 1, center, half_axes, volume: 0.8, velocity: DVec3::ZERO };
    let mut far = Vec::new();
    for _ in 0..3600 {
        world.water.displace_fields(|_| [body].into_iter(), TICK);
        world.water.step(&mut world.colliders, TICK);
        far.push(world.level([4.0, 3.0, 0.0]));
    }
    let arrival = far.iter().position(|level| *level > 1.02).unwrap() as f64 * TICK;
    assert_near(arrival, 7.4 / GRAVITY.sqrt(), 0.3);
    for x in [-4.0, 4.0] {
        assert_near(world.level([x, 3.0, 0.0]), 1.04, 0.003);
    }
}

#[test]
fn a_spring_on_an_endless_plain_stays_within_its_reach_and_sleeps() {
    let mut world = World::default();
    world.add(&whole(setpiece_waterfall_3d::Shape::halfspace(DVec3::Y, 0.0)));
    let source = spring([0.0, 1.0, 0.0], [1.0, 0.0, 0.0], 0.5, 0.0);
    world.prewarm(EmitterSettings { settings: FlowSettings { reach: 15.0, ..source.settings }, ..source });
    world.assert_at_rest();
    assert!(world.depth([12.0, 1.0, 0.0]) > 0.0 && world.depth([11.5, 1.0, 11.5]) == 0.0);
    assert_eq!(world.water.take_losses(), None);
}

#[test]
fn a_shaft_a_sealed_room_and_a_huge_flow_stay_finite() {
    for (flow, has_lid) in [(1.0, false), (1.0, true), (1e4, false), (1e4, true)] {
        let mut world = World::default();
        let mut shaft = tank(1.0, 1.0, [60.0; 4]);
        shaft.extend(has_lid.then(|| cuboid([0.0, 5.05, 0.0], [1.2, 0.1, 1.2])));
        world.add(&shaft);
        world.pour(spring([0.0, 4.0, 0.0], [0.3, 0.0, 0.0], flow, 0.25));
        world.run(30.0);
        let depth = world.depth([0.3, 4.9, 0.3]);
        match (has_lid, flow) {
            (true, _) => assert_near(depth, 5.0, 0.01),
            (false, 1.0) => assert_near(depth, 29.5, 1.0),
            _ => assert!(depth.is_finite() && depth > 50.0, "{depth}"),
        }
    }
}

#[test]
fn a_river_falls_through_holes_in_a_height_map() {
    let mut world = World::default();
    world.add_terrain(33, |x, z| if z.abs() < 0.5 { f64::NAN } else { gully(13.0)(x, z) });
    let drain = world.add_drain([0.0, -5.0, 0.0], 100.0);
    world.prewarm(spring([0.0, 2.0, 12.0], [2.0, 0.0, 0.0], 1.0, 0.0));
    world.run(20.0);
    assert_near(world.inflow(drain), 1.0, 0.02);
    assert_eq!(world.depth([0.0, 3.0, -5.0]), 0.0);
}

#[test]
fn water_past_the_limit_of_cells_is_reported() {
    let mut world = World::default();
    world.add_terrain(129, |x, z| 0.001 * (x * x + z * z));
    world.prewarm(spring([0.0, 1.0, 0.0], [1.0, 0.0, 0.0], 50.0, 0.0625));
    world.run(6.0);
    let causes: Vec<_> = world.water.take_losses().unwrap().iter().map(|loss| loss.cause).collect();
    assert!(causes.contains(&LossCause::TooManyCells { max: MAX_CELLS }), "{causes:?}");
}

#[test]
fn any_number_of_threads_gives_the_same_bits() {
    let levels = |cores: usize| {
        let water = FlowNetwork::with_workers(WorkerPool::for_machine("x86_64", cores));
        let mut world = World { water, ..World::default() };
        world.add_terrain(65, |x, z| 0.2 * (x * 0.7).sin() * (z * 0.5).cos() - 0.01 * z);
        let root = world.pour(spring([0.0, 2.0, -20.0], [8.0, 0.0, 0.0], 5.0, 0.25));
        let places = || (0..121).map(|at| [f64::from(at % 11 - 5) * 4.0, 3.0, f64::from(at / 11 - 5) * 4.0]);
        places().for_each(|place| _ = world.water.add_water(root, place.into(), 8.0, &mut world.colliders));
        world.run(4.0);
        assert!(world.water.moving_cells() > 100 * 256, "too few for threads: {}", world.water.moving_cells());
        places().map(|place| world.level(place).to_bits()).chain([world.held().to_bits()]).collect::<Vec<_>>()
    };
    let alone = levels(1);
    assert_eq!([levels(2), levels(7)], [alone.clone(), alone]);
}

#[test]
fn water_that_has_come_to_rest_in_a_cascade_stays_asleep() {
    let mut world = World::default();
    world.add_at(DAffine3::from_translation(DVec3::Y), &tank(1.0, 1.0, [0.5; 4]));
    world.add(&[cuboid([0.0, -0.1, 0.0], [4.0, 0.2, 4.0])]);
    world.add_drain([0.0, -2.0, 0.0], 40.0);
    world.prewarm(EmitterSettings { span: DVec3::X * 0.3, ..emitter([0.0, 3.0, 0.0], [0.0; 3]) });
    world.run(60.0);
    let casts = world.colliders.casts();
    world.run(120.0);
    assert_eq!((world.colliders.casts(), world.water.moving_cells()), (casts, 0));
}

/// Five ledges that slope toward each other, with a brook over the first. Each `number` gives other slopes.
fn cascade(number: i32) -> World {
    let mut world = World::default();
    let foot = DVec3::new(f64::from(number % 5 - 2) * 4.0, 0.0, f64::from(number / 5) * -5.0);
    for row in 0..5 {
        let index = f64::from(5 * number + row);
        let slope = (0.3 + 0.1 * index.sin()) * if row % 2 == 1 { 1.0 } else { -1.0 };
        let turn = DQuat::from_rotation_x(slope) * DQuat::from_rotation_z(0.06 * (2.0 * index).sin());
        let place = foot + DVec3::new(0.0, 6.0 - 1.3 * f64::from(row), -1.3 * f64::from(row % 2));
        world.add_at(at(place.into(), turn), &[cuboid([0.0; 3], [2.4, 0.2, 1.8])]);
    }
    world.prewarm(emitter((foot + DVec3::new(0.0, 7.0, 0.6)).into(), [0.0, 0.0, -1.0]));
    world
}

#[test]
fn nine_in_ten_cascades_over_still_ledges_sleep_within_a_minute() {
    let moving = |number| {
        let mut world = cascade(number);
        world.run(60.0);
        world.water.moving_cells()
    };
    let awake: Vec<usize> = (0..20).map(moving).filter(|cells| *cells > 0).collect();
    assert!(awake.len() <= 2, "{awake:?} cells move");
}
