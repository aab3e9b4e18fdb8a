use glam::{Affine2, Vec2, vec2};
use setpiece_waterfall::{ColliderId, Fall, Level, MOST_FALLS, Route, Shape, Source, Surface};

const CATCHER: Surface = Surface { layers: 1, catches: Some(true), absorption: 0.0 };
const SOURCE: Source = Source {
    position: Vec2::ZERO,
    velocity: Vec2::ZERO,
    flow: 1000.0,
    width: 20.0,
    mask: 1,
    catch_all: false,
    gravity: 980.0,
    run_speed: 100.0,
    reach: 20_000.0,
};

fn place(level: &mut Level, shapes: &[Shape], transform: Affine2) -> ColliderId {
    let id = level.add();
    level.set_transform(id, transform);
    level.set_shapes(id, shapes);
    level.set_surface(id, CATCHER);
    id
}

fn slab(level: &mut Level, center: Vec2, width: f32, angle: f32) -> ColliderId {
    place(level, &[Shape::rectangle(vec2(width, 20.0))], Affine2::from_angle_translation(angle, center))
}

fn end(fall: &Fall) -> Vec2 {
    fall.path.position(fall.duration)
}

/// The flow that leaves the level, left and right of `x`.
fn lost(route: &Route, x: f32) -> (f32, f32) {
    let sum = |side: f32| {
        let gone = route.falls.iter().filter(|fall| fall.collider.is_none() && (end(fall).x - x) * side > 0.0);
        gone.map(|fall| fall.flow).sum()
    };
    (sum(-1.0), sum(1.0))
}

#[track_caller]
fn assert_near(actual: f32, expected: f32, tolerance: f32) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not within {tolerance} of {expected}");
}

#[test]
fn water_from_a_level_edge_lands_where_the_formula_says() {
    let mut level = Level::default();
    slab(&mut level, vec2(0.0, 110.0), 100.0, 0.0);
    let floor = place(&mut level, &[Shape::half_plane(Vec2::NEG_Y, -400.0)], Affine2::IDENTITY);
    level.set_surface(floor, Surface { catches: None, ..CATCHER });
    let route = Route::trace(&level, &SOURCE);
    assert_eq!(route.falls.len(), 3);
    assert_near(route.falls[0].duration, (200.0_f32 / 980.0).sqrt(), 1e-4);
    for fall in &route.falls[1..] {
        assert_near(fall.flow, 500.0, 0.01);
        assert_near(end(fall).x.abs(), 50.0 + 100.0 * (600.0_f32 / 980.0).sqrt(), 0.2);
        assert_eq!(fall.collider, Some(floor));
    }
}

#[test]
fn the_slope_picks_the_way_in_any_winding_or_mirror() {
    let ramp = vec![vec2(-80.0, 0.0), vec2(80.0, 40.0), vec2(-80.0, 40.0)];
    let line = Shape::Segments(ramp[..2].to_vec());
    for shape in [Shape::Polygon(ramp.iter().rev().copied().collect()), Shape::Polygon(ramp), line] {
        for (mirror, expected) in [(1.0, (0.0, 1000.0)), (-1.0, (1000.0, 0.0))] {
            let mut level = Level::default();
            let transform = Affine2::from_scale_angle_translation(vec2(mirror, 1.0), 0.0, vec2(0.0, 100.0));
            place(&mut level, std::slice::from_ref(&shape), transform);
            assert_eq!(lost(&Route::trace(&level, &SOURCE), 0.0), expected);
        }
    }
}

#[test]
fn a_crest_shares_the_fall_by_the_width_over_each_side() {
    let roof = Shape::Polygon(vec![vec2(0.0, -50.0), vec2(60.0, 0.0), vec2(-60.0, 0.0)]);
    for shape in [roof, Shape::circle(50.0)] {
        for offset in [-15.0_f32, -5.0, 0.0, 2.0, 9.0] {
            let mut level = Level::default();
            place(&mut level, std::slice::from_ref(&shape), Affine2::from_translation(vec2(-offset, 200.0)));
            let (_, right) = lost(&Route::trace(&level, &SOURCE), -offset);
            assert_near(right, 1000.0 * (0.5 + offset / 20.0).clamp(0.0, 1.0), 0.5);
        }
    }
}

#[test]
fn overlapping_shapes_are_one_outline() {
    let mut level = Level::default();
    let piece = |x| Shape::rectangle(vec2(100.0, 20.0)).transformed(Affine2::from_translation(vec2(x, 0.0)));
    place(&mut level, &[piece(-40.0), piece(40.0), piece(140.0)], Affine2::from_translation(vec2(0.0, 100.0)));
    let route = Route::trace(&level, &SOURCE);
    let mut lips: Vec<i32> = route.falls[1..].iter().map(|fall| fall.path.origin.x.round() as i32).collect();
    lips.sort_unstable();
    assert_eq!(lips, [-90, 190]);
}

#[test]
fn water_crosses_to_a_neighbour_and_turns_back_from_a_wall() {
    let mut level = Level::default();
    slab(&mut level, vec2(0.0, 100.0), 100.0, 0.0);
    slab(&mut level, vec2(100.0, 100.0), 100.0, 0.0);
    assert_eq!(lost(&Route::trace(&level, &SOURCE), 0.0), (500.0, 500.0));
    slab(&mut level, vec2(-40.0, 81.0), 10.0, 0.0);
    assert_eq!(lost(&Route::trace(&level, &SOURCE), 0.0), (0.0, 1000.0));
}

#[test]
fn branches_that_meet_merge_so_that_depth_is_cheap() {
    const ROWS: u8 = 20;
    let mut level = Level::default();
    for row in 0..ROWS {
        for column in 0..=row {
            let center = vec2(200.0 * f32::from(column) - 100.0 * f32::from(row), 100.0 + 100.0 * f32::from(row));
            slab(&mut level, center, 110.0, 0.0);
        }
    }
    let route = Route::trace(&level, &SOURCE);
    assert_eq!(route.falls.len(), 1 + usize::from(ROWS) * usize::from(ROWS + 1));
    // A Galton board: the middle slab of row 18 gets C(18, 9) / 2¹⁸ of the flow, half to each side.
    let middle = route.falls.iter().find(|fall| fall.path.origin.distance(vec2(55.0, 1890.0)) < 1.0).unwrap();
    assert_near(middle.flow, 1000.0 * 48_620.0 / 262_144.0 / 2.0, 0.01);
}

#[test]
fn velocity_follows_free_fall_and_is_zero_where_dry() {
    let mut level = Level::default();
    slab(&mut level, vec2(0.0, 310.0), 200.0, 0.0);
    let route = Route::trace(&level, &SOURCE);
    assert_near(route.velocity_at(vec2(5.0, 200.0)).y, (2.0_f32 * 980.0 * 200.0).sqrt(), 0.5);
    assert_eq!(route.velocity_at(vec2(-60.0, 298.0)), vec2(-100.0, 0.0));
    assert_eq!(route.velocity_at(vec2(30.0, 200.0)), Vec2::ZERO);
}

#[test]
fn flow_is_conserved_and_never_passes_through_a_solid_on_random_levels() {
    for seed in 0..3000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut level = Level::default();
        let mut discs = Vec::new();
        for _ in 0..40 {
            let center = vec2(random.f32() * 600.0 - 300.0, 150.0 + random.f32() * 1200.0);
            let size = 20.0 + random.f32() * 60.0;
            let star =
                (0..7_u8).map(|i| Vec2::from_angle(f32::from(i) * 0.897) * size * (0.4 + random.f32())).collect();
            let kind = random.usize(0..3);
            let shape =
                [Shape::circle(size), Shape::rectangle(vec2(size * 2.0, 15.0)), Shape::Polygon(star)][kind].clone();
            discs.extend((kind == 0).then_some((center, size)));
            let scale = vec2(if random.bool() { 1.0 } else { -1.0 }, 1.0);
            place(&mut level, &[shape], Affine2::from_scale_angle_translation(scale, random.f32() * 7.0, center));
        }
        let route = Route::trace(&level, &SOURCE);
        assert!(route.falls.len() < MOST_FALLS / 8, "seed {seed}");
        let (left, right) = lost(&route, f32::MIN);
        let dammed = route.dammed_flow;
        assert!((left + right + dammed - 1000.0).abs() < 0.1, "seed {seed}: {right} gone, {dammed} dammed");
        for fall in &route.falls {
            for point in (0..=50_u8).map(|step| fall.path.position(fall.duration * f32::from(step) / 50.0)) {
                assert!(
                    discs.iter().all(|(center, radius)| point.distance(*center) > radius - 1.5),
                    "seed {seed}: {fall:?}"
                );
            }
        }
    }
}

#[test]
fn senseless_colliders_and_sources_stop_nothing_and_give_nothing() {
    let mut level = Level::default();
    let at = Affine2::from_translation(vec2(0.0, 100.0));
    place(&mut level, &[Shape::Polygon(vec![]), Shape::circle(f32::NAN), Shape::circle(0.0)], at);
    place(&mut level, &[Shape::circle(50.0)], at * Affine2::from_scale(Vec2::ZERO));
    place(&mut level, &[Shape::circle(50.0)], Affine2::from_translation(Vec2::NAN));
    assert_eq!(Route::trace(&level, &SOURCE).falls[0].collider, None);
    for source in
        [Source { flow: -1.0, ..SOURCE }, Source { position: Vec2::NAN, ..SOURCE }, Source { gravity: 0.0, ..SOURCE }]
    {
        assert!(Route::trace(&level, &source).falls.is_empty());
    }
}
