use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Affine3A, Quat, Vec3, vec3};
use setpiece_dismember::{BoneImpulse, JointSprings, RagdollBone, RagdollPlan, SpatialVelocity, blend};

use crate::worm::*;

fn swung(worm: &Worm, springs: &JointSprings) -> Vec<Affine3A> {
    let mut pose = worm.anatomy.rig.rest.clone();
    springs.apply(&worm.anatomy, &mut pose);
    pose
}

fn struck(worm: &Worm, masses: &[f32], bone: usize, point: Vec3, impulse: Vec3) -> JointSprings {
    let mut springs = JointSprings::default();
    springs.hit(&worm.anatomy, &worm.anatomy.rig.rest, masses, 2.0, BoneImpulse { bone, point, impulse });
    springs
}

#[test]
fn a_hit_swings_bones_its_way_in_proportion_at_any_frame_rate_and_dies_away() {
    let worm = Worm::new(3, Affine3A::IDENTITY, 5);
    let swing_after = |impulse: f32, steps: u8| {
        let mut springs = struck(&worm, &[23.0; 3], 2, Vec3::Y * 3.0, Vec3::X * impulse);
        (0..steps).for_each(|_| springs.advance(0.1 / f32::from(steps)));
        let tip = worm.anatomy.skinning_matrix(&swung(&worm, &springs), 2).transform_point3(Vec3::Y * 3.0);
        springs.advance(5.0);
        assert!(!springs.is_moving());
        tip.x
    };
    assert!(swing_after(5.0, 3) > 0.01);
    assert!((swing_after(10.0, 3) / swing_after(5.0, 3) - 2.0).abs() < 0.02);
    assert!((swing_after(5.0, 23) / swing_after(5.0, 3) - 1.0).abs() < 1e-3);
}

/// About z, through the centre of a bone of unit mass.
fn own_inertia(worm: &Worm, bone: usize) -> f32 {
    let covariance = worm.anatomy.bones[bone].hull.covariance;
    covariance.x_axis.x + covariance.y_axis.y
}

#[test]
fn one_bone_swings_as_a_damped_pendulum_of_its_inertia() {
    let worm = Worm::new(2, Affine3A::IDENTITY, 2);
    let inertia = 10.0 * (own_inertia(&worm, 1) + (worm.anatomy.bones[1].hull.center.y - 1.0).powi(2));
    let mut springs = struck(&worm, &[0.0, 10.0], 1, Vec3::Y * 2.0, Vec3::X * 0.5);
    let (natural, damping) = (2.0 * TAU, 0.6_f32);
    let ringing = natural * (1.0 - damping * damping).sqrt();
    for frame in 1..30 {
        springs.advance(1.0 / 60.0);
        let time = frame as f32 / 60.0;
        let expected = 0.5 / inertia / ringing * (-damping * natural * time).exp() * (ringing * time).sin();
        let angle = worm.anatomy.skinning_matrix(&swung(&worm, &springs), 1).transform_vector3(Vec3::Y).x;
        assert!((angle - expected).abs() < 2e-4, "{angle} against {expected} at {time} s");
    }
}

#[test]
fn a_chain_takes_up_the_impulses_moment_about_each_joint() {
    let worm = Worm::new(4, Affine3A::IDENTITY, 7);
    let masses = [0.0, 9.0, 5.0, 2.0];
    let mut springs = struck(&worm, &masses, 3, Vec3::Y * 3.8, Vec3::X * 4.0);
    springs.advance(0.002);
    let pose = swung(&worm, &springs);
    for joint in 1..4 {
        let momentum = |bone: usize| {
            let (skinning_matrix, center) =
                (worm.anatomy.skinning_matrix(&pose, bone), worm.anatomy.bones[bone].hull.center);
            let (shift, rotation) =
                (skinning_matrix.transform_point3(center).x - center.x, skinning_matrix.transform_vector3(Vec3::Y).x);
            masses[bone] * (shift * (center.y - joint as f32) + rotation * own_inertia(&worm, bone)) / 0.002
        };
        // Muscle braces each joint a little, and takes the rest.
        let total: f32 = (joint..4).map(momentum).sum();
        assert!((total - 4.0 * (3.8 - joint as f32)).abs() < 0.3, "joint {joint}: {total}");
    }
}

#[test]
fn a_blend_turns_joints_and_keeps_bones_whole() {
    let worm = Worm::new(3, Affine3A::from_scale(vec3(-2.0, 2.0, 2.0)), 1);
    let half = blend(&worm.anatomy, &worm.anatomy.rig.rest, &worm.bent(1, Quat::from_rotation_z(FRAC_PI_2)), 0.5);
    let expected = worm.bent(1, Quat::from_rotation_z(FRAC_PI_2 / 2.0));
    assert!(half.iter().zip(expected).all(|(got, expected)| got.abs_diff_eq(expected, 1e-4)));
}

#[test]
fn motion_is_that_of_the_samples_unless_the_last_is_a_jump() {
    let spun = |time: f64| {
        (
            time,
            Affine3A::from_rotation_translation(Quat::from_rotation_y(3.0 * time as f32), Vec3::X * 2.0 * time as f32),
        )
    };
    let jumped = (0.02, Affine3A::from_translation(Vec3::Z * 9.0));
    for last in [spun(0.02), jumped] {
        let velocity = SpatialVelocity::from_samples([spun(0.0), spun(0.01), last]);
        let beside = velocity.at(velocity.point + Vec3::Z);
        assert!(beside.linear.distance(Vec3::X * 5.0) < 1e-2 && beside.angular.distance(Vec3::Y * 3.0) < 1e-2);
    }
}

fn link(parent: Option<usize>, start: f32, end: f32, radius: f32) -> RagdollBone {
    let corners = [start, end].into_iter().flat_map(|x| circle(radius).into_iter().map(move |p| vec3(x, p.x, p.y)));
    RagdollBone {
        parent,
        joint: Vec3::X * start,
        span: Vec3::X * (end - start),
        flesh: corners.collect(),
        ..RagdollBone::default()
    }
}

#[test]
fn an_arm_has_a_body_for_each_long_bone_and_none_for_fingers() {
    let bones =
        [(None, 0.0, 0.3), (Some(0), 0.3, 0.6), (Some(1), 0.6, 0.7), (Some(2), 0.7, 0.76), (Some(2), 0.7, 0.75)];
    assert_eq!(
        RagdollPlan::new(&bones.map(|(parent, start, end)| link(parent, start, end, 0.03)), 2.3).carriers,
        [0, 1, 2, 2, 2]
    );
}

#[test]
fn masses_go_by_volume() {
    let parts = RagdollPlan::new(&[link(None, 0.0, 0.6, 0.05), link(Some(0), 0.6, 0.9, 0.05)], 2.3).parts;
    assert!((parts[0].fraction - 2.0 / 3.0).abs() < 0.02);
}

#[test]
fn the_air_between_a_hand_and_its_sword_weighs_nothing() {
    let sword = link(None, 0.0, 1.0, 0.01).flesh.points().map(|point| vec3(0.6 + point.y, point.x, point.z)).collect();
    let hand = RagdollBone { props: sword, ..link(Some(0), 0.3, 0.6, 0.05) };
    let parts = RagdollPlan::new(&[link(None, 0.0, 0.3, 0.05), hand], 2.3).parts;
    let [bone, blade] = [0.3 * 0.05 * 0.05, 0.01 * 0.01];
    assert!((parts[1].fraction - (bone + blade) / (2.0 * bone + blade)).abs() < 0.02);
    assert!(parts[1].hull.volume > 3.0 * parts[0].hull.volume);
}
