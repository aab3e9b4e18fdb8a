use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Affine3A, Quat, Vec3};
use setpiece_dismember::{Anatomy, AngleRange, Hints, JointHint, JointKind, Rig, Side, rotation_from, rotation_of};

use crate::figure::*;
use crate::worm::*;

fn with_rig(worm: &Worm, change: impl FnOnce(&mut Rig)) -> Anatomy {
    let mut rig = worm.anatomy.rig.clone();
    change(&mut rig);
    Anatomy::new(rig, &[worm.wearing(&worm.mesh)])
}

fn bend_direction(anatomy: &Anatomy, bone: usize) -> Vec3 {
    anatomy.plan.joints[bone].frame * Vec3::Y
}

#[test]
fn a_person_and_an_animal_are_understood_at_any_heading_and_size() {
    for seed in seeds(24) {
        let mut random = fastrand::Rng::with_seed(seed);
        let turn = Quat::from_rotation_y(TAU * random.f32());
        let size = Vec3::splat(0.01 * 1e4_f32.powf(random.f32()));
        let location = Affine3A::from_scale_rotation_translation(size, turn, size * 3.0 * random.f32());
        let is_person = seed % 2 == 0;
        let anatomy = figure(&if is_person { person() } else { animal() }, location, seed).anatomy;
        let (plan, forward) = (&anatomy.plan, turn * Vec3::Z);
        assert!(plan.forward().dot(forward) > 0.989 && plan.up().y > 0.999, "seed {seed}: {}", plan.forward());
        assert_eq!(
            (plan.is_upright, plan.legs.len(), plan.head),
            (is_person, if is_person { 2 } else { 4 }, Some(HEAD))
        );
        for (root, way) in [(THIGH, -1.0), (UPPER_ARM, 1.0)] {
            for (root, side) in [(root, Side::Left), (root + 3, Side::Right)] {
                assert_eq!([root, root + 1].map(|bone| plan.joints[bone].kind), [JointKind::Ball, JointKind::Hinge]);
                assert!(plan.sides[root + 2] == side && bend_direction(&anatomy, root + 1).dot(forward) * way > 0.98);
            }
        }
        assert!(is_person || plan.joints[17].kind == JointKind::Tail, "seed {seed}");
    }
}

#[test]
fn a_person_who_lies_at_rest_still_has_a_head_end_and_a_front() {
    for angle in [FRAC_PI_2, -FRAC_PI_2, 2.0 * FRAC_PI_2] {
        let turn = Quat::from_rotation_x(angle);
        let plan = figure(&person(), Affine3A::from_quat(turn), 1).anatomy.plan;
        assert!(plan.is_upright && plan.axes.angle_between(turn) < 0.01, "{angle}: {}", plan.up());
    }
}

#[test]
fn a_rig_with_one_arm_no_legs_or_one_bone_gets_a_sound_plan() {
    let one_armed = figure(&person()[..UPPER_ARM + 3], Affine3A::IDENTITY, 1).anatomy.plan;
    assert_eq!((one_armed.arms.len(), one_armed.joints[UPPER_ARM + 1].kind), (1, JointKind::Hinge));
    for bones in [1, 5] {
        let plan = Worm::new(bones, Affine3A::IDENTITY, 1).anatomy.plan;
        assert!(
            plan.legs.is_empty() && plan.forward().z > 0.999 && plan.joints.iter().all(|it| it.frame.is_normalized())
        );
    }
}

#[test]
fn animations_show_which_way_a_straight_elbow_bends() {
    let worm = figure(&person(), Affine3A::IDENTITY, 3);
    let anatomy = with_rig(&worm, |rig| {
        let [upper, lower] = [UPPER_ARM, UPPER_ARM + 1].map(|bone| rotation_of(rig.rest[bone]));
        rig.motion = vec![Vec::new(); rig.rest.len()];
        rig.motion[UPPER_ARM + 1] =
            [0.3, 1.2].map(|angle| upper.inverse() * Quat::from_rotation_z(angle) * lower).into();
    });
    assert!(bend_direction(&anatomy, UPPER_ARM + 1).y > 0.99);
}

#[test]
fn humanoid_names_and_then_hints_overrule_the_shape() {
    let worm = figure(&person(), Affine3A::IDENTITY, 3);
    // Named with left and right swapped, it faces away from its toes.
    let named = with_rig(&worm, |rig| {
        let names = ["RightUpperLeg", "RightLowerLeg", "RightFoot", "LeftUpperLeg", "LeftLowerLeg", "LeftFoot"];
        rig.names[0] = "Hips".into();
        rig.names.splice(THIGH..UPPER_ARM, names.map(String::from));
    });
    assert!(named.plan.is_from_names && named.plan.forward().z < -0.999);

    let range = AngleRange::from_degrees([90.0, 5.0, 0.0, 0.0, 0.0]);
    let joints =
        vec![JointHint { bone: HEAD, kind: Some(JointKind::Hinge), bend_direction: Vec3::X, range: Some(range) }];
    let hinted = with_rig(&worm, |rig| rig.hints = Hints { forward: Vec3::NEG_Z, joints, ..Hints::default() });
    assert!(bend_direction(&hinted, THIGH + 1).z > 0.99 && hinted.plan.sides[THIGH] == Side::Right);
    assert!(bend_direction(&hinted, HEAD).x > 0.99 && hinted.plan.joints[HEAD].range == range);
}

#[test]
fn a_range_leaves_what_is_in_it_alone_and_brings_in_all_else() {
    let range = AngleRange::from_degrees([150.0, 10.0, 40.0, 20.0, 30.0]);
    for seed in seeds(200) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut fractions = || Vec3::new(random.f32(), random.f32(), random.f32());
        let inside = rotation_from(range.lower + (range.upper - range.lower) * fractions());
        assert!(range.clamp(inside).abs_diff_eq(inside, 1e-4), "seed {seed}");
        let along = range.clamp(Quat::from_scaled_axis(6.0 * fractions() - 3.0)) * Vec3::X;
        let (bend, side) = (along.y.atan2(along.x).to_degrees(), -along.z.asin().to_degrees());
        assert!((-10.01..150.01).contains(&bend) && (-20.01..40.01).contains(&side), "seed {seed}: {bend}, {side}");
    }
}
