//! Properties that hold on any level.

use fastrand::Rng;
use glam::{Affine2, Vec2};
use setpiece_waterfall::*;

use crate::world::*;

/// `SETPIECE_SEEDS=5000 cargo test` searches further.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("SETPIECE_SEEDS").ok().and_then(|count| count.parse().ok()).unwrap_or(60)
}

fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + rng.f32() * (high - low)
}

fn random_shapes(rng: &mut Rng) -> Vec<Shape> {
    let size = Vec2::new(between(rng, 30.0, 200.0), between(rng, 10.0, 80.0));
    let kind = rng.u8(..6);
    let mut scatter = |count| (0..count).map(|_| Vec2::new(rng.f32() - 0.5, rng.f32() - 0.5) * size.x).collect();
    match kind {
        0 => vec![Shape::circle(size.y)],
        1 => vec![Shape::Polygon(scatter(6))],
        2 => vec![Shape::Segments(scatter(4))],
        3 => vec![Shape::rectangle(size)],
        _ => bucket(size.x, size.y),
    }
}

fn random_place(rng: &mut Rng) -> Affine2 {
    let scale = Vec2::new(if rng.bool() { -1.0 } else { 1.0 }, between(rng, 0.7, 1.5));
    let angle = if rng.bool() { 0.0 } else { between(rng, -0.7, 0.7) };
    Affine2::from_scale_angle_translation(scale, angle, Vec2::new(between(rng, 0.0, 500.0), between(rng, 0.0, 600.0)))
}

fn random_world(rng: &mut Rng) -> (World, Vec<BodyId>) {
    let mut world = World::default();
    let mut bodies: Vec<_> = (0..14).map(|_| world.body(random_place(rng), random_shapes(rng))).collect();
    if rng.bool() {
        let rows: Vec<String> =
            (0..14).map(|_| (0..25).map(|_| if rng.f32() < 0.35 { '#' } else { ' ' }).collect()).collect();
        bodies
            .extend(world.tiles(&rows.iter().map(String::as_str).collect::<Vec<_>>()).into_iter().flatten().flatten());
    }
    for _ in 0..3 {
        world.emitter(between(rng, 50.0, 450.0), -200.0, between(rng, 500.0, 4000.0));
    }
    (world, bodies)
}

/// Fails on any number that could not be drawn.
struct Inspector;

impl DrawVisitor for Inspector {
    fn film(&mut self, _: EmitterId, piece: &FilmPiece) {
        assert!((piece.ends[0] + piece.ends[1] + piece.thickness[0] + piece.thickness[1] + piece.age).is_finite());
    }

    fn fall(&mut self, _: EmitterId, piece: &FallPiece) {
        assert!(
            (piece.path.position(piece.times[0]) + piece.path.position(piece.times[1]) + piece.widths[0]).is_finite()
        );
    }

    fn pool(&mut self, _: EmitterId, piece: &PoolPiece) {
        assert!((piece.walls.as_flattened().iter().sum::<f32>() + piece.level + piece.top).is_finite());
    }

    fn splash(&mut self, _: EmitterId, splash: &Splash) {
        assert!((splash.point + splash.width + splash.strength).is_finite());
    }
}

#[test]
fn volume_is_conserved_while_bodies_move_change_and_vanish() {
    for seed in seeds() {
        let rng = &mut Rng::with_seed(seed);
        let (mut world, mut bodies) = random_world(rng);
        let motions: Vec<_> =
            (0..6).map(|_| pose(rng.f32() * 2.0 - 1.0, rng.f32() - 0.5, (rng.f32() - 0.5) * 0.04)).collect();
        let mut poured = 0.0;
        for tick in 0..420 {
            for (body, motion) in bodies.iter().zip(&motions) {
                world.colliders.set_transform(*body, world.colliders.transform(*body) * *motion);
            }
            let index = rng.usize(..bodies.len());
            match rng.u8(..80) {
                0 if bodies.len() > 8 => world.colliders.remove_body(bodies.swap_remove(index)),
                1 => world.colliders.set_transform(bodies[index], random_place(rng)),
                2 => world
                    .colliders
                    .set_transform(bodies[index], Affine2::from_scale(Vec2::splat([0.0, f32::NAN][tick % 2]))),
                3 => bodies.push(world.body(random_place(rng), random_shapes(rng))),
                4..8 => {
                    let (catches, absorption) = (Some(rng.u8(..5) > 0), rng.f32() * 0.6);
                    let surface = SurfaceProperties {
                        is_animated: false,
                        catches,
                        absorption,
                        pools: rng.u8(..5) > 0,
                        wades: rng.u8(..5) == 0,
                        is_pushed: true,
                    };
                    world.colliders.set_surface(bodies[index], surface);
                }
                8 => world.adjust(|emitter| emitter.flow = if rng.bool() { 0.0 } else { 3000.0 }),
                9 => world.adjust(|emitter| emitter.reach = between(rng, 30.0, 1500.0)),
                _ => {}
            }
            world.tick();
            let flowing = world.emitters.iter().filter(|(id, _)| world.water.blocker(*id).is_none());
            poured += flowing.map(|(_, emitter)| f64::from(emitter.flow * TICK)).sum::<f64>();
            if tick % 20 == 0 {
                for activity in [Activity::Awake, Activity::Asleep] {
                    world.water.draw(activity, &world.colliders, &mut Inspector);
                }
                assert!(world.water.loads().all(|(_, load)| (load.moment + load.mass).is_finite()), "seed {seed}");
                let VolumeBalance { stored, in_flight, absorbed, gone, .. } = world.water.balance();
                let found = stored + in_flight + absorbed + gone;
                assert!((found - poured).abs() <= 1e-5 * poured, "seed {seed}, tick {tick}: {found} of {poured}");
            }
        }
    }
}

/// The share of the flow that leaves at the bottom once the water rests.
fn fraction_that_drains(mut world: World, seed: u64) -> Option<f32> {
    let drain = world.fixed(block(-2000.0, 900.0, 2500.0, 950.0));
    world.colliders.set_surface(drain, SurfaceProperties { absorption: 1.0, ..SurfaceProperties::default() });
    if seed.is_multiple_of(2) {
        world.prewarm();
    }
    let rests = (0..150).any(|_| {
        world.run(1.0);
        world.water.is_at_rest()
    });
    let flow: f32 = world.emitters.iter().map(|(_, emitter)| emitter.flow).sum();
    assert!(world.water.balance().in_flight < f64::from(20.0 * flow), "seed {seed}: water piles up in a loop");
    rests.then(|| world.inflow(drain) / flow)
}

#[test]
fn all_the_flow_finds_its_way_out_of_random_caves() {
    let fails = |&seed: &u64| {
        let rng = &mut Rng::with_seed(seed);
        let mut world = World::default();
        let mut chunks = vec![Vec::new(); 8];
        for (column, row) in (0..32).flat_map(|column| (0..16).map(move |row| (column, row))) {
            let corners = [(0.0, 0.0), (16.0, 0.0), (16.0, 16.0), (0.0, 16.0)].map(Vec2::from);
            let mut corners = corners.map(|corner| corner + Vec2::new(column as f32, row as f32) * 16.0).to_vec();
            if rng.u8(..4) == 0 {
                corners.remove(rng.usize(..4));
            }
            if rng.f32() < 0.36 {
                chunks[column / 8 + 4 * (row / 8)].push(Shape::Polygon(corners));
            }
        }
        let map = world.colliders.add_body(Affine2::IDENTITY);
        for shapes in chunks {
            world.colliders.add_part(map, &Part { shapes, layers: 1, one_way: None });
        }
        for _ in 0..3 {
            world.emitter(between(rng, 50.0, 450.0), -200.0, between(rng, 500.0, 3000.0));
        }
        !fraction_that_drains(world, seed).is_some_and(|fraction| (fraction - 1.0).abs() < 1e-3)
    };
    assert_eq!(seeds().filter(fails).collect::<Vec<_>>(), [0; 0]);
}

/// In a heap of spikes and slivers some water is lost in cracks, or never stops sputtering.
#[test]
fn water_never_piles_up_in_a_heap_of_shapes_and_mostly_gets_through() {
    let drains = |&seed: &u64| {
        let fraction = fraction_that_drains(random_world(&mut Rng::with_seed(seed)).0, seed);
        fraction.is_some_and(|fraction| (fraction - 1.0).abs() < 1e-3)
    };
    let count = seeds().filter(drains).count();
    assert!(count * 100 >= seeds().count() * 95, "only {count}");
}
