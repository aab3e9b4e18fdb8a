use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Affine3A, Quat, Vec2, Vec3, Vec4, vec2, vec3};
use setpiece_dismember::{Cut, CutFace, CutSide, Graft, GraftEnd, GraftOffset, Influences, OffsetError, SkinnedMesh};

use crate::figure::*;
use crate::worm::*;

fn graft(donor: &Worm, limb: Cut, host: &Worm, stump: Cut) -> Graft {
    let faces = [donor.face(limb), host.face(stump)];
    let [limb, stump] = [(donor, 0), (host, 1)].map(|(worm, n)| GraftEnd { anatomy: &worm.anatomy, face: &faces[n] });
    let scale = Graft::fitting_scale(limb, stump, 1.0);
    Graft::new(limb, stump, &[donor.wearing(&donor.mesh)], scale, GraftOffset::default())
}

fn led(graft: &Graft, donor: &Worm, host_pose: &[Affine3A]) -> Vec<Affine3A> {
    let mut pose = donor.anatomy.rig.rest.clone();
    graft.pose(&donor.anatomy, host_pose, &mut pose);
    pose
}

#[test]
fn a_graft_from_an_unlike_rig_is_sized_to_the_stump_and_bends_with_the_host() {
    let host = Worm::new(4, Affine3A::IDENTITY, 1);
    let lying_and_huge =
        Affine3A::from_scale_rotation_translation(Vec3::splat(50.0), Quat::from_rotation_z(1.2), Vec3::X * 7.0);
    let donor = Worm::new(6, lying_and_huge, 2);
    let graft = graft(&donor, at(3, 0.0), &host, at(1, 0.0));
    let pose = led(&graft, &donor, &host.bent(2, Quat::from_rotation_x(FRAC_PI_2)));
    for (bone, expected) in [(3, vec3(0.0, 1.0, 0.0)), (4, vec3(0.0, 2.0, 0.0)), (5, vec3(0.0, 2.0, 1.0))] {
        assert!(
            Vec3::from(pose[bone].translation).distance(expected) < 0.01,
            "bone {bone}: {}",
            pose[bone].translation
        );
    }
    assert_eq!((graft.counterpart(2, &donor.anatomy), graft.driver(5, &donor.anatomy)), (Some(4), Some(3)));
}

#[test]
fn a_head_from_a_level_neck_faces_the_same_way_on_an_upright_one() {
    let host = Worm::new(3, Affine3A::IDENTITY, 1);
    let donor = Worm::new(3, Affine3A::from_rotation_x(FRAC_PI_2), 2);
    let pose = led(&graft(&donor, at(2, 0.0), &host, at(2, 0.0)), &donor, &host.anatomy.rig.rest);
    assert!(donor.anatomy.skinning_matrix(&pose, 2).transform_vector3(Vec3::Z).distance(Vec3::Z) < 0.01);
}

/// The greatest distance from one of the points to the nearest of the others.
fn farthest(points: &[Vec3], others: &[Vec3]) -> f32 {
    let nearest = |point: &Vec3| others.iter().map(|other| other.distance(*point)).fold(f32::MAX, f32::min);
    points.iter().map(nearest).fold(0.0, f32::max)
}

#[test]
fn any_limb_is_watertight_with_a_slanted_stump_in_any_pose_and_keeps_its_shape_past_the_band() {
    for seed in seeds(12) {
        let mut random = fastrand::Rng::with_seed(seed);
        let host = Worm::new(5, Affine3A::IDENTITY, seed);
        // It has another outline, and its weights change more sharply than the host's.
        let (sides, phase, width) = (random.usize(4..30), random.f32(), RADIUS * (0.7 + 0.8 * random.f32()));
        let outline: Vec<Vec2> = (0..sides)
            .map(|side| Vec2::from_angle(phase + TAU * side as f32 / sides as f32) * vec2(width, RADIUS))
            .collect();
        let sharp = |point: Vec3| Influences::new([((point.y as usize).min(4), 1.0)], 4);
        let mesh = mesh_of(&[closed_tube(&outline, 5.0, 60)], sharp);
        let donor = Worm::rigged(mesh, &Worm::chain(5), Affine3A::IDENTITY, seed + 100);
        let plane = Vec4::new(0.6 * random.f32() - 0.3, 1.0, 0.0, -2.1);
        let cut = Cut::by_plane(&host.anatomy, &host.anatomy.rig.rest, 2, plane).unwrap();
        let [stump, _] = host.halves(&host.mesh, &cut, None);
        let [_, limb] = donor.halves(&donor.mesh, &at(2, 0.1), None);
        let [rim, _] = host.rims(&cut);
        let faces = [donor.face(at(2, 0.1)), CutFace { rim, cut, side: CutSide::Body }];
        let ends = [(&donor, 0), (&host, 1)].map(|(worm, n)| GraftEnd { anatomy: &worm.anatomy, face: &faces[n] });
        let graft = Graft::new(ends[0], ends[1], &[donor.wearing(&limb)], 1.0, GraftOffset::default());
        let joined = graft.reshape(donor.wearing(&limb)).unwrap();

        for angle in [0.0, -1.2, 1.2] {
            let host_pose = host.bent(2, Quat::from_rotation_x(angle));
            let skins = [
                host.posed(&stump.surfaces[0], &host_pose),
                donor.posed(&joined.surfaces[0], &led(&graft, &donor, &host_pose)),
            ];
            let [own, other] = skins.map(|skin| open_corners(&skin));
            let gap = farthest(&own, &other).max(farthest(&other, &own));
            assert!(own.len() >= 12 && gap < 1e-3, "seed {seed}: {gap} at {angle}");
        }
        let far = |mesh: &SkinnedMesh| {
            let corners = corners(&mesh.surfaces[0]).into_iter();
            corners.filter(|it| it.iter().all(|point| point.y > 2.1 + 2.0 * RADIUS)).collect::<Vec<_>>()
        };
        assert_eq!(far(&joined), far(&limb), "seed {seed}");
    }
}

#[test]
fn an_offset_moves_turns_and_sizes_a_graft_about_its_stump() {
    let (host, donor) = (Worm::new(4, Affine3A::IDENTITY, 1), Worm::new(4, Affine3A::IDENTITY, 2));
    let faces = [donor.face(at(2, 0.0)), host.face(at(2, 0.0))];
    let ends = [(&donor, 0), (&host, 1)].map(|(worm, n)| GraftEnd { anatomy: &worm.anatomy, face: &faces[n] });
    let transform =
        Affine3A::from_scale_rotation_translation(Vec3::splat(2.0), Quat::from_rotation_z(-FRAC_PI_2), Vec3::Z);
    let graft = Graft::new(ends[0], ends[1], &[], 1.0, GraftOffset::new(transform).unwrap());
    let tip = Vec3::from(led(&graft, &donor, &host.anatomy.rig.rest)[3].translation);
    assert!(tip.distance(vec3(2.0, 2.0, 1.0)) < 0.01, "{tip}");

    let scaled = |scale: Vec3| GraftOffset::new(Affine3A::from_scale(scale)).unwrap_err();
    assert_eq!(scaled(Vec3::NAN), OffsetError::NotFinite);
    assert_eq!([Vec3::ZERO, Vec3::splat(1e6)].map(scaled), [OffsetError::OutOfRange; 2]);
    assert_eq!([vec3(1.0, 2.0, 1.0), vec3(1.0, 1.0, -1.0)].map(scaled), [OffsetError::Distorts; 2]);
}

#[test]
fn a_grafts_thumb_follows_the_hosts() {
    let handed = |seed: u64, height: f32| {
        let thumb = closed_tube(&circle(0.05), 0.4, 2).into_iter().map(|point| point + vec3(0.5, height, 0.0));
        let corners = closed_tube(&circle(RADIUS), 4.0, 12).into_iter().chain(thumb).collect();
        let weights = |point: Vec3| if point.x > 0.4 { Influences::new([(4, 1.0)], 4) } else { soft_weights(4)(point) };
        let joints = [Worm::chain(4), vec![(Some(2), vec3(0.5, height, 0.0))]].concat();
        Worm::rigged(mesh_of(&[corners], weights), &joints, Affine3A::IDENTITY, seed)
    };
    let (host, donor) = (handed(1, 2.3), handed(2, 2.5));
    let pose =
        led(&graft(&donor, at(1, 0.0), &host, at(1, 0.0)), &donor, &host.bent(4, Quat::from_rotation_x(FRAC_PI_2)));
    assert!(donor.anatomy.skinning_matrix(&pose, 4).transform_vector3(Vec3::Y).normalize().distance(Vec3::Z) < 0.02);
}

#[test]
fn fingers_keep_their_order_on_a_hand_of_another_width_and_another_longest_finger() {
    let (hand, first) = (UPPER_ARM + 2, person().len());
    let handed = |seed: u64, spacing: f32, longest: usize| {
        let mut sticks = person();
        for (parent, side) in [(hand, 1.0), (hand + 3, -1.0)] {
            sticks.extend((0..4).map(|finger| {
                let start = vec3(0.88 * side, 1.42, spacing * (finger as f32 - longest as f32));
                let length = if finger == longest { 0.11 } else { 0.08 };
                (Some(parent), start, start + Vec3::X * side * length, 0.008)
            }));
        }
        figure(&sticks, Affine3A::IDENTITY, seed)
    };
    let (host, donor) = (handed(1, 0.02, 1), handed(2, 0.025, 2));
    let graft = graft(&donor, at(UPPER_ARM, 0.5), &host, at(UPPER_ARM, 0.5));
    for finger in first..first + 4 {
        assert_eq!(graft.driver(finger, &donor.anatomy), Some(finger));
    }
}
