use glam::{Affine3A, Vec3};
use setpiece_dismember::{BoneImpulse, Limb, Stagger, Stance};

use crate::figure::*;
use crate::worm::*;

const MASS: f32 = 70.0;

fn masses(worm: &Worm) -> Vec<f32> {
    worm.anatomy.bones.iter().map(|bone| MASS * bone.hull.volume / worm.anatomy.volume).collect()
}

fn standing<'a>(worm: &'a Worm, masses: &'a [f32]) -> Stance<'a> {
    let (anatomy, skeleton, model) = (&worm.anatomy, Affine3A::IDENTITY, Affine3A::IDENTITY);
    let (pose, legs) = (&anatomy.rig.rest, &anatomy.plan.legs);
    Stance { anatomy, pose, masses, legs, skeleton, model, is_rising: false, frequency: 2.2 }
}

/// Whether it loses its balance, and its pose in each frame until it is still.
fn struck(worm: &Worm, legs: &[Limb], bone: usize, impulse: Vec3) -> (bool, Vec<Vec<Affine3A>>) {
    let (anatomy, masses) = (&worm.anatomy, &masses(worm));
    let stance = Stance { legs, ..standing(worm, masses) };
    let mut stagger = Stagger::default();
    let is_lost = stagger.would_topple(stance, impulse);
    stagger.hit(stance, BoneImpulse { bone, point: anatomy.bones[bone].hull.center, impulse });
    let mut poses = Vec::new();
    while stagger.is_moving() {
        assert!(poses.len() < 600, "it never comes to rest");
        stagger.advance(1.0 / 60.0);
        poses.push(anatomy.rig.rest.clone());
        stagger.apply(anatomy, poses.last_mut().unwrap());
    }
    (is_lost, poses)
}

#[test]
fn with_no_feet_to_hold_it_the_centre_of_mass_leaves_at_the_impulse_over_the_mass() {
    let worm = figure(&person(), Affine3A::IDENTITY, 1);
    let center = |pose: &[Affine3A]| -> Vec3 {
        let of = |bone: usize| {
            worm.anatomy.skinning_matrix(pose, bone).transform_point3(worm.anatomy.bones[bone].hull.center)
        };
        masses(&worm).iter().enumerate().map(|(bone, mass)| of(bone) * *mass / MASS).sum()
    };
    for bone in [0, 1, 2, HEAD] {
        let poses = struck(&worm, &[], bone, Vec3::NEG_Z * 100.0).1;
        let speed = 60.0 * (center(&worm.anatomy.rig.rest) - center(&poses[0])).z;
        assert!((0.93..1.0).contains(&(speed / (100.0 / MASS))), "bone {bone}: {speed} m/s");
    }
}

#[test]
fn steady_blows_leave_it_within_a_step_or_two_of_its_place() {
    let worm = figure(&person(), Affine3A::IDENTITY, 1);
    let masses = masses(&worm);
    let stance = standing(&worm, &masses);
    let mut stagger = Stagger::default();
    for _ in 0..200 {
        stagger.hit(stance, BoneImpulse { bone: 2, point: Vec3::Y * 1.3, impulse: Vec3::X * 30.0 });
        stagger.advance(0.1);
    }
    assert!(stagger.balance.unwrap().offset().length() < 1.0);
}

#[test]
fn feet_never_slide_or_sink_and_step_only_for_a_larger_blow() {
    for seed in seeds(12) {
        let worm = figure(&if seed % 3 == 0 { animal() } else { person() }, Affine3A::IDENTITY, seed);
        let way = glam::Quat::from_rotation_y(seed as f32) * Vec3::Z;
        for (impulse, steps, topples) in [(12.0, false, false), (100.0, true, false), (400.0, true, true)] {
            let (is_lost, poses) = struck(&worm, &worm.anatomy.plan.legs, 1, way * impulse);
            let ankle: Vec<Vec3> = poses.iter().map(|pose| Vec3::from(pose[THIGH + 2].translation)).collect();
            let at_rest = worm.anatomy.bones[THIGH + 2].joint;
            let has_stepped = ankle.iter().any(|point| point.distance(at_rest) > 0.1);
            assert_eq!((has_stepped, is_lost), (steps, topples), "seed {seed}, {impulse} N·s");
            assert!(ankle[ankle.len() - 1].distance(at_rest) < 1e-3 && ankle.iter().all(|it| it.y > at_rest.y - 0.01));
            let is_down = |point: &Vec3| point.y < at_rest.y + 1e-3;
            let slides = ankle.windows(2).any(|two| two.iter().all(is_down) && two[0].distance(two[1]) > 0.015);
            assert!(topples || !slides, "seed {seed}, {impulse} N·s");
        }
    }
}

#[test]
fn a_second_blow_in_mid_step_makes_no_foot_jump() {
    let worm = figure(&person(), Affine3A::IDENTITY, 1);
    let masses = masses(&worm);
    let stance = standing(&worm, &masses);
    for second in 5..40 {
        let (mut stagger, mut last) = (Stagger::default(), stance.pose.to_vec());
        for frame in 0..60 {
            let blow = [(0, Vec3::Z * 100.0), (second, Vec3::X * 150.0)].into_iter().find(|blow| blow.0 == frame);
            if let Some((_, impulse)) = blow {
                stagger.hit(stance, BoneImpulse { bone: 1, point: Vec3::Y * 1.1, impulse });
            }
            stagger.advance(1.0 / 60.0);
            let mut now = stance.pose.to_vec();
            stagger.apply(&worm.anatomy, &mut now);
            for ankle in [THIGH + 2, THIGH + 5] {
                // A sprinter's foot reaches about 20 m/s, and a jogger's about 8.
                let speed = 60.0 * now[ankle].translation.distance(last[ankle].translation);
                assert!(speed < 10.0, "a blow in frame {second}: {speed} m/s in frame {frame}");
            }
            last = now;
        }
    }
}
