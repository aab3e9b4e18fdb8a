//! Blood over a square table, beside a pond.

use glam::{Affine3A, Vec3, vec3};
use setpiece_dismember::blood::*;

const GRAVITY: Vec3 = vec3(0.0, -9.8, 0.0);
const RED: Liquid = Liquid { color: Vec3::X, seconds: 20.0, mask: 1 };

/// A floor at a height of 0 that reaches so far from the origin. Under it is water.
struct Table(f32);

impl Surroundings for Table {
    fn cast(&mut self, [from, to]: [Vec3; 2], _: u32) -> Option<Landing> {
        let point = from.lerp(to, from.y / (from.y - to.y));
        (from.y >= 0.0 && to.y < 0.0 && point.abs().max_element() < self.0).then_some(Landing {
            point,
            normal: Vec3::Y,
            surface: 7,
        })
    }

    fn water_at(&self, point: Vec3) -> Option<Vec3> {
        (point.y < -0.5).then_some(Vec3::X)
    }
}

/// Has openings bleed for some seconds.
fn run(blood: &mut Blood, openings: &[[Vec3; 2]], table: &mut Table, seconds: f32) {
    let mut sources: Vec<_> = openings.iter().map(|&place| (Bleeding::new(RED, 0.06, 3.0), place)).collect();
    for _ in 0..(seconds * 60.0) as usize {
        sources.retain_mut(|(bleeding, place)| bleeding.step(1.0 / 60.0, *place, blood, table));
        blood.step(1.0 / 60.0, GRAVITY, table);
        assert!(
            blood.drops.len() <= MAX_DROPS && blood.splats().len() <= MAX_SPLATS && blood.clouds.len() <= MAX_CLOUDS
        );
    }
}

fn widest(blood: &Blood) -> Splat {
    *blood.splats().iter().max_by(|a, b| a.radius.total_cmp(&b.radius)).unwrap()
}

#[test]
fn a_pool_grows_under_an_opening_and_no_drop_passes_the_floor() {
    let mut blood = Blood::default();
    run(&mut blood, &[[Vec3::Y * 0.3, Vec3::NEG_Y]], &mut Table(50.0), 13.0);
    let pool = widest(&blood);
    assert!(pool.radius > 0.3 && pool.frame.translation.length() < 0.15 && blood.clouds.is_empty(), "{pool:?}");
    blood.move_surface(7, Some(Affine3A::from_translation(Vec3::Y)));
    assert!(blood.splats().iter().all(|splat| (splat.frame.translation.y - 1.0).abs() < 1e-5));
    run(&mut blood, &[], &mut Table(50.0), RED.seconds);
    assert!(blood.is_empty());
}

#[test]
fn a_pool_stops_at_an_edge_and_what_falls_past_it_clouds_the_water() {
    let mut blood = Blood::default();
    run(&mut blood, &[[Vec3::Y * 0.3, Vec3::NEG_Y]], &mut Table(0.15), 3.0);
    assert!(widest(&blood).radius < 0.15 && blood.clouds.iter().any(|cloud| cloud.position.x > 1.0));
}

#[test]
fn a_massacre_keeps_to_the_budget() {
    let (mut blood, openings) =
        (Blood::default(), Vec::from_iter((0..60).map(|x| [vec3(x as f32, 1.0, 0.0), Vec3::Z])));
    run(&mut blood, &openings, &mut Table(40.0), 6.0);
    assert!(blood.splats().len() > MAX_SPLATS / 2);
}
