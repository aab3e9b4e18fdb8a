use std::f32::consts::PI;
use std::f64::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

use glam::{Affine3A, DAffine3, DQuat, DVec2, DVec3, Quat, Vec2, Vec3, Vec3A, dvec3, vec3, vec3a};
use setpiece_buoyancy::{BuoyancyResult, Dimensions, Hull, Solid, Waterline};
use setpiece_water::{Tank, WaterBody};

use crate::rig::{GRAVITY, assert_within, at_height, block, held, hull, sea, tank};

/// Compares with points between two corners for which `is_wet` holds.
#[track_caller]
fn assert_matches_count(result: &BuoyancyResult, [min, max]: [Vec3; 2], is_wet: impl Fn(Vec3) -> bool) {
    const POINTS: u32 = 400_000;
    // The powers of the root of x⁴ = x + 1 spread points evenly in a cube.
    let stride = DVec3::from([1, 2, 3].map(|power| 1.220_744_084_605_76_f64.powi(-power)));
    let cells = (0..POINTS).map(|index| (stride * f64::from(index)).fract().as_vec3());
    let wet: Vec<DVec3> =
        cells.map(|cell| min + cell * (max - min)).filter(|&point| is_wet(point)).map(DVec3::from).collect();
    let volume = wet.len() as f32 * (max - min).element_product() / POINTS as f32;
    assert_within(result.displaced_volume, volume, 0.004);
    let center = (wet.iter().sum::<DVec3>() / wet.len() as f64).as_vec3a();
    assert!(result.center_of_buoyancy.distance(center) < 0.003, "{} is not {center}", result.center_of_buoyancy);
}

fn random_pose(random: &mut fastrand::Rng, reach: f64) -> DAffine3 {
    let mut vector = || dvec3(random.f64(), random.f64(), random.f64()) - 0.5;
    DAffine3::from_rotation_translation(DQuat::from_scaled_axis(vector() * 6.0), vector() * reach)
}

#[test]
fn round_shapes_displace_what_their_formulas_say() {
    assert_within(at_height(Solid::sphere(1.0), 1.0 - 0.6527).displaced_volume, 0.25 * 4.0 / 3.0 * PI, 1e-4);
    assert_within(at_height(Solid::sphere(2.0), 0.0).center_of_buoyancy.y, -3.0 / 8.0 * 2.0, 1e-6);
    let upright = at_height(Solid::cylinder(1.0, 4.0), 1.0);
    assert_within(upright.displaced_volume, PI, 1e-5);
    assert_within(upright.waterplane_area, PI, 1e-5);
    assert_within(at_height(Solid::capsule(0.5, 3.0), -9.0).displaced_volume, PI * 0.25 * (2.0 + 2.0 / 3.0), 1e-5);
    let egg = Solid::sphere(1.0).transformed(DAffine3::from_scale(dvec3(-1.0, 2.0, 3.0)));
    let half_under = at_height(egg, 0.0);
    assert_within(half_under.displaced_volume, 4.0 * PI, 1e-5);
    assert_within(half_under.waterplane_area, 3.0 * PI, 1e-5);
}

#[test]
fn a_cylinder_on_its_side_is_exact_at_every_draft() {
    for wet_angle in [0.2_f32, 1.0, 2.31, 4.0, 6.0] {
        let log = Solid::cylinder(1.0, 4.0).transformed(DAffine3::from_rotation_x(FRAC_PI_2));
        assert_within(
            at_height(log, (wet_angle / 2.0).cos()).displaced_volume,
            2.0 * (wet_angle - wet_angle.sin()),
            1e-4,
        );
    }
}

#[test]
fn a_cylinder_cut_through_the_middle_of_its_base_is_archimedes_hoof() {
    // The hoof of height h on a radius of 1 holds 2h/3.
    let tilted = DAffine3::from_rotation_z(0.5_f64.atan()) * DAffine3::from_translation(DVec3::Y);
    assert_within(at_height(Solid::cylinder(1.0, 2.0).transformed(tilted), 0.0).displaced_volume, 1.0 / 3.0, 1e-5);
}

#[test]
fn stretched_capsules_and_cylinders_at_any_pose_match_a_count_of_points() {
    for seed in 0..12 {
        let pose = random_pose(&mut fastrand::Rng::with_seed(seed), 0.5) * DAffine3::from_scale(dvec3(1.0, 0.8, 1.3));
        let (into, has_domes) = (pose.inverse().as_affine3a(), seed % 2 == 0);
        let solid = if has_domes { Solid::capsule(0.5, 2.0) } else { Solid::cylinder(0.5, 1.0) };
        assert_matches_count(
            &at_height(solid.transformed(pose), 0.0),
            [Vec3::splat(-1.2), vec3(1.2, 0.0, 1.2)],
            |point| {
                let own = into.transform_point3(point);
                let beyond = own.y - own.y.clamp(-0.5, 0.5);
                own.with_y(beyond).length() < 0.5 && (has_domes || beyond == 0.0)
            },
        );
    }
}

#[test]
fn a_cone_held_apex_down_is_half_under_at_the_cube_root() {
    let rim = (0..40_u8).map(|step| DVec2::from_angle(TAU * f64::from(step) / 40.0)).map(|p| dvec3(p.x, 1.0, p.y));
    let cone = Solid::convex(&rim.chain([DVec3::ZERO]).collect::<Vec<_>>());
    assert_within(at_height(cone.clone(), -0.7937).displaced_volume, hull([cone]).volume() / 2.0, 1e-4);
}

#[test]
fn a_barge_has_the_wall_sided_righting_arm() {
    let (beam, draft) = (4.0_f32, 1.0);
    let barge = hull([Solid::cuboid(dvec3(4.0, 2.0, 12.0))]);
    // Its centre of mass is at the waterline, one draft over the keel.
    let radius = beam * beam / (12.0 * draft);
    for heel in [0.05_f32, 0.2, 0.4] {
        let expected = heel.sin() * (draft / 2.0 + radius - draft + 0.5 * radius * heel.tan().powi(2));
        assert_within(-held(&barge, Affine3A::from_rotation_z(heel), &[sea()]).center_of_buoyancy.x, expected, 1e-4);
    }
}

#[test]
fn shapes_that_overlap_or_coincide_count_once() {
    let cube = |x: f64| block(DVec3::ONE, DVec3::X * x);
    for (offsets, volume) in [([0.0, 0.0, 0.0], 1.0), ([0.0, 0.25, 0.5], 1.5), ([0.0, 1.0, 3.0], 3.0)] {
        assert_within(hull(offsets.map(cube)).volume(), volume, 1e-6);
    }
    assert_within(hull([Solid::sphere(0.3), cube(0.0)]).volume(), 1.0, 1e-6);
    let half_buried = Solid::sphere(0.25).transformed(DAffine3::from_translation(DVec3::Y * 0.5));
    assert_within(hull([half_buried, cube(0.0)]).volume(), 1.0 + 2.0 / 3.0 * PI / 64.0, 1e-6);
    // Two unit spheres a radius apart share a lens of 5π/12.
    let pair = [0.0, 1.0].map(|x| Solid::sphere(1.0).transformed(DAffine3::from_translation(DVec3::X * x)));
    assert_within(hull(pair).volume(), 8.0 / 3.0 * PI - 5.0 / 12.0 * PI, 1e-3);
}

#[test]
fn random_boxes_in_a_small_tank_match_a_count_of_points() {
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let [body, poses @ ..] = [(); 4].map(|()| random_pose(&mut random, 0.6));
        let size = dvec3(1.2, 0.5, 0.8);
        let boxes = hull(poses.map(|pose| Solid::cuboid(size).transformed(pose)));
        let heading = Vec2::from_angle(seed as f32 + 0.3);
        let bed = Tank { center: Vec3A::Y * 0.2, heading, size: vec3a(1.4, 0.7, 1.0) };
        let result = held(&boxes, body.as_affine3a(), &[WaterBody::new(0, bed, 1000.0)]);

        let into_boxes = poses.map(|pose| (body * pose).inverse().as_affine3a());
        assert_matches_count(&result, [vec3(-0.87, -0.5, -0.87), vec3(0.87, 0.2, 0.87)], |point| {
            let in_tank = (Quat::from_rotation_y(heading.to_angle()) * point).abs().cmplt(vec3(0.7, 9.0, 0.5)).all();
            in_tank
                && into_boxes.iter().any(|into| into.transform_point3(point).abs().cmplt(size.as_vec3() / 2.0).all())
        });
    }
}

#[test]
fn each_part_of_a_body_is_lifted_by_one_water_only() {
    let cube = hull([Solid::cuboid(DVec3::ONE)]);
    let lift = |waters: &[WaterBody]| held(&cube, Affine3A::IDENTITY, waters).buoyancy.y / GRAVITY;
    let wide = |level: f32, density: f32| tank(Vec3A::Y * level, Vec3A::splat(9.0), density);
    assert_within(lift(&[wide(0.0, 1000.0), wide(0.0, 1000.0)]), 500.0, 1e-4);
    // Oil lies on water.
    assert_within(lift(&[wide(-0.2, 1000.0), wide(0.3, 800.0)]), 300.0 + 400.0, 1e-4);
    assert_within(lift(&[wide(-0.2, 1000.0), wide(4.0, 800.0)]), 300.0 + 560.0, 1e-4);
    // A layer of brine 0.2 deep reaches under a quarter of it.
    let brine = tank(vec3a(1.25, -0.1, 0.0), vec3a(2.0, 0.2, 9.0), 1200.0);
    assert_within(lift(&[brine, wide(0.0, 1000.0)]), 500.0 + 0.05 * 200.0, 1e-4);
}

#[test]
fn plane_shapes_have_their_areas() {
    let post = [(0.0, 0.0), (0.0, 2.0), (1.0, 2.0), (1.0, 0.0)].map(DVec2::from);
    let ell = vec![Solid::prism(&post), block(dvec3(3.0, 1.0, 1.0), dvec3(1.5, 0.5, 0.0))];
    let result =
        held(&Arc::new(Hull::new(ell, Dimensions::Two)), Affine3A::from_translation(Vec3::NEG_Y * 1.5), &[sea()]);
    assert_within(result.displaced_volume, 3.5, 1e-5);
    assert_within(result.center_of_buoyancy.x, (3.0 * 1.5 + 0.5 * 0.5) / 3.5, 1e-5);
}

#[test]
fn flat_empty_and_senseless_solids_displace_nothing() {
    let flat = [DVec3::ZERO, DVec3::X, DVec3::Z, dvec3(1.0, 0.0, 1.0)];
    let solids = [
        Solid::convex(&flat),
        Solid::convex(&[DVec3::ZERO; 5]),
        Solid::convex(&[]),
        Solid::mesh(&[[flat[0], flat[1], flat[2]]]),
        Solid::mesh(&[[DVec3::NAN, flat[1], flat[2]], [DVec3::ZERO; 3]]),
        Solid::mesh(&[]),
        Solid::prism(&[]),
        Solid::sphere(f64::NAN),
        Solid::sphere(0.0),
        Solid::cylinder(0.0, 1.0),
        Solid::cuboid(DVec3::splat(1e30)),
        Solid::cuboid(DVec3::ONE).transformed(DAffine3::from_scale(DVec3::ZERO)),
    ];
    solids.iter().for_each(|solid| assert_eq!(hull([solid.clone()]).volume(), 0.0, "{solid:?}"));
    assert_eq!(hull(solids).volume(), 0.0);
}

#[test]
fn a_pebble_has_its_volume_and_its_centre_at_any_depth() {
    let pebble = hull([Solid::convex(&[DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z].map(|corner| corner * 0.02))]);
    let turn = glam::Quat::from_rotation_x(0.7) * glam::Quat::from_rotation_z(0.4);
    for depth in [0.1, 5.0, 90.0] {
        let pose = Affine3A::from_rotation_translation(turn, Vec3::NEG_Y * depth);
        let result = held(&pebble, pose, &[sea()]);
        assert_within(result.displaced_volume, 0.02_f32.powi(3) / 6.0, 1e-4);
        assert!(result.center_of_buoyancy.distance(pose.transform_point3a(Vec3A::splat(0.005))) < 2e-5);
    }
}

#[test]
fn a_waterline_has_the_draft_and_the_length_of_the_closed_forms() {
    let length = |line: &Waterline| line.outline.iter().map(|[from, to]| from.distance(*to)).sum::<f32>();
    let plank = Hull::new(vec![Solid::cuboid(glam::dvec3(2.0, 0.4, 1.0))], Dimensions::Three);
    for (up, draft, girth) in [(glam::Vec3A::Y, 0.1, 6.0), (glam::Vec3A::NEG_X, 0.5, 2.8)] {
        let line = plank.waterline(up, 0.25).unwrap();
        assert!((line.draft - draft).abs() < 1e-5 && (length(&line) - girth).abs() < 1e-4);
    }
    // A cap of height h holds h² (3 − h) / 4 of a unit ball.
    let ball = Hull::new(vec![Solid::sphere(1.0)], Dimensions::Three);
    assert!((ball.waterline(glam::Vec3A::Y, 0.15625).unwrap().draft - 0.5).abs() < 1e-5);
    assert!(ball.waterline(glam::Vec3A::Y, 1.0).is_none());
}

#[test]
fn the_preview_of_a_box_has_the_draft_of_its_density() {
    let block = hull([Solid::cuboid(glam::DVec3::splat(2.0))]);
    for (density, mass, draft) in [(250.0, Some(1.0), 0.5), (0.0, Some(4000.0), 1.0), (0.0, None, 1.6)] {
        let preview =
            setpiece_buoyancy::EquilibriumPreview::new(&block, Affine3A::IDENTITY, density, mass, (1000.0, 1.0));
        assert_within(preview.expect("a hull").in_pixels(100.0, 1.0).draft, 100.0 * draft, 1e-4);
    }
}

#[test]
fn four_waters_that_meet_or_overlap_under_a_box_displace_it_once() {
    let hull = hull([Solid::cuboid(dvec3(4.0, 1.0, 2.0))]);
    let pose = Affine3A::from_rotation_translation(Quat::from_rotation_y(0.4), Vec3::new(0.3, 0.2, -0.1));
    for overlap in [0.0, 0.5] {
        let size = Vec3A::new(100.0 + overlap, 30.0, 100.0 + overlap);
        let centers = [(-50.0, -50.0), (50.0, 50.0), (-50.0, 50.0), (50.0, -50.0)];
        let tiles =
            (0..).zip(centers).map(|(id, (x, z))| WaterBody::new(id, Tank::new(Vec3A::new(x, 0.0, z), size), 1000.0));
        let tiles: Vec<_> = tiles.collect();
        let result = held(&hull, pose, &tiles);
        assert_within(result.displaced_volume, 4.0 * 2.0 * 0.3, 1e-4);
        assert_within(result.waterplane_area, 4.0 * 2.0, 1e-4);
        assert!(result.center_of_buoyancy.distance(Vec3A::new(0.3, -0.15, -0.1)) < 1e-4);
    }
}
