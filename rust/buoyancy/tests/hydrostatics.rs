use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::{DAffine3, DQuat, DVec2, DVec3, dvec3};
use setpiece_buoyancy::{Hull, Solid, Triangle, Water, Wetting};

const SEA: Water =
    Water { center: DVec3::ZERO, heading: DVec2::X, size: DVec3::splat(1000.0), density: 1000.0, current: DVec3::ZERO };

fn at_height(solid: Solid, height: f64) -> Wetting {
    Wetting::measure(&Hull::new(vec![solid]), DAffine3::from_translation(DVec3::Y * height), DVec3::ZERO, &SEA)
}

#[track_caller]
fn assert_within(actual: f64, expected: f64, share: f64) {
    assert!((actual / expected - 1.0).abs() <= share, "{actual} is not within {share} of {expected}");
}

#[test]
fn round_shapes_displace_what_their_formulas_say() {
    assert_within(at_height(Solid::sphere(1.0), 1.0 - 0.6527).volume, 0.25 * 4.0 / 3.0 * PI, 1e-4);
    assert_within(at_height(Solid::sphere(2.0), 0.0).arm().y, -3.0 / 8.0 * 2.0, 1e-9);
    assert_within(at_height(Solid::cylinder(1.0, 4.0), 1.0).volume, PI, 1e-9);
    assert_within(at_height(Solid::capsule(0.5, 3.0), -9.0).volume, PI * 0.25 * (2.0 + 2.0 / 3.0), 1e-9);
    let on_its_side = Solid::cylinder(1.0, 4.0).transformed(DAffine3::from_rotation_x(FRAC_PI_2));
    assert_within(at_height(on_its_side, 1.0 - 0.5960).volume, 0.25 * 4.0 * PI, 2e-3);
    let egg = Solid::sphere(1.0).transformed(DAffine3::from_scale(dvec3(-1.0, 2.0, 3.0)));
    assert_within(at_height(egg, 0.0).volume, 4.0 * PI, 1e-9);
}

#[test]
fn a_cone_held_apex_down_is_half_under_at_the_cube_root() {
    let rim = (0..40_u8).map(|step| DVec2::from_angle(TAU * f64::from(step) / 40.0)).map(|p| dvec3(p.x, 1.0, p.y));
    let cone = Solid::convex(&rim.chain([DVec3::ZERO]).collect::<Vec<_>>());
    let whole = Hull::new(vec![cone.clone()]).volume();
    assert_within(at_height(cone, -0.7937).volume, whole / 2.0, 1e-4);
}

#[test]
fn a_wigley_hull_with_no_deck_and_flipped_faces_is_mended() {
    let (length, beam, draft) = (10.0, 2.0, 1.0);
    let point = |i: u8, j: u8, side: f64| {
        let (x, z) = (f64::from(i) / 30.0 - 1.0, f64::from(j) / 40.0);
        dvec3(x * length / 2.0, -z * draft, side * beam / 2.0 * (1.0 - x * x) * (1.0 - z * z))
    };
    let mut random = fastrand::Rng::with_seed(1);
    let mut triangles: Vec<Triangle> = Vec::new();
    for (i, j, side) in (0..60).flat_map(|i| (0..40).flat_map(move |j| [(i, j, -1.0), (i, j, 1.0)])) {
        let [a, b, c, d] = [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)].map(|(i, j)| point(i, j, side));
        triangles.extend([[a, b, c], if random.bool() { [a, c, d] } else { [a, d, c] }]);
    }
    let wetting = at_height(Solid::mesh(&triangles), 0.0);
    assert_within(wetting.volume, 4.0 / 9.0 * length * beam * draft, 2e-3);
    assert_within(wetting.arm().y, -3.0 / 8.0 * draft, 2e-3);
}

#[test]
fn shapes_that_overlap_or_coincide_count_once() {
    let cube = |x: f64| Solid::cuboid(DVec3::ONE).transformed(DAffine3::from_translation(DVec3::X * x));
    for (offsets, volume) in [([0.0, 0.0, 0.0], 1.0), ([0.0, 0.25, 0.5], 1.5), ([0.0, 1.0, 3.0], 3.0)] {
        assert_within(Hull::new(offsets.map(cube).to_vec()).volume(), volume, 1e-9);
    }
    assert_within(Hull::new(vec![Solid::sphere(0.3), cube(0.0)]).volume(), 1.0, 1e-9);
    let half_buried = Solid::sphere(0.25).transformed(DAffine3::from_translation(DVec3::Y * 0.5));
    assert_within(Hull::new(vec![half_buried, cube(0.0)]).volume(), 1.0 + 2.0 / 3.0 * PI / 64.0, 1e-9);
}

#[test]
fn random_boxes_in_a_small_tank_match_a_count_of_points() {
    const STEPS: u8 = 48;
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut vector = || dvec3(random.f64(), random.f64(), random.f64()) - 0.5;
        let mut pose = || DAffine3::from_rotation_translation(DQuat::from_scaled_axis(vector() * 6.0), vector() * 0.6);
        let (body, poses) = (pose(), [pose(), pose(), pose()]);
        let size = dvec3(1.2, 0.5, 0.8);
        let hull = Hull::new(poses.map(|pose| Solid::cuboid(size).transformed(pose)).to_vec());
        let heading = DVec2::from_angle(seed as f64);
        let tank = Water { center: DVec3::Y * 0.2, heading, size: dvec3(1.4, 0.7, 1.0), ..SEA };

        let into_boxes = poses.map(|pose| (body * pose).inverse());
        let steps = || (0..STEPS).map(|step| (f64::from(step) + 0.5) / f64::from(STEPS) - 0.5);
        let wet: Vec<DVec3> = steps()
            .flat_map(|x| steps().flat_map(move |y| steps().map(move |z| dvec3(x, y - 0.5, z))))
            .map(|cell| tank.center + DQuat::from_rotation_y(-heading.to_angle()) * (cell * tank.size))
            .filter(|&point| into_boxes.iter().any(|into| into.transform_point3(point).abs().cmplt(size / 2.0).all()))
            .collect();
        let wetting = Wetting::measure(&hull, body, DVec3::ZERO, &tank);
        assert_within(wetting.volume, wet.len() as f64 * tank.size.element_product() / f64::from(STEPS).powi(3), 0.005);
        assert!(wetting.arm().distance(wet.iter().sum::<DVec3>() / wet.len() as f64) < 0.003, "seed {seed}");
    }
}

#[test]
fn flat_empty_and_senseless_solids_displace_nothing() {
    let flat = [DVec3::ZERO, DVec3::X, DVec3::Z, dvec3(1.0, 0.0, 1.0)];
    let solids = vec![
        Solid::convex(&flat),
        Solid::convex(&[DVec3::ZERO; 5]),
        Solid::convex(&[]),
        Solid::mesh(&[[flat[0], flat[1], flat[2]]]),
        Solid::mesh(&[]),
        Solid::sphere(f64::NAN),
        Solid::cylinder(0.0, 1.0),
        Solid::cuboid(DVec3::ONE).transformed(DAffine3::from_scale(DVec3::ZERO)),
    ];
    assert_eq!(Hull::new(solids).volume(), 0.0);
}
